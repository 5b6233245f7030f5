/* What is on screen whatever the page: whose turn it is, the stages, and the coverage. */
#include "views/session/view.h"

#include "base/clock.h"
#include "base/path.h"
#include "widgets/chart.h"

#include <stdio.h>

enum { STAGE_PANE_ROWS = 5, TALL_ROWS = 28, MOST_BAR_WIDTH = 28, FRAME_TITLE_MARGINS = 4 };

static const char *const measures[] = {"lines", "branches", "mutants"};

/* The seconds that have passed since the snapshot, if they count. */
static double seconds_since(const struct tn_session_view *view)
{
    bool running = view->ours && !tn_field_is(view->snapshot, "turn", "developer") &&
                   !tn_screen_paused(view->screen);
    return running ? tn_screen_now(view->screen) - view->snapshot_time : 0;
}

static void put_duration(struct tn_styled *out, tn_style style, double seconds)
{
    struct tn_buf text = {0};
    tn_put_duration(&text, seconds);
    tn_styled_puts(out, style, text.data);
    tn_buf_release(&text);
}

static void put_turn(const struct tn_session_view *view, struct tn_styled *out)
{
    if (tn_screen_paused(view->screen) && view->ours)
        tn_styled_puts(out, TN_ROLE_TURN, " PAUSED ");
    else if (tn_view_checkpoint(view) && view->checkpoint_ready)
        tn_styled_puts(out, TN_ROLE_TURN, " YOUR TURN ");
    else if (view->ours && tn_field_is(view->snapshot, "turn", "model"))
        tn_styled_puts(out, TN_ROLE_ACCENT, "● model's turn ");
    else if (view->ours || !view->snapshot)
        tn_styled_puts(out, TN_ROLE_ACCENT, "● working ");
    else {
        tn_put_state(out, tn_json_str(view->snapshot, "status", NULL));
        tn_styled_puts(out, TN_ROLE_TEXT, " ");
    }
}

void tn_view_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    const struct tn_session_view *view = self;
    const cJSON *snapshot = view->snapshot;
    const char *containment = tn_json_str(snapshot, "containment", NULL);
    const char *model = tn_json_str(snapshot, "model", NULL);

    if (tn_screen_area(view->screen).width >= TN_WIDE_COLUMNS && snapshot) {
        tn_styled_printf(right, TN_ROLE_DIM, "%s  ", tn_json_str(snapshot, "generator", ""));
        if (model)
            tn_styled_printf(right, TN_ROLE_DIM, "%s  %.0f tokens  ", model,
                             tn_json_double(snapshot, "tokens", 0));
        if (tn_json_double(snapshot, "cost", 0) > 0)
            tn_styled_printf(right, TN_ROLE_DIM, "$%.2f  ", tn_json_double(snapshot, "cost", 0));
    }
    if (view->ours && tn_field_is(snapshot, "mode", "full-auto"))
        tn_styled_puts(right, TN_ROLE_WARNING, "auto  ");
    if (tn_equal(containment, "none"))
        tn_styled_puts(right, TN_ROLE_BAD, "NO SANDBOX  ");
    else if (!tn_is_empty(containment))
        tn_styled_printf(right, TN_ROLE_DIM, "%s  ", containment);
    if (tn_json_int(snapshot, "epoch", 0) > 0)
        tn_styled_printf(right, TN_ROLE_TEXT, "epoch %d/%d  ",
                         (int)tn_json_int(snapshot, "epoch", 0),
                         (int)tn_json_int(snapshot, "max_epochs", 0));
    if (snapshot) {
        put_duration(right, TN_ROLE_TEXT,
                     tn_json_double(snapshot, "seconds", 0) + seconds_since(view));
        tn_styled_puts(right, TN_ROLE_TEXT, "  ");
    }
    put_turn(view, right);
    tn_styled_tail(left, TN_ROLE_STRONG, tn_json_str(snapshot, "target", view->wanted),
                   tn_screen_area(view->screen).width - TN_TITLE_MARGINS - tn_styled_width(right));
}

