#include "compare/sides.h"

#include "cases/generate/scope.h"
#include "write/repeat.h"

enum { PREPARE_SECONDS = 180, COMPILING_SECONDS = 180 };

struct tn_yaml *tn_compare_data(void)
{
    struct tn_yaml *data = NULL;
    struct tn_err err;
    TN_ASSERT(tn_yaml_load_embedded("data/compare.yaml", &data, &err) == TN_OK);
    return data;
}

bool tn_sides_mention(const struct tn_sides *sides, const char *pieces)
{
    struct tn_strvec list = {0};
    bool found = false;
    tn_strvec_split(&list, pieces, " ");
    for (int side = 0; side < TN_SIDES; side++)
        TN_EACH (char *const, source, &sides->of[side].sources)
            TN_EACH (char *, piece, &list)
                found = found || strstr(*source, *piece);
    tn_strvec_release(&list);
    return found;
}

static void extend_scope(struct tn_sides *sides)
{
    struct tn_search *search = sides->search;
    struct tn_map *symbols = &search->scope->symbols;
    TN_YAML_EACH (helper, tn_yaml_get(sides->data, "helpers"))
        if (!tn_map_has(symbols, helper->key))
            tn_map_put(symbols, helper->key, tn_trim(tn_strdup(helper->text)));
    if (!tn_map_has(symbols, "faulthandler"))
        tn_map_put(symbols, "faulthandler", tn_strdup("import faulthandler"));
    sides->compiles = tn_sides_mention(sides, tn_yaml_str(sides->data, "compiles", ""));
    /* A compiler knows the library's own `empty`, and no other. */
    sides->marks_memory = !sides->compiles && tn_sides_mention(sides, "empty( empty_like(");
    if (sides->marks_memory)
        tn_strvec_push(&search->recipes.setup, "mark_new_memory(77)");
    if (tn_map_has(symbols, "torch") &&
        tn_sides_mention(sides, tn_yaml_str(sides->data, "needs_gpu", "")))
        tn_strvec_push(&search->recipes.setup, tn_yaml_str(sides->data, "on_gpu", ""));
}

static tn_rc prepare_side(struct tn_sides *sides, enum tn_side_name side, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "compare.sides.prepare");
    tn_json_set_take(request, "scope", tn_scope_request(sides->search));
    tn_json_set_take(request, "views", tn_yaml_to_json(tn_yaml_get(sides->data, "views")));
    tn_json_set_strings(request, "traced", &sides->of[side].traced);
    tn_json_set_bool(request, "compiles", sides->compiles);
    tn_json_set_bool(request, "opaque", sides->is_reference);
    tn_rc rc = tn_worker_prepare(sides->of[side].base, request, PREPARE_SECONDS, NULL, err);
    cJSON_Delete(request);
    return rc;
}

tn_rc tn_sides_prepare(struct tn_sides *sides, struct tn_err *err)
{
    struct tn_search *search = sides->search;
    struct tn_side *own = &sides->of[sides->searched], *other = &sides->of[!sides->searched];
    own->base = search->base;
    own->pool = &search->case_pool;
    other->pool = &sides->other_pool;
    tn_case_pool_init(other->pool, other->base, 1);
    tn_case_pool_reset(own->pool);
    sides->data = tn_compare_data();
    extend_scope(sides);
    struct tn_search_spec spec = search->spec;
    spec.uses_hashes = false; /* each case says so for itself */
    sides->repeater = tn_repeater_new(sides->of[TN_OLD].base, &spec);
    TN_TRY(prepare_side(sides, TN_OLD, err));
    return prepare_side(sides, TN_NOW, err);
}

void tn_sides_release(struct tn_sides *sides)
{
    tn_repeater_free(sides->repeater);
    tn_case_pool_release(&sides->other_pool);
    tn_worker_free(sides->of[!sides->searched].base);
    for (struct tn_side *side = sides->of; side < sides->of + TN_SIDES; side++) {
        tn_map_release(&side->names, free);
        tn_strvec_release(&side->traced);
        tn_strvec_release(&side->sources);
        tn_set_release(&side->accepted);
        tn_set_release(&side->passed);
        tn_set_release(&side->changed);
    }
    tn_map_release(&sides->tallies, free);
    tn_set_release(&sides->conversions);
    tn_yaml_free(sides->data);
}

struct tn_job *tn_sides_add(const struct tn_sides *sides, enum tn_side_name side,
                            struct tn_case_batch *batch, const struct tn_case *test,
                            struct tn_manner manner)
{
    struct tn_case_text statements;
    tn_case_text_init(&statements, sides, side, test, manner, false);
    struct tn_job *job = tn_case_batch_add_take(batch, tn_case_copy(test), false, 0);
    tn_json_set_str(job->request, "text", statements.text.data);
    cJSON *asked = tn_json_set_object(job->request, "compare");
    tn_json_set_strings(asked, "results", &statements.results);
    tn_json_set_strings(asked, "inputs", &statements.inputs);
    tn_json_set_int(asked, "nudge", manner.nudge);
    tn_json_set_bool(asked, "peek", manner.peek);
    tn_json_set_bool(asked, "widen", manner.widen);
    tn_json_set_bool(asked, "has_weights", statements.has_weights);
    tn_case_text_release(&statements);
    return job;
}

tn_rc tn_sides_run(struct tn_sides *sides, struct tn_case_batch batches[TN_SIDES], double seconds,
                   struct tn_err *err)
{
    struct tn_host *host = sides->search->spec.host;
    double deadline = tn_host_now(host) + seconds;
    tn_rc rc = TN_OK;
    for (int side = 0; rc == TN_OK && side < TN_SIDES; side++) {
        batches[side].seconds = sides->compiles ? COMPILING_SECONDS : 0;
        if (batches[side].jobs.len)
            rc = tn_case_pool_start(sides->of[side].pool, 0, &batches[side], err);
    }
    /* In turn, since a side stands still once its records are not read. */
    for (int side = 0;
         rc == TN_OK && (sides->of[0].pool->running[0] || sides->of[1].pool->running[0]);
         side = !side) {
        double left = seconds < 0 ? 1 : deadline - tn_host_now(host);
        size_t fork = 0;
        if (left <= 0)
            break;
        if (sides->of[side].pool->running[0])
            rc = tn_case_pool_wait(sides->of[side].pool, &fork,
                                   sides->of[!side].pool->running[0] ? 0.004 : left, err);
    }
    for (int side = 0; side < TN_SIDES; side++)
        if (sides->of[side].pool->running[0])
            tn_case_pool_reset(sides->of[side].pool);
    return rc;
}
