/* Making tenon's own environments, and listing them. */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/interpreter.h"
#include "exec/lock.h"
#include "exec/process.h"
#include "exec/python/environment.h"
#include "exec/python/recipe.h"

#include <unistd.h>

enum { MAX_DETAIL_BYTES = 100 };

struct making {
    const struct tn_yaml *recipe;
    struct tn_host *host;
    char *prefix;
    char *python;
    char *task;
    struct tn_buf line; /* the installer's, so far */
};

/* An installer's latest line is the best word on how far it is. */
static void show_output(void *context, const char *bytes, size_t len)
{
    struct making *making = context;
    for (size_t i = 0; i < len; i++) {
        if (bytes[i] != '\n' && bytes[i] != '\r') {
            if (making->line.len < MAX_DETAIL_BYTES)
                tn_buf_putc(&making->line, bytes[i]);
            continue;
        }
        const char *line = tn_skip_space(tn_buf_str(&making->line));
        if (strpbrk(line, "aeiou"))
            tn_host_progress(making->host, making->task, 0, 0, line);
        tn_buf_clear(&making->line);
    }
}

/* Releases argv. */
static tn_rc run_step(struct making *making, const char *step, struct tn_strvec *argv,
                      struct tn_err *err)
{
    tn_host_inform(making->host, "%s: %s", making->recipe->key, step);
    struct tn_strvec env = {0};
    /* Or pip would take the user's own packages for installed ones. */
    tn_strvec_push_all(&env, "PYTHONNOUSERSITE=1", "PYTHONPATH=", "PIP_USER=0",
                       "PYTHONUNBUFFERED=1", "NO_COLOR=1", NULL);
    struct tn_program program = {argv->items, "/", &env, .on_output = show_output,
                                 .context = making};
    tn_rc rc = tn_program_check(&program, making->host, err);
    tn_strvec_release(&env);
    tn_strvec_release(argv);
    return rc;
}

static void push_packages(const struct making *making, const char *key, struct tn_strvec *argv)
{
    TN_YAML_EACH (package, tn_yaml_get(making->recipe, key))
        tn_strvec_push(argv, package->text);
}

static bool is_tool(const struct making *making)
{
    return tn_yaml_get(making->recipe, "tool") != NULL;
}

static tn_rc install_with_pip(struct making *making, const char *key, struct tn_err *err)
{
    if (!tn_yaml_get(making->recipe, key))
        return TN_OK;
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, making->python, "-m", "pip", "install", "--no-input",
                       "--disable-pip-version-check", NULL);
    if (is_tool(making)) /* nobody asked for it, so a missing network must not hold up a run */
        tn_strvec_push_all(&argv, "--retries=1", "--timeout=8", NULL);
    else
        tn_strvec_push_all(&argv, "pytest", "coverage", NULL);
    push_packages(making, key, &argv);
    return run_step(making, "installing packages with pip", &argv, err);
}

static char *find_conda(void)
{
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    char *conda = NULL;
    for (size_t i = 0; !conda && i < TN_COUNT(names); i++)
        conda = tn_path_find_program(names[i]);
    return conda;
}

static tn_rc make_with_conda(struct making *making, const char *conda, struct tn_err *err)
{
    if (!conda) {
        tn_fail(err, TN_EENV, "none of micromamba, mamba and conda is on PATH");
        return tn_err_hint(err, "install one, or pass --installer pip");
    }
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, conda, "create", "--yes", "--prefix", making->prefix,
                       "--override-channels", "--channel", "conda-forge", "pip", "pytest",
                       "coverage", NULL);
    tn_strvec_pushf(&argv, "python=%s", tn_yaml_str(making->recipe, "python", "3"));
    push_packages(making, "conda", &argv);
    char *step = tn_format("installing packages from conda-forge with %s", tn_path_name(conda));
    tn_rc rc = run_step(making, step, &argv, err);
    free(step);
    return rc;
}

