#include "cli/help.h"
#include "cli/parse.h"
#include "cli/print.h"

#include <locale.h>
#include <stdio.h>

static int print_version(const struct tn_cli *cli)
{
    tn_print(cli->json ? "{\"version\": \"%s\"}\n" : "tenon %s\n", PACKAGE_VERSION);
    return TN_EXIT_DONE;
}

static int dispatch(struct tn_cli *cli)
{
    if (tn_json_get(cli->args, "version"))
        return print_version(cli);
    bool asked_for_help = tn_json_get(cli->args, "help") != NULL;
    if (!*cli->words && !asked_for_help && !cli->json && tn_have_terminal())
        cli->command = tn_cli_find("home");
    if (cli->command && !asked_for_help)
        return cli->command->run(cli);

    bool incomplete = *cli->words && !asked_for_help;
    struct tn_buf help = {0};
    tn_help_put(&help, cli->words);
    fputs(help.data, incomplete ? stderr : stdout);
    tn_buf_release(&help);
    return incomplete ? TN_EXIT_USAGE : TN_EXIT_DONE;
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user: numbers and order must not. */
    setlocale(LC_CTYPE, "");
    struct tn_cli cli;
    struct tn_err err;
    bool parsed = tn_cli_parse(&cli, argv + (argc > 0), &err) == TN_OK;
    int code = parsed ? dispatch(&cli) : tn_print_error(&err);
    tn_cli_release(&cli);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tn_fail_errno(&err, TN_EIO, "cannot write to stdout");
        return tn_print_error(&err);
    }
    return code;
}
