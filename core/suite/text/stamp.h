/* The comment that ends a delivered file (docs/formats.md). For suite/ alone.
 *
 *     # tenon 1: tests for calculator. A later run keeps your edits.
 *     # tenon: HEADER=5f0c11aa CASE_01=9be01d32 CASE_02=77d3e0c4! -=0a41f6b9
 */
#ifndef TN_SUITE_TEXT_STAMP_H
#define TN_SUITE_TEXT_STAMP_H

#include "suite/text/blocks.h"

#define TN_STAMP_DELETED "-"

struct tn_stamp {
    char *subject; /* NULL when the text has no stamp that this version understands */
    TN_VEC(struct tn_stamp_entry {
        char id[TN_BLOCK_ID_SIZE]; /* TN_STAMP_DELETED for a block that the user took out */
        uint32_t generated;        /* the fingerprint of the block as tenon made it */
        bool users;                /* the user has changed it since */
    }) entries;
};

/* Fills an empty stamp, and returns the text without it. The caller frees. */
char *tn_stamp_take(const char *text, struct tn_stamp *stamp);
void tn_stamp_put(struct tn_buf *out, const struct tn_stamp *stamp, const char *line_end);
void tn_stamp_add(struct tn_stamp *stamp, const char *id, uint32_t generated, bool users);
struct tn_stamp_entry *tn_stamp_find(const struct tn_stamp *stamp, const char *id);
void tn_stamp_release(struct tn_stamp *stamp);

#endif
