#include "findings/export.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "findings/finding.h"
#include "findings/report.h"
#include "findings/script.h"

#include <unistd.h>

/* An export with only differential findings is of format 1. */
enum { FORMAT = 2, MAX_FILE_BYTES = 256 << 20 };

static void add_file(struct tn_export *export, char *path, struct tn_buf *text)
{
    TN_PUSH(&export->files, (struct tn_export_file){path, tn_buf_detach(text)});
}

static int by_path(const void *left, const void *right)
{
    const char *a = ((const struct tn_export_file *)left)->path;
    const char *b = ((const struct tn_export_file *)right)->path;
    int first = tn_equal(b, TN_EXPORT_METADATA) - tn_equal(a, TN_EXPORT_METADATA);
    return first ? first : strcmp(a, b);
}

/* The fields that Xamt++ has in its records. */
static void add_peer_fields(cJSON *record, const cJSON *finding)
{
    tn_json_set_copy(record, "original_id", tn_json_get(finding, "id"));
    tn_json_set_copy(record, "key_text", tn_json_get(finding, "key"));
    struct tn_strvec parts = {0};
    tn_strvec_split(&parts, tn_json_str(finding, "key", ""), "/");
    tn_json_set_strings(record, "key", &parts);
    tn_strvec_release(&parts);
    tn_json_set_copy(record, "base", tn_json_get(finding, "operation"));
    tn_json_set_copy(record, "class", tn_json_get(finding, "verdict"));
    tn_json_set_str(record, "source", "tenon");
    cJSON *apis = tn_json_set_array(record, "apis");
    cJSON *chosen = tn_json_set_object(record, "chosen");
    cJSON *stored = tn_json_set_object(record, "stored_outputs");
    const cJSON *others = tn_json_first(tn_json_get(finding, "outputs"));
    for (const cJSON *it = finding; it; it = it == finding ? others : it->next) {
        const char *library = tn_json_str(it, "library", "");
        tn_json_push_str(apis, tn_json_str(it, "api", ""));
        if (!tn_json_get(chosen, library)) {
            tn_json_set_copy(chosen, library, tn_json_get(it, "api"));
            tn_json_set_copy(stored, library, tn_json_get(it, "result"));
        }
    }
}

