/* Reads a command line by the tables of cli/command.h. */
#ifndef TN_CLI_PARSE_H
#define TN_CLI_PARSE_H

#include "cli/command.h"

/* argv is NULL-ended, without the program's name. Release cli whatever this returns. */
tn_rc tn_cli_parse(struct tn_cli *cli, char *const *argv, struct tn_err *err);
void tn_cli_release(struct tn_cli *cli);

const struct tn_cli_command *tn_cli_find(const char *words); /* NULL when there is none */
/* Whether a command's name goes on from these words. "" holds every command. */
bool tn_cli_in_group(const struct tn_cli_command *command, const char *words);

#endif
