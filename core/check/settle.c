/* From a broken claim to a fault worth reporting: one for each root cause, as small as it gets, and
 * seen again in a process that has run nothing else. */
#include "check/checker.h"

#include "cases/shrink/shrink.h"
#include "suite/run/subject.h"
#include "write/trial.h"

enum { CONFIRM_SECONDS = 60, SHRINKING_SECONDS = 2, SHRINKING_CALLS = 90, MOST_CALL_DEPTH = 4 };

static bool calls_within(const struct tn_facts *facts, const struct tn_callable *from,
                         const struct tn_callable *to, int depth)
{
    TN_EACH (char *const, name, &from->callees) {
        const struct tn_callable *callee = tn_facts_find(facts, *name);
        if (callee == to || (callee && depth && calls_within(facts, callee, to, depth - 1)))
            return true;
    }
    return false;
}

bool tn_calls(const struct tn_facts *facts, const struct tn_callable *from,
              const struct tn_callable *to)
{
    return calls_within(facts, from, to, MOST_CALL_DEPTH);
}

/* Whether a fault of `claim` would be explained by one of `other`: the same trouble, in what it
 * calls, in its counterpart, or by an earlier law. */
static bool is_prior(const struct tn_checker *checker, const struct tn_claim *other,
                     const struct tn_claim *claim)
{
    const struct tn_facts *facts = checker->search->facts;
    if (other == claim || !tn_equal(other->law->root, claim->law->root))
        return false;
    if (other->callable == claim->callable)
        return other->law->index < claim->law->index;
    if (other->callable == claim->partner)
        return other->callable->index < claim->callable->index;
    return tn_calls(facts, claim->callable, other->callable) &&
           !tn_calls(facts, other->callable, claim->callable);
}

static bool explains(const struct tn_checker *checker, const struct tn_fault *other,
                     const struct tn_fault *fault)
{
    const char *site = tn_json_str(fault->outcome, "site", NULL);
    const char *other_site = tn_json_str(other->outcome, "site", NULL);
    if (other == fault || (tn_fault_is_bug(fault) && !tn_fault_is_bug(other)))
        return false;
    if (site && tn_equal(site, other_site))
        return true;
    if (fault->claim->law->on & TN_ON_ERROR)
        return false;
    const struct tn_claim *a = other->claim, *b = fault->claim;
    bool same_root = tn_equal(a->law->root, b->law->root);
    return is_prior(checker, a, b) ||
           (same_root && (a->callable == b->callable || a->callable == b->partner));
}

/* For a fault that may explain it, or for a better example. */
static bool must_wait(const struct tn_checker *checker, const struct tn_fault *fault, bool all)
{
    TN_EACH (struct tn_fault *const, other, &checker->faults)
        if ((*other)->state == TN_FAULT_NEW && is_prior(checker, (*other)->claim, fault->claim) &&
            tn_fault_is_bug(*other) >= tn_fault_is_bug(fault))
            return true;
    if (!all && !tn_fault_is_telling(fault) && fault->claim->tries < TN_TRIES_FOR_A_TELLING_CASE &&
        !(fault->claim->law->on & TN_ON_ERROR))
        return true;
    for (size_t i = 0; !all && i < checker->claims.len; i++) {
        const struct tn_claim *claim = checker->claims.items[i];
        bool young = claim->tries < 30 && claim->idle < 6 && !claim->closed && !claim->waived &&
                     tn_claim_samples(checker, claim)->all.len;
        if (young && is_prior(checker, claim, fault->claim))
            return true;
    }
    return false;
}

static bool fold(const struct tn_checker *checker, struct tn_fault *fault)
{
    TN_EACH (struct tn_fault *const, each, &checker->faults) {
        const struct tn_fault *other = *each;
        if ((other->state == TN_FAULT_CONFIRMED || other->state == TN_FAULT_FOLDED) &&
            explains(checker, other, fault)) {
            fault->state = TN_FAULT_FOLDED;
            fault->root = other->root ? other->root : other;
            return true;
        }
    }
    return false;
}

struct fault_shrinking {
    const struct tn_checker *checker;
    struct tn_fault *fault;
    struct tn_budget budget;
};

static void add_attempt(void *context, size_t index, const struct tn_case *test,
                        struct tn_case_batch *batch)
{
    const struct fault_shrinking *shrinking = context;
    tn_attempt_add_take(batch, shrinking->fault->claim, tn_case_copy(test), index);
    tn_limit_to_budget(shrinking->checker->search, batch->jobs.items[batch->jobs.len - 1].request,
                       shrinking->budget);
}

