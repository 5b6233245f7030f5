/* Stage 4 with the built-in generator: how its budget is spread over the epochs. */
#include "base/text.h"
#include "check/suite.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"

/* Shares of the run's budget. Exploring stops short of the whole, to leave some for mutants. */
static const double SMOKE_SHARE = 0.2;
static const double EXPLORE_SHARE = 0.85;
static const double MUTANT_SHARE = 0.25;
static const double REQUEST_SHARE = 0.25; /* a line, a case or a model's seeds, later on */
static const double PATIENCE_SHARE = 0.04;
static const double LEAST_SHARE = 0.05;

static double share_left(const struct tn_flow *flow)
{
    return 1 - tn_flow_number(flow, "search_spent");
}

bool tn_flow_search_budget_left(const struct tn_flow *flow)
{
    return share_left(flow) >= LEAST_SHARE;
}

static struct tn_search_round round_of(const struct tn_flow *flow, double share)
{
    int64_t calls = tn_config_int(flow->config, "run.max_calls");
    share = TN_MAX(share, LEAST_SHARE);
    return (struct tn_search_round){
        .seconds = share * tn_config_double(flow->config, "run.seconds"),
        .patience = PATIENCE_SHARE * tn_config_double(flow->config, "run.seconds"),
        .max_calls = calls ? TN_MAX((int64_t)(share * (double)calls), 1) : 0};
}

struct tn_search_round tn_flow_request_round(const struct tn_flow *flow)
{
    return round_of(flow, REQUEST_SHARE);
}

static void charge(struct tn_flow *flow, struct tn_search_stats before, double share)
{
    struct tn_search_stats after = tn_search_stats(flow->search);
    double calls = (double)tn_config_int(flow->config, "run.max_calls");
    double seconds = tn_config_double(flow->config, "run.seconds");
    double used = calls > 0     ? (double)(after.calls - before.calls) / calls
                  : seconds > 0 ? (after.seconds - before.seconds) / seconds
                                : share;
    cJSON *state = tn_change_state(&flow->step);
    tn_json_set_double(state, "search_spent", tn_flow_number(flow, "search_spent") + used);
    tn_json_set_double(state, "search_calls",
                       tn_flow_number(flow, "search_calls") + (double)(after.calls - before.calls));
}

/* Whether the developer has given that line's callable a clause, which no earlier test checks. */
static bool is_required_anew(const struct tn_flow *flow, int line)
{
    const struct tn_callable *callable = tn_facts_at_line(flow->facts, line);
    TN_EACH (const struct tn_requirement_entry, entry, &flow->bound)
        if (callable && entry->clauses.len && !entry->from_model &&
            !strstr(entry->text, ", line ") &&
            (!entry->callable || tn_equal(entry->callable, callable->name)))
            return true;
    return false;
}

void tn_flow_tell_covered(const struct tn_flow *flow, struct tn_search *search,
                          const cJSON *coverage, bool earlier)
{
    TN_JSON_EACH (line, tn_json_get(coverage, "lines"))
        if (!earlier || !is_required_anew(flow, line->valueint))
            tn_search_cover_line(search, line->valueint);
    TN_JSON_EACH (arc, tn_json_get(coverage, "branches")) {
        if (cJSON_GetArraySize(arc) == 2 &&
            (!earlier || !is_required_anew(flow, arc->child->valueint)))
            tn_search_cover_arc(search, arc->child->valueint, arc->child->next->valueint);
    }
}

static tn_rc prepare(struct tn_flow *flow, const struct tn_writing *writing, struct tn_err *err)
{
    cJSON *existing = NULL;
    TN_TRY(tn_flow_start_search(flow, err));
    tn_flow_tell_rejections(flow, flow->search);
    tn_flow_tell_doubts(flow, &writing->draft);
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_EXISTING, &existing, err));
    tn_flow_tell_covered(flow, flow->search, existing, false);
    cJSON_Delete(existing);
    TN_JSON_EACH (record, tn_json_get(writing->results, "records")) {
        const char *name = tn_json_str(record, "name", "");
        bool kept = tn_flow_is_kept(&writing->draft, name);
        const char *id = tn_draft_block_of(&writing->draft, name);
        const char *outcome = tn_json_str(record, "outcome", NULL);
        /* What a failing test of the developer's reaches is in doubt, and so not recorded. */
        if (tn_equal(outcome, "passed") ? kept || id : kept && tn_equal(outcome, "failed"))
            tn_flow_tell_covered(
                flow, flow->search, tn_json_get(record, "coverage"),
                kept || tn_draft_is_protected(&writing->draft, flow->session->state, id));
    }
    return TN_OK;
}

