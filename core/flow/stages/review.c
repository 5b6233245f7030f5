/* The developer's decisions on single tests and rows. */
#include "base/text.h"
#include "flow/session/steer.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

struct unit_decision {
    struct tn_session *session;
    const cJSON *args;
    struct tn_draft draft;
    struct tn_change change;
    const char *unit; /* or NULL, for a whole block */
    char *id;
    cJSON *rejections; /* the change's */
    cJSON *rejected;   /* the unit's entry there, or NULL */
};

static tn_rc code_at(struct tn_session *session, int64_t revision, const char *unit, char **code,
                     struct tn_err *err)
{
    struct tn_draft draft;
    tn_rc rc = tn_draft_load_at(session, revision, &draft, err);
    const char *id = tn_unit_block(&draft, unit);
    *code = id ? tn_unit_code(tn_draft_body(&draft, id), unit) : NULL;
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_steer_check_unit(struct tn_session *session, const cJSON *args, const char *unit,
                          cJSON *result, struct tn_err *err)
{
    char *seen = NULL, *present = NULL;
    tn_rc rc = code_at(session, tn_json_int(args, "revision", session->head), unit, &seen, err);
    if (rc == TN_OK && (rc = code_at(session, session->head, unit, &present, err)) == TN_OK &&
        !tn_equal(seen, present))
        rc = tn_steer_refuse_stale(unit, result, err);
    free(seen);
    free(present);
    return rc;
}

static tn_rc approve(struct unit_decision *on, struct tn_err *err)
{
    if (tn_session_waiting_at(on->session) != TN_CHECKPOINT_BLOCKS ||
        !tn_equal(tn_unit_review(&on->draft, on->id, on->unit), "proposed"))
        return tn_fail(err, TN_EINPUT, "%s is not waiting for review", on->unit);
    tn_unit_approve(&on->draft, on->id, on->unit);
    return TN_OK;
}

static tn_rc take_out(struct unit_decision *on, const struct tn_strvec *units, struct tn_err *err)
{
    TN_TRY(tn_rejections_note(on->session, &on->draft, on->id, units, &on->change, err));
    tn_rejections_apply(on->rejections, &on->draft);
    tn_steer_retest(on->session, &on->change);
    return TN_OK;
}

/* A block's tests that are approved or the developer's own stay. */
static tn_rc reject(struct unit_decision *on, struct tn_err *err)
{
    struct tn_strvec all = {0}, units = {0};
    if (on->unit)
        tn_strvec_push(&units, on->unit);
    else
        tn_units_list(tn_draft_body(&on->draft, on->id), &all);
    TN_EACH (char *, unit, &all)
        if (tn_equal(tn_unit_review(&on->draft, on->id, *unit), "proposed"))
            tn_strvec_push(&units, *unit);
    tn_rc rc = take_out(on, &units, err);
    tn_strvec_release(&all);
    tn_strvec_release(&units);
    return rc;
}

static bool is_meant(const struct unit_decision *on, const cJSON *entry)
{
    return on->unit ? entry == on->rejected : tn_equal(tn_json_str(entry, "block", NULL), on->id);
}

static tn_rc restore(struct unit_decision *on, struct tn_err *err)
{
    size_t count = 0;
    for (cJSON *entry = on->rejections->child, *next; entry; entry = next) {
        next = entry->next;
        if (!is_meant(on, entry))
            continue;
        count++;
        TN_TRY(tn_rejection_restore(on->session, &on->draft, on->rejections, entry, err));
        if (on->unit)
            break;
    }
    tn_steer_retest(on->session, &on->change);
    return count ? TN_OK
                 : tn_fail(err, TN_EINPUT, "nothing of %s was rejected",
                           on->unit ? on->unit : on->id);
}

static tn_rc retry(struct unit_decision *on, struct tn_err *err)
{
    if (!on->rejected)
        TN_TRY(reject(on, err));
    if (on->unit && !on->rejected)
        on->rejected = tn_rejection_find(on->rejections, on->unit, 0);
    const char *callable = NULL;
    TN_JSON_EACH (entry, on->rejections)
        callable = is_meant(on, entry) ? tn_json_str(entry, "callable", NULL) : callable;
    if (!callable) {
        tn_fail(err, TN_EINPUT,
                on->unit ? "tenon cannot tell what %s tests"
                         : "no test of %s is proposed or rejected",
                on->unit ? on->unit : on->id);
        return tn_err_hint(err, "ask for a test of a line, on the coverage page");
    }
    cJSON *request = tn_steer_ask_again(on->session, callable, &on->change);
    tn_json_set_str(request, "test", on->unit);
    tn_json_set_int(request, "revision", tn_json_int(on->rejected, "revision", 0));
    return TN_OK;
}

static tn_rc check_recorded(const struct unit_decision *on, struct tn_err *err)
{
    char *code = tn_unit_code(tn_draft_body(&on->draft, on->id), on->unit);
    struct tn_expectations values = {0};
    tn_unit_recorded_values(&on->draft, on->id, on->unit, code, &values);
    bool records = values.len || !tn_unit_specified_by(&on->draft, on->id, on->unit);
    TN_VEC_RELEASE(&values);
    free(code);
    if (records)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s is specified, and records nothing", on->unit);
    return tn_err_hint(err, "edit it, or reject it");
}

static tn_rc confirm(struct unit_decision *on, struct tn_err *err)
{
    TN_TRY(check_recorded(on, err));
    tn_steer_retest(on->session, &on->change);
    return tn_flow_confirm_value(&on->draft, on->id, on->unit, err);
}

static tn_rc correct(struct unit_decision *on, struct tn_err *err)
{
    TN_TRY(check_recorded(on, err));
    tn_steer_retest(on->session, &on->change);
    return tn_flow_correct_value(on->session, &on->draft, on->id, on->unit,
                                 (size_t)tn_json_int(on->args, "index", 0),
                                 tn_json_str(on->args, "value", ""), err);
}

static const struct unit_action {
    const char *name;
    const char *recorded_as; /* the revision's action */
    const char *told;
    tn_rc (*take)(struct unit_decision *on, struct tn_err *err);
    bool takes_rejected, takes_block;
} ACTIONS[] = {
    {"approve", "approve", "approved %s", approve},
    {"reject", "exclude", "rejected %s", reject},
    {"restore", "restore", "restored %s", restore, true, true},
    {"retry", "exclude", "asked for other inputs than those of %s", retry, true, true},
    {"confirm", "edit", "confirmed what %s expects", confirm},
    {"correct", "edit", "corrected what %s expects", correct},
};

static tn_rc find_subject(struct unit_decision *on, const struct unit_action *action, cJSON *result,
                          struct tn_err *err)
{
    int64_t rejected_in = tn_json_int(on->args, "rejected_in", 0);
    if (!on->unit) {
        on->id = tn_strdup(tn_json_str(on->args, "block", ""));
        return action->takes_block && tn_json_get(on->draft.entries, on->id)
                   ? TN_OK
                   : tn_fail(err, TN_EINPUT, "name the test to %s", action->name);
    }
    const char *id =
        rejected_in || action->take == restore ? NULL : tn_unit_block(&on->draft, on->unit);
    if (!id && action->takes_rejected)
        on->rejected = tn_rejection_find(on->rejections, on->unit, rejected_in);
    on->id = tn_strdup(id ? id : tn_json_str(on->rejected, "block", NULL));
    if (!on->id)
        return tn_fail(err, TN_EINPUT, "there is no test '%s' to %s", on->unit, action->name);
    return id ? tn_steer_check_unit(on->session, on->args, on->unit, result, err) : TN_OK;
}

static tn_rc commit(struct unit_decision *on, struct tn_err *err)
{
    enum tn_checkpoint waiting = tn_session_waiting_at(on->session);
    if (waiting == TN_CHECKPOINT_BLOCKS)
        return tn_steer_commit_review(on->session, &on->draft, &on->change, err);
    tn_draft_store(&on->draft, &on->change);
    return tn_steer_commit(on->session, &on->change, !waiting, err);
}

tn_rc tn_steer_review(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    const char *name = tn_json_str(args, "action", "");
    const struct unit_action *action = NULL;
    for (size_t i = 0; i < TN_COUNT(ACTIONS); i++)
        action = tn_equal(name, ACTIONS[i].name) ? &ACTIONS[i] : action;
    if (!action) {
        tn_fail(err, TN_EINPUT, "a test has no action '%s'", name);
        return tn_err_hint(err, "approve, reject, restore, retry, confirm or correct it");
    }
    struct unit_decision on = {.session = session,
                               .args = args,
                               .change = tn_steer_begin(session, action->recorded_as),
                               .unit = tn_json_str(args, "test", NULL)};
    on.rejections = tn_change_list(&on.change, session->state, TN_STATE_REJECTED);
    tn_rc rc = tn_draft_load(session, &on.draft, err);
    if (rc == TN_OK && (rc = find_subject(&on, action, result, err)) == TN_OK) {
        tn_change_explain(&on.change, action->told, on.unit ? on.unit : on.id);
        rc = action->take(&on, err);
    }
    if (rc == TN_OK)
        rc = commit(&on, err);
    tn_change_release(&on.change);
    tn_draft_release(&on.draft);
    free(on.id);
    return rc;
}
