/* Decides how tests name things, prepares the worker, and has it parse and try the recipes. */
#include "cases/generate/build.h"

#include "cases/generate/scope.h"
#include "target/target.h"

enum { PREPARE_SECONDS = 180, MAX_IMPORTED_NAMES = 24 };

struct tn_scope *tn_scope_new(const struct tn_facts *facts)
{
    struct tn_scope *scope = TN_NEW(struct tn_scope);
    scope->callables = tn_alloc(facts->callables.len + facts->foreign.len, sizeof(char *));
    return scope;
}

static void free_case(void *test)
{
    tn_case_free(test);
}

void tn_scope_free(struct tn_scope *scope, const struct tn_facts *facts)
{
    for (size_t i = 0; i < facts->callables.len + facts->foreign.len; i++)
        free(scope->callables[i]);
    TN_EACH (struct tn_example, example, &scope->examples) {
        tn_case_free(example->test);
        free(example->requirement);
    }
    TN_VEC_RELEASE(&scope->examples);
    tn_map_release(&scope->symbols, free);
    tn_map_release(&scope->spellings, free);
    tn_map_release(&scope->constants, free_case);
    cJSON_Delete(scope->shared);
    free(scope->callables);
    free(scope->alias);
    free(scope);
}

bool tn_is_builtin(const char *name)
{
    return tn_find_word(
        "abs all any bin bool bytes bytearray callable chr complex dict dir divmod enumerate eval "
        "filter float format frozenset getattr hash hasattr hex id input int isinstance iter len "
        "list map max min next object open ord pow print range repr reversed round set setattr "
        "slice sorted str sum super tuple type vars zip result expected pytest capsys",
        name);
}

static void define(struct tn_search *search, const char *name, const char *statement)
{
    if (!tn_map_has(&search->scope->symbols, name))
        tn_map_put(&search->scope->symbols, name, tn_strdup(statement));
}

static void choose_alias(struct tn_search *search)
{
    const char *module = search->spec.target->module;
    const char *leaf = strrchr(module, '.') ? strrchr(module, '.') + 1 : module;
    leaf += strspn(leaf, "_");
    bool taken = !tn_is_identifier(leaf) || tn_map_has(&search->source->names, leaf) ||
                 tn_map_has(&search->scope->symbols, leaf) || tn_is_builtin(leaf) ||
                 tn_starts_with(leaf, "test");
    /* Leave the word for a variable: `timer = Timer()` in the module timer. */
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        taken |= tn_equal_fold((*callable)->name, leaf);
    search->scope->alias = !tn_is_identifier(leaf) || tn_starts_with(leaf, "test")
                               ? tn_strdup("under_test")
                           : taken ? tn_format("%s_module", leaf)
                                   : tn_strdup(leaf);
    define(search, search->scope->alias, "");
}

/* A name is imported by itself unless that would hide another, or pytest would collect it. */
static void spell_globals(struct tn_search *search)
{
    size_t defined = 0;
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        defined += !(*callable)->owner;
    for (size_t i = 0; i < search->source->names.len; i++) {
        const char *name = search->source->names.entries[i].key;
        const char *import = search->source->names.entries[i].value;
        const char *known = tn_map_get(&search->scope->symbols, name);
        bool same = known && *import && (tn_equal(known, import) || !strchr(import, '.'));
        bool hides = (known && !same) || tn_is_builtin(name) || strncasecmp(name, "test", 4) == 0 ||
                     tn_has_any_word(name, "setup teardown setup_module teardown_module");
        bool shared = tn_map_has(&search->source->rebound, name) ||
                      tn_strvec_has(&search->facts->reach.moved, name);
        bool qualified = hides || shared || (!*import && defined > MAX_IMPORTED_NAMES);
        tn_map_put(&search->scope->spellings, name,
                   qualified ? tn_format("%s.%s", search->scope->alias, name) : tn_strdup(name));
        if (!qualified)
            define(search, name, import);
    }
}

static char *spell(const struct tn_search *search, const char *dotted)
{
    size_t len = strcspn(dotted, ".");
    char *head = tn_strndup(dotted, len);
    const char *known = tn_map_get(&search->scope->spellings, head);
    char *spelling = tn_format("%s%s", known ? known : head, dotted + len);
    free(head);
    return spelling;
}

/* An abstract class is tested through a subclass that does the least it can. */
static char *define_subclass(struct tn_search *search, const struct tn_callable *class,
                             const char *base)
{
    struct tn_buf text = {0};
    const char *leaf = tn_callable_leaf(class);
    char *name = tn_format("Minimal%s", leaf + strspn(leaf, "_"));
    tn_buf_printf(&text, "class %s(%s):", name, base);
    TN_EACH (char *, member, &class->abstract) {
        tn_buf_putc(&text, '\n');
        tn_put_indented(&text, *member, 1);
    }
    tn_buf_truncate(&text, text.len - 1);
    define(search, name, text.data);
    tn_buf_release(&text);
    return name;
}

