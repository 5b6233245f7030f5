/* Arguments that hold nothing. Code mostly does nothing with them, and so would wrong code. */
#ifndef TN_CASES_MODEL_BLANK_H
#define TN_CASES_MODEL_BLANK_H

#include "cases/model/case.h"

bool tn_is_blank_text(const struct tn_node *node);
/* An empty container for a parameter that has no default. */
bool tn_is_empty_argument(const struct tn_node *node);
/* A call that leaves out all that an object or `*args` could hold. */
bool tn_is_bare_call(const struct tn_node *node);
int tn_case_blanks(const struct tn_case *test); /* counts all three */

#endif
