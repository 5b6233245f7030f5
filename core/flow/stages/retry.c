/* Answers a request for other tests, with a search of its own that knows what was rejected. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

struct retry_work {
    struct tn_flow *flow;
    const cJSON *request;
    const struct tn_callable *callable; /* or NULL, for any */
    cJSON *rejected;                    /* the one test to replace, or NULL */
    struct tn_draft draft;
    cJSON *plan;
    cJSON *results;
    struct tn_search *search;
    struct tn_strvec added;
};

static bool counts(const struct retry_work *work, const cJSON *record)
{
    return tn_equal(tn_json_str(record, "outcome", NULL), "passed") &&
           tn_unit_block(&work->draft, tn_json_str(record, "name", ""));
}

static bool is_covered(const struct retry_work *work, const char *kind, const cJSON *item)
{
    TN_JSON_EACH (record, tn_json_get(work->results, "records"))
        TN_JSON_EACH (other, tn_json_get(tn_json_get(record, "coverage"), kind))
            if (cJSON_Compare(item, other, true) && counts(work, record))
                return true;
    return false;
}

/* Whether the new tests are there for what they cover. Else one is wanted, as an example. */
static bool fills_gap(const struct retry_work *work)
{
    TN_JSON_EACH (kind, tn_json_get(work->rejected, "coverage"))
        TN_JSON_EACH (item, kind)
            if (!is_covered(work, kind->string, item))
                return true;
    return !work->rejected;
}

static void tell_present_tests(const struct retry_work *work, bool with_coverage)
{
    TN_JSON_EACH (record, tn_json_get(work->results, "records"))
        if (with_coverage && counts(work, record))
            tn_flow_tell_covered(work->flow, work->search, tn_json_get(record, "coverage"), false);
    TN_EACH (const struct tn_block, block, &work->draft.blocks) {
        struct tn_strvec units = {0};
        bool about = work->callable &&
                     tn_equal(work->callable->name,
                              tn_json_str(tn_plan_find(work->plan, block->id), "callable", NULL));
        tn_units_list(about ? block->body : NULL, &units);
        TN_EACH (char *, unit, &units) {
            char *code = tn_unit_whole_code(&work->draft, block->id, *unit);
            tn_search_avoid(work->search, work->callable->name, code ? code : "");
            free(code);
        }
        tn_strvec_release(&units);
    }
}

/* The developer has changed their mind about that callable. */
static void reopen(struct retry_work *work, const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(work->plan)) {
        const char *id = tn_case_id(each);
        if (tn_case_is_models(each) || !tn_equal(tn_json_str(each, "callable", NULL), callable))
            continue;
        if (tn_plan_set_of(work->plan, id) == TN_SET_DROPPED) {
            tn_plan_move(work->plan, id, TN_SET_DEFERRED);
            tn_names_add(tn_flow_list(work->flow, "done"), id);
        }
        cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(work->draft.entries, id), "rejected");
        cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(work->draft.entries, id),
                                                "refused_text");
    }
}

static bool answers(const struct retry_work *work, const struct tn_test *test, bool for_gap)
{
    if (for_gap)
        return test->lines_added || test->branches_added ||
               (!work->rejected && !tn_json_get(work->request, "line"));
    bool raised = strstr(tn_json_str(work->rejected, "code", ""), "pytest.raises(") != NULL;
    return !work->added.len && test->raises == raised && !test->suspicion;
}

static void take_tests(struct retry_work *work, bool for_gap)
{
    struct tn_flow *flow = work->flow;
    struct tn_buf code = {0}, header = {0};
    /* The run's own search must not take these for its own: it may lack their imports. */
    struct tn_strvec of_the_run = flow->found;
    flow->found = (struct tn_strvec){0};
    struct tn_found_test found;
    while (tn_search_take_test(work->search, &found)) {
        if (answers(work, found.about, for_gap) && tn_flow_wants_test(flow, &work->draft, &found)) {
            reopen(work, found.about->callable->name);
            tn_flow_place_test(flow, &work->draft, work->plan, &found);
            tn_buf_puts(&code, found.text);
            tn_strvec_push(&work->added, flow->found.items[flow->found.len - 1]);
        }
        tn_found_test_release(&found);
    }
    tn_strvec_release(&flow->found);
    flow->found = of_the_run;
    if (code.len) {
        tn_search_put_header(work->search, code.data, &header);
        tn_draft_need(&work->draft, header.data);
    }
    tn_buf_release(&header);
    tn_buf_release(&code);
}

