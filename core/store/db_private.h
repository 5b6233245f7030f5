/* What opening (db_open.c) and statements (db.c) share. */
#ifndef TN_STORE_DB_PRIVATE_H
#define TN_STORE_DB_PRIVATE_H

#include "base/map.h"
#include "store/db.h"

#include <sqlite3.h>

struct tn_db {
    sqlite3 *handle;
    char *workspace;
    char *path;
    struct tn_map statements; /* SQL text to sqlite3_stmt */
    int depth;                /* of open transactions */
    bool checked;             /* for damage */
};

/* Turns the connection's last error into one with a way out. */
tn_rc tn_db_fail(const struct tn_db *db, struct tn_err *err);
tn_rc tn_db_exec(struct tn_db *db, const char *script, struct tn_err *err);
/* Reads the whole file once, so it is called before the first write and not on opening. */
tn_rc tn_db_check_whole(struct tn_db *db, struct tn_err *err);

#endif
