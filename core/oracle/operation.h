/* What tenon knows about mathematical operations, whatever library they are in: the catalogue
 * read from data/operations/ and from the user's own files. docs/operations.md has the format.
 * Everything here is owned by the catalogue. */
#ifndef TN_ORACLE_OPERATION_H
#define TN_ORACLE_OPERATION_H

#include "base/yaml.h"
#include "config/config.h"
#include "oracle/array.h"

enum { TN_MAX_ARGUMENTS = 6, TN_MAX_OPTIONS = 6 };

/* How a result depends on the arguments. */
enum tn_form {
    TN_FORM_ELEMENTWISE, /* arguments broadcast; the formula takes numbers */
    TN_FORM_LANES,       /* along the option `axis`, else over everything; it takes vectors */
    TN_FORM_WHOLE,       /* it takes nested lists */
};

enum tn_structure {
    TN_STRUCTURE_ANY,
    TN_STRUCTURE_SYMMETRIC, /* Hermitian when complex */
    TN_STRUCTURE_POSITIVE_DEFINITE,
    TN_STRUCTURE_INVERTIBLE,
    TN_STRUCTURE_LOWER, /* triangular and invertible */
    TN_STRUCTURE_UPPER,
    TN_STRUCTURE_SORTED,
    TN_STRUCTURE_SIMPLEX, /* positive, and summing to one along the last axis */
};

struct tn_domain {
    double low; /* may be infinite */
    double high;
    bool low_open;
    bool high_open;
    bool whole;   /* whole numbers only, in whichever dtype */
    bool nonzero; /* zero is left out */
};

bool tn_domain_has(const struct tn_domain *domain, double value); /* never an infinity or NaN */

/* An array argument. In YAML: `x: real`, `a: "(0, inf)"`, `n: "whole [0, 30]"`, or a map with
 * domain, names, shape, structure, points and dtype. */
struct tn_argument {
    const char *name;       /* its role, and its name in formulas */
    struct tn_strvec names; /* other names that libraries give the parameter */
    struct tn_domain domain;
    TN_VEC(double) points; /* poles, zeros and thresholds */
    /* A letter or a digit for each axis: "n", "mk", "nn", "3", and "" for one number. A letter
     * has one size throughout a call. NULL when any shape will do. */
    const char *shape;
    enum tn_structure structure;
    bool fixed_dtype; /* a mask or an index: it has `dtype`, whatever the call's dtype is */
    enum tn_dtype dtype;
};

/* An argument that is no array. In YAML: `axis: [-1, 0]`, or a map with values and names. */
struct tn_operation_option {
    const char *name;
    struct tn_strvec names;
    struct tn_strvec values; /* Python literals; the first is the usual one */
};

/* One meaning that the name has: gelu is exact in some libraries and a tanh fit in others. */
struct tn_formula {
    const char *name; /* "" for the first */
    const char *text; /* a Python expression over mpmath, the arguments and the options */
};

struct tn_operation {
    const char *name;
    const char *family; /* elementwise, special, reduction, linalg, fft, nn, loss, stats, … */
    enum tn_form form;
    /* Names in snake case. One with dots, as "norm.logpdf", is the end of an API's path. */
    struct tn_strvec aliases;
    unsigned dtypes; /* the set that it is defined on */
    struct tn_argument arguments[TN_MAX_ARGUMENTS];
    size_t argument_count;
    struct tn_operation_option options[TN_MAX_OPTIONS];
    size_t option_count;
    TN_VEC(struct tn_formula) formulas; /* empty when there is no exact one */
    const char *where;                  /* a condition that ties the arguments together, or NULL */
    const char *property;               /* a residual that is zero for a right `result`, or NULL */
    bool normwise;                      /* errors count against the largest element of the result */
    bool smooth;                        /* its derivatives can be tested */
    bool exact;       /* whole numbers of ordinary size must give the very result, in floats too */
    bool accumulates; /* a plain sum or product, whose partial results may overflow */
    const struct tn_yaml *yaml; /* the entry; its key `call` is left to the adapters */
};

struct tn_catalogue;

/* The built-in operations, then those in the files and folders of the setting diff.operations,
 * which replace any of the same name. config may be NULL. Sets *out only on TN_OK. */
tn_rc tn_catalogue_load(const struct tn_config *config, struct tn_catalogue **out,
                        struct tn_err *err);
struct tn_catalogue *tn_catalogue_new(void); /* an empty one */
void tn_catalogue_free(struct tn_catalogue *catalogue);
/* Adds the operations in one YAML document, which the catalogue then owns, even on failure. */
tn_rc tn_catalogue_add_take(struct tn_catalogue *catalogue, struct tn_yaml *document,
                            struct tn_err *err);

size_t tn_catalogue_count(const struct tn_catalogue *catalogue);
const struct tn_operation *tn_catalogue_at(const struct tn_catalogue *catalogue, size_t index);
/* By name or alias; NULL when there is none. Letter case and underscores are ignored. */
const struct tn_operation *tn_catalogue_find(const struct tn_catalogue *catalogue,
                                             const char *name);
/* By the longest dotted end of a path such as "jax.scipy.stats.norm.logpdf" that is a name. */
const struct tn_operation *tn_catalogue_find_api(const struct tn_catalogue *catalogue,
                                                 const char *path);

#endif
