#include "cli/command.h"

#define TN_AREA(name) extern const struct tn_cli_command name[];
#include "cli/areas.def"
#undef TN_AREA

static const struct tn_cli_command *const AREAS[] = {
#define TN_AREA(name) name,
#include "cli/areas.def"
#undef TN_AREA
};

const struct tn_option tn_global_options[] = {
    {"workspace", TN_OPTION_PATH, "DIR", "where sessions and findings are kept", "workspace"},
    {"python", TN_OPTION_PATH, "PATH", "the interpreter that runs the code under test", "python"},
    {"lib-python", TN_OPTION_TEXT, "NAME=PATH", "the interpreter for one library; repeatable",
     "libraries.*"},
    {"set", TN_OPTION_TEXT, "KEY=VALUE", "any setting, for this command alone; repeatable"},
    {"no-sandbox", TN_OPTION_FLAG, NULL, "run code under test with no containment", "sandbox.level",
     "none"},
    {"ascii", TN_OPTION_FLAG, NULL, "draw the workbench with ASCII alone", "ui.ascii"},
    {"json", TN_OPTION_FLAG, NULL, "strict JSON on stdout, progress on stderr"},
    {"help", TN_OPTION_FLAG, NULL, "describe the command", .letter = 'h'},
    {"version", TN_OPTION_FLAG, NULL, "print the version"},
    {NULL},
};

const struct tn_cli_command *tn_cli_command_at(size_t index)
{
    for (size_t area = 0; area < TN_COUNT(AREAS); area++)
        for (const struct tn_cli_command *command = AREAS[area]; command->name; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

const struct tn_option *tn_cli_option_at(const struct tn_cli_command *command, size_t index)
{
    for (size_t table = 0; command && table < TN_MAX_OPTION_TABLES; table++)
        for (const struct tn_option *option = command->options[table]; option && option->name;
             option++)
            if (index-- == 0)
                return option;
    return NULL;
}
