#include "cases/explore/leaves.h"

#include "cases/generate/build.h"

#include <math.h>

enum { MAX_LENGTH = 80, MAX_SIZE = 64 };

void tn_leaves_spell_out_defaults(struct tn_search *search, struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, call, &nodes) {
        const struct tn_callable *callee = (*call)->callee;
        for (size_t i = 0; callee && tn_node_is_call(*call) && i < callee->parameters.len; i++) {
            const struct tn_parameter *parameter = &callee->parameters.items[i];
            if (!parameter->fallback || parameter->kind == TN_PARAMETER_POSITIONAL_ONLY ||
                tn_call_argument(*call, parameter))
                continue;
            struct tn_node *value = tn_node_literal(parameter->fallback);
            if (value && tn_node_is_number(value)) {
                value->slot = tn_slot_of(search, callee, parameter);
                tn_call_set_take(*call, parameter, value);
            } else {
                tn_node_free(value);
            }
        }
    }
    TN_VEC_RELEASE(&nodes);
}

static bool is_bytes(const struct tn_node *node)
{
    return node->kind == TN_NODE_CODE && node->text[0] == 'b' && node->text[1] &&
           strchr("'\"", node->text[1]) && !*tn_skip_string(node->text + 1);
}

static bool is_leaf(const struct tn_node *node)
{
    return tn_node_is_number(node) || node->kind == TN_NODE_STRING || is_bytes(node) ||
           node->kind == TN_NODE_LIST || node->kind == TN_NODE_TUPLE || node->kind == TN_NODE_ARRAY;
}

char *tn_leaves_traced_text(const struct tn_case *test)
{
    struct tn_case *copy = tn_case_copy(test);
    struct tn_nodes nodes = {0};
    tn_case_collect(copy, &nodes);
    /* Children first, since wrapping a node copies them. */
    for (size_t i = nodes.len; i-- > 0;)
        if (is_leaf(nodes.items[i]))
            tn_node_wrap_take(nodes.items[i], tn_format("_tenon_leaf(%zu, " TN_MARK ")", i));
    struct tn_buf text = {0};
    tn_case_put(&text, copy, false);
    TN_VEC_RELEASE(&nodes);
    tn_case_free(copy);
    return tn_buf_detach(&text);
}

static void change_array(struct tn_array_value *array, const cJSON *change, int usual_size)
{
    int value = (int)TN_MAX(0, TN_MIN(tn_json_int(change, "value", 0), MAX_SIZE));
    int64_t axis = tn_json_int(change, "index", 0);
    if (tn_equal(tn_json_str(change, "role", NULL), "rank")) {
        while (array->rank < TN_MIN(value, TN_INPUT_MAX_RANK))
            array->shape[array->rank++] = usual_size;
        array->rank = TN_MIN(array->rank, value);
    } else if (axis >= 0 && axis < array->rank) {
        array->shape[axis] = value;
    }
}

static void change_leaf(struct tn_case *test, struct tn_node *node, const cJSON *change)
{
    double value = tn_json_double(change, "value", 0);
    const char *literal = tn_json_str(change, "literal", NULL);
    if (node->kind == TN_NODE_ARRAY)
        change_array(&node->array, change, TN_MAX(test->size, 2));
    else if (node->kind == TN_NODE_INT && fabs(value) < 0x1p53)
        tn_node_become_take(node, tn_node_int((int64_t)value));
    else if (node->kind == TN_NODE_FLOAT)
        tn_node_become_take(node, tn_node_float(value));
    else if (literal && (node->kind == TN_NODE_STRING || is_bytes(node)))
        tn_set_string(&node->text, literal);
    else if (tn_node_is_sequence(node) && value >= 0 && value <= MAX_LENGTH)
        tn_node_resize(node, (size_t)value);
}

void tn_leaves_change(struct tn_case *test, const cJSON *changes)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    /* Children first, since a list that is cut loses them. */
    for (size_t i = nodes.len; i-- > 0;)
        TN_JSON_EACH (change, changes)
            if (tn_json_int(change, "leaf", -1) == (int64_t)i)
                change_leaf(test, nodes.items[i], change);
    TN_VEC_RELEASE(&nodes);
}
