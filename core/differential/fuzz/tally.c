#include "differential/fuzz/tally.h"

#include "base/text.h"
#include "differential/agreement.h"

enum {
    MAX_OFFERS = 12,   /* of the disagreements of one API in one case */
    MAX_SAMPLES = 10,  /* of the agreements of one round */
    MAX_RECORDED = 300 /* elements of an array in first_bad */
};

struct comparing {
    struct tn_tally *tally;
    const struct tn_round *round;
    const struct tn_batch *batches;
    size_t count;
    struct tn_batch *offered; /* the batches that ran */
    size_t offered_count;
    bool *answered; /* whether a member gave a value for any case */
    struct tn_rng rng;
};

static void offer(const struct comparing *comparing, size_t index, size_t element)
{
    if (comparing->tally->judge)
        tn_judge_offer(comparing->tally->judge, comparing->offered, comparing->offered_count, index,
                       element);
}

static const struct tn_answer *answer_of(const struct comparing *comparing, size_t member,
                                         size_t index)
{
    static const struct tn_answer none = {0};
    return comparing->batches[member].count ? &comparing->batches[member].answers[index] : &none;
}

/* The first value from a member that agreed on ordinary inputs, else the first value. */
static size_t choose_reference(const struct comparing *comparing, size_t index)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < comparing->count; i++) {
        if (answer_of(comparing, i, index)->kind != TN_ANSWER_VALUE)
            continue;
        if (comparing->tally->group->members.items[i].status == TN_GROUP_PASS)
            return i;
        first = TN_MIN(first, i);
    }
    return first;
}

/* Returns the first element that differs. The judge is shown it, and more from all over. */
static size_t compare_pair(const struct comparing *comparing, size_t index,
                           const struct tn_answer *a, const struct tn_answer *b)
{
    const struct tn_input_plan *plan = &comparing->round->plan;
    bool normwise = plan->operation->normwise;
    size_t first = tn_answers_differ_at(a, b, 0, plan->dtype, normwise), count = a->outputs->count;
    size_t step = plan->operation->form == TN_FORM_ELEMENTWISE ? 1 + count / MAX_OFFERS / 4 : count;
    for (size_t at = first, offers = 0; at != TN_AGREED && offers < MAX_OFFERS; offers++) {
        offer(comparing, index, at);
        if (at + step >= count || !comparing->tally->judge)
            break;
        at = tn_answers_differ_at(a, b, at + step, plan->dtype, normwise);
    }
    return first;
}

static cJSON *encode_array(const struct tn_array *array, size_t element)
{
    if (array->count <= MAX_RECORDED)
        return tn_array_to_json(array);
    struct tn_array one;
    tn_array_init_vector(&one, array->dtype, 1);
    tn_array_move(&one, 0, array, element % array->count);
    cJSON *json = tn_array_to_json(&one);
    tn_json_set_int(json, "index", (int64_t)(element % array->count));
    tn_array_release(&one);
    return json;
}

static cJSON *encode_answer(const struct tn_answer *answer, size_t element)
{
    if (answer->output_count == 1)
        return encode_array(answer->outputs, element);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < answer->output_count; i++)
        cJSON_AddItemToArray(list, encode_array(&answer->outputs[i], element));
    return list;
}

static void record_inputs(cJSON *data, const struct tn_round *round, size_t index, size_t element)
{
    const struct tn_operation *operation = round->plan.operation;
    cJSON *inputs = tn_json_set_object(data, "inputs"),
          *options = tn_json_set_object(data, "options");
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_json_set_take(inputs, operation->arguments[i].name,
                         encode_array(&round->cases[index].arrays[i], element));
    for (size_t i = 0; i < operation->option_count; i++)
        tn_json_set_str(options, operation->options[i].name,
                        round->plan.options[i] ? round->plan.options[i]
                                               : operation->options[i].values.items[0]);
}

