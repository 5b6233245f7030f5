/* One change that the shrinker may try. */
#ifndef TN_CASES_SHRINK_STEPS_H
#define TN_CASES_SHRINK_STEPS_H

#include "cases/generate/build.h"

struct tn_step {
    struct tn_site site;
    const struct tn_sites *all; /* of the case */
    size_t way;                 /* from 0; what it means depends on the node's kind */
    bool minimal;
};

/* telling.c: changes the site's node in place; false, with nothing changed, if there is no such
 * way. */
bool tn_step_make_telling(const struct tn_step *step);
/* The same for a text that nobody would write, such as "  " or "a)". */
bool tn_step_make_readable(const struct tn_step *step);

#endif
