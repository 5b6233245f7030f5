#include "store/db_private.h"

#include "base/text.h"

static const char JSON_SUFFIX[] = "_json";

static int bind_one(sqlite3_stmt *statement, int index, char type, va_list *values)
{
    if (type == 's')
        return sqlite3_bind_text(statement, index, va_arg(*values, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'i')
        return sqlite3_bind_int64(statement, index, va_arg(*values, int64_t));
    if (type == 'n')
        return sqlite3_bind_int(statement, index, va_arg(*values, int));
    if (type == 'd')
        return sqlite3_bind_double(statement, index, va_arg(*values, double));
    if (type == 'j') {
        const cJSON *json = va_arg(*values, const cJSON *);
        return sqlite3_bind_text(statement, index, json ? tn_json_text(json) : NULL, -1, free);
    }
    TN_ASSERT(type == 'b');
    const void *bytes = va_arg(*values, const void *);
    size_t len = va_arg(*values, size_t);
    return sqlite3_bind_blob64(statement, index, bytes, len, SQLITE_STATIC);
}

static tn_rc prepare(struct tn_db *db, const char *sql, sqlite3_stmt **out, struct tn_err *err)
{
    *out = tn_map_get(&db->statements, sql);
    if (*out)
        return TN_OK;
    if (sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, out, NULL) != SQLITE_OK)
        return tn_db_fail(db, err);
    tn_map_put(&db->statements, sql, *out);
    return TN_OK;
}

static cJSON *blob_as_hex(sqlite3_stmt *statement, int column)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = sqlite3_column_blob(statement, column);
    size_t len = (size_t)sqlite3_column_bytes(statement, column);
    char *hex = tn_alloc(2 * len + 1, 1);
    for (size_t i = 0; i < len; i++) {
        hex[2 * i] = digits[bytes[i] >> 4];
        hex[2 * i + 1] = digits[bytes[i] & 15];
    }
    cJSON *value = cJSON_CreateString(hex);
    free(hex);
    return value;
}

static cJSON *column_value(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return cJSON_CreateNull();
    case SQLITE_TEXT:
        return cJSON_CreateString((const char *)sqlite3_column_text(statement, column));
    case SQLITE_BLOB:
        return blob_as_hex(statement, column);
    default:
        return cJSON_CreateNumber(sqlite3_column_double(statement, column));
    }
}

static tn_rc read_row(struct tn_db *db, sqlite3_stmt *statement, cJSON *row, struct tn_err *err)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        const char *name = sqlite3_column_name(statement, column);
        if (!tn_ends_with(name, JSON_SUFFIX)) {
            tn_json_set_take(row, name, column_value(statement, column));
            continue;
        }
        const char *text = (const char *)sqlite3_column_text(statement, column);
        cJSON *value = NULL;
        if (text && tn_json_parse(text, strlen(text), &value, err) != TN_OK)
            return tn_err_wrap(err, "%s is damaged: column %s", db->path, name);
        char *key = tn_strndup(name, strlen(name) - strlen(JSON_SUFFIX));
        tn_json_set_take(row, key, value);
        free(key);
    }
    return TN_OK;
}

/* Where a statement's results go. */
struct results {
    cJSON *rows;
    int64_t *number;
    bool first_only;
};

static tn_rc step_all(struct tn_db *db, sqlite3_stmt *statement, const struct results *results,
                      struct tn_err *err)
{
    for (size_t index = 0;; index++) {
        int code = sqlite3_step(statement);
        if (code != SQLITE_ROW)
            return code == SQLITE_DONE ? TN_OK : tn_db_fail(db, err);
        if (results->number && index == 0)
            *results->number = sqlite3_column_int64(statement, 0);
        if (results->rows && (index == 0 || !results->first_only))
            TN_TRY(read_row(db, statement, tn_json_push_object(results->rows), err));
        /* A write runs to its end, where a failed commit shows. */
        if (results->first_only && sqlite3_stmt_readonly(statement))
            return TN_OK;
    }
}

