/* A callable's first test should show what it is for. The shortest call that covers it often gives
 * a zero or an empty list, which most wrong code would give too, so one with more to show is
 * looked for. */
#include "write/trial.h"

#include "cases/explore/corpus.h"

#include <math.h>

enum { ROUNDS = 2, CANDIDATES = 16 };

static bool is_blank(const cJSON *value)
{
    const cJSON *numbers = tn_json_get(tn_json_get(value, "numbers"), "value");
    const cJSON *items = tn_json_get(value, "items");
    const char *text = tn_json_str(value, "text", NULL);
    bool blank = numbers || items || (text && !text[strspn(text, "0'[](){}, ")]);
    TN_JSON_EACH (number, numbers)
        blank &= cJSON_IsString(number) && !isnormal(strtod(number->valuestring, NULL));
    TN_JSON_EACH (item, items)
        blank &= is_blank(item);
    return blank;
}

bool tn_result_is_blank(const cJSON *record)
{
    const cJSON *result = tn_json_first(tn_json_get(record, "after"));
    if (!result || !tn_equal(tn_json_str(result, "text", NULL), "None"))
        return is_blank(result);
    bool changed = false;
    for (const cJSON *other = result->next; other; other = other->next)
        changed |=
            !cJSON_Compare(other, tn_json_get(tn_json_get(record, "before"), other->string), true);
    return !changed;
}

/* Half of a method's candidates first do something else with its object. */
static struct tn_case *new_candidate(struct tn_search *search, const struct tn_entry *parent,
                                     size_t number)
{
    const struct tn_node *call = tn_case_last(parent->test)->value;
    size_t last = parent->test->statements.len - 1;
    const struct tn_statement *object =
        call->kind == TN_NODE_METHOD && call->children.items[0]->kind == TN_NODE_NAME
            ? tn_case_binding(parent->test, last, call->children.items[0]->text)
            : NULL;
    if (!object || !object->type || number % 2)
        return tn_mutate(search, parent, NULL);
    struct tn_case *test = tn_case_copy(parent->test);
    struct tn_builder builder = {search, test, last};
    tn_build_action(&builder, call->children.items[0]->text, object->type);
    return test;
}

static bool is_better(const struct tn_trial *trial, const struct tn_entry *run,
                      const struct tn_entry *best)
{
    return run && !run->error && run->tier <= trial->origin->tier && !run->bulky &&
           (tn_callable_is_lazy(trial->subject)
                ? tn_case_subject(run->test)
                : tn_case_last(run->test)->value->callee) == trial->subject &&
           run->hits.len && !tn_case_detours(run->test) &&
           tn_grading_is_no_worse(run->grading, trial->origin->grading) &&
           !cJSON_IsObject(tn_json_get(run->record, "warned")) &&
           !tn_result_is_blank(run->record) && (!best || run->weight < best->weight);
}

/* The new case takes the goals that it reaches. The old one stays for the rest. */
static void give_way(struct tn_trials *trials, size_t index, struct tn_entry *better)
{
    struct tn_trial *old = trials->items[index];
    struct tn_trial *trial = tn_trial_add_take(trials, tn_case_copy(better->test), old->subject);
    tn_entry_assign(&trial->origin, better);
    trial->shows_value = true;
    for (size_t i = old->goals.len; i-- > 0;)
        if (tn_entry_reaches(better, old->goals.items[i])) {
            TN_PUSH(&trial->goals, old->goals.items[i]);
            TN_REMOVE(&old->goals, i);
        }
    if (old->goals.len)
        return;
    tn_trial_free(old);
    trials->items[index] = trials->items[--trials->len];
}

/* Round 0 runs the open trials as they are; later ones try others for those with no `best` yet. */
static tn_rc run_round(struct tn_search *search, const struct tn_trials *trials, const bool *open,
                       int round, struct tn_entry **best, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < trials->len; i++)
        for (size_t j = 0; open[i] && !best[i] && j < (round ? CANDIDATES : 1); j++) {
            const struct tn_entry *origin = trials->items[i]->origin;
            struct tn_case *test =
                round ? new_candidate(search, origin, j) : tn_case_copy(origin->test);
            if (!tn_case_is_unfit_to_run(search, test))
                tn_observe_later(&batch, test, i);
            tn_case_free(test);
        }
    search->stats.calls += (int64_t)batch.jobs.len;
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        size_t index = batch.jobs.items[i].tag;
        struct tn_entry *run = tn_entry_new_weighed(search, &batch.jobs.items[i]);
        if (round ? is_better(trials->items[index], run, best[index])
                  : run && !tn_result_is_blank(run->record))
            tn_entry_assign(&best[index], run);
        if (!round)
            trials->items[index]->shows_value = best[index] != NULL;
        tn_entry_assign(&run, NULL);
    }
    tn_case_batch_release(&batch);
    return rc;
}

tn_rc tn_improve_typical(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    size_t count = trials->len;
    bool *open = tn_alloc(count, sizeof *open);
    struct tn_entry **best = (struct tn_entry **)tn_alloc(count, sizeof(struct tn_entry *));
    for (size_t i = 0; i < count; i++)
        open[i] = trials->items[i]->origin && !trials->items[i]->origin->error &&
                  tn_trial_is_typical(search->source, trials->items[i]);
    tn_rc rc = TN_OK;
    for (int round = 0; rc == TN_OK && round <= ROUNDS; round++)
        rc = run_round(search, trials, open, round, best, err);
    for (size_t i = count; i-- > 0;) {
        if (rc == TN_OK && best[i] && !trials->items[i]->shows_value)
            give_way(trials, i, best[i]);
        tn_entry_assign(&best[i], NULL);
    }
    free((void *)best);
    free(open);
    return rc;
}
