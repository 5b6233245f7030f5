#include "check/suite.h"

#include "check/checker.h"
#include "config/config.h"
#include "suite/run/subject.h"
#include "write/naming.h"
#include "write/writer.h"

/* On top of a round's budget, so that laws take nothing from coverage. */
#define SHARE_OF_A_ROUND 0.2
#define SHARE_WITH_STATED_LAWS 0.8
enum {
    LEAST_CALLS = 150,
    FIRST_TRIES_OF_A_CLAIM = 6, /* the others are for as long as the round has patience */
    TRIES_OF_A_CLAIM = 30,
    MOST_MODEL_EXAMPLES = 3,
    MOST_TOPIC_BYTES = 40
};

struct tn_law_tests {
    struct tn_laws laws;
    struct tn_checker *checker;
    struct tn_rng rng;     /* its own, so that the other tests are the same with laws and without */
    struct tn_set written; /* the addresses of claims and faults */
    struct tn_set doubted; /* those of faults */
};

/* The words of its requirement where they are few, else the law's name. The caller frees. */
static char *topic_of(const struct tn_law *law)
{
    struct tn_buf words = {0};
    tn_put_words(&words, law->topic ? law->topic : "");
    if (!words.len || words.len > MOST_TOPIC_BYTES) {
        tn_buf_clear(&words);
        tn_put_words(&words, law->example && !law->is_models ? "required example" : law->name);
    }
    return tn_buf_detach(&words);
}

static const char *source_of(const struct tn_law *law)
{
    return law->is_models ? "model" : law->id ? "requirement" : "property";
}

static struct tn_trial *add_trial(struct tn_trials *trials, const struct tn_claim *claim,
                                  const struct tn_callable *subject, const cJSON *outcome)
{
    struct tn_case *test = tn_case_new();
    tn_case_insert_take(test, 0, TN_STATEMENT_PLAIN, NULL,
                        tn_node_new(TN_NODE_CODE, tn_json_str(outcome, "code", "")));
    struct tn_trial *trial = tn_trial_add_take(trials, test, subject);
    trial->topic = topic_of(claim->law);
    trial->specified_by = source_of(claim->law);
    if (claim->law->id)
        tn_strvec_push(&trial->requirements, claim->law->id);
    trial->is_property = true;
    return trial;
}

/* A claim of the model's that nothing supports puts no result in doubt but its own. */
static bool doubts_its_path(const struct tn_fault *fault)
{
    const struct tn_claim *claim = fault->claim;
    if (claim->law->is_models)
        return tn_fault_is_bug(fault) || claim->seconded || claim->held;
    return !tn_json_bool(claim->law->mechanics, "spares_values", false);
}

static struct tn_trial *add_fault(const struct tn_checker *checker, const struct tn_fault *fault,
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
    trial->doubts_its_path = doubts_its_path(fault);
    TN_JSON_EACH (hit, trial->doubts_its_path ? tn_json_get(outcome, "hits") : NULL)
        if ((size_t)hit->valueint < checker->search->source->goals.len)
            TN_PUSH(&trial->hits, hit->valueint);
    return trial;
}

/* Also for a fault that gets no test, because another has its cause. */
static void withhold_its_result(const struct tn_checker *checker, const struct tn_fault *fault)
{
    struct tn_trial *doubt = add_fault(checker, fault, &checker->search->writer->doubts);
    tn_case_free(doubt->test);
    doubt->test = tn_case_copy(fault->test);
    tn_case_polish(checker->search, doubt->test);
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
            (fault->is_valid || tn_fault_is_bug(fault) || fault->claim->law->id) &&
            tn_set_add(&tests->written, (uintptr_t)fault))
            add_fault(checker, fault, &trials);
        if (fault->claim->law->id && fault->state != TN_FAULT_REFUTED &&
            tn_set_add(&tests->doubted, (uintptr_t)fault))
            withhold_its_result(checker, fault);
    }
    TN_EACH (struct tn_claim *const, each, &checker->claims) {
        const struct tn_claim *claim = *each;
        bool worth = claim->law->is_own || tn_json_bool(claim->law->mechanics, "tested", false);
        worth &= !claim->example && !tn_equal(claim->law->name, "model-reference");
        if (worth && claim->witness && claim->held >= TN_LEAST_HELD &&
            !is_in_doubt(checker, claim) && tn_set_add(&tests->written, (uintptr_t)claim))
            add_trial(&trials, claim, claim->callable, claim->witness);
    }
    tn_write_tests(checker->search, &trials);
}

