#include "llm/clean.h"

#include "base/text.h"

#include <ctype.h>

static const char *const CODE_STARTS[] = {"import ", "from ", "def ", "async def ", "class ", "@"};
static const char *const PYTHON_LABELS[] = {"", "python", "python3", "py", "pytest"};

void tn_clean_reasoning(struct tn_buf *text, struct tn_buf *reasoning)
{
    const char *all = tn_buf_str(text);
    const char *inside = tn_after_prefix(tn_skip_space(all), "<think>");
    const char *close = strstr(all, "</think>");
    /* Without the opening tag, one that is quoted within a line belongs to the answer. */
    while (close && !inside && close != all && close[-1] != '\n' && !strchr("\r\n", close[8]))
        close = strstr(close + 1, "</think>");
    if (!inside && !close)
        return;
    const char *start = inside ? inside : all;
    tn_buf_add(reasoning, start, close ? (size_t)(close - start) : strlen(start));
    tn_buf_consume(text, close ? (size_t)(close - all) + strlen("</think>") : text->len);
}

static size_t indent_of(struct tn_span line)
{
    size_t indent = 0;
    while (indent < line.len && (line.data[indent] == ' ' || line.data[indent] == '\t'))
        indent++;
    return indent;
}

static bool is_blank(struct tn_span line)
{
    return indent_of(line) == line.len;
}

struct fence {
    char mark;
    size_t width; /* 0 when the line is no fence */
    char label[16];
};

static struct fence read_fence(struct tn_span line)
{
    size_t at = indent_of(line);
    struct fence fence = {.mark = at < line.len ? line.data[at] : ' '};
    if (fence.mark != '`' && fence.mark != '~')
        return fence;
    size_t width = 0;
    for (; at < line.len && line.data[at] == fence.mark; at++)
        width++;
    if (width < 3 || memchr(line.data + at, '`', line.len - at))
        return fence;
    fence.width = width;
    while (at < line.len && line.data[at] == ' ')
        at++;
    for (size_t i = 0; at < line.len && i + 1 < sizeof(fence.label); at++, i++) {
        if (!isalnum((unsigned char)line.data[at]))
            break;
        fence.label[i] = (char)tolower((unsigned char)line.data[at]);
    }
    return fence;
}

static bool is_python(const char *label)
{
    for (size_t i = 0; i < TN_COUNT(PYTHON_LABELS); i++)
        if (tn_equal(label, PYTHON_LABELS[i]))
            return true;
    return false;
}

/* Follows triple-quoted strings, inside which a fence is only text. *open is their quote, or 0. */
static void follow_strings(struct tn_span line, char *open)
{
    char single = 0;
    for (size_t i = 0; i < line.len; i++) {
        char c = line.data[i];
        bool triple = i + 2 < line.len && line.data[i + 1] == c && line.data[i + 2] == c;
        if (c == '\\') {
            i++;
        } else if (*open) {
            if (c == *open && triple) {
                *open = 0;
                i += 2;
            }
        } else if (single) {
            single = c == single ? 0 : single;
        } else if (c == '#') {
            return;
        } else if ((c == '"' || c == '\'') && triple) {
            *open = c;
            i += 2;
        } else if (c == '"' || c == '\'') {
            single = c;
        }
    }
}

/* Appends code without the indentation of its first line, and empties it. */
static void flush_dedented(struct tn_buf *out, struct tn_buf *code)
{
    const char *cursor = tn_buf_str(code);
    struct tn_span line;
    size_t margin = SIZE_MAX;
    while (tn_next_line(&cursor, &line)) {
        if (margin == SIZE_MAX && is_blank(line))
            continue;
        if (margin == SIZE_MAX) {
            margin = indent_of(line);
            tn_buf_puts(out, out->len ? "\n\n" : "");
        }
        size_t cut = TN_MIN(margin, indent_of(line));
        tn_buf_add(out, line.data + cut, line.len - cut);
        tn_buf_putc(out, '\n');
    }
    tn_buf_clear(code);
}

static void add_line(struct tn_buf *code, struct tn_span line)
{
    tn_buf_add(code, line.data, line.len);
    tn_buf_putc(code, '\n');
}

static bool starts_code(struct tn_span line)
{
    const char *text = line.data + indent_of(line);
    for (size_t i = 0; i < TN_COUNT(CODE_STARTS); i++)
        if (!is_blank(line) && tn_starts_with(text, CODE_STARTS[i]))
            return true;
    return false;
}

