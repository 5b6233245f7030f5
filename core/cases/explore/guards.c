#include "cases/explore/guards.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/explore/leaves.h"
#include "cases/run/agenda.h"
#include "config/config.h"
#include "exec/python/tool.h"

enum {
    USUAL_TURNS = 3, /* of one goal */
    MAX_TURNS = 8,   /* while they cost little */
    GOALS_AT_ONCE = 16,
    MAX_DEPTH = 5, /* an answer that is not yet enough is traced in its turn */
    FOLLOWED_ANSWERS = 2,
    ANSWER_SECONDS = 20,
};
#define TURN_SECONDS 1.5
#define ENVIRONMENT "solver"

struct tn_solver {
    struct tn_case_pool tracing; /* its one fork has other code, so it runs nothing else */
    struct tn_worker *z3;
    bool unavailable;
    bool has_proved;
    struct tn_set asked; /* hashes of a line and a path */
};

struct tn_solver *tn_solver_new(void)
{
    return TN_NEW(struct tn_solver);
}

void tn_solver_free(struct tn_solver *solver)
{
    tn_case_pool_release(&solver->tracing);
    tn_worker_free(solver->z3);
    tn_set_release(&solver->asked);
    free(solver);
}

/* The last operand of the goal's condition that some case has got past; else its statement. */
static size_t furthest_before(const struct tn_search *search, size_t index)
{
    const struct tn_goal *goals = search->source->goals.items;
    size_t furthest = (size_t)goals[index].before;
    for (size_t i = furthest + 1;
         i < search->source->goals.len && goals[i].before == goals[index].before; i++)
        if (goals[i].kind == TN_GOAL_HOLDS && search->corpus->progress[i].best)
            furthest = i;
    return furthest;
}

/* They count anew once the search has got further. */
static int turns_of(const struct tn_search *search, size_t index)
{
    const struct tn_progress *progress = &search->corpus->progress[index];
    return progress->solved_from == furthest_before(search, index) ? progress->solver_turns : 0;
}

static bool is_waiting(const struct tn_search *search, size_t index)
{
    const struct tn_goal *goal = &search->source->goals.items[index];
    const struct tn_progress *progress = search->corpus->progress;
    if (goal->before < 0 || goal->kind == TN_GOAL_COMPARE || goal->kind == TN_GOAL_EXCEPT ||
        !tn_goal_wanted(search, index) || progress[index].is_dead || !progress[goal->before].best ||
        turns_of(search, index) >= (search->corpus->is_solver_cheap ? MAX_TURNS : USUAL_TURNS))
        return false;
    /* A statement is missed when the one in front of it raises; after an `if`, a branch is. */
    if (goal->kind <= TN_GOAL_RAISE)
        return !progress[index].best && progress[goal->before].best->error &&
               !tn_goal_is_branch(&search->source->goals.items[goal->before + 1]);
    return tn_corpus_tier(search, index) >= TN_TIER_UNFIT;
}

bool tn_guards_are_waiting(const struct tn_search *search)
{
    if (search->corpus->solver->unavailable || !search->spec.config ||
        !tn_config_bool(search->spec.config, "run.solver"))
        return false;
    for (size_t i = 0; i < search->source->goals.len; i++)
        if (is_waiting(search, i))
            return true;
    return false;
}

/* Leaves solver->z3 NULL if it cannot be had. */
static tn_rc start_z3(struct tn_search *search, struct tn_err *err)
{
    struct tn_solver *solver = search->corpus->solver;
    if (solver->z3)
        return TN_OK;
    tn_rc rc = tn_tool_start(ENVIRONMENT, search->spec.config, search->spec.host, &solver->z3, err);
    if (rc == TN_OK || rc == TN_ECANCEL)
        return rc;
    solver->unavailable = true;
    tn_host_warn(search->spec.host,
                 "hard guards are left to the search alone: %s\n"
                 "`tenon env create " ENVIRONMENT "` makes their solver",
                 err->text);
    return TN_OK;
}

