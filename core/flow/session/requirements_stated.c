/* What requirements.md states for the laws to try, and how the model's part of it is written. */
#include "base/fs.h"
#include "base/markdown.h"
#include "base/text.h"
#include "cases/generate/scope.h"
#include "flow/session/requirements.h"
#include "flow/session/session.h"
#include "suite/text/statements.h"

static void read_definitions(const char *code, struct tn_map *out)
{
    struct tn_statements statements = {0};
    tn_statements_split(code, NULL, &statements);
    TN_EACH (const struct tn_text_statement, each, &statements) {
        struct tn_span name = tn_statement_name(each, "def");
        name = name.len ? name : tn_statement_name(each, "class");
        char *key = tn_strndup(name.len ? name.data : "", name.len);
        if (*key)
            free(tn_map_put(out, key,
                            tn_trim(tn_strndup(each->start, (size_t)(each->end - each->start)))));
        free(key);
    }
    TN_VEC_RELEASE(&statements);
}

void tn_requirements_definitions(const char *text, struct tn_map *out)
{
    struct tn_buf code = {0};
    struct tn_span span;
    size_t margin = 0;
    bool fenced = false;
    for (text = text ? text : ""; tn_next_line(&text, &span);) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        size_t indent = strspn(span.data, " ");
        if (tn_requirements_is_fence(line)) {
            read_definitions(tn_buf_str(&code), out);
            tn_buf_clear(&code);
            fenced = !fenced;
            margin = indent;
        } else if (fenced) {
            indent = TN_MIN(indent, margin);
            tn_buf_printf(&code, "%.*s\n", (int)(span.len - indent), span.data + indent);
        }
        free(line);
    }
    tn_buf_release(&code);
}

/* The last words in double quotes after the clauses, or NULL. The caller frees. */
static char *quote_in(const char *text)
{
    const char *open = NULL;
    for (const char *at = text; *at && !open; at++) {
        if (*at == '`') {
            char *fence = tn_strndup(at, strspn(at, "`"));
            const char *end = strstr(at + strlen(fence), fence);
            at = (end ? end : at) + strlen(fence) - 1;
            free(fence);
        }
        open = *at == '"' ? at : strncmp(at, "“", strlen("“")) == 0 ? at + strlen("“") - 1 : NULL;
    }
    const char *close = open ? strrchr(open + 1, '"') : NULL;
    close = close || !open ? close : strstr(open + 1, "”");
    return close ? tn_strndup(open + 1, (size_t)(close - open - 1)) : NULL;
}

void tn_requirements_state(const char *text, const struct tn_requirement_list *list,
                           struct tn_stated_list *out)
{
    tn_requirements_definitions(text, &out->definitions);
    TN_EACH (const struct tn_requirement_entry, entry, list)
        TN_EACH (char *const, each, &entry->clauses) {
            struct tn_clause clause;
            if (tn_clause_parse(*each, &clause, &(struct tn_err){0}) != TN_OK)
                continue;
            if (!clause.scope)
                clause.scope = tn_strdup(entry->callable);
            char *topic = tn_trim(tn_strndup(entry->text, strcspn(entry->text, "`\"")));
            TN_PUSH(&out->clauses, (struct tn_stated){tn_strdup(entry->id), clause, topic,
                                                      quote_in(entry->text), entry->from_model});
        }
}

tn_rc tn_requirements_read_file(const char *path, const char *shown,
                                struct tn_requirement_list *list, struct tn_stated_list *stated,
                                struct tn_err *err)
{
    char *typed;
    int line = 0;
    TN_TRY(tn_fs_read_text(path, TN_MAX_ARTIFACT_BYTES, &typed, err));
    char *text = tn_requirements_tidy(typed);
    tn_rc rc = tn_requirements_parse(text, NULL, list, &line, err);
    if (rc == TN_OK)
        tn_requirements_state(text, list, stated);
    else
        tn_err_wrap(err, "%s:%d", shown, line);
    free(text);
    free(typed);
    return rc;
}

/* A clause that makes no sense of the target stays as prose. */
static void put_bullet(struct tn_buf *out, int number, const char *text,
                       const struct tn_facts *facts)
{
    struct tn_buf line = {0};
    struct tn_requirement_list list = {0};
    int at = 0;
    tn_buf_printf(&line, "- R%d ", number);
    tn_markdown_editable_line(&line, text);
    bool sound = tn_requirements_parse(line.data, facts, &list, &at, &(struct tn_err){0}) == TN_OK;
    char *kept = sound ? tn_strdup(line.data) : tn_replace(line.data, "`", "");
    tn_buf_printf(out, "%s (model)\n", kept);
    free(kept);
    tn_requirements_release(&list);
    tn_buf_release(&line);
}

/* Definitions share one namespace with the laws' helpers and the suite's tests. */
static void list_clashes(const struct tn_map *definitions, const struct tn_facts *facts,
                         struct tn_strvec *out)
{
    struct tn_laws laws = {0};
    tn_laws_load(&laws, NULL, &(struct tn_err){0});
    for (size_t i = 0; i < definitions->len; i++) {
        const char *name = definitions->entries[i].key;
        if (!tn_facts_find(facts, name) &&
            (tn_map_has(&laws.helpers, name) || tn_is_builtin(name) ||
             strncasecmp(name, "test", strlen("test")) == 0))
            tn_strvec_push(out, name);
    }
    tn_laws_release(&laws);
}

/* With an underscore before each use of those names: all over code, or in the code spans of a
 * bullet. The caller frees. */
static char *renamed(const char *text, const struct tn_strvec *names, bool is_code)
{
    struct tn_buf out = {0};
    bool in_span = false;
    for (const char *at = text; *at; at++) {
        bool starts = at == text || (!tn_is_name_byte(at[-1]) && at[-1] != '.');
        TN_EACH (char *const, name, names) {
            const char *end = starts ? tn_after_prefix(at, *name) : NULL;
            if (end && !tn_is_name_byte(*end) && (is_code || in_span))
                tn_buf_putc(&out, '_');
        }
        in_span ^= *at == '`';
        tn_buf_putc(&out, *at);
    }
    return tn_buf_detach(&out);
}

void tn_requirements_put_models(struct tn_buf *out, int first, const struct tn_strvec *bullets,
                                const char *code, const struct tn_facts *facts)
{
    struct tn_map definitions = {0};
    struct tn_strvec clashing = {0};
    if (!bullets->len)
        return;
    tn_buf_puts(out,
                "\n## From the model\n\nThe search tries each clause here, which binds nothing. "
                "Delete the mark at the end of its line to make it yours.\n\n");
    read_definitions(code ? code : "", &definitions);
    list_clashes(&definitions, facts, &clashing);
    for (size_t i = 0; i < bullets->len; i++) {
        char *bullet = renamed(bullets->items[i], &clashing, false);
        put_bullet(out, first + (int)i, bullet, facts);
        free(bullet);
    }
    for (size_t i = 0; i < definitions.len; i++) {
        char *own = renamed(definitions.entries[i].value, &clashing, true);
        if (!tn_facts_find(facts, definitions.entries[i].key) && !strstr(own, "```") &&
            !strstr(own, "<!--")) {
            tn_buf_putc(out, '\n');
            tn_markdown_fenced(out, "python", own);
        }
        free(own);
    }
    tn_strvec_release(&clashing);
    tn_map_release(&definitions, free);
}
