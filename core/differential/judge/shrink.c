#include "differential/judge/shrink.h"

#include "oracle/verdict.h"

#include <math.h>
#include <stdio.h>

/* Axes up to this size lose one index at a time; longer ones are halved. */
enum { SHORT_AXIS = 6, MAX_SIMPLIFIED = 64 };

struct shrinking {
    const struct tn_shrinker *shrinker;
    const struct tn_operation *operation;
    struct tn_inputs *inputs;
    TN_VEC(struct tn_inputs) candidates;
    size_t rounds;
    bool valid; /* the inputs were; a crash may need ones that are not */
};

static void propose_take(struct shrinking *state, struct tn_inputs candidate)
{
    if (!state->valid || tn_arguments_valid(state->operation, candidate.arrays))
        TN_PUSH(&state->candidates, candidate);
    else
        tn_inputs_release(&candidate);
}

/* Adopts the first of the proposed candidates that has the fault. */
static tn_rc try_proposals(struct shrinking *state, bool *adopted, struct tn_err *err)
{
    size_t count = state->candidates.len;
    size_t index = count;
    tn_rc rc = TN_OK;
    if (count && state->rounds < state->shrinker->rounds) {
        state->rounds++;
        rc = state->shrinker->find_fault(state->shrinker->context, state->candidates.items, count,
                                         &index, err);
    }
    *adopted = rc == TN_OK && index < count;
    for (size_t i = 0; i < count; i++) {
        tn_inputs_release(*adopted && i == index ? state->inputs : &state->candidates.items[i]);
        if (*adopted && i == index)
            *state->inputs = state->candidates.items[i];
    }
    state->candidates.len = 0;
    return rc;
}

/* What ties an axis to those of the same size: its letter, or else its place from the end.
 * 0 for an axis whose size is fixed. */
static int axis_label(const struct tn_argument *argument, const struct tn_array *array, int axis)
{
    if (!argument->shape || strlen(argument->shape) != (size_t)array->rank)
        return argument->shape ? 0 : array->rank - axis;
    return argument->shape[axis] > '9' ? argument->shape[axis] : 0;
}

enum { ANY_LABEL = -1 };

/* A copy without the indices from `low` up to `high` on the axes of that label and size. */
static struct tn_inputs cut(const struct shrinking *state, int label, size_t size, size_t low,
                            size_t high)
{
    struct tn_inputs smaller = {0};
    for (size_t a = 0; a < state->operation->argument_count; a++) {
        const struct tn_array *from = &state->inputs->arrays[a];
        size_t shape[TN_MAX_RANK] = {0};
        for (int axis = 0; axis < from->rank; axis++) {
            int own = axis_label(&state->operation->arguments[a], from, axis);
            bool tied = from->shape[axis] == size && (label == ANY_LABEL ? own != 0 : own == label);
            shape[axis] = from->shape[axis] - (tied ? high - low : 0);
        }
        tn_array_init(&smaller.arrays[a], from->dtype, from->rank, shape);
        for (size_t i = 0, next = 0; i < from->count; i++) {
            bool kept = true;
            size_t rest = i;
            for (int axis = from->rank - 1; axis >= 0; rest /= from->shape[axis--]) {
                size_t at = rest % from->shape[axis];
                kept &= shape[axis] == from->shape[axis] || at < low || at >= high;
            }
            if (kept)
                tn_array_move(&smaller.arrays[a], next++, from, i);
        }
    }
    return smaller;
}

static void propose_cuts(struct shrinking *state, int label, size_t size)
{
    if (size > SHORT_AXIS) {
        propose_take(state, cut(state, label, size, (size + 1) / 2, size));
        propose_take(state, cut(state, label, size, 0, size / 2));
        return;
    }
    for (size_t i = size; size > 1 && i > 0; i--)
        propose_take(state, cut(state, label, size, i - 1, i));
}

static tn_rc shrink_sizes(struct shrinking *state, struct tn_err *err)
{
    for (size_t a = 0; a < state->operation->argument_count; a++) {
        const struct tn_array *array = &state->inputs->arrays[a];
        for (int axis = 0; axis < array->rank; axis++) {
            int label = axis_label(&state->operation->arguments[a], array, axis);
            for (bool adopted = label != 0; adopted;) {
                propose_cuts(state, label, array->shape[axis]);
                if (state->shrinker->ties_sizes)
                    propose_cuts(state, ANY_LABEL, array->shape[axis]);
                TN_TRY(try_proposals(state, &adopted, err));
            }
        }
    }
    return TN_OK;
}

