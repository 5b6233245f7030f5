/* What the developer does to a session: approve, reject, edit, go back, and set its options. */
#include "views/session/view.h"

#include "base/path.h"

enum { MOST_STALE_SHOWN = 10 };

static void resume(struct tn_session_view *view)
{
    tn_view_send_take(view, "resume", NULL, NULL, NULL);
}

void tn_view_resume_if_due(void *view, struct tn_engine_reply *reply)
{
    if (reply->ok && tn_json_bool(reply->result, "resume", false))
        resume(view);
}

void tn_view_change_take(struct tn_session_view *view, const char *command, cJSON *args)
{
    tn_view_send_take(view, command, args, tn_view_resume_if_due, view);
}

cJSON *tn_page_subject(const struct tn_page *page, const char *key, const char *value)
{
    cJSON *subject = cJSON_CreateObject();
    tn_json_set_str(subject, key, value);
    tn_json_set_int(subject, "revision", page->revision);
    return subject;
}

static void hold_take(struct tn_session_view *view, cJSON *args)
{
    cJSON_Delete(view->pending);
    view->pending = args;
}

static void send_pending(struct tn_session_view *view, const char *command)
{
    view->following = true;
    tn_view_change_take(view, command, view->pending);
    view->pending = NULL;
}

/* Approving and rejecting */

static cJSON *whole_checkpoint(const struct tn_session_view *view)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_copy(args, "revision", tn_json_get(tn_view_checkpoint(view), "revision"));
    return args;
}

static void reject_with_note(void *context, const char *note)
{
    struct tn_session_view *view = context;
    tn_json_set_str(view->pending, "note", note);
    send_pending(view, "session.reject");
}

void tn_view_reject_take(struct tn_session_view *view, const char *what, cJSON *subject)
{
    char *title = tn_format("Reject %s. What should change?", what);
    hold_take(view, subject);
    tn_screen_prompt(view->screen, title, NULL, reject_with_note, view);
    free(title);
}

static void answer_checkpoint(struct tn_session_view *view, bool approved)
{
    const char *name = tn_json_str(tn_view_checkpoint(view), "name", "");
    bool seen = tn_view_shows_checkpoint(view);
    view->following = true;
    if (!seen) {
        tn_screen_say(view->screen, TN_ROLE_WARNING, "This is what the checkpoint asks about.");
    } else if (approved) {
        view->checkpoint_ready = false;
        tn_view_change_take(view, "session.approve", whole_checkpoint(view));
    } else {
        char *what = tn_format(tn_equal(name, "blocks") ? "all proposed %s" : "the %s",
                               tn_equal(name, "save") ? "suite" : name);
        tn_view_reject_take(view, what, whole_checkpoint(view));
        free(what);
    }
}

/* Editing */

static void forget_draft(struct tn_draft *draft)
{
    cJSON_Delete(draft->subject);
    free(draft->file_name);
    free(draft->text);
    *draft = (struct tn_draft){0};
}

static void submit_draft(void *context, const char *text);

static void edit_draft(void *context)
{
    struct tn_session_view *view = context;
    const struct tn_draft *draft = &view->draft;
    tn_screen_edit(view->screen, draft->file_name, draft->text, draft->line, submit_draft, view);
}

static void on_draft_judged(void *context, struct tn_engine_reply *reply)
{
    struct tn_session_view *view = context;
    struct tn_draft *draft = &view->draft;
    if (reply->ok) {
        tn_view_resume_if_due(view, reply);
        return;
    }
    reply->handled = true;
    tn_set_string(&draft->text, tn_json_str(reply->args, "text", ""));
    draft->line = (int)tn_json_int(reply->result, "line", 0);
    if (tn_json_bool(reply->result, "stale", false))
        tn_json_set_copy(draft->subject, "revision", tn_json_get(view->snapshot, "revision"));
    char *path = tn_screen_keep(view->screen, draft->file_name, draft->text);
    const char *root = tn_config_project_root(tn_screen_config(view->screen));
    struct tn_styled body = {0};
    tn_styled_printf(&body, TN_ROLE_BAD, "%s\n", reply->err.text);
    tn_styled_printf(&body, TN_ROLE_TEXT, "%s%s", reply->err.hint, *reply->err.hint ? "\n" : "");
    struct tn_span line;
    const char *cursor = draft->text;
    for (int number = 1; number <= draft->line && tn_next_line(&cursor, &line); number++)
        if (number == draft->line) {
            tn_styled_printf(&body, TN_ROLE_DIM, "\nline %d: ", number);
            tn_styled_printf(&body, TN_ROLE_CODE, "%.*s\n", TN_SPAN(line));
        }
    if (path)
        tn_styled_printf(&body, TN_ROLE_TEXT, "\nYour text is kept in %s",
                         tn_path_relative(path, root));
    tn_screen_confirm(view->screen, "The edit was not taken", &body, "edit it again", edit_draft,
                      view);
    tn_styled_release(&body);
    free(path);
}

