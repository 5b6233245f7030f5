#include "differential/judge/sample.h"

#include "base/hash.h"
#include "base/text.h"
#include "differential/judge/pursue.h"
#include "differential/judge/record.h"

#include <math.h>

/* Larger arrays take the referee too long. */
enum { MAX_JUDGED_ELEMENTS = 2048 };
#define SOUND_RESIDUAL 1e-6

/* The first output of the first call that gave one with that element. */
static const struct tn_array *lead_output(const struct tn_batch *batches, size_t count,
                                          size_t index, size_t element)
{
    for (size_t b = 0; b < count; b++) {
        const struct tn_answer *answer = &batches[b].answers[index];
        if (answer->kind == TN_ANSWER_VALUE && answer->output_count &&
            element < answer->outputs[0].count)
            return &answer->outputs[0];
    }
    return NULL;
}

static uint64_t kind_of(const struct tn_array *array, size_t index)
{
    double size = hypot(tn_array_get(array, index), tn_array_get_imag(array, index));
    if (!isfinite(size) || size == 0)
        return isnan(size) ? 1 : size == 0 ? 2 : 3;
    return size < tn_dtype_info(array->dtype)->min_normal ? 4 : size < 1e-4 ? 5 : 6 + (size > 1e4);
}

uint64_t tn_sample_likeness(const struct tn_operation *operation, const struct tn_batch *batches,
                            size_t count, size_t index, size_t element)
{
    const struct tn_array *lead = lead_output(batches, count, index, element);
    if (!lead)
        return 0;
    bool elementwise = operation->form == TN_FORM_ELEMENTWISE;
    const struct tn_array *arguments = batches->cases[index].arrays;
    uint64_t likeness = tn_hash_mix(tn_arguments_dtype(operation, arguments), batches->call.mode);
    for (const struct tn_array *it = arguments; it < arguments + operation->argument_count; it++) {
        if (it->count == 0 || it->count > (elementwise ? lead->count : MAX_JUDGED_ELEMENTS))
            return 0;
        size_t at = elementwise ? tn_array_broadcast_index(it, lead, element) : 0;
        likeness = tn_hash_mix(likeness, kind_of(it, at));
    }
    for (size_t i = 0; i < operation->option_count; i++)
        likeness = tn_hash_mix(
            likeness, tn_hash_text(batches->call.options[i] ? batches->call.options[i] : ""));
    for (size_t b = 0; b < count; b++) {
        const struct tn_array *own = lead_output(&batches[b], 1, index, element);
        bool apart = own && tn_element_error(own, element, lead, element).relative >
                                tn_defect_threshold(lead->dtype);
        likeness = tn_hash_mix(likeness, apart ? 1 + TN_MIN(kind_of(own, element), 4) : 0);
    }
    return likeness | 1;
}

struct tn_sample tn_sample_take(const struct tn_operation *operation,
                                const struct tn_batch *batches, size_t count, size_t index,
                                size_t element)
{
    const struct tn_array *lead = lead_output(batches, count, index, element);
    const struct tn_inputs *inputs = &batches->cases[index];
    bool elementwise = operation->form == TN_FORM_ELEMENTWISE;
    struct tn_sample sample = {.calls = tn_alloc(count, sizeof(*sample.calls)),
                               .results = tn_alloc(count, sizeof(*sample.results))};
    bool vectors = elementwise && inputs->arrays[0].rank == 1 && lead->count > 1;
    for (size_t a = 0; a < operation->argument_count; a++)
        vectors &= inputs->arrays[a].rank == 0 || tn_array_same_shape(&inputs->arrays[a], lead);
    if (!elementwise || vectors)
        tn_inputs_copy(vectors ? &sample.vectors : &sample.point, inputs);
    sample.element = element;
    for (size_t a = 0; elementwise && a < operation->argument_count; a++) {
        const struct tn_array *from = &inputs->arrays[a];
        tn_array_init(&sample.point.arrays[a], from->dtype,
                      !tn_equal(operation->arguments[a].shape, ""), &(size_t){1});
        tn_array_move(&sample.point.arrays[a], 0, from,
                      tn_array_broadcast_index(from, lead, element));
    }
    for (size_t b = 0; b < count; b++) {
        struct tn_array result =
            tn_result_of(&batches[b].answers[index], elementwise ? lead->count : 0, element);
        if (!result.data)
            continue;
        sample.calls[sample.count] = batches[b].call;
        sample.results[sample.count++] = result;
    }
    return sample;
}

