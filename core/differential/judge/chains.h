/* Judges a group of links (fuzz/chain_groups.h). Each link becomes a chain of two to five steps,
 * and all chains are compiled as one function, in each of the library's forms that compile. One
 * that departs from its eager result loses steps while it still does. */
#ifndef TN_DIFFERENTIAL_JUDGE_CHAINS_H
#define TN_DIFFERENTIAL_JUDGE_CHAINS_H

#include "differential/judge/judge_state.h"

/* Adds to the judge's findings. *compared is how many compiled chains were held to eager ones. */
tn_rc tn_judge_chains(struct tn_judge_state *judging, size_t *compared, struct tn_err *err);

#endif
