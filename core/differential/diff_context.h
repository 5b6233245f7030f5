/* What every step of differential testing works with. */
#ifndef TN_DIFFERENTIAL_DIFF_CONTEXT_H
#define TN_DIFFERENTIAL_DIFF_CONTEXT_H

#include "differential/group.h"
#include "differential/rules.h"
#include "differential/runner.h"
#include "store/db.h"

/* It borrows the first three, and owns the rest. */
struct tn_diff_context {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_db *db; /* NULL in a cluster's task */
    struct tn_libraries libraries;
    TN_VEC(struct tn_library *) started; /* those that take part */
    cJSON *missing;                      /* library name to the reason that it does not */
    struct tn_catalogue *catalogue;
    struct tn_catalogue *stand_ins; /* kinds of input to try on APIs that the catalogue lacks */
    struct tn_rules *rules;
    struct tn_runner *runner;
};

/* Reads the data, and starts nothing. Close the context whatever this returns. */
tn_rc tn_diff_context_open(struct tn_diff_context *diff, const struct tn_config *config,
                           struct tn_host *host, struct tn_db *db, struct tn_err *err);
void tn_diff_context_close(struct tn_diff_context *diff);

/* Starts the libraries named between commas, or all when that is NULL. One that is missing is
 * reported and skipped; TN_EENV if all are. */
tn_rc tn_diff_context_start(struct tn_diff_context *diff, const char *names, struct tn_err *err);

/* Stops a library's workers and frees its entry. */
void tn_diff_context_forget(struct tn_diff_context *diff, struct tn_library *library);

/* Tells the front end that a group was stored. */
void tn_diff_context_announce(const struct tn_diff_context *diff, const struct tn_group *group);

/* As tn_group_from_json; NULL when its operation is no longer known. */
struct tn_group *tn_diff_context_read_group(const struct tn_diff_context *diff, const cJSON *json);

#endif
