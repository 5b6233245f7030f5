#include "cases/model/recipes.h"

#include "base/embed.h"
#include "target/words.h"

#define SECONDARY_WEIGHT 0.25

static const char *const file_keys[] = {
    "uses",  "imports", "helpers", "setup",      "once",     "state", "arrays",       "kinds",
    "modes", "actions", "views",   "properties", "inverses", "needs", "through_call", NULL};
static const char *const kind_keys[] = {"types", "names", "values", NULL};
static const char *const array_keys[] = {"types", "names",    "literal", "signed",  "unit", "ones",
                                         "zeros", "integers", "dtype",   "implied", NULL};

struct loader {
    struct tn_value_recipes *recipes;
    struct tn_strvec loaded;
    double weight;
    struct tn_err *err;
};

static tn_rc load_library(struct loader *loader, const char *library);

/* Gives a file's section, which must be of that kind if it is there. */
static tn_rc section(const struct tn_yaml *map, const char *key, enum tn_yaml_kind kind,
                     const struct tn_yaml **out, struct tn_err *err)
{
    *out = tn_yaml_get(map, key);
    return *out ? tn_yaml_expect(*out, kind, err) : TN_OK;
}

static tn_rc read_producers(struct loader *loader, const struct tn_yaml *list, const char *subject,
                            struct tn_producers *out)
{
    if (list)
        TN_TRY(tn_yaml_expect(list, TN_YAML_LIST, loader->err));
    TN_YAML_EACH (item, list) {
        if (item->kind != TN_YAML_SCALAR) {
            tn_yaml_fail(item, loader->err, "expected Python code");
            return tn_err_hint(loader->err, "put code in quotes if it has brackets or a colon");
        }
        struct tn_producer *producer = TN_NEW(struct tn_producer);
        *producer = (struct tn_producer){item, subject};
        TN_PUSH(out, producer);
        TN_PUSH(&loader->recipes->all, producer);
    }
    return TN_OK;
}

