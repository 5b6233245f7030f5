/* Making tenon's own environments, and listing them. */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/interpreter.h"
#include "exec/python/environment.h"
#include "exec/python/installer.h"
#include "exec/python/recipe.h"
#include "exec/sandbox/sandbox.h"

#include <unistd.h>

struct making {
    const struct tn_yaml *recipe;
    struct tn_host *host;
    char *prefix;
    char *python;
};

static tn_rc run_step(struct making *making, const char *step, struct tn_strvec *argv,
                      struct tn_err *err)
{
    return tn_installer_run(making->recipe->key, step, argv, making->host, err);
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

static void push_cpu_build(const struct making *making, const char *installer,
                           struct tn_strvec *argv)
{
    const struct tn_yaml *words =
        tn_yaml_get(tn_yaml_get(making->recipe, "without_gpu"), installer);
    TN_YAML_EACH (word, words && !tn_machine_has_gpu() ? words : NULL)
        tn_strvec_push(argv, word->text);
}

/* With pip, if `uv` is NULL. */
static tn_rc install(struct making *making, const char *uv, const char *key, struct tn_err *err)
{
    if (!tn_yaml_get(making->recipe, key))
        return TN_OK;
    struct tn_strvec argv = {0};
    if (uv)
        tn_installer_push_uv(&argv, uv, making->python);
    else
        tn_installer_push_pip(&argv, making->python, is_tool(making));
    if (!is_tool(making))
        tn_strvec_push_all(&argv, "pytest", "coverage", NULL);
    push_cpu_build(making, uv ? "uv" : "pip", &argv);
    push_packages(making, key, &argv);
    return run_step(making, uv ? "installing packages with uv" : "installing packages with pip",
                    &argv, err);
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
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, conda, "create", "--yes", "--prefix", making->prefix,
                       "--override-channels", "--channel", "conda-forge", "pip", "pytest",
                       "coverage", NULL);
    tn_strvec_pushf(&argv, "python=%s", tn_yaml_str(making->recipe, "python", "3"));
    push_cpu_build(making, "conda", &argv);
    push_packages(making, "conda", &argv);
    char *step = tn_format("installing packages from conda-forge with %s", tn_path_name(conda));
    tn_rc rc = run_step(making, step, &argv, err);
    free(step);
    return rc == TN_OK ? install(making, NULL, "extra", err) : rc;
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
    rc = rc == TN_OK ? install(making, NULL, "pip", err) : rc;
    return rc == TN_OK ? install(making, NULL, "extra", err) : rc;
}

/* It is seeded with pip, so that it can be added to like the others. */
static tn_rc make_with_uv(struct making *making, const char *uv, struct tn_err *err)
{
    char *base = find_base_python(making->recipe);
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, uv, "venv", "--seed", "--python",
                       base ? base : tn_yaml_str(making->recipe, "python", "3"), making->prefix,
                       NULL);
    free(base);
    TN_TRY(run_step(making, "making a virtual environment with uv", &argv, err));
    TN_TRY(install(making, uv, "pip", err));
    return install(making, uv, "extra", err);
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

static bool gives_way(struct making *making, tn_rc rc, const char *installer, struct tn_err *err)
{
    if (rc != TN_EENV || installer)
        return false;
    tn_host_warn(making->host, "%s\ntrying another installer", err->text);
    return tn_fs_remove_tree(making->prefix, err) == TN_OK;
}

/* uv, conda and pip each have settings and sources of their own, so one may work where another
 * fails. */
static tn_rc fill(struct making *making, const char *installer, struct tn_err *err)
{
    if (is_tool(making) && tn_equal(installer, "conda"))
        installer = NULL;
    char *uv = !installer || tn_equal(installer, "uv") ? tn_path_find_program("uv") : NULL;
    char *conda =
        !is_tool(making) && (!installer || tn_equal(installer, "conda")) ? find_conda() : NULL;
    tn_rc rc = uv ? make_with_uv(making, uv, err) : TN_OK;
    bool open = !uv || gives_way(making, rc, installer, err);
    if (open && conda) {
        rc = make_with_conda(making, conda, err);
        open = gives_way(making, rc, installer, err);
    }
    if (open && installer && !tn_equal(installer, "pip")) {
        rc = tn_fail(err, TN_EENV, "%s is not on PATH", installer);
        tn_err_hint(err, "install it, or pass --installer pip");
    } else if (open) {
        rc = make_with_venv(making, err);
    }
    free(conda);
    free(uv);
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
    struct making making = {recipe, host, tn_path_join(folder, recipe->key)};
    making.python = tn_path_join(making.prefix, "bin/python");

    int lock;
    tn_rc rc = tn_installer_lock(recipe->key, host, &lock, err);
    if (rc == TN_OK) {
        char *made_meanwhile = tn_env_python(recipe->key);
        rc = made_meanwhile ? TN_OK : make(&making, installer, err);
        free(made_meanwhile);
        close(lock);
    }
    if (rc == TN_EENV)
        tn_err_wrap(err, "cannot make the environment %s", recipe->key);
    free(making.python);
    free(making.prefix);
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
