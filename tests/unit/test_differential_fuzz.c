/* Inputs, their way to a worker and back, and the counting of what comes back. */
#include "support.h"

#include "base/hash.h"
#include "differential/exchange.h"
#include "differential/fuzz/tally.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

static struct tn_catalogue *catalogue;

static const struct tn_operation *operation(const char *name)
{
    return tn_catalogue_find(catalogue, name);
}

static void check_inside(const struct tn_operation *of, const struct tn_inputs *inputs)
{
    for (size_t i = 0; i < of->argument_count; i++) {
        const struct tn_array *array = &inputs->arrays[i];
        for (size_t at = 0; of->arguments[i].structure == TN_STRUCTURE_ANY && at < array->count;
             at++) {
            double value = tn_array_get(array, at),
                   normal = tn_dtype_info(array->dtype)->min_normal;
            if (!tn_domain_has(&of->arguments[i].domain, value) ||
                (value != 0 && fabs(value) < normal))
                fail_msg("%s: %s is %g in %s", of->name, of->arguments[i].name, value,
                         tn_dtype_name(array->dtype));
        }
    }
}

static void default_styles_stay_inside_every_domain(void **state)
{
    (void)state;
    struct tn_rng rng = {1};
    for (size_t i = 0; i < tn_catalogue_count(catalogue); i++) {
        const struct tn_operation *of = tn_catalogue_at(catalogue, i);
        for (int dtype = 0; dtype < TN_DTYPE_COUNT; dtype++) {
            for (int style = 0; (of->dtypes & TN_DTYPE_BIT(dtype)) && style <= TN_VALUES_LANDMARKS;
                 style++) {
                struct tn_input_plan plan;
                struct tn_inputs inputs;
                tn_input_plan_draw(&plan, of, dtype, true, &rng);
                tn_inputs_draw(&inputs, &plan, style, &rng);
                check_inside(of, &inputs);
                tn_inputs_release(&inputs);
            }
        }
    }
}

static size_t count_between(const char *name, enum tn_dtype dtype, enum tn_value_style style,
                            double low, double high)
{
    struct tn_rng rng = {2};
    struct tn_input_plan plan;
    struct tn_inputs inputs;
    tn_input_plan_long(&plan, operation(name), dtype, 4000);
    tn_inputs_draw(&inputs, &plan, style, &rng);
    size_t count = 0;
    for (size_t i = 0; i < inputs.arrays[0].count; i++) {
        double value = tn_array_get(inputs.arrays, i);
        count += isnan(low) ? isnan(value) != 0 : value >= low && value <= high;
    }
    tn_inputs_release(&inputs);
    return count;
}

static void each_style_reaches_its_values(void **state)
{
    (void)state;
    assert_int_equal(count_between("sin", TN_FLOAT32, TN_VALUES_ORDINARY, -3, 3), 4000);
    assert_true(count_between("sin", TN_FLOAT64, TN_VALUES_WIDE, 1e280, INFINITY) > 0);
    assert_true(count_between("sin", TN_FLOAT64, TN_VALUES_WIDE, -1e-280, -1e-307) > 0);
    assert_true(count_between("sin", TN_FLOAT32, TN_VALUES_LANDMARKS, 88.73, 91) >
                0); /* exp overflows */
    assert_true(count_between("atanh", TN_FLOAT32, TN_VALUES_WIDE, 0.99999, 1) > 0);
    assert_true(count_between("abs", TN_INT32, TN_VALUES_LANDMARKS, INT32_MIN, INT32_MIN) > 0);
    assert_true(count_between("sin", TN_FLOAT32, TN_VALUES_EDGE, 1e-45, 1e-38) > 0);
    assert_true(count_between("sin", TN_FLOAT16, TN_VALUES_NONFINITE, NAN, NAN) > 0);
}

