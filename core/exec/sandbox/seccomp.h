/* The system calls that a sandbox refuses, as a seccomp program. */
#ifndef TN_EXEC_SANDBOX_SECCOMP_H
#define TN_EXEC_SANDBOX_SECCOMP_H

#include "exec/sandbox/sandbox.h"

#include <linux/filter.h>

typedef TN_VEC(struct sock_filter) tn_seccomp_filter;

/* Whether both this build and this kernel can filter. */
bool tn_seccomp_available(void);
/* Pushes the program for the spec's level; nothing for an unknown processor. */
void tn_seccomp_build(const struct tn_sandbox_spec *spec, tn_seccomp_filter *filter);
/* Binds the calling process and its descendants. Safe between fork and exec. *listener is for
 * exec/sandbox/syscall_proxy.h; where the kernel gives none, it stays as it is and those calls
 * fail. */
bool tn_seccomp_enter(const tn_seccomp_filter *filter, int *listener);

#endif
