/* Looks for wrong values without waiting for libraries to disagree: in every mode and dtype, over
 * the whole range of the inputs, against the operation's formula. */
#ifndef TN_DIFFERENTIAL_JUDGE_SURVEY_H
#define TN_DIFFERENTIAL_JUDGE_SURVEY_H

#include "differential/judge/judge_state.h"

/* Adds to the judge's findings. The essential passes run unless judging is overdue; the others,
 * and further rounds with new points, while it has time. */
tn_rc tn_survey_essentials(struct tn_judge_state *judging, struct tn_err *err);
tn_rc tn_survey_rest(struct tn_judge_state *judging, struct tn_err *err);

#endif
