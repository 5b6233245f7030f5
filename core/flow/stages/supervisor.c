/* Reads what a stage has made and decides: proceed, repeat, go back, or stop. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/session/regressions.h"
#include "flow/session/snapshot.h"
#include "flow/stages/flow.h"

/* What another epoch could do. */
struct prospects {
    size_t failures;
    size_t search_cases;
    size_t model_cases;
    size_t survivors;
    bool seeds;
    bool requested;       /* the developer asked for something: the epoch limit gives way */
    const cJSON *misplan; /* a failure that points at the plan */
};

/* The step's reason is the stage's result so far; `why` follows it. */
static void decide(struct tn_flow *flow, const char *action, enum tn_stage next,
                   enum tn_checkpoint checkpoint, const char *why)
{
    flow->step.action = action;
    tn_change_go(&flow->step, next, checkpoint);
    if (checkpoint)
        tn_json_set_str(flow->step.state, "prompt", flow->step.reason);
    if (why)
        tn_change_explain(&flow->step, "%s; %s", flow->step.reason, why);
}

static void count_cases(const struct tn_flow *flow, const cJSON *plan, struct prospects *out)
{
    if (!tn_flow_adds_tests(flow))
        return;
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        if (tn_plan_set_of(plan, tn_case_id(each)) == TN_SET_DROPPED ||
            tn_names_have(tn_flow_state(flow, "done"), tn_case_id(each)))
            continue;
        if (tn_case_is_models(each))
            out->model_cases += tn_flow_has_model(flow);
        else
            out->search_cases += tn_flow_searches(flow);
    }
}

static struct prospects weigh(const struct tn_flow *flow, const cJSON *plan, const cJSON *analysis)
{
    const cJSON *figures = tn_flow_state(flow, "figures");
    const cJSON *mutants = tn_json_get(figures, "mutants");
    bool searches = tn_flow_searches(flow) && tn_flow_adds_tests(flow);
    struct prospects out = {0};
    count_cases(flow, plan, &out);
    TN_JSON_EACH (failure, tn_json_get(analysis, "failures")) {
        out.failures++;
        if (tn_equal(tn_json_str(failure, "cause", NULL), "plan") && tn_flow_has_model(flow) &&
            !tn_flow_searches(flow) && !tn_flow_flag(flow, "replanned"))
            out.misplan = failure;
    }
    if (searches && !tn_flow_flag(flow, "survivors_tried") && tn_flow_search_budget_left(flow))
        out.survivors =
            (size_t)(tn_json_int(mutants, "total", 0) - tn_json_int(mutants, "killed", 0));
    out.seeds = searches && tn_json_first(tn_flow_state(flow, "seeds")) &&
                tn_figures_percent(figures) < 100;
    double answered = tn_flow_number(flow, searches ? "aims_searched" : "aims_asked");
    out.requested = tn_flow_flag(flow, "requested") ||
                    (cJSON_GetArraySize(tn_flow_state(flow, "aims")) > answered &&
                     (searches || tn_flow_has_model(flow)));
    return out;
}

/* Empty when another epoch would do nothing. The caller frees. */
static char *describe(const struct prospects *prospects)
{
    struct tn_strvec parts = {0};
    size_t cases = prospects->search_cases + prospects->model_cases;
    if (prospects->failures)
        tn_strvec_pushf(&parts, "repair %zu test%s", prospects->failures,
                        tn_plural(prospects->failures));
    if (cases)
        tn_strvec_pushf(&parts, "write %zu deferred case%s", cases, tn_plural(cases));
    if (prospects->survivors)
        tn_strvec_pushf(&parts, "aim at %zu surviving mutant%s", prospects->survivors,
                        tn_plural(prospects->survivors));
    if (prospects->seeds)
        tn_strvec_push(&parts, "search from the model's inputs");
    if (prospects->requested)
        tn_strvec_push(&parts, "do what the developer asked for");
    char *text = tn_strvec_join(&parts, ", ");
    tn_strvec_release(&parts);
    return text;
}

