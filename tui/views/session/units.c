/* The suite test by test and row by row, with those that were rejected. */
#include "views/session/view.h"

#include "widgets/syntax.h"

enum { LABEL_WIDTH = 9, MOST_LINES_NAMED = 8 };
enum { COLUMN_MARK, COLUMN_TEST, COLUMN_EXPECTS, COLUMN_ALONE };

struct units_page {
    struct tn_page page;
    struct tn_rows rows;
    char *requirements;
    struct tn_table table;
    struct tn_pager detail;
    size_t described;
    char *wanted_block; /* whose first test is to be selected once they are loaded */
    bool awaits_test;   /* the last command brings one, which is then selected */
    cJSON *correction;  /* the command whose value is being typed */
};

static const cJSON *selected(const struct units_page *units)
{
    return tn_rows_get(&units->rows, tn_table_selected(&units->table));
}

static bool is_rejected(const cJSON *unit)
{
    return tn_field_is(unit, "review", "rejected");
}

static bool has_values(const cJSON *unit) /* recorded ones */
{
    return tn_json_first(tn_json_get(unit, "values")) != NULL;
}

static const char *state_of(const cJSON *unit)
{
    const char *outcome = tn_json_str(unit, "outcome", "untested");
    return tn_field_is(unit, "review", "none") ? outcome : tn_json_str(unit, "review", NULL);
}

static void put_count(struct tn_buf *out, long count, const char *noun, const char *plural)
{
    if (count)
        tn_buf_printf(out, "%s%ld %s%s", out->len ? ", " : "", count, noun,
                      count == 1 ? "" : plural);
}

static void put_alone(struct tn_buf *out, const cJSON *alone)
{
    put_count(out, cJSON_GetArraySize(tn_json_get(alone, "lines")), "line", "s");
    if (!out->len)
        put_count(out, cJSON_GetArraySize(tn_json_get(alone, "branches")), "branch", "es");
    put_count(out, (long)tn_json_int(alone, "mutants", 0), "kill", "s");
}

static void unit_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const cJSON *unit = tn_rows_get(&((struct units_page *)context)->rows, row);
    const char *name = tn_json_str(unit, "test", ""), *by = tn_json_str(unit, "specified_by", NULL);
    const char *outcome = tn_json_str(unit, "outcome", "passed");
    struct tn_buf alone = {0};
    if (column == COLUMN_MARK) {
        tn_put_state_mark(out, state_of(unit));
    } else if (column == COLUMN_TEST) {
        tn_styled_puts(out, is_rejected(unit) ? TN_ROLE_DIM : TN_ROLE_TEXT,
                       tn_starts_with(name, "test_") ? name + strlen("test_") : name);
    } else if (column == COLUMN_EXPECTS && is_rejected(unit)) {
        tn_styled_puts(out, TN_ROLE_DIM, "rejected");
    } else if (column == COLUMN_EXPECTS && !tn_equal(outcome, "passed")) {
        tn_put_state(out, outcome);
    } else if (column == COLUMN_EXPECTS) {
        tn_styled_puts(out, by ? TN_ROLE_GOOD : TN_ROLE_WARNING,
                       tn_equal(by, "developer") ? "you"
                       : by                      ? by
                                                 : "recorded");
    } else {
        put_alone(&alone, tn_json_get(unit, "alone"));
        tn_styled_puts(out, TN_ROLE_DIM, tn_buf_str(&alone));
    }
    tn_buf_release(&alone);
}

static void explain_expectation(struct tn_styled *out, const cJSON *unit)
{
    static const char *const sources[][2] = {
        {"docstring", "an example in the docstring"},
        {"raise", "a raise in the source"},
        {"requirement", "a requirement"},
        {"property", "a law"},
        {"oracle", "exact arithmetic"},
        {"developer", "you"},
        {"model", "the model"},
    };
    const char *by = tn_json_str(unit, "specified_by", NULL);
    for (size_t i = 0; i < TN_COUNT(sources); i++)
        by = tn_equal(by, sources[i][0]) ? sources[i][1] : by;
    char *text = by ? tn_format("specified by %s%s", by,
                                has_values(unit) ? "; its other values are recorded" : "")
                    : tn_strdup("recorded: what the code gives today, right or wrong");
    tn_styled_field(out, "expects", LABEL_WIDTH, by ? TN_ROLE_GOOD : TN_ROLE_WARNING, text);
    free(text);
}

