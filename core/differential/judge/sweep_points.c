#include "differential/judge/sweep_points.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "oracle/compare.h"

#include <math.h>

enum { POINTS = 1024, LINES = 32, MAX_GAPS = 32, GAP_PARTS = 16, VECTOR_LENGTH = 4 };

static double draw(struct tn_sweep *sweep, size_t argument, enum tn_value_style style)
{
    double value = 0;
    tn_range_draw(&sweep->ranges[argument], style, &sweep->rng, &value, 1);
    return value;
}

/* Evenly over a bounded domain or over its upper decades, and else up to a hundred. */
static double draw_middling(struct tn_sweep *sweep, size_t argument)
{
    const struct tn_range *range = &sweep->ranges[argument];
    double share = tn_rng_unit(&sweep->rng);
    bool bounded = isfinite(range->argument->domain.high);
    if (bounded && range->high > 1000)
        return pow(range->high, 1 - share / 2);
    double high = bounded ? range->high : 100;
    double low = fmax(range->low, -fmax(high, 100));
    return low + share * (high - low);
}

static double draw_position(struct tn_sweep *sweep, size_t argument)
{
    double luck = tn_rng_unit(&sweep->rng);
    return luck < 0.45   ? draw(sweep, argument, TN_VALUES_WIDE)
           : luck < 0.72 ? draw(sweep, argument, TN_VALUES_LANDMARKS)
           : luck < 0.82 ? draw(sweep, argument, TN_VALUES_ORDINARY)
                         : draw_middling(sweep, argument);
}

static double draw_base(struct tn_sweep *sweep, size_t argument)
{
    static const double simple[] = {0, 0, 1, 2, 2, 3, 0.5, -1};
    double value = simple[tn_rng_below(&sweep->rng, TN_COUNT(simple))];
    double luck = tn_rng_unit(&sweep->rng);
    if (luck < 0.35 && tn_domain_has(&sweep->ranges[argument].argument->domain, value))
        return value;
    value = luck < 0.5    ? draw(sweep, argument, TN_VALUES_ORDINARY)
            : luck < 0.75 ? draw_middling(sweep, argument)
                          : draw_position(sweep, argument);
    return fabs(value) > 1 && tn_rng_chance(&sweep->rng, 0.4) ? round(value) : value;
}

static void add_point(struct tn_sweep *sweep, struct tn_spot spot)
{
    const struct tn_operation *operation = sweep->operation;
    struct tn_line line = sweep->lines.items[spot.line];
    line.base[line.argument][line.part] = spot.position;
    if (line.follower != SIZE_MAX)
        line.base[line.follower][line.part] = spot.position * line.ratio;
    struct tn_inputs point = {0};
    for (size_t a = 0; a < operation->argument_count; a++) {
        const struct tn_argument *argument = &operation->arguments[a];
        const struct tn_range *range = &sweep->ranges[a];
        tn_array_init(&point.arrays[a], argument->fixed_dtype ? argument->dtype : sweep->dtype,
                      !tn_equal(argument->shape, ""), &(size_t){1});
        tn_array_set_complex(&point.arrays[a], 0, tn_range_fit(range, line.base[a][0]),
                             tn_range_fit(range, line.base[a][1]));
    }
    TN_PUSH(&sweep->points, point);
    TN_PUSH(&sweep->spots, spot);
}

static bool can_vary(const struct tn_operation *operation, size_t argument)
{
    return !tn_equal(operation->arguments[argument].shape, "");
}

static void add_line(struct tn_sweep *sweep, size_t argument, size_t points)
{
    const struct tn_operation *operation = sweep->operation;
    struct tn_rng *rng = &sweep->rng;
    struct tn_line line = {.argument = argument, .follower = SIZE_MAX, .ratio = 1};
    line.part = tn_dtype_is_complex(sweep->dtype) && tn_rng_chance(rng, 0.4);
    for (size_t a = 0; a < operation->argument_count; a++) {
        line.base[a][0] = draw_base(sweep, a);
        line.base[a][1] = draw_base(sweep, a);
    }
    size_t other = tn_rng_below(rng, operation->argument_count);
    if (other != argument && can_vary(operation, other) && tn_rng_chance(rng, 0.5)) {
        line.follower = other;
        if (tn_rng_chance(rng, 0.65))
            line.ratio += (tn_rng_chance(rng, 0.5) ? 1 : -1) * exp2(-1 - 13 * tn_rng_unit(rng));
    }
    TN_PUSH(&sweep->lines, line);
    for (size_t i = 0; i < points; i++) {
        double position = i == 0 ? 0 : draw_position(sweep, argument);
        position = tn_range_fit(&sweep->ranges[argument], position);
        add_point(sweep, (struct tn_spot){sweep->lines.len - 1, position});
    }
}

