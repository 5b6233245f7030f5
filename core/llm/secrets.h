/* The files that no model may be shown. */
#ifndef TN_LLM_SECRETS_H
#define TN_LLM_SECRETS_H

#include "config/config.h"

/* Whether path is one of tn_config_secret_files or sandbox.hide, or lies in one, by any name or
 * link. */
bool tn_is_secret_file(const struct tn_config *config, const char *path);

#endif
