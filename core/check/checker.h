/* Holds a target to laws. The search supplies cases; each *claim*, that one callable keeps one law,
 * is tried on them; a case that breaks it is shrunk, confirmed, and becomes a *fault*.
 *
 *     tn_checker_new(search, subject, laws, &checker, err);    from now on it sees every case
 *     tn_checker_try(checker, budget, err);                    as often as there are new cases
 *     tn_checker_settle(checker, true, err);
 *
 * This header is also the state that the files of this folder share. */
#ifndef TN_CHECK_CHECKER_H
#define TN_CHECK_CHECKER_H

#include "cases/run/entry.h"
#include "check/law.h"

enum { TN_LEAST_HELD = 3 }; /* cases, for a law to become a test */

struct tn_subject;

/* A case within its domains that ends with a call of the target. */
struct tn_law_sample {
    struct tn_entry *entry;
    int rank; /* how many earlier ones took the same path */
};
struct tn_law_samples {
    TN_VEC(struct tn_law_sample) all;
    struct tn_set seen;  /* hashes of their texts */
    struct tn_set paths; /* with `taken`, how often each was taken */
    TN_VEC(int) taken;
};

/* For one callable. */
struct tn_law_subject {
    char *api; /* "shop.stats.median" */
    bool in_scope;
    const char *left_out;          /* why it is not in scope, if that is worth saying */
    struct tn_law_samples calls;   /* that return; for a class, of its constructor */
    struct tn_law_samples uses;    /* of a class: calls of an instance's methods */
    struct tn_law_samples raising; /* calls that end in an error which nobody raised */
    int examples_held, examples_broken;
    bool examples_late; /* the budget did not last for all of them */
    int64_t cases;      /* that returned */
};

struct tn_claim {
    const struct tn_law *law;
    const struct tn_callable *callable;
    const struct tn_callable *partner; /* or NULL */
    char *quote;                       /* the line of a docstring that promises it, or NULL */
    char *waived;                      /* why it is not tried, or NULL */
    char *reason;                      /* why it last could not be tried, or NULL */
    struct tn_set tried;               /* 1 + the index of each sample */
    int64_t tries, held;
    int idle;                 /* tries since the last to which the law had anything to say */
    int turn;                 /* of tn_vary_in_turn */
    double cost;              /* of its tries so far; the cheapest claim goes next */
    struct tn_entry *nearest; /* to breaking it */
    double nearness;
    cJSON *witness;          /* the shortest outcome of those that held, or NULL */
    struct tn_case *example; /* the one case of a law that has one, or NULL */
    bool seconded;           /* of the model's reference: it gives one of the model's examples */
    bool is_mute;            /* by the screen */
    bool closed;             /* it has a defect, and more cases would add nothing */
};

enum tn_fault_state {
    TN_FAULT_NEW,
    TN_FAULT_CONFIRMED,
    TN_FAULT_FOLDED,  /* another has the same root cause */
    TN_FAULT_REFUTED, /* it did not show again */
};

struct tn_fault {
    struct tn_claim *claim;
    struct tn_case *test;
    cJSON *outcome;      /* from laws/trial.py */
    const char *verdict; /* "defect", "crash" or "question" */
    const struct tn_callable *blamed;
    char *api;
    char *promised_by; /* "stats.py:7", an authority, or "" */
    int line;          /* of the promise, or 0 */
    bool is_valid;     /* its case, by the domains */
    bool is_harmless;  /* it touched no file and no shared state */
    enum tn_fault_state state;
    const struct tn_fault *root; /* of a folded one */
    char *finding;               /* its id, once it is stored */
};

struct tn_checker {
    struct tn_search *search;
    const struct tn_subject *subject;
    const struct tn_laws *laws;
    struct tn_law_subject *subjects; /* for each callable, by its index */
    TN_VEC(struct tn_claim *) claims;
    TN_VEC(struct tn_fault *) faults;
    int64_t enough_tries; /* of one claim */
    bool writes_tests;    /* of the laws that hold */
    bool is_hurried;      /* a claim need not see every path */
};

/* Borrows all three for life. TN_EINPUT for a law of the project's that is not Python. Sets *out
 * only on TN_OK; free it before the search. */
tn_rc tn_checker_new(struct tn_search *search, const struct tn_subject *subject,
                     const struct tn_laws *laws, struct tn_checker **out, struct tn_err *err);
void tn_checker_free(struct tn_checker *checker);

/* schedule.c: tries claims until the budget is spent, a defect shows, or none needs more cases.
 * *sated says whether it was the last. */
