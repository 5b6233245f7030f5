/* `tenon diff mine|match|groups|fuzz|versions|pair`. */
#include "base/path.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"
#include "workbench.h"

#include <inttypes.h>

static void print_counts(const char *label, const cJSON *counts)
{
    tn_print("%s:", label);
    TN_JSON_EACH (count, counts)
        tn_print(" %s=%.0f", count->string, count->valuedouble);
    tn_print("\n");
}

static void print_number(const char *label, const cJSON *object, const char *key)
{
    tn_print("%s: %" PRId64 "\n", label, tn_json_int(object, key, 0));
}

static void print_libraries(const cJSON *result)
{
    tn_print("libraries:");
    TN_JSON_EACH (library, tn_json_get(result, "libraries"))
        tn_print(" %s=%s", library->string, tn_json_str(library, "version", ""));
    tn_print("\n");
}

static bool is_watched(const struct tn_cli *cli)
{
    return tn_json_bool(cli->args, "watch", false);
}

static int watch(struct tn_cli *cli, const char *job)
{
    if (cli->json || !tn_have_terminal())
        return tn_print_usage_error("--watch needs a terminal, and does not go with --json");
    return tn_workbench_open(cli, "groups", job, NULL);
}

static void show_mined(const cJSON *result)
{
    TN_JSON_EACH (api, tn_json_get(result, "apis"))
        tn_print("%s(%s)\n", tn_json_str(api, "path", ""), tn_json_str(api, "parameters", "?"));
    if (tn_json_get(result, "apis"))
        return;
    struct tn_columns table = {.columns = 4};
    tn_strvec_push_all(&table.cells, "LIBRARY", "VERSION", "APIS", "INTERPRETER", NULL);
    TN_JSON_EACH (library, tn_json_get(result, "libraries")) {
        tn_columns_add(&table, "%s", library->string);
        tn_columns_add(&table, "%s", tn_json_str(library, "version", ""));
        tn_columns_add(&table, "%" PRId64, tn_json_int(library, "raw_apis", 0));
        tn_columns_add(&table, "%s", tn_json_str(library, "python", ""));
    }
    tn_columns_print(&table);
    print_number("raw_apis", result, "raw_apis");
}

static int run_mine(struct tn_cli *cli)
{
    return tn_cli_call_and_show(cli, "diff.mine", show_mined);
}

static void show_matched(const cJSON *result)
{
    print_libraries(result);
    tn_print("strategy: %s\n", tn_json_str(result, "strategy", ""));
    print_number("raw_apis", result, "raw_apis");
    print_number("groups", result, "groups");
    print_number("referee_only_groups", result, "referee_only_groups");
    print_number("executed_api_count", result, "apis_in_groups");
    print_counts("confidence", tn_json_get(result, "confidence"));
    print_counts("summary", tn_json_get(result, "status"));
    TN_JSON_EACH (list, tn_json_get(result, "details")) {
        if (tn_json_first(list))
            tn_print("\n%s_DETAILS\n", list->string);
        TN_JSON_EACH (group, list)
            tn_print("  %s  %s\n", tn_json_str(group, "key", ""), tn_json_str(group, "reason", ""));
    }
}

static int run_match(struct tn_cli *cli)
{
    if (is_watched(cli))
        return watch(cli, "diff.match");
    return tn_cli_call_and_show(cli, "diff.match", show_matched);
}

static void show_groups(const cJSON *groups)
{
    struct tn_columns table = {.columns = 4};
    tn_strvec_push_all(&table.cells, "GROUP", "STATUS", "CONFIDENCE", "RAN IN", NULL);
    TN_JSON_EACH (group, groups) {
        struct tn_strvec libraries = {0};
        TN_JSON_EACH (api, tn_json_get(group, "apis"))
            if (tn_json_bool(api, "ran", false))
                tn_strvec_push_unique(&libraries, tn_json_str(api, "library", ""));
        tn_columns_add(&table, "%s", tn_json_str(group, "key", ""));
        tn_columns_add(&table, "%s", tn_json_str(group, "status", ""));
        tn_columns_add(&table, "%.2f %s", tn_json_double(group, "confidence_score", 0),
                       tn_json_str(group, "confidence", ""));
        tn_strvec_push_take(&table.cells, tn_strvec_join(&libraries, " "));
        tn_strvec_release(&libraries);
    }
    tn_columns_print(&table);
}

static void show_calls(const cJSON *group)
{
    tn_print("%s  %s  confidence %.2f (%s)\n", tn_json_str(group, "key", ""),
             tn_json_str(group, "status", ""), tn_json_double(group, "confidence_score", 0),
             tn_json_str(group, "confidence", ""));
    TN_JSON_EACH (api, tn_json_get(group, "apis")) {
        tn_print("  %-5s %s\n", tn_json_str(api, "status", ""),
                 tn_json_str(api, "call", tn_json_str(api, "api", "")));
        if (tn_json_str(api, "reason", NULL))
            tn_print("        %s\n", tn_json_str(api, "reason", ""));
    }
}

