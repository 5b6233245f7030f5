/* An order in which to take things when the budget may end anywhere. */
#ifndef TN_BASE_SAMPLE_H
#define TN_BASE_SAMPLE_H

#include "base/mem.h"

/* Gives the indices 0..count-1 so that every leading part is a fair sample: one of each group comes
 * first, then the rest in proportion to their groups' sizes, spread over each group. groups[i] is
 * the group of item i. The same input gives the same order. The caller frees. */
size_t *tn_fair_order(const int *groups, size_t count);

#endif
