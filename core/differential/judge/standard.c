#include "differential/judge/standard.h"

#include "base/hash.h"
#include "differential/inputs.h"

#include <math.h>

enum { CONTROL_POINTS = 24, CONTROL_ARRAYS = 4, NO_FIT = -1, NO_ANSWER = -2 };

static int order_of(enum tn_mode mode)
{
    return mode == TN_MODE_GRAD ? 1 : mode == TN_MODE_GRAD2 ? 2 : 0;
}

struct tn_referee_question tn_standard_question(const struct tn_standard *standard)
{
    return (struct tn_referee_question){.operation = standard->judging->operation,
                                        .formula =
                                            standard->formula ? standard->formula->text : NULL,
                                        .options = standard->call.options,
                                        .order = order_of(standard->call.mode),
                                        .wrt = standard->call.wrt};
}

static enum tn_dtype widest(const struct tn_library *library, enum tn_dtype dtype)
{
    enum tn_dtype wide = tn_dtype_is_complex(dtype) ? TN_COMPLEX128 : TN_FLOAT64;
    enum tn_dtype narrow = tn_dtype_is_complex(dtype) ? TN_COMPLEX64 : TN_FLOAT32;
    return tn_dtype_is_exact(dtype) ? dtype : library->dtypes & TN_DTYPE_BIT(wide) ? wide : narrow;
}

static const struct tn_exact *lend(struct tn_judge_state *judging, struct tn_array *result)
{
    struct tn_exact *exact = TN_NEW(struct tn_exact);
    exact->kind = result->data ? TN_EXACT_VALUE : TN_EXACT_UNKNOWN;
    for (size_t i = 0; i < result->count; i++) {
        if (isnan(tn_array_get(result, i)) || isnan(tn_array_get_imag(result, i)))
            exact->kind = TN_EXACT_UNDEFINED;
    }
    exact->value = *result;
    *result = (struct tn_array){0};
    TN_PUSH(&judging->references, exact);
    return exact;
}

static tn_rc ask_reference(struct tn_standard *standard, const struct tn_array *const *cases,
                           size_t count, const struct tn_exact **answers, struct tn_err *err)
{
    const struct tn_operation *operation = standard->judging->operation;
    struct tn_inputs *points = tn_alloc(count, sizeof(*points));
    struct tn_array *results = tn_alloc(count, sizeof(*results));
    for (size_t i = 0; i < count; i++) {
        for (size_t a = 0; a < operation->argument_count; a++) {
            enum tn_dtype dtype = cases[i][a].dtype;
            if (!operation->arguments[a].fixed_dtype)
                dtype = widest(standard->reference.adapter->library, dtype);
            tn_array_convert(&points[i].arrays[a], &cases[i][a], dtype);
        }
    }
    tn_rc rc =
        tn_judge_state_run(standard->judging, &standard->reference, 1, points, count, results, err);
    for (size_t i = 0; i < count; i++) {
        answers[i] = lend(standard->judging, &results[i]);
        tn_inputs_release(&points[i]);
    }
    free(results);
    free(points);
    return rc;
}

static tn_rc ask(void *self, const struct tn_array *const *cases, size_t count, bool careful,
                 const struct tn_exact **answers, struct tn_err *err)
{
    struct tn_standard *standard = self;
    if (!standard->formula)
        return ask_reference(standard, cases, count, answers, err);
    struct tn_referee_question question = tn_standard_question(standard);
    question.careful = careful;
    return tn_referee_ask(standard->judging->referee, &question, cases, count, answers, err);
}

struct tn_hearing tn_standard_hearing(struct tn_standard *standard, bool careful)
{
    return (struct tn_hearing){
        standard->judging->operation, order_of(standard->call.mode) > 0, careful, {standard, ask}};
}

tn_rc tn_standard_ask(struct tn_standard *standard, const struct tn_inputs *points, size_t count,
                      double seconds, size_t minimum, const struct tn_exact **answers,
                      struct tn_err *err)
{
    static const struct tn_exact undefined = {TN_EXACT_UNDEFINED};
    const struct tn_array **cases = tn_alloc(count, sizeof(*cases));
    size_t *places = tn_alloc(count, sizeof(*places));
    const struct tn_exact **found = tn_alloc(count, sizeof(*found));
    size_t valid = 0;
    for (size_t i = 0; i < count; i++) {
        answers[i] = &undefined;
        if (tn_arguments_valid(standard->judging->operation, points[i].arrays)) {
            cases[valid] = points[i].arrays;
            places[valid++] = i;
        }
    }
    struct tn_referee_question question = tn_standard_question(standard);
    question.seconds = seconds;
    question.minimum = minimum;
    tn_rc rc = standard->formula
                   ? tn_referee_ask(standard->judging->referee, &question, cases, valid, found, err)
                   : ask_reference(standard, cases, valid, found, err);
    for (size_t i = 0; i < valid; i++)
        answers[places[i]] = found[i];
    free((void *)found);
    free(places);
    free((void *)cases);
    return rc;
}

