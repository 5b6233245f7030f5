/* `tenon env`, `tenon slurm` and `tenon doctor`. */
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"

#include <curses.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#undef columns /* term.h takes many plain words for itself */

enum { LEAST_COLUMNS = 80, LEAST_ROWS = 24, NAME_WIDTH = 10, STATUS_WIDTH = 8 };

static void show_created(const cJSON *result)
{
    TN_JSON_EACH (entry, tn_json_get(result, "environments"))
        tn_print("%s is ready: %s\n", tn_json_str(entry, "name", ""),
                 tn_json_str(entry, "python", ""));
}

static int create_environments(struct tn_cli *cli)
{
    tn_json_set_strings(cli->args, "names", &cli->operands);
    return tn_cli_call_and_show(cli, "env.create", show_created);
}

static void show_environments(const cJSON *result)
{
    struct tn_columns table = {.columns = 3};
    tn_strvec_push_all(&table.cells, "NAME", "PYTHON", "HOLDS", NULL);
    TN_JSON_EACH (entry, tn_json_get(result, "environments")) {
        struct tn_buf holds = {0};
        TN_JSON_EACH (package, tn_json_get(entry, "packages"))
            tn_buf_printf(&holds, "%s%s %s", holds.len ? ", " : "", package->string,
                          package->valuestring);
        bool is_made = tn_json_str(entry, "python", NULL) != NULL;
        tn_columns_add(&table, "%s", tn_json_str(entry, "name", ""));
        tn_columns_add(&table, "%s", is_made ? tn_json_str(entry, "version", "?") : "not made");
        tn_columns_add(&table, "%s", holds.len ? holds.data : tn_json_str(entry, "about", ""));
        tn_buf_release(&holds);
    }
    tn_columns_print(&table);
    tn_print("\nThey live in %s. `tenon env create NAME` makes one.\n",
             tn_json_str(result, "folder", ""));
}

static int list_environments(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "env.list", show_environments);
}

static void show_arrays(const cJSON *result)
{
    static const char *const counts[] = {"tasks", "finished", "queued"};
    if (!tn_json_first(tn_json_get(result, "arrays"))) {
        tn_print("This workspace has nothing on Slurm.\n");
        return;
    }
    struct tn_columns table = {.columns = 5};
    tn_strvec_push_all(&table.cells, "WORK", "TASKS", "FINISHED", "QUEUED", "FOLDER", NULL);
    TN_JSON_EACH (entry, tn_json_get(result, "arrays")) {
        tn_columns_add(&table, "%s", tn_json_str(entry, "name", ""));
        for (size_t i = 0; i < TN_COUNT(counts); i++)
            tn_columns_add(&table, "%d", (int)tn_json_int(entry, counts[i], 0));
        tn_columns_add(&table, "%s", tn_json_str(entry, "folder", ""));
    }
    tn_columns_print(&table);
}

static int list_arrays(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "slurm.list", show_arrays);
}

static void show_cancelled(const cJSON *result)
{
    size_t count = (size_t)tn_json_int(result, "cancelled", 0);
    tn_print("Cancelled %zu task%s.\n", count, tn_plural(count));
}

static int cancel_arrays(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "slurm.cancel", show_cancelled);
}

/* The terminal is the front end's to judge. Returns the remedy, or NULL if all is well. */
static const char *describe_terminal(struct tn_buf *detail)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        tn_buf_puts(detail, "none, so commands print plain lines");
        return NULL;
    }
    int found;
    if (setupterm(NULL, STDOUT_FILENO, &found) != OK || !tigetstr("cup")) {
        tn_buf_printf(detail, "TERM=%s cannot show the workbench",
                      getenv("TERM") ? getenv("TERM") : "");
        return "set TERM to one that this machine knows, such as xterm-256color";
    }
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const char *charset = nl_langinfo(CODESET);
    tn_buf_printf(detail, "%s, %dx%d, %d colours, %s", getenv("TERM"), size.ws_col, size.ws_row,
                  TN_MAX(tigetnum("colors"), 0), charset);
    if (size.ws_col < LEAST_COLUMNS || size.ws_row < LEAST_ROWS)
        return "make the window at least 80x24";
    return tn_equal(charset, "UTF-8") ? NULL : "set LANG=C.UTF-8, or the workbench draws in ASCII";
}

static void check_terminal(cJSON *check)
{
    struct tn_buf detail = {0};
    const char *remedy = describe_terminal(&detail);
    tn_json_set_str(check, "name", "terminal");
    tn_json_set_str(check, "status", remedy ? "warning" : "ok");
    tn_json_set_str(check, "detail", detail.data);
    tn_json_set_str(check, "remedy", remedy);
    tn_buf_release(&detail);
}

static void show_check(const cJSON *check)
{
    tn_print("%-*s%-*s%s\n", STATUS_WIDTH, tn_json_str(check, "status", ""), NAME_WIDTH,
             tn_json_str(check, "name", ""), tn_json_str(check, "detail", ""));
    if (tn_json_str(check, "remedy", NULL))
        tn_print("%*s%s\n", STATUS_WIDTH + NAME_WIDTH, "", tn_json_str(check, "remedy", ""));
}

static int doctor(struct tn_cli *cli)
{
    cJSON *result;
    int code = tn_cli_call(cli, "doctor", NULL, NULL, &result);
    if (code == TN_EXIT_DONE) {
        cJSON *checks = tn_json_get(result, "checks");
        check_terminal(tn_json_push_object(checks));
        TN_JSON_EACH (check, checks) {
            if (tn_equal(tn_json_str(check, "status", NULL), "failed"))
                code = TN_EXIT_ENVIRONMENT;
            if (!cli->json)
                show_check(check);
        }
        tn_json_set_bool(result, "ok", code == TN_EXIT_DONE);
        if (cli->json)
            tn_print_json(result);
    }
    cJSON_Delete(result);
    return code;
}

static const struct tn_option CREATE_OPTIONS[] = {
    {"installer", TN_OPTION_CHOICE, "uv|conda|pip",
     "what to make it with; by default the first that is there"},
    {NULL},
};

const struct tn_cli_command tn_machine_cli[] = {
    {.name = "env create",
     .operands = "NAME...",
     .min_operands = 1,
     .max_operands = TN_ANY_OPERANDS,
     .summary = "make a Python environment for a library",
     .description = "It has pytest and coverage too, and is kept for later runs. One that is "
                    "there already is left as it is. `tenon env list` shows the names.",
     .options = {CREATE_OPTIONS},
     .run = create_environments},
    {.name = "env list",
     .summary = "show the environments that tenon has or can make",
     .run = list_environments},
    {.name = "slurm list", .summary = "show this workspace's job arrays", .run = list_arrays},
    {.name = "slurm cancel",
     .summary = "cancel this workspace's Slurm jobs",
     .description = "Finished results are kept. The command that submitted the jobs goes on from "
                    "them when it is run again.",
     .run = cancel_arrays},
    {.name = "doctor",
     .summary = "check the set-up, and say how to mend it",
     .description = "Checks the project, workspace, sandbox, interpreter, packages, model and "
                    "terminal. If a model is named, it is asked one short question. Exits with 3 "
                    "if a check fails.",
     .run = doctor},
    {NULL},
};
