#include "differential/values.h"

#include <math.h>

static void find_limits(struct tn_range *range)
{
    const struct tn_domain *domain = &range->argument->domain;
    const struct tn_dtype_info *info = tn_dtype_info(range->dtype);
    double low = tn_dtype_round(range->dtype, fmin(fmax(domain->low, info->min), info->max));
    double high = tn_dtype_round(range->dtype, fmax(fmin(domain->high, info->max), info->min));
    bool whole = domain->whole || tn_dtype_is_exact(range->dtype);
    double step = whole ? 1 : info->min_normal;
    if (low < domain->low || (low == domain->low && domain->low_open))
        low += fmax(tn_dtype_ulp(range->dtype, low), step);
    if (high > domain->high || (high == domain->high && domain->high_open))
        high -= fmax(tn_dtype_ulp(range->dtype, high), step);
    range->low = whole ? ceil(low) : low;
    range->high = fmax(range->low, whole ? floor(high) : high);

    /* The usual values are those nearest to zero, and keep clear of the domain's ends. */
    double reach = whole ? 6 : 3;
    range->usual_low = fmax(range->low, fmin(-reach, range->high - reach));
    range->usual_high = fmin(range->high, fmax(reach, range->low + reach));
    double margin = whole ? 0 : (range->usual_high - range->usual_low) / 12;
    range->usual_low += margin;
    range->usual_high -= margin;
}

static void add_landmark(struct tn_range *range, double value)
{
    if (value >= range->low && value <= range->high && range->landmark_count < TN_MAX_LANDMARKS)
        range->landmarks[range->landmark_count++] = value;
}

/* Where an intermediate square, power or exponential leaves the dtype, or a sum absorbs 1. */
static void find_landmarks(struct tn_range *range)
{
    const struct tn_dtype_info *info = tn_dtype_info(range->dtype);
    double absorbs = ldexp(1, info->digits);
    const double sizes[] = {1,
                            2,
                            0.5,
                            log(info->max),
                            log(info->max),
                            log2(info->max),
                            log10(info->max),
                            log(info->max) / 2,
                            sqrt(log(info->max)),
                            -log(info->min_normal),
                            log(absorbs),
                            sqrt(info->max),
                            sqrt(info->min_normal),
                            cbrt(info->max),
                            absorbs,
                            1 / absorbs,
                            sqrt(absorbs),
                            1 / sqrt(absorbs),
                            info->max / 2};
    add_landmark(range, range->low);
    add_landmark(range, range->high);
    add_landmark(range, 0);
    for (size_t i = 0; i < TN_COUNT(sizes); i++) {
        add_landmark(range, sizes[i]);
        add_landmark(range, -sizes[i]);
    }
    TN_EACH (const double, point, &range->argument->points)
        add_landmark(range, *point);
}

void tn_range_init(struct tn_range *range, const struct tn_argument *argument, enum tn_dtype dtype)
{
    range->argument = argument;
    range->dtype = tn_dtype_info(dtype)->part;
    range->min_normal = tn_dtype_info(range->dtype)->min_normal;
    range->landmark_count = 0;
    find_limits(range);
    find_landmarks(range);
}

static inline double fit(const struct tn_range *range, double value)
{
    if (range->argument->domain.whole)
        value = rint(value) + 0.0;
    if (fabs(value) < range->min_normal)
        value = range->argument->domain.nonzero ? 1 : 0;
    value = value > range->low ? value : range->low;
    return value < range->high ? value : range->high;
}

double tn_range_fit(const struct tn_range *range, double value)
{
    return fit(range, value);
}