/* How one formula does on the control points. */
struct score {
    size_t right;
    size_t wrong;
    double error;
};

static tn_rc score_formula(struct tn_standard standard, const struct tn_inputs *points,
                           const struct tn_array *results, size_t count, struct score *score,
                           struct tn_err *err)
{
    const struct tn_exact *answers[CONTROL_POINTS];
    TN_TRY(tn_standard_ask(&standard, points, count, 0, 0, answers, err));
    struct tn_hearing hearing = tn_standard_hearing(&standard, false);
    for (size_t i = 0; i < count; i++) {
        if (!results[i].data || answers[i]->kind != TN_EXACT_VALUE)
            continue;
        struct tn_ruling ruling;
        tn_rule_at_a_glance(&hearing, points[i].arrays, &results[i], answers[i], &ruling);
        if (ruling.verdict == TN_VERDICT_UNDEFINED)
            continue;
        *(ruling.verdict == TN_VERDICT_TOLERANCE ? &score->right : &score->wrong) += 1;
        score->error += ruling.exact ? fmin(ruling.error.relative, 1) : 1;
    }
    return TN_OK;
}

static void draw_control(const struct tn_operation *operation, const struct tn_inputs *like,
                         enum tn_dtype dtype, struct tn_inputs *points, size_t count)
{
    struct tn_input_plan plan = {.operation = operation, .dtype = dtype};
    for (size_t a = 0; a < operation->argument_count; a++) {
        plan.shapes[a] = like->arrays[a];
        plan.shapes[a].data = NULL;
        plan.shapes[a].dtype = operation->arguments[a].fixed_dtype ? like->arrays[a].dtype : dtype;
    }
    tn_inputs_draw_many(points, count, &plan, TN_VALUES_ORDINARY, &(struct tn_rng){1});
}

/* A library's function is a namesake until it has shown otherwise. The user's own was named as
 * this operation by the user, so it need only be right more often than not. */
static bool is_fit(const struct tn_standard *standard, struct score score)
{
    bool named_by_user =
        standard->call.adapter->library->like && strstr(standard->judging->group->key, "/pair/");
    return score.right > 0 && score.wrong * (named_by_user ? 1 : 11) <= score.right;
}

/* As tn_judge_state_run, but each elementwise point is an array of its own. */
static tn_rc run_alone(const struct tn_standard *standard, const struct tn_inputs *points,
                       size_t count, struct tn_array *results, struct tn_err *err)
{
    struct tn_answer answers[CONTROL_POINTS] = {0};
    struct tn_batch batch = {standard->call, points, count, answers,
                             .patience = tn_judge_state_allowance(standard->judging)};
    tn_rc rc = tn_runner_run(standard->judging->runner, &batch, 1, err);
    for (size_t i = 0; i < count; i++) {
        results[i] = tn_result_of(&answers[i], 1, 0);
        tn_answer_release(&answers[i]);
    }
    return rc;
}

/* Sets *fit to the index of the best formula, NO_FIT or NO_ANSWER. */
static tn_rc run_control(struct tn_standard standard, const struct tn_inputs *like,
                         enum tn_dtype dtype, bool alone, int *fit, struct tn_err *err)
{
    const struct tn_operation *operation = standard.judging->operation;
    size_t count = operation->form == TN_FORM_ELEMENTWISE ? CONTROL_POINTS : CONTROL_ARRAYS;
    struct tn_inputs points[CONTROL_POINTS];
    struct tn_array *results = tn_alloc(count, sizeof(*results));
    draw_control(operation, like, dtype, points, count);
    standard.call.mode = TN_MODE_EAGER;
    standard.call.layout = TN_LAYOUT_CONTIGUOUS;
    tn_rc rc = alone ? run_alone(&standard, points, count, results, err)
                     : tn_judge_state_run(standard.judging, &standard.call, 1, points, count,
                                          results, err);
    double least = INFINITY;
    *fit = NO_ANSWER;
    for (size_t f = 0; rc == TN_OK && f < operation->formulas.len; f++) {
        struct score score = {0};
        standard.formula = &operation->formulas.items[f];
        rc = score_formula(standard, points, results, count, &score, err);
        if (is_fit(&standard, score) && score.error < least) {
            least = score.error;
            *fit = (int)f;
        } else if (*fit == NO_ANSWER && score.wrong) {
            *fit = NO_FIT;
        }
    }
    for (size_t i = 0; i < count; i++)
        tn_inputs_release(&points[i]);
    tn_results_free(results, count);
    return rc;
}

