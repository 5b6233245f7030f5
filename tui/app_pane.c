/* The focus, and what every table and pager can do. */
#include "app.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

enum {
    SIDEWAYS_STEP = 8,
    DETAIL_STEP = 3,
    MAX_COPY_BYTES = 72000, /* many terminals drop an OSC 52 sequence past 100 kB */
};

static const void *widget_of(struct tn_pane pane)
{
    return pane.table ? (const void *)pane.table : (const void *)pane.pager;
}

/* Lists the panes, and returns the focused one's index. */
static size_t list_panes(const struct tn_screen *screen, struct tn_pane *panes, size_t *count)
{
    *count = screen->self ? screen->ops->panes(screen->self, panes) : 0;
    for (size_t i = 0; i < *count; i++)
        if (widget_of(panes[i]) == screen->focus)
            return i;
    return 0;
}

struct tn_pane tn_screen_pane(const struct tn_screen *screen)
{
    struct tn_pane panes[TN_MAX_PANES] = {0};
    size_t count;
    return panes[list_panes(screen, panes, &count)];
}

bool tn_screen_focused(const struct tn_screen *screen, const void *table_or_pager)
{
    return widget_of(tn_screen_pane(screen)) == table_or_pager;
}

void tn_screen_focus(struct tn_screen *screen, const void *table_or_pager)
{
    screen->focus = table_or_pager;
}

struct tn_rect tn_screen_area(const struct tn_screen *screen)
{
    return screen->area;
}

struct tn_rect tn_screen_frame(const struct tn_screen *screen, const void *table_or_pager,
                               struct tn_rect frame)
{
    return screen->zoomed && tn_screen_focused(screen, table_or_pager) ? screen->area : frame;
}

void tn_pane_move(struct tn_pane pane, long rows)
{
    if (pane.table)
        tn_table_move(pane.table, rows);
    else if (pane.pager)
        tn_pager_move(pane.pager, rows);
}

bool tn_screen_act_on_panes(struct tn_screen *screen, enum tn_action action)
{
    struct tn_pane panes[TN_MAX_PANES] = {0};
    size_t count;
    size_t focus = list_panes(screen, panes, &count);
    if (count == 0)
        return false;
    if (action == TN_ACT_NEXT_PANE || action == TN_ACT_PREVIOUS_PANE) {
        size_t step = action == TN_ACT_NEXT_PANE ? 1 : count - 1;
        screen->focus = widget_of(panes[(focus + step) % count]);
    } else if (action == TN_ACT_ZOOM) {
        screen->zoomed = !screen->zoomed;
    } else if (action == TN_ACT_DETAIL_DOWN || action == TN_ACT_DETAIL_UP) {
        size_t at = (focus + 1) % count;
        while (at != focus && !panes[at].pager)
            at = (at + 1) % count;
        tn_pane_move(panes[at], action == TN_ACT_DETAIL_UP ? -DETAIL_STEP : DETAIL_STEP);
    } else if (tn_app_act_on_pane(screen->app, panes[focus], action)) {
        return true;
    } else if (action == TN_ACT_ESCAPE && (screen->zoomed || focus > 0)) {
        screen->focus = screen->zoomed ? screen->focus : NULL;
        screen->zoomed = false;
    } else if (action == TN_ACT_OPEN && focus + 1 < count) {
        screen->focus = widget_of(panes[focus + 1]);
    } else {
        return false;
    }
    return true;
}

bool tn_screen_back_out(struct tn_screen *screen)
{
    return tn_screen_act_on_panes(screen, TN_ACT_ESCAPE);
}

/* Copying and saving */

void tn_app_copy(struct tn_app *app, const char *text)
{
    size_t len = strlen(text);
    if (len > MAX_COPY_BYTES) {
        tn_app_say(app, TN_ROLE_WARNING,
                   "That is too much for the clipboard; %s saves it to a file.",
                   app->keymap.of[TN_ACT_SAVE].hint);
    } else if (len == 0) {
        tn_app_say(app, TN_ROLE_WARNING, "There is nothing to copy.");
    } else {
        tn_set_string(&app->wishes.clipboard, text);
        tn_app_say(app, TN_ROLE_GOOD, "Sent %zu byte%s to the terminal's clipboard.", len,
                   tn_plural(len));
    }
}

char *tn_app_keep(struct tn_app *app, const char *file_name, const char *text)
{
    char *path = NULL;
    for (int number = 1; !path || tn_fs_exists(path); number++) {
        free(path);
        path = tn_format("%s/saved/%d-%s", tn_config_workspace(app->config), number, file_name);
    }
    struct tn_err err;
    if (tn_fs_write_text(path, text, &err) == TN_OK)
        return path;
    tn_app_say_error(app, &err);
    free(path);
    return NULL;
}

