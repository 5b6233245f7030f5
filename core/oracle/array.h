/* Arrays as they travel between libraries: contiguous, row-major and exact to the bit. */
#ifndef TN_ORACLE_ARRAY_H
#define TN_ORACLE_ARRAY_H

#include "base/json.h"

enum tn_dtype {
    TN_BOOL,
    TN_INT8,
    TN_INT16,
    TN_INT32,
    TN_INT64,
    TN_UINT8,
    TN_UINT16,
    TN_UINT32,
    TN_UINT64,
    TN_FLOAT16,
    TN_BFLOAT16,
    TN_FLOAT32,
    TN_FLOAT64,
    TN_COMPLEX64,
    TN_COMPLEX128,
    TN_DTYPE_COUNT
};

/* Sets of dtypes are bit masks. */
#define TN_DTYPE_BIT(dtype) (1u << (dtype))
enum {
    TN_DTYPES_BOOL = 0x0001,
    TN_DTYPES_SIGNED = 0x001e,
    TN_DTYPES_UNSIGNED = 0x01e0,
    TN_DTYPES_INTEGER = 0x01fe,
    TN_DTYPES_FLOAT = 0x1e00,
    TN_DTYPES_COMPLEX = 0x6000,
};

struct tn_dtype_info {
    const char *name;   /* NumPy's: "float32" */
    size_t size;        /* of an element, in bytes */
    enum tn_dtype part; /* of a complex number's halves; otherwise the dtype itself */
    int digits;         /* bits of significand; 0 for integers */
    double min;         /* the most negative finite value */
    double max;
    double min_normal; /* 1 for integers, as is `tiny` */
    double tiny;       /* the smallest subnormal */
};

const struct tn_dtype_info *tn_dtype_info(enum tn_dtype dtype);
const char *tn_dtype_name(enum tn_dtype dtype);
bool tn_dtype_parse(const char *name, enum tn_dtype *out);
bool tn_dtype_is_complex(enum tn_dtype dtype);
bool tn_dtype_is_exact(enum tn_dtype dtype); /* bool or an integer */

/* The nearest value that dtype (or its part) holds. Floats tie to even and overflow to infinity;
 * integers truncate and saturate. */
double tn_dtype_round(enum tn_dtype dtype, double value);
/* The gap between neighbouring values of dtype around value. */
double tn_dtype_ulp(enum tn_dtype dtype, double value);
/* Numbers the values of a float dtype in order, with 0 for both zeros, so that neighbours differ
 * by one. An integer is its own ordinal. Going past infinity gives infinity. */
int64_t tn_dtype_ordinal(enum tn_dtype dtype, double value);
double tn_dtype_from_ordinal(enum tn_dtype dtype, int64_t ordinal);
/* The shortest decimal that rounds back to value in dtype: 0.1, 90.0, 1e+22, inf, nan. */
void tn_dtype_put_value(struct tn_buf *out, enum tn_dtype dtype, double value);

enum { TN_MAX_RANK = 8, TN_MAX_ELEMENTS = 1 << 24 };

/* {0} holds nothing. A struct copy is a view: never release one, nor an array whose data you
 * pointed at other memory. */
struct tn_array {
    enum tn_dtype dtype;
    int rank;
    size_t shape[TN_MAX_RANK];
    size_t count; /* the product of the shape */
    void *data;
};

/* Filled with zeros. */
void tn_array_init(struct tn_array *array, enum tn_dtype dtype, int rank, const size_t *shape);
void tn_array_init_vector(struct tn_array *array, enum tn_dtype dtype, size_t count);
void tn_array_copy(struct tn_array *to, const struct tn_array *from);
void tn_array_convert(struct tn_array *to, const struct tn_array *from, enum tn_dtype dtype);
void tn_array_release(struct tn_array *array);
size_t tn_array_bytes(const struct tn_array *array);
bool tn_array_same_shape(const struct tn_array *a, const struct tn_array *b);

/* By flat index. Setters round as tn_dtype_round does, except tn_array_set_int, which wraps.
 * Only the _int pair is exact beyond 2^53; a uint64 travels through them by its bits. */
double tn_array_get(const struct tn_array *array, size_t index); /* the real part */
double tn_array_get_imag(const struct tn_array *array, size_t index);
int64_t tn_array_get_int(const struct tn_array *array, size_t index);
void tn_array_set(struct tn_array *array, size_t index, double value);
void tn_array_set_complex(struct tn_array *array, size_t index, double real, double imag);
void tn_array_set_int(struct tn_array *array, size_t index, int64_t value);
/* Copies one element between arrays of one dtype. */
void tn_array_move(struct tn_array *to, size_t to_index, const struct tn_array *from,
                   size_t from_index);
/* The index in `array` that NumPy's broadcasting pairs with `index` in `result`. */
size_t tn_array_broadcast_index(const struct tn_array *array, const struct tn_array *result,
                                size_t index);

/* For people: `1.5`, `(1-2j)`, `[[1, 2], [3, nan]]`, with "..." after `limit` elements. */
void tn_array_put_element(struct tn_buf *out, const struct tn_array *array, size_t index);
void tn_array_put(struct tn_buf *out, const struct tn_array *array, size_t limit);
/* A Python expression, needing no import, for nested lists that round to these exact values. */
void tn_array_put_python(struct tn_buf *out, const struct tn_array *array);

/* {"dtype", "shape", "value"}: value is flat, and each element is a string that reads back
 * exactly; a complex one is a pair of them. The caller frees, or releases. */
cJSON *tn_array_to_json(const struct tn_array *array);
tn_rc tn_array_from_json(const cJSON *json, struct tn_array *out, struct tn_err *err);

#endif
