#include "views/finding.h"

#include "base/path.h"
#include "base/text.h"
#include "screen.h"
#include "views/facts.h"
#include "widgets/chart.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { LABEL = TN_FINDING_LABEL_WIDTH, MAX_ELEMENTS = 16, MAX_POINTS = 64, MAX_API_WIDTH = 44 };

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

static void put_label(struct tn_styled *out, const char *label)
{
    tn_styled_end_line(out);
    tn_styled_printf(out, TN_ROLE_DIM, "%-*s", LABEL, label);
}

static double number_in(const cJSON *text)
{
    if (!cJSON_IsString(text))
        return NAN;
    return tn_equal(text->valuestring, "True") ? 1 : strtod(text->valuestring, NULL);
}

/* An element of a stored array is a string, or a pair of them. */
static double part_of(const cJSON *element, int part)
{
    if (cJSON_IsArray(element))
        return number_in(cJSON_GetArrayItem(element, part));
    return part ? 0 : number_in(element);
}

static void put_element(struct tn_styled *out, tn_style style, const cJSON *element)
{
    if (cJSON_IsArray(element))
        tn_styled_printf(out, style, "%.7g%+.7gj", part_of(element, 0), part_of(element, 1));
    else if (cJSON_IsString(element) && strpbrk(element->valuestring, ".e") &&
             !isalpha((unsigned char)*element->valuestring))
        tn_styled_printf(out, style, "%.7g", number_in(element));
    else
        tn_styled_puts(out, style, cJSON_GetStringValue(element));
}

/* The elements around the blamed one, with a mark after those that are far from the right ones. */
static void put_elements(struct tn_styled *out, const cJSON *array, const cJSON *finding)
{
    int blamed = (int)tn_json_int(finding, "element", 0);
    int first = blamed < MAX_ELEMENTS ? 0 : blamed - MAX_ELEMENTS / 2;
    const cJSON *right =
        cJSON_GetArrayItem(tn_json_get(tn_json_get(finding, "exact"), "value"), first);
    const cJSON *element = cJSON_GetArrayItem(tn_json_get(array, "value"), first);
    double allowed = tn_json_double(finding, "allowed", 0);
    tn_styled_puts(out, TN_ROLE_TEXT, first ? "[…" : "[");
    for (int i = first; element && right && i < first + MAX_ELEMENTS; i++) {
        double gap =
            hypot(part_of(element, 0) - part_of(right, 0), part_of(element, 1) - part_of(right, 1));
        double room = i == blamed ? 0 : 0.02 * hypot(part_of(right, 0), part_of(right, 1));
        bool wrong = !(gap <= fmax(allowed, room)) && !cJSON_Compare(element, right, true);
        tn_styled_puts(out, TN_ROLE_TEXT, i ? ", " : "");
        put_element(out, wrong ? TN_ROLE_BAD : TN_ROLE_TEXT, element);
        tn_styled_puts(out, TN_ROLE_BAD, wrong ? " ✗" : "");
        element = element->next;
        right = right->next;
    }
    tn_styled_puts(out, TN_ROLE_TEXT, element && right ? ", …]" : "]");
}

static bool has_many(const cJSON *finding)
{
    return cJSON_GetArraySize(tn_json_get(tn_json_get(finding, "exact"), "value")) > 1;
}

/* `source` is the finding itself, or one of its other outputs. */
static void put_output(struct tn_styled *out, const cJSON *source, const cJSON *finding, int width)
{
    bool right = tn_field_is(source, "ruling", "right");
    bool other_mode = !tn_field_is(source, "mode", field(finding, "mode"));
    tn_style style = right ? TN_ROLE_GOOD : TN_ROLE_BAD;
    tn_styled_puts(out, style, right ? "✓ " : "✗ ");
    tn_styled_printf(out, source == finding ? TN_ROLE_STRONG : TN_ROLE_TEXT, "%-*s ", width,
                     field(source, "api"));
    if (has_many(finding) && cJSON_IsObject(tn_json_get(source, "result")))
        put_elements(out, tn_json_get(source, "result"), finding);
    else
        tn_styled_puts(out, right ? TN_ROLE_TEXT : TN_ROLE_BAD, field(source, "got"));
    if (other_mode)
        tn_styled_printf(out, TN_ROLE_DIM, " (%s)", field(source, "mode"));
}

static void put_outputs(struct tn_styled *out, const cJSON *finding)
{
    const cJSON *outputs = tn_json_get(finding, "outputs");
    size_t width = strlen(field(finding, "api"));
    TN_JSON_EACH (output, outputs)
        width = TN_MAX(width, strlen(field(output, "api")));
    width = TN_MIN(width, MAX_API_WIDTH);
    put_label(out, "values");
    if (*field(finding, "expected")) {
        tn_styled_printf(out, TN_ROLE_GOOD, "= %-*s ", (int)width,
                         field(finding, "expected_source"));
        if (has_many(finding))
            put_elements(out, tn_json_get(finding, "exact"), finding);
        else
            tn_styled_puts(out, TN_ROLE_GOOD, field(finding, "expected"));
        put_label(out, "");
    }
    put_output(out, finding, finding, (int)width);
    TN_JSON_EACH (output, outputs) {
        put_label(out, "");
        put_output(out, output, finding, (int)width);
    }
}

