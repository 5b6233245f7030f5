/* A callable's first test should show what it is for. The shortest call that covers it often works
 * on one item, or gives a zero, as most wrong code would too. So a richer one is looked for. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/model/oddity.h"
#include "write/enrich.h"

enum { ROUNDS = 4, CANDIDATES = 10 };
#define MOST_SECONDS 3.0

struct quest {
    bool open;
    struct tn_entry *best; /* observed; NULL until the trial's own case has run */
    int richness;
    bool improved;
};

static bool is_fit(const struct tn_trial *trial, const struct tn_entry *run)
{
    struct tn_grading least = trial->origin->grading;
    if (tn_case_blanks(trial->origin->test)) /* it may be valid only for want of arguments */
        least.grade = TN_MAX(least.grade, TN_GRADE_UNKNOWN);
    return !run->error && run->tier <= trial->origin->tier && !run->bulky &&
           (tn_callable_is_lazy(trial->subject)
                ? tn_case_subject(run->test)
                : tn_case_last(run->test)->value->callee) == trial->subject &&
           run->hits.len && !tn_case_detours(run->test) &&
           tn_grading_is_no_worse(run->grading, least) && !tn_result_is_unreadable(run->record);
}

static int flaws_of(const struct tn_entry *run)
{
    return tn_case_oddities(run->test) + tn_case_blanks(run->test) + run->has_poor_argument;
}

static void offer(struct tn_search *search, const struct tn_trial *trial, struct quest *quest,
                  struct tn_entry *run)
{
    int richness = tn_richness(search->source, run, trial->subject);
    if (quest->best && (!is_fit(trial, run) || richness <= quest->richness ||
                        (tn_results_are_equal(run->record, quest->best->record) &&
                         flaws_of(run) >= flaws_of(quest->best))))
        return;
    quest->improved = quest->best != NULL;
    quest->richness = richness;
    tn_entry_assign(&quest->best, run);
}

/* Round 0 runs the open trials twice as they are; later ones try changes of the best so far. */
static tn_rc run_round(struct tn_search *search, const struct tn_trials *trials,
                       struct quest *quests, int round, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < trials->len; i++) {
        const struct quest *quest = &quests[i];
        for (int again = 0; again < 2 && !round && quest->open; again++)
            tn_observe_later(&batch, trials->items[i]->test, i);
        bool passes = round && quest->open && quest->best && !quest->best->error;
        size_t count = !passes                                   ? 0
                       : tn_result_is_blank(quest->best->record) ? 2 * CANDIDATES
                       : tn_can_enrich(quest->best->test) || quest->best->has_poor_argument
                           ? CANDIDATES
                           : 0;
        for (size_t j = 0; j < count; j++) {
            struct tn_case *test = tn_enrich(search, quest->best);
            if (!tn_case_is_unfit_to_run(search, test))
                tn_observe_later(&batch, test, i);
            tn_case_free(test);
        }
    }
    search->stats.calls += (int64_t)batch.jobs.len;
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        size_t index = batch.jobs.items[i].tag;
        struct tn_entry *run = tn_entry_new_weighed(search, &batch.jobs.items[i]);
        struct quest *quest = &quests[index];
        /* Where each run gives another result, any change would seem to make a difference. */
        if (run && !round && quest->best)
            quest->open = tn_results_are_equal(run->record, quest->best->record);
        else if (run)
            offer(search, trials->items[index], quest, run);
        tn_entry_assign(&run, NULL);
    }
    tn_case_batch_release(&batch);
    return rc;
}

/* Takes those of another trial's goals that it reaches, but for boundaries, which deserve a test of
 * their own. True if that leaves the other one nothing. */
static bool take_goals(const struct tn_source *source, struct tn_trial *trial,
                       struct tn_trial *other)
{
    size_t before = other->goals.len;
    for (size_t i = before; i-- > 0;) {
        int goal = other->goals.items[i];
        if (source->goals.items[goal].kind != TN_GOAL_COMPARE &&
            tn_entry_reaches(trial->origin, goal)) {
            TN_PUSH(&trial->goals, goal);
            TN_REMOVE(&other->goals, i);
        }
    }
    return !other->goals.len;
}

static void add_better(const struct tn_source *source, struct tn_trials *trials,
                       const struct tn_callable *subject, const struct quest *quest)
{
    struct tn_trial *trial = tn_trial_add_take(trials, tn_case_copy(quest->best->test), subject);
    tn_entry_assign(&trial->origin, quest->best);
    tn_case_last(trial->test)->example = 0;
    trial->richness = quest->richness;
    for (size_t i = 0; i + 1 < trials->len; i++) {
        struct tn_trial *other = trials->items[i];
        if (other->subject == subject && other->origin && !other->origin->error) {
            other->richness = 0;
            other->dropped = take_goals(source, trial, other);
        }
    }
}

static void keep_as_rich(struct tn_trial *trial, const struct quest *quest)
{
    bool is_worth_keeping = quest->best && !quest->improved &&
                            !tn_result_is_blank(quest->best->record) &&
                            !tn_case_detours(quest->best->test);
    trial->richness = is_worth_keeping ? quest->richness : 0;
    if (trial->richness)
        tn_entry_assign(&trial->origin, quest->best); /* the same case, with its values */
}

tn_rc tn_improve_typical(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    size_t count = trials->len;
    struct quest *quests = tn_alloc(count, sizeof *quests);
    for (size_t i = 0; i < count; i++)
        quests[i].open = trials->items[i]->origin && !trials->items[i]->origin->error &&
                         tn_trial_is_typical(search->source, trials->items[i]);
    double deadline = tn_host_now(search->spec.host) + MOST_SECONDS;
    tn_rc rc = TN_OK;
    for (int round = 0; rc == TN_OK && round <= ROUNDS; round++)
        if (round < 2 || !search->timed || tn_host_now(search->spec.host) < deadline)
            rc = run_round(search, trials, quests, round, err);
    for (size_t i = 0; i < count; i++) {
        struct tn_trial *trial = trials->items[i];
        if (rc == TN_OK && quests[i].improved && !trial->dropped)
            add_better(search->source, trials, trial->subject, &quests[i]);
        else
            keep_as_rich(trial, &quests[i]);
        tn_entry_assign(&quests[i].best, NULL);
    }
    for (size_t i = trials->len; i-- > 0;)
        if (trials->items[i]->dropped) {
            tn_trial_free(trials->items[i]);
            TN_REMOVE(trials, i);
        }
    free(quests);
    return rc;
}
