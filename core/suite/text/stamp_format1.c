/* The fingerprints that stamps of format 1 hold, one for each block. They ignore every
 * parenthesis, so they serve only to read those stamps. */
#include "base/hash.h"
#include "suite/text/stamp.h"
#include "suite/text/statements.h"

#include <ctype.h>

static void put_string(struct tn_buf *out, const char *at, const char *end)
{
    bool triple = end - at >= 3 && at[1] == at[0] && at[2] == at[0];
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
            const char *after = tn_skip_python_string(at);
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

uint32_t tn_format1_fingerprint(const char *text)
{
    struct tn_buf normal = {0};
    TN_VEC(size_t) indents = {0};
    for (const char *line = text, *next; *line; line = next) {
        next = tn_skip_logical_line(line);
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
