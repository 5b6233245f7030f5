/* Runs tenon itself as a Slurm job array (docs/batches.md).
 *
 * A task is a tenon command line, run in this working folder with a workspace of its own on the
 * node's disk. What it prints on stdout is its result, which is renamed into the array's folder
 * when the task has ended by itself. A task that vanishes with no result is submitted again, so
 * tasks must be repeatable. The folder is named after the tasks: the same work, asked for again,
 * finds its jobs and the results that came meanwhile. */
#ifndef TN_EXEC_SLURM_SLURM_H
#define TN_EXEC_SLURM_SLURM_H

#include "base/host.h"
#include "config/config.h"

/* Borrowed for the length of the callback. */
struct tn_slurm_result {
    size_t task;
    int code;         /* the task's exit code; -1 if it was lost on every attempt */
    const char *path; /* of its stdout; NULL if it was lost */
    const char *log;  /* the path of its stderr */
};

/* All members are borrowed. */
struct tn_slurm_array {
    const char *name;              /* a word for the queue and the folder: "batch", "fuzz" */
    const struct tn_strvec *tasks; /* each one's arguments, without the program and --workspace */
    size_t count;
    size_t at_once; /* 0 leaves that to Slurm */
    /* Called once for each task, as results arrive, and again after reattaching: merging must be
     * repeatable too. A failure ends the wait and keeps the folder. */
    tn_rc (*on_result)(void *context, const struct tn_slurm_result *result, struct tn_err *err);
    void *context;
};

/* Submits what is missing, reports progress, and waits until every task has had its callback; then
 * removes the folder, but for its logs if a task failed. TN_ECANCEL leaves the jobs running. */
tn_rc tn_slurm_run(const struct tn_config *config, const struct tn_slurm_array *array,
                   struct tn_host *host, struct tn_err *err);

/* Pushes the arguments that give a task the settings that flags gave this process, less any key. */
void tn_slurm_push_settings(const cJSON *settings, struct tn_strvec *arguments);

/* Pushes {name, folder, tasks, finished, queued, jobs} for each array of the workspace. */
tn_rc tn_slurm_list(const struct tn_config *config, struct tn_host *host, cJSON *arrays,
                    struct tn_err *err);
/* Cancels their jobs, and keeps the results that there are. */
tn_rc tn_slurm_cancel(const struct tn_config *config, struct tn_host *host, size_t *cancelled,
                      struct tn_err *err);

#endif
