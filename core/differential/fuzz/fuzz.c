#include "differential/fuzz/fuzz.h"

#include "base/hash.h"
#include "differential/fuzz/tally.h"

#include <math.h>

enum { DEFAULT_SEED = 20260520, MAX_CRASHES = 3 };
#define DEFAULT_SECONDS 2.0

tn_rc tn_fuzz_options_read(struct tn_fuzz_options *options, const cJSON *args, struct tn_err *err)
{
    int64_t cases = tn_json_int(args, "cases_per_group", 0);
    *options = (struct tn_fuzz_options){
        .seconds = tn_json_double(args, "seconds_per_group", DEFAULT_SECONDS),
        .cases = (size_t)TN_MAX(cases, 0),
        .seed = (uint64_t)tn_json_int(args, "seed", DEFAULT_SEED),
        .edges =
            tn_json_bool(args, "include_edge_values", !tn_json_bool(args, "no_edge_values", false)),
        .compilers = !tn_json_bool(args, "no_compilers", false),
        .nonfinite = tn_json_bool(args, "include_nonfinite", false),
        .stop_on_diff = tn_json_bool(args, "stop_on_diff", false),
        .compare_only = tn_json_bool(args, "compare_only", false),
    };
    if (tn_json_get(args, "cases_per_group") && tn_json_get(args, "seconds_per_group"))
        return tn_fail(err, TN_EINPUT, "give --seconds-per-group or --cases-per-group, not both");
    if (tn_json_get(args, "cases_per_group") && cases < 1)
        return tn_fail(err, TN_EINPUT, "--cases-per-group must be 1 or more");
    if (!(options->seconds > 0))
        return tn_fail(err, TN_EINPUT, "--seconds-per-group must be more than 0");
    return TN_OK;
}

cJSON *tn_fuzz_options_to_json(const struct tn_fuzz_options *options)
{
    cJSON *json = cJSON_CreateObject();
    if (options->cases)
        tn_json_set_int(json, "cases_per_group", (int64_t)options->cases);
    else
        tn_json_set_double(json, "seconds_per_group", options->seconds);
    tn_json_set_int(json, "seed", (int64_t)options->seed);
    tn_json_set_bool(json, "include_edge_values", options->edges);
    tn_json_set_bool(json, "include_nonfinite", options->nonfinite);
    tn_json_set_bool(json, "no_compilers", !options->compilers);
    tn_json_set_bool(json, "stop_on_diff", options->stop_on_diff);
    tn_json_set_bool(json, "compare_only", options->compare_only);
    return json;
}

bool tn_group_can_be_fuzzed(const struct tn_group *group)
{
    TN_EACH (const struct tn_member, member, &group->members)
        if (member->died || (member->ran && group->operation->argument_count > 0 &&
                             tn_form_set_has_own(&member->adapter.library->forms)))
            return true;
    return tn_group_libraries_run(group) >= (tn_operation_has_referee(group->operation) ? 1 : 2);
}

/* What the rounds so far have shown of one member. */
struct standing {
    unsigned dtypes; /* that are still worth sending */
    size_t crashes;
};

struct fuzzing {
    struct tn_diff_context *diff;
    const struct tn_group *group;
    const struct tn_fuzz_options *options;
    struct tn_schedule schedule;
    struct tn_tally tally;
    struct standing *standings;
    struct tn_batch *batches;
    double deadline;
    double latest; /* to which first calls may move the deadline */
};

static void prepare_batches(struct fuzzing *fuzzing, const struct tn_round *round)
{
    for (size_t i = 0; i < fuzzing->group->members.len; i++) {
        struct tn_batch *batch = &fuzzing->batches[i];
        *batch = (struct tn_batch){
            {&fuzzing->group->members.items[i].adapter, .layout = round->plan.layout},
            round->cases};
        memcpy((void *)batch->call.options, (const void *)round->plan.options,
               sizeof batch->call.options);
        if (!(fuzzing->standings[i].dtypes & TN_DTYPE_BIT(round->plan.dtype)) ||
            !tn_api_call_possible(&batch->call))
            continue;
        batch->count = round->count;
        batch->answers = tn_alloc(round->count, sizeof *batch->answers);
        if (fuzzing->schedule.timed)
            batch->patience = fmax(fuzzing->options->seconds / 2, 1);
    }
}

/* Releases the member's answers, and stops sending it what it cannot take. True if it gave a value.
 */
static bool review_batch(struct standing *standing, struct tn_batch *batch,
                         const struct tn_round *round)
{
    bool answered = false;
    for (size_t i = 0; i < batch->count; i++) {
        enum tn_answer_kind kind = batch->answers[i].kind;
        answered |= kind == TN_ANSWER_VALUE;
        standing->crashes += kind == TN_ANSWER_HANG ? MAX_CRASHES : kind == TN_ANSWER_CRASH;
        tn_answer_release(&batch->answers[i]);
    }
    free(batch->answers);
    if (batch->count > 0 && !answered && !round->track->varies)
        standing->dtypes &= ~TN_DTYPE_BIT(round->plan.dtype);
    if (standing->crashes >= MAX_CRASHES)
        standing->dtypes = 0;
    return answered;
}

static bool is_over(const struct fuzzing *fuzzing)
{
    if (fuzzing->options->stop_on_diff && fuzzing->tally.counts[TN_GROUP_DIFF] > 0)
        return true;
    if (!fuzzing->schedule.timed)
        return fuzzing->tally.cases >= fuzzing->options->cases;
    return fuzzing->tally.cases > 0 && tn_host_now(fuzzing->diff->host) >= fuzzing->deadline;
}

