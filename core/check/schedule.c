/* Shares the budget among the claims: the one that has cost least goes next. */
#include "check/checker.h"

#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/model/oddity.h"
#include "cases/run/agenda.h"
#include "write/enrich.h"

#include <math.h>

enum {
    MOST_IDLE = 14,      /* tries in a row to which a law had nothing to say */
    MOST_FAULTS = 6,     /* of one claim, by their causes or because they did not show again */
    STATED_TRIES = 2000, /* of a law that a requirement states */
    MOST_WALKING_WEIGHT = 200,
    MOST_SHOWN_STATEMENTS = 3,
    TRIES_FOR_A_WITNESS = 10,
    STEADY_BATCH = 64,
    OTHER_SAMPLES = 8, /* to look at, since a class's samples are of all its methods */
};
#define BATCH_SECONDS 0.12
#define GRACE_SECONDS 0.3
#define LEAST_COST 0.001
#define STATED_WEIGHT 0.25 /* of its cost: it says what the callable is for */

static const struct tn_entry *take_sample(const struct tn_checker *checker, struct tn_claim *claim)
{
    const struct tn_law_samples *samples = tn_claim_samples(checker, claim);
    size_t next = tn_samples_next(samples, &claim->tried);
    if (next == SIZE_MAX)
        return NULL;
    tn_set_add(&claim->tried, next + 1);
    return samples->all.items[next].entry;
}

/* It has held, and would be a test, but too seldom so far, or on no case that reads well. */
static bool lacks_witness(const struct tn_checker *checker, const struct tn_claim *claim)
{
    return checker->writes_tests && claim->held &&
           (!claim->witness || claim->held < TN_LEAST_HELD) &&
           tn_json_bool(claim->law->mechanics, "tested", false);
}

/* However idle it is, a claim gets to see each path once, unless time is short. */
static bool wants_cases(const struct tn_checker *checker, const struct tn_claim *claim)
{
    const struct tn_law_samples *samples = tn_claim_samples(checker, claim);
    bool has_seen_each_path = claim->tried.len >= TN_MIN(samples->paths.len, samples->all.len);
    if (claim->waived || claim->closed ||
        (claim->is_mute && (checker->is_hurried || has_seen_each_path)) ||
        !(samples->all.len || claim->example) ||
        !checker->search->agenda->wanted[claim->callable->index])
        return false;
    if (claim->example)
        return !claim->tries;
    if (claim->law->on & TN_ON_ERROR)
        return claim->tried.len < samples->all.len;
    if (!has_seen_each_path && (!checker->is_hurried || claim->tries < 2 * checker->enough_tries))
        return true;
    if (claim->law->id)
        return claim->tries < STATED_TRIES && claim->idle < MOST_IDLE * (claim->held ? 16 : 4);
    if (lacks_witness(checker, claim) && claim->tries < checker->enough_tries + TRIES_FOR_A_WITNESS)
        return true;
    return claim->tries < checker->enough_tries && claim->idle < MOST_IDLE * (claim->held ? 4 : 1);
}

static struct tn_case *next_case(struct tn_checker *checker, struct tn_claim *claim)
{
    struct tn_search *search = checker->search;
    const struct tn_law_samples *samples = tn_claim_samples(checker, claim);
    if (claim->example)
        return tn_case_copy(claim->example);
    if (lacks_witness(checker, claim) && claim->held >= 2 && TN_CHANCE(search, 0.5)) {
        const struct tn_entry *sample = TN_PICK(search, &samples->all).entry;
        struct tn_case *test =
            sample->has_poor_argument ? tn_case_mended(search, sample) : tn_enrich(search, sample);
        if (!tn_case_is_unfit_to_run(search, test))
            return test;
        tn_case_free(test);
    }
    while (claim->held >= 2 && claim->turn < TN_SET_CHANGES && !(claim->law->on & TN_ON_ERROR)) {
        bool is_again = claim->turn > TN_FIRST_REPETITION; /* of another object */
        struct tn_case *changed =
            is_again ? NULL : tn_vary_in_turn(search, claim->nearest, claim->turn);
        for (int i = 0; !changed && claim->law->on & TN_ON_USE && i < OTHER_SAMPLES; i++)
            changed = tn_vary_in_turn(search, TN_PICK(search, &samples->all).entry, claim->turn);
        claim->turn++;
        if (changed)
            return changed;
    }
    bool as_it_is = claim->tries < 3 || claim->law->on & TN_ON_ERROR || TN_CHANCE(search, 0.55);
    const struct tn_entry *sample = as_it_is ? take_sample(checker, claim) : NULL;
    if (sample)
        return tn_case_copy(sample->test);
    const struct tn_entry *parent = claim->nearest && TN_CHANCE(search, 0.5)
                                        ? claim->nearest
                                        : TN_PICK(search, &samples->all).entry;
    struct tn_case *test = tn_vary(search, parent);
    tn_case_downsize(search, test);
    if (!tn_case_is_unfit_to_run(search, test))
        return test;
    tn_case_free(test);
    return tn_case_copy(parent->test);
}

