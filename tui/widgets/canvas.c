#include "widgets/canvas.h"

#include "base/text.h"
#include "base/utf8.h"

static int within(int wanted, int available)
{
    return TN_MAX(0, TN_MIN(wanted, available));
}

struct tn_rect tn_cut_top(struct tn_rect *from, int rows)
{
    struct tn_rect cut = {from->x, from->y, from->width, within(rows, from->height)};
    from->y += cut.height;
    from->height -= cut.height;
    return cut;
}

struct tn_rect tn_cut_bottom(struct tn_rect *from, int rows)
{
    rows = within(rows, from->height);
    from->height -= rows;
    return (struct tn_rect){from->x, from->y + from->height, from->width, rows};
}

struct tn_rect tn_cut_left(struct tn_rect *from, int columns)
{
    struct tn_rect cut = {from->x, from->y, within(columns, from->width), from->height};
    from->x += cut.width;
    from->width -= cut.width;
    return cut;
}

struct tn_rect tn_cut_right(struct tn_rect *from, int columns)
{
    columns = within(columns, from->width);
    from->width -= columns;
    return (struct tn_rect){from->x + from->width, from->y, columns, from->height};
}

struct tn_rect tn_rect_inset(struct tn_rect rect, int columns, int rows)
{
    return (struct tn_rect){rect.x + columns, rect.y + rows, TN_MAX(0, rect.width - 2 * columns),
                            TN_MAX(0, rect.height - 2 * rows)};
}

bool tn_rect_has(struct tn_rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

void tn_canvas_reset(struct tn_canvas *canvas, int width, int height)
{
    canvas->width = TN_MAX(0, width);
    canvas->height = TN_MAX(0, height);
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->cells = tn_resize(canvas->cells, count + 1, sizeof(struct tn_cell));
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (struct tn_cell){.character = ' '};
    canvas->cursor_x = -1;
}

void tn_canvas_release(struct tn_canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct tn_canvas){0};
}

static struct tn_cell *cell_at(const struct tn_canvas *canvas, int x, int y)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return NULL;
    return &canvas->cells[y * canvas->width + x];
}

void tn_canvas_dump(const struct tn_canvas *canvas, struct tn_buf *out)
{
    for (int y = 0; y < canvas->height; y++) {
        size_t kept = out->len;
        for (int x = 0; x < canvas->width; x++) {
            const struct tn_cell *cell = &canvas->cells[y * canvas->width + x];
            if (cell->character)
                tn_utf8_encode(out, cell->character);
            if (cell->mark)
                tn_utf8_encode(out, cell->mark);
            if (cell->character != ' ')
                kept = out->len;
        }
        tn_buf_truncate(out, kept);
        tn_buf_putc(out, '\n');
    }
}

static uint32_t to_ascii(uint32_t character)
{
    static const uint_least32_t glyphs[] = U"✓✗◆●○•·…→←↑↓▸▲▼›×≈±█░▁▂▃▄▅▆▇─│–—‘’“”";
    static const char plain[] = "+x**o*.~><^v>^v>x~~#._.-=+*#-|--''\"\"";
    _Static_assert(TN_COUNT(glyphs) == TN_COUNT(plain), "a substitute for each glyph");
    for (size_t i = 0; glyphs[i]; i++)
        if (glyphs[i] == character)
            return (uint32_t)plain[i];
    return character >= U'─' && character <= U'╿' ? '+' : '?';
}

/* Writing over half of a wide character blanks its other half. */
static void set_cell(struct tn_canvas *canvas, int x, int y, uint32_t character, tn_style style)
{
    struct tn_cell *cell = cell_at(canvas, x, y);
    if (!cell)
        return;
    if (cell->character == 0 && x > 0)
        cell[-1] = (struct tn_cell){.character = ' ', .style = cell[-1].style};
    if (x + 1 < canvas->width && cell[1].character == 0)
        cell[1].character = ' ';
    *cell = (struct tn_cell){.character = character, .style = style};
}

void tn_draw_char(struct tn_canvas *canvas, int x, int y, uint32_t character, tn_style style)
{
    int width = tn_char_width(character);
    if (width == 0) {
        struct tn_cell *base = cell_at(canvas, x - 1, y);
        if (base && !canvas->ascii)
            (base->character == 0 ? base - 1 : base)->mark = character;
        return;
    }
    if (canvas->ascii && character > '~') {
        for (int i = 0; i < width; i++)
            set_cell(canvas, x + i, y, to_ascii(character), style);
    } else if (width == 1) {
        set_cell(canvas, x, y, character, style);
    } else if (cell_at(canvas, x, y) && cell_at(canvas, x + 1, y)) {
        set_cell(canvas, x + 1, y, ' ', style);
        set_cell(canvas, x, y, character, style);
        canvas->cells[y * canvas->width + x + 1].character = 0;
    }
}

void tn_draw_fill(struct tn_canvas *canvas, struct tn_rect rect, uint32_t character, tn_style style)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            tn_draw_char(canvas, x, y, character, style);
}

void tn_draw_fade(struct tn_canvas *canvas, struct tn_rect rect)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            struct tn_cell *cell = cell_at(canvas, x, y);
            if (cell)
                cell->style = TN_ROLE_BORDER;
        }
}

void tn_draw_layer(struct tn_canvas *canvas, struct tn_rect rect, enum tn_role layer)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            struct tn_cell *cell = cell_at(canvas, x, y);
            if (cell && TN_STYLE_LAYER(cell->style) != TN_ROLE_MATCH)
                cell->style = TN_STYLE(cell->style, layer);
        }
}

