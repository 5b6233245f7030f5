/* A check: callables against laws as they are tried, and from a cell to its finding. */
#include "screen.h"

#include "base/fs.h"
#include "base/text.h"
#include "views/check_rows.h"
#include "views/finding.h"
#include "widgets/syntax.h"

enum { MAX_SOURCE_BYTES = 16 << 20, DETAIL_COLUMNS = 64, LINES_ABOVE = 3 };
enum view { VIEW_FINDING, VIEW_SOURCE, VIEW_SCRIPT };

struct check {
    struct tn_screen *screen;
    cJSON *args; /* of the job, for starting it again */
    struct tn_check_rows rows;
    struct tn_table callables, laws;
    struct tn_pager detail;
    enum view view;
    cJSON *shown;    /* the result of findings.get */
    char *wanted;    /* the id last asked for */
    char *described; /* what `detail` shows, to tell when that must change */
    size_t listed;   /* the callable whose laws are listed */
    int64_t index, total;
    bool steered; /* the user has moved, so a first finding no longer takes the cursor */
};

static const cJSON *selected_callable(const struct check *check)
{
    return tn_check_rows_get(&check->rows, tn_table_selected(&check->callables));
}

static const cJSON *law_at(const struct check *check, size_t row)
{
    const cJSON *laws = tn_json_get(selected_callable(check), "laws");
    return row == TN_NO_ROW ? NULL : cJSON_GetArrayItem(laws, (int)row);
}

static const cJSON *selected_law(const struct check *check)
{
    return law_at(check, tn_table_selected(&check->laws));
}

static const char *selected_finding(const struct check *check)
{
    return tn_json_str(selected_law(check), "finding", NULL);
}

static const cJSON *shown_finding(const struct check *check)
{
    const cJSON *finding = tn_json_get(check->shown, "finding");
    return selected_finding(check) && tn_field_is(finding, "id", selected_finding(check)) ? finding
                                                                                          : NULL;
}

static void law_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct check *check = context;
    const cJSON *law = law_at(check, row);
    if (column == 0)
        tn_styled_puts(out, TN_ROLE_TEXT, tn_json_str(law, "law", ""));
    else if (column == 1)
        tn_put_law_state(out, &check->rows, law);
    else if (column == 2 && tn_json_int(law, "held", 0))
        tn_styled_printf(out, TN_ROLE_DIM, "%lld", (long long)tn_json_int(law, "held", 0));
    else if (column == 3)
        tn_styled_puts(out, TN_ROLE_TEXT,
                       tn_json_str(tn_check_rows_finding(&check->rows, law), "claim",
                                   tn_json_str(law, "reason", "")));
}

static void list_laws(struct check *check)
{
    const cJSON *laws = tn_json_get(selected_callable(check), "laws");
    bool other = check->listed != tn_table_selected(&check->callables);
    check->listed = tn_table_selected(&check->callables);
    check->laws.empty = tn_check_row_trouble(selected_callable(check));
    tn_table_set_rows(&check->laws, (size_t)cJSON_GetArraySize(laws));
    if (other || tn_screen_focused(check->screen, &check->callables))
        tn_table_select(&check->laws, tn_check_row_worst(selected_callable(check)));
}

static void put_source(struct tn_styled *out, const char *path, int64_t marked)
{
    char *source = NULL;
    struct tn_err err;
    if (tn_fs_read_text(path, MAX_SOURCE_BYTES, &source, &err) != TN_OK) {
        tn_styled_puts(out, TN_ROLE_BAD, err.text);
        return;
    }
    struct tn_styled code = {0};
    tn_styled_python(&code, source);
    int64_t line = 1;
    for (size_t start = 0; start < code.text.len; line++) {
        size_t end = tn_styled_line_end(&code, start);
        tn_styled_printf(out, line == marked ? TN_ROLE_BAD : TN_ROLE_DIM, "%s%5lld ",
                         line == marked ? "▸" : " ", (long long)line);
        tn_styled_slice(out, &code, start, end);
        tn_styled_puts(out, TN_ROLE_TEXT, "\n");
        start = end + 1;
    }
    tn_styled_release(&code);
    free(source);
}

