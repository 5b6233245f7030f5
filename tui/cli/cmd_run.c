/* tenon run, tenon resume. */
#include "cli/cmd_run.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"
#include "workbench.h"

// clang-format off
const struct tn_option tn_run_options[] = {
    {"mode", TN_OPTION_CHOICE, "interactive|full-auto", "wait at checkpoints, or not (default: only on a terminal)", "run.mode"},
    {"headless", TN_OPTION_FLAG, NULL, "plain lines instead of the workbench; implies full-auto"},
    {"generator", TN_OPTION_CHOICE, "auto|search|llm|hybrid", "what writes the tests (auto: hybrid with a model, else search)", "run.generator"},
    {"epoch", TN_OPTION_INT, "N", "the most passes through generate, execute and analyze (5)", "run.epoch"},
    {"seconds", TN_OPTION_NUMBER, "N", "the search budget of a run (30)", "run.seconds"},
    {"max-calls", TN_OPTION_INT, "N", "a search budget in calls: with --seed, the same suite every time", "run.max_calls"},
    {"timeout", TN_OPTION_NUMBER, "N", "the seconds that one test may take (30)", "run.timeout"},
    {"seed", TN_OPTION_INT, "N", "the seed of the search", "run.seed"},
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {"fail-under", TN_OPTION_NUMBER, "PCT", "exit with 1 below this coverage of lines plus branches", "run.fail_under"},
    {"baseline", TN_OPTION_PATH, "FILE", "exit with 1 on a defect or a crash that this file does not accept", "run.baseline"},
    {"extend", TN_OPTION_FLAG, NULL, "add only what the project's own tests miss"},
    {"more", TN_OPTION_FLAG, NULL, "search for more tests, though the code is as the delivered suite left it"},
    {"accept-changes", TN_OPTION_FLAG, NULL, "record today's behaviour in place of delivered tests that now fail"},
    {"private", TN_OPTION_FLAG, NULL, "call a private name for what nothing public reaches", "run.private", "true"},
    {"no-private", TN_OPTION_FLAG, NULL, "never call a private name", "run.private", "false"},
    {"model", TN_OPTION_TEXT, "NAME", "the model to use", "api.model"},
    {"base-url", TN_OPTION_TEXT, "URL", "the address of the model service", "api.base_url"},
    {"max-tokens-total", TN_OPTION_INT, "N", "stop asking the model after this many tokens", "api.max_tokens_total"},
    {"max-cost", TN_OPTION_NUMBER, "N", "stop asking the model at this cost", "api.max_cost"},
    {NULL},
};

static const struct tn_option OUTPUT_OPTIONS[] = {
    {"out", TN_OPTION_PATH, "FILE", "where the suite goes; - is stdout (default: tests/test_NAME.py)"},
    {"junit", TN_OPTION_PATH, "FILE", "write the results as JUnit XML"},
    {"cobertura", TN_OPTION_PATH, "FILE", "write the coverage as Cobertura XML"},
    {NULL},
};

static const struct tn_option START_OPTIONS[] = {
    {"func", TN_OPTION_TEXT, "TARGET", "another way to give the target", .letter = 'f'},
    {"integration", TN_OPTION_FLAG, NULL, "TARGET is a package: write scenarios that cross its modules"},
    {"resume", TN_OPTION_FLAG, NULL, "continue this target's latest run, or start one"},
    {"replay", TN_OPTION_TEXT, "ID", "answer from that session's model exchanges, with no network"},
    {NULL},
};
// clang-format on

int tn_cli_choose_front_end(struct tn_cli *cli, bool *workbench)
{
    bool supervised = tn_equal_fold(tn_json_str(cli->settings, "run.mode", NULL), "interactive");
    bool headless = tn_json_bool(cli->args, "headless", false);
    *workbench = !headless && tn_have_terminal() && (supervised || !cli->json);
    if (*workbench)
        return TN_EXIT_DONE;
    if (supervised && !headless)
        return tn_print_usage_error("--mode interactive needs a terminal; use --mode full-auto");
    tn_json_set_str(cli->args, "mode", "full-auto");
    return TN_EXIT_DONE;
}

char *tn_cli_percent(const cJSON *ratio)
{
    int64_t total = tn_json_int(ratio, "total", 0);
    int64_t part = tn_json_int(ratio, "covered", tn_json_int(ratio, "killed", 0));
    return total ? tn_format("%lld%%", (long long)(100 * part / total)) : tn_strdup("-");
}

