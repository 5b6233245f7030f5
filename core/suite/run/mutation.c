#include "suite/run/mutation.h"

#include "base/sample.h"
#include "base/text.h"
#include "base/utf8.h"
#include "exec/resources.h"
#include "suite/text/statements.h"

enum {
    MAX_SHOWN_BYTES = 80,
    SHOWN_LEAD_BYTES = 30,
    MAX_TESTS_PER_MUTANT = 200,
    MOST_SHARES = 8,
    LEAST_TRIALS_A_SHARE = 40, /* since each collects the suite anew */
    LISTING_SECONDS = 120,
    TRIAL_SECONDS = 60,
};

/* A test that takes this much longer under a mutant is taken to loop for ever. */
static double seconds_allowed(double usual)
{
    return 0.3 + 5 * usual;
}

/* A piece of text that shows the byte at which it differs from its counterpart. */
static char *excerpt(const char *text, size_t difference)
{
    size_t len = strlen(text);
    size_t start = len > MAX_SHOWN_BYTES && difference > SHOWN_LEAD_BYTES
                       ? tn_utf8_clip(text, len, difference - SHOWN_LEAD_BYTES)
                       : 0;
    size_t shown = tn_utf8_clip(text + start, len - start, MAX_SHOWN_BYTES);
    return tn_format("%s%.*s%s", start ? "..." : "", (int)shown, text + start,
                     start + shown < len ? "..." : "");
}

tn_rc tn_mutants_list(struct tn_subject *subject, struct tn_mutants *out, struct tn_err *err)
{
    cJSON *request = tn_subject_request(subject, "mutants.describe");
    cJSON *result = NULL;
    /* The parent is asked, so that every later fork inherits the list. */
    tn_rc rc = tn_worker_ask(tn_subject_worker(subject), request, LISTING_SECONDS, &result, err);
    TN_JSON_EACH (item, tn_json_get(result, "mutants")) {
        const char *before = tn_json_str(item, "before", "");
        const char *after = tn_json_str(item, "after", "");
        size_t difference = 0;
        while (before[difference] && before[difference] == after[difference])
            difference++;
        struct tn_mutant mutant = {
            .id = out->len,
            .line = (int)tn_json_int(item, "line", 0),
            .function = (int)tn_json_int(item, "function", 0),
            .kind = tn_strdup(tn_json_str(item, "kind", "")),
            .before = excerpt(before, difference),
            .after = excerpt(after, difference),
        };
        TN_PUSH(out, mutant);
    }
    cJSON_Delete(result);
    cJSON_Delete(request);
    return rc == TN_OK ? rc : tn_err_wrap(err, "cannot list the mutants");
}

void tn_mutants_release(struct tn_mutants *mutants)
{
    TN_EACH (struct tn_mutant, mutant, mutants) {
        free(mutant->kind);
        free(mutant->before);
        free(mutant->after);
        free(mutant->killed_by);
        free(mutant->killed_at);
    }
    TN_VEC_RELEASE(mutants);
}

cJSON *tn_mutant_request(const struct tn_mutant *mutant)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "mutants.install");
    tn_json_set_int(request, "id", (int64_t)mutant->id);
    return request;
}

struct trials {
    struct tn_host *host;
    struct tn_mutants *mutants;
    TN_VEC(const struct tn_test_record *) tests; /* those that pass, the narrowest first */
    cJSON *planned;
    bool sole_killers;
    size_t settled;
    size_t total;
    double deadline; /* or 0 */
};

/* The trials of one process at a time. */
struct trial_share {
    struct trials *trials;
    cJSON *request;
    cJSON *waiting; /* the request's list, less what is settled */
    bool started;   /* the first of them is in hand */
    int warming;    /* the test that runs without a mutant, or -1 */
};

static size_t lines_covered(const struct tn_test_record *record)
{
    return tn_coverage_gain(&record->coverage, &(struct tn_coverage){0}).lines;
}

static int compare_tests(const void *a, const void *b)
{
    size_t first = lines_covered(*(const struct tn_test_record *const *)a);
    size_t second = lines_covered(*(const struct tn_test_record *const *)b);
    return (first > second) - (first < second);
}