tn_rc tn_checker_try(struct tn_checker *checker, struct tn_budget budget, bool *sated,
                     struct tn_err *err);
/* screen.c: shows the built-in claims that have had no try a sample of each path, many claims to
 * one run, and marks those whose laws have nothing to say of any. */
tn_rc tn_checker_screen(struct tn_checker *checker, struct tn_budget budget, struct tn_err *err);
/* examples.c: tries the examples and exact values that have not been, and shrinks new crashes. What
 * they show is among the search's tests. */
tn_rc tn_checker_try_oracles(struct tn_checker *checker, struct tn_budget budget,
                             struct tn_err *err);
/* settle.c: confirms, folds or refutes new faults. Unless `all`, it leaves questions, and defects
 * whose cause may yet be found elsewhere. */
tn_rc tn_checker_settle(struct tn_checker *checker, bool all, struct tn_err *err);
/* Whether one callable calls another, itself or through a few more. */
bool tn_calls(const struct tn_facts *facts, const struct tn_callable *from,
              const struct tn_callable *to);
/* The imports, helpers and statements that show a fault. The caller frees. */
char *tn_fault_code(const struct tn_checker *checker, const struct tn_fault *fault);

/* claims.c */
/* Also gives the search the cases of the laws that have one. */
tn_rc tn_claims_make(struct tn_checker *checker, struct tn_err *err);
/* Notes what the outcome of one of the model's examples says of its reference. */
void tn_claims_weigh_reference(struct tn_checker *checker, const struct tn_claim *example,
                               const cJSON *outcome);
/* NULL if the law is not about that callable, whose name with its module's is `api`. */
struct tn_claim *tn_claim_new(const struct tn_laws *laws, const struct tn_law *law,
                              const struct tn_facts *facts, const struct tn_callable *callable,
                              const char *api);
void tn_claim_free(struct tn_claim *claim);
/* The callable that a law's `partners` pair with this one, or NULL. */
const struct tn_callable *tn_law_partner(const struct tn_law *law, const struct tn_facts *facts,
                                         const struct tn_callable *callable);

/* samples.c */
void tn_samples_offer(void *context, struct tn_entry *entry); /* of a tn_checker */
/* The index of the best one that is not among `tried`, which has 1 + each index; or SIZE_MAX. */
size_t tn_samples_next(const struct tn_law_samples *samples, const struct tn_set *tried);
void tn_samples_release(struct tn_law_samples *samples);
struct tn_law_samples *tn_claim_samples(const struct tn_checker *checker,
                                        const struct tn_claim *claim);
/* Whether a claim can be tried on a case, going by its form alone. */
bool tn_claim_fits(const struct tn_claim *claim, const struct tn_case *test);
/* The statement that made the object on which the last one calls a method, or NULL. */
const struct tn_statement *tn_case_maker(const struct tn_case *test);

/* vary.c: a changed copy of an entry's case, towards boundaries and unequal sizes. */
struct tn_case *tn_vary(struct tn_search *search, const struct tn_entry *parent);
/* The changes that every claim is tried with, since chance may take long to make them: all arrays
 * of zeros, all floats zero, every option set, and a method called many times. NULL for one that
 * changes nothing. */
enum { TN_FIRST_REPETITION = 4, TN_SET_CHANGES = 8 };
struct tn_case *tn_vary_in_turn(struct tn_search *search, const struct tn_entry *parent, int turn);

/* attempt.c */
/* In a timed round, has the worker pass a case over as "late" once the budget is spent. */
void tn_limit_to_budget(const struct tn_search *search, cJSON *request, struct tn_budget budget);
/* The two halves of what laws/trial.py is told. */
void tn_claim_describe(cJSON *out, const struct tn_claim *claim);
void tn_scene_describe(cJSON *out, const struct tn_case *test);
void tn_attempt_add_take(struct tn_case_batch *batch, const struct tn_claim *claim,
                         struct tn_case *test, size_t tag);
/* The fault that a run shows, or NULL. The caller frees. */
struct tn_fault *tn_fault_read(const struct tn_checker *checker, struct tn_claim *claim,
                               const struct tn_case *test, const cJSON *record);
bool tn_run_was_harmless(const cJSON *record);
void tn_fault_free(struct tn_fault *fault); /* or NULL */
/* Whether its case is more than zeros and empty things. One that is not waits for a better. */
bool tn_fault_is_telling(const struct tn_fault *fault);
enum { TN_TRIES_FOR_A_TELLING_CASE = 24 };
bool tn_fault_is_bug(const struct tn_fault *fault);
const char *
tn_fault_cause(const struct tn_fault *fault); /* "" when the law is all there is to it */

#endif
