#include "support.h"

#include "base/rng.h"
#include "oracle/compare.h"
#include "oracle/operation.h"

#include <math.h>

static struct tn_array vector_of(enum tn_dtype dtype, size_t count, const double *values)
{
    struct tn_array array;
    tn_array_init_vector(&array, dtype, count);
    for (size_t i = 0; i < count; i++)
        tn_array_set(&array, i, values[i]);
    return array;
}

static void rounding_ties_to_even_and_overflows(void **state)
{
    (void)state;
    assert_true(tn_dtype_round(TN_FLOAT16, 2049) == 2048);
    assert_true(tn_dtype_round(TN_FLOAT16, 2051) == 2052);
    assert_true(tn_dtype_round(TN_FLOAT16, 65519) == 65504);
    assert_true(tn_dtype_round(TN_FLOAT16, -65520) == -INFINITY);
    assert_true(tn_dtype_round(TN_FLOAT16, 0x1p-25) == 0);
    assert_true(tn_dtype_round(TN_BFLOAT16, 257) == 256);
    assert_true(tn_dtype_round(TN_FLOAT32, 1e39) == INFINITY);
    assert_true(tn_dtype_round(TN_INT8, -1000.5) == -128);
    assert_true(tn_dtype_round(TN_UINT8, 3.9) == 3);
}

static void every_16_bit_value_survives_a_round_trip(void **state)
{
    (void)state;
    for (enum tn_dtype dtype = TN_FLOAT16; dtype <= TN_BFLOAT16; dtype++) {
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            uint16_t stored = (uint16_t)bits;
            struct tn_array one = {.dtype = dtype, .count = 1, .data = &stored};
            double value = tn_array_get(&one, 0);
            if (isnan(value))
                continue;
            tn_array_set(&one, 0, value);
            assert_int_equal(stored, bits);
            assert_int_equal(tn_dtype_ordinal(dtype, fabs(value)), bits & 0x7fff);
            assert_true(tn_dtype_from_ordinal(dtype, tn_dtype_ordinal(dtype, value)) == value);
        }
    }
}

static void ordinals_step_to_neighbours(void **state)
{
    (void)state;
    const double values[] = {0, -1, 1e-310, 0.1, 1.7976931348623157e308};
    for (size_t i = 0; i < TN_COUNT(values); i++) {
        int64_t ordinal = tn_dtype_ordinal(TN_FLOAT64, values[i]);
        assert_true(tn_dtype_from_ordinal(TN_FLOAT64, ordinal + 1) ==
                    nextafter(values[i], INFINITY));
    }
}

static void any_bits_survive_json(void **state)
{
    (void)state;
    struct tn_rng rng = {7};
    struct tn_err err;
    for (enum tn_dtype dtype = TN_INT8; dtype < TN_DTYPE_COUNT; dtype++) {
        struct tn_array array;
        struct tn_array back;
        tn_array_init(&array, dtype, 2, (size_t[]){10, 20});
        for (size_t i = 0; i < tn_array_bytes(&array); i++)
            ((uint8_t *)array.data)[i] = (uint8_t)tn_rng_next(&rng);
        for (size_t i = 0; i < array.count; i++) {
            if (isnan(tn_array_get(&array, i)) || isnan(tn_array_get_imag(&array, i)))
                tn_array_set(&array, i, -0.0);
        }
        cJSON *json = tn_array_to_json(&array);
        assert_ok(tn_array_from_json(json, &back, &err), &err);
        assert_true(tn_array_same_shape(&array, &back));
        assert_memory_equal(array.data, back.data, tn_array_bytes(&array));
        cJSON_Delete(json);
        tn_array_release(&array);
        tn_array_release(&back);
    }
}

static void bad_arrays_are_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"{\"dtype\":\"half\",\"shape\":[],\"value\":[\"1\"]}", "unknown dtype"},
        {"{\"dtype\":\"int8\",\"shape\":[],\"value\":[\"200\"]}", "is no int8"},
        {"{\"dtype\":\"uint64\",\"shape\":[],\"value\":[\"-1\"]}", "is no uint64"},
        {"{\"dtype\":\"float32\",\"shape\":[2],\"value\":[\"1\"]}", "asks for 2"},
        {"{\"dtype\":\"float32\",\"shape\":[-1],\"value\":[]}", "whole numbers"},
    };
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_array array;
        struct tn_err err;
        cJSON *json = parse_json(cases[i][0]);
        assert_fails(tn_array_from_json(json, &array, &err), &err, TN_EINPUT, cases[i][1]);
        cJSON_Delete(json);
    }
}

