/* Child programs. Each runs in its own session under a reaper, a small process that ends the
 * program and all its descendants when it exits, when it is stopped, and when tenon is killed.
 * Nothing here is contained: code under test goes through exec/sandbox/sandbox.h or
 * exec/python/worker.h. */
#ifndef TN_EXEC_PROCESS_H
#define TN_EXEC_PROCESS_H

#include "base/host.h"

#include <sys/types.h>

/* Raw bytes as they arrive: they may split anywhere and need not be UTF-8. */
typedef void tn_output_fn(void *context, const char *bytes, size_t len);

/* A program to run to its end. All members are borrowed; zero gives the defaults. */
struct tn_program {
    char *const *argv; /* NULL-ended; argv[0] is looked for on PATH */
    const char *cwd;
    const struct tn_strvec *env; /* NAME=VALUE, over tenon's own environment less its secrets */
    double timeout;              /* seconds; 0 for none */
    struct tn_buf *stdout_to;    /* keeps stdout apart and whole, up to TN_MAX_STDOUT_BYTES */
    tn_output_fn *on_output;     /* stderr, and stdout unless it is kept apart */
    void *context;
};

enum { TN_MAX_STDOUT_BYTES = 64 << 20, TN_OUTPUT_TAIL_BYTES = 16 << 10 };

/* How a program ended. Release it whatever the call returned. */
struct tn_exit_status {
    int code;             /* -1 after a signal */
    int signal;           /* or 0 */
    struct tn_buf output; /* the last TN_OUTPUT_TAIL_BYTES that on_output saw or would have */
};
void tn_exit_status_release(struct tn_exit_status *status);

/* TN_OK however the program ended by itself; TN_EENV if it cannot start; TN_ETIMEOUT. */
tn_rc tn_program_run(const struct tn_program *program, struct tn_host *host,
                     struct tn_exit_status *status, struct tn_err *err);
/* The same, but any end except status 0 is TN_EENV, with the last lines of output. */
tn_rc tn_program_check(const struct tn_program *program, struct tn_host *host, struct tn_err *err);

#endif
