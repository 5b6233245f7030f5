/* Breaks long statements at their brackets, much as Python's formatters do. */
#include "write/wrap.h"

#include "suite/text/statements.h"
#include "write/trial.h"

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* Just past the bracket, the string or the one character that starts here. */
static const char *skip_item(const char *at)
{
    if (is_quote(*at))
        return tn_skip_string(at);
    if (!strchr("([{", *at))
        return at + 1;
    for (at++; *at && !strchr(")]}", *at);)
        at = skip_item(at);
    return *at ? at + 1 : at;
}

static void put_line(struct tn_buf *out, const char *text, size_t len, size_t depth)
{
    tn_buf_repeat(out, "    ", depth);
    tn_buf_add(out, text, len);
    tn_buf_putc(out, '\n');
}

static void put_broken(struct tn_buf *out, const char *line, size_t depth, size_t width);

static void put_contents(struct tn_buf *out, const char *start, const char *end, size_t depth,
                         size_t width, bool is_call)
{
    size_t commas = 0;
    bool numbers = strspn(start, "0123456789.-e, ") >= (size_t)(end - start);
    for (const char *at = start; at < end; at = skip_item(at))
        commas += *at == ',';
    char *whole = tn_strndup(start, (size_t)(end - start));
    bool single =
        !commas || tn_find_word(whole, "for") || (tn_find_word(whole, "lambda") && !is_call);
    if (single || (is_call && 4 * depth + strlen(whole) <= width)) {
        put_broken(out, whole, depth, width);
        start = end;
    }
    free(whole);
    bool in_lambda = false;
    for (const char *at = start; start < end; at = skip_item(at)) {
        in_lambda = tn_starts_with(at, "lambda") || (in_lambda && *at != ':');
        if (at < end &&
            (*at != ',' || in_lambda || (numbers && 4 * depth + (size_t)(at - start) < width - 14)))
            continue;
        char *item = tn_format("%.*s,", (int)(at - start), start);
        put_broken(out, item, depth, width);
        free(item);
        start = at < end ? tn_skip_space(at + 1) : end;
    }
}

/* For a line that is too long, and ends in a string of several lines. */
static bool put_text_by_lines(struct tn_buf *out, const char *line, size_t depth, size_t width)
{
    const char *text = line;
    while (*text && *skip_item(text))
        text = skip_item(text);
    if (4 * depth + strlen(line) <= width || !is_quote(*text) || text == line || text[-1] != ' ' ||
        !strstr(text, "\\n"))
        return false;
    char *head = tn_format("%.*s(", (int)(text - line), line);
    put_line(out, head, strlen(head), depth);
    free(head);
    for (const char *start = text + 1, *at = start; at[1]; at += *at == '\\' ? 2 : 1) {
        const char *next = at + (*at == '\\' ? 2 : 1);
        if (!tn_starts_with(at, "\\n") && next[1])
            continue;
        char *piece = tn_format("%c%.*s%c", *text, (int)(next - start), start, *text);
        put_line(out, piece, strlen(piece), depth + 1);
        free(piece);
        start = next;
    }
    put_line(out, ")", 1, depth);
    return true;
}

static void put_broken(struct tn_buf *out, const char *line, size_t depth, size_t width)
{
    const char *open = NULL;
    const char *close = NULL;
    for (const char *at = line; *at && 4 * depth + strlen(line) > width; at = skip_item(at)) {
        const char *end = skip_item(at) - 1;
        bool subscript = *at == '[' && at > line && (tn_is_word_char(at[-1]) || at[-1] == ')');
        if (strchr("([{", *at) && !subscript && end - at > (open ? (close - open) / 2 : 8)) {
            open = at;
            close = end;
        }
    }
    if (!open && put_text_by_lines(out, line, depth, width))
        return;
    if (!open) {
        put_line(out, line, strlen(line), depth);
        return;
    }
    put_line(out, line, (size_t)(open + 1 - line), depth);
    put_contents(out, open + 1, close, depth + 1, width, open > line && tn_is_word_char(open[-1]));
    if (tn_starts_with(line, "def ") && !memchr(open, ',', (size_t)(close - open))) {
        tn_buf_truncate(out, out->len - 1); /* a formatter gives a lone parameter a comma */
        tn_buf_puts(out, ",\n");
    }
    put_broken(out, close, depth, width);
}

static void prefer_double_quotes(char *text)
{
    for (char *at = text; *at;) {
        char *end = is_quote(*at) ? (char *)tn_skip_string(at) : at + 1;
        size_t len = (size_t)(end - at);
        if (*at == '\'' && len >= 2 && !memchr(at, '"', len) && !memchr(at + 1, '\'', len - 2))
            at[0] = end[-1] = '"';
        at = end;
    }
}

void tn_put_wrapped(struct tn_buf *out, const char *statement, size_t depth)
{
    char *text = tn_strdup(statement);
    prefer_double_quotes(text);
    if (strchr(text, '\n'))
        tn_put_indented(out, text, depth);
    else
        put_broken(out, text, depth, TN_LINE_WIDTH);
    free(text);
}

/* Whether code closes each bracket that it opens and no other, and has no comment. */
static bool stands_alone(const char *code, size_t *commas)
{
    int depth = 0;
    for (const char *at = code; *at; at = is_quote(*at) ? tn_skip_string(at) : at + 1) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (depth < 0 || *at == '#')
            return false;
        *commas += depth == 0 && *at == ',' && at[1];
    }
    return depth == 0;
}

static void put_line_within(struct tn_buf *out, struct tn_span line, bool in_brackets, size_t width)
{
    size_t indent = strspn(line.data, " ");
    char *code = tn_strndup(line.data + indent, line.len - indent);
    char *comment = tn_starts_with(code, "def ") ? strstr(code, ":  #") : NULL;
    size_t len = comment ? (size_t)(comment + 1 - code) : strlen(code);
    size_t commas = 0;
    code[len] = '\0';
    if (line.len <= width || indent % 4 || !stands_alone(code, &commas)) {
        tn_buf_printf(out, "%.*s\n", TN_SPAN(line));
    } else if (in_brackets && commas) {
        put_contents(out, code, code + len - (code[len - 1] == ','), indent / 4, width, false);
    } else {
        size_t remark = line.len - indent - len;
        put_broken(out, code, indent / 4, width - TN_MIN(remark, width / 2));
        tn_buf_truncate(out, out->len - 1);
        tn_buf_printf(out, "%.*s\n", (int)remark, line.data + indent + len);
    }
    free(code);
}

void tn_put_within(struct tn_buf *out, const char *text, size_t width)
{
    while (*text) {
        char *statement = tn_strndup(text, (size_t)(tn_skip_logical_line(text) - text));
        bool has_prose = strstr(statement, "\"\"\"") || strstr(statement, "'''");
        struct tn_span line;
        for (const char *at = statement; tn_next_line(&at, &line);)
            put_line_within(out, line, line.data > statement, has_prose ? SIZE_MAX : width);
        text += strlen(statement);
        free(statement);
    }
}
