/* The first screen: the project's modules, past sessions, and what a new user needs to know. */
#include "screen.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "views/home_modules.h"
#include "views/home_start.h"

enum { LABEL_WIDTH = 10, BAR_WIDTH = 22, DETAIL_ROWS = 8, DETAIL_COLUMNS = 58 };
enum { COLUMN_TARGET, COLUMN_STATE, COLUMN_COVERAGE, COLUMN_TESTS, COLUMN_AGE, COLUMN_ID };

struct home {
    struct tn_screen *screen;
    struct tn_module_table modules;
    struct tn_job_starter starter;
    struct tn_rows sessions;
    struct tn_table table;
    struct tn_pager detail, guide;
    bool loaded;
    size_t bugs;      /* that differential testing has found here */
    size_t described; /* the row that `detail` shows */
    char *doomed;     /* the session whose deletion is being confirmed */
};

static const cJSON *selected(const struct home *home)
{
    return tn_rows_get(&home->sessions, tn_table_selected(&home->table));
}

static void session_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct home *home = context;
    const cJSON *session = tn_rows_get(&home->sessions, row);
    if (column == COLUMN_TARGET)
        tn_styled_puts(out, TN_ROLE_TEXT, tn_json_str(session, "target", ""));
    else if (column == COLUMN_STATE)
        tn_put_state(out, tn_json_str(session, "status", NULL));
    else if (column == COLUMN_COVERAGE)
        tn_put_coverage(out, session);
    else if (column == COLUMN_TESTS)
        tn_styled_printf(out, TN_ROLE_TEXT, "%d", (int)tn_json_int(session, "passed", 0));
    else if (column == COLUMN_AGE)
        tn_put_age(out, TN_ROLE_DIM,
                   tn_screen_time(home->screen) - tn_json_double(session, "updated", 0));
    else
        tn_styled_puts(out, TN_ROLE_DIM, tn_json_str(session, "session", ""));
}

static bool session_number(void *context, size_t row, size_t column, double *out)
{
    const cJSON *session = tn_rows_get(&((struct home *)context)->sessions, row);
    if (column == COLUMN_COVERAGE)
        *out = tn_coverage_sum(session, tn_ratio_part) /
               TN_MAX(1, tn_coverage_sum(session, tn_ratio_total));
    else
        *out = -tn_json_double(session, "updated", 0);
    return column == COLUMN_COVERAGE || column == COLUMN_AGE;
}

static void describe(struct home *home)
{
    static const char *const ratios[] = {"lines", "branches", "mutants"};
    const cJSON *session = selected(home);
    const char *root = tn_config_project_root(tn_screen_config(home->screen));
    const char *suite = tn_json_str(session, "test_file", NULL);
    struct tn_styled text = {0};
    for (size_t i = 0; session && i < TN_COUNT(ratios); i++) {
        const cJSON *ratio = tn_json_get(session, ratios[i]);
        tn_styled_printf(&text, TN_ROLE_DIM, "%-*s", LABEL_WIDTH, ratios[i]);
        tn_put_ratio_in_full(&text, ratio, BAR_WIDTH);
        tn_styled_end_line(&text);
    }
    if (session) {
        struct tn_buf time = {0};
        tn_put_duration(&time, tn_json_double(session, "seconds", 0));
        tn_styled_printf(&text, TN_ROLE_DIM, "%-*s", LABEL_WIDTH, "tests");
        tn_put_test_counts(&text, session);
        if (!tn_field_is(session, "stage", "done"))
            tn_buf_printf(&time, ", as far as %s", tn_json_str(session, "stage", "the start"));
        tn_styled_field(&text, "took", LABEL_WIDTH, TN_ROLE_TEXT, time.data);
        tn_buf_release(&time);
    }
    if (!tn_is_empty(suite))
        tn_styled_field(&text, "suite", LABEL_WIDTH, TN_ROLE_TEXT, tn_path_relative(suite, root));
    tn_pager_set_take(&home->detail, &text);
    home->described = tn_table_selected(&home->table);
}

static void put_step(struct tn_styled *out, const struct home *home, enum tn_action action,
                     const char *text)
{
    tn_styled_printf(out, TN_ROLE_KEY, "%-*s", LABEL_WIDTH, tn_screen_key(home->screen, action));
    tn_styled_printf(out, TN_ROLE_TEXT, "%s\n", text);
}

