/* The private folders of one sandbox, and the launching of a program inside them. */
#ifndef TN_EXEC_SANDBOX_SANDBOX_LAUNCH_H
#define TN_EXEC_SANDBOX_SANDBOX_LAUNCH_H

#include "exec/reaper.h"
#include "exec/sandbox/sandbox.h"

/* {0} is a closed one. */
struct tn_sandbox_folders {
    char *base;    /* holds the others; the sandbox cannot write here */
    char *scratch; /* writable */
    char *tmp;     /* writable; /tmp and /dev/shm under bubblewrap */
    char *library; /* readable; whoever needs it makes it */
};

tn_rc tn_sandbox_folders_open(struct tn_sandbox_folders *folders, struct tn_err *err);
void tn_sandbox_folders_close(struct tn_sandbox_folders *folders); /* removes the folders */

/* Makes an empty folder in the scratch folder. The caller frees *out. */
tn_rc tn_sandbox_folders_add(const struct tn_sandbox_folders *folders, char **out,
                             struct tn_err *err);

/* Starts the program's argv, with its env and cwd, under the spec. The last of fds is the sandbox's
 * own. The folders hold one program at a time. */
tn_rc tn_sandbox_launch(const struct tn_sandbox_folders *folders,
                        const struct tn_sandbox_spec *spec, const struct tn_program *program,
                        const int fds[TN_LAUNCH_FDS], struct tn_reaper *reaper, struct tn_err *err);

#endif