static void put_law(struct tn_styled *out, const struct check *check)
{
    const cJSON *law = selected_law(check);
    const char *trouble = tn_check_row_trouble(selected_callable(check));
    if (trouble)
        tn_styled_field(out, "unchecked", TN_FINDING_LABEL_WIDTH, TN_ROLE_WARNING, trouble);
    if (!law)
        return;
    tn_styled_field(out, "law", TN_FINDING_LABEL_WIDTH, TN_ROLE_TEXT,
                    tn_json_str(law, "about", ""));
    if (tn_json_int(law, "held", 0))
        tn_styled_printf(out, TN_ROLE_GOOD, "%-*son %lld valid cases\n", TN_FINDING_LABEL_WIDTH,
                         "held", (long long)tn_json_int(law, "held", 0));
    if (tn_json_str(law, "reason", NULL))
        tn_styled_field(out, tn_json_str(law, "state", ""), TN_FINDING_LABEL_WIDTH, TN_ROLE_WARNING,
                        tn_json_str(law, "reason", ""));
}

static void describe(struct check *check)
{
    const cJSON *callable = selected_callable(check);
    const cJSON *finding = shown_finding(check);
    int64_t line = tn_json_int(finding, "line", tn_json_int(callable, "line", 1));
    struct tn_styled text = {0};
    if (check->view == VIEW_SOURCE)
        put_source(&text, tn_json_str(callable, "source_file", ""), line);
    else if (finding && check->view == VIEW_SCRIPT)
        tn_styled_python(&text, tn_json_str(check->shown, "script", NULL));
    else if (finding)
        tn_put_finding(&text, finding);
    else
        put_law(&text, check);
    check->detail.wrap = check->view == VIEW_FINDING;
    check->detail.gutter = check->detail.wrap ? TN_FINDING_LABEL_WIDTH : 0;
    tn_pager_set_take(&check->detail, &text);
    check->detail.top = check->view == VIEW_SOURCE ? (size_t)TN_MAX(line - 1 - LINES_ABOVE, 0) : 0;
    check->detail.top_row = 0;
}

static cJSON *naming(const char *id)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "id", id);
    return args;
}

static void on_finding(void *context, struct tn_engine_reply *reply)
{
    struct check *check = context;
    cJSON_Delete(check->shown);
    check->shown = cJSON_Duplicate(reply->result, true);
    tn_check_rows_note(&check->rows, tn_json_get(check->shown, "finding"));
    tn_set_string(&check->described, NULL);
}

static void check_sync(void *self)
{
    struct check *check = self;
    if (check->listed != tn_table_selected(&check->callables))
        list_laws(check);
    const char *id = selected_finding(check);
    if (id && !tn_equal(id, check->wanted))
        tn_screen_send_take(check->screen, "findings.get", naming(id), on_finding, check);
    tn_set_string(&check->wanted, id);
    bool counts = !id && check->view != VIEW_SOURCE;
    char *now = tn_format("%zu %s %d %s %lld", check->listed,
                          tn_json_str(selected_law(check), "law", ""), check->view, id ? id : "",
                          counts * (long long)tn_json_int(selected_law(check), "held", 0));
    if (!tn_equal(now, check->described))
        describe(check);
    free(check->described);
    check->described = now;
}

static void *check_open(struct tn_screen *screen, const cJSON *args)
{
    static const struct tn_table_column columns[] = {
        {"law", 19}, {"state", 11}, {"cases", 5, .right = true}, {"note", 12, .grow = 1}, {NULL}};
    struct check *check = TN_NEW(struct check);
    check->screen = screen;
    check->args = cJSON_Duplicate(args, true);
    check->callables = (struct tn_table){check->rows.columns, &check->rows, tn_check_rows_cell};
    check->callables.empty = "Importing…";
    check->laws = (struct tn_table){columns, check, law_cell};
    tn_check_rows_clear(&check->rows);
    return check;
}

