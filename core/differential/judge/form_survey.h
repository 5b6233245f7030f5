/* Holds every form of every API (differential/forms.h) to the plain call, or to its slope. That
 * takes no formula and no second library. */
#ifndef TN_DIFFERENTIAL_JUDGE_FORM_SURVEY_H
#define TN_DIFFERENTIAL_JUDGE_FORM_SURVEY_H

#include "differential/judge/judge_state.h"

/* Adds to the judge's findings. It aims at `seconds`; with 0 it does a fixed amount. Forms that
 * compile are tried only if `compile`. */
tn_rc tn_survey_forms(struct tn_judge_state *judging, double seconds, bool compile,
                      struct tn_err *err);

/* Whether a form and what it must agree with both gave values, and those differ. */
bool tn_form_departs(const struct tn_operation *operation, const struct tn_inputs *inputs,
                     const struct tn_answer *got, const struct tn_answer *wanted);

#endif
