/* One case may reach the goals of several calls. A test of it would be about several things, so an
 * earlier call that the last one does not need becomes a test of its own. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/run/agenda.h"

enum { ROUNDS = 4 };

static bool is_used(const struct tn_case *test, size_t index)
{
    TN_EACH (char *const, name, &test->statements.items[index].binds)
        if (tn_case_used_after(test, index, *name))
            return true;
    return false;
}

static bool may_part(const struct tn_search *search, const struct tn_trial *trial, size_t index)
{
    const struct tn_statement *statement = &trial->test->statements.items[index];
    const struct tn_callable *callee = statement->value->callee;
    if (!callee || !callee->line || tn_callable_is_lazy(callee) ||
        statement->kind == TN_STATEMENT_ENTER || !search->agenda->wanted[callee->index])
        return false;
    bool has_goal = false;
    TN_EACH (const int, goal, &trial->goals)
        has_goal |= search->source->goals.items[*goal].callable == callee;
    return !is_used(trial->test, index) ||
           (has_goal && callee != trial->subject && callee->kind != TN_CALLABLE_CLASS);
}

/* Two jobs for each such call: the case up to it, and the case without it. A call whose result is
 * used stays, but once it has no goal there, the shrinker may find a way around it. */
static void add_jobs(const struct tn_search *search, struct tn_case_batch *batch,
                     const struct tn_trial *trial, size_t tag)
{
    for (size_t i = trial->test->statements.len - 1; i-- > 0;) {
        if (!may_part(search, trial, i))
            continue;
        struct tn_case *start = tn_case_copy(trial->test), *rest = tn_case_copy(trial->test);
        tn_case_truncate(start, i + 1);
        tn_case_last(start)->example = 0;
        if (!is_used(rest, i))
            tn_case_remove(rest, i);
        tn_case_batch_add_take(batch, start, false, tag);
        tn_case_batch_add_take(batch, rest, false, tag);
    }
}

static bool are_enough(const struct tn_trial *trial, const struct tn_entry *start,
                       const struct tn_entry *rest)
{
    const struct tn_entry *origin = trial->origin;
    if (!start || !rest || start->error || start->tier > origin->tier ||
        rest->tier > origin->tier || !rest->hits.len ||
        tn_case_subject(rest->test) != trial->subject ||
        !tn_equal(tn_json_str(rest->error, "type", ""), tn_json_str(origin->error, "type", "")))
        return false;
    TN_EACH (const int, goal, &trial->goals)
        if (!tn_entry_reaches(start, *goal) && !tn_entry_reaches(rest, *goal))
            return false;
    return true;
}

/* One that reaches it anyway, as a test of the same callable. */
static struct tn_trial *find_taker(const struct tn_trials *trials, const struct tn_trial *giver,
                                   const struct tn_callable *subject, int goal)
{
    TN_EACH (struct tn_trial *const, trial, trials)
        if (*trial != giver && (*trial)->subject == subject && !(*trial)->origin->error &&
            tn_entry_reaches((*trial)->origin, goal))
            return *trial;
    return NULL;
}

static void part(const struct tn_source *source, struct tn_trials *trials, struct tn_trial *trial,
                 struct tn_entry *start, struct tn_entry *rest)
{
    const struct tn_callable *subject = tn_case_subject(start->test);
    for (size_t i = trial->goals.len; i-- > 0;) {
        int goal = trial->goals.items[i];
        bool is_earlier = subject != trial->subject &&
                          source->goals.items[goal].callable == subject &&
                          tn_entry_reaches(start, goal);
        if (!is_earlier && tn_entry_reaches(rest, goal))
            continue;
        struct tn_trial *taker = find_taker(trials, trial, subject, goal);
        if (!taker) {
            taker = tn_trial_add_take(trials, tn_case_copy(start->test), subject);
            tn_entry_assign(&taker->origin, start);
        }
        TN_PUSH(&taker->goals, goal);
        TN_REMOVE(&trial->goals, i);
    }
    tn_case_free(trial->test);
    trial->test = tn_case_copy(rest->test);
    tn_entry_assign(&trial->origin, rest);
}

tn_rc tn_separate_calls(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    struct tn_set whole = {0}; /* the trials that have no call to give up */
    tn_rc rc = TN_OK;
    for (int round = 0; rc == TN_OK && round < ROUNDS && whole.len < trials->len; round++) {
        struct tn_case_batch batch = {0};
        size_t count = trials->len, parted = SIZE_MAX;
        for (size_t i = 0; i < count; i++)
            if (!tn_set_has(&whole, i))
                add_jobs(search, &batch, trials->items[i], i);
        search->stats.calls += (int64_t)batch.jobs.len;
        rc = tn_case_pool_run(&search->case_pool, &batch, err);
        struct tn_set changed = {0};
        for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i += 2) {
            size_t tag = batch.jobs.items[i].tag;
            struct tn_entry *start = tn_entry_new_weighed(search, &batch.jobs.items[i]);
            struct tn_entry *rest = tn_entry_new_weighed(search, &batch.jobs.items[i + 1]);
            if (tag != parted && are_enough(trials->items[tag], start, rest)) {
                part(search->source, trials, trials->items[tag], start, rest);
                tn_set_add(&changed, parted = tag);
            }
            tn_entry_assign(&start, NULL);
            tn_entry_assign(&rest, NULL);
        }
        for (size_t i = 0; i < count; i++)
            if (!tn_set_has(&changed, i))
                tn_set_add(&whole, i);
        tn_set_release(&changed);
        tn_case_batch_release(&batch);
    }
    tn_set_release(&whole);
    return rc;
}
