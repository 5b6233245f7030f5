#include "differential/library_worker.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/python/environment.h"

enum { IMPORT_SECONDS = 300, MAX_MEMORY_GROWTH = 400 << 20 };

static bool is_in_project(const struct tn_config *config, const char *module)
{
    const char *root = tn_config_project_root(config);
    bool found = false;
    static const char *const places[] = {"%s/%s.py", "%s/%s", "%s/src/%s.py", "%s/src/%s"};
    for (size_t i = 0; i < TN_COUNT(places); i++) {
        char *path = tn_format(places[i], root, module);
        found |= tn_fs_exists(path);
        free(path);
    }
    return found;
}

static bool user_chose_python(const struct tn_config *config, const struct tn_library *library)
{
    struct tn_strvec names = {0};
    tn_config_family(config, "libraries.", &names);
    bool chosen = tn_strvec_has(&names, library->name);
    tn_strvec_release(&names);
    return chosen;
}

tn_rc tn_library_worker_find_python(const struct tn_config *config,
                                    const struct tn_library *library, char **python,
                                    struct tn_err *err)
{
    bool chosen = user_chose_python(config, library);
    if (library->python && !chosen) {
        char *path = *library->python == '~'
                         ? tn_strdup(library->python)
                         : tn_path_join(tn_config_project_root(config), library->python);
        *python = tn_path_absolute(path);
        free(path);
        return TN_OK;
    }
    char *package = tn_strndup(library->module, strcspn(library->module, "."));
    const char *name = library->optional && !chosen ? library->like : library->name;
    tn_rc rc = tn_env_for_library(config, name, package, python, err);
    if (rc == TN_EENV && !chosen && is_in_project(config, package)) {
        /* The project's own code is in no environment; it needs the one that has its arrays. */
        const char *arrays = library->like ? library->like : "numpy";
        rc = tn_env_for_library(config, arrays, NULL, python, err);
    }
    free(package);
    return rc;
}

static cJSON *import_request(const struct tn_library *library)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "differential.calls.prepare");
    tn_json_set_str(request, "module", library->module);
    tn_json_set_str(request, "setup", library->setup);
    cJSON *namespaces = tn_json_set_array(request, "namespaces");
    TN_EACH (const struct tn_namespace, space, &library->namespaces)
        tn_json_push_str(namespaces, space->path);
    return request;
}

static void add_project(struct tn_sandbox_spec *spec, const struct tn_config *config)
{
    char *sources = tn_path_join(tn_config_project_root(config), "src");
    tn_strvec_push_unique(&spec->import_paths, tn_config_project_root(config));
    tn_strvec_push_unique(&spec->import_paths, sources);
    free(sources);
}

tn_rc tn_library_worker_spec_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                                  const struct tn_library *library, const char *python,
                                  struct tn_err *err)
{
    *spec = (struct tn_sandbox_spec){0};
    TN_TRY(tn_sandbox_spec_init(spec, config, python, err));
    if (library->gpu)
        tn_sandbox_spec_open_gpu(spec, config);
    for (size_t i = 0; i < library->variables.len; i++)
        tn_strvec_push(&spec->env, library->variables.items[i]);
    char *package = tn_strndup(library->module, strcspn(library->module, "."));
    if (!tn_env_has_module(python, package))
        add_project(spec, config);
    free(package);
    return TN_OK;
}

tn_rc tn_library_worker_begin(struct tn_library_worker *worker, const struct tn_config *config,
                              struct tn_host *host, struct tn_err *err)
{
    const struct tn_library *library = worker->library;
    TN_TRY(tn_library_worker_find_python(config, library, &worker->python, err));
    struct tn_sandbox_spec spec;
    tn_rc rc = tn_library_worker_spec_init(&spec, config, library, worker->python, err);
    if (rc == TN_OK)
        rc = tn_worker_start(&spec, host, &worker->parent, err);
    tn_sandbox_spec_release(&spec);
    TN_TRY(rc);
    TN_TRY(tn_shared_memory_open(tn_worker_scratch(worker->parent), &worker->exchange, err));
    cJSON *request = import_request(library);
    rc = tn_worker_send(worker->parent,
                        &(struct tn_call){.request = request, .timeout = IMPORT_SECONDS}, err);
    cJSON_Delete(request);
    return rc;
}

tn_rc tn_library_worker_finish(struct tn_library_worker *worker, const struct tn_outcome *outcome,
                               struct tn_err *err)
{
    const struct tn_library *library = worker->library;
    if (outcome->end != TN_END_RETURNED) {
        tn_fail(err, TN_EENV, "%s cannot import %s: %s", worker->python, library->module,
                outcome->what);
        return tn_err_hint(err, "name an interpreter that can with --lib-python %s=PATH",
                           library->name);
    }
    cJSON *request = import_request(library);
    tn_worker_remember(worker->parent, request, IMPORT_SECONDS);
    cJSON_Delete(request);
    if (library->gpu)
        tn_worker_avoid_fork(worker->parent);
    worker->fork = tn_worker_fork(worker->parent);
    worker->source = tn_hash_text(tn_json_str(outcome->result, "source", ""));
    worker->version = tn_strdup(tn_json_str(outcome->result, "version", "unknown"));
    return TN_OK;
}

void tn_library_worker_note_memory(struct tn_library_worker *worker, double resident_bytes)
{
    if (worker->base_memory == 0)
        worker->base_memory = resident_bytes;
    if (resident_bytes > worker->base_memory + MAX_MEMORY_GROWTH) {
        tn_worker_drop(worker->fork);
        worker->base_memory = 0;
    }
}

void tn_library_worker_free(struct tn_library_worker *worker)
{
    if (!worker)
        return;
    tn_worker_free(worker->fork);
    tn_shared_memory_close(worker->exchange);
    tn_worker_free(worker->parent);
    free(worker->python);
    free(worker->version);
    free(worker);
}
