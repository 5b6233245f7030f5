/* A batch: a live list of its targets, any of which opens as a session. */
#include "screen.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "views/facts.h"
#include "widgets/chart.h"

enum { LABEL_WIDTH = 10, BAR_WIDTH = 13, DETAIL_BAR_WIDTH = 22, DETAIL_ROWS = 7 };
enum { TARGET, STATE, LINES, BRANCHES, MUTANTS, TESTS, BUGS, TIME };

static const struct tn_table_column COLUMNS[] = {
    [TARGET] = {"target", 26, .grow = 1},
    [STATE] = {"state", 12},
    [LINES] = {"lines", BAR_WIDTH},
    [BRANCHES] = {"branches", BAR_WIDTH, .optional = 1},
    [MUTANTS] = {"mutants", TN_MUTANTS_WIDTH, .optional = 5},
    [TESTS] = {"tests", 6, .right = true, .optional = 2},
    [BUGS] = {"bugs", 5, .right = true, .optional = 3},
    [TIME] = {"time", 7, .right = true, .optional = 4},
    {NULL},
};

struct batch {
    struct tn_screen *screen;
    cJSON *args; /* of the job, for starting it again */
    int64_t id;
    struct tn_rows rows;
    struct tn_table table;
    struct tn_pager detail;
    size_t described;
    bool stale; /* the described row has changed */
    bool only_trouble;
};

static const cJSON *selected(const struct batch *batch)
{
    return tn_rows_get(&batch->rows, tn_table_selected(&batch->table));
}

static bool is_settled(const cJSON *row)
{
    return cJSON_IsNumber(tn_json_get(row, "exit_code"));
}

static bool needs_a_look(const cJSON *row)
{
    return tn_json_int(row, "exit_code", 0) != 0 || tn_json_int(row, "suspected_bugs", 0) > 0;
}

static void put_state(struct tn_styled *out, const cJSON *row)
{
    if (tn_field_is(row, "status", "running")) {
        tn_put_state_mark(out, "running");
        tn_styled_printf(out, TN_ROLE_ACCENT, " %s",
                         tn_field_is(row, "stage", "requirements") ? "require"
                                                                   : tn_json_str(row, "stage", ""));
    } else if (tn_field_is(row, "status", "waiting")) {
        tn_styled_puts(out, TN_ROLE_DIM, "○ queued");
    } else {
        tn_put_state(out,
                     tn_json_str(row, "error", NULL) ? "error" : tn_json_str(row, "status", ""));
    }
}

static bool target_number(void *context, size_t index, size_t column, double *out)
{
    static const char *const keys[] = {
        [TESTS] = "passed", [BUGS] = "suspected_bugs", [TIME] = "seconds"};
    const cJSON *row = tn_rows_get(&((struct batch *)context)->rows, index);
    const cJSON *ratio = tn_json_get(row, COLUMNS[column].title);
    *out = column >= TESTS ? tn_json_double(row, keys[column], 0)
                           : tn_ratio_part(ratio) / TN_MAX(tn_ratio_total(ratio), 1);
    return column >= LINES;
}

static void target_cell(void *context, size_t index, size_t column, struct tn_styled *out)
{
    const cJSON *row = tn_rows_get(&((struct batch *)context)->rows, index);
    double number;
    target_number(context, index, column, &number);
    if (column == TARGET) {
        tn_styled_puts(out, TN_ROLE_TEXT, tn_json_str(row, "target", ""));
    } else if (column == STATE) {
        put_state(out, row);
    } else if (column <= MUTANTS) {
        if (tn_ratio_total(tn_json_get(row, "lines")) > 0)
            tn_put_ratio_bar(out, tn_json_get(row, COLUMNS[column].title), COLUMNS[column].width);
    } else if (column == TIME && number > 0) {
        struct tn_buf time = {0};
        tn_put_duration(&time, number);
        tn_styled_puts(out, TN_ROLE_DIM, time.data);
        tn_buf_release(&time);
    } else if (number > 0) {
        tn_styled_printf(out, column == BUGS ? TN_ROLE_WARNING : TN_ROLE_TEXT, "%.0f", number);
    }
}

static bool target_kept(void *context, size_t index)
{
    const struct batch *batch = context;
    return !batch->only_trouble || needs_a_look(tn_rows_get(&batch->rows, index));
}

