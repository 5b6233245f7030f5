/* Makes inputs as small and as simple as they can be while they keep a fault. */
#ifndef TN_DIFFERENTIAL_JUDGE_SHRINK_H
#define TN_DIFFERENTIAL_JUDGE_SHRINK_H

#include "differential/runner.h"

/* It borrows everything. */
struct tn_shrinker {
    const struct tn_operation *operation;
    /* Sets *index to the first of the candidates that has the fault, or to `count`. */
    tn_rc (*find_fault)(void *context, const struct tn_inputs *candidates, size_t count,
                        size_t *index, struct tn_err *err);
    void *context;
    size_t rounds; /* the most calls of find_fault */
    bool sizes_only;
    bool keeps_sizes;
    bool ties_sizes;  /* it also tries to cut all axes of one size together */
    bool only_rounds; /* numbers lose digits, all at once, and are not otherwise changed */
};

/* `inputs` has the fault before, and afterwards is either unchanged or a candidate that find_fault
 * chose, even after a failure. Candidates keep their dtypes and stay in their domains. */
tn_rc tn_shrink(const struct tn_shrinker *shrinker, struct tn_inputs *inputs, struct tn_err *err);

/* How hard a number is to read: it grows with the digits and the size of the exponent. */
double tn_number_complexity(enum tn_dtype dtype, double value);

#endif
