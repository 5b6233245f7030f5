/* The names that cases may use, and the snippets that need Python's parser. */
#ifndef TN_CASES_GENERATE_SCOPE_H
#define TN_CASES_GENERATE_SCOPE_H

#include "cases/run/state.h"

/* A statement list that must become a test if it can: an example of a docstring or a requirement.
 */
struct tn_example {
    struct tn_case *test;
    const struct tn_callable *callable;
    char *requirement; /* its id, or NULL */
    bool tried;
    bool written;
};

struct tn_scope {
    char *alias;             /* of the target's module */
    struct tn_map symbols;   /* name -> the statement that defines it; "" for the target's own */
    struct tn_map spellings; /* a global of the target -> how a test names it */
    char **callables;        /* how a test names each, by its index */
    struct tn_map constants; /* source text -> struct tn_case */
    cJSON *shared;           /* [{name, get, set}]: the recipes' state, then the target's own */
    TN_VEC(struct tn_example) examples;
};

struct tn_scope *tn_scope_new(const struct tn_facts *facts);
void tn_scope_free(struct tn_scope *scope, const struct tn_facts *facts);

tn_rc tn_scope_prepare(struct tn_search *search, struct tn_err *err);
/* The request that gives a worker the scope as it stands. The caller frees. */
cJSON *tn_scope_request(const struct tn_search *search);
/* TN_EINPUT if the statements do not parse. Sets *out only on TN_OK. */
tn_rc tn_scope_parse(struct tn_search *search, const char *source, struct tn_case **out,
                     struct tn_err *err);
/* How a test names a class of that module; it is made a symbol if need be. Borrowed. */
const char *tn_scope_import(struct tn_search *search, const char *module, const char *name);
tn_rc tn_scope_add_module(struct tn_search *search, const char *name, struct tn_err *err);
/* Asks a fork that has the scope. The caller frees *reply, which is set only on TN_OK. */
tn_rc tn_scope_ask_take(struct tn_search *search, cJSON *request, cJSON **reply,
                        struct tn_err *err);
bool tn_is_builtin(const char *name);

/* survey.c: tries each value of the recipes, and drops those that do not work here. */
tn_rc tn_survey_recipes(struct tn_search *search, struct tn_err *err);

#endif