static void add_arrays(struct tn_sweep *sweep, size_t cases)
{
    const struct tn_operation *operation = sweep->operation;
    struct tn_input_plan plan;
    tn_input_plan_usual(&plan, operation, sweep->dtype);
    for (size_t a = 0; operation->form == TN_FORM_LANES && a < operation->argument_count; a++) {
        if (!operation->arguments[a].shape)
            plan.shapes[a] =
                (struct tn_array){plan.shapes[a].dtype, 1, {VECTOR_LENGTH}, VECTOR_LENGTH};
    }
    for (size_t i = 0; i < cases; i++) {
        struct tn_inputs point;
        enum tn_value_style style = i < 2        ? TN_VALUES_ORDINARY
                                    : i % 2 == 0 ? TN_VALUES_WIDE
                                                 : TN_VALUES_LANDMARKS;
        tn_inputs_draw(&point, &plan, style, &sweep->rng);
        TN_PUSH(&sweep->points, point);
        TN_PUSH(&sweep->spots, (struct tn_spot){SIZE_MAX});
    }
}

void tn_sweep_init(struct tn_sweep *sweep, const struct tn_operation *operation,
                   enum tn_dtype dtype, size_t cases, uint64_t seed)
{
    *sweep = (struct tn_sweep){operation, dtype, {seed}};
    size_t arity = operation->argument_count;
    for (size_t a = 0; a < arity; a++) {
        const struct tn_argument *argument = &operation->arguments[a];
        tn_range_init(&sweep->ranges[a], argument, argument->fixed_dtype ? argument->dtype : dtype);
    }
    if (operation->form != TN_FORM_ELEMENTWISE) {
        add_arrays(sweep, cases);
        return;
    }
    size_t lines = arity == 1 && !tn_dtype_is_complex(dtype) ? 1 : LINES;
    for (size_t i = 0; arity && i < lines; i++) {
        if (can_vary(operation, i % arity))
            add_line(sweep, i % arity, POINTS / lines);
    }
}

void tn_sweep_release(struct tn_sweep *sweep)
{
    TN_EACH (struct tn_inputs, point, &sweep->points)
        tn_inputs_release(point);
    TN_VEC_RELEASE(&sweep->lines);
    TN_VEC_RELEASE(&sweep->points);
    TN_VEC_RELEASE(&sweep->spots);
}

void tn_sweep_observe(struct tn_sweep *sweep, size_t point, const struct tn_array *results,
                      size_t count)
{
    struct tn_spot *spot = &sweep->spots.items[point];
    const struct tn_array *first = NULL;
    for (const struct tn_array *result = results; result < results + count; result++) {
        if (!result->count)
            continue;
        for (size_t i = 0; i < TN_MIN(result->count, 4); i++) {
            double size = hypot(tn_array_get(result, i), tn_array_get_imag(result, i));
            spot->kinds = tn_hash_mix(spot->kinds, isnan(size) ? 3 : isinf(size) ? 2 : size == 0);
            spot->suspicious |= isnan(size);
        }
        spot->signs = tn_hash_mix(spot->signs, tn_array_get(result, 0) < 0);
        first = first ? first : result;
        if (first->count == result->count)
            spot->suspicious |= !tn_arrays_agree(first, result, sweep->operation->normwise);
    }
}

/* For sorting indices by two keys. */
struct ranked {
    double first;
    double second;
    size_t index;
    size_t other;
};

static int by_keys(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->second > b->second) - (a->second < b->second);
}

/* Marks the boundaries, and returns the pairs of neighbours that differ, the most promising first.
 * The caller frees. */
static struct ranked *find_gaps(struct tn_sweep *sweep, size_t *count)
{
    size_t total = sweep->spots.len;
    struct ranked *along = tn_alloc(total, sizeof(*along));
    struct ranked *gaps = tn_alloc(total, sizeof(*gaps));
    for (size_t i = 0; i < total; i++) {
        struct tn_spot *spot = &sweep->spots.items[i];
        spot->boundary = false;
        along[i] = (struct ranked){(double)spot->line, spot->position, i};
    }
    tn_sort(along, total, sizeof(*along), by_keys);
    *count = 0;
    for (size_t i = 1; i < total; i++) {
        struct tn_spot *low = &sweep->spots.items[along[i - 1].index];
        struct tn_spot *high = &sweep->spots.items[along[i].index];
        if (low->line != high->line || low->line == SIZE_MAX)
            continue;
        bool kind = low->kinds != high->kinds;
        low->boundary |= kind;
        high->boundary |= kind;
        bool root = low->signs != high->signs && fabs(high->position) < 1000;
        if ((kind || root) && low->position * high->position > 0) {
            double depth = TN_MAX(low->depth, high->depth);
            double luck = tn_rng_unit(&sweep->rng);
            gaps[(*count)++] = (struct ranked){luck - (kind ? 0.6 : 0) - depth / 3, !kind,
                                               along[i - 1].index, along[i].index};
        }
    }
    free(along);
    tn_sort(gaps, *count, sizeof(*gaps), by_keys);
    return gaps;
}