static double usual_cost(const struct tn_claim *claim)
{
    return claim->tries ? claim->cost / (double)claim->tries : 2 * LEAST_COST;
}

/* A job's tag is the index of its claim, which has been charged its usual cost. */
static void fill_batch(struct tn_checker *checker, struct tn_case_batch *batch, size_t most)
{
    struct tn_search *search = checker->search;
    double seconds = 0;
    while (batch->jobs.len < most && (!search->timed || seconds < BATCH_SECONDS)) {
        size_t next = SIZE_MAX;
        double least = INFINITY;
        for (size_t i = 0; i < checker->claims.len; i++) {
            const struct tn_claim *claim = checker->claims.items[i];
            bool is_urgent = claim->law->id || lacks_witness(checker, claim);
            double cost = claim->cost * (is_urgent ? STATED_WEIGHT : 1 + claim->idle);
            if (cost < least && wants_cases(checker, claim)) {
                next = i;
                least = cost;
            }
        }
        if (next == SIZE_MAX)
            break;
        struct tn_claim *claim = checker->claims.items[next];
        tn_attempt_add_take(batch, claim, next_case(checker, claim), next);
        seconds += usual_cost(claim) / (double)search->case_pool.at_once;
        claim->cost += usual_cost(claim);
        claim->tries++;
    }
    search->stats.calls += (int64_t)batch->jobs.len;
}

/* One for each cause: a defect before a question, then a telling case, then the first. */
static bool keep_fault_take(struct tn_checker *checker, struct tn_fault *fault)
{
    struct tn_fault **same = NULL;
    size_t count = 0;
    TN_EACH (struct tn_fault *, each, &checker->faults) {
        count += (*each)->claim == fault->claim;
        if ((*each)->claim == fault->claim && (*each)->state != TN_FAULT_REFUTED &&
            tn_equal(tn_fault_cause(*each), tn_fault_cause(fault)))
            same = each;
    }
    bool is_bug = tn_fault_is_bug(fault);
    bool better = same && (*same)->state == TN_FAULT_NEW &&
                  2 * is_bug + tn_fault_is_telling(fault) >
                      2 * tn_fault_is_bug(*same) + tn_fault_is_telling(*same);
    bool enough = tn_fault_is_telling(fault) || fault->claim->tries >= TN_TRIES_FOR_A_TELLING_CASE;
    bool settles = (is_bug && !*tn_fault_cause(fault)) || fault->claim->law->id;
    fault->claim->closed |= count >= MOST_FAULTS || (settles && enough);
    if (better) {
        tn_fault_free(*same);
        *same = fault;
    } else if (same) {
        tn_fault_free(fault);
    } else {
        TN_PUSH(&checker->faults, fault);
    }
    return is_bug && (better || !same);
}

/* A law that holds is worth a test only if that is short and public, and needs no helper longer
 * than itself.
 */
static bool reads_well(const struct tn_case *test, const char *code)
{
    for (const char *at = code; (at = strstr(at, "._")); at++)
        if (at[2] != '_')
            return false;
    return test->statements.len <= MOST_SHOWN_STATEMENTS && !tn_case_detours(test) &&
           !tn_case_oddities(test) && !tn_case_blanks(test) &&
           !tn_has_any_word(code, "assert_same leaves");
}

