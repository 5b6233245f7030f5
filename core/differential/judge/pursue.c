#include "differential/judge/pursue.h"

#include "base/text.h"
#include "differential/judge/profile.h"
#include "differential/judge/record.h"
#include "differential/judge/shrink.h"

#include <math.h>

enum {
    CHUNK = 12,
    SHRINK_ROUNDS = 24,
    LATE_SHRINK_ROUNDS = 10,
    CRASH_SHRINK_ROUNDS = 14,
    SMALL_HANG = 64
};

/* The standard for a point, whose shape may not be the one that `standard` was chosen for. */
static tn_rc standard_at(const struct tn_standard *standard, const struct tn_api_call *call,
                         const struct tn_inputs *point, struct tn_standard *out, struct tn_err *err)
{
    if (standard->formula)
        return tn_standard_by_formula(standard->judging, call, point, out, err);
    *out = *standard;
    out->call = *call;
    return TN_OK;
}

struct fault {
    struct tn_standard *standard;
    struct tn_ruling ruling;
    bool ordinary;
};

/* Shrinking must not turn a plain fault into a marginal one. */
static bool is_as_plain(const struct fault *fault, const struct tn_inputs *point,
                        const struct tn_ruling *ruling)
{
    const struct tn_operation *operation = fault->standard->judging->operation;
    return ruling->verdict == TN_VERDICT_DEFECT && tn_equal(ruling->cause, fault->ruling.cause) &&
           ruling->strict >= fault->ruling.strict &&
           tn_arguments_ordinary(operation, point->arrays) >= fault->ordinary &&
           ruling->error.relative >= fmin(fault->ruling.error.relative / 2, 0.1);
}

static tn_rc keeps_fault(const struct fault *fault, const struct tn_inputs *point,
                         const struct tn_array *result, const struct tn_exact *exact, bool *keeps,
                         struct tn_err *err)
{
    struct tn_hearing hearing = tn_standard_hearing(fault->standard, false);
    struct tn_ruling ruling;
    struct tn_standard own;
    tn_rule_at_a_glance(&hearing, point->arrays, result, exact, &ruling);
    *keeps = false;
    if (!is_as_plain(fault, point, &ruling))
        return TN_OK;
    TN_TRY(standard_at(fault->standard, &fault->standard->call, point, &own, err));
    TN_TRY(tn_standard_rule(&own, point, result, false, &ruling, err));
    *keeps = is_as_plain(fault, point, &ruling);
    return TN_OK;
}

/* A few at a time, since an early one often has it. */
static tn_rc find_fault(void *context, const struct tn_inputs *candidates, size_t count,
                        size_t *index, struct tn_err *err)
{
    const struct fault *fault = context;
    struct tn_judge_state *judging = fault->standard->judging;
    size_t step = judging->operation->form == TN_FORM_ELEMENTWISE ? CHUNK : CHUNK / 4;
    bool keeps = false;
    tn_rc rc = TN_OK;
    for (*index = 0; rc == TN_OK && !keeps && *index < count;) {
        const struct tn_inputs *points = candidates + *index;
        size_t size = TN_MIN(step, count - *index);
        struct tn_array *results = tn_alloc(size, sizeof(*results));
        const struct tn_exact *answers[CHUNK];
        rc = tn_judge_state_run(judging, &fault->standard->call, 1, points, size, results, err);
        if (rc == TN_OK)
            rc = tn_standard_ask(fault->standard, points, size, 0, 0, answers, err);
        for (size_t i = 0; rc == TN_OK && !keeps && i < size; i++) {
            rc = keeps_fault(fault, &points[i], &results[i], answers[i], &keeps, err);
            *index += !keeps;
        }
        tn_results_free(results, size);
        if (!keeps && tn_judge_state_overdue(judging))
            *index = count;
    }
    return rc;
}

/* A form is wrong only where what it must agree with is right, in the same dtype. */
static tn_rc is_plain_call_unsure(struct tn_standard standard, const struct tn_inputs *point,
                                  bool *unsure, struct tn_err *err)
{
    struct tn_array result = {0};
    struct tn_ruling ruling = {.verdict = TN_VERDICT_UNDECIDED};
    tn_rc rc = tn_judge_state_run(standard.judging, &standard.reference, 1, point, 1, &result, err);
    if (rc == TN_OK)
        rc = tn_standard_rule(&standard, point, &result, false, &ruling, err);
    tn_array_release(&result);
    *unsure = ruling.verdict != TN_VERDICT_TOLERANCE;
    return rc;
}