void tn_sweep_refine(struct tn_sweep *sweep)
{
    size_t count = 0;
    struct ranked *gaps = find_gaps(sweep, &count);
    for (size_t g = 0, split = 0; g < count && split < MAX_GAPS; g++) {
        struct tn_spot low = sweep->spots.items[gaps[g].index];
        struct tn_spot high = sweep->spots.items[gaps[g].other];
        const struct tn_range *range = &sweep->ranges[sweep->lines.items[low.line].argument];
        int64_t from = tn_dtype_ordinal(range->dtype, low.position);
        int64_t width = tn_dtype_ordinal(range->dtype, high.position) - from;
        struct tn_spot spot = {low.line, low.position, TN_MAX(low.depth, high.depth) + 1};
        spot.near_root = gaps[g].second || low.near_root || high.near_root;
        int64_t step = TN_MAX(width / GAP_PARTS, 1);
        for (int64_t at = step; at < width && at < step * GAP_PARTS; at += step) {
            double position = tn_range_fit(range, tn_dtype_from_ordinal(range->dtype, from + at));
            if (position > spot.position && position < high.position) {
                spot.position = position;
                add_point(sweep, spot);
            }
        }
        split += spot.position != low.position;
    }
    free(gaps);
}

void tn_sweep_scatter(struct tn_sweep *sweep, size_t point, size_t count)
{
    const struct tn_operation *operation = sweep->operation;
    struct tn_rng *rng = &sweep->rng;
    for (size_t n = 0; n < count; n++) {
        struct tn_inputs near;
        tn_inputs_copy(&near, &sweep->points.items[point]);
        double factor = exp2(tn_rng_normal(rng) * (n % 2 ? 0.3 : 3));
        size_t surely = tn_rng_below(rng, operation->argument_count);
        for (size_t a = 0; a < operation->argument_count; a++) {
            struct tn_array *array = &near.arrays[a];
            if (!can_vary(operation, a) || (a != surely && tn_rng_chance(rng, 0.5)))
                continue;
            for (size_t i = 0; i < array->count; i++)
                tn_array_set_complex(
                    array, i, tn_range_fit(&sweep->ranges[a], tn_array_get(array, i) * factor),
                    tn_array_get_imag(array, i) * factor);
        }
        TN_PUSH(&sweep->points, near);
        TN_PUSH(&sweep->spots, (struct tn_spot){SIZE_MAX});
    }
}

/* Fine near 1 and coarse far from it. */
static uint64_t region(double position)
{
    double exponent = position == 0 ? 0 : log2(fabs(position));
    return (uint64_t)(100 + copysign(2 * log2(1 + fabs(exponent) / 2), exponent)) * 3 +
           (uint64_t)(position < 0) + (uint64_t)(position <= 0);
}

size_t *tn_sweep_order(struct tn_sweep *sweep)
{
    size_t count = sweep->spots.len;
    free(find_gaps(sweep, &(size_t){0}));
    size_t *order = tn_alloc(count, sizeof(*order));
    size_t *seen = tn_alloc(count, sizeof(*seen));
    struct ranked *ranks = tn_alloc(count, sizeof(*ranks));
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    tn_rng_shuffle(&sweep->rng, order, count, sizeof(*order));
    /* Points that look alike take turns, so that a small region is heard as soon as a large one. */
    struct tn_set likenesses = {0};
    for (size_t i = 0; i < count; i++) {
        const struct tn_spot *spot = &sweep->spots.items[order[i]];
        uint64_t likeness = tn_hash_mix(spot->kinds, spot->suspicious + 2U * spot->boundary);
        likeness = tn_hash_mix(tn_hash_mix(likeness, spot->line), region(spot->position));
        tn_set_add(&likenesses, likeness);
        double turn = (double)seen[tn_set_index(&likenesses, likeness)]++;
        double urgency = spot->suspicious + spot->boundary + 0.5 * !spot->near_root;
        ranks[i] = (struct ranked){turn - urgency + 2 * tn_rng_unit(&sweep->rng), 0, order[i]};
    }
    tn_sort(ranks, count, sizeof(*ranks), by_keys);
    for (size_t i = 0; i < count; i++)
        order[i] = ranks[i].index;
    tn_set_release(&likenesses);
    free(ranks);
    free(seen);
    return order;
}