static void note_held(struct tn_claim *claim, const cJSON *outcome, struct tn_entry *entry)
{
    claim->held++;
    double nearness = tn_json_double(outcome, "nearness", 0);
    /* A stated law may apply to few cases, so its variations walk on from those that held. */
    bool walks = claim->law->id && claim->held % 3 == 0 && entry->weight < MOST_WALKING_WEIGHT;
    if (!claim->nearest || nearness > claim->nearness || walks) {
        tn_entry_assign(&claim->nearest, entry);
        claim->nearness = nearness;
    }
    size_t len = strlen(tn_json_str(outcome, "code", ""));
    if (tn_json_bool(outcome, "telling", false) && tn_run_was_harmless(entry->record) &&
        (entry->grading.grade == TN_GRADE_VALID || claim->law->any_input) &&
        (claim->law->is_own || reads_well(entry->test, tn_json_str(outcome, "code", ""))) &&
        (!claim->witness || len < strlen(tn_json_str(claim->witness, "code", "")))) {
        cJSON_Delete(claim->witness);
        claim->witness = cJSON_Duplicate(outcome, true);
    }
}

/* True if it shows a new defect. */
static bool absorb(struct tn_checker *checker, struct tn_job *job)
{
    struct tn_search *search = checker->search;
    struct tn_claim *claim = checker->claims.items[job->tag];
    if (tn_equal(tn_json_str(job->record, "abandoned", NULL), "late")) {
        claim->cost -= usual_cost(claim);
        claim->tries--;
        return false;
    }
    if (search->timed)
        claim->cost += tn_json_double(job->record, "seconds", 1) + LEAST_COST - usual_cost(claim);
    claim->cost = TN_MAX(claim->cost, LEAST_COST * (double)claim->tries);
    struct tn_fault *fault = tn_fault_read(checker, claim, job->test, job->record);
    if (!job->record || tn_json_get(job->record, "abandoned")) {
        tn_set_string(&claim->reason, job->what ? job->what : "it takes too long");
        claim->idle += 3;
    }
    /* A crash counts as the case's own only if it crashes by itself too. */
    if (job->end == TN_END_CRASHED) {
        TN_PUSH(&search->corpus->queue, tn_case_copy(job->test));
        return false;
    }
    struct tn_entry *entry = tn_entry_new_weighed(search, job);
    const cJSON *outcome = entry ? tn_json_get(entry->record, "law") : NULL;
    if (claim->example)
        tn_claims_weigh_reference(checker, claim, outcome);
    if (tn_equal(tn_json_str(outcome, "outcome", NULL), "held")) {
        note_held(claim, outcome, entry);
        claim->idle = 0;
    } else if (outcome) {
        claim->idle++;
        if (tn_json_str(outcome, "reason", NULL))
            tn_set_string(&claim->reason, tn_json_str(outcome, "reason", NULL));
    }
    if (entry)
        tn_samples_offer(checker, entry);
    tn_entry_assign(&entry, NULL);
    return fault && keep_fault_take(checker, fault);
}

tn_rc tn_checker_try(struct tn_checker *checker, struct tn_budget budget, bool *sated,
                     struct tn_err *err)
{
    struct tn_search *search = checker->search;
    bool found = false;
    *sated = false;
    while (!found && !*sated && !tn_budget_spent(search, budget)) {
        struct tn_case_batch batch = {0};
        int64_t left = budget.last_call ? budget.last_call - search->stats.calls : INT32_MAX;
        fill_batch(checker, &batch, (size_t)TN_MIN(left, STEADY_BATCH * (search->timed ? 4 : 1)));
        *sated = !batch.jobs.len;
        TN_EACH (struct tn_job, job, &batch.jobs)
            tn_limit_to_budget(search, job->request,
                               (struct tn_budget){budget.deadline + GRACE_SECONDS});
        tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
        for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++)
            found |= absorb(checker, &batch.jobs.items[i]);
        tn_case_batch_release(&batch);
        TN_TRY(rc);
    }
    return TN_OK;
}
