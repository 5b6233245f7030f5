#include "differential/judge/form_survey.h"

#include "base/hash.h"
#include "base/text.h"
#include "differential/agreement.h"
#include "differential/inputs.h"
#include "differential/judge/pursue.h"
#include "differential/judge/record.h"
#include "differential/names.h"

#include <math.h>

enum {
    CASES = 2,
    FIXED_ROUNDS = 4,
    MAX_ROUNDS = 24,
    DERIVATIVE_ROUNDS = 3, /* one in this many takes derivatives, as the first does */
    MAX_REFUSALS = 3,      /* rounds in which a form only raised, before it has ever run */
    MAX_PURSUITS = 2,      /* of one form that came to nothing */
    MAX_ELEMENTS = 4096,
    SQUARE = 4,
    LARGE_SQUARE = 35, /* past the sizes at which products and loops change their algorithm */
    SHARING_LIBRARIES = 3,
};

/* One form of one API, for one argument. */
struct form_trial {
    struct tn_api_call call;
    size_t refusals;
    size_t pursuits;
    bool ran;
    bool closed;
    bool wrong;
};

/* The first rounds go on past the allowance, by so much for each trial of a library. */
#define LEAST_SECONDS_A_TRIAL 0.015
#define MOST_LEAST_SECONDS 0.7

struct share {
    double spent;
    double least;
};

struct surveying {
    struct tn_judge_state *judging;
    const struct tn_operation *operation; /* the group's own; the judge's is that for forms */
    TN_VEC(struct form_trial) trials;
    struct tn_map shares; /* struct share, by library */
    double allowance;     /* for each of them; 0 without a clock */
};

struct round {
    size_t number;
    struct tn_input_plan plan;
    struct tn_inputs cases[CASES];
    struct tn_inputs wide; /* for derivatives, in float64 */
    struct tn_map wanted;  /* struct tn_answer[CASES], by the program that gave them */
};

static tn_rc find_class(struct tn_judge_state *judging, struct tn_api_call *call,
                        struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *result = NULL;
    tn_json_set_str(request, "op", "differential.mining.class_named");
    tn_json_set_str(request, "path", call->form->classes);
    tn_json_set_str(request, "name", tn_last_name(call->adapter->api));
    tn_rc rc = tn_runner_ask(judging->runner, call->adapter->library, request, &result, err);
    const char *name = tn_json_str(result, "name", NULL);
    call->class_path = NULL;
    if (tn_is_dotted_name(name)) {
        tn_strvec_pushf(&judging->texts, "%s.%s", call->form->classes, name);
        call->class_path = judging->texts.items[judging->texts.len - 1];
    }
    cJSON_Delete(request);
    cJSON_Delete(result);
    return rc == TN_EWORKER ? TN_OK : rc;
}

static tn_rc enlist(struct surveying *surveying, const struct tn_adapter *adapter, bool compile,
                    struct tn_err *err)
{
    const struct tn_operation *operation = surveying->operation;
    /* A formula judges these derivatives better, and a step has none. */
    bool by_formula = operation->formulas.len && operation->smooth;
    bool steps =
        operation->formulas.len && !operation->smooth && operation->form == TN_FORM_ELEMENTWISE;
    TN_EACH (const struct tn_call_form, form, &adapter->library->forms.all) {
        if ((form->compiles && !compile) || (form->common && by_formula) || (form->order && steps))
            continue;
        for (size_t argument = 0; argument < operation->argument_count; argument++) {
            struct form_trial trial = {tn_api_call_in_form(adapter, form, argument)};
            trial.call.class_path = form->classes;
            if (form->classes && tn_api_call_possible(&trial.call))
                TN_TRY(find_class(surveying->judging, &trial.call, err));
            if (tn_api_call_possible(&trial.call))
                TN_PUSH(&surveying->trials, trial);
        }
    }
    return TN_OK;
}

/* What a form builds on comes before it, and what is cheap before what is dear. */
static int level_of(const struct tn_call_form *form)
{
    return form->compiles ? 8 : 2 * form->order + form->composed;
}

static int by_level(const void *a, const void *b)
{
    return level_of(((const struct form_trial *)a)->call.form) -
           level_of(((const struct form_trial *)b)->call.form);
}

