#include "flow/session/regressions.h"

#include "base/text.h"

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
    bool asking = tn_state_checkpoint(session->state) == TN_CHECKPOINT_CHANGES;
    if (asking && left && tn_session_waiting_at(session)) {
        tn_json_set_strf(change->state, "prompt", "%zu left to decide", left);
    } else if (to_record && tn_state_stage(session->state) > TN_STAGE_GENERATE) {
        tn_steer_reopen(session, change);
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

tn_rc tn_steer_decide(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    (void)result;
    const char *test = tn_json_str(args, "test", NULL);
    const char *verdict = tn_json_str(args, "verdict", "");
    bool intended = tn_equal(verdict, "intended");
    if (!intended && !tn_equal(verdict, "bug"))
        return tn_fail(err, TN_EINPUT, "a change is a 'bug' or 'intended', not '%s'", verdict);
    struct tn_change change = tn_steer_begin(session, "decide");
    const cJSON *chosen = NULL;
    size_t count = 0;
    TN_JSON_EACH (each, tn_change_list(&change, session->state, "changes")) {
        if (test ? !tn_equal(tn_json_str(each, "test", NULL), test)
                 : !tn_regression_is_kept(each) || (intended && tn_json_bool(each, "yours", false)))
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