static void spell_callables(struct tn_search *search)
{
    const struct tn_facts *facts = search->facts;
    for (size_t i = 0; i < facts->callables.len + facts->foreign.len; i++) {
        const struct tn_callable *callable = tn_facts_at(facts, i);
        char *spelling = spell(search, callable->name);
        search->scope->callables[i] = spelling;
        if (callable->is_abstract) {
            search->scope->callables[i] = define_subclass(search, callable, spelling);
            free(spelling);
        }
    }
}

const char *tn_scope_import(struct tn_search *search, const char *module, const char *name)
{
    if (tn_equal(module, "builtins"))
        return name;
    const char *own = tn_map_get(&search->scope->spellings, name);
    char *statement = tn_format("from %s import %s", module, name);
    bool theirs = tn_equal(tn_map_get(&search->source->names, name), statement);
    if (own && (theirs || tn_equal(module, search->spec.target->module))) {
        free(statement);
        return own;
    }
    define(search, name, statement);
    bool same = tn_equal(tn_map_get(&search->scope->symbols, name), statement);
    free(statement);
    return same ? name : NULL;
}

static char *name_saved_value(const cJSON *rows, const char *path)
{
    const char *attribute = strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
    char *name = tn_format("saved_%s", attribute + strspn(attribute, "_"));
    bool taken = false;
    TN_JSON_EACH (row, rows)
        taken |= tn_equal(tn_json_str(row, "name", NULL), name);
    if (!taken)
        return name;
    char *numbered = tn_format("%s_%d", name, cJSON_GetArraySize(rows));
    free(name);
    return numbered;
}

static void list_shared_state(struct tn_search *search)
{
    const struct tn_map *attributes = &search->source->attributes;
    search->scope->shared = cJSON_CreateArray();
    TN_EACH (const struct tn_yaml *, row, &search->recipes.state)
        cJSON_AddItemToArray(search->scope->shared, tn_yaml_to_json(*row));
    for (size_t i = 0; i < attributes->len; i++) {
        const char *path = attributes->entries[i].key;
        const char *copy = tn_equal(attributes->entries[i].value, "copy") ? ".copy()" : "";
        char *name = name_saved_value(search->scope->shared, path);
        cJSON *row = tn_json_push_object(search->scope->shared);
        tn_json_set_str(row, "name", name);
        tn_json_set_strf(row, "get", "%s.%s%s", search->scope->alias, path, copy);
        tn_json_set_strf(row, "set", "%s.%s = $self%s", search->scope->alias, path, copy);
        free(name);
    }
}

static void set_texts(cJSON *request, const char *key, const struct tn_map *map)
{
    cJSON *object = tn_json_set_object(request, key);
    for (size_t i = 0; i < map->len; i++)
        cJSON_AddStringToObject(object, map->entries[i].key, map->entries[i].value);
}

cJSON *tn_scope_request(const struct tn_search *search)
{
    const struct tn_value_recipes *recipes = &search->recipes;
    cJSON *request = cJSON_CreateObject();
    char *setup = tn_strvec_join(&recipes->setup, "\n");
    tn_json_set_str(request, "op", "search.cases.prepare");
    tn_json_set_str(request, "alias", search->scope->alias);
    tn_json_set_str(request, "setup", setup);
    char *redirects = tn_strvec_join(&search->facts->reach.redirects, "\n");
    tn_json_set_str(request, "redirects", search->facts->reach.reason ? redirects : NULL);
    free(redirects);
    tn_json_set_strings(request, "once", &recipes->once);
    set_texts(request, "symbols", &search->scope->symbols);
    set_texts(request, "spellings", &search->scope->spellings);
    set_texts(request, "globals", &search->source->rebound);
    tn_json_set_copy(request, "state", search->scope->shared);
    static const char *const by_class[] = {"views", "assertions", "fixed"};
    for (size_t i = 0; i < TN_COUNT(by_class); i++) {
        cJSON *section = tn_json_set_object(request, by_class[i]);
        TN_EACH (struct tn_yaml *, root, &recipes->files)
            TN_YAML_EACH (entry, tn_yaml_get(*root, by_class[i]))
                tn_json_set_take(section, entry->key, tn_yaml_to_json(entry));
    }
    free(setup);
    return request;
}

static tn_rc prepare_worker(struct tn_search *search, struct tn_err *err)
{
    cJSON *request = tn_scope_request(search);
    tn_rc rc = tn_worker_prepare(search->base, request, PREPARE_SECONDS, NULL, err);
    cJSON_Delete(request);
    return rc;
}

