/* The plan: its cases, which can be promoted, deferred or dropped. */
#include "views/session/view.h"

#include "widgets/syntax.h"

enum { DETAIL_ROWS = 12, DETAIL_COLUMNS = 64 };
enum { COLUMN_SET, COLUMN_BLOCK, COLUMN_NAME, COLUMN_PRIORITY, COLUMN_REQUIREMENTS };

struct plan {
    struct tn_page page;
    struct tn_rows cases;
    char *requirements; /* their Markdown, to quote from */
    struct tn_table table;
    struct tn_pager detail;
    size_t described;
};

static const cJSON *selected(const struct plan *plan)
{
    return tn_rows_get(&plan->cases, tn_table_selected(&plan->table));
}

static void case_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *entry = tn_rows_get(&((struct plan *)context)->cases, row);
    bool dropped = tn_field_is(entry, "set", "dropped");
    enum tn_role role = dropped ? TN_ROLE_DIM : TN_ROLE_TEXT;
    if (column == COLUMN_SET) {
        if (tn_field_is(entry, "set", "smoke"))
            tn_styled_puts(out, TN_ROLE_GOOD, "SMOKE");
        else
            tn_styled_puts(out, dropped ? role : TN_ROLE_WARNING, dropped ? "dropped" : "DEFERRED");
    } else if (column == COLUMN_BLOCK) {
        tn_styled_puts(out, role, tn_json_str(entry, "block_id", ""));
        if (tn_json_bool(entry, "done", false))
            tn_styled_puts(out, TN_ROLE_GOOD, " ✓");
    } else if (column == COLUMN_NAME) {
        tn_styled_puts(out, role, tn_json_str(entry, "name", ""));
    } else if (column == COLUMN_PRIORITY) {
        tn_styled_outline(out, tn_json_get(entry, "priority"));
    } else {
        char *ids = tn_join_strings(tn_json_get(entry, "requirements"));
        tn_styled_puts(out, dropped ? role : TN_ROLE_ACCENT, ids);
        free(ids);
    }
}

static void put_heading(struct tn_styled *out, const char *title, const char *remark)
{
    tn_styled_end_line(out);
    tn_styled_puts(out, TN_ROLE_STRONG, title);
    tn_styled_printf(out, TN_ROLE_DIM, "%s\n", remark);
}

static void put_pairs(struct tn_styled *out, const char *title, const char *remark,
                      const cJSON *pairs)
{
    if (!cJSON_IsObject(pairs) || !pairs->child)
        return;
    put_heading(out, title, remark);
    TN_JSON_EACH (pair, pairs) {
        tn_styled_printf(out, TN_ROLE_ACCENT, "  %s", pair->string);
        tn_styled_printf(out, TN_ROLE_TEXT, "  %s\n",
                         cJSON_IsString(pair) ? pair->valuestring : "");
    }
}

static void put_example(struct tn_styled *out, const cJSON *entry)
{
    const char *example = tn_json_str(entry, "example", "");
    if (!*example)
        return;
    char *remark = tn_format("  from %s", tn_json_str(entry, "example_from", ""));
    put_heading(out, "Example", remark);
    free(remark);
    struct tn_buf code = {0};
    struct tn_span line;
    while (tn_next_line(&example, &line))
        tn_buf_printf(&code, "  %.*s\n", TN_SPAN(line));
    tn_styled_python(out, code.data);
    tn_buf_release(&code);
}

static void describe(struct plan *plan)
{
    const cJSON *entry = selected(plan);
    struct tn_styled text = {0};
    if (!tn_is_empty(tn_json_str(entry, "goal", NULL)))
        tn_styled_markdown(&text, tn_json_str(entry, "goal", NULL));
    put_pairs(&text, "Domain", "", tn_json_get(entry, "domain"));
    put_example(&text, entry);
    put_pairs(&text, "Laws", "  that `tenon check` tries", tn_json_get(entry, "laws"));
    if (tn_json_first(tn_json_get(entry, "requirements")))
        put_heading(&text, "Requirements", "");
    tn_put_requirements(&text, plan->requirements, tn_json_get(entry, "requirements"));
    tn_pager_set_take(&plan->detail, &text);
    tn_pager_go(&plan->detail, 0);
    plan->described = tn_table_selected(&plan->table);
}

static void plan_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_SET] = {"set", 8},
        [COLUMN_BLOCK] = {"block", 10},
        [COLUMN_NAME] = {"case", 22, .grow = 2},
        [COLUMN_PRIORITY] = {"priority", 9, .optional = 2},
        [COLUMN_REQUIREMENTS] = {"requirements", 14, .grow = 1, .optional = 1},
        {NULL},
    };
    struct plan *plan = page;
    plan->table = (struct tn_table){columns, plan, case_cell};
    plan->detail.wrap = true;
}

