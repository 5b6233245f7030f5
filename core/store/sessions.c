#include "store/sessions.h"

#include "base/clock.h"

tn_rc tn_store_session_save(struct tn_db *db, const struct tn_session_row *row, struct tn_err *err)
{
    double now = tn_wall_time();
    return tn_db_run(db, err,
                     "INSERT INTO sessions"
                     " (id, target, target_key, created, updated, head, options, summary)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                     " ON CONFLICT (id) DO UPDATE SET updated = excluded.updated,"
                     " head = excluded.head, options = excluded.options,"
                     " summary = excluded.summary",
                     "sssddijj", row->id, row->target, row->target_key, now, now, row->head,
                     row->options, row->summary);
}

tn_rc tn_store_session_remove(struct tn_db *db, const char *id, struct tn_err *err)
{
    return tn_db_run(db, err, "DELETE FROM sessions WHERE id = ?", "s", id);
}

tn_rc tn_store_session(struct tn_db *db, const char *id, cJSON **row, struct tn_err *err)
{
    return tn_db_row(db, row, err,
                     "SELECT id, target, target_key, created, updated, head,"
                     " options AS options_json, summary AS summary_json FROM sessions WHERE id = ?",
                     "s", id);
}

tn_rc tn_store_sessions(struct tn_db *db, const char *prefix, cJSON **rows, struct tn_err *err)
{
    return tn_db_rows(db, rows, err,
                      "SELECT id, target, created, updated, summary AS summary_json FROM sessions"
                      " WHERE substr(id, 1, length(?)) = ? ORDER BY created DESC, rowid DESC",
                      "ss", prefix, prefix);
}

tn_rc tn_store_sessions_of(struct tn_db *db, const char *target_key, cJSON **rows,
                           struct tn_err *err)
{
    return tn_db_rows(db, rows, err,
                      "SELECT id, target, created, updated, summary AS summary_json FROM sessions"
                      " WHERE target_key = ? ORDER BY created DESC, rowid DESC",
                      "s", target_key);
}

tn_rc tn_store_next_revision(struct tn_db *db, const char *session, int64_t *number,
                             struct tn_err *err)
{
    return tn_db_number(
        db, number, err,
        "SELECT coalesce(max(number), 0) + 1 FROM session_revisions WHERE session = ?", "s",
        session);
}

tn_rc tn_store_revision_add(struct tn_db *db, const char *session, int64_t number,
                            const struct tn_revision_row *row, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO session_revisions (session, number, parent, time, stage, epoch,"
                     " author, action, reason, note, state, manifest)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "siidsnssssjj", session, number, row->parent, tn_wall_time(), row->stage,
                     row->epoch, row->author, row->action, row->reason, row->note, row->state,
                     row->manifest);
}

tn_rc tn_store_revision(struct tn_db *db, const char *session, int64_t number, cJSON **row,
                        struct tn_err *err)
{
    return tn_db_row(db, row, err,
                     "SELECT state AS state_json, manifest AS manifest_json"
                     " FROM session_revisions WHERE session = ? AND number = ?",
                     "si", session, number);
}

tn_rc tn_store_revisions(struct tn_db *db, const char *session, cJSON **rows, struct tn_err *err)
{
    return tn_db_rows(db, rows, err,
                      "SELECT number AS revision, parent, time, stage, epoch, author, action,"
                      " reason, note, state AS state_json, manifest AS manifest_json"
                      " FROM session_revisions WHERE session = ? ORDER BY number",
                      "s", session);
}

tn_rc tn_store_artifact_add(struct tn_db *db, const char *session, const char *name,
                            int64_t revision, const char *text, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO session_artifacts (session, name, revision, text)"
                     " VALUES (?, ?, ?, ?)",
                     "ssis", session, name, revision, text);
}

tn_rc tn_store_artifact(struct tn_db *db, const char *session, const char *name, int64_t revision,
                        char **text, struct tn_err *err)
{
    cJSON *row = NULL;
    TN_TRY(tn_db_row(db, &row, err,
                     "SELECT text FROM session_artifacts"
                     " WHERE session = ? AND name = ? AND revision = ?",
                     "ssi", session, name, revision));
    *text = tn_strdup(tn_json_str(row, "text", NULL));
    cJSON_Delete(row);
    return TN_OK;
}

tn_rc tn_store_artifact_known(struct tn_db *db, const char *session, const char *name,
                              const char *text, bool *known, struct tn_err *err)
{
    int64_t count = 0;
    TN_TRY(tn_db_number(db, &count, err,
                        "SELECT count(*) FROM session_artifacts"
                        " WHERE session = ? AND name = ? AND text = ?",
                        "sss", session, name, text));
    *known = count > 0;
    return TN_OK;
}

tn_rc tn_store_session_event_add(struct tn_db *db, const char *session, const char *type,
                                 const char *text, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO session_events (session, time, type, text) VALUES (?, ?, ?, ?)",
                     "sdss", session, tn_wall_time(), type, text);
}

tn_rc tn_store_session_events(struct tn_db *db, const char *session, cJSON **rows,
                              struct tn_err *err)
{
    return tn_db_rows(db, rows, err,
                      "SELECT time, type, text FROM session_events WHERE session = ? ORDER BY id",
                      "s", session);
}
