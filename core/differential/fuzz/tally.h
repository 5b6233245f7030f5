/* Compares the answers of one round, counts the cases by state, and keeps the first bad one. */
#ifndef TN_DIFFERENTIAL_FUZZ_TALLY_H
#define TN_DIFFERENTIAL_FUZZ_TALLY_H

#include "differential/fuzz/schedule.h"
#include "differential/judge/judge.h"

/* Start with the first two members set. */
struct tn_tally {
    const struct tn_group *group;
    struct tn_judge *judge; /* is shown disagreements, deaths and some agreements; may be NULL */
    uint64_t counts[TN_GROUP_STATUS_COUNT];
    uint64_t cases;
    uint64_t values;       /* elements that two libraries or more computed */
    uint64_t screened;     /* elements that were held to a wider type */
    uint64_t calls;        /* that gave a value */
    cJSON *first_bad;      /* the first DIFF; until there is one, the first ERROR */
    cJSON *library_states; /* DIFF or ERROR, for each library that had a part in one; or NULL */
};

/* There is a batch for each member of the group, with a count of 0 for one that did not run. */
void tn_tally_round(struct tn_tally *tally, const struct tn_round *round,
                    const struct tn_batch *batches);

/* The group's line of --jsonl. It releases the tally. The caller frees. */
cJSON *tn_tally_finish(struct tn_tally *tally);

#endif