static tn_rc search_again(struct retry_work *work, struct tn_err *err)
{
    struct tn_flow *flow = work->flow;
    TN_TRY(tn_flow_new_search(flow, (uint64_t)flow->session->head, &work->search, err));
    bool for_gap = fills_gap(work);
    tell_present_tests(work, for_gap);
    struct tn_strvec names = {0};
    struct tn_search_round round = tn_flow_request_round(flow);
    round.aim_line = (int)tn_json_int(work->request, "line", 0);
    if (work->callable) {
        tn_strvec_push(&names, work->callable->name);
        round.callables = &names;
    }
    tn_rc rc =
        tn_flow_tolerate(flow, "the search", tn_search_explore(work->search, &round, err), err);
    tn_strvec_release(&names);
    TN_TRY(rc);
    take_tests(work, for_gap);
    return work->added.len ? tn_flow_guard_tests(flow, &work->draft, err) : TN_OK;
}

static void tell_answer(struct retry_work *work)
{
    struct tn_flow *flow = work->flow;
    int line = (int)tn_json_int(work->request, "line", 0);
    char *why = line && work->search ? tn_search_explain(work->search, line, 0) : NULL;
    if (work->added.len == 1)
        tn_change_explain(&flow->step, "wrote %s", work->added.items[0]);
    else if (work->added.len)
        tn_change_explain(&flow->step, "wrote %zu tests", work->added.len);
    else if (why)
        tn_change_explain(&flow->step, "found no test for line %d: %s", line, why);
    else
        tn_change_explain(&flow->step, "found no other inputs for %s",
                          tn_json_str(work->request, "test",
                                      tn_json_str(work->request, "callable", "that line")));
    if (work->rejected)
        tn_json_set_str(work->rejected, "answer", flow->step.reason);
    if (work->added.len)
        tn_host_inform(&flow->host, "%s", flow->step.reason);
    else
        tn_flow_warn(flow, "%s", flow->step.reason);
    free(why);
}

static tn_rc propose(struct retry_work *work, struct tn_err *err)
{
    struct tn_flow *flow = work->flow;
    const cJSON *state = flow->session->state;
    size_t proposed = tn_draft_count_proposed(&work->draft);
    tn_draft_store(&work->draft, &flow->step);
    tn_plan_store(work->plan, &flow->step);
    tn_json_set_int(flow->step.state, "proposed", (int64_t)proposed);
    if (tn_state_stage(state) >= TN_STAGE_EXECUTE &&
        tn_state_checkpoint(state) != TN_CHECKPOINT_CHANGES) {
        tn_change_go(&flow->step, TN_STAGE_EXECUTE, TN_CHECKPOINT_BLOCKS);
        tn_json_set_str(flow->step.state, "prompt", flow->step.reason);
    }
    return tn_flow_measure_proposal(flow, &work->draft, false, err);
}

static const struct tn_callable *callable_of(const struct tn_flow *flow, const cJSON *request)
{
    const char *name = tn_json_str(request, "callable", NULL);
    const struct tn_callable *callable =
        name ? tn_facts_find(flow->facts, name)
             : tn_facts_at_line(flow->facts, (int)tn_json_int(request, "line", 0));
    return callable && (name || !callable->is_private) ? callable : NULL;
}

tn_rc tn_flow_retry(struct tn_flow *flow, struct tn_err *err)
{
    cJSON *request = cJSON_DetachItemFromArray(tn_flow_list(flow, TN_STATE_RETRIES), 0);
    struct retry_work work = {flow, request, callable_of(flow, request)};
    work.rejected =
        tn_rejection_find(tn_flow_list(flow, TN_STATE_REJECTED), tn_json_str(request, "test", NULL),
                          tn_json_int(request, "revision", 0));
    flow->step.stage = TN_STAGE_GENERATE;
    flow->step.action = "repeat";
    tn_rc rc = tn_draft_load(flow->session, &work.draft, err);
    if (tn_state_checkpoint(flow->session->state) != TN_CHECKPOINT_BLOCKS)
        tn_draft_settle(&work.draft);
    if (rc == TN_OK && (rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &work.plan, err)) == TN_OK)
        rc = tn_units_results(flow->session, &work.results, err);
    if (rc == TN_OK && work.plan && !tn_flow_integrates(flow) &&
        (work.callable || tn_json_get(request, "line")))
        rc = search_again(&work, err);
    if (rc == TN_OK)
        tell_answer(&work);
    if (rc == TN_OK && work.added.len)
        rc = propose(&work, err);
    tn_search_free(work.search);
    tn_strvec_release(&work.added);
    tn_draft_release(&work.draft);
    cJSON_Delete(work.plan);
    cJSON_Delete(work.results);
    cJSON_Delete(request);
    return rc;
}
