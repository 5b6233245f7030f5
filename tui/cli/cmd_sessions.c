/* tenon sessions, tenon report. */
#include "base/clock.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/cmd_run.h"
#include "cli/print.h"

#include <stdio.h>
#include <unistd.h>

static void name_session(struct tn_cli *cli)
{
    if (cli->operands.len)
        tn_json_set_str(cli->args, "session", cli->operands.items[0]);
}

static void add_time(struct tn_columns *table, double wall_time)
{
    struct tn_buf text = {0};
    tn_put_timestamp(&text, wall_time);
    tn_columns_add(table, "%s", tn_buf_str(&text));
    tn_buf_release(&text);
}

static void add_headings(struct tn_columns *table, const char *headings)
{
    tn_strvec_split(&table->cells, headings, " ");
    table->columns = table->cells.len;
}

static void show_list(const cJSON *result)
{
    static const char *const measures[] = {"lines", "branches"};
    struct tn_columns table = {0};
    if (!tn_json_first(tn_json_get(result, "sessions"))) {
        tn_print_status("no sessions yet; start one with `tenon run TARGET`");
        return;
    }
    add_headings(&table, "ID UPDATED STATUS TESTS LINES BRANCHES TARGET");
    TN_JSON_EACH (session, tn_json_get(result, "sessions")) {
        tn_columns_add(&table, "%s", tn_json_str(session, "session", ""));
        add_time(&table, tn_json_double(session, "updated", 0));
        tn_columns_add(&table, "%s", tn_json_str(session, "status", ""));
        tn_columns_add(&table, "%lld", (long long)tn_json_int(session, "passed", 0));
        for (size_t i = 0; i < TN_COUNT(measures); i++)
            tn_strvec_push_take(&table.cells, tn_cli_percent(tn_json_get(session, measures[i])));
        tn_columns_add(&table, "%s", tn_json_str(session, "target", ""));
    }
    tn_columns_print(&table);
}

static int list(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "sessions.list", show_list);
}

static void show_session(const cJSON *session)
{
    static const char *const fields[] = {"session",     "target",    "status", "generator",
                                         "containment", "test_file", "log"};
    for (size_t i = 0; i < TN_COUNT(fields); i++)
        tn_print("%-12s %s\n", fields[i], tn_json_str(session, fields[i], "-"));
    struct tn_columns stages = {0}, history = {0};
    add_headings(&stages, "STAGE STATE SECONDS RESULT");
    TN_JSON_EACH (stage, tn_json_get(session, "stages")) {
        tn_columns_add(&stages, "%s", tn_json_str(stage, "name", ""));
        tn_columns_add(&stages, "%s", tn_json_str(stage, "state", ""));
        tn_columns_add(&stages, "%.1f", tn_json_double(stage, "seconds", 0));
        tn_columns_add(&stages, "%s", tn_json_str(stage, "summary", ""));
    }
    tn_print("\n");
    tn_columns_print(&stages);
    add_headings(&history, "REVISION EPOCH STAGE BY MOVE REASON");
    TN_JSON_EACH (entry, tn_json_get(session, "history")) {
        tn_columns_add(&history, "%lld%s", (long long)tn_json_int(entry, "revision", 0),
                       tn_json_bool(entry, "superseded", false) ? " (old)" : "");
        tn_columns_add(&history, "%lld", (long long)tn_json_int(entry, "epoch", 0));
        tn_columns_add(&history, "%s", tn_json_str(entry, "stage", "-"));
        tn_columns_add(&history, "%s", tn_json_str(entry, "author", ""));
        tn_columns_add(&history, "%s", tn_json_str(entry, "action", ""));
        tn_columns_add(&history, "%s", tn_json_str(entry, "reason", ""));
    }
    tn_print("\n");
    tn_columns_print(&history);
}

static int show(struct tn_cli *cli)
{
    cJSON *session = NULL, *history = NULL;
    name_session(cli);
    int code = tn_cli_call(cli, "session.get", NULL, NULL, &session);
    if (code == TN_EXIT_DONE) {
        tn_json_set_str(cli->args, "session", tn_json_str(session, "session", ""));
        code = tn_cli_call(cli, "session.history", NULL, NULL, &history);
    }
    TN_JSON_EACH (part, history)
        tn_json_set_copy(session, part->string, part);
    if (code == TN_EXIT_DONE)
        (cli->json ? tn_print_json : show_session)(session);
    cJSON_Delete(session);
    cJSON_Delete(history);
    return code;
}

