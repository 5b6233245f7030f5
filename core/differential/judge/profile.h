/* Puts a defect in its setting. Each adds to a finding that was made from the witness. */
#ifndef TN_DIFFERENTIAL_JUDGE_PROFILE_H
#define TN_DIFFERENTIAL_JUDGE_PROFILE_H

#include "differential/judge/record.h"

/* What the group's other APIs give at the same point. */
tn_rc tn_profile_add_others(cJSON *finding, const struct tn_witness *witness, struct tn_err *err);

/* For a crash: whether the same API lives through it in another version, or on another device. */
tn_rc tn_profile_add_survivors(cJSON *finding, const struct tn_witness *witness,
                               struct tn_err *err);

/* How the error changes with the size of the input, where it is largest, and where it starts. */
tn_rc tn_profile_add_curve(cJSON *finding, const struct tn_witness *witness, struct tn_err *err);

#endif
