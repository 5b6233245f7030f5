/* From keys and clicks to actions, and the actions that work everywhere. */
#include "app.h"

#include "base/text.h"
#include "theme.h"

enum { HELP_KEYS_WIDTH = 14 };

size_t tn_app_scopes(const struct tn_app *app, const char *scopes[TN_MAX_SCOPES])
{
    const struct tn_screen *screen = tn_app_top(app);
    struct tn_pane pane = tn_screen_pane(screen);
    size_t count = 0;
    if (pane.scope && !tn_equal(pane.scope, screen->ops->name))
        scopes[count++] = pane.scope;
    scopes[count++] = screen->ops->name;
    if (pane.table || pane.pager)
        scopes[count++] = pane.table ? "table" : "text";
    scopes[count++] = "global";
    return count;
}

const char *tn_app_why_not(const struct tn_app *app, enum tn_action action)
{
    const struct tn_screen *screen = tn_app_top(app);
    struct tn_pane panes[TN_MAX_PANES];
    if (action == TN_ACT_PAUSE && !app->job.command)
        return "Nothing is running.";
    if ((action == TN_ACT_NEXT_PANE || action == TN_ACT_PREVIOUS_PANE) &&
        screen->ops->panes(screen->self, panes) < 2)
        return "There is no other pane here.";
    return screen->ops->why_not ? screen->ops->why_not(screen->self, action) : NULL;
}

static void show_help(struct tn_app *app)
{
    const char *scopes[TN_MAX_SCOPES];
    struct tn_styled body = {0};
    struct tn_buf keys = {0};
    for (size_t i = 0, count = tn_app_scopes(app, scopes); i < count; i++) {
        for (const struct tn_scope_info *scope = tn_scopes; scope->name; scope++)
            if (tn_equal(scope->name, scopes[i]))
                tn_styled_printf(&body, TN_ROLE_HEADING, "%s%s\n", i ? "\n" : "", scope->title);
        for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++) {
            if (!tn_equal(tn_actions[action].scope, scopes[i]))
                continue;
            tn_buf_clear(&keys);
            tn_keymap_put_keys(&app->keymap, action, &keys);
            bool usable = !tn_app_why_not(app, action);
            tn_styled_puts(&body, usable ? TN_ROLE_KEY : TN_ROLE_COMMENT,
                           keys.len ? keys.data : app->keymap.of[action].hint);
            tn_styled_pad(&body, HELP_KEYS_WIDTH - 1);
            tn_styled_printf(&body, usable ? TN_ROLE_TEXT : TN_ROLE_COMMENT, " %s\n",
                             tn_actions[action].help);
        }
    }
    tn_overlay_push(app, TN_OVERLAY_TEXT, "Keys", &body)->body.gutter = HELP_KEYS_WIDTH;
    tn_buf_release(&keys);
    tn_styled_release(&body);
}

static bool run_action(struct tn_app *app, enum tn_action action);

static void run_or_explain(struct tn_app *app, enum tn_action action)
{
    const char *reason = tn_app_why_not(app, action);
    if (reason)
        tn_app_say(app, TN_ROLE_WARNING, "%s", reason);
    else
        run_action(app, action);
}

static void run_picked(void *app, const char *number)
{
    run_or_explain(app, (enum tn_action)strtol(number, NULL, 10));
}

static void show_palette(struct tn_app *app)
{
    const char *scopes[TN_MAX_SCOPES];
    struct tn_choices choices = {0};
    for (size_t i = 0, count = tn_app_scopes(app, scopes); i < count; i++)
        for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++) {
            if (!tn_equal(tn_actions[action].scope, scopes[i]) || action == TN_ACT_PALETTE)
                continue;
            const struct tn_binding *binding = &app->keymap.of[action];
            char *number = tn_format("%d", action);
            char *detail =
                tn_format("%-7s %s", binding->count ? binding->hint : "", tn_actions[action].help);
            tn_choices_add(&choices, number, tn_actions[action].name, detail);
            free(detail);
            free(number);
        }
    struct tn_overlay *picker = tn_overlay_push_picker_take(app, "Run an action", &choices);
    picker->context = app;
    picker->on_text = run_picked;
}

static void use_theme(void *context, const char *name)
{
    struct tn_app *app = context;
    tn_set_string(&app->wishes.theme, name);
    tn_app_say(app, TN_ROLE_TEXT, "To keep it: tenon config set ui.theme %s", name);
}

static void pick_theme(struct tn_app *app)
{
    struct tn_strvec names = {0};
    struct tn_choices choices = {0};
    tn_theme_names(&names);
    for (size_t i = 0; i < names.len; i++)
        tn_choices_add(&choices, names.items[i], NULL, NULL);
    struct tn_overlay *picker = tn_overlay_push_picker_take(app, "Theme", &choices);
    picker->context = app;
    picker->on_text = use_theme;
    tn_strvec_release(&names);
}

static void quit(void *app)
{
    ((struct tn_app *)app)->wishes.quit = true;
}

static void quit_after_asking(struct tn_app *app)
{
    if (!app->job.command || app->job.cancelling) {
        quit(app);
        return;
    }
    struct tn_styled body = {0};
    tn_styled_puts(&body, TN_ROLE_TEXT, "The work is not finished. What was done so far is saved.");
    struct tn_overlay *question = tn_overlay_push(app, TN_OVERLAY_CONFIRM, "Stop and quit?", &body);
    question->verb = tn_strdup("quit");
    question->context = app;
    question->on_yes = quit;
    tn_styled_release(&body);
}

static void cancel_or_quit(struct tn_app *app)
{
    if (!app->job.command || app->job.cancelling) {
        quit(app);
        return;
    }
    app->job.cancelling = true;
    tn_app_send_take(app, "cancel", NULL);
}