static bool is_reverse(const struct tn_call_form *form)
{
    return tn_starts_with(form->mode, "grad");
}

static bool builds_on_a_fault(const struct surveying *surveying, const struct tn_api_call *call)
{
    TN_EACH (const struct form_trial, lower, &surveying->trials) {
        const struct tn_call_form *base = lower->call.form;
        if (!lower->wrong || !base->order || base->composed ||
            lower->call.adapter != call->adapter || lower->call.wrt != call->wrt ||
            level_of(base) >= level_of(call->form))
            continue;
        /* Reverse mode owes nothing to forward mode. */
        if (call->form->order && (is_reverse(base) || !is_reverse(call->form)))
            return true;
    }
    return false;
}

static enum tn_dtype choose_dtype(unsigned dtypes, size_t round, struct tn_rng *rng)
{
    enum tn_dtype dtype = round == 2 ? TN_FLOAT64 : TN_FLOAT32;
    if (round > 2 && tn_rng_chance(rng, 0.7))
        dtype = tn_rng_below(rng, TN_DTYPE_COUNT);
    while (!(dtypes & TN_DTYPE_BIT(dtype)))
        dtype = tn_rng_below(rng, TN_DTYPE_COUNT);
    return dtype;
}

static void open_round(struct round *round, const struct surveying *surveying, size_t number)
{
    const struct tn_operation *operation = surveying->operation;
    struct tn_rng rng = {tn_hash_mix(surveying->judging->seed, ~number)};
    enum tn_dtype dtype = choose_dtype(operation->dtypes, number, &rng);
    *round = (struct round){number};
    if (number == 1 || number == 2)
        tn_input_plan_square(&round->plan, operation, dtype, number == 1 ? SQUARE : LARGE_SQUARE);
    else if (number)
        tn_input_plan_draw(&round->plan, operation, dtype, false, &rng);
    bool usual = number == 0;
    for (size_t i = 0; i < operation->argument_count; i++)
        usual |= round->plan.shapes[i].count > MAX_ELEMENTS;
    if (usual)
        tn_input_plan_usual(&round->plan, operation, dtype);
    tn_inputs_draw_many(round->cases, CASES, &round->plan, TN_VALUES_ORDINARY, &rng);

    struct tn_input_plan wide = round->plan;
    wide.dtype = TN_FLOAT64;
    for (size_t i = 0; i < operation->argument_count; i++)
        if (!operation->arguments[i].fixed_dtype)
            wide.shapes[i].dtype = TN_FLOAT64;
    tn_inputs_draw(&round->wide, &wide, TN_VALUES_ORDINARY, &rng);
}

static void free_answers(void *answers)
{
    for (size_t i = 0; i < CASES; i++)
        tn_answer_release((struct tn_answer *)answers + i);
    free(answers);
}

static void close_round(struct round *round)
{
    for (size_t i = 0; i < CASES; i++)
        tn_inputs_release(&round->cases[i]);
    tn_inputs_release(&round->wide);
    tn_map_release(&round->wanted, free_answers);
}

static tn_rc run(struct tn_judge_state *judging, struct tn_batch *batch, struct tn_err *err)
{
    TN_TRY(tn_runner_run(judging->runner, batch, 1, err));
    for (size_t i = 0; i < batch->count && !batch->call.against; i++)
        tn_judge_state_note_casualty(judging, &batch->call, &batch->cases[i], &batch->answers[i]);
    return TN_OK;
}

/* Most forms of an API are held to the same answers. They are the round's. */
static tn_rc find_wanted(struct tn_judge_state *judging, struct round *round, struct tn_batch batch,
                         const struct tn_answer **wanted, struct tn_err *err)
{
    struct tn_buf key = {0};
    batch.call.against = true;
    tn_buf_puts(&key, batch.call.adapter->library->name);
    tn_api_call_put_program(&key, &batch.call);
    tn_rc rc = TN_OK;
    if (!tn_map_has(&round->wanted, key.data)) {
        batch.answers = tn_alloc(CASES, sizeof *batch.answers);
        tn_map_put(&round->wanted, key.data, batch.answers);
        rc = run(judging, &batch, err);
    }
    *wanted = tn_map_get(&round->wanted, key.data);
    tn_buf_release(&key);
    return rc;
}

