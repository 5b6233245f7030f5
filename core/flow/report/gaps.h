/* The lines and branches that no test reaches, as reports list them. */
#ifndef TN_FLOW_REPORT_GAPS_H
#define TN_FLOW_REPORT_GAPS_H

#include "base/json.h"

/* Groups the `uncovered` entries of results.json by callable and reason:
 * [{callable, reason, where: "lines 4, 7-9; branch 3->7"}]. The caller frees. */
cJSON *tn_gaps_grouped(const cJSON *uncovered);
void tn_markdown_gaps(struct tn_buf *out, const cJSON *uncovered); /* a section, if there are any */

#endif
