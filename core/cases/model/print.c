/* The one printer of nodes (cases/model/node.h). */
#include "cases/model/grade.h"

#include "base/quote.h"
#include "base/text.h"

/* Special methods are called as people call them. `@` stands for the receiver or an argument. */
static const char *const special_forms[][2] = {
    {"__len__", "len(@)"},
    {"__iter__", "iter(@)"},
    {"__next__", "next(@)"},
    {"__repr__", "repr(@)"},
    {"__str__", "str(@)"},
    {"__bool__", "bool(@)"},
    {"__int__", "int(@)"},
    {"__float__", "float(@)"},
    {"__abs__", "abs(@)"},
    {"__neg__", "-@"},
    {"__invert__", "~@"},
    {"__reversed__", "reversed(@)"},
    {"__dir__", "dir(@)"},
    {"__hash__", "hash(@)"},
    {"__getitem__", "@[@]"},
    {"__getattr__", "getattr(@, @)"},
    {"__eq__", "@ == @"},
    {"__ne__", "@ != @"},
    {"__lt__", "@ < @"},
    {"__le__", "@ <= @"},
    {"__gt__", "@ > @"},
    {"__ge__", "@ >= @"},
    {"__add__", "@ + @"},
    {"__sub__", "@ - @"},
    {"__mul__", "@ * @"},
    {"__truediv__", "@ / @"},
    {"__floordiv__", "@ // @"},
    {"__mod__", "@ % @"},
    {"__and__", "@ & @"},
    {"__or__", "@ | @"},
    {"__xor__", "@ ^ @"},
    {"__setitem__", "@[@] = @"},
    {"__lshift__", "@ << @"},
    {"__rshift__", "@ >> @"},
    {"__pos__", "+@"},
    {"__bytes__", "bytes(@)"},
    {"__pow__", "pow(@, @)"},
    {"__divmod__", "divmod(@, @)"},
    {"__floor__", "math.floor(@)"},
    {"__ceil__", "math.ceil(@)"},
    {"__trunc__", "math.trunc(@)"},
    {"__round__", "round(@)"},
    {"__round__", "round(@, @)"},
    {"__copy__", "copy.copy(@)"},
    {"__complex__", "complex(@)"},
    {"__format__", "format(@, @)"},
    {"__delitem__", "del @[@]"},
    {"__setattr__", "setattr(@, @, @)"},
};

static bool is_slice(const struct tn_node *node)
{
    return node->kind == TN_NODE_CALL && tn_equal(node->children.items[0]->text, "slice") &&
           node->children.len > 2;
}

static void put_slice(struct tn_buf *out, const struct tn_node *slice)
{
    for (size_t i = 1; i < slice->children.len; i++) {
        tn_buf_puts(out, i > 1 ? ":" : "");
        if (slice->children.items[i]->kind != TN_NODE_NONE)
            tn_node_put(out, slice->children.items[i], false);
    }
}

static void put_child(struct tn_buf *out, const struct tn_node *node, size_t index, bool guarded)
{
    bool checked = guarded && node->callee && index > 0;
    if (checked) {
        char *key = tn_domain_key(node->callee, tn_call_parameter(node, index));
        /* A call weighs more than any call within it, so the weight tells them apart. */
        tn_buf_printf(out, "_tenon_in(\"%s\", %d, %zu, ", key, tn_node_weight(node),
                      node->children.len - 1);
        free(key);
    }
    tn_node_put(out, node->children.items[index], guarded);
    tn_buf_puts(out, checked ? ")" : "");
}

static void put_filled(struct tn_buf *out, const char *form, char mark, const struct tn_node *node,
                       bool guarded)
{
    size_t next = 0;
    for (const char *at = form; *at; at++) {
        const struct tn_node *child =
            *at == mark && next < node->children.len ? node->children.items[next++] : NULL;
        if (!child)
            tn_buf_putc(out, *at);
        else if (!(guarded && node->callee) &&
                 child->kind == TN_NODE_STRING) /* `"a" * 20` may bind otherwise here */
            tn_quote_python(out, child->text);
        else if (!guarded && at > form && at[-1] == '[' && at[1] == ']' && mark == '@' &&
                 is_slice(child))
            put_slice(out, child);
        else
            put_child(out, node, next - 1, guarded);
    }
}

