/* Every decision with its reason, and what changed between any two revisions. */
#include "views/session/view.h"

#include "widgets/diff.h"

enum { CONTEXT_LINES = 3, NO_REVISION = -1 };
enum { COLUMN_NUMBER, COLUMN_STAGE, COLUMN_AUTHOR, COLUMN_ACTION, COLUMN_REASON };

struct history {
    struct tn_page page;
    struct tn_rows entries, changes;
    struct tn_table table;
    struct tn_pager diff;
    int64_t marked;
    int64_t from, to; /* what `changes` holds, or is being asked for */
    bool asking, split;
    int shown_width; /* -1 when the diff must be laid out again */
};

static const cJSON *selected(const struct history *history)
{
    return tn_rows_get(&history->entries, tn_table_selected(&history->table));
}

static bool is_in_epoch(const cJSON *entry)
{
    for (enum tn_page_id id = TN_PAGE_BLOCKS; id <= TN_PAGE_ANALYSIS; id++)
        if (tn_field_is(entry, "stage", tn_stage_words[id].name))
            return true;
    return false;
}

static void entry_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct history *history = context;
    const cJSON *entry = tn_rows_get(&history->entries, row);
    int64_t revision = tn_json_int(entry, "revision", 0);
    bool superseded = tn_json_bool(entry, "superseded", false);
    enum tn_role role = superseded ? TN_ROLE_DIM : TN_ROLE_TEXT;
    if (column == COLUMN_NUMBER) {
        const char *mark = tn_json_bool(entry, "current", false) ? "●" : superseded ? "×" : " ";
        tn_styled_puts(out, superseded ? role : TN_ROLE_ACCENT, mark);
        tn_styled_printf(out, revision == history->marked ? TN_ROLE_MATCH : role, "%3d",
                         (int)revision);
        tn_styled_puts(out, TN_ROLE_WARNING, revision == history->marked ? "*" : "");
    } else if (column == COLUMN_STAGE) {
        tn_styled_puts(out, role, tn_json_str(entry, "stage", ""));
        if (is_in_epoch(entry))
            tn_styled_printf(out, TN_ROLE_DIM, " %d", (int)tn_json_int(entry, "epoch", 0));
    } else if (column == COLUMN_AUTHOR) {
        bool user = tn_field_is(entry, "author", "developer");
        tn_styled_puts(out, user && !superseded ? TN_ROLE_WARNING : TN_ROLE_DIM,
                       user ? "you" : tn_json_str(entry, "author", ""));
    } else {
        tn_styled_puts(out, role,
                       tn_json_str(entry, column == COLUMN_ACTION ? "action" : "reason", ""));
    }
}

static bool entry_number(void *context, size_t row, size_t column, double *out)
{
    (void)context;
    *out = (double)row;
    return column == COLUMN_NUMBER;
}

static void lay_out_diff(struct history *history, int width)
{
    struct tn_styled text = {0};
    if (history->marked == NO_REVISION)
        tn_styled_printf(&text, TN_ROLE_STRONG, "%s\n",
                         tn_json_str(selected(history), "reason", ""));
    TN_JSON_EACH (change, history->changes.array) {
        tn_styled_printf(&text, TN_ROLE_HEADING, "%s%s\n", text.text.len ? "\n" : "",
                         tn_json_str(change, "name", ""));
        tn_styled_diff(&text, tn_json_str(change, "old", NULL), tn_json_str(change, "new", NULL),
                       (struct tn_diff_look){tn_field_is(change, "format", "python"), CONTEXT_LINES,
                                             history->split ? width : 0});
    }
    if (selected(history) && history->changes.at.len == 0)
        tn_styled_puts(&text, TN_ROLE_DIM, "No artifact changed.");
    tn_pager_set_take(&history->diff, &text);
    history->shown_width = width;
}

static void on_changes(void *context, struct tn_engine_reply *reply)
{
    struct history *history = context;
    tn_rows_take(&history->changes, reply->result, "changes");
    history->asking = false;
    history->shown_width = -1;
    tn_pager_go(&history->diff, 0);
}

