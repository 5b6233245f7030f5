/* Stage 4 with a model: which blocks it is asked for, and which of its repairs stand. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

enum { NEW_BLOCKS_PER_EPOCH = 12, MAX_SEEDS = 64 };

/* A model's tests leave out what the header binds, so it must bind the target's names. */
static void import_public_names(const struct tn_flow *flow, struct tn_draft *draft,
                                const struct tn_strvec *also)
{
    struct tn_strvec others = {0}, names = {0};
    tn_strvec_push(&others, "import pytest");
    for (size_t i = 0; i < also->len; i++)
        tn_strvec_push_unique(&others, also->items[i]);
    for (size_t i = 0; i < flow->facts->callables.len; i++) {
        const struct tn_callable *callable = flow->facts->callables.items[i];
        char *top = tn_strndup(callable->name, strcspn(callable->name, "."));
        /* pytest would collect an imported name that looks like a test. */
        if (callable->in_scope && (*top != '_' || flow->target->focus) &&
            strncasecmp(top, "test", 4) != 0)
            tn_strvec_push_unique(&names, top);
        free(top);
    }
    struct tn_buf imports = {0};
    tn_target_put_imports(&imports, flow->target, &others, &names, NULL);
    tn_draft_need(draft, tn_buf_str(&imports));
    tn_buf_release(&imports);
    tn_strvec_release(&others);
    tn_strvec_release(&names);
}

/* Sets *text, which the caller frees, to NULL if the model gave nothing usable. */
static tn_rc ask(struct tn_flow *flow, struct tn_draft *draft, struct tn_agent_task *task,
                 char **text, struct tn_err *err)
{
    struct tn_draft shown = {.entries = cJSON_CreateObject()};
    struct tn_agent_block block = {0};
    struct tn_agent_brief brief;
    tn_blocks_copy(&shown.blocks, &draft->blocks);
    import_public_names(flow, &shown, &block.imports);
    char *suite = tn_blocks_text(&shown.blocks);
    task->suite = suite;
    tn_rc rc = tn_flow_model_begin(flow, &shown, &brief, err);
    if (rc == TN_OK)
        rc = tn_flow_model_end(flow, tn_agent_write(flow->agent, &brief, task, &block, err), err);
    *text = rc == TN_OK ? tn_strdup(block.text) : NULL;
    if (*text)
        import_public_names(flow, draft, &block.imports);
    if (block.refused.len)
        tn_json_set_strings(tn_draft_entry(draft, task->block_id), "refused", &block.refused);
    for (size_t i = 0; tn_flow_searches(flow) && i < block.seeds.len; i++) {
        if (cJSON_GetArraySize(tn_flow_state(flow, "seeds")) < MAX_SEEDS)
            tn_names_add(tn_flow_list(flow, "seeds"), block.seeds.items[i]);
    }
    tn_agent_block_release(&block);
    tn_draft_release(&shown);
    free(suite);
    return rc;
}

static void label_tests(const struct tn_draft *draft, const char *id, const cJSON *plan_case)
{
    struct tn_strvec names = {0};
    const char *body = tn_draft_body(draft, id);
    tn_pieces_tests(body ? body : "", &names);
    for (size_t i = 0; i < names.len; i++) {
        cJSON *known = tn_draft_test(draft, id, names.items[i]);
        tn_json_set_copy(known, "requirements", tn_json_get(plan_case, "requirements"));
        /* Once repaired against a run's output, its values may have come from the code. */
        if (!tn_json_get(known, "suspected_bug"))
            tn_json_set_str(known, "specified_by",
                            tn_json_get(known, "last_error") ? NULL : "model");
    }
    tn_strvec_release(&names);
}

static tn_rc try_suite(struct tn_flow *flow, const struct tn_draft *draft, struct tn_results *out,
                       struct tn_err *err)
{
    struct tn_run_options options = tn_flow_run_options(flow, false);
    char *text = tn_blocks_text(&draft->blocks);
    tn_rc rc = tn_suite_run(flow->subject, text, &options, out, err);
    free(text);
    return rc;
}

