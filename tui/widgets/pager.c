#include "widgets/pager.h"

#include "base/text.h"
#include "base/utf8.h"
#include "widgets/match.h"

enum { MARGIN_ROWS = 2, LINES_PER_SCAN = 2000, MAX_LABEL = 24, CODE_HANG = 2 };

size_t tn_pager_count(const struct tn_pager *pager)
{
    return pager->source.count ? pager->source.count(pager->source.context) : pager->starts.len;
}

void tn_pager_line(const struct tn_pager *pager, size_t index, struct tn_styled *out)
{
    if (index >= tn_pager_count(pager))
        return;
    if (pager->source.line) {
        pager->source.line(pager->source.context, index, out);
        return;
    }
    size_t start = pager->starts.items[index];
    tn_styled_slice(out, &pager->text, start, tn_styled_line_end(&pager->text, start));
}

static void index_lines(struct tn_pager *pager, size_t from)
{
    for (size_t at = from; at < pager->text.text.len; at = tn_styled_line_end(&pager->text, at) + 1)
        if (at == 0 || pager->text.text.data[at - 1] == '\n')
            TN_PUSH(&pager->starts, at);
}

static void restart_find(struct tn_pager *pager)
{
    pager->find.lines.len = 0;
    pager->find.scanned = 0;
    pager->find.landed = false;
    pager->find.pending = 0;
}

void tn_pager_set_take(struct tn_pager *pager, struct tn_styled *text)
{
    tn_styled_release(&pager->text);
    pager->text = *text;
    *text = (struct tn_styled){0};
    pager->starts.len = 0;
    index_lines(pager, 0);
    restart_find(pager);
}

void tn_pager_append(struct tn_pager *pager, tn_style style, const char *text)
{
    size_t from = pager->text.text.len;
    tn_styled_puts(&pager->text, style, text);
    index_lines(pager, from);
}

/* Wrapping */

/* The first byte of line after that many cells. */
static size_t after_cells(const struct tn_styled *line, int cells)
{
    size_t at = 0;
    while (at < line->text.len && cells > 0) {
        uint32_t character;
        at += tn_utf8_decode(line->text.data + at, line->text.len - at, &character);
        cells -= tn_char_width(character);
    }
    return at;
}

/* Wrapped rows line up under the text of a bullet, the value of a field, or the indentation. */
static int hanging_indent(const struct tn_pager *pager, const struct tn_styled *line, int width)
{
    const char *text = tn_buf_str(&line->text);
    size_t at = after_cells(line, pager->gutter);
    size_t label = at;
    while (label < line->text.len && line->styles[label] == TN_ROLE_DIM)
        label++;
    if (label > at && label < line->text.len && label - at <= MAX_LABEL && text[label - 1] == ' ')
        at = label;
    else
        at += strspn(text + at, " ");
    return TN_MIN(tn_text_width(text, at) + (pager->code ? CODE_HANG : 0), width / 2);
}

/* Walks the rows of one line. */
struct rows {
    struct tn_styled line;
    int width, indent;
    size_t start, end;
    int number; /* of the row in hand, from 0 */
};

static void rows_begin(struct rows *rows, const struct tn_pager *pager, size_t index)
{
    tn_styled_clear(&rows->line);
    tn_pager_line(pager, index, &rows->line);
    rows->width = pager->wrap ? pager->body.width : 0;
    rows->indent = hanging_indent(pager, &rows->line, rows->width);
    rows->start = rows->end = 0;
    rows->number = -1;
}

static bool rows_next(struct rows *rows)
{
    size_t len = rows->line.text.len;
    if (rows->number >= 0 && rows->end >= len)
        return false;
    rows->number++;
    rows->start = rows->end;
    int width = rows->width - (rows->number > 0 ? rows->indent : 0);
    rows->end = width > 0 ? tn_wrap_point(rows->line.text.data, rows->start, len, width) : len;
    return true;
}

