/* Stage 3: test_plan.json, with a case for each callable. */
#include "base/path.h"
#include "base/text.h"
#include "flow/session/carry.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

enum { SMOKE_CASES = 8, MAX_MODEL_CASES = 24 };

struct planned_case {
    const char *id;
    int weight;
};

static int heavier_first(const void *a, const void *b)
{
    return ((const struct planned_case *)b)->weight - ((const struct planned_case *)a)->weight;
}

static char *goal_of(const struct tn_callable *callable)
{
    struct tn_buf goal = {0};
    if (callable->branches)
        tn_buf_printf(&goal, "%d branch%s", callable->branches,
                      callable->branches == 1 ? "" : "es");
    else
        tn_buf_puts(&goal, "its result and effects");
    if (callable->examples.len)
        tn_buf_puts(&goal, ", the documented examples");
    if (callable->raises.len)
        tn_buf_printf(&goal, ", %zu deliberate error%s", callable->raises.len,
                      tn_plural(callable->raises.len));
    if (callable->is_private)
        tn_buf_puts(&goal, ", where nothing public reaches them");
    return tn_buf_detach(&goal);
}

static bool mentions(const char *text, const char *name)
{
    char *call = tn_format("%s(", name);
    bool found = strstr(text, call) != NULL;
    free(call);
    return found;
}

static void describe_case(cJSON *plan_case, const struct tn_callable *callable,
                          const struct tn_requirement_list *requirements)
{
    cJSON *matrix = tn_json_set_array(plan_case, "param_matrix");
    TN_EACH (const struct tn_requirement_entry, entry, requirements) {
        if (entry->callable ? !tn_equal(entry->callable, callable->name)
                            : !mentions(entry->text, callable->name))
            continue;
        tn_names_add(tn_json_get(plan_case, "requirements"), entry->id);
        for (size_t i = 0; i < entry->clauses.len; i++)
            tn_json_set_str(tn_json_push_object(matrix), entry->id, entry->clauses.items[i]);
    }
    cJSON *asserts = tn_json_set_object(plan_case, "asserts");
    tn_json_set_array(asserts, "weak");
    cJSON *strong = tn_json_set_array(asserts, "strong");
    tn_json_push_str(strong, "value");
    if (callable->owner || callable->kind == TN_CALLABLE_CLASS)
        tn_json_push_str(strong, "state");
    if (callable->raises.len)
        tn_json_push_str(strong, "exception");
    tn_json_set_str(plan_case, "oracle",
                    callable->examples.len ? "docstring"
                    : callable->raises.len ? "raise"
                                           : "recorded");
    tn_json_set_str(plan_case, "assertion_level", "strong");
    tn_json_set_bool(plan_case, "requires_mock", false);
    tn_json_set_str(plan_case, "priority", callable->is_private ? "low" : "medium");
}

static bool has_case(const cJSON *plan, const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(plan))
        if (tn_equal(tn_json_str(each, "callable", NULL), callable))
            return true;
    return false;
}

static bool is_delivered(const struct tn_draft *draft, const char *id)
{
    return tn_json_bool(tn_json_get(draft->entries, id), "delivered", false);
}

bool tn_flow_calls_private(const struct tn_flow *flow)
{
    if (tn_config_source(flow->config, "run.private") != TN_CONFIG_DEFAULT)
        return tn_config_bool(flow->config, "run.private");
    TN_EACH (struct tn_callable *const, callable, &flow->facts->callables)
        if ((*callable)->in_scope && !(*callable)->is_private)
            return false;
    return true;
}

/* Cases are numbered in the order of the source, whatever is skipped, so that a block that the
 * developer keeps stays with its callable when the plan is made again. */
static void add_cases(struct tn_flow *flow, cJSON *plan, int first,
                      const struct tn_requirement_list *requirements)
{
    bool searches = tn_flow_searches(flow);
    bool with_private = searches && tn_flow_calls_private(flow);
    TN_VEC(struct planned_case) candidates = {0};
    for (size_t i = 0; i < flow->facts->callables.len; i++) {
        const struct tn_callable *callable = flow->facts->callables.items[i];
        bool private = callable->is_private && !flow->target->focus;
        if (!callable->in_scope || (private && !with_private) || has_case(plan, callable->name))
            continue;
        char *goal = goal_of(callable);
        cJSON *added = tn_plan_add(plan, first, callable->name, callable->name, goal,
                                   searches ? "search" : "model");
        free(goal);
        if (!searches && first > 1)
            tn_json_set_bool(added, "for_gap", true);
        describe_case(added, callable, requirements);
        int weight = callable->branches + 4 * !callable->owner + 8 * (callable->examples.len > 0);
        const char *refusal = tn_reach_refusal(&flow->facts->reach, callable->name);
        if (refusal && !private)
            tn_flow_warn(flow, "%s gets no test: %s", callable->name, refusal);
        if (refusal || tn_requirements_skip(requirements, callable->name))
            tn_plan_move(plan, tn_case_id(added), TN_SET_DROPPED);
        else if (!private)
            TN_PUSH(&candidates, (struct planned_case){tn_case_id(added), weight});
    }
    TN_SORT(&candidates, heavier_first);
    for (size_t i = 0; i < candidates.len && i < SMOKE_CASES; i++) {
        tn_plan_move(plan, candidates.items[i].id, TN_SET_SMOKE);
        tn_json_set_str(tn_plan_find(plan, candidates.items[i].id), "priority", "high");
    }
    TN_VEC_RELEASE(&candidates);
}

