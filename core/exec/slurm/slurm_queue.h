/* Slurm's own programs: sbatch, squeue and scancel. An array's jobs are known by their name alone,
 * so no id has to be stored, and none can be lost between submitting and storing it. */
#ifndef TN_EXEC_SLURM_SLURM_QUEUE_H
#define TN_EXEC_SLURM_SLURM_QUEUE_H

#include "base/host.h"
#include "base/map.h"
#include "config/config.h"

/* An array's tasks that wait or run. {0} is an empty one. */
struct tn_slurm_queue {
    struct tn_set tasks;
    size_t pending;
    struct tn_strvec jobs; /* "7", or "7;CLUSTER" */
};

/* `folder` is the array's; its last part is the name of the jobs. */
tn_rc tn_slurm_queue_read(const char *folder, struct tn_host *host, struct tn_slurm_queue *queue,
                          struct tn_err *err);
/* Adds the lines of squeue's output to the queue. `cluster` is NULL for the local one. */
void tn_slurm_queue_parse(const char *text, const char *cluster, struct tn_slurm_queue *queue);
void tn_slurm_queue_release(struct tn_slurm_queue *queue);

/* Submits FOLDER/task.sh for ascending tasks that lie within slurm.array_size of the first. */
tn_rc tn_slurm_submit(const struct tn_config *config, const char *folder, const size_t *tasks,
                      size_t count, size_t at_once, struct tn_host *host, struct tn_err *err);
/* Appends "0-3,7": the tasks, less the first. */
void tn_slurm_put_indices(struct tn_buf *out, const size_t *tasks, size_t count);

tn_rc tn_slurm_cancel_jobs(const struct tn_slurm_queue *queue, struct tn_host *host,
                           struct tn_err *err);

#endif
