/* What a call has done may show only afterwards: a change of private state, or an object that has
 * no other, in what a method then returns; a function that it returns, in what that gives. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/generate/stock.h"
#include "write/enrich.h"

enum { MOST_READERS = 6 };

static bool gives_an_object(const struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    return trial->origin && !trial->origin->error && last->kind == TN_STATEMENT_ASSIGN &&
           last->value->callee && last->type && last->type->methods.len;
}

static const struct tn_statement *silent_receiver(const struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    const struct tn_node *call = last->value;
    if (gives_an_object(trial))
        return last;
    if (!trial->origin || trial->origin->error || call->kind != TN_NODE_METHOD || !call->callee ||
        call->children.items[0]->kind != TN_NODE_NAME ||
        (last->kind != TN_STATEMENT_PLAIN && !tn_type_is(last->type, "NoneType")))
        return NULL;
    const struct tn_statement *object = tn_case_binding(
        trial->test, trial->test->statements.len - 1, call->children.items[0]->text);
    return object && object->type ? object : NULL;
}

static bool is_reader(const struct tn_search *search, const struct tn_callable *method)
{
    const struct tn_type *returns = search->stock->returns[method->index];
    return method->kind == TN_CALLABLE_METHOD && !method->is_private && !method->parameters.len &&
           returns && !tn_type_is(returns, "NoneType") &&
           !tn_has_any_word(method->name, "__repr__ __hash__ __enter__ copy clone extra_repr");
}

/* The first `count` statements, and then the reader's call. */
static void add_reading(struct tn_search *search, struct tn_case_batch *batch,
                        const struct tn_trial *trial, size_t count,
                        const struct tn_callable *reader, size_t tag)
{
    struct tn_case *test = tn_case_copy(trial->test);
    tn_case_truncate(test, count);
    struct tn_builder builder = {search, test, count};
    tn_build_statement_take(
        &builder, tn_build_call(&builder, reader, silent_receiver(trial)->binds.items[0]));
    tn_observe_later(batch, test, tag);
    tn_case_free(test);
}

/* A trial's jobs: itself, and for each reader two with its last call and one without. */
static void add_jobs(struct tn_search *search, struct tn_case_batch *batch,
                     const struct tn_trial *trial, size_t tag)
{
    size_t count = trial->test->statements.len, readers = 0;
    tn_observe_later(batch, trial->test, tag);
    TN_EACH (const struct tn_callable *, method, &silent_receiver(trial)->type->methods)
        if (is_reader(search, *method) && readers++ < MOST_READERS) {
            add_reading(search, batch, trial, count, *method, tag);
            add_reading(search, batch, trial, count, *method, tag);
            if (!gives_an_object(trial))
                add_reading(search, batch, trial, count - 1, *method, tag);
        }
}

static void choose_reading(struct tn_search *search, struct tn_trial *trial, struct tn_job *jobs,
                           size_t count)
{
    bool is_new = gives_an_object(trial);
    bool wanted =
        jobs[0].record && (is_new ? tn_result_is_opaque : tn_result_is_blank)(jobs[0].record);
    for (size_t i = 1; wanted && i < count; i += is_new ? 2 : 3) {
        struct tn_entry *run = tn_entry_new_weighed(search, &jobs[i]);
        if (run && run->tier <= trial->origin->tier && !run->error &&
            tn_results_are_equal(run->record, jobs[i + 1].record) &&
            (is_new ? !tn_result_is_opaque(run->record) && !tn_result_is_unreadable(run->record)
                    : !tn_results_are_equal(run->record, jobs[i + 2].record))) {
            tn_case_free(trial->test);
            trial->test = tn_case_copy(run->test);
            wanted = false;
        }
        tn_entry_assign(&run, NULL);
    }
}

static bool gives_a_function(const struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    return trial->origin && !trial->origin->error && last->kind == TN_STATEMENT_ASSIGN &&
           last->type && last->type->names.len &&
           tn_has_any_word(last->type->names.items[0],
                           "function method builtin_function_or_method partial methodcaller "
                           "itemgetter attrgetter");
}

static void add_uses(struct tn_case_batch *batch, const struct tn_trial *trial, size_t tag)
{
    static const char *const arguments[] = {
        "3",    "\"Pear 12 figs\"",    "[3, 1, 2]", "b\"Pear\"", "2.5", "",
        "3, 4", "[3, 1, 2], [2, 5, 4]"};
    for (size_t i = 0; i < TN_COUNT(arguments); i++) {
        struct tn_case *test = tn_case_copy(trial->test);
        struct tn_node *call = tn_node_new(TN_NODE_CALL, NULL);
        tn_node_add_take(call, tn_node_new(TN_NODE_NAME, tn_case_last(test)->binds.items[0]));
        if (*arguments[i])
            tn_node_add_take(call, tn_node_new(TN_NODE_CODE, arguments[i]));
        char *result = tn_case_fresh_name(test, "result", &(struct tn_map){0});
        tn_case_insert_take(test, test->statements.len, TN_STATEMENT_ASSIGN, result, call);
        tn_observe_later(batch, test, tag);
        tn_case_free(test);
        free(result);
    }
}

/* The first use that gives a value of its own, or else any value. */
static void choose_use(struct tn_search *search, struct tn_trial *trial, struct tn_job *jobs,
                       size_t count)
{
    int best = 0;
    for (size_t i = 0; i < count; i++) {
        struct tn_entry *run = tn_entry_new_weighed(search, &jobs[i]);
        bool fit = run && run->tier <= trial->origin->tier && !run->error &&
                   !tn_type_is(tn_case_last(run->test)->type, "+callable") &&
                   !tn_result_is_unreadable(run->record);
        int worth = !fit ? 0 : tn_result_is_blank(run->record) || tn_result_is_echo(run) ? 1 : 2;
        if (worth > best) {
            best = worth;
            tn_case_free(trial->test);
            trial->test = tn_case_copy(run->test);
        }
        tn_entry_assign(&run, NULL);
    }
}

tn_rc tn_show_effects(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < trials->len; i++)
        if (silent_receiver(trials->items[i]))
            add_jobs(search, &batch, trials->items[i], i);
        else if (gives_a_function(trials->items[i]))
            add_uses(&batch, trials->items[i], i);
    search->stats.calls += (int64_t)batch.jobs.len;
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t first = 0, end = 0; rc == TN_OK && first < batch.jobs.len; first = end) {
        size_t tag = batch.jobs.items[first].tag;
        while (end < batch.jobs.len && batch.jobs.items[end].tag == tag)
            end++;
        struct tn_trial *trial = trials->items[tag];
        (silent_receiver(trial) ? choose_reading
                                : choose_use)(search, trial, &batch.jobs.items[first], end - first);
    }
    tn_case_batch_release(&batch);
    return rc;
}