static void check_close(void *self)
{
    struct check *check = self;
    tn_check_rows_release(&check->rows);
    tn_table_release(&check->callables);
    tn_table_release(&check->laws);
    tn_pager_release(&check->detail);
    cJSON_Delete(check->args);
    cJSON_Delete(check->shown);
    free(check->wanted);
    free(check->described);
    free(check);
}

static size_t check_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct check *check = self;
    panes[0] = (struct tn_pane){.table = &check->callables};
    panes[1] = (struct tn_pane){.table = &check->laws};
    panes[2] = (struct tn_pane){.pager = &check->detail};
    return 3;
}

/* A narrow screen has room for two of the three: the one with the focus, and what it leads to. */
static void check_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    static const char *const titles[] = {"Finding", "Source", "Script"};
    struct check *check = self;
    (void)canvas;
    const char *name = tn_json_str(selected_callable(check), "name", "Laws");
    bool wide = area.width >= TN_WIDE_COLUMNS;
    bool at_top = tn_screen_focused(check->screen, &check->callables);
    bool detailed = !at_top || selected_finding(check) || check->view == VIEW_SOURCE;
    size_t rows = at_top || wide ? check->callables.order.len : check->laws.order.len;
    int upper = TN_MIN((int)TN_MAX(rows, 1) + 3, wide ? area.height / 2 : area.height * 2 / 5);
    struct tn_rect side =
        wide ? tn_cut_right(&area, TN_MAX(DETAIL_COLUMNS, area.width * 2 / 5)) : area;
    struct tn_rect top = tn_cut_top(&area, upper);
    if (at_top || wide)
        tn_screen_draw_table(check->screen, &check->callables, top, "Callables");
    if (wide || !detailed || !at_top)
        tn_screen_draw_table(check->screen, &check->laws, at_top || wide ? area : top, name);
    if (wide || detailed)
        tn_screen_draw_pager(
            check->screen, &check->detail, wide ? side : area,
            selected_finding(check) || check->view == VIEW_SOURCE ? titles[check->view] : "Law");
}

static void check_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    const struct check *check = self;
    char *targets = tn_join_strings(tn_json_get(check->args, "sources"));
    tn_styled_puts(left, TN_ROLE_STRONG, "check ");
    tn_styled_tail(left, TN_ROLE_TEXT, targets, 30);
    if (check->total > 1 && tn_screen_job(check->screen))
        tn_styled_printf(left, TN_ROLE_DIM, "  %lld of %lld", (long long)check->index + 1,
                         (long long)check->total);
    tn_put_check_verdicts(right, &check->rows);
    free(targets);
}

static void check_status(void *self, struct tn_styled *out)
{
    const struct check *check = self;
    if (!tn_screen_job(check->screen))
        tn_put_check_totals(out, &check->rows);
}

static void on_replayed(void *context, struct tn_engine_reply *reply)
{
    struct check *check = context;
    const cJSON *outcome = tn_json_first(tn_json_get(reply->result, "replays"));
    if (reply->ok && outcome)
        tn_show_replay(check->screen, outcome);
    tn_set_string(&check->wanted, NULL);
}

static void dismiss(void *context, const char *note)
{
    struct check *check = context;
    cJSON *args = naming(selected_finding(check));
    tn_json_set_str(args, "mark", "dismissed");
    tn_json_set_str(args, "note", note);
    tn_screen_send_take(check->screen, "findings.mark", args, NULL, NULL);
    tn_set_string(&check->wanted, NULL);
}

/* From the selected cell on, in the order shown, and round again. */
static void go_to_next_finding(struct check *check)
{
    size_t count = check->callables.order.len, from = check->callables.cursor;
    for (size_t step = 0; count && step <= count; step++) {
        size_t row = check->callables.order.items[(from + step) % count], place = 0;
        TN_JSON_EACH (law, tn_json_get(tn_check_rows_get(&check->rows, row), "laws")) {
            if (tn_json_get(law, "finding") && (step || place > tn_table_selected(&check->laws))) {
                tn_table_select(&check->callables, row);
                list_laws(check);
                tn_table_select(&check->laws, place);
                return;
            }
            place++;
        }
    }
}

