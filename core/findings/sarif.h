/* Findings as a SARIF 2.1.0 log, for code scanning. */
#ifndef TN_FINDINGS_SARIF_H
#define TN_FINDINGS_SARIF_H

#include "base/json.h"

cJSON *tn_sarif_new(void); /* the caller frees */
void tn_sarif_add_rule(cJSON *log, const char *law, const char *about);
/* Reads id, law, verdict, file, line, and if they are there promise_line and accepted. Files in the
 * project are named from its root. */
void tn_sarif_add_result(cJSON *log, const cJSON *finding, const char *text, const char *root);

#endif
