#include "store/batches.h"

#include "base/clock.h"

#define SELECT_TARGETS                                                                         \
    "SELECT position, target, test_file, state, on_cluster, session, summary AS summary_json " \
    "FROM batch_targets WHERE batch = ? "

tn_rc tn_store_batch_add(struct tn_db *db, const char *targets_key, const cJSON *options,
                         int64_t *id, struct tn_err *err)
{
    TN_TRY(tn_db_run(db, err,
                     "INSERT INTO batches (targets_key, created, options) VALUES (?, ?, ?)", "sdj",
                     targets_key, tn_wall_time(), options));
    *id = tn_db_last_id(db);
    return TN_OK;
}

tn_rc tn_store_batch(struct tn_db *db, int64_t id, const char *targets_key, cJSON **row,
                     struct tn_err *err)
{
    return tn_db_row(db, row, err,
                     "SELECT id, finished, options AS options_json FROM batches "
                     "WHERE ? IN (id, 0) AND targets_key = coalesce(?, targets_key) "
                     "ORDER BY id DESC LIMIT 1",
                     "is", id, targets_key);
}

tn_rc tn_store_batch_reopen(struct tn_db *db, int64_t id, const cJSON *options, struct tn_err *err)
{
    TN_TRY(tn_db_begin(db, err));
    tn_rc rc =
        tn_db_run(db, err,
                  "UPDATE batch_targets SET state = 'waiting', runner = NULL, summary = NULL "
                  "WHERE batch = ? AND (state = 'running' OR (state = 'error' AND "
                  "(SELECT finished FROM batches WHERE id = batch)))",
                  "i", id);
    if (rc == TN_OK)
        rc = tn_db_run(db, err, "UPDATE batches SET finished = 0, options = ? WHERE id = ?", "ji",
                       options, id);
    return tn_db_end(db, rc, err);
}

tn_rc tn_store_batch_finish(struct tn_db *db, int64_t id, struct tn_err *err)
{
    TN_TRY(tn_db_begin(db, err));
    tn_rc rc = tn_db_run(db, err, "UPDATE batches SET finished = 1 WHERE id = ?", "i", id);
    if (rc == TN_OK)
        rc = tn_db_run(db, err, "UPDATE batch_targets SET on_cluster = 0 WHERE batch = ?", "i", id);
    return tn_db_end(db, rc, err);
}

tn_rc tn_store_batch_count(struct tn_db *db, int64_t id, const char *state, int64_t *count,
                           struct tn_err *err)
{
    return tn_db_number(
        db, count, err,
        "SELECT count(*) FROM batch_targets WHERE batch = ? AND state = coalesce(?, state)", "is",
        id, state);
}

tn_rc tn_store_batch_target_add(struct tn_db *db, int64_t id, int64_t position, const char *target,
                                const char *test_file, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO batch_targets (batch, position, target, test_file, state) "
                     "VALUES (?, ?, ?, ?, 'waiting')",
                     "iiss", id, position, target, test_file);
}

tn_rc tn_store_batch_targets(struct tn_db *db, int64_t id, int64_t from, int64_t limit,
                             cJSON **rows, struct tn_err *err)
{
    return tn_db_rows(db, rows, err, SELECT_TARGETS "AND position >= ? ORDER BY position LIMIT ?",
                      "iii", id, from, limit);
}

tn_rc tn_store_batch_held_by(struct tn_db *db, int64_t id, int runner, cJSON **row,
                             struct tn_err *err)
{
    return tn_db_row(db, row, err, SELECT_TARGETS "AND state = 'running' AND runner = ?", "in", id,
                     runner);
}

tn_rc tn_store_batch_claim(struct tn_db *db, int64_t id, int runner, cJSON **row,
                           struct tn_err *err)
{
    TN_TRY(tn_db_run(db, err,
                     "UPDATE batch_targets SET state = 'running', runner = ? WHERE rowid = "
                     "(SELECT rowid FROM batch_targets WHERE batch = ? AND state = 'waiting' "
                     "ORDER BY position LIMIT 1)",
                     "ni", runner, id));
    return tn_store_batch_held_by(db, id, runner, row, err);
}

tn_rc tn_store_batch_set_session(struct tn_db *db, int64_t id, int64_t position,
                                 const char *session, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "UPDATE batch_targets SET session = ? WHERE batch = ? AND position = ?", "sii",
                     session, id, position);
}

tn_rc tn_store_batch_settle(struct tn_db *db, int64_t id, int64_t position, const cJSON *summary,
                            struct tn_err *err)
{
    return tn_db_run(db, err,
                     "UPDATE batch_targets SET state = ?, runner = NULL, summary = ? "
                     "WHERE batch = ? AND position = ?",
                     "sjii", tn_json_str(summary, "error", NULL) ? "error" : "done", summary, id,
                     position);
}

tn_rc tn_store_batch_requeue(struct tn_db *db, int64_t id, int64_t position, struct tn_err *err)
{
    return tn_db_run(db, err,
                     "UPDATE batch_targets SET state = 'waiting', session = NULL, summary = NULL "
                     "WHERE batch = ? AND position = ?",
                     "ii", id, position);
}

tn_rc tn_store_batch_target_move(struct tn_db *db, int64_t id, const cJSON *target,
                                 struct tn_err *err)
{
    return tn_db_run(db, err,
                     "UPDATE batch_targets SET target = ?, test_file = ?, on_cluster = 0, "
                     "summary = nullif(?, 'null') WHERE batch = ? AND position = ?",
                     "ssjii", tn_json_str(target, "target", ""),
                     tn_json_str(target, "test_file", NULL), tn_json_get(target, "summary"), id,
                     tn_json_int(target, "position", 0));
}

tn_rc tn_store_batch_send_to_cluster(struct tn_db *db, int64_t id, cJSON **rows, struct tn_err *err)
{
    TN_TRY(tn_db_run(
        db, err, "UPDATE batch_targets SET on_cluster = 1 WHERE batch = ? AND state = 'waiting'",
        "i", id));
    return tn_db_rows(db, rows, err,
                      "SELECT position, target, test_file, state FROM batch_targets "
                      "WHERE batch = ? AND on_cluster ORDER BY position",
                      "i", id);
}