static char *describe_python(const char *chosen, const cJSON *environments)
{
    if (chosen)
        return tn_strdup(chosen);
    struct tn_strvec made = {0};
    TN_JSON_EACH (environment, environments)
        if (tn_json_str(environment, "python", NULL))
            tn_strvec_push(&made, tn_json_str(environment, "name", ""));
    char *names = tn_strvec_join(&made, ", ");
    char *text =
        made.len
            ? tn_format("The active or the project's environment, else one of tenon's: %s.", names)
            : tn_strdup("The active or the project's environment. If a library is missing, tenon "
                        "offers to make one.");
    free(names);
    tn_strvec_release(&made);
    return text;
}

static void write_guide(void *context, struct tn_engine_reply *reply)
{
    struct home *home = context;
    const struct tn_config *config = tn_screen_config(home->screen);
    char *python = describe_python(tn_config_str(config, "python"),
                                   tn_json_get(reply->result, "environments"));
    const char *model = tn_config_str(config, "api.model");
    struct tn_styled text = {0};
    put_step(&text, home, TN_ACT_FIND_BUGS,
             "Find the bugs in a file, a module or a function, with no test and no model.");
    put_step(&text, home, TN_ACT_NEW_RUN,
             "Write a pytest suite for a file, a module or a function. You approve the "
             "requirements, the plan and the tests before anything is saved.");
    put_step(&text, home, TN_ACT_COMPARE_MODULE, "See what your edits of a module have changed.");
    put_step(&text, home, TN_ACT_OPEN_FINDINGS,
             "Browse the bugs found in your code, and by `tenon diff` in libraries.");
    put_step(&text, home, TN_ACT_CHECK_SETUP, "Check the interpreter, the sandbox and the model.");
    tn_styled_puts(&text, TN_ROLE_TEXT, "\n");
    tn_styled_field(&text, "Python", LABEL_WIDTH, TN_ROLE_TEXT, python);
    tn_styled_field(&text, "Model", LABEL_WIDTH, TN_ROLE_TEXT,
                    model ? model
                          : "None, and none is needed: a built-in search writes the tests. To add "
                            "one, set TENON_MODEL and TENON_API_KEY.");
    tn_pager_set_take(&home->guide, &text);
    free(python);
}

static void on_sessions(void *context, struct tn_engine_reply *reply)
{
    struct home *home = context;
    char *id = tn_strdup(tn_json_str(selected(home), "session", NULL));
    tn_rows_take(&home->sessions, reply->result, "sessions");
    tn_table_set_rows(&home->table, home->sessions.at.len);
    tn_table_select(&home->table, tn_rows_find(&home->sessions, "session", id));
    home->loaded = true;
    describe(home);
    free(id);
}

static void on_findings(void *context, struct tn_engine_reply *reply)
{
    ((struct home *)context)->bugs = (size_t)tn_json_int(reply->result, "total", 0);
}

static void reload(void *self)
{
    struct home *home = self;
    tn_screen_send_take(home->screen, "sessions.list", NULL, on_sessions, home);
    tn_module_table_load(&home->modules, home->screen);
    if (tn_fs_is_dir(tn_config_workspace(tn_screen_config(home->screen)))) {
        cJSON *filter = cJSON_CreateObject();
        tn_json_set_str(filter, "verdict", "bug");
        tn_json_set_int(filter, "limit", 1);
        tn_screen_send_take(home->screen, "findings.list", filter, on_findings, home);
    }
}

static void *home_open(struct tn_screen *screen, const cJSON *args)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_TARGET] = {"target", 26, .grow = 1},
        [COLUMN_STATE] = {"state", 9},
        [COLUMN_COVERAGE] = {"coverage", TN_COVERAGE_WIDTH, .optional = 1},
        [COLUMN_TESTS] = {"tests", 6, .right = true, .optional = 3},
        [COLUMN_AGE] = {"when", 11, .right = true, .optional = 2},
        [COLUMN_ID] = {"id", 8, .right = true, .optional = 4},
        {NULL},
    };
    (void)args;
    struct home *home = TN_NEW(struct home);
    home->screen = home->starter.screen = screen;
    tn_module_table_init(&home->modules);
    home->table = (struct tn_table){columns, home, session_cell, session_number};
    home->detail.wrap = home->guide.wrap = true;
    home->guide.gutter = LABEL_WIDTH;
    tn_screen_send_take(screen, "env.list", NULL, write_guide, home);
    reload(home);
    return home;
}

static void home_close(void *self)
{
    struct home *home = self;
    tn_rows_release(&home->sessions);
    tn_table_release(&home->table);
    tn_pager_release(&home->detail);
    tn_pager_release(&home->guide);
    tn_module_table_release(&home->modules);
    tn_job_starter_release(&home->starter);
    free(home->doomed);
    free(home);
}

static bool is_first_run(const struct home *home)
{
    return home->loaded && home->sessions.at.len == 0;
}

