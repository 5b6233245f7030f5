/* final_report.md. Tests that now fail come first, then suspected bugs. */
#include "base/markdown.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/report/gaps.h"
#include "flow/report/report.h"

enum { MAX_LISTED = 25 };

static int number(const cJSON *object, const char *key)
{
    return (int)tn_json_int(object, key, 0);
}

static void put_labelled(struct tn_buf *out, const char *label, const char *text)
{
    if (tn_is_empty(text))
        return;
    tn_buf_printf(out, "\n%s: ", label);
    tn_markdown_code(out, text);
    tn_buf_putc(out, '\n');
}

static void put_changes(struct tn_buf *out, const cJSON *changes, bool accepted)
{
    const char *heading =
        accepted ? "\n## Changes that were accepted\n"
                 : "\n## Tests that now fail\n\nEach is kept in the suite as it was.\n";
    TN_JSON_EACH (change, changes) {
        if (tn_equal(tn_json_str(change, "verdict", NULL), "intended") != accepted)
            continue;
        const char *test = tn_json_str(change, "test", "");
        tn_buf_printf(out, "%s\n### ", heading);
        heading = "";
        tn_markdown_code(out, *test ? test : "(the whole file)");
        tn_buf_putc(out, '\n');
        put_labelled(out, "Checks", tn_json_str(change, "checked", NULL));
        put_labelled(out, "Old", tn_json_str(change, "old", NULL));
        put_labelled(out, "New", tn_json_str(change, "new", NULL));
    }
}

static void put_bugs(struct tn_buf *out, const cJSON *bugs)
{
    if (tn_json_first(bugs))
        tn_buf_puts(out, "\n## Suspected bugs\n\nEach is kept in the suite as a strict xfail.\n");
    TN_JSON_EACH (bug, bugs) {
        tn_buf_puts(out, "\n### ");
        tn_markdown_code(out, tn_json_str(bug, "test", ""));
        tn_buf_puts(out, "\n\n");
        tn_markdown_line(out, tn_json_str(bug, "reason", ""));
        tn_buf_putc(out, '\n');
        put_labelled(out, "Evidence", tn_json_str(bug, "evidence", NULL));
        put_labelled(out, "Observed", tn_json_str(bug, "observed", NULL));
        if (tn_json_str(bug, "repro", NULL)) {
            tn_buf_putc(out, '\n');
            tn_markdown_fenced(out, "python", tn_json_str(bug, "repro", ""));
        }
    }
}

static void put_ratios(struct tn_buf *out, const cJSON *figures)
{
    static const char *const keys[] = {"lines", "branches", "mutants"};
    for (size_t i = 0; i < TN_COUNT(keys); i++) {
        tn_buf_puts(out, " | ");
        tn_report_put_ratio(out, tn_json_get(figures, keys[i]));
    }
    tn_buf_puts(out, " |\n");
}

static void put_summary(struct tn_buf *out, const cJSON *data)
{
    const char *root = tn_json_str(data, "project_root", "/");
    const char *file = tn_json_str(data, "test_file", NULL);
    tn_buf_puts(out, "\n## Summary\n\n");
    if (tn_json_str(data, "summary", NULL)) {
        tn_markdown_line(out, tn_json_str(data, "summary", ""));
        tn_buf_puts(out, " (By the model.)\n\n");
    }
    tn_buf_printf(out, "- Status: %s", tn_json_str(data, "status", ""));
    if (tn_json_str(data, "obstacle", NULL)) {
        tn_buf_puts(out, "; ");
        tn_markdown_line(out, tn_json_str(data, "obstacle", ""));
    }
    tn_buf_printf(out, "\n- Tests: %d passed, %d failed, %d errors, %d skipped, %d suspected bugs",
                  number(data, "passed"), number(data, "failed"), number(data, "errors"),
                  number(data, "skipped"), number(data, "suspected_bugs"));
    if (tn_json_get(data, "calls")) {
        tn_buf_puts(out, "\n- Calls between modules covered: ");
        tn_report_put_ratio(out, tn_json_get(data, "calls"));
    } else {
        tn_buf_puts(out, "\n- Lines covered: ");
        tn_report_put_ratio(out, tn_json_get(data, "lines"));
        tn_buf_puts(out, "\n- Branches covered: ");
        tn_report_put_ratio(out, tn_json_get(data, "branches"));
        tn_buf_puts(out, "\n- Mutants killed: ");
        tn_report_put_ratio(out, tn_json_get(data, "mutants"));
    }
    tn_buf_puts(out, "\n- Source: ");
    tn_markdown_code(out, tn_path_relative(tn_json_str(data, "source_file", ""), root));
    if (file) {
        tn_buf_puts(out, "\n- Test file: ");
        tn_markdown_code(out, tn_path_relative(file, root));
    }
    tn_buf_printf(out, "\n- Generator: %s, in %d epoch%s\n", tn_json_str(data, "generator", ""),
                  number(data, "epochs"), tn_plural((size_t)number(data, "epochs")));
}

