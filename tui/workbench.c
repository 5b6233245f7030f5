/* The one loop: it joins the app to the terminal, the engine, the editor and the signals. */
#include "workbench.h"

#include "app.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/print.h"
#include "editor.h"
#include "engine/client.h"
#include "signals.h"
#include "terminal.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define FRAME_SECONDS (1.0 / 30)
#define EVENT_SECONDS 0.002 /* the most that events may keep a key waiting */

enum probe { PROBE_NONE, PROBE_DRAWN, PROBE_IDLE };

struct workbench {
    struct tn_app app;
    struct tn_config *config;
    struct tn_client *client;
    struct tn_canvas canvas;
    struct tn_editor editor;
    int signal_fd;
    bool touched; /* the user has pressed a key */
    bool hung_up, interrupted;
    bool stale;  /* the screen no longer shows the app */
    bool urgent; /* and the user is waiting for it */
    bool working;
    double painted;
    enum probe probe;
    struct tn_err failure; /* of the engine itself; rc is TN_OK if there was none */
};

static int64_t send_take(void *client, const char *command, cJSON *args)
{
    return tn_client_send_take(client, command, args);
}

static tn_rc use_theme(const char *name, struct tn_err *err)
{
    struct tn_theme theme;
    bool mono = !tn_is_empty(getenv("NO_COLOR")) || !tn_terminal_has_colour();
    TN_TRY(tn_theme_load(&theme, mono ? "mono" : name, err));
    tn_terminal_use_theme(&theme);
    return TN_OK;
}

static void paint(struct workbench *bench)
{
    int width;
    int height;
    tn_terminal_measure(&width, &height);
    tn_canvas_reset(&bench->canvas, width, height);
    tn_app_draw(&bench->app, &bench->canvas);
    /* What was typed before this frame must not answer it; what is typed after it may. */
    for (struct tn_terminal_input input;
         bench->app.wishes.drop_typeahead && tn_terminal_read(&input);)
        if (input.kind == TN_INPUT_PROBE)
            bench->probe = input.until_idle ? PROBE_IDLE : PROBE_DRAWN;
    tn_terminal_paint(&bench->canvas, bench->app.wishes.repaint);
    bench->app.wishes.drop_typeahead = bench->app.wishes.repaint = false;
    bench->stale = bench->urgent = false;
    bench->painted = bench->app.now;
}

static void take_terminal_back(struct workbench *bench)
{
    tn_terminal_return();
    bench->stale = bench->urgent = true;
}

static void suspend(struct workbench *bench, bool whole_group)
{
    tn_terminal_leave();
    tn_signals_stop(whole_group);
    if (!bench->editor.pid)
        take_terminal_back(bench);
}

static void start_editor(struct workbench *bench)
{
    const struct tn_edit *edit = &bench->app.wishes.edit;
    struct tn_err err;
    tn_terminal_leave();
    if (tn_editor_start(&bench->editor, edit->file_name, edit->text, edit->line, &err) != TN_OK) {
        take_terminal_back(bench);
        tn_app_say_error(&bench->app, &err);
        tn_app_edited(&bench->app, NULL);
    }
}

static void finish_editor(struct workbench *bench)
{
    char *text = NULL;
    struct tn_err err;
    if (!bench->editor.pid || !tn_editor_finish(&bench->editor, &text, &err))
        return;
    take_terminal_back(bench);
    if (!text)
        tn_app_say_error(&bench->app, &err);
    tn_app_edited(&bench->app, text);
    free(text);
}

static void grant_wishes(struct workbench *bench)
{
    struct tn_wishes *wishes = &bench->app.wishes;
    struct tn_err err;
    if (wishes->theme && use_theme(wishes->theme, &err) != TN_OK)
        tn_app_say_error(&bench->app, &err);
    if (wishes->clipboard)
        tn_terminal_copy(wishes->clipboard);
    tn_terminal_use_mouse(bench->app.mouse);
    if (wishes->suspend)
        suspend(bench, true);
    if (wishes->edit.text)
        start_editor(bench);
    tn_set_string(&wishes->theme, NULL);
    tn_set_string(&wishes->clipboard, NULL);
    wishes->suspend = false;
}