static size_t home_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct home *home = self;
    size_t count = 0;
    if (home->modules.rows.at.len)
        panes[count++] = (struct tn_pane){.table = &home->modules.table, .scope = "modules"};
    panes[count++] = is_first_run(home) ? (struct tn_pane){.pager = &home->guide}
                                        : (struct tn_pane){.table = &home->table};
    return count;
}

static void home_sync(void *self)
{
    struct home *home = self;
    if (home->described != tn_table_selected(&home->table))
        describe(home);
}

static void draw_modules(struct home *home, struct tn_rect *area)
{
    size_t count = home->modules.rows.at.len;
    int rows = TN_MIN((int)TN_MIN(count, (size_t)area->height) + 3, area->height * 11 / 20);
    if (count)
        tn_screen_draw_table(home->screen, &home->modules.table, tn_cut_top(area, rows), "Modules");
}

static void home_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct home *home = self;
    const char *target = tn_json_str(selected(home), "target", NULL);
    (void)canvas;
    if (is_first_run(home)) {
        draw_modules(home, &area);
        tn_screen_draw_pager(home->screen, &home->guide, area, "Welcome");
        return;
    }
    if (area.width >= TN_WIDE_COLUMNS + DETAIL_COLUMNS / 2) {
        struct tn_rect side = tn_cut_right(&area, DETAIL_COLUMNS);
        tn_screen_draw_pager(home->screen, &home->detail, tn_cut_top(&side, DETAIL_ROWS + 1),
                             target);
        tn_screen_draw_pager(home->screen, &home->guide, side, "Getting started");
        draw_modules(home, &area);
    } else {
        draw_modules(home, &area);
        if (area.height >= 2 * DETAIL_ROWS)
            tn_screen_draw_pager(home->screen, &home->detail, tn_cut_bottom(&area, DETAIL_ROWS),
                                 target);
    }
    tn_screen_draw_table(home->screen, &home->table, area, "Sessions");
}

static void home_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    const struct tn_config *config = tn_screen_config(((struct home *)self)->screen);
    const char *model = tn_config_str(config, "api.model");
    tn_styled_puts(left, TN_ROLE_STRONG, tn_path_name(tn_config_project_root(config)));
    tn_styled_printf(right, TN_ROLE_DIM, "%s ", model ? model : "built-in search, no model");
}

static void home_status(void *self, struct tn_styled *out)
{
    const struct home *home = self;
    if (tn_screen_job(home->screen) && !tn_screen_busy(home->screen))
        tn_styled_puts(out, TN_ROLE_WARNING, "◆ The running session is waiting for you.");
    else if (home->bugs > 0)
        tn_styled_printf(out, TN_ROLE_TEXT, "The workspace has %zu finding%s: %s shows them.",
                         home->bugs, tn_plural(home->bugs),
                         tn_screen_key(home->screen, TN_ACT_OPEN_FINDINGS));
    else if (tn_screen_focused(home->screen, &home->modules.table))
        tn_styled_printf(out, TN_ROLE_DIM,
                         "%s and %s take a single function, or any importable name.",
                         tn_screen_key(home->screen, TN_ACT_PICK_CHECK),
                         tn_screen_key(home->screen, TN_ACT_PICK_RUN));
}

static void on_checked(void *context, struct tn_engine_reply *reply)
{
    struct tn_styled text = {0};
    TN_JSON_EACH (check, tn_json_get(reply->result, "checks")) {
        const char *state = tn_json_str(check, "status", "");
        enum tn_role role = tn_equal(state, "warning") ? TN_ROLE_WARNING : TN_ROLE_BAD;
        tn_styled_field(&text, tn_json_str(check, "name", ""), LABEL_WIDTH + 2,
                        tn_equal(state, "ok") ? TN_ROLE_TEXT : role,
                        tn_json_str(check, "detail", ""));
        if (!tn_is_empty(tn_json_str(check, "remedy", NULL)))
            tn_styled_field(&text, "", LABEL_WIDTH + 2, TN_ROLE_ACCENT,
                            tn_json_str(check, "remedy", NULL));
    }
    if (reply->ok)
        tn_screen_show(((struct home *)context)->screen, "Set-up", &text);
    tn_styled_release(&text);
}

static cJSON *naming(const char *session)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "session", session);
    return args;
}

static void delete_doomed(void *context)
{
    struct home *home = context;
    tn_screen_send_take(home->screen, "sessions.clear", naming(home->doomed), NULL, NULL);
    reload(home);
}

