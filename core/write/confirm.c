/* Gives each trial its checks: it is observed, repeated in other surroundings, and at last run as
 * it will be written. A trial that does not end the same way each time is dropped. */
#include "write/trial.h"

#include "write/writer.h"

#define SLOWEST_EXAMPLE_SECONDS 0.5

void tn_trial_drop(struct tn_trial *trial)
{
    trial->dropped = true;
    if (trial->origin)
        trial->origin->refused = true;
}

static void read_crash(struct tn_trial *trial, const struct tn_job *job)
{
    const char *what = job->what ? job->what : "crashed";
    trial->crashes = true;
    trial->dropped = job->end != TN_END_CRASHED;
    trial->suspicion = tn_suspicion_new_take(
        "no-crash", "crash", "", what, "a result or an exception", tn_format("Python %s", what));
    tn_set_string(&trial->topic, "does_not_crash");
    trial->specified_by = "property";
}

static void ask_about(const struct tn_trial *trial, cJSON *request)
{
    tn_ask_for_values(request, trial->test);
    tn_json_set_bool(request, "unordered", true);
    tn_json_set_bool(request, "reseed", true);
    tn_ask_about_example(request, trial);
    tn_ask_for_outcomes(request, &trial->checks);
}

static void add_first_run(struct tn_case_batch *batch, const struct tn_trial *trial, size_t tag)
{
    cJSON *request = tn_case_batch_add_take(batch, tn_case_copy(trial->test), true, tag)->request;
    ask_about(trial, request);
    tn_json_set_bool(request, "profiled", true);
}

/* Polishes the cases and runs them. Some objects cannot be given a known state, as a lazy module
 * that has no weights yet cannot: those run again as they were. */
static tn_rc run_polished(struct tn_search *search, struct tn_trials *trials,
                          struct tn_case_batch *batch, struct tn_err *err)
{
    struct tn_case_batch again = {.patient = true};
    struct tn_cases drawn = {0};
    for (size_t i = 0; i < trials->len; i++) {
        TN_PUSH(&drawn, tn_case_copy(trials->items[i]->test));
        tn_case_polish(search, trials->items[i]->test);
        add_first_run(batch, trials->items[i], i);
    }
    tn_case_pool_reset(&search->case_pool);
    tn_rc rc = tn_case_pool_run(&search->case_pool, batch, err);
    for (size_t i = 0; rc == TN_OK && i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        const cJSON *error = tn_json_get(batch->jobs.items[i].record, "error");
        if (!trial->origin || !error || tn_json_bool(error, "through", false))
            continue;
        tn_case_free(trial->test);
        trial->test = tn_case_copy(drawn.items[i]);
        tn_case_polish_as_drawn(search, trial->test);
        add_first_run(&again, trial, i);
    }
    rc = rc == TN_OK ? tn_case_pool_run(&search->case_pool, &again, err) : rc;
    TN_EACH (struct tn_job, job, &again.jobs) {
        struct tn_job first = batch->jobs.items[job->tag];
        batch->jobs.items[first.tag] = *job;
        *job = first;
    }
    tn_case_batch_release(&again);
    tn_cases_release(&drawn);
    return rc;
}

/* Sets the first run of each trial that can become a test. */
static tn_rc observe(struct tn_search *search, struct tn_trials *trials, struct tn_entry **runs,
                     struct tn_err *err)
{
    struct tn_case_batch batch = {.patient = true};
    tn_rc rc = run_polished(search, trials, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        struct tn_trial *trial = trials->items[i];
        struct tn_job *job = &batch.jobs.items[i];
        if (trial->crashes || (trial->is_example && job->end == TN_END_CRASHED)) {
            read_crash(trial, job);
            continue;
        }
        bool slow = search->timed && trial->docstring &&
                    tn_json_double(job->record, "seconds", 0) > SLOWEST_EXAMPLE_SECONDS;
        runs[i] = tn_entry_new(search, job);
        if (runs[i] && tn_trial_read_ending(search, trial, runs[i]) && (!slow || trial->suspicion))
            tn_specify(search, trial);
        else
            tn_trial_drop(trial);
    }
    tn_case_batch_release(&batch);
    return rc;
}

/* Weakens what the trial says of a message or a warning, where this run shows another. */
static bool ends_the_same(struct tn_trial *trial, const cJSON *record)
{
    const cJSON *error = tn_json_get(record, "error");
    const cJSON *warned = tn_json_get(record, "warned");
    if (!record || tn_json_get(record, "abandoned") || tn_json_get(record, "effect") ||
        tn_json_bool(record, "spoiled", false) || tn_json_bool(record, "hidden", false))
        return false;
    if (trial->match && !trial->suspicion &&
        !strstr(tn_json_str(error, "message", ""), trial->match))
        tn_set_string(&trial->match, NULL);
    if (!tn_equal(tn_json_str(warned, "category", NULL), trial->warns))
        tn_set_string(&trial->warns, NULL);
    if (trial->warning && !strstr(tn_json_str(warned, "message", ""), trial->warning))
        tn_set_string(&trial->warning, NULL);
    return tn_equal(tn_json_str(error, "type", NULL), trial->error);
}

static void read_repetition(const struct tn_search *search, struct tn_trial *trial,
                            const struct tn_repetition *repetition)
{
    struct tn_records runs = {0};
    bool same = ends_the_same(trial, repetition->first);
    TN_PUSH(&runs, repetition->first);
    TN_EACH (cJSON *const, record, &repetition->records) {
        same = same && ends_the_same(trial, *record) &&
               tn_example_ends_alike(repetition->first, *record);
        TN_PUSH(&runs, *record);
    }
    if (same) {
        tn_trial_settle_checks(trial, &runs);
        if (!trial->suspicion && !trial->error && !(trial->docstring && trial->checks.len))
            tn_trial_record(search, trial,
                            !trial->kills.len &&
                                (!trial->origin || tn_trial_is_typical(search->source, trial)),
                            &runs);
    } else {
        tn_trial_drop(trial);
    }
    TN_VEC_RELEASE(&runs);
}

