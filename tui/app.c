/* The stack of screens, and the traffic with the engine. */
#include "app.h"

#include "base/text.h"
#include "engine/client.h"

enum { MAX_MESSAGE_BYTES = 1 << 20 };

#define TN_SCREEN(ops) extern const struct tn_screen_ops ops;
#include "views/screens.def"
#undef TN_SCREEN

static const struct tn_screen_ops *find_screen(const char *name)
{
    static const struct tn_screen_ops *const all[] = {
#define TN_SCREEN(ops) &(ops),
#include "views/screens.def"
#undef TN_SCREEN
    };
    for (size_t i = 0; i < TN_COUNT(all); i++)
        if (tn_equal(all[i]->name, name))
            return all[i];
    return NULL;
}

bool tn_screen_exists(const char *name)
{
    return find_screen(name) != NULL;
}

struct tn_screen *tn_app_top(const struct tn_app *app)
{
    return app->screens.len ? app->screens.items[app->screens.len - 1] : NULL;
}

void tn_app_open(struct tn_app *app, const char *screen_name, const char *job, const cJSON *args)
{
    if (!tn_screen_exists(screen_name) && app->screens.len > 0) {
        tn_app_say(app, TN_ROLE_BAD, "There is no screen '%s'.", screen_name);
        return;
    }
    struct tn_screen *screen = TN_NEW(struct tn_screen);
    *screen = (struct tn_screen){.app = app, .ops = find_screen(screen_name)};
    TN_ASSERT(screen->ops);
    TN_PUSH(&app->screens, screen);
    cJSON *shown = args ? cJSON_Duplicate(args, true) : cJSON_CreateObject();
    if (job) {
        tn_app_send_take(app, job, cJSON_Duplicate(shown, true))->began_screen = true;
        tn_json_set_str(shown, "job", job);
    }
    screen->self = screen->ops->open(screen, shown);
    cJSON_Delete(shown);
}

static void remove_screen(struct tn_app *app, size_t index)
{
    struct tn_screen *screen = app->screens.items[index];
    TN_REMOVE(&app->screens, index);
    screen->ops->close(screen->self);
    TN_EACH (struct tn_front_request, request, &app->requests)
        if (request->screen == screen)
            *request = (struct tn_front_request){
                .id = request->id, .is_job = request->is_job, .args = request->args};
    for (size_t i = app->overlays.len; i-- > 0;)
        if (app->overlays.items[i]->owner == screen) {
            tn_overlay_free(app->overlays.items[i]);
            TN_REMOVE(&app->overlays, i);
        }
    if (app->wishes.edit.screen == screen)
        app->wishes.edit.on_edited = NULL;
    free(screen->zoomed_title);
    free(screen);
}

void tn_app_settle(struct tn_app *app)
{
    for (size_t i = app->screens.len; i-- > 0;) {
        if (!app->screens.items[i]->closing)
            continue;
        if (app->screens.len == 1) {
            app->wishes.quit = true;
            break;
        }
        remove_screen(app, i);
        struct tn_screen *below = tn_app_top(app);
        if (i == app->screens.len && below->ops->uncovered)
            below->ops->uncovered(below->self);
    }
    struct tn_screen *top = tn_app_top(app);
    if (top->ops->sync)
        top->ops->sync(top->self);
}

static void forget_progress(struct tn_front_job *job)
{
    cJSON_Delete(job->progress);
    job->progress = NULL;
}

static void forget_job(struct tn_front_job *job)
{
    forget_progress(job);
    free(job->command);
    *job = (struct tn_front_job){0};
}

void tn_app_release(struct tn_app *app)
{
    while (app->screens.len > 0)
        remove_screen(app, app->screens.len - 1);
    TN_EACH (struct tn_overlay *, overlay, &app->overlays)
        tn_overlay_free(*overlay);
    TN_EACH (struct tn_front_request, request, &app->requests)
        cJSON_Delete(request->args);
    tn_app_edited(app, NULL);
    forget_job(&app->job);
    free(app->wishes.clipboard);
    free(app->wishes.theme);
    cJSON_Delete(app->last_job_reply);
    tn_styled_release(&app->message);
    tn_styled_release(&app->messages);
    TN_VEC_RELEASE(&app->screens);
    TN_VEC_RELEASE(&app->overlays);
    TN_VEC_RELEASE(&app->requests);
    TN_VEC_RELEASE(&app->buttons);
}

void tn_app_edited(struct tn_app *app, const char *text)
{
    struct tn_edit edit = app->wishes.edit;
    app->wishes.edit = (struct tn_edit){0};
    if (text && tn_equal(text, edit.text))
        tn_app_say(app, TN_ROLE_TEXT, "Nothing was changed.");
    else if (text && edit.on_edited)
        edit.on_edited(edit.context, text);
    free(edit.file_name);
    free(edit.text);
}

bool tn_app_work(struct tn_app *app)
{
    struct tn_screen *top = tn_app_top(app);
    bool worked = top->ops->work && top->ops->work(top->self);
    struct tn_pane panes[TN_MAX_PANES] = {0};
    for (size_t i = top->ops->panes(top->self, panes); i-- > 0;)
        if (panes[i].pager && tn_pager_work(panes[i].pager))
            worked = true;
    TN_EACH (struct tn_overlay *, overlay, &app->overlays)
        if (tn_pager_work(&(*overlay)->body))
            worked = true;
    return worked;
}

/* Messages */

