/* Comparing two revisions, or two callables (docs/protocol.md). */
#include "base/fs.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "compare/compare.h"
#include "compare/reports.h"
#include "engine/claims.h"
#include "findings/source.h"
#include "flow/report/report.h"

static void put_junit(struct tn_buf *out, const cJSON *result)
{
    cJSON *tests = tn_compare_as_tests(result);
    tn_report_put_junit(out, tests);
    cJSON_Delete(tests);
}

static const struct {
    const char *option;
    void (*put)(struct tn_buf *out, const cJSON *result);
} REPORTS[] = {
    {"junit", put_junit}, {"sarif", tn_compare_put_sarif}, {"markdown", tn_compare_put_markdown}};

static tn_rc write_reports(const cJSON *args, const cJSON *result, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(REPORTS); i++) {
        const char *path = tn_json_str(args, REPORTS[i].option, NULL);
        struct tn_buf text = {0};
        if (!path)
            continue;
        REPORTS[i].put(&text, result);
        rc = tn_output_write(path, text.data, text.len, err);
        tn_buf_release(&text);
    }
    return rc;
}

static tn_rc compare(struct tn_request *request, struct tn_baseline *baseline,
                     const struct tn_strvec *targets, cJSON *result, struct tn_err *err)
{
    const char *accepted = tn_config_str(request->config, "run.baseline");
    const char *against = tn_json_str(request->args, "against", NULL);
    bool reference = tn_json_bool(request->args, "reference", false);
    struct tn_comparison comparison = {
        request->config,          request->host, NULL,
        tn_request_pool(request), baseline,      tn_json_set_array(result, "rows")};
    if (reference && (targets->len != 2 || against))
        return tn_fail(err, TN_EINPUT,
                       against ? "--reference compares two callables, and takes no --against"
                               : "--reference takes two callables: the truth, then the rewrite");
    TN_TRY(tn_config_require_trust(request->config, err));
    TN_TRY(accepted ? tn_baseline_load(baseline, accepted, err) : TN_OK);
    TN_TRY(tn_request_db(request, &comparison.db, err));
    struct tn_claim_asker asker;
    comparison.model = tn_claim_asker_init(&asker, request, comparison.db);
    if (reference)
        return tn_compare_with_reference(&comparison, targets->items[0], targets->items[1], err);
    tn_json_set_str(result, "against", against ? against : "HEAD");
    return tn_compare_revisions(&comparison, against ? against : "HEAD", targets, result, err);
}

static tn_rc handle_compare(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    for (size_t i = 0; i < TN_COUNT(REPORTS); i++)
        TN_TRY(tn_output_check(tn_json_str(request->args, REPORTS[i].option, NULL), err));
    struct tn_baseline baseline = {0};
    struct tn_strvec targets = {0};
    double start = tn_host_now(request->host);
    tn_json_strings(tn_json_get(request->args, "targets"), &targets);
    tn_rc rc = compare(request, &baseline, &targets, result, err);
    tn_strvec_release(&targets);
    tn_baseline_release(&baseline);
    bool unmet = false;
    TN_JSON_EACH (row, tn_json_get(result, "rows"))
        unmet |= tn_row_fails(row);
    tn_json_set_int(result, "exit_code", unmet ? TN_EXIT_UNMET : TN_EXIT_DONE);
    tn_json_set_double(result, "seconds", tn_host_now(request->host) - start);
    if (rc == TN_OK)
        return write_reports(request->args, result, err);
    struct tn_err lesser; /* a report must not be left from an earlier, greener run */
    tn_json_set_str(result, "obstacle", err->text);
    write_reports(request->args, result, &lesser);
    return rc;
}

/* Beside the module's test file, under a name of its own. */
static tn_rc write_test(const cJSON *finding, cJSON *result, struct tn_err *err)
{
    const char *text = tn_json_str(finding, "regression_test", NULL),
               *id = tn_json_str(finding, "id", "");
    if (!text)
        return tn_fail(err, TN_EINPUT, "%s was not found by `tenon compare`", id);
    const char *beside = tn_json_str(finding, "test_file", "tests/test_removed.py");
    char *name =
        tn_format("%.*s_%s.py", (int)(strlen(beside) - TN_MIN(strlen(beside), 3)), beside, id);
    if (tn_ends_with(beside, "_test.py")) {
        free(name);
        name = tn_format("%.*s_%s_test.py", (int)(strlen(beside) - strlen("_test.py")), beside, id);
    }
    char *path = tn_path_join(tn_json_str(finding, "project", "."), name);
    tn_json_set_str(result, "test_file", path);
    tn_rc rc = tn_fs_exists(path) ? tn_fail(err, TN_EINPUT, "%s is there already", name)
                                  : tn_fs_write_text(path, text, err);
    free(path);
    free(name);
    return rc;
}

static tn_rc handle_add_test(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_finding_source source = {0};
    cJSON *finding = NULL;
    TN_TRY(tn_request_db(request, &source.db, err));
    TN_TRY(tn_finding_source_get(&source, tn_json_str(request->args, "id", ""), &finding, err));
    tn_rc rc = write_test(finding, result, err);
    cJSON_Delete(finding);
    return rc;
}

extern const struct tn_command tn_compare_commands[];
const struct tn_command tn_compare_commands[] = {
    {"compare", TN_COMMAND_JOB, handle_compare},
    {"compare.add_test", TN_COMMAND_QUERY, handle_add_test},
    {NULL},
};
