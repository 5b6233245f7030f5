#include "flow/session/requirements.h"

#include "base/text.h"

#include <ctype.h>

/* What follows "- ", "* ", "+ " or "1. "; NULL if the line is no bullet. */
static const char *after_bullet(const char *line)
{
    line += strspn(line, " \t");
    size_t digits = strspn(line, "0123456789");
    if (!line[digits] || !strchr(digits ? ".)" : "-*+", line[digits]))
        return NULL;
    line += digits + 1;
    return *line == ' ' || *line == '\t' ? tn_skip_space(line) : NULL;
}

/* Reads "R4", "r4:" or "**R4.**", and moves past it. 0 if there is no id. */
static int read_id(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, "*_");
    size_t digits = *at == 'R' || *at == 'r' ? strspn(at + 1, "0123456789") : 0;
    if (digits == 0 || digits > 6 || isalpha((unsigned char)at[1 + digits]))
        return 0;
    const char *rest = at + 1 + digits;
    *cursor = tn_skip_space(rest + strspn(rest, "*_.:)"));
    return (int)strtol(at + 1, NULL, 10);
}

/* Pushes the code spans. False if the last one is left open. */
static bool code_spans(const char *text, struct tn_strvec *spans)
{
    for (const char *at = strchr(text, '`'); at; at = strchr(at, '`')) {
        size_t width = strspn(at, "`");
        char *fence = tn_strndup(at, width);
        const char *end = strstr(at + width, fence);
        free(fence);
        size_t len = end ? (size_t)(end - at) - width : strlen(at + width);
        tn_strvec_push_take(spans, tn_trim(tn_strndup(at + width, len)));
        if (!end)
            return false;
        at = end + width;
    }
    return true;
}

static tn_rc read_clauses(struct tn_requirement_entry *entry, const struct tn_facts *facts,
                          struct tn_err *err)
{
    struct tn_strvec spans = {0};
    bool closed = code_spans(entry->text, &spans);
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < spans.len && rc == TN_OK; i++) {
        if (!tn_clause_intended(spans.items[i]))
            continue;
        struct tn_clause clause;
        if (!closed && i + 1 == spans.len) {
            tn_fail(err, TN_EINPUT, "the clause has no closing backtick");
            rc = tn_err_hint(err, "end it with `");
        } else if ((rc = tn_clause_parse(spans.items[i], &clause, err)) == TN_OK) {
            rc = facts ? tn_clause_check(&clause, facts, err) : TN_OK;
            if (clause.scope)
                tn_set_string(&entry->callable, clause.scope);
            tn_strvec_push(&entry->clauses, spans.items[i]);
            tn_clause_release(&clause);
        }
    }
    tn_strvec_release(&spans);
    return rc;
}

static char *heading_subject(const char *line)
{
    struct tn_strvec spans = {0};
    code_spans(line, &spans);
    bool is_title = line[1] != '#' && line[1 + strspn(line + 1, " ")] != '`';
    char *subject = spans.len == 1 && !is_title ? tn_strdup(spans.items[0]) : NULL;
    tn_strvec_release(&spans);
    return subject;
}

bool tn_requirements_is_fence(const char *line)
{
    return tn_starts_with(line, "```") && !strchr(line + strspn(line, "`"), '`');
}

/* Gives the line of a fence or a comment that is never closed and hides a requirement, or 0. */
static int collect(const char *text, struct tn_requirement_list *out)
{
    char *subject = NULL;
    bool fenced = false, commented = false;
    bool open = false; /* the line above belongs to a requirement */
    int opening = 0, hiding = 0;
    struct tn_span span;
    for (int number = 1; tn_next_line(&text, &span); number++) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        const char *rest = after_bullet(line);
        int id = rest ? read_id(&rest) : 0;
        if (!fenced && !commented) {
            opening = number;
            hiding = 0;
        }
        fenced ^= tn_requirements_is_fence(line);
        commented |= tn_starts_with(line, "<!--");
        bool aside = fenced || commented;
        commented &= !strstr(line, "-->");
        if (aside && (id || strchr(line + strspn(line, "`"), '`')))
            hiding = opening;
        if (id && !aside) {
            TN_PUSH(out, (struct tn_requirement_entry){.id = tn_format("R%d", id),
                                                       .text = tn_strdup(rest),
                                                       .callable = tn_strdup(subject),
                                                       .line = number});
            open = true;
        } else if (aside || rest || !*line || *line == '#') {
            open = false;
        } else if (open) {
            char **whole = &out->items[out->len - 1].text;
            char *longer = tn_format("%s %s", *whole, line);
            free(*whole);
            *whole = longer;
        }
        if (*line == '#' && !aside) {
            free(subject);
            subject = heading_subject(line);
        }
        free(line);
    }
    free(subject);
    return fenced || commented ? hiding : 0;
}

tn_rc tn_requirements_parse(const char *text, const struct tn_facts *facts,
                            struct tn_requirement_list *out, int *line, struct tn_err *err)
{
    struct tn_map seen = {0};
    tn_rc rc = TN_OK;
    int unclosed = collect(text ? text : "", out);
    if (unclosed) {
        *line = unclosed;
        tn_fail(err, TN_EINPUT, "this is never closed, and hides the requirements below it");
        return tn_err_hint(err, "close it with ``` or -->, or delete it");
    }
    for (size_t i = 0; i < out->len && rc == TN_OK; i++) {
        struct tn_requirement_entry *entry = &out->items[i];
        const struct tn_requirement_entry *twin = tn_map_put(&seen, entry->id, entry);
        entry->from_model = tn_ends_with(entry->text, "(model)");
        if (twin) {
            tn_fail(err, TN_EINPUT, "line %d has this id too", twin->line);
            rc = tn_err_hint(err, "call one of them R%d", tn_requirements_next_number(text));
        } else {
            rc = read_clauses(entry, facts, err);
        }
        if (rc != TN_OK) {
            *line = entry->line;
            tn_err_wrap(err, "%s", entry->id);
        }
    }
    tn_map_release(&seen, NULL);
    return rc;
}

void tn_requirements_release(struct tn_requirement_list *list)
{
    TN_EACH (struct tn_requirement_entry, entry, list) {
        free(entry->id);
        free(entry->text);
        free(entry->callable);
        tn_strvec_release(&entry->clauses);
    }
    TN_VEC_RELEASE(list);
}

int tn_requirements_next_number(const char *text)
{
    struct tn_requirement_list list = {0};
    long highest = 0;
    collect(text, &list);
    TN_EACH (struct tn_requirement_entry, entry, &list)
        highest = TN_MAX(highest, strtol(entry->id + 1, NULL, 10));
    tn_requirements_release(&list);
    return (int)highest + 1;
}

bool tn_requirements_skip(const struct tn_requirement_list *list, const char *callable)
{
    bool skipped = false;
    TN_EACH (const struct tn_requirement_entry, entry, list) {
        for (size_t i = 0; i < entry->clauses.len && !entry->from_model; i++) {
            struct tn_clause clause;
            struct tn_err ignored;
            if (!strcasestr(entry->clauses.items[i], "skip") ||
                tn_clause_parse(entry->clauses.items[i], &clause, &ignored) != TN_OK)
                continue;
            const char *rest = tn_after_prefix(callable, clause.text);
            skipped |= clause.kind == TN_CLAUSE_SKIP && rest && (!*rest || *rest == '.');
            tn_clause_release(&clause);
        }
    }
    return skipped;
}
