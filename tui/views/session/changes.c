/* The earlier tests that now fail, each with its old and new value: a bug, or intended? */
#include "views/session/view.h"

#include "widgets/syntax.h"

enum { LABEL_WIDTH = 8 };
enum { COLUMN_VERDICT, COLUMN_TEST, COLUMN_OLD, COLUMN_NEW };

struct changes {
    struct tn_page page;
    struct tn_rows rows, blocks;
    struct tn_table table;
    struct tn_pager detail;
    size_t described;
};

static const cJSON *selected(const struct changes *changes)
{
    return tn_rows_get(&changes->rows, tn_table_selected(&changes->table));
}

static const char *name_of(const cJSON *change)
{
    const char *test = tn_json_str(change, "test", NULL);
    return tn_is_empty(test) ? "(loading the file)" : test;
}

static void change_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *change = tn_rows_get(&((struct changes *)context)->rows, row);
    if (column == COLUMN_VERDICT)
        tn_put_state(out, tn_json_str(change, "verdict", "undecided"));
    else if (column == COLUMN_TEST)
        tn_styled_puts(out, TN_ROLE_TEXT, name_of(change));
    else
        tn_styled_puts(out, TN_ROLE_DIM,
                       tn_json_str(change, column == COLUMN_OLD ? "old" : "new", ""));
}

static const cJSON *block_of(const struct changes *changes, const cJSON *change)
{
    const char *id = tn_json_str(change, "block", "");
    return tn_rows_get(&changes->blocks, tn_rows_find(&changes->blocks, "id", id));
}

static void describe(struct changes *changes)
{
    const cJSON *change = selected(changes);
    struct tn_styled text = {0};
    if (tn_json_str(change, "checked", NULL))
        tn_styled_field(&text, "checks", LABEL_WIDTH, TN_ROLE_CODE,
                        tn_json_str(change, "checked", ""));
    if (change) {
        tn_styled_field(&text, "old", LABEL_WIDTH, TN_ROLE_GOOD, tn_json_str(change, "old", ""));
        tn_styled_field(&text, "new", LABEL_WIDTH, TN_ROLE_BAD, tn_json_str(change, "new", ""));
    }
    if (tn_json_bool(change, "yours", false))
        tn_styled_field(&text, "yours", LABEL_WIDTH, TN_ROLE_WARNING,
                        "You wrote or edited it, so only you change it.");
    const char *code = tn_json_str(change, "code", NULL);
    if (code) {
        tn_styled_puts(&text, TN_ROLE_TEXT, "\n");
        tn_styled_python(&text, code);
    }
    tn_pager_set_take(&changes->detail, &text);
    tn_pager_go(&changes->detail, 0);
    changes->described = tn_table_selected(&changes->table);
}

static void changes_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_VERDICT] = {"change", 10},
        [COLUMN_TEST] = {"test", 28, .grow = 2},
        [COLUMN_OLD] = {"old", 12, .grow = 1, .optional = 1},
        [COLUMN_NEW] = {"new", 12, .grow = 1, .optional = 1},
        {NULL},
    };
    struct changes *changes = page;
    changes->table = (struct tn_table){columns, changes, change_cell};
    changes->table.empty = "No earlier test fails.";
    changes->detail = (struct tn_pager){.wrap = true, .code = true};
}

static void changes_release(void *page)
{
    struct changes *changes = page;
    tn_rows_release(&changes->rows);
    tn_rows_release(&changes->blocks);
    tn_table_release(&changes->table);
    tn_pager_release(&changes->detail);
}

static void on_blocks(void *context, struct tn_engine_reply *reply)
{
    struct changes *changes = context;
    changes->page.revision = tn_json_int(reply->result, "revision", 0);
    tn_rows_take(&changes->blocks, reply->result, "blocks");
    describe(changes);
}

