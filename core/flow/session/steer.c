#include "flow/session/steer.h"

#include "base/text.h"
#include "flow/session/history.h"
#include "flow/session/plan.h"
#include "flow/session/regressions.h"
#include "flow/session/rejections.h"
#include "flow/session/snapshot.h"
#include "store/sessions.h"

struct tn_change tn_steer_begin(const struct tn_session *session, const char *action)
{
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    enum tn_stage stage = waiting ? tn_checkpoint_stage(waiting) : tn_state_stage(session->state);
    struct tn_change change = {
        .stage = TN_MIN(stage, TN_STAGE_REPORT), .author = "developer", .action = action};
    tn_json_set_bool(tn_change_state(&change), "steered", true);
    return change;
}

tn_rc tn_steer_commit(struct tn_session *session, struct tn_change *change, bool disturbs,
                      struct tn_err *err)
{
    int64_t before = session->head;
    tn_rc rc = tn_session_commit(session, change, err);
    session->disturbed |= disturbs && session->head != before;
    tn_change_release(change);
    return rc;
}

void tn_steer_leave_note(struct tn_change *change, const cJSON *state, enum tn_stage stage,
                         const char *text)
{
    if (tn_is_empty(text))
        return;
    cJSON *notes = tn_change_list(change, state, "notes");
    cJSON *note = tn_json_push_object(notes);
    tn_json_set_strf(note, "id", "N%d", cJSON_GetArraySize(notes));
    tn_json_set_str(note, "stage", stage < TN_STAGE_COUNT ? tn_stage_name(stage) : NULL);
    tn_json_set_str(note, "text", text);
    change->note = change->note ? change->note : text;
}

void tn_steer_reopen(const struct tn_session *session, struct tn_change *change)
{
    tn_change_go(change, TN_STAGE_GENERATE, TN_CHECKPOINT_NONE);
    tn_json_set_int(change->state, "epoch", tn_state_epoch(session->state) + 1);
    tn_json_set_bool(change->state, "promoted", true);
}

void tn_steer_retest(const struct tn_session *session, struct tn_change *change)
{
    tn_json_set_int(change->state, "proposed", 1);
    if (tn_state_stage(session->state) > TN_STAGE_EXECUTE)
        tn_change_go(change, TN_STAGE_EXECUTE, TN_CHECKPOINT_NONE);
}

cJSON *tn_steer_ask_again(const struct tn_session *session, const char *callable,
                          struct tn_change *change)
{
    cJSON *request = tn_json_push_object(tn_change_list(change, session->state, TN_STATE_RETRIES));
    tn_json_set_str(request, "callable", callable);
    tn_steer_retest(session, change);
    return request;
}

tn_rc tn_steer_refuse_stale(const char *what, cJSON *result, struct tn_err *err)
{
    tn_json_set_bool(result, "stale", true);
    tn_fail(err, TN_EINPUT, "%s has changed since you saw it", what);
    return tn_err_hint(err, "look at it again, then repeat the command");
}

static bool same_block(const char *a, const char *b, const char *id)
{
    struct tn_blocks first = {0}, second = {0};
    struct tn_err ignored; /* stored suites parse */
    tn_blocks_parse(a ? a : "", &first, &ignored);
    tn_blocks_parse(b ? b : "", &second, &ignored);
    const struct tn_block *was = tn_blocks_find(&first, id), *is = tn_blocks_find(&second, id);
    bool same = tn_equal(was ? was->body : NULL, is ? is->body : NULL);
    tn_blocks_release(&first);
    tn_blocks_release(&second);
    return same;
}

tn_rc tn_steer_check_fresh(struct tn_session *session, const cJSON *args, const char *artifact,
                           const char *block, cJSON *result, struct tn_err *err)
{
    const char *seen = NULL, *present = NULL;
    TN_TRY(tn_session_text_at(session, tn_json_int(args, "revision", session->head), artifact,
                              &seen, err));
    TN_TRY(tn_session_text(session, artifact, &present, err));
    if (block ? same_block(seen, present, block) : tn_equal(seen, present))
        return TN_OK;
    return tn_steer_refuse_stale(block ? block : artifact, result, err);
}

/* A review holds for the checkpoint that was seen, across the developer's own steps within it. */
static tn_rc check_checkpoint(struct tn_session *session, const cJSON *args, cJSON *result,
                              struct tn_err *err)
{
    int64_t seen = tn_json_int(args, "revision", session->head);
    if (!tn_session_waiting_at(session) && seen == session->head) {
        tn_fail(err, TN_EINPUT, "nothing is waiting for review");
        return tn_err_hint(err, "a supervised run stops at its next checkpoint");
    }
    struct tn_history history;
    tn_rc rc = tn_history_load(session, &history, err);
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    bool fresh = waiting && tn_history_leads_to(&history, seen, session->head);
    for (int64_t at = session->head; fresh && at >= seen && at > 0;
         at = tn_history_parent(&history, at)) {
        const cJSON *row = tn_history_row(&history, at);
        fresh = tn_state_checkpoint(tn_json_get(row, "state")) == waiting &&
                (at == seen || tn_equal(tn_json_str(row, "author", NULL), "developer"));
    }
    tn_history_release(&history);
    return rc != TN_OK || fresh ? rc : tn_steer_refuse_stale("the checkpoint", result, err);
}

