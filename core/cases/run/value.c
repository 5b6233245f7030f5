#include "cases/run/value.h"

#include "base/text.h"
#include "target/words.h"

#include <math.h>

/* Room for another order of operations or another processor, and for no mistake in a formula. */
static const struct precision {
    const char *dtypes;
    int digits;
    double relative;
    double noise; /* of the largest element: what cancellation leaves in place of a zero */
} precisions[] = {
    {"float64 complex128", 14, 1e-12, 1e-14},
    {"float32 complex64", 7, 1e-5, 1e-6},
    {"float16", 4, 4e-3, 1e-3},
    {"bfloat16", 3, 2e-2, 1e-2},
};

#define APPROX_ABSOLUTE 1e-12 /* what pytest.approx allows unless it is told otherwise */

static const struct precision *precision_of(const cJSON *value)
{
    for (size_t i = 0; i < TN_COUNT(precisions); i++)
        if (tn_find_word(precisions[i].dtypes, tn_json_str(value, "precision", "float64")))
            return &precisions[i];
    return &precisions[0];
}

enum { PACKED_DIGITS = 2 * sizeof(double) };

bool tn_value_has_numbers(const cJSON *value)
{
    return tn_json_get(value, "numbers") || tn_json_str(value, "packed", NULL);
}

size_t tn_value_count(const cJSON *value)
{
    return strlen(tn_json_str(value, "packed", "")) / PACKED_DIGITS +
           (size_t)cJSON_GetArraySize(tn_json_get(value, "items")) +
           (size_t)cJSON_GetArraySize(tn_json_get(tn_json_get(value, "numbers"), "value"));
}

static unsigned hex_digit(char digit)
{
    return (unsigned)(digit > '9' ? digit - 'a' + 10 : digit - '0') & 0xF;
}

bool tn_value_read_numbers(const cJSON *value, struct tn_array *out)
{
    struct tn_err ignored;
    const cJSON *numbers = tn_json_get(value, "numbers");
    const char *packed = tn_json_str(value, "packed", NULL);
    if (packed) {
        tn_array_init_vector(out, TN_FLOAT64, strlen(packed) / PACKED_DIGITS);
        unsigned char *bytes = out->data;
        for (size_t i = 0; i < out->count * sizeof(double); i++)
            bytes[i] =
                (unsigned char)(hex_digit(packed[2 * i]) << 4 | hex_digit(packed[2 * i + 1]));
        return true;
    }
    return numbers && tn_array_from_json(numbers, out, &ignored) == TN_OK;
}

static double size_of(const struct tn_array *array, size_t index)
{
    return hypot(tn_array_get(array, index), tn_array_get_imag(array, index));
}

/* The least finite size above zero, or infinity. */
static double smallest_size(const struct tn_array *array)
{
    double least = INFINITY;
    for (size_t i = 0; i < array->count; i++)
        least = size_of(array, i) > 0 ? fmin(least, size_of(array, i)) : least;
    return least;
}

/* An element far below the noise was computed on purpose, and must not pass as a zero. */
static struct tn_tolerance tolerance_of(const cJSON *value, const struct tn_array *array)
{
    const struct precision *precision = precision_of(value);
    double largest = tn_json_double(value, "scale", 0) / 8;
    for (size_t i = 0; array->count > 1 && i < array->count; i++)
        largest = isfinite(size_of(array, i)) ? fmax(largest, size_of(array, i)) : largest;
    double noise = largest > 0 ? precision->noise * pow(10, round(log10(largest))) : 0;
    bool deliberate = array->count > 1 && smallest_size(array) < 1e-6 * noise;
    return (struct tn_tolerance){precision->relative, deliberate ? 0 : noise};
}

/* A library's own tolerance for single precision is about 1e-5, whatever the size of the values. */
static bool suits_default(const cJSON *value, const struct tn_array *array)
{
    double largest = 0;
    for (size_t i = 0; i < array->count; i++)
        largest = fmax(largest, size_of(array, i));
    return tn_equal(tn_json_str(value, "precision", ""), "float32") && largest <= 8 &&
           (largest == 0 || (largest >= 0.1 && smallest_size(array) >= 1e-3));
}