static void drop_local_fields(cJSON *record)
{
    static const char *const local[] = {"repro", "replay", "project", "session"};
    for (size_t i = 0; i < TN_COUNT(local); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(record, local[i]);
}

void tn_export_restore_record(cJSON *record)
{
    static const char *const added[] = {"name",   "file",          "original_id", "key_text",
                                        "base",   "class",         "source",      "apis",
                                        "chosen", "stored_outputs"};
    if (tn_json_get(record, "key_text"))
        tn_json_set_copy(record, "key", tn_json_get(record, "key_text"));
    for (size_t i = 0; i < TN_COUNT(added); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(record, added[i]);
    drop_local_fields(record);
    if (!tn_json_get(record, "kind"))
        tn_json_set_str(record, "kind", tn_finding_kind(record));
}

void tn_export_build(struct tn_export *export, const cJSON *bugs)
{
    struct tn_buf text = {0};
    cJSON *metadata = cJSON_CreateObject();
    tn_json_set_int(metadata, "tenon_export", 1);
    tn_json_set_int(metadata, "count", cJSON_GetArraySize(bugs));
    cJSON *records = tn_json_set_array(metadata, "records");
    TN_JSON_EACH (bug, bugs) {
        char *name = tn_finding_name(bug);
        cJSON *record = cJSON_Duplicate(bug, true);
        drop_local_fields(record);
        tn_script_put(&text, record);
        tn_json_set_str(record, "name", name);
        tn_json_set_strf(record, "file", "repros/%s.py", name);
        if (tn_finding_is_differential(bug))
            add_peer_fields(record, bug);
        else
            tn_json_set_int(metadata, "tenon_export", FORMAT);
        cJSON_AddItemToArray(records, record);
        add_file(export, tn_format("repros/%s.py", name), &text);
        tn_report_put_bug(&text, bug);
        add_file(export, tn_format("reports/%s.md", name), &text);
        free(name);
    }
    tn_report_put_index(&text, bugs);
    add_file(export, tn_strdup("README.md"), &text);
    tn_script_put_tests(&text, bugs);
    add_file(export, tn_strdup("test_regressions.py"), &text);
    TN_SORT(&export->files, by_path);
    cJSON *digests = tn_json_set_object(metadata, "files");
    TN_EACH (const struct tn_export_file, file, &export->files) {
        char digest[TN_SHA256_HEX];
        tn_sha256_hex(file->text, strlen(file->text), digest);
        cJSON_AddStringToObject(digests, file->path, digest);
    }
    tn_json_put_pretty(&text, metadata);
    add_file(export, tn_strdup(TN_EXPORT_METADATA), &text);
    TN_SORT(&export->files, by_path);
    cJSON_Delete(metadata);
}

void tn_export_release(struct tn_export *export)
{
    TN_EACH (struct tn_export_file, file, &export->files) {
        free(file->path);
        free(file->text);
    }
    TN_VEC_RELEASE(&export->files);
}

static tn_rc read_file(const char *folder, const char *name, struct tn_buf *out, struct tn_err *err)
{
    char *path = tn_path_join(folder, name);
    tn_rc rc = tn_fs_read(path, MAX_FILE_BYTES, out, err);
    free(path);
    return rc;
}

static bool stays_inside(const char *folder, const char *name)
{
    char *path = tn_path_join(folder, name);
    char *real = tn_path_real(path);
    char *top = tn_path_real(folder);
    bool inside = *name != '/' && !strstr(name, "..") && tn_path_inside(real, top);
    free(top);
    free(real);
    free(path);
    return inside;
}

static tn_rc check_metadata(const char *folder, const cJSON *metadata, struct tn_err *err)
{
    int64_t format = tn_json_int(metadata, "tenon_export", 0);
    if (format > FORMAT)
        return tn_fail(err, TN_EINPUT, "a newer tenon wrote it");
    bool sound = format >= 1 && cJSON_IsArray(tn_json_get(metadata, "records")) &&
                 cJSON_IsObject(tn_json_get(metadata, "files"));
    TN_JSON_EACH (record, tn_json_get(metadata, "records"))
        sound &= *tn_json_str(record, "id", "") && tn_json_int(record, "number", 0) > 0;
    if (!sound)
        return tn_fail(err, TN_EINPUT, "its " TN_EXPORT_METADATA " is not one that tenon wrote");
    TN_JSON_EACH (file, tn_json_get(metadata, "files")) {
        if (!stays_inside(folder, file->string))
            return tn_fail(err, TN_EINPUT, "it lists %s, which is outside it", file->string);
    }
    return TN_OK;
}

tn_rc tn_export_read_metadata(const char *folder, cJSON **metadata, struct tn_err *err)
{
    struct tn_buf text = {0};
    cJSON *parsed = NULL;
    tn_rc rc = read_file(folder, TN_EXPORT_METADATA, &text, err);
    if (rc == TN_OK)
        rc = tn_json_parse(tn_buf_str(&text), text.len, &parsed, err);
    if (rc == TN_OK)
        rc = check_metadata(folder, parsed, err);
    tn_buf_release(&text);
    if (rc != TN_OK) {
        cJSON_Delete(parsed);
        tn_err_wrap(err, "cannot read %s as an export", folder);
        return tn_err_hint(err, "`tenon findings export DIR` writes one");
    }
    *metadata = parsed;
    return TN_OK;
}

tn_rc tn_export_read(struct tn_export *export, const char *folder, struct tn_err *err)
{
    cJSON *metadata = NULL;
    TN_TRY(tn_export_read_metadata(folder, &metadata, err));
    struct tn_buf text = {0};
    tn_rc rc = read_file(folder, TN_EXPORT_METADATA, &text, err);
    add_file(export, tn_strdup(TN_EXPORT_METADATA), &text);
    for (const cJSON *it = tn_json_get(metadata, "files")->child; it && rc == TN_OK;
         it = it->next) {
        rc = read_file(folder, it->string, &text, err);
        add_file(export, tn_strdup(it->string), &text);
    }
    TN_SORT(&export->files, by_path);
    cJSON_Delete(metadata);
    return rc;
}

/* Whether the file has that digest, or that text. Either may be NULL. */
static bool file_is(const char *folder, const char *name, const char *digest, const char *text)
{
    struct tn_buf content = {0};
    struct tn_err ignored;
    char own[TN_SHA256_HEX];
    bool read = read_file(folder, name, &content, &ignored) == TN_OK;
    tn_sha256_hex(tn_buf_str(&content), content.len, own);
    bool same = read && (tn_equal(own, digest) || tn_equal(tn_buf_str(&content), text));
    tn_buf_release(&content);
    return same;
}

static tn_rc check_room(const struct tn_export *export, const char *folder, const cJSON *old,
                        struct tn_err *err)
{
    TN_EACH (const struct tn_export_file, file, &export->files) {
        char *path = tn_path_join(folder, file->path);
        const char *digest = tn_json_str(tn_json_get(old, "files"), file->path, NULL);
        bool ours = !tn_fs_exists(path) || (old && tn_equal(file->path, TN_EXPORT_METADATA)) ||
                    file_is(folder, file->path, digest, file->text);
        if (!ours) {
            tn_fail(err, TN_EINPUT, "%s %s, so nothing was exported", path,
                    digest ? "has been changed" : "is not tenon's");
            tn_err_hint(err, "move it away, or export to another folder");
        }
        free(path);
        if (!ours)
            return err->rc;
    }
    return TN_OK;
}

static void remove_stale(const struct tn_export *export, const char *folder, const cJSON *old)
{
    TN_JSON_EACH (entry, tn_json_get(old, "files")) {
        struct tn_export_file key = {entry->string};
        if (bsearch(&key, export->files.items, export->files.len, sizeof(key), by_path) ||
            !file_is(folder, entry->string, cJSON_GetStringValue(entry), NULL))
            continue;
        char *path = tn_path_join(folder, entry->string);
        unlink(path);
        free(path);
    }
}

tn_rc tn_export_write(const struct tn_export *export, const char *folder, struct tn_err *err)
{
    cJSON *old = NULL;
    struct tn_err none;
    tn_export_read_metadata(folder, &old, &none);
    tn_rc rc = check_room(export, folder, old, err);
    if (rc == TN_OK)
        remove_stale(export, folder, old);
    /* The metadata goes last: until then the old one still says which files are tenon's. */
    for (size_t i = export->files.len; rc == TN_OK && i > 0; i--) {
        char *path = tn_path_join(folder, export->files.items[i - 1].path);
        rc = tn_fs_write_text(path, export->files.items[i - 1].text, err);
        free(path);
    }
    cJSON_Delete(old);
    return rc;
}

tn_rc tn_export_check(const char *folder, size_t *count, struct tn_strvec *problems,
                      struct tn_err *err)
{
    cJSON *metadata = NULL;
    TN_TRY(tn_export_read_metadata(folder, &metadata, err));
    const cJSON *files = tn_json_get(metadata, "files");
    TN_JSON_EACH (entry, files) {
        char *path = tn_path_join(folder, entry->string);
        if (!file_is(folder, entry->string, cJSON_GetStringValue(entry), NULL))
            tn_strvec_pushf(problems, "%s %s", entry->string,
                            tn_fs_exists(path) ? "has been changed" : "is missing");
        free(path);
    }
    struct tn_strvec ids = {0};
    *count = 0;
    TN_JSON_EACH (record, tn_json_get(metadata, "records")) {
        const char *id = tn_json_str(record, "id", "");
        if (!tn_strvec_push_unique(&ids, id))
            tn_strvec_pushf(problems, "%s is there twice", id);
        if (!tn_json_get(files, tn_json_str(record, "file", "")))
            tn_strvec_pushf(problems, "%s has no script", id);
        tn_finding_check(record, problems);
        ++*count;
    }
    if (tn_json_int(metadata, "count", -1) != (int64_t)*count)
        tn_strvec_pushf(problems, "count is not %zu, the number of records", *count);
    tn_strvec_release(&ids);
    cJSON_Delete(metadata);
    return TN_OK;
}
