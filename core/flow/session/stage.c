#include "flow/session/stage.h"

#include "base/text.h"

static const struct {
    const char *name;
    const char *also; /* another spelling */
    const char *artifact;
} stages[TN_STAGE_COUNT] = {
    [TN_STAGE_UNDERSTAND] = {"understand", NULL, TN_ARTIFACT_DOC},
    [TN_STAGE_REQUIREMENTS] = {"requirements", "require", TN_ARTIFACT_REQUIREMENTS},
    [TN_STAGE_PLAN] = {"plan", NULL, TN_ARTIFACT_PLAN},
    [TN_STAGE_GENERATE] = {"generate", NULL, TN_ARTIFACT_SUITE},
    [TN_STAGE_EXECUTE] = {"execute", NULL, TN_ARTIFACT_RESULTS},
    [TN_STAGE_ANALYZE] = {"analyze", "analyse", TN_ARTIFACT_DIAGNOSIS},
    [TN_STAGE_REPORT] = {"report", NULL, TN_ARTIFACT_REPORT},
};

static const struct {
    const char *name;
    enum tn_stage stage;
} checkpoints[TN_CHECKPOINT_COUNT] = {
    [TN_CHECKPOINT_NONE] = {NULL, TN_STAGE_COUNT},
    [TN_CHECKPOINT_REQUIREMENTS] = {"requirements", TN_STAGE_REQUIREMENTS},
    [TN_CHECKPOINT_PLAN] = {"plan", TN_STAGE_PLAN},
    [TN_CHECKPOINT_BLOCKS] = {"blocks", TN_STAGE_GENERATE},
    [TN_CHECKPOINT_SAVE] = {"save", TN_STAGE_REPORT},
    [TN_CHECKPOINT_CHANGES] = {"changes", TN_STAGE_EXECUTE},
};

const char *tn_stage_name(enum tn_stage stage)
{
    return stage < TN_STAGE_COUNT ? stages[stage].name : "done";
}

tn_rc tn_stage_parse(const char *text, enum tn_stage *out, struct tn_err *err)
{
    int64_t number = 0;
    bool numbered = tn_parse_int(text, &number);
    struct tn_suggestion suggestion = {.typed = text};
    for (enum tn_stage stage = 0; stage < TN_STAGE_COUNT; stage++) {
        if (tn_equal_fold(text, stages[stage].name) || tn_equal_fold(text, stages[stage].also) ||
            (numbered && number == stage + 1)) {
            *out = stage;
            return TN_OK;
        }
        tn_suggestion_offer(&suggestion, stages[stage].name);
    }
    tn_fail(err, TN_EINPUT, "there is no stage called '%s'", text);
    if (suggestion.best)
        return tn_err_hint(err, "did you mean '%s'?", suggestion.best);
    return tn_err_hint(err, "the stages are understand, requirements, plan, generate, execute, "
                            "analyze and report");
}

const char *tn_stage_artifact(enum tn_stage stage)
{
    return stage < TN_STAGE_COUNT ? stages[stage].artifact : TN_ARTIFACT_REPORT;
}

const char *tn_checkpoint_name(enum tn_checkpoint checkpoint)
{
    return checkpoints[checkpoint].name;
}

tn_rc tn_checkpoint_parse(const char *text, enum tn_checkpoint *out, struct tn_err *err)
{
    for (enum tn_checkpoint each = TN_CHECKPOINT_NONE + 1; each <= TN_CHECKPOINT_SAVE; each++) {
        if (tn_equal_fold(text, checkpoints[each].name)) {
            *out = each;
            return TN_OK;
        }
    }
    tn_fail(err, TN_EINPUT, "there is no checkpoint called '%s'", text);
    return tn_err_hint(err, "the checkpoints are requirements, plan, blocks and save");
}

enum tn_stage tn_checkpoint_stage(enum tn_checkpoint checkpoint)
{
    return checkpoints[checkpoint].stage;
}
