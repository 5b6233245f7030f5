/* The forms of a call: other ways to make it, which must agree with the plain one. They are read
 * from data/forms.yaml and from a library's own entry; docs/forms.md has the format. Strings are
 * borrowed from those documents. */
#ifndef TN_DIFFERENTIAL_FORMS_H
#define TN_DIFFERENTIAL_FORMS_H

#include "base/yaml.h"

/* The arguments for each of which a form is tried. */
enum tn_form_scope {
    TN_EACH_NONE,       /* it is tried once */
    TN_EACH_ARRAY,      /* all but single numbers */
    TN_EACH_FREE,       /* those of no structure, whose elements may be moved or repeated */
    TN_EACH_LATER,      /* those of them after the first */
    TN_EACH_CONTINUOUS, /* those that have a derivative */
    TN_EACH_FIRST,      /* the first, if it has one */
};

struct tn_call_form {
    const char *name;
    const char *cause; /* of its findings; forms that run the same code share one */
    const char *mode;
    const char *about;
    const char *define;               /* a statement before run(), or NULL */
    const char *run;                  /* straight-line Python with $placeholders */
    const char *against;              /* the same, for what it must agree with */
    const struct tn_yaml *namespaces; /* of the APIs that have it; NULL for all */
    const struct tn_yaml *operations; /* how each operation is spelled, or NULL */
    const char *classes;              /* the module that has a class for each function, or NULL */
    enum tn_form_scope each;
    int order;     /* of the derivative that it takes along one argument, or 0 */
    bool composed; /* it builds on other forms of its order */
    bool namesake; /* it goes by name, so it may be another function */
    bool repeats;  /* it makes equal elements, and so ties */
    bool compiles;
    bool common; /* every library with derivatives has it */
};

/* {0} has none. A struct copy shares the vectors: use tn_form_set_copy. */
struct tn_form_set {
    TN_VEC(struct tn_call_form) all;
    TN_VEC(const struct tn_yaml *) helpers; /* functions by name; each may use earlier ones */
    const char *along;                      /* the statements that derivatives start with */
    const char *slope;                      /* what they must agree with */
    struct tn_call_form wide;               /* beyond float64; its `run` is NULL if there is none */
    const struct tn_yaml *links;            /* plain steps for chains, by name; or NULL */
};

/* Adds the keys forms, helpers, links and wide of a map, which may be NULL. */
tn_rc tn_form_set_read(struct tn_form_set *set, const struct tn_yaml *map, bool common,
                       struct tn_err *err);
struct tn_form_set tn_form_set_copy(const struct tn_form_set *set);
void tn_form_set_release(struct tn_form_set *set);

/* Whether it has any but the common ones. */
bool tn_form_set_has_own(const struct tn_form_set *set);

#endif
