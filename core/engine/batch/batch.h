/* A batch: many targets, each run through the seven stages (docs/batches.md).
 *
 * The database is the queue. Runners, which are engines of their own, claim one target after
 * another from it and keep their workers warm between them; the engine that the user started
 * watches them. On Slurm, each task is a small batch whose results are merged into this one. */
#ifndef TN_ENGINE_BATCH_BATCH_H
#define TN_ENGINE_BATCH_BATCH_H

#include "base/relocation.h"
#include "engine/request.h"
#include "exec/lock.h"

#define TN_BATCH_PUBLISHED "batch"

struct tn_batch_job {
    struct tn_request *request;
    struct tn_db *db;
    int64_t id;
    cJSON *options;           /* {folder, workspace, settings, extend, junit, cobertura} */
    struct tn_config *config; /* from those settings */
    int lock;
    bool resumed;
    size_t total;
    size_t settled;
    char *watched; /* the session whose events are passed on, or NULL */
};

/* open.c. Makes the batch that the request asks for, or takes up an earlier one, and moves to its
 * working folder. Close the job whatever this returns. */
tn_rc tn_batch_open(struct tn_batch_job *job, struct tn_request *request, struct tn_err *err);
void tn_batch_close(struct tn_batch_job *job);
/* Held, shared, by every process that works on the batch. */
tn_rc tn_batch_lock(const struct tn_db *db, int64_t id, enum tn_lock_kind kind, double seconds,
                    struct tn_host *host, int *fd, struct tn_err *err);

/* refresh.c. What a target's result depends on: its sources, its suite and --fail-under. NULL if a
 * source was written after the wall time `begun`. The caller frees. */
char *tn_batch_fingerprint(const struct tn_config *config, const cJSON *stored,
                           const cJSON *summary, double begun);
/* Makes each settled target whose fingerprint has changed wait again. */
tn_rc tn_batch_requeue_stale(struct tn_batch_job *job, struct tn_err *err);
/* Where the project of an earlier batch has gone. Release *move. */
tn_rc tn_batch_find_move(const struct tn_batch_job *job, const cJSON *earlier,
                         struct tn_relocation *move, struct tn_err *err);
tn_rc tn_batch_move_targets(struct tn_batch_job *job, const struct tn_relocation *move,
                            struct tn_err *err);

/* local.c and cluster.c. Each settles every waiting target, with `settings` as the flags. */
tn_rc tn_batch_run_locally(struct tn_batch_job *job, const cJSON *settings, size_t jobs,
                           struct tn_err *err);
tn_rc tn_batch_run_on_slurm(struct tn_batch_job *job, const cJSON *settings, size_t at_once,
                            struct tn_err *err);

/* runner.c. The job of a runner: args are {batch, runner, options}. */
tn_rc tn_batch_work(struct tn_request *request, cJSON *result, struct tn_err *err);

/* rows.c. A row is the summary of a run, with position, exit_code, error and hint. */

void tn_batch_row_from_stored(const cJSON *stored, cJSON *row);
void tn_batch_set_error(cJSON *summary, const struct tn_err *why);
/* Tells the front end that a target has been settled. */
tn_rc tn_batch_announce_settled(struct tn_batch_job *job, int64_t position, struct tn_err *err);
/* Sets the fields of `tenon batch --json`. */
tn_rc tn_batch_describe(struct tn_db *db, int64_t id, cJSON *result, struct tn_err *err);

#endif
