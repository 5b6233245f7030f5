/* A session's tree of revisions. Those on the way from the first to the head are current; the
 * others are superseded. */
#ifndef TN_FLOW_SESSION_HISTORY_H
#define TN_FLOW_SESSION_HISTORY_H

#include "flow/session/session.h"

struct tn_history {
    cJSON *rows;
    TN_VEC(const cJSON *) by_number;
    int64_t head;
};

/* Release it whatever is returned. */
tn_rc tn_history_load(struct tn_session *session, struct tn_history *out, struct tn_err *err);
void tn_history_release(struct tn_history *history);

/* A row of tn_store_revisions, or NULL. */
const cJSON *tn_history_row(const struct tn_history *history, int64_t revision);
int64_t tn_history_parent(const struct tn_history *history, int64_t revision); /* 0 at the top */
/* Whether `revision` is `tip` or one of its ancestors. */
bool tn_history_leads_to(const struct tn_history *history, int64_t revision, int64_t tip);
/* An entry of the protocol's `session.history`. The caller frees. */
cJSON *tn_history_entry(const struct tn_history *history, int64_t revision);
/* Pushes the names of the artifacts that differ between two revisions. */
void tn_history_differences(const struct tn_history *history, int64_t a, int64_t b,
                            struct tn_strvec *names);

#endif
