/* Measures what contained processes use, against their limits. It counts resident memory, since
 * numerical libraries reserve far more address space than they touch. */
#ifndef TN_EXEC_SANDBOX_WATCHDOG_H
#define TN_EXEC_SANDBOX_WATCHDOG_H

#include "exec/proctree.h"
#include "exec/sandbox/end.h"
#include "exec/sandbox/sandbox_launch.h"

/* One look at the machine, shared by all that is checked in a round. Start with {0}. */
struct tn_watchdog {
    tn_procs all;
    double began;
};

/* The limit that `top` and its descendants have passed, less the spared (or NULL) and theirs:
 * TN_END_MEMORY, TN_END_PROCESSES or TN_END_DISK; TN_END_RETURNED for none. */
enum tn_end tn_watchdog_check(struct tn_watchdog *watchdog,
                              const struct tn_sandbox_folders *folders,
                              const struct tn_limits *limits, const struct tn_proc *top,
                              const tn_procs *spared);
/* Whether the invocation uses more than its total of memory, and this process more than its part.
 */
bool tn_watchdog_passes_total(struct tn_watchdog *watchdog);
/* The memory of `top` and its descendants, with shared pages divided among their users. */
uint64_t tn_watchdog_memory(struct tn_watchdog *watchdog, const struct tn_proc *top);
/* Ends the round. Returns the seconds until the next: more where looking is slow. */
double tn_watchdog_rest(struct tn_watchdog *watchdog);

/* "used more than 4096 MB of memory (sandbox.memory_mb)", for a limit's end; with `of_total`, for
 * the invocation's memory. */
void tn_limit_describe(const struct tn_limits *limits, enum tn_end end, bool of_total, char *text,
                       size_t size);
/* Makes room after the disk limit was passed. Removes what was made since a request began, and from
 * the home and temporary folders what was made since the root came up. Both are wall times. */
void tn_sandbox_folders_sweep(const struct tn_sandbox_folders *folders, double root_began,
                              double request_began);

#endif
