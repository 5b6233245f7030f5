/* Arrays as text: for people, for Python and for JSON. */
#include "oracle/array.h"

#include "base/quote.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

void tn_array_put_element(struct tn_buf *out, const struct tn_array *array, size_t index)
{
    if (array->dtype == TN_BOOL) {
        tn_buf_puts(out, tn_array_get_int(array, index) ? "True" : "False");
    } else if (array->dtype == TN_UINT64) {
        tn_buf_printf(out, "%" PRIu64, (uint64_t)tn_array_get_int(array, index));
    } else if (tn_dtype_is_exact(array->dtype)) {
        tn_buf_printf(out, "%" PRId64, tn_array_get_int(array, index));
    } else if (tn_dtype_is_complex(array->dtype)) {
        double imag = tn_array_get_imag(array, index);
        tn_buf_putc(out, '(');
        tn_dtype_put_value(out, array->dtype, tn_array_get(array, index));
        tn_buf_putc(out, signbit(imag) && !isnan(imag) ? '-' : '+');
        tn_dtype_put_value(out, array->dtype, fabs(imag));
        tn_buf_puts(out, "j)");
    } else {
        tn_dtype_put_value(out, array->dtype, tn_array_get(array, index));
    }
}

static void put_python_real(struct tn_buf *out, enum tn_dtype dtype, double value)
{
    if (!isfinite(value)) {
        tn_buf_printf(out, "float(\"%s\")", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    /* Libraries round to 16 bits by way of float32, and some refuse a literal past the largest
     * value, so only a decimal that is safe from both is shortened. */
    bool shorten = tn_dtype_info(dtype)->part == TN_FLOAT32 && fabs(value) < 3.4e38;
    tn_dtype_put_value(out, shorten ? TN_FLOAT32 : TN_FLOAT64, value);
}

static void put_python_element(struct tn_buf *out, const struct tn_array *array, size_t index)
{
    if (tn_dtype_is_exact(array->dtype)) {
        tn_array_put_element(out, array, index);
    } else if (tn_dtype_is_complex(array->dtype)) {
        tn_buf_puts(out, "complex(");
        put_python_real(out, array->dtype, tn_array_get(array, index));
        tn_buf_puts(out, ", ");
        put_python_real(out, array->dtype, tn_array_get_imag(array, index));
        tn_buf_putc(out, ')');
    } else {
        put_python_real(out, array->dtype, tn_array_get(array, index));
    }
}

struct nesting {
    struct tn_buf *out;
    const struct tn_array *array;
    void (*put)(struct tn_buf *, const struct tn_array *, size_t);
    size_t next;
    size_t limit;
};

static void put_nested(struct nesting *nesting, int axis)
{
    if (axis == nesting->array->rank) {
        nesting->put(nesting->out, nesting->array, nesting->next++);
        return;
    }
    tn_buf_putc(nesting->out, '[');
    for (size_t i = 0; i < nesting->array->shape[axis]; i++) {
        tn_buf_puts(nesting->out, i ? ", " : "");
        if (nesting->next >= nesting->limit || i >= nesting->limit) {
            tn_buf_puts(nesting->out, "...");
            break;
        }
        put_nested(nesting, axis + 1);
    }
    tn_buf_putc(nesting->out, ']');
}

void tn_array_put(struct tn_buf *out, const struct tn_array *array, size_t limit)
{
    if (array->data)
        put_nested(&(struct nesting){out, array, tn_array_put_element, 0, limit}, 0);
}

static bool is_long_and_constant(const struct tn_array *array)
{
    size_t size = tn_dtype_info(array->dtype)->size;
    return array->rank == 1 && array->count > 3 &&
           memcmp(array->data, (char *)array->data + size, tn_array_bytes(array) - size) == 0;
}

void tn_array_put_python(struct tn_buf *out, const struct tn_array *array)
{
    if (is_long_and_constant(array)) {
        tn_buf_putc(out, '[');
        put_python_element(out, array, 0);
        tn_buf_printf(out, "] * %zu", array->count);
    } else {
        put_nested(&(struct nesting){out, array, put_python_element, 0, SIZE_MAX}, 0);
    }
}

static void push_real(cJSON *list, struct tn_buf *text, enum tn_dtype dtype, double value)
{
    tn_buf_clear(text);
    tn_dtype_put_value(text, dtype, value);
    tn_json_push_str(list, text->data);
}

cJSON *tn_array_to_json(const struct tn_array *array)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_str(json, "dtype", tn_dtype_name(array->dtype));
    cJSON *shape = tn_json_set_array(json, "shape");
    for (int axis = 0; axis < array->rank; axis++)
        tn_json_push_int(shape, (int64_t)array->shape[axis]);
    cJSON *values = tn_json_set_array(json, "value");
    struct tn_buf text = {0};
    for (size_t i = 0; i < array->count; i++) {
        if (tn_dtype_is_complex(array->dtype)) {
            cJSON *pair = cJSON_CreateArray();
            push_real(pair, &text, array->dtype, tn_array_get(array, i));
            push_real(pair, &text, array->dtype, tn_array_get_imag(array, i));
            cJSON_AddItemToArray(values, pair);
        } else {
            tn_buf_clear(&text);
            tn_array_put_element(&text, array, i);
            tn_json_push_str(values, text.data);
        }
    }
    tn_buf_release(&text);
    return json;
}

static bool read_real(const cJSON *item, double *out)
{
    const char *text = cJSON_GetStringValue(item);
    char *end = NULL;
    if (tn_is_empty(text))
        return false;
    *out = strtod(text, &end);
    return *end == '\0';
}

static bool read_integer(const char *text, struct tn_array *array, size_t index)
{
    bool negative = text && text[0] == '-';
    if (!text || !isdigit((unsigned char)text[negative]))
        return false;
    char *end = NULL;
    errno = 0;
    bool wide = array->dtype == TN_UINT64;
    int64_t value = wide ? (int64_t)strtoull(text, &end, 10) : strtoll(text, &end, 10);
    tn_array_set_int(array, index, value);
    return errno == 0 && *end == '\0' && !(wide && negative) &&
           tn_array_get_int(array, index) == value;
}

static bool read_element(const cJSON *item, struct tn_array *array, size_t index)
{
    const char *text = cJSON_GetStringValue(item);
    double real = 0;
    double imag = 0;
    if (array->dtype == TN_BOOL) {
        tn_array_set_int(array, index, tn_equal(text, "True"));
        return tn_equal(text, "True") || tn_equal(text, "False");
    }
    if (tn_dtype_is_exact(array->dtype))
        return read_integer(text, array, index);
    bool read = tn_dtype_is_complex(array->dtype)
                    ? cJSON_IsArray(item) && cJSON_GetArraySize(item) == 2 &&
                          read_real(item->child, &real) && read_real(item->child->next, &imag)
                    : read_real(item, &real);
    tn_array_set_complex(array, index, real, imag);
    return read;
}

static tn_rc read_shape(const cJSON *list, struct tn_array *array, struct tn_err *err)
{
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > TN_MAX_RANK)
        return tn_fail(err, TN_EINPUT, "an array's shape must list at most %d sizes", TN_MAX_RANK);
    double room = 1; /* an empty axis does not excuse the others: they are still walked */
    array->count = 1;
    TN_JSON_EACH (item, list) {
        double size = cJSON_IsNumber(item) ? item->valuedouble : -1;
        if (!(size >= 0) || size != trunc(size))
            return tn_fail(err, TN_EINPUT, "an array's sizes must be whole numbers");
        room *= fmax(size, 1);
        if (room > TN_MAX_ELEMENTS)
            return tn_fail(err, TN_ELIMIT, "an array has more than %d elements", TN_MAX_ELEMENTS);
        array->shape[array->rank++] = (size_t)size;
        array->count *= (size_t)size;
    }
    return TN_OK;
}

tn_rc tn_array_from_json(const cJSON *json, struct tn_array *out, struct tn_err *err)
{
    struct tn_array array = {0};
    const char *dtype = tn_json_str(json, "dtype", "");
    if (!tn_dtype_parse(dtype, &array.dtype))
        return tn_fail(err, TN_EINPUT, "an array has the unknown dtype '%s'", dtype);
    TN_TRY(read_shape(tn_json_get(json, "shape"), &array, err));
    const cJSON *values = tn_json_get(json, "value");
    if (!cJSON_IsArray(values) || (size_t)cJSON_GetArraySize(values) != array.count)
        return tn_fail(err, TN_EINPUT, "an array's shape asks for %zu values", array.count);
    tn_array_init(&array, array.dtype, array.rank, array.shape);
    size_t index = 0;
    TN_JSON_EACH (item, values) {
        if (!read_element(item, &array, index)) {
            tn_array_release(&array);
            return tn_fail(err, TN_EINPUT, "value %zu of an array is no %s", index, dtype);
        }
        index++;
    }
    *out = array;
    return TN_OK;
}
