/* Carries the user's edits from a file that tenon delivered into its successor. For suite/ alone.
 */
#ifndef TN_SUITE_TEXT_MERGE_H
#define TN_SUITE_TEXT_MERGE_H

#include "suite/text/stamp.h"

struct tn_stamped {
    struct tn_blocks blocks;
    struct tn_stamp stamp;
};

/* Amends `fresh`, whose stamp lists its blocks. What the user changed, added or wrote between
 * blocks is kept, what they deleted stays out, and no test of theirs is hidden by one of the same
 * name. Returns whether anything of theirs was carried over. */
bool tn_merge_edits(struct tn_stamped *fresh, const struct tn_stamped *earlier);

#endif
