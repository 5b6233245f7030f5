#include "target/cache.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"

enum { MAX_BYTES = 32 << 20 };

static char *path_of(const struct tn_config *config, const char *kind,
                     const struct tn_target *target)
{
    return tn_format("%s/cache/%s/%016llx.json", tn_config_workspace(config), kind,
                     (unsigned long long)tn_hash_text(target->module));
}

cJSON *tn_cache_read(const struct tn_config *config, const char *kind,
                     const struct tn_target *target)
{
    char *path = path_of(config, kind, target);
    struct tn_buf text = {0};
    struct tn_err ignored;
    cJSON *file = NULL;
    if (tn_fs_read(path, MAX_BYTES, &text, &ignored) == TN_OK)
        tn_json_parse(tn_buf_str(&text), text.len, &file, &ignored);
    cJSON *object = NULL;
    if (tn_equal(tn_json_str(file, "tenon", NULL), PACKAGE_VERSION) &&
        cJSON_IsObject(tn_json_get(file, kind)))
        object = cJSON_DetachItemFromObjectCaseSensitive(file, kind);
    cJSON_Delete(file);
    tn_buf_release(&text);
    free(path);
    return object ? object : cJSON_CreateObject();
}

void tn_cache_write(const struct tn_config *config, const char *kind,
                    const struct tn_target *target, const cJSON *object)
{
    if (!tn_fs_is_dir(tn_config_workspace(config)))
        return;
    cJSON *file = cJSON_CreateObject();
    tn_json_set_str(file, "tenon", PACKAGE_VERSION);
    tn_json_set_str(file, "module", target->module);
    tn_json_set_copy(file, kind, object);
    char *path = path_of(config, kind, target), *text = tn_json_text(file);
    tn_fs_write_text(path, text, &(struct tn_err){0});
    free(text);
    free(path);
    cJSON_Delete(file);
}
