#include "oracle/bridge.h"

#include "oracle/verdict.h"

#include <math.h>

/* Looser than rounding, so that a sound formula in float32 passes too. */
#define TOLERANCE 1e-3

struct tn_bridge {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_catalogue *catalogue;
    struct tn_referee *referee;
    bool broken;
};

struct tn_bridge *tn_bridge_new(const struct tn_config *config, struct tn_host *host)
{
    struct tn_bridge *bridge = TN_NEW(struct tn_bridge);
    *bridge = (struct tn_bridge){config, host, .referee = tn_referee_new(config, host)};
    return bridge;
}

void tn_bridge_free(struct tn_bridge *bridge)
{
    if (!bridge)
        return;
    tn_referee_free(bridge->referee);
    tn_catalogue_free(bridge->catalogue);
    free(bridge);
}

static void give_up(struct tn_bridge *bridge, const struct tn_err *err)
{
    bridge->broken = true;
    tn_host_warn(bridge->host, "no exact values will be used in tests: %s%s%s", err->text,
                 *err->hint ? "; " : "", err->hint);
}

static const double usual[] = {0.5, 2, -1.5, 0.25, 1.25, -0.75, 0.875, 2.75, -2.25, 0.125, 3, 5};
static const double unusual[] = {0,      1,    -1,    10,    -10,    40,     -40,    100,
                                 -100,   1e3,  -1e3,  1e-5,  -1e-5,  1e-10,  -1e-10, 1e-20,
                                 -1e-20, 1e10, -1e10, 1e200, -1e200, 1e-200, 710,    -710};

/* Fills the arguments with usual values from the n-th on. False if a domain has none. */
static bool fill_usual(const struct tn_operation *operation, size_t n, struct tn_probe *probe)
{
    for (size_t a = 0; a < operation->argument_count; a++) {
        size_t tries = 0;
        do
            probe->arguments[a] = usual[(n + 3 * a + tries) % TN_COUNT(usual)];
        while (!tn_domain_has(&operation->arguments[a].domain, probe->arguments[a]) &&
               ++tries < TN_COUNT(usual));
        if (tries == TN_COUNT(usual))
            return false;
    }
    return true;
}

static void add_probe(struct tn_probes *probes, struct tn_probe probe)
{
    for (size_t a = 0; a < probes->operation->argument_count; a++) {
        if (!tn_domain_has(&probes->operation->arguments[a].domain, probe.arguments[a]))
            return;
    }
    TN_EACH (const struct tn_probe, old, &probes->all) {
        bool same = true;
        for (size_t a = 0; a < TN_MAX_ARGUMENTS; a++)
            same &= old->arguments[a] == probe.arguments[a];
        if (same)
            return;
    }
    TN_PUSH(&probes->all, probe);
}

void tn_bridge_probes(struct tn_bridge *bridge, const char *name, size_t arity,
                      struct tn_probes *probes)
{
    struct tn_err err;
    *probes = (struct tn_probes){.tolerance = TOLERANCE};
    if (!bridge->broken && !bridge->catalogue &&
        tn_catalogue_load(bridge->config, &bridge->catalogue, &err) != TN_OK)
        give_up(bridge, &err);
    const struct tn_operation *operation =
        bridge->broken ? NULL : tn_catalogue_find(bridge->catalogue, name);
    if (!operation || operation->form != TN_FORM_ELEMENTWISE || !operation->formulas.len ||
        operation->argument_count != arity || !(operation->dtypes & TN_DTYPE_BIT(TN_FLOAT64)))
        return;
    probes->operation = operation;
    struct tn_probe probe = {.ordinary = true};
    for (size_t n = 0; n < TN_COUNT(usual) && fill_usual(operation, n, &probe); n++)
        add_probe(probes, probe);
    probe.ordinary = false;
    /* Each argument goes far alone, and then all do together. */
    for (size_t n = 0; n < TN_COUNT(unusual); n++) {
        for (size_t far = 0; far <= arity && fill_usual(operation, 0, &probe); far++) {
            for (size_t a = 0; a < arity; a++)
                probe.arguments[a] = a == far || far == arity ? unusual[n] : probe.arguments[a];
            add_probe(probes, probe);
        }
    }
}

struct inquiry {
    struct tn_referee *referee;
    struct tn_referee_question question;
};

