#include "cases/model/array.h"

#include "base/quote.h"
#include "target/words.h"

enum { MAX_WRITTEN_OUT = 12, MAX_PATTERNED = 64 };

const char *const tn_input_dtypes[TN_INPUT_DTYPES] = {
    "float32", "float64", "float16", "int64",     "int32",      "uint8",   "int8",
    "int16",   "bool",    "string",  "complex64", "complex128", "bfloat16"};

int tn_input_dtype(const char *name)
{
    for (int i = 0; i < TN_INPUT_DTYPES; i++)
        if (tn_equal(tn_input_dtypes[i], name))
            return i;
    return TN_DTYPE_OF_FLOATS;
}

int64_t tn_array_value_count(const struct tn_array_value *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->rank && count <= TN_INPUT_MAX_ELEMENTS; axis++)
        count *= array->shape[axis];
    return count;
}

void tn_array_value_set_rank(struct tn_array_value *array, int rank, int size)
{
    struct tn_array_value old = *array;
    array->rank = TN_MAX(0, TN_MIN(rank, TN_INPUT_MAX_RANK));
    for (int axis = 0; axis < array->rank; axis++) {
        int from = axis + old.rank - array->rank;
        array->shape[axis] = from >= 0 ? old.shape[from] : size;
    }
}

static double element(const struct tn_array_value *array, int index, bool whole)
{
    static const double mixed[] = {0.5,  -1.0, 2.0,  1.5, -0.25, 3.0, -2.0,
                                   0.75, 1.0,  -1.5, 2.5, -0.5,  1.25};
    static const double unit[] = {0.25, 0.75, 0.5, 0.125, 0.875, 0.375, 0.625,
                                  0.2,  0.9,  0.4, 0.7,   0.1,   0.6};
    unsigned at = (unsigned)index + 3 * array->salt;
    int width = array->rank ? array->shape[array->rank - 1] : 1;
    switch (array->fill) {
    case TN_FILL_UNIT:
        return whole ? (at + at / 2) % 2 : unit[at % TN_COUNT(unit)];
    case TN_FILL_RISING:
        return index;
    case TN_FILL_FALLING:
        return (double)(tn_array_value_count(array) - index);
    case TN_FILL_ONES:
        return 1;
    case TN_FILL_ZEROS:
        return 0;
    case TN_FILL_DEFINITE:
        return index / width % width == index % width ? width + 1 + index % width : 1;
    default:
        return whole ? (at * 2 + 1) % 5 : mixed[at % TN_COUNT(mixed)];
    }
}

static void put_element(struct tn_buf *out, const struct tn_array_value *array, int index)
{
    static const char *const texts[] = {"\"a b\"", "\"hello\"", "\"1\"", "\"2.5\"", "\"c,d\""};
    const char *dtype = tn_input_dtypes[array->dtype];
    if (tn_equal(dtype, "string"))
        tn_buf_puts(out, texts[array->fill == TN_FILL_ONES ? 2 : (index + array->salt) % 5]);
    else if (tn_equal(dtype, "bool"))
        tn_buf_puts(out, (int)element(array, index, true) % 2 ? "True" : "False");
    else if (strstr(dtype, "int"))
        tn_buf_printf(out, "%d", (int)element(array, index, true));
    else if (array->fill == TN_FILL_NOT_FINITE && index == 0)
        tn_buf_puts(out, array->salt % 2 ? "float(\"nan\")" : "float(\"inf\")");
    else
        tn_put_double(out, element(array, index, false));
}

static void put_values(struct tn_buf *out, const struct tn_array_value *array, int axis, int *next)
{
    if (axis == array->rank) {
        put_element(out, array, (*next)++);
        return;
    }
    tn_buf_putc(out, '[');
    for (int i = 0; i < array->shape[axis]; i++) {
        tn_buf_puts(out, i ? ", " : "");
        put_values(out, array, axis + 1, next);
    }
    tn_buf_putc(out, ']');
}

static const char *template_for(const struct tn_array_value *array)
{
    const char *dtype = tn_input_dtypes[array->dtype];
    int64_t count = tn_array_value_count(array);
    bool patterned = array->fill == TN_FILL_DEFINITE || array->fill == TN_FILL_NOT_FINITE ||
                     tn_equal(dtype, "string");
    if (count > 0 && count <= (patterned ? MAX_PATTERNED : MAX_WRITTEN_OUT))
        return "literal";
    if (count == 0 || array->fill == TN_FILL_ZEROS)
        return "zeros";
    if (array->fill == TN_FILL_ONES || tn_equal(dtype, "string"))
        return "ones";
    if (strstr(dtype, "int") || tn_equal(dtype, "bool"))
        return "integers";
    return array->fill == TN_FILL_SIGNED ? "signed" : "unit";
}

static void put_field(struct tn_buf *out, const struct tn_array_value *array, struct tn_span field,
                      bool implied)
{
    int next = 0;
    if (tn_span_is(field, "values")) {
        put_values(out, array, 0, &next);
    } else if (tn_span_is(field, "shape") || tn_span_is(field, "sizes")) {
        bool bare = tn_span_is(field, "sizes") && array->rank > 0;
        tn_buf_puts(out, bare ? "" : "(");
        for (int axis = 0; axis < array->rank; axis++)
            tn_buf_printf(out, axis ? ", %d" : "%d", array->shape[axis]);
        tn_buf_puts(out, bare ? "" : array->rank == 1 ? ",)" : ")");
    } else if (tn_span_is(field, "variant")) {
        if (array->salt)
            tn_buf_printf(out, ", variant=%u", array->salt);
    } else if (!implied || tn_span_is(field, "name")) {
        const char *form = tn_span_is(field, "name") ? "%" : tn_yaml_str(array->maker, "dtype", "");
        char *filled = tn_replace(form, "%", tn_input_dtypes[array->dtype]);
        tn_buf_puts(out, filled);
        free(filled);
    }
}

void tn_array_value_put(struct tn_buf *out, const struct tn_array_value *array)
{
    const char *name = template_for(array);
    const char *dtype = tn_input_dtypes[array->dtype];
    const char *implied = tn_yaml_str(array->maker, "implied", "");
    /* A literal implies any dtype of that list; a larger array, the first of them alone. */
    bool plain = tn_equal(name, "literal") ? tn_find_word(implied, dtype) != NULL
                                           : tn_find_word(implied, dtype) == implied;
    const char *at = tn_yaml_str(array->maker, name, "{values}");
    for (const char *open; (open = strchr(at, '{')) && strchr(open, '}');) {
        tn_buf_add(out, at, (size_t)(open - at));
        at = strchr(open, '}') + 1;
        put_field(out, array, (struct tn_span){open + 1, (size_t)(at - open - 2)}, plain);
    }
    tn_buf_puts(out, at);
}
