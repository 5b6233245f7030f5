/* `tenon findings`, and the same commands under `tenon diff`, for differential findings alone. */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"
#include "views/finding.h"
#include "workbench.h"

/* Lists come in pages, which keeps each message well under the protocol's limit. */
enum { PAGE_ROWS = 20000, CELL_WIDTH = 36 };

static void set_path(struct tn_cli *cli, const char *key, const char *operand)
{
    char *path = tn_path_absolute(operand);
    tn_json_set_str(cli->args, key, path);
    free(path);
}

static bool is_diff(const struct tn_cli *cli)
{
    return tn_starts_with(cli->command->name, "diff ");
}

static void limit_kind(struct tn_cli *cli)
{
    if (is_diff(cli))
        tn_json_set_str(cli->args, "kind", "differential");
    tn_json_set_bool(cli->args, "within_kind", is_diff(cli));
}

static void take_folder(struct tn_cli *cli)
{
    limit_kind(cli);
    if (cli->operands.len)
        set_path(cli, "from", cli->operands.items[0]);
}

static void take_id(struct tn_cli *cli)
{
    limit_kind(cli);
    if (cli->operands.len)
        tn_json_set_str(cli->args, "id", cli->operands.items[0]);
}

/* One short line of it, cut between characters. */
static void add_cell(struct tn_columns *table, const char *text)
{
    size_t len = strcspn(text, "\n");
    if (len > CELL_WIDTH + 3)
        for (len = CELL_WIDTH; len && (text[len] & 0xC0) == 0x80;)
            len--;
    tn_columns_add(table, "%.*s%s", (int)len, text, text[len] ? "..." : "");
}

static void add_row(struct tn_columns *table, const cJSON *finding, bool differential)
{
    static const char *const own[] = {"id", "verdict", "severity", "api", "mode", "dtype", NULL};
    static const char *const shared[] = {"id", "verdict", "api", NULL};
    char *api = tn_finding_row_api(finding);
    for (const char *const *key = differential ? own : shared; *key; key++)
        tn_columns_add(table, "%s", tn_equal(*key, "api") ? api : tn_json_str(finding, *key, ""));
    free(api);
    if (!differential)
        tn_columns_add(table, "%s", tn_json_str(finding, "law", tn_json_str(finding, "kind", "")));
    add_cell(table, tn_json_str(finding, "input", ""));
    add_cell(table, tn_json_str(finding, "got", ""));
    add_cell(table, tn_json_str(finding, "expected", ""));
    bool fixed = tn_equal(tn_json_str(finding, "replay", NULL), "fixed");
    tn_columns_add(table, "%s", tn_json_str(finding, "mark", fixed ? "fixed" : ""));
}

static int list(struct tn_cli *cli)
{
    take_folder(cli);
    bool differential = tn_equal(tn_json_str(cli->args, "kind", NULL), "differential");
    struct tn_columns table = {0};
    if (differential)
        tn_strvec_push_all(&table.cells, "ID", "VERDICT", "SEVERITY", "API", "MODE", "DTYPE", NULL);
    else
        tn_strvec_push_all(&table.cells, "ID", "VERDICT", "API", "LAW", NULL);
    tn_strvec_push_all(&table.cells, "INPUT", "GOT", "EXPECTED", "MARK", NULL);
    table.columns = table.cells.len;
    int64_t wanted = tn_json_int(cli->args, "limit", 0);
    int64_t shown = 0;
    int64_t total = 0;
    int code = 0;
    char *hidden = NULL;
    tn_json_set_bool(cli->args, "folded",
                     !cli->json && !tn_json_bool(cli->args, "all", false) &&
                         !tn_json_bool(cli->args, "each", false));
    for (bool more = true; more;) {
        cJSON *result = NULL;
        tn_json_set_int(cli->args, "offset", shown);
        tn_json_set_int(cli->args, "limit", wanted ? TN_MIN(wanted - shown, PAGE_ROWS) : PAGE_ROWS);
        code = tn_cli_call(cli, "findings.list", NULL, NULL, &result);
        TN_JSON_EACH (finding, tn_json_get(result, "findings")) {
            cli->json ? tn_print_json(finding) : add_row(&table, finding, differential);
            shown++;
        }
        total = tn_json_int(result, "total", 0);
        free(hidden);
        hidden = tn_findings_hidden(result);
        more = tn_json_first(tn_json_get(result, "findings")) && shown < total && shown != wanted;
        cJSON_Delete(result);
    }
    if (!cli->json && shown)
        tn_columns_print(&table);
    if (!cli->json && code == 0 && total == 0)
        tn_print_status("No such findings. %s for them; --all adds what is dismissed, and the "
                        "differences that are no bugs.",
                        differential ? "`tenon diff fuzz` looks"
                                     : "`tenon run` and `tenon diff fuzz` look");
    else if (!cli->json && code == 0)
        tn_print_status("%lld of %lld; `tenon %s show ID` explains one.", (long long)shown,
                        (long long)total, is_diff(cli) ? "diff" : "findings");
    if (code == 0 && *hidden && !cli->json)
        tn_print_status("Not shown: %s.%s", hidden,
                        tn_json_bool(cli->args, "folded", false)
                            ? " --each unfolds the list, and --all adds the rest."
                            : "");
    free(hidden);
    tn_strvec_release(&table.cells);
    return code;
}