static int row_count(const struct tn_pager *pager, size_t index)
{
    if (!pager->wrap)
        return 1;
    struct rows rows = {0};
    rows_begin(&rows, pager, index);
    while (rows_next(&rows))
        continue;
    tn_styled_release(&rows.line);
    return rows.number + 1;
}

int tn_pager_rows(const struct tn_pager *pager, int width, int most)
{
    struct tn_pager at_width = *pager;
    at_width.body.width = width;
    int rows = 0;
    for (size_t i = 0; i < tn_pager_count(pager) && rows < most; i++)
        rows += row_count(&at_width, i);
    return TN_MIN(rows, most);
}

/* Position */

struct text_place {
    size_t line;
    int row;
};

static bool is_before(struct text_place a, struct text_place b)
{
    return a.line < b.line || (a.line == b.line && a.row < b.row);
}

static struct text_place rows_above(const struct tn_pager *pager, struct text_place place,
                                    long rows)
{
    while (rows > place.row && place.line > 0) {
        rows -= place.row + 1;
        place.line--;
        place.row = row_count(pager, place.line) - 1;
    }
    place.row = (int)TN_MAX(0, place.row - rows);
    return place;
}

static struct text_place rows_below(const struct tn_pager *pager, struct text_place place,
                                    long rows)
{
    size_t count = tn_pager_count(pager);
    for (int left; place.line < count && rows >= (left = row_count(pager, place.line) - place.row);
         rows -= left)
        place = (struct text_place){place.line + 1, 0};
    if (place.line < count)
        place.row += (int)rows;
    return place;
}

/* The top of the screen that has the end of this line at its foot. */
static struct text_place showing_last(const struct tn_pager *pager, size_t line)
{
    struct text_place end = {line, row_count(pager, line) - 1};
    return rows_above(pager, end, TN_MAX(0, pager->body.height - 1));
}

static void set_top(struct tn_pager *pager, struct text_place place)
{
    pager->top = place.line;
    pager->top_row = place.row;
}

/* Brings the position within the text, and into line with the cursor and with `follow`. */
static void settle(struct tn_pager *pager)
{
    size_t count = tn_pager_count(pager);
    if (count == 0)
        return;
    struct text_place top = {pager->top, 0};
    top.row = TN_MIN(pager->top_row, row_count(pager, top.line) - 1);
    if (pager->reveal > 0) {
        struct text_place wanted = {TN_MIN(pager->reveal, count) - 1, 0};
        if (is_before(wanted, top) || is_before(top, showing_last(pager, wanted.line)))
            top = rows_above(pager, wanted, pager->body.height / 4);
        pager->reveal = 0;
    }
    pager->cursor = pager->follow ? count - 1 : TN_MIN(pager->cursor, count - 1);
    if (pager->has_cursor) {
        size_t margin = pager->body.height > 4 * MARGIN_ROWS ? MARGIN_ROWS : 0;
        struct text_place least = showing_last(pager, TN_MIN(pager->cursor + margin, count - 1));
        struct text_place most =
            rows_above(pager, (struct text_place){pager->cursor, 0}, (long)margin);
        top = is_before(top, least) ? least : top;
        top = is_before(most, top) ? most : top;
    }
    struct text_place last = showing_last(pager, count - 1);
    set_top(pager, pager->follow || is_before(last, top) ? last : top);
}

void tn_pager_move(struct tn_pager *pager, long rows)
{
    settle(pager);
    pager->follow = pager->follow && rows >= 0;
    struct text_place top = {pager->top, pager->top_row};
    if (pager->has_cursor)
        pager->cursor = (size_t)TN_MAX(0, (long)pager->cursor + rows);
    else
        set_top(pager, rows < 0 ? rows_above(pager, top, -rows) : rows_below(pager, top, rows));
    settle(pager);
}

void tn_pager_go(struct tn_pager *pager, size_t line)
{
    pager->follow = false;
    pager->cursor = line;
    pager->reveal = line + 1;
    if (line == 0) {
        set_top(pager, (struct text_place){0, 0});
        pager->column = 0;
    }
}

