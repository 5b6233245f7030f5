/* The title row, the status line and the key bar, round the top screen. */
#include "app.h"

#include "base/clock.h"
#include "base/text.h"
#include "widgets/chart.h"

enum {
    LEAST_WIDTH = 40,
    LEAST_HEIGHT = 10,
    MESSAGE_SECONDS = 4, /* how long a message may hide the progress */
    MESSAGE_ROWS = 3,
    PROGRESS_WIDTH = 20,
};

/* Screens draw during tn_app_draw alone, and it does not nest. */
static struct tn_canvas *canvas_in_hand;

/* A zoomed pane is drawn last, over whatever else its screen drew. */
static bool is_put_off(struct tn_screen *screen, const void *widget, const char *title)
{
    if (screen->zoomed && tn_screen_focused(screen, widget)) {
        free(screen->zoomed_title);
        screen->zoomed_title = tn_format("%s  (zoomed; %s ends it)", title ? title : "",
                                         tn_screen_key(screen, TN_ACT_ZOOM));
    }
    return screen->zoomed;
}

void tn_screen_draw_table(struct tn_screen *screen, struct tn_table *table, struct tn_rect frame,
                          const char *title)
{
    if (!is_put_off(screen, table, title))
        tn_table_draw(table, canvas_in_hand, frame, title, tn_screen_focused(screen, table));
}

void tn_screen_draw_pager(struct tn_screen *screen, struct tn_pager *pager, struct tn_rect frame,
                          const char *title)
{
    if (!is_put_off(screen, pager, title))
        tn_pager_draw(pager, canvas_in_hand, frame, title, tn_screen_focused(screen, pager));
}

static void draw_screen(struct tn_screen *screen, struct tn_canvas *canvas, struct tn_rect area)
{
    struct tn_pane panes[TN_MAX_PANES] = {0};
    /* A pane that is not drawn this time must not catch clicks. */
    for (size_t i = screen->ops->panes(screen->self, panes); i-- > 0;)
        *(panes[i].table ? &panes[i].table->frame : &panes[i].pager->frame) = (struct tn_rect){0};
    screen->area = area;
    canvas_in_hand = canvas;
    screen->ops->draw(screen->self, canvas, area);
    canvas_in_hand = NULL;
    struct tn_pane pane = tn_screen_pane(screen);
    if (screen->zoomed && pane.table)
        tn_table_draw(pane.table, canvas, area, screen->zoomed_title, true);
    else if (screen->zoomed && pane.pager)
        tn_pager_draw(pane.pager, canvas, area, screen->zoomed_title, true);
}

static void draw_title(const struct tn_app *app, struct tn_canvas *canvas, struct tn_rect row)
{
    const struct tn_screen *screen = tn_app_top(app);
    struct tn_styled left = {0};
    struct tn_styled right = {0};
    if (screen->ops->title)
        screen->ops->title(screen->self, &left, &right);
    tn_cut_left(&row, tn_draw_text(canvas, row, TN_ROLE_BRAND, " tenon ") + 1);
    tn_cut_right(&row, tn_draw_right(canvas, row, &right) + 1);
    tn_draw_styled(canvas, row, &left);
    tn_styled_release(&left);
    tn_styled_release(&right);
}

static void put_progress(const struct tn_app *app, struct tn_styled *out)
{
    const struct tn_front_job *job = &app->job;
    double done = tn_json_double(job->progress, "done", 0);
    double total = tn_json_double(job->progress, "total", 0);
    double elapsed = app->now - job->progress_began;
    struct tn_buf time = {0};
    tn_styled_printf(out, TN_ROLE_ACCENT, "%s ", tn_json_str(job->progress, "task", ""));
    if (total > 0)
        tn_styled_bar(out, done, total, PROGRESS_WIDTH, TN_ROLE_ACCENT);
    if (total > 0 && done > job->progress_base && elapsed >= 1) {
        tn_put_duration(&time, 1 + (total - done) * elapsed / (done - job->progress_base));
        tn_styled_printf(out, TN_ROLE_TEXT, "  %s left", time.data);
    } else if (total <= 0) {
        tn_put_duration(&time, elapsed);
        tn_styled_printf(out, TN_ROLE_TEXT, " %s", time.data);
    }
    tn_styled_printf(out, TN_ROLE_DIM, "  %s", tn_json_str(job->progress, "detail", ""));
    tn_buf_release(&time);
}

static void put_status(const struct tn_app *app, struct tn_styled *out)
{
    const struct tn_screen *screen = tn_app_top(app);
    bool overtaken = app->job.progress && app->now - app->message_time > MESSAGE_SECONDS;
    if (app->message.text.len > 0 && !overtaken)
        tn_styled_append(out, &app->message);
    else if (app->job.cancelling)
        tn_styled_printf(out, TN_ROLE_WARNING, "Cancelling… %s again quits.",
                         app->keymap.of[TN_ACT_CANCEL].hint);
    else if (app->job.paused)
        tn_styled_printf(out, TN_ROLE_WARNING, "Paused. %s goes on.",
                         app->keymap.of[TN_ACT_PAUSE].hint);
    else if (app->job.progress)
        put_progress(app, out);
    else if (screen->ops->status)
        screen->ops->status(screen->self, out);
}