/* At the margin, a sentence is told from a statement by a second word after the first. */
static bool is_chatter(struct tn_span line)
{
    static const char *const KEYWORDS[] = {"if ", "for ", "with ", "while ", "elif ", "except "};
    if (is_blank(line) || indent_of(line) || starts_code(line))
        return false;
    for (size_t i = 0; i < TN_COUNT(KEYWORDS); i++)
        if (tn_starts_with(line.data, KEYWORDS[i]))
            return false;
    const char *after_number = line.data + strspn(line.data, "0123456789");
    if (strchr("-*>`~", line.data[0]) || tn_starts_with(after_number, ". "))
        return true;
    size_t at = 0;
    while (at < line.len && (isalpha((unsigned char)line.data[at]) || line.data[at] == '\''))
        at++;
    if (!at || at == line.len)
        return at > 0;
    const char *rest = line.data + at;
    bool ends_here = at + 1 == line.len && isupper((unsigned char)line.data[0]);
    return ends_here ? strchr(".!:", *rest) != NULL
                     : (*rest == ' ' && (isalpha((unsigned char)rest[1]) || rest[1] == '`')) ||
                           ((*rest == ',' || *rest == '!') && !memchr(rest, '=', line.len - at));
}

static void add_unfenced(struct tn_buf *out, const char *reply)
{
    struct tn_buf code = {0};
    struct tn_span line;
    bool in_code = false;
    char open_string = 0;
    while (tn_next_line(&reply, &line)) {
        if (!in_code) {
            in_code = starts_code(line);
        } else if (!open_string && is_chatter(line)) {
            in_code = false;
            flush_dedented(out, &code);
        }
        if (in_code) {
            follow_strings(line, &open_string);
            add_line(&code, line);
        }
    }
    flush_dedented(out, &code);
    tn_buf_release(&code);
}

/* A fence with a label always opens, so a Python fence inside a Markdown one is found. */
static void add_fenced(struct tn_buf *out, const char *reply)
{
    struct tn_buf code = {0};
    struct fence open = {0};
    struct tn_span line;
    char open_string = 0;
    size_t wrappers = 0;
    while (tn_next_line(&reply, &line)) {
        struct fence fence = open_string ? (struct fence){0} : read_fence(line);
        bool closes = open.width && fence.mark == open.mark && fence.width >= open.width;
        if (fence.width && *fence.label) {
            wrappers += open.width && (!is_python(open.label) || !code.len);
            flush_dedented(out, &code);
            open = fence;
        } else if (closes) {
            flush_dedented(out, &code);
            open = (struct fence){0};
        } else if (fence.width && !open.width && wrappers) {
            wrappers--;
        } else if (fence.width && !open.width) {
            open = fence;
        } else if (open.width && is_python(open.label) && (code.len || !is_blank(line))) {
            follow_strings(line, &open_string);
            add_line(&code, line);
        }
    }
    flush_dedented(out, &code);
    tn_buf_release(&code);
}

char *tn_clean_code(const char *reply)
{
    char *text = tn_normalize_lines(tn_strdup(reply));
    struct tn_buf out = {0};
    add_fenced(&out, text);
    /* The only fence may be a closing one, or hold a command that runs the code above it. */
    if (!strstr(tn_buf_str(&out), "def ") && (!out.len || strstr(text, "def "))) {
        tn_buf_clear(&out);
        add_unfenced(&out, text);
    }
    free(text);
    while (out.len && isspace((unsigned char)out.data[out.len - 1]))
        tn_buf_truncate(&out, out.len - 1);
    if (out.len)
        tn_buf_putc(&out, '\n');
    return tn_buf_detach(&out);
}

char *tn_clean_prose(const char *reply)
{
    char *text = tn_trim(tn_normalize_lines(tn_strdup(reply)));
    char *last = strrchr(text, '\n');
    const char *body = text;
    struct tn_span first;
    if (!last || !tn_next_line(&body, &first))
        return text;
    struct fence open = read_fence(first);
    bool wraps = open.width && read_fence((struct tn_span){last + 1, strlen(last + 1)}).width;
    bool is_prose = tn_equal(open.label, "markdown") || tn_equal(open.label, "md") ||
                    tn_equal(open.label, "text") || !*open.label;
    if (!wraps || !is_prose)
        return text;
    char *inner = tn_trim(tn_strndup(body, body < last ? (size_t)(last - body) : 0));
    free(text);
    return inner;
}
