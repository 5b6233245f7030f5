#include "cases/model/node.h"

#include "base/quote.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>

static const char *const kind_names[] = {"code", "int",  "float", "bool",   "none",
                                         "str",  "name", "hole",  "list",   "tuple",
                                         "set",  "dict", "call",  "method", "form"};

struct tn_node *tn_node_new(enum tn_node_kind kind, const char *text)
{
    struct tn_node *node = TN_NEW(struct tn_node);
    node->kind = kind;
    node->text = tn_strdup(text ? text : "");
    return node;
}

struct tn_node *tn_node_int(int64_t value)
{
    char *text = tn_format("%" PRId64, value);
    struct tn_node *node = tn_node_new(TN_NODE_INT, text);
    free(text);
    return node;
}

struct tn_node *tn_node_float(double value)
{
    struct tn_buf text = {0};
    tn_put_double(&text, value);
    struct tn_node *node = tn_node_new(TN_NODE_FLOAT, text.data);
    tn_buf_release(&text);
    return node;
}

struct tn_node *tn_node_literal(const char *source)
{
    int64_t whole;
    double real;
    size_t len = strlen(source);
    if (tn_parse_int(source, &whole))
        return tn_node_int(whole);
    if (tn_parse_double(source, &real))
        return tn_node_float(real);
    if (tn_equal(source, "True") || tn_equal(source, "False"))
        return tn_node_new(TN_NODE_BOOL, source);
    if (tn_equal(source, "None"))
        return tn_node_new(TN_NODE_NONE, source);
    bool quoted = len >= 2 && (source[0] == '"' || source[0] == '\'') &&
                  strchr(source + 1, source[0]) == source + len - 1;
    if (!quoted || strchr(source, '\\'))
        return NULL;
    struct tn_node *node = tn_node_new(TN_NODE_STRING, source + 1);
    node->text[len - 2] = '\0';
    return node;
}

struct tn_node *tn_node_read(const cJSON *json, const struct tn_facts *facts)
{
    struct tn_node *node = tn_node_new(TN_NODE_CODE, tn_json_str(json, "t", ""));
    for (size_t kind = 0; kind < TN_COUNT(kind_names); kind++)
        if (tn_equal(kind_names[kind], tn_json_str(json, "k", "")))
            node->kind = kind;
    node->keyword = tn_strdup(tn_json_str(json, "kw", NULL));
    TN_JSON_EACH (child, tn_json_get(json, "c"))
        tn_node_add_take(node, tn_node_read(child, facts));
    const char *own = tn_json_str(tn_json_first(tn_json_get(json, "c")), "own", NULL);
    if (node->kind == TN_NODE_CALL && own)
        node->callee = tn_facts_find(facts, own);
    if (tn_node_is_call(node) && node->children.len == 0)
        node->kind = TN_NODE_CODE;
    return node;
}

struct tn_node *tn_node_copy(const struct tn_node *node)
{
    struct tn_node *copy = TN_NEW(struct tn_node);
    *copy =
        (struct tn_node){node->kind, tn_strdup(node->text), tn_strdup(node->keyword), node->callee,
                         node->slot, .array = node->array};
    TN_EACH (struct tn_node *, child, &node->children)
        tn_node_add_take(copy, tn_node_copy(*child));
    return copy;
}

void tn_node_free(struct tn_node *node)
{
    if (!node)
        return;
    TN_EACH (struct tn_node *, child, &node->children)
        tn_node_free(*child);
    TN_VEC_RELEASE(&node->children);
    free(node->text);
    free(node->keyword);
    free(node);
}

struct tn_node *tn_node_add_take(struct tn_node *parent, struct tn_node *child)
{
    TN_PUSH(&parent->children, child);
    return parent;
}

void tn_node_insert_take(struct tn_node *parent, size_t index, struct tn_node *child)
{
    tn_node_add_take(parent, child);
    struct tn_node **items = parent->children.items;
    for (size_t i = parent->children.len - 1; i > index; i--)
        items[i] = items[i - 1];
    items[index] = child;
}

void tn_node_remove(struct tn_node *parent, size_t index)
{
    tn_node_free(parent->children.items[index]);
    TN_REMOVE(&parent->children, index);
}

void tn_node_become_take(struct tn_node *node, struct tn_node *other)
{
    struct tn_node old = *node;
    *node = *other;
    node->keyword = old.keyword;
    if (old.slot && old.slot != other->slot) {
        node->slot = old.slot;
        node->arm = 0;
    }
    old.keyword = other->keyword;
    *other = old;
    tn_node_free(other);
}

void tn_node_wrap_take(struct tn_node *node, char *form)
{
    struct tn_node *inner = tn_node_copy(node);
    tn_set_string(&inner->keyword, NULL);
    inner->slot = NULL;
    tn_node_become_take(node, tn_node_add_take(tn_node_new(TN_NODE_FORM, form), inner));
    free(form);
}

bool tn_node_is_number(const struct tn_node *node)
{
    return node->kind == TN_NODE_INT || node->kind == TN_NODE_FLOAT;
}

bool tn_node_is_call(const struct tn_node *node)
{
    return node->kind == TN_NODE_CALL || node->kind == TN_NODE_METHOD;
}

bool tn_node_is_sequence(const struct tn_node *node)
{
    return node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_SET;
}

void tn_node_collect(struct tn_node *node, struct tn_nodes *out)
{
    TN_PUSH(out, node);
    TN_EACH (struct tn_node *, child, &node->children)
        tn_node_collect(*child, out);
}

int tn_node_weight(const struct tn_node *node)
{
    int weight = 4 + (int)strlen(node->text) / (node->kind == TN_NODE_NAME ? 12 : 4);
    if (node->kind == TN_NODE_ARRAY)
        weight += 2 + node->array.rank + (node->array.dtype != TN_DTYPE_OF_FLOATS) * 2;
    TN_EACH (struct tn_node *, child, &node->children)
        weight += tn_node_weight(*child);
    return weight;
}

/* What follows `name` in a dotted name that starts with it; NULL in any other node. */
static const char *after_head(const struct tn_node *node, const char *name)
{
    const char *rest = node->kind == TN_NODE_NAME ? tn_after_prefix(node->text, name) : NULL;
    return rest && (*rest == '\0' || *rest == '.') ? rest : NULL;
}

bool tn_node_uses(const struct tn_node *node, const char *name)
{
    TN_EACH (struct tn_node *, child, &node->children)
        if (tn_node_uses(*child, name))
            return true;
    return after_head(node, name) != NULL;
}

void tn_node_rename(struct tn_node *node, const char *from, const char *to)
{
    const char *rest = after_head(node, from);
    if (rest) {
        char *renamed = tn_format("%s%s", to, rest);
        free(node->text);
        node->text = renamed;
    }
    TN_EACH (struct tn_node *, child, &node->children)
        tn_node_rename(*child, from, to);
}

void tn_node_resize(struct tn_node *node, size_t length)
{
    if (node->kind == TN_NODE_STRING) {
        struct tn_buf text = {0};
        tn_buf_repeat(&text, isdigit((unsigned char)node->text[0]) ? "1" : "a", length);
        tn_set_string(&node->text, tn_buf_str(&text));
        tn_buf_release(&text);
        return;
    }
    while (node->children.len > length)
        tn_node_remove(node, node->children.len - 1);
    while (node->children.len < length)
        tn_node_add_take(node, node->children.len
                                   ? tn_node_copy(node->children.items[node->children.len / 2])
                                   : tn_node_int(1));
}