static double passing_percent(const struct tn_flow *flow, const struct tn_results *results)
{
    struct tn_coverage reached = {0};
    tn_coverage_merge(&reached, tn_subject_import_coverage(flow->subject));
    TN_EACH (const struct tn_test_record, record, &results->records) {
        if (tn_record_is_good(record))
            tn_coverage_merge(&reached, &record->coverage);
    }
    double percent = tn_totals_percent(tn_coverage_totals(&reached, tn_subject_map(flow->subject)));
    tn_coverage_release(&reached);
    return percent;
}

/* Why a repair of block `id` does harm; NULL if it does none. The caller frees. */
static char *harm_of(const struct tn_flow *flow, const char *id, const struct tn_results *before,
                     const struct tn_results *after)
{
    if (before->collection_failed)
        return NULL;
    if (after->collection_failed) {
        char *line = tn_failure_line(&after->records.items[0]);
        char *harm = tn_format("the file no longer loads: %s", line);
        free(line);
        return harm;
    }
    TN_EACH (const struct tn_test_record, record, &after->records) {
        const struct tn_test_record *earlier = tn_results_find(before, record->name);
        if (!tn_record_is_good(record) && !tn_equal(record->block, id) && earlier &&
            tn_record_is_good(earlier))
            return tn_format("it broke %s in %s", record->name, record->block);
    }
    double was = passing_percent(flow, before), is = passing_percent(flow, after);
    return is < was ? tn_format("it lowered coverage from %.1f%% to %.1f%%", was, is) : NULL;
}

/* Proposes `text` for the block, and takes it back if it does harm. */
static tn_rc try_repair(struct tn_flow *flow, struct tn_writing *writing, const char *id,
                        const char *text, char **harm, struct tn_err *err)
{
    struct tn_draft *draft = &writing->draft;
    struct tn_results before = {0}, after = {0};
    char *old = tn_strdup(tn_draft_body(draft, id));
    /* Run anew, so that what this epoch has done to other blocks is not blamed on this one. */
    tn_rc rc = try_suite(flow, draft, &before, err);
    tn_draft_propose(draft, id, text, "model");
    if (rc == TN_OK && !before.collection_failed)
        rc = try_suite(flow, draft, &after, err);
    free(*harm);
    *harm = rc == TN_OK ? harm_of(flow, id, &before, &after) : NULL;
    if (*harm) {
        tn_draft_propose(draft, id, old, "model");
        tn_json_set_str(tn_draft_entry(draft, id), "rolled_back", *harm);
        tn_flow_warn(flow, "a repair of %s was rolled back: %s", id, *harm);
    }
    tn_results_release(&before);
    tn_results_release(&after);
    free(old);
    return rc;
}

tn_rc tn_flow_repair_by_model(struct tn_flow *flow, struct tn_writing *writing, const char *id,
                              const cJSON *failures, struct tn_err *err)
{
    enum { ATTEMPTS = 2 };
    const cJSON *plan_case = tn_plan_find(writing->plan, id);
    char *harm = NULL;
    tn_rc rc = TN_OK;
    for (int attempt = 0; attempt < ATTEMPTS && rc == TN_OK && tn_flow_has_model(flow); attempt++) {
        char *present = tn_strdup(tn_draft_body(&writing->draft, id));
        struct tn_agent_task task = {.block_id = id,
                                     .plan_case = plan_case,
                                     .text = present,
                                     .failures = failures,
                                     .rolled_back = harm};
        char *text = NULL;
        rc = ask(flow, &writing->draft, &task, &text, err);
        bool answered = text != NULL;
        if (answered)
            rc = try_repair(flow, writing, id, text, &harm, err);
        free(text);
        free(present);
        if (!answered || !harm)
            break;
    }
    label_tests(&writing->draft, id, plan_case);
    free(harm);
    return rc;
}