static void show_removed(const cJSON *result)
{
    int64_t count = tn_json_int(result, "removed", 0);
    tn_print("removed %lld session%s\n", (long long)count, tn_plural((size_t)count));
}

static int ask_to_clear_all(struct tn_cli *cli)
{
    cJSON *listed = NULL;
    int code = tn_cli_call(cli, "sessions.list", NULL, NULL, &listed);
    size_t count = (size_t)cJSON_GetArraySize(tn_json_get(listed, "sessions"));
    cJSON_Delete(listed);
    if (code != TN_EXIT_DONE || count == 0)
        return code;
    char answer[8] = "";
    if (!cli->json && isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        fprintf(stderr, "Remove %zu session%s, and any edits in there? [y/N] ", count,
                tn_plural(count));
        if (fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y'))
            return TN_EXIT_DONE;
    }
    return tn_print_usage_error("nothing was removed: give a session's ID, or --all for all %zu",
                                count);
}

static int clear(struct tn_cli *cli)
{
    bool all = tn_json_bool(cli->args, "all", false);
    if (all && cli->operands.len)
        return tn_print_usage_error("give a session's ID or --all, not both");
    int code = all || cli->operands.len ? TN_EXIT_DONE : ask_to_clear_all(cli);
    if (code != TN_EXIT_DONE)
        return code;
    name_session(cli);
    tn_json_set_bool(cli->args, "all", !cli->operands.len);
    return tn_cli_call_and_show(cli, "sessions.clear", show_removed);
}

static int report(struct tn_cli *cli)
{
    const char *out = tn_json_str(cli->args, "out", "-");
    cJSON *result = NULL;
    name_session(cli);
    if (!tn_json_get(cli->args, "format"))
        tn_json_set_str(cli->args, "format",
                        cli->json || tn_ends_with(out, ".json") ? "json"
                        : tn_ends_with(out, ".html")            ? "html"
                                                                : "md");
    int code = tn_cli_call(cli, "session.report", NULL, NULL, &result);
    struct tn_err err;
    const char *text = tn_json_str(result, "text", "");
    if (code == TN_EXIT_DONE && tn_equal(out, "-"))
        tn_print_file(text);
    else if (code == TN_EXIT_DONE && tn_output_write(out, text, strlen(text), &err) != TN_OK)
        code = tn_print_error(&err);
    cJSON_Delete(result);
    return code;
}

static const struct tn_option CLEAR_OPTIONS[] = {
    {"all", TN_OPTION_FLAG, NULL, "remove every run that is not running, and the edits in it"},
    {NULL},
};

static const struct tn_option REPORT_OPTIONS[] = {
    {"format", TN_OPTION_CHOICE, "md|html|json|junit|cobertura",
     "html is one self-contained page (default: by --out, else md)"},
    {"out", TN_OPTION_PATH, "FILE", "write it there instead of to stdout"},
    {NULL},
};

extern const struct tn_cli_command tn_sessions_cli[];
const struct tn_cli_command tn_sessions_cli[] = {
    {.name = "sessions list", .summary = "list the workspace's runs, newest first", .run = list},
    {.name = "sessions show",
     .operands = "[ID]",
     .max_operands = 1,
     .summary = "show a run's stages and decisions",
     .description = "An ID may be cut short. Without one, the latest run.",
     .run = show},
    {.name = "sessions clear",
     .operands = "[ID]",
     .max_operands = 1,
     .summary = "remove one run, or all that are not running",
     .description = "With no ID and no --all, it asks first on a terminal, and removes nothing "
                    "elsewhere. Delivered test files stay.",
     .options = {CLEAR_OPTIONS},
     .run = clear},
    {.name = "report",
     .operands = "[ID]",
     .max_operands = 1,
     .summary = "print a run's report",
     .options = {REPORT_OPTIONS},
     .run = report},
    {NULL},
};