static void explain_alone(struct tn_styled *out, const cJSON *alone)
{
    struct tn_buf text = {0};
    const cJSON *lines = tn_json_get(alone, "lines");
    int named = 0, count = cJSON_GetArraySize(lines);
    TN_JSON_EACH (line, lines)
        if (named++ < MOST_LINES_NAMED)
            tn_buf_printf(&text, "%s%d",
                          named > 1   ? " "
                          : count > 1 ? "lines "
                                      : "line ",
                          line->valueint);
    tn_buf_puts(&text, count > MOST_LINES_NAMED ? " …" : "");
    put_count(&text, cJSON_GetArraySize(tn_json_get(alone, "branches")), "branch", "es");
    put_count(&text, (long)tn_json_int(alone, "mutants", 0), "mutant", "s");
    tn_styled_field(out, "alone", LABEL_WIDTH, text.len ? TN_ROLE_TEXT : TN_ROLE_DIM,
                    text.len ? text.data : "nothing that was measured: other tests get there too");
    tn_buf_release(&text);
}

static void describe(struct units_page *units)
{
    const cJSON *unit = selected(units);
    struct tn_styled text = {0};
    if (tn_json_str(unit, "answer", NULL))
        tn_styled_field(&text, "retried", LABEL_WIDTH, TN_ROLE_ACCENT,
                        tn_json_str(unit, "answer", ""));
    if (!tn_is_empty(tn_json_str(unit, "message", NULL)))
        tn_styled_field(&text, tn_field_is(unit, "outcome", "xfailed") ? "bug?" : "fails",
                        LABEL_WIDTH, TN_ROLE_BAD, tn_json_str(unit, "message", ""));
    if (unit)
        explain_expectation(&text, unit);
    if (tn_json_get(unit, "alone"))
        explain_alone(&text, tn_json_get(unit, "alone"));
    tn_styled_python(&text, tn_json_str(unit, "code", NULL));
    tn_put_requirements(&text, units->requirements, tn_json_get(unit, "requirements"));
    tn_pager_set_take(&units->detail, &text);
    if (units->described != tn_table_selected(&units->table))
        tn_pager_go(&units->detail, 0);
    units->described = tn_table_selected(&units->table);
}

static void units_init(void *page)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_MARK] = {"", 1},
        [COLUMN_TEST] = {"test", 24, .grow = 1},
        [COLUMN_EXPECTS] = {"expects", 11},
        [COLUMN_ALONE] = {"alone", 17, .optional = 1},
        {NULL},
    };
    struct units_page *units = page;
    units->table = (struct tn_table){columns, units, unit_cell};
    units->detail = (struct tn_pager){.wrap = true, .code = true};
}

static void units_release(void *page)
{
    struct units_page *units = page;
    tn_rows_release(&units->rows);
    tn_table_release(&units->table);
    tn_pager_release(&units->detail);
    cJSON_Delete(units->correction);
    free(units->requirements);
    free(units->wanted_block);
}

static size_t find_same(const struct tn_rows *rows, const cJSON *unit)
{
    for (size_t row = 0; unit && row < rows->at.len; row++)
        if (tn_field_is(rows->at.items[row], "test", tn_json_str(unit, "test", "")) &&
            tn_json_int(rows->at.items[row], "rejected_in", 0) ==
                tn_json_int(unit, "rejected_in", 0))
            return row;
    return TN_NO_ROW;
}

static void select_wanted(struct units_page *units)
{
    for (size_t row = units->rows.at.len; units->wanted_block && row-- > 0;) {
        const cJSON *unit = tn_rows_get(&units->rows, row);
        bool has_better = tn_field_is(selected(units), "block", units->wanted_block) &&
                          tn_field_is(selected(units), "review", "proposed") &&
                          !tn_field_is(unit, "review", "proposed");
        if (tn_field_is(unit, "block", units->wanted_block) && !has_better)
            tn_table_select(&units->table, row);
    }
    tn_set_string(&units->wanted_block, NULL);
}

