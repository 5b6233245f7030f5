/* Coverage by function and by line: what reaches a line, or why nothing does. */
#include "views/session/view.h"

#include "base/path.h"
#include "widgets/syntax.h"

enum { GUTTER = 7, BAR_WIDTH = 11, SIDE_COLUMNS = 66, TREND_ROWS = 14, LINE_ROWS = 4 };

static const char *const measures[] = {NULL, "lines", "branches", "mutants"}; /* by column */

struct coverage {
    struct tn_page page;
    struct tn_rows lines, functions;
    struct tn_table table;
    struct tn_pager source, detail;
    size_t shown_function, described;
};

static void function_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *function = tn_rows_get(&((struct coverage *)context)->functions, row);
    const cJSON *ratio = column ? tn_json_get(function, measures[column]) : NULL;
    if (column == 0)
        tn_styled_puts(out, TN_ROLE_TEXT, tn_json_str(function, "name", ""));
    else if (tn_ratio_total(ratio) > 0 || tn_json_int(ratio, "untried", 0))
        tn_put_ratio_bar(out, ratio,
                         tn_json_int(ratio, "untried", 0) ? TN_MUTANTS_WIDTH : BAR_WIDTH);
}

static bool function_number(void *context, size_t row, size_t column, double *out)
{
    const cJSON *function = tn_rows_get(&((struct coverage *)context)->functions, row);
    const cJSON *ratio = column ? tn_json_get(function, measures[column]) : NULL;
    *out = tn_ratio_part(ratio) / tn_ratio_total(ratio);
    return column > 0;
}

static bool is_gap(const cJSON *line)
{
    return tn_field_is(line, "state", "missed") || tn_field_is(line, "state", "partial");
}

static const cJSON *current_line(const struct coverage *coverage)
{
    return tn_rows_get(&coverage->lines, coverage->source.cursor);
}

static void describe(struct coverage *coverage)
{
    const cJSON *line = current_line(coverage);
    const char *reason = tn_json_str(line, "reason", NULL);
    char *names = tn_join_strings(tn_json_get(line, "tests"));
    struct tn_styled text = {0};
    if (is_gap(line)) {
        bool missed = tn_field_is(line, "state", "missed");
        tn_styled_puts(&text, missed ? TN_ROLE_BAD : TN_ROLE_WARNING,
                       missed ? "Missed" : "Partly covered");
        tn_styled_printf(&text, TN_ROLE_TEXT, ": %s\n",
                         !tn_is_empty(reason) ? reason
                         : missed             ? "no test reaches this line."
                                              : "one of its branches is never taken.");
    }
    if (*names)
        tn_styled_field(&text, "Reached by", 0, TN_ROLE_TEXT, names);
    else if (tn_field_is(line, "state", "covered"))
        tn_styled_puts(&text, TN_ROLE_DIM, "It runs when the module is imported.");
    tn_pager_set_take(&coverage->detail, &text);
    tn_pager_go(&coverage->detail, 0);
    coverage->described = coverage->source.cursor;
    free(names);
}

static void put_gutter(struct tn_styled *out, size_t number, const cJSON *line)
{
    tn_styled_printf(out, TN_ROLE_COMMENT, "%4zu ", number % 10000);
    if (tn_field_is(line, "state", "covered"))
        tn_styled_puts(out, TN_ROLE_GOOD, "✓ ");
    else if (tn_field_is(line, "state", "partial"))
        tn_styled_puts(out, TN_ROLE_WARNING, "± ");
    else
        tn_styled_puts(out, TN_ROLE_BAD, is_gap(line) ? "✗ " : "  ");
}

