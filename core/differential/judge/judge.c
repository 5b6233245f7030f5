#include "differential/judge/judge.h"

#include "base/hash.h"
#include "base/text.h"
#include "differential/inputs.h"
#include "differential/judge/chains.h"
#include "differential/judge/form_survey.h"
#include "differential/judge/pursue.h"
#include "differential/judge/sample.h"
#include "differential/judge/screen.h"
#include "differential/judge/survey.h"

enum {
    MAX_SAMPLES = 96,
    MAX_AGREEMENTS = 16, /* of those */
    LEAST_SAMPLES = 12,  /* that are judged however late it is */
    SELF_CHECKS = 6,
    SELF_CHECK_LENGTH = 67,
};

/* With less than this, real compilers are left to the groups of chains. */
#define COMPILER_SECONDS 4.0

struct tn_judge {
    struct tn_judge_state judging;
    struct tn_set likenesses;
    TN_VEC(struct tn_sample) disputes;
    TN_VEC(struct tn_sample) unseen; /* the libraries agree, and the screen does not */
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
    TN_EACH (struct tn_sample, sample, &judge->unseen)
        tn_sample_release(sample);
    TN_VEC_RELEASE(&judge->unseen);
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
    tn_set_release(&judge->judging.used_forms);
    tn_referee_free(judge->judging.referee);
    free(judge);
}

void tn_judge_begin(struct tn_judge *judge, const struct tn_group *group, uint64_t seed)
{
    clear(judge);
    tn_judge_state_open(&judge->judging, group, seed);
}

/* What the screen made of an element. */
enum doubt { DOUBT_NONE, DOUBT_VALUE, DOUBT_EXACT };

static void consider(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                     size_t index, size_t element, enum doubt doubt)
{
    const struct tn_operation *operation = judge->judging.operation;
    for (const struct tn_batch *batch = batches; batch < batches + count; batch++)
        tn_judge_state_note_casualty(&judge->judging, &batch->call, &batch->cases[index],
                                     &batch->answers[index]);
    if (doubt ? judge->unseen.len >= MAX_SAMPLES
              : judge->disputes.len + MAX_AGREEMENTS >= MAX_SAMPLES)
        return;
    element = element == SIZE_MAX ? 0 : element;
    uint64_t likeness = tn_sample_likeness(operation, batches, count, index, element);
    if (!likeness || !tn_set_add(&judge->likenesses, tn_hash_mix(likeness, doubt)))
        return;
    struct tn_sample sample = tn_sample_take(operation, batches, count, index, element);
    bool agreed = true;
    for (size_t i = 1; i < sample.count; i++)
        agreed &= tn_arrays_agree(sample.results, &sample.results[i], operation->normwise);
    if (doubt == DOUBT_EXACT || (doubt && agreed))
        TN_PUSH(&judge->unseen, sample);
    else if (!agreed && !doubt)
        TN_PUSH(&judge->disputes, sample);
    else if (agreed && judge->agreements.len < MAX_AGREEMENTS)
        TN_PUSH(&judge->agreements, sample);
    else
        tn_sample_release(&sample);
}

void tn_judge_offer(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                    size_t index, size_t element)
{
    consider(judge, batches, count, index, element, DOUBT_NONE);
}

struct screened {
    struct tn_judge *judge;
    const struct tn_batch *batches;
    size_t count;
};

static void on_doubt(void *context, size_t index, size_t element, bool exactly)
{
    const struct screened *screened = context;
    consider(screened->judge, screened->batches, screened->count, index, element,
             exactly ? DOUBT_EXACT : DOUBT_VALUE);
}

tn_rc tn_judge_screen(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                      uint64_t *values, struct tn_err *err)
{
    struct tn_batch *ran = tn_alloc(count, sizeof *ran);
    struct screened screened = {judge, ran};
    for (size_t i = 0; i < count; i++)
        if (batches[i].count > 0)
            ran[screened.count++] = batches[i];
    tn_rc rc =
        tn_screen_batches(&judge->judging, ran, screened.count, on_doubt, &screened, values, err);
    free(ran);
    return rc;
}

double tn_judge_share(const struct tn_group *group)
{
    const struct tn_operation *operation = group->operation;
    if (!tn_operation_has_referee(operation) && tn_group_libraries_run(group) < 2)
        return 0.95;
    if (!operation->formulas.len || !(operation->dtypes & (TN_DTYPES_FLOAT | TN_DTYPES_COMPLEX)))
        return 0.65;
    return operation->form == TN_FORM_ELEMENTWISE ? 0.7 : 0.85;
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

static tn_rc deliberate(struct tn_judge *judge, bool compile, struct tn_err *err)
{
    struct tn_judge_state *judging = &judge->judging;
    bool formula = judging->operation->formulas.len > 0;
    if (formula)
        TN_TRY(tn_survey_essentials(judging, err));
    size_t offered = judge->disputes.len;
    TN_TRY(judge_samples(judging, judge->unseen.items, judge->unseen.len, LEAST_SAMPLES, err));
    TN_TRY(judge_samples(judging, judge->disputes.items, offered, LEAST_SAMPLES, err));
    TN_TRY(judge_samples(judging, judge->agreements.items, judge->agreements.len, 2, err));
    TN_TRY(tn_survey_forms(judging, judging->seconds * (formula ? 0.3 : 0.7),
                           compile && judging->seconds >= COMPILER_SECONDS, err));
    if (formula)
        return tn_survey_rest(judging, err);
    TN_TRY(compare_compiled(judge, err));
    for (size_t i = offered; i < judge->disputes.len; i++)
        TN_TRY(tn_sample_judge(judging, &judge->disputes.items[i], err));
    return TN_OK;
}

static tn_rc finish(struct tn_judge *judge, tn_rc rc, cJSON *findings, struct tn_err *err)
{
    struct tn_judge_state *judging = &judge->judging;
    for (size_t i = 0; rc == TN_OK && i < judging->casualties.len; i++)
        rc = tn_pursue_casualty(judging, &judging->casualties.items[i], err);
    TN_JSON_EACH (finding, rc == TN_OK ? judging->findings : NULL) {
        /* The root cause of a chain's fault is its own, and not its group's. */
        if (tn_group_is_of_chains(judging->group))
            tn_json_set_copy(finding, "operation", tn_json_get(finding, "api"));
        cJSON_AddItemToArray(findings, cJSON_Duplicate(finding, true));
    }
    clear(judge);
    return rc;
}

tn_rc tn_judge_conclude(struct tn_judge *judge, double seconds, bool compile, cJSON *findings,
                        struct tn_err *err)
{
    judge->judging.started = tn_host_now(judge->judging.host);
    judge->judging.seconds = seconds;
    return finish(judge, deliberate(judge, compile, err), findings, err);
}

tn_rc tn_judge_conclude_chains(struct tn_judge *judge, size_t *compared, cJSON *findings,
                               struct tn_err *err)
{
    return finish(judge, tn_judge_chains(&judge->judging, compared, err), findings, err);
}