static void put_ending(const struct tn_session_view *view, struct tn_styled *out)
{
    const char *root = tn_config_project_root(tn_screen_config(view->screen));
    const char *suite = tn_json_str(view->snapshot, "test_file", NULL);
    size_t failing = (size_t)tn_json_int(view->snapshot, "failing_kept", 0);
    if (tn_json_bool(view->snapshot, "live", false))
        tn_styled_puts(out, TN_ROLE_TEXT, "Another tenon is running this session.");
    else if (tn_field_is(view->snapshot, "status", "interrupted"))
        tn_styled_printf(out, TN_ROLE_WARNING, "This run was stopped. %s carries on with it.",
                         tn_screen_key(view->screen, TN_ACT_RESUME));
    else if (failing)
        tn_styled_printf(out, TN_ROLE_BAD, "Finished. %zu test%s kept.", failing,
                         failing == 1 ? " now fails, and is" : "s now fail, and are");
    else if (tn_field_is(view->snapshot, "status", "failed") || tn_is_empty(suite))
        tn_styled_puts(out, TN_ROLE_WARNING, "Finished, and no suite was saved.");
    else
        tn_styled_printf(out, TN_ROLE_GOOD, "Finished. The suite is %s",
                         tn_path_relative(suite, root));
}

void tn_view_status(void *self, struct tn_styled *out)
{
    const struct tn_session_view *view = self;
    const cJSON *checkpoint = tn_view_checkpoint(view);
    if (checkpoint && !tn_view_shows_checkpoint(view))
        tn_styled_printf(out, TN_ROLE_WARNING, "◆ A checkpoint is waiting: %s shows it.",
                         tn_screen_key(view->screen, TN_ACT_SHOW_CURRENT));
    else if (checkpoint)
        tn_styled_printf(out, TN_ROLE_WARNING, "◆ %s", tn_json_str(checkpoint, "prompt", ""));
    else if (view->snapshot && !view->ours)
        put_ending(view, out);
    if (checkpoint && view->following && view->page->id == TN_PAGE_CHANGES)
        tn_styled_printf(out, TN_ROLE_DIM, "  %s: a bug; %s: intended; %s: the rest are bugs",
                         tn_screen_key(view->screen, TN_ACT_CHANGE_IS_BUG),
                         tn_screen_key(view->screen, TN_ACT_CHANGE_IS_INTENDED),
                         tn_screen_key(view->screen, TN_ACT_APPROVE));
    if (checkpoint && view->following && view->page->id == TN_PAGE_BLOCKS)
        tn_styled_printf(out, TN_ROLE_DIM, "  %s: test by test; %s: edit; %s: reject all",
                         tn_screen_key(view->screen, TN_ACT_OPEN_BLOCK),
                         tn_screen_key(view->screen, TN_ACT_EDIT),
                         tn_screen_key(view->screen, TN_ACT_REJECT));
    if (view->page->id == TN_PAGE_UNITS)
        tn_styled_printf(out, TN_ROLE_DIM, "%s%s: edit; %s: other inputs; %s: blocks",
                         out->text.len ? "  " : "", tn_screen_key(view->screen, TN_ACT_EDIT),
                         tn_screen_key(view->screen, TN_ACT_RETRY_TEST),
                         tn_screen_key(view->screen, TN_ACT_ESCAPE));
}

static const char *stage_state(const struct tn_session_view *view, enum tn_page_id id)
{
    return tn_json_str(tn_view_stage(view, id), "state", "pending");
}

static void draw_strip(struct tn_session_view *view, struct tn_canvas *canvas, struct tn_rect row)
{
    enum { NAMED_STRIP_WIDTH = 77 };
    bool named = row.width >= NAMED_STRIP_WIDTH;
    struct tn_styled tab = {0};
    for (enum tn_page_id id = 0; id < TN_STAGE_PAGES; id++) {
        bool pending = tn_equal(stage_state(view, id), "pending");
        tn_styled_clear(&tab);
        tn_styled_printf(&tab, TN_ROLE_KEY, " %s",
                         tn_screen_key(view->screen, TN_ACT_SHOW_UNDERSTAND + id));
        tn_put_state_mark(&tab, stage_state(view, id));
        if (named || id == view->page->id)
            tn_styled_puts(&tab, pending ? TN_ROLE_DIM : TN_ROLE_TEXT, tn_stage_words[id].brief);
        tn_styled_puts(&tab, TN_ROLE_TEXT, " ");
        view->tabs[id] = tn_cut_left(&row, tn_styled_width(&tab));
        tn_draw_styled(canvas, view->tabs[id], &tab);
        if (id == view->page->id)
            tn_draw_layer(canvas, view->tabs[id], TN_ROLE_SELECTION);
    }
    tn_styled_release(&tab);
}

