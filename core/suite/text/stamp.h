/* The comment that ends a delivered file (docs/formats.md):
 *
 *     # tenon://2/calculator/0a41f6b9/5f0c11aa/01:9be01d32,77d3e0c4=docstring/02:1c07e5d8
 *
 * It has the shape of an address, since that alone may be a long line for both ruff and flake8.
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
        char block[TN_BLOCK_ID_SIZE]; /* the case that held the test, or "" */
        char specified_by[16];        /* "" for a recorded test */
    }) entries;
};

/* Fills an empty stamp and empty blocks from a file's text, with LF, and with or without markers.
 * The stamp's subject is set even if the blocks cannot be read. A stamp of format 1 is given the
 * entries that it implies. */
tn_rc tn_stamp_read(const char *text, struct tn_stamp *stamp, struct tn_blocks *blocks,
                    struct tn_err *err);
void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp);
/* Does nothing if the fingerprint is there. Either string may be NULL. */
void tn_stamp_add(struct tn_stamp *stamp, uint32_t fingerprint, const char *block,
                  const char *specified_by);
const struct tn_stamp_entry *tn_stamp_find(const struct tn_stamp *stamp, uint32_t fingerprint);
void tn_stamp_release(struct tn_stamp *stamp);

uint32_t tn_format1_fingerprint(const char *text);

#endif
