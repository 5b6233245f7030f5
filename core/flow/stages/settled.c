/* A callable is *settled* when an earlier run searched it as it is now, and the suite that that run
 * delivered is still there. It is not searched again, and its mutants keep their killers. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/session/modules.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"
#include "target/cache.h"

#include <inttypes.h>

#define CACHE_KIND "runs"

static const struct tn_callable *outermost(const struct tn_callable *callable)
{
    while (callable->owner && callable->owner != callable)
        callable = callable->owner;
    return callable;
}

/* By the index of each outermost callable, the fingerprint of its text; then, at their count, that
 * of the module's other lines and of all else that a search goes by. The caller frees. */
static uint64_t *fingerprint_parts(const struct tn_flow *flow)
{
    size_t count = flow->facts->callables.len;
    const char *cursor = tn_subject_source(flow->subject);
    struct tn_buf *texts = tn_alloc(count + 1, sizeof *texts);
    struct tn_span line;
    for (int number = 1; tn_next_line(&cursor, &line); number++) {
        const struct tn_callable *callable = tn_facts_at_line(flow->facts, number);
        tn_buf_printf(&texts[callable ? outermost(callable)->index : count], "%.*s\n",
                      TN_SPAN(line));
    }
    uint64_t *parts = tn_alloc(count + 1, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = tn_hash_text(tn_buf_str(&texts[i]));
    cJSON *others = cJSON_Duplicate(tn_json_get(flow->loaded, "import_hashes"), true);
    cJSON_DeleteItemFromObjectCaseSensitive(
        others, tn_path_relative(flow->target->source_file, flow->target->project_root));
    char *imports = tn_json_text(others);
    cJSON_Delete(others);
    char *rest = tn_format(
        "%s %s %d %d %g %" PRIu32, imports, tn_subject_spec(flow->subject)->python,
        tn_flow_calls_private(flow), tn_config_bool(flow->config, "run.laws"),
        tn_config_double(flow->config, "run.seconds"),
        tn_inputs_fingerprint(tn_buf_str(&texts[count]), flow->config, flow->target->project_root));
    parts[count] = tn_hash_text(rest);
    for (size_t i = 0; i <= count; i++)
        tn_buf_release(&texts[i]);
    free(texts);
    free(rest);
    free(imports);
    return parts;
}

/* Adds the outermost callables that a name's code may run: its own, its bases and its callees. */
static void add_used(const struct tn_facts *facts, const char *name, struct tn_set *used)
{
    const struct tn_callable *callable = tn_facts_find(facts, name);
    if (!callable || !tn_set_add(used, outermost(callable)->index))
        return;
    TN_EACH (struct tn_callable *const, member, &facts->callables) {
        if (outermost(*member) != outermost(callable))
            continue;
        TN_EACH (char *const, callee, &(*member)->callees)
            add_used(facts, *callee, used);
        TN_EACH (char *const, base, &(*member)->bases)
            add_used(facts, *base, used);
    }
}

/* From each callable's name to a digest of all that it depends on. The caller frees. */
static cJSON *keys_of(const struct tn_flow *flow)
{
    cJSON *keys = cJSON_CreateObject();
    uint64_t *parts = fingerprint_parts(flow);
    TN_EACH (struct tn_callable *const, callable, &flow->facts->callables) {
        struct tn_set used = {0};
        uint64_t key = parts[flow->facts->callables.len];
        add_used(flow->facts, (*callable)->name, &used);
        for (size_t i = 0; i < used.len; i++)
            key = tn_hash_mix(key, parts[used.items[i]]);
        tn_json_set_strf(keys, (*callable)->name, "%016" PRIx64, key);
        tn_set_release(&used);
    }
    free(parts);
    return keys;
}

/* Anything that the developer or a model adds is a reason to look again. */
static bool may_use_earlier_run(const struct tn_flow *flow)
{
    return !flow->options->more && !tn_config_int(flow->config, "run.max_calls") &&
           !tn_flow_flag(flow, "more_wanted") && tn_flow_number(flow, "round") == 0 &&
           tn_equal(tn_json_str(flow->session->options, "generator", NULL), "search");
}

cJSON *tn_flow_settled(const struct tn_flow *flow)
{
    cJSON *earlier = tn_cache_read(flow->config, CACHE_KIND, flow->target);
    cJSON *settled = cJSON_CreateObject(), *keys = NULL;
    if (may_use_earlier_run(flow) &&
        tn_equal(tn_json_str(earlier, "suite", ""),
                 cJSON_GetStringValue(tn_flow_state(flow, "delivered_hash"))))
        keys = keys_of(flow);
    TN_JSON_EACH (key, keys) {
        const cJSON *entry = tn_json_get(tn_json_get(earlier, "callables"), key->string);
        if (tn_equal(tn_json_str(entry, "key", NULL), key->valuestring))
            tn_json_set_copy(settled, key->string, entry);
    }
    cJSON_Delete(keys);
    cJSON_Delete(earlier);
    return settled;
}

bool tn_flow_list_touched_tests(const struct tn_flow *flow, const struct tn_draft *draft,
                                const struct tn_results *results, struct tn_strvec *out)
{
    const struct tn_codemap *map = tn_subject_map(flow->subject);
    cJSON *settled = tn_flow_settled(flow);
    bool any = settled->child != NULL;
    TN_EACH (const struct tn_test_record, record, &results->records) {
        bool touched = !tn_flow_is_kept(draft, record->name);
        for (size_t i = 0; any && !touched && i < map->lines.len; i++) {
            const struct tn_callable *callable =
                tn_coverage_has_line(&record->coverage, i)
                    ? tn_facts_at_line(flow->facts, map->lines.items[i])
                    : NULL;
            touched = callable && !tn_json_get(settled, callable->name);
        }
        if (any && touched)
            tn_strvec_push(out, record->name);
    }
    cJSON_Delete(settled);
    return any;
}

static const char *owner_of(const struct tn_flow *flow, const struct tn_mutant *mutant)
{
    const struct tn_callable *callable = tn_facts_at_line(flow->facts, mutant->function);
    return callable ? callable->name : "";
}

void tn_flow_recall_killers(struct tn_flow *flow)
{
    cJSON *settled = tn_flow_settled(flow);
    TN_EACH (struct tn_mutant, mutant, &flow->mutants) {
        cJSON *killers = tn_json_get(tn_json_get(settled, owner_of(flow, mutant)), "killers");
        if (cJSON_IsString(tn_json_first(killers))) {
            mutant->state = TN_MUTANT_KILLED;
            tn_set_string(&mutant->killed_by, killers->child->valuestring);
        }
        cJSON_DeleteItemFromArray(killers, 0);
    }
    cJSON_Delete(settled);
}

static bool was_searched(const struct tn_flow *flow, const cJSON *plan, const char *name)
{
    TN_JSON_EACH (each, tn_plan_cases(plan))
        if (tn_equal(tn_json_str(each, "callable", NULL), name) &&
            !tn_names_have(tn_flow_state(flow, "done"), tn_case_id(each)))
            return false;
    return true;
}

tn_rc tn_flow_remember_run(struct tn_flow *flow, struct tn_err *err)
{
    if (!flow->search || !tn_flow_adds_tests(flow) || tn_config_int(flow->config, "run.max_calls"))
        return TN_OK;
    cJSON *plan = NULL;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_PLAN, &plan, err));
    cJSON *run = cJSON_CreateObject(), *callables = tn_json_set_object(run, "callables");
    cJSON *keys = keys_of(flow);
    tn_json_set_copy(run, "suite", tn_flow_state(flow, "delivered_hash"));
    TN_JSON_EACH (key, keys) {
        if (!tn_facts_find(flow->facts, key->string)->in_scope ||
            !was_searched(flow, plan, key->string))
            continue;
        cJSON *entry = tn_json_set_object(callables, key->string);
        tn_json_set_copy(entry, "key", key);
        tn_json_set_array(entry, "killers");
    }
    TN_EACH (const struct tn_mutant, mutant, &flow->mutants) {
        cJSON *killers = tn_json_get(tn_json_get(callables, owner_of(flow, mutant)), "killers");
        if (killers)
            cJSON_AddItemToArray(killers, mutant->killed_by ? cJSON_CreateString(mutant->killed_by)
                                                            : cJSON_CreateNull());
    }
    tn_cache_write(flow->config, CACHE_KIND, flow->target, run);
    cJSON_Delete(keys);
    cJSON_Delete(run);
    cJSON_Delete(plan);
    return TN_OK;
}