static bool show_event(struct tn_cli *cli, const cJSON *event, void *context)
{
    bool *introduced = context;
    const char *type = tn_json_str(event, "type", "");
    (void)cli;
    if (tn_equal(type, "session") && !*introduced) {
        const char *model = tn_json_str(event, "model", NULL);
        *introduced = true;
        tn_print_status("session %s: %s; generator %s%s%s; sandbox %s",
                        tn_json_str(event, "session", ""), tn_json_str(event, "target", ""),
                        tn_json_str(event, "generator", ""), model ? " with " : "",
                        model ? model : "", tn_json_str(event, "containment", ""));
    } else if (tn_equal(type, "decision")) {
        tn_print_progress_end();
        tn_print_status("epoch %lld  %-12s  %s", (long long)tn_json_int(event, "epoch", 1),
                        tn_json_str(event, "stage", ""), tn_json_str(event, "reason", ""));
    }
    return false;
}

static void put_ratio(struct tn_buf *out, const cJSON *result, const char *key, const char *label)
{
    const cJSON *ratio = tn_json_get(result, key);
    static const char *const left_out[] = {"untried", "unreached"};
    if (!tn_json_int(ratio, "total", 0) && !tn_json_int(ratio, "untried", 0))
        return;
    char *percent = tn_cli_percent(ratio);
    tn_buf_printf(out, "%-9s %4s  %lld of %lld%s", key, percent,
                  (long long)tn_json_int(ratio, "covered", tn_json_int(ratio, "killed", 0)),
                  (long long)tn_json_int(ratio, "total", 0), label);
    for (size_t i = 0; i < TN_COUNT(left_out); i++)
        if (tn_json_int(ratio, left_out[i], 0))
            tn_buf_printf(out, ", %lld %s", (long long)tn_json_int(ratio, left_out[i], 0),
                          left_out[i]);
    tn_buf_putc(out, '\n');
    free(percent);
}

static void put_findings(struct tn_buf *out, const cJSON *findings)
{
    size_t accepted = 0;
    TN_JSON_EACH (finding, findings) {
        if (tn_json_bool(finding, "accepted", false))
            accepted++;
        else
            tn_buf_printf(out, "%-9s %s  %s: %s\n", tn_json_str(finding, "verdict", ""),
                          tn_json_str(finding, "id", ""), tn_json_str(finding, "api", ""),
                          tn_json_str(finding, "claim", ""));
    }
    if (accepted)
        tn_buf_printf(out, "accepted  %zu finding%s\n", accepted, tn_plural(accepted));
    if (accepted < (size_t)cJSON_GetArraySize(findings))
        tn_buf_puts(out, "          `tenon findings show ID` explains one, and names its script\n");
}

void tn_put_changes(struct tn_buf *out, const cJSON *changes)
{
    TN_JSON_EACH (change, changes) {
        bool accepted = tn_equal(tn_json_str(change, "verdict", NULL), "intended");
        const char *test = tn_json_str(change, "test", "");
        tn_buf_printf(out, "%s %s%s\n",
                      tn_json_bool(change, "mended", false) ? "mended   "
                      : accepted                            ? "accepted "
                                                            : "now fails",
                      *test ? test : "the whole file",
                      tn_json_bool(change, "yours", false)     ? " (yours)"
                      : tn_json_bool(change, "removed", false) ? " (removed)"
                                                               : "");
        if (tn_json_str(change, "checked", NULL))
            tn_buf_printf(out, "          %s\n", tn_json_str(change, "checked", ""));
        tn_buf_printf(out, "     old  %s\n     new  %s\n\n", tn_json_str(change, "old", ""),
                      tn_json_str(change, "new", ""));
    }
}

static char *describe(const cJSON *result)
{
    static const char *const counts[][2] = {{"failed", "failed"},
                                            {"errors", "with errors"},
                                            {"skipped", "skipped"},
                                            {"suspected_bugs", "showing a suspected bug"}};
    struct tn_buf out = {0};
    char *here = tn_path_absolute(".");
    char *status = tn_replace(tn_json_str(result, "status", ""), "_", " ");
    const char *file = tn_json_str(result, "test_file", NULL);
    int64_t passed = tn_json_int(result, "passed", 0);
    tn_put_changes(&out, tn_json_get(result, "changes"));
    tn_buf_printf(&out, "%s: %lld test%s", status, (long long)passed,
                  passed == 1 ? " passes" : "s pass");
    for (size_t i = 0; i < TN_COUNT(counts); i++) {
        if (tn_json_int(result, counts[i][0], 0))
            tn_buf_printf(&out, ", %lld %s", (long long)tn_json_int(result, counts[i][0], 0),
                          counts[i][1]);
    }
    tn_buf_printf(&out, ", in %.1f s\n", tn_json_double(result, "seconds", 0));
    put_ratio(&out, result, "lines", "");
    put_ratio(&out, result, "branches", "");
    put_ratio(&out, result, "calls", " between modules");
    put_ratio(&out, result, "mutants", " killed");
    if (tn_json_int(result, "tokens", 0))
        tn_buf_printf(&out, "tokens    %lld\n", (long long)tn_json_int(result, "tokens", 0));
    if (file && !tn_equal(file, "-"))
        tn_buf_printf(&out, "suite     %s\n", tn_path_relative(file, here));
    tn_buf_printf(&out, "report    %s\n",
                  tn_path_relative(tn_json_str(result, "report", ""), here));
    put_findings(&out, tn_json_get(result, "findings"));
    free(status);
    free(here);
    return tn_buf_detach(&out);
}

