/* What the shrinker must keep of a case that is to become a test: its goals, or its crash. */
#include "write/trial.h"

#include "cases/shrink/shrink.h"

static bool serves(const struct tn_trial *trial, const struct tn_entry *run)
{
    if (!run || run->tier > trial->origin->tier || !run->error != !trial->origin->error ||
        (run->bulky && !trial->origin->bulky))
        return false;
    TN_EACH (int, goal, &trial->goals)
        if (!tn_entry_reaches(run, *goal))
            return false;
    const struct tn_callable *subject = tn_case_subject(run->test);
    return subject == trial->subject ||
           (trial->goals.len && subject && subject == tn_case_subject(trial->test));
}

static tn_rc same_goals(void *context, struct tn_shrink_attempt *attempts, size_t count,
                        struct tn_err *err)
{
    const struct tn_trials *trials = context;
    (void)err;
    for (size_t i = 0; i < count; i++)
        attempts[i].holds &= serves(trials->items[attempts[i].index], attempts[i].run);
    return TN_OK;
}

tn_rc tn_shrink_trials(struct tn_search *search, struct tn_trials *trials, struct tn_budget budget,
                       struct tn_err *err)
{
    struct tn_case **cases = tn_alloc(trials->len, sizeof *cases);
    for (size_t i = 0; i < trials->len; i++)
        cases[i] = trials->items[i]->origin ? trials->items[i]->test : NULL;
    struct tn_shrink_predicate predicate = {trials, TN_SHRINK_TIDY, .judge = same_goals};
    tn_rc rc = tn_shrink_cases(search, cases, trials->len, &predicate, budget, err);
    free(cases);
    return rc;
}

static void add_crash(void *context, size_t index, const struct tn_case *test,
                      struct tn_case_batch *batch)
{
    (void)context;
    tn_case_batch_add_take(batch, tn_case_copy(test), false, index);
}

/* `context` is the batch in which the whole cases crashed. */
static tn_rc same_crash(void *context, struct tn_shrink_attempt *attempts, size_t count,
                        struct tn_err *err)
{
    const struct tn_case_batch *whole = context;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        const struct tn_job *job = attempts[i].job;
        attempts[i].holds &= job->end == TN_END_CRASHED && tn_case_subject(job->test) &&
                             tn_equal(job->what, whole->jobs.items[attempts[i].index].what);
    }
    return TN_OK;
}

/* A shrunk case may end in another callable than it did, and each callable gets one crash. */
static void reassign_crashes(struct tn_runs *runs, const struct tn_case_batch *whole)
{
    TN_EACH (struct tn_job, job, &whole->jobs)
        runs->crashed[tn_case_subject(job->test)->index] = false;
    for (size_t i = runs->crashes.len; i-- > 0;) {
        bool *crashed = &runs->crashed[tn_case_subject(runs->crashes.items[i])->index];
        if (*crashed || whole->jobs.items[i].end != TN_END_CRASHED) {
            tn_case_free(runs->crashes.items[i]);
            TN_REMOVE(&runs->crashes, i);
        } else {
            *crashed = true;
        }
    }
}

tn_rc tn_shrink_crashes(struct tn_search *search, struct tn_budget budget, struct tn_err *err)
{
    struct tn_cases *crashes = &search->runs->crashes;
    struct tn_case *cases[TN_MAX_CRASHES] = {0};
    struct tn_case_batch whole = {0};
    while (crashes->len > TN_MAX_CRASHES)
        tn_case_free(crashes->items[--crashes->len]);
    for (size_t i = 0; i < crashes->len; i++)
        add_crash(NULL, i, crashes->items[i], &whole);
    tn_rc rc = tn_case_pool_run(&search->lanes, &whole, err);
    for (size_t i = 0; i < whole.jobs.len; i++)
        cases[i] = whole.jobs.items[i].end == TN_END_CRASHED ? crashes->items[i] : NULL;
    struct tn_shrink_predicate predicate = {&whole, TN_SHRINK_MINIMAL, add_crash, same_crash};
    rc = rc == TN_OK ? tn_shrink_cases(search, cases, whole.jobs.len, &predicate, budget, err) : rc;
    reassign_crashes(search->runs, &whole);
    tn_case_batch_release(&whole);
    return rc;
}
