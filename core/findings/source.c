#include "findings/source.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "findings/export.h"
#include "findings/script.h"

/* Where its script is, under a workspace or an export; NULL if it has none. The caller frees. */
static char *script_path(const char *folder, const cJSON *finding)
{
    char *name = tn_finding_name(finding);
    char *path = name ? tn_format("%s/repros/%s.py", folder, name) : NULL;
    free(name);
    return path;
}

static tn_rc save_one(struct tn_db *db, const cJSON *finding, struct tn_err *err)
{
    int64_t number = 0;
    TN_TRY(tn_store_finding_put(db, finding, tn_finding_is_reported(finding), &number, err));
    if (number == 0)
        return TN_OK;
    cJSON *numbered = cJSON_Duplicate(finding, true);
    tn_json_set_int(numbered, "number", number);
    char *path = script_path(tn_db_workspace(db), numbered);
    struct tn_buf script = {0};
    tn_script_put(&script, numbered);
    tn_rc rc = tn_fs_write_text(path, script.data, err);
    tn_buf_release(&script);
    free(path);
    cJSON_Delete(numbered);
    return rc;
}

tn_rc tn_findings_save(struct tn_db *db, const cJSON *findings, struct tn_err *err)
{
    TN_TRY(tn_db_begin(db, err));
    tn_rc rc = TN_OK;
    for (const cJSON *it = tn_json_first(findings); it && rc == TN_OK; it = it->next)
        rc = save_one(db, it, err);
    return tn_db_end(db, rc, err);
}

tn_rc tn_findings_add(struct tn_db *db, const struct tn_finding *finding,
                      const struct tn_target *target, cJSON **stored, struct tn_err *err)
{
    cJSON *record = tn_finding_record(finding, target);
    tn_rc rc = tn_db_begin(db, err);
    if (rc == TN_OK)
        rc = tn_db_end(db, save_one(db, record, err), err);
    if (rc == TN_OK && stored)
        rc = tn_finding_source_get(&(struct tn_finding_source){db}, tn_json_str(record, "id", ""),
                                   stored, err);
    cJSON_Delete(record);
    return rc;
}

tn_rc tn_finding_source_open(struct tn_finding_source *source, struct tn_db *db, const char *folder,
                             struct tn_err *err)
{
    *source = (struct tn_finding_source){db};
    if (!folder)
        return TN_OK;
    source->folder = tn_path_absolute(folder);
    TN_TRY(tn_export_read_metadata(source->folder, &source->metadata, err));
    TN_JSON_EACH (record, tn_json_get(source->metadata, "records")) {
        tn_export_restore_record(record);
        if (db)
            TN_TRY(tn_store_finding_add_marks(db, record, err));
    }
    return TN_OK;
}

void tn_finding_source_close(struct tn_finding_source *source)
{
    free(source->folder);
    cJSON_Delete(source->metadata);
}

static void add_repro(const struct tn_finding_source *source, cJSON *finding)
{
    char *path =
        script_path(source->folder ? source->folder : tn_db_workspace(source->db), finding);
    tn_json_set_str(finding, "repro", path);
    free(path);
}

static bool has(const cJSON *finding, const char *key, const char *value)
{
    return !value || tn_equal(tn_json_str(finding, key, NULL), value);
}

static bool passes(const cJSON *finding, const struct tn_finding_filter *filter)
{
    static const char *const searched[] = {"id",   "api",     "key",   "dtype",
                                           "mode", "verdict", "cause", "law"};
    bool found = tn_is_empty(filter->text);
    for (size_t i = 0; !found && i < TN_COUNT(searched); i++)
        found = strcasestr(tn_json_str(finding, searched[i], ""), filter->text) != NULL;
    found = filter->key ? has(finding, "key", filter->key) : found;
    bool verdict = tn_equal(filter->verdict, "bug") ? tn_finding_is_bug(finding)
                   : tn_equal(filter->verdict, "reported")
                       ? tn_finding_is_reported(finding)
                       : has(finding, "verdict", filter->verdict);
    return found && verdict && has(finding, "kind", filter->kind) &&
           has(finding, "library", filter->library) && has(finding, "severity", filter->severity) &&
           tn_json_bool(finding, "strict", false) >= filter->strict &&
           !(filter->undismissed && has(finding, "mark", "dismissed"));
}

