/* Where no annotation says what a parameter takes, runs do. A value's *sort* is its rough type:
 * "number", "[text]", "Interval". Code lets almost any sort through on its shortest path, but only
 * those that it is meant for get far. explore/usual.c keeps the count. */
#ifndef TN_CASES_MODEL_SORT_H
#define TN_CASES_MODEL_SORT_H

#include "cases/model/case.h"

enum tn_sort_standing {
    TN_SORT_USUAL,
    TN_SORT_NEEDED, /* it reaches something that no usual one has */
    TN_SORT_ODD,
};

/* What values of one sort have done in one slot. */
struct tn_sort_record {
    int draws;             /* new values that were accepted */
    struct tn_set goals;   /* that such calls reached */
    struct tn_node *model; /* the best of those values that needs no variable; or NULL */
    int merit;             /* of that one */
    enum tn_sort_standing standing;
};

/* "" for one that says nothing, such as an empty list. The caller frees. */
char *tn_sort_of(const struct tn_case *test, const struct tn_node *value);
/* Numbers, texts, arrays and containers of them. */
bool tn_sort_is_plain(const char *sort);
/* Usual until its slot has been judged. */
enum tn_sort_standing tn_argument_standing(const struct tn_case *test, const struct tn_node *value);
void tn_sort_record_free(void *record);

#endif
