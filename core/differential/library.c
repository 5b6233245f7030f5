#include "differential/library.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/names.h"
#include "exec/follow.h"
#include "exec/sandbox/sandbox.h"
#include "oracle/array.h"

static const char *const entry_keys[] = {"like",    "module",   "python", "variables", "namespaces",
                                         "dtypes",  "gpu",      "setup",  "tensor",    "array",
                                         "compile", "gradient", "first",  "forms",     "helpers",
                                         "links",   "wide",     NULL};
static const char *const namespace_keys[] = {"family", "methods", "classes", "wrap", NULL};

static void release_namespaces(struct tn_library *library)
{
    TN_EACH (struct tn_namespace, space, &library->namespaces) {
        tn_strvec_release(&space->methods);
        tn_strvec_release(&space->classes);
    }
    TN_VEC_RELEASE(&library->namespaces);
}

static void library_free(struct tn_library *library)
{
    tn_strvec_release(&library->variables);
    release_namespaces(library);
    tn_form_set_release(&library->forms);
    free(library->version);
    free(library);
}

static struct tn_strvec copy_strings(const struct tn_strvec *from)
{
    struct tn_strvec copy = {0};
    for (size_t i = 0; i < from->len; i++)
        tn_strvec_push(&copy, from->items[i]);
    return copy;
}

static void inherit(struct tn_library *library, const struct tn_library *model)
{
    *library = *model;
    library->like = model->like ? model->like : model->name;
    library->version = NULL;
    library->optional = false;
    library->variables = copy_strings(&model->variables);
    library->forms = tn_form_set_copy(&model->forms);
    memset(&library->namespaces, 0, sizeof library->namespaces);
    TN_EACH (const struct tn_namespace, space, &model->namespaces) {
        struct tn_namespace copy = *space;
        copy.methods = copy_strings(&space->methods);
        copy.classes = copy_strings(&space->classes);
        TN_PUSH(&library->namespaces, copy);
    }
}

static unsigned dtypes_named(const char *name)
{
    static const struct {
        const char *name;
        unsigned set;
    } sets[] = {{"signed", TN_DTYPES_SIGNED},
                {"unsigned", TN_DTYPES_UNSIGNED},
                {"integer", TN_DTYPES_INTEGER},
                {"float", TN_DTYPES_FLOAT},
                {"complex", TN_DTYPES_COMPLEX}};
    for (size_t i = 0; i < TN_COUNT(sets); i++)
        if (tn_equal(name, sets[i].name))
            return sets[i].set;
    enum tn_dtype dtype;
    return tn_dtype_parse(name, &dtype) ? TN_DTYPE_BIT(dtype) : 0;
}

static tn_rc read_dtypes(struct tn_library *library, const struct tn_yaml *entry,
                         struct tn_err *err)
{
    struct tn_strvec names = {0};
    tn_rc rc = tn_yaml_strings(entry, "dtypes", &names, err);
    if (names.len > 0)
        library->dtypes = 0;
    for (size_t i = 0; rc == TN_OK && i < names.len; i++) {
        unsigned set = dtypes_named(names.items[i]);
        library->dtypes |= set;
        if (!set) {
            tn_yaml_fail(tn_yaml_get(entry, "dtypes"), err, "'%s' is no dtype", names.items[i]);
            rc =
                tn_err_hint(err, "use NumPy's names, or signed, unsigned, integer, float, complex");
        }
    }
    tn_strvec_release(&names);
    return rc;
}

static tn_rc read_namespace(struct tn_library *library, const struct tn_yaml *node,
                            struct tn_err *err)
{
    struct tn_namespace space = {.path = node->key ? node->key : node->text};
    if (!tn_is_dotted_name(space.path))
        return tn_yaml_fail(node, err, "a namespace must be a dotted Python name");
    if (node->key && node->kind == TN_YAML_SCALAR)
        space.family = node->text;
    tn_rc rc = TN_OK;
    if (node->kind == TN_YAML_MAP || node->kind == TN_YAML_LIST) {
        TN_TRY(tn_yaml_check_keys(node, namespace_keys, err));
        space.family = tn_yaml_str(node, "family", NULL);
        space.wrap = tn_yaml_str(node, "wrap", NULL);
        rc = tn_yaml_strings(node, "methods", &space.methods, err);
        if (rc == TN_OK)
            rc = tn_yaml_strings(node, "classes", &space.classes, err);
    }
    TN_PUSH(&library->namespaces, space);
    return rc;
}

