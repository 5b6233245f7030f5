/* The cores and memory of one invocation, which all its sandboxes share, those of a batch's jobs
 * too (docs/sandbox.md). They belong to the process, and its forks inherit them. */
#ifndef TN_EXEC_RESOURCES_H
#define TN_EXEC_RESOURCES_H

#include "config/config.h"

#include <sys/types.h>

/* All zero until tn_resources_settle, but for `cores`, which is then 1. */
struct tn_resources {
    size_t cores;          /* this process's part */
    uint64_t memory_bytes; /* this process's part; it may use more while the total holds */
    uint64_t total_bytes;  /* for all that `top` has started */
    pid_t top;
    char *cgroup; /* in which the kernel holds the sandboxes to the total, or NULL */
};

const struct tn_resources *tn_resources(void);
/* Works them out from what is available and from the settings. Does nothing in a batch's job. */
void tn_resources_settle(const struct tn_config *config);
/* Makes this fork the job `index` of `count`, with an even part and at least one core. */
void tn_resources_take_part(size_t index, size_t count);
/* Whether the kernel has killed a process for the total since this last said so. */
bool tn_resources_killed_one(void);

/* The bytes of memory that are free for this process now. */
uint64_t tn_machine_free_memory(void);

/* How many workers the cores and the memory allow at once; at least 1. */
size_t tn_resources_side_by_side(void);

#endif