/* Pushes the callables that may be searched now, and returns whether any of their cases is due. */
static bool open_callables(struct tn_flow *flow, const struct tn_writing *writing,
                           struct tn_strvec *names, bool *more_later)
{
    bool any_due = false;
    TN_JSON_EACH (each, tn_plan_cases(writing->plan)) {
        const char *id = tn_case_id(each);
        const char *callable = tn_json_str(each, "callable", "");
        if (tn_case_is_models(each) || tn_plan_set_of(writing->plan, id) == TN_SET_DROPPED)
            continue;
        bool due = tn_flow_case_due(flow, writing->plan, each);
        if (!due && !tn_names_have(tn_flow_state(flow, "done"), id)) {
            *more_later = true;
            continue;
        }
        if (due)
            tn_names_add(tn_flow_list(flow, "done"), id);
        if (!tn_facts_find(flow->facts, callable)) {
            if (due)
                tn_flow_warn(flow, "%s is left out: the target has no '%s'", id, callable);
        } else if (!tn_json_bool(tn_json_get(writing->draft.entries, id), "rejected", false)) {
            tn_strvec_push_unique(names, callable);
            any_due |= due;
        }
    }
    return any_due;
}

static void add_unsettled(const struct tn_flow *flow, const struct tn_strvec *names,
                          struct tn_strvec *out)
{
    cJSON *settled = tn_flow_settled(flow);
    TN_EACH (char *const, name, names)
        if (!tn_json_get(settled, *name) ||
            is_required_anew(flow, tn_facts_find(flow->facts, *name)->line))
            tn_strvec_push(out, *name);
    cJSON_Delete(settled);
}

static tn_rc explore(struct tn_flow *flow, const struct tn_writing *writing,
                     const struct tn_strvec *names, double share, int line, struct tn_err *err)
{
    TN_TRY(prepare(flow, writing, err));
    struct tn_search_round round = round_of(flow, share);
    struct tn_search_stats before = tn_search_stats(flow->search);
    struct tn_strvec unsettled = {0};
    add_unsettled(flow, names, &unsettled);
    round.callables = line ? names : &unsettled;
    round.aim_line = line;
    round.patience *= line ? 0 : share == SMOKE_SHARE ? 0.25 : 1;
    tn_rc rc =
        tn_flow_tolerate(flow, "the search", tn_search_explore(flow->search, &round, err), err);
    charge(flow, before, share);
    tn_strvec_release(&unsettled);
    return rc;
}

static tn_rc follow_seeds(struct tn_flow *flow, const struct tn_writing *writing,
                          const struct tn_strvec *names, struct tn_err *err)
{
    size_t taken = 0;
    TN_TRY(tn_flow_start_search(flow, err));
    TN_JSON_EACH (seed, tn_flow_state(flow, "seeds")) {
        struct tn_err unusable;
        taken += tn_search_seed(flow->search, seed->valuestring, &unusable) == TN_OK;
    }
    tn_json_set_str(tn_change_state(&flow->step), "seeds", NULL);
    return taken ? explore(flow, writing, names, TN_MIN(share_left(flow), REQUEST_SHARE), 0, err)
                 : TN_OK;
}

static tn_rc aim_at_lines(struct tn_flow *flow, const struct tn_writing *writing,
                          const struct tn_strvec *names, struct tn_err *err)
{
    const cJSON *aims = tn_flow_state(flow, "aims");
    int count = cJSON_GetArraySize(aims);
    for (int i = (int)tn_flow_number(flow, "aims_searched"); i < count && names->len; i++)
        TN_TRY(explore(flow, writing, names, REQUEST_SHARE, cJSON_GetArrayItem(aims, i)->valueint,
                       err));
    tn_json_set_int(tn_change_state(&flow->step), "aims_searched", count);
    return TN_OK;
}

