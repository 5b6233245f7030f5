/* Runs cases side by side in forks of one worker. A case that crashes, hangs or spoils its
 * process costs only itself: the rest of its batch goes to a new fork. If it imported modules on
 * the way, the parent imports them too, and the case is run once more to see what it does by
 * itself. The Python side is search/cases.py. */
#ifndef TN_CASES_RUN_CASE_POOL_H
#define TN_CASES_RUN_CASE_POOL_H

#include "base/map.h"
#include "cases/model/case.h"
#include "exec/python/worker.h"

enum { TN_MAX_CASE_FORKS = 32 };

struct tn_job {
    struct tn_case *test; /* owned */
    cJSON *request;
    cJSON *record; /* NULL when the process ended instead */
    enum tn_end end;
    char *what; /* how it ended then */
    size_t tag; /* the caller's */
    bool retried;
};

/* {0} is an empty one. */
struct tn_case_batch {
    TN_VEC(struct tn_job) jobs;
    const cJSON *mutant; /* the request of one to run the cases under; borrowed, or NULL */
    bool patient;        /* for a case that is known to end */
    size_t done;
    double seconds; /* for each case, if it needs more than a patient one gets */
};

/* The result lasts until the next one is added. Set more fields of its request as needed. */
struct tn_job *tn_case_batch_add_take(struct tn_case_batch *batch, struct tn_case *test,
                                      bool careful, size_t tag);
void tn_case_batch_release(struct tn_case_batch *batch);

struct tn_case_pool {
    struct tn_worker *parent; /* borrowed */
    struct tn_map imported;   /* by the parent, for the cases' sake */
    struct tn_worker *workers[TN_MAX_CASE_FORKS];
    struct tn_case_batch *running[TN_MAX_CASE_FORKS];
    size_t count;
    size_t at_once; /* the batches of the others wait their turn */
};

/* With a count of 0, as many as the cores and the memory allow. */
void tn_case_pool_init(struct tn_case_pool *pool, struct tn_worker *parent, size_t count);
void tn_case_pool_release(struct tn_case_pool *pool);
/* Abandons what is running, and makes every fork anew. */
void tn_case_pool_reset(struct tn_case_pool *pool);

/* The batch, which must not be empty, is borrowed until tn_case_pool_wait names the fork. */
tn_rc tn_case_pool_start(struct tn_case_pool *pool, size_t fork, struct tn_case_batch *batch,
                         struct tn_err *err);
/* Waits until the batch of *fork is done, or with SIZE_MAX that of any fork, and sets *fork.
 * That is SIZE_MAX if none is running, or if `seconds` (negative for no limit) pass first. */
tn_rc tn_case_pool_wait(struct tn_case_pool *pool, size_t *fork, double seconds,
                        struct tn_err *err);
/* Runs each batch on a fork of its own, as many at once as there are forks. */
tn_rc tn_case_pool_run_each(struct tn_case_pool *pool, struct tn_case_batch *batches, size_t count,
                            bool fresh, struct tn_err *err);
/* Shares one batch out among the forks. */
tn_rc tn_case_pool_run(struct tn_case_pool *pool, struct tn_case_batch *batch, struct tn_err *err);

#endif
