/* Holds a function that is a known operation, such as a project's own softplus, to the referee. */
#include "write/trial.h"

#include "cases/generate/scope.h"
#include "cases/run/agenda.h"
#include "oracle/bridge.h"
#include "write/writer.h"

#include <math.h>

enum { ORDINARY_TESTS = 2, FAR_TESTS = 3, WRONG_TESTS = 2 };

/* How a function takes a number, and where its answer is. */
struct manner {
    char *argument; /* a form around the number, or NULL for the number itself */
    const char *answer;
};

static size_t count_required(const struct tn_callable *callable)
{
    size_t count = 0;
    TN_EACH (struct tn_parameter, parameter, &callable->parameters)
        count += !parameter->fallback && parameter->kind <= TN_PARAMETER_ORDINARY;
    return count;
}

static char *array_of_one(const struct tn_yaml *maker)
{
    bool implied = tn_starts_with(tn_yaml_str(maker, "implied", ""), "float64");
    char *dtype = tn_replace(implied ? "" : tn_yaml_str(maker, "dtype", ""), "%", "float64");
    char *typed = tn_replace(tn_yaml_str(maker, "literal", ""), "{dtype}", dtype);
    char *form = tn_replace(typed, "{values}", "[" TN_MARK "]");
    free(typed);
    free(dtype);
    return form;
}

static struct tn_case *case_for(struct tn_search *search, const struct tn_callable *callable,
                                const struct manner *manner, const struct tn_probe *probe)
{
    struct tn_node *call = tn_node_new(TN_NODE_CALL, NULL);
    call->callee = callable;
    tn_node_add_take(call, tn_node_new(TN_NODE_NAME, search->scope->callables[callable->index]));
    for (size_t i = 0; i < count_required(callable); i++) {
        struct tn_node *value = tn_node_float(probe->arguments[i]);
        if (manner->argument)
            value = tn_node_add_take(tn_node_new(TN_NODE_FORM, manner->argument), value);
        value->slot = tn_slot_of(search, callable, &callable->parameters.items[i]);
        tn_node_add_take(call, value);
    }
    struct tn_case *test = tn_case_new();
    tn_case_insert_take(test, 0, TN_STATEMENT_ASSIGN, "result", call);
    return test;
}

/* Refusing an input on purpose is no wrong answer. */
static void read_answer(struct tn_probe *probe, const cJSON *record)
{
    const cJSON *error = tn_json_get(record, "error");
    const char *number = tn_json_str(record, "number", NULL);
    probe->answered =
        (number || (error && !*tn_json_str(error, "origin", ""))) && !tn_json_get(record, "effect");
    probe->got = number ? strtod(number, NULL) : NAN;
}

static tn_rc call_on_probes(struct tn_search *search, const struct tn_callable *callable,
                            const struct manner *manner, struct tn_probes *probes, bool *understood,
                            struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    TN_EACH (struct tn_probe, probe, &probes->all) {
        struct tn_case *test = case_for(search, callable, manner, probe);
        tn_json_set_str(tn_case_batch_add_take(&batch, test, false, 0)->request, "number",
                        manner->answer);
    }
    tn_rc rc = tn_case_pool_run(&search->case_pool, &batch, err);
    for (size_t i = 0; rc == TN_OK && i < batch.jobs.len; i++) {
        struct tn_probe *probe = &probes->all.items[i];
        read_answer(probe, batch.jobs.items[i].record);
        *understood |= probe->ordinary && isfinite(probe->got);
    }
    tn_case_batch_release(&batch);
    return rc;
}

static char *place_of(const struct tn_probe *probe, size_t arity)
{
    struct tn_buf text = {0};
    for (size_t i = 0; i < arity; i++)
        tn_buf_printf(&text, "%s%s%g", i ? "_and_" : "at_", probe->arguments[i] < 0 ? "minus_" : "",
                      fabs(probe->arguments[i]));
    char *pointless = tn_replace(text.data, ".", "_");
    char *unsigned_exponent = tn_replace(pointless, "e+", "e");
    char *place = tn_replace(unsigned_exponent, "e-", "e_minus_");
    free(unsigned_exponent);
    free(pointless);
    tn_buf_release(&text);
    return place;
}

