#include "widgets/table.h"

#include "base/text.h"
#include "widgets/match.h"

#include <math.h>

enum { MAX_COLUMNS = 24, GAP = 1, MARGIN_ROWS = 1 };

static size_t column_count(const struct tn_table *table)
{
    size_t count = 0;
    while (table->columns[count].title)
        count++;
    TN_ASSERT(count <= MAX_COLUMNS);
    return count;
}

void tn_table_row_text(const struct tn_table *table, size_t row, struct tn_buf *out)
{
    struct tn_styled cell = {0};
    for (size_t column = 0; table->columns[column].title; column++) {
        tn_styled_clear(&cell);
        table->cell(table->context, row, column, &cell);
        if (column > 0)
            tn_buf_putc(out, '\t');
        tn_buf_puts(out, tn_buf_str(&cell.text));
    }
    tn_styled_release(&cell);
}

static bool has_words(const struct tn_table *table, size_t row, const struct tn_strvec *words)
{
    if (words->len == 0)
        return true;
    struct tn_buf text = {0};
    tn_table_row_text(table, row, &text);
    bool kept = true;
    for (size_t i = 0; kept && i < words->len; i++) {
        const char *unwanted = tn_after_prefix(words->items[i], "!");
        if (unwanted)
            kept = *unwanted == '\0' || !tn_match_find(tn_buf_str(&text), unwanted);
        else
            kept = tn_match_find(tn_buf_str(&text), words->items[i]) != NULL;
    }
    tn_buf_release(&text);
    return kept;
}

struct sort_key {
    size_t row;
    double number;
    char *text; /* NULL when the number decides */
    int sign;
};

static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left;
    const struct sort_key *b = right;
    if (a->text && b->text)
        return a->sign * strverscmp(a->text, b->text);
    if (a->text || b->text)
        return a->text ? 1 : -1;
    return a->sign * ((a->number > b->number) - (a->number < b->number));
}

static void sort_rows(struct tn_table *table)
{
    size_t count = table->order.len;
    struct sort_key *keys = tn_alloc(count, sizeof *keys);
    struct tn_styled cell = {0};
    for (size_t i = 0; i < count; i++) {
        struct sort_key *key = &keys[i];
        *key =
            (struct sort_key){table->order.items[i], (double)i, NULL, table->descending ? -1 : 1};
        size_t column = table->sorted_by - 1;
        if (table->sorted_by > 0 &&
            !(table->number && table->number(table->context, key->row, column, &key->number))) {
            tn_styled_clear(&cell);
            table->cell(table->context, key->row, column, &cell);
            key->text = tn_lower(tn_strdup(tn_skip_space(tn_buf_str(&cell.text))));
        } else if (isnan(key->number)) {
            key->number = INFINITY;
        }
    }
    tn_sort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) {
        table->order.items[i] = keys[i].row;
        free(keys[i].text);
    }
    tn_styled_release(&cell);
    free(keys);
}

void tn_table_set_rows(struct tn_table *table, size_t count)
{
    size_t selected = tn_table_selected(table);
    struct tn_strvec words = {0};
    tn_strvec_split(&words, table->filter ? table->filter : "", " ");
    table->count = count;
    table->order.len = 0;
    for (size_t row = 0; row < count; row++)
        if ((!table->keep || table->keep(table->context, row)) && has_words(table, row, &words))
            TN_PUSH(&table->order, row);
    tn_strvec_release(&words);
    if (table->sorted_by > 0 || table->descending)
        sort_rows(table);
    if (!tn_table_select(table, selected))
        tn_table_move(table, 0);
}

size_t tn_table_selected(const struct tn_table *table)
{
    return table->cursor < table->order.len ? table->order.items[table->cursor] : TN_NO_ROW;
}

bool tn_table_select(struct tn_table *table, size_t row)
{
    for (size_t i = 0; i < table->order.len; i++)
        if (table->order.items[i] == row) {
            table->cursor = i;
            return true;
        }
    return false;
}

void tn_table_move(struct tn_table *table, long rows)
{
    long last = (long)table->order.len - 1;
    long cursor = (long)table->cursor;
    cursor = rows > last - cursor ? last : cursor + rows;
    table->cursor = (size_t)TN_MAX(0, cursor);
}

void tn_table_sort(struct tn_table *table, size_t sorted_by, bool descending)
{
    table->sorted_by = sorted_by <= column_count(table) ? sorted_by : 0;
    table->descending = descending;
    tn_table_set_rows(table, table->count);
}

void tn_table_filter(struct tn_table *table, const char *words)
{
    tn_set_string(&table->filter, tn_is_empty(words) ? NULL : words);
    tn_table_set_rows(table, table->count);
}

/* Gives each column its width, 0 if it is left out. */
static void lay_out(const struct tn_table *table, int room, int widths[MAX_COLUMNS])
{
    const struct tn_table_column *columns = table->columns;
    size_t count = column_count(table);
    int spare = room + GAP;
    int shares = 0;
    for (size_t i = 0; i < count; i++) {
        widths[i] = TN_MAX(1, columns[i].width);
        spare -= widths[i] + GAP;
        shares += columns[i].grow;
    }
    while (spare < 0) {
        size_t least = count;
        for (size_t i = 0; i < count; i++)
            if (widths[i] > 0 && columns[i].optional > 0 &&
                (least == count || columns[i].optional >= columns[least].optional))
                least = i;
        if (least == count)
            break;
        spare += widths[least] + GAP;
        shares -= columns[least].grow;
        widths[least] = 0;
    }
    for (size_t i = 0; i < count && shares > 0; i++)
        if (widths[i] > 0 && columns[i].grow > 0) {
            int part = spare * columns[i].grow / shares;
            widths[i] = TN_MAX(1, widths[i] + part);
            spare -= part;
            shares -= columns[i].grow;
        }
}