static int show(struct tn_cli *cli)
{
    cJSON *result = NULL;
    take_id(cli);
    int code = tn_cli_call(cli, "findings.get", NULL, NULL, &result);
    const cJSON *finding = tn_json_get(result, "finding");
    if (code == 0 && cli->json) {
        tn_print_json(finding);
    } else if (code == 0 && tn_json_bool(cli->args, "script", false)) {
        tn_print_file(tn_json_str(result, "script", ""));
    } else if (code == 0 && tn_json_bool(cli->args, "report", false)) {
        tn_print_file(tn_json_str(result, "report", ""));
    } else if (code == 0) {
        struct tn_styled text = {0};
        tn_put_finding(&text, finding);
        if (tn_equal(tn_json_str(finding, "kind", NULL), "differential"))
            tn_print("%s.\n\n", tn_json_str(finding, "claim", ""));
        tn_print("%s", tn_buf_str(&text.text));
        tn_styled_release(&text);
    }
    cJSON_Delete(result);
    return code;
}

static bool on_replayed(struct tn_cli *cli, const cJSON *event, void *context)
{
    (void)context;
    if (cli->json || !tn_equal(tn_json_str(event, "type", NULL), "replayed"))
        return false;
    const char *status = tn_json_str(event, "status", "");
    tn_print_progress_end();
    tn_print("%-8s %s  %s\n", status, tn_json_str(event, "id", ""), tn_json_str(event, "api", ""));
    if (tn_json_get(cli->args, "id") || tn_equal(status, "error"))
        tn_print("%s", tn_json_str(event, "output", ""));
    return true;
}

static int replay(struct tn_cli *cli)
{
    if (cli->operands.len && tn_fs_is_dir(cli->operands.items[0]))
        take_folder(cli);
    else
        take_id(cli);
    cJSON *result = NULL;
    int code = tn_cli_call(cli, "findings.replay", on_replayed, NULL, &result);
    long long live = tn_json_int(result, "live", 0);
    long long fixed = tn_json_int(result, "fixed", 0);
    long long missing = tn_json_int(result, "missing", 0);
    long long failed = tn_json_int(result, "error", 0);
    if (code == 0 && cli->json)
        tn_print_json(result);
    else if (code == 0)
        tn_print("%lld live, %lld fixed, %lld without %s, %lld failed to run\n", live, fixed,
                 missing, is_diff(cli) ? "their library" : "what they need", failed);
    cJSON_Delete(result);
    if (code == 0 && live)
        return TN_EXIT_UNMET;
    return code == 0 && (failed || (missing && !fixed)) ? TN_EXIT_ENVIRONMENT : code;
}

static void show_export(const cJSON *result)
{
    size_t count = (size_t)tn_json_int(result, "count", 0);
    tn_print("Exported %zu bug%s to %s\n", count, tn_plural(count),
             tn_json_str(result, "folder", ""));
}

static int export_folder(struct tn_cli *cli)
{
    limit_kind(cli);
    set_path(cli, "folder", cli->operands.items[0]);
    return tn_cli_call_and_show(cli, "findings.export", show_export);
}

