/* The keeper: a fork of tenon that stands between it and a program. Orphans of the program fall to
 * the keeper, which kills them all when the program ends, when asked, and when tenon is gone. */
#ifndef TN_EXEC_KEEPER_H
#define TN_EXEC_KEEPER_H

#include "base/err.h"

#include <sys/types.h>

enum { TN_LAUNCH_FDS = 5 };

/* All members are borrowed. */
struct tn_launch {
    const char *path;
    char *const *argv;
    char *const *envp;
    const char *cwd;        /* or NULL */
    int fds[TN_LAUNCH_FDS]; /* fds[i] becomes descriptor i; 0 stands for /dev/null or none */
    /* Runs just before exec. False, with errno set, stops the launch. */
    bool (*confine)(const void *context);
    const void *context;
    const char *litter; /* a folder to remove if tenon is killed, or NULL */
};

/* {0} is no keeper. */
struct tn_keeper {
    pid_t pid;
    int fd; /* readable once the program and all that it started have ended */
};

/* TN_EENV if the program cannot be started. */
tn_rc tn_keeper_start(const struct tn_launch *launch, struct tn_keeper *keeper, struct tn_err *err);
/* Kills what still runs, and returns the program's wait status. */
int tn_keeper_stop(struct tn_keeper *keeper);

/* A pipe whose reading end, fds[0], does not block. */
tn_rc tn_output_pipe(int fds[2], struct tn_err *err);
/* Closes *fd if it is above 0, and sets it to 0. */
void tn_close_fd(int *fd);
void tn_close_fds_from(int first);

#endif