static void take_signals(struct workbench *bench)
{
    for (int number; (number = tn_signals_next());) {
        bench->hung_up = bench->hung_up || number == SIGHUP;
        if (number == SIGTERM || (number == SIGINT && !bench->editor.pid))
            bench->interrupted = true;
        else if (number == SIGTSTP)
            suspend(bench, false);
        else if (number == SIGCHLD)
            finish_editor(bench);
        else if (number == SIGCONT && !bench->editor.pid)
            take_terminal_back(bench);
        else if (number == SIGWINCH)
            bench->stale = bench->urgent = true;
    }
}

static void take_input(struct workbench *bench)
{
    struct tn_app *app = &bench->app;
    struct tn_terminal_input input;
    while (!app->wishes.quit && !app->wishes.edit.text && !app->wishes.suspend &&
           !app->wishes.drop_typeahead && tn_terminal_read(&input)) {
        if (input.kind == TN_INPUT_PROBE) {
            bench->probe = input.until_idle ? PROBE_IDLE : PROBE_DRAWN;
            continue;
        }
        if (input.kind == TN_INPUT_KEY)
            tn_app_press(app, input.key);
        else if (input.kind == TN_INPUT_PASTE)
            tn_app_paste(app, input.text);
        else if (input.kind == TN_INPUT_CLICK)
            tn_app_click(app, input.x, input.y);
        else
            tn_app_scroll(app, input.x, input.y, input.rows);
        bench->touched = bench->stale = bench->urgent = true;
    }
}

static void take_events(struct workbench *bench)
{
    double deadline = tn_now() + EVENT_SECONDS;
    for (cJSON *event = NULL; tn_now() < deadline &&
                              tn_client_next(bench->client, &event, &bench->failure) == TN_OK &&
                              event;) {
        /* The answer to a query is what a key was pressed for. */
        bench->urgent = bench->urgent || (tn_app_loading(&bench->app) &&
                                          tn_equal(tn_json_str(event, "type", NULL), "reply"));
        tn_app_event(&bench->app, event);
        bench->stale = true;
        cJSON_Delete(event);
    }
}

/* Wakes only for a frame that is owed, or for the clocks while a job gets on. */
static int wait_ms(const struct workbench *bench)
{
    if (tn_client_pending(bench->client))
        return 0;
    if (bench->editor.pid)
        return -1;
    if (bench->working || bench->urgent)
        return 0;
    if (bench->stale)
        return tn_ms_until(bench->painted + FRAME_SECONDS);
    return tn_app_busy(&bench->app) ? tn_ms_until(floor(bench->painted) + 1) : -1;
}

static void wait_for_news(struct workbench *bench)
{
    struct pollfd fds[] = {
        {STDIN_FILENO, bench->editor.pid ? 0 : POLLIN},
        {tn_client_fd(bench->client), POLLIN},
        {bench->signal_fd, POLLIN},
    };
    poll(fds, TN_COUNT(fds), wait_ms(bench));
    bench->hung_up = bench->hung_up || (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL));
    bench->app.now = tn_now();
    bench->app.wall_time = tn_wall_time();
    if (tn_app_busy(&bench->app) && bench->app.now >= floor(bench->painted) + 1)
        bench->stale = true;
}

static void show(struct workbench *bench)
{
    struct tn_app *app = &bench->app;
    bench->working = tn_app_work(app);
    bench->stale = bench->stale || bench->working;
    if (bench->urgent || (bench->stale && app->now >= bench->painted + FRAME_SECONDS))
        paint(bench);
    bool settled = !bench->stale && !tn_app_loading(app);
    bool idle = !bench->working && app->job.waiting;
    if (settled && (bench->probe == PROBE_DRAWN || (bench->probe == PROBE_IDLE && idle))) {
        tn_terminal_answer_probe();
        bench->probe = PROBE_NONE;
    }
}

/* A job from the command line that fails before any key is best reported as line mode would. */
static bool failed_unattended(const struct workbench *bench)
{
    const cJSON *reply = bench->app.last_job_reply;
    return !bench->touched && reply && !tn_json_bool(reply, "ok", true);
}

static bool is_over(const struct workbench *bench)
{
    bool wanted = bench->app.wishes.quit || bench->failure.rc != TN_OK || failed_unattended(bench);
    return bench->hung_up || bench->interrupted || (wanted && !bench->editor.pid);
}

