/* A check's result for CI, from its `modules` and `findings` (docs/protocol.md). */
#ifndef TN_CHECK_REPORTS_H
#define TN_CHECK_REPORTS_H

#include "base/buf.h"
#include "check/law.h"

/* What tn_report_put_junit takes: a test for each callable and law. The caller frees. */
cJSON *tn_check_as_tests(const cJSON *result);
/* SARIF 2.1.0. Files in the project are named from its root. */
void tn_check_put_sarif(struct tn_buf *out, const cJSON *result, const struct tn_laws *laws,
                        const char *project_root);

#endif
