/* tenon compare. */
#include "base/path.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/cmd_run.h"
#include "cli/print.h"
#include "workbench.h"

enum { MOST_HUNK_LINES = 24, MOST_PLACES = 6 };

// clang-format off
static const struct tn_option OPTIONS[] = {
    {"against", TN_OPTION_TEXT, "REF", "the git revision to compare the working tree with (HEAD)"},
    {"reference", TN_OPTION_FLAG, NULL, "compare two callables instead: the truth, then its rewrite"},
    {"seconds", TN_OPTION_NUMBER, "N", "the budget for the whole (30)", "compare.seconds"},
    {"max-calls", TN_OPTION_INT, "N", "a budget in calls: with --seed, the same answer every time", "run.max_calls"},
    {"seed", TN_OPTION_INT, "N", "the seed of the search", "run.seed"},
    {"baseline", TN_OPTION_PATH, "FILE", "accept the changes that this file lists", "run.baseline"},
    {"add-test", TN_OPTION_TEXT, "ID", "only write a regression test for that change's old behaviour"},
    {"junit", TN_OPTION_PATH, "FILE", "write a test for each callable as JUnit XML"},
    {"sarif", TN_OPTION_PATH, "FILE", "write the changes, at their lines, as SARIF"},
    {"markdown", TN_OPTION_PATH, "FILE", "write a comment for a pull request"},
    {"headless", TN_OPTION_FLAG, NULL, "plain lines instead of the workbench"},
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {NULL},
};
// clang-format on

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static void show_field(const char *label, const char *text)
{
    char *lines = tn_replace(text, "\n", "\n             ");
    if (*lines)
        tn_print("  %-10s %s\n", label, lines);
    free(lines);
}

static void show_path(const char *label, const char *path)
{
    char *here = tn_path_absolute(".");
    show_field(label, tn_path_relative(path, here));
    free(here);
}

static void show_hunks(const cJSON *row)
{
    size_t count = 0;
    TN_JSON_EACH (hunk, tn_json_get(row, "hunks")) {
        if (count < MOST_HUNK_LINES)
            tn_print("  %s\n", field(hunk, "file"));
        TN_JSON_EACH (line, tn_json_get(hunk, "lines"))
            if (count++ < MOST_HUNK_LINES)
                tn_print("  %6lld %s %s\n", (long long)tn_json_int(line, "number", 0),
                         field(line, "mark"), field(line, "text"));
    }
    if (count > MOST_HUNK_LINES)
        tn_print("         and %zu more lines\n", count - MOST_HUNK_LINES);
}

static void show_change(const cJSON *row)
{
    bool reference = tn_json_get(row, "reference") != NULL;
    tn_print("%-9s  %s: %s  [%s]\n", field(row, "verdict"), field(row, "api"), field(row, "claim"),
             field(row, "id"));
    if (tn_equal(field(row, "verdict"), "removed"))
        return;
    show_field("input", field(row, "input"));
    show_field(reference ? "reference" : "old", field(row, "old"));
    show_field(reference ? "rewrite" : "new", field(row, "new"));
    show_field("accuracy", field(row, "note"));
    show_path("repro", field(row, "repro"));
    show_hunks(row);
    tn_print("\n");
}

static void show_row(const cJSON *row)
{
    const cJSON *lines = tn_json_get(row, "changed_lines");
    int64_t cases = tn_json_int(row, "cases", 0), total = tn_json_int(lines, "total", 0);
    bool accepted = tn_json_bool(row, "accepted", false);
    if (tn_json_str(row, "repro", NULL) && !accepted) {
        show_change(row);
        return;
    }
    tn_print("%-9s  %s", accepted ? "intended" : field(row, "verdict"), field(row, "api"));
    if (cases && !accepted)
        tn_print(": %lld case%s", (long long)cases, tn_plural((size_t)cases));
    if (cases && total && !accepted)
        tn_print(", %lld of %lld changed line%s reached",
                 (long long)tn_json_int(lines, "reached", 0), (long long)total,
                 tn_plural((size_t)total));
    tn_print("\n");
    if (accepted)
        return;
    show_field("why", field(row, "note"));
    size_t count = 0;
    TN_JSON_EACH (place, tn_json_get(row, "unreached"))
        if (cases && cJSON_IsString(place) && count++ < MOST_PLACES)
            show_field(count == 1 ? "missed" : "", place->valuestring);
    if (count > MOST_PLACES)
        tn_print("             and %zu more\n", count - MOST_PLACES);
}

