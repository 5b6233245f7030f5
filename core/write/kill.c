/* Looks for calls that tell a surviving mutant from the real code. */
#include "write/trial.h"

#include "base/hash.h"
#include "base/sample.h"
#include "cases/explore/corpus.h"
#include "cases/model/oddity.h"
#include "cases/run/agenda.h"
#include "cases/shrink/shrink.h"
#include "write/enrich.h"
#include "write/writer.h"

enum { MAX_CANDIDATES = 40, MAX_PARENTS = 12, MAX_MUTANTS_AT_ONCE = 16, PASSES = 6 };

static void add_parent(struct tn_entry *entry, struct tn_entry **parents, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        if (parents[i] == entry)
            return;
    if (entry && entry->tier < TN_TIER_UNFIT && *count < MAX_PARENTS &&
        (!*count || !tn_case_oddities(entry->test)))
        parents[(*count)++] = entry;
}

static void add_unless_tried(struct tn_case_batch *batch, const struct tn_case *test, int line,
                             struct tn_set *tried)
{
    struct tn_buf text = {0};
    tn_case_put(&text, test, false);
    if (tn_set_add(tried, tn_hash_mix(tn_hash_text(text.data), (uint64_t)line)))
        tn_observe_later(batch, test, 0);
    tn_buf_release(&text);
}

/* A line that has no goal of its own is inside a statement, which any case may have run. */
static bool runs_line(const struct tn_search *search, const struct tn_entry *run, int line)
{
    TN_EACH (const int, hit, &run->hits)
        if (search->source->goals.items[*hit].line == line)
            return true;
    return tn_goal_at(search->source, line, 0) == SIZE_MAX;
}

static bool enters(const struct tn_search *search, const struct tn_entry *run,
                   const struct tn_callable *callable)
{
    TN_EACH (const int, hit, &run->hits)
        if (search->source->goals.items[*hit].callable == callable)
            return true;
    return false;
}

/* A change of a test that is written reads as well as that does, and may become a row of it. */
static void add_written(const struct tn_search *search, const struct tn_callable *callable,
                        int line, struct tn_entry **parents, size_t *count)
{
    for (int own = 2; own-- > 0;)
        TN_EACH (struct tn_written *const, written, &search->writer->tests)
            TN_EACH (struct tn_trial *const, trial, &(*written)->rows)
                if (*count < MAX_PARENTS / 2 && (*trial)->run && !(*trial)->suspicion &&
                    ((*trial)->subject == callable) == own &&
                    enters(search, (*trial)->run, callable) &&
                    runs_line(search, (*trial)->run, line))
                    add_parent((*trial)->run, parents, count);
}

/* Cases that run the line, and changes of them; when those have failed, new calls too. A default's
 * mutant is on the line of its `def`. */
static void add_candidates(struct tn_search *search, int line, bool again, struct tn_set *tried,
                           struct tn_case_batch *batch)
{
    const struct tn_callable *callable = tn_facts_at_line(search->facts, line);
    const struct tn_goal *near = NULL;
    struct tn_entry *parents[MAX_PARENTS];
    size_t count = 0;
    add_written(search, callable, line, parents, &count);
    for (size_t i = 0; i < search->source->goals.len; i++) {
        const struct tn_goal *goal = &search->source->goals.items[i];
        if (goal->callable != callable || goal->line < line)
            continue;
        near = !near || (goal->line == line && !*near->text) ? goal : near;
        add_parent(search->corpus->progress[i].best, parents, &count);
        add_parent(search->corpus->progress[i].recent, parents, &count);
        add_parent(search->corpus->progress[i].nearest, parents, &count);
    }
    for (size_t i = 0; count && i < MAX_CANDIDATES; i++) {
        struct tn_case *test = NULL;
        if (i < count && !again)
            test = tn_case_copy(parents[i]->test);
        else if (again && i % 3 == 0 && callable && !callable->is_private)
            test = tn_build_case(search, callable);
        else if (i % 4 == 1)
            test = tn_enrich(search, parents[i / 4 % count]);
        else
            test = tn_mutate(search, parents[i % count], i % 2 ? near : NULL);
        tn_case_last(test)->example = 0;
        if (!tn_case_is_unfit_to_run(search, test) && !tn_case_oddities(test)) {
            tn_case_polish(search, test);
            add_unless_tried(batch, test, line, tried);
        }
        tn_case_free(test);
    }
}

