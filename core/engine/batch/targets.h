/* Turns what the user gave `tenon batch` into targets. */
#ifndef TN_ENGINE_BATCH_TARGETS_H
#define TN_ENGINE_BATCH_TARGETS_H

#include "base/host.h"
#include "config/config.h"

enum { TN_BATCH_MAX_TARGETS = 100000, TN_BATCH_MAX_LIST_BYTES = 16 << 20 };

/* Pushes each target once. `args` has any of: "sources" (list files, folders, packages, targets),
 * "list" (a list's text) and "changed" (a git revision, which then selects among the sources). */
tn_rc tn_batch_gather(const struct tn_config *config, const cJSON *args, struct tn_host *host,
                      struct tn_strvec *targets, struct tn_err *err);

#endif
