#include "overlay.h"

#include "app.h"
#include "base/text.h"
#include "widgets/key.h"
#include "widgets/match.h"

enum {
    BOX_WIDTH = 76,
    WIDE_BOX_WIDTH = 120,
    PICKER_ROWS = 16,
    PROMPT_ROWS = 3,
    LEAST_MARGINS = 12,
    DETAIL_SCORE = -1000, /* a match in the detail ranks below any in the label */
};

void tn_choices_add(struct tn_choices *choices, const char *value, const char *label,
                    const char *detail)
{
    TN_PUSH(&choices->list, (struct tn_choice){tn_strdup(value), tn_strdup(label ? label : value),
                                               tn_strdup(detail ? detail : "")});
}

void tn_choices_release(struct tn_choices *choices)
{
    TN_EACH (struct tn_choice, choice, &choices->list) {
        free(choice->value);
        free(choice->label);
        free(choice->detail);
    }
    TN_VEC_RELEASE(&choices->list);
}

struct tn_overlay *tn_overlay_push(struct tn_app *app, enum tn_overlay_kind kind, const char *title,
                                   const struct tn_styled *body)
{
    struct tn_overlay *overlay = TN_NEW(struct tn_overlay);
    *overlay = (struct tn_overlay){.kind = kind, .title = tn_strdup(title), .body.wrap = true};
    struct tn_styled copy = {0};
    if (body)
        tn_styled_append(&copy, body);
    tn_pager_set_take(&overlay->body, &copy);
    TN_PUSH(&app->overlays, overlay);
    return overlay;
}

struct tn_overlay *tn_overlay_top(const struct tn_app *app)
{
    return app->overlays.len ? app->overlays.items[app->overlays.len - 1] : NULL;
}

void tn_overlay_free(struct tn_overlay *overlay)
{
    free(overlay->title);
    free(overlay->verb);
    tn_pager_release(&overlay->body);
    tn_input_release(&overlay->input);
    tn_choices_release(&overlay->choices);
    TN_VEC_RELEASE(&overlay->ranked);
    tn_table_release(&overlay->list);
    free(overlay);
}

/* The picker */

static int by_score(const void *left, const void *right)
{
    return ((const struct tn_ranked *)right)->score - ((const struct tn_ranked *)left)->score;
}

static void rank_choices(struct tn_overlay *picker)
{
    const char *typed = tn_buf_str(&picker->input.text);
    bool offered = *tn_skip_space(typed) == '\0';
    picker->ranked.len = 0;
    for (size_t i = 0; i < picker->choices.list.len; i++) {
        const struct tn_choice *choice = &picker->choices.list.items[i];
        int score;
        if (tn_match_fuzzy(choice->label, typed, &score, NULL))
            TN_PUSH(&picker->ranked, (struct tn_ranked){i, score});
        else if (tn_match_find(choice->detail, typed))
            TN_PUSH(&picker->ranked, (struct tn_ranked){i, DETAIL_SCORE});
        offered = offered || tn_equal(choice->value, typed);
    }
    TN_SORT(&picker->ranked, by_score);
    if (picker->choices.free_text && !offered)
        TN_PUSH(&picker->ranked, (struct tn_ranked){SIZE_MAX, 0});
    tn_table_set_rows(&picker->list, picker->ranked.len);
    picker->list.cursor = 0;
}

static void picker_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct tn_overlay *picker = context;
    const char *typed = tn_buf_str(&picker->input.text);
    size_t index = picker->ranked.items[row].choice;
    int score;
    if (index == SIZE_MAX) {
        tn_styled_puts(out, column ? TN_ROLE_DIM : TN_ROLE_TEXT, column ? "as typed" : typed);
    } else if (column == 0) {
        tn_styled_puts(out, TN_ROLE_TEXT, picker->choices.list.items[index].label);
        tn_match_fuzzy(tn_buf_str(&out->text), typed, &score, out);
    } else {
        tn_styled_puts(out, TN_ROLE_DIM, picker->choices.list.items[index].detail);
    }
}