/* The referee allows an approximation, but one that is exact today must stay so. */
static const char *tolerance_for(const struct tn_probe *probe)
{
    bool exact = fabs(probe->got - probe->expected) <= 1e-11 * fabs(probe->expected);
    return exact ? "rel=1e-9, abs=0" : "rel=1e-3, abs=0";
}

static void add_trial(struct tn_search *search, const struct tn_callable *callable,
                      const struct manner *manner, const struct tn_probe *probe,
                      struct tn_trials *out)
{
    struct tn_trial *trial =
        tn_trial_add_take(out, case_for(search, callable, manner, probe), callable);
    char *expected = tn_format("%.10g", probe->expected);
    trial->specified_by = "oracle";
    trial->topic = place_of(probe, count_required(callable));
    struct tn_check *check = tn_checks_add(&trial->checks, manner->answer, "close", expected);
    check->specified_by = trial->specified_by;
    check->tolerance = tn_strdup(tolerance_for(probe));
    char *got = isnan(probe->got) ? tn_strdup("no number") : tn_format("%.10g", probe->got);
    if (probe->ruling == TN_PROBE_WRONG)
        trial->suspicion = tn_suspicion_new_take(
            "exact-value", "defect", "mathematics", got, expected,
            tn_format("the exact value is %s, and it gives %s", expected, got));
    free(got);
    free(expected);
}

/* The simplest few of each sort, and of the wrong ones, one for each symptom. */
static void add_trials(struct tn_search *search, const struct tn_callable *callable,
                       const struct manner *manner, const struct tn_probes *probes,
                       struct tn_trials *out)
{
    size_t right[2] = {0};
    bool wrong[WRONG_TESTS] = {0};
    TN_EACH (const struct tn_probe, probe, &probes->all) {
        bool *shown = &wrong[isfinite(probe->got) != 0];
        if (probe->ruling == TN_PROBE_RIGHT
                ? right[probe->ordinary]++ < (probe->ordinary ? ORDINARY_TESTS : FAR_TESTS)
                : probe->ruling == TN_PROBE_WRONG && !*shown)
            add_trial(search, callable, manner, probe, out);
        *shown |= probe->ruling == TN_PROBE_WRONG;
    }
}

static tn_rc examine(struct tn_search *search, const struct tn_callable *callable,
                     struct tn_trials *out, struct tn_err *err)
{
    struct tn_probes probes;
    tn_bridge_probes(search->writer->bridge, callable->name, count_required(callable), &probes);
    struct manner manner = {.answer = "result"};
    bool understood = false;
    tn_rc rc = probes.all.len ? call_on_probes(search, callable, &manner, &probes, &understood, err)
                              : TN_OK;
    if (rc == TN_OK && probes.all.len && !understood && search->recipes.array) {
        manner = (struct manner){array_of_one(search->recipes.array->maker), "float(result[0])"};
        rc = call_on_probes(search, callable, &manner, &probes, &understood, err);
    }
    if (rc == TN_OK && understood)
        rc = tn_bridge_rule(search->writer->bridge, &probes, err);
    if (rc == TN_OK)
        add_trials(search, callable, &manner, &probes, out);
    free(manner.argument);
    TN_VEC_RELEASE(&probes.all);
    return rc;
}

static bool is_tested_elsewhere(const struct tn_search *search, const struct tn_callable *callable)
{
    for (size_t i = 0; i < search->source->goals.len; i++)
        if (search->source->goals.items[i].callable == callable)
            return search->agenda->covered_elsewhere[i];
    return false;
}

tn_rc tn_choose_exact(struct tn_search *search, struct tn_trials *out, struct tn_err *err)
{
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        if (!search->agenda->wanted[(*each)->index] || search->writer->examined[(*each)->index] ||
            (*each)->is_private || (*each)->kind != TN_CALLABLE_FUNCTION ||
            is_tested_elsewhere(search, *each))
            continue;
        search->writer->examined[(*each)->index] = true;
        TN_TRY(examine(search, *each, out, err));
    }
    return TN_OK;
}
