#include "flow/agent/context.h"

#include "llm/excerpt.h"

#include <ctype.h>

enum { SHORT_SOURCE_BYTES = 6000, MAX_MISSED = 30 };

enum rank { RANK_ASKED, RANK_CALLED, RANK_OUTLINE, RANK_HIDDEN };

struct source {
    TN_VEC(struct tn_span) lines;
};

static struct source split_source(const char *text)
{
    struct source source = {0};
    struct tn_span line;
    while (tn_next_line(&text, &line))
        TN_PUSH(&source.lines, line);
    return source;
}

static struct tn_span line_at(const struct source *source, int64_t number)
{
    if (number < 1 || (size_t)number > source->lines.len)
        return (struct tn_span){"", 0};
    return source->lines.items[number - 1];
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *word)
{
    size_t len = strlen(word);
    for (const char *c = len ? strstr(text, word) : NULL; c; c = strstr(c + len, word))
        if ((c == text || !is_word_character(c[-1])) && !is_word_character(c[len]))
            return true;
    return false;
}

static int first_missed_line(const cJSON *item)
{
    const cJSON *number = cJSON_IsArray(item) ? item->child : item;
    return number ? number->valueint : 0;
}

/* A method brings its class's constructor with it. */
static bool is_asked_for(const struct tn_function *function, const struct tn_strvec *names,
                         const cJSON *missed)
{
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->items[i];
        const char *rest = tn_after_prefix(function->name, name);
        size_t owner = strcspn(name, ".");
        if ((rest && (!*rest || *rest == '.')) || (!strncmp(function->name, name, owner) &&
                                                   tn_equal(function->name + owner, ".__init__")))
            return true;
    }
    TN_JSON_EACH (item, missed)
        if (first_missed_line(item) >= function->first_line &&
            first_missed_line(item) <= function->last_line)
            return true;
    return false;
}

static void rank_lines(unsigned char *ranks, size_t count, int first, int last, enum rank rank)
{
    for (int line = TN_MAX(first, 1); line <= last && (size_t)line <= count; line++)
        if (rank == RANK_HIDDEN || rank < ranks[line - 1])
            ranks[line - 1] = (unsigned char)rank;
}

static void put_rank(struct tn_buf *out, const struct source *source, const unsigned char *ranks,
                     enum rank rank)
{
    size_t previous = SIZE_MAX;
    for (size_t i = 0; i < source->lines.len; i++) {
        if (ranks[i] != rank)
            continue;
        bool gap = out->len && (previous == SIZE_MAX || previous + 1 != i);
        previous = i;
        if (gap && rank != RANK_OUTLINE)
            tn_buf_puts(out, "…\n");
        if (source->lines.items[i].len)
            tn_buf_printf(out, "%zu %.*s\n", i + 1, TN_SPAN(source->lines.items[i]));
    }
}

char *tn_context_source(const char *text, const struct tn_codemap *map,
                        const struct tn_strvec *names, const cJSON *missed)
{
    struct source source = split_source(text);
    size_t count = source.lines.len;
    unsigned char *ranks = tn_alloc(count, 1);
    struct tn_buf out = {0};
    if (strlen(text) > SHORT_SOURCE_BYTES) {
        memset(ranks, RANK_OUTLINE, count);
        TN_EACH (const struct tn_function, function, &map->functions)
            rank_lines(ranks, count, function->body_line, function->last_line, RANK_HIDDEN);
        TN_EACH (const struct tn_function, function, &map->functions)
            if (is_asked_for(function, names, missed))
                rank_lines(ranks, count, function->first_line, function->last_line, RANK_ASKED);
        put_rank(&out, &source, ranks, RANK_ASKED);
    }
    if (out.len) {
        TN_EACH (const struct tn_function, function, &map->functions) {
            const char *dot = strrchr(function->name, '.');
            if (!strstr(function->name, ".__") &&
                mentions(out.data, dot ? dot + 1 : function->name))
                rank_lines(ranks, count, function->first_line, function->last_line, RANK_CALLED);
        }
        put_rank(&out, &source, ranks, RANK_CALLED);
        tn_buf_puts(&out, "… the rest, without the bodies of functions:\n");
        put_rank(&out, &source, ranks, RANK_OUTLINE);
    } else {
        memset(ranks, RANK_ASKED, count);
        put_rank(&out, &source, ranks, RANK_ASKED);
    }
    free(ranks);
    TN_VEC_RELEASE(&source.lines);
    return tn_buf_detach(&out);
}