bool tn_form_departs(const struct tn_operation *operation, const struct tn_inputs *inputs,
                     const struct tn_answer *got, const struct tn_answer *wanted)
{
    return got->kind == TN_ANSWER_VALUE && wanted->kind == TN_ANSWER_VALUE &&
           tn_answers_differ_at(got, wanted, 0, tn_arguments_dtype(operation, inputs->arrays),
                                operation->normwise) != TN_AGREED;
}

/* Among equal elements, any may be the one whose index is given. */
static bool may_break_ties(const struct surveying *surveying, const struct form_trial *trial,
                           const struct round *round, const struct tn_answer *wanted)
{
    bool indices = false;
    for (size_t i = 0; i < wanted->output_count; i++)
        indices |= tn_dtype_is_exact(wanted->outputs[i].dtype) &&
                   (i || wanted->outputs->dtype != round->plan.dtype);
    bool coarse = tn_dtype_info(round->plan.dtype)->digits < 16;
    return indices && surveying->operation->form != TN_FORM_ELEMENTWISE &&
           (trial->call.form->repeats || coarse);
}

static tn_rc file_namesake(struct tn_standard standard, const struct tn_inputs *point,
                           const struct tn_array *result, struct tn_err *err)
{
    standard.doubt = "It differs from the plain call on the first ordinary input, so it may be "
                     "another function of the same name.";
    struct tn_witness witness = {standard, point, *result};
    TN_TRY(tn_standard_rule(&standard, point, result, false, &witness.ruling, err));
    if (tn_equal(witness.ruling.cause, "definition"))
        tn_record_file_take(standard.judging, tn_record_new(&witness));
    return TN_OK;
}

static tn_rc pursue(struct surveying *surveying, struct form_trial *trial,
                    const struct tn_batch *batch, size_t index, const struct tn_answer *wanted,
                    struct tn_err *err)
{
    struct tn_standard standard = tn_standard_of_form(surveying->judging, &batch->call);
    struct tn_array result = tn_result_of(&batch->answers[index], 0, 0);
    struct tn_array right = tn_result_of(wanted, 0, 0);
    enum tn_pursuit outcome = TN_PURSUIT_CLEARED;
    bool namesake = trial->call.form->namesake && !trial->ran;
    /* A derivative of zero is one that the library does not offer. */
    bool withheld = trial->call.form->order && result.count == 1 && tn_array_get(&result, 0) == 0;
    tn_rc rc = TN_OK;
    if (namesake)
        rc = file_namesake(standard, &batch->cases[index], &result, err);
    else if (!withheld && result.count == right.count)
        rc = tn_pursue(&standard, &batch->cases[index], &result, &outcome, err);
    trial->wrong = outcome == TN_PURSUIT_FILED;
    trial->closed = namesake || trial->wrong || ++trial->pursuits >= MAX_PURSUITS;
    tn_array_release(&result);
    tn_array_release(&right);
    return rc;
}

static tn_rc try_form(struct surveying *surveying, struct form_trial *trial, struct round *round,
                      struct tn_err *err)
{
    struct tn_judge_state *judging = surveying->judging;
    const struct tn_call_form *form = trial->call.form;
    struct tn_batch batch = {trial->call, form->order ? &round->wide : round->cases,
                             form->order ? 1 : CASES,
                             .patience = tn_judge_state_allowance(judging)};
    memcpy((void *)batch.call.options, (const void *)round->plan.options,
           sizeof batch.call.options);
    enum tn_dtype dtype = form->order ? TN_FLOAT64 : round->plan.dtype;
    if (!(surveying->operation->dtypes & TN_DTYPE_BIT(dtype)) ||
        (dtype == TN_BFLOAT16 && batch.call.adapter->canonical) ||
        !tn_judge_state_can_call(judging, &batch.call, dtype))
        return TN_OK;
    batch.answers = tn_alloc(CASES, sizeof *batch.answers);
    const struct tn_answer *wanted = NULL;
    batch.patience *= !form->compiles;
    tn_rc rc = run(judging, &batch, err);
    bool ran = batch.answers->kind == TN_ANSWER_VALUE;
    if (rc == TN_OK && ran)
        rc = find_wanted(judging, round, batch, &wanted, err);
    for (size_t i = 0; rc == TN_OK && ran && i < batch.count && !trial->closed; i++) {
        if (tn_form_departs(judging->operation, &batch.cases[i], &batch.answers[i], &wanted[i]) &&
            !may_break_ties(surveying, trial, round, &wanted[i]))
            rc = pursue(surveying, trial, &batch, i, &wanted[i], err);
    }
    trial->ran |= ran;
    trial->refusals += !ran;
    trial->closed |= !trial->ran && trial->refusals >= (form->order ? 1 : MAX_REFUSALS);
    free_answers(batch.answers);
    return rc;
}