static void matrices_get_their_structure(void **state)
{
    (void)state;
    struct tn_rng rng = {3};
    struct tn_input_plan plan;
    struct tn_inputs inputs;
    tn_input_plan_usual(&plan, operation("cholesky"), TN_FLOAT64);
    tn_inputs_draw(&inputs, &plan, TN_VALUES_ORDINARY, &rng);
    const double *a = inputs.arrays[0].data;
    for (size_t row = 0; row < 4; row++) {
        double others = 0;
        for (size_t column = 0; column < 4; column++) {
            assert_true(a[4 * row + column] == a[4 * column + row]);
            others += row == column ? 0 : fabs(a[4 * row + column]);
        }
        assert_true(a[5 * row] > others);
    }
    tn_inputs_release(&inputs);
}

static uint64_t digest_of_rounds(uint64_t seed, double seconds, unsigned *dtypes)
{
    struct tn_schedule schedule = {operation("hypot"), seed};
    struct tn_round round;
    uint64_t digest = 0;
    tn_schedule_begin(&schedule, ~TN_DTYPE_BIT(TN_BFLOAT16));
    for (int i = 0; i < 12 && tn_schedule_next(&schedule, SIZE_MAX, &round); i++) {
        const struct tn_array *last = &round.cases[round.count - 1].arrays[1];
        digest = tn_hash_mix(digest, tn_hash_bytes(last->data, tn_array_bytes(last)));
        *dtypes |= TN_DTYPE_BIT(round.plan.dtype);
        tn_schedule_done(&schedule, &round, seconds * i, true);
    }
    return digest;
}

static void counted_rounds_depend_on_the_seed_alone(void **state)
{
    (void)state;
    unsigned dtypes = 0;
    assert_int_equal(digest_of_rounds(7, 0, &dtypes), digest_of_rounds(7, 3, &dtypes));
    assert_int_not_equal(digest_of_rounds(7, 0, &dtypes), digest_of_rounds(8, 0, &dtypes));
    assert_int_equal(dtypes, TN_DTYPES_FLOAT & ~TN_DTYPE_BIT(TN_BFLOAT16));
}

static size_t take(struct tn_shared_memory *exchange, const char *runs, struct tn_answer *answers)
{
    char *quoted = tn_replace(runs, "'", "\""), *text = tn_format("{\"runs\": [%s]}", quoted);
    cJSON *reply = parse_json(text);
    for (size_t i = 0; i < 3; i++)
        tn_answer_release(&answers[i]);
    size_t count = tn_shared_memory_take(exchange, reply, answers, 3);
    cJSON_Delete(reply);
    free(text);
    free(quoted);
    return count;
}

static void a_workers_reply_is_not_trusted(void **state)
{
    struct tn_err err;
    struct tn_shared_memory *exchange;
    struct tn_answer answers[3] = {0};
    assert_ok(tn_shared_memory_open(*state, &exchange, &err), &err);
    cJSON *request = cJSON_CreateObject();
    tn_shared_memory_put(exchange, NULL, 0, 0, request);
    assert_int_equal(tn_shared_memory_case_in_hand(exchange), SIZE_MAX);
    const uint32_t payload_nan = 0x7fc12345;
    int fd = open("arrays", O_RDWR);
    assert_int_equal(pwrite(fd, &payload_nan, 4, tn_json_int(request, "outputs_at", 0)), 4);

    assert_int_equal(take(exchange,
                          "{'count': 1, 'error': 'no'}, {'count': 99, 'outputs': [{'dtype': "
                          "'float32', 'shape': []}]}",
                          answers),
                     3);
    assert_string_equal(answers[0].message, "no");
    assert_memory_equal(answers[1].outputs->data, &payload_nan, 4);
    assert_int_equal(take(exchange,
                          "{'count': 1, 'outputs': [{'dtype': 'float64', 'shape': [4000, 4000]}]}",
                          answers),
                     0);
    assert_int_equal(take(exchange,
                          "{'count': 1, 'outputs': [{'dtype': 'int8', 'shape': [1e300, 0, -1]}]}",
                          answers),
                     1);
    assert_int_equal(answers[0].kind, TN_ANSWER_RAISED);
    assert_int_equal(ftruncate(fd, 0), 0);
    assert_int_equal(
        take(exchange, "{'count': 1, 'outputs': [{'dtype': 'int8', 'shape': [9]}]}", answers), 1);
    take(exchange, "", answers);
    close(fd);
    cJSON_Delete(request);
    tn_shared_memory_close(exchange);
}