static tn_rc read_pattern(const struct tn_yaml *names, struct tn_kind *kind, struct tn_err *err)
{
    TN_TRY(tn_yaml_expect(names, TN_YAML_SCALAR, err));
    char *anchored = tn_format("^_*(%s)[0-9_]*$", names->text);
    regex_t *pattern = TN_NEW(regex_t);
    int failure = regcomp(pattern, anchored, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    free(anchored);
    if (failure) {
        free(pattern);
        return tn_yaml_fail(names, err, "\"%s\" is not a regular expression", names->text);
    }
    TN_PUSH(&kind->patterns, pattern);
    return TN_OK;
}

static tn_rc read_kind(struct loader *loader, const struct tn_yaml *entry, bool is_array)
{
    struct tn_value_recipes *recipes = loader->recipes;
    TN_TRY(tn_yaml_check_keys(entry, is_array ? array_keys : kind_keys, loader->err));
    struct tn_kind *kind = tn_map_get(&recipes->kinds, entry->key);
    if (!kind) {
        kind = TN_NEW(struct tn_kind);
        kind->name = tn_strdup(entry->key);
        tn_map_put(&recipes->kinds, entry->key, kind);
    }
    kind->weight = TN_MAX(kind->weight, loader->weight);
    if (is_array) {
        kind->maker = entry;
        recipes->array = recipes->array ? recipes->array : kind;
    }
    TN_TRY(tn_yaml_strings(entry, "types", &kind->types, loader->err));
    if (tn_yaml_get(entry, "names"))
        TN_TRY(read_pattern(tn_yaml_get(entry, "names"), kind, loader->err));
    return read_producers(loader, tn_yaml_get(entry, "values"), NULL, &kind->values);
}

static tn_rc read_texts(const struct tn_yaml *root, const char *key, struct tn_map *out,
                        struct tn_err *err)
{
    const struct tn_yaml *map;
    TN_TRY(section(root, key, TN_YAML_MAP, &map, err));
    TN_YAML_EACH (entry, map) {
        TN_TRY(tn_yaml_expect(entry, TN_YAML_SCALAR, err));
        if (!tn_is_identifier(entry->key))
            return tn_yaml_fail(entry, err, "\"%s\" is not a Python name", entry->key);
        tn_map_put(out, entry->key, entry->text);
    }
    return TN_OK;
}

/* A list of maps, each with the first of its keys at least. */
static tn_rc check_table(const struct tn_yaml *root, const char *key, const char *const *keys,
                         struct tn_err *err)
{
    const struct tn_yaml *list;
    TN_TRY(section(root, key, TN_YAML_LIST, &list, err));
    TN_YAML_EACH (row, list) {
        TN_TRY(tn_yaml_check_keys(row, keys, err));
        if (!tn_yaml_str(row, keys[0], NULL))
            return tn_yaml_fail(row, err, "\"%s\" is missing", keys[0]);
    }
    return TN_OK;
}

static tn_rc read_oracles(struct tn_value_recipes *recipes, const struct tn_yaml *root,
                          struct tn_err *err)
{
    const struct tn_yaml *views;
    const struct tn_yaml *inverses;
    TN_TRY(check_table(root, "state", (const char *const[]){"get", "set", "name", NULL}, err));
    TN_TRY(check_table(root, "properties", (const char *const[]){"check", "returns", NULL}, err));
    TN_TRY(check_table(root, "needs",
                       (const char *const[]){"reason", "words", "uses", "skip_unless", NULL}, err));
    TN_TRY(section(root, "views", TN_YAML_MAP, &views, err));
    TN_TRY(section(root, "inverses", TN_YAML_MAP, &inverses, err));
    TN_YAML_EACH (view, views) {
        TN_TRY(tn_yaml_expect(view, TN_YAML_LIST, err));
        TN_YAML_EACH (group, view)
            TN_TRY(tn_yaml_expect(group, TN_YAML_LIST, err));
        TN_PUSH(&recipes->views, view);
    }
    TN_YAML_EACH (pair, inverses) {
        TN_TRY(tn_yaml_expect(pair, TN_YAML_SCALAR, err));
        TN_PUSH(&recipes->inverses, pair);
    }
    TN_YAML_EACH (row, tn_yaml_get(root, "state"))
        TN_PUSH(&recipes->state, row);
    TN_YAML_EACH (row, tn_yaml_get(root, "properties"))
        TN_PUSH(&recipes->properties, row);
    TN_YAML_EACH (row, tn_yaml_get(root, "needs"))
        TN_PUSH(&recipes->needs, row);
    return TN_OK;
}

static tn_rc read_file_take(struct loader *loader, struct tn_yaml *root)
{
    struct tn_value_recipes *recipes = loader->recipes;
    struct tn_err *err = loader->err;
    const struct tn_yaml *entries;
    TN_PUSH(&recipes->files, root);
    TN_TRY(tn_yaml_check_keys(root, file_keys, err));
    TN_TRY(read_texts(root, "imports", &recipes->symbols, err));
    TN_TRY(read_texts(root, "helpers", &recipes->symbols, err));
    TN_TRY(read_texts(root, "through_call", &recipes->through_call, err));
    TN_TRY(tn_yaml_strings(root, "setup", &recipes->setup, err));
    TN_TRY(tn_yaml_strings(root, "once", &recipes->once, err));
    TN_TRY(section(root, "arrays", TN_YAML_MAP, &entries, err));
    TN_YAML_EACH (entry, entries)
        TN_TRY(read_kind(loader, entry, true));
    TN_TRY(section(root, "kinds", TN_YAML_MAP, &entries, err));
    TN_YAML_EACH (entry, entries)
        TN_TRY(read_kind(loader, entry, false));
    TN_TRY(section(root, "actions", TN_YAML_MAP, &entries, err));
    TN_YAML_EACH (entry, entries)
        TN_TRY(read_producers(loader, entry, entry->key, &recipes->actions));
    TN_TRY(read_producers(loader, tn_yaml_get(root, "modes"), "", &recipes->modes));
    TN_TRY(read_oracles(recipes, root, err));
    TN_TRY(section(root, "uses", TN_YAML_LIST, &entries, err));
    TN_YAML_EACH (entry, entries) {
        TN_TRY(tn_yaml_expect(entry, TN_YAML_SCALAR, err));
        TN_TRY(load_library(loader, entry->text));
    }
    return TN_OK;
}

static tn_rc load_library(struct loader *loader, const char *library)
{
    char *name = tn_format("data/recipes/%s.yaml", library);
    struct tn_yaml *root = NULL;
    tn_rc rc = TN_OK;
    if (tn_embedded_find(name) && tn_strvec_push_unique(&loader->loaded, library))
        rc = tn_yaml_load_embedded(name, &root, loader->err);
    free(name);
    if (!root)
        return rc;
    bool rival = loader->recipes->array && tn_yaml_get(root, "arrays");
    loader->weight = rival ? SECONDARY_WEIGHT : 1;
    return read_file_take(loader, root);
}

tn_rc tn_value_recipes_load(const struct tn_strvec *libraries, const struct tn_strvec *paths,
                            struct tn_value_recipes *out, struct tn_err *err)
{
    struct loader loader = {out, .err = err};
    tn_rc rc = load_library(&loader, "python");
    /* Code that imports NumPy beside a framework takes the framework's tensors. */
    for (int last = 0; last < 2; last++)
        for (size_t i = 0; i < libraries->len && rc == TN_OK; i++)
            if (last || !tn_has_any_word(libraries->items[i], "numpy scipy"))
                rc = load_library(&loader, libraries->items[i]);
    for (size_t i = 0; i < paths->len && rc == TN_OK; i++) {
        struct tn_yaml *root;
        loader.weight = 3;
        rc = tn_yaml_load(paths->items[i], &root, err);
        if (rc == TN_OK)
            rc = read_file_take(&loader, root);
    }
    tn_strvec_release(&loader.loaded);
    return rc;
}

static void free_kind(void *value)
{
    struct tn_kind *kind = value;
    TN_EACH (regex_t *, pattern, &kind->patterns) {
        regfree(*pattern);
        free(*pattern);
    }
    TN_VEC_RELEASE(&kind->patterns);
    TN_VEC_RELEASE(&kind->values);
    tn_strvec_release(&kind->types);
    free(kind->name);
    free(kind);
}

void tn_value_recipes_release(struct tn_value_recipes *recipes)
{
    TN_EACH (struct tn_producer *, producer, &recipes->all) {
        tn_case_free((*producer)->snippet);
        tn_strvec_release(&(*producer)->members);
        free(*producer);
    }
    TN_EACH (struct tn_yaml *, root, &recipes->files)
        tn_yaml_free(*root);
    tn_map_release(&recipes->kinds, free_kind);
    tn_map_release(&recipes->symbols, NULL);
    tn_map_release(&recipes->through_call, NULL);
    tn_strvec_release(&recipes->setup);
    tn_strvec_release(&recipes->once);
    TN_VEC_RELEASE(&recipes->files);
    TN_VEC_RELEASE(&recipes->actions);
    TN_VEC_RELEASE(&recipes->modes);
    TN_VEC_RELEASE(&recipes->all);
    TN_VEC_RELEASE(&recipes->state);
    TN_VEC_RELEASE(&recipes->views);
    TN_VEC_RELEASE(&recipes->properties);
    TN_VEC_RELEASE(&recipes->inverses);
    TN_VEC_RELEASE(&recipes->needs);
    *recipes = (struct tn_value_recipes){0};
}

bool tn_kind_suits_name(const struct tn_kind *kind, const char *name)
{
    TN_EACH (regex_t *, pattern, &kind->patterns)
        if (regexec(*pattern, name, 0, NULL, 0) == 0)
            return true;
    return false;
}
