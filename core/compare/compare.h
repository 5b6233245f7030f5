/* `tenon compare`: what an edit has changed for the callers, or how a rewrite differs from its
 * reference. Each callable gets a *row* (docs/formats.md), which is also sent as a `compare.row`
 * event; one that has changed or is gone becomes a finding too. */
#ifndef TN_COMPARE_COMPARE_H
#define TN_COMPARE_COMPARE_H

#include "base/host.h"
#include "check/stated.h"
#include "config/config.h"
#include "findings/baseline.h"
#include "store/db.h"

#define TN_LAW_OF_REVISIONS "same-behaviour"
#define TN_LAW_OF_REWRITES "equals-reference"

/* All is borrowed. */
struct tn_comparison {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_db *db;
    struct tn_worker_pool *pool;
    const struct tn_baseline *baseline;
    cJSON *rows; /* an array to fill */
    struct tn_claim_source model;
};

/* `targets` limit the callables; with none, it takes all that the edit can reach. Sets `commit`
 * and `files` (the changed sources) in `result`. */
tn_rc tn_compare_revisions(const struct tn_comparison *comparison, const char *against,
                           const struct tn_strvec *targets, cJSON *result, struct tn_err *err);
tn_rc tn_compare_with_reference(const struct tn_comparison *comparison, const char *reference,
                                const char *rewrite, struct tn_err *err);

/* Whether a row fails the comparison. */
bool tn_row_fails(const cJSON *row);

#endif
