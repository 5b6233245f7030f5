#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/explore/memory.h"
#include "cases/generate/domains.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/run/agenda.h"
#include "oracle/bridge.h"
#include "write/round.h"
#include "write/writer.h"

enum { STEADY_FORKS = 4, WRITING_PASSES = 3 };
#define EXPLORING_SHARE 0.88 /* of a round; the rest is for shrinking */

struct tn_writer *tn_writer_new(struct tn_worker *base, const struct tn_search_spec *spec)
{
    struct tn_writer *writer = TN_NEW(struct tn_writer);
    size_t count = spec->facts->callables.len + spec->facts->foreign.len;
    writer->bridge = tn_bridge_new(spec->config, spec->host);
    writer->repeater = tn_repeater_new(base, spec);
    writer->examined = tn_alloc(count, sizeof(bool));
    writer->has_property = tn_alloc(count, sizeof(bool));
    return writer;
}

static void free_case(void *test)
{
    tn_case_free(test);
}

void tn_writer_free(struct tn_writer *writer)
{
    tn_bridge_free(writer->bridge);
    tn_repeater_free(writer->repeater);
    TN_EACH (struct tn_written *, written, &writer->tests)
        tn_written_free(*written);
    TN_VEC_RELEASE(&writer->tests);
    TN_EACH (struct tn_fixture *, fixture, &writer->fixtures)
        tn_fixture_free(*fixture);
    TN_VEC_RELEASE(&writer->fixtures);
    tn_map_release(&writer->set_ups, free_case);
    tn_trials_release(&writer->doubts);
    tn_set_release(&writer->bodies);
    tn_strvec_release(&writer->names);
    free(writer->examined);
    free(writer->has_property);
    free(writer);
}

tn_rc tn_search_new(const struct tn_search_spec *spec, struct tn_search **out, struct tn_err *err)
{
    struct tn_search *search = TN_NEW(struct tn_search);
    const struct tn_facts *facts = spec->facts;
    *search = (struct tn_search){*spec, facts, facts->source, .rng = {spec->seed}};
    search->spec.recipe_files = (struct tn_strvec){0};
    search->agenda = tn_agenda_new(facts);
    search->runs = tn_runs_new(facts);
    search->scope = tn_scope_new(facts);
    search->stock = tn_stock_new(facts);
    search->corpus = tn_corpus_new(facts);
    search->base = tn_worker_fork(spec->worker);
    search->writer = tn_writer_new(search->base, spec);
    tn_case_pool_init(&search->case_pool, search->base, 0);
    tn_rc rc = tn_value_recipes_load(&facts->libraries, &spec->recipe_files, &search->recipes, err);
    rc = rc == TN_OK ? tn_scope_prepare(search, err) : rc;
    rc = rc == TN_OK ? tn_survey_recipes(search, err) : rc;
    rc = rc == TN_OK ? tn_domains_apply(search, NULL, err) : rc;
    if (rc == TN_OK)
        *out = search;
    else
        tn_search_free(search);
    return rc;
}

void tn_search_free(struct tn_search *search)
{
    if (!search)
        return;
    tn_case_pool_release(&search->case_pool);
    tn_writer_free(search->writer);
    tn_memory_keep(search);
    tn_corpus_free(search->corpus, search->facts);
    tn_worker_free(search->base);
    tn_stock_free(search->stock, search->facts);
    tn_scope_free(search->scope, search->facts);
    tn_runs_free(search->runs, search->facts);
    tn_agenda_free(search->agenda);
    tn_value_recipes_release(&search->recipes);
    free(search);
}

tn_rc tn_search_seed(struct tn_search *search, const char *source, struct tn_err *err)
{
    struct tn_case *test;
    TN_TRY(tn_scope_parse(search, source, &test, err));
    if (!tn_case_subject(test)) {
        tn_case_free(test);
        return tn_fail(err, TN_EINPUT, "it calls nothing that the target defines");
    }
    TN_PUSH(&search->scope->examples, (struct tn_example){test, .written = true});
    return TN_OK;
}

struct tn_budget tn_round_start(struct tn_search *search, const struct tn_search_round *round,
                                double share)
{
    search->timed = round->max_calls == 0;
    if (!search->timed) {
        tn_case_pool_release(&search->case_pool);
        tn_case_pool_init(&search->case_pool, search->base, STEADY_FORKS);
    }
    tn_agenda_choose(search, round->callables);
    return (struct tn_budget){tn_host_now(search->spec.host) + share * round->seconds,
                              search->timed
                                  ? 0
                                  : search->stats.calls +
                                        TN_MAX(1, (int64_t)(share * (double)round->max_calls)),
                              search->timed ? round->patience : 0};
}

static tn_rc confirm_and_write(struct tn_search *search, struct tn_trials *trials, size_t *dropped,
                               struct tn_err *err)
{
    tn_rc rc = tn_confirm(search, trials, err);
    TN_EACH (struct tn_trial *, trial, trials)
        *dropped += (*trial)->dropped;
    if (rc == TN_OK)
        tn_write_tests(search, trials);
    tn_trials_release(trials);
    return rc;
}

/* The tests that have an oracle of their own: exact values, crashes and examples. */
static tn_rc write_specified(struct tn_search *search, struct tn_budget budget, struct tn_err *err)
{
    struct tn_trials trials = {0};
    size_t dropped = 0;
    tn_rc rc = tn_choose_exact(search, &trials, err);
    tn_write_tests(search, &trials);
    TN_TRY(rc);
    TN_TRY(tn_shrink_crashes(search, budget, err));
    tn_choose_examples(search, &trials);
    rc = tn_shrink_examples(search, &trials, budget, err);
    rc = rc == TN_OK ? confirm_and_write(search, &trials, &dropped, err) : rc;
    tn_trials_release(&trials);
    return rc;
}