static void begin_epoch(struct tn_flow *flow, const struct prospects *prospects)
{
    cJSON *state = tn_change_state(&flow->step);
    tn_json_set_int(state, "epoch", tn_state_epoch(flow->session->state) + 1);
    tn_json_set_bool(state, "promoted", true);
    tn_json_set_bool(state, "repairs_due", prospects->failures > 0);
    tn_json_set_bool(state, "survivors_due", prospects->survivors > 0);
    tn_json_set_str(state, "requested", NULL);
}

static void return_to_plan(struct tn_flow *flow, const cJSON *analysis, const char *why)
{
    tn_json_set_str(flow->step.state, "replan", why);
    tn_json_set_bool(flow->step.state, "replanned", true);
    decide(flow, "back", TN_STAGE_PLAN, TN_CHECKPOINT_NONE, why);
    TN_JSON_EACH (failure, tn_json_get(analysis, "failures")) {
        if (tn_equal(tn_json_str(failure, "cause", NULL), "plan"))
            tn_names_remove(tn_flow_list(flow, "done"), tn_json_str(failure, "block_id", ""));
    }
}

enum move { MOVE_GO_ON, MOVE_STOP, MOVE_REPLAN };

/* The model is heard only where it works alone, so that bad advice never costs a search's work. */
static tn_rc take_advice(struct tn_flow *flow, const struct prospects *prospects, const char *work,
                         enum move *move, char **why, struct tn_err *err)
{
    if (!tn_flow_has_model(flow) || tn_flow_searches(flow) || prospects->requested ||
        prospects->misplan)
        return TN_OK;
    struct tn_agent_brief brief;
    TN_TRY(tn_flow_model_begin(flow, NULL, &brief, err));
    struct tn_strvec moves = {0};
    tn_strvec_push_all(&moves, "back:generate", "stop", NULL);
    if (prospects->failures && !tn_flow_flag(flow, "replanned"))
        tn_strvec_push(&moves, "back:plan");
    char *state =
        tn_format("Epoch %d of %d: %s; %.0f%% covered.\nAnother epoch would %s.", brief.epoch,
                  (int)tn_config_int(flow->config, "run.epoch"), flow->step.reason,
                  tn_figures_percent(tn_flow_state(flow, "figures")), work);
    size_t choice = moves.len;
    tn_rc rc = tn_agent_advise(flow->agent, &brief, state, &moves, &choice, why, err);
    rc = tn_flow_model_end(flow, rc, err);
    if (rc == TN_OK && choice < moves.len) {
        *move = (enum move)choice;
        flow->step.author = "model";
    }
    free(state);
    tn_strvec_release(&moves);
    return rc;
}

static void record_advice(struct tn_flow *flow, cJSON *analysis, const char *why)
{
    bool stop = tn_state_stage(flow->step.state) == TN_STAGE_REPORT;
    tn_json_set_bool(analysis, "stop_recommended", stop);
    tn_json_set_str(analysis, "stop_reason", stop ? why : "");
    tn_change_put_json(&flow->step, TN_ARTIFACT_ANALYSIS, analysis);
    tn_change_put_take(&flow->step, TN_ARTIFACT_DIAGNOSIS,
                       tn_format("%s\n## Decision\n\n%s: %s.\n",
                                 tn_json_str(flow->step.artifacts, TN_ARTIFACT_DIAGNOSIS, ""),
                                 stop ? "On to the report" : "Another epoch", why));
}

static tn_rc end_epoch(struct tn_flow *flow, const cJSON *plan, cJSON *analysis, struct tn_err *err)
{
    struct prospects prospects = weigh(flow, plan, analysis);
    char *work = describe(&prospects);
    char *why = NULL;
    enum move move = prospects.misplan ? MOVE_REPLAN : MOVE_GO_ON;
    tn_rc rc = TN_OK;
    if (!*work || (tn_flow_last_epoch(flow) && !prospects.requested)) {
        move = MOVE_STOP;
        why = tn_strdup(*work ? "the epochs have run out" : "another epoch would add nothing");
    } else {
        rc = take_advice(flow, &prospects, work, &move, &why, err);
    }
    if (prospects.misplan && !why)
        why = tn_format("the plan for %s is at fault: %s",
                        tn_json_str(prospects.misplan, "block_id", ""),
                        tn_json_str(prospects.misplan, "note", ""));
    else if (!why)
        why = tn_format("next: %s", work);

    if (move != MOVE_STOP)
        begin_epoch(flow, &prospects);
    if (move == MOVE_STOP)
        decide(flow, *work ? "stop" : "proceed", TN_STAGE_REPORT, TN_CHECKPOINT_NONE, why);
    else if (move == MOVE_REPLAN)
        return_to_plan(flow, analysis, why);
    else
        decide(flow, "back", TN_STAGE_GENERATE, TN_CHECKPOINT_NONE, why);
    record_advice(flow, analysis, why);
    free(why);
    free(work);
    return rc;
}

