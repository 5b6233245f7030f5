/* One page that needs nothing else: no script, no font, no request. */
#include "base/embed.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"
#include "flow/report/gaps.h"
#include "flow/report/report.h"
#include "flow/session/snapshot.h"

static const char *const measures[] = {"lines", "branches", "mutants"};

static int number(const cJSON *object, const char *key)
{
    return (int)tn_json_int(object, key, 0);
}

static void put_element(struct tn_buf *out, const char *open, const char *text, const char *close)
{
    tn_buf_puts(out, open);
    tn_quote_markup(out, text);
    tn_buf_puts(out, close);
}

/* Text between backticks is set as code. */
static void put_prose(struct tn_buf *out, const char *text)
{
    for (bool in_code = false; *text; in_code = !in_code) {
        char *part = tn_strndup(text, strcspn(text, "`"));
        put_element(out, in_code ? "<code>" : "", part, in_code ? "</code>" : "");
        text += strlen(part);
        text += strspn(text, "`");
        free(part);
    }
}

/* Opens a section with a table, unless there is nothing to put in it. */
static bool open_table(struct tn_buf *out, const cJSON *rows, const char *id, const char *title,
                       const char *headings)
{
    if (tn_json_first(rows))
        tn_buf_printf(out,
                      "<h2 id=\"%s\">%s</h2>\n<div class=\"scroll\"><table>\n<tr><th>%s</tr>\n", id,
                      title, headings);
    return tn_json_first(rows) != NULL;
}

static void close_table(struct tn_buf *out)
{
    tn_buf_puts(out, "</table></div>\n");
}

static void put_bar(struct tn_buf *out, const char *measure, const cJSON *ratio)
{
    tn_buf_printf(out, "<span class=\"bar %s\"><i style=\"width:%.0f%%\"></i></span>", measure,
                  number(ratio, "total") ? tn_percent_shown(tn_ratio_percent(ratio)) : 0);
}

static void put_cards(struct tn_buf *out, const cJSON *data)
{
    static const char *const titles[] = {"Lines covered", "Branches covered", "Mutants killed"};
    tn_buf_printf(
        out,
        "<div class=\"cards\">\n<div class=\"card\">Tests passed<b>%d</b><span class=\"dim\">"
        "%d failed, %d skipped, %d suspected bug%s</span></div>\n",
        number(data, "passed"), number(data, "failed") + number(data, "errors"),
        number(data, "skipped"), number(data, "suspected_bugs"),
        tn_plural((size_t)number(data, "suspected_bugs")));
    const cJSON *calls = tn_json_get(data, "calls");
    for (size_t i = 0; i < (calls ? 1 : TN_COUNT(measures)); i++) {
        const cJSON *ratio = calls ? calls : tn_json_get(data, measures[i]);
        tn_buf_printf(out, "<div class=\"card\">%s<b>",
                      calls ? "Calls between modules" : titles[i]);
        if (number(ratio, "total"))
            tn_buf_printf(out, "%.0f%%</b>", tn_percent_shown(tn_ratio_percent(ratio)));
        else
            tn_buf_puts(out, "&ndash;</b>");
        put_bar(out, measures[i], ratio);
        tn_buf_printf(out, "<span class=\"dim\">%d of %d",
                      number(ratio, "covered") + number(ratio, "killed"), number(ratio, "total"));
        tn_report_put_left_out(out, ratio);
        tn_buf_puts(out, "</span></div>\n");
    }
    tn_buf_puts(out, "</div>\n");
}

