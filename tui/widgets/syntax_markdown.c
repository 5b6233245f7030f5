#include "widgets/syntax.h"

#include "base/text.h"

#include <ctype.h>

enum { MAX_TABLE_COLUMNS = 12, MAX_CELL_PADDING = 44, RULE_WIDTH = 40 };

/* A code span, strong text or a link that starts at `at`. Returns its end, or NULL. */
static const char *put_span(struct tn_styled *out, const char *at, const char *end)
{
    size_t mark = 0;
    if (*at == '`')
        while (at + mark < end && at[mark] == '`')
            mark++;
    else if (end - at > 4 && at[0] == '*' && at[1] == '*' && at[2] != ' ')
        mark = 2;
    const char *close = mark ? memmem(at + mark, (size_t)(end - at) - mark, at, mark) : NULL;
    if (close) {
        tn_styled_add(out, *at == '`' ? TN_ROLE_CODE : TN_ROLE_STRONG, at + mark,
                      (size_t)(close - at) - mark);
        return close + mark;
    }
    if (*at == '\\' && at + 1 < end && ispunct((unsigned char)at[1])) {
        tn_styled_add(out, TN_ROLE_TEXT, at + 1, 1);
        return at + 2;
    }
    return NULL;
}

static void put_inline(struct tn_styled *out, enum tn_role role, const char *at, const char *end)
{
    while (at < end) {
        const char *next = put_span(out, at, end);
        if (!next) {
            for (next = at + 1; next < end && !strchr("`*\\", *next);)
                next++;
            tn_styled_add(out, role, at, (size_t)(next - at));
        }
        at = next;
    }
}

/* The length of an id such as R12 at the start of a bullet, or 0. */
static size_t id_length(const char *text)
{
    size_t digits = isupper((unsigned char)*text) ? strspn(text + 1, "0123456789") : 0;
    return digits > 0 && text[digits + 1] == ' ' ? digits + 1 : 0;
}

static void put_line(struct tn_styled *out, struct tn_span line)
{
    const char *end = line.data + line.len;
    size_t indent = strspn(line.data, " ");
    const char *at = line.data + indent;
    size_t hashes = strspn(at, "#");
    size_t digits = strspn(at, "0123456789");
    enum tn_role role = TN_ROLE_TEXT;
    tn_styled_add(out, TN_ROLE_DIM, line.data, indent);
    if (hashes > 0 && at[hashes] == ' ') {
        role = hashes <= 2 ? TN_ROLE_HEADING : TN_ROLE_STRONG;
        at += hashes + 1;
    } else if (end - at >= 3 && at + strspn(at, "-") == end) {
        tn_styled_repeat(out, TN_ROLE_BORDER, "─", RULE_WIDTH);
        at = end;
    } else if (end - at >= 2 && strchr("-*+", *at) && at[1] == ' ') {
        size_t id = id_length(at + 2);
        tn_styled_puts(out, TN_ROLE_DIM, "• ");
        tn_styled_add(out, TN_ROLE_ACCENT, at + 2, id);
        at += 2 + id;
    } else if (digits > 0 && at[digits] == '.' && at[digits + 1] == ' ') {
        tn_styled_add(out, TN_ROLE_DIM, at, digits + 2);
        at += digits + 2;
    } else if (*at == '>') {
        tn_styled_puts(out, TN_ROLE_DIM, "│ ");
        at += at[1] == ' ' ? 2 : 1;
    } else if (tn_starts_with(at, "<!--")) {
        role = TN_ROLE_COMMENT;
    }
    put_inline(out, role, at, end);
    tn_styled_puts(out, TN_ROLE_TEXT, "\n");
}

