/* Verdicts and shrinking, with the C library's double-precision functions as the truth. */
#include "support.h"

#include "differential/inputs.h"
#include "differential/judge/shrink.h"
#include "oracle/verdict.h"

#include <math.h>

static struct tn_catalogue *catalogue;

struct book {
    double (*function)(const struct tn_array *x);
    struct tn_exact answers[64];
    double values[64];
    size_t used;
};

static tn_rc look_up(void *self, const struct tn_array *const *cases, size_t count, bool careful,
                     const struct tn_exact **answers, struct tn_err *err)
{
    struct book *book = self;
    (void)careful;
    (void)err;
    for (size_t i = 0; i < count; i++, book->used++) {
        double *value = &book->values[book->used];
        *value = book->function(cases[i]);
        book->answers[book->used] = (struct tn_exact){
            isnan(*value) ? TN_EXACT_UNDEFINED : TN_EXACT_VALUE, {TN_FLOAT64, 1, {1}, 1, value}};
        answers[i] = &book->answers[book->used];
    }
    return TN_OK;
}

#define OF_FIRST(function)                                   \
    static double exact_##function(const struct tn_array *x) \
    {                                                        \
        return function(tn_array_get(x, 0));                 \
    }
OF_FIRST(exp)
OF_FIRST(expm1)
OF_FIRST(sin)
OF_FIRST(log)
OF_FIRST(ceil)
OF_FIRST(rint)
OF_FIRST(fabs)

static double exact_sum(const struct tn_array *x)
{
    double sum = 0;
    for (size_t i = 0; i < x->count; i++)
        sum += tn_array_get(x, i);
    return sum;
}

static double exact_length(const struct tn_array *x)
{
    return hypot(tn_array_get(x, 0), tn_array_get(x, 1));
}

static const struct row {
    const char *operation;
    double (*function)(const struct tn_array *x);
    enum tn_dtype dtype;
    size_t count;
    double x[3];
    double got;
    const char *ruling;
} rows[] = {
    {"exp", exact_exp, TN_FLOAT32, 1, {1}, 2.7183, "tolerance rounding"},
    {"exp", exact_exp, TN_FLOAT32, 1, {1}, 2.73, "defect value strict"},
    {"exp", exact_exp, TN_FLOAT16, 1, {1}, 2.73, "tolerance rounding strict"},
    {"exp", exact_exp, TN_FLOAT32, 1, {88}, INFINITY, "defect infinity"},
    {"exp", exact_exp, TN_FLOAT32, 1, {89}, INFINITY, "undefined overflow"},
    {"exp", exact_exp, TN_FLOAT32, 1, {-200}, NAN, "defect nan"},
    {"exp", exact_exp, TN_FLOAT32, 1, {-90}, 0, "convention underflow"},
    {"exp", exact_exp, TN_FLOAT32, 1, {NAN}, 0, "convention nonfinite-input"},
    {"expm1", exact_expm1, TN_FLOAT32, 1, {1e-9}, 0, "defect value"},
    {"sin", exact_sin, TN_FLOAT32, 1, {1e8}, 0.5, "ill-conditioned conditioning strict"},
    {"sin", exact_sin, TN_FLOAT32, 1, {3.14159274}, 0, "ill-conditioned conditioning"},
    {"sin", exact_sin, TN_FLOAT32, 1, {1e30}, NAN, "ill-conditioned conditioning"},
    {"log", exact_log, TN_FLOAT64, 1, {1}, 2e-15, "tolerance rounding"},
    {"log", exact_log, TN_FLOAT32, 1, {-1}, 0, "undefined domain"},
    {"log", exact_log, TN_FLOAT32, 1, {1e-45}, -INFINITY, "convention subnormal"},
    {"ceil", exact_ceil, TN_FLOAT32, 1, {1e-45}, 0, "convention subnormal strict"},
    {"ceil", exact_ceil, TN_FLOAT32, 1, {1e-45}, 7, "undecided subnormal strict"},
    {"ceil", exact_ceil, TN_FLOAT32, 1, {-0.0}, 1, "convention signed-zero"},
    {"round", exact_rint, TN_FLOAT32, 1, {2.5}, 3, "convention jump"},
    {"round", exact_rint, TN_FLOAT32, 1, {2.25}, 3, "defect value strict"},
    {"abs", exact_fabs, TN_INT8, 1, {-128}, -128, "undefined overflow"},
    {"abs", exact_fabs, TN_INT32, 1, {-100001}, 100000, "defect value strict"},
    {"sum", exact_sum, TN_FLOAT32, 3, {1e4, 1e-3, -1e4}, 1.5e-3, "ill-conditioned conditioning"},
    {"sum", exact_sum, TN_FLOAT32, 3, {3e38, 3e38, -3e38}, INFINITY, "convention accumulation"},
    {"sum", exact_sum, TN_FLOAT32, 3, {1, 2, 3}, 5, "defect value strict"},
    {"norm", exact_length, TN_FLOAT32, 2, {3e25, 4e25}, INFINITY, "defect infinity"},
};