/* Each value below is cut from one draw of 64 bits, because long arrays need millions of them. */
static inline double unit(uint64_t bits)
{
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

static inline double ordinary(const struct tn_range *range, uint64_t bits)
{
    return range->usual_low + unit(bits) * (range->usual_high - range->usual_low);
}

/* Evenly spread over the exponents from -reach to reach. */
static inline double magnitude(uint64_t bits, unsigned reach)
{
    uint64_t exponent = 1023 - reach + ((bits >> 52) * (2 * reach + 1) >> 12);
    uint64_t pattern = exponent << 52 | (bits << 12 >> 12);
    double value;
    memcpy(&value, &pattern, sizeof value);
    return value;
}

/* How WIDE spends its draws. Most errors lie at sizes that people use, so those get more. */
struct spread {
    unsigned reach[4];
    double sign[2];
};

static struct spread spread_of(const struct tn_range *range)
{
    unsigned all = (unsigned)ilogb(tn_dtype_info(range->dtype)->max);
    return (struct spread){{all, TN_MIN(all, 40), TN_MIN(all, 12), 6},
                           {range->high > 0 ? 1 : -1, range->low < 0 ? -1 : 1}};
}

static inline double wide(const struct tn_range *range, const struct spread *spread, uint64_t bits)
{
    double size = magnitude(bits, spread->reach[bits & 3]);
    double value = size * spread->sign[bits >> 2 & 1];
    if (value >= range->low && value <= range->high)
        return value;
    /* Too large for the domain: its reciprocal becomes the distance from one end. */
    double inset = (size < 1 ? size : 1 / size) * (range->usual_high - range->usual_low);
    if (range->argument->domain.whole)
        return range->low + unit(bits << 12) * (range->high - range->low);
    return (bits & 8) && range->high < 0x1p15 ? range->high - inset : range->low + inset;
}

static double round_number(uint64_t bits)
{
    static const double steps[] = {1, 1, 0.5, 0.25, M_PI / 2, 10};
    double step = steps[(bits & 0xff) % TN_COUNT(steps)];
    double count = (double)(bits >> 16 & ((bits & 0x100) ? 15 : 255));
    if ((bits & 0xe00) == 0)
        return pow(10, (double)(bits >> 16 & 15));
    return (bits & 0x1000) ? step * count : -step * count;
}

static double landmark(const struct tn_range *range, struct tn_rng *rng)
{
    uint64_t bits = tn_rng_next(rng), more = tn_rng_next(rng);
    double centre = (bits & 3) == 0
                        ? round_number(more)
                        : range->landmarks[(bits >> 8 & 0xffff) % range->landmark_count];
    if (centre < range->low || centre > range->high)
        centre = ordinary(range, more);
    unsigned digits = (unsigned)tn_dtype_info(range->dtype)->digits;
    double side = (bits & 4) ? 1 : -1;
    switch (bits >> 3 & 3) {
    case 0:
        return centre;
    case 1:
        return centre + side * (double)(1 + (more & 3)) * tn_dtype_ulp(range->dtype, centre);
    case 2:
        digits = 10;
        break;
    default:
        break;
    }
    double offset = side * ldexp(unit(more), -(int)(1 + (bits >> 32) % (digits + 1)));
    return centre == 0 ? offset : centre + centre * offset;
}

static double edge(const struct tn_range *range, struct tn_rng *rng)
{
    const struct tn_domain *domain = &range->argument->domain;
    double tiny = tn_dtype_info(range->dtype)->tiny, normal = range->min_normal;
    const double values[] = {
        0.0,  -0.0, tiny, -tiny, normal, -normal,     normal / 2,   -normal / 2, 0.5,
        -0.5, 1.5,  2.5,  1,     -1,     domain->low, domain->high, range->low,  range->high};
    double value = values[tn_rng_below(rng, TN_COUNT(values))];
    bool allowed =
        isfinite(value) && value >= domain->low && value <= domain->high && !domain->whole;
    return allowed ? value : fit(range, value);
}

static double rare(const struct tn_range *range, enum tn_value_style style, struct tn_rng *rng)
{
    static const double nonfinite[] = {NAN, INFINITY, -INFINITY};
    if (style == TN_VALUES_LANDMARKS)
        return fit(range, landmark(range, rng));
    if (style == TN_VALUES_WHOLE)
        return fit(range, round(exp2(13 * tn_rng_unit(rng))) * (tn_rng_chance(rng, 0.2) ? -1 : 1));
    if (style == TN_VALUES_EDGE && tn_rng_chance(rng, 0.75))
        return edge(range, rng);
    if (style == TN_VALUES_NONFINITE && !range->argument->domain.whole && tn_rng_chance(rng, 0.3))
        return nonfinite[tn_rng_below(rng, TN_COUNT(nonfinite))];
    return fit(range, ordinary(range, tn_rng_next(rng)));
}

void tn_range_draw(const struct tn_range *range, enum tn_value_style style, struct tn_rng *rng,
                   double *values, size_t count)
{
    if (style == TN_VALUES_ORDINARY) {
        for (size_t i = 0; i < count; i++)
            values[i] = fit(range, ordinary(range, tn_rng_next(rng)));
    } else if (style == TN_VALUES_WIDE) {
        struct spread spread = spread_of(range);
        for (size_t i = 0; i < count; i++)
            values[i] = fit(range, wide(range, &spread, tn_rng_next(rng)));
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = rare(range, style, rng);
    }
}

/* Wrapped to the dtype's width, so that stepping past one limit reaches the other. */
static int64_t any_int(const struct tn_range *range, enum tn_value_style style, struct tn_rng *rng)
{
    unsigned width = 8 * (unsigned)tn_dtype_info(range->dtype)->size;
    uint64_t bits = tn_rng_next(rng) >> (64 - width + tn_rng_below(rng, width));
    if (style != TN_VALUES_WIDE) {
        size_t power = tn_rng_chance(rng, 0.4) ? width - 1 : tn_rng_below(rng, width);
        bits = (UINT64_C(1) << power) + (uint64_t)tn_rng_between(rng, -2, 1);
    }
    if (tn_rng_chance(rng, 0.4))
        bits = 0 - bits;
    bits <<= 64 - width;
    if (tn_dtype_info(range->dtype)->min < 0)
        return (int64_t)bits >> (64 - width);
    return (int64_t)(bits >> (64 - width));
}

int64_t tn_range_draw_int(const struct tn_range *range, enum tn_value_style style,
                          struct tn_rng *rng)
{
    const struct tn_domain *domain = &range->argument->domain;
    if (style != TN_VALUES_ORDINARY && range->dtype != TN_BOOL) {
        for (int attempt = 0; attempt < 3; attempt++) {
            int64_t value = any_int(range, style, rng);
            if (tn_domain_has(domain,
                              range->dtype == TN_UINT64 ? (double)(uint64_t)value : (double)value))
                return value;
        }
    }
    int64_t value = tn_rng_between(rng, (int64_t)range->usual_low, (int64_t)range->usual_high);
    return value == 0 && domain->nonzero ? (range->high > 0 ? 1 : -1) : value;
}