char *tn_value_tolerance_text(const cJSON *value)
{
    struct tn_array array = {0};
    struct tn_buf text = {0};
    if (!tn_value_read_numbers(value, &array))
        return tn_strdup("");
    struct tn_tolerance tolerance = tolerance_of(value, &array);
    double smallest = smallest_size(&array);
    bool has_zero = false;
    bool has_nan = false;
    for (size_t i = 0; i < array.count; i++) {
        has_zero |= size_of(&array, i) == 0;
        has_nan |= isnan(tn_array_get(&array, i)) || isnan(tn_array_get_imag(&array, i));
    }
    bool default_is_tight = APPROX_ABSOLUTE <= 1e3 * tolerance.relative * smallest;
    bool default_is_enough = tolerance.absolute <= APPROX_ABSOLUTE ||
                             (!has_zero && tolerance.absolute <= tolerance.relative * smallest);
    if (tn_json_bool(value, "has_default_tolerance", false) && suits_default(value, &array)) {
        tn_buf_puts(&text, "");
    } else if (tn_json_get(value, "form")) {
        tn_buf_printf(&text, "rtol=%g, atol=%.1g", tolerance.relative, tolerance.absolute);
    } else if (has_zero && array.count == 1) {
        tn_buf_puts(&text, "abs=1e-15");
    } else {
        tn_buf_printf(&text, "rel=%g", tolerance.relative);
        if (!default_is_tight || !default_is_enough || (has_zero && isinf(smallest)))
            tn_buf_printf(&text, ", abs=%.1g", tolerance.absolute);
        tn_buf_puts(&text, has_nan ? ", nan_ok=True" : "");
    }
    tn_array_release(&array);
    char *tidy = tn_replace(text.data, "e-0", "e-");
    tn_buf_release(&text);
    return tidy;
}

bool tn_value_is_literal(const cJSON *value)
{
    const cJSON *items = tn_json_get(value, "items");
    TN_JSON_EACH (item, items)
        if (!tn_value_is_literal(item) || tn_json_get(item, "form"))
            return false;
    return items || tn_json_str(value, "text", NULL) || tn_json_get(value, "numbers");
}

const cJSON *tn_value_counterpart(const cJSON *value, int index, const cJSON *other)
{
    const cJSON *key = cJSON_GetArrayItem(tn_json_get(value, "keys"), index);
    const cJSON *item = tn_json_first(tn_json_get(other, "items"));
    if (!key)
        return cJSON_GetArrayItem(tn_json_get(other, "items"), index);
    TN_JSON_EACH (each, tn_json_get(other, "keys")) {
        if (!item || cJSON_Compare(each, key, true))
            return item;
        item = item->next;
    }
    return NULL;
}

static bool numbers_agree(const cJSON *a, const cJSON *b)
{
    struct tn_array first = {0};
    struct tn_array second = {0};
    bool agree = tn_value_read_numbers(a, &first) && tn_value_read_numbers(b, &second) &&
                 first.rank == second.rank &&
                 !memcmp(first.shape, second.shape, sizeof *first.shape * (size_t)first.rank) &&
                 tn_compare_next(&first, &second, 0, tolerance_of(a, &first)) == first.count;
    tn_array_release(&first);
    tn_array_release(&second);
    return agree;
}

bool tn_values_agree(const cJSON *a, const cJSON *b)
{
    const cJSON *items = tn_json_get(a, "items");
    if (!tn_value_is_literal(b) ||
        !tn_equal(tn_json_str(a, "form", ""), tn_json_str(b, "form", "")))
        return false;
    if (tn_json_get(a, "numbers"))
        return numbers_agree(a, b);
    if (!items)
        return tn_equal(tn_json_str(a, "text", NULL), tn_json_str(b, "text", ""));
    if (!tn_equal(tn_json_str(a, "type", NULL), tn_json_str(b, "type", NULL)) ||
        !tn_json_get(b, "items") ||
        cJSON_GetArraySize(items) != cJSON_GetArraySize(tn_json_get(b, "items")))
        return false;
    int index = 0;
    TN_JSON_EACH (item, items)
        if (!tn_values_agree(item, tn_value_counterpart(a, index++, b)))
            return false;
    return true;
}

