/* The session screen: which page is shown, and what each is told. */
#include "views/session/view.h"

const struct tn_stage_words tn_stage_words[TN_STAGE_PAGES] = {
    {"understand", "Understand", "Understand"},
    {"requirements", "Requirements", "Require"},
    {"plan", "Plan", "Plan"},
    {"generate", "Generate", "Generate"},
    {"execute", "Execute", "Execute"},
    {"analyze", "Analyze", "Analyze"},
    {"report", "Report", "Report"},
};

static const struct {
    const struct tn_page_ops *ops;
    enum tn_action action;
} page_table[TN_PAGE_COUNT] = {
    [TN_PAGE_UNDERSTAND] = {&tn_document_page, TN_ACT_SHOW_UNDERSTAND},
    [TN_PAGE_REQUIREMENTS] = {&tn_document_page, TN_ACT_SHOW_REQUIREMENTS},
    [TN_PAGE_PLAN] = {&tn_plan_page, TN_ACT_SHOW_PLAN},
    [TN_PAGE_BLOCKS] = {&tn_blocks_page, TN_ACT_SHOW_GENERATE},
    [TN_PAGE_TESTS] = {&tn_tests_page, TN_ACT_SHOW_EXECUTE},
    [TN_PAGE_ANALYSIS] = {&tn_document_page, TN_ACT_SHOW_ANALYZE},
    [TN_PAGE_REPORT] = {&tn_document_page, TN_ACT_SHOW_REPORT},
    [TN_PAGE_SUITE] = {&tn_document_page, TN_ACT_SHOW_SUITE},
    [TN_PAGE_COVERAGE] = {&tn_coverage_page, TN_ACT_SHOW_COVERAGE},
    [TN_PAGE_HISTORY] = {&tn_history_page, TN_ACT_SHOW_HISTORY},
    [TN_PAGE_MODEL] = {&tn_model_page, TN_ACT_SHOW_MODEL},
    [TN_PAGE_CHANGES] = {&tn_changes_page, TN_ACT_SHOW_CHANGES},
    [TN_PAGE_UNITS] = {&tn_units_page, TN_ACT_SHOW_UNITS},
    [TN_PAGE_SAVE] = {&tn_document_page, TN_ACT_SHOW_SUMMARY},
};

const cJSON *tn_view_checkpoint(const struct tn_session_view *view)
{
    const cJSON *checkpoint = tn_json_get(view->snapshot, "checkpoint");
    return view->ours && cJSON_IsObject(checkpoint) ? checkpoint : NULL;
}

const cJSON *tn_view_stage(const struct tn_session_view *view, enum tn_page_id id)
{
    TN_JSON_EACH (stage, tn_json_get(view->snapshot, "stages"))
        if (id < TN_STAGE_PAGES && tn_field_is(stage, "name", tn_stage_words[id].name))
            return stage;
    return NULL;
}

enum tn_page_id tn_view_current_page(const struct tn_session_view *view)
{
    const cJSON *checkpoint = tn_view_checkpoint(view);
    if (tn_field_is(checkpoint, "name", "save"))
        return TN_PAGE_SAVE;
    if (tn_field_is(checkpoint, "name", "changes") ||
        (tn_field_is(view->snapshot, "status", "failed") &&
         tn_json_int(view->snapshot, "failing_kept", 0)))
        return TN_PAGE_CHANGES;
    for (enum tn_page_id id = 0; id < TN_STAGE_PAGES; id++)
        if (tn_field_is(checkpoint ? checkpoint : view->snapshot, "stage", tn_stage_words[id].name))
            return id;
    return view->snapshot ? TN_PAGE_REPORT : TN_PAGE_UNDERSTAND;
}

bool tn_view_shows_checkpoint(const struct tn_session_view *view)
{
    enum tn_page_id current = tn_view_current_page(view), shown = view->page->id;
    return shown == current || (current == TN_PAGE_BLOCKS && shown == TN_PAGE_UNITS) ||
           (current == TN_PAGE_SAVE && shown == TN_PAGE_SUITE);
}

void tn_view_show(struct tn_session_view *view, enum tn_page_id id)
{
    view->page = view->pages[id];
    view->following = id == tn_view_current_page(view);
}

const char *tn_page_excuse(const struct tn_page *page, enum tn_page_id stage)
{
    const cJSON *facts = tn_view_stage(page->view, stage);
    if (!facts || tn_field_is(facts, "state", "running"))
        return "tenon is working on this.";
    if (tn_field_is(facts, "state", "pending"))
        return "The run has not come this far yet.";
    return tn_screen_loading(page->screen) ? "" : "There is nothing here.";
}

