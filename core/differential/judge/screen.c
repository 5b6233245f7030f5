#include "differential/judge/screen.h"

#include "oracle/compare.h"

#include <math.h>

enum { MAX_DOUBTS = 12 /* of one API in one case */ };

/* The call that gives wider values, from the first API that agreed with the others in matching. */
static bool choose_reference(const struct tn_judge_state *judging, enum tn_dtype dtype,
                             struct tn_api_call *call)
{
    bool widest = dtype == TN_FLOAT64;
    TN_EACH (const struct tn_member *const, member, &judging->members) {
        const struct tn_call_form *wide = &(*member)->adapter.library->forms.wide;
        *call = (struct tn_api_call){&(*member)->adapter, .form = widest ? wide : NULL};
        if ((*member)->status == TN_GROUP_PASS && (!widest || wide->run) &&
            tn_judge_state_can_call(judging, call, TN_FLOAT64))
            return true;
    }
    return false;
}

static bool is_whole_at(const struct tn_operation *operation, const struct tn_inputs *inputs,
                        size_t element)
{
    bool whole = true;
    for (size_t a = 0; whole && a < operation->argument_count; a++) {
        double value = tn_array_get(&inputs->arrays[a], element % inputs->arrays[a].count);
        whole = value == trunc(value) && fabs(value) <= TN_ORDINARY_SIZE;
    }
    return whole;
}

struct screening {
    const struct tn_operation *operation;
    tn_screen_doubt *doubt;
    void *context;
};

static void screen_output(const struct screening *screening, const struct tn_inputs *inputs,
                          size_t index, const struct tn_array *got, const struct tn_array *wide,
                          const struct tn_array *rounded)
{
    struct tn_tolerance tolerance = tn_tolerance_for(got, rounded, false);
    size_t step = 1 + got->count / MAX_DOUBTS / 4;
    for (size_t at = 0, doubts = 0; doubts < MAX_DOUBTS; at += step, doubts++) {
        at = tn_compare_next(got, rounded, at, tolerance);
        if (at >= got->count)
            break;
        screening->doubt(screening->context, index, at, false);
    }
    for (size_t at = 0; screening->operation->exact && at < got->count; at++) {
        double right = tn_array_get(wide, at);
        if (tn_array_get(got, at) != right && tn_array_get(rounded, at) == right &&
            is_whole_at(screening->operation, inputs, at)) {
            screening->doubt(screening->context, index, at, true);
            break;
        }
    }
}

static uint64_t screen_case(const struct screening *screening, const struct tn_batch *batches,
                            size_t count, size_t index, const struct tn_answer *reference)
{
    if (reference->output_count != 1 || reference->outputs->dtype != TN_FLOAT64)
        return 0;
    const struct tn_inputs *inputs = &batches->cases[index];
    struct tn_array rounded;
    tn_array_convert(&rounded, reference->outputs,
                     tn_arguments_dtype(screening->operation, inputs->arrays));
    uint64_t values = 0;
    for (const struct tn_batch *batch = batches; batch < batches + count; batch++) {
        const struct tn_answer *answer = &batch->answers[index];
        if (answer->output_count == 1 && answer->outputs->count == rounded.count) {
            screen_output(screening, inputs, index, answer->outputs, reference->outputs, &rounded);
            values = rounded.count;
        }
    }
    tn_array_release(&rounded);
    return values;
}

tn_rc tn_screen_batches(struct tn_judge_state *judging, const struct tn_batch *batches,
                        size_t count, tn_screen_doubt *doubt, void *context, uint64_t *values,
                        struct tn_err *err)
{
    const struct tn_operation *operation = judging->operation;
    if (count == 0 || operation->form != TN_FORM_ELEMENTWISE || !operation->formulas.len)
        return TN_OK;
    enum tn_dtype dtype = tn_arguments_dtype(operation, batches->cases->arrays);
    struct tn_batch wide = {.count = batches->count, .patience = batches->patience};
    if (!(TN_DTYPE_BIT(dtype) & TN_DTYPES_FLOAT) || !choose_reference(judging, dtype, &wide.call))
        return TN_OK;
    memcpy((void *)wide.call.options, (const void *)batches->call.options,
           sizeof wide.call.options);
    struct tn_inputs *cases = tn_alloc(wide.count, sizeof *cases);
    for (size_t i = 0; i < wide.count; i++)
        for (size_t a = 0; a < operation->argument_count; a++) {
            const struct tn_array *from = &batches->cases[i].arrays[a];
            tn_array_convert(&cases[i].arrays[a], from,
                             operation->arguments[a].fixed_dtype ? from->dtype : TN_FLOAT64);
        }
    wide.cases = cases;
    wide.answers = tn_alloc(wide.count, sizeof *wide.answers);
    tn_rc rc = tn_runner_run(judging->runner, &wide, 1, err);
    struct screening screening = {operation, doubt, context};
    for (size_t i = 0; i < wide.count; i++) {
        tn_judge_state_note_casualty(judging, &wide.call, &cases[i], &wide.answers[i]);
        *values += screen_case(&screening, batches, count, i, &wide.answers[i]);
        tn_answer_release(&wide.answers[i]);
        tn_inputs_release(&cases[i]);
    }
    free(wide.answers);
    free(cases);
    return rc;
}
