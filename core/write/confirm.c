/* Makes sure that each test does the same in a new process, and in any order. */
#include "write/trial.h"

enum { ORDERS = 2 };
#define SLOWEST_EXAMPLE_SECONDS 0.5

static void drop(struct tn_trial *trial)
{
    trial->dropped = true;
    if (trial->origin)
        trial->origin->refused = true;
}

static void read_crash(struct tn_trial *trial, const struct tn_job *job)
{
    trial->dropped = job->end != TN_END_CRASHED;
    const char *what = job->what ? job->what : "crashed";
    trial->suspicion = tn_suspicion_new_take(
        "no-crash", "crash", "", what, "a result or an exception", tn_format("Python %s", what));
    trial->topic = tn_strdup("does_not_crash");
    trial->specified_by = "property";
}

static tn_rc observe(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    struct tn_case_batch batch = {.patient = true};
    for (size_t i = 0; i < trials->len; i++) {
        tn_case_polish(search, trials->items[i]->test);
        tn_observe_later(&batch, trials->items[i]->test, i);
    }
    tn_case_pool_reset(&search->lanes);
    tn_rc rc = tn_case_pool_run(&search->lanes, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        struct tn_trial *trial = trials->items[i];
        struct tn_job *job = &batch.jobs.items[i];
        if (trial->crashes || (trial->is_example && job->end == TN_END_CRASHED)) {
            trial->crashes = true;
            tn_set_string(&trial->topic, NULL);
            read_crash(trial, job);
            continue;
        }
        bool slow = search->timed && trial->is_example && !trial->requirements.len &&
                    tn_json_double(job->record, "seconds", 0) > SLOWEST_EXAMPLE_SECONDS;
        struct tn_entry *run = slow ? NULL : tn_entry_new(search, job);
        if (run && tn_trial_read(search, trial, run)) {
            tn_specify(search, trial);
            tn_trial_tidy(trial);
        } else {
            drop(trial);
        }
        tn_entry_assign(&run, NULL);
    }
    tn_case_batch_release(&batch);
    return rc;
}

static void check_later(struct tn_case_batch *batch, const struct tn_trial *trial, size_t tag)
{
    if (trial->dropped || trial->crashes)
        return;
    struct tn_job *job = tn_case_batch_add_take(batch, tn_case_copy(trial->test), true, tag);
    cJSON *checks = tn_json_set_array(job->request, "checks");
    TN_EACH (struct tn_check, check, &trial->checks) {
        struct tn_buf text = {0};
        tn_check_put(&text, check, NULL);
        tn_json_push_str(checks, tn_buf_str(&text));
        tn_buf_release(&text);
    }
}

/* What the runs of one trial have shown. */
struct verdict {
    int runs;
    int failures[64];  /* for each check */
    bool misspelt[64]; /* it raised something else than an AssertionError */
};

static bool ends_the_same(const struct tn_trial *trial, const cJSON *record)
{
    const cJSON *error = tn_json_get(record, "error");
    if (!record || tn_json_get(record, "abandoned") || tn_json_get(record, "effect") ||
        tn_json_bool(record, "spoiled", false))
        return false;
    if (trial->suspicion)
        return error != NULL;
    return tn_equal(tn_json_str(error, "type", NULL), trial->error);
}

static void read_run(struct tn_trial *trial, const cJSON *record, struct verdict *verdict)
{
    if (!ends_the_same(trial, record)) {
        drop(trial);
        return;
    }
    verdict->runs++;
    const char *message = tn_json_str(tn_json_get(record, "error"), "message", "");
    if (trial->match && !strstr(message, trial->match))
        tn_set_string(&trial->match, NULL);
    const cJSON *warned = tn_json_first(tn_json_get(record, "facts"));
    if (!tn_equal(cJSON_GetStringValue(cJSON_GetArrayItem(warned, 2)), trial->warns))
        tn_set_string(&trial->warns, NULL);
    TN_JSON_EACH (failure, tn_json_get(record, "failed")) {
        size_t index =
            cJSON_GetArraySize(failure) == 2 ? (size_t)failure->child->valueint : SIZE_MAX;
        if (index < TN_COUNT(verdict->failures)) {
            verdict->failures[index]++;
            verdict->misspelt[index] |=
                !tn_equal(failure->child->next->valuestring, "AssertionError");
        }
    }
}

/* The recorded check that a specified one is about, or NULL. */
static const struct tn_check *recorded_twin(const struct tn_trial *trial, const struct tn_check *of)
{
    TN_EACH (struct tn_check, check, &trial->checks)
        if (!check->specified_by && tn_equal(check->left, of->left))
            return check;
    return NULL;
}

