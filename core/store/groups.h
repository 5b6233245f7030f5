/* What differential testing keeps: mined APIs, groups, and the results of fuzzing them. A stamp
 * stands for all that a row was made from. The caller frees what a getter gives. */
#ifndef TN_STORE_GROUPS_H
#define TN_STORE_GROUPS_H

#include "store/db.h"

/* *apis is NULL unless they were stored under this stamp. */
tn_rc tn_store_mined_get(struct tn_db *db, const char *library, const char *stamp, cJSON **apis,
                         struct tn_err *err);
tn_rc tn_store_mined_put(struct tn_db *db, const char *library, const char *version,
                         const char *stamp, const cJSON *apis, struct tn_err *err);

/* *group is NULL unless it was stored under this stamp. */
tn_rc tn_store_group_get(struct tn_db *db, const char *slot, const char *stamp, cJSON **group,
                         struct tn_err *err);
tn_rc tn_store_group_put(struct tn_db *db, const char *slot, const char *stamp, const cJSON *group,
                         struct tn_err *err);
/* Makes these slots current; with `alone`, no others. */
tn_rc tn_store_groups_publish(struct tn_db *db, const struct tn_strvec *slots, bool alone,
                              struct tn_err *err);
/* The current groups by key, or the one with that key. Each has its latest result under `fuzz`,
 * without the `first_bad`, or null. */
tn_rc tn_store_groups_list(struct tn_db *db, const char *key, cJSON **groups, struct tn_err *err);

/* The unfinished campaign with that stamp, unless `fresh`; else a new one. */
tn_rc tn_store_campaign_open(struct tn_db *db, const char *stamp, bool fresh, int64_t *id,
                             struct tn_err *err);
/* Also drops the results that it has replaced. */
tn_rc tn_store_campaign_finish(struct tn_db *db, int64_t id, struct tn_err *err);
/* *result is NULL for a group that the campaign has not done. */
tn_rc tn_store_result_get(struct tn_db *db, int64_t campaign, const char *key, cJSON **result,
                          struct tn_err *err);
tn_rc tn_store_result_put(struct tn_db *db, int64_t campaign, const char *key, const cJSON *result,
                          struct tn_err *err);

#endif