static bool act_everywhere(struct tn_app *app, enum tn_action action)
{
    switch (action) {
    case TN_ACT_HELP:
        show_help(app);
        return true;
    case TN_ACT_PALETTE:
        show_palette(app);
        return true;
    case TN_ACT_CLOSE:
    case TN_ACT_ESCAPE:
        if (app->screens.len > 1)
            tn_screen_close(tn_app_top(app));
        else if (action == TN_ACT_CLOSE)
            quit_after_asking(app);
        return true;
    case TN_ACT_QUIT:
        quit_after_asking(app);
        return true;
    case TN_ACT_CANCEL:
        cancel_or_quit(app);
        return true;
    case TN_ACT_PAUSE:
        tn_app_send_take(app, app->job.paused ? "continue" : "pause", NULL);
        return true;
    case TN_ACT_MESSAGES:
        if (app->messages.text.len == 0)
            tn_styled_puts(&app->message, TN_ROLE_TEXT, "There have been no messages.");
        else
            tn_overlay_push(app, TN_OVERLAY_TEXT, "Messages", &app->messages)->body.top =
                SIZE_MAX / 2;
        return true;
    case TN_ACT_THEME:
        pick_theme(app);
        return true;
    case TN_ACT_MOUSE:
        app->mouse = !app->mouse;
        tn_app_say(app, TN_ROLE_TEXT, "The mouse is %s.", app->mouse ? "on" : "off");
        return true;
    case TN_ACT_SUSPEND:
        app->wishes.suspend = true;
        return true;
    case TN_ACT_REPAINT:
        app->wishes.repaint = true;
        return true;
    default:
        return false;
    }
}

static bool run_action(struct tn_app *app, enum tn_action action)
{
    struct tn_screen *screen = tn_app_top(app);
    return (screen->ops->act && screen->ops->act(screen->self, action)) ||
           tn_screen_act_on_panes(screen, action) || act_everywhere(app, action);
}

static void press_on_screen(struct tn_app *app, uint32_t key)
{
    const char *scopes[TN_MAX_SCOPES];
    const char *first_reason = NULL;
    for (size_t i = 0, count = tn_app_scopes(app, scopes); i < count; i++) {
        enum tn_action action = tn_keymap_find(&app->keymap, scopes[i], key);
        if (action == TN_ACTION_COUNT)
            continue;
        const char *reason = tn_app_why_not(app, action);
        if (!reason && run_action(app, action))
            return;
        first_reason = first_reason ? first_reason : reason;
    }
    tn_styled_puts(&app->message, TN_ROLE_WARNING, first_reason);
    app->message_time = app->now;
}

void tn_app_press(struct tn_app *app, uint32_t key)
{
    tn_styled_clear(&app->message);
    enum tn_action action = tn_keymap_find(&app->keymap, "global", key);
    if (!tn_overlay_top(app))
        press_on_screen(app, key);
    else if (key < ' ' && (action == TN_ACT_SUSPEND || action == TN_ACT_REPAINT))
        act_everywhere(app, action);
    else
        tn_overlay_press(app, key);
    tn_app_settle(app);
}

/* Pasted text is never taken for commands. */
void tn_app_paste(struct tn_app *app, const char *text)
{
    if (tn_overlay_top(app))
        tn_overlay_paste(app, text);
    else
        tn_app_say(app, TN_ROLE_WARNING, "Pasted text was ignored: nothing here takes text.");
}

static void click_on_screen(struct tn_app *app, int x, int y)
{
    TN_EACH (const struct tn_button, button, &app->buttons)
        if (tn_rect_has(button->rect, x, y)) {
            run_or_explain(app, button->action);
            return;
        }
    struct tn_screen *screen = tn_app_top(app);
    if (!screen->zoomed && screen->ops->click && screen->ops->click(screen->self, x, y))
        return;
    struct tn_pane panes[TN_MAX_PANES] = {0};
    for (size_t i = screen->ops->panes(screen->self, panes); i-- > 0;)
        if (panes[i].table && tn_table_click(panes[i].table, x, y))
            tn_screen_focus(screen, panes[i].table);
        else if (panes[i].pager && tn_pager_click(panes[i].pager, x, y))
            tn_screen_focus(screen, panes[i].pager);
}

void tn_app_click(struct tn_app *app, int x, int y)
{
    struct tn_overlay *overlay = tn_overlay_top(app);
    tn_styled_clear(&app->message);
    if (!overlay)
        click_on_screen(app, x, y);
    else if (overlay->kind == TN_OVERLAY_PICKER && tn_table_click(&overlay->list, x, y))
        tn_overlay_press(app, '\r');
    else if (overlay->kind == TN_OVERLAY_TEXT && !tn_rect_has(overlay->body.frame, x, y))
        tn_overlay_press(app, '\033');
    tn_app_settle(app);
}

void tn_app_scroll(struct tn_app *app, int x, int y, int rows)
{
    struct tn_overlay *overlay = tn_overlay_top(app);
    struct tn_screen *screen = tn_app_top(app);
    struct tn_pane panes[TN_MAX_PANES] = {0};
    if (overlay && overlay->kind == TN_OVERLAY_PICKER)
        tn_table_move(&overlay->list, rows);
    else if (overlay)
        tn_pager_move(&overlay->body, rows);
    else
        for (size_t i = screen->ops->panes(screen->self, panes); i-- > 0;)
            if (tn_rect_has(panes[i].table ? panes[i].table->frame : panes[i].pager->frame, x, y))
                tn_pane_move(panes[i], rows);
    tn_app_settle(app);
}