void tn_app_say(struct tn_app *app, tn_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    tn_styled_clear(&app->message);
    tn_styled_puts(&app->message, style, text);
    app->message_time = app->now;
    if (app->messages.text.len > MAX_MESSAGE_BYTES)
        tn_styled_clear(&app->messages);
    tn_styled_puts(&app->messages, TN_ROLE_DIM, "• ");
    tn_styled_printf(&app->messages, style, "%s\n", text);
    free(text);
}

void tn_app_say_error(struct tn_app *app, const struct tn_err *err)
{
    tn_app_say(app, TN_ROLE_BAD, "%s%s%s", err->text, *err->hint ? "; " : "", err->hint);
}

/* The engine */

struct tn_front_request *tn_app_send_take(struct tn_app *app, const char *command, cJSON *args)
{
    args = args ? args : cJSON_CreateObject();
    int64_t id = app->send_take(app->engine, command, cJSON_Duplicate(args, true));
    TN_PUSH(&app->requests, (struct tn_front_request){.id = id, .args = args});
    app->job.waiting = false;
    return &app->requests.items[app->requests.len - 1];
}

bool tn_app_loading(const struct tn_app *app)
{
    TN_EACH (const struct tn_front_request, request, &app->requests)
        if (!request->is_job)
            return true;
    return false;
}

bool tn_app_busy(const struct tn_app *app)
{
    return app->job.command && !app->job.waiting && !app->job.paused;
}

static struct tn_front_request *find_request(const struct tn_app *app, const cJSON *event)
{
    TN_EACH (struct tn_front_request, request, &app->requests)
        if (request->id == tn_json_int(event, "id", -1))
            return request;
    return NULL;
}

static void report_failure(struct tn_app *app, const struct tn_err *err, bool of_job)
{
    if (err->rc == TN_ECANCEL) {
        tn_app_say(app, TN_ROLE_WARNING, "Cancelled. What was done so far is saved.");
        return;
    }
    tn_app_say_error(app, err);
    /* The home screen offers to make what is missing. */
    if (of_job && !*err->environment) {
        struct tn_styled body = {0};
        tn_styled_printf(&body, TN_ROLE_BAD, "%s\n", err->text);
        if (*err->hint)
            tn_styled_printf(&body, TN_ROLE_TEXT, "\n%s\n", err->hint);
        tn_overlay_push(app, TN_OVERLAY_TEXT, "Stopped", &body);
        tn_styled_release(&body);
    }
}

static void on_reply(struct tn_app *app, const cJSON *event)
{
    struct tn_front_request *found = find_request(app, event);
    if (!found)
        return;
    struct tn_front_request request = *found;
    TN_REMOVE(&app->requests, (size_t)(found - app->requests.items));
    const cJSON *result = tn_json_get(event, "result");
    struct tn_engine_reply reply = {.args = request.args};
    reply.result = result ? cJSON_Duplicate(result, true) : cJSON_CreateObject();
    reply.ok = tn_client_reply_outcome(event, &reply.err) == TN_OK;
    if (request.is_job)
        forget_job(&app->job);
    if (request.is_job || request.began_screen) {
        cJSON_Delete(app->last_job_reply);
        app->last_job_reply = cJSON_Duplicate(event, true);
    }
    if (request.on_reply)
        request.on_reply(request.context, &reply);
    if (!reply.ok && !reply.handled)
        report_failure(app, &reply.err, request.is_job);
    cJSON_Delete(reply.result);
    cJSON_Delete(request.args);
}

static void on_job(struct tn_app *app, const cJSON *event)
{
    struct tn_front_request *request = find_request(app, event);
    if (request)
        request->is_job = true;
    tn_set_string(&app->job.command, tn_json_str(event, "command", ""));
    app->job.paused = tn_equal(tn_json_str(event, "state", NULL), "paused");
}

static void on_progress(struct tn_app *app, const cJSON *event)
{
    struct tn_front_job *job = &app->job;
    double done = tn_json_double(event, "done", 0);
    double total = tn_json_double(event, "total", 0);
    if (!tn_equal(tn_json_str(event, "task", ""), tn_json_str(job->progress, "task", NULL)) ||
        done < tn_json_double(job->progress, "done", 0)) {
        job->progress_began = app->now;
        job->progress_base = done;
    }
    forget_progress(job);
    if (total <= 0 || done < total)
        job->progress = cJSON_Duplicate(event, true);
}

void tn_app_event(struct tn_app *app, const cJSON *event)
{
    const char *type = tn_json_str(event, "type", "");
    app->job.waiting = tn_equal(type, "idle") && !tn_app_loading(app);
    if (tn_equal(type, "reply"))
        on_reply(app, event);
    else if (tn_equal(type, "job"))
        on_job(app, event);
    else if (tn_equal(type, "progress"))
        on_progress(app, event);
    else if (tn_equal(type, "idle") || tn_equal(type, "decision"))
        forget_progress(&app->job);
    else if (tn_equal(type, "notice"))
        tn_app_say(app,
                   tn_equal(tn_json_str(event, "level", NULL), "warning") ? TN_ROLE_WARNING
                                                                          : TN_ROLE_TEXT,
                   "%s", tn_json_str(event, "text", ""));
    for (size_t i = 0; i < app->screens.len; i++) {
        struct tn_screen *screen = app->screens.items[i];
        if (screen->ops->event)
            screen->ops->event(screen->self, type, event);
    }
}