static void ask_to_delete(struct home *home)
{
    struct tn_styled body = {0};
    tn_set_string(&home->doomed, tn_json_str(selected(home), "session", ""));
    tn_styled_printf(&body, TN_ROLE_TEXT,
                     "The history of session %s, on %s, goes for good.\n"
                     "A suite that it saved in the project stays.",
                     home->doomed, tn_json_str(selected(home), "target", ""));
    tn_screen_confirm(home->screen, "Delete this session?", &body, "delete", delete_doomed, home);
    tn_styled_release(&body);
}

static const char *job_on_module(enum tn_action action) /* NULL for any other action */
{
    return action == TN_ACT_CHECK_MODULE     ? "check"
           : action == TN_ACT_RUN_MODULE     ? "run"
           : action == TN_ACT_COMPARE_MODULE ? "compare"
                                             : NULL;
}

static const char *job_to_pick_for(enum tn_action action) /* so too */
{
    return action == TN_ACT_FIND_BUGS || action == TN_ACT_PICK_CHECK ? "check"
           : action == TN_ACT_NEW_RUN || action == TN_ACT_PICK_RUN   ? "run"
                                                                     : NULL;
}

static bool home_act(void *self, enum tn_action action)
{
    struct home *home = self;
    const char *id = tn_json_str(selected(home), "session", NULL);
    const cJSON *module = tn_module_table_selected(&home->modules);
    if (job_to_pick_for(action))
        tn_job_starter_pick(&home->starter, job_to_pick_for(action));
    else if (job_on_module(action))
        tn_job_starter_start(&home->starter, job_on_module(action),
                             tn_json_str(module, "target", ""));
    else if (action == TN_ACT_OPEN_MODULE)
        tn_screen_open_take(home->screen, "session", naming(tn_json_str(module, "session", NULL)));
    else if (action == TN_ACT_OPEN_SESSION)
        tn_screen_open_take(home->screen, "session", naming(id));
    else if (action == TN_ACT_RESUME_SESSION)
        tn_screen_start_take(home->screen, "session", "resume", naming(id));
    else if (action == TN_ACT_OPEN_FINDINGS || action == TN_ACT_OPEN_GROUPS)
        tn_screen_open_take(home->screen, action == TN_ACT_OPEN_GROUPS ? "groups" : "findings",
                            NULL);
    else if (action == TN_ACT_CHECK_SETUP)
        tn_screen_send_take(home->screen, "doctor", NULL, on_checked, home);
    else if (action == TN_ACT_DELETE_SESSION)
        ask_to_delete(home);
    else if (action == TN_ACT_RELOAD_SESSIONS)
        reload(home);
    else
        return false;
    return true;
}

static const char *home_why_not(void *self, enum tn_action action)
{
    const struct home *home = self;
    const cJSON *session = selected(home);
    bool changes_it = action == TN_ACT_RESUME_SESSION || action == TN_ACT_DELETE_SESSION;
    bool starts_job = job_to_pick_for(action) || action == TN_ACT_RESUME_SESSION ||
                      action == TN_ACT_CHECK_SETUP || job_on_module(action);
    const cJSON *module = tn_module_table_selected(&home->modules);
    bool on_modules = tn_screen_focused(home->screen, &home->modules.table);
    if (job_on_module(action) && !module)
        return "There is no module here.";
    if (action == TN_ACT_OPEN_MODULE && !tn_json_get(module, "session"))
        return "No session of this workspace has saved a suite for this module.";
    if (on_modules && session && (action == TN_ACT_OPEN_SESSION || action == TN_ACT_DELETE_SESSION))
        return "That acts on a session: go to their pane first.";
    if ((changes_it || action == TN_ACT_OPEN_SESSION) && !session)
        return "There is no session here.";
    if (changes_it && tn_json_bool(session, "live", false))
        return "That session is running.";
    if (action == TN_ACT_RESUME_SESSION && !tn_field_is(session, "status", "interrupted"))
        return "That session is finished. Open it to go back to a stage.";
    if (starts_job && tn_screen_job(home->screen))
        return "Something is running already. Let it finish, or cancel it.";
    return NULL;
}

static void home_event(void *self, const char *type, const cJSON *event)
{
    struct home *home = self;
    bool run_ended = tn_equal(type, "reply") && (tn_field_is(event, "command", "run") ||
                                                 tn_field_is(event, "command", "resume"));
    if (tn_equal(type, "checkpoint") || run_ended)
        reload(home);
    if (tn_equal(type, "reply"))
        tn_job_starter_see_reply(&home->starter, event);
}

const struct tn_screen_ops tn_home_screen = {
    .name = "home",
    .open = home_open,
    .close = home_close,
    .panes = home_panes,
    .sync = home_sync,
    .draw = home_draw,
    .title = home_title,
    .status = home_status,
    .act = home_act,
    .why_not = home_why_not,
    .event = home_event,
    .uncovered = reload,
};