static void describe(struct batch *batch)
{
    const cJSON *row = selected(batch);
    const char *trouble = tn_json_str(row, "error", tn_json_str(row, "unmet", NULL));
    const char *suite = is_settled(row) ? tn_json_str(row, "test_file", NULL) : NULL;
    struct tn_styled text = {0};
    if (trouble)
        tn_styled_field(&text, "trouble", LABEL_WIDTH, TN_ROLE_BAD, trouble);
    if (tn_json_str(row, "hint", NULL))
        tn_styled_field(&text, "", LABEL_WIDTH, TN_ROLE_ACCENT, tn_json_str(row, "hint", NULL));
    bool is_measured = tn_ratio_total(tn_json_get(row, "lines")) > 0;
    for (size_t column = LINES; is_measured && column <= MUTANTS; column++) {
        const cJSON *ratio = tn_json_get(row, COLUMNS[column].title);
        tn_styled_printf(&text, TN_ROLE_DIM, "%-*s", LABEL_WIDTH, COLUMNS[column].title);
        tn_put_ratio_in_full(&text, ratio, DETAIL_BAR_WIDTH);
        tn_styled_end_line(&text);
    }
    if (is_measured) {
        tn_styled_printf(&text, TN_ROLE_DIM, "%-*s", LABEL_WIDTH, "tests");
        tn_put_test_counts(&text, row);
    } else if (row && !trouble) {
        tn_styled_puts(&text, TN_ROLE_DIM, "Nothing has been measured yet.");
    }
    if (suite)
        tn_styled_field(
            &text, "suite", LABEL_WIDTH, TN_ROLE_TEXT,
            tn_path_relative(suite, tn_config_project_root(tn_screen_config(batch->screen))));
    tn_pager_set_take(&batch->detail, &text);
    batch->described = tn_table_selected(&batch->table);
    batch->stale = false;
}

static void show_rows(struct batch *batch)
{
    batch->table.empty = batch->only_trouble ? "No target needs a look."
                         : batch->id         ? "There is nothing to test."
                                             : "Finding the targets…";
    tn_table_set_rows(&batch->table, batch->rows.at.len);
    batch->stale = true;
}

/* The stored rows do not know what is running, which only events tell. */
static void on_loaded(void *context, struct tn_engine_reply *reply)
{
    struct batch *batch = context;
    struct tn_rows before = batch->rows;
    batch->rows = (struct tn_rows){0};
    tn_rows_take(&batch->rows, reply->result, "targets");
    bool is_live = tn_screen_job(batch->screen) != NULL;
    for (size_t i = 0; is_live && i < batch->rows.at.len; i++)
        if (tn_field_is(tn_rows_get(&before, i), "status", "running") &&
            !is_settled(batch->rows.at.items[i]))
            TN_JSON_EACH (field, before.at.items[i])
                tn_json_set_copy(batch->rows.at.items[i], field->string, field);
    tn_rows_release(&before);
    batch->id = tn_json_int(reply->result, "batch", batch->id);
    show_rows(batch);
}

static void load(struct batch *batch)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_int(args, "batch", batch->id);
    tn_screen_send_take(batch->screen, "batch.get", args, on_loaded, batch);
}

static void *batch_open(struct tn_screen *screen, const cJSON *args)
{
    struct batch *batch = TN_NEW(struct batch);
    batch->screen = screen;
    batch->args = cJSON_Duplicate(args, true);
    batch->table = (struct tn_table){COLUMNS, batch, target_cell, target_number, target_kept};
    batch->detail.wrap = true;
    batch->detail.gutter = LABEL_WIDTH;
    show_rows(batch);
    if (!tn_json_get(args, "job"))
        load(batch);
    return batch;
}

static void batch_close(void *self)
{
    struct batch *batch = self;
    tn_rows_release(&batch->rows);
    tn_table_release(&batch->table);
    tn_pager_release(&batch->detail);
    cJSON_Delete(batch->args);
    free(batch);
}

static size_t batch_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct batch *batch = self;
    panes[0] = (struct tn_pane){.table = &batch->table};
    panes[1] = (struct tn_pane){.pager = &batch->detail};
    return 2;
}

static void batch_sync(void *self)
{
    struct batch *batch = self;
    if (batch->stale || batch->described != tn_table_selected(&batch->table))
        describe(batch);
}

static void batch_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct batch *batch = self;
    (void)canvas;
    if (area.height >= 2 * DETAIL_ROWS || tn_screen_focused(batch->screen, &batch->detail))
        tn_screen_draw_pager(batch->screen, &batch->detail, tn_cut_bottom(&area, DETAIL_ROWS),
                             tn_json_str(selected(batch), "target", NULL));
    tn_screen_draw_table(batch->screen, &batch->table, area,
                         batch->only_trouble ? "Targets that need a look" : "Targets");
}

