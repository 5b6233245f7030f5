/* tenon check, tenon laws. */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/cmd_run.h"
#include "cli/print.h"
#include "workbench.h"

enum { MOST_UNCHECKED_SHOWN = 12 };

// clang-format off
static const struct tn_option OPTIONS[] = {
    {"seconds", TN_OPTION_NUMBER, "N", "the budget for each module (10)", "check.seconds"},
    {"max-calls", TN_OPTION_INT, "N", "a budget in calls: with --seed, the same findings every time", "run.max_calls"},
    {"seed", TN_OPTION_INT, "N", "the seed of the search", "run.seed"},
    {"law", TN_OPTION_TEXT, "REGEX", "only the laws whose name or family matches"},
    {"changed", TN_OPTION_TEXT, "REF", "only the files that differ from a git revision"},
    {"baseline", TN_OPTION_PATH, "FILE", "accept the findings that this file lists", "run.baseline"},
    {"requirements", TN_OPTION_PATH, "FILE", "a requirements.md whose clauses are laws and limits too", "check.requirements"},
    {"table", TN_OPTION_FLAG, NULL, "also give each callable's laws: held, broken, or why not tried"},
    {"junit", TN_OPTION_PATH, "FILE", "write a test for each callable and law as JUnit XML"},
    {"sarif", TN_OPTION_PATH, "FILE", "write the findings, with their source lines, as SARIF"},
    {"headless", TN_OPTION_FLAG, NULL, "plain lines instead of the workbench"},
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {NULL},
};
// clang-format on

struct target_place {
    int64_t index;
    int64_t total;
};

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static void show_finding(const cJSON *finding)
{
    static const char *const keys[] = {"input", "got", "expected", "doubt"};
    char *here = tn_path_absolute(".");
    tn_print("%-9s %s  %s: %s\n", field(finding, "verdict"), field(finding, "id"),
             field(finding, "api"), field(finding, "claim"));
    for (size_t i = 0; i < TN_COUNT(keys); i++) {
        char *lines = tn_replace(field(finding, keys[i]), "\n", "\n            ");
        if (*lines)
            tn_print("  %-9s %s\n", keys[i], lines);
        free(lines);
    }
    tn_print("  law       %s%s%s\n", field(finding, "law"),
             *field(finding, "promised_by") ? ", promised by " : "", field(finding, "promised_by"));
    if (*field(finding, "promise"))
        tn_print("  promise   %s\n", field(finding, "promise"));
    tn_print("  repro     %s\n\n", tn_path_relative(field(finding, "repro"), here));
    free(here);
}

static void show_table(const struct tn_cli *cli, const cJSON *module)
{
    TN_JSON_EACH (row, tn_json_get(module, "callables")) {
        const char *why = tn_json_str(row, "unchecked", tn_json_str(row, "left_out", NULL));
        if (cli->json) {
            cJSON *line = cJSON_Duplicate(row, true);
            tn_json_set_str(line, "module", field(module, "module"));
            tn_print_json(line);
            cJSON_Delete(line);
            continue;
        }
        tn_print("%s.%s%s%s\n", field(module, "module"), field(row, "name"), why ? ": " : "",
                 why ? why : "");
        TN_JSON_EACH (cell, tn_json_get(row, "laws")) {
            int64_t held = tn_json_int(cell, "held", 0);
            tn_print("  %-24s %-9s ", field(cell, "law"), field(cell, "state"));
            if (tn_equal(field(cell, "state"), "held"))
                tn_print("on %lld case%s\n", (long long)held, tn_plural((size_t)held));
            else
                tn_print("%s\n", tn_json_str(cell, "finding", field(cell, "reason")));
        }
    }
}

static bool show_event(struct tn_cli *cli, const cJSON *event, void *context)
{
    struct target_place *place = context;
    const char *type = field(event, "type");
    if (tn_equal(type, "check.target")) {
        *place =
            (struct target_place){tn_json_int(event, "index", 0), tn_json_int(event, "total", 0)};
        tn_print_progress_end();
        if (place->total > 1)
            tn_print_status("[%lld/%lld] %s", (long long)place->index + 1, (long long)place->total,
                            field(event, "target"));
    } else if (tn_equal(type, "check.finding")) {
        const cJSON *finding = tn_json_get(event, "finding");
        tn_print_progress_end();
        if (cli->json && !tn_equal(field(finding, "mark"), "dismissed"))
            tn_print_json(finding);
        else if (!tn_json_bool(finding, "accepted", false))
            show_finding(finding);
    } else if (tn_equal(type, "check.module") && tn_json_bool(event, "done", false) &&
               tn_json_bool(cli->args, "table", false)) {
        tn_print_progress_end();
        show_table(cli, event);
    }
    return tn_equal(type, "progress") && tn_equal(field(event, "task"), "search");
}

struct totals {
    size_t modules, callables, unchecked, held, untried;
    int64_t cases;
    struct tn_strvec lines; /* about what was not checked */
};