/* The expression that shows the difference, "" if the two end differently, or NULL. The caller
 * frees. What differs is what would not be steady, were both runs of the same code. */
static char *difference(const struct tn_entry *real, const cJSON *mutated)
{
    const cJSON *error = tn_json_get(mutated, "error");
    if (!mutated || tn_json_get(mutated, "abandoned"))
        return NULL;
    if (!tn_equal(tn_json_str(real->error, "type", ""), tn_json_str(error, "type", "")))
        return tn_strdup("");
    if (error ||
        cJSON_Compare(tn_json_get(real->record, "after"), tn_json_get(mutated, "after"), true))
        return NULL;
    const cJSON *runs[] = {real->record, mutated};
    struct tn_checks own = {0};
    struct tn_checks shared = {0};
    tn_checks_add_steady(&own, runs, 1, "after");
    tn_checks_add_steady(&shared, runs, 2, "after");
    char *found = NULL;
    TN_EACH (struct tn_check, check, &own)
        if (!found && !tn_checks_have(&shared, check))
            found = tn_strdup(check->left);
    tn_checks_release(&shared);
    tn_checks_release(&own);
    return found;
}

struct contest {
    struct tn_entry *real[MAX_CANDIDATES];
    struct tn_trial *trials[MAX_CANDIDATES];
    size_t count;
};

static bool is_fit(const struct tn_search *search, const struct tn_entry *run)
{
    const struct tn_callable *subject = run ? tn_case_subject(run->test) : NULL;
    return subject && search->agenda->wanted[subject->index] && run->hits.len &&
           !tn_case_oddities(run->test) && !tn_case_detours(run->test) && !run->bulky &&
           run->tier < TN_TIER_UNFIT && run->tier % TN_TIER_PRIVATE != TN_TIER_LIBRARY_RAISES &&
           (run->tier < TN_TIER_PRIVATE || subject->is_private);
}

static int cost_of(const struct tn_entry *run)
{
    return run->weight / (tn_case_shared(run->test) ? 2 : 1) + 30 * (int)run->test->statements.len +
           80 * tn_result_is_unreadable(run->record) +
           40 * ((int)run->tier + (!run->error && tn_result_is_blank(run->record)));
}

/* Prefers a case that has told another mutant apart already, then the shortest. */
static bool settle(struct contest *contest, const struct tn_case_batch *mutated,
                   struct tn_trials *out)
{
    size_t best = SIZE_MAX;
    int least = 0;
    char *shown_by = NULL;
    for (size_t i = 0; i < mutated->jobs.len; i++) {
        int cost = contest->trials[i] ? 0 : cost_of(contest->real[i]);
        char *found = best == SIZE_MAX || cost < least
                          ? difference(contest->real[i], mutated->jobs.items[i].record)
                          : NULL;
        if (found) {
            free(shown_by);
            shown_by = found;
            best = i;
            least = cost;
        }
    }
    if (best == SIZE_MAX)
        return false;
    const struct tn_entry *real = contest->real[best];
    if (!contest->trials[best])
        contest->trials[best] =
            tn_trial_add_take(out, tn_case_copy(real->test), tn_case_subject(real->test));
    TN_PUSH(&contest->trials[best]->kills, mutated->mutant);
    tn_strvec_push_take(&contest->trials[best]->vital, shown_by);
    return true;
}

struct hunt {
    struct tn_budget budget;
    struct tn_set tried; /* hashes of a case, and of the line that it was for */
    double last_kill;
};

