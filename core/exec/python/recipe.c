#include "exec/python/recipe.h"

#include "base/text.h"

struct tn_yaml *tn_recipes_load(void)
{
    struct tn_yaml *recipes = NULL;
    struct tn_err err;
    TN_ASSERT(tn_yaml_load_embedded("data/environments.yaml", &recipes, &err) == TN_OK);
    return recipes;
}

bool tn_recipe_exists(const char *name)
{
    struct tn_yaml *recipes = tn_recipes_load();
    bool exists = tn_yaml_get(recipes, name) != NULL;
    tn_yaml_free(recipes);
    return exists;
}

char *tn_recipe_name_for(const char *name)
{
    struct tn_yaml *recipes = tn_recipes_load();
    const struct tn_yaml *found = tn_yaml_get(recipes, name);
    TN_YAML_EACH (recipe, recipes)
        TN_YAML_EACH (library, tn_yaml_get(recipe, "serves"))
            if (!found && tn_equal_fold(library->text, name))
                found = recipe;
    char *result = tn_strdup(found ? found->key : name);
    tn_yaml_free(recipes);
    return result;
}

bool tn_recipe_is_large(const char *library)
{
    char *name = tn_recipe_name_for(library);
    bool is_large = tn_recipe_exists(name) && !tn_equal(name, TN_PLAIN_ENVIRONMENT);
    free(name);
    return is_large;
}

bool tn_recipe_is_tool(const char *name)
{
    struct tn_yaml *recipes = tn_recipes_load();
    bool is_tool = tn_yaml_get(tn_yaml_get(recipes, name), "tool") != NULL;
    tn_yaml_free(recipes);
    return is_tool;
}