void tn_sample_release(struct tn_sample *sample)
{
    tn_inputs_release(&sample->point);
    tn_inputs_release(&sample->vectors);
    tn_results_free(sample->results, sample->count);
    free(sample->calls);
}

/* A call of the largest camp; each library has one vote, and the earlier call wins a tie. */
static size_t find_majority(const struct tn_sample *sample, bool normwise)
{
    size_t best = 0;
    size_t most = 0;
    for (size_t i = 0; i < sample->count; i++) {
        struct tn_set voters = {0};
        for (size_t k = 0; k < sample->count; k++) {
            if (tn_arrays_agree(&sample->results[i], &sample->results[k], normwise))
                tn_set_add(&voters, (uintptr_t)sample->calls[k].adapter->library);
        }
        if (voters.len > most) {
            most = voters.len;
            best = i;
        }
        tn_set_release(&voters);
    }
    return best;
}

/* Whether a flat result satisfies the operation's property. Matrices are taken to be square. */
static tn_rc has_property(struct tn_standard *standard, const struct tn_inputs *point,
                          const struct tn_array *result, bool *holds, struct tn_err *err)
{
    const struct tn_operation *operation = standard->judging->operation;
    struct tn_array arrays[TN_MAX_ARGUMENTS + 1];
    memcpy(arrays, point->arrays, sizeof(point->arrays));
    struct tn_array *shaped = &arrays[operation->argument_count];
    *shaped = result->count == point->arrays[0].count ? point->arrays[0] : *result;
    shaped->dtype = result->dtype;
    shaped->data = result->data;
    *holds = false;
    for (size_t i = 0; i < result->count; i++) {
        if (!isfinite(tn_array_get(result, i)) || !isfinite(tn_array_get_imag(result, i)))
            return TN_OK;
    }
    struct tn_referee_question question = tn_standard_question(standard);
    question.formula = operation->property;
    question.with_result = true;
    const struct tn_exact *residual = NULL;
    TN_TRY(tn_referee_ask(standard->judging->referee, &question, &(const struct tn_array *){arrays},
                          1, &residual, err));
    *holds = residual->kind == TN_EXACT_VALUE &&
             fabs(tn_array_get(&residual->value, 0)) < SOUND_RESIDUAL;
    return TN_OK;
}

/* Whether the reference's value is borne out: by the property, or else by a second opinion in the
 * suspect's own dtype, which also shows that the operation's meaning does not depend on that. */
static tn_rc is_borne_out(struct tn_standard *standard, const struct tn_sample *sample,
                          bool *proven, struct tn_err *err)
{
    const struct tn_operation *operation = standard->judging->operation;
    const struct tn_exact *wide = NULL;
    *proven = false;
    TN_TRY(tn_standard_ask(standard, &sample->point, 1, 0, 0, &wide, err));
    if (wide->kind != TN_EXACT_VALUE)
        return TN_OK;
    if (operation->property)
        return has_property(standard, &sample->point, &wide->value, proven, err);
    for (size_t i = 0; i < sample->count; i++)
        *proven |= tn_arrays_agree(&sample->results[i], &wide->value, operation->normwise);
    return TN_OK;
}

/* With no formula: the call's own float64 result, or another's that has the property, and only
 * then the majority. */
static tn_rc standard_without_formula(struct tn_judge_state *judging,
                                      const struct tn_sample *sample, size_t suspect,
                                      size_t majority, struct tn_standard *standard,
                                      struct tn_err *err)
{
    const struct tn_operation *operation = judging->operation;
    struct tn_api_call own = sample->calls[suspect];
    enum tn_dtype dtype = tn_arguments_dtype(operation, sample->point.arrays);
    bool narrow = !tn_dtype_is_exact(dtype) && tn_dtype_info(dtype)->part != TN_FLOAT64;
    bool understood = !tn_equal(operation->family, "generic");
    bool proven = false;
    *standard = (struct tn_standard){judging, own, "property", .reference = own};
    standard->reference.mode = TN_MODE_EAGER;
    if (understood && narrow)
        TN_TRY(is_borne_out(standard, sample, &proven, err));
    for (size_t i = 0; operation->property && !proven && i < sample->count; i++) {
        standard->reference = sample->calls[i];
        TN_TRY(is_borne_out(standard, sample, &proven, err));
    }
    if (!proven) {
        standard->reference = sample->calls[majority];
        standard->source = "majority";
        standard->doubt = "It differs from the majority, but a vote proves nothing, and the "
                          "operation has no formula.";
    }
    TN_EACH (const struct tn_member *, member, &judging->members) {
        if (&(*member)->adapter == own.adapter && (*member)->status == TN_GROUP_DIFF)
            standard->doubt = "It differs from the others on ordinary inputs too, so it may have "
                              "another definition, or need to be called in another way.";
    }
    return TN_OK;
}