static struct tn_answer value(double number)
{
    struct tn_answer answer = {TN_ANSWER_VALUE, TN_NEW(struct tn_array), 1};
    tn_array_init_vector(answer.outputs, TN_FLOAT64, 2);
    tn_array_set(answer.outputs, 1, number);
    return answer;
}

static void one_error_does_not_hide_a_difference(void **state)
{
    (void)state;
    enum { CASES = 4 };
    struct tn_library libraries[] = {{"a"}, {"b"}, {"c"}};
    struct tn_answer raised = {TN_ANSWER_RAISED, .message = "ValueError"};
    /* The first case is as close as float32 inputs allow, and the last differs only relatively. */
    struct tn_answer answers[3][CASES] = {{value(1), raised, raised, value(1e-9)},
                                          {value(1.0001), value(2), value(3), value(1e-9)},
                                          {value(1), value(2), value(4), value(2e-9)}};
    struct tn_group group = {"sin/elementwise/1", "sin", operation("sin")};
    struct tn_schedule schedule = {group.operation};
    struct tn_round round;
    struct tn_batch batches[3];
    tn_schedule_begin(&schedule, TN_DTYPE_BIT(TN_FLOAT32));
    assert_true(tn_schedule_next(&schedule, CASES, &round));
    for (size_t i = 0; i < 3; i++)
        TN_PUSH(&group.members,
                (struct tn_member){{&libraries[i], group.operation, "api"}, .ran = true});
    for (size_t i = 0; i < 3; i++)
        batches[i] =
            (struct tn_batch){{&group.members.items[i].adapter}, round.cases, CASES, answers[i]};
    struct tn_tally tally = {&group};
    tn_tally_round(&tally, &round, batches);
    cJSON *line = tn_tally_finish(&tally), *bad = tn_json_get(line, "first_bad");
    assert_text_take(tn_json_text(tn_json_get(line, "counts")),
                     "{\"PASS\":1,\"DIFF\":2,\"ERROR\":1,\"SKIP\":0}");
    assert_text_take(tn_json_text(tn_json_get(line, "key")), "[\"sin\",\"elementwise\",1]");
    assert_string_equal(tn_json_str(bad, "state", ""), "DIFF");
    assert_string_equal(tn_json_str(tn_json_get(bad, "errors"), "a", ""), "api: ValueError");
    assert_int_equal(tn_json_int(tn_json_get(bad, "data"), "element", 0), 1);
    cJSON_Delete(line);
    for (size_t i = 0; i < (size_t)3 * CASES; i++)
        if (answers[i / CASES][i % CASES].outputs)
            tn_answer_release(&answers[i / CASES][i % CASES]);
    tn_schedule_done(&schedule, &round, 0, true);
    TN_VEC_RELEASE(&group.members);
}

int main(void)
{
    struct tn_err err;
    if (tn_catalogue_load(NULL, &catalogue, &err) != TN_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_styles_stay_inside_every_domain),
        cmocka_unit_test(each_style_reaches_its_values),
        cmocka_unit_test(matrices_get_their_structure),
        cmocka_unit_test(counted_rounds_depend_on_the_seed_alone),
        scratch_test(a_workers_reply_is_not_trusted),
        cmocka_unit_test(one_error_does_not_hide_a_difference),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tn_catalogue_free(catalogue);
    return failed;
}
