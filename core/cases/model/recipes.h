/* Knowledge about libraries and kinds of argument, from data/recipes and from the project's own
 * files (docs/recipes.md). Reading needs no Python; the snippets are parsed later. */
#ifndef TN_CASES_MODEL_RECIPES_H
#define TN_CASES_MODEL_RECIPES_H

#include "cases/model/case.h"

#include <regex.h>

/* Statements with holes. The last one is the value that it makes. */
struct tn_producer {
    const struct tn_yaml *source;
    const char *subject;     /* the type or trait that an action is for; "" for a mode; else NULL */
    struct tn_case *snippet; /* NULL until parsed, and once it is known not to work here */
    const struct tn_type *type;
    struct tn_strvec members; /* the attributes of its value that the target reads anywhere */
};

struct tn_producers {
    struct tn_producer **items;
    size_t len;
    size_t cap;
};

struct tn_kind {
    char *name;
    struct tn_strvec types;      /* what annotations, isinstance checks and docstrings call it */
    TN_VEC(regex_t *) patterns;  /* of the names of parameters that take it */
    double weight;               /* less than 1 for a library that is not the target's main one */
    const struct tn_yaml *maker; /* when it is an array */
    struct tn_producers values;
};

struct tn_value_recipes {
    TN_VEC(struct tn_yaml *) files;
    struct tn_map kinds;         /* name -> struct tn_kind */
    struct tn_map symbols;       /* name -> its import statement or its definition; borrowed text */
    struct tn_map through_call;  /* class -> the method that calling an instance runs; borrowed */
    const struct tn_kind *array; /* of the main library, or NULL */
    struct tn_producers actions;
    struct tn_producers modes;
    struct tn_producers all; /* owns them */
    struct tn_strvec setup;
    struct tn_strvec once;
    TN_VEC(const struct tn_yaml *) state;      /* {get, set} */
    TN_VEC(const struct tn_yaml *) properties; /* {check, returns} */
    TN_VEC(const struct tn_yaml *) inverses;   /* word: the word for its inverse */
    TN_VEC(const struct tn_yaml *) needs;      /* {reason, words, skip_unless} */
};

/* Reads the built-in recipes for `libraries`, the first of which counts most, then `paths`.
 * TN_EINPUT, with file and line, for a bad one. Release `out` whatever is returned. */
tn_rc tn_value_recipes_load(const struct tn_strvec *libraries, const struct tn_strvec *paths,
                            struct tn_value_recipes *out, struct tn_err *err);
void tn_value_recipes_release(struct tn_value_recipes *recipes);

bool tn_recipe_is_own(const struct tn_yaml *node); /* it is the project's, not built in */
bool tn_kind_suits_name(const struct tn_kind *kind, const char *name);

#endif
