/* The main loop: spends calls on the goals that are still open, each less as it resists. */
#include "cases/generate/build.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/explore/guards.h"
#include "cases/explore/memory.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/run/agenda.h"

enum {
    STEADY_BATCH = 32, /* when the clock may play no part */
    MAX_BATCH = 256,
    MAX_REMEMBERED = 1 << 21,
    CALLS_BEFORE_SOLVING = 500,
    CALLS_BEFORE_JUDGING = 500,
    CALLS_AN_OPEN_GOAL = 250, /* without a gain, before the curve counts as flat */
    MOST_OPEN_GOALS = 20,
    CALLS_A_FORK = 40000, /* libraries' caches grow without end */
};
#define BATCH_SECONDS 0.06
#define ORDINARY_CALL_SECONDS 0.002
#define PATIENCE_GROWTH 0.5
#define SOLVERS_PATIENCE 4 /* times that of the search */
#define PATIENCE 16.0      /* the effort that halves an aim's share */

/* An aim is a goal, or with an index past the goals, a new call of a callable. */
struct aim {
    size_t index;
    double until; /* the sum of the weights so far */
};

struct explorer {
    struct tn_search *search;
    TN_VEC(struct aim) aims;
    struct tn_case_batch batches[TN_MAX_CASE_FORKS];
    size_t calls_of_fork[TN_MAX_CASE_FORKS];
    double seconds_a_call;
    size_t open;
    int aim_line;
    double started;
    double last_gain; /* by the clock; only a line or a branch that a test can have counts */
    int64_t calls_at_gain;
    size_t least_open;
    double solved_in_vain; /* seconds, since the solver last gained something */
    int64_t judged_at;     /* the count of calls when the usual sorts were last worked out */
    int64_t last_solved;   /* the count of calls at the solver's last turn, or at such a gain */
};

static double goal_weight(const struct explorer *explorer, size_t index, struct tn_set *poor)
{
    const struct tn_search *search = explorer->search;
    const struct tn_goal *goal = &search->source->goals.items[index];
    enum tn_tier tier = tn_corpus_tier(search, index);
    if (!tn_goal_wanted(search, index) || search->corpus->progress[index].is_dead)
        return 0;
    const struct tn_entry *best = search->corpus->progress[index].best;
    if (tier <= TN_TIER_RAISES && tn_json_get(best->record, "strays"))
        return 0.05;
    if (tier <= TN_TIER_RAISES) /* once for each case, or open goals would get too little */
        return best->has_poor_argument && tn_goal_is_counted(goal) &&
                       tn_set_add(poor, (uintptr_t)best)
                   ? 0.05
                   : 0;
    if (tier == TN_TIER_UNREACHED) {
        if (goal->before < 0 || !search->corpus->progress[goal->before].best)
            return 0;
        if (goal->kind == TN_GOAL_COMPARE)
            return strchr("<>", goal->text[0]) ? 0.1 : 0;
        return tn_goal_is_counted(goal) ? 1 : 0.25;
    }
    if (!tn_goal_is_counted(goal) ||
        (search->corpus->progress[index].leads_on && !tn_goal_is_branch(goal)))
        return 0;
    return tier == TN_TIER_UNFIT                              ? 1
           : tier % TN_TIER_PRIVATE == TN_TIER_LIBRARY_RAISES ? 0.2
                                                              : 0.04;
}

static void add_aim(struct explorer *explorer, size_t index, double weight, double effort)
{
    double before = explorer->aims.len ? explorer->aims.items[explorer->aims.len - 1].until : 0;
    if (weight > 0)
        TN_PUSH(&explorer->aims, (struct aim){index, before + weight / (1 + effort / PATIENCE)});
}