static void changes_load(void *page)
{
    struct changes *changes = page;
    tn_rows_release(&changes->rows);
    TN_JSON_EACH (change, tn_json_get(changes->page.view->snapshot, "changes"))
        tn_rows_add(&changes->rows, change);
    tn_table_set_rows(&changes->table, changes->rows.at.len);
    tn_view_send_take(changes->page.view, "session.blocks", NULL, on_blocks, changes);
}

static size_t changes_panes(void *page, struct tn_pane *panes)
{
    struct changes *changes = page;
    panes[0] = (struct tn_pane){&changes->table, NULL, "changes"};
    panes[1] = (struct tn_pane){NULL, &changes->detail, "changes"};
    return 2;
}

static void changes_sync(void *page)
{
    struct changes *changes = page;
    if (changes->described != tn_table_selected(&changes->table))
        describe(changes);
}

static void changes_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct changes *changes = page;
    (void)canvas;
    int rows = (int)TN_MIN(changes->rows.at.len, (size_t)area.height);
    struct tn_rect list = tn_cut_top(&area, TN_MIN(TN_MAX(rows, 1) + 3, area.height / 2));
    tn_screen_draw_table(changes->page.screen, &changes->table, list, "Tests that now fail");
    tn_screen_draw_pager(changes->page.screen, &changes->detail, area,
                         selected(changes) ? name_of(selected(changes)) : NULL);
}

static const char *verdict_of(enum tn_action action) /* NULL for any other action */
{
    return action == TN_ACT_CHANGE_IS_BUG ? "bug"
           : action == TN_ACT_CHANGE_IS_INTENDED || action == TN_ACT_CHANGES_ARE_INTENDED
               ? "intended"
           : action == TN_ACT_CHANGE_XFAIL ? "xfail"
           : action == TN_ACT_CHANGE_DROP  ? "drop"
                                           : NULL;
}

static bool changes_act(void *page, enum tn_action action)
{
    struct changes *changes = page;
    const cJSON *change = selected(changes);
    if (action == TN_ACT_EDIT) {
        const cJSON *block = block_of(changes, change);
        char *file_name = tn_format("%s.py", tn_json_str(block, "id", ""));
        tn_view_edit_take(changes->page.view,
                          tn_page_subject(page, "block", tn_json_str(block, "id", "")), file_name,
                          tn_json_str(block, "new", ""), 0);
        free(file_name);
        return true;
    }
    if (!verdict_of(action))
        return false;
    bool all = action == TN_ACT_CHANGES_ARE_INTENDED;
    cJSON *args = tn_page_subject(page, "test", all ? NULL : tn_json_str(change, "test", ""));
    tn_json_set_str(args, "verdict", verdict_of(action));
    tn_json_set_bool(args, "undecided", all);
    tn_view_change_take(changes->page.view, "session.decide", args);
    if (action == TN_ACT_CHANGE_IS_BUG || action == TN_ACT_CHANGE_IS_INTENDED)
        tn_table_move(&changes->table, 1);
    return true;
}

static const char *changes_why_not(void *page, enum tn_action action)
{
    const struct changes *changes = page;
    const cJSON *change = selected(changes);
    if (action == TN_ACT_EDIT && !block_of(changes, change))
        return "This is in no block: edit the test file.";
    if (!verdict_of(action))
        return NULL;
    if (!change)
        return "There is no test here.";
    if (tn_view_checkpoint(changes->page.view) && !changes->page.view->checkpoint_ready)
        return "The tests are still being loaded.";
    if (action == TN_ACT_CHANGE_IS_INTENDED && tn_json_bool(change, "yours", false))
        return "This test is yours, so tenon does not rewrite it. Edit it.";
    return NULL;
}

const struct tn_page_ops tn_changes_page = {
    .size = sizeof(struct changes),
    .init = changes_init,
    .release = changes_release,
    .panes = changes_panes,
    .draw = changes_draw,
    .load = changes_load,
    .sync = changes_sync,
    .act = changes_act,
    .why_not = changes_why_not,
    .can_edit = true,
};
