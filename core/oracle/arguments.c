/* What can be said of a call's arguments alone. Declared in verdict.h. */
#include "oracle/verdict.h"

#include <math.h>

static bool has_structure(const struct tn_array *array, enum tn_structure structure)
{
    size_t width = array->rank ? array->shape[array->rank - 1] : 1;
    bool square = array->rank >= 2 && array->shape[array->rank - 2] == width;
    double total = 0;
    for (size_t i = 0; structure != TN_STRUCTURE_ANY && i < array->count; i++) {
        size_t row = i / width % width;
        size_t column = i % width;
        double real = tn_array_get(array, i);
        double imag = tn_array_get_imag(array, i);
        if (structure == TN_STRUCTURE_SORTED) {
            if (column && real < tn_array_get(array, i - 1))
                return false;
        } else if (structure == TN_STRUCTURE_SIMPLEX) {
            total = column ? total + real : real;
            if (real <= 0 || (column == width - 1 && fabs(total - 1) > 0.01))
                return false;
        } else if (!square) {
            return false;
        } else if (structure == TN_STRUCTURE_LOWER || structure == TN_STRUCTURE_UPPER) {
            bool outside = structure == TN_STRUCTURE_LOWER ? column > row : column < row;
            if (outside && (real != 0 || imag != 0))
                return false;
        } else if (structure != TN_STRUCTURE_INVERTIBLE && column >= row) {
            size_t mirror = i + (column - row) * (width - 1);
            if (real != tn_array_get(array, mirror) || imag != -tn_array_get_imag(array, mirror))
                return false;
            if (structure == TN_STRUCTURE_POSITIVE_DEFINITE && column == row && real <= 0)
                return false;
        }
    }
    return true;
}

bool tn_arguments_valid(const struct tn_operation *operation, const struct tn_array *arguments)
{
    for (size_t a = 0; a < operation->argument_count; a++) {
        const struct tn_array *array = &arguments[a];
        const struct tn_argument *argument = &operation->arguments[a];
        for (size_t i = 0; i < array->count; i++) {
            double real = tn_array_get(array, i);
            if (tn_dtype_is_complex(array->dtype)
                    ? !isfinite(real) || !isfinite(tn_array_get_imag(array, i))
                    : !tn_domain_has(&argument->domain, real))
                return false;
        }
        if (array->count == 0 || !has_structure(array, argument->structure))
            return false;
    }
    return true;
}

static bool is_ordinary(double value)
{
    return value == 0 ||
           (fabs(value) > 0.999 / TN_ORDINARY_SIZE && fabs(value) <= TN_ORDINARY_SIZE);
}

bool tn_arguments_ordinary(const struct tn_operation *operation, const struct tn_array *arguments)
{
    for (const struct tn_array *array = arguments; array < arguments + operation->argument_count;
         array++) {
        for (size_t i = 0; i < array->count; i++) {
            if (!is_ordinary(tn_array_get(array, i)) || !is_ordinary(tn_array_get_imag(array, i)))
                return false;
        }
    }
    return true;
}

enum tn_dtype tn_arguments_dtype(const struct tn_operation *operation,
                                 const struct tn_array *arguments)
{
    for (size_t a = 0; a < operation->argument_count; a++) {
        if (!operation->arguments[a].fixed_dtype)
            return arguments[a].dtype;
    }
    return operation->argument_count ? arguments[0].dtype : TN_FLOAT64;
}
