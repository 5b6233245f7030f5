#include "compare/rounding.h"

#include "base/text.h"
#include "cases/run/value.h"

#include <math.h>

/* Room for another order of operations in a well-conditioned problem. */
static const struct room {
    enum tn_dtype dtype;
    double relative;
    double of_largest;
    double moves; /* times what a rounding error in the inputs does to the old result */
} ROOMS[] = {
    {TN_FLOAT64, 1e-10, 1e-13, 64},
    {TN_FLOAT32, 3e-5, 3e-6, 8},
    {TN_FLOAT16, 4e-3, 2e-3, 3},
    {TN_BFLOAT16, 3e-2, 1.5e-2, 3},
};
#define FLOOR_ULPS 4.0   /* of 1, or of smaller inputs: what 1 - tanh(x) and its like lose */
#define JUMP_ULPS 1000.0 /* of the inputs: more is no rounding error, but a step */
#define AS_ACCURATE 4.0  /* times the old side's own error */
#define TEXT_RELATIVE 1e-13
#define FULL_DIGITS 15
#define DIGITS "0123456789"

struct numbers {
    const struct tn_rounding *rounding;
    struct tn_array at[TN_RUNS]; /* no data where a run has none, or another count */
    size_t repeats;
    bool exact;
    double epsilon;
    struct tn_tolerance tolerance;
    double moved;     /* the most that a nudge moved any element of the old side */
    double old_error; /* against the run with 64 bits */
    double new_error;
    bool finite[2]; /* all of the old side, and of the new */
    bool old_is_right;
    bool new_is_right;
    double largest;
};

static enum tn_dtype coarser(enum tn_dtype dtype, const char *name)
{
    enum tn_dtype other;
    if (!name || !tn_dtype_parse(name, &other) || tn_dtype_is_exact(other))
        return dtype;
    other = tn_dtype_info(other)->part;
    return tn_dtype_info(other)->digits < tn_dtype_info(dtype)->digits ? other : dtype;
}

struct tn_rounding tn_rounding_for(const cJSON *inputs, bool is_reference)
{
    struct tn_rounding rounding = {TN_FLOAT64, tn_json_double(inputs, "scale", 0),
                                   tn_json_bool(inputs, "finite", true),
                                   .is_reference = is_reference};
    TN_JSON_EACH (dtype, tn_json_get(inputs, "dtypes")) {
        const char *name = cJSON_IsString(dtype) ? dtype->valuestring : "";
        rounding.coarsest = coarser(rounding.coarsest, name);
        rounding.narrow |= strstr(name, "int8") || strstr(name, "int16");
    }
    return rounding;
}

static double size_at(const struct tn_array *array, size_t i)
{
    return hypot(tn_array_get(array, i), tn_array_get_imag(array, i));
}

/* 0 for the same infinity or two NaNs; infinite for any other pair that is not finite. */
static double distance(const struct tn_array *a, const struct tn_array *b, size_t i)
{
    double x = tn_array_get(a, i), y = tn_array_get(b, i);
    double gap = hypot(x - y, tn_array_get_imag(a, i) - tn_array_get_imag(b, i));
    bool same = isnan(size_at(a, i)) ? isnan(size_at(b, i)) : isinf(x) && x == y;
    return same ? 0 : isnan(gap) ? INFINITY : gap;
}

static double farthest(const struct tn_array *a, const struct tn_array *b)
{
    double most = 0;
    for (size_t i = 0; a->data && b->data && i < a->count; i++)
        most = isfinite(distance(a, b, i)) ? fmax(most, distance(a, b, i)) : most;
    return most;
}

static bool agree_at(const struct numbers *numbers, const struct tn_array *a,
                     const struct tn_array *b, size_t i)
{
    double gap = distance(a, b, i);
    return gap == 0 || (isfinite(gap) && gap <= numbers->tolerance.absolute +
                                                    numbers->tolerance.relative * size_at(a, i));
}

static bool is_all_finite(const struct tn_array *array)
{
    for (size_t i = 0; i < array->count; i++)
        if (!isfinite(size_at(array, i)))
            return false;
    return true;
}

/* How far an infinity or a NaN among the inputs spreads depends on the order of operations. That
 * it is swallowed does not. */
static bool has_no_answer(const struct numbers *numbers, size_t i)
{
    const struct tn_rounding *rounding = numbers->rounding;
    bool old = isfinite(size_at(&numbers->at[TN_RUN_OLD], i));
    bool new = isfinite(size_at(&numbers->at[TN_RUN_NEW], i));
    if (rounding->finite)
        return !old && (rounding->is_reference || !new);
    if (rounding->is_gradient || (!old && !new))
        return true;
    return !new ? rounding->is_reference || !numbers->finite[TN_RUN_OLD]
                : !old && !numbers->finite[TN_RUN_NEW];
}

