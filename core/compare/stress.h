/* Changes to a case that reach no new line, but on which two versions of the same lines tend to
 * part: boundaries, ties, sizes past a threshold, large and offset values, layouts and dtypes. */
#ifndef TN_COMPARE_STRESS_H
#define TN_COMPARE_STRESS_H

#include "cases/run/state.h"

struct tn_stress {
    struct tn_search *search;
    const struct tn_yaml *variants;   /* of data/compare.yaml */
    const struct tn_strvec *literals; /* source text, from both sides of the edit */
    bool avoids_huge;
};

void tn_stress_case(const struct tn_stress *stress, struct tn_case *test);
/* Rewrites the last call of a callable as a caller of its old signature would have made it.
 * `parameters` are the old ones, from compare/definitions.py. False if that changes nothing. */
bool tn_call_as_before(struct tn_search *search, struct tn_case *test,
                       const struct tn_callable *callable, const cJSON *parameters);

#endif