void tn_pager_end(struct tn_pager *pager)
{
    pager->follow = pager->follow || pager->live;
    pager->top = pager->cursor = tn_pager_count(pager);
    pager->reveal = 0;
    settle(pager);
}

/* Finding */

/* The index in find.lines of the first match at or after a line. */
static size_t first_match_from(const struct tn_pager_find *find, size_t line)
{
    size_t low = 0;
    for (size_t high = find->lines.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (find->lines.items[middle] < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void reveal_match_column(struct tn_pager *pager, size_t index)
{
    struct tn_styled line = {0};
    tn_pager_line(pager, index, &line);
    const char *text = tn_buf_str(&line.text);
    const char *match = tn_match_find(text, pager->find.needle);
    int end = match ? tn_text_width(text, (size_t)(match - text) + strlen(pager->find.needle)) : 0;
    pager->column = pager->wrap || end < pager->body.width ? 0 : end - pager->body.width * 2 / 3;
    tn_styled_release(&line);
}

/* Makes the jump that is pending, if enough has been scanned to know where to. */
static void try_jump(struct tn_pager *pager)
{
    struct tn_pager_find *find = &pager->find;
    bool complete = find->scanned >= tn_pager_count(pager);
    size_t from = pager->has_cursor ? pager->cursor : pager->top;
    bool on_match =
        find->landed && (pager->has_cursor ? find->current == pager->cursor
                                           : pager->reveal || (find->current >= from &&
                                                               find->current <= pager->bottom));
    from = on_match ? find->current : from;
    size_t index = first_match_from(find, from + (on_match && find->pending > 0));
    bool wraps = find->pending > 0 ? index == find->lines.len : index == 0;
    if (!complete && (wraps || find->scanned < from))
        return;
    if (find->lines.len > 0) {
        if (find->pending < 0)
            index += find->lines.len - 1;
        find->current = find->lines.items[index % find->lines.len];
        find->landed = true;
        tn_pager_go(pager, find->current);
        reveal_match_column(pager, find->current);
    }
    find->pending = 0;
}

bool tn_pager_work(struct tn_pager *pager)
{
    struct tn_pager_find *find = &pager->find;
    size_t count = tn_pager_count(pager);
    if (find->scanned > count)
        restart_find(pager);
    if (!find->needle || (find->scanned == count && !find->pending))
        return false;
    struct tn_styled line = {0};
    for (size_t end = TN_MIN(count, find->scanned + LINES_PER_SCAN); find->scanned < end;
         find->scanned++) {
        tn_styled_clear(&line);
        tn_pager_line(pager, find->scanned, &line);
        if (tn_match_find(tn_buf_str(&line.text), find->needle))
            TN_PUSH(&find->lines, find->scanned);
    }
    tn_styled_release(&line);
    if (find->pending)
        try_jump(pager);
    return true;
}

void tn_pager_find(struct tn_pager *pager, const char *needle)
{
    tn_set_string(&pager->find.needle, tn_is_empty(needle) ? NULL : needle);
    restart_find(pager);
    tn_pager_find_next(pager, 1);
}

void tn_pager_find_next(struct tn_pager *pager, int direction)
{
    pager->find.pending = pager->find.needle ? direction : 0;
    tn_pager_work(pager);
}

/* Drawing */

static void draw_row(const struct tn_pager *pager, struct tn_canvas *canvas, struct tn_rect row,
                     const struct rows *rows)
{
    const struct tn_styled *line = &rows->line;
    enum tn_role layer = line->text.len ? TN_STYLE_LAYER(line->styles[line->text.len - 1]) : 0;
    enum tn_role tint = layer == TN_ROLE_ADDED || layer == TN_ROLE_REMOVED ? layer : TN_ROLE_TEXT;
    tn_draw_layer(canvas, row, tint);
    if (pager->wrap) {
        struct tn_rect margin = tn_cut_left(&row, rows->number > 0 ? rows->indent : 0);
        if (pager->code)
            tn_draw_text(canvas, tn_cut_right(&margin, CODE_HANG), TN_STYLE(TN_ROLE_BORDER, tint),
                         "…");
        tn_draw_slice(canvas, row, line, rows->start, rows->end, 0);
        return;
    }
    size_t after_gutter = after_cells(line, pager->gutter);
    tn_draw_slice(canvas, tn_cut_left(&row, pager->gutter), line, 0, after_gutter, 0);
    tn_draw_slice(canvas, row, line, after_gutter, rows->end, pager->column);
}

static void draw_position(const struct tn_pager *pager, struct tn_canvas *canvas, size_t count)
{
    const struct tn_pager_find *find = &pager->find;
    struct tn_buf note = {0};
    if (find->needle) {
        tn_buf_printf(&note, "/%s ", find->needle);
        if (find->lines.len == 0 && find->scanned >= count)
            tn_buf_puts(&note, "no match  ");
        else
            tn_buf_printf(&note, "%zu of %zu%s  ",
                          find->landed ? first_match_from(find, find->current) + 1 : 0,
                          find->lines.len, find->scanned < count ? "…" : "");
    }
    if (pager->follow && count > 0)
        tn_buf_puts(&note, "following  ");
    if (pager->has_cursor && count > 0)
        tn_buf_printf(&note, "%zu/%zu", pager->cursor + 1, count);
    else if (pager->top > 0 || pager->bottom + 1 < count)
        tn_buf_printf(&note, "%zu-%zu/%zu", pager->top + 1, pager->bottom + 1, count);
    if (note.len > 0)
        tn_draw_footnote(canvas, pager->frame, tn_trim(note.data));
    tn_buf_release(&note);
}

void tn_pager_draw(struct tn_pager *pager, struct tn_canvas *canvas, struct tn_rect frame,
                   const char *title, bool focused)
{
    struct tn_rect inside = tn_draw_frame(canvas, frame, title, focused);
    size_t count = tn_pager_count(pager);
    pager->frame = frame;
    pager->body = tn_rect_inset(inside, 1, 0);
    pager->bottom = 0;
    settle(pager);
    if (count == 0)
        tn_draw_placeholder(canvas, inside, pager->empty);
    struct rows rows = {0};
    for (size_t index = pager->top; index < count && inside.height > 0; index++) {
        rows_begin(&rows, pager, index);
        if (pager->find.needle)
            tn_match_mark_all(&rows.line, pager->find.needle);
        while (inside.height > 0 && rows_next(&rows)) {
            if (index == pager->top && rows.number < pager->top_row)
                continue;
            struct tn_rect row = tn_cut_top(&inside, 1);
            draw_row(pager, canvas, tn_rect_inset(row, 1, 0), &rows);
            if (pager->has_cursor && index == pager->cursor) {
                tn_draw_text(canvas, row, TN_ROLE_ACCENT, rows.number == 0 ? "›" : " ");
                tn_draw_layer(canvas, row, focused ? TN_ROLE_SELECTION : TN_ROLE_STRONG);
            }
        }
        pager->bottom = index;
    }
    tn_styled_release(&rows.line);
    if (count > 0)
        tn_draw_scrollbar(canvas, frame, pager->top, pager->bottom + 1 - pager->top, count,
                          focused);
    draw_position(pager, canvas, count);
}

bool tn_pager_click(struct tn_pager *pager, int x, int y)
{
    if (!tn_rect_has(pager->frame, x, y))
        return false;
    if (pager->has_cursor && tn_rect_has(pager->body, x, y)) {
        struct text_place top = {pager->top, pager->top_row};
        pager->cursor = rows_below(pager, top, y - pager->body.y).line;
    }
    return true;
}

void tn_pager_release(struct tn_pager *pager)
{
    tn_styled_release(&pager->text);
    TN_VEC_RELEASE(&pager->starts);
    TN_VEC_RELEASE(&pager->find.lines);
    tn_set_string(&pager->find.needle, NULL);
}
