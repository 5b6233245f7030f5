/* A case: the statements of one test, before it has assertions. It owns them. */
#ifndef TN_CASES_MODEL_CASE_H
#define TN_CASES_MODEL_CASE_H

#include "cases/model/node.h"

/* What a value turned out to be when a case ran. The search owns one for each description. */
struct tn_type {
    struct tn_strvec names; /* its classes, most derived first, then traits such as "+iterator" */
    TN_VEC(const struct tn_callable *) methods; /* those of the target that it has */
    TN_VEC(const struct tn_producer *) actions; /* what recipes can do with it */
    bool plain;                                 /* a number, a string or None */
};

enum tn_statement_kind {
    TN_STATEMENT_ASSIGN,
    TN_STATEMENT_ENTER, /* `with`, around all that follows */
    TN_STATEMENT_PLAIN, /* the value is a whole statement, perhaps of several lines */
};

struct tn_statement {
    enum tn_statement_kind kind;
    struct tn_node *value;
    struct tn_strvec binds;     /* exactly one, unless it is plain */
    const struct tn_type *type; /* of what it bound when it last ran; or NULL */
    size_t example;   /* its place among a docstring's examples, from 1; 0 if it promises nothing */
    char *annotation; /* of its variable, for the written test alone; or NULL */
    size_t place;     /* among all the statements of a docstring, from 1; or 0 */
};

struct tn_case {
    TN_VEC(struct tn_statement) statements;
    int size; /* what its new arrays, shapes and sizes have in common, so that they fit */
    int rank;
    size_t shared;        /* so many first statements were given to other cases too */
    uint64_t shared_hash; /* of those, as they were then */
};

struct tn_cases {
    struct tn_case **items;
    size_t len;
    size_t cap;
};

struct tn_case *tn_case_new(void);
struct tn_case *tn_case_read(const cJSON *statements, const struct tn_facts *facts);
struct tn_case *tn_case_copy(const struct tn_case *from);
void tn_case_free(struct tn_case *test);
void tn_cases_release(struct tn_cases *cases);

struct tn_statement *tn_case_last(const struct tn_case *test);
/* `name` may be NULL for a plain statement. */
void tn_case_insert_take(struct tn_case *test, size_t index, enum tn_statement_kind kind,
                         const char *name, struct tn_node *value);
void tn_case_remove(struct tn_case *test, size_t index);
/* The same if it is not the only statement; false if a later one needs it. */
bool tn_case_remove_unused(struct tn_case *test, size_t index);
void tn_case_truncate(struct tn_case *test, size_t count);
/* The last statement in front of `index` that binds the name, or NULL. */
const struct tn_statement *tn_case_binding(const struct tn_case *test, size_t index,
                                           const char *name);
bool tn_case_used_after(const struct tn_case *test, size_t index, const char *name);
void tn_case_rename(struct tn_case *test, const char *from, const char *to);
/* A name like `wanted` that is neither bound in the case nor in `taken`. The caller frees. */
char *tn_case_fresh_name(const struct tn_case *test, const char *wanted,
                         const struct tn_map *taken);

/* A new case: what the first `count` statements do towards `value`, then that value.
 * A `faithful` one also keeps what might bear on the value through shared state. */
struct tn_case *tn_case_slice(const struct tn_case *test, size_t count, const struct tn_node *value,
                              bool faithful);
/* Drops the values that nothing uses and that call nothing of the target's. */
void tn_case_prune(struct tn_case *test);

/* Marks the first statements as a set-up that is not this case's alone, and gives their number for
 * as long as they stay as they are; else 0. */
void tn_case_mark_shared(struct tn_case *test, size_t count);
size_t tn_case_shared(const struct tn_case *test);
/* Of the values of the first `count` statements. */
uint64_t tn_case_hash_start(const struct tn_case *test, size_t count);

void tn_case_collect(const struct tn_case *test, struct tn_nodes *out);
int tn_case_weight(const struct tn_case *test);
/* Counts the calls of the target that share no variable with the last statement, ask an object
 * for what nothing reads, or call the same function as it does: they make a test be about several
 * things. */
int tn_case_detours(const struct tn_case *test);
bool tn_node_compares_with_itself(const struct tn_node *call); /* `a == a`; it counts as one too */
bool tn_case_is_private(const struct tn_case *test);
/* The last of the target's callables that a case calls itself, or NULL. */
const struct tn_callable *tn_case_subject(const struct tn_case *test);

/* Appends one statement without a line end. An assignment leaves out its name unless `named`. */
void tn_statement_put(struct tn_buf *out, const struct tn_statement *statement, bool named,
                      bool guarded);
/* As the worker runs it; with `careful`, it looks around in front of the last statement. */
void tn_case_put(struct tn_buf *out, const struct tn_case *test, bool careful);
/* The statement on a line of that text. */
size_t tn_case_statement_at(const struct tn_case *test, int line);
/* Appends lines, each with `depth` levels of indentation and a line end. */
void tn_put_indented(struct tn_buf *out, const char *lines, size_t depth);

#endif
