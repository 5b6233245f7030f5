/* Finds the scenarios of a package, and chooses those that are worth a test (docs/integration.md).
 * The Python side is flows/leads.py. */
#ifndef TN_FLOW_STAGES_SCENARIOS_H
#define TN_FLOW_STAGES_SCENARIOS_H

#include "suite/run/subject.h"

/* Sets *out, which the caller frees, to the `scenarios.json` of docs/formats.md. With `follow`
 * false it only describes the package. */
tn_rc tn_scenarios_find(const struct tn_subject *subject, bool follow, cJSON **out,
                        struct tn_err *err);

/* Runs a suite, and sets *out, which the caller frees, to [{from, to, covered, missed}]: for two
 * modules, the names that the one calls in the other. */
tn_rc tn_scenarios_measure(const struct tn_subject *subject, const char *text, cJSON **out,
                           struct tn_err *err);

#endif
