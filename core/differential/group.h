/* APIs that do the same operation. */
#ifndef TN_DIFFERENTIAL_GROUP_H
#define TN_DIFFERENTIAL_GROUP_H

#include "differential/call.h"

enum tn_group_status { TN_GROUP_PASS, TN_GROUP_DIFF, TN_GROUP_ERROR, TN_GROUP_SKIP };
enum { TN_GROUP_STATUS_COUNT = 4 };

const char *tn_group_status_name(enum tn_group_status status); /* "PASS" */
bool tn_group_status_parse(const char *name, enum tn_group_status *out);

/* One callable. Its re-exports are only named. */
struct tn_member {
    struct tn_adapter adapter; /* the expression is NULL when no way to call it was found */
    struct tn_strvec other_names;
    enum tn_group_status status; /* on ordinary inputs */
    bool ran;                    /* it gave a value for one of them */
    bool died;                   /* it crashed or hung on the first */
    char *reason;                /* for any status but PASS */
    double confidence;
};

struct tn_group {
    char *key;  /* name/family/arity: "clip/elementwise/3" */
    char *name; /* the operation's, unless that is a stand-in */
    /* Never NULL. APIs that the catalogue does not know get a stand-in, which has no formula. */
    const struct tn_operation *operation;
    TN_VEC(struct tn_member) members;
    enum tn_group_status status;
    char *reason;
    double confidence;        /* 0 to 1 */
    struct tn_strvec grounds; /* for that confidence */
};

struct tn_groups {
    TN_VEC(struct tn_group *) all;
};

void tn_group_free(struct tn_group *group);
void tn_groups_release(struct tn_groups *groups);

/* The middle of the key of a group whose members are links (fuzz/chain_groups.h). */
#define TN_CHAINS_FAMILY "chains"
bool tn_group_is_of_chains(const struct tn_group *group);

/* Whether one library is enough to test it: it has a formula or a property. */
bool tn_operation_has_referee(const struct tn_operation *operation);
size_t tn_group_libraries_run(const struct tn_group *group);
const char *tn_confidence_band(double confidence); /* "high", "medium" or "low" */

/* A line of `tenon diff groups --json`. The caller frees each result. Reading leaves out the
 * members whose libraries are not in the list. */
cJSON *tn_group_to_json(const struct tn_group *group);
struct tn_group *tn_group_from_json(const cJSON *json, const struct tn_libraries *libraries,
                                    const struct tn_operation *operation);

#endif