static tn_rc check_under_review(const struct tn_session *session, const struct tn_draft *draft,
                                const char *id, struct tn_err *err)
{
    if (tn_session_waiting_at(session) == TN_CHECKPOINT_BLOCKS &&
        tn_json_get(tn_json_get(draft->entries, id), "review"))
        return TN_OK;
    return tn_fail(err, TN_EINPUT, "no change to %s is under review", id);
}

tn_rc tn_steer_commit_review(struct tn_session *session, const struct tn_draft *draft,
                             struct tn_change *change, struct tn_err *err)
{
    size_t left = tn_draft_count_proposed(draft);
    tn_draft_store(draft, change);
    tn_json_set_strf(change->state, "prompt", "%zu block%s left to review", left,
                     left == 1 ? " is" : "s are");
    if (!left)
        tn_json_set_str(change->state, "checkpoint", NULL);
    return tn_steer_commit(session, change, false, err);
}

/* A block that is approved after all takes its tests off the list. */
static void forget_rejections(const struct tn_session *session, const struct tn_draft *draft,
                              const char *id, struct tn_change *change)
{
    cJSON *list = tn_change_list(change, session->state, TN_STATE_REJECTED);
    for (cJSON *each = list->child, *next; each; each = next) {
        next = each->next;
        if (tn_equal(tn_unit_block(draft, tn_json_str(each, "test", "")), id) &&
            tn_rejection_is_present(draft, each))
            cJSON_Delete(cJSON_DetachItemViaPointer(list, each));
    }
}

static tn_rc approve_blocks(struct tn_session *session, const char *id, struct tn_err *err)
{
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && id)
        rc = check_under_review(session, &draft, id, err);
    if (rc == TN_OK) {
        struct tn_change change = tn_steer_begin(session, "approve");
        tn_change_explain(&change, "approved %s", id ? id : "the proposed blocks");
        TN_JSON_EACH (entry, draft.entries) {
            if (id ? tn_equal(id, entry->string) : tn_draft_is_proposed(&draft, entry->string))
                tn_draft_approve(&draft, entry->string);
        }
        if (id)
            forget_rejections(session, &draft, id, &change);
        rc = tn_steer_commit_review(session, &draft, &change, err);
    }
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_steer_approve(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    const char *id = tn_json_str(args, "block", NULL);
    TN_TRY(check_checkpoint(session, args, result, err));
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    TN_TRY(tn_steer_take_edited_files(session, err));
    if (tn_session_waiting_at(session) != waiting)
        return TN_OK;
    if (!id && waiting == TN_CHECKPOINT_CHANGES)
        return tn_regressions_keep_rest(session, err);
    if (id || waiting == TN_CHECKPOINT_BLOCKS)
        return approve_blocks(session, id, err);
    struct tn_change change = tn_steer_begin(session, "approve");
    tn_change_explain(&change, "approved the %s",
                      waiting == TN_CHECKPOINT_SAVE ? "suite" : tn_checkpoint_name(waiting));
    tn_json_set_str(change.state, "checkpoint", NULL);
    return tn_steer_commit(session, &change, false, err);
}

static tn_rc note_rejections(struct tn_session *session, const struct tn_draft *draft,
                             const char *id, struct tn_change *change, struct tn_err *err)
{
    struct tn_strvec all = {0}, added = {0};
    tn_units_list(tn_draft_body(draft, id), &all);
    TN_EACH (char *, unit, &all)
        if (!tn_equal(tn_unit_review(draft, id, *unit), "none"))
            tn_strvec_push(&added, *unit);
    tn_rc rc = tn_rejections_note(session, draft, id, &added, change, err);
    tn_strvec_release(&added);
    tn_strvec_release(&all);
    return rc;
}

