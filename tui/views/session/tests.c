/* The tests by outcome, their output as it comes, and one test's traceback and block. */
#include "views/session/view.h"

#include "widgets/logfile.h"
#include "widgets/syntax.h"

enum { COLUMN_OUTCOME, COLUMN_NAME, COLUMN_BLOCK, COLUMN_SECONDS };

struct tests {
    struct tn_page page;
    struct tn_rows rows, blocks;
    bool streaming; /* the rows come from events, which are ahead of what the engine has stored */
    bool unsorted;
    struct tn_table table;
    struct tn_logfile log;
    struct tn_pager output, detail;
    bool detailed; /* the detail is shown in the output's place */
    size_t described;
};

static const cJSON *selected(const struct tests *tests)
{
    return tn_rows_get(&tests->rows, tn_table_selected(&tests->table));
}

/* A failure to load the file belongs to no test. */
static const char *name_of(const cJSON *test)
{
    const char *name = tn_json_str(test, "name", NULL);
    return tn_is_empty(name) ? "(loading the file)" : name;
}

static void test_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *test = tn_rows_get(&((struct tests *)context)->rows, row);
    if (column == COLUMN_OUTCOME)
        tn_put_state(out, tn_json_str(test, "outcome", NULL));
    else if (column == COLUMN_NAME)
        tn_styled_puts(out, TN_ROLE_TEXT, name_of(test));
    else if (column == COLUMN_BLOCK)
        tn_styled_puts(out, TN_ROLE_DIM, tn_json_str(test, "block", ""));
    else
        tn_styled_printf(out, TN_ROLE_DIM, "%.2fs", tn_json_double(test, "seconds", 0));
}

/* By outcome, what needs attention comes first. */
static bool test_number(void *context, size_t row, size_t column, double *out)
{
    static const char *const last[] = {"xfailed", "skipped", "passed"};
    const cJSON *test = tn_rows_get(&((struct tests *)context)->rows, row);
    *out = column == COLUMN_SECONDS ? -tn_json_double(test, "seconds", 0) : 0;
    for (size_t i = 0; column == COLUMN_OUTCOME && i < TN_COUNT(last); i++)
        if (tn_field_is(test, "outcome", last[i]))
            *out = (double)i + 1;
    return column == COLUMN_OUTCOME || column == COLUMN_SECONDS;
}

static void put_section(struct tn_styled *out, const char *title, const char *text,
                        void (*put)(struct tn_styled *, const char *))
{
    if (tn_is_empty(text))
        return;
    tn_styled_end_line(out);
    tn_styled_printf(out, TN_ROLE_HEADING, "%s%s\n", out->text.len ? "\n" : "", title);
    put(out, text);
}

static void describe(struct tests *tests)
{
    const cJSON *test = selected(tests);
    const char *block_id = tn_json_str(test, "block", NULL);
    const cJSON *block = tn_rows_get(&tests->blocks, tn_rows_find(&tests->blocks, "id", block_id));
    struct tn_styled text = {0};
    tn_styled_puts(&text, TN_ROLE_BAD, tn_json_str(test, "message", NULL));
    put_section(&text, "Traceback", tn_json_str(test, "traceback", NULL), tn_styled_test_output);
    put_section(&text, "Output", tn_json_str(test, "output", NULL), tn_styled_test_output);
    const char *code = tn_json_str(block, "old", tn_json_str(block, "new", NULL));
    size_t before = text.text.len;
    put_section(&text, block_id, code, tn_styled_python);
    tn_pager_set_take(&tests->detail, &text);
    tn_pager_go(&tests->detail, 0);
    tests->described = tn_table_selected(&tests->table);

    /* With nothing else to read, start at the test itself. */
    const char *name = tn_json_str(test, "name", "");
    char *definition = tn_format("def %.*s(", (int)strcspn(name, "["), name);
    const char *found = before == 0 && code ? strstr(code, definition) : NULL;
    for (const char *at = code; found && at < found; at++)
        tests->detail.top += *at == '\n';
    tests->detail.reveal = 0;
    free(definition);
}

static void tests_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_OUTCOME] = {"outcome", 9},
        [COLUMN_NAME] = {"test", 30, .grow = 1},
        [COLUMN_BLOCK] = {"block", 8, .optional = 1},
        [COLUMN_SECONDS] = {"time", 6, .right = true, .optional = 2},
        {NULL},
    };
    struct tests *tests = page;
    tests->table = (struct tn_table){columns, tests, test_cell, test_number};
    tests->table.sorted_by = COLUMN_OUTCOME + 1;
    tests->output = (struct tn_pager){.follow = true, .live = true, .empty = "No output yet."};
    tests->output.source = tn_logfile_source(&tests->log);
    tests->detail = (struct tn_pager){.wrap = true, .code = true};
}

static void tests_release(void *page)
{
    struct tests *tests = page;
    tn_rows_release(&tests->rows);
    tn_rows_release(&tests->blocks);
    tn_table_release(&tests->table);
    tn_pager_release(&tests->output);
    tn_pager_release(&tests->detail);
    tn_logfile_release(&tests->log);
}

