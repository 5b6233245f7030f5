#include "differential/inputs.h"

#include "differential/structure.h"
#include "differential/values.h"

#include <math.h>

enum { BLOCK = 32 }; /* elements that are drawn in the same way */

/* How the elements of a vector or a matrix relate. Unrelated extremes mostly have no answer that
 * a dtype can hold; these do, and still break careless sums and products. */
enum pattern { UNRELATED, SCALED, SHIFTED, SPARSE };

struct drawing {
    const struct tn_input_plan *plan;
    enum tn_value_style style;
    struct tn_rng *rng;
    struct tn_range ranges[TN_MAX_ARGUMENTS];
    enum pattern pattern; /* of the case in hand */
    double size;          /* for that pattern */
};

static void store(struct tn_array *array, size_t start, const double *values, size_t count)
{
    if (array->dtype == TN_FLOAT64) {
        memcpy((double *)array->data + start, values, count * sizeof *values);
    } else if (array->dtype == TN_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)array->data)[start + i] = (float)values[i];
    } else {
        for (size_t i = 0; i < count; i++)
            tn_array_set(array, start + i, values[i]);
    }
}

static void draw_related(const struct drawing *drawing, const struct tn_range *range,
                         double *values, size_t count)
{
    tn_range_draw(range, TN_VALUES_ORDINARY, drawing->rng, values, count);
    if (drawing->size > range->high && -drawing->size < range->low)
        return;
    for (size_t i = 0; i < count; i++) {
        double value =
            drawing->pattern == SHIFTED ? values[i] + drawing->size : values[i] * drawing->size;
        if (drawing->pattern == SPARSE &&
            tn_rng_chance(drawing->rng, 1.5 / (double)TN_MIN(count + 1, 6)))
            value = 0;
        if (value >= range->low && value <= range->high)
            values[i] = tn_range_fit(range, value);
    }
}

/* With several arguments or parts, some stay ordinary while the others go far. */
static void draw_block(const struct drawing *drawing, const struct tn_range *range, bool alone,
                       double *values, size_t count)
{
    if (drawing->pattern != UNRELATED) {
        draw_related(drawing, range, values, count);
        return;
    }
    enum tn_value_style style = drawing->style;
    if (!alone && (style == TN_VALUES_WIDE || style == TN_VALUES_LANDMARKS)) {
        double luck = tn_rng_unit(drawing->rng);
        style = luck < 0.25 ? TN_VALUES_ORDINARY : luck < 0.32 ? TN_VALUES_LANDMARKS : style;
    }
    tn_range_draw(range, style, drawing->rng, values, count);
}

/* Makes a block equal, opposite or close to the argument before, where formulas cancel. */
static void tie_block(const struct drawing *drawing, const struct tn_range *range,
                      const struct tn_array *other, size_t start, double *values, size_t count)
{
    double sign = range->low < 0 && tn_rng_chance(drawing->rng, 0.3) ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        double value = sign * tn_array_get(other, start + i);
        size_t closeness = tn_rng_below(drawing->rng, 24);
        if (closeness < 18)
            value += value * ldexp(tn_rng_unit(drawing->rng) - 0.5, -(int)closeness);
        if (value >= range->low && value <= range->high)
            values[i] = tn_range_fit(range, value);
    }
}

static void draw_floats(const struct drawing *drawing, struct tn_inputs *inputs, size_t index)
{
    const struct tn_operation *operation = drawing->plan->operation;
    const struct tn_range *range = &drawing->ranges[index];
    struct tn_array *array = &inputs->arrays[index];
    bool is_complex = tn_dtype_is_complex(array->dtype);
    bool alone = operation->argument_count == 1 && !is_complex;
    bool may_tie =
        index > 0 && drawing->style != TN_VALUES_ORDINARY && array[-1].count == array->count;
    double real[BLOCK], imag[BLOCK];
    for (size_t start = 0; start < array->count; start += BLOCK) {
        size_t count = TN_MIN(BLOCK, array->count - start);
        draw_block(drawing, range, alone, real, count);
        if (may_tie && tn_rng_chance(drawing->rng, 0.15))
            tie_block(drawing, range, array - 1, start, real, count);
        if (!is_complex) {
            store(array, start, real, count);
            continue;
        }
        draw_block(drawing, range, false, imag, count);
        for (size_t i = 0; i < count; i++)
            tn_array_set_complex(array, start + i, real[i], imag[i]);
    }
}

static void choose_pattern(struct drawing *drawing)
{
    const struct tn_operation *operation = drawing->plan->operation;
    drawing->pattern = UNRELATED;
    if (operation->form == TN_FORM_ELEMENTWISE || operation->argument_count == 0 ||
        (drawing->style != TN_VALUES_WIDE && drawing->style != TN_VALUES_LANDMARKS))
        return;
    static const enum pattern patterns[] = {SCALED, SCALED, SPARSE, SHIFTED, UNRELATED};
    drawing->pattern = patterns[tn_rng_below(drawing->rng, TN_COUNT(patterns))];
    tn_range_draw(&drawing->ranges[0], drawing->style, drawing->rng, &drawing->size, 1);
    drawing->size = fabs(drawing->size);
    if (drawing->size == 0 || (drawing->pattern == SPARSE && tn_rng_chance(drawing->rng, 0.3)))
        drawing->size = 1;
}

static void draw_case(struct drawing *drawing, struct tn_inputs *inputs)
{
    const struct tn_operation *operation = drawing->plan->operation;
    *inputs = (struct tn_inputs){0};
    choose_pattern(drawing);
    for (size_t i = 0; i < operation->argument_count; i++) {
        const struct tn_array *shape = &drawing->plan->shapes[i];
        struct tn_array *array = &inputs->arrays[i];
        tn_array_init(array, shape->dtype, shape->rank, shape->shape);
        if (!tn_dtype_is_exact(array->dtype))
            draw_floats(drawing, inputs, i);
        for (size_t at = 0; tn_dtype_is_exact(array->dtype) && at < array->count; at++)
            tn_array_set_int(array, at,
                             tn_range_draw_int(&drawing->ranges[i], drawing->style, drawing->rng));
        tn_impose_structure(array, operation->arguments[i].structure);
    }
}

void tn_inputs_draw_many(struct tn_inputs *cases, size_t count, const struct tn_input_plan *plan,
                         enum tn_value_style style, struct tn_rng *rng)
{
    struct drawing drawing = {.plan = plan, .style = style, .rng = rng};
    for (size_t i = 0; i < plan->operation->argument_count; i++)
        tn_range_init(&drawing.ranges[i], &plan->operation->arguments[i], plan->shapes[i].dtype);
    for (size_t i = 0; i < count; i++)
        draw_case(&drawing, &cases[i]);
}

void tn_inputs_draw(struct tn_inputs *inputs, const struct tn_input_plan *plan,
                    enum tn_value_style style, struct tn_rng *rng)
{
    tn_inputs_draw_many(inputs, 1, plan, style, rng);
}
