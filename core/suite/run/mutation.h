/* Mutation testing in memory: a mutant is one changed function, swapped into a fork of the warm
 * worker. No file changes. In Python, `with tenon_worker.mutants.applied(id): …` runs any code
 * under one. */
#ifndef TN_SUITE_RUN_MUTATION_H
#define TN_SUITE_RUN_MUTATION_H

#include "base/map.h"
#include "suite/run/runner.h"

enum tn_mutant_state {
    TN_MUTANT_UNTRIED,   /* the budget ran out first */
    TN_MUTANT_UNREACHED, /* no passing test runs its line */
    TN_MUTANT_SURVIVED,
    TN_MUTANT_KILLED, /* by a failure, a crash or a hang */
};

struct tn_mutant {
    size_t id;    /* its index; the same for the same source */
    int line;     /* of the statement that holds it, as in the code map */
    int function; /* the line of the outermost `def` round it */
    char *kind;   /* "comparison", "arithmetic", "constant", "condition", "return", … */
    char *before; /* the changed expression, cut short */
    char *after;
    enum tn_mutant_state state;
    bool awaits_new_tests; /* it survived an earlier suite, and has not met the latest */
    char *killed_by;       /* the first test to notice, or NULL */
    char *killed_at;       /* the statement of that test which failed, or NULL */
    bool alone;            /* it is known that no other test does */
    int rivals;            /* 1 + the number of other tests against which that was tried, or 0 */
};

struct tn_mutants {
    struct tn_mutant *items;
    size_t len;
    size_t cap;
};

/* The mutants of the target, or of its focus, all untried. out must be empty. */
tn_rc tn_mutants_list(struct tn_subject *subject, struct tn_mutants *out, struct tn_err *err);
void tn_mutants_release(struct tn_mutants *mutants);
/* The worker request that puts a mutant in place for the life of a fork. The caller frees. */
cJSON *tn_mutant_request(const struct tn_mutant *mutant);

struct tn_mutation_options {
    double seconds;             /* the budget; 0 for none */
    size_t max_mutants;         /* a budget that does not depend on the clock; 0 for none */
    bool sole_killers;          /* instead, tries each killed one against all but its killer */
    const struct tn_map *spare; /* the names of tests to try only after all others; or NULL */
};

/* Tries the mutants that are not yet killed, in an order that samples every function, each
 * against the passing tests that reach it. `results` is a run of the same text. Call it again
 * with new tests to aim at the survivors alone. */
tn_rc tn_mutants_test(struct tn_subject *subject, const char *text,
                      const struct tn_results *results, const struct tn_mutation_options *options,
                      struct tn_mutants *mutants, struct tn_err *err);

struct tn_mutation_score {
    size_t killed;
    size_t total; /* killed and survived */
    size_t unreached;
    size_t untried;
};
struct tn_mutation_score tn_mutants_score(const struct tn_mutants *mutants);

/* The score's fields, and "survivors": [{line, kind, before, after}, …]. The caller frees. */
cJSON *tn_mutants_json(const struct tn_mutants *mutants);

#endif
