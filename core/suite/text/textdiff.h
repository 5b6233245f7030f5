/* The difference between two texts, by line, with the changed words marked. */
#ifndef TN_SUITE_TEXT_TEXTDIFF_H
#define TN_SUITE_TEXT_TEXTDIFF_H

#include "base/json.h"
#include "base/text.h"

enum tn_diff_kind { TN_DIFF_SAME = ' ', TN_DIFF_REMOVED = '-', TN_DIFF_ADDED = '+' };

struct tn_diff_line {
    enum tn_diff_kind kind;
    int old_number; /* from 1; 0 for an added line */
    int new_number;
    struct tn_span text; /* with its line end, if it has one */
    /* The bytes that differ from the line that this one replaces, or is replaced by. */
    TN_VEC(struct tn_diff_mark {
        size_t start;
        size_t len;
    }) marks;
};

/* Every line of both texts, in order; in each changed run the removed lines come first. */
struct tn_textdiff {
    TN_VEC(struct tn_diff_line) lines;
    size_t added;
    size_t removed;
};

/* Borrows both texts until the diff is released. NULL is the empty text. */
void tn_textdiff_init(struct tn_textdiff *diff, const char *old_text, const char *new_text);
void tn_textdiff_release(struct tn_textdiff *diff);

/* Appends old_text with the diff applied. False if the diff is not of that text. */
bool tn_textdiff_apply(const struct tn_textdiff *diff, const char *old_text, struct tn_buf *out);

/* Appends the hunks of a unified diff, with `context` unchanged lines round each. */
void tn_textdiff_put_unified(struct tn_buf *out, const struct tn_textdiff *diff, size_t context);

#endif
