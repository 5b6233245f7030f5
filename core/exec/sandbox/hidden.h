/* Which files are kept from code under test and from a model: dot files and other secrets at any
 * depth (data/sandbox.yaml), and what sandbox.hide names. All paths are absolute. */
#ifndef TN_EXEC_SANDBOX_HIDDEN_H
#define TN_EXEC_SANDBOX_HIDDEN_H

#include "config/config.h"

/* Pushes the secrets that lie up to `depth` levels below a folder. Environments are not entered. */
void tn_hidden_below(const char *folder, int depth, struct tn_strvec *out);
/* Pushes those that lie outside a project: in the home folder, in /etc, and tenon's settings. */
void tn_hidden_elsewhere(const struct tn_config *config, struct tn_strvec *out);
/* Pushes what sandbox.hide matches. */
void tn_hidden_by_setting(const struct tn_config *config, struct tn_strvec *out);
/* Pushes a line for the user about each entry of sandbox.hide that matches nothing. */
void tn_hidden_complaints(const struct tn_config *config, struct tn_strvec *out);

/* Whether a file has a secret's name, is one of tn_config_secret_files or matches sandbox.hide, by
 * any name or link. It walks no folder, so it may be asked of many files. */
bool tn_is_secret_file(const struct tn_config *config, const char *path);

#endif
