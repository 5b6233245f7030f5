/* Runs cases again in other surroundings, to show what in them is steady: another process, folder,
 * order, clock, user, environment and hash seed. The Python side is variation.py. */
#ifndef TN_WRITE_REPEAT_H
#define TN_WRITE_REPEAT_H

#include "cases/run/case_pool.h"
#include "cases/search.h"

struct tn_repeater;

/* Borrows `base`, which must outlive it. It keeps the interpreters that it has had to start. */
struct tn_repeater *tn_repeater_new(struct tn_worker *base, const struct tn_search_spec *spec);
/* Where a core is to spare, starts the interpreter that will surely be needed. */
tn_rc tn_repeater_start_early(struct tn_repeater *repeater, struct tn_err *err);
void tn_repeater_free(struct tn_repeater *repeater);

struct tn_repetition {
    const struct tn_case *test; /* borrowed; NULL for one to leave out */
    const cJSON *request;       /* borrowed: more fields for each job's request */
    const cJSON *first;         /* borrowed: the record of its first run */
    TN_VEC(cJSON *) records;    /* gets one for each further run; NULL where that gave none */
};
void tn_repetition_release(struct tn_repetition *repetition);

/* A case that read a clock, drew by chance or made a set is run more often. Leaves the pool with
 * no process. */
tn_rc tn_repeat(struct tn_repeater *repeater, struct tn_case_pool *pool,
                struct tn_repetition *repetitions, size_t count, struct tn_err *err);

#endif
