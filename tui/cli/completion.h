/* Shell completion, made from the command tables. */
#ifndef TN_CLI_COMPLETION_H
#define TN_CLI_COMPLETION_H

#include "base/buf.h"

/* Appends the script for "bash", "zsh" or "fish". False for another name. */
bool tn_completion_put(struct tn_buf *out, const char *shell);

#endif
