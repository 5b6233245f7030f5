#include "compare/reports.h"

#include "base/markdown.h"
#include "base/text.h"
#include "compare/compare.h"
#include "findings/finding.h"
#include "findings/sarif.h"

enum { MOST_IN_FULL = 20 }; /* a comment's length is limited */

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static char *explanation(const cJSON *row)
{
    bool reference = tn_json_get(row, "reference") != NULL;
    return tn_format("%s\n%s %s\n%s %s%s%s", field(row, "input"),
                     reference ? "# reference:" : "# old:", field(row, "old"),
                     reference ? "# rewrite:  " : "# new:", field(row, "new"),
                     *field(row, "note") ? "\n# " : "", field(row, "note"));
}

static char *why_undecided(const cJSON *row)
{
    struct tn_strvec lines = {0};
    tn_json_strings(tn_json_get(row, "unreached"), &lines);
    char *places = tn_strvec_join(&lines, ", ");
    char *why = *field(row, "note") ? tn_strdup(field(row, "note"))
                                    : tn_format("%s%s", *places ? "not reached: " : "", places);
    free(places);
    tn_strvec_release(&lines);
    return why;
}

cJSON *tn_compare_as_tests(const cJSON *result)
{
    cJSON *data = cJSON_CreateObject();
    tn_json_set_str(data, "target", "tenon compare");
    tn_json_set_copy(data, "obstacle", tn_json_get(result, "obstacle"));
    cJSON *tests = tn_json_set_array(data, "tests");
    TN_JSON_EACH (row, tn_json_get(result, "rows")) {
        cJSON *test = tn_json_push_object(tests);
        bool found = tn_finding_is_bug(row);
        char *text = found ? explanation(row) : why_undecided(row);
        tn_json_set_str(test, "name", field(row, "api"));
        tn_json_set_str(test, "outcome",
                        tn_row_fails(row)                         ? "failed"
                        : found                                   ? "xfailed"
                        : tn_equal(field(row, "verdict"), "same") ? "passed"
                                                                  : "skipped");
        tn_json_set_str(test, "error_type", field(row, "verdict"));
        tn_json_set_strf(test, "message", "%s%s%s", field(row, "verdict"), *text ? ": " : "",
                         found ? field(row, "claim") : text);
        tn_json_set_str(test, "traceback", found ? text : "");
        free(text);
    }
    return data;
}

/* Code scanning shows a result beside the diff only if it lies on a changed line. */
static void place_at_edit(cJSON *finding)
{
    TN_JSON_EACH (hunk, tn_json_get(finding, "hunks"))
        TN_JSON_EACH (line, tn_json_get(hunk, "lines"))
            if (*field(line, "mark") == '+' && tn_json_get(line, "reached")) {
                tn_json_set_str(finding, "file", field(hunk, "file"));
                tn_json_set_int(finding, "line", tn_json_int(line, "number", 1));
                return;
            }
}

void tn_compare_put_sarif(struct tn_buf *out, const cJSON *result)
{
    cJSON *log = tn_sarif_new();
    tn_sarif_add_rule(log, TN_LAW_OF_REVISIONS, "A callable does what it did in the old revision");
    tn_sarif_add_rule(log, TN_LAW_OF_REWRITES, "A rewrite does what its reference does");
    TN_JSON_EACH (row, tn_json_get(result, "rows")) {
        if (!tn_finding_is_bug(row))
            continue;
        cJSON *finding = cJSON_Duplicate(row, true);
        char *shown = explanation(row);
        char *text = tn_format("%s: %s.\n%s", field(row, "api"), field(row, "claim"), shown);
        tn_json_set_str(finding, "law",
                        tn_json_get(row, "reference") ? TN_LAW_OF_REWRITES : TN_LAW_OF_REVISIONS);
        place_at_edit(finding);
        tn_sarif_add_result(log, finding, text, "/");
        free(text);
        free(shown);
        cJSON_Delete(finding);
    }
    tn_json_put_pretty(out, log);
    cJSON_Delete(log);
}

static void put_change(struct tn_buf *out, const cJSON *row)
{
    struct tn_buf diff = {0};
    char *text = explanation(row);
    tn_buf_puts(out, "\n### ");
    tn_markdown_code(out, field(row, "api"));
    tn_buf_printf(out, ": %s\n\n", field(row, "claim"));
    tn_markdown_fenced(out, "python", text);
    TN_JSON_EACH (hunk, tn_json_get(row, "hunks")) {
        const cJSON *lines = tn_json_get(hunk, "lines");
        tn_buf_printf(&diff, "@@ %s:%lld @@\n", field(hunk, "file"),
                      (long long)tn_json_int(tn_json_first(lines), "number", 0));
        TN_JSON_EACH (line, lines)
            tn_buf_printf(&diff, "%s%s\n", field(line, "mark"), field(line, "text"));
    }
    tn_buf_puts(out, "\n");
    if (diff.len)
        tn_markdown_fenced(out, "diff", diff.data);
    tn_buf_printf(out, "%sIf this is intended, add `%s` to the baseline.\n", diff.len ? "\n" : "",
                  field(row, "id"));
    tn_buf_release(&diff);
    free(text);
}

static void put_table_row(struct tn_buf *out, const cJSON *row)
{
    const cJSON *lines = tn_json_get(row, "changed_lines");
    char *api = tn_replace(field(row, "api"), "|", "\\|");
    tn_buf_puts(out, "| ");
    tn_markdown_code(out, api);
    tn_buf_printf(out, " | %s%s | %lld | %lld of %lld |\n", field(row, "verdict"),
                  tn_json_bool(row, "accepted", false) ? ", intended" : "",
                  (long long)tn_json_int(row, "cases", 0),
                  (long long)tn_json_int(lines, "reached", 0),
                  (long long)tn_json_int(lines, "total", 0));
    free(api);
}

void tn_compare_put_markdown(struct tn_buf *out, const cJSON *result)
{
    const cJSON *rows = tn_json_get(result, "rows");
    size_t failing = 0, shown = 0;
    TN_JSON_EACH (row, rows)
        failing += tn_row_fails(row);
    tn_buf_puts(out, "<!-- tenon compare -->\n## ");
    if (tn_json_get(result, "obstacle")) {
        tn_buf_puts(out, "The comparison failed\n\n");
        tn_markdown_line(out, field(result, "obstacle"));
        tn_buf_putc(out, '\n');
    } else if (failing) {
        tn_buf_printf(out, "Behaviour changed in %zu of %d callables\n", failing,
                      cJSON_GetArraySize(rows));
    } else {
        tn_buf_puts(out, "No unintended change in behaviour was found\n");
    }
    if (tn_json_first(rows))
        tn_buf_puts(
            out, "\n| Callable | Verdict | Cases | Changed lines reached |\n|---|---|--:|--:|\n");
    TN_JSON_EACH (row, rows)
        put_table_row(out, row);
    TN_JSON_EACH (row, rows)
        if (tn_row_fails(row) && shown++ < MOST_IN_FULL)
            put_change(out, row);
}
