/* How each specified check ended, over all the runs of its trial. */
#include "write/trial.h"

void tn_ask_for_outcomes(cJSON *request, const struct tn_checks *checks)
{
    cJSON *list = tn_json_set_array(request, "checks");
    TN_EACH (const struct tn_check, check, checks) {
        struct tn_buf text = {0};
        cJSON *each = tn_json_push_object(list);
        tn_check_put(&text, check, NULL);
        tn_json_set_str(each, "text", tn_buf_str(&text));
        tn_json_set_str(each, "given", check->given);
        tn_buf_release(&text);
    }
}

enum tn_check_outcome tn_check_outcome(const cJSON *const *runs, size_t count, size_t index)
{
    const char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *outcome =
            cJSON_GetStringValue(cJSON_GetArrayItem(tn_json_get(runs[i], "outcomes"), (int)index));
        if (i > 0 && !tn_equal(outcome, first))
            return TN_CHECK_UNSTABLE;
        first = outcome;
    }
    return tn_equal(first, "held")     ? TN_CHECK_HELD
           : tn_equal(first, "broken") ? TN_CHECK_BROKEN
                                       : TN_CHECK_INAPPLICABLE;
}

/* "result == 3", or for what has no literal, the check that says most about it. */
static char *describe_result(const struct tn_records *runs)
{
    struct tn_checks steady = {0};
    tn_checks_add_steady(&steady, runs->items, runs->len, "after");
    const struct tn_check *best = steady.len ? &steady.items[0] : NULL;
    for (size_t i = 1; i < steady.len; i++)
        if (!tn_equal(best->relation, "close") && tn_equal(steady.items[i].relation, "close") &&
            !tn_is_identifier(best->left))
            best = &steady.items[i];
    char *text = !best ? tn_strdup("a value that changes from run to run")
                 : tn_check_is_about_type(best)
                     ? tn_format("%s is a %s", best->left, best->right)
                     : tn_format("%s == %.200s", best->left, best->right);
    tn_checks_release(&steady);
    return text;
}

static void suspect(struct tn_trial *trial, const struct tn_check *check,
                    const struct tn_records *runs)
{
    char *got = describe_result(runs);
    char *claim = tn_equal(check->relation, "true") || tn_equal(check->relation, "statement")
                      ? tn_strdup(check->left)
                      : tn_format("%s == %s", check->left, check->right);
    if (tn_equal(check->specified_by, "requirement"))
        trial->suspicion = tn_suspicion_new_take(
            check->law, "defect", check->right, got, claim,
            tn_format("requirement %s does not hold: %.100s", check->right, claim));
    else
        trial->suspicion = tn_suspicion_new_take(
            check->law, "question", "", got, claim,
            tn_format("the %s property does not hold, though nothing promises it", check->law));
    free(claim);
    free(got);
}

static void keep_only(struct tn_checks *checks, size_t kept)
{
    for (size_t i = checks->len; i-- > 0;)
        if (i != kept)
            tn_checks_remove(checks, i);
}

void tn_trial_settle_checks(struct tn_trial *trial, const struct tn_records *runs)
{
    /* The first run is what the checks were made from, so they were not tried in it. */
    const cJSON *const *tried = runs->items + 1;
    for (size_t i = 0; !trial->suspicion && i < trial->checks.len; i++)
        if (tn_check_outcome(tried, runs->len - 1, i) == TN_CHECK_BROKEN) {
            suspect(trial, &trial->checks.items[i], runs);
            keep_only(&trial->checks, i);
        }
    for (size_t i = trial->checks.len; !trial->suspicion && i-- > 0;)
        if (tn_check_outcome(tried, runs->len - 1, i) != TN_CHECK_HELD)
            tn_checks_remove(&trial->checks, i);
    TN_EACH (struct tn_check, check, &trial->checks) {
        trial->specified_by = trial->specified_by ? trial->specified_by : check->specified_by;
        if (tn_equal(check->specified_by, "requirement") && *check->right &&
            tn_equal(check->relation, "true"))
            tn_strvec_push_unique(&trial->requirements, check->right);
    }
}
