#include "differential/judge/chains.h"

#include "base/text.h"
#include "differential/inputs.h"
#include "differential/judge/form_survey.h"
#include "differential/judge/pursue.h"
#include "target/words.h"

#include <math.h>

enum { MIN_STEPS = 2, MAX_STEPS = 5, DRAWS = 6, MAX_FAILED_COMPILES = 8, MAX_TEXT = 1500 };

struct link {
    const char *name;
    const char *text; /* `$` is the value so far */
};

struct chain {
    struct link links[MAX_STEPS];
    size_t count;
};

struct chaining {
    struct tn_judge_state *judging;
    const struct tn_library *library;
    struct tn_rng rng;
    struct tn_inputs inputs;
    const struct tn_call_form *form;
    size_t compared;
    size_t failed_compiles;
    char *refusal;           /* why the last compilation failed */
    struct tn_strvec blamed; /* the links of findings, so that a later form does not repeat one */
};

static char *chain_text(const struct chain *chain)
{
    char *text = tn_strdup("x");
    for (size_t i = 0; i < chain->count; i++) {
        struct tn_strvec words = {0};
        tn_split_code(text, ' ', &words);
        char *value = tn_format(words.len > 1 ? "(%s)" : "%s", text);
        free(text);
        text = tn_replace(chain->links[i].text, "$", value);
        free(value);
        tn_strvec_release(&words);
    }
    return text;
}

/* One function that gives the results of all the chains. The judge owns it. */
static const struct tn_adapter *adapter_of(struct chaining *chaining, const struct chain *chains,
                                           size_t count)
{
    struct tn_strvec texts = {0}, names = {0};
    for (size_t i = 0; i < count; i++)
        tn_strvec_push_take(&texts, chain_text(&chains[i]));
    for (size_t i = 0; i < chains->count; i++)
        tn_strvec_push(&names, chains->links[i].name);
    struct tn_adapter *adapter = TN_NEW(struct tn_adapter);
    *adapter = (struct tn_adapter){
        chaining->library, chaining->judging->operation, tn_strvec_join(&names, " > "),
        tn_strdup(chaining->library->module), tn_strvec_join(&texts, ", ")};
    TN_PUSH(&chaining->judging->adapters, adapter);
    tn_strvec_release(&texts);
    tn_strvec_release(&names);
    return adapter;
}

static tn_rc run(struct chaining *chaining, const struct chain *chains, size_t count, bool against,
                 struct tn_answer *answer, struct tn_err *err)
{
    struct tn_api_call call =
        tn_api_call_in_form(adapter_of(chaining, chains, count), chaining->form, 0);
    call.against = against;
    TN_TRY(tn_runner_call(chaining->judging->runner, &call, &chaining->inputs, answer, err));
    if (count == 1 && !against)
        tn_judge_state_note_casualty(chaining->judging, &call, &chaining->inputs, answer);
    return TN_OK;
}

/* Whether it gives one array of finite numbers, uncompiled. */
static tn_rc is_sound(struct chaining *chaining, const struct chain *chain, bool *sound,
                      struct tn_err *err)
{
    struct tn_answer answer = {0};
    char *text = chain_text(chain);
    tn_rc rc = strlen(text) < MAX_TEXT ? run(chaining, chain, 1, true, &answer, err) : TN_OK;
    *sound = answer.output_count == 1 && answer.outputs->count > 0;
    for (size_t i = 0; *sound && i < answer.outputs->count; i++)
        *sound = isfinite(tn_array_get(answer.outputs, i));
    tn_answer_release(&answer);
    free(text);
    return rc;
}

static struct link link_of(const struct tn_member *member)
{
    return (struct link){member->adapter.api, member->adapter.expression};
}

