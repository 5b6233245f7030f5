/* Keeps the best cases of a target in the workspace's cache, so that `run`, `check` and `compare`
 * each start where the last of them ended. A case is only ever a starting point: it is run again
 * before anything is made of it. A file that cannot be read or written costs only time. */
#ifndef TN_CASES_EXPLORE_MEMORY_H
#define TN_CASES_EXPLORE_MEMORY_H

#include "cases/run/state.h"

/* Queues them, the first time; never in a round where the clock may play no part, since such a
 * round must give the same tests in any workspace. */
void tn_memory_recall(struct tn_search *search);
/* Replaces those of each callable for which the search has any. */
void tn_memory_keep(const struct tn_search *search);

#endif