/* For survivors that share a line. Those that it tells apart lose their request. */
static tn_rc hold_contest(struct tn_search *search, struct tn_survivor *survivors, size_t count,
                          bool again, struct hunt *hunt, struct tn_trials *out, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    struct tn_case_batch mutated[MAX_MUTANTS_AT_ONCE] = {0};
    struct contest contest = {0};
    struct tn_set own = {0}; /* the line has further survivors, for which no case has been tried */
    add_candidates(search, survivors[0].line, again,
                   count < MAX_MUTANTS_AT_ONCE ? &hunt->tried : &own, &batch);
    tn_set_release(&own);
    search->stats.calls += (int64_t)batch.jobs.len;
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        struct tn_entry *run = tn_entry_new_weighed(search, &batch.jobs.items[i]);
        if (is_fit(search, run) && runs_line(search, run, survivors[0].line))
            tn_entry_assign(&contest.real[contest.count++], run);
        tn_entry_assign(&run, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        mutated[i].mutant = survivors[i].request;
        for (size_t j = 0; j < contest.count; j++)
            tn_observe_later(&mutated[i], contest.real[j]->test, j);
        search->stats.calls += (int64_t)contest.count;
    }
    if (rc == TN_OK)
        rc = tn_case_pool_run_each(&search->case_pool, mutated, count, false, err);
    for (size_t i = 0; i < count; i++) {
        if (rc == TN_OK && settle(&contest, &mutated[i], out)) {
            survivors[i].request = NULL;
            hunt->last_kill = tn_host_now(search->spec.host);
        }
        tn_case_batch_release(&mutated[i]);
    }
    for (size_t i = 0; i < contest.count; i++)
        tn_entry_assign(&contest.real[i], NULL);
    tn_case_batch_release(&batch);
    return rc;
}

static bool is_over(const struct tn_search *search, const struct hunt *hunt)
{
    double idle = tn_host_now(search->spec.host) - hunt->last_kill;
    return tn_budget_spent(search, hunt->budget) ||
           (hunt->budget.patience > 0 && idle > hunt->budget.patience / 2);
}

static tn_rc go_through(struct tn_search *search, struct tn_survivor *survivors, size_t count,
                        bool again, struct hunt *hunt, struct tn_trials *out, struct tn_err *err)
{
    TN_VEC(size_t) starts = {0}; /* of the runs of survivors that share a line */
    TN_VEC(int) functions = {0};
    for (size_t i = 0, start = 0; i < count; i++) {
        if (i && i - start < MAX_MUTANTS_AT_ONCE && survivors[i].line == survivors[start].line)
            continue;
        const struct tn_callable *callable = tn_facts_at_line(search->facts, survivors[i].line);
        start = i;
        TN_PUSH(&starts, start);
        TN_PUSH(&functions, callable ? (int)callable->index : -1);
    }
    TN_PUSH(&starts, count);
    size_t *order = tn_fair_order(functions.items, functions.len);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < functions.len && !is_over(search, hunt); i++) {
        size_t start = starts.items[order[i]], end = starts.items[order[i] + 1];
        tn_host_progress(search->spec.host, "search", (double)i, (double)functions.len,
                         "surviving mutants");
        rc = hold_contest(search, survivors + start, end - start, again, hunt, out, err);
    }
    free(order);
    TN_VEC_RELEASE(&functions);
    TN_VEC_RELEASE(&starts);
    return rc;
}

/* Some mutants change nothing at all, so it stops after two passes in a row that kill none. */
tn_rc tn_kill(struct tn_search *search, const struct tn_survivor *survivors, size_t count,
              struct tn_budget budget, struct tn_trials *out, size_t *killed, struct tn_err *err)
{
    TN_VEC(struct tn_survivor) left = {0};
    for (size_t i = 0; i < count; i++)
        TN_PUSH(&left, survivors[i]);
    struct hunt hunt = {budget, .last_kill = tn_host_now(search->spec.host)};
    tn_rc rc = TN_OK;
    for (int pass = 0, idle = 0; rc == TN_OK && pass < PASSES && idle < 2; pass++) {
        size_t before = left.len;
        rc = go_through(search, left.items, left.len, pass > 0, &hunt, out, err);
        for (size_t i = left.len; i-- > 0;)
            if (!left.items[i].request)
                TN_REMOVE(&left, i);
        idle = left.len == before ? idle + 1 : 0;
    }
    *killed = count - left.len;
    tn_set_release(&hunt.tried);
    TN_VEC_RELEASE(&left);
    return rc;
}

