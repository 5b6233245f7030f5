/* What the shrinker must keep of a case that is to become a test: its goals, its broken check, or
 * its crash. */
#include "write/trial.h"

#include "cases/model/oddity.h"
#include "cases/run/agenda.h"
#include "cases/shrink/shrink.h"
#include "write/enrich.h"
#include "write/writer.h"

enum { CALLS_A_FAULT = 120 };

bool tn_run_serves(const struct tn_search *search, const struct tn_trial *trial,
                   const struct tn_entry *run)
{
    if (!run || run->tier > trial->origin->tier || !run->error != !trial->origin->error ||
        (run->bulky && !trial->origin->bulky))
        return false;
    TN_EACH (int, goal, &trial->goals)
        if (!tn_entry_reaches(run, *goal))
            return false;
    const struct tn_callable *subject = tn_case_subject(run->test);
    if (subject == trial->subject)
        return true;
    if (!trial->goals.len || !subject)
        return false;
    /* Where another call reaches its goals, the test becomes one of that call. */
    return subject == tn_case_subject(trial->test) ||
           (!trial->richness && search->agenda->wanted[subject->index] &&
            tn_case_detours(trial->test));
}

/* A statement that makes no difference may go, whatever it seemed to add. */
static bool stays_rich(const struct tn_source *source, struct tn_trial *trial,
                       const struct tn_entry *run)
{
    int richness = trial->richness ? tn_richness(source, run, trial->subject) : 0;
    if (richness && run->test->statements.len < trial->test->statements.len &&
        tn_results_are_equal(run->record, trial->origin->record))
        trial->richness = TN_MIN(trial->richness, richness);
    return richness >= trial->richness;
}

struct trial_goals {
    const struct tn_search *search;
    const struct tn_trials *trials;
};

static tn_rc same_goals(void *context, struct tn_shrink_attempt *attempts, size_t count,
                        struct tn_err *err)
{
    const struct trial_goals *shrinking = context;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        struct tn_trial *trial = shrinking->trials->items[attempts[i].index];
        attempts[i].holds = attempts[i].holds &&
                            tn_run_serves(shrinking->search, trial, attempts[i].run) &&
                            stays_rich(shrinking->search->source, trial, attempts[i].run);
    }
    return TN_OK;
}

static void add_observed(void *context, size_t index, const struct tn_case *test,
                         struct tn_case_batch *batch)
{
    (void)context;
    tn_observe_later(batch, test, index);
}

static void add_as_needed(void *context, size_t index, const struct tn_case *test,
                          struct tn_case_batch *batch)
{
    const struct trial_goals *shrinking = context;
    if (shrinking->trials->items[index]->richness)
        tn_observe_later(batch, test, index);
    else
        tn_case_batch_add_take(batch, tn_case_copy(test), false, index);
}

static tn_rc same_goals_plainly(void *context, struct tn_shrink_attempt *attempts, size_t count,
                                struct tn_err *err)
{
    const struct trial_goals *shrinking = context;
    for (size_t i = 0; i < count; i++)
        attempts[i].holds &=
            attempts[i].run && !tn_result_is_unreadable(attempts[i].run->record) &&
            tn_case_oddities(attempts[i].run->test) <=
                tn_case_oddities(shrinking->trials->items[attempts[i].index]->test);
    return same_goals(context, attempts, count, err);
}

tn_rc tn_shrink_trials(struct tn_search *search, struct tn_trials *trials, bool finally,
                       struct tn_budget budget, struct tn_err *err)
{
    struct tn_case **cases = tn_alloc(trials->len, sizeof *cases);
    for (size_t i = 0; i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        bool is_new = !finally || trial->richness || tn_case_shared(trial->test);
        cases[i] = trial->origin && is_new ? trial->test : NULL;
    }
    struct trial_goals shrinking = {search, trials};
    struct tn_shrink_predicate predicate = {&shrinking, TN_SHRINK_TIDY, add_as_needed, same_goals};
    tn_rc rc = tn_shrink_cases(search, cases, trials->len, &predicate, budget, err);
    for (size_t i = 0; i < trials->len; i++) {
        if (cases[i] && tn_case_subject(cases[i]))
            trials->items[i]->subject = tn_case_subject(cases[i]);
        const struct tn_entry *origin = trials->items[i]->origin;
        cases[i] = finally && origin && !origin->error ? trials->items[i]->test : NULL;
    }
    predicate = (struct tn_shrink_predicate){&shrinking, TN_SHRINK_TELLING, add_observed,
                                             same_goals_plainly};
    rc = rc == TN_OK ? tn_shrink_cases(search, cases, trials->len, &predicate, budget, err) : rc;
    free(cases);
    return rc;
}

struct examples {
    const struct tn_trials *trials;
    struct tn_case_batch whole; /* a job for each trial, as its author wrote it */
};

static void add_judged(void *context, size_t index, const struct tn_case *test,
                       struct tn_case_batch *batch)
{
    const struct examples *examples = context;
    struct tn_job *job = tn_case_batch_add_take(batch, tn_case_copy(test), true, index);
    tn_ask_about_example(job->request, examples->trials->items[index]);
}

static tn_rc same_judgement(void *context, struct tn_shrink_attempt *attempts, size_t count,
                            struct tn_err *err)
{
    const struct examples *examples = context;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        const cJSON *whole =
            tn_json_get(examples->whole.jobs.items[attempts[i].index].record, "example");
        const struct tn_entry *run = attempts[i].run;
        attempts[i].holds &= run && run->hits.len && whole &&
                             cJSON_Compare(whole, tn_json_get(run->record, "example"), true);
    }
    return TN_OK;
}

