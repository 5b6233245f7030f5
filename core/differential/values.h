/* Single numbers of each style, for one argument in one dtype. */
#ifndef TN_DIFFERENTIAL_VALUES_H
#define TN_DIFFERENTIAL_VALUES_H

#include "differential/inputs.h"

enum { TN_MAX_LANDMARKS = 64 };

/* An argument's domain, as far as one dtype can hold it. It owns nothing. */
struct tn_range {
    const struct tn_argument *argument;
    enum tn_dtype dtype; /* never complex */
    double low, high;    /* finite, representable and inside the domain */
    double usual_low, usual_high;
    double min_normal;
    double landmarks[TN_MAX_LANDMARKS];
    size_t landmark_count;
};

void tn_range_init(struct tn_range *range, const struct tn_argument *argument, enum tn_dtype dtype);

/* The nearest value inside the range that is no subnormal. */
double tn_range_fit(const struct tn_range *range, double value);

/* Each is inside the domain, except that the last two styles go to its open ends and beyond. */
void tn_range_draw(const struct tn_range *range, enum tn_value_style style, struct tn_rng *rng,
                   double *values, size_t count);
/* For integer dtypes, whose values a double cannot all hold. A uint64 comes by its bits. */
int64_t tn_range_draw_int(const struct tn_range *range, enum tn_value_style style,
                          struct tn_rng *rng);

#endif
