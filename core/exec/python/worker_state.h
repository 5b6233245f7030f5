/* The inside of a worker, shared by worker.c (requests), worker_life.c (processes) and
 * worker_limits.c. */
#ifndef TN_EXEC_PYTHON_WORKER_STATE_H
#define TN_EXEC_PYTHON_WORKER_STATE_H

#include "base/lines.h"
#include "exec/python/worker.h"
#include "exec/sandbox/mask.h"
#include "exec/sandbox/watchdog.h"

/* What a root and all its forks share. The root owns it. */
struct tn_worker_site {
    struct tn_sandbox_spec spec;
    struct tn_sandbox_folders folders;
    struct tn_mask mask;
    struct tn_reaper reaper;
    double root_began; /* a wall time */
};

struct tn_prepared {
    cJSON *request;
    double timeout;
};

/* The request in hand. */
struct tn_pending {
    bool active;
    bool for_a_fork; /* it makes or ends one, whose excesses are not its own */
    bool ended;      /* and `outcome` is whole */
    struct tn_call call;
    struct tn_outcome outcome;
    struct tn_buf unsent;
    size_t sent;
    struct tn_buf held_output; /* by the mask */
    double began;              /* these three by tn_host_now */
    double deadline;
    double last_attended;
    double began_wall;
    uint64_t output_bytes;
};

struct tn_worker {
    struct tn_worker_site *site;
    struct tn_worker *parent;
    TN_VEC(struct tn_worker *) forks;
    TN_VEC(struct tn_prepared) prepared;
    struct tn_host *host;
    bool avoid_fork;
    size_t side_by_side; /* or 0 */
    int variation;       /* or 0 */

    /* The process. There is none while channel is 0. */
    int channel;
    int output;
    struct tn_lines lines;
    struct tn_proc proc;
    int64_t inner_pid; /* as its parent knows it, inside the sandbox */
    char *folder;
    uint64_t allotted_bytes; /* of the invocation's memory; 0 for a root */
    double next_check;
    bool is_unprepared; /* it was started early, and has yet to run its ancestors' requests */

    struct tn_pending pending;
};

/* worker_life.c */

/* Ends the process and its forks, and returns its wait status. */
int tn_worker_stop(struct tn_worker *worker);
void tn_worker_list_forks(const struct tn_worker *worker, tn_procs *out);

/* worker_limits.c */

/* From one to the other, the root and its forks are checked whichever worker is waited for. */
void tn_worker_watch(struct tn_worker *root);
void tn_worker_unwatch(const struct tn_worker *root);
/* Gives a fork that has just come up its part of the invocation's memory. */
void tn_worker_allot_memory(struct tn_worker *fork);
/* Ends the workers that have passed a limit. Returns the seconds until the next check. */
double tn_workers_check_limits(void);

/* worker.c */

bool tn_worker_is_waiting(const struct tn_worker *worker); /* for the end of a request */
/* Ends the process, and any request in hand. `of_total` is as for tn_limit_describe. */
void tn_worker_end_by_limit(struct tn_worker *worker, enum tn_end end, bool of_total);
/* As tn_worker_ask, of the process as it is, and waiting through `host`. `fds` is NULL, or two
 * descriptors that travel with the request. */
tn_rc tn_worker_exchange(struct tn_worker *worker, struct tn_host *host, const cJSON *request,
                         const int *fds, double timeout, cJSON **result, struct tn_err *err);
/* Ends the request in hand, if there is one, because its process was killed along with another. */
void tn_worker_note_killed(struct tn_worker *worker);

#endif
