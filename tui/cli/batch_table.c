#include "cli/batch_table.h"

#include "base/clock.h"
#include "base/quote.h"
#include "base/text.h"
#include "cli/cmd_run.h"
#include "cli/print.h"

enum { TARGET, STATUS, TESTS, BUGS, LINES, BRANCHES, MUTANTS, TIME, COLUMNS };

static const char *const HEADINGS[COLUMNS] = {"target", "status",   "tests",   "bugs",
                                              "lines",  "branches", "mutants", "time"};

static const char HTML_HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>tenon batch</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .3rem .6rem; text-align: right; border-bottom: 1px solid #8884 }\n"
    "th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left }\n"
    "td:first-child { font-family: ui-monospace, monospace; overflow-wrap: anywhere }\n"
    "tfoot { font-weight: 600 } meter { width: 4rem } .failed, .error { color: #d33 }\n"
    ".error { white-space: pre-wrap }\n</style>\n";

static const cJSON *ratio_in(const cJSON *row, int column)
{
    return column >= LINES && column <= MUTANTS ? tn_json_get(row, HEADINGS[column]) : NULL;
}

/* Rounded down, so that 100 means all; -1 when there was nothing to count. */
static int percent_of(const cJSON *ratio)
{
    int64_t total = tn_json_int(ratio, "total", 0);
    int64_t part = tn_json_int(ratio, "covered", tn_json_int(ratio, "killed", 0));
    return total > 0 ? (int)(100 * part / total) : -1;
}

/* The batch itself is the last row. The caller frees. */
static char *cell(const cJSON *row, int column)
{
    struct tn_buf text = {0};
    int64_t targets = tn_json_int(row, "targets_total", -1);
    if (column == TARGET && targets >= 0)
        tn_buf_printf(&text, "all %jd", (intmax_t)targets);
    else if (column == STATUS && targets >= 0)
        tn_buf_printf(&text, "%jd with a suite", (intmax_t)tn_json_int(row, "targets_passed", 0));
    else if (column == TARGET || column == STATUS)
        tn_buf_puts(&text, tn_json_str(row, HEADINGS[column], ""));
    else if (column == TESTS || column == BUGS)
        tn_buf_printf(&text, "%jd",
                      (intmax_t)tn_json_int(row, column == TESTS ? "passed" : "suspected_bugs", 0));
    else if (column == TIME)
        tn_put_duration(&text, tn_json_double(row, "seconds", 0));
    else if (percent_of(ratio_in(row, column)) >= 0)
        tn_buf_printf(&text, "%d%%", percent_of(ratio_in(row, column)));
    else
        tn_buf_putc(&text, '-');
    if (tn_json_int(ratio_in(row, column), "untried", 0))
        tn_buf_printf(&text, " (%jd untried)",
                      (intmax_t)tn_json_int(ratio_in(row, column), "untried", 0));
    return tn_buf_detach(&text);
}

void tn_batch_row_put(const cJSON *row, struct tn_buf *out)
{
    const char *error = tn_json_str(row, "error", NULL);
    size_t tests = (size_t)tn_json_int(row, "passed", 0);
    size_t bugs = (size_t)tn_json_int(row, "suspected_bugs", 0);
    tn_buf_puts(out, tn_json_str(row, "status", ""));
    if (error) {
        tn_buf_printf(out, ": %.*s", (int)strcspn(error, "\n"), error);
        return;
    }
    if (tn_json_int(row, "failing_kept", 0))
        tn_buf_printf(out, ", %zu failing and kept", (size_t)tn_json_int(row, "failing_kept", 0));
    tn_buf_printf(out, ", %zu test%s", tests, tn_plural(tests));
    for (int column = LINES; column <= BRANCHES; column++)
        if (percent_of(ratio_in(row, column)) >= 0)
            tn_buf_printf(out, ", %d%% of %s", percent_of(ratio_in(row, column)), HEADINGS[column]);
    if (bugs)
        tn_buf_printf(out, ", %zu suspected bug%s", bugs, tn_plural(bugs));
}

static void add_cells(struct tn_columns *table, const cJSON *row)
{
    for (int column = 0; column < COLUMNS; column++) {
        char *text = cell(row, column);
        tn_columns_add(table, "%s", text);
        free(text);
    }
}