static void put_header(struct tn_buf *out, const cJSON *data)
{
    static const char *const links[][2] = {
        {"bugs", "Suspected bugs"},   {"trend", "Coverage"},
        {"uncovered", "Not covered"}, {"requirements", "Requirements"},
        {"survivors", "Mutants"},     {"source", "Source"},
        {"tests", "Tests"},           {"decisions", "Decisions"}};
    const char *file = tn_json_str(data, "test_file", NULL);
    char *status = tn_replace(tn_json_str(data, "status", ""), "_", " ");
    put_element(out, "<header>\n<h1>", tn_json_str(data, "target", ""), "</h1>\n");
    put_element(out, "<p><span class=\"badge ", tn_json_str(data, "status", ""), "\">");
    put_element(out, "", status, "</span> <span class=\"dim\">");
    free(status);
    put_element(out, "tenon session ", tn_json_str(data, "session", ""), "");
    put_element(out, " &middot; ", tn_json_str(data, "generator", ""), "");
    if (tn_json_str(data, "model", NULL))
        put_element(out, " with ", tn_json_str(data, "model", ""), "");
    tn_buf_printf(out, " &middot; %d epoch%s &middot; %.0f s", number(data, "epochs"),
                  tn_plural((size_t)number(data, "epochs")), tn_json_double(data, "seconds", 0));
    if (file)
        put_element(out, " &middot; <code>",
                    tn_path_relative(file, tn_json_str(data, "project_root", "/")), "</code>");
    tn_buf_puts(out, "</span></p>\n");
    if (tn_json_str(data, "obstacle", NULL))
        put_element(out, "<p>No suite was delivered: ", tn_json_str(data, "obstacle", ""),
                    "</p>\n");
    if (tn_json_str(data, "summary", NULL))
        put_element(out, "<p>", tn_json_str(data, "summary", ""),
                    " <span class=\"dim\">(By the model.)</span></p>\n");
    put_cards(out, data);
    tn_buf_puts(out, "<nav>");
    for (size_t i = 0; i < TN_COUNT(links); i++) {
        if (tn_json_first(tn_json_get(data, links[i][0])))
            tn_buf_printf(out, "<a href=\"#%s\">%s</a>", links[i][0], links[i][1]);
    }
    tn_buf_puts(out, "</nav>\n</header>\n");
}

static void put_changes(struct tn_buf *out, const cJSON *changes)
{
    if (tn_json_first(changes))
        tn_buf_puts(out, "<h2 id=\"changes\">Changed behaviour</h2>\n");
    TN_JSON_EACH (change, changes) {
        bool accepted = tn_equal(tn_json_str(change, "verdict", NULL), "intended");
        const char *test = tn_json_str(change, "test", "");
        put_element(out, "<div class=\"bug\"><b><code>", *test ? test : "(the whole file)",
                    accepted ? "</code></b> was accepted" : "</code></b> now fails, and is kept");
        if (tn_json_str(change, "checked", NULL))
            put_element(out, "<p><code>", tn_json_str(change, "checked", ""), "</code></p>");
        put_element(out, "<p>Old: <code>", tn_json_str(change, "old", ""), "</code></p>");
        put_element(out, "<p>New: <code>", tn_json_str(change, "new", ""), "</code></p></div>\n");
    }
}

static void put_bugs(struct tn_buf *out, const cJSON *bugs)
{
    if (tn_json_first(bugs))
        tn_buf_puts(out, "<h2 id=\"bugs\">Suspected bugs</h2>\n");
    TN_JSON_EACH (bug, bugs) {
        put_element(out, "<div class=\"bug\"><b><code>", tn_json_str(bug, "test", ""),
                    "</code></b><p>");
        put_prose(out, tn_json_str(bug, "reason", ""));
        tn_buf_puts(out, "</p>");
        if (tn_json_str(bug, "evidence", NULL))
            put_element(out, "<p>Evidence: <code>", tn_json_str(bug, "evidence", ""),
                        "</code></p>");
        if (tn_json_str(bug, "observed", NULL))
            put_element(out, "<p>Observed: <code>", tn_json_str(bug, "observed", ""),
                        "</code></p>");
        if (tn_json_str(bug, "repro", NULL))
            put_element(out, "<pre>", tn_json_str(bug, "repro", ""), "</pre>");
        tn_buf_puts(out, "</div>\n");
    }
}

enum { PLOT_LEFT = 48, PLOT_WIDTH = 540, PLOT_TOP = 14, PLOT_HEIGHT = 160 };

static double plot_x(int index, int count)
{
    return PLOT_LEFT + PLOT_WIDTH * (index + 0.5) / count;
}

static double plot_y(double percent)
{
    return PLOT_TOP + PLOT_HEIGHT * (1 - percent / 100);
}

