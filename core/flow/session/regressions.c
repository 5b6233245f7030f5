#include "flow/session/regressions.h"

#include "base/text.h"
#include "flow/session/draft.h"
#include "suite/text/pieces.h"

bool tn_regression_is_kept(const cJSON *regression)
{
    return !tn_equal(tn_json_str(regression, "verdict", NULL), "intended");
}

bool tn_regression_is_due(const cJSON *regression)
{
    return !tn_regression_is_kept(regression) && !tn_json_bool(regression, "recorded", false);
}

size_t tn_regressions_kept(const cJSON *list)
{
    size_t count = 0;
    TN_JSON_EACH (each, list)
        count += tn_regression_is_kept(each);
    return count;
}

size_t tn_regressions_of_tenons(const cJSON *list)
{
    size_t count = 0;
    TN_JSON_EACH (each, list)
        count += tn_regression_is_kept(each) &&
                 (!tn_json_bool(each, "yours", false) || !*tn_json_str(each, "test", ""));
    return count;
}

size_t tn_regressions_undecided(const cJSON *list)
{
    size_t count = 0;
    TN_JSON_EACH (each, list)
        count += !tn_json_str(each, "verdict", NULL);
    return count;
}

cJSON *tn_regressions_shown(const cJSON *list)
{
    static const char *const texts[] = {"test", "block", "checked", "old",
                                        "new",  "code",  "verdict"};
    static const char *const flags[] = {"yours", "removed", "mended"};
    cJSON *shown = cJSON_CreateArray();
    TN_JSON_EACH (each, list) {
        cJSON *item = tn_json_push_object(shown);
        for (size_t i = 0; i < TN_COUNT(texts); i++)
            tn_json_set_str(item, texts[i], tn_json_str(each, texts[i], NULL));
        for (size_t i = 0; i < TN_COUNT(flags); i++)
            tn_json_set_bool(item, flags[i], tn_json_bool(each, flags[i], false));
    }
    return shown;
}

static tn_rc commit(struct tn_session *session, struct tn_change *change, struct tn_err *err)
{
    const cJSON *list = tn_json_get(change->state, "changes");
    size_t left = tn_regressions_undecided(list);
    bool to_record = false;
    TN_JSON_EACH (each, list)
        to_record |= tn_regression_is_due(each);
    bool edited = tn_json_get(change->artifacts, TN_ARTIFACT_SUITE) &&
                  tn_state_stage(session->state) > TN_STAGE_EXECUTE;
    bool asking = tn_state_checkpoint(session->state) == TN_CHECKPOINT_CHANGES;
    if (asking && left && tn_session_waiting_at(session)) {
        tn_json_set_strf(change->state, "prompt", "%zu left to decide", left);
        if (edited)
            tn_json_set_str(change->state, "stage", tn_stage_name(TN_STAGE_EXECUTE));
    } else if (to_record && tn_state_stage(session->state) > TN_STAGE_GENERATE) {
        tn_steer_reopen(session, change);
    } else if (edited) {
        tn_change_go(change, TN_STAGE_EXECUTE, TN_CHECKPOINT_NONE);
    } else if (asking) {
        tn_json_set_str(change->state, "checkpoint", NULL);
    }
    return tn_steer_commit(session, change, !tn_session_waiting_at(session), err);
}

static tn_rc check_decision(const cJSON *regression, const char *test, bool intended,
                            struct tn_err *err)
{
    if (!regression || tn_json_bool(regression, "recorded", false))
        return tn_fail(err, TN_EINPUT, "'%s' is not a failing test that is kept", test);
    if (!intended || !tn_json_bool(regression, "yours", false))
        return TN_OK;
    tn_fail(err, TN_EINPUT, "you wrote or edited %s, so tenon does not rewrite it",
            *test ? test : "the file");
    return tn_err_hint(err, "edit it yourself");
}

/* The block's body with the test marked, or without it; NULL if that cannot be done. */
static char *settled_body(const char *body, const cJSON *regression, bool drop)
{
    const char *test = tn_json_str(regression, "test", "");
    if (strchr(test, '['))
        return drop ? tn_pieces_remove_row(body, test) : NULL;
    if (drop)
        return tn_pieces_remove(body, test);
    char *reason =
        tn_format("suspected bug: expected %s, got %s", tn_json_str(regression, "old", ""),
                  tn_json_str(regression, "new", ""));
    char *marked =
        tn_pieces_add_xfail(body, test, reason, !tn_json_bool(regression, "ends_run", false));
    free(reason);
    return marked;
}

