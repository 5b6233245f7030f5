/* One `tenon check`: its modules in turn, with their findings and what was tried (docs/check.md).
 *
 * The host gets a `check.finding` event for each finding as soon as it is confirmed, and
 * `check.module` events with a module's table as that fills (docs/protocol.md). */
#ifndef TN_CHECK_RUN_H
#define TN_CHECK_RUN_H

#include "cases/search.h"
#include "check/stated.h"
#include "findings/baseline.h"

struct tn_checker;
struct tn_db;
struct tn_worker_pool;

/* All is borrowed. */
struct tn_check_run {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_db *db;
    struct tn_worker_pool *pool;
    struct tn_laws *laws; /* has those of the model too, while a module is checked */
    const struct tn_baseline *baseline;
    const struct tn_requirement *requirements; /* each binds the modules that it fits */
    size_t requirement_count;
    const struct tn_map *definitions; /* that they name */
    bool *requirement_fitted;         /* for each: to some module so far */
    cJSON *findings;                  /* an array that gets them */
    cJSON *modules;                   /* an array that gets each one's table, or its `error` */
    struct tn_claim_source model;
};

/* A module that cannot be checked has its entry in `modules` too. */
tn_rc tn_check_module(const struct tn_check_run *run, const char *spec, struct tn_err *err);

/* publish.c: stores and announces what is confirmed and new. With `last`, also what has been
 * learned since of earlier ones. */
tn_rc tn_check_publish(const struct tn_check_run *run, struct tn_checker *checker, bool last,
                       struct tn_err *err);
/* table.c: an array of the callables, each with how its laws fared. The caller frees. */
cJSON *tn_check_table(const struct tn_checker *checker, const cJSON *findings);

#endif