/* The last draw is the link alone. */
static struct chain draw_chain(struct chaining *chaining, const struct tn_member *member, int draw)
{
    const struct tn_judge_state *judging = chaining->judging;
    const struct tn_yaml *plain = chaining->library->forms.links;
    struct tn_rng *rng = &chaining->rng;
    struct chain chain = {
        .count = draw + 1 < DRAWS ? (size_t)tn_rng_between(rng, MIN_STEPS, MAX_STEPS) : 1};
    for (size_t i = 0; i < chain.count; i++) {
        chain.links[i] = link_of(judging->members.items[tn_rng_below(rng, judging->members.len)]);
        if (plain->len && tn_rng_chance(rng, 0.7)) {
            const struct tn_yaml *step = plain->items[tn_rng_below(rng, plain->len)];
            chain.links[i] = (struct link){step->key, step->text};
        }
    }
    chain.links[tn_rng_below(rng, chain.count)] = link_of(member);
    return chain;
}

/* Whether output `index` of a compiled function is a defect in that chain. */
static tn_rc is_wrong(struct chaining *chaining, const struct chain *chain,
                      const struct tn_answer *got, const struct tn_answer *wanted, size_t index,
                      bool *wrong, struct tn_err *err)
{
    struct tn_answer own = {TN_ANSWER_VALUE, got->outputs + index, 1};
    struct tn_answer right = {TN_ANSWER_VALUE, wanted->outputs + index, 1};
    *wrong = false;
    if (!tn_form_departs(chaining->judging->operation, &chaining->inputs, &own, &right))
        return TN_OK;
    struct tn_api_call call =
        tn_api_call_in_form(adapter_of(chaining, chain, 1), chaining->form, 0);
    struct tn_standard standard = tn_standard_of_form(chaining->judging, &call);
    struct tn_ruling ruling, eager;
    TN_TRY(tn_standard_rule(&standard, &chaining->inputs, own.outputs, false, &ruling, err));
    TN_TRY(tn_standard_rule(&standard, &chaining->inputs, right.outputs, false, &eager, err));
    *wrong = ruling.verdict == TN_VERDICT_DEFECT && eager.verdict == TN_VERDICT_TOLERANCE;
    return TN_OK;
}

/* Sets wrong[i] for each chain. A function that does not compile is halved. */
static tn_rc compare(struct chaining *chaining, const struct chain *chains, size_t count,
                     bool *wrong, struct tn_err *err)
{
    if (count == 0 || chaining->failed_compiles >= MAX_FAILED_COMPILES)
        return TN_OK;
    struct tn_answer got = {0}, wanted = {0};
    tn_rc rc = run(chaining, chains, count, false, &got, err);
    bool compiled = got.output_count == count;
    if (rc == TN_OK && compiled)
        rc = run(chaining, chains, count, true, &wanted, err);
    for (size_t i = 0; rc == TN_OK && wanted.output_count == count && i < count; i++) {
        rc = is_wrong(chaining, &chains[i], &got, &wanted, i, &wrong[i], err);
        chaining->compared++;
    }
    if (!compiled)
        tn_set_string(&chaining->refusal, got.message);
    tn_answer_release(&got);
    tn_answer_release(&wanted);
    chaining->failed_compiles += !compiled && count == 1;
    if (rc != TN_OK || compiled || count == 1)
        return rc;
    TN_TRY(compare(chaining, chains, count / 2, wrong, err));
    return compare(chaining, chains + count / 2, count - count / 2, wrong + count / 2, err);
}

/* Compiles every step alone and every chain without one step, and takes the first that is wrong. */
static tn_rc shorten(struct chaining *chaining, struct chain *chain, bool *shortened,
                     struct tn_err *err)
{
    struct chain candidates[2 * MAX_STEPS];
    bool wrong[2 * MAX_STEPS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < (chain->count > 2 ? 2 : 1) * chain->count; i++) {
        struct chain *candidate = &candidates[count];
        candidate->count = 0;
        for (size_t k = 0; k < chain->count; k++)
            if (i < chain->count ? k == i : k != i - chain->count)
                candidate->links[candidate->count++] = chain->links[k];
        bool sound = false;
        TN_TRY(is_sound(chaining, candidate, &sound, err));
        count += sound;
    }
    TN_TRY(compare(chaining, candidates, count, wrong, err));
    for (size_t i = 0; i < count && !*shortened; i++) {
        *shortened = wrong[i];
        if (wrong[i])
            *chain = candidates[i];
    }
    return TN_OK;
}