static void put_error(struct tn_styled *out, const cJSON *finding)
{
    double error = tn_json_double(finding, "relative_error", INFINITY);
    const cJSON *curve = tn_json_get(finding, "curve");
    if (isfinite(error)) {
        put_label(out, "error");
        tn_styled_printf(out, TN_ROLE_TEXT, "%.2g relative, %.2g ULPs", error,
                         tn_json_double(finding, "ulps", 0));
        if (tn_json_double(finding, "sensitivity", 0) > 0)
            tn_styled_printf(out, TN_ROLE_DIM, "; one ULP of input explains %.2g",
                             tn_json_double(finding, "sensitivity", 0));
    }
    if (tn_json_get(curve, "onset")) {
        put_label(out, "starts");
        tn_styled_printf(out, TN_ROLE_TEXT, "near %s = %.3g", field(curve, "argument"),
                         tn_json_double(curve, "onset", 0));
        double worst = tn_json_double(curve, "worst_error", INFINITY);
        if (isfinite(worst) && worst > 2 * error)
            tn_styled_printf(out, TN_ROLE_TEXT, ", and reaches %.2g at %.3g", worst,
                             tn_json_double(curve, "worst_input", 0));
    }
}

static void put_lines(struct tn_styled *out, const char *label, tn_style style, const char *text)
{
    for (struct tn_span line; tn_next_line(&text, &line); label = "") {
        put_label(out, label);
        tn_styled_printf(out, style, "%.*s", TN_SPAN(line));
    }
}

static void put_if_set(struct tn_styled *out, const cJSON *finding, const char *key)
{
    put_lines(out, key, TN_ROLE_TEXT, field(finding, key));
}

static void put_repro_path(struct tn_styled *out, const char *path)
{
    if (!*path)
        return;
    char *here = tn_path_real(".");
    put_label(out, "repro");
    tn_styled_puts(out, TN_ROLE_TEXT, tn_path_relative(path, here));
    free(here);
}

static void put_marks(struct tn_styled *out, const cJSON *finding)
{
    put_if_set(out, finding, "mark");
    put_if_set(out, finding, "note");
    put_if_set(out, finding, "replay");
    if (*field(finding, "replayed_with"))
        tn_styled_printf(out, TN_ROLE_DIM, ", with %s", field(finding, "replayed_with"));
}

static void put_law(struct tn_styled *out, const cJSON *finding)
{
    put_lines(out, "claim", TN_ROLE_TEXT, field(finding, "claim"));
    put_lines(out, "input", TN_ROLE_STRONG, field(finding, "input"));
    put_lines(out, "got", TN_ROLE_BAD, field(finding, "got"));
    put_lines(out, "expected", TN_ROLE_GOOD, field(finding, "expected"));
    put_lines(out, "verdict",
              tn_field_is(finding, "verdict", "question") ? TN_ROLE_WARNING : TN_ROLE_BAD,
              field(finding, "verdict"));
    put_marks(out, finding);
    put_if_set(out, finding, "law");
    if (*field(finding, "promised_by"))
        tn_styled_printf(out, TN_ROLE_TEXT, ", promised by %s", field(finding, "promised_by"));
    put_if_set(out, finding, "promise");
    put_if_set(out, finding, "doubt");
    TN_JSON_EACH (other, tn_json_get(finding, "also"))
        put_lines(out, "also", TN_ROLE_TEXT, cJSON_IsString(other) ? other->valuestring : "");
    if (tn_json_get(finding, "line")) {
        put_label(out, "source");
        tn_styled_printf(out, TN_ROLE_TEXT, "%s:%lld", tn_path_name(field(finding, "file")),
                         (long long)tn_json_int(finding, "line", 0));
    }
    TN_JSON_EACH (example, tn_json_get(finding, "examples")) {
        put_lines(out, "also", TN_ROLE_TEXT, field(example, "input"));
        put_lines(out, "", TN_ROLE_DIM, field(example, "claim"));
    }
    put_if_set(out, finding, "api");
    put_if_set(out, finding, "session");
}

