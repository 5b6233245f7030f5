/* Stage 4: repairs what the analysis named, then writes the cases that are due. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

bool tn_flow_case_due(const struct tn_flow *flow, const cJSON *plan, const cJSON *plan_case)
{
    const char *id = tn_case_id(plan_case);
    enum tn_case_set set = tn_plan_set_of(plan, id);
    if (set == TN_SET_DROPPED || tn_names_have(tn_flow_state(flow, "done"), id))
        return false;
    /* The smoke set is for an early look, and costs a pass through the stages. */
    bool unwatched = !tn_session_stops_at(flow->session, TN_CHECKPOINT_CHANGES) &&
                     !tn_config_int(flow->config, "run.max_calls") && !tn_case_is_models(plan_case);
    return set == TN_SET_SMOKE || unwatched || tn_flow_flag(flow, "promoted") ||
           tn_flow_last_epoch(flow);
}

static tn_rc repair_block(struct tn_flow *flow, struct tn_writing *writing, const char *id,
                          struct tn_err *err)
{
    struct tn_draft *draft = &writing->draft;
    cJSON *for_model = cJSON_CreateArray();
    bool models = tn_equal(tn_draft_author(draft, id), "model");
    TN_JSON_EACH (failure, tn_json_get(writing->analysis, "failures")) {
        if (!tn_equal(tn_json_str(failure, "block_id", NULL), id))
            continue;
        const char *test = tn_json_str(failure, "test", "");
        const char *message = tn_json_str(failure, "message", "");
        bool again = tn_json_bool(failure, "set_aside", false);
        cJSON *entry = tn_draft_entry(draft, id);
        tn_json_set_str(entry, "failure", message);
        tn_json_set_copy(entry, "note", tn_json_get(failure, "note"));
        tn_json_set_str(tn_draft_test(draft, id, test), "observed", message);
        tn_json_set_copy(tn_draft_test(draft, id, test), "last_error",
                         tn_json_get(failure, "signature"));
        if (tn_equal(tn_json_str(failure, "action", NULL), "mark_xfail"))
            tn_flow_mark_suspected(draft, id, failure);
        else if (!again && models && tn_flow_has_model(flow))
            cJSON_AddItemToArray(for_model, cJSON_Duplicate(failure, true));
        else if (again || models ||
                 !tn_draft_weaken(draft, id, test, tn_json_str(failure, "statement", NULL)))
            tn_draft_set_aside(draft, id, test, message);
    }
    tn_rc rc = TN_OK;
    if (tn_json_first(for_model) && tn_draft_body(draft, id))
        rc = tn_flow_repair_by_model(flow, writing, id, for_model, err);
    cJSON_Delete(for_model);
    return rc;
}

static tn_rc repair(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err)
{
    struct tn_strvec ids = {0};
    TN_JSON_EACH (failure, tn_json_get(writing->analysis, "failures"))
        tn_strvec_push_unique(&ids, tn_json_str(failure, "block_id", ""));
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < ids.len && rc == TN_OK; i++) {
        const char *id = ids.items[i];
        /* A case that went back to the plan is about to be written anew. */
        bool replanned = tn_flow_flag(flow, "replanned") && tn_flow_has_model(flow) &&
                         !tn_names_have(tn_flow_state(flow, "done"), id) &&
                         tn_equal(tn_draft_author(&writing->draft, id), "model");
        if (!replanned && tn_draft_body(&writing->draft, id) &&
            !tn_draft_is_protected(&writing->draft, flow->session->state, id))
            rc = repair_block(flow, writing, id, err);
    }
    tn_strvec_release(&ids);
    return rc;
}

static tn_rc measure_existing_tests(struct tn_flow *flow, struct tn_err *err)
{
    if (!tn_json_bool(flow->session->options, "extend", false) ||
        tn_json_get(flow->session->manifest, TN_ARTIFACT_EXISTING))
        return TN_OK;
    struct tn_run_options options = tn_flow_run_options(flow, false);
    struct tn_results results = {0};
    tn_host_progress(&flow->host, "existing tests", 0, 0, NULL);
    tn_rc rc = tn_suite_run_existing(flow->subject, &options, &results, err);
    if (rc == TN_OK) {
        const struct tn_codemap *map = tn_subject_map(flow->subject);
        cJSON *json = tn_coverage_json(&results.coverage, map);
        double percent =
            tn_totals_percent(tn_coverage_totals_of(&results.coverage, map, flow->target->focus));
        tn_json_set_int(json, "passed", (int64_t)results.passed);
        tn_json_set_double(json, "percent", percent);
        tn_change_put_take(&flow->step, TN_ARTIFACT_EXISTING, tn_json_text(json));
        cJSON_Delete(json);
        tn_host_inform(&flow->host, "the project's own %zu passing test%s cover%s %.0f%%",
                       results.passed, tn_plural(results.passed), results.passed == 1 ? "s" : "",
                       percent);
    }
    tn_results_release(&results);
    return rc;
}