/* Files a difference that is no bug. */
static void explain(struct tn_witness *witness, const struct tn_sample *sample, size_t suspect,
                    size_t majority)
{
    struct tn_ruling *ruling = &witness->ruling;
    const struct tn_array *usual = &sample->results[majority];
    bool normwise = witness->standard.judging->operation->normwise;
    if (!ruling->exact && usual->count == witness->result.count) {
        witness->standard.source = "majority";
        witness->standard.formula = NULL;
        witness->standard.reference = sample->calls[majority];
        ruling->exact = usual;
        struct tn_tolerance tolerance = tn_tolerance_for(&witness->result, usual, normwise);
        ruling->element = tn_compare_next(&witness->result, usual, 0, tolerance);
        ruling->error = tn_element_error(&witness->result, ruling->element, usual, ruling->element);
        ruling->allowed =
            tolerance.absolute + tolerance.relative * fabs(tn_array_get(usual, ruling->element));
    }
    if (tn_record_novelty(witness) != TN_NOVELTY_FINDING)
        return;
    cJSON *finding = tn_record_new(witness);
    for (size_t i = 0; i < sample->count; i++) {
        bool same = ruling->exact && tn_arrays_agree(&sample->results[i], ruling->exact, normwise);
        if (i != suspect)
            tn_record_add_output(finding, &sample->calls[i], &sample->results[i],
                                 same ? "right" : "differs");
    }
    tn_record_file_take(witness->standard.judging, finding);
}

static tn_rc judge_result(struct tn_judge_state *judging, const struct tn_sample *sample,
                          size_t suspect, size_t majority, struct tn_err *err)
{
    const struct tn_inputs *point = &sample->point;
    struct tn_witness witness = {.point = point, .result = sample->results[suspect]};
    bool dissents =
        !tn_arrays_agree(&witness.result, &sample->results[majority], judging->operation->normwise);
    if (judging->operation->formulas.len)
        TN_TRY(tn_standard_by_formula(judging, &sample->calls[suspect], point, &witness.standard,
                                      err));
    else if (dissents || judging->operation->property)
        TN_TRY(
            standard_without_formula(judging, sample, suspect, majority, &witness.standard, err));
    else
        return TN_OK;
    TN_TRY(
        tn_standard_rule(&witness.standard, point, &witness.result, false, &witness.ruling, err));
    if (witness.ruling.verdict == TN_VERDICT_DEFECT) {
        enum tn_pursuit outcome;
        TN_TRY(tn_pursue(&witness.standard, point, &witness.result, &outcome, err));
        if (outcome == TN_PURSUIT_LOST && sample->vectors.arrays[0].data &&
            witness.standard.call.mode == TN_MODE_EAGER)
            TN_TRY(tn_pursue_among(&witness.standard, point, &sample->vectors, sample->element,
                                   &outcome, err));
        if (outcome != TN_PURSUIT_LOST)
            return TN_OK;
        witness.ruling.verdict = TN_VERDICT_UNDECIDED;
        witness.ruling.cause = "unconfirmed";
        witness.ruling.reason = "The result looked wrong, but that did not hold when it was tried "
                                "alone and with more precision.";
    }
    /* One that dissents and is right needs no explaining: the others are wrong. */
    if ((dissents && witness.ruling.verdict != TN_VERDICT_TOLERANCE) ||
        tn_equal(witness.ruling.cause, "definition"))
        explain(&witness, sample, suspect, majority);
    return TN_OK;
}

tn_rc tn_sample_judge(struct tn_judge_state *judging, const struct tn_sample *sample,
                      struct tn_err *err)
{
    size_t majority = find_majority(sample, judging->operation->normwise);
    for (size_t i = 0; i < sample->count && !tn_judge_state_overdue(judging); i++)
        TN_TRY(judge_result(judging, sample, i, majority, err));
    return TN_OK;
}