static void annotate_source(struct coverage *coverage)
{
    struct tn_buf source = {0};
    TN_JSON_EACH (line, coverage->lines.array)
        tn_buf_printf(&source, "%s\n", tn_json_str(line, "text", ""));
    struct tn_styled code = {0};
    struct tn_styled text = {0};
    tn_styled_python(&code, source.data);
    for (size_t row = 0, at = 0; row < coverage->lines.at.len; row++) {
        const cJSON *line = tn_rows_get(&coverage->lines, row);
        size_t end = tn_styled_line_end(&code, at);
        put_gutter(&text, row + 1, line);
        size_t start = text.text.len;
        tn_styled_slice(&text, &code, at, end);
        if (tn_field_is(line, "state", "missed"))
            tn_styled_layer(&text, start, text.text.len, TN_ROLE_REMOVED);
        tn_styled_puts(&text, TN_ROLE_TEXT, "\n");
        at = end + 1;
    }
    tn_pager_set_take(&coverage->source, &text);
    tn_styled_release(&code);
    tn_buf_release(&source);
}

/* Goes round the ends, and takes a run of missed lines for one gap. */
static bool go_to_gap(struct coverage *coverage, int direction)
{
    size_t count = coverage->lines.at.len;
    for (size_t i = 1; i <= count; i++) {
        size_t row = (coverage->source.cursor + (direction > 0 ? i : count - i)) % count;
        if (is_gap(tn_rows_get(&coverage->lines, row)) &&
            !tn_field_is(tn_rows_get(&coverage->lines, row - 1), "state", "missed")) {
            tn_pager_go(&coverage->source, row);
            return true;
        }
    }
    return false;
}

static void on_source(void *context, struct tn_engine_reply *reply)
{
    struct coverage *coverage = context;
    bool first = coverage->lines.at.len == 0;
    tn_rows_take(&coverage->lines, reply->result, "lines");
    tn_rows_take(&coverage->functions, reply->result, "functions");
    tn_table_set_rows(&coverage->table, coverage->functions.at.len);
    coverage->shown_function = tn_table_selected(&coverage->table);
    annotate_source(coverage);
    if (first)
        go_to_gap(coverage, 1);
    describe(coverage);
}

static void coverage_init(void *page)
{
    static const struct tn_table_column columns[] = {
        {"function", 20, .grow = 1},
        {"lines", BAR_WIDTH},
        {"branches", BAR_WIDTH, .optional = 1},
        {"mutants", TN_MUTANTS_WIDTH, .optional = 2},
        {NULL},
    };
    struct coverage *coverage = page;
    coverage->table = (struct tn_table){columns, coverage, function_cell, function_number};
    coverage->source = (struct tn_pager){.has_cursor = true, .code = true, .gutter = GUTTER};
    coverage->detail.wrap = true;
}

static void coverage_release(void *page)
{
    struct coverage *coverage = page;
    tn_rows_release(&coverage->lines);
    tn_rows_release(&coverage->functions);
    tn_table_release(&coverage->table);
    tn_pager_release(&coverage->source);
    tn_pager_release(&coverage->detail);
}

static void coverage_load(void *page)
{
    tn_view_send_take(((struct tn_page *)page)->view, "session.source", NULL, on_source, page);
}

static size_t coverage_panes(void *page, struct tn_pane *panes)
{
    struct coverage *coverage = page;
    panes[0] = (struct tn_pane){NULL, &coverage->source, "coverage"};
    panes[1] = (struct tn_pane){&coverage->table, NULL, "coverage"};
    panes[2] = (struct tn_pane){NULL, &coverage->detail, "coverage"};
    return 3;
}

static void select_enclosing_function(struct coverage *coverage)
{
    int64_t best = 0;
    for (size_t row = 0; row < coverage->functions.at.len; row++) {
        int64_t line = tn_json_int(tn_rows_get(&coverage->functions, row), "line", 0);
        if (line > best && line <= (int64_t)coverage->source.cursor + 1 &&
            tn_table_select(&coverage->table, row))
            best = line;
    }
}

/* The table and the source follow each other. */
static void coverage_sync(void *page)
{
    struct coverage *coverage = page;
    const cJSON *function = tn_rows_get(&coverage->functions, tn_table_selected(&coverage->table));
    if (tn_screen_focused(coverage->page.screen, &coverage->source)) {
        select_enclosing_function(coverage);
    } else if (function && coverage->shown_function != tn_table_selected(&coverage->table)) {
        size_t line = (size_t)TN_MAX(1, tn_json_int(function, "line", 1)) - 1;
        tn_pager_go(&coverage->source, line);
        coverage->source.top = line;
    }
    coverage->shown_function = tn_table_selected(&coverage->table);
    if (coverage->described != coverage->source.cursor)
        describe(coverage);
}