/* Tests that outlasted a step back have no results yet to say what they cover. */
static tn_rc measure_kept_tests(struct tn_flow *flow, struct tn_writing *writing,
                                struct tn_err *err)
{
    if (writing->results || !tn_draft_count_tests(&writing->draft))
        return TN_OK;
    struct tn_run_options options = tn_flow_run_options(flow, false);
    struct tn_results results = {0};
    char *text = tn_blocks_text(&writing->draft.blocks);
    tn_rc rc = tn_suite_run(flow->subject, text, &options, &results, err);
    writing->results = tn_results_json(&results, tn_subject_map(flow->subject));
    tn_results_release(&results);
    free(text);
    return rc;
}

static void summarize(struct tn_flow *flow, const struct tn_draft *draft)
{
    size_t fresh = 0, changed = 0, tests = tn_draft_count_tests(draft);
    TN_JSON_EACH (entry, draft->entries) {
        if (tn_draft_is_proposed(draft, entry->string) && tn_block_case_number(entry->string))
            *(tn_json_str(entry, "old", NULL) ? &changed : &fresh) += 1;
    }
    cJSON *state = tn_change_state(&flow->step);
    tn_json_set_int(state, "proposed", (int64_t)tn_draft_count_proposed(draft));
    tn_json_set_int(state, "tests", (int64_t)tests);
    tn_change_explain(&flow->step, "%zu new block%s, %zu changed, %zu test%s", fresh,
                      tn_plural(fresh), changed, tests, tn_plural(tests));
}

tn_rc tn_flow_generate(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_writing writing = {0};
    tn_rc rc = tn_draft_load(flow->session, &writing.draft, err);
    tn_draft_settle(&writing.draft);
    if (rc == TN_OK)
        rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &writing.plan, err);
    if (rc == TN_OK && tn_flow_flag(flow, "repairs_due"))
        rc = tn_flow_json(flow, TN_ARTIFACT_ANALYSIS, &writing.analysis, err);
    if (rc == TN_OK)
        rc = tn_flow_json(flow, TN_ARTIFACT_RESULTS, &writing.results, err);
    if (rc == TN_OK)
        rc = measure_existing_tests(flow, err);
    if (rc == TN_OK)
        rc = measure_kept_tests(flow, &writing, err);
    if (rc == TN_OK)
        rc = repair(flow, &writing, err);
    if (rc == TN_OK)
        rc = tn_flow_accept_changes(flow, &writing.draft, err);
    if (tn_flow_adds_tests(flow))
        tn_json_set_bool(tn_change_state(&flow->step), "completed", true);
    if (rc == TN_OK && tn_flow_searches(flow) && tn_flow_adds_tests(flow))
        rc = tn_flow_integrates(flow) ? tn_flow_write_scenarios(flow, &writing, err)
                                      : tn_flow_write_by_search(flow, &writing, err);
    if (rc == TN_OK && tn_flow_has_model(flow))
        rc = tn_flow_write_by_model(flow, &writing, err);
    if (rc == TN_OK)
        tn_flow_withdraw_contradictions(flow, &writing.draft);
    if (rc == TN_OK)
        rc = tn_flow_guard_tests(flow, &writing.draft, err);
    if (rc == TN_OK) {
        tn_json_set_str(tn_change_state(&flow->step), "repairs_due", NULL);
        tn_plan_store(writing.plan, &flow->step);
        summarize(flow, &writing.draft); /* which says whether mutants are due */
        rc = tn_flow_measure_proposal(flow, &writing.draft, true, err);
        tn_draft_store(&writing.draft, &flow->step);
        summarize(flow, &writing.draft);
    }
    tn_draft_release(&writing.draft);
    cJSON_Delete(writing.plan);
    cJSON_Delete(writing.analysis);
    cJSON_Delete(writing.results);
    return rc;
}