static void add_tests(struct trials *trials, const struct tn_results *results,
                      const struct tn_map *spare, bool are_spare)
{
    TN_VEC(const struct tn_test_record *) tests = {0};
    TN_EACH (const struct tn_test_record, record, &results->records)
        if (record->outcome == TN_TEST_PASSED &&
            (spare && tn_map_has(spare, record->name)) == are_spare)
            TN_PUSH(&tests, record);
    TN_SORT(&tests, compare_tests);
    TN_EACH (const struct tn_test_record *, test, &tests)
        TN_PUSH(&trials->tests, *test);
    TN_VEC_RELEASE(&tests);
}

/* Fills `reaching` with the tests that run a mutant's line, and gives their number. */
static int find_reaching(const struct trials *trials, const struct tn_codemap *map,
                         const struct tn_mutant *mutant, int reaching[MAX_TESTS_PER_MUTANT])
{
    size_t line = tn_codemap_find_line(map, mutant->line);
    int count = 0;
    for (size_t k = 0; k < trials->tests.len && count < MAX_TESTS_PER_MUTANT; k++)
        if (tn_coverage_has_line(&trials->tests.items[k]->coverage, line))
            reaching[count++] = (int)k;
    return count;
}

/* The order is that of all the mutants that a test reaches, so that a later call carries the same
 * sample on. Survivors go first, since new tests are aimed at them. */
static void plan_trials(struct trials *trials, const struct tn_codemap *map, size_t limit)
{
    TN_VEC(struct tn_mutant *) reached = {0};
    TN_VEC(int) functions = {0};
    int reaching[MAX_TESTS_PER_MUTANT];
    TN_EACH (struct tn_mutant, mutant, trials->mutants) {
        if (mutant->state != TN_MUTANT_KILLED && !find_reaching(trials, map, mutant, reaching)) {
            mutant->state = TN_MUTANT_UNREACHED;
            continue;
        }
        if (mutant->state == TN_MUTANT_UNREACHED)
            mutant->state = TN_MUTANT_UNTRIED;
        mutant->awaits_new_tests = mutant->state == TN_MUTANT_SURVIVED;
        TN_PUSH(&reached, mutant);
        TN_PUSH(&functions, mutant->function);
    }
    size_t *order = tn_fair_order(functions.items, functions.len);
    for (size_t i = 0; i < 2 * reached.len && !(limit && trials->total == limit); i++) {
        const struct tn_mutant *mutant = reached.items[order[i % reached.len]];
        if (mutant->state != (i < reached.len ? TN_MUTANT_SURVIVED : TN_MUTANT_UNTRIED))
            continue;
        int count = find_reaching(trials, map, mutant, reaching);
        cJSON *trial = tn_json_push_object(trials->planned);
        tn_json_set_int(trial, "id", (int64_t)mutant->id);
        tn_json_set_take(trial, "tests", cJSON_CreateIntArray(reaching, count));
        trials->total++;
    }
    free(order);
    TN_VEC_RELEASE(&functions);
    TN_VEC_RELEASE(&reached);
}

static void plan_rival_trials(struct trials *trials, const struct tn_codemap *map, size_t limit)
{
    int reaching[MAX_TESTS_PER_MUTANT];
    TN_EACH (struct tn_mutant, mutant, trials->mutants) {
        int all = mutant->killed_by ? find_reaching(trials, map, mutant, reaching) : 0, count = 0;
        for (int i = 0; i < all; i++)
            if (!tn_equal(trials->tests.items[reaching[i]]->name, mutant->killed_by))
                reaching[count++] = reaching[i];
        if (all && mutant->rivals == count + 1)
            continue;
        mutant->alone = all && !count;
        mutant->rivals = mutant->alone;
        if (!count || (limit && trials->total == limit))
            continue;
        cJSON *trial = tn_json_push_object(trials->planned);
        tn_json_set_int(trial, "id", (int64_t)mutant->id);
        tn_json_set_take(trial, "tests", cJSON_CreateIntArray(reaching, count));
        trials->total++;
    }
}