/* One comparison is asked for at a time, so holding a key down builds no queue. */
static void history_sync(void *page)
{
    struct history *history = page;
    const cJSON *entry = selected(history);
    int64_t to = tn_json_int(entry, "revision", NO_REVISION);
    int64_t from =
        history->marked != NO_REVISION ? history->marked : tn_json_int(entry, "parent", 0);
    if (!entry || history->asking || (from == history->from && to == history->to))
        return;
    history->from = from;
    history->to = to;
    history->asking = true;
    cJSON *args = cJSON_CreateObject();
    tn_json_set_int(args, "from", from);
    tn_json_set_int(args, "to", to);
    tn_view_send_take(history->page.view, "session.compare", args, on_changes, history);
}

static void on_history(void *context, struct tn_engine_reply *reply)
{
    struct history *history = context;
    bool at_present = !selected(history) || tn_json_bool(selected(history), "current", false);
    tn_rows_take(&history->entries, reply->result, "history");
    tn_table_set_rows(&history->table, history->entries.at.len);
    for (size_t row = 0; at_present && row < history->entries.at.len; row++)
        if (tn_json_bool(tn_rows_get(&history->entries, row), "current", false))
            tn_table_select(&history->table, row);
}

static void history_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_NUMBER] = {" rev", 5},
        [COLUMN_STAGE] = {"stage", 12},
        [COLUMN_AUTHOR] = {"by", 10, .optional = 1},
        [COLUMN_ACTION] = {"action", 8, .optional = 2},
        [COLUMN_REASON] = {"reason", 20, .grow = 1},
        {NULL},
    };
    struct history *history = page;
    history->table = (struct tn_table){columns, history, entry_cell, entry_number};
    history->table.empty = "Nothing has been decided yet.";
    history->diff = (struct tn_pager){.wrap = true, .gutter = TN_DIFF_GUTTER};
    history->marked = history->to = NO_REVISION;
}

static void history_release(void *page)
{
    struct history *history = page;
    tn_rows_release(&history->entries);
    tn_rows_release(&history->changes);
    tn_table_release(&history->table);
    tn_pager_release(&history->diff);
}

static void history_load(void *page)
{
    tn_view_send_take(((struct tn_page *)page)->view, "session.history", NULL, on_history, page);
}

static size_t history_panes(void *page, struct tn_pane *panes)
{
    struct history *history = page;
    panes[0] = (struct tn_pane){&history->table, NULL, "history"};
    panes[1] = (struct tn_pane){NULL, &history->diff, "history"};
    return 2;
}

static void history_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct history *history = page;
    struct tn_screen *screen = history->page.screen;
    (void)canvas;
    int rows = tn_screen_focused(screen, &history->table) ? area.height * 3 / 5 : area.height / 3;
    rows = TN_MIN(rows, (int)history->entries.at.len + 3);
    struct tn_rect list = area.width >= TN_WIDE_COLUMNS ? tn_cut_left(&area, area.width / 2)
                                                        : tn_cut_top(&area, rows);
    tn_screen_draw_table(screen, &history->table, list, "History");
    int width = tn_screen_frame(screen, &history->diff, area).width - 4;
    if (width != history->shown_width)
        lay_out_diff(history, width);
    char *title = history->marked == NO_REVISION
                      ? tn_format("Revision %d", (int)history->to)
                      : tn_format("From revision %d to %d", (int)history->from, (int)history->to);
    tn_screen_draw_pager(screen, &history->diff, area, selected(history) ? title : NULL);
    free(title);
}

static bool history_act(void *page, enum tn_action action)
{
    struct history *history = page;
    int64_t revision = tn_json_int(selected(history), "revision", NO_REVISION);
    if (action == TN_ACT_MARK_REVISION) {
        history->marked = history->marked == revision ? NO_REVISION : revision;
    } else if (action == TN_ACT_SPLIT_HISTORY) {
        history->split = !history->split;
    } else if (action == TN_ACT_GO_TO_REVISION) {
        cJSON *destination = cJSON_CreateObject();
        tn_json_set_int(destination, "revision", revision);
        tn_view_go_back_take(history->page.view, destination);
    } else {
        return false;
    }
    history->shown_width = -1;
    return true;
}

static const char *history_why_not(void *page, enum tn_action action)
{
    return action == TN_ACT_GO_TO_REVISION && tn_json_bool(selected(page), "current", true)
               ? "The session stands on this revision."
               : NULL;
}

const struct tn_page_ops tn_history_page = {
    .size = sizeof(struct history),
    .init = history_init,
    .release = history_release,
    .panes = history_panes,
    .draw = history_draw,
    .load = history_load,
    .sync = history_sync,
    .act = history_act,
    .why_not = history_why_not,
};