static tn_rc ask_z3_take(struct tn_search *search, struct tn_call call, cJSON *request,
                         cJSON **result, struct tn_err *err)
{
    struct tn_outcome outcome = {0};
    call.request = request;
    call.timeout = ANSWER_SECONDS;
    call.renew = true;
    tn_rc rc = start_z3(search, err);
    if (rc == TN_OK && search->corpus->solver->z3)
        rc = tn_worker_call(search->corpus->solver->z3, &call, &outcome, err);
    *result = outcome.end == TN_END_RETURNED ? cJSON_Duplicate(outcome.result, true) : NULL;
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    return rc;
}

static tn_rc prove(struct tn_search *search, struct tn_err *err)
{
    const struct tn_source *source = search->source;
    cJSON *request = cJSON_CreateObject(), *result = NULL;
    tn_json_set_str(request, "op", "solver.proofs.prove");
    tn_json_set_str(request, "source", search->spec.source);
    cJSON *lines = tn_json_set_array(request, "lines");
    for (size_t i = 0; i < source->goals.len; i++)
        if (tn_goal_is_branch(&source->goals.items[i]) && !search->agenda->covered[i] &&
            tn_corpus_tier(search, i) >= TN_TIER_UNFIT)
            tn_json_push_int(lines, source->goals.items[i].line);
    search->corpus->solver->has_proved = true;
    TN_TRY(ask_z3_take(search, (struct tn_call){0}, request, &result, err));
    TN_JSON_EACH (dead, tn_json_get(result, "dead")) {
        for (size_t i = 0; cJSON_GetArraySize(dead) == 2 && i < source->goals.len; i++)
            if (source->goals.items[i].line == dead->child->valueint &&
                source->goals.items[i].kind ==
                    (cJSON_IsTrue(dead->child->next) ? TN_GOAL_TRUE : TN_GOAL_FALSE))
                search->corpus->progress[i].is_dead = true;
    }
    cJSON_Delete(result);
    return TN_OK;
}

/* Cases, each with the goal that it is to reach as its job's tag. */
struct turn {
    struct tn_search *search;
    struct tn_case_batch traced;
    TN_VEC(const struct tn_job *) asked; /* those of them whose paths Z3 has */
    struct tn_case_batch answers;
};

static void add_traced(struct turn *turn, const struct tn_case *test, size_t goal)
{
    struct tn_case *own = tn_case_copy(test);
    tn_leaves_spell_out_defaults(turn->search, own);
    struct tn_job *job = tn_case_batch_add_take(&turn->traced, own, false, goal);
    char *text = tn_leaves_traced_text(own);
    tn_json_set_str(job->request, "text", text);
    tn_json_set_bool(job->request, "traced", true);
    free(text);
}

static void on_answer(void *context, const cJSON *answer)
{
    struct turn *turn = context;
    size_t index = (size_t)tn_json_int(answer, "path", -1);
    if (index >= turn->asked.len)
        return;
    const struct tn_job *job = turn->asked.items[index];
    struct tn_case *test = tn_case_copy(job->test);
    tn_leaves_change(test, tn_json_get(answer, "changes"));
    if (tn_case_is_unfit_to_run(turn->search, test))
        tn_case_free(test);
    else
        tn_case_batch_add_take(&turn->answers, test, false, job->tag);
}

