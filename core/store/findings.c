#include "store/findings.h"

#include "base/text.h"

static const char *text_of(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, NULL);
}

static tn_rc put_summary(struct tn_db *db, const cJSON *f, int64_t number, struct tn_err *err)
{
    return tn_db_run(
        db, err,
        "INSERT OR REPLACE INTO findings (id, number, kind, api, verdict, cause, severity, rank, "
        "input, got, expected, law, promised_by, key, operation, library, version, dtype, mode, "
        "strict, expected_source) VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?, ?, ?)",
        "sisssssisssssssssssns", text_of(f, "id"), number, text_of(f, "kind"), text_of(f, "api"),
        text_of(f, "verdict"), text_of(f, "cause"), text_of(f, "severity"),
        tn_json_int(f, "rank", 0), text_of(f, "input"), text_of(f, "got"), text_of(f, "expected"),
        text_of(f, "law"), text_of(f, "promised_by"), text_of(f, "key"), text_of(f, "operation"),
        text_of(f, "library"), text_of(f, "version"), text_of(f, "dtype"), text_of(f, "mode"),
        tn_json_bool(f, "strict", false), text_of(f, "expected_source"));
}

tn_rc tn_store_finding_put(struct tn_db *db, const cJSON *finding, bool numbered, int64_t *number,
                           struct tn_err *err)
{
    const char *id = text_of(finding, "id");
    cJSON *old = NULL;
    TN_TRY(tn_db_row(db, &old, err, "SELECT number, version, rank FROM findings WHERE id = ?", "s",
                     id));
    bool keep_old = old && text_of(finding, "library") &&
                    tn_equal(text_of(old, "version"), text_of(finding, "version")) &&
                    tn_json_int(old, "rank", 0) >= tn_json_int(finding, "rank", 0);
    *number = keep_old ? 0 : tn_json_int(old, "number", 0);
    cJSON_Delete(old);
    if (keep_old)
        return TN_OK;
    if (numbered && *number == 0)
        TN_TRY(
            tn_db_number(db, number, err, "SELECT coalesce(max(number), 0) + 1 FROM findings", ""));
    TN_TRY(put_summary(db, finding, *number, err));
    TN_TRY(tn_db_run(db, err,
                     "UPDATE finding_marks SET replay = NULL, replayed_with = NULL WHERE id = ?",
                     "s", id));
    return tn_db_run(db, err, "INSERT OR REPLACE INTO finding_records VALUES (?, ?)", "sj", id,
                     finding);
}

tn_rc tn_store_finding_exists(struct tn_db *db, const char *id, bool *exists, struct tn_err *err)
{
    int64_t count = 0;
    TN_TRY(tn_db_number(db, &count, err, "SELECT count(*) FROM findings WHERE id = ?", "s", id));
    *exists = count > 0;
    return TN_OK;
}

/* All but the text is in the index on rank, so that most filters never read the table. */
#define MATCHES                                                                                 \
    " WHERE (?1 IS NULL OR library = ?1)"                                                       \
    " AND (?7 IS NULL OR kind = ?7)"                                                            \
    " AND (?2 IS NULL OR verdict = ?2 OR (?2 = 'reported' AND verdict = 'question')"            \
    " OR (?2 IN ('bug', 'reported') AND verdict IN ('defect', 'crash', 'changed', 'removed')))" \
    " AND (?3 IS NULL OR severity = ?3) AND strict >= ?4"                                       \
    " AND (NOT ?5 OR f.id NOT IN (SELECT id FROM finding_marks WHERE mark = 'dismissed'))"
