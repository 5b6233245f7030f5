/* Drops the confirmed trials that would add nothing to a suite. */
#include "write/trial.h"

#include "cases/run/agenda.h"

/* What told its mutants apart may have turned out unsteady. */
static bool has_lost_its_kills(const struct tn_trial *trial)
{
    bool lost = trial->kills.len && !trial->suspicion && !tn_strvec_has(&trial->vital, "");
    TN_EACH (const struct tn_check, check, &trial->checks)
        lost &= !tn_strvec_has(&trial->vital, check->left) && !check->specified_by;
    return lost;
}

/* A mutant makes it crash, and it says nothing else: `isinstance(box, Box)` cannot fail. */
static bool only_runs(const struct tn_trial *trial)
{
    bool only = trial->kills.len && trial->checks.len && !trial->suspicion && !trial->raises &&
                !trial->warns && trial->subject->kind != TN_CALLABLE_FUNCTION;
    TN_EACH (const struct tn_check, check, &trial->checks)
        only &= tn_check_is_about_type(check) && !check->specified_by;
    return only;
}

bool tn_trial_is_hollow(const struct tn_trial *trial)
{
    bool hollow = !trial->specified_by && !trial->raises && !trial->warns && !trial->kills.len;
    TN_EACH (const struct tn_check, check, &trial->checks)
        hollow &= tn_check_is_about_type(check) ||
                  (tn_equal(check->right, "None") &&
                   tn_case_last(trial->test)->value->kind == TN_NODE_METHOD &&
                   tn_is_identifier(check->left));
    return hollow;
}

/* A test that checks next to nothing stays only for a branch that no other takes, or for the lines
 * of a function, which may be all that a module has. */
static void drop_hollow(const struct tn_search *search, struct tn_trials *trials)
{
    struct tn_set reached = {0};
    TN_EACH (struct tn_trial *, trial, trials)
        for (size_t i = 0; !(*trial)->dropped && !(*trial)->suspicion &&
                           !tn_trial_is_hollow(*trial) && i < (*trial)->hits.len;
             i++)
            tn_set_add(&reached, (uint64_t)(*trial)->hits.items[i] + 1);
    TN_EACH (struct tn_trial *, trial, trials) {
        if ((*trial)->dropped || !(*trial)->origin || !tn_trial_is_hollow(*trial))
            continue;
        bool needless = true;
        TN_EACH (const int, hit, &(*trial)->hits) {
            const struct tn_goal *goal = &search->source->goals.items[*hit];
            bool counts = (*trial)->subject->kind == TN_CALLABLE_FUNCTION ? tn_goal_is_counted(goal)
                                                                          : tn_goal_is_branch(goal);
            needless &= !counts || search->agenda->covered[*hit] ||
                        !tn_set_add(&reached, (uint64_t)*hit + 1);
        }
        if (needless)
            tn_trial_drop(*trial);
    }
    tn_set_release(&reached);
}

/* The call went to an override, or to the stub that stands for an abstract method. */
static bool misses_its_subject(const struct tn_search *search, const struct tn_trial *trial)
{
    bool misses = trial->origin && trial->subject->owner && !trial->goals.len &&
                  !trial->kills.len && !trial->specified_by && !trial->suspicion;
    TN_EACH (const int, hit, &trial->hits)
        misses &= search->source->goals.items[*hit].callable != trial->subject;
    return misses;
}

void tn_prune_trials(const struct tn_search *search, struct tn_trials *trials)
{
    TN_EACH (struct tn_trial *, each, trials) {
        struct tn_trial *trial = *each;
        if ((!trial->checks.len && !trial->raises && !trial->warns && !trial->crashes) ||
            misses_its_subject(search, trial))
            tn_trial_drop(trial);
        /* An example that shows nothing that can be checked is only a starting point. */
        trial->dropped |= trial->is_example && !trial->specified_by;
        trial->dropped |= has_lost_its_kills(trial) || only_runs(trial);
    }
    drop_hollow(search, trials);
}