static tn_rc read_namespaces(struct tn_library *library, const struct tn_yaml *node,
                             struct tn_err *err)
{
    if (!node && library->namespaces.len == 0)
        TN_PUSH(&library->namespaces, (struct tn_namespace){.path = library->module});
    if (!node)
        return TN_OK;
    if (node->kind == TN_YAML_SCALAR)
        return tn_yaml_fail(node, err, "namespaces must be a list or a map, as in [%s]",
                            node->text);
    release_namespaces(library);
    TN_YAML_EACH (item, node)
        TN_TRY(read_namespace(library, item, err));
    return TN_OK;
}

static tn_rc read_variables(struct tn_library *library, const struct tn_yaml *node,
                            struct tn_err *err)
{
    if (node)
        TN_TRY(tn_yaml_expect(node, TN_YAML_MAP, err));
    TN_YAML_EACH (item, node) {
        TN_TRY(tn_yaml_expect(item, TN_YAML_SCALAR, err));
        char *assignment = tn_format("%s=%s", item->key, item->text);
        tn_variables_set(&library->variables, assignment);
        free(assignment);
    }
    return TN_OK;
}

static tn_rc read_texts(struct tn_library *library, const struct tn_yaml *entry, struct tn_err *err)
{
    const struct {
        const char *key;
        const char **slot;
    } texts[] = {{"module", &library->module},     {"python", &library->python},
                 {"setup", &library->setup},       {"tensor", &library->tensor},
                 {"array", &library->array},       {"compile", &library->compile},
                 {"gradient", &library->gradient}, {"first", &library->first}};
    for (size_t i = 0; i < TN_COUNT(texts); i++) {
        const struct tn_yaml *node = tn_yaml_get(entry, texts[i].key);
        if (node && node->kind != TN_YAML_NULL)
            TN_TRY(tn_yaml_expect(node, TN_YAML_SCALAR, err));
        if (node)
            *texts[i].slot = node->kind == TN_YAML_NULL ? NULL : node->text;
    }
    if (!library->setup || !library->tensor || !library->array)
        return tn_yaml_fail(entry, err, "setup, tensor and array of %s cannot be empty",
                            entry->key);
    if (!tn_is_dotted_name(library->module)) {
        tn_yaml_fail(entry, err, "%s is not the name of a Python package", entry->key);
        return tn_err_hint(err, "name its package with `module:`, or copy an entry with `like:`");
    }
    return TN_OK;
}

static uint64_t digest_of(const struct tn_yaml *entry)
{
    cJSON *json = tn_yaml_to_json(entry);
    char *text = tn_json_text(json);
    uint64_t digest = tn_hash_text(text);
    free(text);
    cJSON_Delete(json);
    return digest;
}

static tn_rc read_entry(const struct tn_libraries *libraries, const struct tn_yaml *entry,
                        struct tn_library *library, struct tn_err *err)
{
    if (!*entry->key || entry->key[strspn(entry->key, TN_NAME_CHARACTERS "-.")])
        return tn_yaml_fail(entry, err, "a library's name holds only letters, digits and _ - .");
    TN_TRY(tn_yaml_check_keys(entry, entry_keys, err));
    const char *like = tn_yaml_str(entry, "like", NULL);
    const struct tn_library *model = like ? tn_libraries_find(libraries, like) : NULL;
    if (like && !model) {
        tn_libraries_unknown(libraries, like, err);
        return tn_err_wrap(err, "%s:%d", entry->file, entry->line);
    }
    *library = (struct tn_library){
        .module = entry->key,
        .dtypes = (TN_DTYPE_BIT(TN_DTYPE_COUNT) - 1) &
                  ~(tn_yaml_get(entry, "tensor") ? 0 : TN_DTYPE_BIT(TN_BFLOAT16)),
        .setup = "import numpy as np",
        .tensor = "return np.asarray(values, dtype)",
        .array = "return np.asarray(t)",
    };
    if (model)
        inherit(library, model);
    library->name = entry->key;
    library->digest = tn_hash_mix(library->digest, digest_of(entry));
    TN_TRY(read_texts(library, entry, err));
    if (model && !tn_equal(library->module, model->module))
        release_namespaces(library);
    TN_TRY(tn_yaml_bool(entry, "gpu", &library->gpu, err));
    TN_TRY(read_variables(library, tn_yaml_get(entry, "variables"), err));
    TN_TRY(read_dtypes(library, entry, err));
    if (!model) {
        TN_TRY(tn_form_set_read(&library->forms, tn_yaml_get(libraries->forms, "any"), true, err));
        TN_TRY(tn_form_set_read(&library->forms, tn_yaml_get(libraries->forms, entry->key), false,
                                err));
    }
    TN_TRY(tn_form_set_read(&library->forms, entry, false, err));
    return read_namespaces(library, tn_yaml_get(entry, "namespaces"), err);
}