static tn_rc aim_at_survivors(struct tn_flow *flow, const struct tn_writing *writing,
                              const struct tn_strvec *names, struct tn_err *err)
{
    TN_TRY(tn_flow_list_mutants(flow, err));
    TN_VEC(struct tn_survivor) survivors = {0};
    cJSON *requests = cJSON_CreateArray(), *settled = tn_flow_settled(flow);
    TN_JSON_EACH (mutant, tn_json_get(writing->results, "mutants")) {
        if (!tn_equal(tn_json_str(mutant, "state", NULL), "survived"))
            continue;
        size_t id = (size_t)tn_json_int(mutant, "id", 0);
        const struct tn_callable *callable =
            tn_facts_at_line(flow->facts, (int)tn_json_int(mutant, "line", 0));
        if (id >= flow->mutants.len || (callable && tn_json_get(settled, callable->name)))
            continue;
        cJSON *request = tn_mutant_request(&flow->mutants.items[id]);
        cJSON_AddItemToArray(requests, request);
        TN_PUSH(&survivors, (struct tn_survivor){flow->mutants.items[id].line, request});
    }
    tn_rc rc = prepare(flow, writing, err);
    if (rc == TN_OK && survivors.len) {
        double share = TN_MIN(share_left(flow), MUTANT_SHARE);
        struct tn_search_round round = round_of(flow, share);
        struct tn_search_stats before = tn_search_stats(flow->search);
        size_t killed = 0;
        round.callables = names;
        rc = tn_search_kill(flow->search, survivors.items, survivors.len, &round, &killed, err);
        rc = tn_flow_tolerate(flow, "aiming at mutants", rc, err);
        charge(flow, before, share);
    }
    tn_json_set_str(tn_change_state(&flow->step), "survivors_due", NULL);
    tn_json_set_bool(tn_change_state(&flow->step), "survivors_tried", true);
    cJSON_Delete(requests);
    cJSON_Delete(settled);
    TN_VEC_RELEASE(&survivors);
    return rc;
}

/* The report is made from the state, which outlives the search. */
static void keep_lessons(struct tn_flow *flow)
{
    enum { MOST = 40 };
    if (flow->law_tests)
        tn_law_tests_verdicts(flow->law_tests,
                              tn_json_set_object(tn_change_state(&flow->step), "verdicts"));
    struct tn_constraints learned = {0};
    tn_search_learned(flow->search, &learned);
    for (size_t i = 0; i < learned.len && i < MOST; i++) {
        char *line = tn_format("%s: %s", learned.items[i].callable, learned.items[i].prose);
        tn_names_add(tn_flow_list(flow, "learned"), line);
        free(line);
    }
    tn_constraints_release(&learned);
    const struct tn_excerpts *abandoned = tn_search_abandoned(flow->search);
    for (size_t i = 0; i < abandoned->len && i < MOST; i++) {
        char *line = tn_format("%s: %s", abandoned->items[i].text, abandoned->items[i].detail);
        tn_names_add(tn_flow_list(flow, "abandoned"), line);
        free(line);
    }
}

tn_rc tn_flow_write_by_search(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err)
{
    struct tn_strvec names = {0};
    bool more_later = false;
    TN_JSON_EACH (each, tn_plan_cases(writing->plan))
        if (tn_flow_flag(flow, "search_anew") && !tn_case_is_models(each))
            tn_names_remove(tn_flow_list(flow, "done"), tn_case_id(each));
    tn_json_set_str(tn_change_state(&flow->step), "search_anew", NULL);
    bool due = open_callables(flow, writing, &names, &more_later);
    double share = share_left(flow) - (tn_flow_last_epoch(flow) ? 0 : 1 - EXPLORE_SHARE);
    if (more_later)
        share = SMOKE_SHARE;
    else if (tn_flow_flag(flow, "searched"))
        share = REQUEST_SHARE;

    tn_rc rc = due ? explore(flow, writing, &names, share, 0, err) : TN_OK;
    if (!more_later)
        tn_json_set_bool(tn_change_state(&flow->step), "searched", true);
    if (rc == TN_OK && names.len && tn_json_first(tn_flow_state(flow, "seeds")))
        rc = follow_seeds(flow, writing, &names, err);
    if (rc == TN_OK)
        rc = aim_at_lines(flow, writing, &names, err);
    if (rc == TN_OK && tn_flow_flag(flow, "survivors_due"))
        rc = aim_at_survivors(flow, writing, &names, err);
    if (rc == TN_OK && flow->search) {
        tn_flow_harvest(flow, &writing->draft, writing->plan);
        keep_lessons(flow);
    }
    tn_strvec_release(&names);
    return rc;
}