static void arrays_read_well(void **state)
{
    (void)state;
    struct tn_array array = vector_of(TN_FLOAT32, 4, (double[]){0.1, 90, NAN, 1e22});
    struct tn_buf text = {0};
    tn_array_put(&text, &array, 3);
    assert_text_take(tn_buf_detach(&text), "[0.1, 90.0, nan, ...]");
    tn_array_put_python(&text, &array);
    assert_text_take(tn_buf_detach(&text), "[0.1, 90.0, float(\"nan\"), 1e+22]");
    tn_array_release(&array);
}

static void one_wrong_element_is_found_at_any_place(void **state)
{
    (void)state;
    const double pairs[][2] = {{1e-4, -1e-4}, {1, 1.05}, {INFINITY, 1},        {1, INFINITY},
                               {NAN, 0},      {2, NAN},  {INFINITY, -INFINITY}};
    for (enum tn_dtype dtype = TN_FLOAT16; dtype < TN_DTYPE_COUNT; dtype++) {
        for (size_t p = 0; p < TN_COUNT(pairs) - tn_dtype_is_complex(dtype); p++) {
            for (size_t place = 0; place < 150; place += 7) {
                struct tn_array a;
                struct tn_array b;
                tn_array_init_vector(&a, dtype, 150);
                tn_array_init_vector(&b, dtype, 150);
                tn_array_set(&a, 1, -0.0);
                tn_array_set(&a, 2, NAN);
                tn_array_set(&b, 2, NAN);
                tn_array_set(&a, place, pairs[p][0]);
                tn_array_set(&b, place, pairs[p][1]);
                assert_int_equal(tn_compare_next(&a, &b, 0, tn_tolerance_for(&a, &b, false)),
                                 place);
                tn_array_release(&a);
                tn_array_release(&b);
            }
        }
    }
}

static void normwise_errors_count_against_the_largest(void **state)
{
    (void)state;
    struct tn_array a = vector_of(TN_FLOAT32, 2, (double[]){100, 1e-6});
    struct tn_array b = vector_of(TN_FLOAT64, 2, (double[]){100, 3e-6});
    assert_true(tn_arrays_agree(&a, &b, true));
    assert_false(tn_arrays_agree(&a, &b, false));
    assert_true(fabs(tn_element_error(&a, 1, &b, 1).relative - 2.0 / 3) < 1e-6);
    tn_array_release(&a);
    tn_array_release(&b);
}

static void the_catalogue_finds_names_aliases_and_paths(void **state)
{
    (void)state;
    struct tn_catalogue *catalogue = NULL;
    struct tn_err err;
    assert_ok(tn_catalogue_load(NULL, &catalogue, &err), &err);
    assert_string_equal(tn_catalogue_find(catalogue, "ArcSin")->name, "asin");
    assert_string_equal(tn_catalogue_find(catalogue, "hard_swish")->name, "hardswish");
    assert_string_equal(tn_catalogue_find_api(catalogue, "jax.scipy.stats.norm.logpdf")->name,
                        "norm.logpdf");
    assert_null(tn_catalogue_find(catalogue, "no_such_thing"));
    const struct tn_domain *domain = &tn_catalogue_find(catalogue, "log")->arguments[0].domain;
    assert_true(tn_domain_has(domain, 1e-300));
    assert_false(tn_domain_has(domain, 0));
    tn_catalogue_free(catalogue);
}

static void bad_operations_name_their_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"f:\n  arguments:\n    x: [0, 1]\n", "mine.yaml:3: this is not a domain"},
        {"f: {arguments: {x: \"(1, 0)\"}}", "not a domain"},
        {"f: {formula: x}", "has no arguments"},
        {"f: {arguments: {x: real}, formla: x}", "formula"},
        {"f: {arguments: {x: real}, form: scalar}", "elementwise, lanes, whole"},
        {"f: {arguments: {x: real}, dtypes: [double]}", "no dtype 'double'"},
        {"f: {arguments: {2x: real}}", "not a Python name"},
    };
    struct tn_catalogue *catalogue = NULL;
    struct tn_err err;
    assert_ok(tn_catalogue_load(NULL, &catalogue, &err), &err);
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_yaml *yaml = NULL;
        assert_ok(tn_yaml_parse("mine.yaml", cases[i][0], strlen(cases[i][0]), &yaml, &err), &err);
        assert_fails(tn_catalogue_add_take(catalogue, yaml, &err), &err, TN_EINPUT, cases[i][1]);
    }
    tn_catalogue_free(catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_ties_to_even_and_overflows),
        cmocka_unit_test(every_16_bit_value_survives_a_round_trip),
        cmocka_unit_test(ordinals_step_to_neighbours),
        cmocka_unit_test(any_bits_survive_json),
        cmocka_unit_test(bad_arrays_are_refused),
        cmocka_unit_test(arrays_read_well),
        cmocka_unit_test(one_wrong_element_is_found_at_any_place),
        cmocka_unit_test(normwise_errors_count_against_the_largest),
        cmocka_unit_test(the_catalogue_finds_names_aliases_and_paths),
        cmocka_unit_test(bad_operations_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
