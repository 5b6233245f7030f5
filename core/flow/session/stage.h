/* The seven stages, the checkpoints between them, and the names of their artifacts. */
#ifndef TN_FLOW_SESSION_STAGE_H
#define TN_FLOW_SESSION_STAGE_H

#include "base/err.h"

enum tn_stage {
    TN_STAGE_UNDERSTAND,
    TN_STAGE_REQUIREMENTS,
    TN_STAGE_PLAN,
    TN_STAGE_GENERATE,
    TN_STAGE_EXECUTE,
    TN_STAGE_ANALYZE,
    TN_STAGE_REPORT,
    TN_STAGE_COUNT, /* also: no stage is left to do */
};

enum tn_checkpoint {
    TN_CHECKPOINT_NONE,
    TN_CHECKPOINT_REQUIREMENTS,
    TN_CHECKPOINT_PLAN,
    TN_CHECKPOINT_BLOCKS,
    TN_CHECKPOINT_SAVE,
    TN_CHECKPOINT_CHANGES, /* earlier tests now fail; it cannot be turned off */
    TN_CHECKPOINT_COUNT,
};

#define TN_ARTIFACT_DOC "function_doc.md"
#define TN_ARTIFACT_REQUIREMENTS "requirements.md"
#define TN_ARTIFACT_SCENARIOS "scenarios.json"
#define TN_ARTIFACT_PLAN "test_plan.json"
#define TN_ARTIFACT_PLAN_DIGEST "test_plan.md"
#define TN_ARTIFACT_SUITE "suite.py"
#define TN_ARTIFACT_BLOCKS "blocks.json"
#define TN_ARTIFACT_RESULTS "results.json"
#define TN_ARTIFACT_PROPOSAL "proposal.json" /* as the results, for tests under review */
#define TN_ARTIFACT_ANALYSIS "analysis_plan.json"
#define TN_ARTIFACT_DIAGNOSIS "analysis.md"
#define TN_ARTIFACT_REPORT "final_report.md"
/* What the figures were measured against, so that reports need no interpreter. */
#define TN_ARTIFACT_SOURCE "source.txt"
#define TN_ARTIFACT_CODEMAP "codemap.json"
#define TN_ARTIFACT_EXISTING "existing_coverage.json"

const char *tn_stage_name(enum tn_stage stage); /* "done" for TN_STAGE_COUNT */
/* Takes a name in any letter case, or a number from 1. Fails with a suggestion. */
tn_rc tn_stage_parse(const char *text, enum tn_stage *out, struct tn_err *err);
const char *tn_stage_artifact(enum tn_stage stage); /* the one that a reader wants to see */

const char *tn_checkpoint_name(enum tn_checkpoint checkpoint); /* NULL for none */
tn_rc tn_checkpoint_parse(const char *text, enum tn_checkpoint *out, struct tn_err *err);
enum tn_stage tn_checkpoint_stage(enum tn_checkpoint checkpoint); /* the stage that it reviews */

#endif