/* An example that held is written as any other call is, and its value is then specified. */
static tn_rc write_examples(struct tn_law_tests *tests, struct tn_err *err)
{
    const struct tn_checker *checker = tests->checker;
    struct tn_trials trials = {0};
    const struct tn_callable *callable = NULL;
    int count = 0;
    TN_EACH (struct tn_claim *const, each, &checker->claims) {
        const struct tn_claim *claim = *each;
        count = claim->callable == callable ? count : 0;
        callable = claim->callable;
        if (!claim->example || !claim->held ||
            (claim->law->is_models && count++ >= MOST_MODEL_EXAMPLES) ||
            !tn_set_add(&tests->written, (uintptr_t)claim))
            continue;
        struct tn_trial *trial = tn_trial_add_take(&trials, tn_case_copy(claim->example), callable);
        trial->is_example = true;
        trial->topic = topic_of(claim->law);
        trial->stated_by = source_of(claim->law);
        tn_strvec_push(&trial->requirements, claim->law->id);
    }
    tn_rc rc = tn_confirm(checker->search, &trials, err);
    if (rc == TN_OK)
        tn_write_tests(checker->search, &trials);
    tn_trials_release(&trials);
    return rc;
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

static tn_rc try_claims(struct tn_checker *checker, int tries, struct tn_budget budget,
                        struct tn_err *err)
{
    checker->writes_tests = true;
    checker->enough_tries = tries;
    checker->is_hurried = tries == FIRST_TRIES_OF_A_CLAIM;
    for (bool sated = false; !sated && !tn_budget_spent(checker->search, budget);)
        TN_TRY(tn_checker_try(checker, budget, &sated, err));
    return TN_OK;
}

static tn_rc add_tests(void *self, const struct tn_search_round *round, struct tn_err *err)
{
    struct tn_law_tests *tests = self;
    struct tn_search *search = tests->checker->search;
    struct tn_rng others = search->rng;
    int64_t calls = search->stats.calls;
    double share = SHARE_OF_A_ROUND;
    TN_EACH (struct tn_claim *, claim, &tests->checker->claims)
        share = (*claim)->law->id && !(*claim)->example ? SHARE_WITH_STATED_LAWS : share;
    int64_t more = TN_MAX(LEAST_CALLS, (int64_t)(share * (double)round->max_calls));
    struct tn_budget budget = {tn_host_now(search->spec.host) + share * round->seconds,
                               round->max_calls ? calls + more : 0};
    search->rng = tests->rng;
    bool brief = search->timed && round->patience > 0 && share == SHARE_OF_A_ROUND;
    tn_rc rc = brief ? tn_checker_screen(tests->checker, budget, err) : TN_OK;
    if (rc == TN_OK)
        rc = try_claims(tests->checker, brief ? FIRST_TRIES_OF_A_CLAIM : TRIES_OF_A_CLAIM, budget,
                        err);
    budget.deadline = TN_MIN(budget.deadline, tn_host_now(search->spec.host) + round->patience / 3);
    if (rc == TN_OK && brief)
        rc = try_claims(tests->checker, TRIES_OF_A_CLAIM, budget, err);
    rc = rc == TN_OK ? tn_checker_settle(tests->checker, true, err) : rc;
    tests->rng = search->rng;
    search->rng = others;
    search->stats.calls = calls;
    TN_TRY(rc);
    write_tests(tests);
    return write_examples(tests, err);
}

tn_rc tn_law_tests_new(struct tn_search *search, const struct tn_subject *subject,
                       const struct tn_stated_list *stated, struct tn_law_tests **out,
                       struct tn_err *err)
{
    struct tn_law_tests *tests = TN_NEW(struct tn_law_tests);
    tests->rng = (struct tn_rng){search->spec.seed + 1};
    tn_rc rc = tn_laws_load(&tests->laws, tn_subject_config(subject), err);
    tn_laws_add_stated(&tests->laws, stated, false);
    if (!tn_config_bool(tn_subject_config(subject), "run.laws"))
        tests->laws.chosen = tn_law_pattern("^(requirement|model)$", false);
    rc = rc == TN_OK ? tn_checker_new(search, subject, &tests->laws, &tests->checker, err) : rc;
    if (rc != TN_OK) {
        tn_law_tests_free(tests);
        return rc;
    }
    search->observer = (struct tn_case_observer){tests, see, add_tests};
    *out = tests;
    return TN_OK;
}

/* The caller frees. */
static char *verdict_on(const struct tn_checker *checker, const struct tn_law *law)
{
    int64_t held = 0;
    const char *reason = law->example ? "it ends in no call of the target" : NULL;
    TN_EACH (struct tn_fault *const, fault, &checker->faults)
        if ((*fault)->claim->law == law && (*fault)->state != TN_FAULT_REFUTED)
            return tn_format("broken: %s gives %s", tn_json_str((*fault)->outcome, "input", ""),
                             tn_json_str((*fault)->outcome, "got", ""));
    TN_EACH (struct tn_claim *const, claim, &checker->claims) {
        if ((*claim)->law != law)
            continue;
        held += (*claim)->waived ? 0 : (*claim)->held;
        reason = (*claim)->waived ? (*claim)->waived : (*claim)->reason;
    }
    if (held)
        return tn_format(TN_IT_HELD " on %lld case%s", (long long)held, tn_plural((size_t)held));
    return tn_format("not tried: %s", reason ? reason : "no call came within its limits");
}

void tn_law_tests_verdicts(const struct tn_law_tests *tests, cJSON *out)
{
    TN_EACH (struct tn_law *const, law, &tests->laws.all) {
        char *verdict = (*law)->id ? verdict_on(tests->checker, *law) : NULL;
        if (verdict && !tn_starts_with(tn_json_str(out, (*law)->id, ""), "broken"))
            tn_json_set_str(out, (*law)->id, verdict);
        free(verdict);
    }
}

void tn_law_tests_free(struct tn_law_tests *tests)
{
    if (!tests)
        return;
    tn_checker_free(tests->checker);
    tn_laws_release(&tests->laws);
    tn_set_release(&tests->written);
    tn_set_release(&tests->doubted);
    free(tests);
}
