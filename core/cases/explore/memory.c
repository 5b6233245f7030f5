#include "cases/explore/memory.h"

#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/run/agenda.h"
#include "target/cache.h"

enum { MAX_CASES = 40 /* of one callable */, MAX_DEPTH = 60 };
#define CACHE_KIND "cases"

static const char *maker_name(const struct tn_search *search, const struct tn_yaml *maker)
{
    for (size_t i = 0; maker && i < search->recipes.kinds.len; i++)
        if (((const struct tn_kind *)search->recipes.kinds.entries[i].value)->maker == maker)
            return search->recipes.kinds.entries[i].key;
    return NULL;
}

static cJSON *node_json(const struct tn_search *search, const struct tn_node *node)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_int(json, "kind", node->kind);
    tn_json_set_str(json, "text", node->text);
    if (node->keyword)
        tn_json_set_str(json, "keyword", node->keyword);
    if (node->callee)
        tn_json_set_str(json, "callee", node->callee->name);
    if (node->kind == TN_NODE_ARRAY) {
        tn_json_set_str(json, "maker", maker_name(search, node->array.maker));
        tn_json_set_take(json, "shape", cJSON_CreateIntArray(node->array.shape, node->array.rank));
        tn_json_set_int(json, "dtype", node->array.dtype);
        tn_json_set_int(json, "fill", node->array.fill);
        tn_json_set_int(json, "salt", node->array.salt);
    }
    cJSON *children = node->children.len ? tn_json_set_array(json, "children") : NULL;
    TN_EACH (struct tn_node *const, child, &node->children)
        cJSON_AddItemToArray(children, node_json(search, *child));
    return json;
}

static cJSON *case_json(const struct tn_search *search, const struct tn_case *test)
{
    cJSON *json = cJSON_CreateObject(), *statements = tn_json_set_array(json, "statements");
    tn_json_set_int(json, "size", test->size);
    tn_json_set_int(json, "rank", test->rank);
    TN_EACH (const struct tn_statement, statement, &test->statements) {
        cJSON *each = tn_json_push_object(statements);
        tn_json_set_int(each, "kind", statement->kind);
        tn_json_set_strings(each, "binds", &statement->binds);
        tn_json_set_take(each, "value", node_json(search, statement->value));
    }
    return json;
}

/* The number under the key, made to be one from 0 up to `count`. */
static int below(const cJSON *json, const char *key, int count)
{
    return (int)((uint64_t)tn_json_int(json, key, 0) % (uint64_t)count);
}

static bool read_array(const struct tn_search *search, const cJSON *json,
                       struct tn_array_value *array)
{
    const char *maker = tn_json_str(json, "maker", NULL);
    const struct tn_kind *kind = maker ? tn_map_get(&search->recipes.kinds, maker) : NULL;
    *array = (struct tn_array_value){
        kind ? kind->maker : NULL, .dtype = below(json, "dtype", TN_INPUT_DTYPES),
        below(json, "fill", TN_FILL_COUNT), (unsigned)tn_json_int(json, "salt", 0)};
    double count = 1;
    TN_JSON_EACH (size, tn_json_get(json, "shape")) {
        count *= TN_MAX(size->valueint, 1);
        if (array->rank == TN_INPUT_MAX_RANK || size->valueint < 0 || count > TN_INPUT_MAX_ELEMENTS)
            return false;
        array->shape[array->rank++] = size->valueint;
    }
    return !maker || array->maker;
}

static const struct tn_callable *find_callee(const struct tn_facts *facts, const char *name)
{
    const struct tn_callable *own = tn_facts_find(facts, name);
    TN_EACH (struct tn_callable *const, foreign, &facts->foreign)
        own = own || !tn_equal((*foreign)->name, name) ? own : *foreign;
    return own;
}

