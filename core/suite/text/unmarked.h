/* A suite as it is delivered, without the markers of its blocks, and the way back. */
#ifndef TN_SUITE_TEXT_UNMARKED_H
#define TN_SUITE_TEXT_UNMARKED_H

#include "suite/text/stamp.h"

char *tn_unmarked_text(const struct tn_blocks *blocks); /* with LF; the caller frees */

/* Fills empty blocks from a text with LF, which tn_unmarked_text then gives back. HEADER is what
 * stands above the first test. A test goes to the block that the stamp names for it, and one that
 * it does not know joins the test above. All else lies between the blocks. Fails as
 * tn_blocks_parse does. */
tn_rc tn_unmarked_parse(const char *text, const struct tn_stamp *stamp, struct tn_blocks *out,
                        struct tn_err *err);

#endif