tn_rc tn_shrink_examples(struct tn_search *search, const struct tn_trials *trials,
                         struct tn_budget budget, struct tn_err *err)
{
    struct tn_trials long_ones = {0};
    TN_VEC(struct tn_case *) cases = {0};
    struct examples examples = {&long_ones};
    TN_EACH (struct tn_trial *const, trial, trials)
        if ((*trial)->docstring && (*trial)->test->statements.len > 2) {
            tn_example_keep_actions(*trial);
            TN_PUSH(&long_ones, *trial);
            TN_PUSH(&cases, (*trial)->test);
            add_judged(&examples, cases.len - 1, (*trial)->test, &examples.whole);
        }
    tn_rc rc = tn_case_pool_run(&search->case_pool, &examples.whole, err);
    struct tn_shrink_predicate predicate = {&examples, TN_SHRINK_EXAMPLE, add_judged,
                                            same_judgement};
    rc =
        rc == TN_OK ? tn_shrink_cases(search, cases.items, cases.len, &predicate, budget, err) : rc;
    tn_case_batch_release(&examples.whole);
    TN_VEC_RELEASE(&cases);
    TN_VEC_RELEASE(&long_ones);
    return rc;
}

struct broken {
    struct tn_search *search;
    const struct tn_trials *trials;
};

/* The check is made anew, since its text names the arguments. */
static void add_checked(void *context, size_t index, const struct tn_case *test,
                        struct tn_case_batch *batch)
{
    const struct broken *broken = context;
    const struct tn_trial *whole = broken->trials->items[index];
    struct tn_trials held = {0};
    struct tn_trial *trial = tn_trial_add_take(&held, tn_case_copy(test), whole->subject);
    tn_case_polish(broken->search, trial->test);
    broken->search->writer->has_property[trial->subject->index] = false;
    tn_specify(broken->search, trial);
    for (size_t i = trial->checks.len; i-- > 0;) {
        const struct tn_check *check = &trial->checks.items[i];
        const char *promise = whole->suspicion->promised_by;
        if (!tn_equal(check->law, whole->suspicion->law) ||
            (*promise && !tn_equal(check->right, promise)))
            tn_checks_remove(&trial->checks, i);
    }
    tn_ask_for_outcomes(
        tn_case_batch_add_take(batch, tn_case_copy(trial->test), true, index)->request,
        &trial->checks);
    tn_trials_release(&held);
}

static tn_rc same_broken_check(void *context, struct tn_shrink_attempt *attempts, size_t count,
                               struct tn_err *err)
{
    (void)context;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        const struct tn_entry *run = attempts[i].run;
        const cJSON *record = run && run->tier < TN_TIER_UNFIT && !run->error ? run->record : NULL;
        attempts[i].holds &= tn_check_outcome(&record, 1, 0) == TN_CHECK_BROKEN;
    }
    return TN_OK;
}

tn_rc tn_shrink_broken(struct tn_search *search, const struct tn_trials *trials,
                       struct tn_trials *smaller, struct tn_err *err)
{
    struct broken broken = {search, trials};
    struct tn_case **cases = tn_alloc(trials->len, sizeof *cases);
    for (size_t i = 0; i < trials->len; i++)
        cases[i] = tn_trial_add_take(smaller, tn_case_copy(trials->items[i]->test),
                                     trials->items[i]->subject)
                       ->test;
    struct tn_shrink_predicate predicate = {&broken, TN_SHRINK_MINIMAL, add_checked,
                                            same_broken_check};
    struct tn_budget budget = {.last_call =
                                   search->stats.calls + CALLS_A_FAULT * (int64_t)trials->len};
    tn_rc rc = tn_shrink_cases(search, cases, trials->len, &predicate, budget, err);
    TN_EACH (struct tn_trial *, trial, smaller)
        search->writer->has_property[(*trial)->subject->index] = false;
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

/* A case that crashes while it makes its arguments says nothing of the target. */
static tn_rc excuse_arguments(struct tn_search *search, struct tn_case *const *cases,
                              struct tn_case_batch *whole, struct tn_err *err)
{
    struct tn_case_batch starts = {0};
    for (size_t i = 0; i < whole->jobs.len; i++) {
        if (!cases[i] || cases[i]->statements.len < 2)
            continue;
        struct tn_case *start = tn_case_copy(cases[i]);
        tn_case_truncate(start, start->statements.len - 1);
        if (!tn_case_subject(start))
            add_crash(NULL, i, start, &starts);
        tn_case_free(start);
    }
    tn_rc rc = tn_case_pool_run(&search->case_pool, &starts, err);
    TN_EACH (struct tn_job, job, &starts.jobs)
        if (job->end == TN_END_CRASHED)
            whole->jobs.items[job->tag].end = TN_END_RETURNED;
    tn_case_batch_release(&starts);
    return rc;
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
    tn_rc rc = tn_case_pool_run(&search->case_pool, &whole, err);
    for (size_t i = 0; i < whole.jobs.len; i++)
        cases[i] = whole.jobs.items[i].end == TN_END_CRASHED ? crashes->items[i] : NULL;
    struct tn_shrink_predicate predicate = {&whole, TN_SHRINK_MINIMAL, add_crash, same_crash};
    rc = rc == TN_OK ? tn_shrink_cases(search, cases, whole.jobs.len, &predicate, budget, err) : rc;
    rc = rc == TN_OK ? excuse_arguments(search, cases, &whole, err) : rc;
    reassign_crashes(search->runs, &whole);
    tn_case_batch_release(&whole);
    return rc;
}