static void put_tables(struct tn_buf *out, const cJSON *data)
{
    const cJSON *functions = tn_json_get(tn_json_get(data, "source"), "functions");
    if (!tn_json_first(tn_json_get(data, "trend")))
        return;
    tn_buf_puts(out, "\n## Coverage\n\n| Epoch | Passed | Failed | Lines | Branches | Mutants |\n"
                     "|---|---|---|---|---|---|\n");
    TN_JSON_EACH (point, tn_json_get(data, "trend")) {
        tn_buf_printf(out, "| %d | %d | %d", number(point, "epoch"), number(point, "passed"),
                      number(point, "failed") + number(point, "errors"));
        put_ratios(out, point);
    }
    if (tn_json_first(functions))
        tn_buf_puts(out, "\n| Function | Lines | Branches | Mutants |\n|---|---|---|---|\n");
    TN_JSON_EACH (function, functions) {
        tn_buf_puts(out, "| ");
        tn_markdown_code(out, tn_json_str(function, "name", ""));
        put_ratios(out, function);
    }
}

static void put_module_calls(struct tn_buf *out, const cJSON *pairs)
{
    static const char *const cells[] = {"from", "to", "covered", "missed"};
    if (tn_json_first(pairs))
        tn_buf_puts(
            out,
            "\n## Calls between modules\n\n| From | To | Covered | Missed |\n|---|---|---|---|\n");
    TN_JSON_EACH (pair, pairs) {
        for (size_t i = 0; i < TN_COUNT(cells); i++) {
            const cJSON *cell = tn_json_get(pair, cells[i]);
            tn_buf_puts(out, i ? " | " : "| ");
            if (cJSON_IsString(cell))
                tn_markdown_code(out, cell->valuestring);
            TN_JSON_EACH (name, cell) {
                tn_markdown_code(out, cJSON_IsString(name) ? name->valuestring : "");
                tn_buf_puts(out, name->next ? ", " : "");
            }
        }
        tn_buf_puts(out, " |\n");
    }
}

static void put_outcomes(struct tn_buf *out, const char *title, const cJSON *items)
{
    if (tn_json_first(items))
        tn_buf_printf(out, "\n## %s\n\n", title);
    TN_JSON_EACH (item, items) {
        tn_buf_puts(out, "- ");
        tn_markdown_line(out, tn_json_str(item, "block", ""));
        if (*tn_json_str(item, "test", "")) {
            tn_buf_putc(out, ' ');
            tn_markdown_code(out, tn_json_str(item, "test", ""));
        }
        tn_buf_puts(out, ": ");
        tn_markdown_line(out, tn_json_str(item, "reason", ""));
        tn_buf_putc(out, '\n');
    }
}

static void put_lines(struct tn_buf *out, const char *title, const cJSON *lines)
{
    if (tn_json_first(lines))
        tn_buf_printf(out, "\n## %s\n\n", title);
    TN_JSON_EACH (line, lines) {
        tn_buf_puts(out, "- ");
        tn_markdown_line(out, line->valuestring);
        tn_buf_putc(out, '\n');
    }
}

static void put_survivors(struct tn_buf *out, const cJSON *survivors)
{
    int count = 0;
    if (tn_json_first(survivors))
        tn_buf_puts(out, "\n## Changes that no test notices\n\n");
    TN_JSON_EACH (mutant, survivors) {
        if (count++ >= MAX_LISTED)
            continue;
        tn_buf_printf(out, "- line %d: ", number(mutant, "line"));
        tn_markdown_code(out, tn_json_str(mutant, "before", ""));
        tn_buf_puts(out, " to ");
        tn_markdown_code(out, tn_json_str(mutant, "after", ""));
        tn_buf_putc(out, '\n');
    }
    if (count > MAX_LISTED)
        tn_buf_printf(out, "- and %d more, in the JSON and HTML reports\n", count - MAX_LISTED);
}

