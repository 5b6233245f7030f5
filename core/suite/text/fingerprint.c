/* Hashes the one spelling that a syntax tree has once all that is optional is left out. */
#include "suite/text/fingerprint.h"

#include "base/hash.h"
#include "suite/text/statements.h"

#include <ctype.h>

struct python_token {
    struct tn_span text;
    enum { OPERAND, STRING, OPERATOR, OPEN, CLOSE } kind;
    int binding; /* how tightly an operator holds what stands beside it */
    bool optional;
};

struct line_tokens {
    struct python_token *items;
    size_t len;
    size_t cap;
};

enum { SEPARATES = 0, NEGATES = 4, COMPARES = 5, UNARY = 12, TRAILER = 15, ATOM = 16 };

/* Python's precedence, from the loosest up. Each word has a space on both sides. */
static const char *const OPERATORS[TRAILER + 1] = {
    [SEPARATES] = (" , : ; = := -> += -= *= /= //= %= @= &= |= ^= <<= >>= **= as assert async case "
                   "del elif except for from import raise return while with yield "),
    [1] = " lambda if else ",
    [2] = " or ",
    [3] = " and ",
    [NEGATES] = " not ",
    [COMPARES] = " in is < > <= >= == != ",
    [6] = " | ",
    [7] = " ^ ",
    [8] = " & ",
    [9] = " << >> ",
    [10] = " + - ",
    [11] = " * / // % @ ",
    [UNARY] = " ~ ",
    [13] = " ** ",
    [14] = " await ",
    [TRAILER] = " . ",
};

static int binding_of(const char *at, size_t len) /* -1 if it is no operator */
{
    char word[12] = " ";
    if (len + 3 > sizeof word)
        return -1;
    memcpy(word + 1, at, len);
    word[len + 1] = ' ';
    for (int binding = 0; binding <= TRAILER; binding++)
        if (strstr(OPERATORS[binding], word))
            return binding;
    return -1;
}

static bool is(const struct python_token *token, const char *text)
{
    return token && tn_spans_equal(token->text, (struct tn_span){text, strlen(text)});
}

static bool ends_operand(const struct python_token *token)
{
    return token && token->kind != OPERATOR && token->kind != OPEN;
}

static struct python_token read_token(const char *at, const struct python_token *before)
{
    const char *end = at;
    bool number = isdigit((unsigned char)at[*at == '.']);
    while (tn_is_name_byte(*end) || (number && *end == '.') ||
           (number && (*end == '+' || *end == '-') && tolower((unsigned char)end[-1]) == 'e' &&
            tolower((unsigned char)at[1]) != 'x'))
        end++;
    if ((*end == '"' || *end == '\'') && strspn(at, "rbfutRBFUT") == (size_t)(end - at))
        return (struct python_token){{at, (size_t)(tn_skip_python_string(end) - at)}, STRING};
    if (strchr("([{", *at))
        return (struct python_token){{at, 1}, OPEN, ends_operand(before) ? TRAILER : SEPARATES};
    if (strchr(")]}", *at))
        return (struct python_token){{at, 1}, CLOSE};
    size_t len = end > at ? (size_t)(end - at) : TN_MIN(strcspn(at, " \n"), 3);
    while (end == at && len > 1 && (tn_is_name_byte(at[len - 1]) || binding_of(at, len) < 0))
        len--;
    struct python_token token = {{at, len}, OPERATOR, binding_of(at, len)};
    if (token.binding < 0)
        return (struct python_token){{at, len}, OPERAND};
    if (is(&token, "not") && (ends_operand(before) || is(before, "is")))
        token.binding = COMPARES;
    else if ((is(&token, "-") || is(&token, "+")) && !ends_operand(before))
        token.binding = UNARY;
    else if (is(&token, "if") && !before)
        token.binding = SEPARATES;
    return token;
}

/* The comments go to `comments`, less their spacing, unless that is NULL. */
static void read_line(const char *at, const char *end, struct line_tokens *out,
                      struct tn_buf *comments)
{
    while (at < end) {
        if (*at == '#') {
            for (; at < end && *at != '\n'; at++)
                if (comments && !isspace((unsigned char)*at))
                    tn_buf_putc(comments, *at);
        } else if (isspace((unsigned char)*at) || *at == '\\') {
            at++;
        } else {
            struct python_token token = read_token(at, out->len ? &out->items[out->len - 1] : NULL);
            TN_PUSH(out, token);
            at += token.text.len;
        }
    }
}

/* What lies between a pair of brackets, outside any inner pair. */
struct bracket_pair {
    struct python_token *open;
    int loosest;
    size_t commas;
};

