#include "check/reports.h"

#include "base/buf.h"
#include "base/text.h"
#include "findings/finding.h"
#include "findings/sarif.h"

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static char *explanation(const cJSON *finding)
{
    struct tn_buf text = {0};
    tn_buf_printf(&text, "%s: %s.\ninput: %s\ngot: %s\nexpected: %s", field(finding, "api"),
                  field(finding, "claim"), field(finding, "input"), field(finding, "got"),
                  field(finding, "expected"));
    if (*field(finding, "promised_by"))
        tn_buf_printf(&text, "\npromised by %s%s%s", field(finding, "promised_by"),
                      *field(finding, "promise") ? ": " : "", field(finding, "promise"));
    return tn_buf_detach(&text);
}

static cJSON *push_test(cJSON *tests, const cJSON *module, const char *callable, const char *law,
                        const char *outcome, const char *message)
{
    cJSON *test = tn_json_push_object(tests);
    tn_json_set_strf(test, "name", "%s%s%s%s%s",
                     tn_json_str(module, "module", field(module, "target")), *callable ? "." : "",
                     callable, *law ? ": " : "", law);
    tn_json_set_str(test, "outcome", outcome);
    tn_json_set_str(test, "message", message);
    return test;
}

static void push_cell(cJSON *tests, const cJSON *result, const cJSON *module, const cJSON *row,
                      const cJSON *cell)
{
    cJSON *test = push_test(tests, module, field(row, "name"), field(cell, "law"),
                            tn_equal(field(cell, "state"), "held") ? "passed" : "skipped",
                            field(cell, "reason"));
    TN_JSON_EACH (finding, tn_json_get(result, "findings")) {
        if (!tn_equal(field(finding, "id"), field(cell, "finding")))
            continue;
        char *text = explanation(finding);
        bool fails = tn_finding_is_bug(finding) && !tn_json_bool(finding, "accepted", false);
        tn_json_set_str(test, "outcome", fails ? "failed" : "xfailed");
        tn_json_set_str(test, "error_type", field(finding, "verdict"));
        tn_json_set_strf(test, "message", "%s %s: %s", field(finding, "verdict"),
                         field(finding, "id"), field(finding, "claim"));
        tn_json_set_str(test, "traceback", text);
        free(text);
    }
}

cJSON *tn_check_as_tests(const cJSON *result)
{
    cJSON *data = cJSON_CreateObject();
    tn_json_set_str(data, "target", "tenon check");
    cJSON *tests = tn_json_set_array(data, "tests");
    TN_JSON_EACH (module, tn_json_get(result, "modules")) {
        if (tn_json_get(module, "error"))
            push_test(tests, module, "", "", "error", field(module, "error"));
        TN_JSON_EACH (row, tn_json_get(module, "callables")) {
            const char *why = tn_json_str(row, "unchecked", tn_json_str(row, "left_out", NULL));
            if (why)
                push_test(tests, module, field(row, "name"), "", "skipped", why);
            TN_JSON_EACH (cell, tn_json_get(row, "laws"))
                push_cell(tests, result, module, row, cell);
        }
    }
    return data;
}

void tn_check_put_sarif(struct tn_buf *out, const cJSON *result, const struct tn_laws *laws,
                        const char *project_root)
{
    cJSON *log = tn_sarif_new();
    TN_EACH (struct tn_law *const, law, &laws->all)
        if (tn_laws_find(laws, (*law)->name) == *law)
            tn_sarif_add_rule(log, (*law)->name, (*law)->about);
    TN_JSON_EACH (finding, tn_json_get(result, "findings")) {
        char *text = explanation(finding);
        tn_sarif_add_result(log, finding, text, project_root);
        free(text);
    }
    tn_json_put_pretty(out, log);
    cJSON_Delete(log);
}
