/* Laws in `tenon run`: after each round of exploring, a promised law that held becomes a test, and
 * a broken one a suspected bug. */
#ifndef TN_CHECK_SUITE_H
#define TN_CHECK_SUITE_H

#include "cases/search.h"

struct tn_law_tests;
struct tn_subject;

/* For a search that has its requirements. Borrows both for life. Sets *out only on TN_OK. */
tn_rc tn_law_tests_new(struct tn_search *search, const struct tn_subject *subject,
                       struct tn_law_tests **out, struct tn_err *err);
void tn_law_tests_free(struct tn_law_tests *tests); /* or NULL; just before the search is freed */

#endif
