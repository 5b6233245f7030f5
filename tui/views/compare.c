/* A comparison: a verdict for each callable, old against new, and the edit with the lines that were
 * reached. */
#include "screen.h"

#include "base/path.h"
#include "base/text.h"
#include "views/facts.h"
#include "widgets/syntax.h"

enum { LABEL_WIDTH = 11, EDIT_GUTTER = 9, LEAST_ROWS = 4 };
enum { VERDICT, CALLABLE, OLD, NEW, LINES, CASES };

static const struct tn_table_column COLUMNS[] = {
    [VERDICT] = {"verdict", 10},
    [CALLABLE] = {"callable", 22, .grow = 1},
    [OLD] = {"old", 14, .grow = 2},
    [NEW] = {"new", 14, .grow = 2},
    [LINES] = {"lines", 6, .right = true},
    [CASES] = {"cases", 6, .right = true, .optional = 1},
    {NULL},
};

struct comparison_view {
    struct tn_screen *screen;
    cJSON *args; /* of the job, for starting it again */
    struct tn_rows rows;
    struct tn_table table;
    struct tn_pager detail;
    struct tn_pager edit;
    size_t described;
    bool stale;
};

static const char *field(const cJSON *object, const char *key)
{
    return tn_json_str(object, key, "");
}

static const cJSON *selected(const struct comparison_view *view)
{
    return tn_rows_get(&view->rows, tn_table_selected(&view->table));
}

static bool is_finding(const cJSON *row)
{
    return tn_json_str(row, "repro", NULL) != NULL;
}

static bool fails(const cJSON *row)
{
    return is_finding(row) && !tn_json_bool(row, "accepted", false);
}

static bool is_undecided(const cJSON *row)
{
    return tn_field_is(row, "verdict", "unreached") || tn_field_is(row, "verdict", "unstable");
}

static void put_verdict(struct tn_styled *out, const cJSON *row)
{
    if (fails(row))
        tn_styled_puts(out, TN_ROLE_BAD,
                       tn_field_is(row, "verdict", "removed") ? "REMOVED" : "DIFF");
    else if (is_finding(row))
        tn_styled_puts(out, TN_ROLE_ACCENT, "intended");
    else
        tn_styled_puts(out,
                       is_undecided(row)                     ? TN_ROLE_WARNING
                       : tn_field_is(row, "verdict", "same") ? TN_ROLE_GOOD
                                                             : TN_ROLE_DIM,
                       field(row, "verdict"));
}

/* Where both read "x == …", the cell has room only for what differs. */
static const char *brief(const cJSON *row, const char *key)
{
    const char *old = field(row, "old"), *new = field(row, "new"), *equals = strstr(old, " == ");
    size_t len = equals ? (size_t)(equals - old) + strlen(" == ") : 0;
    return field(row, key) + (strncmp(old, new, len) == 0 ? len : 0);
}

static void row_cell(void *context, size_t index, size_t column, struct tn_styled *out)
{
    const cJSON *row = tn_rows_get(&((struct comparison_view *)context)->rows, index);
    const cJSON *lines = tn_json_get(row, "changed_lines");
    if (column == VERDICT)
        put_verdict(out, row);
    else if (column == CALLABLE)
        tn_styled_tail(
            out, TN_ROLE_TEXT, field(row, "api"),
            COLUMNS[CALLABLE].width +
                TN_MAX(tn_screen_area(((struct comparison_view *)context)->screen).width - 84, 0) /
                    5);
    else if (column == OLD || column == NEW)
        tn_styled_puts(out, TN_ROLE_TEXT, brief(row, COLUMNS[column].title));
    else if (column == LINES && tn_json_int(lines, "total", 0))
        tn_styled_printf(out, TN_ROLE_TEXT, "%jd/%jd", (intmax_t)tn_json_int(lines, "reached", 0),
                         (intmax_t)tn_json_int(lines, "total", 0));
    else if (column == CASES && tn_json_int(row, "cases", 0))
        tn_styled_printf(out, TN_ROLE_DIM, "%jd", (intmax_t)tn_json_int(row, "cases", 0));
}

static void put_field(struct tn_styled *out, const char *label, tn_style style, const char *text)
{
    struct tn_span line;
    for (const char *cursor = text; tn_next_line(&cursor, &line); label = "") {
        char *own = tn_strndup(line.data, line.len);
        tn_styled_field(out, label, LABEL_WIDTH, style, own);
        free(own);
    }
}