static int run_groups(struct tn_cli *cli)
{
    if (is_watched(cli))
        return watch(cli, NULL);
    cJSON *result;
    int code = tn_cli_call(cli, "diff.groups", NULL, NULL, &result);
    const cJSON *groups = tn_json_get(result, "groups");
    bool calls = tn_json_bool(cli->args, "calls", false);
    if (code == 0 && !tn_json_first(groups))
        tn_print_status("no groups to list; `tenon diff match` makes them");
    else if (code == 0 && !cli->json && !calls)
        show_groups(groups);
    TN_JSON_EACH (group, groups) {
        if (cli->json)
            tn_print_json(group);
        else if (calls)
            show_calls(group);
    }
    cJSON_Delete(result);
    return code;
}

static void show_findings(const cJSON *result)
{
    if (tn_json_bool(tn_json_get(result, "options"), "compare_only", false))
        return;
    const cJSON *bugs = tn_json_get(result, "bugs"), *fresh = tn_json_get(result, "new_bugs");
    print_counts("verdicts", tn_json_get(result, "verdicts"));
    tn_print("bugs: %d\n", cJSON_GetArraySize(bugs));
    struct tn_strvec fresh_ids = {0};
    tn_json_strings(fresh, &fresh_ids);
    TN_JSON_EACH (bug, bugs) {
        const char *id = tn_json_str(bug, "id", "");
        tn_print("%s %s %s %s %s %s\n", tn_strvec_has(&fresh_ids, id) ? "NEW" : "BUG", id,
                 tn_json_str(bug, "verdict", ""), tn_json_str(bug, "api", ""),
                 tn_json_str(bug, "dtype", ""), tn_json_str(bug, "mode", ""));
    }
    if (fresh)
        tn_print("new_bugs: %zu\n", fresh_ids.len);
    tn_strvec_release(&fresh_ids);
    if (tn_json_first(bugs))
        tn_print_status("`tenon diff show ID` explains one; `tenon diff browse` shows them all");
}

static void show_fuzzed(const struct tn_cli *cli, const cJSON *result)
{
    const cJSON *options = tn_json_get(result, "options"), *bad = tn_json_get(result, "bad_groups");
    print_libraries(result);
    tn_print("strategy: %s\n", tn_json_str(result, "strategy", ""));
    print_number("shard_index", cli->args, "shard_index");
    tn_print("shard_count: %" PRId64 "\n", tn_json_int(cli->args, "shard_count", 1));
    tn_print("start_group: %" PRId64 "\n", tn_json_int(cli->args, "start_group", 1));
    print_number("groups", result, "groups");
    TN_JSON_EACH (option, options) {
        char *value = tn_json_text(option);
        tn_print("%s: %s\n", option->string, value);
        free(value);
    }
    print_number("iterations", result, "iterations");
    print_number("values", result, "values");
    print_counts("summary", tn_json_get(result, "status"));
    tn_print("bad_groups: %d\n", cJSON_GetArraySize(bad));
    TN_JSON_EACH (group, bad)
        tn_print("BAD %s seed=%" PRId64 " key=%s\n", tn_json_str(group, "state", ""),
                 tn_json_int(group, "seed", 0), tn_json_str(group, "key", ""));
    show_findings(result);
}

static void show_versions(const struct tn_cli *cli, const cJSON *result)
{
    static const char *const lists[] = {"regressions", "lost", "changed", "mended"};
    (void)cli;
    print_libraries(result);
    print_number("groups", result, "groups");
    for (size_t i = 0; i < TN_COUNT(lists); i++) {
        tn_print("%s: %d\n", lists[i], cJSON_GetArraySize(tn_json_get(result, lists[i])));
        TN_JSON_EACH (row, tn_json_get(result, lists[i])) {
            if (tn_json_get(row, "id"))
                tn_print("  %s  %s(%.60s) in %s, %s: %s, not %s\n", tn_json_str(row, "id", ""),
                         tn_json_str(row, "api", ""), tn_json_str(row, "input", ""),
                         tn_json_str(row, "dtype", ""), tn_json_str(row, "mode", ""),
                         tn_json_str(row, "got", ""), tn_json_str(row, "expected", "a result"));
            else
                tn_print("  %s: %s\n", tn_json_str(row, "api", ""), tn_json_str(row, "got", ""));
        }
    }
    tn_print_status(
        "`tenon diff show ID` explains one; `tenon diff list` also has what both get wrong");
}

