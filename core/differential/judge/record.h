/* Writes findings as JSON (docs/formats.md), and keeps one for each library, API, mode and cause.
 */
#ifndef TN_DIFFERENTIAL_JUDGE_RECORD_H
#define TN_DIFFERENTIAL_JUDGE_RECORD_H

#include "differential/judge/standard.h"

/* What a call gave at a point, and the ruling on that. */
struct tn_witness {
    struct tn_standard standard;
    const struct tn_inputs *point;
    struct tn_array result;
    struct tn_ruling ruling;
    /* For an elementwise call: how often the arrays repeated the point, and whose result it is. */
    size_t length;
    size_t place;
    const struct tn_inputs *among; /* or the other numbers that it needs around it; `length` is 0 */
    const char *message;           /* in place of a result */
};

cJSON *tn_record_new(const struct tn_witness *witness); /* the caller frees */
/* Adds to a finding what another call gave at its point. */
void tn_record_add_output(cJSON *finding, const struct tn_api_call *call,
                          const struct tn_array *result, const char *verdict);
/* Keeps it, unless the judge has a better one with its id. The other one becomes an example. */
void tn_record_file_take(struct tn_judge_state *judging, cJSON *finding);

enum tn_novelty {
    TN_NOVELTY_NONE,
    TN_NOVELTY_DTYPE,   /* the judge has the finding, but not for this dtype */
    TN_NOVELTY_FINDING, /* it has none, or only a much less serious one */
};

enum tn_novelty tn_record_novelty(const struct tn_witness *witness);
void tn_record_add_example(
    const struct tn_witness *witness); /* to the finding that the judge has */

#endif
