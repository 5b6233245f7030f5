/* What the files of the generator share. A round goes: explore.c sends cases that calls.c builds
 * and mutate.c changes; corpus.c keeps the best for each goal; choose.c picks the fewest that reach
 * everything; shrink.c cuts them down; confirm.c gives them assertions; write.c prints them. */
#ifndef TN_CASES_RUN_STATE_H
#define TN_CASES_RUN_STATE_H

#include "base/rng.h"
#include "cases/model/slots.h"
#include "cases/run/case_pool.h"
#include "cases/search.h"
#include "target/source.h"
#include "target/words.h"

/* How good a test a case would make; less is better. */
enum tn_tier {
    TN_TIER_PASSES,
    TN_TIER_RAISES,         /* by a `raise` in the target */
    TN_TIER_LIBRARY_RAISES, /* by one elsewhere in its package */
    TN_TIER_PRIVATE,        /* the same three, through a private name */
    TN_TIER_UNFIT = 6,      /* no test, but perhaps a step towards one */
    TN_TIER_UNREACHED,
};

/* A case that has run. It is shared, and ends with its last reference. */
struct tn_entry {
    size_t references;
    struct tn_case *test; /* ends with the statement that raised, if one did */
    cJSON *record;
    TN_VEC(int) hits;
    const cJSON *error; /* in the record, or NULL */
    enum tn_tier tier;
    int weight;
    bool bulky;   /* slow, with large sizes */
    bool refused; /* it did not do the same again */
};

struct tn_progress {
    struct tn_entry *best;
    struct tn_entry *recent;  /* another that reaches it: the search wanders from these */
    struct tn_entry *nearest; /* of a comparison */
    double distance;
    double effort;
    bool leads_on;          /* another goal follows it */
    bool covered;           /* by a test */
    bool covered_elsewhere; /* by one that this search did not write */
};

struct tn_subject_state {
    char *spelling;                /* how a test names it */
    const struct tn_type *returns; /* the last time */
    struct tn_entry *accepted;     /* a case that ends with a call to it, and passes */
    char *last_error;
    double effort;
    bool wanted; /* in this round */
    bool skipped;
    bool crashed;
    bool bulky;        /* a class that was slow with large sizes */
    bool examined;     /* for being a known operation */
    bool has_property; /* one of its tests has been given the properties to try */
};

/* A statement list that must become a test if it can: an example of a docstring or a requirement.
 */
struct tn_example {
    struct tn_case *test;
    const struct tn_callable *callable;
    char *requirement; /* its id, or NULL */
    bool tried;
    bool written;
};

struct tn_binding {
    char *id;
    char *text;
    struct tn_clause clause;
    bool mined;
    int line; /* in the source, of a mined one */
};

struct tn_cases {
    struct tn_case **items;
    size_t len;
    size_t cap;
};

struct tn_search {
    struct tn_search_spec spec;
    const struct tn_facts *facts;
    const struct tn_source *source;
    struct tn_value_recipes recipes;
    cJSON *shared; /* [{name, get, set}]: the recipes' state, then the target's own */
    struct tn_rng rng;
    struct tn_worker *base; /* has the probes; the lanes are its forks */
    struct tn_case_pool lanes;
    struct tn_bridge *bridge;

    char *alias;             /* of the target's module */
    struct tn_map symbols;   /* name -> the statement that defines it; "" for the target's own */
    struct tn_map spellings; /* a global of the target -> how a test names it */
    struct tn_map constants; /* source text -> struct tn_case */
    struct tn_map types;     /* description -> struct tn_type */
    struct tn_map slots;
    struct tn_map pools;    /* a type's name, or "=" and a parameter's -> struct tn_cases */
    struct tn_strvec heard; /* strings that comparisons and messages have shown */

    struct tn_progress *progress;      /* for each goal */
    struct tn_subject_state *subjects; /* for each callable, by its index */
    struct tn_cases queue;             /* to run before anything new */
    struct tn_set failures;            /* hashes of the errors seen */
    struct tn_set tried;               /* hashes of the cases run */
    TN_VEC(struct tn_example) examples;
    TN_VEC(struct tn_binding) requirements;
    struct tn_cases crashes;

