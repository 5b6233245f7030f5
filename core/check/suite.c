#include "check/suite.h"

#include "check/checker.h"
#include "suite/run/subject.h"
#include "write/trial.h"

/* On top of a round's budget, so that laws take nothing from coverage. */
#define SHARE_OF_A_ROUND 0.2
enum { LEAST_CALLS = 150, TRIES_OF_A_CLAIM = 30, LEAST_HELD = 3 };

struct tn_law_tests {
    struct tn_laws laws;
    struct tn_checker *checker;
    struct tn_rng rng;     /* its own, so that the other tests are the same with laws and without */
    struct tn_set written; /* the addresses of claims and faults */
};

static struct tn_trial *add_trial(struct tn_trials *trials, const struct tn_claim *claim,
                                  const struct tn_callable *subject, const cJSON *outcome)
{
    struct tn_case *test = tn_case_new();
    tn_case_insert_take(test, 0, TN_STATEMENT_PLAIN, NULL,
                        tn_node_new(TN_NODE_CODE, tn_json_str(outcome, "code", "")));
    struct tn_trial *trial = tn_trial_add_take(trials, test, subject);
    trial->topic = tn_replace(claim->law->name, "-", "_");
    trial->specified_by = "property";
    trial->is_property = true;
    return trial;
}

static void add_fault(const struct tn_checker *checker, const struct tn_fault *fault,
                      struct tn_trials *trials)
{
    const cJSON *outcome = fault->outcome;
    const struct tn_claim *claim = fault->claim;
    struct tn_trial *trial = add_trial(trials, claim, fault->blamed, outcome);
    trial->suspicion = tn_suspicion_new_take(
        claim->law->name, fault->verdict, fault->promised_by, tn_json_str(outcome, "got", ""),
        tn_json_str(outcome, "expected", ""), tn_strdup(tn_json_str(outcome, "claim", "")));
    trial->suspicion->input = tn_strdup(tn_json_str(outcome, "input", ""));
    size_t module =
        strlen(checker->subjects[claim->callable->index].api) - strlen(claim->callable->name);
    trial->suspicion->subject = tn_strdup(fault->api + module);
    trial->doubts_its_path = !tn_json_bool(claim->law->mechanics, "spares_values", false);
    TN_JSON_EACH (hit, trial->doubts_its_path ? tn_json_get(outcome, "hits") : NULL)
        if ((size_t)hit->valueint < checker->search->source->goals.len)
            TN_PUSH(&trial->hits, hit->valueint);
}

static bool is_in_doubt(const struct tn_checker *checker, const struct tn_claim *claim)
{
    TN_EACH (struct tn_fault *const, fault, &checker->faults)
        if ((*fault)->claim->callable == claim->callable &&
            tn_equal((*fault)->claim->law->root, claim->law->root))
            return true;
    return false;
}

static void write_tests(struct tn_law_tests *tests)
{
    const struct tn_checker *checker = tests->checker;
    struct tn_trials trials = {0};
    TN_EACH (struct tn_fault *const, each, &checker->faults) {
        const struct tn_fault *fault = *each;
        if (fault->state == TN_FAULT_CONFIRMED && fault->is_harmless &&
            (fault->is_valid || tn_fault_is_bug(fault)) &&
            tn_set_add(&tests->written, (uintptr_t)fault))
            add_fault(checker, fault, &trials);
    }
    TN_EACH (struct tn_claim *const, each, &checker->claims) {
        const struct tn_claim *claim = *each;
        bool worth = claim->law->is_own || tn_json_bool(claim->law->mechanics, "tested", false);
        if (worth && claim->witness && claim->held >= LEAST_HELD && !is_in_doubt(checker, claim) &&
            tn_set_add(&tests->written, (uintptr_t)claim))
            add_trial(&trials, claim, claim->callable, claim->witness);
    }
    tn_write_tests(checker->search, &trials);
}

static void see(void *self, struct tn_entry *entry)
{
    struct tn_law_tests *tests = self;
    struct tn_search *search = tests->checker->search;
    struct tn_rng others = search->rng;
    search->rng = tests->rng;
    tn_samples_offer(tests->checker, entry);
    tests->rng = search->rng;
    search->rng = others;
}

static tn_rc add_tests(void *self, const struct tn_search_round *round, struct tn_err *err)
{
    struct tn_law_tests *tests = self;
    struct tn_search *search = tests->checker->search;
    struct tn_rng others = search->rng;
    int64_t calls = search->stats.calls;
    int64_t more = TN_MAX(LEAST_CALLS, (int64_t)(SHARE_OF_A_ROUND * (double)round->max_calls));
    struct tn_budget budget = {tn_host_now(search->spec.host) + SHARE_OF_A_ROUND * round->seconds,
                               round->max_calls ? calls + more : 0};
    search->rng = tests->rng;
    tn_rc rc = TN_OK;
    for (bool sated = false; rc == TN_OK && !sated && !tn_budget_spent(search, budget);)
        rc = tn_checker_try(tests->checker, budget, &sated, err);
    rc = rc == TN_OK ? tn_checker_settle(tests->checker, true, err) : rc;
    tests->rng = search->rng;
    search->rng = others;
    search->stats.calls = calls;
    if (rc == TN_OK)
        write_tests(tests);
    return rc;
}

tn_rc tn_law_tests_new(struct tn_search *search, const struct tn_subject *subject,
                       struct tn_law_tests **out, struct tn_err *err)
{
    struct tn_law_tests *tests = TN_NEW(struct tn_law_tests);
    tests->rng = (struct tn_rng){search->spec.seed + 1};
    tn_rc rc = tn_laws_load(&tests->laws, tn_subject_config(subject), err);
    rc = rc == TN_OK ? tn_checker_new(search, subject, &tests->laws, &tests->checker, err) : rc;
    if (rc != TN_OK) {
        tn_law_tests_free(tests);
        return rc;
    }
    tests->checker->enough_tries = TRIES_OF_A_CLAIM;
    search->observer = (struct tn_case_observer){tests, see, add_tests};
    *out = tests;
    return TN_OK;
}

void tn_law_tests_free(struct tn_law_tests *tests)
{
    if (!tests)
        return;
    tn_checker_free(tests->checker);
    tn_laws_release(&tests->laws);
    tn_set_release(&tests->written);
    free(tests);
}