static void list_aims(struct explorer *explorer)
{
    struct tn_search *search = explorer->search;
    size_t goals = search->source->goals.len;
    size_t *open = tn_alloc(search->facts->callables.len, sizeof *open);
    const struct tn_callable *aimed = tn_facts_at_line(search->facts, explorer->aim_line);
    struct tn_set poor = {0};
    explorer->aims.len = 0;
    explorer->open = 0;
    for (size_t i = 0; i < goals; i++) {
        const struct tn_goal *goal = &search->source->goals.items[i];
        double boost =
            aimed && goal->callable == aimed && goal->line <= explorer->aim_line ? 50 : 1;
        add_aim(explorer, i, boost * goal_weight(explorer, i, &poor),
                search->corpus->progress[i].effort);
        if (tn_goal_wanted(search, i) && tn_goal_is_counted(goal) &&
            !search->corpus->progress[i].is_dead && tn_corpus_tier(search, i) > TN_TIER_RAISES) {
            open[goal->callable->index]++;
            explorer->open++;
        }
    }
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        size_t left = open[(*each)->index];
        double weight = (*each)->is_private ? (left ? 0.6 : 0) : left ? 1 : 0.15;
        if (!search->stock->accepted[(*each)->index] && (left || !(*each)->is_private))
            weight *= 2 + (double)TN_MIN(left, 40) / 10;
        if (search->agenda->wanted[(*each)->index] &&
            !((*each)->is_private && search->spec.no_private))
            add_aim(explorer, goals + (*each)->index, weight * (*each == aimed ? 50 : 1),
                    search->corpus->effort[(*each)->index]);
    }
    free(open);
    tn_set_release(&poor);
    if (explorer->open < explorer->least_open) {
        explorer->least_open = explorer->open;
        explorer->last_gain = tn_host_now(search->spec.host);
        explorer->last_solved = explorer->calls_at_gain = search->stats.calls;
    }
}

