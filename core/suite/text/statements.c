#include "suite/text/statements.h"

#include <ctype.h>

const char *tn_skip_python_string(const char *at)
{
    size_t width = at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    const char *quote = at;
    for (at += width; *at && (width == 3 || *at != '\n'); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (strncmp(at, quote, width) == 0)
            return at + width;
    }
    return at;
}

const char *tn_skip_logical_line(const char *at)
{
    int depth = 0;
    while (*at && (*at != '\n' || depth > 0)) {
        if (*at == '"' || *at == '\'') {
            at = tn_skip_python_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (*at == '\\' && at[1]) {
            at += at[1] == '\r' && at[2] ? 3 : 2;
        } else {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            at++;
        }
    }
    return *at ? at + 1 : at;
}

bool tn_is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool tn_starts_with_word(const char *text, const char *word)
{
    const char *rest = tn_after_prefix(text, word);
    return rest && !tn_is_name_byte(*rest);
}

static bool continues_statement(const char *head)
{
    return tn_starts_with_word(head, "else") || tn_starts_with_word(head, "elif") ||
           tn_starts_with_word(head, "except") || tn_starts_with_word(head, "finally");
}

void tn_statements_split(const char *text, const char *end, struct tn_statements *out)
{
    size_t level = SIZE_MAX;
    const char *lead = NULL; /* the first comment or decorator above the coming statement */
    bool decorated = false;
    for (const char *line = text, *next; *line && (!end || line < end); line = next) {
        next = tn_skip_logical_line(line);
        size_t indent = strspn(line, " \t");
        const char *head = line + indent;
        if (!*head || *head == '\n' || *head == '\r') {
            lead = decorated ? lead : NULL;
            continue;
        }
        if (level == SIZE_MAX && *head != '#')
            level = indent;
        if (out->len && (indent > level || continues_statement(head))) {
            out->items[out->len - 1].end = next;
            lead = NULL;
        } else if (*head == '#' || *head == '@') {
            lead = lead ? lead : line;
            decorated |= *head == '@';
        } else {
            TN_PUSH(out, (struct tn_text_statement){lead ? lead : line, head, next, next});
            lead = NULL;
            decorated = false;
        }
    }
}

struct tn_span tn_statement_name(const struct tn_text_statement *piece, const char *keyword)
{
    const char *at = piece->head;
    if (tn_starts_with_word(at, "async"))
        at = tn_skip_space(at + strlen("async"));
    if (!tn_starts_with_word(at, keyword))
        return (struct tn_span){"", 0};
    at = tn_skip_space(at + strlen(keyword));
    return (struct tn_span){at, strcspn(at, " \t\r\n(:[")};
}

bool tn_mentions(const char *text, const char *name)
{
    for (const char *at = *name ? strstr(text, name) : NULL; at; at = strstr(at + 1, name)) {
        bool starts = at == text || !tn_is_name_byte(at[-1]);
        if (starts && tn_starts_with_word(at, name))
            return true;
    }
    return false;
}

char *tn_logical_line_at(const char *text, int number)
{
    for (const char *line = text, *next; number > 0 && *line; line = next) {
        next = tn_skip_logical_line(line);
        for (const char *at = line; at < next; at++)
            number -= *at == '\n' || !at[1];
        if (number <= 0)
            return tn_trim(tn_strndup(line, (size_t)(next - line)));
    }
    return NULL;
}

bool tn_spans_equal(struct tn_span a, struct tn_span b)
{
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

char *tn_splice(const char *text, const char *from, const char *to, const char *middle)
{
    return tn_format("%.*s%s%s", (int)(from - text), text, middle, to);
}

const char *tn_skip_to(const char *at, const char *stops)
{
    for (int depth = 0; *at && (depth || !strchr(stops, *at));) {
        if (*at == '"' || *at == '\'') {
            at = tn_skip_python_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            at++;
        }
    }
    return at;
}
