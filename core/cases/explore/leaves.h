/* The parts of a case that the solver may change: its numbers, texts, lists and arrays. A leaf's
 * number is its place among the case's nodes. */
#ifndef TN_CASES_EXPLORE_LEAVES_H
#define TN_CASES_EXPLORE_LEAVES_H

#include "cases/run/state.h"

/* Passes each default that is a number outright, so that it is a leaf too. */
void tn_leaves_spell_out_defaults(struct tn_search *search, struct tn_case *test);
/* The case with a call of solver/calls.py's `leaf` around each. The caller frees. */
char *tn_leaves_traced_text(const struct tn_case *test);
/* Makes the changes of one of solver/answers.py's answers. */
void tn_leaves_change(struct tn_case *test, const cJSON *changes);

#endif
