/* The Python that shows a finding. Each is made from the finding's JSON alone. */
#ifndef TN_FINDINGS_SCRIPT_NUMERIC_H
#define TN_FINDINGS_SCRIPT_NUMERIC_H

#include "base/json.h"

enum { TN_REPRO_GONE = 0, TN_REPRO_LIVE = 1, TN_REPRO_NO_LIBRARY = 77 };

/* "bug_007_i0", from its number and its operation; NULL without a number. The caller frees. */
char *tn_repro_name(const cJSON *finding);

/* "torch.i0(x=90.0) in float32 gives inf, not 5.139238e+37" */
void tn_repro_put_claim(struct tn_buf *out, const cJSON *finding);

/* Whether there is a value to compare with, or a crash to wait for. */
bool tn_repro_possible(const cJSON *finding);
/* A script that needs only the library at fault, and exits with one of the codes above. */
void tn_repro_put_script(struct tn_buf *out, const cJSON *finding);
/* The shortest code that prints the wrong result. */
void tn_repro_put_snippet(struct tn_buf *out, const cJSON *finding);
/* A pytest file with a test for each of an array of findings, which fails while that is live. */
void tn_repro_put_tests(struct tn_buf *out, const cJSON *findings);

#endif
