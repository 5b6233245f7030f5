/* Has a maintained parser split docstrings into their entries. It lives in an environment of
 * tenon's own, which is made when it is first needed, so the user's gains no package. */
#ifndef TN_TARGET_DOCSTRINGS_H
#define TN_TARGET_DOCSTRINGS_H

#include "base/host.h"

struct tn_config;

/* Sets *entries, which the caller frees, to {docstring: {parameter: [type, description]}}. If the
 * parser cannot be had, the host is warned and *entries is NULL. Fails only when cancelled. */
tn_rc tn_docstrings_parse(const cJSON *docs, const struct tn_config *config, struct tn_host *host,
                          cJSON **entries, struct tn_err *err);

#endif