static void run_loop(struct workbench *bench)
{
    bench->stale = bench->urgent = true;
    while (!is_over(bench)) {
        wait_for_news(bench);
        take_signals(bench);
        if (bench->hung_up)
            break;
        if (!bench->editor.pid)
            take_input(bench);
        take_events(bench);
        if (!bench->editor.pid && !is_over(bench))
            grant_wishes(bench);
        if (!bench->editor.pid && !is_over(bench))
            show(bench);
    }
}

/* Lets a job that is cut short save its work and give its result. Ctrl-C gives up on it. */
static void wind_down(struct workbench *bench)
{
    struct tn_app *app = &bench->app;
    if (bench->failure.rc == TN_OK && (app->job.command || tn_app_loading(app)))
        tn_app_send_take(app, "cancel", NULL);
    while (bench->failure.rc == TN_OK && (app->job.command || tn_app_loading(app))) {
        struct pollfd fds[] = {{tn_client_fd(bench->client), POLLIN}, {bench->signal_fd, POLLIN}};
        poll(fds, TN_COUNT(fds), tn_client_pending(bench->client) ? 0 : -1);
        for (int number; (number = tn_signals_next());)
            if (number == SIGINT || number == SIGTERM) {
                tn_client_kill(bench->client);
                tn_fail(&bench->failure, TN_ECANCEL, "interrupted");
                return;
            }
        take_events(bench);
    }
}

static int conclude(struct workbench *bench, bool had_job, cJSON **result)
{
    const cJSON *reply = bench->app.last_job_reply;
    struct tn_err err = bench->failure;
    if (result && reply)
        *result = cJSON_Duplicate(tn_json_get(reply, "result"), true);
    if (err.rc == TN_OK && had_job && reply)
        tn_client_reply_outcome(reply, &err);
    if (err.rc != TN_OK)
        return bench->hung_up ? (int)tn_rc_exit_code(err.rc) : tn_print_error(&err);
    if (had_job && reply)
        return (int)tn_json_int(tn_json_get(reply, "result"), "exit_code", TN_EXIT_DONE);
    return bench->hung_up || bench->interrupted ? TN_EXIT_INTERRUPTED : TN_EXIT_DONE;
}

/* Whatever can be wrong with the user's files is found before the screen is taken over. */
static tn_rc set_up(struct workbench *bench, struct tn_cli *cli, struct tn_err *err)
{
    struct tn_theme theme;
    TN_TRY(tn_config_load(cli->settings, cli->near, &bench->config, err));
    TN_TRY(tn_keymap_load(&bench->app.keymap, err));
    TN_TRY(tn_theme_load(&theme, tn_config_str(bench->config, "ui.theme"), err));
    if (!cli->client)
        TN_TRY(tn_client_start(cli->settings, cli->near, &cli->client, err));
    bench->client = cli->client;
    bench->signal_fd = tn_signals_catch();
    if (bench->signal_fd < 0)
        return tn_fail_errno(err, TN_EENV, "cannot open the workbench");
    TN_TRY(tn_terminal_open(err));
    use_theme(tn_config_str(bench->config, "ui.theme"), err);
    bench->canvas.ascii = tn_config_bool(bench->config, "ui.ascii") || !tn_terminal_is_utf8();
    bench->app.mouse = tn_config_bool(bench->config, "ui.mouse");
    bench->app.config = bench->config;
    bench->app.send_take = send_take;
    bench->app.engine = bench->client;
    bench->app.now = tn_now();
    bench->app.wall_time = tn_wall_time();
    return TN_OK;
}

int tn_workbench_open(struct tn_cli *cli, const char *screen, const char *job, cJSON **result)
{
    struct workbench *bench = TN_NEW(struct workbench);
    struct tn_err err;
    int code;
    if (result)
        *result = NULL;
    if (set_up(bench, cli, &err) == TN_OK) {
        tn_app_open(&bench->app, screen, job, cli->args);
        run_loop(bench);
        tn_terminal_close();
        wind_down(bench);
        code = conclude(bench, job != NULL, result);
    } else {
        code = tn_print_error(&err);
    }
    tn_signals_release();
    tn_app_release(&bench->app);
    tn_editor_release(&bench->editor);
    tn_canvas_release(&bench->canvas);
    tn_config_free(bench->config);
    free(bench);
    return code;
}
