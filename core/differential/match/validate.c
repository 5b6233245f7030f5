#include "differential/match/validate.h"

#include "base/hash.h"
#include "base/text.h"
#include "differential/agreement.h"
#include "differential/match/confidence.h"
#include "differential/match/trial.h"

#include <math.h>

#define WELL_MATCHED 0.70
#define ENOUGH_ROLES 0.5

const struct tn_strategy tn_strategies[] = {
    {"pairwise-adapter-aware", .adapts = true, .joins_agreeing = true},
    {"alias-category"},
    {"alias-category-arity", .splits_by_arity = true},
    {"role-aware", .needs_roles = true},
    {"adapter-aware", .adapts = true},
    {"role-adapter-aware", .needs_roles = true, .adapts = true},
    {NULL},
};

/* A candidate taken as one operation. */
struct reading {
    const struct tn_candidate *candidate;
    const struct tn_strategy *strategy;
    const struct tn_operation *operation;
    struct tn_adaptation *adaptations; /* one for each API */
    struct tn_match_trial trial;
};

static void reading_init(struct reading *reading, const struct tn_diff_context *diff,
                         const struct tn_candidate *candidate, const struct tn_strategy *strategy,
                         const struct tn_operation *operation)
{
    *reading = (struct reading){candidate, strategy, operation,
                                tn_alloc(candidate->apis.len, sizeof *reading->adaptations)};
    for (size_t i = 0; i < candidate->apis.len; i++) {
        struct tn_adaptation *adaptation = &reading->adaptations[i];
        tn_adapt(diff->rules, operation, candidate->apis.items[i], adaptation);
        if (strategy->needs_roles && adaptation->roles < ENOUGH_ROLES) {
            tn_adaptation_release(adaptation);
            adaptation->obstacle = tn_strdup("its parameters have other roles");
        }
    }
}

static void reading_release(struct reading *reading)
{
    tn_match_trial_release(&reading->trial);
    for (size_t i = 0; reading->adaptations && i < reading->candidate->apis.len; i++)
        tn_adaptation_release(&reading->adaptations[i]);
    free(reading->adaptations);
    reading->adaptations = NULL;
}

/* How many libraries must run or agree before nothing more is tried. */
static size_t enough(const struct tn_candidate *candidate)
{
    TN_EACH (const struct tn_api *const, api, &candidate->apis)
        if ((*api)->library != candidate->apis.items[0]->library)
            return 2;
    return 1;
}

static bool is_better(const struct tn_match_trial *trial, const struct tn_match_trial *than)
{
    if (trial->support != than->support)
        return trial->support > than->support;
    return trial->libraries_run > than->libraries_run || than->attempts.len == 0;
}

/* Tries the operation's dtypes, the most widely supported first, until enough libraries have run.
 */
static tn_rc run_reading(struct reading *reading, struct tn_diff_context *diff, struct tn_err *err)
{
    static const enum tn_dtype order[] = {TN_FLOAT32, TN_INT32,     TN_FLOAT64, TN_INT64,
                                          TN_BOOL,    TN_COMPLEX64, TN_UINT8};
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(order) &&
                       reading->trial.libraries_run < enough(reading->candidate);
         i++) {
        if (!(reading->operation->dtypes & TN_DTYPE_BIT(order[i])))
            continue;
        struct tn_match_trial trial;
        rc = tn_match_trial_run(&trial, diff->runner, reading->operation, order[i],
                                reading->adaptations, reading->candidate->apis.len,
                                !reading->strategy->adapts, err);
        bool better = is_better(&trial, &reading->trial);
        tn_match_trial_release(better ? &reading->trial : &trial);
        if (better)
            reading->trial = trial;
    }
    return rc;
}

/* NaN agrees with NaN, but shows only that the inputs were unsuitable. */
static bool is_telling(const struct tn_match_trial *trial)
{
    const struct tn_answer *answer = trial->reference ? trial->reference->answers : NULL;
    size_t count = answer && answer->output_count > 0 ? answer->outputs->count : 0;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(tn_array_get(answer->outputs, i)))
            return false;
    return count > 0;
}