static struct share *share_of(struct surveying *surveying, const struct form_trial *trial)
{
    const char *library = trial->call.adapter->library->name;
    if (!tn_map_has(&surveying->shares, library))
        tn_map_put(&surveying->shares, library, TN_NEW(struct share));
    return tn_map_get(&surveying->shares, library);
}

static bool is_due(struct surveying *surveying, const struct form_trial *trial, size_t round)
{
    const struct tn_call_form *form = trial->call.form;
    TN_EACH (const struct tn_casualty, casualty, &surveying->judging->casualties)
        if (casualty->call.adapter == trial->call.adapter &&
            (casualty->kind == TN_ANSWER_HANG ||
             (form->order && casualty->call.mode == TN_MODE_GRAD)))
            return false;
    if (trial->closed || builds_on_a_fault(surveying, &trial->call))
        return false;
    if (form->compiles)
        return round == FIXED_ROUNDS - 1 && !tn_judge_state_late(surveying->judging);
    const struct share *share = share_of(surveying, trial);
    double least = round < FIXED_ROUNDS ? fmin(share->least, MOST_LEAST_SECONDS) : 0;
    return (!form->order || round % DERIVATIVE_ROUNDS == 0) &&
           share->spent <= fmax(surveying->allowance, least);
}

static tn_rc run_round(struct surveying *surveying, size_t number, struct tn_err *err)
{
    struct tn_host *host = surveying->judging->host;
    struct round round;
    open_round(&round, surveying, number);
    tn_rc rc = TN_OK;
    TN_EACH (struct form_trial, trial, &surveying->trials) {
        if (rc != TN_OK || !is_due(surveying, trial, number))
            continue;
        double started = tn_host_now(host);
        rc = try_form(surveying, trial, &round, err);
        /* A form's first call may load much code, and the other forms should not pay for that. */
        bool first = tn_set_add(&surveying->judging->used_forms, (uintptr_t)trial->call.form);
        if (surveying->allowance > 0 && !first)
            share_of(surveying, trial)->spent += tn_host_now(host) - started;
    }
    close_round(&round);
    return rc;
}

tn_rc tn_survey_forms(struct tn_judge_state *judging, double seconds, bool compile,
                      struct tn_err *err)
{
    struct surveying surveying = {judging, judging->operation};
    struct tn_operation whole = tn_operation_for_forms(judging->operation);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < judging->members.len; i++)
        rc = enlist(&surveying, &judging->members.items[i]->adapter, compile, err);
    tn_rng_shuffle(&(struct tn_rng){judging->seed}, surveying.trials.items, surveying.trials.len,
                   sizeof(struct form_trial));
    TN_SORT(&surveying.trials, by_level);
    TN_EACH (const struct form_trial, trial, &surveying.trials)
        share_of(&surveying, trial)->least += LEAST_SECONDS_A_TRIAL;
    surveying.allowance =
        seconds / (double)TN_MIN(TN_MAX(surveying.shares.len, 1), SHARING_LIBRARIES);
    judging->operation = &whole;
    size_t rounds = surveying.trials.len == 0 ? 0 : seconds > 0 ? MAX_ROUNDS : FIXED_ROUNDS;
    for (size_t number = 0; rc == TN_OK && number < rounds; number++)
        rc = run_round(&surveying, number, err);
    judging->operation = surveying.operation;
    tn_map_release(&surveying.shares, free);
    TN_VEC_RELEASE(&surveying.trials);
    return rc;
}