#define LIKE_TEXT " LIKE ?6 ESCAPE '\\'"
/* Joining the columns takes three times as long, and only a text with a space can span them. */
#define HAS_TEXT                                                                               \
    " AND (api" LIKE_TEXT " OR key" LIKE_TEXT " OR dtype" LIKE_TEXT " OR mode" LIKE_TEXT       \
    " OR verdict" LIKE_TEXT " OR cause" LIKE_TEXT " OR law" LIKE_TEXT " OR f.id" LIKE_TEXT     \
    " OR (instr(?6, ' ')"                                                                      \
    " AND printf('%s %s %s %s %s %s %s', f.id, api, coalesce(key, law), dtype, mode, verdict," \
    " cause)" LIKE_TEXT "))"
#define ANY_TEXT " AND ?6 IS NULL"
#define PAGE(condition)                                                                 \
    "SELECT f.*, mark, note, replay FROM findings f LEFT JOIN finding_marks USING (id)" \
    " WHERE f.rowid IN (SELECT f.rowid FROM findings f" condition                       \
    " ORDER BY rank DESC, api, f.id LIMIT ?8 OFFSET ?9) ORDER BY rank DESC, api, f.id"

/* The caller frees. */
static char *like_pattern(const struct tn_finding_filter *filter)
{
    const char *text = filter->key ? filter->key : filter->text, *any = filter->key ? "" : "%";
    if (tn_is_empty(text))
        return NULL;
    struct tn_buf pattern = {0};
    tn_buf_puts(&pattern, any);
    for (; *text; text++)
        tn_buf_printf(&pattern, strchr("%_\\", *text) ? "\\%c" : "%c", *text);
    tn_buf_puts(&pattern, any);
    return tn_buf_detach(&pattern);
}

static tn_rc count_matches(struct tn_db *db, const char *query,
                           const struct tn_finding_filter *filter, const char *pattern,
                           int64_t *count, struct tn_err *err)
{
    return tn_db_number(db, count, err, query, "sssnnss", filter->library, filter->verdict,
                        filter->severity, filter->strict, filter->undismissed, pattern,
                        filter->kind);
}

/* Walking the index on rank reads rows at random, and pays only if the page fills early: here,
 * when over a fifth of the first thousand rows match. */
static bool page_fills_early(struct tn_db *db, const struct tn_finding_filter *filter,
                             const char *pattern)
{
    if (!filter->limit)
        return false;
    const char *sample =
        "SELECT count(*) FROM findings f NOT INDEXED" MATCHES HAS_TEXT " AND f.rowid <= 1000";
    int64_t found = 0;
    struct tn_err ignored;
    return count_matches(db, sample, filter, pattern, &found, &ignored) == TN_OK && found > 200;
}

tn_rc tn_store_findings_list(struct tn_db *db, const struct tn_finding_filter *filter,
                             cJSON **summaries, int64_t *total, struct tn_err *err)
{
    char *pattern = like_pattern(filter);
    const char *query = PAGE(MATCHES ANY_TEXT);
    if (pattern)
        query = page_fills_early(db, filter, pattern) ? PAGE(MATCHES HAS_TEXT)
                                                      : PAGE(" NOT INDEXED" MATCHES HAS_TEXT);
    tn_rc rc =
        tn_db_rows(db, summaries, err, query, "sssnnssii", filter->library, filter->verdict,
                   filter->severity, filter->strict, filter->undismissed, pattern, filter->kind,
                   filter->limit ? (int64_t)filter->limit : (int64_t)-1, (int64_t)filter->offset);
    *total = rc == TN_OK ? cJSON_GetArraySize(*summaries) : 0;
    if (rc == TN_OK && (filter->offset || (size_t)*total == filter->limit)) {
        query = pattern ? "SELECT count(*) FROM findings f" MATCHES HAS_TEXT
                        : "SELECT count(*) FROM findings f" MATCHES ANY_TEXT;
        rc = count_matches(db, query, filter, pattern, total, err);
        if (rc != TN_OK)
            cJSON_Delete(*summaries);
    }
    TN_JSON_EACH (summary, rc == TN_OK ? *summaries : NULL)
        tn_json_set_bool(summary, "strict", tn_json_bool(summary, "strict", false));
    free(pattern);
    return rc;
}