static double round_to_digits(double value, int digits)
{
    char text[40];
    snprintf(text, sizeof(text), "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

double tn_number_complexity(enum tn_dtype dtype, double value)
{
    if (value == 0 || !isfinite(value))
        return value == 0 ? 0 : 1000;
    int digits = 1;
    while (digits < 17 && tn_dtype_round(dtype, round_to_digits(value, digits)) != value)
        digits++;
    double decades = fabs(log10(fabs(value)));
    bool power_of_ten = fabs(decades - round(decades)) < 0.01;
    return 3 * digits + (value < 0) + (value != trunc(value)) + !power_of_ten +
           1.5 * log2(1 + decades);
}

struct simpler {
    double value;
    double complexity;
};

static int by_complexity(const void *a, const void *b)
{
    double gap = ((const struct simpler *)a)->complexity - ((const struct simpler *)b)->complexity;
    return (gap > 0) - (gap < 0);
}

/* Fills `out` with numbers simpler than `value`, simplest first, and returns how many. */
static size_t list_simpler(enum tn_dtype dtype, double value, struct simpler *out)
{
    double tries[MAX_SIMPLIFIED] = {0, 1, -1, 2, 0.5, -value, trunc(value)};
    size_t count = 7;
    if (value != 0 && isfinite(value)) {
        double decade = floor(log10(fabs(value)));
        const double decades[] = {decade / 8, decade / 4, decade / 2, decade * 0.75,
                                  decade - 1, decade,     decade + 1, decade + 2};
        for (size_t i = 0; i < TN_COUNT(decades); i++)
            tries[count++] = copysign(round_to_digits(pow(10, trunc(decades[i])), 1), value);
        tries[count++] = round_to_digits(value / 2, 1);
        tries[count++] = round_to_digits(value / 4, 1);
        const int digits[] = {1, 2, 3, 4, 5, 7, 10};
        for (size_t i = 0; i < TN_COUNT(digits); i++) {
            double half_step = pow(10, decade + 1 - digits[i]) / 2;
            tries[count++] = round_to_digits(value - half_step, digits[i]);
            tries[count++] = round_to_digits(value + half_step, digits[i]);
        }
    }
    double limit = tn_number_complexity(dtype, value);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct simpler one = {tn_dtype_round(dtype, tries[i]) + 0.0};
        one.complexity = tn_number_complexity(dtype, one.value);
        bool wanted = one.complexity < limit;
        for (size_t k = 0; k < kept; k++)
            wanted &= out[k].value != one.value;
        if (wanted)
            out[kept++] = one;
    }
    tn_sort(out, kept, sizeof(*out), by_complexity);
    return kept;
}

static double get_part(const struct tn_array *array, size_t number)
{
    return number % 2 ? tn_array_get_imag(array, number / 2) : tn_array_get(array, number / 2);
}

static void set_part(struct tn_array *array, size_t number, double value)
{
    size_t real = number - number % 2;
    tn_array_set_complex(array, number / 2, number % 2 ? get_part(array, real) : value,
                         number % 2 ? value : get_part(array, real + 1));
}

/* Equal numbers often matter because they are equal, so they are also changed together. Returns
 * how many were. */
static size_t replace_all(const struct shrinking *state, struct tn_inputs *inputs, double from,
                          double to)
{
    size_t replaced = 0;
    for (struct tn_array *array = inputs->arrays;
         array < inputs->arrays + state->operation->argument_count; array++) {
        for (size_t n = 0; n < 2 * array->count; n++) {
            if (get_part(array, n) == from) {
                set_part(array, n, to);
                replaced++;
            }
        }
    }
    return replaced;
}

static void propose_numbers(struct shrinking *state, size_t argument, size_t number)
{
    const struct tn_array *array = &state->inputs->arrays[argument];
    double value = get_part(array, number);
    struct simpler simpler[MAX_SIMPLIFIED];
    size_t count = list_simpler(array->dtype, value, simpler);
    for (size_t i = 0; i < count; i++) {
        struct tn_inputs candidate;
        tn_inputs_copy(&candidate, state->inputs);
        if (replace_all(state, &candidate, value, simpler[i].value) > 1)
            propose_take(state, candidate);
        else
            tn_inputs_release(&candidate);
        tn_inputs_copy(&candidate, state->inputs);
        set_part(&candidate.arrays[argument], number, simpler[i].value);
        propose_take(state, candidate);
    }
}

/* Every number at once, which saves many rounds on an array. */
static void propose_rounding(struct shrinking *state, int digits)
{
    struct tn_inputs candidate;
    tn_inputs_copy(&candidate, state->inputs);
    for (struct tn_array *array = candidate.arrays;
         array < candidate.arrays + state->operation->argument_count; array++) {
        for (size_t n = 0; !tn_dtype_is_exact(array->dtype) && n < 2 * array->count; n++) {
            double value = get_part(array, n);
            double rounded = tn_dtype_round(array->dtype, round_to_digits(value, digits));
            if (tn_number_complexity(array->dtype, rounded) <
                tn_number_complexity(array->dtype, value))
                set_part(array, n, rounded);
        }
    }
    propose_take(state, candidate);
}

static tn_rc shrink_numbers(struct shrinking *state, struct tn_err *err)
{
    bool changed = false;
    for (int digits = 1 + state->shrinker->only_rounds; digits <= 4; digits++)
        propose_rounding(state, digits);
    TN_TRY(try_proposals(state, &changed, err));
    if (state->shrinker->only_rounds)
        return TN_OK;
    do {
        changed = false;
        for (size_t a = 0; a < state->operation->argument_count; a++) {
            size_t numbers = 2 * state->inputs->arrays[a].count;
            for (size_t n = 0; n < numbers && state->rounds < state->shrinker->rounds; n++) {
                bool adopted = false;
                propose_numbers(state, a, n);
                TN_TRY(try_proposals(state, &adopted, err));
                changed |= adopted;
            }
        }
    } while (changed);
    return TN_OK;
}

tn_rc tn_shrink(const struct tn_shrinker *shrinker, struct tn_inputs *inputs, struct tn_err *err)
{
    struct shrinking state = {shrinker, shrinker->operation, inputs};
    state.valid = tn_arguments_valid(shrinker->operation, inputs->arrays);
    tn_rc rc = shrinker->keeps_sizes ? TN_OK : shrink_sizes(&state, err);
    if (rc == TN_OK && !shrinker->sizes_only)
        rc = shrink_numbers(&state, err);
    TN_VEC_RELEASE(&state.candidates);
    return rc;
}