static int check(struct tn_cli *cli)
{
    take_folder(cli);
    if (!cli->operands.len && tn_fs_is_file("metadata.json") && tn_fs_is_dir("repros"))
        set_path(cli, "from", ".");
    cJSON *result = NULL;
    int code = tn_cli_call(cli, "findings.check", NULL, NULL, &result);
    const cJSON *problems = tn_json_get(result, "problems");
    size_t count = (size_t)tn_json_int(result, "count", 0);
    size_t wrong = (size_t)cJSON_GetArraySize(problems);
    TN_JSON_EACH (problem, cli->json ? NULL : problems)
        tn_print("%s\n", problem->valuestring);
    if (code == 0 && cli->json)
        tn_print_json(result);
    else if (code == 0)
        tn_print("%zu finding%s, %zu problem%s\n", count, tn_plural(count), wrong,
                 tn_plural(wrong));
    cJSON_Delete(result);
    return code == 0 && wrong ? TN_EXIT_UNMET : code;
}

static void show_pack(const cJSON *result)
{
    tn_print("Packed %lld files into %s\n", (long long)tn_json_int(result, "files", 0),
             tn_json_str(result, "archive", ""));
}

static int pack(struct tn_cli *cli)
{
    if (tn_equal(tn_json_str(cli->args, "out", "-"), "-"))
        return tn_print_usage_error("name the archive with --out FILE");
    take_folder(cli);
    return tn_cli_call_and_show(cli, "findings.pack", show_pack);
}

static void show_mark(const cJSON *result)
{
    tn_print("%s is %s\n", tn_json_str(result, "id", ""), tn_json_str(result, "mark", "unmarked"));
}

static int mark(struct tn_cli *cli)
{
    take_id(cli);
    tn_json_set_str(cli->args, "mark", cli->operands.items[1]);
    return tn_cli_call_and_show(cli, "findings.mark", show_mark);
}

static void show_baseline(const cJSON *result)
{
    tn_print_file(tn_json_str(result, "text", ""));
}

static int baseline(struct tn_cli *cli)
{
    take_folder(cli);
    return tn_cli_call_and_show(cli, "findings.baseline", show_baseline);
}

static int browse(struct tn_cli *cli)
{
    if (cli->json || !tn_have_terminal())
        return list(cli);
    take_folder(cli);
    if (cli->operands.len) {
        /* A wrong folder is an error to exit with, not an empty screen. */
        cJSON *result = NULL;
        int code = tn_cli_call(cli, "findings.libraries", NULL, NULL, &result);
        cJSON_Delete(result);
        if (code != 0)
            return code;
    }
    return tn_workbench_open(cli, "findings", NULL, NULL);
}

static const struct tn_option FILTER_OPTIONS[] = {
    {"strict", TN_OPTION_FLAG, NULL, "only where both values are finite, and over 1e-3 apart"},
    {"library", TN_OPTION_TEXT, "NAME", "only in this library"},
    {"severity", TN_OPTION_CHOICE, "high|medium|low", "only of this severity"},
    {"matching", TN_OPTION_TEXT, "TEXT",
     "only with this in the API, law, key, dtype, mode or cause"},
    {NULL},
};

static const struct tn_option SCOPE_OPTIONS[] = {
    {"kind", TN_OPTION_CHOICE, "law|change|differential", "only findings of this kind"},
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {NULL},
};

static const struct tn_option LIST_OPTIONS[] = {
    {"each", TN_OPTION_FLAG, NULL,
     "a row for each finding, as with --json: not for each root cause, and low severity too"},
    {"all", TN_OPTION_FLAG, NULL, "as that, with every verdict, and dismissed findings too"},
    {"verdict", TN_OPTION_CHOICE,
     "defect|crash|question|changed|removed|convention|undefined|ill-conditioned|tolerance|"
     "undecided",
     "only this verdict"},
    {"limit", TN_OPTION_INT, "N", "only the N most serious"},
    {NULL},
};

static const struct tn_option FROM_OPTIONS[] = {
    {"from", TN_OPTION_PATH, "DIR", "read this export instead of the workspace"},
    {NULL},
};

static const struct tn_option SHOW_OPTIONS[] = {
    {"script", TN_OPTION_FLAG, NULL, "print its script"},
    {"report", TN_OPTION_FLAG, NULL, "print its bug report, in Markdown"},
    {NULL},
};

static const struct tn_option MARK_OPTIONS[] = {
    {"note", TN_OPTION_TEXT, "TEXT", "why, or a link to the upstream issue"},
    {NULL},
};

static const struct tn_option PACK_OPTIONS[] = {
    {"out", TN_OPTION_PATH, "FILE", "the archive: a .tar or a .tar.gz"},
    {"prefix", TN_OPTION_TEXT, "NAME", "the folder that it unpacks into (findings)"},
    {"skip-check", TN_OPTION_FLAG, NULL, "pack an export even if it fails its check"},
    {NULL},
};

