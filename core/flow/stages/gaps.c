/* The lines and branches that the suite misses, each with its reason. */
#include "base/text.h"
#include "flow/session/carry.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

struct gap_sources {
    const struct tn_flow *flow;
    const cJSON *earlier;
    cJSON *plan;
    cJSON *blocks;
};

/* Where the search was not asked, or its tests were not taken, it cannot know. NULL otherwise. */
static char *reason_of_plan(const struct gap_sources *from, const struct tn_callable *callable)
{
    const char *reason = NULL;
    TN_JSON_EACH (each, callable ? tn_plan_cases(from->plan) : NULL) {
        const char *id = tn_case_id(each);
        if (tn_case_is_models(each) ||
            !tn_equal(tn_json_str(each, "callable", NULL), callable->name))
            continue;
        if (tn_plan_set_of(from->plan, id) == TN_SET_DROPPED)
            reason = tn_carry_was_moved(from->flow->session->state, each)
                         ? "you dropped the case of %s"
                         : NULL;
        else if (tn_json_bool(tn_json_get(from->blocks, id), "rejected", false))
            reason = "you rejected the tests of %s";
        else if (tn_names_have(tn_flow_state(from->flow, "done"), id))
            return NULL;
        else if (tn_flow_adds_tests(from->flow) && tn_flow_searches(from->flow))
            reason = "%s is left for a later epoch";
    }
    return reason ? tn_format(reason, callable->name) : NULL;
}

static char *reason_for(const struct gap_sources *from, const struct tn_callable *callable,
                        int line, int to)
{
    char *reason = reason_of_plan(from, callable);
    const cJSON *rejected =
        tn_rejection_reaching(tn_flow_state(from->flow, TN_STATE_REJECTED), line, to);
    if (reason)
        return reason;
    if (rejected)
        return tn_format("you rejected %s, which reached it", tn_json_str(rejected, "test", ""));
    if (from->flow->search)
        return tn_search_explain(from->flow->search, line, to);
    TN_JSON_EACH (gap, from->earlier) {
        if (tn_json_int(gap, "line", 0) == line && tn_json_int(gap, "to", 0) == to)
            return tn_strdup(tn_json_str(gap, "reason", ""));
    }
    return tn_strdup("no test that passes reaches it");
}

static void add_gap(const struct gap_sources *from, cJSON *gaps, int line, int to)
{
    const struct tn_callable *callable = tn_facts_at_line(from->flow->facts, line);
    if (from->flow->target->focus && (!callable || !callable->in_scope))
        return;
    cJSON *gap = tn_json_push_object(gaps);
    tn_json_set_int(gap, "line", line);
    if (to)
        tn_json_set_int(gap, "to", to);
    tn_json_set_str(gap, "callable", callable ? callable->name : NULL);
    char *reason = reason_for(from, callable, line, to);
    tn_json_set_str(gap, "reason", reason);
    free(reason);
}

/* So that it does not say of a function which tests do reach that no call got into it. */
static void tell_search(const struct tn_flow *flow, const struct tn_coverage *coverage)
{
    cJSON *json = tn_coverage_json(coverage, tn_subject_map(flow->subject));
    TN_JSON_EACH (line, tn_json_get(json, "lines"))
        tn_search_note_reached(flow->search, line->valueint);
    cJSON_Delete(json);
}

tn_rc tn_flow_list_gaps(struct tn_flow *flow, const struct tn_coverage *coverage,
                        const cJSON *earlier, cJSON *results, struct tn_err *err)
{
    const struct tn_codemap *map = tn_subject_map(flow->subject);
    struct gap_sources from = {flow, earlier};
    tn_rc rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &from.plan, err);
    if (rc == TN_OK)
        rc = tn_flow_json(flow, TN_ARTIFACT_BLOCKS, &from.blocks, err);
    if (flow->search)
        tell_search(flow, coverage);
    cJSON *gaps = tn_json_set_array(results, "uncovered");
    size_t next = 0;
    for (size_t i = 0; i < map->lines.len; i++) {
        int line = map->lines.items[i];
        if (!tn_coverage_has_line(coverage, i))
            add_gap(&from, gaps, line, 0);
        for (; next < map->branches.len && map->branches.items[next].from <= line; next++) {
            const struct tn_branch *branch = &map->branches.items[next];
            if (!tn_coverage_has_branch(coverage, next))
                add_gap(&from, gaps, branch->from, branch->to);
        }
    }
    cJSON_Delete(from.plan);
    cJSON_Delete(from.blocks);
    return rc;
}

static void answer(struct tn_flow *flow, const cJSON *results, int line)
{
    const char *reason = NULL;
    TN_JSON_EACH (gap, tn_json_get(results, "uncovered"))
        if (!reason && tn_json_int(gap, "line", 0) == line)
            reason = tn_json_str(gap, "reason", "");
    char *text = reason ? tn_format("line %d is still not covered: %s", line, reason)
                        : tn_format("line %d is now covered", line);
    if (reason)
        tn_flow_warn(flow, "%s", text);
    else
        tn_host_inform(&flow->host, "%s", text);
    tn_change_explain(&flow->step, "%s; %s", flow->step.reason, text);
    free(text);
}

tn_rc tn_flow_answer_aims(struct tn_flow *flow, struct tn_err *err)
{
    int answered = (int)tn_flow_number(flow, "aims_answered");
    int tried =
        (int)TN_MAX(tn_flow_number(flow, "aims_searched"), tn_flow_number(flow, "aims_asked"));
    cJSON *results = NULL;
    if (answered >= tried)
        return TN_OK;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_RESULTS, &results, err));
    for (const cJSON *aim = cJSON_GetArrayItem(tn_flow_state(flow, "aims"), answered);
         aim && answered < tried; aim = aim->next, answered++)
        answer(flow, results, aim->valueint);
    tn_json_set_int(tn_change_state(&flow->step), "aims_answered", answered);
    cJSON_Delete(results);
    return TN_OK;
}