static void put_detail(struct tn_styled *out, const cJSON *row, const char *root)
{
    bool reference = tn_json_get(row, "reference") != NULL;
    if (is_finding(row)) {
        put_field(out, "input", TN_ROLE_STRONG, field(row, "input"));
        put_field(out, reference ? "reference" : "old", TN_ROLE_GOOD, field(row, "old"));
        put_field(out, reference ? "rewrite" : "new", TN_ROLE_BAD, field(row, "new"));
        put_field(out, "accuracy", TN_ROLE_TEXT, field(row, "note"));
        put_field(out, "repro", TN_ROLE_TEXT, tn_path_relative(field(row, "repro"), root));
        return;
    }
    char *missed = tn_join_strings(tn_json_get(row, "unreached"));
    char *cases = tn_format("%jd were compared", (intmax_t)tn_json_int(row, "cases", 0));
    put_field(out, "cases", TN_ROLE_TEXT,
              tn_field_is(row, "verdict", "new") ? "none: the old revision lacks it" : cases);
    put_field(out, "why", TN_ROLE_WARNING, field(row, "note"));
    put_field(out, "missed", TN_ROLE_WARNING, missed);
    free(cases);
    free(missed);
}

static void put_edit(struct tn_styled *out, const cJSON *row)
{
    TN_JSON_EACH (hunk, tn_json_get(row, "hunks")) {
        tn_styled_printf(out, TN_ROLE_HEADING, "%*s%s\n", EDIT_GUTTER, "", field(hunk, "file"));
        TN_JSON_EACH (line, tn_json_get(hunk, "lines")) {
            bool reached = tn_json_bool(line, "reached", false);
            const char *mark = field(line, "mark");
            tn_styled_puts(out, reached ? TN_ROLE_GOOD : TN_ROLE_WARNING,
                           reached                        ? "✓"
                           : tn_json_get(line, "reached") ? "!"
                                                          : " ");
            tn_styled_printf(out, TN_ROLE_DIM, "%5jd ", (intmax_t)tn_json_int(line, "number", 0));
            size_t start = out->text.len;
            tn_styled_printf(out, TN_ROLE_TEXT, "%s ", mark);
            tn_styled_python(out, field(line, "text"));
            if (*mark != ' ')
                tn_styled_layer(out, start, out->text.len,
                                *mark == '+' ? TN_ROLE_ADDED : TN_ROLE_REMOVED);
            tn_styled_end_line(out);
        }
    }
}

static void view_sync(void *self)
{
    struct comparison_view *view = self;
    struct tn_styled text = {0};
    if (!view->stale && view->described == tn_table_selected(&view->table))
        return;
    if (selected(view))
        put_detail(&text, selected(view), tn_config_project_root(tn_screen_config(view->screen)));
    tn_pager_set_take(&view->detail, &text);
    put_edit(&text, selected(view));
    tn_pager_set_take(&view->edit, &text);
    if (view->described != tn_table_selected(&view->table)) {
        tn_pager_go(&view->detail, 0);
        tn_pager_go(&view->edit, 0);
    }
    view->described = tn_table_selected(&view->table);
    view->stale = false;
}

static void show_rows(struct comparison_view *view, const char *empty)
{
    view->table.empty = empty;
    tn_table_set_rows(&view->table, view->rows.at.len);
    view->stale = true;
}

static void *view_open(struct tn_screen *screen, const cJSON *args)
{
    struct comparison_view *view = TN_NEW(struct comparison_view);
    view->screen = screen;
    view->args = cJSON_Duplicate(args, true);
    view->table = (struct tn_table){COLUMNS, view, row_cell};
    view->detail = (struct tn_pager){.wrap = true, .gutter = LABEL_WIDTH};
    view->edit = (struct tn_pager){
        .code = true, .gutter = EDIT_GUTTER, .empty = "No changed line belongs to it."};
    show_rows(view, "Comparing…");
    return view;
}

static void view_close(void *self)
{
    struct comparison_view *view = self;
    tn_rows_release(&view->rows);
    tn_table_release(&view->table);
    tn_pager_release(&view->detail);
    tn_pager_release(&view->edit);
    cJSON_Delete(view->args);
    free(view);
}

static size_t view_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct comparison_view *view = self;
    panes[0] = (struct tn_pane){.table = &view->table};
    panes[1] = (struct tn_pane){.pager = &view->detail};
    panes[2] = (struct tn_pane){.pager = &view->edit};
    return tn_json_bool(view->args, "reference", false) ? 2 : 3;
}

static void view_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct comparison_view *view = self;
    int wanted = (int)TN_MIN(view->rows.at.len, 1000) + 3;
    int rows = TN_MAX(LEAST_ROWS + 1, TN_MIN(wanted, area.height * 2 / 5));
    (void)canvas;
    tn_screen_draw_table(view->screen, &view->table, tn_cut_top(&area, rows), "Callables");
    struct tn_rect detail = area;
    if (!tn_json_bool(view->args, "reference", false)) {
        rows = tn_pager_rows(&view->detail, area.width - 4, area.height / 2) + 2;
        detail = area.width >= TN_WIDE_COLUMNS ? tn_cut_left(&area, area.width / 2)
                                               : tn_cut_top(&area, TN_MAX(rows, 3));
        tn_screen_draw_pager(view->screen, &view->edit, area, "The edit: ✓ reached, ! not reached");
    }
    const cJSON *row = selected(view);
    char *title =
        tn_format("%s%s%s", field(row, "api"), is_finding(row) ? ": " : "", field(row, "claim"));
    tn_screen_draw_pager(view->screen, &view->detail, detail, row ? title : NULL);
    free(title);
}