static void suspect(struct tn_trial *trial, const struct tn_check *check)
{
    const struct tn_check *twin = recorded_twin(trial, check);
    if (trial->suspicion)
        return;
    trial->suspicion =
        twin ? tn_suspicion_new_take("docstring-example", "defect", "", twin->right, check->right,
                                     tn_format("the docstring shows %.60s, and it gives %.60s",
                                               check->right, twin->right))
             : tn_suspicion_new_take(
                   "requirement", "defect", check->right, "False", check->left,
                   tn_format("requirement %s does not hold: %.100s", check->right, check->left));
}

static bool draws_chance(const struct tn_trial *trial)
{
    struct tn_buf text = {0};
    tn_case_put(&text, trial->test, false);
    bool found = strcasestr(text.data, "rand") || strstr(text.data, "seed") ||
                 strstr(text.data, "shuffle") || strcasestr(trial->subject->doc, "random");
    tn_buf_release(&text);
    return found;
}

static void apply_verdict(struct tn_trial *trial, const struct verdict *verdict)
{
    if (trial->suspicion)
        return;
    for (size_t i = TN_MIN(trial->checks.len, TN_COUNT(verdict->failures)); i-- > 0;) {
        const struct tn_check *check = &trial->checks.items[i];
        const struct tn_check *twin = check->specified_by ? recorded_twin(trial, check) : NULL;
        bool always = verdict->failures[i] == verdict->runs && !verdict->misspelt[i];
        bool steady =
            twin && !verdict->failures[twin - trial->checks.items] && !draws_chance(trial);
        if (always && (tn_equal(check->specified_by, "requirement") ||
                       (tn_equal(check->specified_by, "docstring") && steady &&
                        tn_equal(twin->relation, check->relation))))
            suspect(trial, check);
        else if (verdict->failures[i])
            tn_trial_uncheck(trial, i);
    }
    for (size_t i = trial->checks.len; i-- > 0;) {
        const struct tn_check *check = &trial->checks.items[i];
        if (!check->specified_by)
            continue;
        trial->specified_by = trial->specified_by ? trial->specified_by : check->specified_by;
        if (tn_equal(check->specified_by, "requirement"))
            tn_strvec_push_unique(&trial->requirements, check->right);
    }
}

/* A recorded value says nothing more once a specified check says the same, or contradicts it. */
static void drop_superseded(struct tn_trial *trial)
{
    for (size_t i = trial->checks.len; i-- > 0;) {
        const struct tn_check *check = &trial->checks.items[i];
        bool superseded = trial->suspicion && !check->specified_by;
        char *whole = tn_format("%s %s %s", check->left, check->relation, check->right);
        TN_EACH (struct tn_check, other, &trial->checks)
            superseded |= !check->specified_by && other->specified_by &&
                          (tn_equal(other->left, check->left) || tn_equal(other->left, whole));
        free(whole);
        if (superseded)
            tn_trial_uncheck(trial, i);
    }
}

/* Of a value that differs from run to run, the type is still worth stating. */
static bool check_type_alone(struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    const char *type = last->type && last->type->names.len ? last->type->names.items[0] : "";
    if (!last->value->callee || !last->binds.len ||
        !tn_has_any_word(type, "bool int float str bytes list tuple dict set"))
        return false;
    tn_trial_check(trial, last->binds.items[0], "isinstance", type, NULL);
    return true;
}

tn_rc tn_confirm(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    if (!trials->len)
        return TN_OK;
    TN_TRY(observe(search, trials, err));
    struct tn_case_batch batches[ORDERS] = {{.patient = true}, {.patient = true}};
    struct verdict *verdicts = tn_alloc(trials->len, sizeof *verdicts);
    for (size_t i = 0; i < trials->len; i++) {
        check_later(&batches[0], trials->items[i], i);
        check_later(&batches[1], trials->items[trials->len - 1 - i], trials->len - 1 - i);
        /* Twice in a row shows what happens only the first time. */
        if (trials->items[i]->warns || trials->len < 200)
            check_later(&batches[0], trials->items[i], i);
    }
    tn_rc rc = tn_case_pool_run_each(&search->lanes, batches, ORDERS, true, err);
    for (size_t order = 0; order < ORDERS; order++) {
        TN_EACH (struct tn_job, job, &batches[order].jobs)
            read_run(trials->items[job->tag], job->record, &verdicts[job->tag]);
        tn_case_batch_release(&batches[order]);
    }
    for (size_t i = 0; i < trials->len; i++) {
        struct tn_trial *trial = trials->items[i];
        if (trial->dropped || trial->crashes)
            continue;
        apply_verdict(trial, &verdicts[i]);
        drop_superseded(trial);
        if (!trial->checks.len && !trial->raises && !trial->warns && !check_type_alone(trial))
            drop(trial);
        /* An example that shows nothing that can be checked is only a starting point. */
        trial->dropped |= trial->is_example && !trial->specified_by;
    }
    free(verdicts);
    return rc;
}