static bool is_as_accurate(const struct numbers *numbers, size_t i)
{
    const struct tn_array *old = &numbers->at[TN_RUN_OLD], *new = &numbers->at[TN_RUN_NEW];
    const struct tn_array *wide = &numbers->at[TN_RUN_WIDE];
    if (!wide->data)
        return false;
    bool overflows = numbers->exact || numbers->rounding->narrow ? !numbers->old_is_right
                                                                 : isinf(distance(old, wide, i));
    /* Where the old side overflows, only a new one that does not has changed. */
    if (overflows)
        return numbers->rounding->is_reference || !numbers->new_is_right;
    return distance(new, wide, i) <= AS_ACCURATE * numbers->old_error;
}

static bool is_right(const struct numbers *numbers, size_t run)
{
    const struct tn_array *wide = &numbers->at[TN_RUN_WIDE];
    return wide->data &&
           tn_compare_next(wide, &numbers->at[run], 0, numbers->tolerance) == wide->count;
}

static bool is_ill_conditioned(const struct numbers *numbers, size_t i)
{
    const struct tn_array *old = &numbers->at[TN_RUN_OLD];
    size_t pairs = 0, agreeing = 0;
    double allowed = numbers->moved;
    for (const struct tn_array *pair = numbers->at + TN_RUN_NUDGED;
         pair < numbers->at + TN_RUN_AGAIN; pair += 2) {
        if (!pair[0].data || !pair[1].data)
            continue;
        pairs++;
        agreeing += agree_at(numbers, &pair[0], &pair[1], i);
        allowed = isinf(distance(old, &pair[0], i)) ? INFINITY : allowed;
    }
    double gap = distance(old, &numbers->at[TN_RUN_NEW], i);
    bool only_here = pairs && agreeing == pairs;
    if (only_here && numbers->rounding->is_gradient)
        return true; /* at a kink, either slope will do */
    return pairs && gap <= allowed &&
           !(only_here && gap > JUMP_ULPS * numbers->epsilon * numbers->rounding->scale);
}

static bool is_unsteady(const struct numbers *numbers)
{
    const struct tn_array *old = &numbers->at[TN_RUN_OLD];
    for (const struct tn_array *again = numbers->at + TN_RUN_AGAIN;
         again < numbers->at + TN_RUN_AGAIN + numbers->repeats; again++)
        if (!again->data || tn_compare_next(old, again, 0, numbers->tolerance) < old->count)
            return true;
    return false;
}

static const struct room *set_tolerance(struct numbers *numbers, const struct tn_records_of *values)
{
    const char *precision = tn_json_str(values->at[TN_RUN_OLD], "precision", NULL);
    enum tn_dtype dtype = coarser(numbers->rounding->coarsest, precision);
    /* A Python float's precision is a guess from its digits, which short ones do not allow. */
    dtype = coarser(dtype, tn_json_str(values->at[TN_RUN_NEW], "precision", NULL));
    const struct room *room = ROOMS;
    while (room->dtype != dtype && room + 1 < ROOMS + TN_COUNT(ROOMS))
        room++;
    const struct tn_array *old = &numbers->at[TN_RUN_OLD];
    for (size_t i = 0; i < old->count; i++)
        if (isfinite(size_at(old, i)))
            numbers->largest = fmax(numbers->largest, size_at(old, i));
    double scale = numbers->rounding->scale;
    numbers->exact = tn_equal(precision, "int64");
    numbers->epsilon = tn_dtype_ulp(dtype, 1);
    double floor = FLOOR_ULPS * numbers->epsilon * (scale > 0 ? fmin(scale, 1) : 1);
    if (!numbers->exact)
        numbers->tolerance =
            (struct tn_tolerance){room->relative, fmax(room->of_largest * numbers->largest, floor)};
    return room;
}

static char *element_text(const struct numbers *numbers, const struct tn_records_of *values,
                          size_t run, size_t index)
{
    struct tn_buf text = {0};
    if (numbers->exact)
        return tn_format("%.0f", tn_array_get(&numbers->at[run], index));
    tn_value_put_element(&text, values->at[run], &numbers->at[run], index);
    return tn_buf_detach(&text);
}

