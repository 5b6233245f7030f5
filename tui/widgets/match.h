/* Finding what the user typed. Case counts only when it has a capital. */
#ifndef TN_WIDGETS_MATCH_H
#define TN_WIDGETS_MATCH_H

#include "widgets/styled.h"

const char *tn_match_find(const char *text, const char *needle); /* as strstr */
void tn_match_mark_all(struct tn_styled *text, const char *needle);

/* Whether text holds the pattern's characters in order; the pattern's spaces are ignored. Runs,
 * the starts of words and short texts score higher. `marked`, if not NULL, holds the same text
 * and gets the matching characters marked. */
bool tn_match_fuzzy(const char *text, const char *pattern, int *score, struct tn_styled *marked);

#endif