/* At the top the selection stays at the top, where failures arrive. */
static void sort_rows(struct tests *tests)
{
    bool at_top = tests->table.cursor == 0 && !tests->detailed;
    tn_table_set_rows(&tests->table, tests->rows.at.len);
    if (at_top)
        tests->table.cursor = 0;
    tests->unsorted = false;
}

static void on_tests(void *context, struct tn_engine_reply *reply)
{
    struct tests *tests = context;
    if (tests->streaming)
        return;
    tn_rows_take(&tests->rows, reply->result, "tests");
    sort_rows(tests);
    describe(tests);
}

static void on_blocks(void *context, struct tn_engine_reply *reply)
{
    tn_rows_take(&((struct tests *)context)->blocks, reply->result, "blocks");
}

static void tests_load(void *page)
{
    struct tests *tests = page;
    tn_logfile_watch(&tests->log, tn_json_str(tests->page.view->snapshot, "log", NULL));
    tn_view_send_take(tests->page.view, "session.blocks", NULL, on_blocks, tests);
    tn_view_send_take(tests->page.view, "session.tests", NULL, on_tests, tests);
}

static void take_result(struct tests *tests, const cJSON *event)
{
    size_t row = tn_rows_find(&tests->rows, "id", tn_json_str(event, "id", NULL));
    if (row == SIZE_MAX) {
        tn_rows_add(&tests->rows, event);
    } else {
        TN_JSON_EACH (field, event)
            tn_json_set_copy(tests->rows.at.items[row], field->string, field);
    }
    if (!tests->streaming)
        tn_screen_say(tests->page.screen, TN_ROLE_TEXT, "%s: %s", tn_json_str(event, "name", ""),
                      tn_json_str(event, "outcome", ""));
    tests->unsorted = true;
}

static void tests_event(void *page, const char *type, const cJSON *event)
{
    struct tests *tests = page;
    if (tn_equal(type, "output")) {
        tn_logfile_watch(&tests->log, tn_json_str(event, "path", NULL));
    } else if (tn_equal(type, "tests_started")) {
        tn_rows_release(&tests->rows);
        tn_table_set_rows(&tests->table, 0);
        tests->streaming = true;
        tests->detailed = false;
    } else if (tn_equal(type, "test_result")) {
        take_result(tests, event);
    } else if (tn_equal(type, "decision") || tn_equal(type, "idle")) {
        tests->streaming = false;
    }
}

static struct tn_pager *text_pane(struct tests *tests)
{
    return tests->detailed ? &tests->detail : &tests->output;
}

static size_t tests_panes(void *page, struct tn_pane *panes)
{
    struct tests *tests = page;
    panes[0] = (struct tn_pane){&tests->table, NULL, "tests"};
    panes[1] = (struct tn_pane){NULL, text_pane(tests), "tests"};
    return 2;
}

static void tests_sync(void *page)
{
    struct tests *tests = page;
    if (tests->unsorted)
        sort_rows(tests);
    if (tests->detailed && tests->described != tn_table_selected(&tests->table))
        describe(tests);
}

static bool tests_work(void *page)
{
    return tn_logfile_work(&((struct tests *)page)->log);
}

static void tests_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct tests *tests = page;
    struct tn_screen *screen = tests->page.screen;
    (void)canvas;
    bool browsing = tn_screen_focused(screen, &tests->table) && !tests->detailed;
    struct tn_rect list = area.width >= TN_WIDE_COLUMNS
                              ? tn_cut_left(&area, area.width * 9 / 20)
                              : tn_cut_top(&area, browsing ? area.height * 3 / 5 : area.height / 3);
    tests->table.empty = tn_page_excuse(page, TN_PAGE_TESTS);
    tn_screen_draw_table(screen, &tests->table, list, "Tests");
    tn_screen_draw_pager(screen, text_pane(tests), area,
                         tests->detailed ? name_of(selected(tests)) : "Output");
}

static bool tests_act(void *page, enum tn_action action)
{
    struct tests *tests = page;
    if (action == TN_ACT_ESCAPE && tests->detailed) {
        tests->detailed = tn_screen_back_out(tests->page.screen);
    } else if (action == TN_ACT_EXPLAIN_TEST) {
        tests->detailed = !tests->detailed;
        describe(tests);
    } else if (action == TN_ACT_RERUN) {
        cJSON *args = cJSON_CreateObject();
        tn_json_set_str(args, "test", tn_json_str(selected(tests), "id", ""));
        tn_view_change_take(tests->page.view, "session.rerun", args);
    } else {
        return false;
    }
    return true;
}

static const char *tests_why_not(void *page, enum tn_action action)
{
    bool needs_test = action == TN_ACT_EXPLAIN_TEST || action == TN_ACT_RERUN;
    return needs_test && !selected(page) ? "There is no test here." : NULL;
}

const struct tn_page_ops tn_tests_page = {
    .size = sizeof(struct tests),
    .init = tests_init,
    .release = tests_release,
    .panes = tests_panes,
    .draw = tests_draw,
    .load = tests_load,
    .sync = tests_sync,
    .act = tests_act,
    .why_not = tests_why_not,
    .event = tests_event,
    .work = tests_work,
};
