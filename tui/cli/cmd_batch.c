/* `tenon batch`, and the task that it gives to Slurm. */
#include "base/fs.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/batch_table.h"
#include "cli/call.h"
#include "cli/cmd_run.h"
#include "cli/print.h"
#include "workbench.h"

#include <stdio.h>

enum { MAX_LIST_BYTES = 16 << 20 };

static bool show_event(struct tn_cli *cli, const cJSON *event, void *context)
{
    (void)cli;
    (void)context;
    const cJSON *row = tn_json_get(event, "row");
    if (row && tn_json_get(event, "done")) {
        struct tn_buf outcome = {0};
        tn_batch_row_put(row, &outcome);
        tn_print_progress_end();
        tn_print_status("[%jd/%jd] %s: %s", (intmax_t)tn_json_int(event, "done", 0),
                        (intmax_t)tn_json_int(event, "total", 0), tn_json_str(row, "target", ""),
                        outcome.data);
        tn_buf_release(&outcome);
    }
    return false;
}

static const char *format_of_file(const char *path)
{
    static const char *const formats[] = {"csv", "json", "html"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < TN_COUNT(formats); i++)
        if (tn_equal_fold(dot + 1, formats[i]))
            return formats[i];
    return NULL;
}

static char *render(const cJSON *result, const char *format)
{
    struct tn_buf text = {0};
    if (tn_equal(format, "csv"))
        tn_batch_table_csv(result, &text);
    else if (tn_equal(format, "html"))
        tn_batch_table_html(result, &text);
    else
        tn_json_put_pretty(&text, result);
    return tn_buf_detach(&text);
}

static int show_result(const struct tn_cli *cli, const cJSON *result, int code)
{
    const char *format = tn_json_str(cli->args, "format", "table");
    const char *report = tn_json_str(cli->args, "report", NULL);
    if (cli->json || tn_equal(format, "json")) {
        tn_print_json(result);
    } else if (!tn_equal(format, "table")) {
        char *text = render(result, format);
        tn_print_file(text);
        free(text);
    } else if (code != TN_EXIT_USAGE && code != TN_EXIT_ENVIRONMENT) {
        tn_batch_table_print(result);
    }
    if (code == TN_EXIT_DONE)
        code = (int)tn_json_int(result, "exit_code", TN_EXIT_DONE);
    if (report) {
        char *text = render(result, format_of_file(report));
        struct tn_err err;
        if (tn_output_write(report, text, strlen(text), &err) != TN_OK)
            code = tn_print_error(&err);
        free(text);
    }
    return code;
}

static int start(struct tn_cli *cli, bool workbench)
{
    cJSON *result = NULL;
    int code = workbench ? tn_workbench_open(cli, "batch", "batch", &result)
                         : tn_cli_call(cli, "batch", show_event, NULL, &result);
    if (tn_json_get(result, "batch"))
        code = show_result(cli, result, code);
    cJSON_Delete(result);
    return code;
}

/* The engine does not share standard input, which a pipe given by its path may be. */
static tn_rc take_sources(struct tn_cli *cli, struct tn_err *err)
{
    cJSON *sources = tn_json_set_array(cli->args, "sources");
    TN_EACH (char *const, operand, &cli->operands) {
        bool is_pipe = tn_starts_with(*operand, "/dev/") || tn_starts_with(*operand, "/proc/");
        if (!tn_equal(*operand, "-") && !is_pipe) {
            tn_json_push_str(sources, *operand);
            continue;
        }
        FILE *from = is_pipe ? fopen(*operand, "re") : stdin;
        if (!from)
            return tn_fail_errno(err, TN_EINPUT, "cannot read %s", *operand);
        struct tn_buf text = {0};
        tn_buf_printf(&text, "%s", tn_json_str(cli->args, "list", ""));
        for (int c; text.len <= MAX_LIST_BYTES && (c = getc(from)) != EOF;)
            tn_buf_putc(&text, (char)(c ? c : '\n'));
        if (is_pipe)
            fclose(from);
        bool fits = text.len <= MAX_LIST_BYTES;
        tn_json_set_strf(cli->args, "list", "%s\n", tn_buf_str(&text));
        tn_buf_release(&text);
        if (!fits)
            return tn_fail(err, TN_ELIMIT, "the list is longer than %d MiB", MAX_LIST_BYTES >> 20);
    }
    return TN_OK;
}

