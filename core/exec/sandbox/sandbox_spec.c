#include "base/embed.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "config/passed.h"
#include "exec/follow.h"
#include "exec/pattern.h"
#include "exec/resources.h"
#include "exec/sandbox/hidden.h"
#include "exec/sandbox/mask.h"
#include "exec/sandbox/sandbox_paths.h"

#include <fnmatch.h>
#include <unistd.h>

struct tn_yaml *tn_sandbox_data(void)
{
    struct tn_yaml *data = NULL;
    struct tn_err err;
    tn_rc rc = tn_yaml_load_embedded("data/sandbox.yaml", &data, &err);
    TN_ASSERT(rc == TN_OK);
    return data;
}

static bool matches_any(const struct tn_yaml *patterns, const char *name)
{
    TN_YAML_EACH (pattern, patterns)
        if (fnmatch(pattern->text, name, 0) == 0)
            return true;
    return false;
}

void tn_sandbox_spec_pass(struct tn_sandbox_spec *spec, const struct tn_yaml *patterns)
{
    for (char **variable = environ; *variable; variable++) {
        char *name = tn_strndup(*variable, strcspn(*variable, "="));
        if (matches_any(patterns, name) && !tn_variable_is_key(name) &&
            !tn_strvec_has(&spec->passed, name))
            tn_strvec_push(&spec->env, *variable);
        free(name);
    }
}

static void set_variables(struct tn_sandbox_spec *spec, const struct tn_yaml *data)
{
    tn_strvec_push(&spec->env, "LANG=C.UTF-8");
    tn_sandbox_spec_pass(spec, tn_yaml_get(data, "variables"));
    TN_YAML_EACH (assignment, tn_yaml_get(data, "set"))
        tn_strvec_push(&spec->env, assignment->text);

    /* The home folder is another one inside, and relative paths would mean something else. */
    const char *user_base = getenv("PYTHONUSERBASE");
    char *absolute = tn_path_absolute(tn_is_empty(user_base) ? "~/.local" : user_base);
    tn_strvec_pushf(&spec->env, "PYTHONUSERBASE=%s", absolute);
    free(absolute);
    struct tn_strvec folders = {0};
    tn_sandbox_listed_folders("PYTHONPATH", &folders);
    char *joined = tn_strvec_join(&folders, ":");
    if (folders.len > 0)
        tn_strvec_pushf(&spec->env, "PYTHONPATH=%s", joined);
    free(joined);
    tn_strvec_release(&folders);
}

/* Masking a word that workers use in their messages, or the name of a library, would garble them.
 */
static bool is_common_word(const struct tn_sandbox_spec *spec, const char *value)
{
    char *quoted = tn_format("\"%s\"", value);
    bool found = false;
    for (size_t i = 0; !found && !strchr(value, '/') && i < spec->read_paths.len; i++) {
        char *package = tn_format("%s/%s/__init__.py", spec->read_paths.items[i], value);
        found = tn_fs_is_file(package);
        free(package);
    }
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next("worker/", file));)
        found = found || strstr(file->data, quoted);
    free(quoted);
    return found;
}

static void pass_wanted_variables(struct tn_sandbox_spec *spec, const struct tn_config *config)
{
    struct tn_strvec wanted = {0};
    tn_config_list(config, "sandbox.env", &wanted);
    TN_EACH (char *const, item, &wanted) {
        char *name = tn_strndup(*item, strcspn(*item, "="));
        const char *value = tn_passed_value(*item);
        if (value)
            tn_strvec_pushf(&spec->env, "%s=%s", name, value);
        if (value && !is_common_word(spec, value))
            tn_mask_pieces_add(&spec->masked, spec->env.items[spec->env.len - 1]);
        tn_strvec_push_take(&spec->passed, name);
    }
    tn_strvec_release(&wanted);
    TN_EACH (char *const, path, &spec->read_paths)
        tn_mask_pieces_spare(&spec->masked, *path);
    if (getenv("TMPDIR"))
        tn_mask_pieces_spare(&spec->masked, getenv("TMPDIR"));
}

void tn_sandbox_report_settings(const struct tn_config *config, struct tn_host *host)
{
    struct tn_strvec lines = {0};
    struct tn_strvec passed = {0};
    tn_hidden_complaints(config, &lines);
    tn_config_list(config, "sandbox.env", &passed);
    TN_EACH (char *const, item, &passed)
        if (!tn_passed_value(*item))
            tn_strvec_pushf(&lines, "sandbox.env: %s is not set, so it is not passed", *item);
    tn_strvec_release(&passed);
    TN_EACH (char *const, line, &lines)
        tn_host_warn(host, "%s", *line);
    tn_strvec_release(&lines);
}

bool tn_sandbox_code_uses_gpu(const struct tn_strvec *imports, const char *source)
{
    struct tn_yaml *data = tn_sandbox_data();
    bool can = false;
    bool wants = false;
    TN_EACH (char *const, name, imports)
        can |= matches_any(tn_yaml_get(data, "gpu_libraries"), *name);
    TN_YAML_EACH (word, tn_yaml_get(data, "gpu_words"))
        wants |= strcasestr(source, word->text) != NULL;
    tn_yaml_free(data);
    return can && wants;
}

bool tn_machine_has_gpu(void)
{
    struct tn_yaml *data = tn_sandbox_data();
    struct tn_strvec signs = {0};
    TN_YAML_EACH (pattern, tn_yaml_get(data, "gpu_signs"))
        tn_glob("/", pattern->text, &signs);
    bool found = signs.len > 0;
    tn_strvec_release(&signs);
    tn_yaml_free(data);
    return found;
}

void tn_sandbox_spec_open_gpu(struct tn_sandbox_spec *spec, const struct tn_config *config)
{
    if (spec->devices || !tn_config_bool(config, "sandbox.gpu") || !tn_machine_has_gpu())
        return;
    spec->devices = true;
    struct tn_yaml *data = tn_sandbox_data();
    tn_sandbox_spec_pass(spec, tn_yaml_get(data, "gpu_variables"));
    tn_yaml_free(data);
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
    tn_resources_settle(config);
    TN_TRY(tn_containment_choose(config, &spec->level, err));
    TN_TRY(tn_sandbox_paths_init(spec, config, err));
    struct tn_yaml *data = tn_sandbox_data();
    set_variables(spec, data);
    pass_wanted_variables(spec, config);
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
    copy->passed = copy_list(&spec->passed);
    copy->masked = copy_list(&spec->masked);
}

void tn_sandbox_spec_release(struct tn_sandbox_spec *spec)
{
    free(spec->python);
    tn_strvec_release(&spec->import_paths);
    tn_strvec_release(&spec->read_paths);
    tn_strvec_release(&spec->write_paths);
    tn_strvec_release(&spec->hidden);
    tn_strvec_release(&spec->env);
    tn_strvec_release(&spec->passed);
    tn_strvec_release(&spec->masked);
    *spec = (struct tn_sandbox_spec){0};
}

bool tn_sandbox_passes_variables(const struct tn_config *config)
{
    struct tn_strvec passed = {0};
    tn_config_list(config, "sandbox.env", &passed);
    bool any = passed.len > 0;
    tn_strvec_release(&passed);
    return any;
}