static void describe(const struct numbers *numbers, const struct tn_records_of *values,
                     struct tn_gap *gap)
{
    gap->old = element_text(numbers, values, TN_RUN_OLD, gap->index);
    gap->new = element_text(numbers, values, TN_RUN_NEW, gap->index);
    gap->tolerance = numbers->tolerance;
    gap->old_overflows =
        numbers->rounding->narrow && numbers->at[TN_RUN_WIDE].data && !numbers->old_is_right;
    double own = distance(&numbers->at[TN_RUN_OLD], &numbers->at[TN_RUN_NEW], gap->index);
    double allowed = fmax(numbers->moved, AS_ACCURATE * numbers->old_error);
    gap->tolerance.absolute = fmax(gap->tolerance.absolute, fmin(allowed, own / 2));
    if (numbers->at[TN_RUN_WIDE].data && numbers->epsilon > 1e-15 && isfinite(own))
        gap->accuracy = tn_format("against the old side in float64, its own error is %.1e and the "
                                  "new side's %.1e",
                                  numbers->old_error, numbers->new_error);
}

static bool find_gap(struct numbers *numbers, const struct tn_records_of *values,
                     struct tn_gap *gap)
{
    const struct tn_array *old = &numbers->at[TN_RUN_OLD], *new = &numbers->at[TN_RUN_NEW];
    const struct room *room = set_tolerance(numbers, values);
    size_t i = tn_compare_next(old, new, 0, numbers->tolerance);
    if (i == old->count)
        return false;
    for (size_t run = TN_RUN_WIDE; run < TN_RUNS; run++)
        if (values->at[run] && tn_value_count(values->at[run]) == old->count)
            tn_value_read_numbers(values->at[run], &numbers->at[run]);
    if (is_unsteady(numbers))
        return !(gap->unsteady = true);
    for (size_t run = TN_RUN_NUDGED; run < TN_RUN_AGAIN; run += 2)
        numbers->moved = fmax(numbers->moved, room->moves * farthest(old, &numbers->at[run]));
    numbers->old_error = farthest(old, &numbers->at[TN_RUN_WIDE]);
    numbers->new_error = farthest(new, &numbers->at[TN_RUN_WIDE]);
    numbers->old_is_right = is_right(numbers, TN_RUN_OLD);
    numbers->new_is_right = is_right(numbers, TN_RUN_NEW);
    numbers->finite[TN_RUN_OLD] = is_all_finite(old);
    numbers->finite[TN_RUN_NEW] = is_all_finite(new);
    double widest = 0;
    for (; i < old->count; i = tn_compare_next(old, new, i + 1, numbers->tolerance))
        if (distance(old, new, i) > widest && !has_no_answer(numbers, i) &&
            !is_as_accurate(numbers, i) && !is_ill_conditioned(numbers, i)) {
            widest = distance(old, new, i);
            gap->index = i;
        }
    if (widest > 0)
        describe(numbers, values, gap);
    return widest > 0;
}

bool tn_rounding_exceeded(const struct tn_rounding *rounding, const struct tn_records_of *values,
                          struct tn_gap *gap)
{
    if (cJSON_Compare(values->at[TN_RUN_OLD], values->at[TN_RUN_NEW], true))
        return false;
    struct numbers numbers = {rounding, .repeats = values->repeats};
    bool found = tn_value_read_numbers(values->at[TN_RUN_OLD], &numbers.at[TN_RUN_OLD]) &&
                 tn_value_read_numbers(values->at[TN_RUN_NEW], &numbers.at[TN_RUN_NEW]) &&
                 numbers.at[TN_RUN_OLD].count == numbers.at[TN_RUN_NEW].count &&
                 find_gap(&numbers, values, gap);
    for (size_t run = 0; run < TN_RUNS; run++)
        tn_array_release(&numbers.at[run]);
    return found;
}

static size_t decimal_length(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    return whole && text[whole] == '.' ? whole + 1 + strspn(text + whole + 1, DIGITS) : 0;
}

bool tn_texts_agree(const char *a, const char *b)
{
    while (a && b && *a && *b) {
        size_t first = decimal_length(a), second = decimal_length(b);
        bool rounded = first && second && TN_MAX(first, second) >= FULL_DIGITS &&
                       fabs(strtod(a, NULL) - strtod(b, NULL)) <= TEXT_RELATIVE * strtod(a, NULL);
        size_t run = TN_MAX(strspn(a, DIGITS), 1);
        if (!rounded && strncmp(a, b, run) != 0)
            return false;
        a += rounded ? first : run;
        b += rounded ? second : run;
    }
    return tn_equal(a, b);
}
