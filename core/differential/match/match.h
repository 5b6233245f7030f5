/* Mines the started libraries and joins their APIs into groups. */
#ifndef TN_DIFFERENTIAL_MATCH_MATCH_H
#define TN_DIFFERENTIAL_MATCH_MATCH_H

#include "differential/diff_context.h"

struct tn_match_options {
    const char *strategy; /* NULL for the default */
    const char *only;     /* an extended regular expression for operations and APIs, or NULL */
};

/* TN_EINPUT for an unknown strategy or a bad expression, before anything slow is started. */
tn_rc tn_match_options_check(const struct tn_match_options *options, struct tn_err *err);

/* Gives the groups, sorted by key, and fills the summary of `tenon diff match --json`. Each group
 * is stored as it is made, and is not run again while nothing that went into it changes. Release
 * the groups whatever this returns. */
tn_rc tn_match(struct tn_diff_context *diff, const struct tn_match_options *options,
               struct tn_groups *groups, cJSON *summary, struct tn_err *err);

/* Removes from an array of groups in JSON those that `only`, or the libraries between commas,
 * leave out. Either may be NULL. */
tn_rc tn_groups_filter(cJSON *groups, const char *only, const char *libraries, struct tn_err *err);

/* Appends to an array the APIs that `only` selects, each with its `library`. */
tn_rc tn_apis_select(const struct tn_apis *apis, const char *only, cJSON *out, struct tn_err *err);

#endif