/* A library is represented by its first API, or by `culprit` if that is one of its own. */
static cJSON *record_case(const struct comparing *comparing, size_t index,
                          enum tn_group_status state, size_t culprit, size_t element)
{
    cJSON *bad = cJSON_CreateObject();
    tn_json_set_str(bad, "state", tn_group_status_name(state));
    tn_json_set_int(bad, "seed", (int64_t)comparing->round->seed);
    cJSON *errors = tn_json_set_object(bad, "errors"), *data = tn_json_set_object(bad, "data");
    cJSON *chosen = tn_json_set_object(data, "chosen"),
          *outputs = tn_json_set_object(data, "outputs");
    cJSON *skipped = tn_json_set_object(data, "skipped");
    for (size_t i = 0; i < comparing->count; i++) {
        const struct tn_member *member = &comparing->tally->group->members.items[i];
        const struct tn_answer *answer = answer_of(comparing, i, index);
        const char *library = member->adapter.library->name;
        if (answer->kind == TN_ANSWER_NONE) {
            tn_json_set_str(skipped, member->adapter.api,
                            member->ran || !member->reason ? "it does not take this case"
                                                           : member->reason);
        } else if (answer->kind != TN_ANSWER_VALUE) {
            tn_json_set_strf(errors, library, "%s: %s", member->adapter.api, answer->message);
        } else if (i == culprit || !tn_json_get(chosen, library)) {
            tn_json_set_str(chosen, library, member->adapter.api);
            tn_json_set_take(outputs, library, encode_answer(answer, element));
        }
    }
    tn_json_set_int(data, "element", (int64_t)element);
    record_inputs(data, comparing->round, index, element);
    return bad;
}

static void note_state(const struct comparing *comparing, size_t member, enum tn_group_status state)
{
    struct tn_tally *tally = comparing->tally;
    const char *library = tally->group->members.items[member].adapter.library->name;
    if (!tally->library_states)
        tally->library_states = cJSON_CreateObject();
    if (state == TN_GROUP_DIFF || !tn_json_get(tally->library_states, library))
        tn_json_set_str(tally->library_states, library, tn_group_status_name(state));
}

static void tally_case(struct comparing *comparing, size_t index)
{
    struct tn_tally *tally = comparing->tally;
    size_t reference = choose_reference(comparing, index), culprit = SIZE_MAX, element = 0;
    bool failed = false, died = false, compared = false;
    for (size_t i = 0; i < comparing->count; i++) {
        const struct tn_answer *answer = answer_of(comparing, i, index);
        /* Raising on every case only says that the API lacks this dtype or shape. */
        failed |= answer->kind == TN_ANSWER_RAISED && comparing->answered[i];
        died |= answer->kind >= TN_ANSWER_CRASH;
        if (answer->kind >= TN_ANSWER_CRASH ||
            (answer->kind == TN_ANSWER_RAISED && comparing->answered[i]))
            note_state(comparing, i, TN_GROUP_ERROR);
        tally->calls += answer->kind == TN_ANSWER_VALUE;
        if (answer->kind != TN_ANSWER_VALUE || i == reference)
            continue;
        compared |= comparing->batches[i].call.adapter->library !=
                    comparing->batches[reference].call.adapter->library;
        size_t at = compare_pair(comparing, index, answer_of(comparing, reference, index), answer);
        if (at != TN_AGREED) {
            note_state(comparing, i, TN_GROUP_DIFF);
            note_state(comparing, reference, TN_GROUP_DIFF);
        }
        if (at != TN_AGREED && culprit == SIZE_MAX) {
            culprit = i;
            element = at;
        }
    }
    size_t values =
        reference == SIZE_MAX ? 0 : answer_of(comparing, reference, index)->outputs->count;
    if (died ||
        (values > 0 && tn_rng_below(&comparing->rng, comparing->round->count) < MAX_SAMPLES))
        offer(comparing, index, tn_rng_below(&comparing->rng, values));
    enum tn_group_status state = compared ? TN_GROUP_PASS : TN_GROUP_SKIP;
    if (culprit != SIZE_MAX || failed || died)
        state = culprit != SIZE_MAX ? TN_GROUP_DIFF : TN_GROUP_ERROR;
    bool first = tally->counts[state] == 0 && tally->counts[TN_GROUP_DIFF] == 0;
    if (first && (state == TN_GROUP_DIFF || state == TN_GROUP_ERROR)) {
        cJSON_Delete(tally->first_bad);
        tally->first_bad = record_case(comparing, index, state, culprit, element);
    }
    tally->counts[state]++;
    tally->cases++;
    tally->values += compared ? values : 0;
}