/* What no test reaches in the case's callable, as the agent takes it. The caller frees. */
static cJSON *missed_in(const struct tn_writing *writing, const cJSON *plan_case)
{
    if (tn_json_get(plan_case, "lines"))
        return cJSON_Duplicate(tn_json_get(plan_case, "lines"), true);
    cJSON *missed = cJSON_CreateArray();
    TN_JSON_EACH (gap, tn_json_get(writing->results, "uncovered")) {
        if (!tn_equal(tn_json_str(gap, "callable", ""), tn_json_str(plan_case, "callable", NULL)))
            continue;
        int arc[] = {(int)tn_json_int(gap, "line", 0), (int)tn_json_int(gap, "to", 0)};
        cJSON_AddItemToArray(missed,
                             arc[1] ? cJSON_CreateIntArray(arc, 2) : cJSON_CreateNumber(arc[0]));
    }
    return missed;
}

static tn_rc write_case(struct tn_flow *flow, struct tn_writing *writing, const cJSON *plan_case,
                        struct tn_err *err)
{
    const char *id = tn_case_id(plan_case);
    cJSON *missed = missed_in(writing, plan_case);
    struct tn_agent_task task = {
        .block_id = id, .plan_case = plan_case, .missed = tn_json_first(missed) ? missed : NULL};
    char *text = NULL;
    tn_rc rc = TN_OK;
    /* A case that was added for a gap needs no writing once the gap is closed. */
    if (task.missed || !tn_json_bool(plan_case, "for_gap", false))
        rc = ask(flow, &writing->draft, &task, &text, err);
    if (text) {
        cJSON *entry = tn_draft_entry(&writing->draft, id);
        cJSON_DeleteItemFromObjectCaseSensitive(entry, "tests");
        cJSON_DeleteItemFromObjectCaseSensitive(entry, "rejected");
        tn_json_set_copy(entry, "name", tn_json_get(plan_case, "name"));
        tn_draft_propose_take(&writing->draft, id, text, "model");
        label_tests(&writing->draft, id, plan_case);
    }
    if (rc == TN_OK && tn_flow_has_model(flow))
        tn_names_add(tn_flow_list(flow, "done"), id);
    cJSON_Delete(missed);
    return rc;
}

static bool is_due(const struct tn_flow *flow, const struct tn_writing *writing, const cJSON *each)
{
    if (!tn_case_is_models(each) || !tn_flow_case_due(flow, writing->plan, each))
        return false;
    /* The model is asked about what the search has left, so that must have been measured. */
    return !tn_flow_searches(flow) || tn_flow_last_epoch(flow) ||
           tn_json_bool(flow->session->state, "searched", false) ||
           tn_plan_set_of(writing->plan, tn_case_id(each)) == TN_SET_SMOKE;
}

tn_rc tn_flow_write_by_model(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err)
{
    TN_VEC(const cJSON *) due = {0};
    TN_JSON_EACH (each, tn_plan_cases(writing->plan)) {
        if (!is_due(flow, writing, each))
            continue;
        if (tn_draft_is_protected(&writing->draft, flow->session->state, tn_case_id(each)))
            tn_names_add(tn_flow_list(flow, "done"), tn_case_id(each));
        else if (due.len < NEW_BLOCKS_PER_EPOCH)
            TN_PUSH(&due, each);
    }
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < due.len && rc == TN_OK && tn_flow_has_model(flow); i++) {
        tn_host_progress(&flow->host, "blocks", (double)i, (double)due.len,
                         tn_case_id(due.items[i]));
        rc = write_case(flow, writing, due.items[i], err);
    }
    if (due.len)
        tn_host_progress(&flow->host, "blocks", (double)due.len, (double)due.len, NULL);
    TN_VEC_RELEASE(&due);
    return rc;
}