/* Draws as many whole words as fit, and gives the rest. A word that fits no row is cut short. */
static const char *draw_words(struct tn_canvas *canvas, struct tn_rect row, const char *text,
                              bool is_last)
{
    struct tn_styled line = {0};
    size_t len = 0;
    bool fits = true;
    while (fits && text[len]) {
        size_t end = len + 1 + strcspn(text + len + 1, " ");
        tn_styled_clear(&line);
        tn_styled_add(&line, TN_ROLE_TEXT, text, end);
        fits = !len || tn_styled_width(&line) + (is_last && text[end]) <= row.width;
        len = fits ? end : len;
    }
    /* A number without its noun would mislead. */
    const char *comma = is_last && text[len] ? memrchr(text, ',', len) : NULL;
    len = comma ? (size_t)(comma - text) : len;
    tn_draw_text(canvas, row, TN_ROLE_TEXT, "%.*s%s", (int)len, text,
                 is_last && text[len] ? "…" : "");
    tn_styled_release(&line);
    return tn_skip_space(text + len);
}

static void draw_stage_pane(const struct tn_session_view *view, struct tn_canvas *canvas,
                            enum tn_page_id id)
{
    const cJSON *stage = tn_view_stage(view, id);
    const char *state = stage_state(view, id);
    const char *key = tn_screen_key(view->screen, TN_ACT_SHOW_UNDERSTAND + id);
    const char *name = tn_stage_words[id].title;
    bool fits = (int)(strlen(key) + 1 + strlen(name)) + FRAME_TITLE_MARGINS <= view->tabs[id].width;
    char *title = tn_format("%s %s", key, fits ? name : tn_stage_words[id].brief);
    struct tn_rect inside = tn_draw_frame(canvas, view->tabs[id], title, id == view->page->id);
    inside = tn_rect_inset(inside, 1, 0);
    struct tn_rect row = tn_cut_top(&inside, 1);
    struct tn_styled text = {0};
    tn_put_state(&text, state);
    int room = row.width - tn_draw_styled(canvas, row, &text);
    tn_styled_clear(&text);
    if (!tn_equal(state, "pending")) {
        double seconds = tn_json_double(stage, "seconds", 0) +
                         (tn_equal(state, "running") ? seconds_since(view) : 0);
        if (seconds < 10 && !tn_equal(state, "running"))
            tn_styled_printf(&text, TN_ROLE_DIM, "%.1fs", seconds);
        else
            put_duration(&text, TN_ROLE_DIM, seconds);
        if (tn_styled_width(&text) < room)
            tn_draw_right(canvas, row, &text);
        tn_styled_clear(&text);
    }
    const char *summary = tn_json_str(stage, "summary", "");
    while (*summary && inside.height > 0) {
        row = tn_cut_top(&inside, 1);
        summary = draw_words(canvas, row, summary, inside.height == 0);
    }
    tn_styled_release(&text);
    free(title);
}

void tn_view_draw_stages(struct tn_session_view *view, struct tn_canvas *canvas,
                         struct tn_rect *area)
{
    if (area->width < TN_WIDE_COLUMNS || area->height < TALL_ROWS) {
        draw_strip(view, canvas, tn_cut_top(area, 1));
        return;
    }
    struct tn_rect band = tn_cut_top(area, STAGE_PANE_ROWS);
    for (enum tn_page_id id = 0; id < TN_STAGE_PAGES; id++) {
        view->tabs[id] = tn_cut_left(&band, band.width / (int)(TN_STAGE_PAGES - id));
        draw_stage_pane(view, canvas, id);
    }
}

