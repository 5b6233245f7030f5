/* What `run` shares with the commands that make runs of their own. */
#ifndef TN_CLI_CMD_RUN_H
#define TN_CLI_CMD_RUN_H

#include "cli/command.h"

/* The flags that shape a run. Those that name one target, file or session are not among them. */
extern const struct tn_option tn_run_options[];

/* Whether to open the workbench. Otherwise sets the mode to full-auto. Returns 0, or prints a usage
 * error and returns the exit code. */
int tn_cli_choose_front_end(struct tn_cli *cli, bool *workbench);

/* The file or folder in a target, with or without ":name": where to look for the project from. NULL
 * if there is none. The caller frees. */
char *tn_cli_path_in(const char *target);

/* "93%" of a ratio, rounded down; "-" if it has no total. The caller frees. */
char *tn_cli_percent(const cJSON *ratio);

/* A summary's `changes`, each with its old and its new value. */
void tn_put_changes(struct tn_buf *out, const cJSON *changes);

#endif