static void put_series(struct tn_buf *out, const cJSON *trend, size_t series)
{
    struct tn_buf line = {0};
    int count = cJSON_GetArraySize(trend), index = -1;
    tn_buf_printf(out, "<g class=\"%s\">", measures[series]);
    TN_JSON_EACH (point, trend) {
        const cJSON *ratio = tn_json_get(point, measures[series]);
        double x = plot_x(++index, count), y = plot_y(tn_ratio_percent(ratio));
        if (!number(ratio, "total"))
            continue;
        tn_buf_printf(&line, "%.1f,%.1f ", x, y);
        tn_buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%zu\"><title>%s: ", x, y,
                      5 - series, measures[series]);
        tn_report_put_ratio(out, ratio);
        tn_buf_puts(out, "</title></circle>");
    }
    int x = PLOT_LEFT + PLOT_WIDTH + 16, y = PLOT_TOP + 8 + 22 * (int)series;
    tn_buf_printf(out,
                  "<polyline points=\"%s\"/><polyline points=\"%d,%d %d,%d\"/>"
                  "<text x=\"%d\" y=\"%d\">%s</text></g>\n",
                  tn_buf_str(&line), x, y, x + 26, y, x + 32, y + 4, measures[series]);
    tn_buf_release(&line);
}

static void put_plot(struct tn_buf *out, const cJSON *trend)
{
    int count = cJSON_GetArraySize(trend), index = 0;
    tn_buf_puts(out, "<svg viewBox=\"0 0 710 204\" role=\"img\" aria-label=\"Coverage by epoch\">\n"
                     "<g class=\"dim\">");
    for (int percent = 0; percent <= 100; percent += 25)
        tn_buf_printf(out,
                      "<path class=\"grid\" d=\"M%d %.0fh%d\"/>"
                      "<text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%d%%</text>",
                      PLOT_LEFT, plot_y(percent), PLOT_WIDTH, PLOT_LEFT - 8, plot_y(percent) + 4,
                      percent);
    TN_JSON_EACH (point, trend) {
        if (index % (count / 10 + 1) == 0)
            tn_buf_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">epoch %d</text>",
                          plot_x(index, count), PLOT_TOP + PLOT_HEIGHT + 20,
                          number(point, "epoch"));
        index++;
    }
    tn_buf_puts(out, "</g>\n");
    for (size_t series = 0; series < TN_COUNT(measures); series++)
        put_series(out, trend, series);
    tn_buf_puts(out, "</svg>\n");
}

static void put_line_link(struct tn_buf *out, int line, const char *text)
{
    tn_buf_printf(out, "<tr><td><a href=\"#L%d\">", line);
    put_element(out, "<code>", text, "</code></a>");
}

static void put_coverage(struct tn_buf *out, const cJSON *data)
{
    if (!tn_json_first(tn_json_get(data, "trend")))
        return;
    tn_buf_puts(out, "<h2 id=\"trend\">Coverage</h2>\n");
    put_plot(out, tn_json_get(data, "trend"));
    tn_buf_puts(
        out,
        "<div class=\"scroll\"><table>\n<tr><th>Function<th>Lines<th>Branches<th>Mutants</tr>\n");
    TN_JSON_EACH (function, tn_json_get(tn_json_get(data, "source"), "functions")) {
        put_line_link(out, number(function, "line"), tn_json_str(function, "name", ""));
        for (size_t i = 0; i < TN_COUNT(measures); i++) {
            const cJSON *ratio = tn_json_get(function, measures[i]);
            tn_buf_puts(out, "<td class=\"ratio\">");
            if (!number(ratio, "total") && !number(ratio, "untried"))
                continue;
            put_bar(out, measures[i], ratio);
            tn_report_put_ratio(out, ratio);
        }
        tn_buf_puts(out, "</tr>\n");
    }
    close_table(out);
}

static void put_gaps(struct tn_buf *out, const cJSON *uncovered)
{
    if (!open_table(out, uncovered, "uncovered", "Not covered", "In<th>What<th>Why"))
        return;
    cJSON *groups = tn_gaps_grouped(uncovered);
    TN_JSON_EACH (group, groups) {
        put_line_link(out, number(group, "line"), tn_json_str(group, "callable", ""));
        put_element(out, "<td>", tn_json_str(group, "where", ""), "<td>");
        put_element(out, "", tn_json_str(group, "reason", ""), "</tr>\n");
    }
    cJSON_Delete(groups);
    close_table(out);
}

