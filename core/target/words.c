#include "target/words.h"

#include "base/quote.h"

#include <ctype.h>

bool tn_is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool tn_is_identifier(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!tn_is_word_char(*at))
            return false;
    return *text && !isdigit((unsigned char)*text);
}

bool tn_next_word(const char **cursor, struct tn_span *word)
{
    const char *at = *cursor;
    while (*at && !tn_is_word_char(*at))
        at++;
    word->data = at;
    while (tn_is_word_char(*at))
        at++;
    word->len = (size_t)(at - word->data);
    *cursor = at;
    return word->len > 0;
}

bool tn_span_is(struct tn_span span, const char *text)
{
    return strncmp(span.data, text, span.len) == 0 && text[span.len] == '\0';
}

static const char *find_span(const char *text, struct tn_span wanted)
{
    struct tn_span word;
    while (tn_next_word(&text, &word))
        if (word.len == wanted.len && memcmp(word.data, wanted.data, word.len) == 0)
            return word.data;
    return NULL;
}

const char *tn_find_word(const char *text, const char *word)
{
    return find_span(text, (struct tn_span){word, strlen(word)});
}

bool tn_has_any_word(const char *text, const char *words)
{
    struct tn_span word;
    while (tn_next_word(&words, &word))
        if (find_span(text, word))
            return true;
    return false;
}

const char *tn_skip_string(const char *quote)
{
    size_t width = quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;
    const char *at = quote + width;
    while (*at && strncmp(at, quote, width) != 0)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + width : at;
}

void tn_split_code(const char *text, char separator, struct tn_strvec *out)
{
    int depth = 0;
    for (const char *start = text, *at = text;;) {
        if (*at == '\0' || (*at == separator && depth <= 0)) {
            tn_strvec_push_take(out, tn_trim(tn_strndup(start, (size_t)(at - start))));
            if (*at == '\0')
                return;
            start = at + 1;
        }
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        at = *at == '"' || *at == '\'' ? tn_skip_string(at) : at + 1;
    }
}

void tn_split_items(const char *open, struct tn_strvec *out)
{
    char *inside = tn_strndup(open + 1, TN_MAX(strlen(open), 2) - 2);
    if (*inside)
        tn_split_code(inside, ',', out);
    free(inside);
}

void tn_names_in_code(const char *code, struct tn_strvec *out)
{
    const char *at = code;
    while (*at) {
        if (*at == '"' || *at == '\'') {
            at = tn_skip_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (tn_is_word_char(*at)) {
            struct tn_span word;
            bool attribute = at > code && at[-1] == '.';
            tn_next_word(&at, &word);
            bool keyword = at[0] == '=' && at[1] != '=';
            if (attribute || keyword || *at == '"' || isdigit((unsigned char)word.data[0]))
                continue;
            char *name = tn_strndup(word.data, word.len);
            tn_strvec_push_unique(out, name);
            free(name);
        } else {
            at++;
        }
    }
}

void tn_dtypes_in(const char *prose, struct tn_strvec *out)
{
    static const char *const spellings[][2] = {
        {"float32", "float32 float Float FloatTensor DT_FLOAT floating"},
        {"float64", "float64 double Double DoubleTensor DT_DOUBLE"},
        {"float16", "float16 half Half"},
        {"int32", "int32 Int IntTensor DT_INT32"},
        {"int64", "int64 Long LongTensor DT_INT64"},
        {"uint8", "uint8 Byte ByteTensor"},
        {"int8", "int8"},
        {"int16", "int16"},
        {"bool", "bool Bool BoolTensor boolean"},
        {"complex64", "complex64 complex ComplexFloat"},
        {"complex128", "complex128"},
        {"string", "string DT_STRING"},
    };
    for (size_t i = 0; i < TN_COUNT(spellings); i++)
        if (tn_has_any_word(prose, spellings[i][1]))
            tn_strvec_push_unique(out, spellings[i][0]);
}

void tn_quoted_in(const char *prose, struct tn_strvec *out)
{
    for (const char *at = prose; *at; at++) {
        if ((*at != '"' && *at != '\'') || (at > prose && tn_is_word_char(at[-1])))
            continue;
        const char *end = strchr(at + 1, *at);
        if (!end || end - at > 32 || tn_is_word_char(end[1]))
            continue;
        char *text = tn_strndup(at + 1, (size_t)(end - at - 1));
        struct tn_buf literal = {0};
        tn_quote_python(&literal, text);
        if (!strpbrk(text, "/~") && !strstr(text, ".."))
            tn_strvec_push_unique(out, literal.data);
        tn_buf_release(&literal);
        free(text);
        at = end;
    }
}

unsigned tn_ranks_in(const char *prose)
{
    unsigned ranks = 0;
    for (const char *at = prose; *at; at++) {
        if (*at < '0' || *at > '6' || (at > prose && tn_is_word_char(at[-1])))
            continue;
        const char *after = at + 1 + (at[1] == '-' || at[1] == ' ');
        bool counted = (*after == 'D' || *after == 'd') && !tn_is_word_char(after[1]);
        bool named = at - prose >= 5 && strncmp(at - 4, "ank ", 4) == 0;
        if (counted || named || tn_starts_with(after, "dim"))
            ranks |= 1U << (*at - '0');
    }
    if (ranks)
        return ranks;
    ranks |= tn_has_any_word(prose, "scalar Scalar") ? 1U << 0 : 0;
    ranks |= tn_has_any_word(prose, "vector Vector") ? 1U << 1 : 0;
    ranks |= tn_has_any_word(prose, "matrix Matrix matrices") ? 1U << 2 : 0;
    return ranks;
}

bool tn_looks_like_outside_path(const char *text)
{
    bool rooted = text[0] == '/' && text[1 + strcspn(text + 1, "/:")] != ':';
    return rooted || text[0] == '~' || tn_equal(text, "..") || strstr(text, "../") ||
           tn_starts_with(text, "file:");
}

/* Where code reads the name: not as an attribute, nor as a keyword. NULL if nowhere. */
static const char *find_use(const char *code, const char *from, const char *name)
{
    size_t len = strlen(name);
    for (const char *at = from; (at = strstr(at, name)); at += len)
        if ((at == code || (!tn_is_word_char(at[-1]) && !strchr(".'\"", at[-1]))) &&
            !tn_is_word_char(at[len]) && (at[len] != '=' || at[len + 1] == '='))
            return at;
    return NULL;
}

void tn_substitute_name(char **code, const char *name, const char *value)
{
    struct tn_buf out = {0};
    const char *at = *code;
    for (const char *use; (use = find_use(*code, at, name)); at = use + strlen(name))
        tn_buf_printf(&out, "%.*s%s", (int)(use - at), at, value);
    tn_buf_puts(&out, at);
    free(*code);
    *code = tn_buf_detach(&out);
}

bool tn_code_reads(const char *code, const char *name)
{
    return find_use(code, code, name) != NULL;
}
