/* Arguments that their domains allow, but that a user would hardly pass. */
#ifndef TN_CASES_MODEL_ODDITY_H
#define TN_CASES_MODEL_ODDITY_H

#include "cases/model/case.h"

/* Counts text or a bool for numbers, sizes below one, a first array of one number or none, one
 * array for several, intervals that fall, another call's result in the place of a literal, and an
 * object that is given to its own method. */
int tn_case_oddities(const struct tn_case *test);
/* Whether the code goes through the value or computes with it, and nothing speaks of text. */
bool tn_slot_is_for_numbers(const struct tn_slot *slot); /* false for NULL */

#endif
