#include "store/db_private.h"

#include "base/embed.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

enum {
    APPLICATION_ID = 0x54454E4F, /* "TENO" */
    BUSY_TIMEOUT_MS = 30000,
};

static const char FILE_NAME[] = "tenon.db";

static tn_rc fail_damaged(const struct tn_db *db, const char *detail, struct tn_err *err)
{
    tn_fail(err, TN_EINPUT, "%s is damaged (%s), and was left as it is", db->path, detail);
    return tn_err_hint(err, "restore it from a backup, move it away, or name another --workspace");
}

tn_rc tn_db_fail(const struct tn_db *db, struct tn_err *err)
{
    int code = sqlite3_errcode(db->handle) & 0xFF;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail_damaged(db, sqlite3_errmsg(db->handle), err);
    tn_fail(err, TN_EIO, "%s: %s", db->path, sqlite3_errmsg(db->handle));
    if (code == SQLITE_BUSY)
        return tn_err_hint(err, "another program holds the database; try again when it is done");
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        return tn_err_hint(err, "check the free space on that disk; what was saved can be resumed");
    if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_PERM)
        return tn_err_hint(err, "make the folder writable, or name another --workspace");
    return TN_EIO;
}

tn_rc tn_db_exec(struct tn_db *db, const char *script, struct tn_err *err)
{
    bool ok = sqlite3_exec(db->handle, script, NULL, NULL, NULL) == SQLITE_OK;
    return ok ? TN_OK : tn_db_fail(db, err);
}

tn_rc tn_db_check_whole(struct tn_db *db, struct tn_err *err)
{
    if (db->checked)
        return TN_OK;
    cJSON *row = NULL;
    TN_TRY(tn_db_row(db, &row, err, "SELECT quick_check FROM pragma_quick_check(1)", ""));
    db->checked = tn_equal(tn_json_str(row, "quick_check", NULL), "ok");
    cJSON_Delete(row);
    return db->checked ? TN_OK : fail_damaged(db, "it fails SQLite's integrity check", err);
}

/* One statement, so that all three come from the same state of the file. */
static tn_rc read_format(struct tn_db *db, int64_t *format, struct tn_err *err)
{
    cJSON *row = NULL;
    TN_TRY(tn_db_row(db, &row, err,
                     "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                     "AS objects FROM pragma_application_id, pragma_user_version",
                     ""));
    int64_t application = tn_json_int(row, "application_id", 0);
    *format = tn_json_int(row, "user_version", 0);
    bool empty = !application && !*format && !tn_json_int(row, "objects", 0);
    cJSON_Delete(row);

    if (!empty && (application != APPLICATION_ID || *format < 1)) {
        tn_fail(err, TN_EINPUT, "%s is not tenon's database, and was left as it is", db->path);
        return tn_err_hint(err, "name another --workspace");
    }
    if (*format > TN_DB_FORMAT) {
        tn_fail(err, TN_EINPUT, "%s comes from a newer tenon (format %lld; this one reads %d)",
                db->path, (long long)*format, TN_DB_FORMAT);
        return tn_err_hint(err, "upgrade tenon, or name another --workspace");
    }
    return TN_OK;
}

static tn_rc apply_format(struct tn_db *db, int64_t format, struct tn_err *err)
{
    char *prefix = tn_format("store/schema/%lld/", (long long)format);
    struct tn_buf script = {0};
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next(prefix, file));)
        tn_buf_printf(&script, "%s\n", file->data);
    tn_buf_printf(&script, "PRAGMA application_id = %d; PRAGMA user_version = %lld;",
                  APPLICATION_ID, (long long)format);
    tn_rc rc = tn_db_exec(db, script.data, err);
    tn_buf_release(&script);
    free(prefix);
    return rc;
}

static tn_rc migrate(struct tn_db *db, struct tn_err *err)
{
    int64_t format = 0;
    TN_TRY(read_format(db, &format, err));
    if (format == TN_DB_FORMAT)
        return TN_OK;
    TN_TRY(tn_db_begin(db, err));
    /* Another tenon may have got here first. */
    tn_rc rc = read_format(db, &format, err);
    while (rc == TN_OK && format < TN_DB_FORMAT)
        rc = apply_format(db, ++format, err);
    return tn_db_end(db, rc, err);
}

static tn_rc make_workspace(const char *workspace, struct tn_err *err)
{
    if (tn_fs_is_dir(workspace))
        return TN_OK;
    if (tn_fs_make_dirs(workspace, err) != TN_OK)
        return tn_err_hint(err, "name another --workspace");
    char *ignore = tn_path_join(workspace, ".gitignore");
    tn_rc rc = tn_fs_write_text(ignore, "*\n", err);
    free(ignore);
    return rc;
}

/* Asked at once, since SQLite would report it later as a full disk, or wait as for a busy one. */
static tn_rc check_locks(struct tn_db *db, struct tn_err *err)
{
    sqlite3_file *file = NULL;
    int is_held;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (file->pMethods->xCheckReservedLock(file, &is_held) == SQLITE_OK)
        return TN_OK;
    tn_fail(err, TN_EIO, "%s is on a file system that cannot lock files", db->workspace);
    return tn_err_hint(err, "name a --workspace on another one, such as a local disk");
}

/* The journal stays a rollback journal. A write-ahead log cannot live on a network file system,
 * and before SQLite 3.51.3 two writers could corrupt one. */
static tn_rc connect_to(struct tn_db *db, struct tn_err *err)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    if (sqlite3_open_v2(db->path, &db->handle, flags, NULL) != SQLITE_OK)
        return tn_db_fail(db, err);
    TN_TRY(check_locks(db, err));
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    return tn_db_exec(db, "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;", err);
}

tn_rc tn_db_open(const char *workspace, struct tn_db **out, struct tn_err *err)
{
    struct tn_db *db = TN_NEW(struct tn_db);
    db->workspace = tn_path_absolute(workspace);
    db->path = tn_path_join(db->workspace, FILE_NAME);
    tn_rc rc = make_workspace(db->workspace, err);
    if (rc == TN_OK)
        rc = connect_to(db, err);
    if (rc == TN_OK)
        rc = migrate(db, err);
    if (rc == TN_OK)
        *out = db;
    else
        tn_db_close(db);
    return rc;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

void tn_db_close(struct tn_db *db)
{
    if (!db)
        return;
    tn_map_release(&db->statements, finalize);
    sqlite3_close(db->handle);
    free(db->workspace);
    free(db->path);
    free(db);
}

bool tn_db_exists(const char *workspace)
{
    char *path = tn_path_join(workspace, FILE_NAME);
    bool exists = tn_fs_exists(path);
    free(path);
    return exists;
}

const char *tn_db_workspace(const struct tn_db *db)
{
    return db->workspace;
}
