/* Rules on one result: whether it is wrong, and whether that is the library's fault.
 * docs/referee.md explains the rules. */
#ifndef TN_ORACLE_VERDICT_H
#define TN_ORACLE_VERDICT_H

#include "oracle/compare.h"
#include "oracle/referee.h"

enum tn_verdict {
    TN_VERDICT_DEFECT,
    TN_VERDICT_CRASH,
    TN_VERDICT_UNDECIDED,
    TN_VERDICT_CONVENTION,
    TN_VERDICT_ILL_CONDITIONED,
    TN_VERDICT_UNDEFINED,
    TN_VERDICT_TOLERANCE, /* the result is right */
    TN_VERDICT_COUNT
};

const char *tn_verdict_name(enum tn_verdict verdict);

/* Where right values come from. Cases are as for tn_referee_ask; answers outlive the ruling. */
struct tn_truth {
    void *self;
    tn_rc (*ask)(void *self, const struct tn_array *const *cases, size_t count, bool careful,
                 const struct tn_exact **answers, struct tn_err *err);
};

/* It borrows everything. */
struct tn_hearing {
    const struct tn_operation *operation;
    bool derivative;
    bool careful;
    struct tn_truth truth;
};

/* Its strings are constants. */
struct tn_ruling {
    enum tn_verdict verdict;
    const char *cause;            /* for a defect: "value", "infinity" or "nan" */
    const char *reason;           /* a sentence */
    const struct tn_array *exact; /* borrowed from the truth; NULL when there is none */
    /* The rest is about the element that decided it, and is set only when there is `exact`. */
    size_t element;
    struct tn_error error;
    double allowed;     /* the absolute error past which it is wrong */
    double sensitivity; /* the relative change in it that one ULP of the inputs makes */
    bool strict;        /* both finite, and apart by over 1e-3 and over one ULP */
};

/* `got` is flat, and may go on past the values that the truth has. */
tn_rc tn_rule(const struct tn_hearing *hearing, const struct tn_array *arguments,
              const struct tn_array *got, struct tn_ruling *ruling, struct tn_err *err);

/* The same with a value in hand, but without asking about conditioning or anything else: a defect
 * here is only a suspect. */
void tn_rule_at_a_glance(const struct tn_hearing *hearing, const struct tn_array *arguments,
                         const struct tn_array *got, const struct tn_exact *exact,
                         struct tn_ruling *ruling);

/* Whether the arguments are finite, not empty, in their domains and of the right structure. */
bool tn_arguments_valid(const struct tn_operation *operation, const struct tn_array *arguments);
#define TN_ORDINARY_SIZE 1e4
/* Whether every number is zero, or between that size and its reciprocal. */
bool tn_arguments_ordinary(const struct tn_operation *operation, const struct tn_array *arguments);
/* The dtype of the call: that of the first argument that has none of its own. */
enum tn_dtype tn_arguments_dtype(const struct tn_operation *operation,
                                 const struct tn_array *arguments);

#endif
