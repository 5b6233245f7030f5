/* A campaign as a Slurm job array. The submitter matches, and writes each task's groups to a file
 * in the workspace; a task prints a result a line, and the submitter alone stores them. */
#ifndef TN_DIFFERENTIAL_FUZZ_CLUSTER_H
#define TN_DIFFERENTIAL_FUZZ_CLUSTER_H

#include "differential/fuzz/campaign.h"

/* In place of tn_campaign_run. `settings` are the flags that the tasks should have too. */
tn_rc tn_campaign_run_on_slurm(struct tn_campaign *campaign, const cJSON *settings,
                               struct tn_err *err);

/* What a task does: fuzzes the groups in its file, and appends their results to an array. */
tn_rc tn_cluster_task_run(struct tn_diff_context *diff, const char *path, cJSON *results,
                          struct tn_err *err);

#endif
