/* Cases that the fuzzer has shown the judge, and the rulings on them. */
#ifndef TN_DIFFERENTIAL_JUDGE_SAMPLE_H
#define TN_DIFFERENTIAL_JUDGE_SAMPLE_H

#include "differential/judge/judge_state.h"

/* One point, and what several calls gave there. It owns all but the calls' adapters and options. */
struct tn_sample {
    struct tn_inputs point;
    struct tn_api_call *calls;
    struct tn_array *results;
    size_t count;
    /* If the point is one element of vectors: those, and its index. Otherwise {0}. */
    struct tn_inputs vectors;
    size_t element;
};

/* The arguments are those of tn_judge_offer. Samples with one likeness would probably get one
 * ruling; it is 0 when there is nothing to rule on. */
uint64_t tn_sample_likeness(const struct tn_operation *operation, const struct tn_batch *batches,
                            size_t count, size_t index, size_t element);
/* Only for a case whose likeness is not 0. */
struct tn_sample tn_sample_take(const struct tn_operation *operation,
                                const struct tn_batch *batches, size_t count, size_t index,
                                size_t element);
void tn_sample_release(struct tn_sample *sample);

/* Pursues each result that is a defect. Of the rest, those outside the majority are filed with the
 * verdict that explains them. */
tn_rc tn_sample_judge(struct tn_judge_state *judging, const struct tn_sample *sample,
                      struct tn_err *err);

#endif