static tn_rc pursue(struct chaining *chaining, struct chain chain, struct tn_err *err)
{
    for (bool shortened = true; shortened && chain.count > 1;) {
        shortened = false;
        TN_TRY(shorten(chaining, &chain, &shortened, err));
    }
    struct tn_api_call call =
        tn_api_call_in_form(adapter_of(chaining, &chain, 1), chaining->form, 0);
    if (!tn_strvec_push_unique(&chaining->blamed, call.adapter->api))
        return TN_OK;
    struct tn_standard standard = tn_standard_of_form(chaining->judging, &call);
    struct tn_array result = {0};
    enum tn_pursuit outcome;
    tn_rc rc = tn_judge_state_run(chaining->judging, &call, 1, &chaining->inputs, 1, &result, err);
    if (rc == TN_OK)
        rc = tn_pursue(&standard, &chaining->inputs, &result, &outcome, err);
    tn_array_release(&result);
    return rc;
}

static bool is_blamed(const struct chaining *chaining, const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        if (tn_strvec_has(&chaining->blamed, chain->links[i].name))
            return true;
    return false;
}

/* The last axis is a little longer than one or two vector registers, so that loops have tails. */
static void draw_inputs(struct chaining *chaining)
{
    static const size_t columns[] = {9, 17, 19};
    struct tn_input_plan plan;
    tn_input_plan_usual(&plan, chaining->judging->operation, TN_FLOAT32);
    plan.shapes[0].shape[0] = 3 + tn_rng_below(&chaining->rng, 2);
    plan.shapes[0].shape[1] = columns[tn_rng_below(&chaining->rng, TN_COUNT(columns))];
    plan.shapes[1] = plan.shapes[0];
    tn_inputs_release(&chaining->inputs);
    tn_inputs_draw(&chaining->inputs, &plan, TN_VALUES_ORDINARY, &chaining->rng);
}

static tn_rc try_form(struct chaining *chaining, struct tn_err *err)
{
    const struct tn_judge_state *judging = chaining->judging;
    struct chain *chains = tn_alloc(judging->members.len, sizeof *chains);
    bool *wrong = tn_alloc(judging->members.len, sizeof *wrong);
    size_t count = 0;
    tn_rc rc = TN_OK;
    draw_inputs(chaining);
    chaining->failed_compiles = 0;
    TN_EACH (const struct tn_member *const, member, &judging->members) {
        bool sound = false;
        for (int draw = 0; rc == TN_OK && !sound && draw < DRAWS; draw++) {
            chains[count] = draw_chain(chaining, *member, draw);
            if (!is_blamed(chaining, &chains[count]))
                rc = is_sound(chaining, &chains[count], &sound, err);
        }
        count += sound;
    }
    if (rc == TN_OK)
        rc = compare(chaining, chains, count, wrong, err);
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        chaining->failed_compiles = 0;
        if (wrong[i] && !is_blamed(chaining, &chains[i]))
            rc = pursue(chaining, chains[i], err);
    }
    free(wrong);
    free(chains);
    return rc;
}

tn_rc tn_judge_chains(struct tn_judge_state *judging, size_t *compared, struct tn_err *err)
{
    if (judging->members.len == 0)
        return TN_OK;
    struct chaining chaining = {
        judging, judging->members.items[0]->adapter.library, {judging->seed}};
    tn_rc rc = TN_OK;
    TN_EACH (const struct tn_call_form, form, &chaining.library->forms.all) {
        chaining.form = form;
        if (rc == TN_OK && form->compiles)
            rc = try_form(&chaining, err);
    }
    if (rc == TN_OK && chaining.compared == 0 && chaining.refusal)
        tn_host_warn(judging->host, "%s compiled nothing: %s", chaining.library->name,
                     chaining.refusal);
    *compared = chaining.compared;
    tn_inputs_release(&chaining.inputs);
    tn_strvec_release(&chaining.blamed);
    free(chaining.refusal);
    return rc;
}
