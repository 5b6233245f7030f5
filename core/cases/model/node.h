/* A Python expression as a tree that the search can change. It has one printer, so what the search
 * runs is what lands in the test. A node owns its text and its children. */
#ifndef TN_CASES_MODEL_NODE_H
#define TN_CASES_MODEL_NODE_H

#include "cases/model/array.h"
#include "target/facts.h"

#define TN_MARK "\1" /* in a form: where the next child goes */

enum tn_node_kind {
    TN_NODE_CODE, /* any text, as it is */
    TN_NODE_INT,
    TN_NODE_FLOAT,
    TN_NODE_BOOL,
    TN_NODE_NONE,
    TN_NODE_STRING, /* its text is the value, not the literal */
    TN_NODE_NAME,   /* perhaps dotted: a variable or a symbol */
    TN_NODE_HOLE,   /* in a recipe: a value of that kind; "?name" for one that suits the name */
    TN_NODE_LIST,
    TN_NODE_TUPLE,
    TN_NODE_SET,
    TN_NODE_DICT,   /* keys and values in turn */
    TN_NODE_CALL,   /* what is called, then the arguments */
    TN_NODE_METHOD, /* the receiver, then the arguments; its text is the method's name */
    TN_NODE_FORM,
    TN_NODE_ARRAY,
};

struct tn_nodes {
    struct tn_node **items;
    size_t len;
    size_t cap;
};

struct tn_node {
    enum tn_node_kind kind;
    char *text;
    char *keyword;                    /* of an argument: its name, "*", "**" or NULL */
    const struct tn_callable *callee; /* of a call, when it is known */
    struct tn_slot *slot;             /* the place that it fills, when that is known */
    size_t arm;                       /* 1 + the arm of that slot that made it just now; or 0 */
    struct tn_array_value array;
    struct tn_nodes children;
};

struct tn_node *tn_node_new(enum tn_node_kind kind, const char *text);
struct tn_node *tn_node_int(int64_t value);
struct tn_node *tn_node_float(double value);
/* A number, a constant or a string without escapes; NULL for any other source text. */
struct tn_node *tn_node_literal(const char *source);
/* From search/trees.py. */
struct tn_node *tn_node_read(const cJSON *json, const struct tn_facts *facts);
struct tn_node *tn_node_copy(const struct tn_node *node);
void tn_node_free(struct tn_node *node);

struct tn_node *tn_node_add_take(struct tn_node *parent, struct tn_node *child); /* gives parent */
void tn_node_insert_take(struct tn_node *parent, size_t index, struct tn_node *child);
void tn_node_remove(struct tn_node *parent, size_t index);
/* Gives a string or a sequence that length, with more of what it has. */
void tn_node_resize(struct tn_node *node, size_t length);
/* The node becomes `other`, and keeps its keyword and its slot. */
void tn_node_become_take(struct tn_node *node, struct tn_node *other);
/* The node becomes a form whose first child is what it was. */
void tn_node_wrap_take(struct tn_node *node, char *form);

bool tn_node_is_number(const struct tn_node *node);
bool tn_node_is_call(const struct tn_node *node);
bool tn_node_is_sequence(const struct tn_node *node); /* a list, a tuple or a set */
/* Pushes the node and all below it, parents first. */
void tn_node_collect(struct tn_node *node, struct tn_nodes *out);
/* How much there is to read. */
int tn_node_weight(const struct tn_node *node);
bool tn_node_uses(const struct tn_node *node, const char *name);
void tn_node_rename(struct tn_node *node, const char *from, const char *to);

/* With `guarded`, each argument of a known callee is held to its domain as the case runs. */
void tn_node_put(struct tn_buf *out, const struct tn_node *node, bool guarded);
char *tn_node_text(const struct tn_node *node); /* the caller frees */

#endif
