#include "differential/judge/judge.h"

#include "base/text.h"
#include "differential/inputs.h"
#include "differential/judge/pursue.h"
#include "differential/judge/sample.h"
#include "differential/judge/survey.h"

enum {
    MAX_SAMPLES = 96,
    MAX_AGREEMENTS = 16, /* of those */
    LEAST_SAMPLES = 12,  /* that are judged however late it is */
    SELF_CHECKS = 6,
    SELF_CHECK_LENGTH = 67,
};

struct tn_judge {
    struct tn_judge_state judging;
    struct tn_set likenesses;
    TN_VEC(struct tn_sample) disputes;
    TN_VEC(struct tn_sample) agreements;
};

struct tn_judge *tn_judge_new(const struct tn_config *config, struct tn_runner *runner,
                              struct tn_host *host)
{
    struct tn_judge *judge = TN_NEW(struct tn_judge);
    judge->judging = (struct tn_judge_state){runner, tn_referee_new(config, host), host};
    return judge;
}

static void clear(struct tn_judge *judge)
{
    TN_EACH (struct tn_sample, sample, &judge->disputes)
        tn_sample_release(sample);
    TN_EACH (struct tn_sample, sample, &judge->agreements)
        tn_sample_release(sample);
    TN_VEC_RELEASE(&judge->disputes);
    TN_VEC_RELEASE(&judge->agreements);
    tn_set_release(&judge->likenesses);
    judge->likenesses = (struct tn_set){0};
    tn_judge_state_close(&judge->judging);
}

void tn_judge_free(struct tn_judge *judge)
{
    if (!judge)
        return;
    clear(judge);
    tn_referee_free(judge->judging.referee);
    free(judge);
}

void tn_judge_begin(struct tn_judge *judge, const struct tn_group *group, uint64_t seed)
{
    clear(judge);
    tn_judge_state_open(&judge->judging, group, seed);
}

void tn_judge_offer(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                    size_t index, size_t element)
{
    const struct tn_operation *operation = judge->judging.operation;
    for (const struct tn_batch *batch = batches; batch < batches + count; batch++)
        tn_judge_state_note_casualty(&judge->judging, &batch->call, &batch->cases[index],
                                     &batch->answers[index]);
    if (judge->disputes.len + MAX_AGREEMENTS >= MAX_SAMPLES)
        return;
    element = element == SIZE_MAX ? 0 : element;
    uint64_t likeness = tn_sample_likeness(operation, batches, count, index, element);
    if (!likeness || !tn_set_add(&judge->likenesses, likeness))
        return;
    struct tn_sample sample = tn_sample_take(operation, batches, count, index, element);
    bool agreed = true;
    for (size_t i = 1; i < sample.count; i++)
        agreed &= tn_arrays_agree(sample.results, &sample.results[i], operation->normwise);
    if (!agreed)
        TN_PUSH(&judge->disputes, sample);
    else if (judge->agreements.len < MAX_AGREEMENTS)
        TN_PUSH(&judge->agreements, sample);
    else
        tn_sample_release(&sample);
}

double tn_judge_share(const struct tn_group *group)
{
    bool surveyed = group->operation->dtypes & (TN_DTYPES_FLOAT | TN_DTYPES_COMPLEX);
    return group->operation->formulas.len && surveyed ? 0.8 : 0.4;
}

/* Offers the cases on which two batches of one API disagree. */
static void offer_differences(struct tn_judge *judge, const struct tn_batch pair[2])
{
    for (size_t i = 0; i < pair->count; i++) {
        const struct tn_answer *a = &pair[0].answers[i];
        const struct tn_answer *b = &pair[1].answers[i];
        size_t element = 0;
        if (a->output_count && b->output_count && a->outputs->count == b->outputs->count) {
            bool normwise = judge->judging.operation->normwise;
            element = tn_compare_next(a->outputs, b->outputs, 0,
                                      tn_tolerance_for(a->outputs, b->outputs, normwise));
            if (element == a->outputs->count)
                continue;
        }
        tn_judge_offer(judge, pair, 2, i, element);
    }
}

