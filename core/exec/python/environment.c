/* Finding environments. environment_create.c makes them. */
#include "exec/python/environment.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/interpreter.h"
#include "exec/pattern.h"
#include "exec/python/managers.h"
#include "exec/python/recipe.h"

#include <ctype.h>
#include <unistd.h>

char *tn_env_folder(void)
{
    const char *set = getenv("TENON_ENV_DIR");
    if (!tn_is_empty(set))
        return tn_path_absolute(set);
    char *cache = tn_path_user_cache();
    char *folder = tn_path_join(cache, "envs");
    free(cache);
    return folder;
}

static bool is_program(const char *path)
{
    return tn_fs_is_file(path) && access(path, X_OK) == 0;
}

/* The interpreter of the environment in a folder, or NULL. */
static char *python_in(const char *folder)
{
    char *python = tn_path_join(folder, "bin/python");
    if (!is_program(python))
        tn_set_string(&python, NULL);
    return python;
}

char *tn_env_unfinished_mark(const char *name)
{
    char *folder = tn_env_folder();
    char *mark = tn_format("%s/.%s.unfinished", folder, name);
    free(folder);
    return mark;
}

char *tn_env_python(const char *name)
{
    if (tn_is_empty(name) || name[0] == '.' || strchr(name, '/'))
        return NULL;
    char *folder = tn_env_folder();
    char *prefix = tn_path_join(folder, name);
    char *mark = tn_env_unfinished_mark(name);
    char *python = tn_fs_exists(mark) ? NULL : python_in(prefix);
    free(mark);
    free(prefix);
    free(folder);
    return python;
}

void tn_env_names(struct tn_strvec *out)
{
    char *folder = tn_env_folder();
    struct tn_strvec names = {0};
    struct tn_err ignored;
    tn_fs_list(folder, &names, &ignored);
    for (size_t i = 0; i < names.len; i++) {
        char *python = tn_env_python(names.items[i]);
        if (python)
            tn_strvec_push(out, names.items[i]);
        free(python);
    }
    tn_strvec_release(&names);
    free(folder);
}

static bool folders_hold(const struct tn_strvec *folders, const char *module)
{
    size_t len = strcspn(module, ".");
    if (len == 0 || strcspn(module, "*?[{/\\~") < len)
        return false;
    char *pattern = tn_format("%.*s{/,.py,.*so}", (int)len, module);
    struct tn_strvec found = {0};
    for (size_t i = 0; found.len == 0 && i < folders->len; i++)
        tn_glob(folders->items[i], pattern, &found);
    bool held = found.len > 0;
    tn_strvec_release(&found);
    free(pattern);
    return held;
}

bool tn_env_has_module(const char *python, const char *module)
{
    struct tn_strvec folders = {0};
    tn_interpreter_package_folders(python, &folders);
    bool held = folders_hold(&folders, module);
    tn_strvec_release(&folders);
    return held;
}

char *tn_env_system_python(void)
{
    char *python = tn_path_find_program("python3");
    return tn_past_shim_take(python ? python : tn_path_find_program("python"));
}

/* A user may name an interpreter, an environment's folder, a program on PATH or one of tenon's
 * environments. */
static tn_rc resolve_named(const char *named, const char *source, char **python, struct tn_err *err)
{
    char *path = tn_path_absolute(named);
    char *found = is_program(path) ? tn_past_shim_take(tn_strdup(path)) : python_in(path);
    char *beside = tn_path_absolute(tn_path_name(path)); /* a flag's bare name arrives as this */
    if (!found && tn_equal(beside, path))
        found = tn_past_shim_take(tn_path_find_program(tn_path_name(path)));
    if (!found && tn_equal(beside, path))
        found = tn_env_python(tn_path_name(path));
    free(beside);
    free(path);
    if (found) {
        *python = found;
        return TN_OK;
    }
    tn_fail(err, TN_EENV, "there is no Python interpreter at %s (from %s)", named, source);
    return tn_err_hint(err, "name an interpreter or an environment's folder; `tenon env list` "
                            "shows tenon's own");
}

/* The active environment, else the project's; NULL if there is neither. */
static char *users_python(const struct tn_config *config)
{
    static const char *const project_folders[] = {".venv", "venv",   "env",
                                                  ".env",  ".conda", ".pixi/envs/default"};
    char *python = NULL;
    if (!tn_is_empty(getenv("VIRTUAL_ENV")))
        python = python_in(getenv("VIRTUAL_ENV"));
    /* Many shells have conda's base active without anybody having chosen it. */
    if (!python && !tn_is_empty(getenv("CONDA_PREFIX")) &&
        !tn_equal(getenv("CONDA_DEFAULT_ENV"), "base"))
        python = python_in(getenv("CONDA_PREFIX"));
    for (size_t i = 0; !python && i < TN_COUNT(project_folders); i++) {
        char *folder = tn_path_join(tn_config_project_root(config), project_folders[i]);
        python = python_in(folder);
        free(folder);
    }
    char *managed = python ? NULL : tn_managed_environment(config);
    if (managed)
        python = python_in(managed);
    free(managed);
    return python;
}

