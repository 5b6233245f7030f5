/* The blocks of the suite: each as code or as a diff, with the reasons for it. */
#include "views/session/view.h"

#include "widgets/diff.h"
#include "widgets/syntax.h"

#include <limits.h>

enum {
    LABEL_WIDTH = 9,
    NARROW_LIST = 22,
    NARROW_NAME = 16,
    WIDE_LIST = 52,
    NARROW_WHY_ROWS = 4,
    SPLIT_COLUMNS = 100
};
enum { COLUMN_MARK, COLUMN_NAME, COLUMN_ID, COLUMN_NOTE };

struct blocks {
    struct tn_page page;
    struct tn_rows rows;
    char *requirements;
    struct tn_table table;
    struct tn_pager code, why;
    struct tn_pager found; /* the calls of a search that is going on */
    bool layout_switched;  /* from what suits the width */
    size_t shown_row;
    bool seeks_change; /* the code that is laid out next opens there */
    int shown_width;   /* that the code was laid out for; -1 when it must be again */
};

static const cJSON *selected(const struct blocks *blocks)
{
    return tn_rows_get(&blocks->rows, tn_table_selected(&blocks->table));
}

static bool is_proposed(const cJSON *block)
{
    return tn_field_is(block, "review", "proposed");
}

static const char *state_of(const cJSON *block)
{
    return tn_json_str(block, tn_field_is(block, "review", "none") ? "status" : "review", NULL);
}

static const char *name_of(const cJSON *block)
{
    const char *name = tn_json_str(block, "name", "");
    return *name                                ? name
           : tn_field_is(block, "id", "HEADER") ? "(imports)"
                                                : tn_json_str(block, "id", "");
}

static void block_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *block = tn_rows_get(&((struct blocks *)context)->rows, row);
    bool pinned = tn_json_bool(block, "pinned", false);
    if (column == COLUMN_MARK) {
        tn_put_state_mark(out, state_of(block));
    } else if (column == COLUMN_ID) {
        tn_styled_puts(out, TN_ROLE_DIM, tn_json_str(block, "id", ""));
    } else if (column == COLUMN_NAME) {
        const struct tn_table *table = &((struct blocks *)context)->table;
        bool narrow = table->frame.width == NARROW_LIST;
        tn_styled_puts(out, TN_ROLE_ACCENT, pinned ? "• " : "");
        /* Methods of one class differ at their ends. */
        tn_styled_tail(out, TN_ROLE_TEXT, name_of(block),
                       narrow && strchr(name_of(block), '.') ? NARROW_NAME - 2 * pinned : INT_MAX);
    } else if (!tn_field_is(block, "change", "none")) {
        tn_styled_puts(out, TN_ROLE_WARNING, tn_json_str(block, "change", ""));
    } else if (pinned) {
        tn_styled_puts(out, TN_ROLE_ACCENT, "pinned");
    } else if (tn_json_int(block, "tests", 0) > 0) {
        size_t tests = (size_t)tn_json_int(block, "tests", 0);
        tn_styled_printf(out, TN_ROLE_DIM, "%zu test%s", tests, tn_plural(tests));
    }
}

static void put_count(struct tn_buf *out, const cJSON *why, const char *key, const char *one,
                      const char *many)
{
    long count = (long)tn_json_int(why, key, 0);
    if (count > 0) {
        tn_buf_puts(out, out->len ? ", " : "");
        tn_buf_printf(out, count == 1 ? one : many, count);
    }
}

static void explain(struct blocks *blocks)
{
    const cJSON *block = selected(blocks);
    const cJSON *why = tn_json_get(block, "why");
    struct tn_styled text = {0};
    struct tn_buf line = {0};
    if (!tn_is_empty(tn_json_str(why, "failure", NULL)))
        tn_styled_field(&text, tn_field_is(block, "change", "none") ? "fails" : "mends",
                        LABEL_WIDTH, TN_ROLE_BAD, tn_json_str(why, "failure", NULL));
    put_count(&line, why, "branches", "%ld branch", "%ld branches");
    put_count(&line, why, "mutants", "kills %ld mutant", "kills %ld mutants");
    if (line.len > 0)
        tn_styled_field(&text, "adds", LABEL_WIDTH, TN_ROLE_GOOD, line.data);
    tn_buf_clear(&line);
    put_count(&line, why, "specified", "%ld specified", "%ld specified");
    put_count(&line, why, "recorded", "%ld recorded from today's behaviour",
              "%ld recorded from today's behaviour");
    if (line.len > 0)
        tn_styled_field(&text, "expects", LABEL_WIDTH, TN_ROLE_TEXT, line.data);
    if (!tn_is_empty(tn_json_str(why, "note", NULL)))
        tn_styled_field(&text, "note", LABEL_WIDTH, TN_ROLE_TEXT, tn_json_str(why, "note", NULL));
    if (tn_json_int(block, "rejected", 0)) {
        size_t count = (size_t)tn_json_int(block, "rejected", 0);
        tn_buf_clear(&line);
        tn_buf_printf(&line, "%zu test%s; %s restores, %s tries other inputs", count,
                      tn_plural(count), tn_screen_key(blocks->page.screen, TN_ACT_RESTORE_BLOCK),
                      tn_screen_key(blocks->page.screen, TN_ACT_RETRY_BLOCK));
        tn_styled_field(&text, "rejected", LABEL_WIDTH, TN_ROLE_WARNING, line.data);
    }
    tn_put_requirements(&text, blocks->requirements, tn_json_get(why, "requirements"));
    tn_pager_set_take(&blocks->why, &text);
    tn_buf_release(&line);
}