void tn_view_send_take(struct tn_session_view *view, const char *command, cJSON *args,
                       tn_reply_fn *on_reply, void *context)
{
    args = args ? args : cJSON_CreateObject();
    tn_json_set_str(args, "session", tn_json_str(view->snapshot, "session", NULL));
    tn_screen_send_take(view->screen, command, args, on_reply, context);
}

static void on_text(void *slot, struct tn_engine_reply *reply)
{
    tn_set_string(slot, tn_json_str(reply->result, "text", NULL));
}

void tn_page_load_text(struct tn_page *page, enum tn_page_id stage, char **slot)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "stage", tn_stage_words[stage].name);
    tn_view_send_take(page->view, "session.artifact", args, on_text, (void *)slot);
}

static bool differs(const cJSON *a, const cJSON *b, const char *key)
{
    const cJSON *left = tn_json_get(a, key);
    const cJSON *right = tn_json_get(b, key);
    return (left || right) && !cJSON_Compare(left, right, true);
}

static void take_snapshot(struct tn_session_view *view, const cJSON *snapshot)
{
    const cJSON *before = view->snapshot;
    if (!before || differs(before, snapshot, "revision") || differs(before, snapshot, "stage") ||
        differs(before, snapshot, "checkpoint") || differs(before, snapshot, "status"))
        view->generation++;
    if (differs(tn_json_get(before, "checkpoint"), tn_json_get(snapshot, "checkpoint"), "name"))
        view->checkpoint_ready = false;
    cJSON_Delete(view->snapshot);
    view->snapshot = cJSON_Duplicate(snapshot, true);
    view->snapshot_time = tn_screen_now(view->screen);
}

static void on_snapshot(void *context, struct tn_engine_reply *reply)
{
    struct tn_session_view *view = context;
    if (!reply->ok) {
        tn_screen_close(view->screen);
        return;
    }
    view->ours = tn_json_bool(reply->result, "live", false) && tn_screen_job(view->screen);
    take_snapshot(view, reply->result);
}

static void *session_open(struct tn_screen *screen, const cJSON *args)
{
    struct tn_session_view *view = TN_NEW(struct tn_session_view);
    view->screen = screen;
    view->following = true;
    view->started_job = tn_json_get(args, "job") != NULL;
    view->wanted = tn_strdup(tn_json_str(args, "target", ""));
    for (enum tn_page_id id = 0; id < TN_PAGE_COUNT; id++) {
        view->pages[id] = tn_alloc(1, page_table[id].ops->size);
        *view->pages[id] = (struct tn_page){page_table[id].ops, view, screen, id};
        page_table[id].ops->init(view->pages[id]);
    }
    view->page = view->pages[TN_PAGE_UNDERSTAND];
    if (!view->started_job)
        tn_screen_send_take(screen, "session.get", cJSON_Duplicate(args, true), on_snapshot, view);
    return view;
}

static void session_close(void *self)
{
    struct tn_session_view *view = self;
    for (enum tn_page_id id = 0; id < TN_PAGE_COUNT; id++) {
        view->pages[id]->ops->release(view->pages[id]);
        free(view->pages[id]);
    }
    tn_view_release_steering(view);
    cJSON_Delete(view->snapshot);
    free(view->wanted);
    free(view);
}

/* While it is the model's turn, its text streams in below the page. */
static bool shows_model_below(const struct tn_session_view *view)
{
    return view->ours && view->following && tn_field_is(view->snapshot, "turn", "model");
}

static size_t session_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct tn_session_view *view = self;
    size_t count = view->page->ops->panes(view->page, panes);
    if (shows_model_below(view))
        count += tn_model_page.panes(view->pages[TN_PAGE_MODEL], panes + count);
    return count;
}

static void session_sync(void *self)
{
    struct tn_session_view *view = self;
    if (view->following)
        view->page = view->pages[tn_view_current_page(view)];
    struct tn_page *page = view->page;
    if (page->generation != view->generation && page->ops->load)
        page->ops->load(page);
    page->generation = view->generation;
    if (page->ops->sync)
        page->ops->sync(page);
    if (tn_view_checkpoint(view) && !view->checkpoint_ready && !tn_screen_loading(view->screen)) {
        view->checkpoint_ready = true;
        if (tn_view_shows_checkpoint(view))
            tn_screen_drop_typeahead(view->screen);
    }
}

