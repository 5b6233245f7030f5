/* The laws that the writer of tests has oracles for: examples, exact values and crashes. It would
 * repeat every example in other surroundings; here only one that fails at first is worth that. */
#include "check/checker.h"

#include "write/trial.h"

enum { EXAMPLES_A_BATCH = 24, SHRINKING_CALLS = 120 };

/* Drops all but the first broken example of each callable, and counts those that hold. */
static void read_example(struct tn_checker *checker, struct tn_trial *trial, const cJSON *record)
{
    const cJSON *judged = tn_json_get(record, "example");
    struct tn_law_subject *subject = &checker->subjects[trial->subject->index];
    bool broken = tn_equal(tn_json_str(judged, "verdict", NULL), "defect");
    subject->examples_late |= tn_equal(tn_json_str(record, "abandoned", NULL), "late");
    subject->examples_held +=
        !broken && (tn_json_get(judged, "check") || tn_json_get(judged, "raises"));
    trial->dropped = !broken || subject->examples_broken++ > 0;
}

static tn_rc try_once(struct tn_checker *checker, struct tn_trials *trials, struct tn_budget budget,
                      struct tn_err *err)
{
    struct tn_search *search = checker->search;
    for (size_t next = 0; next < trials->len;) {
        struct tn_case_batch batch = {0};
        for (; next < trials->len && batch.jobs.len < EXAMPLES_A_BATCH; next++) {
            struct tn_trial *trial = trials->items[next];
            if (!trial->docstring)
                continue;
            trial->dropped = trial->subject->index >= search->facts->callables.len ||
                             !checker->subjects[trial->subject->index].in_scope;
            if (trial->dropped)
                continue;
            struct tn_case *test = tn_case_copy(trial->test);
            cJSON *request = tn_case_batch_add_take(&batch, test, true, next)->request;
            tn_ask_about_example(request, trial);
            tn_limit_to_budget(search, request, budget);
        }
        tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
        for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++)
            if (batch.jobs.items[i].end != TN_END_CRASHED)
                read_example(checker, trials->items[batch.jobs.items[i].tag],
                             batch.jobs.items[i].record);
        tn_case_batch_release(&batch);
        TN_TRY(rc);
    }
    return TN_OK;
}

static bool is_chosen(const struct tn_checker *checker, const char *name)
{
    const struct tn_law *law = tn_laws_find(checker->laws, name);
    return tn_law_is_chosen(checker->laws, law->name, law->family);
}

tn_rc tn_checker_try_oracles(struct tn_checker *checker, struct tn_budget budget,
                             struct tn_err *err)
{
    struct tn_search *search = checker->search;
    struct tn_trials trials = {0};
    tn_rc rc = is_chosen(checker, "exact-value") ? tn_choose_exact(search, &trials, err) : TN_OK;
    tn_write_tests(search, &trials);
    TN_TRY(rc);
    if (!is_chosen(checker, "docstring-example") && !is_chosen(checker, "no-crash"))
        return TN_OK;
    TN_TRY(tn_shrink_crashes(search, budget, err));
    tn_choose_examples(search, &trials);
    rc = try_once(checker, &trials, budget, err);
    for (size_t i = trials.len; i-- > 0;)
        if (trials.items[i]->dropped) {
            tn_trial_free(trials.items[i]);
            TN_REMOVE(&trials, i);
        }
    struct tn_budget shrinking = {.last_call = search->stats.calls + SHRINKING_CALLS};
    rc = rc == TN_OK ? tn_shrink_examples(search, &trials, shrinking, err) : rc;
    rc = rc == TN_OK ? tn_confirm(search, &trials, err) : rc;
    if (rc == TN_OK)
        tn_write_tests(search, &trials);
    tn_trials_release(&trials);
    return rc;
}
