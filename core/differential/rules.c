#include "differential/rules.h"

#include "base/embed.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/names.h"

#include <ctype.h>
#include <fnmatch.h>

/* All that is said about one operation or one path, the weightiest last. */
struct mentions {
    TN_VEC(const void *) all;
};

struct tn_rules {
    const struct tn_catalogue *catalogue;
    struct tn_yaml *matching;
    TN_VEC(struct tn_yaml *) documents;
    struct tn_map roles;      /* parameter name to role */
    struct tn_map aliases;    /* folded name to plain name */
    struct tn_map entries;    /* operation name to the mentions of YAML nodes */
    struct tn_map operations; /* API path to the mentions of operations */
};

static void mention(struct tn_map *map, const char *key, const void *item)
{
    if (!tn_map_has(map, key))
        tn_map_put(map, key, TN_NEW(struct mentions));
    struct mentions *mentions = tn_map_get(map, key);
    TN_PUSH(&mentions->all, item);
}

static void mentions_free(void *mentions)
{
    TN_VEC_RELEASE(&((struct mentions *)mentions)->all);
    free(mentions);
}

static tn_rc check_templates(const struct tn_yaml *node, struct tn_err *err)
{
    static const char *const keys[] = {"never", NULL};
    if (node->kind == TN_YAML_MAP) {
        TN_TRY(tn_yaml_check_keys(node, keys, err));
        return tn_yaml_str(node, "never", NULL) ? TN_OK
                                                : tn_yaml_fail(node, err, "`never` needs a reason");
    }
    if (node->kind != TN_YAML_LIST)
        return tn_yaml_expect(node, TN_YAML_SCALAR, err);
    TN_YAML_EACH (item, node)
        TN_TRY(tn_yaml_expect(item, TN_YAML_SCALAR, err));
    return TN_OK;
}

static tn_rc add_entry(struct tn_rules *rules, const struct tn_operation *operation,
                       const struct tn_yaml *entry, struct tn_err *err)
{
    mention(&rules->entries, operation->name, entry);
    if (entry->kind != TN_YAML_MAP)
        return check_templates(entry, err);
    TN_YAML_EACH (item, entry) {
        TN_TRY(check_templates(item, err));
        if (tn_yaml_key_equal(item->key, "canonical") || tn_yaml_key_equal(item->key, "any"))
            continue;
        if (!strpbrk(item->key, ".*")) {
            tn_yaml_fail(item, err, "'%s' is not the path of an API", item->key);
            return tn_err_hint(
                err,
                "use `any`, `canonical`, a path such as torch.sum, or a pattern such as torch.*");
        }
        if (item->kind != TN_YAML_MAP && tn_is_dotted_name(item->key))
            mention(&rules->operations, item->key, operation);
    }
    return TN_OK;
}

tn_rc tn_rules_add_take(struct tn_rules *rules, struct tn_yaml *document, struct tn_err *err)
{
    TN_PUSH(&rules->documents, document);
    TN_TRY(tn_yaml_expect(document, TN_YAML_MAP, err));
    TN_YAML_EACH (entry, document) {
        const struct tn_operation *operation = tn_catalogue_find(rules->catalogue, entry->key);
        if (!operation) {
            struct tn_suggestion suggestion = {.typed = entry->key};
            for (size_t i = 0; i < tn_catalogue_count(rules->catalogue); i++)
                tn_suggestion_offer(&suggestion, tn_catalogue_at(rules->catalogue, i)->name);
            tn_yaml_fail(entry, err, "there is no operation '%s'", entry->key);
            return suggestion.best
                       ? tn_err_hint(err, "did you mean %s?", suggestion.best)
                       : tn_err_hint(err, "describe it in a file of the setting diff.operations");
        }
        TN_TRY(add_entry(rules, operation, entry, err));
    }
    return TN_OK;
}

static tn_rc load_built_in(struct tn_rules *rules, struct tn_err *err)
{
    TN_TRY(tn_yaml_load_embedded("data/matching.yaml", &rules->matching, err));
    TN_YAML_EACH (role, tn_yaml_get(rules->matching, "roles"))
        TN_YAML_EACH (name, role)
            tn_map_put(&rules->roles, name->text, role->key);
    TN_YAML_EACH (plain, tn_yaml_get(rules->matching, "aliases")) {
        TN_YAML_EACH (name, plain) {
            char *folded = tn_fold_name(name->text);
            tn_map_put(&rules->aliases, folded, plain->key);
            free(folded);
        }
    }
    for (size_t i = 0; i < tn_catalogue_count(rules->catalogue); i++) {
        const struct tn_operation *operation = tn_catalogue_at(rules->catalogue, i);
        if (tn_yaml_get(operation->yaml, "call"))
            TN_TRY(add_entry(rules, operation, tn_yaml_get(operation->yaml, "call"), err));
    }
    for (const struct tn_embedded *file = NULL;
         (file = tn_embedded_next("data/adapters/", file));) {
        struct tn_yaml *document;
        TN_TRY(tn_yaml_load_embedded(file->name, &document, err));
        TN_TRY(tn_rules_add_take(rules, document, err));
    }
    return TN_OK;
}