void tn_batch_table_print(const cJSON *batch)
{
    const cJSON *rows = tn_json_get(batch, "targets");
    if (!tn_json_first(rows)) {
        tn_print("There was nothing to test.\n");
        return;
    }
    TN_JSON_EACH (row, rows) {
        struct tn_buf changes = {0};
        tn_put_changes(&changes, tn_json_get(row, "changes"));
        if (changes.len)
            tn_print("%s\n%s", tn_json_str(row, "target", ""), changes.data);
        tn_buf_release(&changes);
    }
    struct tn_columns table = {.columns = COLUMNS};
    tn_strvec_push_all(&table.cells, "TARGET", "STATUS", "TESTS", "BUGS", "LINES", "BRANCHES",
                       "MUTANTS", "TIME", NULL);
    TN_JSON_EACH (row, rows)
        add_cells(&table, row);
    add_cells(&table, batch);
    tn_columns_print(&table);
    TN_JSON_EACH (row, rows) {
        const char *trouble = tn_json_str(row, "error", tn_json_str(row, "unmet", NULL));
        if (trouble)
            tn_print("\n%s: %s\n", tn_json_str(row, "target", ""), trouble);
        if (trouble && tn_json_str(row, "hint", NULL))
            tn_print("  %s\n", tn_json_str(row, "hint", ""));
    }
}

void tn_batch_table_csv(const cJSON *batch, struct tn_buf *out)
{
    /* A name with a dot is a field of a ratio. */
    static const char *const fields[] = {
        "target",         "status",         "passed",        "failed",         "errors",
        "skipped",        "suspected_bugs", "lines.covered", "lines.total",    "branches.covered",
        "branches.total", "mutants.killed", "mutants.total", "seconds",        "tokens",
        "session",        "test_file",      "error",         "mutants.untried"};
    for (size_t i = 0; i < TN_COUNT(fields); i++) {
        char *heading = tn_replace(fields[i], ".", "_");
        tn_buf_printf(out, "%s%c", heading, i + 1 < TN_COUNT(fields) ? ',' : '\n');
        free(heading);
    }
    TN_JSON_EACH (row, tn_json_get(batch, "targets"))
        for (size_t i = 0; i < TN_COUNT(fields); i++) {
            const char *dot = strchr(fields[i], '.');
            char *name = tn_strndup(fields[i], strcspn(fields[i], "."));
            const cJSON *value = tn_json_get(row, name);
            value = dot ? tn_json_get(value, dot + 1) : value;
            if (cJSON_IsString(value))
                tn_quote_csv(out, value->valuestring);
            else if (cJSON_IsNumber(value))
                tn_json_put(out, value);
            tn_buf_putc(out, i + 1 < TN_COUNT(fields) ? ',' : '\n');
            free(name);
        }
}

static void put_html_row(const cJSON *row, struct tn_buf *out)
{
    bool failed = tn_equal(tn_json_str(row, "status", NULL), "failed");
    tn_buf_puts(out, "<tr>");
    for (int column = 0; column < COLUMNS; column++) {
        char *text = cell(row, column);
        tn_buf_puts(out, column == STATUS && failed ? "<td class=\"failed\">" : "<td>");
        tn_quote_markup(out, text);
        if (percent_of(ratio_in(row, column)) >= 0)
            tn_buf_printf(out,
                          " <meter max=\"100\" low=\"50\" high=\"80\" optimum=\"100\" "
                          "value=\"%d\"></meter>",
                          percent_of(ratio_in(row, column)));
        tn_buf_puts(out, "</td>");
        free(text);
    }
    tn_buf_puts(out, "</tr>\n");
    const char *trouble = tn_json_str(row, "error", tn_json_str(row, "unmet", NULL));
    if (trouble) {
        tn_buf_printf(out, "<tr><td class=\"error\" colspan=\"%d\">", COLUMNS);
        tn_quote_markup(out, trouble);
        tn_buf_puts(out, "</td></tr>\n");
    }
}

void tn_batch_table_html(const cJSON *batch, struct tn_buf *out)
{
    tn_buf_puts(out, HTML_HEAD);
    tn_buf_printf(out, "<h1>Batch %jd</h1>\n<table>\n<thead><tr>",
                  (intmax_t)tn_json_int(batch, "batch", 0));
    for (int column = 0; column < COLUMNS; column++)
        tn_buf_printf(out, "<th>%s</th>", HEADINGS[column]);
    tn_buf_puts(out, "</tr></thead>\n<tbody>\n");
    TN_JSON_EACH (row, tn_json_get(batch, "targets"))
        put_html_row(row, out);
    tn_buf_puts(out, "</tbody>\n<tfoot>\n");
    put_html_row(batch, out);
    tn_buf_puts(out, "</tfoot>\n</table>\n</html>\n");
}
