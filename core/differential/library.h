/* The libraries that can be compared, as data/libraries.yaml and the user's files describe them.
 * docs/adapters.md has the format. Everything here is owned by the list. */
#ifndef TN_DIFFERENTIAL_LIBRARY_H
#define TN_DIFFERENTIAL_LIBRARY_H

#include "base/yaml.h"
#include "config/config.h"
#include "differential/forms.h"

struct tn_namespace {
    const char *path;   /* "scipy.special" */
    const char *family; /* of the operations that it mostly holds, or NULL */
    /* Its objects' methods of these names are APIs too, as scipy.stats.norm.logpdf is. */
    struct tn_strvec methods;
    struct tn_strvec classes; /* its APIs are these classes, in place of its functions */
    const char *wrap; /* NULL, or what turns the library's array `$` into one that it takes */
};

struct tn_library {
    const char *name;           /* "torch" */
    const char *module;         /* the package whose version it has */
    const char *like;           /* the entry that it was copied from, or NULL */
    const char *python;         /* an interpreter that the entry names, or NULL */
    struct tn_strvec variables; /* NAME=VALUE, for its worker */
    TN_VEC(struct tn_namespace) namespaces;
    unsigned dtypes; /* the set that its arrays hold */
    bool gpu;
    bool optional; /* tenon added it by itself, as the GPU of the library that it is `like` */
    struct tn_form_set forms;

    /* Python text. The last four are NULL when the library lacks the mode. */
    const char *setup;    /* imports and settings */
    const char *tensor;   /* the body of tensor(values, dtype): its array, from lists or NumPy's */
    const char *array;    /* the body of array(t): NumPy's array, with bfloat16 as float32 */
    const char *compile;  /* an expression: the function `call`, compiled */
    const char *gradient; /* the body of gradient(f, x): the derivative of the sum of f(x) */
    const char *first;    /* an expression: the first element of the array `t` */

    uint64_t digest; /* of the entry, for caches */
    uint64_t source; /* of its code, unless that is installed; set when it is started */
    char *version;   /* NULL until it has run, or was read from the workspace */
};

struct tn_libraries {
    TN_VEC(struct tn_library *) all;
    TN_VEC(struct tn_yaml *) documents;
    const struct tn_yaml *forms; /* the one of those that is data/forms.yaml */
};

/* The built-in libraries, with an entry for each one's GPU if the machine has one, then those in
 * the files of the setting diff.libraries, which replace any of the same name. config may be NULL.
 * Release the list even after a failure. */
tn_rc tn_libraries_load(struct tn_libraries *libraries, const struct tn_config *config,
                        struct tn_err *err);
/* Adds the entries of one document, which the list then owns, even on failure. */
tn_rc tn_libraries_add_take(struct tn_libraries *libraries, struct tn_yaml *document,
                            struct tn_err *err);
void tn_libraries_remove(struct tn_libraries *libraries, struct tn_library *library);
void tn_libraries_release(struct tn_libraries *libraries);

struct tn_library *tn_libraries_find(const struct tn_libraries *libraries, const char *name);
/* Fails with TN_EINPUT, and suggests the library that was probably meant. */
tn_rc tn_libraries_unknown(const struct tn_libraries *libraries, const char *name,
                           struct tn_err *err);
/* The first library whose package is the first part of a dotted path; NULL when there is none. */
struct tn_library *tn_libraries_owner(const struct tn_libraries *libraries, const char *api);

#endif