/* An interpreter on PATH of a version that the recipe accepts, or NULL. */
static char *find_base_python(const struct tn_yaml *recipe)
{
    const struct tn_yaml *accepted = tn_yaml_get(recipe, "accepts");
    char *system = tn_env_system_python();
    char *version = system ? tn_interpreter_version(system) : NULL;
    bool will_do = !accepted;
    TN_YAML_EACH (wanted, accepted)
        will_do |= tn_equal(wanted->text, version);
    free(version);
    if (will_do)
        return system;
    free(system);
    char *found = NULL;
    TN_YAML_EACH (wanted, accepted) {
        char *name = tn_format("python%s", wanted->text);
        found = found ? found : tn_path_find_program(name);
        free(name);
    }
    return found;
}

static tn_rc make_with_venv(struct making *making, struct tn_err *err)
{
    char *base = find_base_python(making->recipe);
    if (!base) {
        tn_fail(err, TN_EENV, "found no Python on PATH that suits %s", making->recipe->key);
        return tn_err_hint(err, "install Python %s, or micromamba, which brings its own",
                           tn_yaml_str(making->recipe, "python", "3"));
    }
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, base, "-m", "venv", making->prefix, NULL);
    free(base);
    tn_rc rc = run_step(making, "making a virtual environment", &argv, err);
    if (rc == TN_EENV)
        return tn_err_hint(err, "on Debian and Ubuntu, install python3-venv");
    return rc == TN_OK ? install_with_pip(making, "pip", err) : rc;
}

static tn_rc check_imports(struct making *making, struct tn_err *err)
{
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, making->python, "-c",
                       "import sys; list(map(__import__, sys.argv[1:]))", NULL);
    if (!is_tool(making))
        tn_strvec_push_all(&argv, "pytest", "coverage", NULL);
    push_packages(making, "serves", &argv);
    return run_step(making, "checking that it imports", &argv, err);
}

static tn_rc fill(struct making *making, const char *installer, struct tn_err *err)
{
    installer = is_tool(making) ? "pip" : installer;
    char *conda = tn_equal(installer, "pip") ? NULL : find_conda();
    bool by_conda = conda || tn_equal(installer, "conda");
    tn_rc rc = by_conda ? make_with_conda(making, conda, err) : TN_OK;
    free(conda);
    if (rc == TN_EENV && !installer) {
        tn_host_warn(making->host, "%s\ntrying pip instead", err->text);
        by_conda = false;
        rc = tn_fs_remove_tree(making->prefix, err);
    }
    if (rc == TN_OK && !by_conda)
        rc = make_with_venv(making, err);
    if (rc == TN_OK)
        rc = install_with_pip(making, "extra", err);
    return rc == TN_OK ? check_imports(making, err) : rc;
}

/* An environment cannot be moved once made, so it is built in place, beside a mark that hides it
 * until it is whole. Only a folder with that mark is ever removed. */
static tn_rc make(struct making *making, const char *installer, struct tn_err *err)
{
    char *mark = tn_env_unfinished_mark(making->recipe->key);
    tn_rc rc = TN_OK;
    if (!tn_fs_exists(mark) && tn_fs_exists(making->prefix) && rmdir(making->prefix) != 0) {
        rc = tn_fail(err, TN_EENV, "%s is in the way, and holds no interpreter", making->prefix);
        tn_err_hint(err, "remove it, or set TENON_ENV_DIR to another folder");
    } else if ((rc = tn_fs_write_text(mark, "", err)) == TN_OK) {
        rc = tn_fs_remove_tree(making->prefix, err);
        if (rc == TN_OK)
            rc = fill(making, installer, err);
        struct tn_err ignored;
        if (rc == TN_OK || tn_fs_remove_tree(making->prefix, &ignored) == TN_OK)
            unlink(mark);
    }
    free(mark);
    return rc;
}

