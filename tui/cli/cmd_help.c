/* The commands that describe tenon itself. */
#include "base/text.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/manual.h"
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

static int completion(struct tn_cli *cli)
{
    struct tn_buf script = {0};
    if (!tn_completion_put(&script, cli->operands.items[0]))
        return tn_print_usage_error("there is completion for bash, zsh and fish, not for '%s'",
                                    cli->operands.items[0]);
    tn_print_file(script.data);
    tn_buf_release(&script);
    return TN_EXIT_DONE;
}

static int manual(struct tn_cli *cli)
{
    bool markdown = tn_json_bool(cli->args, "markdown", false);
    enum tn_manual_format format = markdown ? TN_MANUAL_MARKDOWN : TN_MANUAL_ROFF;
    struct tn_buf page = {0};
    if (tn_json_bool(cli->args, "settings_page", false))
        tn_manual_put_settings(&page, format);
    else
        tn_manual_put_commands(&page, format);
    tn_print_file(page.data);
    tn_buf_release(&page);
    return TN_EXIT_DONE;
}

static const struct tn_option MANUAL_OPTIONS[] = {
    {"settings-page", TN_OPTION_FLAG, NULL, "the page of settings, not of commands"},
    {"markdown", TN_OPTION_FLAG, NULL, "Markdown, not roff"},
    {NULL},
};

const struct tn_cli_command tn_help_cli[] = {
    {.name = "help",
     .operands = "[COMMAND]",
     .max_operands = TN_ANY_OPERANDS,
     .summary = "describe a command",
     .run = help},
    {.name = "completion",
     .operands = "bash|zsh|fish",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "print a shell's completion script",
     .description = "`make install` puts these where the shells look for them.",
     .run = completion},
    {.name = "manual",
     .summary = "print a reference page, for the build",
     .options = {MANUAL_OPTIONS},
     .hidden = true,
     .run = manual},
    {NULL},
};