static void session_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct tn_session_view *view = self;
    tn_view_draw_stages(view, canvas, &area);
    tn_view_draw_gauges(view, canvas, &area);
    if (shows_model_below(view))
        tn_model_page.draw(view->pages[TN_PAGE_MODEL], canvas,
                           tn_cut_bottom(&area, area.height * 3 / 5));
    view->page->ops->draw(view->page, canvas, area);
}

static bool is_reading(enum tn_action action)
{
    return action == TN_ACT_UP || action == TN_ACT_HALF_UP || action == TN_ACT_PAGE_UP ||
           action == TN_ACT_TOP || action == TN_ACT_FIND || action == TN_ACT_FILTER ||
           action == TN_ACT_EXPLAIN_TEST;
}

static bool session_act(void *self, enum tn_action action)
{
    struct tn_session_view *view = self;
    /* Whoever reads while the run goes on must not have the page taken away. */
    if (is_reading(action) && view->ours && tn_field_is(view->snapshot, "turn", "tenon"))
        view->following = false;
    if (view->page->ops->act && view->page->ops->act(view->page, action))
        return true;
    for (enum tn_page_id id = 0; id < TN_PAGE_COUNT; id++)
        if (page_table[id].action == action) {
            tn_view_show(view, id);
            return true;
        }
    if (action == TN_ACT_ESCAPE && tn_screen_back_out(view->screen))
        return true;
    bool aside = view->page->id >= TN_STAGE_PAGES && !view->following;
    if (action == TN_ACT_SHOW_CURRENT || (action == TN_ACT_ESCAPE && !view->following) ||
        (action == TN_ACT_CLOSE && aside)) {
        view->following = true;
        return true;
    }
    return tn_view_steer(view, action);
}

static const char *session_why_not(void *self, enum tn_action action)
{
    const struct tn_session_view *view = self;
    const struct tn_page_ops *ops = view->page->ops;
    if (action == TN_ACT_SHOW_CURRENT && (view->following || !view->ours))
        return view->ours ? "This is the present stage." : "This session is not running.";
    if (action == page_table[view->page->id].action && view->page->id >= TN_STAGE_PAGES)
        return "You are looking at it.";
    if (action == TN_ACT_SHOW_CHANGES && !tn_json_first(tn_json_get(view->snapshot, "changes")))
        return "No earlier test has failed.";
    if (action == TN_ACT_EDIT && !ops->can_edit)
        return "This cannot be edited. The requirements, the plan and each block can.";
    const char *reason = ops->why_not ? ops->why_not(view->page, action) : NULL;
    return reason ? reason : tn_view_why_not_steer(view, action);
}

static void on_session_event(struct tn_session_view *view, const cJSON *event)
{
    const char *id = tn_json_str(view->snapshot, "session", NULL);
    if (id ? !tn_field_is(event, "session", id) : !view->started_job)
        return;
    view->ours = tn_json_bool(event, "live", false);
    take_snapshot(view, event);
}

static void on_run_ended(struct tn_session_view *view)
{
    view->ours = false;
    if (view->snapshot)
        tn_view_send_take(view, "session.get", NULL, on_snapshot, view);
    else if (view->started_job)
        tn_screen_close(view->screen);
}

static void session_event(void *self, const char *type, const cJSON *event)
{
    struct tn_session_view *view = self;
    if (tn_equal(type, "session"))
        on_session_event(view, event);
    else if (tn_equal(type, "reply") &&
             (tn_field_is(event, "command", "run") || tn_field_is(event, "command", "resume")))
        on_run_ended(view);
    /* These events name no session, so they are this one's unless another is running. */
    if (view->ours || !tn_screen_job(view->screen))
        for (enum tn_page_id id = 0; id < TN_PAGE_COUNT; id++)
            if (view->pages[id]->ops->event)
                view->pages[id]->ops->event(view->pages[id], type, event);
}

static bool session_work(void *self)
{
    struct tn_page *page = ((struct tn_session_view *)self)->page;
    return page->ops->work && page->ops->work(page);
}

static bool session_click(void *self, int x, int y)
{
    struct tn_session_view *view = self;
    for (enum tn_page_id id = 0; id < TN_STAGE_PAGES; id++)
        if (tn_rect_has(view->tabs[id], x, y)) {
            tn_view_show(view, id);
            return true;
        }
    return false;
}

const struct tn_screen_ops tn_session_screen = {
    .name = "session",
    .open = session_open,
    .close = session_close,
    .panes = session_panes,
    .sync = session_sync,
    .draw = session_draw,
    .title = tn_view_title,
    .status = tn_view_status,
    .work = session_work,
    .act = session_act,
    .why_not = session_why_not,
    .event = session_event,
    .click = session_click,
};