static void keep_protected_blocks(cJSON *plan, const struct tn_draft *draft)
{
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        int number = tn_block_case_number(block->id);
        const char *name = tn_json_str(tn_json_get(draft->entries, block->id), "name", block->id);
        if (number && !is_delivered(draft, block->id) && !tn_plan_find(plan, block->id))
            tn_plan_add(plan, number, name, NULL, "the developer's own tests", "model");
    }
}

/* The model may rank and describe any case and add its own. It drops none, so that a poor plan
 * costs the search nothing. */
static void take_advice(struct tn_flow *flow, cJSON *plan, const cJSON *advice)
{
    size_t added = 0, smoke = 0;
    TN_JSON_EACH (item, advice) {
        cJSON *plan_case = tn_plan_find(plan, tn_json_str(item, "block_id", ""));
        const char *goal = tn_json_str(item, "goal", "");
        if (!plan_case && added++ < MAX_MODEL_CASES)
            plan_case = tn_plan_add(plan, 0, tn_json_str(item, "name", "case"),
                                    tn_json_str(item, "callable", NULL), goal, "model");
        if (!plan_case || tn_plan_set_of(plan, tn_case_id(plan_case)) == TN_SET_DROPPED)
            continue;
        if (*goal)
            tn_json_set_str(plan_case, "goal", goal);
        if (!cJSON_IsArray(tn_json_get(plan_case, "requirements")))
            tn_json_set_array(plan_case, "requirements");
        TN_JSON_EACH (id, tn_json_get(item, "requirements")) {
            if (cJSON_IsString(id))
                tn_names_add(tn_json_get(plan_case, "requirements"), id->valuestring);
        }
        bool first = tn_json_bool(item, "smoke", false) && smoke++ < SMOKE_CASES;
        if (first)
            tn_json_set_str(plan_case, "priority", "high");
        /* With a search, the model's cases wait for what that leaves. */
        if (!tn_flow_searches(flow) || (first && !tn_case_is_models(plan_case)))
            tn_plan_move(plan, tn_case_id(plan_case), first ? TN_SET_SMOKE : TN_SET_DEFERRED);
    }
}

static tn_rc ask_model(struct tn_flow *flow, cJSON *plan, struct tn_err *err)
{
    struct tn_agent_brief brief;
    cJSON *advice = NULL;
    TN_TRY(tn_flow_model_begin(flow, NULL, &brief, err));
    tn_rc rc = tn_agent_plan(flow->agent, &brief, tn_plan_cases(plan), &advice, err);
    rc = tn_flow_model_end(flow, rc, err);
    take_advice(flow, plan, advice);
    cJSON_Delete(advice);
    return rc;
}

static tn_rc fill_plan(struct tn_flow *flow, cJSON *plan, struct tn_err *err)
{
    struct tn_requirement_list requirements = {0};
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(flow->session, &draft, err);
    if (rc == TN_OK)
        rc = tn_flow_requirements(flow, &requirements, err);
    if (rc == TN_OK) {
        int first = 1;
        TN_EACH (const struct tn_block, block, &draft.blocks)
            if (is_delivered(&draft, block->id))
                first = TN_MAX(first, tn_block_case_number(block->id) + 1);
        if (tn_flow_integrates(flow))
            rc = tn_flow_plan_scenarios(flow, plan, first, &requirements, err);
        else
            add_cases(flow, plan, first, &requirements);
        keep_protected_blocks(plan, &draft);
    }
    tn_draft_release(&draft);
    tn_requirements_release(&requirements);
    return rc;
}

static tn_rc make_plan(struct tn_flow *flow, cJSON **plan, struct tn_err *err)
{
    const struct tn_target *target = flow->target;
    *plan = tn_plan_new(target->module, tn_path_relative(target->test_file, target->project_root),
                        tn_config_int(flow->config, "run.block_limit"));
    TN_TRY(fill_plan(flow, *plan, err));
    return tn_flow_integrates(flow) ? TN_OK : tn_flow_describe_cases(flow, *plan, err);
}

tn_rc tn_flow_extend_plan(struct tn_flow *flow, struct tn_err *err)
{
    cJSON *plan = NULL;
    tn_rc rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &plan, err);
    if (rc == TN_OK && plan && (rc = fill_plan(flow, plan, err)) == TN_OK)
        tn_plan_store(plan, &flow->step);
    cJSON_Delete(plan);
    return rc;
}

tn_rc tn_flow_plan(struct tn_flow *flow, struct tn_err *err)
{
    cJSON *plan = NULL;
    tn_rc rc = tn_flow_state(flow, "replan") ? tn_flow_json(flow, TN_ARTIFACT_PLAN, &plan, err)
                                             : make_plan(flow, &plan, err);
    if (rc == TN_OK && tn_flow_consults_model(flow))
        rc = ask_model(flow, plan, err);
    if (rc == TN_OK) {
        tn_carry_moves(flow->session->state, plan);
        char *summary = tn_plan_summary(plan);
        tn_change_explain(&flow->step, "%s", summary);
        free(summary);
        tn_plan_store(plan, &flow->step);
        tn_json_set_str(tn_change_state(&flow->step), "replan", NULL);
    }
    cJSON_Delete(plan);
    return rc;
}
