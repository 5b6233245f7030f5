/* An array or a tensor as an input: a shape, a dtype and a kind of content. A recipe says how its
 * library writes one. Small ones are written out, so that a reader sees the numbers. */
#ifndef TN_CASES_MODEL_ARRAY_H
#define TN_CASES_MODEL_ARRAY_H

#include "base/yaml.h"

struct tn_buf;

enum { TN_INPUT_MAX_RANK = 6, TN_INPUT_MAX_ELEMENTS = 1 << 16 };
/* Indexes into tn_input_dtypes. */
enum { TN_DTYPE_OF_FLOATS, TN_DTYPE_OF_INTEGERS = 3, TN_INPUT_DTYPES = 13 };
extern const char *const tn_input_dtypes[TN_INPUT_DTYPES];
int tn_input_dtype(const char *name); /* TN_DTYPE_OF_FLOATS for one that is not there */

enum tn_fill {
    TN_FILL_SIGNED,
    TN_FILL_UNIT, /* within 0 and 1 */
    TN_FILL_RISING,
    TN_FILL_FALLING, /* down to 1 */
    TN_FILL_ONES,
    TN_FILL_ZEROS,
    TN_FILL_DEFINITE, /* symmetric and positive definite in its last two axes */
    TN_FILL_NOT_FINITE,
    TN_FILL_COUNT,
};

struct tn_array_value {
    const struct tn_yaml *maker; /* an entry under a recipe's `arrays` */
    int rank;
    int shape[TN_INPUT_MAX_RANK];
    int dtype;
    enum tn_fill fill;
    unsigned salt; /* so that two arguments differ */
};

int64_t tn_array_value_count(const struct tn_array_value *array);
/* Drops leading axes, or adds some of that size. */
void tn_array_value_set_rank(struct tn_array_value *array, int rank, int size);
void tn_array_value_put(struct tn_buf *out, const struct tn_array_value *array);

#endif
