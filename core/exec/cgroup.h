/* The kernel's control groups. `root` is put before /proc and /sys: "" for this machine's own. */
#ifndef TN_EXEC_CGROUP_H
#define TN_EXEC_CGROUP_H

#include "base/vec.h"

/* What this process may use: the machine's, less what its control groups withhold. */
size_t tn_cgroup_cores(const char *root, size_t machine_cores);
uint64_t tn_cgroup_free_memory(const char *root, uint64_t machine_free_bytes);

/* Makes a group for this process's sandboxes, in a tree of version 2 that is delegated to the user.
 * Gives its folder, which the caller frees and removes with rmdir; NULL where there is no such
 * tree. */
char *tn_cgroup_make(const char *root);
/* False if the limit on memory could not be set. */
bool tn_cgroup_limit(const char *group, size_t cores, uint64_t memory_bytes);
/* Moves the calling process there. Safe between fork and exec. */
bool tn_cgroup_join(const char *group);
/* How many processes of the group the kernel has killed for want of memory. */
uint64_t tn_cgroup_kills(const char *group);

#endif