static tn_rc repeat(struct tn_search *search, struct tn_trials *trials, struct tn_entry **runs,
                    struct tn_err *err)
{
    struct tn_repetition *repetitions = tn_alloc(trials->len, sizeof *repetitions);
    cJSON *requests = cJSON_CreateArray();
    for (size_t i = 0; i < trials->len; i++) {
        const struct tn_trial *trial = trials->items[i];
        if (trial->dropped || trial->crashes)
            continue;
        cJSON *request = tn_json_push_object(requests);
        ask_about(trial, request);
        repetitions[i] = (struct tn_repetition){trial->test, request, runs[i]->record};
    }
    tn_rc rc =
        tn_repeat(search->writer->repeater, &search->case_pool, repetitions, trials->len, err);
    for (size_t i = 0; i < trials->len; i++) {
        if (rc == TN_OK && repetitions[i].test)
            read_repetition(search, trials->items[i], &repetitions[i]);
        tn_repetition_release(&repetitions[i]);
    }
    cJSON_Delete(requests);
    free(repetitions);
    return rc;
}

/* A literal may not read back as the value that it was made from. */
static tn_rc run_as_written(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    struct tn_case_batch batch = {.patient = true};
    for (size_t i = 0; i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        if (trial->dropped || trial->crashes)
            continue;
        tn_trial_tidy(trial);
        tn_trial_spare_print(trial);
        if (!trial->suspicion && trial->checks.len)
            tn_ask_for_outcomes(
                tn_case_batch_add_take(&batch, tn_case_copy(trial->test), true, i)->request,
                &trial->checks);
    }
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        const cJSON *record = batch.jobs.items[i].record;
        struct tn_trial *trial = trials->items[batch.jobs.items[i].tag];
        if (!ends_the_same(trial, record))
            tn_trial_drop(trial);
        for (size_t j = trial->checks.len; j-- > 0;)
            if (tn_check_outcome(&record, 1, j) != TN_CHECK_HELD)
                tn_checks_remove(&trial->checks, j);
    }
    tn_case_batch_release(&batch);
    return rc;
}

static tn_rc check(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    if (!trials->len)
        return TN_OK;
    struct tn_entry **runs = (struct tn_entry **)tn_alloc(trials->len, sizeof(struct tn_entry *));
    tn_rc rc = observe(search, trials, runs, err);
    rc = rc == TN_OK ? repeat(search, trials, runs, err) : rc;
    for (size_t i = 0; i < trials->len; i++) {
        tn_entry_assign(&trials->items[i]->run, runs[i]);
        tn_entry_assign(&runs[i], NULL);
    }
    free((void *)runs);
    return rc;
}

/* A suspected bug is shown on its smallest input. An example stays as its author wrote it. */
static tn_rc shrink_suspects(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    struct tn_trials suspects = {0};
    struct tn_trials smaller = {0};
    TN_EACH (struct tn_trial *, trial, trials)
        if ((*trial)->suspicion && !(*trial)->dropped && !(*trial)->crashes &&
            !(*trial)->is_example)
            TN_PUSH(&suspects, *trial);
    tn_rc rc = suspects.len ? tn_shrink_broken(search, &suspects, &smaller, err) : TN_OK;
    rc = rc == TN_OK ? check(search, &smaller, err) : rc;
    for (size_t i = 0; rc == TN_OK && i < suspects.len; i++)
        if (smaller.items[i]->suspicion && !smaller.items[i]->dropped) {
            struct tn_trial whole = *suspects.items[i];
            *suspects.items[i] = *smaller.items[i];
            *smaller.items[i] = whole;
        }
    tn_trials_release(&smaller);
    TN_VEC_RELEASE(&suspects);
    return rc;
}

/* A law that held gets a test of its own, so that each test is about one thing. */
static void separate_properties(struct tn_trials *trials)
{
    for (size_t i = 0, count = trials->len; i < count; i++) {
        struct tn_trial *trial = trials->items[i];
        for (size_t j = trial->checks.len; !trial->dropped && !trial->suspicion && j-- > 0;) {
            const struct tn_check *check = &trial->checks.items[j];
            if (!tn_equal(check->specified_by, "property") || trial->checks.len == 1)
                continue;
            struct tn_trial *own =
                tn_trial_add_take(trials, tn_case_copy(trial->test), trial->subject);
            own->is_property = true;
            own->specified_by = check->specified_by;
            own->topic = tn_replace(check->law, "-", "_");
            own->warns = tn_strdup(trial->warns);
            own->uses_files = trial->uses_files;
            own->changes_state = trial->changes_state;
            tn_checks_add_copy(&own->checks, check);
            tn_checks_remove(&trial->checks, j);
            if (tn_equal(trial->specified_by, "property"))
                trial->specified_by = NULL;
        }
        TN_EACH (const struct tn_check, check, &trial->checks)
            trial->specified_by = trial->specified_by ? trial->specified_by : check->specified_by;
    }
}

tn_rc tn_confirm(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    TN_TRY(check(search, trials, err));
    TN_TRY(shrink_suspects(search, trials, err));
    tn_withhold_contradictions(search, trials);
    separate_properties(trials);
    TN_TRY(run_as_written(search, trials, err));
    tn_prune_trials(search, trials);
    return TN_OK;
}
