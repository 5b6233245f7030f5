#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "exec/follow.h"
#include "exec/interpreter.h"
#include "exec/pattern.h"
#include "exec/sandbox/sandbox.h"

#include <fnmatch.h>
#include <unistd.h>

static void pass_variables(const struct tn_yaml *patterns, struct tn_strvec *out)
{
    for (char **variable = environ; *variable; variable++) {
        char *name = tn_strndup(*variable, strcspn(*variable, "="));
        TN_YAML_EACH (pattern, patterns)
            if (fnmatch(pattern->text, name, 0) == 0 && !tn_variable_is_key(name))
                tn_strvec_push(out, *variable);
        free(name);
    }
}

/* Pushes the folders of a variable such as PYTHONPATH, made absolute. */
static void push_listed_folders(const char *name, struct tn_strvec *out)
{
    struct tn_strvec listed = {0};
    tn_strvec_split(&listed, getenv(name) ? getenv(name) : "", ":");
    for (size_t i = 0; i < listed.len; i++)
        tn_strvec_push_take(out, tn_path_absolute(listed.items[i]));
    tn_strvec_release(&listed);
}

static void set_variables(struct tn_sandbox_spec *spec, const struct tn_config *config,
                          const struct tn_yaml *data)
{
    tn_strvec_push(&spec->env, "LANG=C.UTF-8");
    pass_variables(tn_yaml_get(data, "variables"), &spec->env);
    if (spec->devices)
        pass_variables(tn_yaml_get(data, "gpu_variables"), &spec->env);
    else
        tn_strvec_push_all(&spec->env, "CUDA_VISIBLE_DEVICES=", "JAX_PLATFORMS=cpu", NULL);
    TN_YAML_EACH (assignment, tn_yaml_get(data, "set"))
        tn_strvec_push(&spec->env, assignment->text);

    /* The home folder is another one inside, and relative paths would mean something else. */
    const char *user_base = getenv("PYTHONUSERBASE");
    char *absolute = tn_path_absolute(tn_is_empty(user_base) ? "~/.local" : user_base);
    tn_strvec_pushf(&spec->env, "PYTHONUSERBASE=%s", absolute);
    free(absolute);
    struct tn_strvec folders = {0};
    push_listed_folders("PYTHONPATH", &folders);
    char *joined = tn_strvec_join(&folders, ":");
    if (folders.len > 0)
        tn_strvec_pushf(&spec->env, "PYTHONPATH=%s", joined);
    free(joined);
    tn_strvec_release(&folders);

    struct tn_strvec wanted = {0};
    tn_config_list(config, "sandbox.env", &wanted);
    for (size_t i = 0; i < wanted.len; i++) {
        const char *item = wanted.items[i];
        if (strchr(item, '='))
            tn_strvec_push(&spec->env, item);
        else if (getenv(item))
            tn_strvec_pushf(&spec->env, "%s=%s", item, getenv(item));
    }
    tn_strvec_release(&wanted);
}

/* A relative path in the setting starts from the project's root. */
static void push_setting_paths(const struct tn_config *config, const char *key,
                               struct tn_strvec *out)
{
    struct tn_strvec listed = {0};
    tn_config_list(config, key, &listed);
    for (size_t i = 0; i < listed.len; i++) {
        const char *item = listed.items[i];
        char *path =
            item[0] == '~' ? tn_strdup(item) : tn_path_join(tn_config_project_root(config), item);
        tn_strvec_push_take(out, tn_path_absolute(path));
        free(path);
    }
    tn_strvec_release(&listed);
}

static void set_paths(struct tn_sandbox_spec *spec, const struct tn_config *config,
                      const struct tn_yaml *data)
{
    const char *root = tn_config_project_root(config);
    tn_strvec_push(&spec->read_paths, root);
    tn_interpreter_read_paths(spec->python, &spec->read_paths);
    push_listed_folders("LD_LIBRARY_PATH", &spec->read_paths);
    push_setting_paths(config, "sandbox.read", &spec->read_paths);

    struct tn_strvec secrets = {0};
    tn_config_secret_files(config, &secrets);
    TN_YAML_EACH (pattern, tn_yaml_get(data, "secrets"))
        tn_glob("/", pattern->text, &secrets);
    TN_YAML_EACH (pattern, tn_yaml_get(data, "project_secrets"))
        tn_glob(root, pattern->text, &secrets);
    /* One that is wanted by its own name is no secret: an environment may be called .env. */
    for (size_t i = 0; i < secrets.len; i++)
        if (!tn_strvec_has(&spec->read_paths, secrets.items[i]))
            tn_strvec_push(&spec->hidden, secrets.items[i]);
    tn_strvec_release(&secrets);
    push_setting_paths(config, "sandbox.hide", &spec->hidden);
}

static bool has_gpu(const struct tn_yaml *data)
{
    struct tn_strvec devices = {0};
    TN_YAML_EACH (pattern, tn_yaml_get(data, "gpu_signs"))
        tn_glob("/", pattern->text, &devices);
    bool found = devices.len > 0;
    tn_strvec_release(&devices);
    return found;
}

static uint64_t megabytes(const struct tn_config *config, const char *key)
{
    return (uint64_t)tn_config_int(config, key) << 20;
}

tn_rc tn_sandbox_spec_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                           const char *python, struct tn_err *err)
{
    *spec = (struct tn_sandbox_spec){
        .limits.memory_bytes = megabytes(config, "sandbox.memory_mb"),
        .limits.disk_bytes = megabytes(config, "sandbox.disk_mb"),
        .limits.output_bytes = megabytes(config, "sandbox.output_mb"),
        .limits.processes = (size_t)tn_config_int(config, "sandbox.processes"),
        .python = tn_path_absolute(python),
    };
    TN_TRY(tn_containment_choose(config, &spec->level, err));
    struct tn_yaml *data;
    TN_TRY(tn_yaml_load_embedded("data/sandbox.yaml", &data, err));
    spec->devices = tn_config_bool(config, "sandbox.gpu") && has_gpu(data);
    set_paths(spec, config, data);
    set_variables(spec, config, data);
    tn_yaml_free(data);
    return TN_OK;
}

static struct tn_strvec copy_list(const struct tn_strvec *list)
{
    struct tn_strvec copy = {0};
    for (size_t i = 0; i < list->len; i++)
        tn_strvec_push(&copy, list->items[i]);
    return copy;
}

void tn_sandbox_spec_copy(struct tn_sandbox_spec *copy, const struct tn_sandbox_spec *spec)
{
    *copy = *spec;
    copy->python = tn_strdup(spec->python);
    copy->import_paths = copy_list(&spec->import_paths);
    copy->read_paths = copy_list(&spec->read_paths);
    copy->write_paths = copy_list(&spec->write_paths);
    copy->hidden = copy_list(&spec->hidden);
    copy->env = copy_list(&spec->env);
}

void tn_sandbox_spec_release(struct tn_sandbox_spec *spec)
{
    free(spec->python);
    tn_strvec_release(&spec->import_paths);
    tn_strvec_release(&spec->read_paths);
    tn_strvec_release(&spec->write_paths);
    tn_strvec_release(&spec->hidden);
    tn_strvec_release(&spec->env);
    *spec = (struct tn_sandbox_spec){0};
}
