/* Which differences between two runs count, and how they are shown. */
#include "support.h"

#include "compare/edit.h"
#include "compare/rounding.h"

#include <math.h>

struct runs {
    struct tn_records_of records;
    TN_VEC(cJSON *) owned;
    const char *inputs;
};

static void set_value(struct runs *runs, size_t run, const char *value)
{
    char *text = tn_format("{\"inputs\": {%s}, \"seen\": {\"result\": %s}}", runs->inputs, value);
    TN_PUSH(&runs->owned, parse_json(text));
    runs->records.at[run] = runs->owned.items[runs->owned.len - 1];
    runs->records.repeats += run >= TN_RUN_AGAIN;
    free(text);
}

static void set_number(struct runs *runs, size_t run, double number)
{
    char *value = tn_format("{\"type\": \"float\", \"numbers\": "
                            "{\"dtype\": \"float64\", \"shape\": [], \"value\": [\"%.17g\"]}}",
                            number);
    set_value(runs, run, value);
    free(value);
}

static struct runs pair_of(const char *inputs, double old, double new)
{
    struct runs runs = {.inputs = inputs};
    set_number(&runs, TN_RUN_OLD, old);
    set_number(&runs, TN_RUN_NEW, new);
    return runs;
}

static struct runs nudged(struct runs runs, double old, double new)
{
    set_number(&runs, TN_RUN_NUDGED, old);
    set_number(&runs, TN_RUN_NUDGED + 1, new);
    return runs;
}

static struct runs with(struct runs runs, size_t run, double number)
{
    set_number(&runs, run, number);
    return runs;
}

/* `check` may be NULL. */
static bool differs_take(struct runs runs, bool is_reference, char **check)
{
    struct tn_difference difference;
    bool found = tn_difference_find(&runs.records, is_reference, &difference);
    if (check)
        *check = tn_strdup(difference.check);
    tn_difference_release(&difference);
    TN_EACH (cJSON *, record, &runs.owned)
        cJSON_Delete(*record);
    TN_VEC_RELEASE(&runs.owned);
    return found;
}

static bool changed(struct runs runs)
{
    return differs_take(runs, false, NULL);
}

static const char DOUBLES[] = "\"scale\": 1";
static const char SINGLES[] = "\"scale\": 1, \"dtypes\": [\"float32\"]";

static void the_coarsest_input_sets_the_room(void **state)
{
    (void)state;
    assert_false(changed(pair_of(DOUBLES, 1, 1 + 1e-12)));
    assert_true(changed(pair_of(DOUBLES, 1, 1 + 1e-6)));
    assert_false(changed(pair_of(SINGLES, 1, 1 + 1e-6)));
    assert_true(changed(pair_of(SINGLES, 1, 1.001)));
    assert_false(changed(pair_of(DOUBLES, 0, 1e-16)));
    assert_true(changed(pair_of("\"scale\": 1e-16", 0, 1e-16)));
}

static void conditioning_excuses_noise_but_no_step(void **state)
{
    (void)state;
    assert_false(changed(nudged(pair_of(DOUBLES, 5, 5.001), 5.002, 4.999)));
    assert_true(changed(nudged(pair_of(DOUBLES, 5, 5.001), 5, 5.001)));
    assert_true(changed(nudged(pair_of(DOUBLES, 1, 0), 0, 0)));
}

static void a_more_accurate_result_is_no_change(void **state)
{
    (void)state;
    assert_false(changed(with(pair_of(SINGLES, 1.01, 1), TN_RUN_WIDE, 1)));
    assert_true(changed(with(pair_of(SINGLES, 1, 1.01), TN_RUN_WIDE, 1)));
}

static void what_the_old_side_does_not_repeat_is_no_change(void **state)
{
    (void)state;
    assert_false(changed(with(pair_of(DOUBLES, 1, 2), TN_RUN_AGAIN, 3)));
    assert_true(changed(with(pair_of(DOUBLES, 1, 2), TN_RUN_AGAIN, 1)));
}

static void a_rewrite_may_mend_an_overflow_but_not_swallow_a_nan(void **state)
{
    (void)state;
    assert_true(changed(pair_of(DOUBLES, INFINITY, 1)));
    assert_false(differs_take(pair_of(DOUBLES, INFINITY, 1), true, NULL));
    assert_true(differs_take(pair_of("\"finite\": false", NAN, 1), true, NULL));
    assert_false(differs_take(pair_of("\"finite\": false", 1, NAN), true, NULL));
}

static void an_equal_value_of_another_type_is_checked_by_its_type(void **state)
{
    (void)state;
    struct runs runs = {.inputs = ""};
    char *check = NULL;
    set_value(&runs, TN_RUN_OLD, "{\"type\": \"int\", \"text\": \"1\"}");
    set_number(&runs, TN_RUN_NEW, 1);
    assert_true(differs_take(runs, false, &check));
    assert_string_equal(check, "assert result == 1\nassert type(result).__name__ == 'int'\n");
    free(check);
}

static void a_float_in_a_text_may_be_rounded_too(void **state)
{
    (void)state;
    assert_true(tn_texts_agree("total: 0.30000000000000004 kg", "total: 0.3 kg"));
    assert_false(tn_texts_agree("total: 0.30000000000000004 kg", "total: 0.3 g"));
    assert_false(tn_texts_agree("0.30", "0.3"));
    assert_false(tn_texts_agree("10000000000000001", "10000000000000002"));
    assert_false(tn_texts_agree("12", "123"));
}

static void special_methods_are_public(void **state)
{
    (void)state;
    assert_true(tn_name_is_public("shop.Cart.__len__"));
    assert_false(tn_name_is_public("shop._impl.total"));
    assert_false(tn_name_is_public("shop.Cart.__secret"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_coarsest_input_sets_the_room),
        cmocka_unit_test(conditioning_excuses_noise_but_no_step),
        cmocka_unit_test(a_more_accurate_result_is_no_change),
        cmocka_unit_test(what_the_old_side_does_not_repeat_is_no_change),
        cmocka_unit_test(a_rewrite_may_mend_an_overflow_but_not_swallow_a_nan),
        cmocka_unit_test(an_equal_value_of_another_type_is_checked_by_its_type),
        cmocka_unit_test(a_float_in_a_text_may_be_rounded_too),
        cmocka_unit_test(special_methods_are_public),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