/* New tests come last in their block, and may be far below what a small screen shows. */
static void show_first_change(struct tn_pager *code)
{
    enum { CONTEXT_LINES = 2 };
    size_t line = 0, at = 0;
    for (; at < code->text.text.len && TN_STYLE_LAYER(code->text.styles[at]) < TN_ROLE_ADDED; at++)
        line += code->text.text.data[at] == '\n';
    if (at < code->text.text.len && line > CONTEXT_LINES) {
        code->top = line - CONTEXT_LINES;
        code->reveal = 0;
    }
}

static void lay_out_code(struct blocks *blocks, int width)
{
    const cJSON *block = selected(blocks);
    bool changed = block && !tn_field_is(block, "change", "none");
    bool split = tn_field_is(block, "change", "rewrite") &&
                 (width >= SPLIT_COLUMNS) != blocks->layout_switched;
    struct tn_styled text = {0};
    if (changed)
        tn_styled_diff(&text, tn_json_str(block, "old", NULL), tn_json_str(block, "new", NULL),
                       (struct tn_diff_look){.python = true, .split_width = split ? width : 0});
    else
        tn_styled_python(&text, tn_json_str(block, "new", NULL));
    blocks->code.gutter = changed ? TN_DIFF_GUTTER : 0;
    tn_pager_set_take(&blocks->code, &text);
    if (blocks->seeks_change && tn_field_is(block, "change", "rewrite"))
        show_first_change(&blocks->code);
    blocks->seeks_change = false;
    blocks->shown_width = width;
}

static void blocks_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_MARK] = {"", 1},
        [COLUMN_NAME] = {"", NARROW_NAME, .grow = 1},
        [COLUMN_ID] = {"", 8, .optional = 2},
        [COLUMN_NOTE] = {"", 8, .right = true, .optional = 1},
        {NULL},
    };
    struct blocks *blocks = page;
    blocks->table = (struct tn_table){columns, blocks, block_cell};
    blocks->code = (struct tn_pager){.wrap = true, .code = true};
    blocks->why.wrap = true;
    blocks->found = (struct tn_pager){.follow = true, .live = true};
}

static void blocks_release(void *page)
{
    struct blocks *blocks = page;
    tn_rows_release(&blocks->rows);
    tn_table_release(&blocks->table);
    tn_pager_release(&blocks->code);
    tn_pager_release(&blocks->why);
    tn_pager_release(&blocks->found);
    free(blocks->requirements);
}

static bool has_proposal(const struct blocks *blocks)
{
    return tn_rows_find(&blocks->rows, "review", "proposed") != SIZE_MAX;
}

/* In a review it goes round the proposed blocks. */
static void step(struct blocks *blocks, long direction)
{
    struct tn_table *table = &blocks->table;
    size_t count = table->order.len;
    for (size_t i = 1; has_proposal(blocks) && i <= count; i++) {
        size_t at = (table->cursor + (direction > 0 ? i : count - i)) % count;
        if (is_proposed(tn_rows_get(&blocks->rows, table->order.items[at]))) {
            table->cursor = at;
            return;
        }
    }
    tn_table_move(table, direction);
}

/* The tests are what there is to judge, so a review opens on them rather than on the header. */
static void select_first_case(struct blocks *blocks)
{
    for (size_t row = 0; row < blocks->rows.at.len; row++) {
        const cJSON *block = tn_rows_get(&blocks->rows, row);
        if (is_proposed(block) == has_proposal(blocks) && !tn_field_is(block, "id", "HEADER")) {
            tn_table_select(&blocks->table, row);
            return;
        }
    }
}

