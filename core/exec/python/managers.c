#include "exec/python/managers.h"

#include "base/fs.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "exec/pattern.h"
#include "exec/sandbox/sandbox.h"

static const double ASK_SECONDS = 30;

/* A command asks many times, and a tool may take a second. */
struct last_answer {
    char *question;
    char *answer;
};

/* With a NULL spec it is not contained. "" if it fails. */
static char *output_of(const struct tn_sandbox_spec *spec, struct tn_program program)
{
    struct tn_buf said = {0};
    struct tn_exit_status status;
    struct tn_err why;
    program.timeout = ASK_SECONDS;
    program.stdout_to = &said;
    tn_rc rc = spec ? tn_sandbox_run(spec, &program, NULL, &status, &why)
                    : tn_program_run(&program, NULL, &status, &why);
    if (rc != TN_OK || status.code != 0)
        tn_buf_clear(&said);
    tn_exit_status_release(&status);
    return tn_trim(tn_buf_detach(&said));
}

static bool holds_any(const char *folder, const char *pattern)
{
    struct tn_strvec found = {0};
    tn_glob(folder, pattern, &found);
    bool holds = found.len > 0;
    tn_strvec_release(&found);
    return holds;
}

/* A member of a workspace has its lock file further up. */
static bool is_in_use(const struct tn_yaml *manager, const char *root)
{
    char *folder = tn_strdup(root);
    bool found = false;
    for (char *slash = folder + strlen(folder); !found && slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        TN_YAML_EACH (sign, *folder ? tn_yaml_get(manager, "signs") : NULL)
            found = found || holds_any(folder, sign->text);
        if (holds_any(folder, ".git"))
            break;
    }
    free(folder);
    return found;
}

/* With no environment, some tools name any Python that they find. Links are resolved so that the
 * name can carry nothing else out of a sandbox that reads so much. */
static char *environment_at(const char *path)
{
    char *bin = tn_path_parent(path);
    char *folder = tn_fs_is_dir(path) ? tn_strdup(path) : tn_path_parent(bin);
    bool is_one = path[0] == '/' && holds_any(folder, "{pyvenv.cfg,conda-meta/pixi}");
    char *real = is_one ? tn_path_real(folder) : NULL;
    free(folder);
    free(bin);
    return real;
}

static char *environment_in(const char *answer, const char *list)
{
    if (!list)
        return environment_at(answer);
    cJSON *json = NULL;
    char *found = NULL;
    tn_json_parse(answer, strlen(answer), &json, &(struct tn_err){0});
    TN_JSON_EACH (item, tn_json_get(json, list))
        found = found ? found : environment_at(tn_json_str(item, "prefix", ""));
    cJSON_Delete(json);
    return found;
}

/* A tool's settings, environments and interpreters may lie anywhere, so it reads the whole disk.
 * It can write nothing and has no network. */
static char *ask(const struct tn_config *config, const char *program, const struct tn_yaml *manager)
{
    struct tn_sandbox_spec spec = {0};
    struct tn_err why;
    if (tn_containment_choose(config, &spec.level, &why) != TN_OK)
        return NULL;
    struct tn_strvec tops = {0};
    tn_glob("/", "/*", &tops);
    TN_EACH (char *const, top, &tops)
        if (!tn_equal(*top, "/proc") && !tn_equal(*top, "/dev"))
            tn_strvec_push(&spec.read_paths, *top);
    tn_config_secret_files(config, &spec.hidden);
    tn_sandbox_spec_pass(&spec, tn_yaml_get(manager, "variables"));

    struct tn_strvec argv = {0};
    tn_strvec_push(&argv, program);
    tn_yaml_strings(manager, "ask", &argv, &why);
    char *answer =
        output_of(&spec, (struct tn_program){argv.items, tn_config_project_root(config)});
    char *folder = environment_in(answer, tn_yaml_str(manager, "list", NULL));
    free(answer);
    tn_strvec_release(&argv);
    tn_strvec_release(&tops);
    tn_sandbox_spec_release(&spec);
    return folder;
}

char *tn_managed_environment(const struct tn_config *config)
{
    static struct last_answer last;
    const char *root = tn_config_project_root(config);
    if (tn_equal(last.question, root) && (!last.answer || tn_fs_is_dir(last.answer)))
        return tn_strdup(last.answer);
    struct tn_yaml *data = NULL;
    struct tn_err err;
    TN_ASSERT(tn_yaml_load_embedded("data/managers.yaml", &data, &err) == TN_OK);
    char *folder = NULL;
    TN_YAML_EACH (manager, data) {
        char *program = folder ? NULL : tn_path_find_program(manager->key);
        if (program && is_in_use(manager, root))
            folder = ask(config, program, manager);
        free(program);
    }
    tn_yaml_free(data);
    tn_set_string(&last.question, root);
    tn_set_string(&last.answer, folder);
    return folder;
}

static char *ask_pyenv(const char *shim)
{
    char *shims = tn_path_parent(shim);
    char *root = tn_path_parent(shims);
    char *pyenv = tn_path_join(root, "bin/pyenv");
    struct tn_strvec env = {0};
    tn_strvec_pushf(&env, "PYENV_ROOT=%s", root);
    char *argv[] = {tn_fs_exists(pyenv) ? pyenv : "pyenv", "which", (char *)tn_path_name(shim),
                    NULL};
    char *answer = holds_any(root, "versions")
                       ? output_of(NULL, (struct tn_program){argv, .env = &env})
                       : NULL;
    tn_strvec_release(&env);
    free(pyenv);
    free(root);
    free(shims);
    return answer;
}

char *tn_past_shim_take(char *python)
{
    static struct last_answer last;
    if (!python || !strstr(python, "/shims/python"))
        return python;
    if (!tn_equal(last.question, python)) {
        free(last.answer);
        last.answer = ask_pyenv(python);
        tn_set_string(&last.question, python);
    }
    if (!tn_is_empty(last.answer))
        tn_set_string(&python, last.answer);
    return python;
}
