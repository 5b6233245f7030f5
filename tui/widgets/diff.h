/* Two texts as a diff, with the changed words marked. */
#ifndef TN_WIDGETS_DIFF_H
#define TN_WIDGETS_DIFF_H

#include "widgets/styled.h"

enum { TN_DIFF_GUTTER = 2 }; /* the cells before each line of a unified diff */

struct tn_diff_look {
    bool python;
    int context;     /* unchanged lines kept round each change; 0 keeps all */
    int split_width; /* side by side in this many cells; 0 for unified */
};

/* Appends the diff. NULL is the empty text. */
void tn_styled_diff(struct tn_styled *out, const char *old_text, const char *new_text,
                    struct tn_diff_look look);

#endif
