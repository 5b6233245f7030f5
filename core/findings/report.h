/* Findings as Markdown. */
#ifndef TN_FINDINGS_REPORT_H
#define TN_FINDINGS_REPORT_H

#include "base/json.h"

/* An issue that is ready to file. */
void tn_report_put_bug(struct tn_buf *out, const cJSON *finding);
/* An export's front page, with a table of its bugs. */
void tn_report_put_index(struct tn_buf *out, const cJSON *findings);

#endif
