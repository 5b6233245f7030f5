/* Going back and forward through a session's revisions. Nothing is ever removed. */
#include "base/text.h"
#include "flow/session/carry.h"
#include "flow/session/history.h"
#include "flow/session/rejections.h"
#include "flow/session/steer.h"
#include "store/sessions.h"
#include "target/words.h"

struct destination {
    int64_t revision;
    enum tn_stage redo; /* the stage to do again; TN_STAGE_COUNT to only stand there */
    bool is_exact;      /* it was asked for by its number, so nothing is carried there */
};

static const cJSON *state_at(const struct tn_history *history, int64_t revision)
{
    return tn_json_get(tn_history_row(history, revision), "state");
}

static tn_rc find_stage(const struct tn_history *history, const cJSON *args,
                        struct destination *out, struct tn_err *err)
{
    int64_t epoch = tn_json_int(args, "epoch", 0);
    TN_TRY(tn_stage_parse(tn_json_str(args, "stage", "generate"), &out->redo, err));
    for (int64_t at = history->head; at; at = tn_history_parent(history, at)) {
        const cJSON *state = state_at(history, at);
        if (tn_state_stage(state) == out->redo &&
            (!epoch || out->redo < TN_STAGE_GENERATE || tn_state_epoch(state) == epoch)) {
            out->revision = at;
            return TN_OK;
        }
    }
    if (epoch)
        return tn_fail(err, TN_EINPUT, "the run has not been at %s in epoch %lld",
                       tn_stage_name(out->redo), (long long)epoch);
    return tn_fail(err, TN_EINPUT, "the run has not come to %s yet", tn_stage_name(out->redo));
}

/* The last revision at the checkpoint before this one, so that the edits made there stay. */
static tn_rc find_checkpoint(const struct tn_session *session, const struct tn_history *history,
                             struct destination *out, struct tn_err *err)
{
    int64_t at = history->head;
    enum tn_checkpoint here = tn_session_waiting_at(session);
    while (here && at && tn_state_checkpoint(state_at(history, at)) == here)
        at = tn_history_parent(history, at);
    while (at && !tn_session_stops_at(session, tn_state_checkpoint(state_at(history, at))))
        at = tn_history_parent(history, at);
    out->revision = at;
    if (at)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "there is no earlier checkpoint that stops");
    return tn_err_hint(err, "name the stage to go back to");
}

static tn_rc find_destination(const struct tn_session *session, const struct tn_history *history,
                              const cJSON *args, struct destination *out, struct tn_err *err)
{
    *out = (struct destination){tn_json_int(args, "revision", 0), TN_STAGE_COUNT};
    if (tn_json_str(args, "stage", NULL) || tn_json_int(args, "epoch", 0))
        return find_stage(history, args, out, err);
    if (!out->revision)
        return find_checkpoint(session, history, out, err);
    out->is_exact = true;
    if (!tn_history_row(history, out->revision))
        return tn_fail(err, TN_EINPUT, "there is no revision %lld", (long long)out->revision);
    return TN_OK;
}

static bool is_lost(const cJSON *entry, struct destination to)
{
    if (!to.is_exact)
        return tn_carry_loses(entry, to.redo);
    return tn_equal(tn_json_str(entry, "author", NULL), "developer") &&
           !tn_has_any_word(tn_json_str(entry, "action", ""), "approve back");
}

