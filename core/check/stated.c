#include "check/stated.h"

#include "cases/generate/domains.h"
#include "target/words.h"

enum { LEAST_QUOTED_WORDS = 3, MOST_QUOTED_WORDS = 40 };

void tn_stated_list_release(struct tn_stated_list *list)
{
    TN_EACH (struct tn_stated, each, &list->clauses) {
        free(each->id);
        free(each->topic);
        free(each->quote);
        tn_clause_release(&each->clause);
    }
    TN_VEC_RELEASE(&list->clauses);
    tn_map_release(&list->definitions, free);
}

/* The same words, however they are wrapped or punctuated. NULL for too few. */
static regex_t *pattern_of_quote(const char *quote)
{
    struct tn_buf pattern = {0};
    struct tn_span word;
    int count = 0;
    for (const char *at = quote ? quote : "";
         count < MOST_QUOTED_WORDS && tn_next_word(&at, &word);)
        tn_buf_printf(&pattern, "%s%.*s", count++ ? "[^a-z_]+" : "", TN_SPAN(word));
    regex_t *compiled = count >= LEAST_QUOTED_WORDS ? tn_law_pattern(pattern.data, false) : NULL;
    tn_buf_release(&pattern);
    return compiled;
}

static bool is_about(const struct tn_stated *other, const char *callable)
{
    const char *scope = other->clause.scope;
    const char *rest = scope && callable ? tn_after_prefix(callable, scope) : NULL;
    return rest && (!*rest || *rest == '.');
}

/* What else is said of the callable: where its claims hold, and a second opinion. */
static void add_context(struct tn_law *law, const struct tn_stated_list *list, const char *callable)
{
    cJSON *limits = tn_json_set_array(law->mechanics, "limits");
    TN_EACH (const struct tn_stated, other, &list->clauses) {
        if (!is_about(other, callable) || (other->is_models && !law->is_models))
            continue;
        if (other->clause.kind == TN_CLAUSE_LIMIT && tn_equal(other->clause.scope, callable))
            tn_domains_push_limits(limits, &other->clause);
        if (other->clause.kind == TN_CLAUSE_REFERENCE && law->example) {
            tn_json_set_str(law->mechanics, "second", other->clause.text);
            tn_json_set_str(law->mechanics, "second_for", other->clause.scope);
        }
    }
}

static void add_law(struct tn_laws *laws, const struct tn_stated_list *list,
                    const struct tn_stated *stated)
{
    const struct tn_clause *clause = &stated->clause;
    bool is_example = clause->kind == TN_CLAUSE_EXAMPLE;
    bool is_reference = clause->kind == TN_CLAUSE_REFERENCE;
    const char *name = !stated->is_models ? "requirement"
                       : is_example       ? "model-example"
                       : is_reference     ? "model-reference"
                                          : "model-property";
    struct tn_law *law =
        tn_laws_add_take(laws, name, stated->is_models ? "model" : "own", cJSON_CreateObject());
    law->is_own = law->any_input = true;
    law->is_models = stated->is_models;
    law->on = TN_ON_FUNCTION | TN_ON_METHOD | (is_example ? TN_ON_OBJECT : 0);
    law->about = tn_strdup(!stated->is_models ? "a requirement holds"
                           : is_example       ? "it gives what the model worked out from the docs"
                           : is_reference     ? "it agrees with the model's own implementation"
                                              : "a property that the model expects holds");
    law->id = tn_strdup(stated->id);
    law->root = tn_strdup(stated->is_models ? "model" : stated->id);
    law->promised_by = tn_strdup(stated->is_models ? "the model" : stated->id);
    law->promise = stated->is_models ? pattern_of_quote(stated->quote) : NULL;
    law->example = tn_strdup(is_example ? clause->text : NULL);
    law->topic = tn_strdup(stated->topic);
    if (clause->scope && !is_example) { /* the reference of a class stands for its methods too */
        char *names = tn_format("%s%s", clause->scope, is_reference ? "(\\.[A-Za-z][^.]*)?" : "");
        law->subjects = tn_law_pattern(names, true);
        free(names);
    }
    cJSON *stated_json = tn_json_set_object(law->mechanics, "stated");
    tn_json_set_str(stated_json, "for", clause->scope);
    tn_json_set_str(stated_json,
                    is_reference ? "reference"
                    : is_example ? "example"
                                 : "expect",
                    clause->text);
    tn_json_set_str(stated_json, "value", clause->value);
    tn_json_set_str(stated_json, "error", clause->error);
    tn_json_set_str(stated_json, "quote", stated->quote);
    tn_json_set_str(law->mechanics, "place", stated->id);
    tn_json_set_bool(law->mechanics, "by_model", stated->is_models);
    add_context(law, list, clause->scope);
}

bool tn_law_names_another(const struct tn_law *law, const struct tn_facts *facts,
                          const struct tn_callable *callable)
{
    const char *scope = tn_json_str(tn_json_get(law->mechanics, "stated"), "for", NULL);
    const struct tn_callable *named = scope && !law->example ? tn_facts_find(facts, scope) : NULL;
    return named && named != callable && named != callable->owner;
}

void tn_laws_add_stated(struct tn_laws *laws, const struct tn_stated_list *list,
                        bool with_expectations)
{
    /* Examples come first: one that breaks is the best account of a fault. */
    for (int examples = 1; examples >= 0; examples--)
        TN_EACH (const struct tn_stated, each, &list->clauses) {
            const struct tn_clause *clause = &each->clause;
            bool expects =
                clause->kind == TN_CLAUSE_EXPECT && (each->is_models || with_expectations);
            bool lacks_scope = !clause->scope &&
                               (each->is_models ? !examples : clause->kind == TN_CLAUSE_REFERENCE);
            if ((expects || tn_clause_is_law(clause)) && !lacks_scope &&
                examples == (clause->kind == TN_CLAUSE_EXAMPLE))
                add_law(laws, list, each);
        }
}
