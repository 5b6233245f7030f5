#include "config/trust.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#include <sys/stat.h>

static bool leaves_project(const char *path, const char *value)
{
    char *project = tn_path_parent(path);
    char *filled = tn_replace(value, "{project_root}", project);
    char *joined = filled[0] == '~' ? tn_strdup(filled) : tn_path_join(project, filled);
    char *real = tn_path_real(joined);
    char *real_project = tn_path_real(project);
    bool leaves = strstr(filled, "..") || !tn_path_inside(real, real_project);
    free(real_project);
    free(real);
    free(joined);
    free(filled);
    free(project);
    return leaves;
}

bool tn_trust_is_needed(const char *path, const struct tn_setting *setting)
{
    if (setting->key->guard == TN_KEY_CONFINED)
        return leaves_project(path, setting->text);
    return setting->key->guard != TN_KEY_OPEN;
}

/* The real path of the file and a digest of its guarded settings; NULL when it has none. */
static char *statement_of(const char *path, const struct tn_layer *layer)
{
    struct tn_strvec lines = {0};
    TN_EACH (const struct tn_setting, setting, &layer->settings)
        if (tn_trust_is_needed(path, setting))
            tn_strvec_pushf(&lines, "%s %zu %zu %s", setting->name, setting->items.len,
                            strlen(setting->text), setting->text);
    if (lines.len == 0)
        return NULL;
    tn_strvec_sort(&lines);
    char *joined = tn_strvec_join(&lines, "\n");
    char digest[TN_SHA256_HEX];
    tn_sha256_hex(joined, strlen(joined), digest);
    char *real = tn_path_real(path);
    char *statement = tn_format("%s\n%s\n", real, digest);
    free(real);
    free(joined);
    tn_strvec_release(&lines);
    return statement;
}

/* A file for each project, so that two tenons never rewrite the same one. */
static char *record_path(const char *path)
{
    char *real = tn_path_real(path);
    char digest[TN_SHA256_HEX];
    tn_sha256_hex(real, strlen(real), digest);
    char *folder = tn_path_user_config();
    char *record = tn_format("%s/trusted/%s", folder, digest);
    free(folder);
    free(real);
    return record;
}

bool tn_trust_is_given(const char *path, const struct tn_layer *layer)
{
    char *statement = statement_of(path, layer);
    if (!statement)
        return true;
    char *record = record_path(path);
    struct tn_buf recorded = {0};
    struct tn_err unreadable;
    bool given = tn_fs_read(record, strlen(statement), &recorded, &unreadable) == TN_OK &&
                 tn_equal(tn_buf_str(&recorded), statement);
    tn_buf_release(&recorded);
    free(record);
    free(statement);
    return given;
}

tn_rc tn_trust_give(const char *path, const struct tn_layer *layer, struct tn_err *err)
{
    char *statement = statement_of(path, layer);
    if (!statement)
        return TN_OK;
    char *record = record_path(path);
    tn_rc rc = tn_fs_write_atomic(record, statement, strlen(statement), S_IRUSR | S_IWUSR, err);
    free(record);
    free(statement);
    return rc;
}
