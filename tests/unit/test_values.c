#include "support.h"

#include "base/rng.h"
#include "cases/run/value.h"
#include "write/check.h"

#include <math.h>

static cJSON *number_of(double number, const char *precision)
{
    char *text = tn_format("{\"type\": \"float\", \"precision\": \"%s\", \"numbers\": "
                           "{\"dtype\": \"float64\", \"shape\": [], \"value\": [\"%.17g\"]}}",
                           precision, number);
    cJSON *value = parse_json(text);
    free(text);
    return value;
}

static bool agree(double a, double b, const char *precision)
{
    cJSON *first = number_of(a, precision);
    cJSON *second = number_of(b, precision);
    bool same = tn_values_agree(first, second);
    cJSON_Delete(first);
    cJSON_Delete(second);
    return same;
}

static void a_float_of_any_size_is_held_to_its_precision(void **state)
{
    (void)state;
    struct tn_rng rng = {1};
    for (int i = 0; i < 500; i++) {
        double number = (1 + tn_rng_unit(&rng)) * pow(10, 60 * tn_rng_unit(&rng) - 30);
        assert_true(agree(number, nextafter(number, 0), "float64"));
        assert_false(agree(number, number * (1 + 1e-10), "float64"));
        assert_true(agree(number, number * (1 + 1e-6), "float32"));
        assert_false(agree(number, number * (1 + 1e-4), "float32"));
        assert_false(agree(number, 0, "bfloat16"));
    }
}

static void a_tiny_float_gets_no_absolute_tolerance(void **state)
{
    (void)state;
    cJSON *value = number_of(1.32e-33, "float64");
    assert_text_take(tn_value_tolerance_text(value), "rel=1e-12, abs=0");
    cJSON_Delete(value);
}

/* Each argument describes `result` in one run. */
static char *steady_checks(const char *first, const char *second)
{
    const char *values[] = {first, second};
    cJSON *runs[2];
    for (size_t i = 0; i < 2; i++) {
        runs[i] = cJSON_CreateObject();
        cJSON_AddItemToObject(tn_json_set_object(runs[i], "after"), "result",
                              parse_json(values[i]));
    }
    struct tn_checks checks = {0};
    struct tn_buf text = {0};
    tn_checks_add_steady(&checks, (const cJSON *const *)runs, 2, "after");
    TN_EACH (const struct tn_check, check, &checks) {
        tn_check_put(&text, check, NULL);
        tn_buf_putc(&text, '\n');
    }
    tn_checks_release(&checks);
    cJSON_Delete(runs[0]);
    cJSON_Delete(runs[1]);
    return tn_buf_detach(&text);
}

#define INT(n) "{\"type\": \"int\", \"class\": \"int\", \"text\": \"" #n "\"}"
#define LIST(items) "{\"type\": \"list\", \"items\": [" items "]}"

static void only_what_every_run_shows_is_asserted(void **state)
{
    (void)state;
    assert_text_take(steady_checks(INT(3153600000), INT(3153600000)),
                     "assert result == 3153600000\n");
    assert_text_take(steady_checks(INT(1), INT(2)), "assert isinstance(result, int)\n");
    assert_text_take(steady_checks(INT(1), LIST(INT(1))), "");
    assert_text_take(steady_checks(LIST(INT(1) "," INT(7)), LIST(INT(2) "," INT(7))),
                     "assert len(result) == 2\nassert isinstance(result[0], int)\n"
                     "assert result[1] == 7\n");
}

static enum tn_check_outcome outcome_of(const char *first, const char *second)
{
    const char *words[] = {first, second};
    cJSON *runs[2];
    for (size_t i = 0; i < 2; i++) {
        runs[i] = cJSON_CreateObject();
        cJSON_AddItemToArray(tn_json_set_array(runs[i], "outcomes"), cJSON_CreateString(words[i]));
    }
    enum tn_check_outcome outcome = tn_check_outcome((const cJSON *const *)runs, 2, 0);
    cJSON_Delete(runs[0]);
    cJSON_Delete(runs[1]);
    return outcome;
}

static void a_check_ends_in_one_of_four_ways(void **state)
{
    (void)state;
    assert_int_equal(outcome_of("held", "held"), TN_CHECK_HELD);
    assert_int_equal(outcome_of("broken", "broken"), TN_CHECK_BROKEN);
    assert_int_equal(outcome_of("inapplicable", "inapplicable"), TN_CHECK_INAPPLICABLE);
    assert_int_equal(outcome_of("held", "broken"), TN_CHECK_UNSTABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float_of_any_size_is_held_to_its_precision),
        cmocka_unit_test(a_tiny_float_gets_no_absolute_tolerance),
        cmocka_unit_test(only_what_every_run_shows_is_asserted),
        cmocka_unit_test(a_check_ends_in_one_of_four_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