/* An error is worth reading to its end, so it may rise over the foot of the screen. */
static void draw_status(const struct tn_app *app, struct tn_canvas *canvas, struct tn_rect row)
{
    struct tn_styled text = {0};
    put_status(app, &text);
    int most = text.text.len > 0 && text.styles[0] == TN_ROLE_BAD ? MESSAGE_ROWS : 1;
    size_t starts[MESSAGE_ROWS + 1] = {0};
    int rows = 0;
    for (; rows < most && starts[rows] < text.text.len; rows++)
        starts[rows + 1] =
            tn_wrap_point(text.text.data, starts[rows], text.text.len, row.width - 2);
    starts[rows] = text.text.len;
    for (int i = 0; i < rows; i++) {
        struct tn_rect line = {row.x, row.y - rows + 1 + i, row.width, 1};
        tn_draw_fill(canvas, line, ' ', TN_ROLE_TEXT);
        tn_draw_slice(canvas, tn_rect_inset(line, 1, 0), &text, starts[i], starts[i + 1], 0);
    }
    tn_styled_release(&text);
}

void tn_put_key_hint(struct tn_styled *bar, const char *key, const char *label)
{
    tn_styled_printf(bar, TN_ROLE_KEY, " %s", key);
    tn_styled_printf(bar, TN_ROLE_TEXT, " %s ", label);
}

/* Takes its room off the left or the right of *row. False if there is too little. */
static bool draw_button(struct tn_app *app, struct tn_canvas *canvas, struct tn_rect *row,
                        bool at_right, enum tn_action action, const char *label)
{
    struct tn_styled hint = {0};
    tn_put_key_hint(&hint, app->keymap.of[action].hint, label);
    int width = tn_styled_width(&hint);
    bool fits = width <= row->width;
    if (fits) {
        struct tn_rect rect = at_right ? tn_cut_right(row, width) : tn_cut_left(row, width);
        tn_draw_styled(canvas, rect, &hint);
        TN_PUSH(&app->buttons, (struct tn_button){rect, action});
    }
    tn_styled_release(&hint);
    return fits;
}

static bool is_shadowed(const struct tn_app *app, const char *const *scopes, size_t count,
                        enum tn_action action)
{
    for (size_t i = 0; i < count; i++) {
        enum tn_action other =
            tn_keymap_find(&app->keymap, scopes[i], app->keymap.of[action].keys[0]);
        if (other != TN_ACTION_COUNT && !tn_app_why_not(app, other))
            return true;
    }
    return false;
}

static void draw_key_bar(struct tn_app *app, struct tn_canvas *canvas, struct tn_rect row)
{
    const char *scopes[TN_MAX_SCOPES];
    draw_button(app, canvas, &row, true, TN_ACT_CLOSE, app->screens.len > 1 ? "close" : "quit");
    draw_button(app, canvas, &row, true, TN_ACT_HELP, "help");
    for (size_t i = 0, count = tn_app_scopes(app, scopes); i < count; i++)
        for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++)
            if (tn_actions[action].label && tn_equal(tn_actions[action].scope, scopes[i]) &&
                app->keymap.of[action].count > 0 && !tn_app_why_not(app, action) &&
                !is_shadowed(app, scopes, i, action) &&
                !draw_button(app, canvas, &row, false, action, tn_actions[action].label))
                return;
}

void tn_app_draw(struct tn_app *app, struct tn_canvas *canvas)
{
    struct tn_rect area = {0, 0, canvas->width, canvas->height};
    tn_app_settle(app);
    app->buttons.len = 0;
    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        tn_draw_placeholder(canvas, area, "Too small for tenon, which carries on.");
        return;
    }
    struct tn_rect title_row = tn_cut_top(&area, 1);
    struct tn_rect key_bar = tn_cut_bottom(&area, 1);
    struct tn_rect status_line = tn_cut_bottom(&area, 1);
    draw_screen(tn_app_top(app), canvas, area);
    draw_title(app, canvas, title_row);
    draw_status(app, canvas, status_line);
    TN_EACH (struct tn_overlay *, overlay, &app->overlays)
        tn_overlay_draw(*overlay, canvas, area, status_line);
    if (tn_overlay_top(app)) {
        struct tn_styled keys = {0};
        tn_overlay_put_keys(app, &keys);
        tn_draw_styled(canvas, key_bar, &keys);
        tn_styled_release(&keys);
    } else {
        draw_key_bar(app, canvas, key_bar);
    }
}
