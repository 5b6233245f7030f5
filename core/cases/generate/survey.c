/* Tries each value of the recipes, to learn its type and to drop those that this version of the
 * library does not have. */
#include "cases/generate/build.h"

#include "cases/generate/scope.h"

static void note_attributes(const struct tn_parameter_usage *usage, struct tn_map *read)
{
    for (; usage; usage = usage->item)
        TN_EACH (char *, name, &usage->attributes)
            tn_map_put(read, *name, NULL);
}

static void add_job(struct tn_search *search, struct tn_case_batch *batch, size_t index)
{
    struct tn_case *test = tn_case_new();
    struct tn_builder builder = {search, test, .depth = 3};
    struct tn_node *value = tn_build_snippet(&builder, search->recipes.all.items[index]->snippet);
    tn_build_statement_take(&builder, value);
    tn_json_set_str(tn_case_batch_add_take(batch, test, false, index)->request, "members",
                    tn_case_last(test)->binds.items[0]);
}

static void learn(struct tn_search *search, const struct tn_job *job, const struct tn_map *read)
{
    struct tn_producer *producer = search->recipes.all.items[job->tag];
    const char *name = tn_case_last(job->test)->binds.items[0];
    const char *type = tn_json_str(tn_json_get(job->record, "types"), name, NULL);
    if (!type)
        return;
    producer->type = tn_type_of(search, type);
    TN_JSON_EACH (member, tn_json_get(job->record, "members"))
        if (cJSON_IsString(member) && tn_map_has(read, member->valuestring))
            tn_strvec_push(&producer->members, member->valuestring);
}

static void drop_unusable(struct tn_producers *values)
{
    for (size_t i = values->len; i-- > 0;)
        if (!values->items[i]->type)
            TN_REMOVE(values, i);
}

tn_rc tn_survey_recipes(struct tn_search *search, struct tn_err *err)
{
    enum { ATTEMPTS = 3 }; /* a hole may have been filled with what does not fit */
    struct tn_value_recipes *recipes = &search->recipes;
    struct tn_map read = {0};
    tn_rc rc = tn_own_recipes_check(search, err);
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        TN_EACH (struct tn_parameter, parameter, &(*callable)->parameters)
            note_attributes(&parameter->usage, &read);
    for (int attempt = 0; attempt < ATTEMPTS && rc == TN_OK; attempt++) {
        struct tn_case_batch batch = {.patient = true};
        for (size_t i = 0; i < recipes->all.len; i++)
            if (!recipes->all.items[i]->subject && !recipes->all.items[i]->type)
                add_job(search, &batch, i);
        rc = tn_case_pool_run(&search->case_pool, &batch, err);
        TN_EACH (struct tn_job, job, &batch.jobs) {
            const struct tn_producer *producer = recipes->all.items[job->tag];
            learn(search, job, &read);
            if (rc == TN_OK && attempt == ATTEMPTS - 1 && !producer->type)
                tn_own_recipes_warn(search, producer->source, tn_json_get(job->record, "error"));
        }
        tn_case_batch_release(&batch);
    }
    for (size_t i = 0; i < recipes->kinds.len; i++)
        drop_unusable(&((struct tn_kind *)recipes->kinds.entries[i].value)->values);
    tn_map_release(&read, NULL);
    return rc;
}
