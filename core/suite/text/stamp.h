/* The comment that ends a delivered file (docs/formats.md):
 *
 *     # tenon 2: tests for calculator. A later run keeps your edits.
 *     # tenon: source=0a41f6b9 5f0c11aa 9be01d32 77d3e0c4=docstring
 */
#ifndef TN_SUITE_TEXT_STAMP_H
#define TN_SUITE_TEXT_STAMP_H

#include "suite/text/blocks.h"

struct tn_stamp {
    char *subject; /* NULL when the text has no stamp that this version understands */
    int format;
    uint32_t source; /* the fingerprint of the code that the suite was last completed for, or 0 */
    /* The header and each test as tenon wrote it. What has no entry is the user's, and an entry
     * that the file lacks is something that they changed or deleted. */
    TN_VEC(struct tn_stamp_entry {
        uint32_t fingerprint;
        char specified_by[16]; /* "" for a recorded test */
    }) entries;
};

/* Fills an empty stamp and empty blocks from a file's text. The stamp's subject is set even if the
 * blocks cannot be read. A stamp of format 1 is given the entries that it implies. */
tn_rc tn_stamp_read(const char *text, struct tn_stamp *stamp, struct tn_blocks *blocks,
                    struct tn_err *err);
void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp);
/* Does nothing if the fingerprint is there. specified_by may be NULL. */
void tn_stamp_add(struct tn_stamp *stamp, uint32_t fingerprint, const char *specified_by);
const struct tn_stamp_entry *tn_stamp_find(const struct tn_stamp *stamp, uint32_t fingerprint);
void tn_stamp_release(struct tn_stamp *stamp);

uint32_t tn_format1_fingerprint(const char *text);

#endif
