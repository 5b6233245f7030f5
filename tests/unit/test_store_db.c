#include "support.h"

#include "base/fs.h"
#include "store/db.h"
#include "store/groups.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

static const char PATH[] = "ws/tenon.db";
static struct tn_err err;

static struct tn_db *open_with_table(void)
{
    struct tn_db *db = NULL;
    assert_ok(tn_db_open("ws", &db, &err), &err);
    assert_ok(tn_db_run(db, &err, "CREATE TABLE IF NOT EXISTS t (name, size, data_json)", ""),
              &err);
    return db;
}

static tn_rc insert(struct tn_db *db, const char *name)
{
    return tn_db_run(db, &err, "INSERT INTO t (name) VALUES (?)", "s", name);
}

static int64_t count_rows(struct tn_db *db)
{
    int64_t count = -1;
    assert_ok(tn_db_number(db, &count, &err, "SELECT count(*) FROM t", ""), &err);
    return count;
}

static void run_raw(const char *sql)
{
    sqlite3 *handle = NULL;
    assert_int_equal(sqlite3_open(PATH, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

/* Opening, or else the first write, fails, and no byte changes. */
static void assert_refused_untouched(const char *part)
{
    struct tn_buf before = {0}, after = {0};
    assert_ok(tn_fs_read(PATH, SIZE_MAX, &before, &err), &err);
    struct tn_db *db = NULL;
    tn_rc rc = tn_db_open("ws", &db, &err);
    if (rc == TN_OK)
        rc = tn_db_run(db, &err, "CREATE TABLE other (x)", "");
    assert_fails(rc, &err, TN_EINPUT, part);
    tn_db_close(db);
    assert_ok(tn_fs_read(PATH, SIZE_MAX, &after, &err), &err);
    assert_int_equal(after.len, before.len);
    assert_memory_equal(after.data, before.data, before.len);
    tn_buf_release(&before);
    tn_buf_release(&after);
}

static void values_come_back_as_they_went_in(void **state)
{
    (void)state;
    struct tn_db *db = open_with_table();
    const char *name = "'); DROP TABLE t; --";
    cJSON *data = parse_json("{\"x\": [0.30000000000000004]}"), *row = NULL;
    assert_ok(
        tn_db_run(db, &err, "INSERT INTO t VALUES (?, ?, ?)", "sij", name, INT64_C(1) << 40, data),
        &err);
    assert_ok(tn_db_row(db, &row, &err, "SELECT *, ? AS raw FROM t", "b", "\0\xFF", (size_t)2),
              &err);
    assert_string_equal(tn_json_str(row, "name", ""), name);
    assert_int_equal(tn_json_int(row, "size", 0), INT64_C(1) << 40);
    assert_true(cJSON_Compare(tn_json_get(row, "data"), data, true));
    assert_string_equal(tn_json_str(row, "raw", ""), "00ff");
    cJSON_Delete(row);
    assert_ok(tn_db_row(db, &row, &err, "SELECT * FROM t WHERE size = ?", "n", 0), &err);
    assert_null(row);
    cJSON_Delete(data);
    tn_db_close(db);
}

static void an_inner_failure_undoes_only_its_own_part(void **state)
{
    (void)state;
    struct tn_db *db = open_with_table();
    assert_ok(tn_db_begin(db, &err), &err);
    assert_ok(insert(db, "outer"), &err);
    assert_ok(tn_db_begin(db, &err), &err);
    assert_ok(insert(db, "inner"), &err);
    assert_int_equal(tn_db_end(db, TN_ECANCEL, &err), TN_ECANCEL);
    assert_ok(tn_db_end(db, TN_OK, &err), &err);
    assert_int_equal(count_rows(db), 1);
    tn_db_close(db);
}

static void no_write_commits_alone_once_its_transaction_is_lost(void **state)
{
    (void)state;
    struct tn_db *db = open_with_table();
    assert_ok(tn_db_run(db, &err, "CREATE UNIQUE INDEX names ON t (name)", ""), &err);
    assert_ok(tn_db_begin(db, &err), &err);
    assert_ok(insert(db, "a"), &err);
    assert_int_equal(tn_db_run(db, &err, "INSERT OR ROLLBACK INTO t (name) VALUES ('a')", ""),
                     TN_EIO);
    assert_fails(insert(db, "b"), &err, TN_EIO, "an earlier error");
    assert_int_equal(tn_db_end(db, TN_OK, &err), TN_EIO);
    assert_int_equal(count_rows(db), 0);
    tn_db_close(db);
}

static void foreign_and_newer_databases_are_left_alone(void **state)
{
    (void)state;
    write_file(PATH, "");
    run_raw("CREATE TABLE theirs (x)");
    assert_refused_untouched("is not tenon's database");
    unlink(PATH);
    tn_db_close(open_with_table());
    run_raw("PRAGMA user_version = 99");
    assert_refused_untouched("newer tenon");
}

static void damaged_databases_are_left_alone(void **state)
{
    (void)state;
    struct tn_db *db = open_with_table();
    assert_ok(insert(db, "a"), &err);
    tn_db_close(db);
    struct tn_buf bytes = {0};
    assert_ok(tn_fs_read(PATH, SIZE_MAX, &bytes, &err), &err);
    memset(bytes.data + bytes.len - 4096, 0x55, 4096);
    assert_ok(tn_fs_write_atomic(PATH, bytes.data, bytes.len, 0600, &err), &err);
    tn_buf_release(&bytes);
    assert_refused_untouched("is damaged");

    write_file(PATH, "this file was never a database, though it is long enough to have a header");
    assert_refused_untouched("is damaged");
}

static void processes_that_start_together_lose_nothing(void **state)
{
    (void)state;
    enum { WRITERS = 4, ROWS = 10 };
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        struct tn_db *db = NULL;
        tn_rc rc = tn_db_open("ws", &db, &err);
        if (rc == TN_OK)
            rc = tn_db_run(db, &err, "CREATE TABLE IF NOT EXISTS t (name, size, data_json)", "");
        for (int i = 0; rc == TN_OK && i < ROWS; i++)
            rc = insert(db, "row");
        _exit((int)rc);
    }
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    struct tn_db *db = open_with_table();
    assert_int_equal(count_rows(db), WRITERS * ROWS);
    tn_db_close(db);
}

static void a_fresh_campaign_does_not_disturb_one_that_is_running(void **state)
{
    (void)state;
    struct tn_db *db = open_with_table();
    int64_t running = 0, fresh = 0;
    cJSON *result = cJSON_CreateObject(), *inherited = NULL;
    assert_ok(tn_store_campaign_open(db, "stamp", false, &running, &err), &err);
    assert_ok(tn_store_campaign_open(db, "stamp", true, &fresh, &err), &err);
    assert_ok(tn_store_result_put(db, running, "key", result, &err), &err);
    assert_ok(tn_store_result_get(db, fresh, "key", &inherited, &err), &err);
    assert_null(inherited);
    cJSON_Delete(result);
    tn_db_close(db);
}

static int lock_error;

static int refuse_locks(int fd, int command, ...)
{
    (void)fd;
    errno = lock_error;
    return command == F_GETLK || command == F_SETLK ? -1 : 0;
}

/* Lustre without flock says the one, and NFS without its lock daemon the other. */
static void a_file_system_without_locks_is_named(void **state)
{
    (void)state;
    static const int errors[] = {ENOSYS, ENOLCK};
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    for (size_t i = 0; i < TN_COUNT(errors); i++) {
        struct tn_db *db = NULL;
        lock_error = errors[i];
        vfs->xSetSystemCall(vfs, "fcntl", (sqlite3_syscall_ptr)refuse_locks);
        tn_rc rc = tn_db_open("ws", &db, &err);
        vfs->xSetSystemCall(vfs, "fcntl", NULL);
        assert_fails(rc, &err, TN_EIO, "cannot lock files");
        assert_non_null(strstr(err.hint, "--workspace"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(values_come_back_as_they_went_in),
        scratch_test(an_inner_failure_undoes_only_its_own_part),
        scratch_test(no_write_commits_alone_once_its_transaction_is_lost),
        scratch_test(foreign_and_newer_databases_are_left_alone),
        scratch_test(a_file_system_without_locks_is_named),
        scratch_test(damaged_databases_are_left_alone),
        scratch_test(a_fresh_campaign_does_not_disturb_one_that_is_running),
        scratch_test(processes_that_start_together_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
