#include "differential/match/trial.h"

#include "base/hash.h"
#include "differential/agreement.h"
#include "differential/inputs.h"

bool tn_attempt_is_random(const struct tn_attempt *attempt)
{
    const struct tn_answer *first = attempt->answers,
                           *again = &attempt->answers[TN_TRIAL_CASES - 1];
    return first->kind == TN_ANSWER_VALUE && again->kind == TN_ANSWER_VALUE &&
           tn_answers_differ_at(first, again, 0, TN_FLOAT64, false) != TN_AGREED;
}

bool tn_attempt_ran(const struct tn_attempt *attempt)
{
    for (size_t i = 0; i < TN_TRIAL_CASES; i++)
        if (attempt->answers[i].kind == TN_ANSWER_VALUE)
            return !tn_attempt_is_random(attempt);
    return false;
}

static size_t departure(const struct tn_match_trial *trial, const struct tn_attempt *attempt,
                        const struct tn_attempt *from, int field)
{
    size_t compared = 0;
    for (size_t i = 0; i < TN_TRIAL_CASES; i++) {
        struct tn_answer own = attempt->answers[i];
        if (own.kind != TN_ANSWER_VALUE || from->answers[i].kind != TN_ANSWER_VALUE)
            continue;
        if (field >= 0 && (size_t)field < own.output_count) {
            own.outputs += field;
            own.output_count = 1;
        }
        if (tn_answers_differ_at(&own, &from->answers[i], 0, trial->dtype, true) != TN_AGREED)
            return i;
        compared++;
    }
    return compared > 0 ? TN_TRIAL_CASES : 0;
}

static size_t best_departure(const struct tn_match_trial *trial, const struct tn_attempt *attempt,
                             const struct tn_attempt *from, int *field)
{
    size_t outputs = attempt->answers[0].output_count;
    bool selects = outputs > 1 && from->answers[0].output_count == 1 && !attempt->way->canonical;
    for (*field = 0; selects && (size_t)*field < outputs; ++*field)
        if (departure(trial, attempt, from, *field) == TN_TRIAL_CASES)
            return TN_TRIAL_CASES;
    *field = -1;
    return departure(trial, attempt, from, -1);
}

size_t tn_match_trial_departure(const struct tn_match_trial *trial,
                                const struct tn_attempt *attempt, int *field)
{
    return best_departure(trial, attempt, trial->reference, field);
}

/* The libraries that ran and, unless `with` is NULL, agree with it. A library's attempts are
 * adjacent. */
static size_t count_libraries(const struct tn_match_trial *trial, const struct tn_attempt *with)
{
    size_t count = 0;
    const struct tn_library *counted = NULL;
    TN_EACH (const struct tn_attempt, attempt, &trial->attempts) {
        int field;
        if (attempt->way->library != counted && tn_attempt_ran(attempt) &&
            (!with || best_departure(trial, attempt, with, &field) == TN_TRIAL_CASES)) {
            counted = attempt->way->library;
            count++;
        }
    }
    return count;
}

static void elect_reference(struct tn_match_trial *trial)
{
    trial->libraries_run = count_libraries(trial, NULL);
    TN_EACH (const struct tn_attempt, attempt, &trial->attempts) {
        size_t support = trial->support < trial->libraries_run && tn_attempt_ran(attempt)
                             ? count_libraries(trial, attempt)
                             : 0;
        if (support > trial->support) {
            trial->support = support;
            trial->reference = attempt;
        }
    }
}

tn_rc tn_match_trial_run(struct tn_match_trial *trial, struct tn_runner *runner,
                         const struct tn_operation *operation, enum tn_dtype dtype,
                         const struct tn_adaptation *adaptations, size_t count, bool first_ways,
                         struct tn_err *err)
{
    *trial = (struct tn_match_trial){.dtype = dtype};
    struct tn_input_plan plan;
    struct tn_rng rng = {tn_hash_text(operation->name)};
    tn_input_plan_usual(&plan, operation, dtype);
    tn_inputs_draw_many(trial->cases, TN_TRIAL_CASES - 1, &plan, TN_VALUES_ORDINARY, &rng);
    tn_inputs_copy(&trial->cases[TN_TRIAL_CASES - 1], &trial->cases[0]);
    for (size_t i = 0; i < count; i++)
        TN_EACH (const struct tn_adapter, way, &adaptations[i].ways)
            if ((way == adaptations[i].ways.items || !first_ways) &&
                (way->library->dtypes & TN_DTYPE_BIT(dtype)))
                TN_PUSH(&trial->attempts, (struct tn_attempt){way, i});

    struct tn_batch *batches = tn_alloc(trial->attempts.len, sizeof *batches);
    for (size_t i = 0; i < trial->attempts.len; i++)
        batches[i] = (struct tn_batch){{trial->attempts.items[i].way},
                                       trial->cases,
                                       TN_TRIAL_CASES,
                                       trial->attempts.items[i].answers};
    tn_rc rc = tn_runner_run(runner, batches, trial->attempts.len, err);
    free(batches);
    elect_reference(trial);
    return rc;
}

void tn_match_trial_release(struct tn_match_trial *trial)
{
    for (size_t i = 0; i < TN_TRIAL_CASES; i++) {
        tn_inputs_release(&trial->cases[i]);
        TN_EACH (struct tn_attempt, attempt, &trial->attempts)
            tn_answer_release(&attempt->answers[i]);
    }
    TN_VEC_RELEASE(&trial->attempts);
    *trial = (struct tn_match_trial){0};
}
