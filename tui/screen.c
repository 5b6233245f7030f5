/* What a screen may ask of the workbench, but for its panes (app_pane.c). */
#include "app.h"

void tn_screen_send_take(struct tn_screen *screen, const char *command, cJSON *args,
                         tn_reply_fn *on_reply, void *context)
{
    struct tn_front_request *request = tn_app_send_take(screen->app, command, args);
    request->screen = screen;
    request->on_reply = on_reply;
    request->context = context;
}

const char *tn_screen_job(const struct tn_screen *screen)
{
    return screen->app->job.command;
}

bool tn_screen_paused(const struct tn_screen *screen)
{
    return screen->app->job.paused;
}

bool tn_screen_busy(const struct tn_screen *screen)
{
    return tn_app_busy(screen->app);
}

bool tn_screen_loading(const struct tn_screen *screen)
{
    TN_EACH (const struct tn_front_request, request, &screen->app->requests)
        if (request->screen == screen && !request->is_job)
            return true;
    return false;
}

void tn_screen_open_take(struct tn_screen *screen, const char *name, cJSON *args)
{
    tn_app_open(screen->app, name, NULL, args);
    cJSON_Delete(args);
}

void tn_screen_start_take(struct tn_screen *screen, const char *name, const char *job, cJSON *args)
{
    tn_app_open(screen->app, name, job, args);
    cJSON_Delete(args);
}

void tn_screen_close(struct tn_screen *screen)
{
    screen->closing = true;
}

void tn_screen_close_above(struct tn_screen *screen)
{
    for (size_t i = screen->app->screens.len - 1; screen->app->screens.items[i] != screen; i--)
        tn_screen_close(screen->app->screens.items[i]);
}

void tn_screen_say(struct tn_screen *screen, tn_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    tn_app_say(screen->app, style, "%s", text);
    free(text);
}

static struct tn_overlay *owned(struct tn_overlay *overlay, struct tn_screen *screen, void *context)
{
    overlay->owner = screen;
    overlay->context = context;
    return overlay;
}

void tn_screen_prompt(struct tn_screen *screen, const char *title, const char *initial,
                      tn_text_fn *on_text, void *context)
{
    struct tn_overlay *overlay = tn_overlay_push(screen->app, TN_OVERLAY_PROMPT, title, NULL);
    owned(overlay, screen, context)->on_text = on_text;
    tn_input_insert(&overlay->input, initial);
}

void tn_screen_confirm(struct tn_screen *screen, const char *title, const struct tn_styled *body,
                       const char *verb, tn_confirm_fn *on_yes, void *context)
{
    struct tn_overlay *overlay = tn_overlay_push(screen->app, TN_OVERLAY_CONFIRM, title, body);
    owned(overlay, screen, context)->on_yes = on_yes;
    overlay->verb = tn_strdup(verb);
}

void tn_screen_show(struct tn_screen *screen, const char *title, const struct tn_styled *body)
{
    owned(tn_overlay_push(screen->app, TN_OVERLAY_TEXT, title, body), screen, NULL);
}

void tn_screen_pick_take(struct tn_screen *screen, const char *title, struct tn_choices *choices,
                         tn_text_fn *on_pick, void *context)
{
    owned(tn_overlay_push_picker_take(screen->app, title, choices), screen, context)->on_text =
        on_pick;
}

void tn_screen_edit(struct tn_screen *screen, const char *file_name, const char *text, int line,
                    tn_text_fn *on_edited, void *context)
{
    if (!screen->app->wishes.edit.text)
        screen->app->wishes.edit = (struct tn_edit){
            tn_strdup(file_name), tn_strdup(text ? text : ""), line, screen, on_edited, context};
}

char *tn_screen_keep(struct tn_screen *screen, const char *file_name, const char *text)
{
    return tn_app_keep(screen->app, file_name, text);
}

void tn_screen_copy(struct tn_screen *screen, const char *text)
{
    tn_app_copy(screen->app, text);
}

/* Whoever is typing into a prompt keeps their keys. */
void tn_screen_drop_typeahead(struct tn_screen *screen)
{
    if (!tn_overlay_top(screen->app))
        screen->app->wishes.drop_typeahead = true;
}

const char *tn_screen_key(const struct tn_screen *screen, enum tn_action action)
{
    return screen->app->keymap.of[action].hint;
}

double tn_screen_time(const struct tn_screen *screen)
{
    return screen->app->wall_time;
}

double tn_screen_now(const struct tn_screen *screen)
{
    return screen->app->now;
}

const struct tn_config *tn_screen_config(const struct tn_screen *screen)
{
    return screen->app->config;
}
