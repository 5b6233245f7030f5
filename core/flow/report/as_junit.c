/* JUnit XML, in the dialect that pytest writes: a suspected bug is a skipped test. */
#include "base/quote.h"
#include "base/text.h"
#include "flow/report/report.h"

static const char *element_for(const cJSON *test)
{
    const char *outcome = tn_json_str(test, "outcome", "");
    if (tn_equal(outcome, "passed"))
        return NULL;
    if (tn_equal(outcome, "skipped") || tn_equal(outcome, "xfailed"))
        return "skipped";
    return tn_equal(outcome, "error") ? "error" : "failure";
}

static void put_attribute(struct tn_buf *out, const char *name, const char *value)
{
    tn_buf_printf(out, " %s=\"", name);
    tn_quote_markup(out, value);
    tn_buf_putc(out, '"');
}

static void put_case(struct tn_buf *out, const char *suite, const cJSON *test)
{
    const char *name = tn_json_str(test, "name", "");
    const char *element = element_for(test);
    tn_buf_puts(out, "    <testcase");
    put_attribute(out, "classname", suite);
    put_attribute(out, "name", *name ? name : "(collection)");
    tn_buf_printf(out, " time=\"%.3f\"", tn_json_double(test, "seconds", 0));
    if (!element) {
        tn_buf_puts(out, "/>\n");
        return;
    }
    bool bug = tn_equal(tn_json_str(test, "outcome", NULL), "xfailed");
    tn_buf_printf(out, ">\n      <%s", element);
    put_attribute(out, "type", bug ? "pytest.xfail" : tn_json_str(test, "error_type", ""));
    put_attribute(out, "message", tn_json_str(test, "message", ""));
    tn_buf_putc(out, '>');
    tn_quote_markup(out, tn_json_str(test, "traceback", ""));
    tn_buf_printf(out, "</%s>\n    </testcase>\n", element);
}

void tn_report_put_junit(struct tn_buf *out, const cJSON *data)
{
    const char *suite = tn_json_str(data, "target", "");
    size_t tests = 0, failures = 0, errors = 0, skipped = 0;
    double seconds = 0;
    TN_JSON_EACH (test, tn_json_get(data, "tests")) {
        const char *element = element_for(test);
        tests++;
        failures += tn_equal(element, "failure");
        errors += tn_equal(element, "error");
        skipped += tn_equal(element, "skipped");
        seconds += tn_json_double(test, "seconds", 0);
    }
    /* A run that gave no suite must not look green to whoever reads only this file. */
    const char *obstacle = tn_json_str(data, "obstacle", NULL);
    tn_buf_puts(out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites>\n  <testsuite");
    put_attribute(out, "name", suite);
    tn_buf_printf(
        out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
        tests + (obstacle != NULL), failures, errors + (obstacle != NULL), skipped, seconds);
    TN_JSON_EACH (test, tn_json_get(data, "tests"))
        put_case(out, suite, test);
    if (obstacle) {
        cJSON *test = cJSON_CreateObject();
        tn_json_set_str(test, "name", "(no suite)");
        tn_json_set_str(test, "outcome", "error");
        tn_json_set_str(test, "message", obstacle);
        put_case(out, suite, test);
        cJSON_Delete(test);
    }
    tn_buf_puts(out, "  </testsuite>\n</testsuites>\n");
}