static void each_kind_of_difference_gets_its_verdict(void **state)
{
    (void)state;
    for (const struct row *row = rows; row < rows + TN_COUNT(rows); row++) {
        struct tn_array x;
        struct tn_array got;
        tn_array_init_vector(&x, row->dtype, row->count);
        tn_array_init_vector(&got, row->dtype, 1);
        for (size_t i = 0; i < row->count; i++)
            tn_array_set(&x, i, row->x[i]);
        tn_array_set(&got, 0, row->got);
        struct book book = {row->function};
        struct tn_hearing hearing = {tn_catalogue_find(catalogue, row->operation),
                                     .truth = {&book, look_up}};
        struct tn_ruling ruling;
        struct tn_err err;
        assert_ok(tn_rule(&hearing, &x, &got, &ruling, &err), &err);
        char *wanted = tn_format("%s(%g): %s", row->operation, row->x[0], row->ruling);
        assert_text_take(tn_format("%s(%g): %s %s%s", row->operation, row->x[0],
                                   tn_verdict_name(ruling.verdict), ruling.cause,
                                   ruling.strict ? " strict" : ""),
                         wanted);
        free(wanted);
        tn_array_release(&x);
        tn_array_release(&got);
    }
}

/* A made-up fault: some number of one argument lies in an interval. */
struct interval {
    size_t argument;
    double low;
    double high;
};

static bool has_fault(const struct interval *fault, const struct tn_inputs *inputs)
{
    const struct tn_array *array = &inputs->arrays[fault->argument];
    for (size_t i = 0; i < array->count; i++) {
        if (tn_array_get(array, i) >= fault->low && tn_array_get(array, i) <= fault->high)
            return true;
    }
    return false;
}

static tn_rc find_fault(void *context, const struct tn_inputs *candidates, size_t count,
                        size_t *index, struct tn_err *err)
{
    (void)err;
    for (*index = 0; *index < count && !has_fault(context, &candidates[*index]);)
        ++*index;
    return TN_OK;
}

static double complexity(const struct tn_operation *operation, const struct tn_inputs *inputs)
{
    double total = 0;
    for (const struct tn_array *array = inputs->arrays;
         array < inputs->arrays + operation->argument_count; array++) {
        for (size_t i = 0; i < array->count; i++)
            total += 1 + tn_number_complexity(array->dtype, tn_array_get(array, i));
    }
    return total;
}

static void shrinking_keeps_the_fault_and_never_grows(void **state)
{
    (void)state;
    static const char *const names[] = {"atan2", "gammainc", "sum", "matmul", "cholesky", "gcd"};
    struct tn_rng rng = {11};
    size_t simplified = 0;
    for (size_t trial = 0; trial < 240; trial++) {
        const struct tn_operation *operation =
            tn_catalogue_find(catalogue, names[trial % TN_COUNT(names)]);
        enum tn_dtype dtype;
        do
            dtype = (enum tn_dtype)tn_rng_below(&rng, TN_DTYPE_COUNT);
        while (!(operation->dtypes & TN_DTYPE_BIT(dtype)));
        struct tn_input_plan plan;
        struct tn_inputs inputs;
        tn_input_plan_draw(&plan, operation, dtype, false, &rng);
        tn_inputs_draw(&inputs, &plan, trial % 5 ? TN_VALUES_WIDE : TN_VALUES_ORDINARY, &rng);
        size_t argument = tn_rng_below(&rng, operation->argument_count);
        const struct tn_array *array = &inputs.arrays[argument];
        double value = tn_array_get(array, tn_rng_below(&rng, array->count));
        double reach = fabs(value) * pow(0.1, (double)tn_rng_below(&rng, 6));
        struct interval fault = {argument, value - reach, value + reach};
        bool valid = tn_arguments_valid(operation, inputs.arrays);
        double before = complexity(operation, &inputs);

        struct tn_err err;
        struct tn_shrinker shrinker = {operation, find_fault, &fault, 1 + tn_rng_below(&rng, 40)};
        if (isfinite(value)) {
            assert_ok(tn_shrink(&shrinker, &inputs, &err), &err);
            assert_true(has_fault(&fault, &inputs));
        }
        assert_true(tn_arguments_valid(operation, inputs.arrays) >= valid);
        assert_int_equal(tn_arguments_dtype(operation, inputs.arrays), dtype);
        assert_true(complexity(operation, &inputs) <= before);
        simplified += complexity(operation, &inputs) < before;
        tn_inputs_release(&inputs);
    }
    assert_true(simplified > 220);
}

static void shrinking_reaches_one_round_number(void **state)
{
    (void)state;
    struct tn_inputs inputs = {0};
    tn_array_init(inputs.arrays, TN_FLOAT32, 2, (size_t[]){7, 50});
    for (size_t i = 0; i < inputs.arrays->count; i++)
        tn_array_set(inputs.arrays, i, i == 201 ? 88.7391 : 0.37 * (double)(i % 9));
    struct interval fault = {0, 88.72, 91.9};
    struct tn_shrinker shrinker = {tn_catalogue_find(catalogue, "sum"), find_fault, &fault, 24};
    struct tn_err err;
    struct tn_buf text = {0};
    assert_ok(tn_shrink(&shrinker, &inputs, &err), &err);
    tn_array_put(&text, inputs.arrays, 10);
    assert_text_take(tn_buf_detach(&text), "[[90.0]]");
    tn_inputs_release(&inputs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_difference_gets_its_verdict),
        cmocka_unit_test(shrinking_keeps_the_fault_and_never_grows),
        cmocka_unit_test(shrinking_reaches_one_round_number),
    };
    if (tn_catalogue_load(NULL, &catalogue, &(struct tn_err){0}) != TN_OK)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tn_catalogue_free(catalogue);
    return failed;
}
