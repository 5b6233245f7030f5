#include "cases/model/oddity.h"

#include "cases/model/slots.h"
#include "target/words.h"

#define TEXT_WORDS                                                                     \
    "str string strings text word words line name prefix suffix char chars character " \
    "characters letters digits sentence pattern message key label path token"
#define TEXT_TYPES "AnyStr Text Hashable LiteralString Literal"
#define PLACE_WORDS "begin end start stop index offset"
#define SIZE_WORDS "size n k count window length width height steps bins channels features order"

static const char *last_word(const char *name)
{
    return strrchr(name, '_') ? strrchr(name, '_') + 1 : name;
}

static bool has_quoted(const struct tn_strvec *sources)
{
    TN_EACH (char *const, source, sources)
        if (strpbrk(*source, "'\""))
            return true;
    return false;
}

static bool may_be_text(const struct tn_parameter_usage *usage)
{
    return usage &&
           (tn_strvec_has(&usage->types, "str") || usage->attributes.len ||
            has_quoted(&usage->constants) || has_quoted(&usage->keys) || may_be_text(usage->item));
}

bool tn_slot_is_for_numbers(const struct tn_slot *slot)
{
    const struct tn_parameter *parameter = slot ? slot->parameter : NULL;
    for (size_t i = 0; parameter && i < slot->limits.types.len; i++)
        if (tn_has_any_word(slot->limits.types.items[i], "str bool Any object " TEXT_TYPES))
            return false;
    return parameter && slot->usage &&
           slot->usage->flags & (TN_USE_ITERATED | TN_USE_INDEXED | TN_USE_ARITHMETIC) &&
           !may_be_text(slot->usage) && !tn_find_word("s " TEXT_WORDS, last_word(slot->name)) &&
           !tn_has_any_word(slot->callable->doc ? slot->callable->doc : "", TEXT_WORDS);
}

static bool falls(const struct tn_node *from, const struct tn_node *to)
{
    return tn_node_is_number(from) && tn_node_is_number(to) &&
           strtod(from->text, NULL) >= strtod(to->text, NULL);
}

static bool is_named(const struct tn_node *node, const char *words)
{
    return node->slot && *last_word(node->slot->name) &&
           tn_find_word(words, last_word(node->slot->name));
}

static bool is_for_several_arrays(const struct tn_slot *slot)
{
    const char *annotation = slot && slot->parameter ? slot->parameter->annotation : "";
    const char *items = tn_after_prefix(annotation, "Iterable[");
    return items && tn_has_any_word(items, "Tensor ndarray Array");
}

bool tn_is_bool_for_number(const struct tn_node *list, const struct tn_node *item)
{
    const struct tn_slot *slot = list->slot;
    return item->kind == TN_NODE_BOOL && tn_node_is_sequence(list) && slot && slot->parameter &&
           !strstr(slot->parameter->annotation, "bool") &&
           !(slot->parameter->doc && tn_has_any_word(slot->parameter->doc, "bool boolean True")) &&
           !is_named(list, "mask masks flags bits selectors conditions");
}

bool tn_is_needlessly_exotic(const struct tn_node *node)
{
    const struct tn_parameter *parameter = node->slot ? node->slot->parameter : NULL;
    if (node->kind == TN_NODE_STRING || !parameter || parameter->fallback ||
        parameter->usage.types.len || parameter->usage.attributes.len ||
        parameter->usage.arity >= 0 || node->callee || (parameter->usage.flags & TN_USE_CALLED) ||
        !tn_has_any_word(parameter->name, "key value item element obj default") ||
        (*parameter->annotation && !tn_has_any_word(parameter->annotation, "Any object Hashable")))
        return false;
    char *text = tn_node_text(node);
    bool exotic = tn_has_any_word(text, "lambda slice SimpleNamespace defaultdict object Pair "
                                        "Colour for iter KeyError ValueError");
    free(text);
    return exotic;
}

static bool is_odd_argument(const struct tn_case *test, const struct tn_node *call, size_t index)
{
    const struct tn_node *node = call->children.items[index];
    const struct tn_node *previous = call->children.items[index - 1];
    TN_EACH (struct tn_node *const, item, &node->children)
        if (tn_is_bool_for_number(node, *item))
            return true;
    if (tn_is_needlessly_exotic(node))
        return true;
    if (node->kind >= TN_NODE_INT && node->kind <= TN_NODE_STRING && node->kind != TN_NODE_NONE &&
        is_named(node, "func fn function callback predicate") && node->slot->parameter &&
        !*node->slot->parameter->annotation)
        return true;
    if (node->kind == TN_NODE_STRING || node->kind == TN_NODE_BOOL)
        return tn_slot_is_for_numbers(node->slot);
    if (node->kind == TN_NODE_ARRAY && is_for_several_arrays(node->slot))
        return true;
    if (node->kind == TN_NODE_ARRAY)
        return (index == 1 || is_named(node, "mask")) && tn_array_value_count(&node->array) <= 1;
    if (node->kind == TN_NODE_NAME) {
        const struct tn_statement *made = tn_case_binding(test, test->statements.len, node->text);
        bool is_object =
            made && made->value->callee && made->value->callee->kind == TN_CALLABLE_CLASS;
        return (made && made->value->callee && made->type && made->type->plain) ||
               (is_object && is_named(node, PLACE_WORDS " " SIZE_WORDS) && node->slot->parameter &&
                !*node->slot->parameter->annotation &&
                !node->slot->parameter->usage.attributes.len) ||
               (call->kind == TN_NODE_METHOD &&
                tn_equal(node->text, call->children.items[0]->text));
    }
    if (is_named(node, "high hi upper max end stop") &&
        is_named(previous, "low lo lower min start"))
        return falls(previous, node) && !tn_equal(previous->text, node->text);
    bool is_width = index == 1 && call->callee->kind == TN_CALLABLE_CLASS && !node->keyword &&
                    is_named(node, "dim");
    return tn_node_is_number(node) && (is_width || is_named(node, SIZE_WORDS)) &&
           strtod(node->text, NULL) <= 0;
}

int tn_case_oddities(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    int count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, each, &nodes) {
        const struct tn_node *node = *each;
        for (size_t i = 1; node->callee && i < node->children.len; i++)
            count += is_odd_argument(test, node, i);
        bool is_layer = node->kind == TN_NODE_CALL && !node->callee &&
                        node->children.items[0]->text &&
                        tn_starts_with(node->children.items[0]->text, "nn.");
        for (size_t i = 1; is_layer && i < node->children.len; i++)
            count += node->children.items[i]->kind == TN_NODE_INT &&
                     !node->children.items[i]->keyword &&
                     strtod(node->children.items[i]->text, NULL) <= 0;
        if (node->kind != TN_NODE_LIST || !is_named(node, "spans intervals ranges segments bounds"))
            continue;
        TN_EACH (struct tn_node *const, item, &node->children)
            count += (*item)->children.len == 2 &&
                     falls((*item)->children.items[0], (*item)->children.items[1]);
    }
    TN_VEC_RELEASE(&nodes);
    return count;
}