/* With no formula to survey by, an API can still be held to its own eager result. */
static tn_rc compare_compiled(struct tn_judge *judge, struct tn_err *err)
{
    struct tn_judge_state *judging = &judge->judging;
    if (!(judging->operation->dtypes & TN_DTYPE_BIT(TN_FLOAT32)))
        return TN_OK;
    struct tn_input_plan plan;
    struct tn_inputs cases[SELF_CHECKS];
    struct tn_rng rng = {judging->seed};
    if (judging->operation->form == TN_FORM_ELEMENTWISE)
        tn_input_plan_long(&plan, judging->operation, TN_FLOAT32, SELF_CHECK_LENGTH);
    else
        tn_input_plan_usual(&plan, judging->operation, TN_FLOAT32);
    for (size_t i = 0; i < SELF_CHECKS; i++)
        tn_inputs_draw(&cases[i], &plan, i < 2 ? TN_VALUES_ORDINARY : TN_VALUES_WIDE, &rng);
    tn_rc rc = TN_OK;
    for (size_t m = 0; rc == TN_OK && m < judging->members.len && !tn_judge_state_late(judging);
         m++) {
        const struct tn_adapter *adapter = &judging->members.items[m]->adapter;
        struct tn_answer answers[2][SELF_CHECKS] = {0};
        struct tn_batch pair[] = {{{adapter}, cases, SELF_CHECKS, answers[0]},
                                  {{adapter, TN_MODE_COMPILED}, cases, SELF_CHECKS, answers[1]}};
        if (!tn_judge_state_can_call(judging, &pair[0].call, TN_FLOAT32) ||
            !tn_judge_state_can_call(judging, &pair[1].call, TN_FLOAT32))
            continue;
        rc = tn_runner_run(judging->runner, pair, 2, err);
        if (rc == TN_OK)
            offer_differences(judge, pair);
        for (size_t i = 0; i < SELF_CHECKS; i++) {
            tn_answer_release(&answers[0][i]);
            tn_answer_release(&answers[1][i]);
        }
    }
    for (size_t i = 0; i < SELF_CHECKS; i++)
        tn_inputs_release(&cases[i]);
    return rc;
}

static tn_rc judge_samples(struct tn_judge_state *judging, const struct tn_sample *samples,
                           size_t count, size_t least, struct tn_err *err)
{
    for (size_t i = 0; i < count && (i < least || !tn_judge_state_late(judging)); i++)
        TN_TRY(tn_sample_judge(judging, &samples[i], err));
    return TN_OK;
}

static tn_rc deliberate(struct tn_judge *judge, struct tn_err *err)
{
    struct tn_judge_state *judging = &judge->judging;
    bool formula = judging->operation->formulas.len > 0;
    if (formula)
        TN_TRY(tn_survey_essentials(judging, err));
    size_t offered = judge->disputes.len;
    TN_TRY(judge_samples(judging, judge->disputes.items, offered, LEAST_SAMPLES, err));
    TN_TRY(judge_samples(judging, judge->agreements.items, judge->agreements.len, 2, err));
    if (formula)
        return tn_survey_rest(judging, err);
    TN_TRY(compare_compiled(judge, err));
    for (size_t i = offered; i < judge->disputes.len; i++)
        TN_TRY(tn_sample_judge(judging, &judge->disputes.items[i], err));
    return TN_OK;
}

tn_rc tn_judge_conclude(struct tn_judge *judge, double seconds, cJSON *findings, struct tn_err *err)
{
    struct tn_judge_state *judging = &judge->judging;
    judging->started = tn_host_now(judging->host);
    judging->seconds = seconds;
    tn_rc rc = deliberate(judge, err);
    for (size_t i = 0; rc == TN_OK && i < judging->casualties.len; i++)
        rc = tn_pursue_casualty(judging, &judging->casualties.items[i], err);
    TN_JSON_EACH (finding, rc == TN_OK ? judging->findings : NULL)
        cJSON_AddItemToArray(findings, cJSON_Duplicate(finding, true));
    clear(judge);
    return rc;
}
