#include "findings/report.h"

#include "base/text.h"
#include "findings/script_numeric.h"

#include <math.h>

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

static void put_prose(struct tn_buf *out, const char *text)
{
    for (; *text; text++)
        tn_buf_printf(out, strchr("\\`*_[]<>|&", *text) ? "\\%c" : "%c",
                      (unsigned char)*text < ' ' ? ' ' : *text);
}

/* Code that is safe in a table's cell. */
static void put_code(struct tn_buf *out, const char *text)
{
    tn_buf_puts(out, *text ? "`" : "");
    for (const char *c = text; *c; c++) {
        tn_buf_puts(out, *c == '|' ? "\\" : "");
        tn_buf_putc(out, *c == '`' ? '\'' : (unsigned char)*c < ' ' ? ' ' : *c);
    }
    tn_buf_puts(out, *text ? "`" : "");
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
    put_prose(out, field(finding, "reason"));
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

void tn_report_put_bug(struct tn_buf *out, const cJSON *finding)
{
    struct tn_buf text = {0};
    tn_repro_put_claim(&text, finding);
    tn_buf_puts(out, "# ");
    put_prose(out, text.data);
    tn_buf_puts(out, "\n\nSeen in ");
    put_prose(out, field(finding, "library"));
    tn_buf_putc(out, ' ');
    put_prose(out, field(finding, "version"));
    tn_buf_clear(&text);
    tn_repro_put_snippet(&text, finding);
    tn_buf_printf(out, ".\n\n## To reproduce\n\n````python\n%s````\n\n", text.data);
    tn_buf_release(&text);
    tn_buf_puts(out, "| Result | Right value |\n|---|---|\n");
    put_cells(out, finding, (const char *[]){"got", "expected", NULL});
    tn_buf_puts(out, "|\n");
    put_evidence(out, finding);
    put_table(out,
              "\n## More inputs\n\n| Dtype | Input | Result | Right value |\n|---|---|---|---|\n",
              tn_json_get(finding, "examples"),
              (const char *[]){"dtype", "input", "got", "expected", NULL});
    put_table(out, "\n## Other libraries\n\n| API | Mode | Result | Ruling |\n|---|---|---|---|\n",
              tn_json_get(finding, "outputs"),
              (const char *[]){"api", "mode", "got", "ruling", NULL});
    if (*field(finding, "note")) {
        tn_buf_puts(out, "\n## Note\n\n");
        put_prose(out, field(finding, "note"));
        tn_buf_putc(out, '\n');
    }
    tn_buf_puts(out, "\nFound by tenon as ");
    put_code(out, field(finding, "id"));
    tn_buf_puts(out, ".\n");
}

void tn_report_put_index(struct tn_buf *out, const cJSON *findings)
{
    static const char *const keys[] = {"api", "version",  "mode",     "dtype", "input",
                                       "got", "expected", "severity", NULL};
    size_t count = (size_t)cJSON_GetArraySize(findings);
    tn_buf_printf(
        out,
        "# %zu finding%s\n\n"
        "Found by tenon, the most serious first. Each script in `repros/` needs only the "
        "library at fault. It exits\nwith 1 while the bug is live, 0 once it is not, and "
        "77 without the library. `test_regressions.py` holds the\nsame checks for pytest, "
        "and `reports/` a bug report for each.\n\n"
        "| API | Version | Mode | Dtype | Input | Result | Right value | Severity | Files |\n"
        "|---|---|---|---|---|---|---|---|---|\n",
        count, tn_plural(count));
    TN_JSON_EACH (finding, findings) {
        char *name = tn_repro_name(finding);
        put_cells(out, finding, keys);
        tn_buf_printf(out, "| [script](repros/%s.py), [report](reports/%s.md) |\n", name, name);
        free(name);
    }
}