static void settle(struct trial_share *share, enum tn_mutant_state state, const char *killer,
                   const char *statement)
{
    struct trials *trials = share->trials;
    const cJSON *trial = tn_json_first(share->waiting);
    struct tn_mutant *mutant = &trials->mutants->items[tn_json_int(trial, "id", 0)];
    mutant->alone = trials->sole_killers && state == TN_MUTANT_SURVIVED;
    mutant->rivals = trials->sole_killers ? cJSON_GetArraySize(tn_json_get(trial, "tests")) + 1 : 0;
    if (!trials->sole_killers) {
        mutant->state = state;
        mutant->awaits_new_tests = false;
        tn_set_string(&mutant->killed_by, killer);
        tn_set_string(&mutant->killed_at, statement);
    }
    cJSON_DeleteItemFromArray(share->waiting, 0);
    share->started = false;
    trials->settled++;
    tn_host_progress(trials->host, "mutation", (double)trials->settled, (double)trials->total,
                     NULL);
}

static void on_message(void *context, const cJSON *message)
{
    struct trial_share *share = context;
    share->warming = (int)tn_json_int(message, "warming", -1);
    if (tn_json_get(message, "start")) {
        share->started = tn_json_first(share->waiting) != NULL;
    } else if (tn_json_get(message, "id") && share->started) {
        size_t killer = (size_t)tn_json_int(message, "killer", -1);
        int line = (int)tn_json_int(message, "line", 0);
        char *statement =
            line ? tn_logical_line_at(tn_json_str(share->request, "text", ""), line) : NULL;
        if (killer < share->trials->tests.len)
            settle(share, TN_MUTANT_KILLED, share->trials->tests.items[killer]->name, statement);
        else
            settle(share, TN_MUTANT_SURVIVED, NULL, NULL);
        free(statement);
    }
}

/* Does nothing once the trials or the seconds have run out. */
static tn_rc send_share(struct trial_share *share, struct tn_worker *fork, struct tn_err *err)
{
    double deadline = share->trials->deadline;
    double left = deadline > 0 ? deadline - tn_host_now(share->trials->host) : 0;
    if (!tn_json_first(share->waiting) || (deadline > 0 && left <= 0))
        return TN_OK;
    tn_json_set_double(share->request, "seconds", left);
    share->warming = -1;
    struct tn_call call = {.request = share->request,
                           .timeout = TRIAL_SECONDS,
                           .renew = true,
                           .on_record = on_message,
                           .context = share};
    return tn_worker_send(fork, &call, err);
}

/* A mutant that takes the whole process down has been noticed. A test that does so by itself, in
 * this order, loses its name and with it its part. True if a new process should take the rest. */
static bool end_share(struct trial_share *share, const struct tn_outcome *outcome)
{
    bool died = outcome->end != TN_END_RETURNED && outcome->end != TN_END_RAISED;
    cJSON *fatal = cJSON_GetArrayItem(tn_json_get(share->request, "tests"), share->warming);
    bool more = share->started || (died && tn_json_get(fatal, "name"));
    if (more && !share->started)
        tn_json_set_str(fatal, "name", NULL);
    else if (more)
        settle(share, died ? TN_MUTANT_KILLED : TN_MUTANT_UNTRIED, NULL, NULL);
    else if (outcome->end != TN_END_RETURNED)
        tn_host_warn(share->trials->host, "mutation testing stopped early: %s", outcome->what);
    return more;
}

