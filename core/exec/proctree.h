/* The machine's processes, as /proc shows them at one moment. */
#ifndef TN_EXEC_PROCTREE_H
#define TN_EXEC_PROCTREE_H

#include "base/vec.h"

#include <sys/types.h>

/* A pid and a start time together name one process for good. */
struct tn_proc {
    pid_t pid;
    pid_t parent;
    uint64_t started; /* in clock ticks since boot */
    uint64_t resident_bytes;
    bool stopped;
    bool ended; /* and not yet waited for */
};

typedef TN_VEC(struct tn_proc) tn_procs;

bool tn_proc_read(pid_t pid, struct tn_proc *out);
bool tn_proc_running(const struct tn_proc *proc);
/* Does nothing if the pid has gone to another process. */
void tn_proc_signal(const struct tn_proc *proc, int signal);

/* Pushes every process. With `since`, it may leave out those that are older than that pid. */
void tn_procs_read(pid_t since, tn_procs *all);
/* Pushes the descendants of `top`, less the processes in `spared` (or NULL) and theirs. */
void tn_procs_below(const tn_procs *all, pid_t top, const tn_procs *spared, tn_procs *out);

/* Kills the descendants of `top`, less the spared, until none is left. With `since`, only that
 * process's juniors. False if some would not die, and for a `top` of 1 or less, which it refuses.
 */
bool tn_proc_kill_below(pid_t top, const struct tn_proc *since, const tn_procs *spared);

/* Reads a small file of /proc or /sys into text, NUL-terminated. */
bool tn_proc_file(char *text, size_t size, const char *format, ...) TN_PRINTF(3, 4);

#endif