int tn_draw_slice(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *text,
                  size_t start, size_t end, int skip)
{
    if (rect.width <= 0 || rect.height <= 0)
        return 0;
    int column = -skip;
    for (size_t at = start; at < end;) {
        uint32_t character;
        tn_style style = text->styles[at];
        at += tn_utf8_decode(text->text.data + at, end - at, &character);
        if (character == '\n')
            character = ' ';
        int width = tn_char_width(character);
        if (column + width > rect.width) {
            tn_draw_char(canvas, rect.x + rect.width - 1, rect.y, U'…', style);
            return rect.width;
        }
        if (column > 0 || (column == 0 && width > 0))
            tn_draw_char(canvas, rect.x + column, rect.y, character, style);
        column += width;
    }
    return TN_MAX(0, column);
}

int tn_draw_styled(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *line)
{
    return tn_draw_slice(canvas, rect, line, 0, line->text.len, 0);
}

int tn_draw_right(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *line)
{
    return tn_draw_styled(canvas, tn_cut_right(&rect, tn_styled_width(line)), line);
}

int tn_draw_text(struct tn_canvas *canvas, struct tn_rect rect, tn_style style, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    struct tn_styled line = {0};
    tn_styled_puts(&line, style, text);
    int used = tn_draw_styled(canvas, rect, &line);
    tn_styled_release(&line);
    free(text);
    return used;
}

struct tn_rect tn_draw_frame(struct tn_canvas *canvas, struct tn_rect rect, const char *title,
                             bool focused)
{
    tn_draw_fill(canvas, rect, ' ', TN_ROLE_TEXT);
    if (rect.width < 2 || rect.height < 2)
        return (struct tn_rect){rect.x, rect.y, 0, 0};
    tn_style style = focused ? TN_ROLE_FOCUS : TN_ROLE_BORDER;
    int right = rect.x + rect.width - 1;
    int bottom = rect.y + rect.height - 1;
    tn_draw_fill(canvas, (struct tn_rect){rect.x, rect.y, rect.width, 1}, U'─', style);
    tn_draw_fill(canvas, (struct tn_rect){rect.x, bottom, rect.width, 1}, U'─', style);
    tn_draw_fill(canvas, (struct tn_rect){rect.x, rect.y, 1, rect.height}, U'│', style);
    tn_draw_fill(canvas, (struct tn_rect){right, rect.y, 1, rect.height}, U'│', style);
    tn_draw_char(canvas, rect.x, rect.y, U'┌', style);
    tn_draw_char(canvas, right, rect.y, U'┐', style);
    tn_draw_char(canvas, rect.x, bottom, U'└', style);
    tn_draw_char(canvas, right, bottom, U'┘', style);
    if (!tn_is_empty(title))
        tn_draw_text(canvas, tn_rect_inset(rect, 1, 0), focused ? TN_ROLE_FOCUS : TN_ROLE_TEXT,
                     "%s%s ", focused ? "▸" : " ", title);
    return tn_rect_inset(rect, 1, 1);
}

void tn_draw_footnote(struct tn_canvas *canvas, struct tn_rect frame, const char *note)
{
    if (tn_is_empty(note) || frame.height < 2)
        return;
    struct tn_styled line = {0};
    tn_styled_printf(&line, TN_ROLE_DIM, " %s ", note);
    tn_draw_right(canvas, tn_rect_inset(tn_cut_bottom(&frame, 1), 2, 0), &line);
    tn_styled_release(&line);
}

void tn_draw_scrollbar(struct tn_canvas *canvas, struct tn_rect frame, size_t first, size_t shown,
                       size_t total, bool focused)
{
    int track = frame.height - 2;
    if (shown >= total || track < 2)
        return;
    int length = TN_MAX(1, (int)(shown * (size_t)track / total));
    int offset = (int)(TN_MIN(first, total - shown) * (size_t)(track - length) / (total - shown));
    struct tn_rect thumb = {frame.x + frame.width - 1, frame.y + 1 + offset, 1, length};
    tn_draw_fill(canvas, thumb, canvas->ascii ? '#' : U'┃',
                 focused ? TN_ROLE_FOCUS : TN_ROLE_BORDER);
}

void tn_draw_placeholder(struct tn_canvas *canvas, struct tn_rect rect, const char *text)
{
    struct tn_styled all = {0};
    tn_styled_puts(&all, TN_ROLE_DIM, text);
    rect = tn_rect_inset(rect, 1, 0);
    tn_cut_top(&rect, rect.height / 2 - 1);
    for (size_t at = 0; at < all.text.len && rect.height > 0;) {
        size_t line_end = tn_styled_line_end(&all, at);
        size_t end = tn_wrap_point(all.text.data, at, line_end, rect.width);
        struct tn_rect row = tn_cut_top(&rect, 1);
        tn_cut_left(&row, (row.width - tn_text_width(all.text.data + at, end - at)) / 2);
        tn_draw_slice(canvas, row, &all, at, end, 0);
        at = end == line_end ? end + 1 : end;
    }
    tn_styled_release(&all);
}

size_t tn_wrap_point(const char *text, size_t start, size_t end, int width)
{
    size_t after_space = start;
    int space_column = 0;
    int column = 0;
    for (size_t at = start; at < end;) {
        uint32_t character;
        size_t len = tn_utf8_decode(text + at, end - at, &character);
        column += tn_char_width(character);
        if (column > width && at > start)
            return space_column > width / 3 ? after_space : at;
        at += len;
        if (character == ' ') {
            after_space = at;
            space_column = column;
        }
    }
    return end;
}