static tn_rc ask(void *self, const struct tn_array *const *cases, size_t count, bool careful,
                 const struct tn_exact **answers, struct tn_err *err)
{
    struct inquiry *inquiry = self;
    inquiry->question.careful = careful;
    return tn_referee_ask(inquiry->referee, &inquiry->question, cases, count, answers, err);
}

static tn_rc rule_on_probe(struct inquiry *inquiry, struct tn_probe *probe, struct tn_err *err)
{
    struct tn_array arguments[TN_MAX_ARGUMENTS];
    for (size_t a = 0; a < TN_MAX_ARGUMENTS; a++)
        arguments[a] = (struct tn_array){TN_FLOAT64, .count = 1, .data = &probe->arguments[a]};
    struct tn_array got = {TN_FLOAT64, .count = 1, .data = &probe->got};
    struct tn_hearing hearing = {inquiry->question.operation, .careful = true,
                                 .truth = {inquiry, ask}};
    struct tn_ruling ruling;
    probe->ruling = TN_PROBE_UNKNOWN;
    TN_TRY(tn_rule(&hearing, arguments, &got, &ruling, err));
    if (!ruling.exact || ruling.exact->count != 1)
        return TN_OK;
    probe->expected = tn_array_get(ruling.exact, 0);
    if (ruling.verdict == TN_VERDICT_DEFECT)
        probe->ruling = TN_PROBE_WRONG;
    else if (ruling.verdict == TN_VERDICT_TOLERANCE && ruling.error.relative <= TOLERANCE)
        probe->ruling = TN_PROBE_RIGHT;
    return TN_OK;
}

/* The sum of the errors on the ordinary probes; infinite unless there are some, and all are right.
 */
static tn_rc try_formula(struct inquiry *inquiry, const struct tn_probes *probes, double *error,
                         struct tn_err *err)
{
    size_t right = 0;
    *error = 0;
    TN_EACH (const struct tn_probe, it, &probes->all) {
        struct tn_probe probe = *it;
        if (!probe.ordinary || !probe.answered)
            continue;
        TN_TRY(rule_on_probe(inquiry, &probe, err));
        right += probe.ruling == TN_PROBE_RIGHT;
        if (probe.ruling != TN_PROBE_UNKNOWN)
            *error += probe.ruling == TN_PROBE_WRONG ? INFINITY : fabs(probe.got - probe.expected);
    }
    *error = right >= 3 ? *error : INFINITY;
    return TN_OK;
}

/* A function of the arguments alone has its options fixed: at any one of their listed values. */
static tn_rc choose_meaning(struct inquiry *inquiry, const struct tn_probes *probes,
                            const char **options, struct tn_err *err)
{
    const struct tn_operation *operation = probes->operation;
    size_t values = operation->option_count ? operation->options[0].values.len : 1;
    const char *best[2] = {0};
    double least = INFINITY;
    for (size_t i = 0; i < operation->formulas.len * values; i++) {
        double error = 0;
        inquiry->question.formula = operation->formulas.items[i / values].text;
        options[0] =
            operation->option_count ? operation->options[0].values.items[i % values] : NULL;
        TN_TRY(try_formula(inquiry, probes, &error, err));
        if (error < least) {
            least = error;
            best[0] = inquiry->question.formula;
            best[1] = options[0];
        }
    }
    inquiry->question.formula = best[0];
    options[0] = best[1];
    return TN_OK;
}

tn_rc tn_bridge_rule(struct tn_bridge *bridge, struct tn_probes *probes, struct tn_err *err)
{
    if (bridge->broken || !probes->operation)
        return TN_OK;
    const char *options[TN_MAX_OPTIONS] = {0};
    struct inquiry inquiry = {bridge->referee, {probes->operation, .options = options}};
    tn_rc rc = choose_meaning(&inquiry, probes, options, err);
    TN_EACH (struct tn_probe, probe, &probes->all) {
        if (rc == TN_OK && inquiry.question.formula && probe->answered)
            rc = rule_on_probe(&inquiry, probe, err);
    }
    tn_referee_forget(bridge->referee);
    if (rc != TN_OK && rc != TN_ECANCEL)
        give_up(bridge, err);
    return rc == TN_ECANCEL ? rc : TN_OK;
}
