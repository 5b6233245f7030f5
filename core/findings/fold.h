/* The short view of a list: one row for each root cause of differential findings, which is their
 * operation, mode, verdict and cause, and no rows of low severity while there are graver ones. */
#ifndef TN_FINDINGS_FOLD_H
#define TN_FINDINGS_FOLD_H

#include "findings/source.h"

/* Sets `findings` and `total` in result, as for a whole list, and `same_cause` and `minor`: how
 * many findings that pass the filter have no row for either reason. A row is the most serious
 * finding of its cause, with their number as `alike`. */
tn_rc tn_findings_fold(const struct tn_finding_source *source,
                       const struct tn_finding_filter *filter, cJSON *result, struct tn_err *err);

#endif
