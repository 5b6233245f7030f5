/* The text of --help, made from the command tables. */
#ifndef TN_CLI_HELP_H
#define TN_CLI_HELP_H

#include "cli/command.h"

extern const char TN_TAGLINE[];

/* For a command, a group such as "diff", or "" for tenon as a whole. False for other words. */
bool tn_help_put(struct tn_buf *out, const char *words);

/* "-f, --file TARGET", and its help with the default of its setting. The caller frees. */
char *tn_option_synopsis(const struct tn_option *option);
char *tn_option_explanation(const struct tn_option *option);
/* A summary with a capital and a full stop. The caller frees. */
char *tn_sentence(const char *summary);

#endif
