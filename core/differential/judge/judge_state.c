#include "differential/judge/judge_state.h"

#include "base/text.h"

/* Not a multiple of any vector width, so that a loop's tail runs too. */
enum { PACK_LENGTH = 259 };

void tn_judge_state_open(struct tn_judge_state *judging, const struct tn_group *group,
                         uint64_t seed)
{
    tn_judge_state_close(judging);
    judging->group = group;
    judging->operation = group->operation;
    judging->seed = seed;
    judging->findings = cJSON_CreateObject();
    TN_EACH (const struct tn_member, member, &group->members) {
        if (member->ran && tn_runner_python(judging->runner, member->adapter.library))
            TN_PUSH(&judging->members, member);
    }
}

void tn_judge_state_close(struct tn_judge_state *judging)
{
    TN_EACH (struct tn_casualty, it, &judging->casualties) {
        tn_inputs_release(&it->inputs);
        free(it->message);
    }
    TN_EACH (struct tn_exact *, it, &judging->references) {
        tn_array_release(&(*it)->value);
        free(*it);
    }
    TN_EACH (struct tn_adapter *, it, &judging->adapters) {
        tn_adapter_release(*it);
        free(*it);
    }
    TN_VEC_RELEASE(&judging->adapters);
    tn_strvec_release(&judging->texts);
    TN_VEC_RELEASE(&judging->members);
    TN_VEC_RELEASE(&judging->casualties);
    TN_VEC_RELEASE(&judging->fits);
    TN_VEC_RELEASE(&judging->references);
    tn_set_release(&judging->controls);
    cJSON_Delete(judging->findings);
    tn_referee_forget(judging->referee);
    *judging = (struct tn_judge_state){judging->runner, judging->referee, judging->host,
                                       judging->used_forms};
}

struct tn_operation tn_operation_for_forms(const struct tn_operation *operation)
{
    struct tn_operation whole = *operation;
    whole.normwise |= operation->form != TN_FORM_ELEMENTWISE;
    whole.form = TN_FORM_WHOLE;
    whole.formulas.len = 0;
    whole.property = NULL;
    whole.accumulates = whole.exact = false;
    return whole;
}

bool tn_judge_state_late(const struct tn_judge_state *judging)
{
    return judging->seconds > 0 && tn_host_now(judging->host) - judging->started > judging->seconds;
}

bool tn_judge_state_overdue(const struct tn_judge_state *judging)
{
    /* The constant is for a library's first derivative or compilation, which loads much code. */
    return judging->seconds > 0 &&
           tn_host_now(judging->host) - judging->started > 4 * judging->seconds + 15;
}

double tn_judge_state_allowance(const struct tn_judge_state *judging)
{
    return judging->seconds > 0 ? TN_MAX(judging->seconds, 1.5) : 0;
}

static bool is_casualty(const struct tn_judge_state *judging, const struct tn_api_call *call)
{
    TN_EACH (const struct tn_casualty, it, &judging->casualties) {
        if (it->call.adapter == call->adapter && it->call.mode == call->mode &&
            it->call.form == call->form)
            return true;
    }
    return false;
}

bool tn_judge_state_can_call(const struct tn_judge_state *judging, const struct tn_api_call *call,
                             enum tn_dtype dtype)
{
    return (call->adapter->library->dtypes & TN_DTYPE_BIT(dtype)) && tn_api_call_possible(call) &&
           !is_casualty(judging, call);
}

void tn_judge_state_note_casualty(struct tn_judge_state *judging, const struct tn_api_call *call,
                                  const struct tn_inputs *inputs, const struct tn_answer *answer)
{
    if ((answer->kind != TN_ANSWER_CRASH && answer->kind != TN_ANSWER_HANG) ||
        is_casualty(judging, call))
        return;
    struct tn_casualty casualty = {*call, .kind = answer->kind};
    casualty.message = tn_strdup(answer->message);
    tn_inputs_copy(&casualty.inputs, inputs);
    TN_PUSH(&judging->casualties, casualty);
}

struct tn_array tn_result_of(const struct tn_answer *answer, size_t length, size_t element)
{
    struct tn_array result = {0};
    if (answer->kind != TN_ANSWER_VALUE || answer->output_count == 0)
        return result;
    size_t count = 0;
    for (size_t i = 0; i < answer->output_count; i++) {
        if (length && answer->outputs[i].count != length)
            return result;
        count += length ? 1 : answer->outputs[i].count;
    }
    tn_array_init_vector(&result, answer->outputs[0].dtype, count);
    size_t next = 0;
    for (size_t i = 0; i < answer->output_count; i++) {
        const struct tn_array *output = &answer->outputs[i];
        for (size_t at = length ? element : 0; at < (length ? element + 1 : output->count); at++) {
            if (output->dtype == result.dtype)
                tn_array_move(&result, next++, output, at);
            else
                tn_array_set_complex(&result, next++, tn_array_get(output, at),
                                     tn_array_get_imag(output, at));
        }
    }
    return result;
}

