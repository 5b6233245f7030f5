/* Takes one suspect result to a finding. */
#ifndef TN_DIFFERENTIAL_JUDGE_PURSUE_H
#define TN_DIFFERENTIAL_JUDGE_PURSUE_H

#include "differential/judge/standard.h"

enum tn_pursuit {
    TN_PURSUIT_CLEARED, /* it is no defect */
    TN_PURSUIT_LOST,    /* it did not hold when tried again, or another mode's fault explains it */
    TN_PURSUIT_FILED,   /* the judge has a finding for it, perhaps from before */
};

/* A defect is shrunk, reproduced on its own, ruled on with care, and filed with the judge. */
tn_rc tn_pursue(struct tn_standard *standard, const struct tn_inputs *point,
                const struct tn_array *result, enum tn_pursuit *outcome, struct tn_err *err);

/* For an elementwise point that was lost: it may be wrong only as `element` of these vectors, and
 * is then filed with the shortest part of them that shows it. */
tn_rc tn_pursue_among(struct tn_standard *standard, const struct tn_inputs *point,
                      const struct tn_inputs *vectors, size_t element, enum tn_pursuit *outcome,
                      struct tn_err *err);

/* Shrinks and files one of the judge's crashes or hangs. */
tn_rc tn_pursue_casualty(struct tn_judge_state *judging, const struct tn_casualty *casualty,
                         struct tn_err *err);

#endif
