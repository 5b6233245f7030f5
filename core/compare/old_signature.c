/* Calls that a caller of the old revision would have made (compare/stress.h). */
#include "compare/stress.h"

#include "cases/generate/build.h"

static const cJSON *old_parameter(const cJSON *parameters, const char *name)
{
    TN_JSON_EACH (parameter, parameters)
        if (tn_equal(tn_json_str(parameter, "name", ""), name))
            return parameter;
    return NULL;
}

/* A required parameter that only has another name is passed as before: by its place. */
static bool drop_new_arguments(struct tn_node *call, const cJSON *parameters)
{
    bool changed = false;
    for (size_t i = call->children.len; i-- > 1;) {
        const struct tn_parameter *now = tn_call_parameter(call, i);
        const cJSON *was = now ? old_parameter(parameters, now->name) : NULL;
        bool placed = !call->children.items[i]->keyword;
        if (!now || now->kind == TN_PARAMETER_REST || now->kind == TN_PARAMETER_OPTIONS ||
            (placed && i + 1 < call->children.len))
            continue;
        if (was ? tn_json_str(was, "default", NULL) && !now->fallback
                : !placed || (int)i > cJSON_GetArraySize(parameters)) {
            tn_node_remove(call, i);
            changed = true;
        }
    }
    return changed;
}

/* The next argument goes by its place, in case the order of the parameters has changed. */
static bool place_next_argument(struct tn_node *call, const cJSON *parameters,
                                struct tn_node **value)
{
    size_t placed = 0;
    for (size_t i = 1; i < call->children.len; i++)
        placed += !call->children.items[i]->keyword;
    const cJSON *next = cJSON_GetArrayItem(parameters, (int)placed);
    const char *name = tn_json_str(next, "name", "");
    if (!next || tn_json_bool(next, "keyword", false))
        return false;
    for (size_t i = 1; i < call->children.len; i++)
        if (tn_equal(call->children.items[i]->keyword, name)) {
            struct tn_node *moved = tn_node_copy(call->children.items[i]);
            tn_set_string(&moved->keyword, NULL);
            moved->slot = NULL;
            tn_node_remove(call, i);
            tn_node_insert_take(call, placed + 1, moved);
            return true;
        }
    if (tn_json_str(next, "default", NULL))
        return false;
    tn_node_insert_take(call, placed + 1, *value);
    *value = NULL;
    return true;
}

bool tn_call_as_before(struct tn_search *search, struct tn_case *test,
                       const struct tn_callable *callable, const cJSON *parameters)
{
    struct tn_nodes nodes = {0};
    struct tn_node *call = NULL;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        call = (*node)->callee == callable ? *node : call;
    TN_VEC_RELEASE(&nodes);
    if (!call)
        return false;
    bool changed = drop_new_arguments(call, parameters);
    struct tn_node *value = tn_node_int(1);
    while (value && TN_CHANCE(search, 0.6) && place_next_argument(call, parameters, &value))
        changed = true;
    tn_node_free(value);
    TN_JSON_EACH (old, parameters) {
        const char *name = tn_json_str(old, "name", ""),
                   *fallback = tn_json_str(old, "default", NULL);
        bool given = false;
        TN_EACH (struct tn_node *, argument, &call->children)
            given |= tn_equal((*argument)->keyword, name);
        if (!fallback || given || tn_callable_parameter(callable, name) || TN_CHANCE(search, 0.3))
            continue;
        struct tn_node *argument = tn_node_literal(fallback);
        argument = argument ? argument : tn_node_new(TN_NODE_CODE, fallback);
        tn_set_string(&argument->keyword, name);
        tn_node_add_take(call, argument);
        changed = true;
    }
    return changed;
}
