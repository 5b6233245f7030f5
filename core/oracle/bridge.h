/* The referee as an oracle for generated tests: for a function that has the name of a known
 * operation, such as a project's own `softplus`, it gives inputs worth trying and their exact
 * values in float64.
 *
 * A name proves nothing, so a function is held to a formula only once it agrees with it on the
 * ordinary probes: call it on every probe, then ask tn_bridge_rule. */
#ifndef TN_ORACLE_BRIDGE_H
#define TN_ORACLE_BRIDGE_H

#include "base/host.h"
#include "oracle/operation.h"

struct tn_bridge;

/* It borrows both. The catalogue and the referee start when they are first needed; if they
 * cannot, the host is warned once, and the bridge knows no function. */
struct tn_bridge *tn_bridge_new(const struct tn_config *config, struct tn_host *host);
void tn_bridge_free(struct tn_bridge *bridge);

enum tn_probe_ruling { TN_PROBE_UNKNOWN, TN_PROBE_RIGHT, TN_PROBE_WRONG };

struct tn_probe {
    double arguments[TN_MAX_ARGUMENTS];
    bool ordinary;
    /* The caller's part. An exception counts as NaN; leave `answered` false after a timeout. */
    bool answered;
    double got;
    /* Set by tn_bridge_rule. UNKNOWN where the value is undefined or ill-conditioned. */
    enum tn_probe_ruling ruling;
    double expected;
};

struct tn_probes {
    const struct tn_operation *operation; /* NULL when the bridge does not know the function */
    TN_VEC(struct tn_probe) all;          /* simplest first; the caller may push its own */
    double tolerance;                     /* relative, and fit for an assertion */
};

/* For a function of `arity` real numbers, by its name without the module. Leaves probes empty when
 * there is no such operation; that costs no process. Release with TN_VEC_RELEASE(&probes->all). */
void tn_bridge_probes(struct tn_bridge *bridge, const char *name, size_t arity,
                      struct tn_probes *probes);

/* Rules on every answered probe. All stay UNKNOWN when the function follows none of the
 * operation's formulas. Fails only when cancelled. */
tn_rc tn_bridge_rule(struct tn_bridge *bridge, struct tn_probes *probes, struct tn_err *err);

#endif