static void coverage_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct coverage *coverage = page;
    const struct tn_session_view *view = coverage->page.view;
    bool wide = area.width >= TN_WIDE_COLUMNS;
    bool in_table = tn_screen_focused(view->screen, &coverage->table);
    if (wide) {
        struct tn_rect side = tn_cut_left(&area, TN_MIN(SIDE_COLUMNS, area.width * 9 / 20));
        if (side.height >= 2 * TREND_ROWS)
            tn_view_draw_trend(view, canvas, tn_cut_bottom(&side, TREND_ROWS));
        tn_screen_draw_table(view->screen, &coverage->table, side, "Functions");
    } else {
        int needed = (int)coverage->functions.at.len + 3;
        int rows = in_table ? TN_MIN(needed, area.height * 2 / 3) : TN_MIN(needed, LINE_ROWS);
        char *title =
            tn_format(rows < needed && !in_table ? "Functions: %s shows all" : "Functions",
                      tn_screen_key(view->screen, TN_ACT_NEXT_PANE));
        tn_screen_draw_table(view->screen, &coverage->table, tn_cut_top(&area, rows), title);
        free(title);
    }
    if (wide || !in_table) {
        int rows = tn_screen_focused(view->screen, &coverage->detail) ? area.height / 2
                                                                      : LINE_ROWS + 2 * wide;
        char *title = tn_format("Line %zu", coverage->source.cursor + 1);
        tn_screen_draw_pager(view->screen, &coverage->detail, tn_cut_bottom(&area, rows), title);
        free(title);
    }
    coverage->source.empty = tn_page_excuse(page, TN_PAGE_TESTS);
    tn_screen_draw_pager(view->screen, &coverage->source, area,
                         tn_path_name(tn_json_str(view->snapshot, "source_file", "Source")));
}

static bool coverage_act(void *page, enum tn_action action)
{
    struct coverage *coverage = page;
    struct tn_screen *screen = coverage->page.screen;
    bool in_source = tn_screen_focused(screen, &coverage->source);
    if (action == TN_ACT_COVER) {
        coverage->page.view->following = true;
        cJSON *args = cJSON_CreateObject();
        tn_json_set_int(args, "line", (int64_t)coverage->source.cursor + 1);
        tn_view_change_take(coverage->page.view, "session.cover", args);
        tn_screen_say(screen, TN_ROLE_TEXT, "Asked for a test of line %zu.",
                      coverage->source.cursor + 1);
    } else if (action == TN_ACT_NEXT_GAP || action == TN_ACT_PREVIOUS_GAP) {
        tn_screen_focus(screen, &coverage->source);
        if (!go_to_gap(coverage, action == TN_ACT_NEXT_GAP ? 1 : -1))
            tn_screen_say(screen, TN_ROLE_GOOD, "No line is missed.");
    } else if (action == TN_ACT_OPEN) {
        tn_screen_focus(screen, in_source ? &coverage->detail : &coverage->source);
    } else if (action == TN_ACT_COPY && in_source) {
        tn_screen_copy(screen, tn_json_str(current_line(coverage), "text", ""));
    } else {
        return false;
    }
    return true;
}

static const char *coverage_why_not(void *page, enum tn_action action)
{
    return action == TN_ACT_COVER && !is_gap(current_line(page))
               ? "Move to a line that is missed or partly covered."
               : NULL;
}

const struct tn_page_ops tn_coverage_page = {
    .size = sizeof(struct coverage),
    .init = coverage_init,
    .release = coverage_release,
    .panes = coverage_panes,
    .draw = coverage_draw,
    .load = coverage_load,
    .sync = coverage_sync,
    .act = coverage_act,
    .why_not = coverage_why_not,
};
