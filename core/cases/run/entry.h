/* Cases that have run, and what the runs have shown. */
#ifndef TN_CASES_RUN_ENTRY_H
#define TN_CASES_RUN_ENTRY_H

#include "cases/model/grade.h"
#include "cases/run/state.h"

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
    struct tn_grading grading;
    enum tn_tier tier;
    int weight;
    bool has_poor_argument; /* an odd or empty one (cases/model/oddity.h) */
    bool bulky;             /* slow, with large sizes */
    bool refused;           /* it did not do the same again */
};

struct tn_runs {
    struct tn_map types;          /* description -> struct tn_type */
    char **last_error;            /* for each callable, by its index; or NULL */
    bool *crashed;                /* likewise: a call of it is, or was, among the crashes */
    int *crash_count;             /* likewise */
    struct tn_cases crashes;      /* that have no test yet */
    struct tn_excerpts abandoned; /* inputs that were given up */
};

struct tn_runs *tn_runs_new(const struct tn_facts *facts);
void tn_runs_free(struct tn_runs *runs, const struct tn_facts *facts);

const struct tn_type *tn_type_of(struct tn_search *search, const char *description);
bool tn_type_is(const struct tn_type *type, const char *name); /* false for NULL */
/* Takes the job's case and record. NULL when it was given up. */
struct tn_entry *tn_entry_new(struct tn_search *search, struct tn_job *job);
void tn_entry_weigh(struct tn_entry *entry); /* again, once more is known; it may be NULL */
void tn_entry_assign(struct tn_entry **slot, struct tn_entry *entry); /* either may be NULL */
bool tn_entry_reaches(const struct tn_entry *entry, int goal);
/* How far two operands are from being equal; INFINITY when that cannot be told. */
double tn_operand_distance(const cJSON *left, const cJSON *right);

#endif