static bool has_heading(const struct tn_table *table)
{
    for (size_t i = 0; table->columns[i].title; i++)
        if (*table->columns[i].title)
            return true;
    return false;
}

/* The part of a row that holds cells: after the marker, and clear of the border. */
static struct tn_rect cells_of(struct tn_rect row)
{
    return tn_rect_inset(row, 1, 0);
}

/* Draws the heading for TN_NO_ROW. */
static void draw_row(const struct tn_table *table, struct tn_canvas *canvas, struct tn_rect rect,
                     const int *widths, size_t row)
{
    struct tn_styled cell = {0};
    rect = cells_of(rect);
    for (size_t i = 0; table->columns[i].title; i++) {
        if (widths[i] == 0)
            continue;
        tn_styled_clear(&cell);
        if (row != TN_NO_ROW) {
            table->cell(table->context, row, i, &cell);
        } else if (table->sorted_by == i + 1) {
            tn_styled_puts(&cell, TN_ROLE_ACCENT, table->descending ? "▼" : "▲");
            tn_styled_puts(&cell, TN_ROLE_STRONG, table->columns[i].title);
        } else {
            tn_styled_puts(&cell, TN_ROLE_DIM, table->columns[i].title);
        }
        struct tn_rect place = tn_cut_left(&rect, widths[i]);
        (table->columns[i].right ? tn_draw_right : tn_draw_styled)(canvas, place, &cell);
        tn_cut_left(&rect, GAP);
    }
    tn_styled_release(&cell);
}

static void keep_cursor_in_view(struct tn_table *table)
{
    size_t height = (size_t)TN_MAX(1, table->body.height);
    size_t margin = height > 4 ? MARGIN_ROWS : 0;
    if (table->cursor + margin >= table->top + height)
        table->top = table->cursor + margin + 1 - height;
    if (table->cursor < table->top + margin)
        table->top = table->cursor - TN_MIN(margin, table->cursor);
    table->top = TN_MIN(table->top, table->order.len - TN_MIN(height, table->order.len));
}

static void draw_position(const struct tn_table *table, struct tn_canvas *canvas)
{
    struct tn_buf note = {0};
    if (table->filter)
        tn_buf_printf(&note, "/%s  ", table->filter);
    if (table->order.len > 0 || table->filter)
        tn_buf_printf(&note, "%zu/%zu", TN_MIN(table->cursor + 1, table->order.len),
                      table->order.len);
    if (table->order.len < table->count)
        tn_buf_printf(&note, "%sof %zu", note.len ? " " : "none ", table->count);
    tn_draw_footnote(canvas, table->frame, note.data);
    tn_buf_release(&note);
}

void tn_table_draw(struct tn_table *table, struct tn_canvas *canvas, struct tn_rect frame,
                   const char *title, bool focused)
{
    struct tn_rect inside = tn_draw_frame(canvas, frame, title, focused);
    int widths[MAX_COLUMNS] = {0};
    lay_out(table, cells_of(inside).width, widths);
    if (has_heading(table) && table->order.len > 0 && inside.height > 1)
        draw_row(table, canvas, tn_cut_top(&inside, 1), widths, TN_NO_ROW);
    table->frame = frame;
    table->body = inside;
    keep_cursor_in_view(table);
    if (table->order.len == 0)
        tn_draw_placeholder(canvas, inside,
                            table->filter && table->count ? "No row matches." : table->empty);
    for (size_t i = table->top; i < table->order.len && inside.height > 0; i++) {
        struct tn_rect row = tn_cut_top(&inside, 1);
        draw_row(table, canvas, row, widths, table->order.items[i]);
        if (i == table->cursor) {
            tn_draw_text(canvas, row, TN_ROLE_ACCENT, "›");
            tn_draw_layer(canvas, row, focused ? TN_ROLE_SELECTION : TN_ROLE_STRONG);
        }
    }
    tn_draw_scrollbar(canvas, frame, table->top, (size_t)table->body.height, table->order.len,
                      focused);
    draw_position(table, canvas);
}

bool tn_table_click(struct tn_table *table, int x, int y)
{
    if (!tn_rect_has(table->frame, x, y))
        return false;
    if (tn_rect_has(table->body, x, y)) {
        size_t index = table->top + (size_t)(y - table->body.y);
        if (index < table->order.len)
            table->cursor = index;
    } else if (y == table->body.y - 1 && y > table->frame.y) {
        struct tn_rect cells = cells_of(table->body);
        int widths[MAX_COLUMNS] = {0};
        lay_out(table, cells.width, widths);
        for (size_t i = 0; table->columns[i].title; i++)
            if (widths[i] > 0 && tn_rect_has(tn_cut_left(&cells, widths[i] + GAP), x, cells.y))
                tn_table_sort(table, i + 1, table->sorted_by == i + 1 && !table->descending);
    }
    return true;
}

void tn_table_release(struct tn_table *table)
{
    TN_VEC_RELEASE(&table->order);
    tn_set_string(&table->filter, NULL);
}
