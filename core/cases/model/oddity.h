/* Arguments that their domains allow, but that a user would hardly pass. */
#ifndef TN_CASES_MODEL_ODDITY_H
#define TN_CASES_MODEL_ODDITY_H

#include "cases/model/case.h"

/* Counts text or a bool for numbers, sizes below one, a first array of one number or none, one
 * array for several, intervals that fall, another call's result in the place of a literal, and an
 * object that is given to its own method; also a literal for a function, and the next two. */
int tn_case_oddities(const struct tn_case *test);
bool tn_is_bool_for_number(const struct tn_node *list, const struct tn_node *item);
/* A function, a slice or the like, for a parameter that takes any value and is only kept. */
bool tn_is_needlessly_exotic(const struct tn_node *argument);
/* Whether the code goes through the value or computes with it, and nothing speaks of text. */
bool tn_slot_is_for_numbers(const struct tn_slot *slot); /* false for NULL */

#endif
