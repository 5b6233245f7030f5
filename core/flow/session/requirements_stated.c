/* What requirements.md states for the laws to try, and how the model's part of it is written. */
#include "base/markdown.h"
#include "base/text.h"
#include "flow/session/requirements.h"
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

void tn_requirements_put_models(struct tn_buf *out, int first, const struct tn_strvec *bullets,
                                const char *code, const struct tn_facts *facts)
{
    struct tn_map definitions = {0};
    if (!bullets->len)
        return;
    tn_buf_puts(out, "\n## From the model\n\nEach clause here is tried, and binds nothing. Delete "
                     "the mark at the end of its line to make it yours.\n\n");
    for (size_t i = 0; i < bullets->len; i++)
        put_bullet(out, first + (int)i, bullets->items[i], facts);
    read_definitions(code ? code : "", &definitions);
    for (size_t i = 0; i < definitions.len; i++) {
        const struct tn_map_entry *each = &definitions.entries[i];
        if (!tn_facts_find(facts, each->key) && !strstr(each->value, "```") &&
            !strstr(each->value, "<!--"))
            tn_buf_printf(out, "\n```python\n%s\n```\n", (const char *)each->value);
    }
    tn_map_release(&definitions, free);
}
