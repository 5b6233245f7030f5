#include "findings/sarif.h"

#include "base/buf.h"
#include "base/path.h"
#include "findings/finding.h"

#include <ctype.h>

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static cJSON *run_of(const cJSON *log)
{
    return tn_json_first(tn_json_get(log, "runs"));
}

static void set_text(cJSON *object, const char *key, const char *text)
{
    tn_json_set_str(tn_json_set_object(object, key), "text", text);
}

static cJSON *push_location(cJSON *locations, const char *file, int64_t line, const char *root)
{
    struct tn_buf uri = {0};
    const char *path = tn_path_relative(file, root);
    tn_buf_puts(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        tn_buf_printf(&uri, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    cJSON *location = tn_json_push_object(locations);
    cJSON *physical = tn_json_set_object(location, "physicalLocation");
    tn_json_set_str(tn_json_set_object(physical, "artifactLocation"), "uri", tn_buf_str(&uri));
    tn_json_set_int(tn_json_set_object(physical, "region"), "startLine", TN_MAX(line, 1));
    tn_buf_release(&uri);
    return location;
}

void tn_sarif_add_result(cJSON *log, const cJSON *finding, const char *text, const char *root)
{
    cJSON *result = tn_json_push_object(tn_json_get(run_of(log), "results"));
    tn_json_set_str(result, "ruleId", field(finding, "law"));
    tn_json_set_str(result, "level", tn_finding_is_bug(finding) ? "error" : "note");
    set_text(result, "message", text);
    push_location(tn_json_set_array(result, "locations"), field(finding, "file"),
                  tn_json_int(finding, "line", 1), root);
    if (tn_json_get(finding, "promise_line"))
        set_text(push_location(tn_json_set_array(result, "relatedLocations"),
                               field(finding, "file"), tn_json_int(finding, "promise_line", 1),
                               root),
                 "message", "the promise");
    tn_json_set_str(tn_json_set_object(result, "partialFingerprints"), "tenonFinding/v1",
                    field(finding, "id"));
    if (tn_json_bool(finding, "accepted", false))
        tn_json_set_str(tn_json_push_object(tn_json_set_array(result, "suppressions")), "kind",
                        "external");
}

void tn_sarif_add_rule(cJSON *log, const char *law, const char *about)
{
    cJSON *driver = tn_json_get(tn_json_get(run_of(log), "tool"), "driver");
    cJSON *rule = tn_json_push_object(tn_json_get(driver, "rules"));
    tn_json_set_str(rule, "id", law);
    set_text(rule, "shortDescription", about);
}

cJSON *tn_sarif_new(void)
{
    cJSON *log = cJSON_CreateObject();
    tn_json_set_str(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    tn_json_set_str(log, "version", "2.1.0");
    cJSON *run = tn_json_push_object(tn_json_set_array(log, "runs"));
    cJSON *driver = tn_json_set_object(tn_json_set_object(run, "tool"), "driver");
    tn_json_set_str(driver, "name", "tenon");
    tn_json_set_array(driver, "rules");
    tn_json_set_array(run, "results");
    return log;
}
