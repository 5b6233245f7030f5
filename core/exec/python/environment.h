/* Finding and making Python environments (docs/environments.md). tenon's own live in
 * ${TENON_ENV_DIR:-$XDG_CACHE_HOME/tenon/envs}/NAME, from the recipes in data/environments.yaml.
 * Finding runs no Python outside a sandbox. The caller frees every `char *`; *python is set only on
 * TN_OK. */
#ifndef TN_EXEC_PYTHON_ENVIRONMENT_H
#define TN_EXEC_PYTHON_ENVIRONMENT_H

#include "base/host.h"
#include "config/config.h"

/* Of those that serve tenon itself and run no target, the one that every run needs. */
#define TN_TOOL_ENVIRONMENT "docstrings"

/* The interpreter for a run: the `python` setting; else the active environment; else the
 * project's; else whichever of tenon's own and python3 on PATH has the most
 * of `modules` (the top-level names that the target imports; or NULL). TN_EENV, with the command
 * that makes one, if there is none. */
tn_rc tn_env_choose(const struct tn_config *config, const struct tn_strvec *modules, char **python,
                    struct tn_err *err);

/* The interpreter for one library, by the name that `module` is imported under (NULL: the same):
 * `libraries.NAME` or XAMT_NAME_PY; else the setting's, active or project's environment if it has
 * the module; else one of tenon's own, or python3 on PATH, that has it. TN_EENV, with the way out,
 * if none has. */
tn_rc tn_env_for_library(const struct tn_config *config, const char *library, const char *module,
                         char **python, struct tn_err *err);

/* Whether a top-level module is among the interpreter's installed packages. */
bool tn_env_has_module(const char *python, const char *module);

/* The environment to suggest making for code that imports these modules. */
char *tn_env_suggest(const struct tn_strvec *modules);
char *tn_env_system_python(void);             /* the one on PATH, or NULL */
void tn_env_libraries(struct tn_strvec *out); /* those that a recipe serves */

char *tn_env_folder(void);                /* where tenon's own environments live */
void tn_env_names(struct tn_strvec *out); /* those that have been made */
/* A file that exists from when an environment is begun until it is whole. */
char *tn_env_unfinished_mark(const char *name);
/* The interpreter of tenon's own environment of that name; NULL if it has not been made. */
char *tn_env_python(const char *name);
/* Makes the environment that serves `name`, unless it is there, and reports progress.
 * `installer` is "uv", "conda", "pip", or NULL for the first of them that is there and works. */
tn_rc tn_env_create(const char *name, const char *installer, struct tn_host *host, char **python,
                    struct tn_err *err);
/* Pushes {name, about, python, version, packages} for each recipe and each other environment in
 * tenon's folder; python is null until it has been made. */
void tn_env_describe_all(cJSON *environments);

#endif
