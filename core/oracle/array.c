#include "oracle/array.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

void tn_array_init(struct tn_array *array, enum tn_dtype dtype, int rank, const size_t *shape)
{
    TN_ASSERT(rank >= 0 && rank <= TN_MAX_RANK);
    struct tn_array made = {.dtype = dtype, .rank = rank, .count = 1};
    for (int axis = 0; axis < rank; axis++) {
        made.shape[axis] = shape[axis];
        made.count *= shape[axis];
    }
    made.data = tn_alloc(made.count, tn_dtype_info(dtype)->size);
    *array = made;
}

void tn_array_init_vector(struct tn_array *array, enum tn_dtype dtype, size_t count)
{
    tn_array_init(array, dtype, 1, &count);
}

void tn_array_copy(struct tn_array *to, const struct tn_array *from)
{
    *to = *from;
    if (!from->data)
        return;
    to->data = tn_alloc(tn_array_bytes(from), 1);
    memcpy(to->data, from->data, tn_array_bytes(from));
}

void tn_array_convert(struct tn_array *to, const struct tn_array *from, enum tn_dtype dtype)
{
    if (dtype == from->dtype) {
        tn_array_copy(to, from);
        return;
    }
    tn_array_init(to, dtype, from->rank, from->shape);
    bool exact = tn_dtype_is_exact(dtype) && tn_dtype_is_exact(from->dtype);
    if (from->dtype == TN_FLOAT32 && dtype == TN_FLOAT64) {
        for (size_t i = 0; i < from->count; i++)
            ((double *)to->data)[i] = ((const float *)from->data)[i];
        return;
    }
    if (from->dtype == TN_FLOAT64 && dtype == TN_FLOAT32) {
        for (size_t i = 0; i < from->count; i++)
            ((float *)to->data)[i] = (float)((const double *)from->data)[i];
        return;
    }
    for (size_t i = 0; i < from->count; i++) {
        if (exact)
            tn_array_set_int(to, i, tn_array_get_int(from, i));
        else
            tn_array_set_complex(to, i, tn_array_get(from, i), tn_array_get_imag(from, i));
    }
}

void tn_array_release(struct tn_array *array)
{
    free(array->data);
    *array = (struct tn_array){0};
}

size_t tn_array_bytes(const struct tn_array *array)
{
    return array->count * tn_dtype_info(array->dtype)->size;
}

bool tn_array_same_shape(const struct tn_array *a, const struct tn_array *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof(size_t)) == 0;
}

static double from_half(uint16_t bits)
{
    int size = bits & ~HALF_SIGN;
    if (size > HALF_INFINITY)
        return NAN;
    double value = INFINITY;
    if (size < 0x400)
        value = size * 0x1p-24;
    else if (size < HALF_INFINITY)
        value = (0x400 + size % 0x400) * 0x1p-25 * (double)(1 << (size / 0x400));
    return bits & HALF_SIGN ? -value : value;
}

static uint16_t to_half(double value)
{
    if (isnan(value))
        return HALF_NAN;
    return (uint16_t)(tn_dtype_ordinal(TN_FLOAT16, fabs(value)) | (signbit(value) ? HALF_SIGN : 0));
}

static double from_bfloat(uint16_t bits)
{
    uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof(value));
    return value;
}

static uint16_t to_bfloat(double value)
{
    float rounded = isnan(value) ? NAN : (float)tn_dtype_round(TN_BFLOAT16, value);
    uint32_t wide;
    memcpy(&wide, &rounded, sizeof(wide));
    return (uint16_t)(wide >> 16);
}

double tn_array_get(const struct tn_array *array, size_t index)
{
    switch (array->dtype) {
    case TN_FLOAT16:
        return from_half(((const uint16_t *)array->data)[index]);
    case TN_BFLOAT16:
        return from_bfloat(((const uint16_t *)array->data)[index]);
    case TN_FLOAT32:
        return ((const float *)array->data)[index];
    case TN_FLOAT64:
        return ((const double *)array->data)[index];
    case TN_COMPLEX64:
        return ((const float *)array->data)[2 * index];
    case TN_COMPLEX128:
        return ((const double *)array->data)[2 * index];
    case TN_UINT64:
        return (double)((const uint64_t *)array->data)[index];
    default:
        return (double)tn_array_get_int(array, index);
    }
}

double tn_array_get_imag(const struct tn_array *array, size_t index)
{
    if (array->dtype == TN_COMPLEX64)
        return ((const float *)array->data)[2 * index + 1];
    if (array->dtype == TN_COMPLEX128)
        return ((const double *)array->data)[2 * index + 1];
    return 0;
}

