/* Laws in `tenon run`: after each round of exploring, a promised law that held becomes a test, and
 * a broken one a suspected bug. */
#ifndef TN_CHECK_SUITE_H
#define TN_CHECK_SUITE_H

#include "cases/search.h"
#include "check/stated.h"

#define TN_IT_HELD "tried, and it held" /* how such a verdict starts */

struct tn_law_tests;
struct tn_subject;

/* For a search that has its requirements. Borrows it and the subject for life. Sets *out only on
 * TN_OK. */
tn_rc tn_law_tests_new(struct tn_search *search, const struct tn_subject *subject,
                       const struct tn_stated_list *stated, struct tn_law_tests **out,
                       struct tn_err *err);
/* Sets, by their ids, a line on how each stated law has fared so far. */
void tn_law_tests_verdicts(const struct tn_law_tests *tests, cJSON *out);
void tn_law_tests_free(struct tn_law_tests *tests); /* or NULL; just before the search is freed */

#endif