struct tn_overlay *tn_overlay_push_picker_take(struct tn_app *app, const char *title,
                                               struct tn_choices *choices)
{
    struct tn_overlay *picker = tn_overlay_push(app, TN_OVERLAY_PICKER, title, NULL);
    picker->choices = *choices;
    *choices = (struct tn_choices){0};
    int widest = picker->choices.free_text ? BOX_WIDTH / 2 : 0;
    TN_EACH (const struct tn_choice, choice, &picker->choices.list)
        widest = TN_MAX(widest, tn_text_width(choice->label, strlen(choice->label)) + 1);
    picker->columns[0] = (struct tn_table_column){"", TN_MIN(widest, BOX_WIDTH - 14)};
    picker->columns[1] = (struct tn_table_column){"", 8, .grow = 1, .optional = 1};
    picker->list =
        (struct tn_table){.columns = picker->columns,
                          .context = picker,
                          .cell = picker_cell,
                          .empty = picker->choices.free_text ? "Type a name." : "Nothing matches."};
    rank_choices(picker);
    return picker;
}

/* Keys */

static void text_changed(struct tn_overlay *overlay)
{
    const char *typed = tn_buf_str(&overlay->input.text);
    if (overlay->kind == TN_OVERLAY_PICKER) {
        rank_choices(overlay);
    } else if (overlay->searched.table) {
        tn_table_filter(overlay->searched.table, typed);
    } else if (overlay->searched.pager) {
        tn_pager_go(overlay->searched.pager, overlay->search_origin);
        overlay->searched.pager->top = overlay->search_origin;
        tn_pager_find(overlay->searched.pager, typed);
    }
}

/* The overlay leaves first, so that its callback may open another. */
static void finish(struct tn_app *app, bool accepted)
{
    struct tn_overlay *overlay = app->overlays.items[--app->overlays.len];
    const char *text = tn_buf_str(&overlay->input.text);
    if (accepted && overlay->kind == TN_OVERLAY_PICKER) {
        size_t index = overlay->ranked.items[tn_table_selected(&overlay->list)].choice;
        text = index == SIZE_MAX ? text : overlay->choices.list.items[index].value;
    }
    if (!accepted && overlay->kind == TN_OVERLAY_SEARCH) {
        tn_input_release(&overlay->input);
        text_changed(overlay);
    }
    if (accepted && overlay->on_text)
        overlay->on_text(overlay->context, text);
    tn_confirm_fn *answer = accepted ? overlay->on_yes : NULL;
    if (answer)
        answer(overlay->context);
    tn_overlay_free(overlay);
}

static void press_in_text(struct tn_app *app, struct tn_overlay *overlay, uint32_t key)
{
    enum tn_action action = tn_keymap_find(&app->keymap, "text", key);
    if (action == TN_ACTION_COUNT)
        action = tn_keymap_find(&app->keymap, "global", key);
    bool asking = overlay->kind == TN_OVERLAY_CONFIRM;
    if (asking && (key == 'y' || key == 'Y'))
        finish(app, true);
    else if ((asking && (key == 'n' || key == 'N')) || key == TN_PRESS_ENTER ||
             action == TN_ACT_CLOSE || action == TN_ACT_HELP)
        finish(app, false);
    else
        tn_app_act_on_pane(app, (struct tn_pane){.pager = &overlay->body}, action);
}

static long picker_step(const struct tn_overlay *picker, uint32_t key)
{
    if (key == TN_PRESS_DOWN || key == TN_PRESS_TAB || key == TN_CTRL('N'))
        return 1;
    if (key == TN_PRESS_UP || key == TN_PRESS_BACK_TAB || key == TN_CTRL('P'))
        return -1;
    if (key == TN_PRESS_PAGE_DOWN || key == TN_PRESS_PAGE_UP)
        return key == TN_PRESS_PAGE_UP ? -picker->list.body.height : picker->list.body.height;
    return 0;
}

void tn_overlay_press(struct tn_app *app, uint32_t key)
{
    struct tn_overlay *overlay = tn_overlay_top(app);
    bool picking = overlay->kind == TN_OVERLAY_PICKER;
    if (key == TN_PRESS_ESCAPE || key == TN_CTRL('C')) {
        finish(app, false);
    } else if (overlay->kind == TN_OVERLAY_TEXT || overlay->kind == TN_OVERLAY_CONFIRM) {
        press_in_text(app, overlay, key);
    } else if (key == TN_PRESS_ENTER) {
        if (!picking || overlay->ranked.len > 0)
            finish(app, true);
    } else if (picking && picker_step(overlay, key)) {
        tn_table_move(&overlay->list, picker_step(overlay, key));
    } else if (tn_input_press(&overlay->input, key)) {
        text_changed(overlay);
    }
}

void tn_overlay_paste(struct tn_app *app, const char *text)
{
    struct tn_overlay *overlay = tn_overlay_top(app);
    tn_input_insert(&overlay->input, text);
    text_changed(overlay);
}