static void put_library(struct tn_libraries *libraries, struct tn_library *library)
{
    TN_EACH (struct tn_library *, slot, &libraries->all) {
        if (tn_equal((*slot)->name, library->name)) {
            library_free(*slot);
            *slot = library;
            return;
        }
    }
    TN_PUSH(&libraries->all, library);
}

tn_rc tn_libraries_add_take(struct tn_libraries *libraries, struct tn_yaml *document,
                            struct tn_err *err)
{
    TN_PUSH(&libraries->documents, document);
    TN_TRY(tn_yaml_expect(document, TN_YAML_MAP, err));
    TN_YAML_EACH (entry, document) {
        struct tn_library *library = TN_NEW(struct tn_library);
        tn_rc rc = read_entry(libraries, entry, library, err);
        if (rc != TN_OK) {
            library_free(library);
            return rc;
        }
        put_library(libraries, library);
    }
    return TN_OK;
}

static tn_rc add_gpus(struct tn_libraries *libraries, struct tn_err *err)
{
    size_t first = libraries->all.len;
    struct tn_yaml *document;
    TN_TRY(tn_yaml_load_embedded("data/libraries-gpu.yaml", &document, err));
    TN_TRY(tn_libraries_add_take(libraries, document, err));
    for (size_t i = first; i < libraries->all.len; i++)
        libraries->all.items[i]->optional = true;
    return TN_OK;
}

tn_rc tn_libraries_load(struct tn_libraries *libraries, const struct tn_config *config,
                        struct tn_err *err)
{
    struct tn_yaml *document;
    TN_TRY(tn_yaml_load_embedded("data/forms.yaml", &document, err));
    TN_PUSH(&libraries->documents, document);
    libraries->forms = document;
    TN_TRY(tn_yaml_load_embedded("data/libraries.yaml", &document, err));
    TN_TRY(tn_libraries_add_take(libraries, document, err));
    if (config && tn_config_bool(config, "sandbox.gpu") && tn_machine_has_gpu())
        TN_TRY(add_gpus(libraries, err));
    struct tn_strvec files = {0};
    if (config)
        tn_config_list(config, "diff.libraries", &files);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < files.len; i++) {
        char *path = tn_path_join(tn_config_project_root(config), files.items[i]);
        rc = tn_yaml_load(path, &document, err);
        if (rc == TN_OK)
            rc = tn_libraries_add_take(libraries, document, err);
        free(path);
    }
    tn_strvec_release(&files);
    return rc;
}

void tn_libraries_remove(struct tn_libraries *libraries, struct tn_library *library)
{
    for (size_t i = 0; i < libraries->all.len; i++)
        if (libraries->all.items[i] == library)
            TN_REMOVE(&libraries->all, i);
    library_free(library);
}

void tn_libraries_release(struct tn_libraries *libraries)
{
    TN_EACH (struct tn_library *, library, &libraries->all)
        library_free(*library);
    TN_EACH (struct tn_yaml *, document, &libraries->documents)
        tn_yaml_free(*document);
    TN_VEC_RELEASE(&libraries->all);
    TN_VEC_RELEASE(&libraries->documents);
}

struct tn_library *tn_libraries_find(const struct tn_libraries *libraries, const char *name)
{
    TN_EACH (struct tn_library *, library, &libraries->all)
        if (tn_equal_fold((*library)->name, name))
            return *library;
    return NULL;
}

tn_rc tn_libraries_unknown(const struct tn_libraries *libraries, const char *name,
                           struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = name};
    struct tn_strvec names = {0};
    TN_EACH (struct tn_library *, library, &libraries->all) {
        tn_suggestion_offer(&suggestion, (*library)->name);
        tn_strvec_push(&names, (*library)->name);
    }
    char *known = tn_strvec_join(&names, ", ");
    tn_fail(err, TN_EINPUT, "there is no library '%s'", name);
    if (suggestion.best)
        tn_err_hint(err, "did you mean %s?", suggestion.best);
    else
        tn_err_hint(err, "the libraries are %s; add your own with the setting diff.libraries",
                    known);
    free(known);
    tn_strvec_release(&names);
    return TN_EINPUT;
}

struct tn_library *tn_libraries_owner(const struct tn_libraries *libraries, const char *api)
{
    TN_EACH (struct tn_library *, library, &libraries->all) {
        const char *rest = tn_after_prefix(api, (*library)->module);
        if (rest && (*rest == '.' || !*rest))
            return *library;
    }
    return NULL;
}
