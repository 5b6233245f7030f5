#include "findings/report.h"

#include "base/markdown.h"
#include "base/text.h"
#include "findings/finding.h"
#include "findings/script_numeric.h"

#include <math.h>

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

/* Code that is safe in a table's cell. */
static void put_code(struct tn_buf *out, const char *text)
{
    char *escaped = tn_replace(text, "|", "\\|");
    if (*text)
        tn_markdown_code(out, escaped);
    free(escaped);
}

/* The cells of a table's row, from those keys of an object; the caller ends the row. */
static void put_cells(struct tn_buf *out, const cJSON *object, const char *const *keys)
{
    for (; *keys; keys++) {
        tn_buf_puts(out, "| ");
        put_code(out, field(object, *keys));
        tn_buf_putc(out, ' ');
    }
}

static void put_evidence(struct tn_buf *out, const cJSON *finding)
{
    tn_buf_puts(out, "\n## Why it is wrong\n\n");
    tn_markdown_line(out, field(finding, "reason"));
    tn_buf_putc(out, '\n');
    if (*field(finding, "formula")) {
        tn_buf_puts(out, "\n- The right value comes from ");
        put_code(out, field(finding, "formula"));
        tn_buf_puts(out, " in mpmath, on the input as rounded to its dtype, with the precision "
                         "raised until it stopped changing.\n");
    } else if (*field(finding, "reference")) {
        tn_buf_puts(out, "\n- The right value is that of ");
        put_code(out, field(finding, "reference"));
        tn_buf_puts(out, " in float64, borne out by a residual or by another library.\n");
    }
    double error = tn_json_double(finding, "relative_error", INFINITY);
    if (isfinite(error))
        tn_buf_printf(out, "- The relative error is %.2g, or %.2g ULPs.\n", error,
                      tn_json_double(finding, "ulps", 0));
    if (tn_json_double(finding, "sensitivity", 0) > 0)
        tn_buf_printf(out, "- One ULP of the input moves the right value by a relative %.2g.\n",
                      tn_json_double(finding, "sensitivity", 0));
    const cJSON *curve = tn_json_get(finding, "curve");
    if (tn_json_get(curve, "onset")) {
        tn_buf_puts(out, "- The error starts where ");
        put_code(out, field(curve, "argument"));
        tn_buf_printf(out, " reaches about %.3g.\n", tn_json_double(curve, "onset", 0));
    }
    if (tn_json_int(finding, "length", 1) > 1)
        tn_buf_puts(out, "- The same number alone, in an array of one, gives a right result.\n");
}

static void put_table(struct tn_buf *out, const char *heading, const cJSON *rows,
                      const char *const *keys)
{
    tn_buf_puts(out, tn_json_first(rows) ? heading : "");
    TN_JSON_EACH (row, rows) {
        put_cells(out, row, keys);
        tn_buf_puts(out, "|\n");
    }
}

static void put_listing(struct tn_buf *out, const char *python)
{
    tn_buf_puts(out, "\n## To reproduce\n\n");
    tn_markdown_fenced(out, "python", python);
    tn_buf_putc(out, '\n');
}

static void put_replay(struct tn_buf *out, const cJSON *finding)
{
    if (!*field(finding, "replayed_with"))
        return;
    tn_buf_printf(out, "\nLast replay: %s, with ", field(finding, "replay"));
    tn_markdown_line(out, field(finding, "replayed_with"));
    tn_buf_puts(out, ".\n");
}

static void put_law(struct tn_buf *out, const cJSON *finding)
{
    static const char *const rows[][2] = {{"Input", "input"},       {"Result", "got"},
                                          {"Expected", "expected"}, {"Verdict", "verdict"},
                                          {"Law", "law"},           {"Promised by", "promised_by"}};
    put_listing(out, field(finding, "code"));
    for (size_t i = 0; i < TN_COUNT(rows); i++) {
        if (!*field(finding, rows[i][1]))
            continue;
        tn_buf_printf(out, "- %s: ", rows[i][0]);
        put_code(out, field(finding, rows[i][1]));
        tn_buf_putc(out, '\n');
    }
    put_replay(out, finding);
    put_table(out, "\n## More inputs\n\n| Input | Result | Expected |\n|---|---|---|\n",
              tn_json_get(finding, "examples"), (const char *[]){"input", "got", "expected", NULL});
}

