/* How a piece of work in a sandbox ended. */
#ifndef TN_EXEC_SANDBOX_END_H
#define TN_EXEC_SANDBOX_END_H

enum tn_end {
    TN_END_RETURNED, /* the handler returned `result` */
    TN_END_RAISED,   /* the handler raised; `result` is {type, message, traceback} */
    /* After these the process is gone. */
    TN_END_CRASHED, /* by `signal` */
    TN_END_EXITED,  /* with `status`: os._exit, or exit() in C */
    TN_END_TIMEOUT,
    TN_END_MEMORY, /* this and the rest are tenon's limits, never a library's bug */
    TN_END_OUTPUT,
    TN_END_DISK,
    TN_END_PROCESSES,
    TN_END_PROTOCOL, /* it wrote something else than a message to the channel */
};
const char *tn_end_name(enum tn_end end); /* "returned", "raised", "crashed", "timeout", … */

#endif