static void on_blocks(void *context, struct tn_engine_reply *reply)
{
    struct blocks *blocks = context;
    char *id = tn_strdup(tn_json_str(selected(blocks), "id", NULL));
    bool was_reviewing = has_proposal(blocks) && blocks->page.view->checkpoint_ready;
    bool was_proposed = is_proposed(selected(blocks));
    blocks->page.revision = tn_json_int(reply->result, "revision", 0);
    tn_rows_take(&blocks->rows, reply->result, "blocks");
    tn_table_set_rows(&blocks->table, blocks->rows.at.len);
    tn_table_select(&blocks->table, tn_rows_find(&blocks->rows, "id", id));
    blocks->seeks_change = !id || (has_proposal(blocks) && !was_reviewing);
    if (blocks->seeks_change)
        select_first_case(blocks);
    else if (was_proposed && tn_field_is(selected(blocks), "review", "rejected") &&
             has_proposal(blocks))
        step(blocks, 1);
    explain(blocks);
    blocks->shown_width = -1;
    free(id);
}

static void blocks_load(void *page)
{
    struct blocks *blocks = page;
    tn_page_load_text(page, TN_PAGE_REQUIREMENTS, &blocks->requirements);
    tn_view_send_take(blocks->page.view, "session.blocks", NULL, on_blocks, blocks);
}

static void blocks_event(void *page, const char *type, const cJSON *event)
{
    struct blocks *blocks = page;
    if (tn_equal(type, "decision") || tn_equal(type, "idle"))
        tn_pager_set_take(&blocks->found, &(struct tn_styled){0});
    if (!tn_equal(type, "case_found"))
        return;
    char *heading = tn_format("# %s%s\n", tn_json_str(event, "callable", ""),
                              tn_json_bool(event, "raises", false) ? " raises" : "");
    tn_pager_append(&blocks->found, TN_ROLE_DIM, heading);
    tn_pager_append(&blocks->found, TN_ROLE_TEXT, tn_json_str(event, "text", ""));
    free(heading);
}

static size_t blocks_panes(void *page, struct tn_pane *panes)
{
    struct blocks *blocks = page;
    panes[0] = (struct tn_pane){&blocks->table, NULL, "blocks"};
    panes[1] = (struct tn_pane){NULL, &blocks->code, "blocks"};
    panes[2] = (struct tn_pane){NULL, &blocks->why, "blocks"};
    return blocks->rows.at.len ? 2 + (tn_pager_count(&blocks->why) > 0) : 1;
}

static void blocks_sync(void *page)
{
    struct blocks *blocks = page;
    if (blocks->shown_row == tn_table_selected(&blocks->table))
        return;
    blocks->shown_row = tn_table_selected(&blocks->table);
    blocks->seeks_change = true;
    blocks->shown_width = -1;
    explain(blocks);
    tn_pager_go(&blocks->code, 0);
    tn_pager_go(&blocks->why, 0);
}

static char *code_title(const cJSON *block)
{
    struct tn_styled title = {0};
    const char *author = tn_json_str(block, "author", NULL);
    tn_styled_printf(&title, TN_ROLE_TEXT, "%s  ", tn_json_str(block, "id", ""));
    tn_put_state(&title, state_of(block));
    if (!tn_field_is(block, "change", "none"))
        tn_styled_printf(&title, TN_ROLE_TEXT, ": %s", tn_json_str(block, "change", ""));
    if (tn_json_bool(block, "pinned", false))
        tn_styled_puts(&title, TN_ROLE_TEXT, ", pinned");
    if (!tn_is_empty(author))
        tn_styled_printf(&title, TN_ROLE_TEXT, ", by the %s", author);
    char *text = tn_strdup(tn_buf_str(&title.text));
    tn_styled_release(&title);
    return text;
}