tn_rc tn_store_findings_libraries(struct tn_db *db, struct tn_strvec *names, struct tn_err *err)
{
    cJSON *rows = NULL;
    TN_TRY(tn_db_rows(db, &rows, err,
                      "SELECT DISTINCT library FROM findings WHERE library NOTNULL ORDER BY 1",
                      ""));
    TN_JSON_EACH (row, rows)
        tn_strvec_push(names, text_of(row, "library"));
    cJSON_Delete(rows);
    return TN_OK;
}

tn_rc tn_store_findings_named(struct tn_db *db, const char *name, int64_t number, cJSON **findings,
                              struct tn_err *err)
{
    cJSON *rows = NULL;
    TN_TRY(
        tn_db_rows(db, &rows, err,
                   "SELECT number, kind, record AS record_json FROM findings JOIN finding_records "
                   "USING (id) WHERE (id >= ?1 AND id < ?1 || '~') OR number = ?2 LIMIT 2",
                   "si", number ? NULL : name, number));
    *findings = cJSON_CreateArray();
    TN_JSON_EACH (row, rows) {
        cJSON *finding = cJSON_DetachItemFromObjectCaseSensitive(row, "record");
        if (cJSON_IsObject(finding)) {
            tn_json_set_copy(finding, "number", tn_json_get(row, "number"));
            tn_json_set_copy(finding, "kind", tn_json_get(row, "kind"));
            cJSON_AddItemToArray(*findings, finding);
        } else {
            cJSON_Delete(finding);
        }
    }
    cJSON_Delete(rows);
    return TN_OK;
}

tn_rc tn_store_finding_mark(struct tn_db *db, const char *id, const char *mark, const char *note,
                            struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO finding_marks (id, mark, note) VALUES (?1, ?2, ?3) "
                     "ON CONFLICT (id) DO UPDATE SET mark = ?2, note = coalesce(?3, note)",
                     "sss", id, mark, note);
}

tn_rc tn_store_finding_replayed(struct tn_db *db, const char *id, const cJSON *outcome,
                                struct tn_err *err)
{
    return tn_db_run(db, err,
                     "INSERT INTO finding_marks (id, replay, replayed_with) VALUES (?1, ?2, ?3) "
                     "ON CONFLICT (id) DO UPDATE SET replay = ?2, replayed_with = ?3",
                     "sss", id, text_of(outcome, "status"), text_of(outcome, "replayed_with"));
}

tn_rc tn_store_finding_add_marks(struct tn_db *db, cJSON *finding, struct tn_err *err)
{
    cJSON *row = NULL;
    TN_TRY(tn_db_row(db, &row, err,
                     "SELECT mark, note, replay, replayed_with FROM finding_marks WHERE id = ?",
                     "s", text_of(finding, "id")));
    /* A replay alone says nothing of the mark that an export came with. */
    bool marked = text_of(row, "mark") || text_of(row, "note");
    TN_JSON_EACH (field, row) {
        if (marked || tn_starts_with(field->string, "replay"))
            tn_json_set_copy(finding, field->string, field);
    }
    cJSON_Delete(row);
    return TN_OK;
}

tn_rc tn_store_unread_sessions(struct tn_db *db, struct tn_strvec *ids, struct tn_err *err)
{
    cJSON *rows = NULL;
    TN_TRY(tn_db_rows(db, &rows, err,
                      "SELECT id FROM unread_sessions JOIN sessions USING (id) ORDER BY created",
                      ""));
    TN_JSON_EACH (row, rows)
        tn_strvec_push(ids, text_of(row, "id"));
    cJSON_Delete(rows);
    return TN_OK;
}

tn_rc tn_store_session_was_read(struct tn_db *db, const char *id, struct tn_err *err)
{
    return tn_db_run(db, err, "DELETE FROM unread_sessions WHERE id = ?", "s", id);
}
