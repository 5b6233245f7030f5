/* The workspace's SQLite database: opening, migrating, and statements with bound values.
 * SQL lives in core/store/ alone; other layers call the typed functions beside this file. */
#ifndef TN_STORE_DB_H
#define TN_STORE_DB_H

#include "base/json.h"

enum { TN_DB_FORMAT = 2 };

struct tn_db;

/* Opens WORKSPACE/tenon.db, making it if need be, and applies store/schema/N/ for each format
 * it lacks. A foreign, damaged or newer database is refused and left as it is. */
tn_rc tn_db_open(const char *workspace, struct tn_db **out, struct tn_err *err);
void tn_db_close(struct tn_db *db);
bool tn_db_exists(const char *workspace);
const char *tn_db_workspace(const struct tn_db *db); /* absolute; borrowed */

/* `types` has a letter for each `?`, and says what follows it:
 *   s  const char * (NULL is SQL's NULL)    i  int64_t (cast it)    n  int or bool
 *   d  double       j  const cJSON * (stored as text)       b  const void *, then size_t
 * Statements are prepared once and kept, so sql should be a constant. */
tn_rc tn_db_run(struct tn_db *db, struct tn_err *err, const char *sql, const char *types, ...);
int64_t tn_db_last_id(const struct tn_db *db);

/* A row is an object keyed by column name. A column named NAME_json is parsed and keyed NAME;
 * a blob comes as hex digits. The caller frees the array, or the row, which is NULL for none. */
tn_rc tn_db_rows(struct tn_db *db, cJSON **rows, struct tn_err *err, const char *sql,
                 const char *types, ...);
tn_rc tn_db_row(struct tn_db *db, cJSON **row, struct tn_err *err, const char *sql,
                const char *types, ...);
/* The first column of the first row; 0 for none. */
tn_rc tn_db_number(struct tn_db *db, int64_t *out, struct tn_err *err, const char *sql,
                   const char *types, ...);

/* Transactions nest. After a successful begin, always call tn_db_end with the outcome so far:
 * it commits on TN_OK, otherwise rolls back, and returns the final outcome. */
tn_rc tn_db_begin(struct tn_db *db, struct tn_err *err);
tn_rc tn_db_end(struct tn_db *db, tn_rc outcome, struct tn_err *err);

#endif