static tn_rc fail_rolled_back(const struct tn_db *db, struct tn_err *err)
{
    return tn_fail(err, TN_EIO, "%s: an earlier error undid this change", db->path);
}

/* After some errors SQLite drops the whole transaction; later writes must not commit alone. */
static bool transaction_lost(const struct tn_db *db)
{
    return db->depth > 0 && sqlite3_get_autocommit(db->handle);
}

static tn_rc execute(struct tn_db *db, const struct results *results, struct tn_err *err,
                     const char *sql, const char *types, va_list *values)
{
    sqlite3_stmt *statement = NULL;
    TN_TRY(prepare(db, sql, &statement, err));
    TN_ASSERT(sqlite3_bind_parameter_count(statement) == (int)strlen(types));
    if (transaction_lost(db))
        return fail_rolled_back(db, err);
    if (!sqlite3_stmt_readonly(statement))
        TN_TRY(tn_db_check_whole(db, err));

    tn_rc rc = TN_OK;
    for (int i = 0; rc == TN_OK && types[i]; i++)
        if (bind_one(statement, i + 1, types[i], values) != SQLITE_OK)
            rc = tn_db_fail(db, err);
    if (rc == TN_OK)
        rc = step_all(db, statement, results, err);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return rc;
}

tn_rc tn_db_run(struct tn_db *db, struct tn_err *err, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    tn_rc rc = execute(db, &(struct results){0}, err, sql, types, &values);
    va_end(values);
    return rc;
}

tn_rc tn_db_rows(struct tn_db *db, cJSON **rows, struct tn_err *err, const char *sql,
                 const char *types, ...)
{
    struct results results = {.rows = cJSON_CreateArray()};
    va_list values;
    va_start(values, types);
    tn_rc rc = execute(db, &results, err, sql, types, &values);
    va_end(values);
    if (rc == TN_OK)
        *rows = results.rows;
    else
        cJSON_Delete(results.rows);
    return rc;
}

tn_rc tn_db_row(struct tn_db *db, cJSON **row, struct tn_err *err, const char *sql,
                const char *types, ...)
{
    struct results results = {.rows = cJSON_CreateArray(), .first_only = true};
    va_list values;
    va_start(values, types);
    tn_rc rc = execute(db, &results, err, sql, types, &values);
    va_end(values);
    *row = rc == TN_OK ? cJSON_DetachItemFromArray(results.rows, 0) : NULL;
    cJSON_Delete(results.rows);
    return rc;
}

tn_rc tn_db_number(struct tn_db *db, int64_t *out, struct tn_err *err, const char *sql,
                   const char *types, ...)
{
    *out = 0;
    va_list values;
    va_start(values, types);
    tn_rc rc =
        execute(db, &(struct results){.number = out, .first_only = true}, err, sql, types, &values);
    va_end(values);
    return rc;
}

int64_t tn_db_last_id(const struct tn_db *db)
{
    return sqlite3_last_insert_rowid(db->handle);
}

tn_rc tn_db_begin(struct tn_db *db, struct tn_err *err)
{
    if (transaction_lost(db))
        return fail_rolled_back(db, err);
    TN_TRY(tn_db_check_whole(db, err));
    /* IMMEDIATE, because a read that turns into a write does not wait for the lock. */
    TN_TRY(tn_db_exec(db, db->depth ? "SAVEPOINT nested" : "BEGIN IMMEDIATE", err));
    db->depth++;
    return TN_OK;
}

tn_rc tn_db_end(struct tn_db *db, tn_rc outcome, struct tn_err *err)
{
    TN_ASSERT(db->depth > 0);
    if (outcome == TN_OK && transaction_lost(db))
        outcome = fail_rolled_back(db, err);
    db->depth--;
    if (outcome == TN_OK)
        outcome = tn_db_exec(db, db->depth ? "RELEASE nested" : "COMMIT", err);
    if (outcome != TN_OK && !sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, db->depth ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK",
                     NULL, NULL, NULL);
    return outcome;
}