/* The value at the element that differs, from an array as first_bad encodes it. */
static void print_element(const char *label, const cJSON *array, int64_t element)
{
    array = cJSON_IsArray(array) ? tn_json_first(array) : array;
    const cJSON *values = tn_json_get(array, "value");
    int count = cJSON_GetArraySize(values);
    const cJSON *value = count ? cJSON_GetArrayItem(values, (int)(element % count)) : NULL;
    char *text = cJSON_IsString(value) ? tn_strdup(value->valuestring) : tn_json_text(value);
    tn_print("  %s = %s (%s)\n", label, text, tn_json_str(array, "dtype", ""));
    free(text);
}

static void show_paired(const struct tn_cli *cli, const cJSON *result)
{
    (void)cli;
    show_calls(tn_json_get(result, "group"));
    print_number("iterations", result, "iterations");
    print_number("values", result, "values");
    print_counts("cases", tn_json_get(result, "counts"));
    const cJSON *bad = tn_json_get(result, "first_bad"), *data = tn_json_get(bad, "data");
    int64_t element = tn_json_int(data, "element", 0);
    if (data)
        tn_print("first %s, at element %" PRId64 ":\n", tn_json_str(bad, "state", ""), element);
    TN_JSON_EACH (input, tn_json_get(data, "inputs"))
        print_element(input->string, input, element);
    TN_JSON_EACH (output, tn_json_get(data, "outputs"))
        print_element(tn_json_str(tn_json_get(data, "chosen"), output->string, output->string),
                      output, element);
    TN_JSON_EACH (error, tn_json_get(bad, "errors"))
        tn_print("  %s\n", cJSON_IsString(error) ? error->valuestring : "");
    show_findings(result);
}

static bool print_summary_line(struct tn_cli *cli, const cJSON *event, void *context)
{
    (void)context;
    int64_t every = tn_json_int(cli->args, "summary_every", 0),
            done = tn_json_int(event, "done", 0);
    if (tn_equal(tn_json_str(event, "type", ""), "group_fuzzed") && every > 0 && done % every == 0)
        tn_print_status("progress %" PRId64 "/%" PRId64 " %s %s", done,
                        tn_json_int(event, "total", 0), tn_json_str(event, "final_state", ""),
                        tn_json_str(event, "key_text", ""));
    return false;
}

static int call_fuzzer(struct tn_cli *cli, const char *command,
                       void (*show)(const struct tn_cli *, const cJSON *))
{
    cJSON *result;
    int code = tn_cli_call(cli, command, print_summary_line, NULL, &result);
    if (cli->json && tn_json_get(result, "groups_done")) {
        tn_print_json(result);
    } else if (code == 0) {
        show(cli, result);
    }
    if (code == 0)
        code = (int)tn_json_int(result, "exit_code", 0);
    cJSON_Delete(result);
    return code;
}

static int run_fuzz(struct tn_cli *cli)
{
    if (is_watched(cli))
        return watch(cli, "diff.fuzz");
    return call_fuzzer(cli, "diff.fuzz", show_fuzzed);
}

static int run_versions(struct tn_cli *cli)
{
    char *python = tn_path_absolute(cli->operands.items[1]);
    tn_json_set_str(cli->args, "library", cli->operands.items[0]);
    tn_json_set_str(cli->args, "old_python", python);
    free(python);
    return call_fuzzer(cli, "diff.fuzz", show_versions);
}

static int run_pair(struct tn_cli *cli)
{
    tn_json_set_str(cli->args, "first", cli->operands.items[0]);
    tn_json_set_str(cli->args, "second", cli->operands.items[1]);
    return call_fuzzer(cli, "diff.pair", show_paired);
}

static int run_task(struct tn_cli *cli)
{
    cJSON *result;
    tn_json_set_str(cli->args, "file", cli->operands.items[0]);
    int code = tn_cli_call(cli, "diff.task", NULL, NULL, &result);
    TN_JSON_EACH (line, tn_json_get(result, "results"))
        tn_print_json(line);
    cJSON_Delete(result);
    return code;
}

// clang-format off
static const struct tn_option choice_options[] = {
    {"libs", TN_OPTION_TEXT, "A,B,C", "only these libraries"},
    {"only", TN_OPTION_TEXT, "REGEX", "only the operations whose name, or one of whose APIs, matches"},
    {NULL},
};

static const struct tn_option strategy_options[] = {
    {"watch", TN_OPTION_FLAG, NULL, "show the groups in the workbench"},
    {"strategy", TN_OPTION_CHOICE, "pairwise-adapter-aware|adapter-aware|role-adapter-aware|role-aware|alias-category|alias-category-arity", "how APIs are joined into groups (default: the first)"},
    {NULL},
};

static const struct tn_option match_options[] = {
    {"details", TN_OPTION_INT, "N", "explain this many DIFF, ERROR and SKIP groups each (default 20)"},
    {NULL},
};