extern const struct tn_cli_command tn_findings_cli[];
const struct tn_cli_command tn_findings_cli[] = {
    {.name = "diff list",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "`findings list`, for differential findings alone",
     .options = {FILTER_OPTIONS, LIST_OPTIONS},
     .run = list},
    {.name = "diff show",
     .operands = "ID",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "`findings show`, for differential findings alone",
     .options = {SHOW_OPTIONS, FROM_OPTIONS},
     .run = show},
    {.name = "diff browse",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "`findings browse`, for differential findings alone",
     .options = {FILTER_OPTIONS},
     .run = browse},
    {.name = "diff replay",
     .operands = "[ID|DIR]",
     .max_operands = 1,
     .summary = "`findings replay`, for differential findings alone",
     .options = {FILTER_OPTIONS, FROM_OPTIONS},
     .run = replay},
    {.name = "diff mark",
     .operands = "ID confirmed|known|dismissed|none",
     .min_operands = 2,
     .max_operands = 2,
     .summary = "`findings mark`, for differential findings alone",
     .options = {MARK_OPTIONS, FROM_OPTIONS},
     .run = mark},
    {.name = "diff export",
     .operands = "DIR",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "`findings export`, for differential findings alone",
     .options = {FILTER_OPTIONS, FROM_OPTIONS},
     .run = export_folder},
    {.name = "diff check",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "`findings check`, for differential findings alone",
     .run = check},
    {.name = "diff pack",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "`findings pack`, for differential findings alone",
     .options = {PACK_OPTIONS},
     .run = pack},
    {.name = "diff baseline",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "`findings baseline`, for differential findings alone",
     .options = {FILTER_OPTIONS},
     .run = baseline},
    {.name = "findings list",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "list what was found wrong, the most serious first",
     .description = "DIR is an export to read instead of the workspace.",
     .options = {SCOPE_OPTIONS, FILTER_OPTIONS, LIST_OPTIONS},
     .run = list},
    {.name = "findings show",
     .operands = "ID",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "explain one finding",
     .description = "ID is a finding's id or the start of it, or a bug's number or script.",
     .options = {SCOPE_OPTIONS, SHOW_OPTIONS, FROM_OPTIONS},
     .run = show},
    {.name = "findings browse",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "browse the findings of the workspace, or of an export",
     .description = "Without a terminal it lists them.",
     .options = {SCOPE_OPTIONS, FILTER_OPTIONS},
     .run = browse},
    {.name = "findings replay",
     .operands = "[ID|DIR]",
     .max_operands = 1,
     .summary = "run bugs' scripts, and count those that are live now",
     .description = "Each runs alone in a fresh, contained process. The exit code is 1 if any is "
                    "live, and 3 if one fails to run or none could be run.",
     .options = {SCOPE_OPTIONS, FILTER_OPTIONS, FROM_OPTIONS},
     .run = replay},
    {.name = "findings mark",
     .operands = "ID confirmed|known|dismissed|none",
     .min_operands = 2,
     .max_operands = 2,
     .summary = "mark a finding, with a note",
     .description =
         "Marks outlast later runs. Lists, replays and exports leave out what is dismissed.",
     .options = {SCOPE_OPTIONS, MARK_OPTIONS, FROM_OPTIONS},
     .run = mark},
    {.name = "findings export",
     .operands = "DIR",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "write the bugs' scripts, reports and regression tests to a folder",
     .options = {SCOPE_OPTIONS, FILTER_OPTIONS, FROM_OPTIONS},
     .run = export_folder},
    {.name = "findings check",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "verify an export, without importing anything",
     .description = "Without DIR it checks the working folder if that is an export, and else the "
                    "workspace. The exit code is 1 if there is a problem.",
     .options = {SCOPE_OPTIONS},
     .run = check},
    {.name = "findings pack",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "archive the workspace's bugs, or an export",
     .description = "The same findings give the same bytes, on any machine and at any time.",
     .options = {SCOPE_OPTIONS, PACK_OPTIONS},
     .run = pack},
    {.name = "findings baseline",
     .operands = "[DIR]",
     .max_operands = 1,
     .summary = "print a baseline that accepts the bugs found so far",
     .options = {SCOPE_OPTIONS, FILTER_OPTIONS},
     .run = baseline},
    {NULL},
};
