/* Keeps a suite from recording as right what it also reports as a bug. */
#include "write/trial.h"

#include "target/words.h"
#include "write/writer.h"

static bool hits(const struct tn_trial *trial, int goal)
{
    TN_EACH (const int, hit, &trial->hits)
        if (*hit == goal)
            return true;
    return false;
}

static bool makes_the_same_call(const struct tn_trial *trial, const struct tn_trial *broken)
{
    struct tn_case *cases[] = {tn_case_copy(trial->test), tn_case_copy(broken->test)};
    struct tn_buf texts[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        tn_trial_tidy(&(struct tn_trial){.test = cases[i]});
        tn_case_put(&texts[i], cases[i], false);
        tn_case_free(cases[i]);
    }
    bool same = tn_equal(texts[0].data, texts[1].data);
    tn_buf_release(&texts[0]);
    tn_buf_release(&texts[1]);
    return same;
}

enum closeness { APART, SAME_EXIT, SAME_PATH };

/* Where in a function its fault lies is not known, so every result that comes the same way is in
 * doubt. A wrong digit at an extreme, or a question, puts only its own call in doubt. */
static enum closeness closeness(const struct tn_source *source, const struct tn_trial *trial,
                                const struct tn_trial *broken)
{
    if (makes_the_same_call(trial, broken))
        return SAME_PATH;
    if (!tn_equal(broken->suspicion->verdict, "defect") && !broken->doubts_its_path)
        return APART;
    int last = -1;
    bool all = true;
    TN_EACH (const int, hit, &broken->hits) {
        const struct tn_goal *goal = &source->goals.items[*hit];
        if (goal->callable != broken->subject || !tn_goal_is_counted(goal))
            continue;
        all &= hits(trial, *hit);
        last = last < 0 || goal->line >= source->goals.items[last].line ? *hit : last;
    }
    return last < 0 || !hits(trial, last) ? APART : all ? SAME_PATH : SAME_EXIT;
}

static void withhold(const struct tn_source *source, struct tn_trial *trial,
                     const struct tn_trial *broken)
{
    if (!broken->suspicion || broken->dropped || broken->crashes || trial->dropped)
        return;
    if (trial->suspicion) {
        /* A custom that is not kept is one question, however many calls show it. */
        trial->dropped = !*trial->suspicion->promised_by && trial->subject == broken->subject &&
                         tn_equal(trial->suspicion->law, broken->suspicion->law);
        return;
    }
    enum closeness close = closeness(source, trial, broken);
    if (close == APART || trial->stated_by || (trial->is_example && trial->raises))
        return;
    bool ends_wrongly = broken->error || broken->raises;
    if (close == SAME_PATH && !trial->is_example &&
        (ends_wrongly || trial->subject == broken->subject) && !trial->specified_by)
        trial->dropped = true;
    if (close == SAME_PATH && ends_wrongly && trial->raises)
        trial->dropped = true;
    for (size_t i = trial->checks.len; i-- > 0;)
        if (!trial->checks.items[i].specified_by) {
            tn_checks_remove(&trial->checks, i);
            trial->withheld_for = broken->subject;
        }
    if (!trial->checks.len && trial->withheld_for)
        tn_trial_check_type_alone(trial);
}

/* An example states its last call's result, and nothing of the calls that lead to it. */
static void keep_what_is_stated(struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    if (!trial->stated_by || last->kind != TN_STATEMENT_ASSIGN)
        return;
    for (size_t i = trial->checks.len; i-- > 0 && trial->checks.len > 1;)
        if (!tn_find_word(trial->checks.items[i].left, last->binds.items[0]))
            tn_checks_remove(&trial->checks, i);
}

void tn_withhold_contradictions(const struct tn_search *search, struct tn_trials *trials)
{
    for (size_t i = 0; i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        keep_what_is_stated(trial);
        TN_EACH (struct tn_written *, written, &search->writer->tests)
            withhold(search->source, trial, (*written)->rows.items[0]);
        TN_EACH (struct tn_trial *, doubt, &search->writer->doubts)
            if (!trial->suspicion)
                withhold(search->source, trial, *doubt);
        for (size_t j = 0; j < (trial->suspicion ? i : trials->len); j++)
            withhold(search->source, trial, trials->items[j]);
    }
}
