/* What tn_program_run and tn_sandbox_run share: following a program to its end. */
#ifndef TN_EXEC_FOLLOW_H
#define TN_EXEC_FOLLOW_H

#include "exec/process.h"
#include "exec/reaper.h"

/* How to start the program, and what to check while it runs. */
struct tn_starter {
    tn_rc (*start)(void *context, const struct tn_program *program, const int fds[TN_LAUNCH_FDS],
                   struct tn_reaper *reaper, struct tn_err *err);
    /* Called several times a second, with the bytes of output so far. May be NULL. */
    tn_rc (*check)(void *context, pid_t reaper, uint64_t output_bytes, struct tn_err *err);
    void *context;
};

tn_rc tn_program_follow(const struct tn_program *program, const struct tn_starter *starter,
                        struct tn_host *host, struct tn_exit_status *status, struct tn_err *err);

/* Adds output to a buffer, and drops all but its last TN_OUTPUT_TAIL_BYTES. */
void tn_output_keep_tail(struct tn_buf *tail, const char *bytes, size_t len);
/* The last few lines of output, for a message. The caller frees. */
char *tn_output_last_lines(const struct tn_buf *output);
/* Puts NAME=VALUE into a list of variables, in place of an earlier value. */
void tn_variables_set(struct tn_strvec *variables, const char *assignment);
bool tn_variable_is_key(const char *assignment); /* a model service's key */

#endif
