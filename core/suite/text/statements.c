#include "suite/text/statements.h"

#include "base/hash.h"

#include <ctype.h>

static size_t quote_length(const char *at, const char *end)
{
    return end - at >= 3 && at[1] == at[0] && at[2] == at[0] ? 3 : 1;
}

static const char *skip_string(const char *start, const char *end)
{
    size_t quotes = quote_length(start, end);
    for (const char *at = start + quotes; at < end; at++) {
        if (*at == '\\')
            at += at + 1 < end;
        else if (*at == '\n' && quotes == 1)
            return at;
        else if (*at == *start && (quotes == 1 || quote_length(at, end) == 3))
            return at + quotes;
    }
    return end;
}

/* Past the end of the logical line that starts here. */
static const char *skip_logical_line(const char *at, const char *end)
{
    int depth = 0;
    while (at < end) {
        if (*at == '"' || *at == '\'') {
            at = skip_string(at, end);
        } else if (*at == '#') {
            while (at < end && *at != '\n')
                at++;
        } else if (*at == '\\') {
            at += TN_MIN(end - at, at + 1 < end && at[1] == '\r' ? 3 : 2);
        } else {
            char c = *at++;
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
            if (c == '\n' && depth <= 0)
                break;
        }
    }
    return at;
}

static struct tn_span defined_name(const char *line)
{
    const char *name = tn_after_prefix(line, "def ");
    name = name ? name : tn_after_prefix(line, "async def ");
    name = name ? name : tn_after_prefix(line, "class ");
    name = name ? name + strspn(name, " ") : NULL;
    return (struct tn_span){name, name ? strcspn(name, " (:[\r\n") : 0};
}

static bool continues_statement(const char *line)
{
    static const char *const CLAUSES[] = {"else:", "elif ", "except ", "except:", "finally:"};
    for (size_t i = 0; i < TN_COUNT(CLAUSES); i++)
        if (tn_starts_with(line, CLAUSES[i]))
            return true;
    return isspace((unsigned char)*line);
}

struct tn_statements tn_statements_split(const char *text)
{
    struct tn_statements statements = {0};
    const char *end = text + strlen(text);
    bool heading = false; /* the last piece so far is only comments and decorators */
    for (const char *line = text, *next; line < end; line = next) {
        next = skip_logical_line(line, end);
        bool top_level = !continues_statement(line);
        if (statements.len == 0 || (top_level && !heading))
            TN_PUSH(&statements, (struct tn_text_statement){.text = {line, 0}});
        struct tn_text_statement *last = &statements.items[statements.len - 1];
        last->text.len = (size_t)(next - last->text.data);
        if (top_level) {
            heading = *line == '#' || *line == '@';
            last->name = defined_name(line);
        }
    }
    return statements;
}

static void put_string(struct tn_buf *out, const char *at, const char *end)
{
    bool triple = quote_length(at, end) == 3;
    tn_buf_putc(out, '"');
    for (; at < end; at++) {
        bool quote = *at == '"' || *at == '\'';
        bool escapes_quote = *at == '\\' && at + 1 < end && (at[1] == '"' || at[1] == '\'');
        if (!quote && !escapes_quote && !(triple && isspace((unsigned char)*at)))
            tn_buf_putc(out, (char)(*at == '\r' ? '\n' : *at));
    }
    tn_buf_putc(out, '"');
}

static void put_logical_line(struct tn_buf *out, const char *at, const char *end)
{
    bool comma = false; /* held back until something other than a closing bracket follows */
    bool comment = false;
    while (at < end) {
        char c = *at;
        comment = c == '#' || (comment && c != '\n');
        if (isspace((unsigned char)c) || (!comment && c == '\\')) {
            at++;
            continue;
        }
        if (comma && !strchr(")]}", c))
            tn_buf_putc(out, ',');
        comma = !comment && c == ',';
        if (!comment && (c == '"' || c == '\'')) {
            const char *after = skip_string(at, end);
            put_string(out, at, after);
            at = after;
            continue;
        }
        bool exponent_sign = c == '+' && out->len >= 2 && out->data[out->len - 1] == 'e' &&
                             isdigit((unsigned char)out->data[out->len - 2]);
        if (!comma && !exponent_sign && c != '(' && c != ')')
            tn_buf_putc(out, c);
        at++;
    }
}

uint32_t tn_fingerprint(const char *text, size_t len)
{
    struct tn_buf normal = {0};
    TN_VEC(size_t) indents = {0};
    for (const char *line = text, *end = text + len, *next; line < end; line = next) {
        next = skip_logical_line(line, end);
        const char *first = line;
        while (first < next && isspace((unsigned char)*first))
            first++;
        if (first == next)
            continue;
        size_t indent = (size_t)(first - line);
        if (*first != '#') {
            while (indents.len > 0 && indents.items[indents.len - 1] >= indent)
                indents.len--;
            tn_buf_repeat(&normal, "\t", indents.len);
            TN_PUSH(&indents, indent);
        }
        put_logical_line(&normal, first, next);
        tn_buf_putc(&normal, '\n');
    }
    uint32_t fingerprint = (uint32_t)tn_hash_bytes(tn_buf_str(&normal), normal.len);
    tn_buf_release(&normal);
    free(indents.items);
    return fingerprint;
}