static void count_module(const cJSON *module, struct totals *totals)
{
    if (tn_json_get(module, "error"))
        tn_strvec_pushf(&totals->lines, "not checked  %s: %s", field(module, "target"),
                        field(module, "error"));
    else
        totals->modules++;
    TN_JSON_EACH (row, tn_json_get(module, "callables")) {
        totals->callables += tn_json_int(row, "cases", 0) > 0;
        if (tn_json_get(row, "unchecked") && totals->unchecked++ < MOST_UNCHECKED_SHOWN)
            tn_strvec_pushf(&totals->lines, "not checked  %s.%s: %s", field(module, "module"),
                            field(row, "name"), field(row, "unchecked"));
        TN_JSON_EACH (cell, tn_json_get(row, "laws")) {
            bool held = tn_equal(field(cell, "state"), "held");
            totals->held += held;
            totals->untried += tn_equal(field(cell, "state"), "untried");
            totals->cases += held ? tn_json_int(cell, "held", 0) : 0;
        }
    }
}

static void put_verdicts(struct tn_buf *out, const cJSON *findings)
{
    static const char *const verdicts[] = {"crash", "defect", "question"};
    size_t counts[TN_COUNT(verdicts)] = {0}, accepted = 0;
    TN_JSON_EACH (finding, findings)
        for (size_t i = 0; i < TN_COUNT(verdicts); i++)
            if (tn_equal(field(finding, "verdict"), verdicts[i]))
                ++*(tn_json_bool(finding, "accepted", false) ? &accepted : &counts[i]);
    if (counts[0])
        tn_buf_printf(out, "%zu crash%s, ", counts[0], counts[0] == 1 ? "" : "es");
    tn_buf_printf(out, "%zu defect%s, %zu question%s", counts[1], tn_plural(counts[1]), counts[2],
                  tn_plural(counts[2]));
    if (accepted)
        tn_buf_printf(out, ", %zu accepted", accepted);
}

/* Under --json, stdout has the findings alone. */
static void show_summary(const struct tn_cli *cli, const cJSON *result)
{
    struct totals totals = {0};
    struct tn_buf line = {0};
    TN_JSON_EACH (module, tn_json_get(result, "modules"))
        count_module(module, &totals);
    if (totals.unchecked > MOST_UNCHECKED_SHOWN)
        tn_strvec_pushf(&totals.lines, "not checked  and %zu more callables",
                        totals.unchecked - MOST_UNCHECKED_SHOWN);
    put_verdicts(&line, tn_json_get(result, "findings"));
    tn_strvec_pushf(&totals.lines, "%s in %zu callable%s of %zu module%s", line.data,
                    totals.callables, tn_plural(totals.callables), totals.modules,
                    tn_plural(totals.modules));
    tn_strvec_pushf(&totals.lines,
                    "%zu check%s of a law held, on %lld cases; %zu could not be tried%s",
                    totals.held, tn_plural(totals.held), (long long)totals.cases, totals.untried,
                    tn_json_bool(cli->args, "table", false) ? "" : " (--table lists them)");
    TN_EACH (char *, text, &totals.lines) {
        if (cli->json)
            tn_print_status("%s", *text);
        else
            tn_print("%s\n", *text);
    }
    tn_strvec_release(&totals.lines);
    tn_buf_release(&line);
}

static int check(struct tn_cli *cli)
{
    struct target_place place = {0};
    cJSON *result = NULL;
    if (!cli->operands.len && !tn_json_get(cli->args, "changed"))
        return tn_print_usage_error("name a target: tenon check path/to/file.py, a folder, or a "
                                    "module or package");
    tn_json_set_strings(cli->args, "sources", &cli->operands);
    if (cli->operands.len) {
        free(cli->near);
        cli->near = tn_cli_path_in(cli->operands.items[0]);
    }
    bool workbench =
        !cli->json && !tn_json_bool(cli->args, "headless", false) && tn_have_terminal();
    int code = workbench ? tn_workbench_open(cli, "check", "check", &result)
                         : tn_cli_call(cli, "check", show_event, &place, &result);
    if (code <= TN_EXIT_UNMET && tn_json_get(result, "modules"))
        show_summary(cli, result);
    if (code == TN_EXIT_DONE)
        code = (int)tn_json_int(result, "exit_code", TN_EXIT_DONE);
    cJSON_Delete(result);
    return code;
}

static void show_laws(const cJSON *result)
{
    struct tn_columns table = {.columns = 3};
    tn_columns_add(&table, "FAMILY");
    tn_columns_add(&table, "LAW");
    tn_columns_add(&table, "SAYS");
    TN_JSON_EACH (law, tn_json_get(result, "laws")) {
        tn_columns_add(&table, "%s", field(law, "family"));
        tn_columns_add(&table, "%s", field(law, "name"));
        tn_columns_add(&table, "%s", field(law, "about"));
    }
    tn_columns_print(&table);
}

static int list_laws(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "laws", show_laws);
}

extern const struct tn_cli_command tn_check_cli[];
const struct tn_cli_command tn_check_cli[] = {
    {.name = "check",
     .operands = "TARGET...",
     .max_operands = TN_ANY_OPERANDS,
     .summary = "find bugs in Python code, by laws that it must keep",
     .description =
         "TARGET is a file, a folder, a module or a package, or a function or class in one. "
         "Each callable is called on many valid inputs, and held to the laws that its docstring, "
         "annotations, base class or mathematics promise. Exits with 1 on a defect or a crash that "
         "is not accepted; a question alone leaves 0. With --json, one finding a line.",
     .options = {OPTIONS},
     .run = check},
    {.name = "laws",
     .summary = "list the laws of `tenon check`, the project's own among them",
     .run = list_laws},
    {NULL},
};
