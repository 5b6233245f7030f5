/* Sessions, their revisions, artifacts and events (schema/1/sessions.sql).
 * The caller frees each row or array; a row is NULL when there is none. */
#ifndef TN_STORE_SESSIONS_H
#define TN_STORE_SESSIONS_H

#include "store/db.h"

struct tn_session_row {
    const char *id;
    const char *target;
    const char *target_key;
    int64_t head;
    const cJSON *options;
    const cJSON *summary;
};

struct tn_revision_row {
    int64_t parent;
    const char *stage; /* or NULL */
    int epoch;
    const char *author;
    const char *action;
    const char *reason;
    const char *note; /* or NULL */
    const cJSON *state;
    const cJSON *manifest;
};

/* Adds the session, or brings it up to date. */
tn_rc tn_store_session_save(struct tn_db *db, const struct tn_session_row *row, struct tn_err *err);
tn_rc tn_store_session_remove(struct tn_db *db, const char *id, struct tn_err *err);
/* {id, target, target_key, created, updated, head, options, summary} */
tn_rc tn_store_session(struct tn_db *db, const char *id, cJSON **row, struct tn_err *err);
/* Newest first, those whose id starts with prefix: {id, target, created, updated, summary}. */
tn_rc tn_store_sessions(struct tn_db *db, const char *prefix, cJSON **rows, struct tn_err *err);
/* The same for one target. */
tn_rc tn_store_sessions_of(struct tn_db *db, const char *target_key, cJSON **rows,
                           struct tn_err *err);

/* Call it within the transaction that adds the revision. */
tn_rc tn_store_next_revision(struct tn_db *db, const char *session, int64_t *number,
                             struct tn_err *err);
tn_rc tn_store_revision_add(struct tn_db *db, const char *session, int64_t number,
                            const struct tn_revision_row *row, struct tn_err *err);
/* {state, manifest} */
tn_rc tn_store_revision(struct tn_db *db, const char *session, int64_t number, cJSON **row,
                        struct tn_err *err);
/* Oldest first: {revision, parent, time, stage, epoch, author, action, reason, note, state,
 * manifest}. Revisions are numbered from 1 without gaps. */
tn_rc tn_store_revisions(struct tn_db *db, const char *session, cJSON **rows, struct tn_err *err);

tn_rc tn_store_artifact_add(struct tn_db *db, const char *session, const char *name,
                            int64_t revision, const char *text, struct tn_err *err);
/* *text is NULL when that revision did not write the artifact. */
tn_rc tn_store_artifact(struct tn_db *db, const char *session, const char *name, int64_t revision,
                        char **text, struct tn_err *err);
/* Whether any revision wrote just this text. */
tn_rc tn_store_artifact_known(struct tn_db *db, const char *session, const char *name,
                              const char *text, bool *known, struct tn_err *err);

tn_rc tn_store_session_event_add(struct tn_db *db, const char *session, const char *type,
                                 const char *text, struct tn_err *err);
/* Oldest first: {time, type, text}. */
tn_rc tn_store_session_events(struct tn_db *db, const char *session, cJSON **rows,
                              struct tn_err *err);

#endif