static void put_items(struct tn_buf *out, const struct tn_node *node, const char *brackets,
                      bool guarded)
{
    tn_buf_putc(out, brackets[0]);
    for (size_t i = 0; i < node->children.len; i++) {
        if (i > 0)
            tn_buf_puts(out, node->kind == TN_NODE_DICT && i % 2 ? ": " : ", ");
        tn_node_put(out, node->children.items[i], guarded);
    }
    if (node->kind == TN_NODE_TUPLE && node->children.len == 1)
        tn_buf_putc(out, ',');
    tn_buf_putc(out, brackets[1]);
}

static void put_arguments(struct tn_buf *out, const struct tn_node *node, bool guarded)
{
    const char *separator = "";
    tn_buf_putc(out, '(');
    for (int named = 0; named < 2; named++) {
        for (size_t i = 1; i < node->children.len; i++) {
            const char *keyword = node->children.items[i]->keyword;
            if ((keyword && !tn_equal(keyword, "*")) != named)
                continue;
            tn_buf_puts(out, separator);
            if (keyword)
                tn_buf_printf(out, keyword[0] == '*' ? "%s" : "%s=", keyword);
            put_child(out, node, i, guarded);
            separator = ", ";
        }
    }
    tn_buf_putc(out, ')');
}

static const char *special_form(const struct tn_node *node)
{
    for (size_t i = 0; node->text[0] == '_' && i < TN_COUNT(special_forms); i++) {
        size_t marks = 0;
        for (const char *at = special_forms[i][1]; *at; at++)
            marks += *at == '@';
        if (marks == node->children.len && tn_equal(node->text, special_forms[i][0]))
            return special_forms[i][1];
    }
    return NULL;
}

static void put_method(struct tn_buf *out, const struct tn_node *node, bool guarded)
{
    struct tn_node *const *children = node->children.items;
    const char *form = special_form(node);
    enum tn_callable_kind kind = node->callee ? node->callee->kind : TN_CALLABLE_METHOD;
    if (form) {
        put_filled(out, form, '@', node, guarded);
    } else if (tn_equal(node->text, "__contains__") && node->children.len == 2) {
        put_child(out, node, 1, guarded);
        tn_buf_puts(out, " in ");
        tn_node_put(out, children[0], guarded);
    } else if (kind == TN_CALLABLE_SETTER && node->children.len == 2) {
        tn_node_put(out, children[0], guarded);
        tn_buf_printf(out, ".%.*s = ", (int)strlen(node->text) - 1, node->text);
        put_child(out, node, 1, guarded);
    } else {
        tn_node_put(out, children[0], guarded);
        if (!tn_equal(node->text, "__call__"))
            tn_buf_printf(out, ".%s", node->text);
        if (kind != TN_CALLABLE_PROPERTY)
            put_arguments(out, node, guarded);
    }
}

/* An argument that is only there for its length shows that length. */
static void put_string(struct tn_buf *out, const struct tn_node *node)
{
    enum { LONG_RUN = 16 };
    const char first[] = {node->text[0], '\0'};
    size_t run = strspn(node->text, first);
    bool is_run = node->slot && run >= LONG_RUN && !node->text[run];
    tn_quote_python(out, is_run ? first : node->text);
    if (is_run)
        tn_buf_printf(out, " * %zu", run);
}

void tn_node_put(struct tn_buf *out, const struct tn_node *node, bool guarded)
{
    switch (node->kind) {
    case TN_NODE_STRING:
        put_string(out, node);
        break;
    case TN_NODE_LIST:
        put_items(out, node, "[]", guarded);
        break;
    case TN_NODE_TUPLE:
        put_items(out, node, "()", guarded);
        break;
    case TN_NODE_SET:
    case TN_NODE_DICT:
        if (node->kind == TN_NODE_SET && node->children.len == 0)
            tn_buf_puts(out, "set()");
        else
            put_items(out, node, "{}", guarded);
        break;
    case TN_NODE_CALL:
        tn_node_put(out, node->children.items[0], guarded);
        put_arguments(out, node, guarded);
        break;
    case TN_NODE_METHOD:
        put_method(out, node, guarded);
        break;
    case TN_NODE_FORM:
        put_filled(out, node->text, TN_MARK[0], node, guarded);
        break;
    case TN_NODE_ARRAY:
        tn_array_value_put(out, &node->array);
        break;
    default:
        tn_buf_puts(out, node->text);
    }
}

char *tn_node_text(const struct tn_node *node)
{
    struct tn_buf text = {0};
    tn_node_put(&text, node, false);
    return tn_buf_detach(&text);
}