/* Whether the function itself, or a lower derivative, is already wrong at the point. */
static tn_rc is_inherited(const struct tn_standard *standard, const struct tn_inputs *point,
                          bool *inherited, struct tn_err *err)
{
    if (standard->call.form)
        return is_plain_call_unsure(*standard, point, inherited, err);
    struct tn_api_call call = standard->call;
    *inherited = false;
    while (!*inherited && call.mode != TN_MODE_EAGER) {
        call.mode = call.mode == TN_MODE_GRAD2 ? TN_MODE_GRAD : TN_MODE_EAGER;
        struct tn_standard lower;
        struct tn_array result = {0};
        struct tn_ruling ruling = {.verdict = TN_VERDICT_UNDECIDED};
        TN_TRY(standard_at(standard, &call, point, &lower, err));
        tn_rc rc = tn_judge_state_run(standard->judging, &call, 1, point, 1, &result, err);
        if (rc == TN_OK)
            rc = tn_standard_rule(&lower, point, &result, false, &ruling, err);
        tn_array_release(&result);
        TN_TRY(rc);
        *inherited = ruling.verdict == TN_VERDICT_DEFECT;
    }
    return TN_OK;
}

/* Calls exactly as the repro will, and leaves in the witness any element that is wrong. */
static tn_rc reproduce(struct tn_witness *witness, struct tn_err *err)
{
    struct tn_standard *standard = &witness->standard;
    struct tn_judge_state *judging = standard->judging;
    struct tn_inputs inputs;
    if (witness->length)
        inputs = tn_point_repeat(judging->operation, witness->point, witness->length);
    else
        tn_inputs_copy(&inputs, witness->point);
    struct tn_answer answer = {0};
    tn_rc rc = tn_runner_call(judging->runner, &standard->call, &inputs, &answer, err);
    tn_judge_state_note_casualty(judging, &standard->call, &inputs, &answer);
    witness->ruling.verdict = TN_VERDICT_UNDECIDED;
    /* The first element is in a loop's vector part, and the last in its tail. */
    const size_t places[] = {0, witness->length - 1};
    for (size_t i = 0; i < (witness->length > 1 ? 2U : 1U); i++) {
        if (rc != TN_OK || witness->ruling.verdict == TN_VERDICT_DEFECT)
            break;
        tn_array_release(&witness->result);
        witness->place = places[i];
        witness->result = tn_result_of(&answer, witness->length, places[i]);
        rc = tn_standard_rule(standard, witness->point, &witness->result, true, &witness->ruling,
                              err);
    }
    tn_answer_release(&answer);
    tn_inputs_release(&inputs);
    return rc;
}

/* A GPU may add in another order each time, and that is no defect. */
static tn_rc excuse_if_unsteady(struct tn_witness *witness, struct tn_err *err)
{
    if (!witness->standard.call.adapter->library->gpu)
        return TN_OK;
    struct tn_array first;
    tn_array_copy(&first, &witness->result);
    tn_rc rc = reproduce(witness, err);
    if (first.count != witness->result.count || first.dtype != witness->result.dtype ||
        memcmp(first.data, witness->result.data, tn_array_bytes(&first)) != 0) {
        witness->ruling.verdict = TN_VERDICT_CONVENTION;
        witness->ruling.cause = "nondeterministic";
        witness->ruling.reason = "The device gives another result each time, as it may.";
        tn_record_file_take(witness->standard.judging, tn_record_new(witness));
    }
    tn_array_release(&first);
    return rc;
}