static const struct tn_option groups_options[] = {
    {"watch", TN_OPTION_FLAG, NULL, "show the groups in the workbench"},
    {"calls", TN_OPTION_FLAG, NULL, "show how each API is called, and why one is not"},
    {NULL},
};

static const struct tn_option input_options[] = {
    {"seconds-per-group", TN_OPTION_NUMBER, "S", "the time for each group (default 2)"},
    {"cases-per-group", TN_OPTION_INT, "N", "a number of cases instead: with one seed, the same every time"},
    {"seed", TN_OPTION_INT, "N", "the seed of the inputs (default 20260520)"},
    {"include-edge-values", TN_OPTION_FLAG, NULL, "send signed zeros, subnormals, ties and empty arrays (the default)"},
    {"no-edge-values", TN_OPTION_FLAG, NULL, "leave those out"},
    {"no-compilers", TN_OPTION_FLAG, NULL, "leave out Inductor and the chains of operations, which take seconds each"},
    {"include-nonfinite", TN_OPTION_FLAG, NULL, "also send infinities and NaN"},
    {"stop-on-diff", TN_OPTION_FLAG, NULL, "end a group at its first difference"},
    {"compare-only", TN_OPTION_FLAG, NULL, "compare eager calls and leave the referee out: no findings"},
    {"jsonl", TN_OPTION_PATH, "FILE", "write a line of JSON for each group"},
    {"baseline", TN_OPTION_PATH, "FILE", "exit with 1 on a bug that is not in this file"},
    {NULL},
};

static const struct tn_option campaign_options[] = {
    {"max-groups", TN_OPTION_INT, "N", "stop after this many groups (default 0: all)"},
    {"start-group", TN_OPTION_INT, "N", "begin with this group, counting from 1"},
    {"shard-index", TN_OPTION_INT, "I", "take this shard of the groups, counting from 0"},
    {"shard-count", TN_OPTION_INT, "N", "the number of shards (default 1)"},
    {"summary-every", TN_OPTION_INT, "N", "print a progress line on stderr after every N groups"},
    {"on", TN_OPTION_CHOICE, "local|slurm", "where the groups are fuzzed (default local)"},
    {"fresh", TN_OPTION_FLAG, NULL, "start again instead of continuing an interrupted run"},
    {NULL},
};

static const struct tn_option versions_options[] = {
    {"only", TN_OPTION_TEXT, "REGEX", "only the operations whose name, or one of whose APIs, matches"},
    {"fresh", TN_OPTION_FLAG, NULL, "start again instead of continuing an interrupted run"},
    {NULL},
};

static const struct tn_option pair_options[] = {
    {"operation", TN_OPTION_TEXT, "NAME", "the operation that both do (default: from their names)"},
    {"like", TN_OPTION_TEXT, "LIBRARY", "the library whose arrays your own function takes (default: found by trying)"},
    {NULL},
};

const struct tn_cli_command tn_diff_cli[] = {
    {"diff mine", .summary = "list the public callables of numerical libraries",
     .description = "The lists are kept for each library's version. With --only it prints the matching signatures.",
     .options = {choice_options}, .run = run_mine},
    {"diff match", .summary = "join the libraries' APIs into groups that do the same operation",
     .description = "Every group is run on ordinary inputs and is PASS, DIFF, ERROR or SKIP. A library that is not installed is named and skipped.",
     .options = {choice_options, strategy_options, match_options}, .run = run_match},
    {"diff groups", .summary = "list the matched groups",
     .options = {choice_options, groups_options}, .run = run_groups},
    {"diff fuzz", .summary = "find wrong results by comparing libraries with each other and with exact arithmetic",
     .description = "It mines and matches first if need be, and leaves a script for each bug. After an interruption the same command continues. Findings leave the exit code 0 unless --baseline is given.",
     .options = {choice_options, strategy_options, input_options, campaign_options}, .run = run_fuzz},
    {"diff versions", .operands = "LIBRARY OLD_PYTHON", .min_operands = 2, .max_operands = 2,
     .summary = "list what a library's version broke and mended",
     .description = "It fuzzes the library beside the copy that the interpreter OLD_PYTHON has. --lib-python chooses the new one.",
     .options = {versions_options, input_options}, .run = run_versions},
    {"diff pair", .operands = "API_A API_B", .min_operands = 2, .max_operands = 2,
     .summary = "compare two callables, your own included",
     .description = "Each is a dotted path, such as mylib.softplus. LIBRARY:PATH says which library entry runs it, for two versions of one package.",
     .options = {pair_options, input_options}, .run = run_pair},
    {"diff task", .operands = "FILE", .min_operands = 1, .max_operands = 1, .hidden = true,
     .summary = "fuzz the groups of one Slurm task", .run = run_task},
    {NULL},
};
// clang-format on