static void put_requirements(struct tn_buf *out, const cJSON *requirements)
{
    if (!open_table(out, requirements, "requirements", "Requirements and their tests",
                    "Id<th>Of<th>Requirement<th>Tests"))
        return;
    TN_JSON_EACH (requirement, requirements) {
        const cJSON *tests = tn_json_get(requirement, "tests");
        put_element(out, "<tr><td>", tn_json_str(requirement, "id", ""), "");
        put_element(out, "<td class=\"name\"><code>", tn_json_str(requirement, "callable", ""),
                    "</code><td>");
        put_prose(out, tn_json_str(requirement, "text", ""));
        tn_buf_puts(out, tests->child ? "<td>" : "<td class=\"dim\">none");
        TN_JSON_EACH (test, tests)
            put_element(out, "<code>", test->valuestring, test->next ? "</code><br>" : "</code>");
        tn_buf_puts(out, "</tr>\n");
    }
    close_table(out);
}

static void put_survivors(struct tn_buf *out, const cJSON *survivors)
{
    if (!open_table(out, survivors, "survivors", "Changes that no test notices",
                    "Line<th>As it is<th>Changed to"))
        return;
    TN_JSON_EACH (mutant, survivors) {
        tn_buf_printf(out, "<tr><td><a href=\"#L%d\">%d</a>", number(mutant, "line"),
                      number(mutant, "line"));
        put_element(out, "<td><code>", tn_json_str(mutant, "before", ""), "</code>");
        put_element(out, "<td><code>", tn_json_str(mutant, "after", ""), "</code></tr>\n");
    }
    close_table(out);
}

static void put_outcomes(struct tn_buf *out, const cJSON *data, const char *key, const char *title)
{
    if (!open_table(out, tn_json_get(data, key), key, title, "Block<th>Test<th>Why"))
        return;
    TN_JSON_EACH (item, tn_json_get(data, key)) {
        put_element(out, "<tr><td>", tn_json_str(item, "block", ""), "");
        put_element(out, "<td><code>", tn_json_str(item, "test", ""), "</code>");
        put_element(out, "<td>", tn_json_str(item, "reason", ""), "</tr>\n");
    }
    close_table(out);
}

static void put_source(struct tn_buf *out, const cJSON *data)
{
    enum { TESTS_SHOWN = 8 };
    int count = 0;
    put_element(out, "<h2 id=\"source\">Source of ",
                tn_path_name(tn_json_str(data, "source_file", "")),
                "</h2>\n<p class=\"dim\">&#10003; covered &nbsp; ~ a branch is missed &nbsp; "
                "&#10007; missed. Point at a line to see the tests that reach it.</p>\n"
                "<div class=\"source\"><div>\n");
    const char *told = NULL;
    TN_JSON_EACH (line, tn_json_get(tn_json_get(data, "source"), "lines")) {
        const cJSON *tests = tn_json_get(line, "tests");
        const char *reason = tn_json_str(line, "reason", NULL);
        int shown = 0;
        tn_buf_printf(out, "<p id=\"L%d\" class=\"%s\"", ++count, tn_json_str(line, "state", ""));
        for (const cJSON *test = tests->child; test && shown < TESTS_SHOWN; test = test->next)
            put_element(out, shown++ ? "&#10;" : " title=\"", test->valuestring, "");
        if (shown)
            tn_buf_puts(out, cJSON_GetArraySize(tests) > shown ? "&#10;and more\"" : "\"");
        tn_buf_printf(out, "><a href=\"#L%d\">%d</a>", count, count);
        tn_quote_markup(out, tn_json_str(line, "text", ""));
        if (reason && !tn_equal(reason, told))
            put_element(out, "<em>", reason, "</em>");
        if (!tn_equal(tn_json_str(line, "state", NULL), "none"))
            told = reason;
        tn_buf_puts(out, "</p>\n");
    }
    tn_buf_puts(out, "</div></div>\n");
}

