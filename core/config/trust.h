/* The user's record of which projects' guarded settings may take effect. It holds a digest of
 * those settings alone, so that other edits to a file keep its trust and these do not. */
#ifndef TN_CONFIG_TRUST_H
#define TN_CONFIG_TRUST_H

#include "config/layer.h"

/* `path` is the project's settings file, and `layer` what it holds. */
bool tn_trust_is_needed(const char *path, const struct tn_setting *setting);
bool tn_trust_is_given(const char *path, const struct tn_layer *layer);
tn_rc tn_trust_give(const char *path, const struct tn_layer *layer, struct tn_err *err);

#endif