/* The shrinker takes the first attempt that holds, so that one's outcome is the fault's now. */
static tn_rc same_fault(void *context, struct tn_shrink_attempt *attempts, size_t count,
                        struct tn_err *err)
{
    const struct fault_shrinking *shrinking = context;
    struct tn_fault *fault = shrinking->fault;
    bool taken = false;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        const struct tn_entry *run = taken ? NULL : attempts[i].run;
        struct tn_fault *smaller =
            run ? tn_fault_read(shrinking->checker, fault->claim, run->test, run->record) : NULL;
        attempts[i].holds = smaller && tn_equal(smaller->verdict, fault->verdict) &&
                            tn_equal(smaller->api, fault->api) &&
                            tn_equal(tn_fault_cause(smaller), tn_fault_cause(fault)) &&
                            tn_equal(tn_json_str(smaller->outcome, "site", ""),
                                     tn_json_str(fault->outcome, "site", "")) &&
                            tn_fault_is_telling(smaller) >= tn_fault_is_telling(fault);
        if (attempts[i].holds) {
            struct tn_fault whole = *fault;
            *fault = *smaller;
            *smaller = whole;
            taken = true;
        }
        tn_fault_free(smaller);
    }
    return TN_OK;
}

static tn_rc shrink(struct tn_checker *checker, struct tn_fault *fault, struct tn_err *err)
{
    struct fault_shrinking shrinking = {
        checker, fault, {tn_host_now(checker->search->spec.host) + SHRINKING_SECONDS}};
    struct tn_shrink_predicate predicate = {&shrinking, TN_SHRINK_MINIMAL, add_attempt, same_fault};
    struct tn_budget budget = {.last_call = checker->search->stats.calls + SHRINKING_CALLS};
    struct tn_case *test = tn_case_copy(fault->test);
    tn_rc rc = tn_shrink_cases(checker->search, &test, 1, &predicate, budget, err);
    tn_case_free(test);
    return rc;
}

char *tn_fault_code(const struct tn_checker *checker, const struct tn_fault *fault)
{
    struct tn_buf body = {0};
    struct tn_buf code = {0};
    const char *statements = tn_json_str(fault->outcome, "code", "");
    if (tn_json_bool(fault->outcome, "seeded", false))
        TN_EACH (char *, statement, &checker->search->recipes.setup)
            tn_put_indented(&body, *statement, 0);
    tn_put_indented(&body, statements, 0);
    tn_put_preamble(&code, checker->search, tn_buf_str(&body));
    tn_buf_printf(&code, "\n\n%s", tn_buf_str(&body));
    tn_buf_release(&body);
    return tn_buf_detach(&code);
}

/* The subject's own worker has neither probes nor any of the search's names. */
static tn_rc confirm(struct tn_checker *checker, struct tn_fault *fault, struct tn_err *err)
{
    struct tn_outcome outcome;
    char *code = tn_fault_code(checker, fault);
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "laws.alone.run");
    tn_json_set_str(request, "code", code);
    tn_json_set_str(request, "file", checker->search->spec.target->test_file);
    tn_rc rc = tn_worker_call_forked(tn_subject_worker(checker->subject),
                                     &(struct tn_call){request, CONFIRM_SECONDS}, &outcome, err);
    bool shown = tn_equal(tn_json_str(outcome.result, "raised", NULL),
                          tn_json_str(fault->outcome, "raised", ""));
    fault->state = shown ? TN_FAULT_CONFIRMED : TN_FAULT_REFUTED;
    if (!shown) {
        fault->claim->closed = false;
        tn_set_string(&fault->claim->reason, "it broke once, and not in a fresh process");
    }
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    free(code);
    return rc;
}

/* Bugs come before questions, and a cause before what it may explain. */
static struct tn_fault *next_fault(const struct tn_checker *checker, bool all)
{
    for (int pass = 0; pass < (all ? 3 : 1); pass++)
        TN_EACH (struct tn_fault *const, fault, &checker->faults)
            if ((*fault)->state == TN_FAULT_NEW && (pass || tn_fault_is_bug(*fault)) &&
                (pass == 2 || !must_wait(checker, *fault, all)))
                return *fault;
    return NULL;
}

tn_rc tn_checker_settle(struct tn_checker *checker, bool all, struct tn_err *err)
{
    for (struct tn_fault *fault; (fault = next_fault(checker, all));)
        if (fault->claim->waived) {
            fault->state = TN_FAULT_REFUTED;
        } else if (!fold(checker, fault)) {
            TN_TRY(fault->claim->example ? TN_OK : shrink(checker, fault, err));
            TN_TRY(confirm(checker, fault, err));
        }
    return TN_OK;
}
