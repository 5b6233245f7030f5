/* Exact values of formulas, from mpmath in a contained worker. Answers are remembered. */
#ifndef TN_ORACLE_REFEREE_H
#define TN_ORACLE_REFEREE_H

#include "base/host.h"
#include "oracle/operation.h"

enum tn_exact_kind {
    TN_EXACT_UNKNOWN,   /* it took too long, or did not settle */
    TN_EXACT_UNDEFINED, /* a pole, or outside the operation's `where` */
    TN_EXACT_VALUE,
};

struct tn_exact {
    enum tn_exact_kind kind;
    /* Flat: int64, uint64, or rounded to float64 or complex128, in which it may overflow. */
    struct tn_array value;
};

/* It borrows everything. */
struct tn_referee_question {
    const struct tn_operation *operation;
    const char *formula;
    const char *const *options; /* NULL, or for each option a literal or NULL for the usual one */
    int order;                  /* of the derivative of the result's sum, or 0 */
    size_t wrt;
    bool with_result; /* a case has one more array, named `result`: for a property */
    /* Raises the precision until two in a row agree. Otherwise one evaluation is trusted, which
     * is good for finding suspects but not for blaming them. */
    bool careful;
    /* When not 0: after `minimum` cases it stops at this much CPU time; the rest are unknown. */
    double seconds;
    size_t minimum;
};

struct tn_referee;

/* It borrows both. The worker starts with the first question. */
struct tn_referee *tn_referee_new(const struct tn_config *config, struct tn_host *host);
void tn_referee_free(struct tn_referee *referee);

/* A case is the operation's arguments in order: finite, and for an elementwise operation one
 * element each. Answers are borrowed until tn_referee_forget. TN_EENV when no interpreter has
 * mpmath; TN_EINPUT for a formula that is not valid Python or uses an unknown name. */
tn_rc tn_referee_ask(struct tn_referee *referee, const struct tn_referee_question *question,
                     const struct tn_array *const *cases, size_t count,
                     const struct tn_exact **answers, struct tn_err *err);
void tn_referee_forget(struct tn_referee *referee);

#endif