static size_t choose_aim(struct explorer *explorer)
{
    size_t low = 0;
    size_t high = explorer->aims.len - 1;
    double point = tn_rng_unit(&explorer->search->rng) * explorer->aims.items[high].until;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (explorer->aims.items[middle].until <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return explorer->aims.items[low].index;
}

const struct tn_entry *tn_corpus_parent_for(struct tn_search *search, size_t index)
{
    const struct tn_goal *goals = search->source->goals.items;
    size_t from = index;
    if (goals[index].before >= 0 &&
        (!search->corpus->progress[index].best || TN_CHANCE(search, 0.3))) {
        from = (size_t)goals[index].before;
        size_t near = from + 1 + TN_BELOW(search, 8);
        bool part = near < search->source->goals.len && goals[near].before == goals[index].before;
        if (part && search->corpus->progress[near].nearest)
            return search->corpus->progress[near].nearest;
        from = part && search->corpus->progress[near].best ? near : from;
    }
    const struct tn_progress *progress = &search->corpus->progress[from];
    const struct tn_entry *parent =
        progress->recent && TN_CHANCE(search, 0.6) ? progress->recent : progress->best;
    return parent ? parent : search->corpus->progress[index].best;
}

static struct tn_case *next_case(struct explorer *explorer, size_t *aim)
{
    struct tn_search *search = explorer->search;
    size_t goals = search->source->goals.len;
    *aim = SIZE_MAX;
    if (search->corpus->queue.len)
        return search->corpus->queue.items[--search->corpus->queue.len];
    *aim = choose_aim(explorer);
    if (*aim >= goals) {
        search->corpus->effort[*aim - goals]++;
        return tn_build_case(search, search->facts->callables.items[*aim - goals]);
    }
    search->corpus->progress[*aim].effort++;
    const struct tn_goal *goal = &search->source->goals.items[*aim];
    return tn_mutate(search, tn_corpus_parent_for(search, *aim), goal);
}

bool tn_case_is_unfit_to_run(const struct tn_search *search, const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    bool unfit = nodes.len > 600;
    TN_EACH (struct tn_node *, node, &nodes) {
        unfit |= tn_array_value_count(&(*node)->array) > TN_INPUT_MAX_ELEMENTS;
        /* Outside the sandbox, such a path could lead anywhere. */
        unfit |= search->corpus->handles_paths && (*node)->kind == TN_NODE_STRING &&
                 tn_looks_like_outside_path((*node)->text);
    }
    TN_VEC_RELEASE(&nodes);
    return unfit;
}

/* A crash costs as much as hundreds of calls, so a callable gets fewer the more it has had. */
static bool is_likely_to_crash(struct tn_search *search, const struct tn_case *test)
{
    const struct tn_callable *subject = tn_case_subject(test);
    double crashes = subject ? search->runs->crash_count[subject->index] : 0;
    return crashes > 1 && !TN_CHANCE(search, 1 / (crashes * crashes));
}

static void fill_batch(struct explorer *explorer, struct tn_case_batch *batch, size_t size)
{
    struct tn_search *search = explorer->search;
    if (search->stats.calls > 2 * explorer->judged_at + CALLS_BEFORE_JUDGING) {
        tn_usual_judge(search);
        explorer->judged_at = search->stats.calls;
    }
    list_aims(explorer);
    if (search->corpus->tried.len > MAX_REMEMBERED)
        tn_set_release(&search->corpus->tried);
    for (size_t attempt = 0; attempt < 8 * size && batch->jobs.len < size; attempt++) {
        if (!explorer->aims.len && !search->corpus->queue.len)
            break;
        size_t aim;
        struct tn_case *test = next_case(explorer, &aim);
        tn_case_downsize(search, test);
        if (tn_case_is_unfit_to_run(search, test) || is_likely_to_crash(search, test)) {
            tn_case_free(test);
            continue;
        }
        struct tn_job *job = tn_case_batch_add_take(batch, test, false, aim);
        if (!tn_set_add(&search->corpus->tried,
                        tn_hash_text(tn_json_str(job->request, "text", "")))) {
            tn_case_free(test);
            cJSON_Delete(job->request);
            batch->jobs.len--;
        }
    }
    search->stats.calls += (int64_t)batch->jobs.len;
}

static void absorb_batch(struct explorer *explorer, struct tn_case_batch *batch)
{
    struct tn_search *search = explorer->search;
    size_t goals = search->source->goals.len;
    for (size_t i = 0; i < batch->done; i++) {
        struct tn_job *job = &batch->jobs.items[i];
        double seconds =
            tn_json_double(job->record, "seconds", job->end == TN_END_TIMEOUT ? 5 : 0.5);
        bool lost = !job->record || tn_json_bool(job->record, "spoiled", false) ||
                    tn_equal(tn_json_str(job->record, "abandoned", ""), "slow");
        double cost = search->timed ? seconds / ORDINARY_CALL_SECONDS + lost * 100 : lost * 300;
        explorer->seconds_a_call += (TN_MIN(seconds, 0.05) - explorer->seconds_a_call) / 64;
        if (job->tag < goals)
            search->corpus->progress[job->tag].effort += cost;
        else if (job->tag != SIZE_MAX)
            search->corpus->effort[job->tag - goals] += cost;
        tn_corpus_absorb(search, job);
    }
    tn_case_batch_release(batch);
}

/* The longer gains have kept coming, the longer the next may take. */
/* Where calls are slow, or the machine is busy, the same seconds say less. */
static bool is_flat(const struct explorer *explorer, struct tn_budget budget)
{
    const struct tn_search *search = explorer->search;
    double idle = tn_host_now(search->spec.host) - explorer->last_gain;
    double gaining = explorer->last_gain - explorer->started;
    double patience =
        explorer->open ? budget.patience + gaining * PATIENCE_GROWTH : budget.patience / 4;
    bool has_tried = search->stats.calls - explorer->calls_at_gain >
                     CALLS_AN_OPEN_GOAL * (int64_t)TN_MIN(explorer->open, MOST_OPEN_GOALS);
    return budget.patience > 0 && search->stats.calls > 0 &&
           idle > patience + (has_tried ? 0 : 3 * budget.patience);
}

static bool is_solver_due(const struct explorer *explorer, struct tn_budget budget)
{
    const struct tn_search *search = explorer->search;
    if (budget.patience > 0 && explorer->solved_in_vain > SOLVERS_PATIENCE * budget.patience)
        return false;
    return search->stats.calls - explorer->last_solved > CALLS_BEFORE_SOLVING &&
           tn_guards_are_waiting(search);
}

static bool is_exhausted(const struct explorer *explorer, struct tn_budget budget)
{
    const struct tn_search *search = explorer->search;
    int64_t stale = search->stats.calls - search->corpus->last_gain;
    int64_t enough = explorer->open ? 4000 + 2500 * (int64_t)TN_MIN(explorer->open, 60) : 600;
    /* Repairs of failed calls can keep the queue filled long after everything is covered. */
    return search->corpus->queue.len ? !explorer->open && is_flat(explorer, budget)
                                     : stale > enough || is_flat(explorer, budget);
}

static void queue_examples(struct tn_search *search)
{
    for (size_t i = search->scope->examples.len; i-- > 0;) {
        struct tn_example *example = &search->scope->examples.items[i];
        if (example->tried ||
            (example->callable && !search->agenda->wanted[example->callable->index]))
            continue;
        example->tried = true;
        tn_case_bind(search, example->test);
        for (int copy = 0; copy < 3; copy++) { /* copies differ in how their holes are filled */
            struct tn_case *test = tn_case_copy(example->test);
            tn_build_fill(search, test);
            TN_PUSH(&search->corpus->queue, test);
        }
    }
}

static size_t batch_size(const struct explorer *explorer, struct tn_budget budget)
{
    if (budget.last_call)
        return (size_t)TN_MIN(STEADY_BATCH, budget.last_call - explorer->search->stats.calls);
    return (size_t)TN_MAX(8, TN_MIN(MAX_BATCH, BATCH_SECONDS / (explorer->seconds_a_call + 1e-4)));
}

static tn_rc keep_forks_busy(struct explorer *explorer, struct tn_budget budget, struct tn_err *err)
{
    struct tn_search *search = explorer->search;
    for (size_t fork = 0; fork < search->case_pool.count; fork++) {
        struct tn_case_batch *batch = &explorer->batches[fork];
        if (search->case_pool.running[fork] || tn_budget_spent(search, budget) ||
            is_exhausted(explorer, budget) || is_solver_due(explorer, budget))
            continue;
        if (explorer->calls_of_fork[fork] > CALLS_A_FORK) {
            tn_worker_drop(search->case_pool.workers[fork]);
            explorer->calls_of_fork[fork] = 0;
        }
        fill_batch(explorer, batch, batch_size(explorer, budget));
        explorer->calls_of_fork[fork] += batch->jobs.len;
        if (batch->jobs.len)
            TN_TRY(tn_case_pool_start(&search->case_pool, fork, batch, err));
    }
    return TN_OK;
}

static void report_progress(const struct explorer *explorer)
{
    struct tn_search_stats stats = tn_search_stats(explorer->search);
    char *detail = tn_format("%lld calls", (long long)stats.calls);
    tn_host_progress(explorer->search->spec.host, "search", (double)stats.branches_reached,
                     (double)stats.branches_total, detail);
    free(detail);
}

/* In turn when the clock may play no part, so that results are absorbed in the same order. */
static size_t fork_to_wait_for(const struct tn_search *search, size_t last)
{
    for (size_t step = 1; !search->timed && step <= search->case_pool.count; step++)
        if (search->case_pool.running[(last + step) % search->case_pool.count])
            return (last + step) % search->case_pool.count;
    return SIZE_MAX;
}

static tn_rc solve_guards(struct explorer *explorer, struct tn_budget budget, struct tn_err *err)
{
    struct tn_search *search = explorer->search;
    double began = tn_host_now(search->spec.host);
    int64_t gain = search->corpus->last_gain;
    tn_rc rc = tn_guards_solve(search, budget, err);
    double seconds = tn_host_now(search->spec.host) - began;
    explorer->last_gain += seconds;
    explorer->solved_in_vain =
        search->corpus->last_gain == gain ? explorer->solved_in_vain + seconds : 0;
    search->corpus->is_solver_cheap = explorer->solved_in_vain < budget.patience;
    explorer->last_solved = search->stats.calls;
    list_aims(explorer);
    return rc;
}

tn_rc tn_explore(struct tn_search *search, struct tn_budget budget, int aim_line,
                 struct tn_err *err)
{
    struct explorer explorer = {search, .seconds_a_call = 0.004, .aim_line = aim_line,
                                .least_open = SIZE_MAX};
    explorer.started = explorer.last_gain = tn_host_now(search->spec.host);
    explorer.last_solved = search->stats.calls;
    size_t fork = search->case_pool.count - 1;
    tn_rc rc = TN_OK;
    search->corpus->last_gain = search->stats.calls;
    tn_memory_recall(search);
    queue_examples(search);
    while (rc == TN_OK && fork != SIZE_MAX) {
        rc = keep_forks_busy(&explorer, budget, err);
        double left = TN_MAX(0, budget.deadline - tn_host_now(search->spec.host)) + 0.5;
        fork = fork_to_wait_for(search, fork);
        if (rc == TN_OK)
            rc = tn_case_pool_wait(&search->case_pool, &fork, search->timed ? left : -1, err);
        if (rc == TN_OK && fork != SIZE_MAX)
            absorb_batch(&explorer, &explorer.batches[fork]);
        if (rc == TN_OK && fork == SIZE_MAX && !tn_budget_spent(search, budget) &&
            is_solver_due(&explorer, budget)) {
            rc = solve_guards(&explorer, budget, err);
            fork = search->case_pool.count - 1;
        }
        report_progress(&explorer);
    }
    search->stats.exhausted = !tn_budget_spent(search, budget) || !explorer.open;
    for (size_t i = 0; i < search->case_pool.count; i++) {
        if (search->case_pool.running[i])
            tn_worker_drop(search->case_pool.workers[i]);
        search->case_pool.running[i] = NULL;
        absorb_batch(&explorer, &explorer.batches[i]);
    }
    TN_VEC_RELEASE(&explorer.aims);
    return rc;
}