struct killers {
    struct tn_search *search;
    const struct tn_trials *trials;
    bool must_be_readable;
};

static void add_observed(void *context, size_t index, const struct tn_case *test,
                         struct tn_case_batch *batch)
{
    const struct killers *killers = context;
    struct tn_case *polished = tn_case_copy(test);
    tn_case_polish(killers->search, polished);
    tn_observe_later(batch, polished, index);
    tn_case_free(polished);
}

/* `mutated` has a batch for each of the trial's mutants, and each batch has the same attempts. */
static void keep_first_killer(struct tn_trial *trial, struct tn_shrink_attempt *attempts,
                              const struct tn_case_batch *mutated)
{
    bool found = false;
    for (size_t j = 0; j < mutated->jobs.len; j++) {
        struct tn_shrink_attempt *attempt = &attempts[mutated->jobs.items[j].tag];
        struct tn_strvec vital = {0};
        attempt->holds = !found;
        for (size_t i = 0; attempt->holds && i < trial->kills.len; i++) {
            char *shown = difference(attempt->run, mutated[i].jobs.items[j].record);
            attempt->holds = shown != NULL;
            tn_strvec_push_unique(&vital, shown ? shown : "");
            free(shown);
        }
        found |= attempt->holds;
        tn_strvec_release(attempt->holds ? &trial->vital : &vital);
        if (attempt->holds)
            trial->vital = vital;
    }
}

static tn_rc same_kills(void *context, struct tn_shrink_attempt *attempts, size_t count,
                        struct tn_err *err)
{
    const struct killers *killers = context;
    struct tn_search *search = killers->search;
    TN_VEC(struct tn_case_batch) mutated = {0};
    size_t *first = tn_alloc(killers->trials->len, sizeof *first); /* of each trial's batches */
    for (size_t i = 0; i < killers->trials->len; i++) {
        first[i] = mutated.len;
        TN_EACH (const cJSON *, mutant, &killers->trials->items[i]->kills)
            TN_PUSH(&mutated, (struct tn_case_batch){.mutant = *mutant});
    }
    for (size_t i = 0; i < count; i++) {
        const struct tn_trial *trial = killers->trials->items[attempts[i].index];
        attempts[i].holds &=
            is_fit(search, attempts[i].run) &&
            tn_case_subject(attempts[i].run->test) == trial->subject &&
            !(killers->must_be_readable && tn_result_is_unreadable(attempts[i].run->record));
        for (size_t j = 0; attempts[i].holds && j < trial->kills.len; j++, search->stats.calls++)
            tn_observe_later(&mutated.items[first[attempts[i].index] + j], attempts[i].run->test,
                             i);
    }
    tn_rc rc = tn_case_pool_run_each(&search->case_pool, mutated.items, mutated.len, false, err);
    for (size_t i = 0; rc == TN_OK && i < killers->trials->len; i++)
        keep_first_killer(killers->trials->items[i], attempts, &mutated.items[first[i]]);
    TN_EACH (struct tn_case_batch, batch, &mutated)
        tn_case_batch_release(batch);
    TN_VEC_RELEASE(&mutated);
    free(first);
    return rc;
}

tn_rc tn_shrink_killers(struct tn_search *search, const struct tn_trials *trials,
                        struct tn_budget budget, struct tn_err *err)
{
    struct killers killers = {search, trials};
    struct tn_case **cases = tn_alloc(trials->len, sizeof *cases);
    for (size_t i = 0; i < trials->len; i++)
        cases[i] = trials->items[i]->test;
    struct tn_shrink_predicate predicate = {&killers, TN_SHRINK_TIDY, add_observed, same_kills};
    tn_rc rc = tn_shrink_cases(search, cases, trials->len, &predicate, budget, err);
    predicate.depth = TN_SHRINK_TELLING;
    killers.must_be_readable = true;
    rc = rc == TN_OK ? tn_shrink_cases(search, cases, trials->len, &predicate, budget, err) : rc;
    free(cases);
    return rc;
}