static void put_differential(struct tn_buf *out, const cJSON *finding)
{
    struct tn_buf snippet = {0};
    tn_numeric_put_snippet(&snippet, finding);
    put_listing(out, snippet.data);
    tn_buf_release(&snippet);
    tn_buf_puts(out, "| Result | Right value |\n|---|---|\n");
    put_cells(out, finding, (const char *[]){"got", "expected", NULL});
    tn_buf_puts(out, "|\n\nSeen in ");
    tn_markdown_line(out, field(finding, "library"));
    tn_buf_putc(out, ' ');
    tn_markdown_line(out, field(finding, "version"));
    tn_buf_puts(out, ".\n");
    put_replay(out, finding);
    put_evidence(out, finding);
    put_table(out,
              "\n## More inputs\n\n| Dtype | Input | Result | Right value |\n|---|---|---|---|\n",
              tn_json_get(finding, "examples"),
              (const char *[]){"dtype", "input", "got", "expected", NULL});
    put_table(out, "\n## Other libraries\n\n| API | Mode | Result | Ruling |\n|---|---|---|---|\n",
              tn_json_get(finding, "outputs"),
              (const char *[]){"api", "mode", "got", "ruling", NULL});
}

void tn_report_put_bug(struct tn_buf *out, const cJSON *finding)
{
    struct tn_buf title = {0};
    bool differential = tn_finding_is_differential(finding);
    if (!differential)
        tn_buf_printf(&title, "%s: ", field(finding, "api"));
    tn_finding_put_claim(&title, finding);
    tn_buf_puts(out, "# ");
    tn_markdown_line(out, tn_buf_str(&title));
    tn_buf_putc(out, '\n');
    tn_buf_release(&title);
    (differential ? put_differential : put_law)(out, finding);
    if (*field(finding, "note")) {
        tn_buf_puts(out, "\n## Note\n\n");
        tn_markdown_line(out, field(finding, "note"));
        tn_buf_putc(out, '\n');
    }
    tn_buf_puts(out, "\nFound by tenon as ");
    put_code(out, field(finding, "id"));
    tn_buf_puts(out, ".\n");
}

static void put_index_table(struct tn_buf *out, const cJSON *findings, bool differential,
                            const char *heading, const char *const *keys)
{
    TN_JSON_EACH (finding, findings) {
        if (tn_finding_is_differential(finding) != differential)
            continue;
        char *name = tn_finding_name(finding);
        tn_buf_puts(out, heading);
        heading = "";
        put_cells(out, finding, keys);
        tn_buf_printf(out, "| [script](repros/%s.py), [report](reports/%s.md) |\n", name, name);
        free(name);
    }
}

void tn_report_put_index(struct tn_buf *out, const cJSON *findings)
{
    size_t count = (size_t)cJSON_GetArraySize(findings);
    tn_buf_printf(
        out,
        "# %zu finding%s\n\n"
        "Found by tenon, the most serious first. Each script in `repros/` needs only the "
        "library at fault. It exits\nwith 1 while the bug is live, 0 once it is not, and "
        "77 without the library. `test_regressions.py` holds the\nsame checks for pytest, "
        "and `reports/` a bug report for each.\n",
        count, tn_plural(count));
    put_index_table(out, findings, false,
                    "\nThese need their project: run a script inside it, or give it the project's "
                    "folder as an argument.\n\n"
                    "| API | Law | Verdict | Input | Result | Expected | Files |\n"
                    "|---|---|---|---|---|---|---|\n",
                    (const char *[]){"api", "law", "verdict", "input", "got", "expected", NULL});
    put_index_table(
        out, findings, true,
        "\n| API | Version | Mode | Dtype | Input | Result | Right value | Severity | Files |\n"
        "|---|---|---|---|---|---|---|---|---|\n",
        (const char *[]){"api", "version", "mode", "dtype", "input", "got", "expected", "severity",
                         NULL});
}
