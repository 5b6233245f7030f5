#include "cli/help.h"

#include "base/text.h"
#include "cli/parse.h"
#include "config/keys.h"

#include <ctype.h>

enum { WIDTH = 79, TERM_COLUMN = 2, TEXT_COLUMN = 28 };

const char TN_TAGLINE[] =
    "write pytest suites for numerical Python code, and find wrong results in its libraries";

/* The line so far must reach `indent`. An indented line is an example, and is left whole. */
static void put_wrapped(struct tn_buf *out, const char *text, size_t indent)
{
    size_t column = indent;
    while (*text) {
        bool example = column == indent && *text == ' ';
        size_t len = strcspn(text, example ? "\n" : " \n");
        if (column > indent && column + 1 + len > WIDTH) {
            tn_buf_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        tn_buf_printf(out, "%s%.*s", column > indent ? " " : "", (int)len, text);
        column += len + (column > indent);
        text += len;
        text += strspn(text, " ");
        if (*text == '\n' && *++text) {
            tn_buf_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
    }
    tn_buf_putc(out, '\n');
}

static void put_entry(struct tn_buf *out, const char *term, const char *text)
{
    int room = TEXT_COLUMN - TERM_COLUMN;
    tn_buf_printf(out, "%*s%-*s", TERM_COLUMN, "", room, term);
    if ((int)strlen(term) + 2 > room)
        tn_buf_printf(out, "\n%*s", TEXT_COLUMN, "");
    put_wrapped(out, text, TEXT_COLUMN);
}

char *tn_sentence(const char *summary)
{
    return tn_format("%c%s%s", toupper((unsigned char)*summary), summary + 1,
                     tn_ends_with(summary, ".") ? "" : ".");
}

char *tn_option_synopsis(const struct tn_option *option)
{
    struct tn_buf synopsis = {0};
    if (option->letter)
        tn_buf_printf(&synopsis, "-%c, ", option->letter);
    tn_buf_printf(&synopsis, "--%s", option->name);
    if (option->type != TN_OPTION_FLAG)
        tn_buf_printf(&synopsis, " %s", option->value);
    return tn_buf_detach(&synopsis);
}

char *tn_option_explanation(const struct tn_option *option)
{
    const struct tn_key *key = option->setting ? tn_key_find(option->setting) : NULL;
    bool has_default = key && key->fallback && option->type != TN_OPTION_FLAG;
    if (has_default && !tn_ends_with(option->help, ")"))
        return tn_format("%s (%s)", option->help, key->fallback);
    return tn_strdup(option->help);
}

static void put_option(struct tn_buf *out, const struct tn_option *option)
{
    char *synopsis = tn_option_synopsis(option);
    char *explanation = tn_option_explanation(option);
    put_entry(out, synopsis, explanation);
    free(explanation);
    free(synopsis);
}

static bool put_commands(struct tn_buf *out, const char *words)
{
    const struct tn_cli_command *command;
    bool any = false;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++) {
        if (command->hidden || !tn_cli_in_group(command, words))
            continue;
        if (!any)
            tn_buf_puts(out, "\nCommands:\n");
        any = true;
        char *term = tn_format("%s %s", command->name, command->operands ? command->operands : "");
        put_entry(out, tn_trim(term), command->summary);
        free(term);
    }
    return any;
}

static void put_command(struct tn_buf *out, const struct tn_cli_command *command)
{
    tn_buf_printf(out, "Usage: tenon %s [OPTIONS]%s%s\n\n", command->name,
                  tn_is_empty(command->operands) ? "" : " ",
                  command->operands ? command->operands : "");
    char *summary = tn_sentence(command->summary);
    put_wrapped(out, summary, 0);
    free(summary);
    if (command->description) {
        tn_buf_putc(out, '\n');
        put_wrapped(out, command->description, 0);
    }
    const struct tn_option *option;
    for (size_t i = 0; (option = tn_cli_option_at(command, i)); i++) {
        if (i == 0)
            tn_buf_puts(out, "\nOptions:\n");
        put_option(out, option);
    }
}

bool tn_help_put(struct tn_buf *out, const char *words)
{
    const struct tn_cli_command *command = tn_cli_find(words);
    if (command) {
        put_command(out, command);
    } else if (*words) {
        tn_buf_printf(out, "Usage: tenon %s COMMAND [OPTIONS]\n", words);
    } else {
        tn_buf_puts(out, "Usage: tenon [COMMAND] [OPTIONS]\n\n");
        char *about = tn_format("Use tenon to %s. With no command it opens the workbench. "
                                "`tenon help COMMAND` and `man tenon` say more.",
                                TN_TAGLINE);
        put_wrapped(out, about, 0);
        free(about);
    }
    bool is_group = put_commands(out, words);
    tn_buf_puts(out, "\nOptions of every command:\n");
    for (const struct tn_option *option = tn_global_options; option->name; option++)
        put_option(out, option);
    return command || is_group;
}