/* An earlier report can serve as a list. */
static bool is_a_source(const struct tn_cli *cli, const char *path)
{
    char *real = tn_path_real(path);
    bool found = false;
    TN_EACH (char *const, operand, &cli->operands) {
        char *source = tn_path_real(*operand);
        found |= tn_equal(source, real);
        free(source);
    }
    free(real);
    return found;
}

static int batch(struct tn_cli *cli)
{
    const char *report = tn_json_str(cli->args, "report", NULL);
    bool resumes = tn_json_bool(cli->args, "resume", false);
    if (cli->operands.len == 0 && !resumes && !tn_json_get(cli->args, "changed"))
        return tn_print_usage_error("give a list of targets, a folder, a package, --changed REF "
                                    "or --resume");
    if (resumes && tn_json_bool(cli->args, "restart", false))
        return tn_print_usage_error("give --resume or --restart, not both");
    if (tn_json_int(cli->args, "jobs", 1) == 0)
        return tn_print_usage_error("--jobs must be at least 1");
    if (tn_equal(tn_json_str(cli->settings, "run.mode", NULL), "interactive"))
        return tn_print_usage_error("a batch does not wait at checkpoints; leave out --mode");
    if (report && !format_of_file(report))
        return tn_print_usage_error("--report takes a file that ends with .csv, .json or .html");
    if (report && is_a_source(cli, report))
        return tn_print_usage_error("--report would replace the list; name another file");
    struct tn_err err;
    if (tn_output_check(report, &err) != TN_OK || take_sources(cli, &err) != TN_OK)
        return tn_print_error(&err);

    /* A list may lie anywhere; a folder or a module says where the project is. */
    const char *first = cli->operands.len ? cli->operands.items[0] : "";
    if (tn_fs_is_dir(first) || (tn_ends_with(first, ".py") && tn_fs_exists(first)))
        tn_set_string(&cli->near, first);
    bool wants_lines =
        cli->json || tn_json_get(cli->args, "headless") || tn_json_get(cli->args, "format");
    return start(cli, !wants_lines && tn_have_terminal());
}

static int batch_task(struct tn_cli *cli)
{
    const char *text = cli->operands.items[0];
    cJSON *plan;
    struct tn_err err;
    if (tn_json_parse(text, strlen(text), &plan, &err) != TN_OK)
        return tn_print_error(&err);
    TN_JSON_EACH (field, cJSON_IsObject(plan) ? plan : NULL)
        tn_json_set_copy(cli->args, field->string, field);
    cJSON_Delete(plan);
    tn_json_set_int(cli->args, "jobs", 1);
    cli->json = true;
    return start(cli, false);
}

// clang-format off
static const struct tn_option BATCH_OPTIONS[] = {
    {"jobs", TN_OPTION_INT, "N", "targets at a time (default: one a core; on Slurm, no limit)", .letter = 'j'},
    {"on", TN_OPTION_CHOICE, "local|slurm", "where the targets run (local)"},
    {"changed", TN_OPTION_TEXT, "REF", "only the modules that differ from a git revision"},
    {"resume", TN_OPTION_FLAG, NULL, "go on with the latest batch, and try its errors again"},
    {"restart", TN_OPTION_FLAG, NULL, "begin anew, even if this batch was cut short"},
    {"format", TN_OPTION_CHOICE, "table|csv|json|html", "how the table is printed (table)"},
    {"report", TN_OPTION_PATH, "FILE", "also write the table to a .csv, .json or .html file"},
    {"out", TN_OPTION_PATH, "DIR", "the folder for the suites (default: tests)"},
    {"junit", TN_OPTION_PATH, "DIR", "write each target's results there as JUnit XML"},
    {"cobertura", TN_OPTION_PATH, "DIR", "write each target's coverage there as Cobertura XML"},
    {NULL},
};
// clang-format on

const struct tn_cli_command tn_batch_cli[] = {
    {.name = "batch",
     .operands = "[SOURCE...]",
     .max_operands = TN_ANY_OPERANDS,
     .summary = "write suites for many targets, here or on Slurm",
     .description = "A SOURCE is a file with one target a line (- for stdin), a folder, a "
                    "package's dotted name, or a target. One target's failure does not stop the "
                    "others. If a batch is cut short, the same command goes on with it.",
     .options = {BATCH_OPTIONS, tn_run_options},
     .run = batch},
    {.name = "batch-task",
     .operands = "PLAN",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "run part of a batch on a cluster's node",
     .hidden = true,
     .run = batch_task},
    {NULL},
};