static void put_requirements(struct tn_buf *out, const char *title, const cJSON *requirements,
                             bool checked)
{
    TN_JSON_EACH (requirement, requirements) {
        const cJSON *tests = tn_json_get(requirement, "tests");
        if ((tests->child != NULL) != checked)
            continue;
        if (title)
            tn_buf_printf(out, "\n## %s\n\n", title);
        title = NULL;
        tn_buf_printf(out, "- %s ", tn_json_str(requirement, "id", ""));
        if (tn_json_str(requirement, "callable", NULL)) {
            tn_markdown_code(out, tn_json_str(requirement, "callable", ""));
            tn_buf_puts(out, ": ");
        }
        char *half = tn_replace(tn_json_str(requirement, "text", ""), "\\<", "<");
        char *unescaped = tn_replace(half, "!\\[", "![");
        tn_markdown_line(out, unescaped);
        free(unescaped);
        free(half);
        tn_buf_puts(out, checked ? " Tests: " : "");
        if (tn_json_str(requirement, "why_untested", NULL)) {
            tn_buf_puts(out, " No test: ");
            tn_markdown_line(out, tn_json_str(requirement, "why_untested", ""));
            tn_buf_putc(out, '.');
        }
        TN_JSON_EACH (test, tests) {
            tn_markdown_code(out, test->valuestring);
            tn_buf_puts(out, test->next ? ", " : "");
        }
        tn_buf_putc(out, '\n');
    }
}

static void put_usage(struct tn_buf *out, const cJSON *usage)
{
    if (!tn_json_first(tn_json_get(usage, "stages")))
        return;
    bool priced = cJSON_IsNumber(tn_json_get(usage, "cost"));
    tn_buf_printf(
        out,
        "\n## The model\n\n| Stage | Calls | Tokens in | Tokens out |%s\n|---|---|---|---|%s\n",
        priced ? " Cost |" : "", priced ? "---|" : "");
    TN_JSON_EACH (stage, tn_json_get(usage, "stages")) {
        tn_buf_printf(out, "| %s | %d | %d | %d |", tn_json_str(stage, "stage", ""),
                      number(stage, "calls"), number(stage, "input_tokens"),
                      number(stage, "output_tokens"));
        if (priced)
            tn_buf_printf(out, " %.4f |", tn_json_double(stage, "cost", 0));
        tn_buf_putc(out, '\n');
    }
}

void tn_report_put_markdown(struct tn_buf *out, const cJSON *data)
{
    tn_buf_puts(out, "# Report on ");
    tn_markdown_code(out, tn_json_str(data, "target", ""));
    tn_buf_putc(out, '\n');
    put_changes(out, tn_json_get(data, "changes"), false);
    put_changes(out, tn_json_get(data, "changes"), true);
    put_bugs(out, tn_json_get(data, "bugs"));
    put_summary(out, data);
    put_outcomes(out, "Left out, with their last errors", tn_json_get(data, "set_aside"));
    put_lines(out, "Tests that you rejected", tn_json_get(data, "rejected"));
    put_outcomes(out, "Failures that were repaired", tn_json_get(data, "repaired"));
    put_outcomes(out, "Refused", tn_json_get(data, "refused"));
    if (!tn_json_get(data, "calls"))
        put_tables(out, data);
    put_module_calls(out, tn_json_get(data, "module_calls"));
    tn_markdown_gaps(out, tn_json_get(data, "uncovered"));
    put_survivors(out, tn_json_get(data, "survivors"));
    put_requirements(out, "Requirements that no test checks", tn_json_get(data, "requirements"),
                     false);
    put_requirements(out, "Requirements", tn_json_get(data, "requirements"), true);
    put_lines(out, "Learned from error messages", tn_json_get(data, "learned"));
    put_lines(out, "Inputs that were given up", tn_json_get(data, "abandoned"));
    put_usage(out, tn_json_get(data, "usage"));
    put_lines(out, "Limits", tn_json_get(data, "limits"));
}
