#include "llm/clean.h"

#include "base/text.h"

#include <ctype.h>

/* An opening bracket that is never closed costs a scan to the end, so their number is bounded. */
enum { MAX_UNCLOSED = 64 };

static const struct {
    const char *python;
    const char *json;
} WORDS[] = {{"True", "true"}, {"False", "false"}, {"None", "null"}};

/* Just past the string that opens at `quote`, or at the end of the text. */
static const char *skip_string(const char *quote)
{
    const char *c = quote + 1;
    for (; *c && *c != *quote; c++)
        c += *c == '\\' && c[1];
    return c + (*c != '\0');
}

static const char *skip_comments(const char *c)
{
    for (c = tn_skip_space(c); *c == '#' || tn_starts_with(c, "//");)
        c = tn_skip_space(c + strcspn(c, "\n"));
    return c;
}

size_t tn_clean_bracketed(const char *text)
{
    size_t depth = 0;
    for (const char *c = text; *c;) {
        if (*c == '"' || *c == '\'') {
            c = skip_string(c);
            continue;
        }
        if (*c == '{' || *c == '[')
            depth++;
        else if ((*c == '}' || *c == ']') && --depth == 0)
            return (size_t)(c + 1 - text);
        c = skip_comments(c + 1);
    }
    return 0;
}

static const char *mend_string(struct tn_buf *out, const char *quote)
{
    const char *c = quote + 1;
    tn_buf_putc(out, '"');
    for (; *c && *c != *quote; c++) {
        if (*c == '\\' && c[1] && strchr("\"\\/bfnrtu", c[1]))
            tn_buf_add(out, c++, 2);
        else if (*c == '\\' && c[1] == '\'')
            tn_buf_putc(out, *++c);
        else if (*c == '\\' || *c == '"' || (unsigned char)*c < ' ')
            tn_buf_printf(out, "\\u%04x", (unsigned)*c);
        else
            tn_buf_putc(out, *c);
    }
    tn_buf_putc(out, '"');
    return c + (*c != '\0');
}

static const char *mend_word(struct tn_buf *out, const char *word)
{
    size_t len = 0;
    while (isalnum((unsigned char)word[len]) || word[len] == '_')
        len++;
    char *text = tn_strndup(word, len);
    const char *spelling = text;
    for (size_t i = 0; i < TN_COUNT(WORDS); i++)
        if (tn_equal(text, WORDS[i].python))
            spelling = WORDS[i].json;
    tn_buf_printf(out, word[len] == ':' ? "\"%s\"" : "%s", spelling);
    free(text);
    return word + len;
}

static tn_rc parse_mended(const char *start, size_t len, cJSON **out, struct tn_err *err)
{
    char *text = tn_strndup(start, len);
    struct tn_buf mended = {0};
    for (const char *c = text; *c;) {
        const char *next = *c == ',' ? skip_comments(c + 1) : c;
        if (*c == '"' || *c == '\'')
            c = mend_string(&mended, c);
        else if (isalpha((unsigned char)*c))
            c = mend_word(&mended, c);
        else if (*c == '#' || tn_starts_with(c, "//"))
            c += strcspn(c, "\n");
        else if (*c == ',' && (*next == '}' || *next == ']'))
            c++;
        else
            tn_buf_putc(&mended, *c++);
    }
    tn_rc rc = tn_json_parse(tn_buf_str(&mended), mended.len, out, err);
    tn_buf_release(&mended);
    free(text);
    return rc;
}

/* Takes value, and gives it as an object with the key, or NULL. */
static cJSON *shape_take(cJSON *value, const char *key, bool alone)
{
    if (tn_json_get(value, key))
        return value;
    /* Prose has brackets too, so a list of numbers or an empty one counts only by itself. */
    bool is_list = cJSON_IsArray(value) &&
                   (alone || cJSON_IsObject(value->child) || cJSON_IsString(value->child));
    if (!is_list) {
        cJSON_Delete(value);
        return NULL;
    }
    cJSON *object = cJSON_CreateObject();
    tn_json_set_take(object, key, value);
    return object;
}

tn_rc tn_clean_json(const char *reply, const char *key, cJSON **out, struct tn_err *err)
{
    cJSON *best = NULL;
    bool best_is_object = false;
    bool broken = false;
    size_t unclosed = 0;
    size_t longest = 0;
    tn_fail(err, TN_EINPUT, "the reply holds no JSON object with the key \"%s\"", key);
    for (const char *c = strpbrk(reply, "{["); c && unclosed < MAX_UNCLOSED;) {
        size_t len = tn_clean_bracketed(c);
        bool meant = *c == '{' && strchr("\"'", *tn_skip_space(c + 1));
        cJSON *value = NULL;
        struct tn_err why;
        if (!len && meant) { /* what lies inside it is only a part */
            tn_fail(err, TN_EINPUT, "the JSON is not closed: a bracket or a quote is missing");
            break;
        }
        unclosed += !len;
        if (len && parse_mended(c, len, &value, &why) != TN_OK && meant && len > longest) {
            tn_fail(err, TN_EINPUT, "%s", why.text);
            longest = len;
            broken = true;
        }
        bool alone = c == tn_skip_space(reply) && !*tn_skip_space(c + len);
        cJSON *shaped = value ? shape_take(value, key, alone) : NULL;
        if (shaped && (*c == '{' || (!best_is_object && !broken))) {
            cJSON_Delete(best);
            best = shaped;
            best_is_object = *c == '{';
        } else {
            cJSON_Delete(shaped);
        }
        c = strpbrk(c + (len ? len : 1), "{[");
    }
    if (!best)
        return TN_EINPUT;
    *out = best;
    return TN_OK;
}