/* With a note, a model gets another turn at the block, though the epochs have run out. */
static tn_rc reject_block(struct tn_session *session, struct tn_draft *draft, const char *id,
                          const char *note, struct tn_err *err)
{
    TN_TRY(check_under_review(session, draft, id, err));
    if (tn_equal(id, TN_HEADER)) {
        tn_fail(err, TN_EINPUT, "the other blocks need what the HEADER imports");
        return tn_err_hint(err, "edit it, or reject those blocks");
    }
    if (tn_equal(tn_json_str(tn_draft_entry(draft, id), "review", NULL), "rejected"))
        return TN_OK;
    struct tn_change change = tn_steer_begin(session, "reject");
    if (note_rejections(session, draft, id, &change, err) != TN_OK) {
        tn_change_release(&change);
        return err->rc;
    }
    bool retry = !tn_is_empty(note) && tn_equal(tn_draft_author(draft, id), "model");
    char *addressed = tn_is_empty(note) ? NULL : tn_format("On %s: %s", id, note);
    change.note = note;
    tn_change_explain(&change, "rejected %s", id);
    tn_draft_reject(draft, id);
    tn_steer_leave_note(&change, session->state, TN_STAGE_GENERATE, addressed);
    free(addressed);
    if (retry) {
        TN_JSON_EACH (known, tn_json_get(tn_draft_entry(draft, id), "tests"))
            cJSON_DeleteItemFromObjectCaseSensitive(known, "last_error");
        if (!tn_draft_body(draft, id))
            tn_names_remove(tn_change_list(&change, session->state, "done"), id);
        tn_json_set_bool(change.state, "requested", true);
    }
    return tn_steer_commit_review(session, draft, &change, err);
}

static tn_rc decline_saving(struct tn_session *session, const char *note, struct tn_err *err)
{
    struct tn_change change = tn_steer_begin(session, "reject");
    change.note = note;
    tn_change_explain(&change, "declined to save the suite");
    tn_json_set_str(change.state, "offer", NULL);
    tn_json_set_str(change.state, "checkpoint", NULL);
    return tn_steer_commit(session, &change, false, err);
}

tn_rc tn_steer_reject(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    const char *id = tn_json_str(args, "block", NULL);
    const char *note = tn_json_str(args, "note", NULL);
    TN_TRY(check_checkpoint(session, args, result, err));
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    if (id) {
        struct tn_draft draft;
        tn_rc rc = tn_draft_load(session, &draft, err);
        if (rc == TN_OK)
            rc = reject_block(session, &draft, id, note, err);
        tn_draft_release(&draft);
        return rc;
    }
    if (waiting == TN_CHECKPOINT_CHANGES)
        return tn_regressions_keep_rest(session, err);
    if (waiting == TN_CHECKPOINT_SAVE)
        return decline_saving(session, note, err);
    cJSON *again = cJSON_CreateObject();
    tn_json_set_str(again, "stage", tn_stage_name(tn_checkpoint_stage(waiting)));
    tn_json_set_str(again, "note", note);
    tn_json_set_bool(again, "rejected", true);
    tn_rc rc = tn_steer_back(session, again, result, err);
    cJSON_Delete(again);
    return rc;
}

tn_rc tn_steer_pin(struct tn_session *session, const cJSON *args, cJSON *result, struct tn_err *err)
{
    const char *id = tn_json_str(args, "block", "");
    bool pinned = tn_json_bool(args, "pinned", true);
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && !tn_draft_body(&draft, id))
        rc = tn_fail(err, TN_EINPUT, "the suite has no block '%s'", id);
    tn_draft_release(&draft);
    tn_json_set_bool(result, "pinned", pinned);
    if (rc != TN_OK || pinned == tn_names_have(tn_json_get(session->state, "pinned"), id))
        return rc;
    struct tn_change change = tn_steer_begin(session, pinned ? "pin" : "unpin");
    tn_change_explain(&change, "%s %s", pinned ? "pinned" : "unpinned", id);
    (pinned ? tn_names_add : tn_names_remove)(tn_change_list(&change, session->state, "pinned"),
                                              id);
    bool rewriting =
        !tn_session_waiting_at(session) && tn_state_stage(session->state) == TN_STAGE_GENERATE;
    return tn_steer_commit(session, &change, pinned && rewriting, err);
}

tn_rc tn_steer_note(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    const char *text = tn_json_str(args, "text", "");
    const char *stage_name = tn_json_str(args, "stage", NULL);
    enum tn_stage stage = TN_STAGE_COUNT;
    if (!*tn_skip_space(text))
        return tn_fail(err, TN_EINPUT, "the note is empty");
    if (stage_name)
        TN_TRY(tn_stage_parse(stage_name, &stage, err));
    tn_json_set_bool(result, "heard",
                     !tn_equal(tn_json_str(session->options, "generator", NULL), "search"));
    struct tn_change change = tn_steer_begin(session, "note");
    tn_change_explain(&change, "left a note: %s", text);
    tn_steer_leave_note(&change, session->state, stage, text);
    return tn_steer_commit(session, &change, false, err);
}

static tn_rc read_stops(const cJSON *given, cJSON *stops, struct tn_err *err)
{
    TN_JSON_EACH (name, given) {
        enum tn_checkpoint checkpoint;
        TN_TRY(
            tn_checkpoint_parse(cJSON_IsString(name) ? name->valuestring : "", &checkpoint, err));
        tn_names_add(stops, tn_checkpoint_name(checkpoint));
    }
    return TN_OK;
}

