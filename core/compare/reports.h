/* A comparison's result (docs/protocol.md) for CI. */
#ifndef TN_COMPARE_REPORTS_H
#define TN_COMPARE_REPORTS_H

#include "base/buf.h"
#include "base/json.h"

/* What tn_report_put_junit takes: a test for each row. The caller frees. */
cJSON *tn_compare_as_tests(const cJSON *result);
void tn_compare_put_sarif(struct tn_buf *out, const cJSON *result);
/* A comment for a pull request. */
void tn_compare_put_markdown(struct tn_buf *out, const cJSON *result);

#endif