static bool check_act(void *self, enum tn_action action)
{
    struct check *check = self;
    enum view view = action == TN_ACT_CHECK_SOURCE ? VIEW_SOURCE : VIEW_SCRIPT;
    bool at_top = tn_screen_focused(check->screen, &check->callables);
    check->steered = true;
    if (action == TN_ACT_CHECK_OPEN) {
        tn_screen_focus(check->screen, at_top ? (void *)&check->laws : (void *)&check->detail);
    } else if (action == TN_ACT_CHECK_SOURCE || action == TN_ACT_CHECK_SCRIPT) {
        check->view = check->view == view ? VIEW_FINDING : view;
    } else if (action == TN_ACT_CHECK_NEXT) {
        go_to_next_finding(check);
    } else if (action == TN_ACT_CHECK_REPLAY) {
        tn_screen_send_take(check->screen, "findings.replay", naming(selected_finding(check)),
                            on_replayed, check);
    } else if (action == TN_ACT_CHECK_DISMISS) {
        tn_screen_prompt(check->screen, "Dismiss it, with a note", "", dismiss, check);
    } else if (action == TN_ACT_CHECK_AGAIN) {
        tn_check_rows_clear(&check->rows);
        tn_table_set_rows(&check->callables, 0);
        check->steered = false;
        tn_screen_send_take(check->screen, "check", cJSON_Duplicate(check->args, true), NULL, NULL);
    } else if (action == TN_ACT_CHECK_FINDINGS) {
        tn_screen_open_take(check->screen, "findings", NULL);
    } else {
        return false;
    }
    return true;
}

static const char *check_why_not(void *self, enum tn_action action)
{
    const struct check *check = self;
    bool on_one = action == TN_ACT_CHECK_REPLAY || action == TN_ACT_CHECK_DISMISS ||
                  action == TN_ACT_CHECK_SCRIPT;
    if (on_one && !selected_finding(check))
        return "This law has no finding.";
    if (action == TN_ACT_CHECK_NEXT && !check->rows.findings.at.len)
        return "Nothing has been found.";
    if (action == TN_ACT_CHECK_SOURCE && !tn_json_get(selected_callable(check), "line"))
        return "There is no callable here.";
    if ((action == TN_ACT_CHECK_REPLAY || action == TN_ACT_CHECK_AGAIN) &&
        tn_screen_job(check->screen))
        return "Something is running already. Let it finish, or cancel it.";
    return NULL;
}

static void check_event(void *self, const char *type, const cJSON *event)
{
    struct check *check = self;
    if (tn_equal(type, "check.target")) {
        check->index = tn_json_int(event, "index", 0);
        check->total = tn_json_int(event, "total", 0);
    } else if (tn_equal(type, "check.finding")) {
        tn_check_rows_note(&check->rows, tn_json_get(event, "finding"));
    } else if (tn_equal(type, "check.module")) {
        tn_check_rows_update(&check->rows, event, check->total > 1);
        tn_table_set_rows(&check->callables, check->rows.at.len);
        if (check->steered && selected_finding(check))
            tn_table_set_rows(&check->laws, (size_t)cJSON_GetArraySize(
                                                tn_json_get(selected_callable(check), "laws")));
        else
            list_laws(check);
        if (!check->steered && !selected_finding(check))
            go_to_next_finding(check);
    } else if (tn_equal(type, "reply") && tn_field_is(event, "command", "check")) {
        check->callables.empty = "There is nothing to check.";
    }
}

const struct tn_screen_ops tn_check_screen = {
    .name = "check",
    .open = check_open,
    .close = check_close,
    .panes = check_panes,
    .sync = check_sync,
    .draw = check_draw,
    .title = check_title,
    .status = check_status,
    .act = check_act,
    .why_not = check_why_not,
    .event = check_event,
};
