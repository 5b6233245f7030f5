/* One change that the shrinker may try. */
#ifndef TN_CASES_SHRINK_STEPS_H
#define TN_CASES_SHRINK_STEPS_H

#include "cases/generate/build.h"

struct tn_step {
    struct tn_site site;
    const struct tn_sites *all; /* of the case */
    size_t way;                 /* from 0; what it means depends on the node's kind */
    bool minimal;
    const struct tn_case *test;
};

/* ordinary.c: each changes the site's node in place, and is false if there is no such way. The
 * first puts a value that a user would pass for one that nobody would; the second takes one piece
 * out of a garbled text. */
bool tn_step_make_ordinary(const struct tn_step *step);
bool tn_step_ungarble(const struct tn_step *step, size_t piece);
/* Replaces a text that the search has pieced together by one that the project passes there. */
bool tn_step_take_authors_text(const struct tn_step *step, size_t index);

/* telling.c: changes the site's node in place; false, with nothing changed, if there is no such
 * way. */
bool tn_step_make_telling(const struct tn_step *step);
/* The same for a text that nobody would write, such as "  " or "a)". */
bool tn_step_make_readable(const struct tn_step *step);

#endif
