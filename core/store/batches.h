/* Batches and their targets (schema/1/batches.sql). The caller frees each row or array; a row is
 * NULL when there is none. A target is {position, target, test_file, state, on_cluster,
 * session, summary}. */
#ifndef TN_STORE_BATCHES_H
#define TN_STORE_BATCHES_H

#include "store/db.h"

tn_rc tn_store_batch_add(struct tn_db *db, const char *targets_key, const cJSON *options,
                         int64_t *id, struct tn_err *err);
/* {id, finished, options}, by its id; for 0, the newest with that key, or with any if NULL. */
tn_rc tn_store_batch(struct tn_db *db, int64_t id, const char *targets_key, cJSON **row,
                     struct tn_err *err);
/* Puts back the targets that were left running, and in a finished batch those with an error. */
tn_rc tn_store_batch_reopen(struct tn_db *db, int64_t id, const cJSON *options, struct tn_err *err);
tn_rc tn_store_batch_finish(struct tn_db *db, int64_t id, struct tn_err *err);
tn_rc tn_store_batch_count(struct tn_db *db, int64_t id, const char *state, int64_t *count,
                           struct tn_err *err); /* a NULL state counts all */

tn_rc tn_store_batch_target_add(struct tn_db *db, int64_t id, int64_t position, const char *target,
                                const char *test_file, struct tn_err *err);
/* Up to `limit` of them (all if it is negative), in order, from a position on. */
tn_rc tn_store_batch_targets(struct tn_db *db, int64_t id, int64_t from, int64_t limit,
                             cJSON **rows, struct tn_err *err);
/* Gives a runner the first target that waits. Two processes never get the same one. */
tn_rc tn_store_batch_claim(struct tn_db *db, int64_t id, int runner, cJSON **row,
                           struct tn_err *err);
tn_rc tn_store_batch_held_by(struct tn_db *db, int64_t id, int runner, cJSON **row,
                             struct tn_err *err);
tn_rc tn_store_batch_set_session(struct tn_db *db, int64_t id, int64_t position,
                                 const char *session, struct tn_err *err);
/* The state becomes "error" if the summary has one, else "done". */
tn_rc tn_store_batch_settle(struct tn_db *db, int64_t id, int64_t position, const cJSON *summary,
                            struct tn_err *err);
tn_rc tn_store_batch_requeue(struct tn_db *db, int64_t id, int64_t position, struct tn_err *err);
/* Stores the paths of a row anew. Jobs that are out work on the old ones, so it leaves the cluster.
 */
tn_rc tn_store_batch_target_move(struct tn_db *db, int64_t id, const cJSON *target,
                                 struct tn_err *err);
/* Adds the waiting targets to those on the cluster, and gives them all, settled or not. */
tn_rc tn_store_batch_send_to_cluster(struct tn_db *db, int64_t id, cJSON **rows,
                                     struct tn_err *err);

#endif
