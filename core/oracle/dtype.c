#include "oracle/array.h"

#include "base/quote.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const struct tn_dtype_info infos[TN_DTYPE_COUNT] = {
    {"bool", 1, TN_BOOL, 0, 0, 1, 1, 1},
    {"int8", 1, TN_INT8, 0, INT8_MIN, INT8_MAX, 1, 1},
    {"int16", 2, TN_INT16, 0, INT16_MIN, INT16_MAX, 1, 1},
    {"int32", 4, TN_INT32, 0, INT32_MIN, INT32_MAX, 1, 1},
    {"int64", 8, TN_INT64, 0, -0x1p63, 0x1.fffffffffffffp62, 1, 1},
    {"uint8", 1, TN_UINT8, 0, 0, UINT8_MAX, 1, 1},
    {"uint16", 2, TN_UINT16, 0, 0, UINT16_MAX, 1, 1},
    {"uint32", 4, TN_UINT32, 0, 0, UINT32_MAX, 1, 1},
    {"uint64", 8, TN_UINT64, 0, 0, 0x1.fffffffffffffp63, 1, 1},
    {"float16", 2, TN_FLOAT16, 11, -65504, 65504, 0x1p-14, 0x1p-24},
    {"bfloat16", 2, TN_BFLOAT16, 8, -0x1.fep127, 0x1.fep127, 0x1p-126, 0x1p-133},
    {"float32", 4, TN_FLOAT32, 24, -FLT_MAX, FLT_MAX, FLT_MIN, 0x1p-149},
    {"float64", 8, TN_FLOAT64, 53, -DBL_MAX, DBL_MAX, DBL_MIN, 0x1p-1074},
    {"complex64", 8, TN_FLOAT32, 24, -FLT_MAX, FLT_MAX, FLT_MIN, 0x1p-149},
    {"complex128", 16, TN_FLOAT64, 53, -DBL_MAX, DBL_MAX, DBL_MIN, 0x1p-1074},
};

const struct tn_dtype_info *tn_dtype_info(enum tn_dtype dtype)
{
    return &infos[dtype];
}

const char *tn_dtype_name(enum tn_dtype dtype)
{
    return infos[dtype].name;
}

bool tn_dtype_parse(const char *name, enum tn_dtype *out)
{
    for (int i = 0; i < TN_DTYPE_COUNT; i++) {
        if (tn_equal(name, infos[i].name)) {
            *out = (enum tn_dtype)i;
            return true;
        }
    }
    return false;
}

bool tn_dtype_is_complex(enum tn_dtype dtype)
{
    return TN_DTYPE_BIT(dtype) & TN_DTYPES_COMPLEX;
}

bool tn_dtype_is_exact(enum tn_dtype dtype)
{
    return infos[dtype].digits == 0;
}

double tn_dtype_ulp(enum tn_dtype dtype, double value)
{
    const struct tn_dtype_info *info = &infos[dtype];
    double size = fmin(fabs(value), info->max);
    if (info->digits == 0 || size < info->min_normal)
        return info->tiny;
    return ldexp(1, ilogb(size) - info->digits + 1);
}

double tn_dtype_round(enum tn_dtype dtype, double value)
{
    const struct tn_dtype_info *info = &infos[dtype];
    if (dtype == TN_BOOL)
        return value != 0;
    if (info->digits == 0)
        return isnan(value) ? 0 : fmax(info->min, fmin(info->max, trunc(value))) + 0.0;
    if (info->part == TN_FLOAT64 || !isfinite(value))
        return value;
    if (info->part == TN_FLOAT32 && fabs(value) <= FLT_MAX)
        return (float)value;
    double ulp = tn_dtype_ulp(dtype, value);
    double rounded = nearbyint(value / ulp) * ulp;
    return fabs(rounded) > info->max ? copysign(INFINITY, value) : rounded;
}

/* The bits of a finite, positive value, read as an integer. */
static int64_t finite_ordinal(const struct tn_dtype_info *info, double size)
{
    if (size < info->min_normal)
        return (int64_t)(size / info->tiny);
    int exponent = ilogb(size);
    int64_t binade = exponent - ilogb(info->min_normal);
    return (binade << (info->digits - 1)) + (int64_t)ldexp(size, info->digits - 1 - exponent);
}

int64_t tn_dtype_ordinal(enum tn_dtype dtype, double value)
{
    const struct tn_dtype_info *info = &infos[dtype];
    value = tn_dtype_round(dtype, value);
    if (info->digits == 0)
        return (int64_t)fmin(value, infos[TN_INT64].max);
    int64_t ordinal =
        isfinite(value) ? finite_ordinal(info, fabs(value)) : finite_ordinal(info, info->max) + 1;
    return value < 0 ? -ordinal : ordinal;
}

double tn_dtype_from_ordinal(enum tn_dtype dtype, int64_t ordinal)
{
    const struct tn_dtype_info *info = &infos[dtype];
    if (info->digits == 0)
        return tn_dtype_round(dtype, (double)ordinal);
    uint64_t size = ordinal < 0 ? -(uint64_t)ordinal : (uint64_t)ordinal;
    uint64_t leading_bit = UINT64_C(1) << (info->digits - 1);
    double value;
    if (size > (uint64_t)finite_ordinal(info, info->max))
        value = INFINITY;
    else if (size < leading_bit)
        value = (double)size * info->tiny;
    else
        value = ldexp((double)(leading_bit + size % leading_bit),
                      (int)(size / leading_bit) - 1 + ilogb(info->tiny));
    return ordinal < 0 ? -value : value;
}

void tn_dtype_put_value(struct tn_buf *out, enum tn_dtype dtype, double value)
{
    if (tn_dtype_is_exact(dtype)) {
        tn_buf_printf(out, "%.0f", tn_dtype_round(dtype, value));
        return;
    }
    value = tn_dtype_round(dtype, value);
    /* A whole number in full is no longer than a neighbour padded with zeros, and is exact. */
    bool whole = fabs(value) < 1e6 && value == trunc(value);
    if (infos[dtype].part != TN_FLOAT64 && isfinite(value) && !whole) {
        for (int digits = 0; digits < FLT_DECIMAL_DIG; digits++) {
            char text[32];
            snprintf(text, sizeof(text), "%.*e", digits, value);
            double shorter = strtod(text, NULL);
            if (tn_dtype_round(dtype, shorter) == value) {
                value = shorter;
                break;
            }
        }
    }
    tn_put_double(out, value);
}