/* Finds the plainest way to show the fault: the shortest array, contiguous if that will do. */
static tn_rc confirm(const struct tn_standard *standard, const struct tn_inputs *point,
                     struct tn_witness *witness, struct tn_err *err)
{
    static const size_t lengths[] = {1, 16, 64, 259, 4099};
    bool elementwise = standard->judging->operation->form == TN_FORM_ELEMENTWISE;
    bool inherited = false;
    witness->point = point;
    witness->ruling.verdict = TN_VERDICT_UNDECIDED;
    TN_TRY(is_inherited(standard, point, &inherited, err));
    TN_TRY(standard_at(standard, &standard->call, point, &witness->standard, err));
    const enum tn_layout layouts[] = {TN_LAYOUT_CONTIGUOUS, standard->call.layout};
    for (size_t l = 0; !inherited && l < (layouts[1] == layouts[0] ? 1U : 2U); l++) {
        witness->standard.call.layout = layouts[l];
        for (size_t i = 0; i < (elementwise ? TN_COUNT(lengths) : 1); i++) {
            witness->length = elementwise ? lengths[i] : 0;
            TN_TRY(reproduce(witness, err));
            if (witness->ruling.verdict == TN_VERDICT_DEFECT)
                return excuse_if_unsteady(witness, err);
            if (tn_equal(witness->ruling.cause, "unknown"))
                return TN_OK;
        }
    }
    return TN_OK;
}

static tn_rc shrink_and_file(struct fault *fault, const struct tn_inputs *point, bool *filed,
                             struct tn_err *err)
{
    struct tn_judge_state *judging = fault->standard->judging;
    struct tn_shrinker shrinker = {judging->operation, find_fault, fault,
                                   tn_judge_state_late(judging) ? LATE_SHRINK_ROUNDS
                                                                : SHRINK_ROUNDS};
    const struct tn_call_form *form = fault->standard->call.form;
    /* Each shape would be compiled anew; and zeros and ties are where derivatives have kinks. */
    shrinker.keeps_sizes = form && form->compiles;
    shrinker.ties_sizes = form != NULL;
    shrinker.only_rounds = form && (form->order || form->compiles);
    struct tn_inputs small;
    struct tn_witness witness = {0};
    tn_inputs_copy(&small, point);
    tn_rc rc = tn_shrink(&shrinker, &small, err);
    if (rc == TN_OK)
        rc = confirm(fault->standard, &small, &witness, err);
    if (rc == TN_OK && witness.ruling.verdict != TN_VERDICT_DEFECT)
        rc = confirm(fault->standard, point, &witness, err);
    *filed = rc == TN_OK && witness.ruling.verdict == TN_VERDICT_DEFECT;
    if (*filed) {
        cJSON *finding = tn_record_new(&witness);
        rc = tn_profile_add_others(finding, &witness, err);
        if (rc == TN_OK && !form)
            rc = tn_profile_add_curve(finding, &witness, err);
        tn_record_file_take(judging, finding);
    }
    tn_array_release(&witness.result);
    tn_inputs_release(&small);
    return rc;
}

tn_rc tn_pursue(struct tn_standard *standard, const struct tn_inputs *point,
                const struct tn_array *result, enum tn_pursuit *outcome, struct tn_err *err)
{
    struct tn_witness suspect = {*standard, point, *result};
    *outcome = TN_PURSUIT_CLEARED;
    TN_TRY(tn_standard_rule(standard, point, result, false, &suspect.ruling, err));
    if (suspect.ruling.verdict != TN_VERDICT_DEFECT)
        return TN_OK;
    *outcome = TN_PURSUIT_FILED;
    enum tn_novelty novelty = tn_record_novelty(&suspect);
    if (novelty == TN_NOVELTY_NONE)
        return TN_OK;
    if (novelty == TN_NOVELTY_DTYPE) {
        TN_TRY(tn_standard_rule(standard, point, result, true, &suspect.ruling, err));
        if (suspect.ruling.verdict == TN_VERDICT_DEFECT)
            tn_record_add_example(&suspect);
        return TN_OK;
    }
    bool inherited = false;
    bool filed = false;
    struct fault fault = {standard, suspect.ruling,
                          tn_arguments_ordinary(standard->judging->operation, point->arrays)};
    TN_TRY(is_inherited(standard, point, &inherited, err));
    if (!inherited)
        TN_TRY(shrink_and_file(&fault, point, &filed, err));
    *outcome = filed ? TN_PURSUIT_FILED : TN_PURSUIT_LOST;
    return TN_OK;
}

/* The elements of elementwise inputs from `start` on, `length` at most. The caller releases. */
static struct tn_inputs window_of(const struct tn_operation *operation,
                                  const struct tn_inputs *inputs, size_t start, size_t length)
{
    struct tn_inputs window = {0};
    for (size_t a = 0; a < operation->argument_count; a++) {
        const struct tn_array *from = &inputs->arrays[a];
        size_t count = from->rank ? TN_MIN(length, from->count - start) : 1;
        tn_array_init(&window.arrays[a], from->dtype, from->rank, &count);
        for (size_t i = 0; i < count; i++)
            tn_array_move(&window.arrays[a], i, from, from->rank ? start + i : 0);
    }
    return window;
}

