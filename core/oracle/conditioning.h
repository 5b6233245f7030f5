/* How much a right value moves when its inputs move by one ULP. */
#ifndef TN_ORACLE_CONDITIONING_H
#define TN_ORACLE_CONDITIONING_H

#include "oracle/verdict.h"

/* Adds that distance for each element of `exact` to `spread`; it is NaN where the truth does not
 * know. The ULPs are those of `dtype`. */
tn_rc tn_conditioning_measure(const struct tn_hearing *hearing, const struct tn_array *arguments,
                              enum tn_dtype dtype, const struct tn_array *exact, double *spread,
                              struct tn_err *err);

#endif
