#include "differential/judge/profile.h"

#include "base/text.h"

#include <math.h>

enum { STEPS = 24, BISECTIONS = 3, PARTS = 4, MAX_SAMPLES = STEPS + 1 + BISECTIONS * PARTS };
#define REFEREE_SECONDS 0.03
#define LEAST_EXPONENT (-30.0) /* of the inputs that are tried near 0 */

/* One API in two versions, or on two devices. */
static bool are_twins(const struct tn_adapter *a, const struct tn_adapter *b)
{
    return a->library != b->library && tn_equal(a->api, b->api);
}

tn_rc tn_profile_add_survivors(cJSON *finding, const struct tn_witness *witness, struct tn_err *err)
{
    struct tn_judge_state *judging = witness->standard.judging;
    TN_EACH (const struct tn_member *, member, &judging->members) {
        struct tn_api_call call = witness->standard.call;
        struct tn_answer answer;
        if (!are_twins(&(*member)->adapter, call.adapter))
            continue;
        call.adapter = &(*member)->adapter;
        TN_TRY(tn_runner_call(judging->runner, &call, witness->point, &answer, err));
        struct tn_array result = tn_result_of(&answer, 0, 0);
        tn_record_add_output(finding, &call, &result,
                             answer.kind < TN_ANSWER_CRASH ? "right" : "differs");
        tn_array_release(&result);
        tn_answer_release(&answer);
    }
    return TN_OK;
}

tn_rc tn_profile_add_others(cJSON *finding, const struct tn_witness *witness, struct tn_err *err)
{
    struct tn_judge_state *judging = witness->standard.judging;
    struct tn_standard standard = witness->standard;
    struct tn_hearing hearing = tn_standard_hearing(&standard, false);
    struct tn_exact exact = {TN_EXACT_VALUE, *witness->ruling.exact};
    size_t count = 0;
    struct tn_api_call *calls = tn_alloc(judging->members.len, sizeof(*calls));
    struct tn_array *results = tn_alloc(judging->members.len, sizeof(*results));
    TN_EACH (const struct tn_member *, member, &judging->members) {
        struct tn_api_call call = standard.call;
        call.adapter = &(*member)->adapter;
        bool twin = are_twins(call.adapter, standard.call.adapter);
        if (call.mode == TN_MODE_COMPILED && !twin)
            call.mode = TN_MODE_EAGER;
        if (twin || (!call.form &&
                     (call.adapter != standard.call.adapter || call.mode != standard.call.mode)))
            calls[count++] = call;
    }
    tn_rc rc = tn_judge_state_run(judging, calls, count, witness->point, 1, results, err);
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        struct tn_ruling ruling;
        if (!results[i].count)
            continue;
        tn_rule_at_a_glance(&hearing, witness->point->arrays, &results[i], &exact, &ruling);
        bool right = ruling.verdict == TN_VERDICT_TOLERANCE || tn_equal(ruling.cause, "underflow");
        tn_record_add_output(finding, &calls[i], &results[i], right ? "right" : "differs");
    }
    tn_results_free(results, count);
    free(calls);
    return rc;
}

struct sample {
    double exponent; /* the input is scaled by 2 to this power */
    double error;
    bool wrong;
};

struct curve {
    struct tn_standard standard;
    const struct tn_witness *witness;
    size_t argument; /* the one that is scaled */
    double value;    /* its number that is farthest from 1 */
    bool from_zero;  /* the witness has none but 0, so ones are scaled in their place */
    struct sample samples[MAX_SAMPLES];
    size_t count;
};

static bool choose_axis(struct curve *curve)
{
    const struct tn_operation *operation = curve->standard.judging->operation;
    double farthest = -2;
    for (size_t a = 0; a < operation->argument_count; a++) {
        const struct tn_array *array = &curve->witness->point->arrays[a];
        if (tn_dtype_is_exact(array->dtype) || tn_equal(operation->arguments[a].shape, ""))
            continue;
        for (size_t i = 0; i < array->count; i++) {
            double real = tn_array_get(array, i);
            double value = copysign(hypot(real, tn_array_get_imag(array, i)), real);
            double distance = value == 0 ? -1 : fabs(log2(fabs(value)));
            if (isfinite(value) && distance > farthest) {
                farthest = distance;
                curve->argument = a;
                curve->from_zero = value == 0;
                curve->value = value == 0 ? 1 : value;
            }
        }
    }
    return farthest >= -1;
}

static double scaled(double value, double exponent)
{
    return value * exp2(exponent / 2) * exp2(exponent / 2); /* 2^exponent itself may overflow */
}

static struct tn_inputs scaled_point(const struct curve *curve, double exponent)
{
    struct tn_inputs point;
    tn_inputs_copy(&point, curve->witness->point);
    struct tn_array *array = &point.arrays[curve->argument];
    bool whole = curve->standard.judging->operation->arguments[curve->argument].domain.whole;
    for (size_t i = 0; i < array->count; i++) {
        double real = scaled(curve->from_zero ? 1 : tn_array_get(array, i), exponent);
        tn_array_set_complex(array, i, whole ? round(real) : real,
                             scaled(tn_array_get_imag(array, i), exponent));
    }
    return point;
}

