/* What the matcher knows beside the catalogue: the roles of parameters and the spellings of names
 * (data/matching.yaml), and the calls that cannot be derived (data/adapters/, an operation's key
 * `call`, and the files of the setting diff.adapters). Results are borrowed from the rules. */
#ifndef TN_DIFFERENTIAL_RULES_H
#define TN_DIFFERENTIAL_RULES_H

#include "differential/api.h"
#include "oracle/operation.h"

struct tn_rules;

/* It borrows the catalogue. config may be NULL. Sets *out only on TN_OK. */
tn_rc tn_rules_load(const struct tn_config *config, const struct tn_catalogue *catalogue,
                    struct tn_rules **out, struct tn_err *err);
/* Adds a document of adapters, which outranks the earlier ones. The rules own it, even on failure.
 */
tn_rc tn_rules_add_take(struct tn_rules *rules, struct tn_yaml *document, struct tn_err *err);
void tn_rules_free(struct tn_rules *rules);

/* "axis" for dim; a name with no role is its own. */
const char *tn_rules_role(const struct tn_rules *rules, const char *parameter);
/* A Python literal for a required parameter that an operation says nothing about, or NULL. */
const char *tn_rules_filler(const struct tn_rules *rules, const char *parameter);

/* The name under which an API meets those of other libraries, in snake case; the caller frees.
 * NULL for one that is no operation on arrays, such as `save` or `set_device`. */
char *tn_rules_plain_name(const struct tn_rules *rules, const char *name);
/* Whether a namespace of one family can hold an operation of another. Either may be NULL. */
bool tn_rules_family_fits(const struct tn_rules *rules, const char *of_namespace,
                          const char *of_operation);

/* The operations that the adapters name this very path for, in turn; NULL past the last. */
const struct tn_operation *tn_rules_listed_for(const struct tn_rules *rules, const char *path,
                                               size_t index);

/* How an API does an operation, where YAML says so. */
struct tn_recipe {
    const struct tn_yaml *templates; /* one or a list; NULL when the call is to be derived */
    const char *canonical;
    const char *refusal; /* why the API is not that operation, despite its name; or NULL */
    bool named;          /* by its path or a pattern, and not as `any` */
};
struct tn_recipe tn_rules_recipe(const struct tn_rules *rules, const struct tn_operation *operation,
                                 const struct tn_api *api);

#endif
