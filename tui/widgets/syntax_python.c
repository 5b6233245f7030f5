/* Colours Python by its tokens. It never parses, so broken and partial code is fine. */
#include "widgets/syntax.h"

#include "base/text.h"

#include <ctype.h>

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_one_of(const char *spaced_words, const char *word, size_t len)
{
    for (const char *at = spaced_words; *at; at += strspn(at, " ")) {
        size_t candidate = strcspn(at, " ");
        if (candidate == len && memcmp(at, word, len) == 0)
            return true;
        at += candidate;
    }
    return false;
}

/* 0 unless a string literal starts here. */
static size_t string_length(const char *start)
{
    size_t prefix = strspn(start, "rRbBfFuU");
    const char *quote = start + prefix;
    if (prefix > 2 || (*quote != '"' && *quote != '\''))
        return 0;
    size_t quotes = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    const char *at = quote + quotes;
    for (; *at && (quotes == 3 || *at != '\n'); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (strncmp(at, quote, quotes) == 0)
            return (size_t)(at - start) + quotes;
    }
    return (size_t)(at - start);
}

static size_t number_length(const char *start)
{
    const char *at = start;
    while (is_name_byte(*at) || *at == '.' ||
           ((*at == '-' || *at == '+') && (at[-1] == 'e' || at[-1] == 'E')))
        at++;
    return (size_t)(at - start);
}

static enum tn_role name_role(const char *name, size_t len)
{
    if (is_one_of("True False None", name, len))
        return TN_ROLE_NUMBER;
    if (is_one_of("and as assert async await break class continue def del elif else except finally "
                  "for from global if import in is lambda nonlocal not or pass raise return try "
                  "while with yield",
                  name, len))
        return TN_ROLE_KEYWORD;
    return TN_ROLE_TEXT;
}

void tn_styled_python(struct tn_styled *out, const char *source)
{
    bool defining = false;
    bool line_start = true;
    for (const char *at = source ? source : ""; *at;) {
        enum tn_role role = TN_ROLE_TEXT;
        size_t len = string_length(at);
        if (len > 0) {
            role = TN_ROLE_STRING;
        } else if (*at == '#') {
            role = TN_ROLE_COMMENT;
            len = strcspn(at, "\n");
        } else if (isdigit((unsigned char)*at)) {
            role = TN_ROLE_NUMBER;
            len = number_length(at);
        } else if (*at == '@' && line_start) {
            role = TN_ROLE_DEFINITION;
            len = strcspn(at, "( \n");
        } else if (is_name_byte(*at)) {
            while (is_name_byte(at[len]))
                len++;
            role = defining ? TN_ROLE_DEFINITION : name_role(at, len);
            defining = is_one_of("def class", at, len);
        } else {
            len = TN_MAX(1, strspn(at, " \t\r\n"));
        }
        if (isspace((unsigned char)*at))
            line_start = line_start || memchr(at, '\n', len);
        else
            line_start = false;
        tn_styled_add(out, role, at, len);
        at += len;
    }
}