tn_rc tn_steer_preview(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    struct tn_history history;
    struct destination to;
    tn_rc rc = tn_history_load(session, &history, err);
    if (rc == TN_OK && (rc = find_destination(session, &history, args, &to, err)) == TN_OK) {
        const cJSON *state = state_at(&history, to.revision);
        enum tn_checkpoint checkpoint = tn_state_checkpoint(state);
        bool waits = to.redo == TN_STAGE_COUNT && tn_session_stops_at(session, checkpoint);
        enum tn_stage stage = waits ? tn_checkpoint_stage(checkpoint) : tn_state_stage(state);
        tn_json_set_int(result, "revision", to.revision);
        tn_json_set_str(result, "stage", tn_stage_name(TN_MIN(stage, TN_STAGE_REPORT)));
        tn_json_set_int(result, "epoch", tn_state_epoch(state));
        cJSON *stale = tn_json_set_array(result, "stale");
        cJSON *lost = tn_json_set_array(result, "lost");
        if (to.redo > TN_STAGE_REQUIREMENTS)
            tn_carry_name_requirements(session->state, state, lost);
        if (to.is_exact)
            rc = tn_carry_name_tests(session, to.revision, lost, err);
        for (int64_t at = 1; at <= history.head; at++) {
            if (!tn_history_leads_to(&history, at, history.head) ||
                tn_history_leads_to(&history, at, to.revision))
                continue;
            cJSON *entry = tn_history_entry(&history, at);
            if (is_lost(entry, to))
                tn_names_add(lost, tn_json_str(entry, "reason", ""));
            cJSON_AddItemToArray(stale, entry);
        }
        struct tn_strvec names = {0};
        tn_history_differences(&history, history.head, to.revision, &names);
        tn_json_set_strings(result, "artifacts", &names);
        tn_strvec_release(&names);
    }
    tn_history_release(&history);
    return rc;
}

static cJSON *way_forward(struct tn_session *session)
{
    cJSON *way = tn_json_get(session->options, "forward");
    return way ? way : tn_json_set_array(session->options, "forward");
}

static tn_rc move(struct tn_session *session, int64_t revision, const struct tn_change *change,
                  const char *verb, struct tn_err *err)
{
    int64_t from = session->head;
    tn_rc rc = tn_session_stand_on(session, revision, change, err);
    session->disturbed |= session->head != from;
    TN_TRY(rc);
    char *text = tn_format("from revision %lld to %lld", (long long)from, (long long)revision);
    rc = tn_store_session_event_add(session->db, session->id, verb, text, err);
    free(text);
    return rc;
}

static tn_rc retreat(struct tn_session *session, int64_t revision, const struct tn_change *change,
                     const char *verb, struct tn_err *err)
{
    int64_t from = session->head;
    cJSON *way = way_forward(session);
    tn_json_push_int(way, from);
    tn_rc rc = move(session, revision, change, verb, err);
    if (session->head == from)
        cJSON_DeleteItemFromArray(way, cJSON_GetArraySize(way) - 1);
    return rc;
}

/* A suite that has gained the developer's blocks is run again, unless that is still to come. */
static tn_rc carry(struct tn_session *session, const struct tn_history *history,
                   struct destination to, struct tn_change *change, struct tn_err *err)
{
    TN_TRY(tn_carry_back(session, to.revision, to.redo, change, err));
    if (tn_json_get(change->artifacts, TN_ARTIFACT_SUITE) &&
        tn_state_stage(state_at(history, to.revision)) > TN_STAGE_EXECUTE)
        tn_change_go(change, TN_STAGE_EXECUTE, TN_CHECKPOINT_NONE);
    tn_json_set_int(change->state, "came_from", session->head);
    return TN_OK;
}

static tn_rc stand_on(struct tn_session *session, const struct tn_history *history,
                      struct destination to, struct tn_err *err)
{
    struct tn_change change = tn_steer_begin(session, "back");
    tn_change_explain(&change, "went back, with the developer's blocks");
    tn_rc rc = to.is_exact ? TN_OK : carry(session, history, to, &change, err);
    const cJSON *rejected = tn_json_get(session->state, TN_STATE_REJECTED);
    bool carries =
        tn_json_first(change.artifacts) ||
        (!to.is_exact && tn_json_first(rejected) &&
         !cJSON_Compare(rejected, tn_json_get(state_at(history, to.revision), TN_STATE_REJECTED),
                        true));
    if (rc == TN_OK)
        rc = retreat(session, to.revision, carries ? &change : NULL, "back", err);
    tn_change_release(&change);
    return rc;
}