static void batch_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    const struct batch *batch = self;
    size_t settled = 0;
    size_t troubled = 0;
    double covered = 0;
    double total = 0;
    for (size_t i = 0; i < batch->rows.at.len; i++) {
        const cJSON *row = batch->rows.at.items[i];
        settled += is_settled(row);
        troubled += needs_a_look(row);
        covered += tn_ratio_part(tn_json_get(row, "lines"));
        total += tn_ratio_total(tn_json_get(row, "lines"));
    }
    tn_styled_puts(left, TN_ROLE_STRONG, "batch");
    if (!batch->id)
        return;
    tn_styled_printf(left, TN_ROLE_STRONG, " %jd", (intmax_t)batch->id);
    tn_styled_printf(left, TN_ROLE_TEXT, "   %zu of %zu done", settled, batch->rows.at.len);
    if (troubled)
        tn_styled_printf(left, TN_ROLE_WARNING, "   %zu to look at", troubled);
    tn_styled_puts(right, TN_ROLE_DIM, "lines ");
    tn_styled_bar(right, covered, total, BAR_WIDTH, tn_coverage_role(covered, total));
    tn_styled_puts(right, TN_ROLE_TEXT, " ");
}

static cJSON *naming(const char *session)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "session", session);
    return args;
}

static void resume(struct batch *batch)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_int(args, "batch", batch->id);
    tn_json_set_copy(args, "jobs", tn_json_get(batch->args, "jobs"));
    tn_json_set_copy(args, "on", tn_json_get(batch->args, "on"));
    tn_screen_send_take(batch->screen, "batch", args, NULL, NULL);
}

static bool batch_act(void *self, enum tn_action action)
{
    struct batch *batch = self;
    const char *session = tn_json_str(selected(batch), "session", NULL);
    if (action == TN_ACT_OPEN_TARGET) {
        tn_screen_send_take(batch->screen, "batch.watch", naming(session), NULL, NULL);
        tn_screen_open_take(batch->screen, "session", naming(session));
    } else if (action == TN_ACT_RESUME_BATCH) {
        resume(batch);
    } else if (action == TN_ACT_ONLY_TROUBLE) {
        batch->only_trouble = !batch->only_trouble;
        show_rows(batch);
    } else {
        return false;
    }
    return true;
}

static const char *batch_why_not(void *self, enum tn_action action)
{
    const struct batch *batch = self;
    if (action == TN_ACT_OPEN_TARGET && !tn_json_str(selected(batch), "session", NULL))
        return is_settled(selected(batch)) ? "That target has no session in this workspace."
                                           : "That target has not begun.";
    if (action != TN_ACT_RESUME_BATCH)
        return NULL;
    if (tn_screen_job(batch->screen))
        return "Something is running already.";
    for (size_t i = 0; i < batch->rows.at.len; i++)
        if (!is_settled(batch->rows.at.items[i]) ||
            tn_json_str(batch->rows.at.items[i], "error", NULL))
            return NULL;
    return "Every target is done.";
}

/* A row can come before the list does. It then waits for it among empty ones. */
static void update_row(struct batch *batch, const cJSON *row)
{
    size_t position = (size_t)tn_json_int(row, "position", 0);
    if (!batch->rows.array)
        batch->rows.array = cJSON_CreateArray();
    while (batch->rows.at.len <= position)
        TN_PUSH(&batch->rows.at, tn_json_push_object(batch->rows.array));
    TN_JSON_EACH (field, row)
        tn_json_set_copy(batch->rows.at.items[position], field->string, field);
    tn_table_set_rows(&batch->table, batch->rows.at.len);
    batch->stale |= position == batch->described;
}

static void batch_event(void *self, const char *type, const cJSON *event)
{
    struct batch *batch = self;
    if (tn_equal(type, "batch"))
        batch->id = tn_json_int(event, "batch", 0);
    if (tn_equal(type, "batch_target"))
        update_row(batch, tn_json_get(event, "row"));
    else if (tn_equal(type, "batch") ||
             (batch->id && tn_equal(type, "reply") && tn_field_is(event, "command", "batch")))
        load(batch);
}

static void batch_uncovered(void *self)
{
    tn_screen_send_take(((struct batch *)self)->screen, "batch.watch", NULL, NULL, NULL);
}

const struct tn_screen_ops tn_batch_screen = {
    .name = "batch",
    .open = batch_open,
    .close = batch_close,
    .panes = batch_panes,
    .sync = batch_sync,
    .draw = batch_draw,
    .title = batch_title,
    .act = batch_act,
    .why_not = batch_why_not,
    .event = batch_event,
    .uncovered = batch_uncovered,
};
