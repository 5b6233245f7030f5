#include "cases/model/blank.h"

#include "base/text.h"
#include "cases/model/grade.h"
#include "cases/model/slots.h"

static bool is_named_call(const struct tn_node *node, const char *name)
{
    return node->kind == TN_NODE_CALL && node->children.len == 2 &&
           tn_equal(node->children.items[0]->text, name);
}

bool tn_is_blank_text(const struct tn_node *node)
{
    if (node->kind == TN_NODE_STRING)
        return !*node->text;
    if (node->kind == TN_NODE_CODE)
        return tn_equal(node->text, "b\"\"") || tn_equal(node->text, "b''");
    const struct tn_node *range = is_named_call(node, "bytes") ? node->children.items[1] : NULL;
    const char *count =
        range && is_named_call(range, "range") ? range->children.items[1]->text : "";
    return tn_equal(count, "0") || tn_equal(count, "1");
}

static bool is_empty_container(const struct tn_node *node)
{
    return node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_DICT && !node->children.len;
}

bool tn_is_empty_argument(const struct tn_node *node)
{
    const struct tn_node *inner =
        node->kind == TN_NODE_CALL && !node->callee && node->children.len == 2
            ? node->children.items[1] /* frozenset([]) */
            : node;
    return node->slot && node->slot->parameter && !node->slot->parameter->fallback &&
           is_empty_container(inner);
}

bool tn_is_bare_call(const struct tn_node *node)
{
    const struct tn_callable *callee = node->callee;
    if (node->kind != TN_NODE_CALL || !callee || !callee->parameters.len)
        return false;
    const struct tn_parameter *first = callee->parameters.items;
    const struct tn_node *given = node->children.len > 1 && tn_call_parameter(node, 1) == first
                                      ? node->children.items[1]
                                      : NULL;
    if (first->kind == TN_PARAMETER_REST)
        return !given;
    if (callee->kind != TN_CALLABLE_CLASS || first->kind == TN_PARAMETER_OPTIONS)
        return false;
    if (given)
        return node->children.len == 2 &&
               (given->kind == TN_NODE_NONE || is_empty_container(given));
    const char *fallback = first->fallback ? first->fallback : "";
    return node->children.len == 1 &&
           (tn_equal(fallback, "None") || !fallback[strspn(fallback, "b'\"()[]{}0.")]);
}

int tn_case_blanks(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    int count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        count += tn_is_bare_call(*node) || tn_is_empty_argument(*node) ||
                 ((*node)->slot && tn_is_blank_text(*node));
    TN_VEC_RELEASE(&nodes);
    return count;
}