static void plan_release(void *page)
{
    struct plan *plan = page;
    tn_rows_release(&plan->cases);
    tn_table_release(&plan->table);
    tn_pager_release(&plan->detail);
    free(plan->requirements);
}

static void on_plan(void *context, struct tn_engine_reply *reply)
{
    struct plan *plan = context;
    char *id = tn_strdup(tn_json_str(selected(plan), "block_id", NULL));
    plan->page.revision = tn_json_int(reply->result, "revision", 0);
    tn_rows_take(&plan->cases, reply->result, "cases");
    tn_table_set_rows(&plan->table, plan->cases.at.len);
    tn_table_select(&plan->table, tn_rows_find(&plan->cases, "block_id", id));
    describe(plan);
    free(id);
}

static void plan_load(void *page)
{
    struct plan *plan = page;
    tn_page_load_text(page, TN_PAGE_REQUIREMENTS, &plan->requirements);
    tn_view_send_take(plan->page.view, "session.plan", NULL, on_plan, plan);
}

static size_t plan_panes(void *page, struct tn_pane *panes)
{
    struct plan *plan = page;
    panes[0] = (struct tn_pane){&plan->table, NULL, "plan"};
    panes[1] = (struct tn_pane){NULL, &plan->detail, "plan"};
    return plan->cases.at.len ? 2 : 1;
}

static void plan_sync(void *page)
{
    struct plan *plan = page;
    if (plan->described != tn_table_selected(&plan->table))
        describe(plan);
}

static void plan_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct plan *plan = page;
    (void)canvas;
    if (plan->cases.at.len > 0) {
        int spare = area.height - (int)plan->cases.at.len - 3;
        struct tn_rect frame =
            area.width >= TN_WIDE_COLUMNS
                ? tn_cut_right(&area, TN_MAX(DETAIL_COLUMNS, area.width * 2 / 5))
                : tn_cut_bottom(&area, TN_MAX(TN_MIN(DETAIL_ROWS, area.height * 3 / 5), spare));
        tn_screen_draw_pager(plan->page.screen, &plan->detail, frame,
                             tn_json_str(selected(plan), "callable", NULL));
    }
    plan->table.empty = tn_page_excuse(page, TN_PAGE_PLAN);
    tn_screen_draw_table(plan->page.screen, &plan->table, area, "Plan");
}

static void edit_artifact(void *context, struct tn_engine_reply *reply)
{
    struct plan *plan = context;
    const char *name = tn_json_str(reply->result, "name", "");
    if (reply->ok)
        tn_view_edit_take(plan->page.view, tn_page_subject(&plan->page, "name", name), name,
                          tn_json_str(reply->result, "text", ""), 0);
}

struct move {
    enum tn_action action;
    const char *verb, *set, *needless;
};

static const struct move *find_move(enum tn_action action)
{
    static const struct move moves[] = {
        {TN_ACT_PROMOTE, "promote", "smoke", "This case is in SMOKE already."},
        {TN_ACT_DEFER, "defer", "deferred", "This case is deferred already."},
        {TN_ACT_DROP, "drop", "dropped", "This case is dropped already."},
    };
    for (size_t i = 0; i < TN_COUNT(moves); i++)
        if (moves[i].action == action)
            return &moves[i];
    return NULL;
}

static bool plan_act(void *page, enum tn_action action)
{
    struct plan *plan = page;
    const struct move *move = find_move(action);
    if (move) {
        cJSON *args = tn_page_subject(page, "block", tn_json_str(selected(plan), "block_id", ""));
        tn_json_set_str(args, "action", move->verb);
        tn_view_change_take(plan->page.view, "session.case", args);
    } else if (action == TN_ACT_EDIT) {
        cJSON *args = cJSON_CreateObject();
        tn_json_set_str(args, "stage", "plan");
        tn_view_send_take(plan->page.view, "session.artifact", args, edit_artifact, plan);
    }
    return move || action == TN_ACT_EDIT;
}

static const char *plan_why_not(void *page, enum tn_action action)
{
    const cJSON *entry = selected(page);
    const struct move *move = find_move(action);
    if ((move || action == TN_ACT_EDIT) && !entry)
        return "There is no case here.";
    return move && tn_field_is(entry, "set", move->set) ? move->needless : NULL;
}

const struct tn_page_ops tn_plan_page = {
    .size = sizeof(struct plan),
    .init = plan_init,
    .release = plan_release,
    .panes = plan_panes,
    .draw = plan_draw,
    .load = plan_load,
    .sync = plan_sync,
    .act = plan_act,
    .why_not = plan_why_not,
    .can_edit = true,
};
