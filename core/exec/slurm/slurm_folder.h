/* An array's folder, WORKSPACE/slurm/tenon-NAME-HASH, which the nodes must be able to reach:
 *
 *     array.json      {name, tasks}; written last, so it marks a whole folder
 *     task.sh         what Slurm runs
 *     tasks/N         sets the arguments of task N
 *     results/N.CODE  what it printed, renamed from partial/ once it has exited with CODE
 *     logs/N.log
 *     clusters/NAME   for each other cluster that sbatch has sent tasks to
 *     cancelled       tells a waiting tenon not to submit again */
#ifndef TN_EXEC_SLURM_SLURM_FOLDER_H
#define TN_EXEC_SLURM_SLURM_FOLDER_H

#include "exec/slurm/slurm.h"

/* The caller frees. */
char *tn_slurm_folder_for(const struct tn_config *config, const struct tn_slurm_array *array);
/* Writes what the tasks need, unless it is there. */
tn_rc tn_slurm_folder_fill(const char *folder, const struct tn_slurm_array *array,
                           struct tn_err *err);
/* Sets codes[N] for each task that has a result, and -1 for the others. */
void tn_slurm_folder_results(const char *folder, int *codes, size_t count);
void tn_slurm_folder_clear(const char *folder, bool keep_logs);
/* Pushes the workspace's whole folders. */
void tn_slurm_folders(const struct tn_config *config, struct tn_strvec *folders);

#endif