static tn_rc find_stand_in(struct reading *best, struct tn_diff_context *diff,
                           const struct tn_candidate *candidate, const struct tn_strategy *strategy,
                           struct tn_err *err)
{
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < tn_catalogue_count(diff->stand_ins) &&
                       best->trial.support < enough(candidate);
         i++) {
        struct reading reading;
        reading_init(&reading, diff, candidate, strategy, tn_catalogue_at(diff->stand_ins, i));
        rc = run_reading(&reading, diff, err);
        if (reading.trial.reference && !is_telling(&reading.trial))
            tn_match_trial_release(&reading.trial);
        bool better =
            i == 0 || (reading.trial.attempts.len > 0 && is_better(&reading.trial, &best->trial));
        reading_release(better ? best : &reading);
        if (better)
            *best = reading;
    }
    return rc;
}

/* An API's best attempt: one that agrees, else one that ran, else one that died, else the first. */
static const struct tn_attempt *choose_attempt(const struct tn_match_trial *trial, size_t api)
{
    const struct tn_attempt *best = NULL;
    int best_rank = -1, field;
    TN_EACH (const struct tn_attempt, attempt, &trial->attempts) {
        if (attempt->api != api)
            continue;
        int rank = attempt->answers[0].kind >= TN_ANSWER_CRASH;
        if (tn_attempt_ran(attempt))
            rank = tn_match_trial_departure(trial, attempt, &field) == TN_TRIAL_CASES ? 3 : 2;
        if (rank > best_rank) {
            best = attempt;
            best_rank = rank;
        }
    }
    return best;
}

static char *describe_departure(const struct tn_match_trial *trial,
                                const struct tn_attempt *attempt, size_t index)
{
    struct tn_buf text = {0};
    tn_buf_puts(&text, "gives ");
    tn_answer_put(&text, &attempt->answers[index], 4);
    tn_buf_printf(&text, " where %s gives ", trial->reference->way->api);
    tn_answer_put(&text, &trial->reference->answers[index], 4);
    return tn_buf_detach(&text);
}

static void settle_runner(struct tn_member *member, struct tn_evidence *evidence,
                          const struct reading *reading, const struct tn_attempt *attempt)
{
    int field;
    size_t departure = tn_match_trial_departure(&reading->trial, attempt, &field);
    member->ran = true;
    if (departure == TN_TRIAL_CASES) {
        member->status = TN_GROUP_PASS;
        evidence->behaviour = reading->trial.support > 1;
        if (field >= 0) {
            free(member->adapter.expression);
            member->adapter.expression = tn_format("%s[%d]", attempt->way->expression, field);
        }
        return;
    }
    char *difference = describe_departure(&reading->trial, attempt, departure);
    if (reading->strategy->joins_agreeing && tn_evidence_score(evidence) < WELL_MATCHED) {
        member->ran = false;
        member->reason = tn_format("probably another function: it %s", difference);
        free(difference);
    } else {
        member->status = TN_GROUP_DIFF;
        member->reason = difference;
    }
}

static struct tn_member settle_member(const struct reading *reading, size_t index,
                                      struct tn_evidence *evidence)
{
    const struct tn_api *api = reading->candidate->apis.items[index];
    const struct tn_adaptation *adaptation = &reading->adaptations[index];
    const struct tn_attempt *attempt = choose_attempt(&reading->trial, index);
    struct tn_member member = {.status = TN_GROUP_SKIP};
    struct tn_adapter uncalled = {api->library, reading->operation, api->path, api->module};
    tn_adapter_copy(&member.adapter, attempt ? attempt->way : &uncalled);
    for (size_t i = 0; i < api->other_names.len; i++)
        tn_strvec_push(&member.other_names, api->other_names.items[i]);
    *evidence = tn_evidence_for(reading->candidate, reading->operation, api, adaptation);
    if (!attempt) {
        member.reason = tn_strdup(adaptation->obstacle ? adaptation->obstacle
                                                       : "no input that suits it is known");
    } else if (tn_attempt_is_random(attempt)) {
        member.reason = tn_strdup("its result is random");
    } else if (tn_attempt_ran(attempt)) {
        settle_runner(&member, evidence, reading, attempt);
    } else {
        member.status = TN_GROUP_ERROR;
        member.reason = tn_strdup(attempt->answers[0].message);
        member.died = attempt->answers[0].kind >= TN_ANSWER_CRASH;
    }
    return member;
}