/* Renders the cell after the bar at *at, and moves to the next bar. False at the row's end. */
static bool next_cell(const char **at, const char *end, enum tn_role role, struct tn_styled *cell)
{
    const char *start = *at + 1;
    while (start < end && *start == ' ')
        start++;
    if (start >= end)
        return false;
    const char *stop = start;
    while (stop < end && (*stop != '|' || stop[-1] == '\\'))
        stop++;
    *at = stop;
    while (stop > start && stop[-1] == ' ')
        stop--;
    tn_styled_clear(cell);
    put_inline(cell, role, start, stop);
    return true;
}

static bool is_table_rule(struct tn_span line)
{
    return strspn(line.data, "|-: ") >= line.len && memchr(line.data, '-', line.len);
}

static const char *put_table(struct tn_styled *out, const char *table)
{
    int widths[MAX_TABLE_COLUMNS] = {0};
    struct tn_styled cell = {0};
    struct tn_span line;
    for (const char *cursor = table; *cursor == '|' && tn_next_line(&cursor, &line);) {
        const char *at = line.data;
        for (int i = 0; i < MAX_TABLE_COLUMNS && !is_table_rule(line) &&
                        next_cell(&at, line.data + line.len, TN_ROLE_TEXT, &cell);
             i++)
            widths[i] = TN_MAX(widths[i], TN_MIN(tn_styled_width(&cell), MAX_CELL_PADDING));
    }
    enum tn_role role = TN_ROLE_STRONG;
    while (*table == '|' && tn_next_line(&table, &line)) {
        const char *at = line.data;
        int column = 0;
        for (int i = 0; next_cell(&at, line.data + line.len, role, &cell); i++) {
            int width = i < MAX_TABLE_COLUMNS ? widths[i] : 0;
            tn_styled_pad(out, column - 2);
            tn_styled_puts(out, TN_ROLE_TEXT, i > 0 ? "  " : "");
            if (is_table_rule(line))
                tn_styled_repeat(out, TN_ROLE_BORDER, "─", width);
            else
                tn_styled_append(out, &cell);
            column += width + 2;
        }
        tn_styled_puts(out, TN_ROLE_TEXT, "\n");
        role = TN_ROLE_TEXT;
    }
    tn_styled_release(&cell);
    return table;
}

static bool is_fence(const char *line)
{
    return tn_starts_with(line + strspn(line, " "), "```");
}

/* The fences become short rules, so that the lines keep their numbers. */
static const char *put_code(struct tn_styled *out, const char *cursor)
{
    struct tn_span fence;
    struct tn_span line = {0};
    tn_next_line(&cursor, &fence);
    size_t ticks = strspn(fence.data, " `");
    const char *start = cursor;
    while (!(is_fence(cursor) && strspn(cursor, " `") >= ticks) && tn_next_line(&cursor, &line))
        continue;
    char *code = tn_strndup(start, (size_t)(cursor - start));
    struct tn_styled styled = {0};
    if (tn_starts_with(fence.data + ticks, "py"))
        tn_styled_python(&styled, code);
    else
        tn_styled_test_output(&styled, code);
    tn_styled_puts(out, TN_ROLE_BORDER, "┌\n");
    for (size_t at = 0; at < styled.text.len; at = tn_styled_line_end(&styled, at) + 1) {
        tn_styled_puts(out, TN_ROLE_DIM, "│ ");
        tn_styled_slice(out, &styled, at, tn_styled_line_end(&styled, at));
        tn_styled_puts(out, TN_ROLE_TEXT, "\n");
    }
    if (tn_next_line(&cursor, &line))
        tn_styled_puts(out, TN_ROLE_BORDER, "└\n");
    tn_styled_release(&styled);
    free(code);
    return cursor;
}

void tn_styled_markdown(struct tn_styled *out, const char *source)
{
    struct tn_span line;
    for (const char *cursor = source ? source : ""; *cursor;) {
        if (is_fence(cursor))
            cursor = put_code(out, cursor);
        else if (*cursor == '|')
            cursor = put_table(out, cursor);
        else if (tn_next_line(&cursor, &line))
            put_line(out, line);
    }
}