static tn_rc make_once(const struct tn_yaml *recipe, const char *installer, struct tn_host *host,
                       struct tn_err *err)
{
    char *folder = tn_env_folder();
    char *lock_path = tn_format("%s/.%s.lock", folder, recipe->key);
    struct making making = {recipe, host, tn_path_join(folder, recipe->key)};
    making.python = tn_path_join(making.prefix, "bin/python");
    making.task = tn_format("making %s", recipe->key);

    int lock;
    tn_rc rc = tn_lock_take(lock_path, TN_LOCK_EXCLUSIVE, 0, host, &lock, err);
    if (rc == TN_ETIMEOUT) {
        tn_host_inform(host, "%s: waiting for another tenon that is making it", recipe->key);
        rc = tn_lock_take(lock_path, TN_LOCK_EXCLUSIVE, -1, host, &lock, err);
    }
    if (rc == TN_OK) {
        char *made_meanwhile = tn_env_python(recipe->key);
        rc = made_meanwhile ? TN_OK : make(&making, installer, err);
        free(made_meanwhile);
        close(lock);
    }
    if (rc == TN_EENV)
        tn_err_wrap(err, "cannot make the environment %s", recipe->key);
    tn_buf_release(&making.line);
    free(making.task);
    free(making.python);
    free(making.prefix);
    free(lock_path);
    free(folder);
    return rc;
}

static tn_rc refuse_unknown(const struct tn_yaml *recipes, const char *name, struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = name};
    TN_YAML_EACH (recipe, recipes)
        tn_suggestion_offer(&suggestion, recipe->key);
    tn_fail(err, TN_EINPUT, "there is no recipe for an environment named '%s'", name);
    return suggestion.best ? tn_err_hint(err, "did you mean %s?", suggestion.best)
                           : tn_err_hint(err, "`tenon env list` shows those that there are");
}

tn_rc tn_env_create(const char *name, const char *installer, struct tn_host *host, char **python,
                    struct tn_err *err)
{
    char *recipe_name = tn_recipe_name_for(name);
    char *found = tn_env_python(recipe_name);
    tn_rc rc = TN_OK;
    if (!found) {
        struct tn_yaml *recipes = tn_recipes_load();
        const struct tn_yaml *recipe = tn_yaml_get(recipes, recipe_name);
        rc = recipe ? make_once(recipe, installer, host, err) : refuse_unknown(recipes, name, err);
        tn_yaml_free(recipes);
        found = rc == TN_OK ? tn_env_python(recipe_name) : NULL;
    }
    if (rc == TN_OK)
        *python = found;
    free(recipe_name);
    return rc;
}

static void describe(const char *name, const struct tn_yaml *recipe, cJSON *entry)
{
    char *python = tn_env_python(name);
    char *version = python ? tn_interpreter_version(python) : NULL;
    tn_json_set_str(entry, "name", name);
    tn_json_set_str(entry, "about", tn_yaml_str(recipe, "about", NULL));
    tn_json_set_str(entry, "python", python);
    tn_json_set_str(entry, "version", version);
    cJSON *packages = tn_json_set_object(entry, "packages");
    TN_YAML_EACH (library, python ? tn_yaml_get(recipe, "serves") : NULL) {
        char *its_version = tn_interpreter_package_version(python, library->text);
        if (its_version)
            tn_json_set_str(packages, library->text, its_version);
        free(its_version);
    }
    free(version);
    free(python);
}

void tn_env_describe_all(cJSON *environments)
{
    struct tn_yaml *recipes = tn_recipes_load();
    TN_YAML_EACH (recipe, recipes)
        describe(recipe->key, recipe, tn_json_push_object(environments));
    struct tn_strvec names = {0};
    tn_env_names(&names);
    for (size_t i = 0; i < names.len; i++)
        if (!tn_yaml_get(recipes, names.items[i]))
            describe(names.items[i], NULL, tn_json_push_object(environments));
    tn_strvec_release(&names);
    tn_yaml_free(recipes);
}