/* Gives whether the digits are so few that the number is surely exact. */
static bool put_real(struct tn_buf *out, double number, int digits)
{
    if (!isfinite(number)) {
        tn_buf_printf(out, "float(\"%s\")", isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return !isnan(number);
    }
    char *rounded = tn_format("%.*g", digits, number);
    char *brief = tn_format("%.6g", number);
    double shown = strtod(rounded, NULL);
    bool exact = strtod(brief, NULL) == number && shown == number;
    tn_dtype_put_value(out, TN_FLOAT64, isfinite(shown) ? shown : number);
    free(brief);
    free(rounded);
    return exact;
}

static bool put_element(struct tn_buf *out, const struct tn_array *array, size_t index, int digits)
{
    if (!tn_dtype_is_complex(array->dtype))
        return put_real(out, tn_array_get(array, index), digits);
    tn_buf_puts(out, "complex(");
    bool exact = put_real(out, tn_array_get(array, index), digits);
    tn_buf_puts(out, ", ");
    exact &= put_real(out, tn_array_get_imag(array, index), digits);
    tn_buf_putc(out, ')');
    return exact;
}

void tn_value_put_element(struct tn_buf *out, const cJSON *value, const struct tn_array *numbers,
                          size_t index)
{
    put_element(out, numbers, index, precision_of(value)->digits);
}

static const char *brackets_of(const cJSON *value)
{
    return tn_json_get(value, "keys")                          ? "{}"
           : tn_equal(tn_json_str(value, "type", ""), "tuple") ? "()"
                                                               : "[]";
}

static bool put_axis(struct tn_buf *out, const cJSON *value, const struct tn_array *array, int axis,
                     size_t *next)
{
    if (axis == array->rank)
        return put_element(out, array, (*next)++, precision_of(value)->digits);
    const char *brackets = brackets_of(value);
    bool exact = true;
    tn_buf_putc(out, brackets[0]);
    for (size_t i = 0; i < array->shape[axis]; i++) {
        tn_buf_puts(out, i ? ", " : "");
        exact &= put_axis(out, value, array, axis + 1, next);
    }
    tn_buf_printf(out, "%s%c", array->count == 1 && *brackets == '(' ? "," : "", brackets[1]);
    return exact;
}

static void put_numbers(struct tn_buf *out, const cJSON *value, bool nested)
{
    struct tn_array array = {0};
    struct tn_buf text = {0};
    size_t next = 0;
    bool exact = tn_value_read_numbers(value, &array) && put_axis(&text, value, &array, 0, &next);
    char *tolerance = nested && !exact ? tn_value_tolerance_text(value) : NULL;
    if (tolerance)
        tn_buf_printf(out, "pytest.approx(%s, %s)", tn_buf_str(&text), tolerance);
    else
        tn_buf_puts(out, tn_buf_str(&text));
    free(tolerance);
    tn_buf_release(&text);
    tn_array_release(&array);
}

void tn_value_put(struct tn_buf *out, const cJSON *value, bool nested)
{
    const cJSON *items = tn_json_get(value, "items");
    const cJSON *key = tn_json_first(tn_json_get(value, "keys"));
    const char *brackets = brackets_of(value);
    if (tn_json_get(value, "numbers")) {
        put_numbers(out, value, nested);
        return;
    }
    if (!items) {
        tn_buf_puts(out, tn_json_str(value, "text", "..."));
        return;
    }
    tn_buf_putc(out, brackets[0]);
    TN_JSON_EACH (item, items) {
        tn_buf_puts(out, item == items->child ? "" : ", ");
        if (cJSON_IsString(key))
            tn_buf_printf(out, "%s: ", key->valuestring);
        key = key ? key->next : NULL;
        tn_value_put(out, item, nested);
    }
    tn_buf_puts(out, *brackets == '(' && cJSON_GetArraySize(items) == 1 ? "," : "");
    tn_buf_putc(out, brackets[1]);
}
