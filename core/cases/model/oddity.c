#include "cases/model/oddity.h"

#include "cases/model/blank.h"
#include "cases/model/slots.h"
#include "cases/model/sort.h"
#include "target/words.h"

#define TEXT_WORDS                                                                     \
    "str string strings text word words line name prefix suffix char chars character " \
    "characters letters digits sentence pattern message key label path token"
#define TEXT_TYPES "AnyStr Text Hashable LiteralString Literal"
#define STAND_INS "SimpleNamespace object Pair Colour KeyError ValueError"
#define MASK_WORDS "mask masks flags bits selectors condition conditions where"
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
           !is_named(list, MASK_WORDS);
}

static bool names_any(const struct tn_node *node, const char *words)
{
    char *text = tn_node_text(node);
    bool found = tn_has_any_word(text, words);
    free(text);
    return found;
}

bool tn_gives_a_stand_in(const struct tn_node *node)
{
    return node->kind == TN_NODE_FORM && tn_starts_with(node->text, "lambda") &&
           node->children.len == 1 && names_any(node->children.items[0], STAND_INS);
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
    bool is_nested = false;
    TN_EACH (struct tn_node *const, child, &node->children)
        is_nested |=
            node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_DICT && (*child)->children.len;
    return is_nested || names_any(node, "lambda slice defaultdict deque for iter " STAND_INS);
}

static bool has_line_end(const struct tn_strvec *literals)
{
    TN_EACH (char *const, literal, literals)
        if (strstr(*literal, "\\n") && strlen(*literal) < 8)
            return true;
    return false;
}

bool tn_is_garbled(const struct tn_node *node)
{
    static const char brackets[] = "([{)]}";
    const struct tn_slot *slot = node->slot;
    if (node->kind != TN_NODE_STRING || !slot || !slot->callable || strlen(node->text) < 3)
        return false;
    int open[3] = {0};
    for (const char *at = node->text; (at = strpbrk(at, brackets)); at++) {
        size_t kind = (size_t)(strchr(brackets, *at) - brackets);
        if ((open[kind % 3] += kind < 3 ? 1 : -1) < 0)
            return true;
    }
    bool takes_lines = has_line_end(&slot->callable->literals) ||
                       is_named(node, "text doc docstring content contents source line lines code");
    return open[0] || open[1] || open[2] || (strchr(node->text, '\n') && !takes_lines);
}

/* `cached({})(2)`: what gives a callable for its argument is a decorator. */
static bool decorates_a_value(const struct tn_case *test, const struct tn_statement *statement)
{
    const struct tn_node *call = statement->value;
    return call->kind == TN_NODE_CALL && !call->callee && call->children.len == 2 &&
           statement->type && tn_strvec_has(&statement->type->names, "+callable") &&
           tn_case_binding(test, test->statements.len, call->children.items[0]->text) &&
           (tn_node_is_number(call->children.items[1]) ||
            tn_node_is_sequence(call->children.items[1]) ||
            call->children.items[1]->kind == TN_NODE_ARRAY);
}

static bool holds_only_scalar_arrays(const struct tn_node *list)
{
    struct tn_nodes nodes = {0};
    size_t arrays = 0, scalars = 0;
    tn_node_collect((struct tn_node *)list, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        arrays += (*node)->kind == TN_NODE_ARRAY;
        scalars += (*node)->kind == TN_NODE_ARRAY && tn_array_value_count(&(*node)->array) <= 1;
    }
    TN_VEC_RELEASE(&nodes);
    return arrays && scalars == arrays;
}

bool tn_is_empty_range(const struct tn_node *node)
{
    const struct tn_node *inner =
        node->kind == TN_NODE_CALL && !node->callee && node->children.len == 2
            ? node->children.items[1]
            : NULL;
    if (!inner || inner->kind != TN_NODE_INT)
        return inner && tn_is_empty_range(inner);
    return tn_equal(node->children.items[0]->text, "range") && strtod(inner->text, NULL) <= 0;
}

static bool is_odd_argument(const struct tn_case *test, const struct tn_node *call, size_t index)
{
    const struct tn_node *node = call->children.items[index];
    const struct tn_node *previous = call->children.items[index - 1];
    TN_EACH (struct tn_node *const, item, &node->children)
        if (tn_is_bool_for_number(node, *item) ||
            (tn_node_is_sequence(node) && tn_is_garbled(*item)))
            return true;
    bool is_for_enum = call->callee->kind == TN_CALLABLE_CLASS && call->callee->values.len;
    if ((is_for_enum && (node->kind == TN_NODE_FLOAT || node->kind == TN_NODE_BOOL)) ||
        tn_is_needlessly_exotic(node) || tn_is_garbled(node) ||
        tn_argument_standing(test, node) == TN_SORT_ODD)
        return true;
    bool is_range = node->kind == TN_NODE_CALL && tn_equal(node->children.items[0]->text, "range");
    if (tn_gives_a_stand_in(node) || tn_is_empty_range(node) ||
        (is_range && index == 1 && tn_ends_with(call->text, "item__")))
        return true;
    if (node->kind >= TN_NODE_INT && node->kind <= TN_NODE_STRING && node->kind != TN_NODE_NONE &&
        is_named(node, "func fn function callback predicate") && node->slot->parameter &&
        !*node->slot->parameter->annotation)
        return true;
    if (node->kind == TN_NODE_STRING || node->kind == TN_NODE_BOOL)
        return tn_slot_is_for_numbers(node->slot);
    if (node->kind == TN_NODE_ARRAY && is_for_several_arrays(node->slot))
        return true;
    if (index == 1 && tn_node_is_sequence(node) && holds_only_scalar_arrays(node))
        return true;
    if (node->kind == TN_NODE_ARRAY && tn_equal(tn_input_dtypes[node->array.dtype], "bool") &&
        tn_slot_is_for_numbers(node->slot) && !node->slot->limits.dtypes.len &&
        !is_named(node, MASK_WORDS))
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
        is_named(previous, "low lo lower min start begin"))
        return falls(previous, node) && !tn_equal(previous->text, node->text);
    bool is_width = index == 1 && call->callee->kind == TN_CALLABLE_CLASS && !node->keyword &&
                    is_named(node, "dim");
    return tn_node_is_number(node) && (is_width || is_named(node, SIZE_WORDS)) &&
           strtod(node->text, NULL) <= 0;
}

/* An array of zeros or of ones says as little. */
static bool is_empty(const struct tn_node *node)
{
    if (node->kind == TN_NODE_ARRAY)
        return node->slot && node->slot->parameter &&
               (node->array.fill == TN_FILL_ZEROS || node->array.fill == TN_FILL_ONES);
    return tn_is_empty_argument(node) ||
           (node->slot && node->slot->parameter && tn_is_blank_text(node));
}

bool tn_argument_is_poor(const struct tn_case *test, const struct tn_node *call, size_t index)
{
    return call->callee &&
           (is_empty(call->children.items[index]) || is_odd_argument(test, call, index));
}

int tn_case_empty_arguments(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    int count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        count += is_empty(*node);
    TN_VEC_RELEASE(&nodes);
    return count;
}

int tn_case_oddities(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    int count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (const struct tn_statement, statement, &test->statements)
        count += decorates_a_value(test, statement);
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

const char *tn_plain_word(size_t index)
{
    static const char *const words[] = {"pear", "apple", "quince", "fig", "lime", "melon"};
    return words[index % TN_COUNT(words)];
}
