/* Asking the tools that manage interpreters. The caller frees each result. */
#ifndef TN_EXEC_PYTHON_MANAGERS_H
#define TN_EXEC_PYTHON_MANAGERS_H

#include "config/config.h"

/* The folder of the environment that a tool of data/managers.yaml keeps for the project, or NULL.
 * These tools run a project's plugins and interpreter, so they are asked in a sandbox. */
char *tn_managed_environment(const struct tn_config *config);

/* The interpreter behind one of pyenv's shims, which are scripts that need the user's home.
 * Anything else, NULL too, comes back as it is. */
char *tn_past_shim_take(char *python);

#endif