tn_rc tn_search_explore(struct tn_search *search, const struct tn_search_round *round,
                        struct tn_err *err)
{
    double start = tn_host_now(search->spec.host);
    struct tn_budget whole = tn_round_start(search, round, 1);
    struct tn_trials trials = {0};
    size_t dropped = 0;
    if (!round->callables || round->callables->len)
        TN_TRY(tn_repeater_start_early(search->writer->repeater, err));
    tn_rc rc =
        tn_explore(search, tn_round_start(search, round, EXPLORING_SHARE), round->aim_line, err);
    double explored = tn_host_now(search->spec.host) - start;
    search->stats.seconds += explored;
    TN_TRY(rc);
    tn_usual_judge(search);
    if (search->observer.add_tests)
        TN_TRY(search->observer.add_tests(search->observer.self, round, err));
    TN_TRY(write_specified(search, whole, err));
    whole.deadline = tn_host_now(search->spec.host) + TN_MAX(round->seconds - explored, 0);
    /* What a dropped case was to reach is left for the next best. */
    for (int pass = 0; pass < WRITING_PASSES && rc == TN_OK && (pass == 0 || dropped); pass++) {
        start = tn_host_now(search->spec.host);
        dropped = 0;
        tn_choose_cases(search, &trials);
        rc = tn_separate_calls(search, &trials, err);
        rc = rc == TN_OK ? tn_shrink_trials(search, &trials, false, whole, err) : rc;
        rc = rc == TN_OK ? tn_share_objects(search, &trials, err) : rc;
        rc = rc == TN_OK ? tn_improve_typical(search, &trials, err) : rc;
        rc = rc == TN_OK ? tn_shrink_trials(search, &trials, true, whole, err) : rc;
        rc = rc == TN_OK ? tn_show_effects(search, &trials, err) : rc;
        search->stats.seconds += tn_host_now(search->spec.host) - start;
        rc = rc == TN_OK ? confirm_and_write(search, &trials, &dropped, err) : rc;
    }
    tn_trials_release(&trials);
    return rc;
}

tn_rc tn_search_kill(struct tn_search *search, const struct tn_survivor *survivors, size_t count,
                     const struct tn_search_round *round, size_t *killed, struct tn_err *err)
{
    double start = tn_host_now(search->spec.host);
    struct tn_trials trials = {0};
    size_t dropped = 0;
    *killed = 0;
    struct tn_budget whole = tn_round_start(search, round, 1);
    struct tn_budget looking = tn_round_start(search, round, EXPLORING_SHARE);
    tn_rc rc = tn_kill(search, survivors, count, looking, &trials, killed, err);
    rc = rc == TN_OK ? tn_shrink_killers(search, &trials, whole, err) : rc;
    search->stats.seconds += tn_host_now(search->spec.host) - start;
    rc = rc == TN_OK ? confirm_and_write(search, &trials, &dropped, err) : rc;
    tn_trials_release(&trials);
    return rc;
}

struct tn_search_stats tn_search_stats(const struct tn_search *search)
{
    struct tn_search_stats stats = search->stats;
    for (size_t i = 0; i < search->source->goals.len; i++) {
        const struct tn_goal *goal = &search->source->goals.items[i];
        if (!tn_goal_is_branch(goal) || !goal->callable || !goal->callable->in_scope)
            continue;
        stats.branches_total++;
        stats.branches_reached +=
            search->agenda->covered[i] || tn_corpus_tier(search, i) < TN_TIER_UNFIT;
    }
    return stats;
}

tn_rc tn_search_record(struct tn_search *search, const struct tn_strvec *sources,
                       struct tn_err *err)
{
    struct tn_trials trials = {0};
    size_t dropped = 0;
    tn_rc rc = TN_OK;
    tn_agenda_choose(search, NULL);
    for (size_t i = 0; i < sources->len && rc == TN_OK; i++) {
        struct tn_case *test = NULL;
        rc = tn_scope_parse(search, sources->items[i], &test, err);
        const struct tn_callable *subject = test ? tn_case_subject(test) : NULL;
        if (subject && search->agenda->wanted[subject->index])
            tn_trial_add_take(&trials, test, subject);
        else
            tn_case_free(test);
        rc = rc == TN_EINPUT ? TN_OK : rc;
    }
    rc = rc == TN_OK ? confirm_and_write(search, &trials, &dropped, err) : rc;
    tn_trials_release(&trials);
    return rc;
}

bool tn_search_take_test(struct tn_search *search, struct tn_found_test *out)
{
    struct tn_written *written = NULL;
    TN_EACH (struct tn_written *, each, &search->writer->tests)
        if ((*each)->test.text && (!written || (*each)->place < written->place))
            written = *each;
    if (!written)
        return false;
    *out = (struct tn_found_test){.text = written->test.text, .about = &written->test};
    written->test.text = NULL;
    for (size_t i = 0; i < (written->in_turn ? written->rows.len : 1); i++)
        TN_EACH (const struct tn_check, check, &written->rows.items[i]->checks) {
            struct tn_buf text = {0};
            if (!check->specified_by)
                continue;
            tn_check_put(&text, check, NULL);
            tn_strvec_push_take(&out->specified, tn_buf_detach(&text));
        }
    return true;
}

void tn_found_test_release(struct tn_found_test *found)
{
    free(found->text);
    tn_strvec_release(&found->specified);
}