/* Counts the modules that an interpreter has. Having pytest and coverage only breaks a tie. */
static int fitness(const char *python, const struct tn_strvec *modules)
{
    struct tn_strvec folders = {0};
    tn_interpreter_package_folders(python, &folders);
    int count = folders_hold(&folders, "pytest") && folders_hold(&folders, "coverage") ? 1 : 0;
    for (size_t i = 0; modules && i < modules->len; i++)
        count += 2 * folders_hold(&folders, modules->items[i]);
    tn_strvec_release(&folders);
    return count;
}

/* Pushes tenon's interpreters: those that are made for one of `names` first, then the plain one. */
static void push_own(const struct tn_strvec *names, struct tn_strvec *pythons)
{
    struct tn_strvec order = {0};
    for (size_t i = 0; names && i < names->len; i++)
        tn_strvec_push_take(&order, tn_recipe_name_for(names->items[i]));
    tn_strvec_push(&order, TN_PLAIN_ENVIRONMENT);
    tn_env_names(&order);
    for (size_t i = 0; i < order.len; i++) {
        char *python = tn_recipe_is_tool(order.items[i]) ? NULL : tn_env_python(order.items[i]);
        if (python)
            tn_strvec_push_unique(pythons, python);
        free(python);
    }
    tn_strvec_release(&order);
}

tn_rc tn_env_choose(const struct tn_config *config, const struct tn_strvec *modules, char **python,
                    struct tn_err *err)
{
    if (tn_config_str(config, "python"))
        return resolve_named(tn_config_str(config, "python"), "the setting `python`", python, err);
    char *best = users_python(config);
    if (!best) {
        struct tn_strvec candidates = {0};
        push_own(modules, &candidates);
        char *system = tn_env_system_python();
        if (system)
            tn_strvec_push_take(&candidates, system);
        int best_fitness = -1;
        for (size_t i = 0; i < candidates.len; i++) {
            int its_fitness = fitness(candidates.items[i], modules);
            if (its_fitness > best_fitness) {
                best_fitness = its_fitness;
                tn_set_string(&best, candidates.items[i]);
            }
        }
        tn_strvec_release(&candidates);
    }
    if (best) {
        *python = best;
        return TN_OK;
    }
    char *name = tn_env_suggest(modules);
    tn_fail(err, TN_EENV, "found no Python interpreter");
    tn_err_hint(err, "run `tenon env create %s`, or name your own with --python", name);
    tn_err_offer_environment(err, name);
    free(name);
    return TN_EENV;
}

char *tn_env_suggest(const struct tn_strvec *modules)
{
    for (size_t i = 0; modules && i < modules->len; i++)
        if (tn_recipe_is_large(modules->items[i]))
            return tn_recipe_name_for(modules->items[i]);
    return tn_strdup(TN_PLAIN_ENVIRONMENT);
}

/* Leaves *python NULL if the user has named no interpreter for the library. */
static tn_rc named_for_library(const struct tn_config *config, const char *library, char **python,
                               struct tn_err *err)
{
    char *source = tn_format("libraries.%s", library);
    const char *named = tn_config_str(config, source);
    if (!named) {
        free(source);
        source = tn_format("XAMT_%s_PY", library);
        for (char *c = source; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        named = getenv(source);
    }
    tn_rc rc = tn_is_empty(named) ? TN_OK : resolve_named(named, source, python, err);
    free(source);
    return rc;
}

tn_rc tn_env_for_library(const struct tn_config *config, const char *library, const char *module,
                         char **python, struct tn_err *err)
{
    char *found = NULL;
    TN_TRY(named_for_library(config, library, &found, err));
    struct tn_strvec candidates = {0};
    if (!found) {
        char *usual = NULL;
        if (tn_config_str(config, "python"))
            TN_TRY(tn_env_choose(config, NULL, &usual, err));
        else
            usual = users_python(config);
        if (usual)
            tn_strvec_push_take(&candidates, usual);
        push_own(&(struct tn_strvec){(char *[]){(char *)library, NULL}, 1}, &candidates);
        char *system = tn_env_system_python();
        if (system)
            tn_strvec_push_take(&candidates, system);
    }
    for (size_t i = 0; !found && i < candidates.len; i++)
        if (tn_env_has_module(candidates.items[i], module ? module : library))
            found = tn_strdup(candidates.items[i]);
    tn_strvec_release(&candidates);
    if (found) {
        *python = found;
        return TN_OK;
    }
    char *name = tn_recipe_name_for(library);
    tn_fail(err, TN_EENV, "found no Python environment with %s", library);
    if (tn_recipe_exists(name))
        tn_err_hint(err, "run `tenon env create %s`, or pass --lib-python %s=PATH", name, library);
    else
        tn_err_hint(err, "pass --lib-python %s=PATH", library);
    free(name);
    return TN_EENV;
}

void tn_env_libraries(struct tn_strvec *out)
{
    struct tn_yaml *recipes = tn_recipes_load();
    TN_YAML_EACH (recipe, recipes)
        TN_YAML_EACH (library, tn_yaml_get(recipe, "tool") ? NULL : tn_yaml_get(recipe, "serves"))
            tn_strvec_push_unique(out, library->text);
    tn_yaml_free(recipes);
}
