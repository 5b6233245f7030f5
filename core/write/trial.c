#include "write/trial.h"

struct tn_trial *tn_trial_add_take(struct tn_trials *trials, struct tn_case *test,
                                   const struct tn_callable *subject)
{
    struct tn_trial *trial = TN_NEW(struct tn_trial);
    trial->test = test;
    trial->subject = subject;
    TN_PUSH(trials, trial);
    return trial;
}

void tn_trial_free(struct tn_trial *trial)
{
    tn_case_free(trial->test);
    tn_entry_assign(&trial->origin, NULL);
    tn_entry_assign(&trial->run, NULL);
    free(trial->message);
    TN_VEC_RELEASE(&trial->goals);
    TN_VEC_RELEASE(&trial->hits);
    TN_VEC_RELEASE(&trial->kills);
    tn_checks_release(&trial->checks);
    tn_strvec_release(&trial->vital);
    tn_strvec_release(&trial->requirements);
    free(trial->raises);
    free(trial->error);
    free(trial->match);
    free(trial->warns);
    free(trial->warning);
    free(trial->topic);
    tn_suspicion_free(trial->suspicion);
    free(trial);
}

void tn_trials_release(struct tn_trials *trials)
{
    TN_EACH (struct tn_trial *, trial, trials)
        tn_trial_free(*trial);
    TN_VEC_RELEASE(trials);
}

const struct tn_goal *tn_trial_raise(const struct tn_source *source, const struct tn_trial *trial)
{
    const struct tn_goal *found = NULL; /* a statement of several lines may give any of them */
    TN_EACH (int, hit, &trial->hits) {
        const struct tn_goal *goal = &source->goals.items[*hit];
        if (goal->kind == TN_GOAL_RAISE && goal->line <= trial->raised_at &&
            (!found || goal->line > found->line))
            found = goal;
    }
    return found;
}

bool tn_trial_is_typical(const struct tn_source *source, const struct tn_trial *trial)
{
    TN_EACH (const int, index, &trial->goals)
        if (source->goals.items[*index].before < 0 &&
            source->goals.items[*index].callable == trial->subject)
            return !trial->raises && !trial->suspicion;
    return trial->origin && !trial->goals.len && !trial->raises && !trial->suspicion;
}

void tn_ask_for_values(cJSON *request, const struct tn_case *test)
{
    struct tn_strvec names = {0};
    for (size_t i = test->statements.len; i-- > 0;) {
        const struct tn_statement *statement = &test->statements.items[i];
        bool is_mode = statement->kind == TN_STATEMENT_ENTER && names.len &&
                       !statement->value->callee && statement->value->kind != TN_NODE_NAME;
        if (statement->kind != TN_STATEMENT_PLAIN && !is_mode && names.len < 6)
            tn_strvec_push_unique(&names, statement->binds.items[0]);
    }
    tn_json_set_strings(request, "observe", &names);
    tn_strvec_release(&names);
}

void tn_observe_later(struct tn_case_batch *batch, const struct tn_case *test, size_t tag)
{
    cJSON *request = tn_case_batch_add_take(batch, tn_case_copy(test), true, tag)->request;
    tn_ask_for_values(request, test);
    tn_json_set_bool(request, "drained", true);
}
