#include "cases/model/recipes.h"

#include "base/embed.h"
#include "target/words.h"

#define SECONDARY_WEIGHT 0.25

static const char *const file_keys[] = {
    "uses",     "imports", "helpers",      "setup",      "once",  "state",
    "arrays",   "kinds",   "modes",        "actions",    "views", "properties",
    "inverses", "needs",   "through_call", "assertions", "fixed", NULL};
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

/* Commas and spaces part names as | does. Python's \d and (?:, and a shell's *, mean what they do
 * there. */
static void put_pattern(struct tn_buf *out, const char *typed)
{
    int depth = 0; /* of the brackets and braces in which a comma is a comma */
    for (const char *at = typed; *at; at++) {
        char last = out->data[out->len - 1];
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth <= 0 && strchr(",;| \t\n", *at)) {
            tn_buf_puts(out, last == '|' || last == '(' ? "" : "|");
        } else if (tn_starts_with(at, "\\d") || tn_starts_with(at, "\\w")) {
            tn_buf_printf(out, depth > 0 ? "%s" : "[%s]", *++at == 'd' ? "0-9" : "a-z0-9_");
        } else if (tn_starts_with(at, "(?:")) {
            tn_buf_putc(out, '(');
            at += 2;
        } else {
            tn_buf_printf(out, "%s%c", *at == '*' && strchr("(|_", last) ? "." : "", *at);
        }
    }
    if (out->data[out->len - 1] == '|')
        tn_buf_truncate(out, out->len - 1);
}

static tn_rc read_pattern(const struct tn_yaml *names, struct tn_kind *kind, struct tn_err *err)
{
    if (names->kind == TN_YAML_LIST) {
        TN_YAML_EACH (item, names)
            TN_TRY(read_pattern(item, kind, err));
        return TN_OK;
    }
    TN_TRY(tn_yaml_expect(names, TN_YAML_SCALAR, err));
    struct tn_buf anchored = {0};
    tn_buf_puts(&anchored, "^_*(");
    put_pattern(&anchored, names->text);
    tn_buf_puts(&anchored, ")[0-9_]*$");
    regex_t *pattern = TN_NEW(regex_t);
    int failure = strpbrk(names->text, "/\"'") ||
                  regcomp(pattern, anchored.data, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    tn_buf_release(&anchored);
    if (failure) {
        free(pattern);
        return tn_yaml_fail(names, err, "\"%s\" is not a regular expression for names",
                            names->text);
    }
    TN_PUSH(&kind->patterns, pattern);
    return TN_OK;
}

/* A class is known by the last part of its name. */
static const char *leaf_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static tn_rc read_types(const struct tn_yaml *entry, struct tn_kind *kind, struct tn_err *err)
{
    struct tn_strvec typed = {0}, names = {0};
    tn_rc rc =
        tn_yaml_strings(entry, "types", tn_recipe_is_own(entry) ? &typed : &kind->types, err);
    TN_EACH (char *, text, &typed)
        tn_strvec_split(&names, *text, ",;| ");
    TN_EACH (char *, name, &names) {
        tn_strvec_push(&kind->types, leaf_of(*name));
        if (!tn_is_identifier(leaf_of(*name)))
            rc = tn_yaml_fail(tn_yaml_get(entry, "types"), err, "\"%s\" is not the name of a class",
                              *name);
    }
    tn_strvec_release(&names);
    tn_strvec_release(&typed);
    return rc;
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
    TN_TRY(read_types(entry, kind, loader->err));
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

/* A map from a class to a map of those keys, with the first two at least. */
static tn_rc check_by_class(const struct tn_yaml *root, const char *key, const char *const *keys,
                            struct tn_err *err)
{
    const struct tn_yaml *classes;
    TN_TRY(section(root, key, TN_YAML_MAP, &classes, err));
    TN_YAML_EACH (row, classes) {
        TN_TRY(tn_yaml_check_keys(row, keys, err));
        for (size_t i = 0; i < 2; i++)
            if (!tn_yaml_str(row, keys[i], NULL))
                return tn_yaml_fail(row, err, "\"%s\" is missing", keys[i]);
    }
    return TN_OK;
}

static tn_rc read_oracles(struct tn_value_recipes *recipes, const struct tn_yaml *root,
                          struct tn_err *err)
{
    const struct tn_yaml *views;
    const struct tn_yaml *inverses;
    TN_TRY(check_table(root, "state", (const char *const[]){"get", "set", "name", NULL}, err));
    TN_TRY(check_table(root, "properties",
                       (const char *const[]){"name", "check", "given", "returns", NULL}, err));
    TN_TRY(check_table(root, "needs",
                       (const char *const[]){"reason", "words", "uses", "skip_unless", NULL}, err));
    TN_TRY(check_by_class(root, "fixed", (const char *const[]){"by", "when", NULL}, err));
    TN_TRY(check_by_class(root, "assertions",
                          (const char *const[]){"items", "close", "equal", "implied", "tolerant",
                                                "typed", "also", "otherwise", NULL},
                          err));
    TN_TRY(section(root, "views", TN_YAML_MAP, &views, err));
    TN_TRY(section(root, "inverses", TN_YAML_MAP, &inverses, err));
    TN_YAML_EACH (view, views) {
        TN_TRY(tn_yaml_expect(view, TN_YAML_LIST, err));
        TN_YAML_EACH (group, view)
            TN_TRY(tn_yaml_expect(group, TN_YAML_LIST, err));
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
        TN_TRY(read_producers(loader, entry, leaf_of(entry->key), &recipes->actions));
    TN_TRY(read_producers(loader, tn_yaml_get(root, "modes"), "", &recipes->modes));
    TN_TRY(read_oracles(recipes, root, err));
    TN_TRY(section(root, "uses", TN_YAML_LIST, &entries, err));
    TN_YAML_EACH (entry, entries) {
        TN_TRY(tn_yaml_expect(entry, TN_YAML_SCALAR, err));
        TN_TRY(load_library(loader, entry->text));
        if (!tn_strvec_has(&loader->loaded, entry->text))
            return tn_yaml_fail(entry, err, "there is no built-in recipe \"%s\"", entry->text);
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

bool tn_recipe_is_own(const struct tn_yaml *node)
{
    return !tn_embedded_find(node->file);
}

static bool has_hole_for(const struct tn_value_recipes *recipes, const char *name)
{
    char *hole = tn_format("$%s", name);
    bool found = false;
    TN_EACH (struct tn_producer *, producer, &recipes->all)
        found |= strstr((*producer)->source->text, hole) != NULL;
    free(hole);
    return found;
}

static tn_rc check_kinds(const struct tn_value_recipes *recipes, const struct tn_yaml *root,
                         struct tn_err *err)
{
    TN_YAML_EACH (entry, tn_yaml_get(root, "kinds")) {
        const struct tn_kind *kind = tn_map_get(&recipes->kinds, entry->key);
        if (!kind->types.len && !kind->patterns.len && !has_hole_for(recipes, kind->name)) {
            tn_yaml_fail(entry, err, "no parameter would get a value of the kind \"%s\"",
                         kind->name);
            return tn_err_hint(err, "give it types or names");
        }
        if (!kind->values.len && !kind->maker && !tn_yaml_get(root, "uses"))
            return tn_yaml_fail(entry, err, "the kind \"%s\" has no values", kind->name);
    }
    return TN_OK;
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
    TN_EACH (struct tn_yaml *, root, &out->files)
        if (rc == TN_OK && tn_recipe_is_own(*root))
            rc = check_kinds(out, *root, err);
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