tn_rc tn_rules_load(const struct tn_config *config, const struct tn_catalogue *catalogue,
                    struct tn_rules **out, struct tn_err *err)
{
    struct tn_rules *rules = TN_NEW(struct tn_rules);
    rules->catalogue = catalogue;
    tn_rc rc = load_built_in(rules, err);
    struct tn_strvec files = {0};
    if (config)
        tn_config_list(config, "diff.adapters", &files);
    for (size_t i = 0; rc == TN_OK && i < files.len; i++) {
        char *path = tn_path_join(tn_config_project_root(config), files.items[i]);
        struct tn_yaml *document;
        rc = tn_yaml_load(path, &document, err);
        if (rc == TN_OK)
            rc = tn_rules_add_take(rules, document, err);
        free(path);
    }
    tn_strvec_release(&files);
    if (rc == TN_OK)
        *out = rules;
    else
        tn_rules_free(rules);
    return rc;
}

void tn_rules_free(struct tn_rules *rules)
{
    if (!rules)
        return;
    tn_yaml_free(rules->matching);
    TN_EACH (struct tn_yaml *, document, &rules->documents)
        tn_yaml_free(*document);
    TN_VEC_RELEASE(&rules->documents);
    tn_map_release(&rules->roles, NULL);
    tn_map_release(&rules->aliases, NULL);
    tn_map_release(&rules->entries, mentions_free);
    tn_map_release(&rules->operations, mentions_free);
    free(rules);
}

const char *tn_rules_role(const struct tn_rules *rules, const char *parameter)
{
    const char *role = tn_map_get(&rules->roles, parameter);
    return role ? role : parameter;
}

const char *tn_rules_filler(const struct tn_rules *rules, const char *parameter)
{
    return tn_yaml_str(tn_yaml_get(rules->matching, "fillers"), tn_rules_role(rules, parameter),
                       NULL);
}

static char *snake_case(const char *name)
{
    struct tn_buf out = {0};
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            tn_buf_putc(&out, '_');
        tn_buf_putc(&out, *at);
    }
    return tn_lower(tn_buf_detach(&out));
}

static bool matches_any(const struct tn_yaml *patterns, const char *name)
{
    TN_YAML_EACH (pattern, patterns)
        if (fnmatch(pattern->text, name, 0) == 0)
            return true;
    return false;
}

char *tn_rules_plain_name(const struct tn_rules *rules, const char *name)
{
    char *plain = snake_case(name);
    if (matches_any(tn_yaml_get(rules->matching, "never"), plain)) {
        free(plain);
        return NULL;
    }
    TN_YAML_EACH (prefix, tn_yaml_get(rules->matching, "prefixes"))
        if (tn_starts_with(plain, prefix->text))
            tn_set_string(&plain, plain + strlen(prefix->text));
    TN_YAML_EACH (suffix, tn_yaml_get(rules->matching, "suffixes"))
        if (tn_ends_with(plain, suffix->text))
            plain[strlen(plain) - strlen(suffix->text)] = '\0';
    char *folded = tn_fold_name(plain);
    if (tn_map_has(&rules->aliases, folded))
        tn_set_string(&plain, tn_map_get(&rules->aliases, folded));
    free(folded);
    return plain;
}

bool tn_rules_family_fits(const struct tn_rules *rules, const char *of_namespace,
                          const char *of_operation)
{
    if (!of_namespace || tn_equal(of_namespace, of_operation))
        return true;
    const struct tn_yaml *guests =
        tn_yaml_get(tn_yaml_get(rules->matching, "closed"), of_namespace);
    return !guests || (of_operation && matches_any(guests, of_operation));
}

const struct tn_operation *tn_rules_listed_for(const struct tn_rules *rules, const char *path,
                                               size_t index)
{
    const struct mentions *mentions = tn_map_get(&rules->operations, path);
    return mentions && index < mentions->all.len ? mentions->all.items[index] : NULL;
}

static bool names_api(const char *pattern, const struct tn_api *api)
{
    bool found = fnmatch(pattern, api->path, 0) == 0;
    for (size_t i = 0; !found && i < api->other_names.len; i++)
        found = fnmatch(pattern, api->other_names.items[i], 0) == 0;
    return found;
}

/* Within an entry the first pattern that fits decides. */
static void apply_entry(struct tn_recipe *recipe, const struct tn_yaml *entry,
                        const struct tn_api *api)
{
    const struct tn_yaml *any = entry->kind == TN_YAML_MAP ? tn_yaml_get(entry, "any") : entry;
    recipe->canonical = tn_yaml_str(entry, "canonical", recipe->canonical);
    if (any && !recipe->named)
        recipe->templates = any;
    TN_YAML_EACH (item, entry) {
        if (item->key && names_api(item->key, api)) {
            recipe->refusal = tn_yaml_str(item, "never", NULL);
            recipe->templates = recipe->refusal ? NULL : item;
            recipe->named = true;
            return;
        }
    }
}

struct tn_recipe tn_rules_recipe(const struct tn_rules *rules, const struct tn_operation *operation,
                                 const struct tn_api *api)
{
    struct tn_recipe recipe = {0};
    const struct mentions *entries = tn_map_get(&rules->entries, operation->name);
    for (size_t i = 0; entries && i < entries->all.len; i++)
        apply_entry(&recipe, entries->all.items[i], api);
    return recipe;
}
