#include "differential/structure.h"

#include <math.h>

static void put(struct tn_array *array, size_t index, double real, double imag)
{
    if (tn_dtype_is_complex(array->dtype))
        tn_array_set_complex(array, index, real, imag);
    else
        tn_array_set(array, index, real);
}

static double modulus(const struct tn_array *array, size_t index)
{
    double size = fabs(tn_array_get(array, index));
    return tn_dtype_is_complex(array->dtype) ? size + fabs(tn_array_get_imag(array, index)) : size;
}

static void mirror(struct tn_array *array, size_t start, size_t n)
{
    for (size_t row = 0; row < n; row++) {
        for (size_t column = row; column < n; column++) {
            size_t below = start + column * n + row;
            double imag = row == column ? 0 : -tn_array_get_imag(array, below);
            put(array, start + row * n + column, tn_array_get(array, below), imag);
        }
    }
}

/* A diagonal that outweighs the rest of its row makes a matrix invertible, and a Hermitian one
 * positive definite when it is positive. */
static void strengthen_diagonal(struct tn_array *array, size_t start, size_t n, bool positive)
{
    for (size_t row = 0; row < n; row++) {
        size_t diagonal = start + row * n + row;
        double sum = 0;
        for (size_t column = 0; column < n; column++)
            sum += modulus(array, start + row * n + column);
        sum = sum > 0 ? fmin(1.25 * sum, tn_dtype_info(array->dtype)->max) : 1;
        put(array, diagonal, positive ? sum : copysign(sum, tn_array_get(array, diagonal)), 0);
    }
}

static void impose_on_matrix(struct tn_array *array, size_t start, size_t n,
                             enum tn_structure structure)
{
    if (structure == TN_STRUCTURE_SYMMETRIC || structure == TN_STRUCTURE_POSITIVE_DEFINITE)
        mirror(array, start, n);
    for (size_t i = 0; i < n * n; i++)
        if ((structure == TN_STRUCTURE_LOWER && i % n > i / n) ||
            (structure == TN_STRUCTURE_UPPER && i % n < i / n))
            put(array, start + i, 0, 0);
    if (structure != TN_STRUCTURE_SYMMETRIC)
        strengthen_diagonal(array, start, n, structure == TN_STRUCTURE_POSITIVE_DEFINITE);
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return isnan(x) || isnan(y) ? (isnan(x) != 0) - (isnan(y) != 0) : (x > y) - (x < y);
}

static void impose_on_lane(struct tn_array *array, size_t start, size_t n,
                           enum tn_structure structure)
{
    double *values = tn_alloc(n, sizeof *values), mean = 0;
    for (size_t i = 0; i < n; i++) {
        values[i] = tn_array_get(array, start + i);
        mean += fabs(values[i]) / (double)n;
    }
    if (structure == TN_STRUCTURE_SORTED)
        tn_sort(values, n, sizeof *values, by_value);
    for (size_t i = 0; i < n; i++) {
        if (structure == TN_STRUCTURE_SIMPLEX)
            values[i] = fmax((mean > 0 ? fabs(values[i]) / mean : 1) / (double)n,
                             tn_dtype_info(array->dtype)->min_normal);
        put(array, start + i, values[i], 0);
    }
    free(values);
}

void tn_impose_structure(struct tn_array *array, enum tn_structure structure)
{
    if (structure == TN_STRUCTURE_ANY || array->rank == 0 || array->count == 0)
        return;
    size_t n = array->shape[array->rank - 1];
    if (structure == TN_STRUCTURE_SORTED || structure == TN_STRUCTURE_SIMPLEX) {
        for (size_t start = 0; start < array->count; start += n)
            impose_on_lane(array, start, n, structure);
    } else if (array->rank >= 2 && array->shape[array->rank - 2] == n) {
        for (size_t start = 0; start < array->count; start += n * n)
            impose_on_matrix(array, start, n, structure);
    }
}
