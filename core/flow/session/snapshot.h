/* A session at a glance. These read the head's state and no artifact, so they are cheap. */
#ifndef TN_FLOW_SESSION_SNAPSHOT_H
#define TN_FLOW_SESSION_SNAPSHOT_H

#include "flow/session/session.h"

/* Both set their fields in the object `out`: those of `tenon run --json`, and those of the
 * protocol's snapshot. */
void tn_session_summary(const struct tn_session *session, cJSON *out);
void tn_session_snapshot(struct tn_session *session, cJSON *out);

/* The fields of a `checkpoint` event, or NULL when it waits at none. The caller frees. */
cJSON *tn_session_checkpoint(const struct tn_session *session);
void tn_session_announce(struct tn_session *session); /* sends the snapshot */

void tn_ratio_set(cJSON *object, const char *key, const char *part, size_t count, size_t total);
/* Rounded down to a whole number, so that 100 means all. */
double tn_percent_shown(double percent);
/* Of a ratio {covered or killed, total}; 100 when the total is 0. */
double tn_ratio_percent(const cJSON *ratio);
/* Lines plus branches, of an object that has both. */
double tn_figures_percent(const cJSON *figures);

#endif