tn_rc tn_steer_options(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    const char *mode = tn_json_str(args, "mode", NULL);
    if (mode && !tn_equal(mode, "interactive") && !tn_equal(mode, "full-auto")) {
        tn_fail(err, TN_EINPUT, "there is no mode called '%s'", mode);
        return tn_err_hint(err, "the modes are interactive and full-auto");
    }
    cJSON *stops = tn_json_set_array(result, "stops");
    TN_TRY(read_stops(tn_json_get(tn_json_get(args, "stops") ? args : session->options, "stops"),
                      stops, err));
    bool was_waiting = tn_session_waiting_at(session) != TN_CHECKPOINT_NONE;
    tn_json_set_copy(session->options, "stops", stops);
    if (mode)
        tn_json_set_str(session->options, "mode", mode);
    /* The next stage has begun, so a checkpoint that was passed must not come alive behind it. */
    if (!was_waiting && tn_session_waiting_at(session) && session->flow) {
        struct tn_change change = {.stage = tn_checkpoint_stage(tn_session_waiting_at(session)),
                                   .author = "supervisor",
                                   .action = "proceed"};
        tn_change_explain(&change, "the checkpoint was passed before it was turned on");
        tn_json_set_str(tn_change_state(&change), "checkpoint", NULL);
        TN_TRY(tn_steer_commit(session, &change, false, err));
    }
    TN_TRY(tn_session_save(session, err));
    if (mode)
        TN_TRY(tn_store_session_event_add(session->db, session->id, "mode", mode, err));
    tn_session_announce(session);
    return TN_OK;
}

/* The running search takes what it has handed over for covered, and leaves dropped cases alone. */
static tn_rc needs_new_search(struct tn_session *session, bool *needs, struct tn_err *err)
{
    cJSON *plan = NULL;
    TN_TRY(tn_session_json(session, TN_ARTIFACT_PLAN, &plan, err));
    *needs = !tn_equal(tn_json_str(session->options, "generator", NULL), "llm") &&
             (tn_json_first(tn_json_get(session->state, TN_STATE_REJECTED)) ||
              tn_plan_count(plan, TN_SET_DROPPED));
    cJSON_Delete(plan);
    return TN_OK;
}

tn_rc tn_steer_cover(struct tn_session *session, const cJSON *args, cJSON *result,
                     struct tn_err *err)
{
    int64_t line = tn_json_int(args, "line", 0);
    cJSON *results = NULL;
    bool missed = false;
    TN_TRY(tn_session_json(session, TN_ARTIFACT_RESULTS, &results, err));
    TN_JSON_EACH (gap, tn_json_get(results, "uncovered"))
        missed |= tn_json_int(gap, "line", 0) == line;
    bool measured = results != NULL;
    cJSON_Delete(results);
    if (!measured)
        return tn_fail(err, TN_EINPUT, "nothing has been measured yet");
    if (!missed)
        return tn_fail(err, TN_EINPUT, "line %lld has nothing left to cover", (long long)line);
    tn_json_set_int(result, "line", line);

    bool anew = false;
    TN_TRY(needs_new_search(session, &anew, err));
    enum tn_stage stage = tn_state_stage(session->state);
    struct tn_change change = tn_steer_begin(session, "cover");
    tn_change_explain(&change, "asked for a test of line %lld", (long long)line);
    if (anew) {
        tn_json_set_int(tn_steer_ask_again(session, NULL, &change), "line", line);
        return tn_steer_commit(session, &change, !tn_session_waiting_at(session), err);
    }
    tn_json_push_int(tn_change_list(&change, session->state, "aims"), line);
    tn_json_set_bool(change.state, "more_wanted", true);
    if (stage >= TN_STAGE_REPORT)
        tn_steer_reopen(session, &change);
    bool running = !tn_session_waiting_at(session);
    return tn_steer_commit(session, &change, running && stage >= TN_STAGE_ANALYZE, err);
}

tn_rc tn_steer_rerun(struct tn_session *session, const cJSON *args, cJSON *result,
                     struct tn_err *err)
{
    const char *test = tn_json_str(args, "test", "");
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && !tn_draft_block_of(&draft, test))
        rc = tn_fail(err, TN_EINPUT, "the suite has no test '%s'", test);
    tn_draft_release(&draft);
    TN_TRY(rc);
    if (!tn_json_get(session->options, "rerun"))
        tn_json_set_array(session->options, "rerun");
    tn_names_add(tn_json_get(session->options, "rerun"), test);
    tn_json_set_bool(result, "resume", !session->flow);
    return tn_session_save(session, err);
}
