/* The way into the full-screen interface. */
#ifndef TN_WORKBENCH_H
#define TN_WORKBENCH_H

#include "cli/command.h"

/* Opens the workbench on a screen ("home", "session", "groups", "findings", "batch") and returns
 * the exit code once the user leaves. `job` is an engine command to start with cli->args, or NULL
 * to only look. With a job, the code is the last job's `exit_code`, or that of its error, which is
 * printed. If `result` is not NULL it gets the result of the last job that ended, or NULL; the
 * caller frees it. */
int tn_workbench_open(struct tn_cli *cli, const char *screen, const char *job, cJSON **result);

#endif
