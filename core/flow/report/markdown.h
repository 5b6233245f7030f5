/* Text from the source, a test or a model, put into Markdown so that it stays text. */
#ifndef TN_FLOW_REPORT_MARKDOWN_H
#define TN_FLOW_REPORT_MARKDOWN_H

#include "base/json.h"

void tn_markdown_line(struct tn_buf *out, const char *text); /* on one line, and with no tags */
void tn_markdown_code(struct tn_buf *out, const char *text); /* a code span */
void tn_markdown_fenced(struct tn_buf *out, const char *language, const char *text);

/* Groups the `uncovered` entries of results.json by callable and reason:
 * [{callable, reason, where: "lines 4, 7-9; branch 3->7"}]. The caller frees. */
cJSON *tn_gaps_grouped(const cJSON *uncovered);
void tn_markdown_gaps(struct tn_buf *out, const cJSON *uncovered); /* a section, if there are any */

#endif