static cJSON *new_parse_request(const struct tn_search *search)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "search.trees.parse");
    tn_json_set_array(request, "snippets");
    cJSON *defined = tn_json_set_array(request, "defined");
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        if (!(*callable)->owner && tn_map_has(&search->scope->spellings, (*callable)->name))
            tn_json_push_str(defined, (*callable)->name);
    return request;
}

static void add_snippet(cJSON *request, const struct tn_excerpt *parts, size_t count, bool own)
{
    cJSON *snippet = tn_json_push_object(tn_json_get(request, "snippets"));
    cJSON *list = tn_json_set_array(snippet, "parts");
    tn_json_set_bool(snippet, "own", own);
    tn_json_set_bool(snippet, "documented", count && parts[0].line > 0);
    for (size_t i = 0; i < count; i++)
        tn_json_push_str(list, parts[i].text);
}

static void add_text(cJSON *request, char *text, bool own)
{
    add_snippet(request, &(struct tn_excerpt){0, text, ""}, 1, own);
}

/* NULL if it has no statement. Its imports become symbols, and its variables keep clear of them. */
static struct tn_case *read_snippet(struct tn_search *search, const cJSON *reply)
{
    struct tn_case *test = tn_case_read(tn_json_get(reply, "statements"), search->facts);
    if (test->statements.len == 0) {
        tn_case_free(test);
        return NULL;
    }
    TN_JSON_EACH (import, tn_json_get(reply, "imports"))
        if (cJSON_IsString(import))
            define(search, import->string, import->valuestring);
    TN_EACH (struct tn_statement, statement, &test->statements)
        TN_EACH (char *, name, &statement->binds)
            if (tn_map_has(&search->scope->symbols, *name)) {
                char *fresh = tn_case_fresh_name(test, *name, &search->scope->symbols);
                tn_case_rename(test, *name, fresh);
                free(fresh);
            }
    return test;
}

static void note_constant(struct tn_search *search, const char *source)
{
    struct tn_node *literal = source ? tn_node_literal(source) : NULL;
    if (source && !literal)
        tn_map_put(&search->scope->constants, source, NULL);
    tn_node_free(literal);
}

static void note_constants(struct tn_search *search, const struct tn_strvec *sources)
{
    TN_EACH (char *, source, sources)
        note_constant(search, *source);
}

static void note_callable(struct tn_search *search, const struct tn_callable *callable)
{
    note_constants(search, &callable->literals);
    note_constants(search, &callable->values);
    TN_EACH (struct tn_parameter, parameter, &callable->parameters) {
        note_constant(search, parameter->fallback);
        for (const struct tn_parameter_usage *usage = &parameter->usage; usage;
             usage = usage->item) {
            note_constants(search, &usage->constants);
            note_constants(search, &usage->keys);
        }
        TN_EACH (struct tn_domain_part, part, &parameter->domain)
            note_constants(search, &part->limits.choices);
    }
}

static bool has_holes(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    bool found = false;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        found |= (*node)->kind == TN_NODE_HOLE;
    TN_VEC_RELEASE(&nodes);
    return found;
}

/* Each statement that shows an output, or calls the target, is an example of its own. */
static void add_examples_take(struct tn_search *search, const struct tn_callable *callable,
                              struct tn_case *whole)
{
    for (size_t i = 0; i < whole->statements.len; i++)
        whole->statements.items[i].place = i + 1;
    for (size_t i = 0; i < whole->statements.len; i++) {
        const struct tn_statement *statement = &whole->statements.items[i];
        if (statement->kind == TN_STATEMENT_ENTER ||
            (statement->kind == TN_STATEMENT_PLAIN && !statement->example))
            continue;
        struct tn_case *part = tn_case_slice(whole, i, statement->value, true);
        tn_case_prune(part);
        struct tn_statement *last = tn_case_last(part);
        char *name = tn_case_fresh_name(part, "result", &search->scope->symbols);
        tn_set_string(&last->binds.items[0], name);
        free(name);
        last->kind = statement->kind;
        last->place = statement->place;
        if (last->kind == TN_STATEMENT_PLAIN)
            tn_strvec_release(&last->binds);
        bool specifies = statement->example && !has_holes(part);
        last->example = specifies ? statement->example : 0;
        if (specifies || tn_case_subject(part))
            TN_PUSH(&search->scope->examples,
                    (struct tn_example){part, callable, .written = !specifies});
        else
            tn_case_free(part);
    }
    tn_case_last(whole)->example = 0;
    TN_PUSH(&search->scope->examples, (struct tn_example){whole, callable, .written = true});
}

