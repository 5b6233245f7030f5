#include "base/markdown.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

/* One line, with control characters spelled out. The caller frees. */
static char *flatten(const char *text)
{
    struct tn_buf flat = {0}, clean = {0};
    for (text = tn_skip_space(text); *text;) {
        size_t len = strcspn(text, "\r\n");
        tn_buf_add(&flat, text, len);
        text = tn_skip_space(text + len);
        tn_buf_puts(&flat, *text ? " " : "");
    }
    tn_sanitize(&clean, tn_buf_str(&flat), flat.len);
    tn_buf_release(&flat);
    return tn_buf_detach(&clean);
}

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        longest = TN_MAX(longest, strspn(at, "`"));
    return longest;
}

/* The length of the code span that starts here, or 0. Only a run of the same width closes one. */
static size_t span_length(const char *text)
{
    size_t width = strspn(text, "`");
    for (const char *at = text + width; width && (at = strchr(at, '`')); at += strspn(at, "`"))
        if (strspn(at, "`") == width)
            return (size_t)(at - text) + width;
    return 0;
}

void tn_markdown_code(struct tn_buf *out, const char *text)
{
    char *flat = flatten(text);
    size_t inner = longest_backtick_run(flat);
    const char *pad = inner || !*flat ? " " : "";
    tn_buf_puts(out, out->len && out->data[out->len - 1] == '`' ? " " : "");
    tn_buf_repeat(out, "`", inner + 1);
    tn_buf_printf(out, "%s%s%s", pad, flat, pad);
    tn_buf_repeat(out, "`", inner + 1);
    free(flat);
}

/* Whether a page would link the word, or notify someone: no backslash prevents that. */
static bool would_be_linked(const char *word)
{
    for (const char *at = word; *at; at++)
        if ((*at == '@' && isalnum((unsigned char)at[1])) ||
            (*at == '#' && isdigit((unsigned char)at[1])))
            return true;
    return strstr(word, "://") || strcasestr(word, "www.");
}

static bool is_markup(const char *line, const char *at)
{
    bool inside_word = at > line && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    bool alone = at > line && at[-1] == ' ' && at[1] == ' ';
    if (at == line + strspn(line, "0123456789"))
        if (at == line ? strchr("#>+-=", *at) != NULL : strchr(".)", *at) && strchr(" \t", at[1]))
            return true;
    return *at == '_' ? !inside_word : strchr("\\`[]|", *at) || (strchr("<&*~$", *at) && !alone);
}

void tn_markdown_line(struct tn_buf *out, const char *text)
{
    char *line = flatten(text);
    for (const char *at = line; *at;) {
        size_t len = span_length(at);
        if (len) {
            bool touches = out->len && out->data[out->len - 1] == '`';
            tn_buf_printf(out, "%s%.*s", touches ? " " : "", (int)len, at);
            at += len;
            continue;
        }
        len = strchr("` ", *at) ? strspn(at, *at == ' ' ? " " : "`") : strcspn(at, "` ");
        char *word = tn_strndup(at, len);
        bool linked = would_be_linked(word);
        if (linked)
            tn_markdown_code(out, word);
        for (size_t i = 0; i < len && !linked; i++)
            tn_buf_printf(out, "%s%c", is_markup(line, at + i) ? "\\" : "", at[i]);
        free(word);
        at += len;
    }
    free(line);
}

void tn_markdown_editable_line(struct tn_buf *out, const char *text)
{
    char *line = flatten(text);
    for (const char *at = line; *at;) {
        size_t len = TN_MAX(span_length(at), TN_MAX(strspn(at, "`"), 1));
        bool opens_tag =
            *at == '<' && (isalpha((unsigned char)at[1]) || at[1] == '/' || at[1] == '!');
        bool opens_image = *at == '[' && at > line && at[-1] == '!';
        tn_buf_printf(out, "%s%.*s", opens_tag || opens_image ? "\\" : "", (int)len, at);
        at += len;
    }
    free(line);
}

void tn_markdown_fenced(struct tn_buf *out, const char *language, const char *text)
{
    size_t width = TN_MAX(longest_backtick_run(text) + 1, 3);
    tn_buf_repeat(out, "`", width);
    tn_buf_printf(out, "%s\n", language);
    tn_sanitize(out, text, strlen(text));
    tn_buf_puts(out, tn_ends_with(text, "\n") ? "" : "\n");
    tn_buf_repeat(out, "`", width);
    tn_buf_putc(out, '\n');
}