static tn_rc control(const struct tn_standard *standard, const struct tn_inputs *like,
                     enum tn_dtype dtype, int *fit, struct tn_err *err)
{
    struct tn_judge_state *judging = standard->judging;
    const struct tn_api_call *call = &standard->call;
    uint64_t key = tn_hash_mix((uintptr_t)call->adapter, dtype);
    for (size_t i = 0; i < judging->operation->option_count; i++) {
        const char *usual = judging->operation->options[i].values.items[0];
        key = tn_hash_mix(key, tn_hash_text(call->options[i] ? call->options[i] : usual));
    }
    for (const struct tn_array *array = like->arrays;
         array < like->arrays + judging->operation->argument_count; array++)
        key = tn_hash_mix(key, tn_hash_bytes(array->shape, (size_t)array->rank * sizeof(size_t)));
    if (!tn_set_has(&judging->controls, key)) {
        TN_TRY(run_control(*standard, like, dtype, false, fit, err));
        /* What follows the formula one number at a time has a wrong loop, not another meaning. */
        if (*fit == NO_FIT && judging->operation->form == TN_FORM_ELEMENTWISE)
            TN_TRY(run_control(*standard, like, dtype, true, fit, err));
        tn_set_add(&judging->controls, key);
        TN_PUSH(&judging->fits, *fit);
    }
    *fit = judging->fits.items[tn_set_index(&judging->controls, key)];
    return TN_OK;
}

tn_rc tn_standard_by_formula(struct tn_judge_state *judging, const struct tn_api_call *call,
                             const struct tn_inputs *point, struct tn_standard *standard,
                             struct tn_err *err)
{
    *standard = (struct tn_standard){judging, *call, "referee"};
    enum tn_dtype dtype = tn_arguments_dtype(judging->operation, point->arrays);
    enum tn_dtype single = tn_dtype_is_complex(dtype) ? TN_COMPLEX64 : TN_FLOAT32;
    /* Meaning does not change with width, so to be right in either one is enough. */
    const enum tn_dtype tries[] = {tn_dtype_is_exact(dtype) ? dtype : single,
                                   widest(call->adapter->library, dtype)};
    int fit = NO_ANSWER;
    for (size_t i = 0; fit < 0 && i < TN_COUNT(tries); i++)
        TN_TRY(control(standard, point, tries[i], &fit, err));
    standard->formula = &judging->operation->formulas.items[TN_MAX(fit, 0)];
    if (fit < 0)
        standard->doubt = "The API does not follow the formula on ordinary inputs, so it may have "
                          "another definition, or need to be called in another way.";
    return TN_OK;
}

struct tn_standard tn_standard_of_form(struct tn_judge_state *judging,
                                       const struct tn_api_call *call)
{
    struct tn_standard standard = {judging, *call, call->form->order ? "slope" : "plain call",
                                   .reference = *call};
    standard.reference.against = true;
    return standard;
}

tn_rc tn_standard_rule(struct tn_standard *standard, const struct tn_inputs *point,
                       const struct tn_array *result, bool careful, struct tn_ruling *ruling,
                       struct tn_err *err)
{
    struct tn_hearing hearing = tn_standard_hearing(standard, careful);
    TN_TRY(tn_rule(&hearing, point->arrays, result, ruling, err));
    if (ruling->verdict != TN_VERDICT_DEFECT)
        return TN_OK;
    if (standard->doubt) {
        ruling->verdict = TN_VERDICT_UNDECIDED;
        ruling->cause = standard->formula || standard->call.form ? "definition" : "unproven";
        ruling->reason = standard->doubt;
        return TN_OK;
    }
    TN_EACH (const struct tn_formula, formula, &standard->judging->operation->formulas) {
        struct tn_standard other = *standard;
        const struct tn_exact *exact = NULL;
        struct tn_ruling second;
        /* A derivative of zero is too common a value to say which formula it came from. */
        if (formula == standard->formula || hearing.derivative)
            continue;
        other.formula = formula;
        TN_TRY(tn_standard_ask(&other, point, 1, 0, 0, &exact, err));
        tn_rule_at_a_glance(&hearing, point->arrays, result, exact, &second);
        if (second.verdict == TN_VERDICT_TOLERANCE && second.error.relative < INFINITY) {
            ruling->verdict = TN_VERDICT_CONVENTION;
            ruling->cause = "variant";
            ruling->reason = "The result is right by another definition that libraries use.";
        }
    }
    return TN_OK;
}