/* With `--out -`, stdout holds the suite and nothing else. */
static void show_finished(const cJSON *result)
{
    const char *suite = tn_json_str(result, "suite", NULL);
    char *text = describe(result);
    if (suite) {
        struct tn_span line;
        tn_print_file(suite);
        for (const char *cursor = text; tn_next_line(&cursor, &line);)
            tn_print_status("%.*s", TN_SPAN(line));
    } else {
        tn_print("%s", text);
    }
    free(text);
}

static int show_result(const struct tn_cli *cli, cJSON *result, int code)
{
    bool finished = tn_json_get(result, "report") != NULL;
    if (code == TN_EXIT_DONE)
        code = (int)tn_json_int(result, "exit_code", TN_EXIT_DONE);
    char *unmet = tn_strdup(tn_json_str(result, "unmet", NULL));
    cJSON_DeleteItemFromObjectCaseSensitive(result, "exit_code");
    cJSON_DeleteItemFromObjectCaseSensitive(result, "unmet");
    if (cli->json && tn_json_get(result, "session"))
        tn_print_json(result);
    else if (finished)
        show_finished(result);
    if (unmet)
        tn_print_status("tenon: %s", unmet);
    free(unmet);
    return code;
}

static int start(struct tn_cli *cli, const char *job)
{
    bool workbench = false, introduced = false;
    cJSON *result = NULL;
    int code = tn_cli_choose_front_end(cli, &workbench);
    if (code != TN_EXIT_DONE)
        return code;
    code = workbench ? tn_workbench_open(cli, "session", job, &result)
                     : tn_cli_call(cli, job, show_event, &introduced, &result);
    if (result)
        code = show_result(cli, result, code);
    cJSON_Delete(result);
    return code;
}

char *tn_cli_path_in(const char *target)
{
    const char *colon = strrchr(target, ':');
    char *path = colon && !tn_fs_exists(target) ? tn_strndup(target, (size_t)(colon - target))
                                                : tn_strdup(target);
    if (!tn_fs_exists(path))
        tn_set_string(&path, NULL);
    return path;
}

static int run(struct tn_cli *cli)
{
    const char *flagged = tn_json_str(cli->args, "func", NULL);
    if ((flagged != NULL) == (cli->operands.len > 0))
        return tn_print_usage_error(flagged ? "give one target; `tenon batch` takes several"
                                            : "name a target: tenon run path/to/file.py, or "
                                              "tenon run dotted.module");
    const char *target = flagged ? flagged : cli->operands.items[0];
    tn_json_set_str(cli->args, "target", target);
    free(cli->near);
    cli->near = tn_cli_path_in(target);
    return start(cli, "run");
}

static int resume(struct tn_cli *cli)
{
    if (cli->operands.len)
        tn_json_set_str(cli->args, "session", cli->operands.items[0]);
    return start(cli, "resume");
}

extern const struct tn_cli_command tn_run_cli[];
const struct tn_cli_command tn_run_cli[] = {
    {.name = "run",
     .alias = "test",
     .operands = "TARGET",
     .max_operands = 1,
     .summary = "write a test suite for a Python file, module or function",
     .description =
         "TARGET is path/to/file.py, dotted.module, dotted.module.function, or either of "
         "the first two with :name. On a terminal the run opens in the workbench and "
         "waits at each checkpoint. A later run keeps the delivered tests, and exits with 1 if any "
         "now fails.",
     .options = {START_OPTIONS, tn_run_options, OUTPUT_OPTIONS},
     .run = run},
    {.name = "resume",
     .operands = "[ID]",
     .max_operands = 1,
     .summary = "go on with a run that was interrupted",
     .description = "Without an ID, the latest one that is unfinished. It keeps the flags that it "
                    "was started with, bar --no-sandbox; those given now replace them. Edits to "
                    "the session's requirements.md, test_plan.json and suite.py are taken in.",
     .options = {tn_run_options, OUTPUT_OPTIONS},
     .run = resume},
    {NULL},
};