static tn_rc change_test(struct tn_draft *draft, const cJSON *regression, bool drop,
                         struct tn_err *err)
{
    const char *test = tn_json_str(regression, "test", "");
    char *id = tn_strdup(*test ? tn_draft_block_of(draft, test) : NULL);
    char *body = id ? settled_body(tn_draft_body(draft, id), regression, drop) : NULL;
    if (body && !drop && tn_draft_is_tenons(draft, id, test))
        tn_json_set_int(tn_draft_test(draft, id, test), "fingerprint",
                        tn_test_fingerprint(body, test));
    if (body) {
        tn_draft_revise_take(draft, id, body);
        tn_json_set_bool(tn_draft_entry(draft, id), "edited", true);
        if (!drop)
            tn_draft_need(draft, "import pytest\n");
    }
    free(id);
    if (body)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s is no whole test of a block", *test ? test : "the file");
    return tn_err_hint(err, "edit it yourself");
}

/* Either way the test no longer fails, so it leaves the list. */
static tn_rc mark_or_drop(struct tn_session *session, const char *test, bool drop,
                          struct tn_err *err)
{
    struct tn_change change = tn_steer_begin(session, "edit");
    cJSON *list = tn_change_list(&change, session->state, "changes");
    cJSON *chosen = NULL;
    TN_JSON_EACH (each, list)
        if (tn_equal(tn_json_str(each, "test", ""), test))
            chosen = each;
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && (rc = check_decision(chosen, test ? test : "", false, err)) == TN_OK)
        rc = change_test(&draft, chosen, drop, err);
    if (rc == TN_OK) {
        cJSON_Delete(cJSON_DetachItemViaPointer(list, chosen));
        if (tn_session_waiting_at(session) != TN_CHECKPOINT_BLOCKS)
            tn_draft_settle(&draft);
        tn_draft_store(&draft, &change);
        tn_change_explain(&change, drop ? "dropped %s" : "marked %s as a suspected bug", test);
        rc = commit(session, &change, err);
    } else {
        tn_change_release(&change);
    }
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_steer_decide(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    (void)result;
    const char *test = tn_json_str(args, "test", NULL);
    const char *verdict = tn_json_str(args, "verdict", "");
    bool intended = tn_equal(verdict, "intended");
    bool only_undecided = tn_json_bool(args, "undecided", false);
    if (tn_equal(verdict, "xfail") || tn_equal(verdict, "drop"))
        return mark_or_drop(session, test, tn_equal(verdict, "drop"), err);
    if (!intended && !tn_equal(verdict, "bug"))
        return tn_fail(err, TN_EINPUT, "a verdict is bug, intended, xfail or drop, not '%s'",
                       verdict);
    struct tn_change change = tn_steer_begin(session, "decide");
    const cJSON *chosen = NULL;
    size_t count = 0;
    TN_JSON_EACH (each, tn_change_list(&change, session->state, "changes")) {
        if (test ? !tn_equal(tn_json_str(each, "test", NULL), test)
                 : !tn_regression_is_kept(each) || (intended && tn_json_bool(each, "yours", false)))
            continue;
        if (only_undecided && tn_json_str(each, "verdict", NULL))
            continue;
        tn_json_set_str(each, "verdict", verdict);
        chosen = each;
        count++;
    }
    tn_rc rc = test ? check_decision(chosen, test, intended, err) : TN_OK;
    if (rc != TN_OK || !count) {
        tn_change_release(&change);
        return rc;
    }
    if (test)
        tn_change_explain(&change, "%s: %s", *test ? test : "the file",
                          intended ? "the change is intended" : "a bug");
    else
        tn_change_explain(&change, "%s %zu change%s", intended ? "accepted" : "kept as bugs", count,
                          tn_plural(count));
    return commit(session, &change, err);
}

tn_rc tn_regressions_keep_rest(struct tn_session *session, struct tn_err *err)
{
    struct tn_change change = tn_steer_begin(session, "decide");
    cJSON *list = tn_change_list(&change, session->state, "changes");
    size_t count = tn_regressions_undecided(list);
    TN_JSON_EACH (each, list)
        if (!tn_json_str(each, "verdict", NULL))
            tn_json_set_str(each, "verdict", "bug");
    tn_change_explain(&change, "kept %zu failing test%s", count, tn_plural(count));
    return commit(session, &change, err);
}
