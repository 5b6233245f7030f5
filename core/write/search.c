#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/generate/domains.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/run/agenda.h"
#include "oracle/bridge.h"
#include "write/writer.h"

enum { STEADY_LANES = 4, WRITING_PASSES = 3 };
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

void tn_writer_free(struct tn_writer *writer)
{
    tn_bridge_free(writer->bridge);
    tn_repeater_free(writer->repeater);
    TN_EACH (struct tn_written *, written, &writer->tests)
        tn_written_free(*written);
    TN_VEC_RELEASE(&writer->tests);
    tn_set_release(&writer->bodies);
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
    tn_case_pool_init(&search->lanes, search->base, 0);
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
    tn_case_pool_release(&search->lanes);
    tn_writer_free(search->writer);
    tn_worker_free(search->base);
    tn_corpus_free(search->corpus, search->facts);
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

static struct tn_budget start_round(struct tn_search *search, const struct tn_search_round *round,
                                    double share)
{
    search->timed = round->max_calls == 0;
    if (!search->timed) {
        tn_case_pool_release(&search->lanes);
        tn_case_pool_init(&search->lanes, search->base, STEADY_LANES);
    }
    tn_agenda_choose(search, round->callables);
    return (struct tn_budget){tn_host_now(search->spec.host) + share * round->seconds,
                              search->timed
                                  ? 0
                                  : search->stats.calls +
                                        TN_MAX(1, (int64_t)(share * (double)round->max_calls))};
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

tn_rc tn_search_explore(struct tn_search *search, const struct tn_search_round *round,
                        struct tn_err *err)
{
    double start = tn_host_now(search->spec.host);
    struct tn_budget whole = start_round(search, round, 1);
    struct tn_trials trials = {0};
    size_t dropped = 0;
    tn_rc rc =
        tn_explore(search, start_round(search, round, EXPLORING_SHARE), round->aim_line, err);
    double explored = tn_host_now(search->spec.host) - start;
    search->stats.seconds += explored;
    TN_TRY(rc);
    rc = tn_choose_exact(search, &trials, err);
    tn_write_tests(search, &trials);
    TN_TRY(rc);
    TN_TRY(tn_shrink_crashes(search, whole, err));
    tn_choose_examples(search, &trials);
    TN_TRY(confirm_and_write(search, &trials, &dropped, err));
    whole.deadline = tn_host_now(search->spec.host) + TN_MAX(round->seconds - explored, 0);
    /* What a dropped case was to reach is left for the next best. */
    for (int pass = 0; pass < WRITING_PASSES && rc == TN_OK && (pass == 0 || dropped); pass++) {
        start = tn_host_now(search->spec.host);
        dropped = 0;
        tn_choose_cases(search, &trials);
        rc = tn_shrink_trials(search, &trials, whole, err);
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
    struct tn_budget whole = start_round(search, round, 1);
    struct tn_budget looking = start_round(search, round, EXPLORING_SHARE);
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

size_t tn_search_test_count(const struct tn_search *search)
{
    return search->writer->tests.len;
}

const struct tn_test *tn_search_test(const struct tn_search *search, size_t index)
{
    return &search->writer->tests.items[index]->test;
}

/* Sets *row to SIZE_MAX when the name has no "[…]". */
static size_t find_test(const struct tn_search *search, const char *name, size_t *row)
{
    size_t len = strcspn(name, "[");
    for (size_t i = 0; i < search->writer->tests.len; i++) {
        const struct tn_written *written = search->writer->tests.items[i];
        if (!tn_span_is((struct tn_span){name, len}, written->test.name))
            continue;
        *row = SIZE_MAX;
        for (size_t j = 0; name[len] && j < written->ids.len; j++)
            if (tn_span_is((struct tn_span){name + len + 1, strcspn(name + len + 1, "]")},
                           written->ids.items[j]))
                *row = j;
        return name[len] && *row == SIZE_MAX ? SIZE_MAX : i;
    }
    return SIZE_MAX;
}

bool tn_search_drop(struct tn_search *search, const char *test)
{
    size_t row;
    size_t index = find_test(search, test, &row);
    if (index == SIZE_MAX)
        return false;
    struct tn_written *written = search->writer->tests.items[index];
    if (row == SIZE_MAX || written->rows.len == 1) {
        tn_written_free(written);
        TN_REMOVE(&search->writer->tests, index);
        return true;
    }
    tn_trial_free(written->rows.items[row]);
    TN_REMOVE(&written->rows, row);
    free(written->ids.items[row]);
    TN_REMOVE(&written->ids, row);
    tn_written_render(search, written);
    return true;
}

static bool is_stated_by(const struct tn_check *check, const char *statement)
{
    struct tn_buf text = {0};
    tn_check_put(&text, check, NULL);
    size_t head = (size_t)(strstr(text.data, check->left) - text.data) + strlen(check->left) + 1;
    bool stated = strncmp(tn_skip_space(statement), text.data, head) == 0;
    tn_buf_release(&text);
    return stated;
}

bool tn_search_weaken(struct tn_search *search, const char *test, const char *statement)
{
    size_t row;
    size_t index = find_test(search, test, &row);
    if (index == SIZE_MAX)
        return false;
    struct tn_written *written = search->writer->tests.items[index];
    struct tn_trial *trial = written->rows.items[0];
    size_t before = trial->checks.len;
    for (int pass = statement ? 0 : 1;
         written->rows.len == 1 && pass < 2 && trial->checks.len == before; pass++)
        for (size_t i = before; i-- > 0;) {
            const struct tn_check *check = &trial->checks.items[i];
            bool is_value =
                !tn_check_is_about_type(check) && !tn_has_any_word(check->left, "shape dtype len");
            if (!check->specified_by && (pass ? is_value : is_stated_by(check, statement)))
                tn_checks_remove(&trial->checks, i);
        }
    if (trial->checks.len == before || !trial->checks.len)
        return tn_search_drop(search, test);
    tn_written_render(search, written);
    return true;
}