static tn_rc run_rounds(struct fuzzing *fuzzing, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    while (rc == TN_OK && !is_over(fuzzing)) {
        double started = tn_host_now(fuzzing->diff->host);
        size_t limit =
            fuzzing->schedule.timed ? SIZE_MAX : fuzzing->options->cases - fuzzing->tally.cases;
        struct tn_round round;
        if (!tn_schedule_next(&fuzzing->schedule, limit, &round))
            break;
        prepare_batches(fuzzing, &round);
        rc = tn_runner_run(fuzzing->diff->runner, fuzzing->batches, fuzzing->group->members.len,
                           err);
        if (rc == TN_OK)
            tn_tally_round(&fuzzing->tally, &round, fuzzing->batches);
        if (rc == TN_OK && fuzzing->tally.judge && !round.track->varies)
            rc = tn_judge_screen(fuzzing->tally.judge, fuzzing->batches,
                                 fuzzing->group->members.len, &fuzzing->tally.screened, err);
        bool anything_ran = false;
        for (size_t i = 0; i < fuzzing->group->members.len; i++)
            anything_ran |= review_batch(&fuzzing->standings[i], &fuzzing->batches[i], &round);
        double seconds = tn_host_now(fuzzing->diff->host) - started;
        if (round.track->rounds == 0)
            fuzzing->deadline = fmin(fuzzing->deadline + seconds, fuzzing->latest);
        tn_schedule_done(&fuzzing->schedule, &round, seconds, anything_ran);
    }
    return rc;
}

/* Returns the dtypes that any member can be sent. */
static unsigned begin_standings(struct fuzzing *fuzzing)
{
    unsigned dtypes = 0;
    for (size_t i = 0; i < fuzzing->group->members.len; i++) {
        const struct tn_member *member = &fuzzing->group->members.items[i];
        const struct tn_library *library = member->adapter.library;
        if (!(member->ran || member->died) || !tn_runner_python(fuzzing->diff->runner, library))
            continue;
        /* A canonical form is NumPy's work, whose result no longer says that it was bfloat16. */
        fuzzing->standings[i].dtypes =
            library->dtypes & ~(member->adapter.canonical ? TN_DTYPE_BIT(TN_BFLOAT16) : 0);
        dtypes |= fuzzing->standings[i].dtypes;
    }
    return dtypes;
}

/* A compiled chain counts as a case, and one that became a finding as a DIFF. */
static tn_rc fuzz_chains(struct tn_diff_context *diff, struct tn_judge *judge,
                         const struct tn_group *group, uint64_t seed, cJSON **result,
                         struct tn_err *err)
{
    double started = tn_host_now(diff->host);
    cJSON *findings = cJSON_CreateArray();
    size_t compared = 0;
    tn_judge_begin(judge, group, seed);
    tn_rc rc = tn_judge_conclude_chains(judge, &compared, findings, err);
    if (rc != TN_OK) {
        cJSON_Delete(findings);
        return rc;
    }
    struct tn_tally tally = {group, .cases = compared, .calls = compared};
    tally.counts[TN_GROUP_DIFF] = TN_MIN((size_t)cJSON_GetArraySize(findings), compared);
    tally.counts[TN_GROUP_PASS] = compared - tally.counts[TN_GROUP_DIFF];
    *result = tn_tally_finish(&tally);
    tn_json_set_take(*result, "findings", findings);
    tn_json_set_double(*result, "seconds",
                       round(1000 * (tn_host_now(diff->host) - started)) / 1000);
    tn_json_set_double(*result, "seconds_comparing", 0);
    return TN_OK;
}

tn_rc tn_fuzz_group(struct tn_diff_context *diff, struct tn_judge *judge,
                    const struct tn_group *group, const struct tn_fuzz_options *options,
                    cJSON **result, struct tn_err *err)
{
    uint64_t seed = tn_hash_mix(options->seed, tn_hash_text(group->key));
    if (tn_group_is_of_chains(group))
        return fuzz_chains(diff, judge, group, seed, result, err);
    double started = tn_host_now(diff->host),
           share = options->compare_only ? 0 : tn_judge_share(group);
    struct fuzzing fuzzing = {
        diff,
        group,
        options,
        .schedule = {group->operation, seed, options->cases == 0, options->edges,
                     options->nonfinite},
        .tally = {group, options->compare_only ? NULL : judge},
        .standings = tn_alloc(group->members.len, sizeof *fuzzing.standings),
        .batches = tn_alloc(group->members.len, sizeof *fuzzing.batches),
        .deadline = started + (1 - share) * options->seconds,
    };
    /* A library that compiles each dtype would leave no time for the long vectors, which only the
     * screen can judge. */
    bool screened = group->operation->form == TN_FORM_ELEMENTWISE && group->operation->formulas.len;
    fuzzing.latest = fuzzing.deadline + (screened ? share * options->seconds / 2 : 0);
    tn_schedule_begin(&fuzzing.schedule, begin_standings(&fuzzing));
    if (fuzzing.tally.judge)
        tn_judge_begin(judge, group, seed);
    tn_rc rc = run_rounds(&fuzzing, err);
    double comparing = tn_host_now(diff->host) - started;
    cJSON *line = tn_tally_finish(&fuzzing.tally), *findings = tn_json_set_array(line, "findings");
    double left = fmax(options->seconds - comparing, share * options->seconds / 2);
    if (rc == TN_OK && fuzzing.tally.judge)
        rc = tn_judge_conclude(judge, options->cases ? 0 : fmax(left, 1e-3), options->compilers,
                               findings, err);
    tn_json_set_double(line, "seconds", round(1000 * (tn_host_now(diff->host) - started)) / 1000);
    tn_json_set_double(line, "seconds_comparing", round(1000 * comparing) / 1000);
    free(fuzzing.standings);
    free(fuzzing.batches);
    if (rc == TN_OK)
        *result = line;
    else
        cJSON_Delete(line);
    return rc;
}