static void after_generate(struct tn_flow *flow, const cJSON *plan)
{
    struct prospects left = {0};
    count_cases(flow, plan, &left);
    size_t proposed = (size_t)tn_flow_number(flow, "proposed");
    if (tn_flow_number(flow, "tests") == 0 && left.search_cases + left.model_cases > 0 &&
        !tn_flow_flag(flow, "promoted")) {
        tn_json_set_bool(flow->step.state, "promoted", true);
        decide(flow, "repeat", TN_STAGE_GENERATE, TN_CHECKPOINT_NONE,
               "the smoke set gave no test, so the deferred cases are promoted");
        return;
    }
    decide(flow, "proceed", TN_STAGE_EXECUTE, proposed ? TN_CHECKPOINT_BLOCKS : TN_CHECKPOINT_NONE,
           NULL);
    tn_json_set_strf(flow->step.state, "prompt", "%zu block%s proposed", proposed,
                     proposed == 1 ? " is" : "s are");
}

static void after_report(struct tn_flow *flow)
{
    const char *prompt = cJSON_GetStringValue(tn_flow_state(flow, "offer"));
    if (tn_regressions_undecided(tn_flow_state(flow, "changes")) &&
        tn_session_stops_at(flow->session, TN_CHECKPOINT_CHANGES)) {
        flow->step.action = "repeat";
        tn_flow_ask_about_changes(flow, TN_STAGE_REPORT);
        return;
    }
    bool asks = prompt && !tn_flow_flag(flow, "file_stands");
    decide(flow, "proceed", TN_STAGE_COUNT, asks ? TN_CHECKPOINT_SAVE : TN_CHECKPOINT_NONE, NULL);
    tn_json_set_str(flow->step.state, "prompt", prompt);
}

tn_rc tn_flow_supervise(struct tn_flow *flow, enum tn_stage stage, struct tn_err *err)
{
    cJSON *plan = NULL, *analysis = NULL;
    tn_rc rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &plan, err);
    if (rc == TN_OK && stage == TN_STAGE_ANALYZE)
        rc = tn_flow_json(flow, TN_ARTIFACT_ANALYSIS, &analysis, err);
    if (rc != TN_OK) {
        cJSON_Delete(plan);
        return rc;
    }
    if (stage == TN_STAGE_UNDERSTAND && tn_flow_number(flow, "callables") == 0) {
        tn_json_set_str(tn_change_state(&flow->step), "obstacle",
                        "the target defines no function or class to test");
        decide(flow, "stop", TN_STAGE_REPORT, TN_CHECKPOINT_NONE, "there is nothing to call");
    } else if (stage == TN_STAGE_REQUIREMENTS) {
        decide(flow, "proceed", TN_STAGE_PLAN, TN_CHECKPOINT_REQUIREMENTS, NULL);
    } else if (stage == TN_STAGE_PLAN) {
        decide(flow, "proceed", TN_STAGE_GENERATE, TN_CHECKPOINT_PLAN, NULL);
    } else if (stage == TN_STAGE_GENERATE) {
        after_generate(flow, plan);
    } else if (stage == TN_STAGE_ANALYZE) {
        rc = end_epoch(flow, plan, analysis, err);
    } else if (stage == TN_STAGE_REPORT) {
        after_report(flow);
    } else {
        decide(flow, "proceed", stage + 1, TN_CHECKPOINT_NONE, NULL);
        if (stage == TN_STAGE_EXECUTE)
            tn_flow_ask_about_changes(flow, stage + 1);
    }
    cJSON_Delete(plan);
    cJSON_Delete(analysis);
    return rc;
}
