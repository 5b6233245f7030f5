#include "cases/model/sort.h"

#include "cases/model/slots.h"
#include "target/words.h"

static char *sort_of_type(const struct tn_type *type)
{
    static const char *const sorts[][2] = {{"int float", "number"},
                                           {"str", "text"},
                                           {"bytes bytearray", "bytes"},
                                           {"Tensor EagerTensor ndarray", "array"},
                                           {"NoneType", "none"}};
    const char *name = type->names.len ? type->names.items[0] : "object";
    for (size_t i = 0; i < TN_COUNT(sorts); i++)
        if (tn_find_word(sorts[i][0], name))
            return tn_strdup(sorts[i][1]);
    return tn_strdup(name);
}

static char *sort_at(const struct tn_case *test, size_t index, const struct tn_node *value);

/* A tuple may have a sort for each place; a list of several sorts is of none. */
static char *sort_of_items(const struct tn_case *test, size_t index, const struct tn_node *value)
{
    char *first = NULL;
    bool alike = true, plain = true;
    TN_EACH (struct tn_node *const, child, &value->children) {
        char *sort = sort_at(test, index, *child);
        alike &= !first || tn_equal(first, sort);
        plain &= tn_sort_is_plain(sort) || tn_equal(sort, "none");
        if (first)
            free(sort);
        else
            first = sort;
    }
    char *sort = !first                                  ? tn_strdup("")
                 : value->kind == TN_NODE_DICT           ? tn_strdup(plain ? "dict" : "{mixed}")
                 : alike                                 ? tn_format("[%s]", first)
                 : plain && value->kind == TN_NODE_TUPLE ? tn_strdup("record")
                                                         : tn_strdup("[mixed]");
    free(first);
    return sort;
}

static char *sort_of_call(const struct tn_case *test, size_t index, const struct tn_node *call)
{
    const struct tn_node *head = call->children.items[0];
    if (call->callee && call->callee->kind == TN_CALLABLE_CLASS)
        return tn_strdup(tn_callable_leaf(call->callee));
    if (call->kind == TN_NODE_METHOD) /* of an array, mostly another one */
        return call->callee ? tn_strdup(call->text) : sort_at(test, index, head);
    if (tn_has_any_word(head->text, "list tuple") && call->children.len == 2)
        return sort_at(test, index, call->children.items[1]);
    return tn_strdup(tn_equal(head->text, "range")                          ? "[number]"
                     : tn_has_any_word(head->text, "bytes bytearray")       ? "bytes"
                     : tn_equal(head->text, "float")                        ? "number"
                     : tn_has_any_word(head->text, "tensor array constant") ? "array"
                                                                            : head->text);
}

/* `index` is that of the statement that holds the value. */
static char *sort_at(const struct tn_case *test, size_t index, const struct tn_node *value)
{
    static const char *const sorts[] = {
        [TN_NODE_INT] = "number", [TN_NODE_FLOAT] = "number", [TN_NODE_BOOL] = "bool",
        [TN_NODE_NONE] = "none",  [TN_NODE_STRING] = "text",  [TN_NODE_ARRAY] = "array"};
    const struct tn_statement *made =
        value->kind == TN_NODE_NAME ? tn_case_binding(test, index, value->text) : NULL;
    if (sorts[value->kind])
        return tn_strdup(sorts[value->kind]);
    if (made && made->type &&
        (made->value->kind < TN_NODE_LIST || made->value->kind > TN_NODE_DICT))
        return sort_of_type(made->type);
    if (made)
        return sort_at(test, (size_t)(made - test->statements.items), made->value);
    if (value->kind >= TN_NODE_LIST && value->kind <= TN_NODE_DICT)
        return sort_of_items(test, index, value);
    if (tn_node_is_call(value))
        return sort_of_call(test, index, value);
    if (tn_starts_with(value->text, "lambda"))
        return tn_strdup("function");
    if (tn_starts_with(value->text, "b'") || tn_starts_with(value->text, "b\""))
        return tn_strdup("bytes");
    return tn_strndup(value->text, value->kind == TN_NODE_NAME ? strcspn(value->text, ".") : 12);
}

char *tn_sort_of(const struct tn_case *test, const struct tn_node *value)
{
    return sort_at(test, test->statements.len, value);
}

bool tn_sort_is_plain(const char *sort)
{
    struct tn_span word;
    const char *rest = sort + strspn(sort, "[");
    return !*rest || *rest == ']' ||
           (tn_next_word(&rest, &word) && !*(rest + strspn(rest, "]")) &&
            tn_has_any_word(word.data, "number text bytes array dict record"));
}

enum tn_sort_standing tn_argument_standing(const struct tn_case *test, const struct tn_node *value)
{
    if (!value->slot || !value->slot->usual)
        return TN_SORT_USUAL;
    char *sort = tn_sort_of(test, value);
    const struct tn_sort_record *record = tn_map_get(&value->slot->sorts, sort);
    enum tn_sort_standing standing = record  ? record->standing
                                     : *sort ? TN_SORT_NEEDED
                                             : TN_SORT_USUAL;
    free(sort);
    return standing;
}

void tn_sort_record_free(void *record)
{
    struct tn_sort_record *own = record;
    tn_set_release(&own->goals);
    tn_node_free(own->model);
    free(own);
}
