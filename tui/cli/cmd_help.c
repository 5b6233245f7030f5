/* The commands that describe tenon itself. */
#include "cli/help.h"
#include "cli/print.h"

static int help(struct tn_cli *cli)
{
    char *words = tn_strvec_join(&cli->operands, " ");
    struct tn_buf text = {0};
    int code = TN_EXIT_DONE;
    if (tn_help_put(&text, words))
        tn_print_file(text.data);
    else
        code = tn_print_usage_error("there is no command '%s'; `tenon help` lists them", words);
    tn_buf_release(&text);
    free(words);
    return code;
}

const struct tn_cli_command tn_help_cli[] = {
    {.name = "help",
     .operands = "[COMMAND]",
     .max_operands = TN_ANY_OPERANDS,
     .summary = "describe a command",
     .run = help},
    {NULL},
};
