#include "cli/print.h"
#include "workbench.h"

static int open_home(struct tn_cli *cli)
{
    if (!tn_have_terminal())
        return tn_print_usage_error("the workbench needs a terminal; try `tenon sessions list`");
    return tn_workbench_open(cli, "home", NULL, NULL);
}

extern const struct tn_cli_command tn_home_cli[];
const struct tn_cli_command tn_home_cli[] = {
    {.name = "home", .summary = "Open the workbench.", .hidden = true, .run = open_home},
    {NULL},
};
