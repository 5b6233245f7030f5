#include "oracle/compare.h"

#include <math.h>

/* Elements are screened in blocks of this many, by loops without branches. */
enum { BLOCK = 64 };

double tn_defect_threshold(enum tn_dtype dtype)
{
    int digits = tn_dtype_info(dtype)->digits;
    return digits == 0 ? 0 : digits < 16 ? 2e-2 : 1e-3;
}

static double largest_finite(const struct tn_array *array)
{
    double largest = 0;
    for (size_t i = 0; i < array->count; i++) {
        double size = fmax(fabs(tn_array_get(array, i)), fabs(tn_array_get_imag(array, i)));
        if (isfinite(size) && size > largest)
            largest = size;
    }
    return largest;
}

static double subnormal_bound(enum tn_dtype dtype)
{
    return tn_dtype_is_exact(dtype) ? 0 : tn_dtype_info(dtype)->min_normal;
}

struct tn_tolerance tn_tolerance_for(const struct tn_array *a, const struct tn_array *b,
                                     bool normwise)
{
    struct tn_tolerance tolerance = {
        .relative = fmax(tn_defect_threshold(a->dtype), tn_defect_threshold(b->dtype)),
        .absolute = fmax(subnormal_bound(a->dtype), subnormal_bound(b->dtype)),
    };
    if (normwise)
        tolerance.absolute += tolerance.relative * fmax(largest_finite(a), largest_finite(b));
    return tolerance;
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool same_integer(const struct tn_array *a, size_t i, const struct tn_array *b, size_t j)
{
    int64_t value = tn_array_get_int(a, i);
    return value == tn_array_get_int(b, j) &&
           (value >= 0 || (a->dtype == TN_UINT64) == (b->dtype == TN_UINT64));
}

/* A value as it would be in the other array, if that one's range is the smaller. */
static double within_range(double value, enum tn_dtype other)
{
    bool beyond = !tn_dtype_is_exact(other) && fabs(value) > tn_dtype_info(other)->max;
    return beyond ? tn_dtype_round(other, value) : value;
}

static bool elements_agree(const struct tn_array *a, const struct tn_array *b, size_t i,
                           struct tn_tolerance tolerance)
{
    if (tn_dtype_is_exact(a->dtype) && tn_dtype_is_exact(b->dtype))
        return same_integer(a, i, b, i);
    double a_real = within_range(tn_array_get(a, i), b->dtype);
    double b_real = within_range(tn_array_get(b, i), a->dtype);
    double a_imag = within_range(tn_array_get_imag(a, i), b->dtype);
    double b_imag = within_range(tn_array_get_imag(b, i), a->dtype);
    if (same_number(a_real, b_real) && same_number(a_imag, b_imag))
        return true;
    bool a_finite = isfinite(a_real) && isfinite(a_imag);
    bool b_finite = isfinite(b_real) && isfinite(b_imag);
    /* There are many ways to write a complex infinity, and all count as one. */
    if (!a_finite || !b_finite)
        return !a_finite && !b_finite && tn_dtype_is_complex(a->dtype) &&
               tn_dtype_is_complex(b->dtype);
    double size = fmax(hypot(a_real / 2, a_imag / 2), hypot(b_real / 2, b_imag / 2));
    double gap = hypot(a_real / 2 - b_real / 2, a_imag / 2 - b_imag / 2);
    return gap <= tolerance.relative * size + tolerance.absolute / 2;
}

/* Both may raise a false alarm, which elements_agree then clears. */
static bool block_agrees_32(const float *a, const float *b, float relative, float absolute)
{
    int agree = 1;
    for (int i = 0; i < BLOCK; i++) {
        float excess = fabsf(a[i] - b[i]) - relative * fabsf(a[i]);
        agree &= (excess <= absolute) | (a[i] == b[i]) | ((a[i] != a[i]) & (b[i] != b[i]));
    }
    return agree;
}

static bool block_agrees_64(const double *a, const double *b, double relative, double absolute)
{
    double alarm = 0; /* as wide as the elements, or the loop is not vectorised */
    double alarms[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
        double excess = fabs(a[i] - b[i]) - relative * fabs(a[i]);
        alarms[i] =
            (excess <= absolute) | (a[i] == b[i]) | ((a[i] != a[i]) & (b[i] != b[i])) ? 0 : 1;
    }
    for (int i = 0; i < BLOCK; i += 4)
        alarm += (alarms[i] + alarms[i + 1]) + (alarms[i + 2] + alarms[i + 3]);
    return alarm == 0;
}

static bool block_agrees(const struct tn_array *a, const struct tn_array *b, size_t start,
                         struct tn_tolerance tolerance)
{
    size_t size = tn_dtype_info(a->dtype)->size;
    const void *left = (const char *)a->data + start * size;
    const void *right = (const char *)b->data + start * size;
    if (memcmp(left, right, BLOCK * size) == 0)
        return true;
    if (a->dtype == TN_FLOAT32)
        return block_agrees_32(left, right, (float)tolerance.relative,
                               (float)fmin(tolerance.absolute, 1e38));
    if (a->dtype == TN_FLOAT64)
        return block_agrees_64(left, right, tolerance.relative, tolerance.absolute);
    return false;
}

size_t tn_compare_next(const struct tn_array *a, const struct tn_array *b, size_t start,
                       struct tn_tolerance tolerance)
{
    TN_ASSERT(a->count == b->count);
    bool same_dtype = a->dtype == b->dtype;
    size_t size = tn_dtype_info(a->dtype)->size;
    for (size_t block = start; block < a->count; block += BLOCK) {
        size_t end = TN_MIN(block + BLOCK, a->count);
        if (same_dtype && end - block == BLOCK && block_agrees(a, b, block, tolerance))
            continue;
        for (size_t i = block; i < end; i++) {
            if (same_dtype && !memcmp((char *)a->data + i * size, (char *)b->data + i * size, size))
                continue;
            if (!elements_agree(a, b, i, tolerance))
                return i;
        }
    }
    return a->count;
}

bool tn_arrays_agree(const struct tn_array *a, const struct tn_array *b, bool normwise)
{
    if (a->count != b->count || (a->count != 1 && !tn_array_same_shape(a, b)))
        return false;
    return tn_compare_next(a, b, 0, tn_tolerance_for(a, b, normwise)) == a->count;
}

struct tn_error tn_element_error(const struct tn_array *got, size_t got_index,
                                 const struct tn_array *right, size_t right_index)
{
    double real = tn_array_get(right, right_index);
    double imag = tn_array_get_imag(right, right_index);
    double got_real = tn_array_get(got, got_index);
    double got_imag = tn_array_get_imag(got, got_index);
    double gap = hypot(got_real - real, got_imag - imag);
    if (tn_dtype_is_exact(got->dtype) && tn_dtype_is_exact(right->dtype))
        gap = same_integer(got, got_index, right, right_index) ? 0 : fmax(gap, 1);
    else if (same_number(got_real, real) && same_number(got_imag, imag))
        gap = 0;
    if (gap == 0)
        return (struct tn_error){0, 0};
    if (!isfinite(gap))
        return (struct tn_error){INFINITY, INFINITY};
    double size = hypot(real, imag);
    return (struct tn_error){size == 0 ? INFINITY : gap / size,
                             gap / tn_dtype_ulp(got->dtype, size)};
}