    TN_VEC(struct tn_written *) tests;
    struct tn_set bodies; /* their hashes */
    struct tn_constraints learned;
    struct tn_excerpts abandoned;
    struct tn_search_stats stats;
    int64_t last_gain;  /* the count of calls at that time */
    bool handles_paths; /* the target imports what works on files */
    bool has_bulky_class;
    bool timed; /* this round's choices may depend on the clock */
};

/* scope.c: the names that cases may use, and the snippets that need Python's parser. */
tn_rc tn_scope_prepare(struct tn_search *search, struct tn_err *err);
/* TN_EINPUT if the statements do not parse. Sets *out only on TN_OK. */
tn_rc tn_scope_parse(struct tn_search *search, const char *source, struct tn_case **out,
                     struct tn_err *err);
/* How a test names a class of that module; it is made a symbol if need be. Borrowed. */
const char *tn_scope_import(struct tn_search *search, const char *module, const char *name);
bool tn_is_builtin(const char *name);

/* survey.c */
tn_rc tn_survey_recipes(struct tn_search *search, struct tn_err *err);

/* entry.c */
const struct tn_type *tn_type_of(struct tn_search *search, const char *description);
bool tn_type_is(const struct tn_type *type, const char *name); /* false for NULL */
void tn_type_free(void *value);
/* Takes the job's case and record. NULL when it was given up. */
struct tn_entry *tn_entry_new(struct tn_search *search, struct tn_job *job);
void tn_entry_assign(struct tn_entry **slot, struct tn_entry *entry); /* either may be NULL */
bool tn_entry_reaches(const struct tn_entry *entry, int goal);
/* How far two operands are from being equal; INFINITY when that cannot be told. */
double tn_operand_distance(const cJSON *left, const cJSON *right);

/* downsize.c, which does nothing in a round where the clock may play no part */
/* Whether the job was slow and gave a class large sizes. That class is bulky from then on. */
bool tn_note_bulk(struct tn_search *search, const struct tn_job *job);
/* Nearly always makes the sizes tiny in a case that constructs a bulky class. */
void tn_case_downsize(struct tn_search *search, struct tn_case *test);

/* corpus.c */
/* Learns from a job, and keeps its case if that is the best for some goal. */
void tn_corpus_absorb(struct tn_search *search, struct tn_job *job);
enum tn_tier tn_corpus_tier(const struct tn_search *search, size_t goal);
/* Queues the best cases, and forgets everything that they reached. */
void tn_corpus_restart(struct tn_search *search);
const struct tn_case *tn_pool_draw(struct tn_search *search, const char *key); /* or NULL */
void tn_cases_release(struct tn_cases *cases);

/* explore.c */
struct tn_budget {
    double deadline;   /* by tn_host_now; ignored when there is a limit on calls */
    int64_t last_call; /* or 0 */
};
bool tn_budget_spent(const struct tn_search *search, struct tn_budget budget);
tn_rc tn_explore(struct tn_search *search, struct tn_budget budget, int aim_line,
                 struct tn_err *err);
/* Too large, or it names a path outside its folder. */
bool tn_case_is_unfit_to_run(const struct tn_search *search, const struct tn_case *test);
/* Whether this round should write a test for the goal. */
bool tn_goal_wanted(const struct tn_search *search, size_t goal);

/* explain.c: the goal for a branch as coverage.py has it, or with to = 0 for a line; or SIZE_MAX.
 */
size_t tn_goal_at(const struct tn_source *source, int from, int to);

/* require.c */
bool tn_binding_holds_for(const struct tn_binding *binding, const struct tn_callable *callable);
void tn_bindings_release(struct tn_search *search);

/* The last of the target's callables that a case calls itself, or NULL. */
const struct tn_callable *tn_case_subject(const struct tn_case *test);

#define TN_CHANCE(search, probability) tn_rng_chance(&(search)->rng, (probability))
#define TN_BELOW(search, bound) tn_rng_below(&(search)->rng, (bound))
#define TN_PICK(search, vec) ((vec)->items[TN_BELOW(search, (vec)->len)])
#define TN_ONE_OF(search, array) ((array)[TN_BELOW(search, TN_COUNT(array))])

#endif