static void submit_draft(void *context, const char *text)
{
    struct tn_session_view *view = context;
    cJSON *args = cJSON_Duplicate(view->draft.subject, true);
    tn_json_set_str(args, "text", text);
    tn_view_send_take(view, "session.edit", args, on_draft_judged, view);
}

void tn_view_edit_take(struct tn_session_view *view, cJSON *subject, const char *file_name,
                       const char *text, int line)
{
    forget_draft(&view->draft);
    view->draft = (struct tn_draft){subject, tn_strdup(file_name), tn_strdup(text), line};
    edit_draft(view);
}

void tn_view_replace_take(struct tn_session_view *view, cJSON *subject, const char *file_name,
                          const char *text)
{
    forget_draft(&view->draft);
    view->draft = (struct tn_draft){subject, tn_strdup(file_name)};
    submit_draft(view, text);
}

void tn_view_release_steering(struct tn_session_view *view)
{
    forget_draft(&view->draft);
    hold_take(view, NULL);
}

/* Going back */

static void go_back(void *view)
{
    send_pending(view, "session.back");
}

static void put_preview(const struct tn_session_view *view, const cJSON *preview,
                        struct tn_styled *body)
{
    int count = cJSON_GetArraySize(tn_json_get(preview, "stale"));
    const cJSON *lost = tn_json_get(preview, "lost");
    int shown = 0;
    if (tn_json_first(lost)) {
        char *reasons = tn_join_strings(lost);
        tn_styled_printf(body, TN_ROLE_WARNING, "Of yours, this would be undone: %s.\n\n", reasons);
        free(reasons);
    }
    tn_styled_printf(body, TN_ROLE_TEXT, "%d step%s would be superseded%s\n", count,
                     tn_plural((size_t)count), count ? ":" : ".");
    TN_JSON_EACH (entry, tn_json_get(preview, "stale")) {
        if (shown++ == MOST_STALE_SHOWN) {
            tn_styled_printf(body, TN_ROLE_DIM, "     … and %d more\n", count - MOST_STALE_SHOWN);
            break;
        }
        tn_styled_printf(body, TN_ROLE_DIM, "%4d %-13s", (int)tn_json_int(entry, "revision", 0),
                         tn_json_str(entry, "stage", ""));
        tn_styled_printf(body, TN_ROLE_TEXT, "%s\n", tn_json_str(entry, "reason", ""));
    }
    char *artifacts = tn_join_strings(tn_json_get(preview, "artifacts"));
    tn_styled_puts(body, TN_ROLE_TEXT, "\n");
    if (*artifacts)
        tn_styled_field(body, "Would change:", 0, TN_ROLE_TEXT, artifacts);
    tn_styled_printf(body, TN_ROLE_TEXT, "Nothing is deleted: %s returns to where you are now.",
                     tn_screen_key(view->screen, TN_ACT_FORWARD));
    free(artifacts);
}

static void on_preview(void *context, struct tn_engine_reply *reply)
{
    struct tn_session_view *view = context;
    if (!reply->ok)
        return;
    struct tn_styled body = {0};
    put_preview(view, reply->result, &body);
    int64_t revision = tn_json_int(reply->args, "revision", -1);
    char *title = revision >= 0
                      ? tn_format("Go to revision %d?", (int)revision)
                      : tn_format("Go back to %s?", tn_json_str(reply->result, "stage", ""));
    hold_take(view, cJSON_Duplicate(reply->args, true));
    tn_screen_confirm(view->screen, title, &body, "go back", go_back, view);
    tn_styled_release(&body);
    free(title);
}

void tn_view_go_back_take(struct tn_session_view *view, cJSON *destination)
{
    tn_view_send_take(view, "session.preview", destination, on_preview, view);
}

static void on_destination(void *view, const char *json)
{
    tn_view_go_back_take(view, cJSON_Parse(json));
}

static void offer_stage(struct tn_choices *choices, enum tn_page_id id, int epoch,
                        const char *detail)
{
    const char *name = tn_stage_words[id].name;
    char *value = epoch ? tn_format("{\"stage\": \"%s\", \"epoch\": %d}", name, epoch)
                        : tn_format("{\"stage\": \"%s\"}", name);
    char *label = epoch ? tn_format("epoch %d", epoch) : tn_format("%d %s", id + 1, name);
    tn_choices_add(choices, value, label, detail);
    free(label);
    free(value);
}

static void pick_destination(struct tn_session_view *view)
{
    struct tn_choices choices = {0};
    tn_choices_add(&choices, "{}", "one step", "to the checkpoint before");
    for (enum tn_page_id id = 0; id < TN_STAGE_PAGES; id++) {
        const cJSON *stage = tn_view_stage(view, id);
        if (stage && !tn_field_is(stage, "state", "pending"))
            offer_stage(&choices, id, 0, tn_json_str(stage, "summary", NULL));
    }
    for (int epoch = 1; epoch < tn_json_int(view->snapshot, "epoch", 0); epoch++)
        offer_stage(&choices, TN_PAGE_BLOCKS, epoch, "generate its blocks again");
    tn_screen_pick_take(view->screen, "Go back to", &choices, on_destination, view);
}

