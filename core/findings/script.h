/* The Python that shows a finding. Each is made from the finding's record alone. */
#ifndef TN_FINDINGS_SCRIPT_H
#define TN_FINDINGS_SCRIPT_H

#include "base/json.h"

enum { TN_SCRIPT_GONE = 0, TN_SCRIPT_LIVE = 1, TN_SCRIPT_MISSING = 77 };

/* Whether a script can tell if the fault is there. */
bool tn_script_possible(const cJSON *finding);
/* A script that needs nothing of tenon's, and exits with one of the codes above. Where there can
 * be none, the code that prints the result. */
void tn_script_put(struct tn_buf *out, const cJSON *finding);
/* An export's pytest file: a test for each of an array of findings, which fails while that is
 * live. */
void tn_script_put_tests(struct tn_buf *out, const cJSON *findings);

#endif