static void put_tests(struct tn_buf *out, const cJSON *tests)
{
    if (!open_table(out, tests, "tests", "Tests", "Block<th>Test<th>Outcome<th>Expected values"))
        return;
    TN_JSON_EACH (test, tests) {
        const char *source = tn_json_str(test, "specified_by", NULL);
        put_element(out, "<tr><td>", tn_json_str(test, "block", ""), "");
        put_element(out, "<td><code>", tn_json_str(test, "name", ""), "</code>");
        put_element(out, "<td>", tn_json_str(test, "outcome", ""), "");
        put_element(out, source ? "<td>specified: " : "<td class=\"dim\">",
                    source ? source : "recorded", "</tr>\n");
    }
    close_table(out);
}

static void put_decisions(struct tn_buf *out, const cJSON *decisions)
{
    if (!open_table(out, decisions, "decisions", "Decisions",
                    "Epoch<th>Stage<th>By<th>Move<th>Why"))
        return;
    TN_JSON_EACH (decision, decisions) {
        static const char *const fields[] = {"stage", "author", "action", "reason"};
        tn_buf_printf(out, "<tr><td>%d", number(decision, "epoch"));
        for (size_t i = 0; i < TN_COUNT(fields); i++)
            put_element(out, "<td>", tn_json_str(decision, fields[i], ""), "");
        tn_buf_puts(out, "</tr>\n");
    }
    close_table(out);
}

static void put_usage(struct tn_buf *out, const cJSON *stages)
{
    if (!open_table(out, stages, "usage", "The model",
                    "Stage<th>Calls<th>Tokens in<th>Tokens out<th>Cost"))
        return;
    TN_JSON_EACH (stage, stages) {
        put_element(out, "<tr><td>", tn_json_str(stage, "stage", ""), "");
        tn_buf_printf(out, "<td>%d<td>%d<td>%d<td>", number(stage, "calls"),
                      number(stage, "input_tokens"), number(stage, "output_tokens"));
        if (cJSON_IsNumber(tn_json_get(stage, "cost")))
            tn_buf_printf(out, "%.4f", tn_json_double(stage, "cost", 0));
        tn_buf_puts(out, "</tr>\n");
    }
    close_table(out);
}

static void put_list(struct tn_buf *out, const char *title, const cJSON *lines)
{
    if (!tn_json_first(lines))
        return;
    tn_buf_printf(out, "<h2>%s</h2>\n<ul>\n", title);
    TN_JSON_EACH (line, lines)
        put_element(out, "<li>", line->valuestring, "</li>\n");
    tn_buf_puts(out, "</ul>\n");
}

void tn_report_put_html(struct tn_buf *out, const cJSON *data)
{
    tn_buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    put_element(out, "<title>", tn_json_str(data, "target", ""), ": tenon report</title>\n");
    tn_buf_printf(out, "<style>\n%s</style>\n</head>\n<body>\n",
                  tn_embedded_find("data/report.css")->data);
    put_header(out, data);
    put_changes(out, tn_json_get(data, "changes"));
    put_bugs(out, tn_json_get(data, "bugs"));
    put_outcomes(out, data, "set_aside", "Left out, with their last errors");
    put_coverage(out, data);
    put_gaps(out, tn_json_get(data, "uncovered"));
    put_requirements(out, tn_json_get(data, "requirements"));
    put_survivors(out, tn_json_get(data, "survivors"));
    put_source(out, data);
    put_tests(out, tn_json_get(data, "tests"));
    put_outcomes(out, data, "repaired", "Failures that were repaired");
    put_outcomes(out, data, "refused", "Refused");
    put_decisions(out, tn_json_get(data, "decisions"));
    put_usage(out, tn_json_get(tn_json_get(data, "usage"), "stages"));
    put_list(out, "Learned from error messages", tn_json_get(data, "learned"));
    put_list(out, "Inputs that were given up", tn_json_get(data, "abandoned"));
    put_list(out, "Limits", tn_json_get(data, "limits"));
    tn_buf_puts(out, "</body>\n</html>\n");
}
