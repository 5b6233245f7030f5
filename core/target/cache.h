/* What was learnt about a target, under the workspace's cache/. It only saves time: a file that is
 * missing, damaged or another release's reads as empty, and one that cannot be written is let go.
 */
#ifndef TN_TARGET_CACHE_H
#define TN_TARGET_CACHE_H

#include "base/json.h"
#include "config/config.h"
#include "target/target.h"

/* An object, which the caller frees. `kind` names a folder. */
cJSON *tn_cache_read(const struct tn_config *config, const char *kind,
                     const struct tn_target *target);
void tn_cache_write(const struct tn_config *config, const char *kind,
                    const struct tn_target *target, const cJSON *object);

#endif
