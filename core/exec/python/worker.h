/* Warm, contained Python processes. The Python side is worker/tenon_worker/__init__.py.
 *
 * A worker serves one request at a time. tn_worker_start gives a root; tn_worker_fork gives a
 * copy of any worker, which may be forked in turn. The usual shape is a parent that imports and
 * never computes, with forks that run code:
 *
 *     tn_worker_start(&spec, host, &parent, err);
 *     tn_worker_prepare(parent, import_request, 120, NULL, err);
 *     tn_worker_call_forked(parent, &call, &outcome, err);    one fresh fork for one request
 *     child = tn_worker_fork(parent);                         a lasting one, for many
 *
 * A worker that crashes, hangs or passes a limit costs the request in hand, whose outcome says
 * what happened. The next request finds a new process, with its prepared requests run again.
 * A parent must be idle while its forks are used, and be freed after them. */
#ifndef TN_EXEC_PYTHON_WORKER_H
#define TN_EXEC_PYTHON_WORKER_H

#include "exec/sandbox/end.h"
#include "exec/sandbox/sandbox.h"

struct tn_worker;

enum { TN_WORKER_MAX_MESSAGE_BYTES = 64 << 20 };

/* All members are borrowed; zero gives the defaults. */
struct tn_call {
    const cJSON *request; /* {"op": "module.function", …}; not needed once sent */
    double timeout;       /* seconds; 0 for none. Time spent paused does not count. */
    bool renew;           /* each record starts the timeout and the output limit again */
    /* Gets what the handler emits. It may call tn_worker_set_timeout, and no other function here
     * on this worker. */
    void (*on_record)(void *context, const cJSON *record);
    tn_output_fn *on_output; /* stdout and stderr together */
    void *context;
};

/* Set by every call, whatever it returns, and always to be released. */
struct tn_outcome {
    enum tn_end end;
    cJSON *result; /* or NULL; set it to NULL to keep it */
    int signal;
    int status;
    char what[256]; /* for people: "crashed with SIGSEGV", "ran past 30 s", "KeyError: 'x'" */
    /* The last TN_OUTPUT_TAIL_BYTES of the request's output. After a crash or a timeout it ends
     * with Python's traceback of where that happened, most recent call first. */
    struct tn_buf output;
    double seconds;
};
void tn_outcome_release(struct tn_outcome *outcome);

/* Copies the spec and borrows the host (or NULL), through which every later wait goes. Returns
 * once the interpreter is up; TN_EENV if it does not come up. Sets *out only on TN_OK. */
tn_rc tn_worker_start(const struct tn_sandbox_spec *spec, struct tn_host *host,
                      struct tn_worker **out, struct tn_err *err);
/* The process is made by the first request, in an empty working folder of its own. */
struct tn_worker *tn_worker_fork(struct tn_worker *parent);
/* As tn_worker_fork, but the process is a new interpreter with its own hash seed and the
 * surroundings of that number (variation.py), in which the prepared requests run again. */
struct tn_worker *tn_worker_fork_varied(struct tn_worker *parent, int variation);
/* Starts the interpreter of such a fork, which imports the libraries while other work goes on. */
tn_rc tn_worker_start_early(struct tn_worker *varied, struct tn_err *err);
/* Says that a fork is one of `count` that run at once, which then divide the memory evenly. */
void tn_worker_side_by_side(struct tn_worker *fork, size_t count);
/* Makes the process now, if there is none. `op` names the request that it will get, or is NULL. */
tn_rc tn_worker_ensure(struct tn_worker *worker, const char *op, struct tn_err *err);
/* Ends the process, all that it started and any request in hand. The next request gets a new one.
 */
void tn_worker_drop(struct tn_worker *worker);
void tn_worker_free(struct tn_worker *worker);

/* Sends and waits. TN_OK for every enum tn_end: a failure means that the user cancelled, or that
 * no process could be made. The worker is dropped after a failure. */
tn_rc tn_worker_call(struct tn_worker *worker, const struct tn_call *call,
                     struct tn_outcome *outcome, struct tn_err *err);
/* The same in a fresh fork, which is then thrown away. */
tn_rc tn_worker_call_forked(struct tn_worker *parent, const struct tn_call *call,
                            struct tn_outcome *outcome, struct tn_err *err);
/* For requests that should simply return: any other end is TN_EWORKER or TN_ETIMEOUT. The caller
 * frees *result, which is set only on TN_OK; result may be NULL. */
tn_rc tn_worker_ask(struct tn_worker *worker, const cJSON *request, double timeout, cJSON **result,
                    struct tn_err *err);
/* As tn_worker_ask, and the request is run again whenever the process has to be made anew. Send
 * this way every request whose effects later ones depend on, such as imports. */
tn_rc tn_worker_prepare(struct tn_worker *worker, const cJSON *request, double timeout,
                        cJSON **result, struct tn_err *err);
/* The second half of that, for a request that has returned through tn_worker_call. */
void tn_worker_remember(struct tn_worker *worker, const cJSON *request, double timeout);

/* Side by side: send to several idle workers, then wait for whichever finishes first. *index is
 * its place in `workers`, where idle and NULL ones are skipped; it is SIZE_MAX if none is busy or
 * `seconds` (negative for no limit) pass first. A worker's deadline is kept while it is waited for,
 * and its limits while any is. */
tn_rc tn_worker_send(struct tn_worker *worker, const struct tn_call *call, struct tn_err *err);
tn_rc tn_worker_wait(struct tn_worker *const *workers, size_t count, double seconds, size_t *index,
                     struct tn_outcome *outcome, struct tn_err *err);
bool tn_worker_busy(const struct tn_worker *worker);
/* Gives the request in hand this many seconds from now, and at each later renewal. */
void tn_worker_set_timeout(struct tn_worker *worker, double seconds);

/* A folder that the root, its forks and tenon all read and write under this one name: for test
 * files and mapped arrays. It is removed with the root. Code under test can write there too, so
 * do not follow links in it or trust sizes. */
const char *tn_worker_scratch(const struct tn_worker *worker);

/* Some libraries hang in a fork once they have computed. The forks of a parent that holds a pool
 * of native threads are therefore new interpreters that run the prepared requests again. This
 * asks for that outright. */
void tn_worker_avoid_fork(struct tn_worker *parent);

/* Keeps roots warm from one target to the next. */
struct tn_worker_pool;
struct tn_worker_pool *tn_worker_pool_new(void);
void tn_worker_pool_free(struct tn_worker_pool *pool); /* after the workers that it gave */
/* In place of tn_worker_start: gives a fork, to be freed as usual, that has tried to import
 * `modules`. The large ones are imported by its root, which is kept for equal specs. Name libraries
 * there, not code that may change. With a NULL pool it gives a new root that has tried those
 * imports. */
tn_rc tn_worker_pool_get(struct tn_worker_pool *pool, const struct tn_sandbox_spec *spec,
                         const struct tn_strvec *modules, struct tn_host *host,
                         struct tn_worker **out, struct tn_err *err);

#endif