/* Deals the planned trials out in turn, so that each share keeps their order. */
static tn_rc run_trials(struct trials *trials, struct tn_subject *subject, const cJSON *request,
                        struct tn_err *err)
{
    struct trial_share shares[MOST_SHARES];
    struct tn_worker *forks[MOST_SHARES];
    size_t count = TN_MIN(tn_resources_side_by_side(), 1 + trials->total / LEAST_TRIALS_A_SHARE);
    count = TN_MIN(count, MOST_SHARES);
    for (size_t i = 0; i < count; i++) {
        shares[i] = (struct trial_share){trials, cJSON_Duplicate(request, true)};
        shares[i].waiting = tn_json_set_array(shares[i].request, "trials");
        forks[i] = tn_worker_fork(tn_subject_worker(subject));
        tn_worker_side_by_side(forks[i], count > 1 ? count : 0);
    }
    for (size_t i = 0; trials->planned->child; i = i + 1 < count ? i + 1 : 0)
        cJSON_AddItemToArray(shares[i].waiting, cJSON_DetachItemFromArray(trials->planned, 0));
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < count && rc == TN_OK; i++)
        rc = send_share(&shares[i], forks[i], err);
    for (size_t index = 0; rc == TN_OK && index != SIZE_MAX;) {
        struct tn_outcome outcome;
        rc = tn_worker_wait(forks, count, -1, &index, &outcome, err);
        if (rc == TN_OK && index != SIZE_MAX) {
            tn_worker_drop(forks[index]);
            if (end_share(&shares[index], &outcome))
                rc = send_share(&shares[index], forks[index], err);
        }
        tn_outcome_release(&outcome);
    }
    for (size_t i = 0; i < count; i++) {
        tn_worker_free(forks[i]);
        cJSON_Delete(shares[i].request);
    }
    return rc;
}

tn_rc tn_mutants_test(struct tn_subject *subject, const char *text,
                      const struct tn_results *results, const struct tn_mutation_options *options,
                      struct tn_mutants *mutants, struct tn_err *err)
{
    struct trials trials = {.host = tn_subject_host(subject),
                            .mutants = mutants,
                            .sole_killers = options->sole_killers};
    add_tests(&trials, results, options->spare, false);
    add_tests(&trials, results, options->spare, true);

    cJSON *request = tn_subject_request(subject, "mutation.run");
    tn_json_set_str(request, "text", text);
    /* Large libraries import much on first use, which no mutant should have to pay for again. */
    tn_json_set_bool(request, "warm_up", tn_subject_is_heavy(subject));
    cJSON *tests = tn_json_set_array(request, "tests");
    for (size_t i = 0; i < trials.tests.len; i++) {
        cJSON *test = tn_json_push_object(tests);
        tn_json_set_str(test, "name", trials.tests.items[i]->name);
        tn_json_set_double(test, "seconds", seconds_allowed(trials.tests.items[i]->seconds));
    }
    trials.planned = cJSON_CreateArray();
    trials.deadline = options->seconds > 0 ? tn_host_now(trials.host) + options->seconds : 0;
    (options->sole_killers ? plan_rival_trials : plan_trials)(&trials, tn_subject_map(subject),
                                                              options->max_mutants);
    tn_rc rc = run_trials(&trials, subject, request, err);
    cJSON_Delete(trials.planned);
    cJSON_Delete(request);
    free((void *)trials.tests.items);
    return rc;
}

struct tn_mutation_score tn_mutants_score(const struct tn_mutants *mutants)
{
    struct tn_mutation_score score = {0};
    TN_EACH (const struct tn_mutant, mutant, mutants) {
        score.killed += mutant->state == TN_MUTANT_KILLED;
        score.total += mutant->state == TN_MUTANT_KILLED || mutant->state == TN_MUTANT_SURVIVED;
        score.unreached += mutant->state == TN_MUTANT_UNREACHED;
        score.untried += mutant->state == TN_MUTANT_UNTRIED;
    }
    return score;
}

cJSON *tn_mutants_json(const struct tn_mutants *mutants)
{
    struct tn_mutation_score score = tn_mutants_score(mutants);
    cJSON *json = cJSON_CreateObject();
    tn_json_set_int(json, "killed", (int64_t)score.killed);
    tn_json_set_int(json, "total", (int64_t)score.total);
    tn_json_set_int(json, "unreached", (int64_t)score.unreached);
    tn_json_set_int(json, "untried", (int64_t)score.untried);
    cJSON *survivors = tn_json_set_array(json, "survivors");
    TN_EACH (const struct tn_mutant, mutant, mutants) {
        if (mutant->state != TN_MUTANT_SURVIVED)
            continue;
        cJSON *item = tn_json_push_object(survivors);
        tn_json_set_int(item, "line", mutant->line);
        tn_json_set_str(item, "kind", mutant->kind);
        tn_json_set_str(item, "before", mutant->before);
        tn_json_set_str(item, "after", mutant->after);
    }
    return json;
}
