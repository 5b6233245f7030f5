/* The recipes of data/environments.yaml. */
#ifndef TN_EXEC_PYTHON_RECIPE_H
#define TN_EXEC_PYTHON_RECIPE_H

#include "base/yaml.h"

#define TN_PLAIN_ENVIRONMENT "python"

/* The caller frees the map of recipes, by name. */
struct tn_yaml *tn_recipes_load(void);
/* Whether a library has an environment to itself, as those do that take seconds to import. */
bool tn_recipe_is_large(const char *library);
bool tn_recipe_exists(const char *name);
bool tn_recipe_is_tool(const char *name); /* it serves tenon itself */
/* The recipe that is called so or serves that library; else the name itself. The caller frees. */
char *tn_recipe_name_for(const char *name);

#endif