tn_rc tn_pursue_among(struct tn_standard *standard, const struct tn_inputs *point,
                      const struct tn_inputs *vectors, size_t element, enum tn_pursuit *outcome,
                      struct tn_err *err)
{
    struct tn_judge_state *judging = standard->judging;
    size_t whole = vectors->arrays[0].count;
    tn_rc rc = TN_OK;
    *outcome = TN_PURSUIT_LOST;
    for (size_t length = 2; rc == TN_OK && *outcome == TN_PURSUIT_LOST && length / 2 < whole;
         length *= 2) {
        size_t start = element / length * length;
        struct tn_inputs window = window_of(judging->operation, vectors, start, length);
        struct tn_witness witness = {*standard, point, .place = element - start, .among = &window};
        struct tn_answer answer = {0};
        rc = tn_runner_call(judging->runner, &standard->call, &window, &answer, err);
        witness.result = tn_result_of(&answer, TN_MIN(length, whole - start), witness.place);
        if (rc == TN_OK)
            rc = tn_standard_rule(standard, point, &witness.result, true, &witness.ruling, err);
        if (rc == TN_OK && witness.ruling.verdict == TN_VERDICT_DEFECT &&
            witness.ruling.element == 0) {
            tn_record_file_take(judging, tn_record_new(&witness));
            *outcome = TN_PURSUIT_FILED;
        }
        tn_array_release(&witness.result);
        tn_answer_release(&answer);
        tn_inputs_release(&window);
    }
    return rc;
}

struct relapse {
    struct tn_judge_state *judging;
    const struct tn_casualty *casualty;
};

static tn_rc find_crash(void *context, const struct tn_inputs *candidates, size_t count,
                        size_t *index, struct tn_err *err)
{
    const struct relapse *relapse = context;
    for (*index = 0; *index < count; ++*index) {
        struct tn_answer answer = {0};
        tn_rc rc = tn_runner_call(relapse->judging->runner, &relapse->casualty->call,
                                  &candidates[*index], &answer, err);
        bool same = answer.kind == relapse->casualty->kind;
        tn_answer_release(&answer);
        if (rc != TN_OK || same)
            return rc;
    }
    return TN_OK;
}

tn_rc tn_pursue_casualty(struct tn_judge_state *judging, const struct tn_casualty *casualty,
                         struct tn_err *err)
{
    struct relapse relapse = {judging, casualty};
    struct tn_shrinker shrinker = {judging->operation, find_crash, &relapse, CRASH_SHRINK_ROUNDS,
                                   .sizes_only = true};
    bool hang = casualty->kind == TN_ANSWER_HANG;
    struct tn_inputs inputs;
    tn_inputs_copy(&inputs, &casualty->inputs);
    /* Each try of a hang costs the whole timeout, and a large input may only be slow. So may a
     * large number where the domain is a guess: it may be a degree or a count. */
    bool large = hang && (inputs.arrays[0].count > SMALL_HANG ||
                          (tn_equal(judging->operation->family, "generic") &&
                           !tn_arguments_ordinary(judging->operation, inputs.arrays)));
    size_t index = 1;
    tn_rc rc = large ? TN_OK : find_crash(&relapse, &inputs, 1, &index, err);
    if (rc == TN_OK && index == 0 && !hang)
        rc = tn_shrink(&shrinker, &inputs, err);
    struct tn_witness witness = {{judging, casualty->call, "property"}, &inputs};
    witness.message = casualty->message;
    witness.ruling = (struct tn_ruling){
        index == 0 ? TN_VERDICT_CRASH : TN_VERDICT_UNDECIDED, hang ? "hang" : "crash",
        large ? "The call ran out of time, on too large an input to tell a hang from slowness."
        : index != 0 ? "The process was lost once, but not when the call was made again."
        : hang       ? "The call does not return."
                     : "The call ends the process, where it should return or raise."};
    if (rc == TN_OK) {
        cJSON *finding = tn_record_new(&witness);
        rc = tn_profile_add_survivors(finding, &witness, err);
        tn_record_file_take(judging, finding);
    }
    tn_inputs_release(&inputs);
    return rc;
}
