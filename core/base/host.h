/* What long-running code needs from whoever runs it: a way to wait that stays cancellable, and
 * a way to say what is happening. The engine provides the real host. A NULL host is allowed
 * everywhere: it never cancels and drops events.
 *
 * Every wait goes through tn_host_poll, or watches `fd` and calls tn_host_checkin when it is
 * readable. Long computations call tn_host_checkin too. The engine answers the front end's
 * queries from inside these calls, so never make them within a database transaction. */
#ifndef TN_BASE_HOST_H
#define TN_BASE_HOST_H

#include "base/json.h"

#include <poll.h>

struct tn_host {
    void *self;
    int fd; /* readable when the host wants attention; -1 for never */
    /* Handles what is pending without blocking, unless the user has paused the job.
     * TN_ECANCEL once the job should stop, and on every later call. */
    tn_rc (*attend)(void *self, struct tn_err *err);
    void (*emit_take)(void *self, const char *type, cJSON *fields);
    double paused_seconds; /* grows while paused, so that budgets can leave that time out */
    double last_progress;  /* private to tn_host_progress */
};

/* As poll(), with the host attended meanwhile; -1 waits without a limit. It may return early
 * with no revents set, so call it in a loop that checks its own condition and deadline. */
tn_rc tn_host_poll(struct tn_host *host, struct pollfd *fds, size_t count, int timeout_ms,
                   struct tn_err *err);
tn_rc tn_host_sleep(struct tn_host *host, double seconds, struct tn_err *err);
tn_rc tn_host_checkin(struct tn_host *host, struct tn_err *err); /* one system call */

/* tn_now() less the time spent paused. */
double tn_host_now(const struct tn_host *host);

/* Sends an event (docs/protocol.md). fields is an object, or NULL. */
void tn_host_emit_take(struct tn_host *host, const char *type, cJSON *fields);

/* A `progress` event, at most ten a second, and always the first and the last of a task.
 * total is 0 when unknown. Front ends work out the estimate. detail may be NULL. */
void tn_host_progress(struct tn_host *host, const char *task, double done, double total,
                      const char *detail);

/* A `notice` event: one line for the user. */
void tn_host_inform(struct tn_host *host, const char *format, ...) TN_PRINTF(2, 3);
void tn_host_warn(struct tn_host *host, const char *format, ...) TN_PRINTF(2, 3);

#endif