static void put_code(struct tn_buf *out, const struct source *source, int number)
{
    struct tn_span line = line_at(source, number);
    char *code = tn_trim(tn_strndup(line.data, line.len));
    tn_buf_printf(out, "line %d `%s`", number, code);
    free(code);
}

char *tn_context_missed(const char *text, const cJSON *missed)
{
    struct source source = split_source(text);
    struct tn_buf out = {0};
    size_t count = 0;
    TN_JSON_EACH (item, missed) {
        if (count++ == MAX_MISSED)
            break;
        const cJSON *to = cJSON_IsArray(item) && item->child ? item->child->next : NULL;
        tn_buf_puts(&out, to ? "- from " : "- ");
        put_code(&out, &source, first_missed_line(item));
        if (to)
            tn_buf_puts(&out, to->valueint < 0 ? " out of the function" : " to ");
        if (to && to->valueint >= 0)
            put_code(&out, &source, to->valueint);
        tn_buf_putc(&out, '\n');
    }
    TN_VEC_RELEASE(&source.lines);
    return tn_buf_detach(&out);
}

struct tn_span tn_context_requirement(const char *requirements, const char *id)
{
    const char *cursor = requirements && !tn_is_empty(id) ? requirements : "";
    struct tn_span line;
    while (tn_next_line(&cursor, &line)) {
        const char *start = line.data + strspn(line.data, " \t-*+");
        size_t len = strlen(id);
        if (start != line.data && isdigit((unsigned char)id[len - 1]) &&
            !strncasecmp(start, id, len) && !is_word_character(start[len]))
            return line;
    }
    return (struct tn_span){0};
}

char *tn_context_requirements(const char *requirements, const cJSON *ids)
{
    struct tn_buf out = {0};
    TN_JSON_EACH (id, ids) {
        struct tn_span line = tn_context_requirement(requirements, cJSON_GetStringValue(id));
        if (line.data)
            tn_buf_printf(&out, "%.*s\n", TN_SPAN(line));
    }
    const char *cursor = requirements && !out.len ? requirements : "";
    struct tn_span line;
    for (bool in_bullet = false; tn_next_line(&cursor, &line);) {
        in_bullet = line.len && strchr(in_bullet ? "-*+ \t" : "-*+", line.data[0]);
        if (in_bullet || tn_starts_with(line.data, "## `"))
            tn_buf_printf(&out, "%.*s\n", TN_SPAN(line));
    }
    return tn_buf_detach(&out);
}

void tn_context_put_failure(struct tn_buf *out, const cJSON *failure, double timeout)
{
    const char *test = tn_json_str(failure, "test", "");
    tn_buf_puts(out, *test ? test : "Collecting the tests");
    if (tn_json_bool(failure, "hang", false)) {
        tn_buf_printf(out,
                      " hangs: it was stopped after %g s. Its input never ends or is too big.\n",
                      timeout);
        return;
    }
    tn_buf_printf(out, " fails with %s:\n", tn_json_str(failure, "error_type", "an error"));
    if (tn_json_get(failure, "log"))
        tn_excerpt_failure(out, tn_json_str(failure, "log", ""));
    else
        tn_buf_puts(out, tn_json_str(failure, "excerpt", tn_json_str(failure, "message", "")));
}