void tn_tally_round(struct tn_tally *tally, const struct tn_round *round,
                    const struct tn_batch *batches)
{
    size_t count = tally->group->members.len;
    struct comparing comparing = {tally,
                                  round,
                                  batches,
                                  count,
                                  tn_alloc(count, sizeof *batches),
                                  .answered = tn_alloc(count, sizeof(bool)),
                                  .rng = {~round->seed}};
    for (size_t i = 0; i < count; i++) {
        for (size_t index = 0; !comparing.answered[i] && index < batches[i].count; index++)
            comparing.answered[i] = batches[i].answers[index].kind == TN_ANSWER_VALUE;
        if (batches[i].count > 0)
            comparing.offered[comparing.offered_count++] = batches[i];
    }
    for (size_t index = 0; index < round->count; index++)
        tally_case(&comparing, index);
    free(comparing.offered);
    free(comparing.answered);
}

cJSON *tn_tally_finish(struct tn_tally *tally)
{
    static const enum tn_group_status gravity[] = {TN_GROUP_DIFF, TN_GROUP_ERROR, TN_GROUP_PASS,
                                                   TN_GROUP_SKIP};
    const struct tn_group *group = tally->group;
    cJSON *result = cJSON_CreateObject(), *key = tn_json_set_array(result, "key");
    struct tn_strvec parts = {0};
    tn_strvec_split(&parts, group->key, "/");
    for (size_t i = 0; i < parts.len; i++) {
        int64_t arity;
        if (i + 1 == parts.len && tn_parse_int(parts.items[i], &arity))
            tn_json_push_int(key, arity);
        else
            tn_json_push_str(key, parts.items[i]);
    }
    tn_strvec_release(&parts);
    tn_json_set_str(result, "key_text", group->key);
    cJSON *apis = tn_json_set_array(result, "apis");
    TN_EACH (const struct tn_member, member, &group->members)
        if (member->ran || member->died)
            tn_json_push_str(apis, member->adapter.api);
    tn_json_set_int(result, "iterations", (int64_t)tally->cases);
    cJSON *counts = tn_json_set_object(result, "counts");
    for (int state = 0; state < TN_GROUP_STATUS_COUNT; state++)
        tn_json_set_int(counts, tn_group_status_name(state), (int64_t)tally->counts[state]);
    size_t worst = 0;
    while (worst + 1 < TN_COUNT(gravity) && tally->counts[gravity[worst]] == 0)
        worst++;
    tn_json_set_str(result, "final_state", tn_group_status_name(gravity[worst]));
    tn_json_set_str(result, "confidence", tn_confidence_band(group->confidence));
    tn_json_set_double(result, "confidence_score", group->confidence);
    tn_json_set_take(result, "first_bad", tally->first_bad);
    tn_json_set_take(result, "library_states",
                     tally->library_states ? tally->library_states : cJSON_CreateObject());
    tn_json_set_int(result, "values", (int64_t)tally->values);
    tn_json_set_int(result, "values_screened", (int64_t)tally->screened);
    tn_json_set_int(result, "calls", (int64_t)tally->calls);
    tally->first_bad = NULL;
    return result;
}