/* Clears *sound if the node names what is gone, or could not have been written by node_json. */
static struct tn_node *read_node(const struct tn_search *search, const cJSON *json, int depth,
                                 bool *sound)
{
    struct tn_node *node =
        tn_node_new(below(json, "kind", TN_NODE_ARRAY + 1), tn_json_str(json, "text", ""));
    const char *callee = tn_json_str(json, "callee", NULL);
    node->keyword = tn_strdup(tn_json_str(json, "keyword", NULL));
    node->callee = callee && tn_node_is_call(node) ? find_callee(search->facts, callee) : NULL;
    TN_JSON_EACH (child, depth < MAX_DEPTH ? tn_json_get(json, "children") : NULL)
        tn_node_add_take(node, read_node(search, child, depth + 1, sound));
    *sound &= (!callee || node->callee) && (!tn_node_is_call(node) || node->children.len) &&
              (node->kind != TN_NODE_DICT || node->children.len % 2 == 0) &&
              (node->kind != TN_NODE_ARRAY || read_array(search, json, &node->array));
    return node;
}

static struct tn_case *read_case(const struct tn_search *search, const cJSON *json)
{
    struct tn_case *test = tn_case_new();
    bool sound = true;
    test->size = TN_MAX(below(json, "size", 64), 1);
    test->rank = below(json, "rank", TN_INPUT_MAX_RANK + 1);
    TN_JSON_EACH (each, tn_json_get(json, "statements")) {
        struct tn_statement statement = {below(each, "kind", TN_STATEMENT_PLAIN + 1),
                                         read_node(search, tn_json_get(each, "value"), 0, &sound)};
        tn_json_strings(tn_json_get(each, "binds"), &statement.binds);
        sound &= statement.kind == TN_STATEMENT_PLAIN || statement.binds.len == 1;
        TN_PUSH(&test->statements, statement);
    }
    if (sound && test->statements.len)
        return test;
    tn_case_free(test);
    return NULL;
}

void tn_memory_recall(struct tn_search *search)
{
    struct tn_corpus *corpus = search->corpus;
    if (corpus->remembered || !search->timed || !search->spec.config)
        return;
    corpus->remembered = tn_cache_read(search->spec.config, CACHE_KIND, search->spec.target);
    TN_JSON_EACH (cases, corpus->remembered) {
        const struct tn_callable *subject = tn_facts_find(search->facts, cases->string);
        TN_JSON_EACH (json, subject && subject->in_scope && !search->agenda->skipped[subject->index]
                                ? cases
                                : NULL) {
            struct tn_case *test = read_case(search, json);
            if (test) {
                tn_case_bind(search, test);
                TN_PUSH(&corpus->queue, test);
            }
        }
    }
}

void tn_memory_keep(const struct tn_search *search)
{
    const struct tn_corpus *corpus = search->corpus;
    if (!corpus->remembered || tn_cases_may_hold_secrets(search))
        return;
    cJSON *kept = cJSON_CreateObject();
    struct tn_set seen = {0};
    for (size_t i = 0; i < search->source->goals.len; i++) {
        const struct tn_entry *best = corpus->progress[i].best;
        const struct tn_callable *subject = best ? tn_case_subject(best->test) : NULL;
        if (!subject || best->bulky || !tn_set_add(&seen, (uintptr_t)best))
            continue;
        cJSON *cases = tn_json_get(kept, subject->name);
        cases = cases ? cases : tn_json_set_array(kept, subject->name);
        if (cJSON_GetArraySize(cases) < MAX_CASES)
            cJSON_AddItemToArray(cases, case_json(search, best->test));
    }
    TN_JSON_EACH (cases, corpus->remembered)
        if (!tn_json_get(kept, cases->string) && tn_facts_find(search->facts, cases->string))
            tn_json_set_copy(kept, cases->string, cases);
    tn_cache_write(search->spec.config, CACHE_KIND, search->spec.target, kept);
    tn_set_release(&seen);
    cJSON_Delete(kept);
}
