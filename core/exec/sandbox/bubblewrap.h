/* Containment by namespaces, through the bwrap program. */
#ifndef TN_EXEC_SANDBOX_BUBBLEWRAP_H
#define TN_EXEC_SANDBOX_BUBBLEWRAP_H

#include "exec/sandbox/view.h"

/* Pushes a command line that the program's own is to follow. `private_tmp` is the folder that
 * appears as /tmp; bwrap reads a seccomp program from `filter_fd`, unless that is 0. */
tn_rc tn_bubblewrap_argv(const struct tn_fs_view *view, const char *private_tmp, const char *cwd,
                         int filter_fd, struct tn_strvec *argv, struct tn_err *err);

/* bwrap reports a death by signal N as the exit code 128 + N. Gives the wait status back. */
int tn_bubblewrap_status(int wait_status);

#endif