static int by_exponent(const void *a, const void *b)
{
    double gap = ((const struct sample *)a)->exponent - ((const struct sample *)b)->exponent;
    return (gap > 0) - (gap < 0);
}

/* Adds up to `count` samples, evenly spaced strictly between two exponents. */
static tn_rc measure(struct curve *curve, double from, double to, size_t count, struct tn_err *err)
{
    struct tn_judge_state *judging = curve->standard.judging;
    struct tn_inputs points[STEPS];
    const struct tn_exact *answers[STEPS];
    double exponents[STEPS];
    struct tn_array *results = tn_alloc(count, sizeof(*results));
    size_t valid = 0;
    for (size_t i = 0; i < count; i++) {
        exponents[valid] = from + (to - from) * (double)(i + 1) / (double)(count + 1);
        points[valid] = scaled_point(curve, exponents[valid]);
        if (tn_arguments_valid(judging->operation, points[valid].arrays))
            valid++;
        else
            tn_inputs_release(&points[valid]);
    }
    tn_rc rc = tn_judge_state_run(judging, &curve->standard.call, 1, points, valid, results, err);
    if (rc == TN_OK)
        rc = tn_standard_ask(&curve->standard, points, valid,
                             judging->seconds > 0 ? REFEREE_SECONDS : 0, 2, answers, err);
    struct tn_hearing hearing = tn_standard_hearing(&curve->standard, false);
    for (size_t i = 0; i < valid; i++) {
        struct tn_ruling ruling = {.verdict = TN_VERDICT_UNDECIDED};
        if (rc == TN_OK)
            tn_rule_at_a_glance(&hearing, points[i].arrays, &results[i], answers[i], &ruling);
        bool wrong = ruling.verdict == TN_VERDICT_DEFECT;
        if (wrong || (ruling.verdict == TN_VERDICT_TOLERANCE && isfinite(ruling.error.relative)))
            curve->samples[curve->count++] =
                (struct sample){exponents[i], ruling.error.relative, wrong};
        tn_inputs_release(&points[i]);
    }
    tn_results_free(results, count);
    tn_sort(curve->samples, curve->count, sizeof(*curve->samples), by_exponent);
    return rc;
}

/* The last wrong sample on the way from the witness in that direction, if a right one follows. */
static const struct sample *last_wrong(const struct curve *curve, int direction)
{
    ptrdiff_t at = 0;
    while (curve->samples[at].exponent < 0)
        at++;
    for (; at + direction >= 0 && at + direction < (ptrdiff_t)curve->count; at += direction) {
        if (!curve->samples[at + direction].wrong)
            return &curve->samples[at];
    }
    return NULL;
}

static void describe(cJSON *finding, const struct curve *curve, const struct sample *onset)
{
    const struct tn_operation *operation = curve->standard.judging->operation;
    cJSON *json = tn_json_set_object(finding, "curve");
    tn_json_set_str(json, "argument", operation->arguments[curve->argument].name);
    tn_json_set_double(json, "at", curve->from_zero ? 0 : curve->value);
    if (onset)
        tn_json_set_double(json, "onset", scaled(curve->value, onset->exponent));
    cJSON *inputs = tn_json_set_array(json, "inputs");
    cJSON *errors = tn_json_set_array(json, "errors");
    const struct sample *worst = curve->samples;
    for (const struct sample *it = curve->samples; it < curve->samples + curve->count; it++) {
        cJSON_AddItemToArray(inputs, cJSON_CreateNumber(scaled(curve->value, it->exponent)));
        cJSON_AddItemToArray(errors, cJSON_CreateNumber(it->error));
        worst = it->error > worst->error ? it : worst;
    }
    tn_json_set_double(json, "worst_input", scaled(curve->value, worst->exponent));
    tn_json_set_double(json, "worst_error", worst->error);
}

tn_rc tn_profile_add_curve(cJSON *finding, const struct tn_witness *witness, struct tn_err *err)
{
    struct curve curve = {witness->standard, witness};
    if (!choose_axis(&curve) || tn_judge_state_overdue(witness->standard.judging))
        return TN_OK;
    if (curve.from_zero) {
        TN_TRY(measure(&curve, LEAST_EXPONENT, 2, STEPS / 2, err));
        if (curve.count)
            describe(finding, &curve, NULL);
        return TN_OK;
    }
    curve.samples[curve.count++] = (struct sample){0, witness->ruling.error.relative, true};
    /* From the other side of 1 to some way past the witness. */
    double to_one = -log2(fabs(curve.value));
    double margin = 3 + fabs(to_one) / 4;
    bool elementwise = witness->standard.judging->operation->form == TN_FORM_ELEMENTWISE;
    TN_TRY(measure(&curve, fmin(to_one, 0) - margin, fmax(to_one, 0) + margin,
                   elementwise ? STEPS : STEPS / 2, err));
    int direction = to_one < 0 ? -1 : 1;
    for (int i = 0; i < BISECTIONS && last_wrong(&curve, direction); i++) {
        const struct sample *wrong = last_wrong(&curve, direction);
        TN_TRY(measure(&curve, wrong->exponent, wrong[direction].exponent, PARTS, err));
    }
    describe(finding, &curve, last_wrong(&curve, direction));
    return TN_OK;
}