static void view_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    const struct comparison_view *view = self;
    size_t failing = 0, undecided = 0, same = 0;
    TN_EACH (cJSON *const, row, &view->rows.at) {
        failing += fails(*row);
        undecided += is_undecided(*row);
        same += tn_field_is(*row, "verdict", "same");
    }
    tn_styled_puts(left, TN_ROLE_STRONG, "compare");
    tn_styled_printf(left, TN_ROLE_TEXT, " with %s",
                     tn_json_bool(view->args, "reference", false)
                         ? cJSON_GetStringValue(tn_json_first(tn_json_get(view->args, "targets")))
                         : tn_json_str(view->args, "against", "HEAD"));
    if (failing)
        tn_styled_printf(right, TN_ROLE_BAD, "%zu changed  ", failing);
    if (undecided)
        tn_styled_printf(right, TN_ROLE_WARNING, "%zu undecided  ", undecided);
    if (same)
        tn_styled_printf(right, TN_ROLE_GOOD, "%zu same ", same);
}

static void on_marked(void *context, struct tn_engine_reply *reply)
{
    struct comparison_view *view = context;
    size_t index = tn_rows_find(&view->rows, "id", field(reply->args, "id"));
    if (!reply->ok || index == SIZE_MAX)
        return;
    bool intended = tn_field_is(reply->args, "mark", "dismissed");
    tn_json_set_bool(view->rows.at.items[index], "accepted", intended);
    tn_screen_say(view->screen, TN_ROLE_GOOD,
                  intended ? "Marked as intended, for this edit of it."
                           : "It counts as a change again.");
    show_rows(view, view->table.empty);
}

static void on_test_written(void *context, struct tn_engine_reply *reply)
{
    struct comparison_view *view = context;
    const char *root = tn_config_project_root(tn_screen_config(view->screen));
    if (reply->ok)
        tn_screen_say(view->screen, TN_ROLE_GOOD, "Wrote %s",
                      tn_path_relative(field(reply->result, "test_file"), root));
}

static cJSON *naming(const cJSON *row)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "id", field(row, "id"));
    return args;
}

static bool view_act(void *self, enum tn_action action)
{
    struct comparison_view *view = self;
    if (action == TN_ACT_COMPARE_INTENDED) {
        cJSON *args = naming(selected(view));
        tn_json_set_str(args, "mark", fails(selected(view)) ? "dismissed" : "none");
        tn_json_set_str(args, "note", fails(selected(view)) ? "intended" : "");
        tn_screen_send_take(view->screen, "findings.mark", args, on_marked, view);
    } else if (action == TN_ACT_COMPARE_ADD_TEST) {
        tn_screen_send_take(view->screen, "compare.add_test", naming(selected(view)),
                            on_test_written, view);
    } else if (action == TN_ACT_COMPARE_AGAIN) {
        tn_rows_release(&view->rows);
        show_rows(view, "Comparing…");
        tn_screen_send_take(view->screen, "compare", cJSON_Duplicate(view->args, true), NULL, NULL);
    } else {
        return false;
    }
    return true;
}

static const char *view_why_not(void *self, enum tn_action action)
{
    const struct comparison_view *view = self;
    if (action == TN_ACT_COMPARE_AGAIN)
        return tn_screen_job(view->screen) ? "Something is running already." : NULL;
    bool needs_change = action == TN_ACT_COMPARE_INTENDED || action == TN_ACT_COMPARE_ADD_TEST;
    return needs_change && !is_finding(selected(view)) ? "Select a callable that has changed."
                                                       : NULL;
}

static void view_event(void *self, const char *type, const cJSON *event)
{
    struct comparison_view *view = self;
    if (tn_equal(type, "compare.row")) {
        tn_rows_add(&view->rows, tn_json_get(event, "row"));
        show_rows(view, view->table.empty);
        /* The first change takes the cursor, unless the user has moved it. */
        if (view->table.cursor == 0 && !fails(selected(view)) && fails(tn_json_get(event, "row")))
            tn_table_select(&view->table, view->rows.at.len - 1);
    } else if (tn_equal(type, "reply") && tn_field_is(event, "command", "compare")) {
        show_rows(view, tn_json_bool(event, "ok", false)
                            ? "No public callable runs a statement that has changed."
                            : "Nothing was compared.");
    }
}

const struct tn_screen_ops tn_compare_screen = {
    .name = "compare",
    .open = view_open,
    .close = view_close,
    .panes = view_panes,
    .sync = view_sync,
    .draw = view_draw,
    .title = view_title,
    .act = view_act,
    .why_not = view_why_not,
    .event = view_event,
};
