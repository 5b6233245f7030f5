/* A test file as blocks, each between a pair of comment lines:
 *
 *     # ==== BLOCK:CASE_01 START ====
 *     …
 *     # ==== BLOCK:CASE_01 END ====
 *
 * Ids are HEADER, CASE_01 and up (perhaps with a letter after), and FOOTER. Printing what was
 * parsed gives the same bytes, and an edit changes no byte of another block. Markers may be
 * indented, respaced or in another letter case; a byte order mark and CRLF are kept. */
#ifndef TN_SUITE_TEXT_BLOCKS_H
#define TN_SUITE_TEXT_BLOCKS_H

#include "base/buf.h"
#include "base/err.h"
#include "base/vec.h"

#define TN_BLOCK_MARKER "# ==== BLOCK:%s %s ====" /* the id, and START or END */

enum {
    TN_SUITE_MAX_BYTES = 16 << 20,
    TN_SUITE_MAX_BLOCKS = 10000,
    TN_BLOCK_ID_SIZE = 16,
};

struct tn_block {
    char id[TN_BLOCK_ID_SIZE];
    char *before; /* the text between the block above and this one */
    char *start;  /* the marker lines, as they were written */
    char *body;   /* empty, or ends with a line end */
    char *end;
};

/* {0} is an empty file. A text with no markers is all `after`. */
struct tn_blocks {
    struct tn_block *items;
    size_t len;
    size_t cap;
    char *after; /* the text below the last block; may be NULL */
    bool crlf;
};

/* TN_EINPUT, naming the line, for an unpaired, nested or repeated marker; TN_ELIMIT.
 * Fills out, which must be empty, only on TN_OK. */
tn_rc tn_blocks_parse(const char *text, struct tn_blocks *out, struct tn_err *err);
char *tn_blocks_text(const struct tn_blocks *blocks); /* the caller frees */
void tn_blocks_copy(struct tn_blocks *out, const struct tn_blocks *from);
void tn_blocks_release(struct tn_blocks *blocks);

const struct tn_block *tn_blocks_find(const struct tn_blocks *blocks, const char *id);
/* The block that holds a line of the printed text (from 1), or NULL. */
const struct tn_block *tn_blocks_at_line(const struct tn_blocks *blocks, int line);
/* The line on which a block's body starts; 0 when there is no such block. */
int tn_blocks_body_line(const struct tn_blocks *blocks, const char *id);

/* Replaces a block's body, or adds the block: HEADER first, FOOTER last, cases in order of
 * number. The body is given the file's line ends, and loses any marker lines and outer blank
 * lines; those that ended the old body stay. id must be valid. */
void tn_blocks_set(struct tn_blocks *blocks, const char *id, const char *body);
bool tn_blocks_remove(struct tn_blocks *blocks, const char *id); /* false if it was not there */

bool tn_block_id_valid(const char *id);
void tn_block_id_spell(const char *id, char out[TN_BLOCK_ID_SIZE]); /* CASE_07b for case_7B */
int tn_block_case_number(const char *id);                           /* 0 for HEADER and FOOTER */
void tn_block_case_id(int number, char out[TN_BLOCK_ID_SIZE]);
int tn_blocks_next_case(const struct tn_blocks *blocks); /* one more than the highest number */

#endif