void tn_overlay_put_keys(const struct tn_app *app, struct tn_styled *bar)
{
    const struct tn_overlay *overlay = tn_overlay_top(app);
    if (overlay->kind == TN_OVERLAY_CONFIRM) {
        tn_put_key_hint(bar, "y", overlay->verb);
        tn_put_key_hint(bar, "n", "cancel");
    } else if (overlay->kind == TN_OVERLAY_TEXT) {
        tn_put_key_hint(bar, "Esc", "close");
        tn_put_key_hint(bar, "↑↓", "scroll");
        tn_put_key_hint(bar, app->keymap.of[TN_ACT_FIND].hint, "find");
        tn_put_key_hint(bar, app->keymap.of[TN_ACT_COPY].hint, "copy");
    } else {
        tn_put_key_hint(bar, "Enter", overlay->kind == TN_OVERLAY_PICKER ? "choose" : "accept");
        tn_put_key_hint(bar, "Esc", "cancel");
        if (overlay->kind == TN_OVERLAY_PICKER)
            tn_put_key_hint(bar, "↑↓", "move");
    }
}

/* Drawing */

static struct tn_rect centred(struct tn_rect area, int width, int height)
{
    /* A sliver of the screen at each side would only be noise. */
    width = width > area.width - LEAST_MARGINS ? area.width : width;
    height = TN_MIN(height, area.height);
    return (struct tn_rect){area.x + (area.width - width) / 2, area.y + (area.height - height) / 3,
                            width, height};
}

static void draw_text(struct tn_overlay *overlay, struct tn_canvas *canvas, struct tn_rect area)
{
    const struct tn_styled *text = &overlay->body.text;
    int width = tn_text_width(overlay->title, strlen(overlay->title)) + 2;
    TN_EACH (const size_t, start, &overlay->body.starts)
        width = TN_MAX(width, tn_text_width(text->text.data + *start,
                                            tn_styled_line_end(text, *start) - *start));
    width = TN_MIN(TN_MAX(width + 4, BOX_WIDTH / 2), TN_MIN(WIDE_BOX_WIDTH, area.width));
    int rows = tn_pager_rows(&overlay->body, width - 4, area.height);
    tn_pager_draw(&overlay->body, canvas, centred(area, width, rows + 2), overlay->title, true);
}

static void draw_picker(struct tn_overlay *picker, struct tn_canvas *canvas, struct tn_rect area)
{
    int rows = (int)TN_MIN(picker->choices.list.len + picker->choices.free_text, PICKER_ROWS);
    int width = area.width >= TN_WIDE_COLUMNS ? WIDE_BOX_WIDTH - 20 : BOX_WIDTH + 4;
    struct tn_rect box = centred(area, width, TN_MAX(rows, 2) + 4);
    struct tn_rect line = tn_rect_inset(tn_draw_frame(canvas, box, picker->title, true), 1, 0);
    line = tn_cut_top(&line, 1);
    tn_cut_left(&line, tn_draw_text(canvas, line, TN_ROLE_ACCENT, "› "));
    tn_input_draw(&picker->input, canvas, line);
    tn_cut_top(&box, 2);
    tn_table_draw(&picker->list, canvas, box, NULL, true);
    if (box.height > 0) {
        tn_draw_char(canvas, box.x, box.y, U'├', TN_ROLE_FOCUS);
        tn_draw_char(canvas, box.x + box.width - 1, box.y, U'┤', TN_ROLE_FOCUS);
    }
}

void tn_overlay_draw(struct tn_overlay *overlay, struct tn_canvas *canvas, struct tn_rect area,
                     struct tn_rect status_line)
{
    canvas->cursor_x = -1;
    if (overlay->kind != TN_OVERLAY_SEARCH)
        tn_draw_fade(canvas, area);
    if (overlay->kind == TN_OVERLAY_PICKER) {
        draw_picker(overlay, canvas, area);
    } else if (overlay->kind == TN_OVERLAY_PROMPT) {
        struct tn_rect box = centred(area, BOX_WIDTH, PROMPT_ROWS + 2);
        tn_input_draw(&overlay->input, canvas,
                      tn_rect_inset(tn_draw_frame(canvas, box, overlay->title, true), 1, 0));
    } else if (overlay->kind == TN_OVERLAY_SEARCH) {
        tn_draw_fill(canvas, status_line, ' ', TN_ROLE_TEXT);
        tn_cut_left(&status_line,
                    tn_draw_text(canvas, status_line, TN_ROLE_ACCENT, " %s ", overlay->title));
        tn_input_draw(&overlay->input, canvas, status_line);
    } else {
        draw_text(overlay, canvas, area);
    }
}