int64_t tn_array_get_int(const struct tn_array *array, size_t index)
{
    switch (array->dtype) {
    case TN_BOOL:
        return ((const uint8_t *)array->data)[index] != 0;
    case TN_INT8:
        return ((const int8_t *)array->data)[index];
    case TN_INT16:
        return ((const int16_t *)array->data)[index];
    case TN_INT32:
        return ((const int32_t *)array->data)[index];
    case TN_UINT8:
        return ((const uint8_t *)array->data)[index];
    case TN_UINT16:
        return ((const uint16_t *)array->data)[index];
    case TN_UINT32:
        return ((const uint32_t *)array->data)[index];
    case TN_INT64:
    case TN_UINT64:
        return ((const int64_t *)array->data)[index];
    default:
        return (int64_t)tn_dtype_round(TN_INT64, tn_array_get(array, index));
    }
}

void tn_array_set(struct tn_array *array, size_t index, double value)
{
    switch (array->dtype) {
    case TN_FLOAT16:
        ((uint16_t *)array->data)[index] = to_half(value);
        break;
    case TN_BFLOAT16:
        ((uint16_t *)array->data)[index] = to_bfloat(value);
        break;
    case TN_FLOAT32:
        ((float *)array->data)[index] = (float)tn_dtype_round(TN_FLOAT32, value);
        break;
    case TN_FLOAT64:
        ((double *)array->data)[index] = value;
        break;
    case TN_COMPLEX64:
    case TN_COMPLEX128:
        tn_array_set_complex(array, index, value, 0);
        break;
    case TN_UINT64:
        ((uint64_t *)array->data)[index] =
            value >= 0x1p64 ? UINT64_MAX : (uint64_t)tn_dtype_round(TN_UINT64, value);
        break;
    case TN_INT64:
        ((int64_t *)array->data)[index] =
            value >= 0x1p63 ? INT64_MAX : (int64_t)tn_dtype_round(TN_INT64, value);
        break;
    default:
        tn_array_set_int(array, index, (int64_t)tn_dtype_round(array->dtype, value));
    }
}

void tn_array_set_complex(struct tn_array *array, size_t index, double real, double imag)
{
    if (array->dtype == TN_COMPLEX64) {
        ((float *)array->data)[2 * index] = (float)tn_dtype_round(TN_FLOAT32, real);
        ((float *)array->data)[2 * index + 1] = (float)tn_dtype_round(TN_FLOAT32, imag);
    } else if (array->dtype == TN_COMPLEX128) {
        ((double *)array->data)[2 * index] = real;
        ((double *)array->data)[2 * index + 1] = imag;
    } else {
        tn_array_set(array, index, real);
    }
}

void tn_array_set_int(struct tn_array *array, size_t index, int64_t value)
{
    switch (array->dtype) {
    case TN_BOOL:
        ((uint8_t *)array->data)[index] = value != 0;
        break;
    case TN_INT8:
    case TN_UINT8:
        ((uint8_t *)array->data)[index] = (uint8_t)value;
        break;
    case TN_INT16:
    case TN_UINT16:
        ((uint16_t *)array->data)[index] = (uint16_t)value;
        break;
    case TN_INT32:
    case TN_UINT32:
        ((uint32_t *)array->data)[index] = (uint32_t)value;
        break;
    case TN_INT64:
    case TN_UINT64:
        ((int64_t *)array->data)[index] = value;
        break;
    default:
        tn_array_set(array, index, (double)value);
    }
}

void tn_array_move(struct tn_array *to, size_t to_index, const struct tn_array *from,
                   size_t from_index)
{
    TN_ASSERT(to->dtype == from->dtype);
    size_t size = tn_dtype_info(to->dtype)->size;
    memmove((char *)to->data + to_index * size, (const char *)from->data + from_index * size, size);
}

size_t tn_array_broadcast_index(const struct tn_array *array, const struct tn_array *result,
                                size_t index)
{
    if (array->count == result->count)
        return index;
    size_t found = 0;
    size_t stride = 1;
    for (int back = 1; back <= array->rank && back <= result->rank; back++) {
        size_t own = array->shape[array->rank - back];
        size_t size = result->shape[result->rank - back];
        if (own == 0 || size == 0)
            return 0;
        found += index % size % own * stride;
        stride *= own;
        index /= size;
    }
    return found;
}