static void close_group(const struct line_tokens *line, struct bracket_pair *group,
                        struct python_token *close)
{
    struct python_token *open = group->open;
    const struct python_token *left = open > line->items ? open - 1 : NULL;
    const struct python_token *right = close + 1 < line->items + line->len ? close + 1 : NULL;
    bool groups = is(open, "(") && open->binding != TRAILER && close > open + 1;
    bool imports = groups && is(left, "import");
    bool comma_makes_tuple = (groups && !imports) || (is(open, "[") && open->binding == TRAILER);
    if (is(close - 1, ",") && (group->commas > 1 || !comma_makes_tuple))
        close[-1].optional = true;
    if (!groups)
        return;
    int beside = TN_MAX(left && left->kind == OPERATOR ? left->binding : SEPARATES,
                        right ? right->binding : SEPARATES);
    bool whole_value = group->commas && !right && (is(left, "=") || is(left, "return"));
    if (imports || whole_value || group->loosest > beside)
        open->optional = close->optional = true;
}

static void mark_optional(const struct line_tokens *line)
{
    TN_VEC(struct bracket_pair) groups = {0};
    TN_EACH (struct python_token, token, line) {
        struct bracket_pair *group = groups.len ? &groups.items[groups.len - 1] : NULL;
        if (token->kind == OPEN) {
            TN_PUSH(&groups, (struct bracket_pair){token, ATOM});
        } else if (group && token->kind == OPERATOR) {
            bool unpacks = token == group->open + 1 && *token->text.data == '*';
            group->loosest = TN_MIN(group->loosest, unpacks ? SEPARATES : token->binding);
            group->commas += is(token, ",");
        } else if (group && token->kind == CLOSE) {
            close_group(line, group, token);
            /* Without these parentheses, what they hold belongs to the pair around them. */
            if (--groups.len && token->optional)
                group[-1].loosest = TN_MIN(group[-1].loosest, group->loosest);
        }
    }
    TN_VEC_RELEASE(&groups);
}

/* A docstring's spacing is a formatter's to change. Strings side by side are one. */
static void put_string(struct tn_buf *out, struct tn_span text, bool docstring, bool continues)
{
    size_t prefix = strcspn(text.data, "\"'");
    const char *at = text.data + prefix;
    size_t quotes = text.len - prefix >= 6 && at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    bool raw = false;
    tn_buf_puts(out, continues && !prefix ? "" : " \"");
    for (size_t i = 0; i < prefix; i++) {
        char letter = (char)tolower((unsigned char)text.data[i]);
        raw |= letter == 'r';
        tn_buf_printf(out, "\2%c", letter);
    }
    for (at += quotes; at < text.data + text.len - quotes; at++) {
        if (*at == '\\' && !raw && !strchr("\"'", *++at))
            tn_buf_putc(out, '\\');
        if (*at != '\r' && !(docstring && isspace((unsigned char)*at)))
            tn_buf_putc(out, *at);
    }
}

static void put_line(struct tn_buf *out, const struct line_tokens *line)
{
    const struct python_token *before = NULL;
    TN_EACH (const struct python_token, token, line) {
        if (token->optional)
            continue;
        bool continues = before && before->kind == STRING && strchr("\"'", *before->text.data);
        before = token;
        if (token->kind == STRING) {
            put_string(out, token->text, line->len == 1, continues);
            continue;
        }
        bool number = isdigit((unsigned char)*token->text.data);
        tn_buf_putc(out, '\1');
        for (const char *at = token->text.data; at < token->text.data + token->text.len; at++)
            if (!number || *at != '+')
                tn_buf_putc(out, (char)(number ? tolower((unsigned char)*at) : *at));
    }
}

static uint32_t fingerprint(const char *text, size_t len, bool with_comments)
{
    struct tn_buf normal = {0};
    struct tn_buf comments = {0};
    struct line_tokens tokens = {0};
    TN_VEC(size_t) indents = {0};
    for (const char *line = text, *next; line < text + len; line = next) {
        next = tn_skip_logical_line(line);
        tokens.len = 0;
        read_line(line, next, &tokens, with_comments ? &comments : NULL);
        if (!tokens.len)
            continue;
        size_t indent = strspn(line, " \t");
        while (indents.len && indents.items[indents.len - 1] >= indent)
            indents.len--;
        tn_buf_printf(&normal, "\n%zu", indents.len);
        TN_PUSH(&indents, indent);
        mark_optional(&tokens);
        put_line(&normal, &tokens);
    }
    tn_buf_printf(&normal, "\n%s", tn_buf_str(&comments));
    uint32_t value = (uint32_t)tn_hash_bytes(normal.data, normal.len);
    tn_buf_release(&normal);
    tn_buf_release(&comments);
    TN_VEC_RELEASE(&tokens);
    TN_VEC_RELEASE(&indents);
    return value ? value : 1;
}

uint32_t tn_fingerprint(const char *text, size_t len)
{
    return fingerprint(text, len, true);
}

uint32_t tn_fingerprint_of_code(const char *text)
{
    return fingerprint(text, strlen(text), false);
}
