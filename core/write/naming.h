/* The names of tests, and of their rows. */
#ifndef TN_WRITE_NAMING_H
#define TN_WRITE_NAMING_H

#include "write/trial.h"

/* Words that no name may end in. */
#define TN_JOINTS                                                                               \
    "is not and or in of to the a an be when with for from by as that which into on at if its " \
    "after before given using this than between over whose where according based via without"

/* Each gives one that is not `taken`, for the caller to free. */
char *tn_test_name(const struct tn_source *source, const struct tn_trials *rows,
                   const struct tn_strvec *taken);
char *tn_row_id(const struct tn_source *source, const struct tn_trials *rows, size_t index,
                const struct tn_strvec *taken);

/* Appends "max_norm" for "maxNorm", with one underscore between words. */
void tn_put_words(struct tn_buf *out, const char *text);
/* As a word, since a digit at the end of a name reads as a counter. False if it has none. */
bool tn_put_number(struct tn_buf *out, double number);

/* topic.c: pushes phrases such as "with_empty_values", the most telling first; with `plainly`,
 * also those that only say what an argument or the result is. */
void tn_trial_topics(const struct tn_source *source, const struct tn_trial *trial, bool plainly,
                     struct tn_strvec *topics);

#endif
