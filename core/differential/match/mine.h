/* Lists the public callables of libraries. */
#ifndef TN_DIFFERENTIAL_MATCH_MINE_H
#define TN_DIFFERENTIAL_MATCH_MINE_H

#include "differential/diff_context.h"

/* Appends the APIs of every started library, from the workspace if it has them for that version.
 * Sets `libraries`, `raw_apis` and `missing` in summary. Release apis whatever this returns. */
tn_rc tn_mine(struct tn_diff_context *diff, struct tn_apis *apis, cJSON *summary,
              struct tn_err *err);

/* One callable of a library, by its dotted path; TN_EINPUT if there is none. The caller frees. */
tn_rc tn_mine_one(struct tn_diff_context *diff, const struct tn_library *library, const char *path,
                  struct tn_api **out, struct tn_err *err);

#endif