static void put_differential(struct tn_styled *out, const cJSON *finding)
{
    bool bug = !tn_field_is(finding, "severity", "none");
    put_label(out, "input");
    tn_styled_printf(out, TN_ROLE_STRONG, "%s", field(finding, "input"));
    tn_styled_printf(out, TN_ROLE_TEXT, "  %s, %s", field(finding, "dtype"),
                     tn_json_str(finding, "form", field(finding, "mode")));
    if (*field(finding, "wrt"))
        tn_styled_printf(out, TN_ROLE_TEXT, " by %s", field(finding, "wrt"));
    put_label(out, "verdict");
    tn_styled_puts(out, bug ? TN_ROLE_BAD : TN_ROLE_WARNING, field(finding, "verdict"));
    if (bug)
        tn_styled_printf(out, TN_ROLE_TEXT, ", %s severity", field(finding, "severity"));
    tn_styled_printf(out, TN_ROLE_TEXT, "%s. %s",
                     tn_json_bool(finding, "strict", false) ? ", strict" : "",
                     field(finding, "reason"));
    put_marks(out, finding);
    put_error(out, finding);
    put_outputs(out, finding);
    const char *label = "also";
    TN_JSON_EACH (example, tn_json_get(finding, "examples")) {
        put_label(out, label);
        tn_styled_printf(out, TN_ROLE_TEXT, "%s in %s gives %s, not %s", field(example, "input"),
                         field(example, "dtype"), field(example, "got"),
                         field(example, "expected"));
        label = "";
    }
    put_if_set(out, finding, "call");
    put_if_set(out, finding, "formula");
    put_if_set(out, finding, "reference");
    put_label(out, "library");
    tn_styled_printf(out, TN_ROLE_TEXT, "%s %s", field(finding, "library"),
                     field(finding, "version"));
}

void tn_put_finding(struct tn_styled *out, const cJSON *finding)
{
    (tn_field_is(finding, "kind", "differential") ? put_differential : put_law)(out, finding);
    put_if_set(out, finding, "id");
    put_repro_path(out, field(finding, "repro"));
    tn_styled_end_line(out);
}

void tn_draw_finding_plot(struct tn_canvas *canvas, struct tn_rect rect, const cJSON *finding)
{
    const cJSON *curve = tn_json_get(finding, "curve");
    const cJSON *input = tn_json_first(tn_json_get(curve, "inputs"));
    const cJSON *error = tn_json_first(tn_json_get(curve, "errors"));
    if (!input) {
        tn_draw_placeholder(canvas, rect, "No errors were measured around this input.");
        return;
    }
    double x[3][MAX_POINTS];
    double y[3][MAX_POINTS];
    struct tn_series series[] = {{"right", x[0], y[0], 0, U'·', TN_ROLE_GOOD},
                                 {"wrong", x[1], y[1], 0, U'●', TN_ROLE_BAD},
                                 {"inf or NaN", x[2], y[2], 0, U'×', TN_ROLE_BAD}};
    const char *dtype = field(finding, "dtype");
    bool wide = tn_equal(dtype, "float64") || tn_equal(dtype, "complex128");
    double threshold = tn_ends_with(dtype, "16") ? 2e-2 : 1e-3;
    double least = wide ? 1e-17 : 1e-9;
    for (int i = 0; input && error && i < MAX_POINTS; i++) {
        double size = cJSON_IsNumber(error) ? error->valuedouble : INFINITY;
        size_t kind = isfinite(size) ? size > threshold : 2;
        x[kind][series[kind].count] = fabs(input->valuedouble);
        y[kind][series[kind].count++] = fmax(least, fmin(size, 10));
        input = input->next;
        error = error->next;
    }
    for (size_t i = 0; i < TN_COUNT(series); i++)
        series[i].name = series[i].count ? series[i].name : NULL;
    char *label =
        tn_format("%s%s", tn_json_double(curve, "at", 0) < 0 ? "-" : "", field(curve, "argument"));
    struct tn_plot plot = {series, TN_COUNT(series), label, NULL, true, true, least, 10};
    tn_draw_plot(canvas, rect, &plot);
    free(label);
}

void tn_show_replay(struct tn_screen *screen, const cJSON *outcome)
{
    struct tn_styled text = {0};
    tn_styled_puts(&text, TN_ROLE_TEXT, tn_json_str(outcome, "output", ""));
    const char *title = tn_field_is(outcome, "status", "live")    ? "The bug is live"
                        : tn_field_is(outcome, "status", "fixed") ? "The bug is gone"
                        : tn_field_is(outcome, "status", "missing")
                            ? "Something that it needs is missing"
                            : "The script failed";
    tn_screen_show(screen, title, &text);
    tn_styled_release(&text);
}

char *tn_finding_row_api(const cJSON *row)
{
    struct tn_buf text = {0};
    if (!strstr(field(row, "api"), field(row, "library")))
        tn_buf_printf(&text, "%s:", field(row, "library"));
    tn_buf_puts(&text, field(row, "api"));
    if (tn_json_int(row, "alike", 1) > 1)
        tn_buf_printf(&text, " +%lld", (long long)tn_json_int(row, "alike", 1) - 1);
    return tn_buf_detach(&text);
}

char *tn_findings_hidden(const cJSON *list)
{
    static const char *const reasons[][2] = {
        {"same_cause", "alike"}, {"minor", "minor"}, {"filtered", "filtered out"}};
    struct tn_buf text = {0};
    for (size_t i = 0; i < TN_COUNT(reasons); i++) {
        long long count = tn_json_int(list, reasons[i][0], 0);
        if (count > 0)
            tn_buf_printf(&text, "%s%lld %s", text.len ? ", " : "", count, reasons[i][1]);
    }
    return tn_buf_detach(&text);
}