void tn_results_free(struct tn_array *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tn_array_release(&results[i]);
    free(results);
}

static bool is_scalar(const struct tn_operation *operation, size_t argument)
{
    return tn_equal(operation->arguments[argument].shape, "");
}

/* Goes round the points until the arrays are full. */
static struct tn_inputs pack(const struct tn_operation *operation, const struct tn_inputs *points,
                             size_t count, size_t length)
{
    struct tn_inputs packed = {0};
    for (size_t a = 0; a < operation->argument_count; a++) {
        struct tn_array *array = &packed.arrays[a];
        tn_array_init(array, points->arrays[a].dtype, !is_scalar(operation, a), &length);
        for (size_t i = 0; i < array->count; i++)
            tn_array_move(array, i, &points[i % count].arrays[a], 0);
    }
    return packed;
}

struct tn_inputs tn_point_repeat(const struct tn_operation *operation,
                                 const struct tn_inputs *point, size_t length)
{
    return pack(operation, point, 1, length);
}

static bool share_a_pack(const struct tn_operation *operation, const struct tn_inputs *a,
                         const struct tn_inputs *b)
{
    for (size_t i = 0; i < operation->argument_count; i++) {
        if (is_scalar(operation, i) &&
            tn_array_get(&a->arrays[i], 0) != tn_array_get(&b->arrays[i], 0))
            return false;
    }
    return true;
}

/* The cases that carry some points; case i has those from firsts[i] up to firsts[i + 1]. */
struct shipment {
    bool packed;
    struct tn_inputs *cases;
    size_t *firsts;
    size_t count;
};

static struct shipment ship(const struct tn_operation *operation, const struct tn_inputs *points,
                            size_t count)
{
    struct shipment shipment = {operation->form == TN_FORM_ELEMENTWISE,
                                tn_alloc(count, sizeof(*points)),
                                tn_alloc(count + 1, sizeof(size_t))};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (shipment.packed && end < count && end - first < PACK_LENGTH &&
               share_a_pack(operation, &points[first], &points[end]))
            end++;
        shipment.cases[shipment.count] =
            shipment.packed ? pack(operation, &points[first], end - first, PACK_LENGTH)
                            : points[first];
        shipment.firsts[++shipment.count] = end;
    }
    return shipment;
}

tn_rc tn_judge_state_run(struct tn_judge_state *judging, const struct tn_api_call *calls,
                         size_t call_count, const struct tn_inputs *points, size_t count,
                         struct tn_array *results, struct tn_err *err)
{
    memset(results, 0, count * call_count * sizeof(*results));
    if (count == 0 || call_count == 0)
        return TN_OK;
    struct shipment shipment = ship(judging->operation, points, count);
    struct tn_batch *batches = tn_alloc(call_count, sizeof(*batches));
    struct tn_answer *answers = tn_alloc(call_count * shipment.count, sizeof(*answers));
    enum tn_dtype dtype = tn_arguments_dtype(judging->operation, points->arrays);
    size_t batch_count = 0;
    for (size_t c = 0; c < call_count; c++) {
        if (tn_judge_state_can_call(judging, &calls[c], dtype))
            batches[batch_count++] =
                (struct tn_batch){.call = calls[c],
                                  .cases = shipment.cases,
                                  .count = shipment.count,
                                  .answers = answers + c * shipment.count,
                                  .patience = tn_judge_state_allowance(judging)};
    }
    tn_rc rc = tn_runner_run(judging->runner, batches, batch_count, err);
    for (size_t i = 0; i < call_count * shipment.count; i++) {
        size_t c = i / shipment.count;
        size_t k = i % shipment.count;
        tn_judge_state_note_casualty(judging, &calls[c], &shipment.cases[k], &answers[i]);
        for (size_t p = shipment.firsts[k]; p < shipment.firsts[k + 1]; p++)
            results[p * call_count + c] = tn_result_of(
                &answers[i], shipment.packed ? PACK_LENGTH : 0, p - shipment.firsts[k]);
        tn_answer_release(&answers[i]);
    }
    for (size_t k = 0; shipment.packed && k < shipment.count; k++)
        tn_inputs_release(&shipment.cases[k]);
    free(shipment.cases);
    free(shipment.firsts);
    free(answers);
    free(batches);
    return rc;
}