static double percent_at(const cJSON *point, const char *measure)
{
    const cJSON *ratio = tn_json_get(point, measure);
    return 100 * tn_ratio_part(ratio) / tn_ratio_total(ratio); /* NaN when not measured */
}

static void put_sparkline(struct tn_styled *out, const cJSON *trend)
{
    enum { MOST_POINTS = 8 };
    int skipped = cJSON_GetArraySize(trend) - MOST_POINTS;
    TN_JSON_EACH (point, trend) {
        double part = percent_at(point, "lines") / 100;
        if (skipped-- <= 0)
            tn_styled_sparkline(out, &part, 1, TN_ROLE_ACCENT);
    }
}

void tn_view_draw_gauges(const struct tn_session_view *view, struct tn_canvas *canvas,
                         struct tn_rect *area)
{
    struct tn_rect row = tn_rect_inset(tn_cut_bottom(area, 1), 1, 0);
    const cJSON *trend = tn_json_get(view->snapshot, "trend");
    struct tn_styled text = {0};
    if (cJSON_GetArraySize(trend) > 1) {
        put_sparkline(&text, trend);
        tn_styled_puts(&text, TN_ROLE_TEXT, " ");
    }
    tn_put_test_counts(&text, view->snapshot);
    tn_cut_right(&row, tn_draw_right(canvas, row, &text));
    tn_styled_clear(&text);
    const cJSON *mutants = tn_json_get(view->snapshot, "mutants");
    long long untried = tn_json_int(mutants, "untried", 0);
    static const char *const calls[] = {"calls"}; /* between modules, in a run with --integration */
    const char *const *shown = tn_json_get(view->snapshot, calls[0]) ? calls : measures;
    int count = shown == calls ? 1 : tn_ratio_total(mutants) > 0 || untried ? 3 : 2;
    int remark = untried ? snprintf(NULL, 0, " %lld untried", untried) : 0;
    int room = row.width - remark;
    for (int i = 0; i < count; i++)
        room -= (int)strlen(shown[i]) + 3;
    for (int i = 0; i < count; i++) {
        tn_styled_printf(&text, TN_ROLE_DIM, "%s%s ", i ? "  " : "", shown[i]);
        tn_put_ratio_bar(&text, tn_json_get(view->snapshot, shown[i]),
                         TN_MIN(room / count, MOST_BAR_WIDTH) + (i == 2 ? remark : 0));
    }
    tn_draw_styled(canvas, row, &text);
    tn_styled_release(&text);
}

void tn_view_draw_trend(const struct tn_session_view *view, struct tn_canvas *canvas,
                        struct tn_rect frame)
{
    static const uint32_t glyphs[] = {U'●', U'○', U'×'};
    static const enum tn_role roles[] = {TN_ROLE_GOOD, TN_ROLE_ACCENT, TN_ROLE_WARNING};
    const cJSON *trend = tn_json_get(view->snapshot, "trend");
    size_t count = (size_t)cJSON_GetArraySize(trend);
    struct tn_rect inside = tn_draw_frame(canvas, frame, "Coverage by epoch", false);
    if (count == 0)
        tn_draw_placeholder(canvas, inside, "No tests have run yet.");
    double *values = tn_alloc(count * (TN_COUNT(measures) + 1), sizeof *values);
    struct tn_series series[TN_COUNT(measures)];
    for (size_t i = 0; i < TN_COUNT(measures); i++) {
        double *percents = values + (i + 1) * count;
        size_t at = 0;
        TN_JSON_EACH (point, trend) {
            values[at] = tn_json_double(point, "epoch", 0);
            percents[at++] = percent_at(point, measures[i]);
        }
        series[i] =
            (struct tn_series){measures[i], values, percents, count, glyphs[i], roles[i], true};
    }
    tn_draw_plot(canvas, tn_rect_inset(inside, 1, 0),
                 &(struct tn_plot){series, TN_COUNT(series), "epoch", "%", .y_max = 100});
    free(values);
}
