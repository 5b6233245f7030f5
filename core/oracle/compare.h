/* Comparing results, in relative terms and at the coarser of the two dtypes. NaN equals NaN,
 * and the sign of zero is ignored. */
#ifndef TN_ORACLE_COMPARE_H
#define TN_ORACLE_COMPARE_H

#include "oracle/array.h"

/* Two elements agree when |a - b| <= relative * max(|a|, |b|) + absolute. */
struct tn_tolerance {
    double relative;
    double absolute;
};

/* The relative error past which a result of this dtype is wrong: 1e-3, 2e-2 for 16-bit floats
 * and 0 for integers. */
double tn_defect_threshold(enum tn_dtype dtype);

/* For comparing a with b: the coarser dtype's threshold, and no attention to subnormals. With
 * `normwise`, as suits linear algebra and transforms, errors count against the largest element. */
struct tn_tolerance tn_tolerance_for(const struct tn_array *a, const struct tn_array *b,
                                     bool normwise);

/* The first index from `start` at which the arrays disagree, or their count when there is none.
 * They must have the same count, but may differ in dtype. Vectorised when the dtypes are equal. */
size_t tn_compare_next(const struct tn_array *a, const struct tn_array *b, size_t start,
                       struct tn_tolerance tolerance);

/* Whether the shapes match (any two with one element do) and all elements agree. */
bool tn_arrays_agree(const struct tn_array *a, const struct tn_array *b, bool normwise);

struct tn_error {
    double relative; /* infinite when only one side is finite, or the right value is zero */
    double ulps;     /* of got's dtype, at the right value */
};

/* How far one element is from the right one. Complex numbers are measured by modulus. */
struct tn_error tn_element_error(const struct tn_array *got, size_t got_index,
                                 const struct tn_array *right, size_t right_index);

#endif
