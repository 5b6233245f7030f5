/* Holds whole vectors of an elementwise operation to the same operation in a wider type: float64
 * for the narrow ones, and long double for float64. That is thousands of times as fast as the
 * referee, which then hears only what this doubts. */
#ifndef TN_DIFFERENTIAL_JUDGE_SCREEN_H
#define TN_DIFFERENTIAL_JUDGE_SCREEN_H

#include "differential/judge/judge_state.h"

/* Told of an element of a case at which some API is off. `exactly` when by less than the
 * tolerance, where the operation allows none. */
typedef void tn_screen_doubt(void *context, size_t index, size_t element, bool exactly);

/* The batches ran the same cases. *values grows by the number of elements that were screened. */
tn_rc tn_screen_batches(struct tn_judge_state *judging, const struct tn_batch *batches,
                        size_t count, tn_screen_doubt *doubt, void *context, uint64_t *values,
                        struct tn_err *err);

#endif