static tn_rc redo_stage(struct tn_session *session, const struct tn_history *history,
                        struct destination to, const cJSON *args, struct tn_err *err)
{
    bool rejected = tn_json_bool(args, "rejected", false);
    struct tn_change change = tn_steer_begin(session, rejected ? "reject" : "back");
    change.stage = to.redo;
    tn_change_explain(&change, rejected ? "rejected what %s made" : "went back to %s",
                      tn_stage_name(to.redo));
    tn_change_go(&change, to.redo, TN_CHECKPOINT_NONE);
    /* A round that no revision has had: a new seed for the search, a new question for the model. */
    tn_json_set_int(change.state, "round", (int64_t)history->by_number.len);
    if (to.redo <= TN_STAGE_GENERATE)
        tn_json_set_bool(change.state, "more_wanted", true);
    tn_steer_leave_note(&change, state_at(history, to.revision), to.redo,
                        tn_json_str(args, "note", NULL));
    tn_rc rc = carry(session, history, to, &change, err);
    if (rc == TN_OK)
        rc = retreat(session, to.revision, &change, "back", err);
    tn_change_release(&change);
    return rc;
}

tn_rc tn_steer_back(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    struct tn_history history;
    struct destination to = {0};
    tn_rc rc = tn_history_load(session, &history, err);
    if (rc == TN_OK)
        rc = find_destination(session, &history, args, &to, err);
    if (rc == TN_OK && to.redo < TN_STAGE_COUNT) {
        rc = redo_stage(session, &history, to, args, err);
    } else if (rc == TN_OK && (rc = stand_on(session, &history, to, err)) == TN_OK &&
               !tn_is_empty(tn_json_str(args, "note", NULL))) {
        struct tn_change change = tn_steer_begin(session, "note");
        tn_change_explain(&change, "left a note: %s", tn_json_str(args, "note", ""));
        tn_steer_leave_note(&change, session->state, TN_STAGE_COUNT, tn_json_str(args, "note", ""));
        rc = tn_steer_commit(session, &change, false, err);
    }
    tn_json_set_int(result, "to", to.revision);
    tn_history_release(&history);
    return rc;
}

tn_rc tn_steer_undo(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    (void)args;
    struct tn_history history;
    tn_rc rc = tn_history_load(session, &history, err);
    int64_t at = history.head;
    while (at && !tn_equal(tn_json_str(tn_history_row(&history, at), "author", NULL), "developer"))
        at = tn_history_parent(&history, at);
    if (rc == TN_OK && !at)
        rc = tn_fail(err, TN_EINPUT, "there is nothing of yours to undo");
    if (rc == TN_OK) {
        /* A step that went back is undone by returning to where it came from. */
        int64_t parent = tn_history_parent(&history, at);
        int64_t origin = tn_json_int(state_at(&history, at), "came_from", 0);
        bool went_back =
            origin != tn_json_int(state_at(&history, parent), "came_from", 0) && origin;
        tn_json_set_str(result, "undone", tn_json_str(tn_history_row(&history, at), "reason", ""));
        rc = retreat(session, went_back ? origin : parent, NULL, "undo", err);
    }
    tn_history_release(&history);
    return rc;
}

tn_rc tn_steer_forward(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    (void)args;
    cJSON *way = way_forward(session);
    int last = cJSON_GetArraySize(way) - 1;
    if (last < 0)
        return tn_fail(err, TN_EINPUT, "there is nothing to go forward to");
    int64_t from = session->head, revision = cJSON_GetArrayItem(way, last)->valueint;
    cJSON_DeleteItemFromArray(way, last);
    tn_json_set_int(result, "to", revision);
    tn_rc rc = move(session, revision, NULL, "forward", err);
    if (rc != TN_OK && session->head == from)
        tn_json_push_int(way, revision);
    return rc;
}