static tn_rc check_recipe(const struct tn_search *search, const struct tn_producer *producer,
                          const cJSON *reply, struct tn_err *err)
{
    if (!producer->snippet)
        return tn_yaml_fail(producer->source, err, "this is not Python: %s",
                            tn_json_str(reply, "error", "it is empty"));
    struct tn_nodes nodes = {0};
    tn_rc rc = TN_OK;
    tn_case_collect(producer->snippet, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if ((*node)->kind == TN_NODE_HOLE && !tn_is_built_in_kind((*node)->text) &&
            !tn_map_has(&search->recipes.kinds, (*node)->text))
            rc = tn_yaml_fail(producer->source, err, "there is no kind \"%s\"", (*node)->text);
    TN_VEC_RELEASE(&nodes);
    return rc;
}

static tn_rc read_snippets(struct tn_search *search, const cJSON *reply, struct tn_err *err)
{
    const cJSON *next = tn_json_first(tn_json_get(reply, "snippets"));
    for (size_t i = 0; next && i < search->recipes.all.len; i++, next = next->next) {
        search->recipes.all.items[i]->snippet = read_snippet(search, next);
        TN_TRY(check_recipe(search, search->recipes.all.items[i], next, err));
    }
    for (size_t i = 0; next && i < search->scope->constants.len; i++, next = next->next)
        search->scope->constants.entries[i].value = read_snippet(search, next);
    for (size_t i = 0; next; i++, next = next->next) {
        struct tn_case *whole = read_snippet(search, next);
        if (whole)
            add_examples_take(search, i ? search->facts->callables.items[i - 1] : NULL, whole);
    }
    return TN_OK;
}

tn_rc tn_scope_ask_take(struct tn_search *search, cJSON *request, cJSON **reply, struct tn_err *err)
{
    struct tn_worker *fork = tn_worker_fork(search->base);
    tn_rc rc = tn_worker_ask(fork, request, PREPARE_SECONDS, reply, err);
    tn_worker_free(fork);
    cJSON_Delete(request);
    return rc;
}

static tn_rc parse_everything(struct tn_search *search, struct tn_err *err)
{
    const struct tn_facts *facts = search->facts;
    cJSON *request = new_parse_request(search);
    cJSON *reply;
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        note_callable(search, *callable);
    TN_EACH (struct tn_callable *, callable, &facts->foreign)
        note_callable(search, *callable);
    note_constants(search, &search->source->literals);
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        add_text(request, (*producer)->source->text, false);
    for (size_t i = 0; i < search->scope->constants.len; i++)
        add_text(request, search->scope->constants.entries[i].key, true);
    add_snippet(request, search->source->examples.items, search->source->examples.len, true);
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        add_snippet(request, (*callable)->examples.items, (*callable)->examples.len, true);
    TN_TRY(tn_scope_ask_take(search, request, &reply, err));
    tn_rc rc = read_snippets(search, reply, err);
    cJSON_Delete(reply);
    return rc;
}

tn_rc tn_scope_parse(struct tn_search *search, const char *source, struct tn_case **out,
                     struct tn_err *err)
{
    cJSON *request = new_parse_request(search);
    cJSON *reply;
    add_text(request, (char *)source, true);
    TN_TRY(tn_scope_ask_take(search, request, &reply, err));
    const cJSON *snippet = tn_json_first(tn_json_get(reply, "snippets"));
    size_t known = search->scope->symbols.len;
    struct tn_case *test = read_snippet(search, snippet);
    tn_rc rc = test ? TN_OK
                    : tn_fail(err, TN_EINPUT, "this is not Python: %s",
                              tn_json_str(snippet, "error", "there is no statement"));
    cJSON_Delete(reply);
    tn_case_pool_reset(&search->case_pool);
    if (rc == TN_OK && search->scope->symbols.len > known)
        rc = prepare_worker(search, err);
    if (rc == TN_OK)
        *out = test;
    else
        tn_case_free(test);
    return rc;
}

tn_rc tn_scope_add_module(struct tn_search *search, const char *name, struct tn_err *err)
{
    char *statement = tn_format("import %s", name);
    define(search, name, statement);
    free(statement);
    tn_case_pool_reset(&search->case_pool);
    return prepare_worker(search, err);
}

tn_rc tn_search_define(struct tn_search *search, const struct tn_map *definitions,
                       struct tn_err *err)
{
    for (size_t i = 0; i < definitions->len; i++)
        define(search, definitions->entries[i].key, definitions->entries[i].value);
    tn_case_pool_reset(&search->case_pool);
    return definitions->len ? prepare_worker(search, err) : TN_OK;
}

tn_rc tn_scope_prepare(struct tn_search *search, struct tn_err *err)
{
    for (size_t i = 0; i < search->recipes.symbols.len; i++)
        define(search, search->recipes.symbols.entries[i].key,
               search->recipes.symbols.entries[i].value);
    choose_alias(search);
    spell_globals(search);
    spell_callables(search);
    list_shared_state(search);
    TN_TRY(prepare_worker(search, err));
    size_t known = search->scope->symbols.len;
    TN_TRY(parse_everything(search, err));
    return search->scope->symbols.len > known ? prepare_worker(search, err) : TN_OK;
}
