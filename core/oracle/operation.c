#include "oracle/operation.h"

#include "base/embed.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "oracle/operation_read.h"

struct tn_catalogue {
    TN_VEC(struct tn_operation *) operations;
    TN_VEC(struct tn_yaml *) documents;
    struct tn_map by_name; /* keyed by lookup_key */
};

/* The caller frees. */
static char *lookup_key(const char *name)
{
    return tn_lower(tn_replace(name, "_", ""));
}

static void index_name(struct tn_catalogue *catalogue, const char *name,
                       struct tn_operation *operation)
{
    char *key = lookup_key(name);
    tn_map_put(&catalogue->by_name, key, operation);
    free(key);
}

/* A name beats an alias, and a later operation an earlier one. */
static void index_all(struct tn_catalogue *catalogue)
{
    tn_map_release(&catalogue->by_name, NULL);
    catalogue->by_name = (struct tn_map){0};
    TN_EACH (struct tn_operation *, it, &catalogue->operations) {
        for (size_t i = 0; i < (*it)->aliases.len; i++)
            index_name(catalogue, (*it)->aliases.items[i], *it);
    }
    TN_EACH (struct tn_operation *, it, &catalogue->operations)
        index_name(catalogue, (*it)->name, *it);
}

static void free_operation(struct tn_operation *operation)
{
    tn_operation_release(operation);
    free(operation);
}

static tn_rc add_entry(struct tn_catalogue *catalogue, const struct tn_yaml *entry,
                       const struct tn_yaml *defaults, struct tn_err *err)
{
    struct tn_operation *operation = TN_NEW(struct tn_operation);
    if (tn_operation_read(operation, entry, defaults, err) != TN_OK) {
        free_operation(operation);
        return err->rc;
    }
    for (size_t i = 0; i < catalogue->operations.len; i++) {
        if (tn_equal(catalogue->operations.items[i]->name, operation->name)) {
            free_operation(catalogue->operations.items[i]);
            TN_REMOVE(&catalogue->operations, i);
            break;
        }
    }
    TN_PUSH(&catalogue->operations, operation);
    return TN_OK;
}

static tn_rc add_entries(struct tn_catalogue *catalogue, const struct tn_yaml *document,
                         struct tn_err *err)
{
    TN_TRY(tn_yaml_expect(document, TN_YAML_MAP, err));
    const struct tn_yaml *defaults = tn_yaml_get(document, "defaults");
    const struct tn_yaml *anchors = tn_yaml_get(document, "anchors");
    TN_YAML_EACH (entry, document) {
        if (entry != defaults && entry != anchors)
            TN_TRY(add_entry(catalogue, entry, defaults, err));
    }
    return TN_OK;
}

tn_rc tn_catalogue_add_take(struct tn_catalogue *catalogue, struct tn_yaml *document,
                            struct tn_err *err)
{
    TN_PUSH(&catalogue->documents, document);
    tn_rc rc = add_entries(catalogue, document, err);
    index_all(catalogue);
    return rc;
}

static tn_rc add_file(struct tn_catalogue *catalogue, const char *path, struct tn_err *err)
{
    struct tn_yaml *document = NULL;
    TN_TRY(tn_yaml_load(path, &document, err));
    return tn_catalogue_add_take(catalogue, document, err);
}

static tn_rc add_path(struct tn_catalogue *catalogue, const char *path, struct tn_err *err)
{
    if (!tn_fs_is_dir(path))
        return add_file(catalogue, path, err);
    struct tn_strvec names = {0};
    tn_rc rc = tn_fs_list(path, &names, err);
    for (size_t i = 0; rc == TN_OK && i < names.len; i++) {
        if (!tn_ends_with(names.items[i], ".yaml") && !tn_ends_with(names.items[i], ".yml"))
            continue;
        char *file = tn_path_join(path, names.items[i]);
        rc = add_file(catalogue, file, err);
        free(file);
    }
    tn_strvec_release(&names);
    return rc;
}

static tn_rc add_all(struct tn_catalogue *catalogue, const struct tn_config *config,
                     struct tn_err *err)
{
    for (const struct tn_embedded *file = NULL;
         (file = tn_embedded_next("data/operations/", file));) {
        struct tn_yaml *document = NULL;
        TN_TRY(tn_yaml_load_embedded(file->name, &document, err));
        TN_TRY(tn_catalogue_add_take(catalogue, document, err));
    }
    struct tn_strvec paths = {0};
    if (config)
        tn_config_list(config, "diff.operations", &paths);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < paths.len; i++) {
        char *path = tn_path_join(tn_config_project_root(config), paths.items[i]);
        rc = add_path(catalogue, path, err);
        free(path);
    }
    tn_strvec_release(&paths);
    return rc;
}

tn_rc tn_catalogue_load(const struct tn_config *config, struct tn_catalogue **out,
                        struct tn_err *err)
{
    struct tn_catalogue *catalogue = TN_NEW(struct tn_catalogue);
    if (add_all(catalogue, config, err) != TN_OK) {
        tn_catalogue_free(catalogue);
        return err->rc;
    }
    *out = catalogue;
    return TN_OK;
}

struct tn_catalogue *tn_catalogue_new(void)
{
    return TN_NEW(struct tn_catalogue);
}

void tn_catalogue_free(struct tn_catalogue *catalogue)
{
    if (!catalogue)
        return;
    TN_EACH (struct tn_operation *, it, &catalogue->operations)
        free_operation(*it);
    TN_EACH (struct tn_yaml *, it, &catalogue->documents)
        tn_yaml_free(*it);
    TN_VEC_RELEASE(&catalogue->operations);
    TN_VEC_RELEASE(&catalogue->documents);
    tn_map_release(&catalogue->by_name, NULL);
    free(catalogue);
}

size_t tn_catalogue_count(const struct tn_catalogue *catalogue)
{
    return catalogue->operations.len;
}

const struct tn_operation *tn_catalogue_at(const struct tn_catalogue *catalogue, size_t index)
{
    return catalogue->operations.items[index];
}

const struct tn_operation *tn_catalogue_find(const struct tn_catalogue *catalogue, const char *name)
{
    char *key = lookup_key(name);
    const struct tn_operation *operation = tn_map_get(&catalogue->by_name, key);
    free(key);
    return operation;
}

const struct tn_operation *tn_catalogue_find_api(const struct tn_catalogue *catalogue,
                                                 const char *path)
{
    for (;;) {
        const struct tn_operation *operation = tn_catalogue_find(catalogue, path);
        const char *dot = strchr(path, '.');
        if (operation || !dot)
            return operation;
        path = dot + 1;
    }
}