/* The selected row or line, or with `whole` or no selection, everything, up to a size. */
static void put_pane_text(struct tn_pane pane, bool whole, size_t most, struct tn_buf *out)
{
    bool one = !whole && (pane.table || pane.pager->has_cursor);
    size_t count = pane.table ? pane.table->order.len : tn_pager_count(pane.pager);
    size_t cursor = pane.table ? pane.table->cursor : pane.pager->cursor;
    struct tn_styled line = {0};
    for (size_t i = one ? cursor : 0; i < count && out->len <= most; i++) {
        if (pane.table) {
            tn_table_row_text(pane.table, pane.table->order.items[i], out);
        } else {
            tn_styled_clear(&line);
            tn_pager_line(pane.pager, i, &line);
            tn_buf_puts(out, tn_buf_str(&line.text));
        }
        if (one)
            break;
        tn_buf_putc(out, '\n');
    }
    tn_styled_release(&line);
}

static void export_pane(struct tn_app *app, struct tn_pane pane, bool to_file)
{
    struct tn_buf text = {0};
    put_pane_text(pane, to_file, to_file ? SIZE_MAX : MAX_COPY_BYTES, &text);
    char *path = to_file ? tn_app_keep(app, "pane.txt", tn_buf_str(&text)) : NULL;
    if (path)
        tn_app_say(app, TN_ROLE_GOOD, "Saved to %s",
                   tn_path_relative(path, tn_config_project_root(app->config)));
    if (!to_file)
        tn_app_copy(app, tn_buf_str(&text));
    free(path);
    tn_buf_release(&text);
}

/* Actions */

static void begin_search(struct tn_app *app, struct tn_pane pane)
{
    struct tn_overlay *below = tn_overlay_top(app);
    struct tn_overlay *search =
        tn_overlay_push(app, TN_OVERLAY_SEARCH, pane.table ? "Filter:" : "Find:", NULL);
    search->owner = below ? below->owner : tn_app_top(app);
    search->searched = pane;
    if (pane.table)
        tn_input_insert(&search->input, pane.table->filter);
    else
        search->search_origin = pane.pager->has_cursor ? pane.pager->cursor : pane.pager->top;
}

static bool act_on_table(struct tn_table *table, enum tn_action action)
{
    if (action == TN_ACT_TOP || action == TN_ACT_BOTTOM)
        tn_table_move(table, (action == TN_ACT_TOP ? -1 : 1) * (long)table->count);
    else if (action == TN_ACT_SORT)
        tn_table_sort(table, table->sorted_by + 1, false);
    else if (action == TN_ACT_REVERSE)
        tn_table_sort(table, table->sorted_by, !table->descending);
    else if (action == TN_ACT_ESCAPE && table->filter)
        tn_table_filter(table, NULL);
    else
        return false;
    return true;
}

static bool act_on_pager(struct tn_pager *pager, enum tn_action action)
{
    if (action == TN_ACT_TOP) {
        tn_pager_go(pager, 0);
    } else if (action == TN_ACT_BOTTOM) {
        tn_pager_end(pager);
    } else if (action == TN_ACT_FIND_NEXT || action == TN_ACT_FIND_PREVIOUS) {
        tn_pager_find_next(pager, action == TN_ACT_FIND_NEXT ? 1 : -1);
    } else if (action == TN_ACT_FOLLOW) {
        pager->follow = !pager->follow;
    } else if (action == TN_ACT_WRAP) {
        pager->wrap = !pager->wrap;
    } else if (action == TN_ACT_LEFT || action == TN_ACT_RIGHT) {
        int step = action == TN_ACT_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP;
        pager->column = pager->wrap ? 0 : TN_MAX(0, pager->column + step);
    } else if (action == TN_ACT_ESCAPE && pager->find.needle) {
        tn_pager_find(pager, NULL);
    } else {
        return false;
    }
    return true;
}

bool tn_app_act_on_pane(struct tn_app *app, struct tn_pane pane, enum tn_action action)
{
    int page = TN_MAX(2, (pane.table ? pane.table->body.height : pane.pager->body.height) - 1);
    if (action == TN_ACT_DOWN || action == TN_ACT_UP)
        tn_pane_move(pane, action == TN_ACT_UP ? -1 : 1);
    else if (action == TN_ACT_HALF_DOWN || action == TN_ACT_HALF_UP)
        tn_pane_move(pane, (action == TN_ACT_HALF_UP ? -page : page) / 2);
    else if (action == TN_ACT_PAGE_DOWN || action == TN_ACT_PAGE_UP)
        tn_pane_move(pane, action == TN_ACT_PAGE_UP ? -page : page);
    else if (action == TN_ACT_FIND || action == TN_ACT_FILTER)
        begin_search(app, pane);
    else if (action == TN_ACT_COPY || action == TN_ACT_SAVE)
        export_pane(app, pane, action == TN_ACT_SAVE);
    else
        return pane.table ? act_on_table(pane.table, action) : act_on_pager(pane.pager, action);
    return true;
}
