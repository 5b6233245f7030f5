/* One run of `tenon diff fuzz`: which groups it takes, and what it keeps of each. */
#ifndef TN_DIFFERENTIAL_FUZZ_CAMPAIGN_H
#define TN_DIFFERENTIAL_FUZZ_CAMPAIGN_H

#include "differential/fuzz/fuzz.h"
#include "findings/baseline.h"

/* It borrows the context, the arguments and the groups. */
struct tn_campaign {
    struct tn_diff_context *diff;
    const cJSON *args;
    struct tn_fuzz_options options;
    struct tn_baseline baseline;
    TN_VEC(const struct tn_group *) groups;
    bool *done; /* for each group */
    size_t done_count;
    size_t eligible; /* the groups of all shards */
    int64_t id;
};

/* Reads and checks the arguments, before anything slow. Release it whatever this returns. */
tn_rc tn_campaign_init(struct tn_campaign *campaign, struct tn_diff_context *diff,
                       const cJSON *args, struct tn_err *err);
/* With a baseline, fails if a library that the user named could not be started. */
tn_rc tn_campaign_require_libraries(const struct tn_campaign *campaign, struct tn_err *err);
void tn_campaign_release(struct tn_campaign *campaign);

/* Takes its shard of the groups, and continues an interrupted run on the same ones if there is one.
 */
tn_rc tn_campaign_begin(struct tn_campaign *campaign, const struct tn_groups *groups,
                        struct tn_err *err);
/* In place of that: one group, from the start. */
tn_rc tn_campaign_begin_alone(struct tn_campaign *campaign, const struct tn_group *group,
                              struct tn_err *err);
/* Fuzzes the groups that are not done, in this process. */
tn_rc tn_campaign_run(struct tn_campaign *campaign, struct tn_err *err);
/* Stores and announces what tn_fuzz_group gave for one of the groups. It changes `result`. */
tn_rc tn_campaign_record(struct tn_campaign *campaign, cJSON *result, struct tn_err *err);
/* Writes --jsonl and fills the summary, after an interruption too. Returns the final outcome. */
tn_rc tn_campaign_end(struct tn_campaign *campaign, tn_rc outcome, cJSON *summary,
                      struct tn_err *err);

#endif
