/* A file of accepted findings, so that CI fails only on new ones: an id at the start of each
 * line, and anything after it. `#` starts a comment. The lines of `tenon findings list --json` do
 * too.
 */
#ifndef TN_FINDINGS_BASELINE_H
#define TN_FINDINGS_BASELINE_H

#include "base/json.h"
#include "base/map.h"

/* {0} accepts nothing. */
struct tn_baseline {
    struct tn_map ids;
};

/* TN_EINPUT, with the line, for a bad file. Release the baseline whatever this returns. */
tn_rc tn_baseline_load(struct tn_baseline *baseline, const char *path, struct tn_err *err);
void tn_baseline_release(struct tn_baseline *baseline);

bool tn_baseline_accepts(const struct tn_baseline *baseline, const cJSON *finding);
/* Whether the finding is a bug that the baseline does not accept. */
bool tn_baseline_is_new(const struct tn_baseline *baseline, const cJSON *finding);

/* The text of a baseline that accepts what is reported in an array of findings, sorted by API. */
void tn_baseline_put(struct tn_buf *out, const cJSON *findings);

#endif