static tn_rc trace_and_solve(struct turn *turn, double seconds, struct tn_err *err)
{
    struct tn_search *search = turn->search;
    struct tn_solver *solver = search->corpus->solver;
    const struct tn_goal *goals = search->source->goals.items;
    if (!solver->tracing.count)
        tn_case_pool_init(&solver->tracing, search->base, 1);
    TN_TRY(tn_case_pool_run(&solver->tracing, &turn->traced, err));
    cJSON *request = cJSON_CreateObject(), *paths = tn_json_set_array(request, "paths"),
          *result = NULL;
    TN_EACH (const struct tn_job, job, &turn->traced.jobs) {
        const cJSON *path = tn_json_get(job->record, "path");
        int line = goals[goals[job->tag].before].line;
        char *text = cJSON_IsObject(path) ? tn_json_text(path) : NULL;
        if (text && tn_set_add(&solver->asked, tn_hash_mix(tn_hash_text(text), (uint64_t)line))) {
            cJSON *each = tn_json_push_object(paths);
            tn_json_set_copy(each, "path", path);
            tn_json_set_int(each, "line", line);
            TN_PUSH(&turn->asked, job);
        }
        free(text);
    }
    tn_json_set_str(request, "op", "solver.answers.solve");
    tn_json_set_double(request, "seconds", seconds);
    tn_rc rc = TN_OK;
    if (turn->asked.len)
        rc = ask_z3_take(search, (struct tn_call){.on_record = on_answer, .context = turn}, request,
                         &result, err);
    else
        cJSON_Delete(request);
    cJSON_Delete(result);
    return rc;
}

static bool has_hit(const cJSON *record, int goal)
{
    TN_JSON_EACH (hit, tn_json_get(record, "hits"))
        if (hit->valueint == goal)
            return true;
    return false;
}

/* Those that get as far as their goal's condition, but no further, become the next to be traced. */
static tn_rc run_answers(struct turn *turn, struct tn_err *err)
{
    struct tn_search *search = turn->search;
    tn_case_batch_release(&turn->traced);
    turn->asked.len = 0;
    search->stats.calls += (int64_t)turn->answers.jobs.len;
    TN_TRY(tn_case_pool_run(&search->case_pool, &turn->answers, err));
    size_t followed = 0, last = SIZE_MAX;
    TN_EACH (struct tn_job, job, &turn->answers.jobs) {
        struct tn_case *test = has_hit(job->record, search->source->goals.items[job->tag].before)
                                   ? tn_case_copy(job->test)
                                   : NULL;
        tn_corpus_absorb(search, job);
        followed = job->tag == last ? followed : 0;
        last = job->tag;
        if (test && !search->corpus->progress[job->tag].best && followed++ < FOLLOWED_ANSWERS)
            add_traced(turn, test, job->tag);
        tn_case_free(test);
    }
    tn_case_batch_release(&turn->answers);
    return TN_OK;
}

/* The goals that have had the fewest turns go first. */
static void choose_goals(struct turn *turn)
{
    struct tn_search *search = turn->search;
    struct tn_progress *progress = search->corpus->progress;
    for (int had = 0; had < MAX_TURNS && !turn->traced.jobs.len; had++) {
        for (size_t i = 0; i < search->source->goals.len && turn->traced.jobs.len < GOALS_AT_ONCE;
             i++) {
            if (!is_waiting(search, i) || turns_of(search, i) != had)
                continue;
            progress[i].solved_from = furthest_before(search, i);
            progress[i].solver_turns = had + 1;
            const struct tn_entry *best = progress[progress[i].solved_from].best;
            add_traced(turn, (had ? tn_corpus_parent_for(search, i) : best)->test, i);
        }
    }
}

tn_rc tn_guards_solve(struct tn_search *search, struct tn_budget budget, struct tn_err *err)
{
    struct turn turn = {search};
    double end = TN_MIN(budget.deadline, tn_host_now(search->spec.host) + TURN_SECONDS);
    tn_rc rc = TN_OK;
    choose_goals(&turn);
    for (int depth = 0; rc == TN_OK && depth < MAX_DEPTH && turn.traced.jobs.len; depth++) {
        double left = end - tn_host_now(search->spec.host);
        if (search->timed ? depth > 0 && left <= 0 : tn_budget_spent(search, budget))
            break;
        rc = trace_and_solve(&turn, search->timed ? TN_MAX(left, TURN_SECONDS / 3) : 0, err);
        rc = rc == TN_OK ? run_answers(&turn, err) : rc;
    }
    if (rc == TN_OK && search->corpus->solver->z3 && !search->corpus->solver->has_proved)
        rc = prove(search, err);
    tn_case_batch_release(&turn.traced);
    tn_case_batch_release(&turn.answers);
    TN_VEC_RELEASE(&turn.asked);
    return rc;
}
