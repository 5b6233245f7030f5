/* Whether two libraries gave the same answer to a case. */
#ifndef TN_DIFFERENTIAL_AGREEMENT_H
#define TN_DIFFERENTIAL_AGREEMENT_H

#include "differential/runner.h"

#define TN_AGREED SIZE_MAX

/* For two values computed from inputs of `dtype`, whose precision is all that can be asked of
 * them: the first flat index from `start` at which the first outputs differ; else 0, if start is 0
 * and anything else differs; else TN_AGREED. */
size_t tn_answers_differ_at(const struct tn_answer *a, const struct tn_answer *b, size_t start,
                            enum tn_dtype dtype, bool normwise);

/* For people: the first few elements of each output, or the message. */
void tn_answer_put(struct tn_buf *out, const struct tn_answer *answer, size_t limit);

#endif
