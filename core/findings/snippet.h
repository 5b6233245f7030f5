/* The shortest code that makes a differential finding's call, cut from the general `program` that
 * the finding holds (differential/call.h). */
#ifndef TN_FINDINGS_SNIPPET_H
#define TN_FINDINGS_SNIPPET_H

#include "base/json.h"

/* Appends statements that need nothing else, the last of which is `opening`, the result's
 * expression, and `closing`. */
void tn_snippet_put(struct tn_buf *out, const cJSON *finding, const char *opening,
                    const char *closing);
/* Appends `def flatten(t)`, which gives all the numbers of such a result as one list. */
void tn_snippet_put_flatten(struct tn_buf *out, const cJSON *finding);

#endif