static cJSON *list_export(const struct tn_finding_source *source,
                          const struct tn_finding_filter *filter, int64_t *total)
{
    static const char *const keys[] = {
        "id",   "number", "key",    "operation", "library",  "version",
        "api",  "dtype",  "mode",   "verdict",   "cause",    "severity",
        "rank", "strict", "input",  "got",       "expected", "expected_source",
        "mark", "note",   "replay", "kind",      "law",      "promised_by"};
    cJSON *summaries = cJSON_CreateArray();
    size_t count = 0;
    TN_JSON_EACH (record, tn_json_get(source->metadata, "records")) {
        if (!passes(record, filter) || count++ < filter->offset ||
            (filter->limit && count > filter->offset + filter->limit))
            continue;
        cJSON *summary = tn_json_push_object(summaries);
        for (size_t i = 0; i < TN_COUNT(keys); i++)
            tn_json_set_copy(summary, keys[i], tn_json_get(record, keys[i]));
    }
    *total = (int64_t)count;
    return summaries;
}

static void drop_other_kinds_fields(cJSON *summary)
{
    static const char *const of_differential[] = {"key",     "operation",       "library",
                                                  "version", "dtype",           "mode",
                                                  "strict",  "expected_source", NULL};
    static const char *const of_others[] = {"law", "promised_by", NULL};
    const char *const *key = tn_finding_is_differential(summary) ? of_others : of_differential;
    for (; *key; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(summary, *key);
}

tn_rc tn_finding_source_list(const struct tn_finding_source *source,
                             const struct tn_finding_filter *filter, cJSON **summaries,
                             int64_t *total, struct tn_err *err)
{
    if (source->folder || !source->db)
        *summaries = list_export(source, filter, total);
    else
        TN_TRY(tn_store_findings_list(source->db, filter, summaries, total, err));
    TN_JSON_EACH (summary, *summaries) {
        drop_other_kinds_fields(summary);
        add_repro(source, summary);
    }
    return TN_OK;
}

tn_rc tn_finding_source_libraries(const struct tn_finding_source *source, struct tn_strvec *names,
                                  struct tn_err *err)
{
    if (!source->folder && source->db)
        return tn_store_findings_libraries(source->db, names, err);
    TN_JSON_EACH (record, tn_json_get(source->metadata, "records")) {
        if (tn_finding_is_differential(record))
            tn_strvec_push_unique(names, tn_json_str(record, "library", ""));
    }
    tn_strvec_sort(names);
    return TN_OK;
}

/* 7, 007, bug_007_i0 and repros/bug_007_i0.py all give 7. More digits are the start of an id. */
static int64_t number_in(const char *name)
{
    const char *digits = tn_after_prefix(tn_path_name(name), "bug_");
    if (!digits && (strlen(name) > 5 || name[strspn(name, "0123456789")]))
        return 0;
    return strtoll(digits ? digits : name, NULL, 10);
}

tn_rc tn_finding_source_get(const struct tn_finding_source *source, const char *name,
                            cJSON **finding, struct tn_err *err)
{
    int64_t number = number_in(name);
    cJSON *found = NULL;
    if (!source->folder && source->db)
        TN_TRY(tn_store_findings_named(source->db, name, number, &found, err));
    else
        found = cJSON_CreateArray();
    TN_JSON_EACH (record, tn_json_get(source->metadata, "records")) {
        if (number ? tn_json_int(record, "number", 0) == number
                   : tn_starts_with(tn_json_str(record, "id", ""), name))
            cJSON_AddItemToArray(found, cJSON_Duplicate(record, true));
    }
    int count = cJSON_GetArraySize(found);
    tn_rc rc = TN_OK;
    if (count != 1) {
        tn_fail(err, TN_EINPUT,
                count ? "several findings start with '%s'" : "there is no finding '%s'", name);
        rc = tn_err_hint(err, "`tenon findings list --all` shows their ids");
    } else if (source->db) {
        rc = tn_store_finding_add_marks(source->db, found->child, err);
    }
    if (rc == TN_OK) {
        *finding = cJSON_DetachItemFromArray(found, 0);
        add_repro(source, *finding);
    }
    cJSON_Delete(found);
    return rc;
}

tn_rc tn_finding_source_select(const struct tn_finding_source *source,
                               const struct tn_finding_filter *filter, cJSON **findings,
                               struct tn_err *err)
{
    cJSON *summaries = NULL;
    TN_TRY(tn_finding_source_list(source, filter, &summaries, &(int64_t){0}, err));
    cJSON *all = cJSON_CreateArray();
    tn_rc rc = TN_OK;
    for (const cJSON *it = tn_json_first(summaries); it && rc == TN_OK; it = it->next) {
        cJSON *finding = NULL;
        rc = tn_finding_source_get(source, tn_json_str(it, "id", ""), &finding, err);
        if (rc == TN_OK)
            cJSON_AddItemToArray(all, finding);
    }
    cJSON_Delete(summaries);
    if (rc == TN_OK)
        *findings = all;
    else
        cJSON_Delete(all);
    return rc;
}
