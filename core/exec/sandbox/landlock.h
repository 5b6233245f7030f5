/* Containment without namespaces: the kernel's Landlock, for files. exec/sandbox/seccomp.h closes
 * what it leaves open. */
#ifndef TN_EXEC_SANDBOX_LANDLOCK_H
#define TN_EXEC_SANDBOX_LANDLOCK_H

#include "exec/sandbox/view.h"

/* From these versions on, Landlock also governs truncation, and signals. */
enum { TN_LANDLOCK_TRUNCATE_ABI = 3, TN_LANDLOCK_SCOPE_ABI = 6 };

int tn_landlock_abi(void); /* 0 where there is none */
/* The caller closes *ruleset. The view must be settled. */
tn_rc tn_landlock_ruleset(const struct tn_fs_view *view, int *ruleset, struct tn_err *err);
/* Binds the calling process and its descendants. Safe between fork and exec. */
bool tn_landlock_enter(int ruleset);

#endif