static void on_units(void *context, struct tn_engine_reply *reply)
{
    struct units_page *units = context;
    const cJSON *was = selected(units);
    struct tn_rows before = units->rows;
    units->rows = (struct tn_rows){0};
    units->page.revision = tn_json_int(reply->result, "revision", 0);
    tn_rows_take(&units->rows, reply->result, "units");
    tn_table_set_rows(&units->table, units->rows.at.len);
    tn_table_select(&units->table, find_same(&units->rows, was));
    for (size_t row = 0; units->awaits_test && row < units->rows.at.len; row++) {
        const cJSON *unit = tn_rows_get(&units->rows, row);
        if (!is_rejected(unit) && find_same(&before, unit) == TN_NO_ROW)
            units->awaits_test = !tn_table_select(&units->table, row);
    }
    select_wanted(units);
    tn_rows_release(&before);
    describe(units);
}

static void units_load(void *page)
{
    struct units_page *units = page;
    tn_page_load_text(page, TN_PAGE_REQUIREMENTS, &units->requirements);
    tn_view_send_take(units->page.view, "session.units", NULL, on_units, units);
}

void tn_view_show_units(struct tn_session_view *view, const char *block)
{
    struct units_page *units = (struct units_page *)view->pages[TN_PAGE_UNITS];
    tn_set_string(&units->wanted_block, block);
    tn_table_filter(&units->table, NULL);
    tn_view_show(view, TN_PAGE_UNITS);
    if (units->page.generation == view->generation)
        select_wanted(units);
}

static size_t units_panes(void *page, struct tn_pane *panes)
{
    struct units_page *units = page;
    panes[0] = (struct tn_pane){&units->table, NULL, "review"};
    panes[1] = (struct tn_pane){NULL, &units->detail, "review"};
    return 2;
}

static void units_sync(void *page)
{
    struct units_page *units = page;
    if (units->described != tn_table_selected(&units->table))
        describe(units);
}

static void units_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct units_page *units = page;
    (void)canvas;
    units->table.empty = tn_page_excuse(page, TN_PAGE_BLOCKS);
    struct tn_rect list = area.width >= TN_WIDE_COLUMNS ? tn_cut_left(&area, area.width / 2)
                                                        : tn_cut_top(&area, area.height * 9 / 20);
    tn_screen_draw_table(units->page.screen, &units->table, list, "Tests");
    tn_screen_draw_pager(units->page.screen, &units->detail, area,
                         tn_json_str(selected(units), "test", NULL));
}

static cJSON *command_for(const struct units_page *units, const char *action)
{
    const cJSON *unit = selected(units);
    cJSON *args = tn_page_subject(&units->page, "test", tn_json_str(unit, "test", ""));
    tn_json_set_str(args, "action", action);
    tn_json_set_int(args, "rejected_in", tn_json_int(unit, "rejected_in", 0));
    return args;
}

static void decide(struct units_page *units, const char *action)
{
    units->awaits_test = tn_equal(action, "restore") || tn_equal(action, "retry");
    tn_view_change_take(units->page.view, "session.review", command_for(units, action));
}

static void send_correction(void *context, const char *value);

/* What was typed comes back with the reason, to be mended. */
static void on_corrected(void *context, struct tn_engine_reply *reply)
{
    struct units_page *units = context;
    tn_view_resume_if_due(units->page.view, reply);
    if (reply->ok || tn_json_bool(reply->result, "stale", false))
        return;
    char *title =
        tn_format("%s%s%s", reply->err.text, *reply->err.hint ? "; " : "", reply->err.hint);
    reply->handled = true;
    tn_screen_prompt(units->page.screen, title, tn_json_str(reply->args, "value", ""),
                     send_correction, units);
    free(title);
}

static void send_correction(void *context, const char *value)
{
    struct units_page *units = context;
    cJSON *args = cJSON_Duplicate(units->correction, true);
    tn_json_set_str(args, "value", value);
    units->awaits_test = true;
    tn_view_send_take(units->page.view, "session.review", args, on_corrected, units);
}

static void ask_for_value(void *context, const char *index)
{
    struct units_page *units = context;
    int at = (int)strtol(index, NULL, 10);
    const cJSON *old = cJSON_GetArrayItem(tn_json_get(units->correction, "values"), at);
    char *title = tn_format("The right value of %s", tn_json_str(old, "checked", ""));
    tn_json_set_int(units->correction, "index", at);
    tn_screen_prompt(units->page.screen, title, tn_json_str(old, "value", ""), send_correction,
                     units);
    free(title);
}

