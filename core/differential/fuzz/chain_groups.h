/* Real compilers are too slow to start for each group, and go wrong where they fuse operations. So
 * a campaign gets groups of another kind, whose members are *links*: calls of one library that take
 * a matrix `$` and a second one `y`. judge/chains.h joins them, and compiles many chains at once.
 */
#ifndef TN_DIFFERENTIAL_FUZZ_CHAIN_GROUPS_H
#define TN_DIFFERENTIAL_FUZZ_CHAIN_GROUPS_H

#include "differential/diff_context.h"

/* Appends them, made from the matched groups, for each started library that has a compiler. */
void tn_chain_groups_add(const struct tn_diff_context *diff, struct tn_groups *groups,
                         uint64_t seed);

#endif
