/* `tenon diff versions`: a campaign over one library and an older copy of itself. */
#ifndef TN_DIFFERENTIAL_FUZZ_VERSIONS_H
#define TN_DIFFERENTIAL_FUZZ_VERSIONS_H

#include "differential/fuzz/campaign.h"

/* Adds the entry NAME-old, which runs in the interpreter `python`, and starts both. */
tn_rc tn_versions_start(struct tn_diff_context *diff, const char *name, const char *python,
                        struct tn_err *err);

/* From a finished campaign, sets these arrays in the summary: `regressions` and `mended`, which are
 * bugs of one version at an input where the other is right; `changed`, where the two differ and
 * nothing shows which is right; and `lost`, the APIs that only the old one can run. */
tn_rc tn_versions_sort_out(const struct tn_campaign *campaign, const struct tn_groups *groups,
                           cJSON *summary, struct tn_err *err);

#endif