static bool show_event(struct tn_cli *cli, const cJSON *event, void *context)
{
    const char *type = field(event, "type");
    (void)context;
    if (tn_equal(type, "compare.row")) {
        tn_print_progress_end();
        (cli->json ? tn_print_json : show_row)(tn_json_get(event, "row"));
    }
    return tn_equal(type, "progress") && tn_equal(field(event, "task"), "search");
}

static void show_summary(const cJSON *result)
{
    static const char *const verdicts[] = {"changed",  "removed", "intended", "unreached",
                                           "unstable", "same",    "new"};
    const cJSON *files = tn_json_get(result, "files");
    struct tn_strvec parts = {0};
    for (size_t i = 0; i < TN_COUNT(verdicts); i++) {
        size_t count = 0;
        TN_JSON_EACH (row, tn_json_get(result, "rows"))
            count +=
                tn_equal(tn_json_bool(row, "accepted", false) ? "intended" : field(row, "verdict"),
                         verdicts[i]);
        if (count)
            tn_strvec_pushf(&parts, "%zu %s", count, verdicts[i]);
    }
    char *counts = tn_strvec_join(&parts, ", ");
    if (parts.len)
        tn_print_status("%s, in %.1f s", counts, tn_json_double(result, "seconds", 0));
    else if (tn_json_first(files))
        tn_print_status(
            "the edit to %d source%s changes no statement that a public callable%s runs",
            cJSON_GetArraySize(files), tn_plural((size_t)cJSON_GetArraySize(files)),
            tn_json_bool(result, "limited", false) ? " of the targets" : "");
    else
        tn_print_status("no Python source differs from %s", field(result, "against"));
    free(counts);
    tn_strvec_release(&parts);
}

static void show_test(const cJSON *result)
{
    char *here = tn_path_absolute(".");
    tn_print("wrote %s\n", tn_path_relative(field(result, "test_file"), here));
    free(here);
}

static int compare(struct tn_cli *cli)
{
    cJSON *result = NULL;
    if (tn_json_get(cli->args, "add_test")) {
        tn_json_set_str(cli->args, "id", field(cli->args, "add_test"));
        return tn_cli_call_and_show(cli, "compare.add_test", show_test);
    }
    tn_json_set_strings(cli->args, "targets", &cli->operands);
    for (size_t i = 0; i < cli->operands.len && !cli->near; i++)
        cli->near = tn_cli_path_in(cli->operands.items[i]);
    bool workbench =
        !cli->json && !tn_json_bool(cli->args, "headless", false) && tn_have_terminal();
    int code = workbench ? tn_workbench_open(cli, "compare", "compare", &result)
                         : tn_cli_call(cli, "compare", show_event, NULL, &result);
    if (!workbench && code == TN_EXIT_DONE) {
        tn_json_set_bool(result, "limited", cli->operands.len > 0);
        show_summary(result);
        code = (int)tn_json_int(result, "exit_code", TN_EXIT_DONE);
    }
    cJSON_Delete(result);
    return code;
}

extern const struct tn_cli_command tn_compare_cli[];
const struct tn_cli_command tn_compare_cli[] = {
    {.name = "compare",
     .operands = "[TARGET...]",
     .max_operands = TN_ANY_OPERANDS,
     .summary = "show what an edit has changed, or whether a rewrite equals its reference",
     .description =
         "Calls the working tree and a git revision with the same inputs, aimed at the lines that "
         "differ. Without a TARGET (a file, a folder, a module, or a function or class in one) it "
         "takes every public callable that the edit can reach. With --reference, the two TARGETs "
         "are "
         "any two functions or classes. Exits with 1 if anything changed or was removed, and is "
         "not "
         "accepted. With --json, one callable a line.",
     .options = {OPTIONS},
     .run = compare},
    {NULL},
};
