/* The mapped file through which one worker gets its cases and returns its results. The other
 * side is worker/tenon_worker/differential/calls.py, and nothing that it says is trusted. */
#ifndef TN_DIFFERENTIAL_EXCHANGE_H
#define TN_DIFFERENTIAL_EXCHANGE_H

#include "differential/runner.h"

struct tn_shared_memory;

/* Makes the file inside a worker's scratch folder. Sets *out only on TN_OK. */
tn_rc tn_shared_memory_open(const char *folder, struct tn_shared_memory **out, struct tn_err *err);
void tn_shared_memory_close(struct tn_shared_memory *exchange);

/* Writes as many of the cases as fit, describes them in `request`, and returns their number. */
size_t tn_shared_memory_put(struct tn_shared_memory *exchange, const struct tn_inputs *cases,
                            size_t count, size_t arguments, cJSON *request);
/* Fills answers, `count` at most, from the worker's reply and returns their number. */
size_t tn_shared_memory_take(struct tn_shared_memory *exchange, const cJSON *reply,
                             struct tn_answer *answers, size_t count);
/* The case that a worker had begun when it died; SIZE_MAX if it had not reached the first. */
size_t tn_shared_memory_case_in_hand(struct tn_shared_memory *exchange);

#endif
