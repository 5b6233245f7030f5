#include "cases/generate/domains.h"

#include "cases/model/grade.h"
#include "cases/run/agenda.h"

enum { PREPARE_SECONDS = 180 };

static void set_interval(cJSON *part, const char *key, struct tn_interval interval)
{
    if (!interval.given)
        return;
    cJSON *ends = tn_json_set_array(part, key);
    cJSON_AddItemToArray(ends, cJSON_CreateNumber(interval.low));
    cJSON_AddItemToArray(ends, cJSON_CreateNumber(interval.high));
    cJSON_AddItemToArray(ends, cJSON_CreateBool(interval.low_open));
    cJSON_AddItemToArray(ends, cJSON_CreateBool(interval.high_open));
}

static void set_list(cJSON *part, const char *key, const struct tn_strvec *items)
{
    if (items->len)
        tn_json_set_strings(part, key, items);
}

static cJSON *push_part(cJSON *parts, const struct tn_clause *limits, bool firm, bool required)
{
    cJSON *part = tn_json_push_object(parts);
    char *type = tn_strvec_join(&limits->types, " | ");
    tn_json_set_bool(part, "firm", firm);
    tn_json_set_bool(part, "required", required);
    tn_json_set_bool(part, "stated", firm); /* in words, and not only by example */
    tn_json_set_str(part, "path", limits->text + strcspn(limits->text, "."));
    if (*type)
        tn_json_set_str(part, "type", type);
    set_interval(part, "rank", limits->rank);
    set_interval(part, "range", limits->range);
    set_interval(part, "length", limits->length);
    set_list(part, "shape", &limits->shapes);
    set_list(part, "dtype", &limits->dtypes);
    set_list(part, "choices", &limits->choices);
    free(type);
    return part;
}

/* Whether the user's clause says anew what a mined part says under that name. */
static bool overrides(const cJSON *required, const char *name)
{
    bool form = tn_has_any_word(name, "rank shape length");
    if (*tn_json_str(required, "path", ""))
        return false;
    return tn_json_get(required, name) ||
           (form && (tn_json_get(required, "rank") || tn_json_get(required, "shape"))) ||
           (tn_equal(name, "type") && tn_json_get(required, "choices"));
}

static void add_mined(cJSON *parts, struct tn_slot *slot, const struct tn_domain_part *mined,
                      const struct tn_strvec *deleted)
{
    static const char *const names[] = {"type",  "rank",  "range",  "length",
                                        "shape", "dtype", "choices"};
    bool annotated = tn_equal(mined->origin, "annotation");
    struct tn_clause limits = mined->limits;
    struct tn_buf text = {0};
    tn_clause_put(&text, &limits);
    if (deleted && tn_strvec_has(deleted, text.data))
        limits = (struct tn_clause){.text = limits.text,
                                    .types = annotated ? limits.types : (struct tn_strvec){0}};
    tn_buf_release(&text);
    tn_clause_adopt(&slot->limits, &limits);
    cJSON *part = push_part(parts, &limits, mined->firm, false);
    if (tn_equal(mined->origin, "docstring"))
        tn_json_set_bool(part, "stated", true);
    if (!annotated && slot->parameter->fallback)
        tn_json_set_str(part, "default", slot->parameter->fallback);
    TN_JSON_EACH (other, parts)
        for (size_t i = 0; i < TN_COUNT(names) && tn_json_bool(other, "required", false); i++)
            if (overrides(other, names[i]))
                cJSON_DeleteItemFromObjectCaseSensitive(part, names[i]);
}

static void apply_to(struct tn_search *search, struct tn_slot *slot,
                     const struct tn_strvec *deleted, cJSON *parts)
{
    tn_clause_release(&slot->limits);
    slot->required = NULL;
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
        const struct tn_clause *clause = &binding->clause;
        if (binding->mined || clause->kind != TN_CLAUSE_LIMIT || !slot->callable->line ||
            (clause->scope && !tn_equal(clause->scope, slot->callable->name)) ||
            tn_find_word(clause->text, slot->name) != clause->text)
            continue;
        slot->required = clause;
        push_part(parts, clause, true, true);
        if (!strchr(clause->text, '.'))
            tn_clause_adopt(&slot->limits, clause);
    }
    for (int firm = 1; firm >= 0; firm--)
        TN_EACH (struct tn_domain_part, mined, &slot->parameter->domain)
            if (mined->firm == firm)
                add_mined(parts, slot, mined, deleted);
}

void tn_domains_push_limits(cJSON *parts, const struct tn_clause *limits)
{
    char *parameter = tn_strndup(limits->text, strcspn(limits->text, "."));
    tn_json_set_str(push_part(parts, limits, true, false), "parameter", parameter);
    free(parameter);
}

tn_rc tn_domains_apply(struct tn_search *search, const struct tn_strvec *deleted,
                       struct tn_err *err)
{
    const struct tn_facts *facts = search->facts;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "domains.grade.prepare");
    tn_json_set_copy(request, "mined", search->source->for_grading);
    cJSON *domains = tn_json_set_object(request, "domains");
    for (size_t i = 0; i < facts->callables.len + facts->foreign.len; i++) {
        const struct tn_callable *callable = tn_facts_at(facts, i);
        TN_EACH (struct tn_parameter, parameter, &callable->parameters) {
            char *key = tn_domain_key(callable, parameter);
            apply_to(search, tn_slot_of(search, callable, parameter), deleted,
                     cJSON_AddArrayToObject(domains, key));
            free(key);
        }
    }
    tn_case_pool_reset(&search->case_pool);
    tn_rc rc = tn_worker_prepare(search->base, request, PREPARE_SECONDS, NULL, err);
    cJSON_Delete(request);
    return rc;
}
