#include "oracle/conditioning.h"

#include "base/hash.h"

#include <math.h>

/* Up to MAX_ALONE numbers are nudged one at a time, and their effects added. More than that are
 * nudged together, in PATTERNS choices of direction. Each nudge is also made backwards. */
enum { MAX_ALONE = 8, PATTERNS = 4 };

struct nudge {
    const struct tn_operation *operation;
    enum tn_dtype dtype;
    bool alone;
    size_t which; /* the number, or the pattern */
    int direction;
};

static bool is_continuous(const struct tn_argument *argument)
{
    return !argument->domain.whole && !argument->fixed_dtype;
}

static size_t count_numbers(const struct tn_operation *operation, const struct tn_array *arguments)
{
    size_t count = 0;
    for (size_t i = 0; i < operation->argument_count; i++) {
        if (is_continuous(&operation->arguments[i]))
            count += arguments[i].count * (tn_dtype_is_complex(arguments[i].dtype) ? 2 : 1);
    }
    return count;
}

static double largest(const struct tn_array *array)
{
    double size = 0;
    for (size_t i = 0; i < array->count; i++)
        size = fmax(size, fmax(fabs(tn_array_get(array, i)), fabs(tn_array_get_imag(array, i))));
    return size;
}

/* Zero is exact, so it moves only far enough to show a jump there. */
static double step_at(enum tn_dtype dtype, double size)
{
    if (size != 0)
        return tn_dtype_ulp(dtype, size);
    return tn_dtype_info(dtype)->part == TN_FLOAT64 ? 0x1p-1022 : 0x1p-300;
}

/* -1, 0 or 1 for one part of an element. Mirrored elements of a symmetric matrix move together. */
static int direction_of(const struct nudge *nudge, const struct tn_argument *argument,
                        const struct tn_array *array, size_t first, size_t index, int part)
{
    size_t parts = tn_dtype_is_complex(array->dtype) ? 2 : 1;
    int sign = nudge->direction;
    if (array->rank >= 2 && argument->structure != TN_STRUCTURE_ANY) {
        size_t width = array->shape[array->rank - 1];
        size_t row = index / width % width;
        size_t column = index % width;
        bool mirrored = argument->structure == TN_STRUCTURE_SYMMETRIC ||
                        argument->structure == TN_STRUCTURE_POSITIVE_DEFINITE;
        if ((argument->structure == TN_STRUCTURE_LOWER && column > row) ||
            (argument->structure == TN_STRUCTURE_UPPER && column < row) ||
            (mirrored && part && column == row))
            return 0;
        if (mirrored && column > row) {
            index += (column - row) * (width - 1);
            sign = part ? -sign : sign;
        }
    }
    size_t number = first + index * parts + (size_t)part;
    if (nudge->alone)
        return number == nudge->which ? sign : 0;
    return tn_hash_scramble(number * PATTERNS + nudge->which + 1) >> 40 & 1 ? sign : -sign;
}

static void make_neighbour(const struct nudge *nudge, const struct tn_array *arguments,
                           struct tn_array *neighbour)
{
    size_t first = 0;
    for (size_t a = 0; a < nudge->operation->argument_count; a++) {
        const struct tn_argument *argument = &nudge->operation->arguments[a];
        const struct tn_array *array = &arguments[a];
        bool pairs = tn_dtype_is_complex(array->dtype);
        if (!is_continuous(argument)) {
            tn_array_copy(&neighbour[a], array);
            continue;
        }
        tn_array_convert(&neighbour[a], array, pairs ? TN_COMPLEX128 : TN_FLOAT64);
        /* The best that matrix algorithms promise is a small error against the whole input. */
        double floor = nudge->operation->normwise ? largest(array) : 0;
        for (size_t i = 0; i < array->count; i++) {
            double value[2] = {tn_array_get(array, i), tn_array_get_imag(array, i)};
            for (int part = 0; part <= pairs; part++)
                value[part] += direction_of(nudge, argument, array, first, i, part) *
                               step_at(nudge->dtype, fmax(floor, fabs(value[part])));
            if (pairs ? isfinite(value[0]) && isfinite(value[1])
                      : tn_domain_has(&argument->domain, value[0]))
                tn_array_set_complex(&neighbour[a], i, value[0], value[1]);
        }
        first += array->count * (pairs ? 2 : 1);
    }
}

static double distance(const struct tn_exact *neighbour, const struct tn_array *exact, size_t index)
{
    if (neighbour->kind == TN_EXACT_UNDEFINED)
        return 0;
    if (neighbour->kind == TN_EXACT_UNKNOWN || neighbour->value.count != exact->count)
        return NAN;
    return hypot(tn_array_get(&neighbour->value, index) - tn_array_get(exact, index),
                 tn_array_get_imag(&neighbour->value, index) - tn_array_get_imag(exact, index));
}

tn_rc tn_conditioning_measure(const struct tn_hearing *hearing, const struct tn_array *arguments,
                              enum tn_dtype dtype, const struct tn_array *exact, double *spread,
                              struct tn_err *err)
{
    const struct tn_operation *operation = hearing->operation;
    size_t numbers = count_numbers(operation, arguments);
    bool alone = numbers <= MAX_ALONE;
    size_t count = 2 * (alone ? numbers : PATTERNS);
    struct tn_array neighbours[2 * MAX_ALONE][TN_MAX_ARGUMENTS];
    const struct tn_array *cases[2 * MAX_ALONE] = {0};
    const struct tn_exact *answers[2 * MAX_ALONE] = {0};
    for (size_t n = 0; n < count; n++) {
        struct nudge nudge = {operation, dtype, alone, n / 2, n % 2 ? -1 : 1};
        make_neighbour(&nudge, arguments, neighbours[n]);
        cases[n] = neighbours[n];
    }
    tn_rc rc = hearing->truth.ask(hearing->truth.self, cases, count, false, answers, err);
    for (size_t n = 0; rc == TN_OK && n < count; n += 2) {
        for (size_t i = 0; i < exact->count; i++) {
            double up = distance(answers[n], exact, i);
            double down = distance(answers[n + 1], exact, i);
            spread[i] += isnan(up) || isnan(down) ? NAN : fmax(up, down);
        }
    }
    for (size_t n = 0; n < count; n++) {
        for (size_t a = 0; a < operation->argument_count; a++)
            tn_array_release(&neighbours[n][a]);
    }
    return rc;
}