static void blocks_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct blocks *blocks = page;
    struct tn_screen *screen = blocks->page.screen;
    blocks->table.empty = tn_page_excuse(page, TN_PAGE_BLOCKS);
    if (tn_pager_count(&blocks->found) > 0)
        tn_pager_draw(&blocks->found, canvas,
                      tn_cut_bottom(&area, blocks->rows.at.len ? area.height / 2 : area.height - 3),
                      "Calls found so far, to become tests", false);
    if (blocks->rows.at.len == 0) {
        tn_screen_draw_table(screen, &blocks->table, area, "Blocks");
        return;
    }
    bool wide = area.width >= TN_WIDE_COLUMNS;
    struct tn_rect list =
        tn_cut_left(&area, wide ? TN_MIN(WIDE_LIST, area.width / 3) : NARROW_LIST);
    struct tn_rect *beside = wide ? &list : &area;
    int most = wide || tn_screen_focused(screen, &blocks->why)
                   ? beside->height / 2
                   : TN_MIN(NARROW_WHY_ROWS, area.height / 3 - 2);
    int rows = tn_pager_rows(&blocks->why, beside->width - 4, most);
    if (rows > 0)
        tn_screen_draw_pager(screen, &blocks->why, tn_cut_bottom(beside, rows + 2), "Why");
    tn_screen_draw_table(screen, &blocks->table, list, "Blocks");

    int width = tn_screen_frame(screen, &blocks->code, area).width - 4;
    if (width != blocks->shown_width)
        lay_out_code(blocks, width);
    char *title = selected(blocks) ? code_title(selected(blocks)) : NULL;
    tn_screen_draw_pager(screen, &blocks->code, area, title);
    free(title);
}

static bool blocks_act(void *page, enum tn_action action)
{
    struct blocks *blocks = page;
    struct tn_session_view *view = blocks->page.view;
    const cJSON *block = selected(blocks);
    const char *id = tn_json_str(block, "id", "");
    const char *code = tn_json_str(block, "new", tn_json_str(block, "old", ""));
    if (action == TN_ACT_APPROVE_BLOCK) {
        tn_view_change_take(view, "session.approve", tn_page_subject(page, "block", id));
        step(blocks, 1);
    } else if (action == TN_ACT_REJECT_BLOCK) {
        tn_view_reject_take(view, id, tn_page_subject(page, "block", id));
    } else if (action == TN_ACT_RESTORE_BLOCK || action == TN_ACT_RETRY_BLOCK) {
        cJSON *args = tn_page_subject(page, "block", id);
        tn_json_set_str(args, "action", action == TN_ACT_RETRY_BLOCK ? "retry" : "restore");
        tn_view_change_take(view, "session.review", args);
    } else if (action == TN_ACT_OPEN_BLOCK) {
        tn_view_show_units(view, id);
    } else if (action == TN_ACT_EDIT) {
        char *file_name = tn_format("%s.py", id);
        tn_view_edit_take(view, tn_page_subject(page, "block", id), file_name, code, 0);
        free(file_name);
    } else if (action == TN_ACT_PIN) {
        cJSON *args = tn_page_subject(page, "block", id);
        tn_json_set_bool(args, "pinned", !tn_json_bool(block, "pinned", false));
        tn_view_change_take(view, "session.pin", args);
    } else if (action == TN_ACT_NEXT_BLOCK || action == TN_ACT_PREVIOUS_BLOCK) {
        step(blocks, action == TN_ACT_NEXT_BLOCK ? 1 : -1);
    } else if (action == TN_ACT_SPLIT_BLOCK) {
        blocks->layout_switched = !blocks->layout_switched;
        blocks->shown_width = -1;
    } else if (action == TN_ACT_COPY && !tn_screen_focused(view->screen, &blocks->why)) {
        tn_screen_copy(view->screen, code);
    } else {
        return false;
    }
    return true;
}

static const char *blocks_why_not(void *page, enum tn_action action)
{
    const cJSON *block = selected(page);
    if ((action == TN_ACT_APPROVE_BLOCK || action == TN_ACT_REJECT_BLOCK) && !is_proposed(block))
        return "This block is not waiting for review.";
    if (action == TN_ACT_RESTORE_BLOCK && !tn_json_int(block, "rejected", 0))
        return "No test of this block is rejected.";
    if (action == TN_ACT_RETRY_BLOCK && !tn_json_int(block, "rejected", 0) &&
        (!is_proposed(block) || tn_field_is(block, "id", "HEADER")))
        return "No test of this block is proposed or rejected.";
    if ((action == TN_ACT_EDIT || action == TN_ACT_PIN) && !block)
        return "There is no block here.";
    if (action == TN_ACT_SPLIT_BLOCK && !tn_field_is(block, "change", "rewrite"))
        return "Only a rewrite has two sides.";
    return action == TN_ACT_SORT || action == TN_ACT_REVERSE ? "Blocks stay in the file's order."
                                                             : NULL;
}

const struct tn_page_ops tn_blocks_page = {
    .size = sizeof(struct blocks),
    .init = blocks_init,
    .release = blocks_release,
    .panes = blocks_panes,
    .draw = blocks_draw,
    .load = blocks_load,
    .sync = blocks_sync,
    .act = blocks_act,
    .why_not = blocks_why_not,
    .event = blocks_event,
    .can_edit = true,
};