/* A difference outranks an error, so that one library's failure hides nothing. */
static void settle_status(struct tn_group *group, const struct tn_strategy *strategy)
{
    size_t libraries = tn_group_libraries_run(group);
    const struct tn_member *differing = NULL, *failing = NULL;
    TN_EACH (const struct tn_member, member, &group->members) {
        if (!differing && member->status == TN_GROUP_DIFF)
            differing = member;
        if (!failing && member->status == TN_GROUP_ERROR &&
            (member->died || libraries < 2 || !strategy->adapts))
            failing = member;
    }
    const struct tn_member *cause = differing ? differing : failing;
    group->status = cause ? cause->status : libraries < 2 ? TN_GROUP_SKIP : TN_GROUP_PASS;
    if (cause)
        group->reason = tn_format("%s%s %s", cause->adapter.api, differing ? "" : ":",
                                  cause->reason ? cause->reason : "not run");
    else if (libraries < 2)
        group->reason =
            tn_strdup(libraries ? "it runs in one library only" : "no API could be called");
}

static struct tn_group *make_group(const struct reading *reading)
{
    const struct tn_candidate *candidate = reading->candidate;
    struct tn_group *group = TN_NEW(struct tn_group);
    group->name = tn_strdup(candidate->name);
    group->operation = reading->operation;
    group->key = tn_format(
        "%s/%s/%d", candidate->name, candidate->family ? candidate->family : "generic",
        candidate->arity < 0 ? (int)reading->operation->argument_count : candidate->arity);
    struct tn_evidence *evidence = tn_alloc(candidate->apis.len, sizeof *evidence);
    for (size_t i = 0; i < candidate->apis.len; i++)
        TN_PUSH(&group->members, settle_member(reading, i, &evidence[i]));
    tn_group_weigh(group, evidence);
    free(evidence);
    settle_status(group, reading->strategy);
    return group;
}

tn_rc tn_validate(struct tn_diff_context *diff, const struct tn_candidate *candidate,
                  const struct tn_strategy *strategy, struct tn_group **out, struct tn_err *err)
{
    struct reading reading = {0};
    tn_rc rc;
    if (candidate->operation) {
        reading_init(&reading, diff, candidate, strategy, candidate->operation);
        rc = run_reading(&reading, diff, err);
    } else {
        rc = find_stand_in(&reading, diff, candidate, strategy, err);
    }
    if (rc == TN_OK)
        *out = make_group(&reading);
    reading_release(&reading);
    return rc;
}

static uint64_t mix_text(uint64_t digest, const char *text)
{
    return tn_hash_mix(digest, tn_hash_text(text ? text : ""));
}

static uint64_t mix_operation(uint64_t digest, const struct tn_diff_context *diff,
                              const struct tn_candidate *candidate,
                              const struct tn_strategy *strategy,
                              const struct tn_operation *operation)
{
    cJSON *entry = tn_yaml_to_json(operation->yaml);
    char *text = tn_json_text(entry);
    digest = tn_hash_mix(mix_text(digest, text), operation->dtypes);
    free(text);
    cJSON_Delete(entry);
    struct reading reading;
    reading_init(&reading, diff, candidate, strategy, operation);
    for (size_t i = 0; i < candidate->apis.len; i++) {
        digest = mix_text(digest, reading.adaptations[i].obstacle);
        TN_EACH (const struct tn_adapter, way, &reading.adaptations[i].ways)
            digest = mix_text(mix_text(digest, way->expression), way->canonical);
    }
    reading_release(&reading);
    return digest;
}

uint64_t tn_validation_digest(const struct tn_diff_context *diff,
                              const struct tn_candidate *candidate,
                              const struct tn_strategy *strategy)
{
    uint64_t digest =
        mix_text(mix_text(tn_hash_text(PACKAGE_VERSION), strategy->name), candidate->family);
    TN_EACH (const struct tn_api *const, api, &candidate->apis) {
        const struct tn_library *library = (*api)->library;
        digest = mix_text(
            mix_text(tn_hash_mix(digest, library->digest ^ library->source), library->name),
            library->version);
        digest = mix_text(digest, (*api)->path);
    }
    if (candidate->operation)
        return mix_operation(digest, diff, candidate, strategy, candidate->operation);
    for (size_t i = 0; i < tn_catalogue_count(diff->stand_ins); i++)
        digest =
            mix_operation(digest, diff, candidate, strategy, tn_catalogue_at(diff->stand_ins, i));
    return digest;
}
