/* The reaper: a fork of tenon that stands between it and a program. Orphans of the program fall to
 * the reaper, which kills them all when the program ends, when asked, and when tenon is gone. */
#ifndef TN_EXEC_REAPER_H
#define TN_EXEC_REAPER_H

#include "exec/descriptors.h"

enum { TN_LAUNCH_FDS = 5 };

/* All members are borrowed. */
struct tn_launch {
    const char *path;
    char *const *argv;
    char *const *envp;
    const char *cwd;        /* or NULL */
    int fds[TN_LAUNCH_FDS]; /* fds[i] becomes descriptor i; 0 stands for /dev/null or none */
    /* Runs just before exec. False, with errno set, stops the launch. It may set *calls to a
     * descriptor, which the reaper then passes to `serve` whenever it is readable. */
    bool (*confine)(const void *context, int *calls);
    void (*serve)(const void *context, int calls);
    const void *context;
    const char *litter; /* a folder to remove if tenon is killed, or NULL */
};

/* {0} is no reaper. */
struct tn_reaper {
    pid_t pid;
    int fd; /* readable once the program and all that it started have ended */
};

/* TN_EENV if the program cannot be started. */
tn_rc tn_reaper_start(const struct tn_launch *launch, struct tn_reaper *reaper, struct tn_err *err);
/* Kills what still runs, and returns the program's wait status. */
int tn_reaper_stop(struct tn_reaper *reaper);

#endif
