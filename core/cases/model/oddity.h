/* Arguments that their domains allow, but that a user would hardly pass. */
#ifndef TN_CASES_MODEL_ODDITY_H
#define TN_CASES_MODEL_ODDITY_H

#include "cases/model/case.h"

/* Counts text or a bool for numbers, sizes below one, a first array of one number or none, one
 * array for several, intervals that fall, another call's result in the place of a literal, and an
 * object that is given to its own method; also a literal for a function, a sort that runs have
 * shown to be odd (cases/model/sort.h), and the next three. */
int tn_case_oddities(const struct tn_case *test);
/* Whether a child of a call of the target is one of those, or is empty. */
bool tn_argument_is_poor(const struct tn_case *test, const struct tn_node *call, size_t index);
int tn_case_empty_arguments(const struct tn_case *test);
bool tn_is_bool_for_number(const struct tn_node *list, const struct tn_node *item);
/* A text whose brackets do not match, or with a line end where no lines are expected. */
bool tn_is_garbled(const struct tn_node *argument);
/* A function, a slice or the like, for a parameter that takes any value and is only kept. */
bool tn_is_needlessly_exotic(const struct tn_node *argument);
/* A function whose result is an object that was only made up to be something. */
bool tn_gives_a_stand_in(const struct tn_node *argument);
bool tn_is_empty_range(const struct tn_node *argument); /* `list(range(-1))` for `[]` */
/* One of a few words that any reader takes for mere examples; they repeat. */
const char *tn_plain_word(size_t index);
/* Whether the code goes through the value or computes with it, and nothing speaks of text. */
bool tn_slot_is_for_numbers(const struct tn_slot *slot); /* false for NULL */

#endif
