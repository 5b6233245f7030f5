/* Makes the inputs of an operation. The same seeds give the same inputs on every machine. */
#ifndef TN_DIFFERENTIAL_INPUTS_H
#define TN_DIFFERENTIAL_INPUTS_H

#include "base/rng.h"
#include "differential/runner.h"

enum tn_value_style {
    TN_VALUES_ORDINARY,  /* of moderate size, and well inside the domain */
    TN_VALUES_WIDE,      /* magnitudes from the whole exponent range */
    TN_VALUES_LANDMARKS, /* poles, thresholds, the limits of the dtype, and their neighbours */
    TN_VALUES_WHOLE,     /* whole numbers of ordinary size */
    TN_VALUES_EDGE,      /* signed zeros, subnormals, ties, and the ends of the domain */
    TN_VALUES_NONFINITE, /* with infinities and NaN */
};

/* All that the cases of one batch share. */
struct tn_input_plan {
    const struct tn_operation *operation;
    enum tn_dtype dtype;
    struct tn_array shapes[TN_MAX_ARGUMENTS]; /* without data */
    const char *options[TN_MAX_OPTIONS];      /* borrowed from the operation */
    enum tn_layout layout;
};

/* Small, fixed shapes and the usual options. */
void tn_input_plan_usual(struct tn_input_plan *plan, const struct tn_operation *operation,
                         enum tn_dtype dtype);
/* For an elementwise operation: vectors of that length, and the usual options. */
void tn_input_plan_long(struct tn_input_plan *plan, const struct tn_operation *operation,
                        enum tn_dtype dtype, size_t length);
/* Every free size is the same, so that one argument may stand for another, or for the result. */
void tn_input_plan_square(struct tn_input_plan *plan, const struct tn_operation *operation,
                          enum tn_dtype dtype, size_t size);
/* Draws shapes, options and a layout. Empty arrays come only with `edges`. */
void tn_input_plan_draw(struct tn_input_plan *plan, const struct tn_operation *operation,
                        enum tn_dtype dtype, bool edges, struct tn_rng *rng);

/* The caller releases inputs. */
void tn_inputs_draw(struct tn_inputs *inputs, const struct tn_input_plan *plan,
                    enum tn_value_style style, struct tn_rng *rng);
void tn_inputs_draw_many(struct tn_inputs *cases, size_t count, const struct tn_input_plan *plan,
                         enum tn_value_style style, struct tn_rng *rng);

#endif
