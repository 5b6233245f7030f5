#include "check/promise.h"

#include "target/words.h"

/* Line ends and indentation become one space, so that a phrase may run over two lines. */
static char *match_in(const char *doc, const regex_t *pattern)
{
    struct tn_buf prose = {0};
    struct tn_strvec lines = {0};
    struct tn_span span;
    bool in_example = false;
    while (tn_next_line(&doc, &span)) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        in_example = *line && (in_example || tn_starts_with(line, ">>>"));
        if (*line && !in_example) {
            tn_buf_printf(&prose, "%s ", line);
            tn_strvec_push(&lines, line);
        }
        free(line);
    }
    regmatch_t match;
    char *found = NULL;
    if (lines.len && regexec(pattern, prose.data, 1, &match, 0) == 0) {
        size_t at = (size_t)match.rm_so + (prose.data[match.rm_so] == ' '), line = 0;
        while (line + 1 < lines.len && at > strlen(lines.items[line]))
            at -= strlen(lines.items[line++]) + 1;
        found = tn_strdup(lines.items[line]);
    }
    tn_strvec_release(&lines);
    tn_buf_release(&prose);
    return found;
}

char *tn_docstring_match(const struct tn_callable *callable, const regex_t *pattern)
{
    char *found = pattern ? match_in(callable->doc, pattern) : NULL;
    /* What calling an instance does is told by its class. */
    if (!found && pattern && callable->owner &&
        tn_has_any_word(tn_callable_leaf(callable), "forward __call__ call"))
        found = match_in(callable->owner->doc, pattern);
    return found;
}

char *tn_source_quote(const char *source, int line)
{
    struct tn_span span = {"", 0};
    for (int number = 1; number <= line; number++)
        if (!tn_next_line(&source, &span))
            return tn_strdup("");
    char *text = tn_strndup(span.data, span.len);
    char *bare = tn_replace(tn_trim(text), "r\"\"\"", "");
    free(text);
    text = tn_trim(tn_replace(bare, "\"\"\"", ""));
    free(bare);
    return text;
}

typedef bool line_test(const char *line, const char *words);

static int find_line(const char *source, const struct tn_callable *callable, line_test *test,
                     const char *words)
{
    struct tn_span span;
    const char *cursor = source;
    for (int number = 1; number <= callable->last_line && tn_next_line(&cursor, &span); number++) {
        char *line = number >= callable->line ? tn_strndup(span.data, span.len) : NULL;
        bool found = line && test(tn_skip_space(line), words);
        free(line);
        if (found)
            return number;
    }
    return 0;
}

static bool contains(const char *line, const char *words)
{
    return strstr(line, words) != NULL;
}

int tn_promise_line(const char *source, const struct tn_callable *callable, const char *words)
{
    int line = find_line(source, callable, contains, words);
    if (!line && callable->owner)
        line = find_line(source, callable->owner, contains, words);
    return line ? line : callable->line;
}

static bool annotates(const char *line, const char *name)
{
    const char *at = tn_find_word(line, name);
    return at && at[strlen(name)] == ':';
}

static bool describes(const char *line, const char *name)
{
    const char *at = tn_find_word(line, name);
    return at && strchr(at, ':') && !strchr(line, '=') && (at == line || *line == ':');
}

int tn_parameter_line(const char *source, const struct tn_callable *callable, const char *name)
{
    const struct tn_parameter *parameter = tn_callable_parameter(callable, name);
    if (!parameter || (!*parameter->annotation && !*parameter->doc))
        return 0;
    int line = find_line(source, callable, *parameter->annotation ? annotates : describes, name);
    return line ? line : callable->line;
}