static void begin_correction(struct units_page *units)
{
    const cJSON *values = tn_json_get(selected(units), "values");
    cJSON_Delete(units->correction);
    units->correction = command_for(units, "correct");
    tn_json_set_copy(units->correction, "values", values);
    if (cJSON_GetArraySize(values) == 1) {
        ask_for_value(units, "0");
        return;
    }
    struct tn_choices choices = {0};
    TN_JSON_EACH (each, values) {
        char *index = tn_format("%zu", choices.list.len);
        tn_choices_add(&choices, index, tn_json_str(each, "checked", ""),
                       tn_json_str(each, "value", ""));
        free(index);
    }
    tn_screen_pick_take(units->page.screen, "Which value is wrong?", &choices, ask_for_value,
                        units);
}

static void on_text(void *context, struct tn_engine_reply *reply)
{
    struct units_page *units = context;
    if (!reply->ok)
        return;
    cJSON *subject = tn_page_subject(&units->page, "test", tn_json_str(reply->args, "test", ""));
    tn_json_set_copy(subject, "revision", tn_json_get(reply->result, "revision"));
    units->awaits_test = true;
    tn_view_edit_take(units->page.view, subject, "test.py", tn_json_str(reply->result, "text", ""),
                      (int)tn_json_int(reply->result, "line", 0));
}

/* In a review, to the next that is proposed. */
static void step_on(struct units_page *units)
{
    struct tn_table *table = &units->table;
    for (size_t i = 1; i < table->order.len; i++) {
        size_t at = (table->cursor + i) % table->order.len;
        if (tn_field_is(tn_rows_get(&units->rows, table->order.items[at]), "review", "proposed")) {
            table->cursor = at;
            return;
        }
    }
}

static bool units_act(void *page, enum tn_action action)
{
    struct units_page *units = page;
    struct tn_session_view *view = units->page.view;
    if (action == TN_ACT_APPROVE_TEST || action == TN_ACT_CONFIRM_VALUE) {
        decide(units, action == TN_ACT_APPROVE_TEST ? "approve" : "confirm");
        step_on(units);
    } else if (action == TN_ACT_REJECT_TEST) {
        decide(units, "reject");
        step_on(units);
    } else if (action == TN_ACT_RESTORE_TEST || action == TN_ACT_RETRY_TEST) {
        decide(units, action == TN_ACT_RETRY_TEST ? "retry" : "restore");
    } else if (action == TN_ACT_CORRECT_VALUE) {
        begin_correction(units);
    } else if (action == TN_ACT_NEXT_TEST) {
        step_on(units);
    } else if (action == TN_ACT_EDIT) {
        tn_view_send_take(view, "session.test", command_for(units, "edit"), on_text, units);
    } else if (action == TN_ACT_COPY) {
        tn_screen_copy(view->screen, tn_json_str(selected(units), "code", ""));
    } else if (action == TN_ACT_CLOSE ||
               (action == TN_ACT_ESCAPE && !tn_screen_back_out(view->screen))) {
        tn_view_show(view, TN_PAGE_BLOCKS);
    } else {
        return action == TN_ACT_ESCAPE;
    }
    return true;
}

static const char *units_why_not(void *page, enum tn_action action)
{
    const cJSON *unit = selected(page);
    bool on_value = action == TN_ACT_CONFIRM_VALUE || action == TN_ACT_CORRECT_VALUE;
    bool on_present = on_value || action == TN_ACT_REJECT_TEST || action == TN_ACT_EDIT;
    if (!unit && (on_present || action == TN_ACT_RETRY_TEST))
        return "There is no test here.";
    if (on_present && is_rejected(unit))
        return "This test is rejected. Restore it first.";
    if (action == TN_ACT_RESTORE_TEST && !is_rejected(unit))
        return "This test is not rejected.";
    if (action == TN_ACT_APPROVE_TEST && !tn_field_is(unit, "review", "proposed"))
        return "This test is not waiting for review.";
    if (on_value && tn_json_str(unit, "specified_by", NULL) && !has_values(unit))
        return "This test is specified: it records nothing.";
    if (action == TN_ACT_CORRECT_VALUE && !has_values(unit))
        return "This test compares no value. Edit it.";
    return NULL;
}

const struct tn_page_ops tn_units_page = {
    .size = sizeof(struct units_page),
    .init = units_init,
    .release = units_release,
    .panes = units_panes,
    .draw = units_draw,
    .load = units_load,
    .sync = units_sync,
    .act = units_act,
    .why_not = units_why_not,
    .can_edit = true,
};