/* Options */

static void send_note(void *context, const char *text)
{
    struct tn_session_view *view = context;
    if (*tn_skip_space(text) == '\0')
        return;
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "text", text);
    tn_view_change_take(view, "session.note", args);
    tn_screen_say(view->screen, TN_ROLE_TEXT, "The model will see it on its next turn.");
}

static void switch_mode(struct tn_session_view *view)
{
    bool supervised = tn_field_is(view->snapshot, "mode", "full-auto");
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "mode", supervised ? "interactive" : "full-auto");
    tn_view_change_take(view, "session.options", args);
    view->following = true;
    tn_screen_say(view->screen, TN_ROLE_TEXT, "%s",
                  supervised ? "Supervised: the run stops at its checkpoints."
                             : "Full-auto: the run no longer stops.");
}

static void toggle_stop(void *context, const char *name)
{
    struct tn_session_view *view = context;
    struct tn_strvec stops = {0};
    tn_json_strings(tn_json_get(view->snapshot, "stops"), &stops);
    bool added = tn_strvec_push_unique(&stops, name);
    cJSON *args = cJSON_CreateObject();
    cJSON *list = tn_json_set_array(args, "stops");
    for (size_t i = 0; i < stops.len; i++)
        if (added || !tn_equal(stops.items[i], name))
            tn_json_push_str(list, stops.items[i]);
    tn_view_change_take(view, "session.options", args);
    tn_screen_say(view->screen, TN_ROLE_TEXT, "The run %s at '%s'.",
                  added ? "now stops" : "no longer stops", name);
    tn_strvec_release(&stops);
}

static void pick_stop(struct tn_session_view *view)
{
    static const char *const checkpoints[][2] = {{"requirements", "after the requirements"},
                                                 {"plan", "after the plan"},
                                                 {"blocks", "on proposed blocks"},
                                                 {"save", "before the suite is saved"}};
    struct tn_strvec stops = {0};
    struct tn_choices choices = {0};
    tn_json_strings(tn_json_get(view->snapshot, "stops"), &stops);
    for (size_t i = 0; i < TN_COUNT(checkpoints); i++) {
        const char *name = checkpoints[i][0];
        char *label = tn_format("[%c] %s", tn_strvec_has(&stops, name) ? 'x' : ' ', name);
        tn_choices_add(&choices, name, label, checkpoints[i][1]);
        free(label);
    }
    tn_screen_pick_take(view->screen, "Turn a checkpoint on or off", &choices, toggle_stop, view);
    tn_strvec_release(&stops);
}

bool tn_view_steer(struct tn_session_view *view, enum tn_action action)
{
    if (action == TN_ACT_RESUME || action == TN_ACT_FORWARD)
        view->following = true;
    if (action == TN_ACT_APPROVE || action == TN_ACT_REJECT)
        answer_checkpoint(view, action == TN_ACT_APPROVE);
    else if (action == TN_ACT_BACK)
        pick_destination(view);
    else if (action == TN_ACT_UNDO)
        tn_view_change_take(view, "session.undo", NULL);
    else if (action == TN_ACT_FORWARD)
        tn_view_change_take(view, "session.forward", NULL);
    else if (action == TN_ACT_RESUME)
        resume(view);
    else if (action == TN_ACT_NOTE)
        tn_screen_prompt(view->screen, "A note for the model", NULL, send_note, view);
    else if (action == TN_ACT_MODE)
        switch_mode(view);
    else if (action == TN_ACT_CHECKPOINTS)
        pick_stop(view);
    else
        return false;
    return true;
}

const char *tn_view_why_not_steer(const struct tn_session_view *view, enum tn_action action)
{
    const cJSON *snapshot = view->snapshot;
    switch (action) {
    case TN_ACT_APPROVE:
    case TN_ACT_REJECT:
        if (action == TN_ACT_REJECT && tn_field_is(tn_view_checkpoint(view), "name", "changes"))
            return "Here each test is a bug, or intended.";
        return tn_view_checkpoint(view) && view->checkpoint_ready ? NULL
                                                                  : "No checkpoint is waiting.";
    case TN_ACT_BACK:
        return snapshot ? NULL : "The run has not begun yet.";
    case TN_ACT_UNDO:
        return tn_json_bool(snapshot, "can_undo", false) ? NULL : "There is nothing to undo.";
    case TN_ACT_FORWARD:
        return tn_json_bool(snapshot, "can_forward", false) ? NULL : "You have not gone back.";
    case TN_ACT_RESUME:
        return tn_field_is(snapshot, "status", "interrupted") ? NULL : "This run is not stopped.";
    case TN_ACT_NOTE:
    case TN_ACT_SHOW_MODEL:
        return tn_json_str(snapshot, "model", NULL) ? NULL : "This run has no model.";
    case TN_ACT_MODE:
    case TN_ACT_CHECKPOINTS:
        return view->ours ? NULL : "This session is not running.";
    default:
        return NULL;
    }
}
