/* Line mode's way to have the engine do something. */
#ifndef TN_CLI_CALL_H
#define TN_CLI_CALL_H

#include "cli/command.h"

/* Sees each event first, and returns true if it dealt with it. It may send commands through
 * cli->client; their replies come as events. */
typedef bool tn_cli_listener(struct tn_cli *cli, const cJSON *event, void *context);

/* Sends the command with a copy of cli->args and waits for its reply. Meanwhile it shows progress
 * and notices on stderr, asks the engine's questions, and turns Ctrl-C into `cancel`.
 * Returns 0, or prints the error (on stderr, and never on stdout) and returns the exit code.
 * *result is always set to an object, which the caller frees. listener may be NULL. */
int tn_cli_call(struct tn_cli *cli, const char *command, tn_cli_listener *listener, void *context,
                cJSON **result);

/* The usual command: calls, then prints the result as JSON under --json, else with `show`. */
int tn_cli_call_and_show(struct tn_cli *cli, const char *command,
                         void (*show)(const cJSON *result));

#endif
