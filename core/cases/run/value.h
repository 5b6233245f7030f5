/* What a case left in a variable, as search/observe.py describes it. A value is an object with:
 *
 *     type        the name of its class
 *     class       how a test names that class, if it can
 *     text        an exact literal; or
 *     numbers     floats, as the array of oracle/array.h, and `precision`, their own dtype; or
 *     packed      for a comparison, a long run of them: doubles, in hex; or
 *     items       the values of a list or a tuple, or with `keys`, their literals, of a dict
 *     parts       {"an expression in $self": value}: attributes, a recipe's views, or a summary
 *     form        of an array with `text` or `numbers`: its library's assertion, in $self,
 *                 $expected and $tolerance; `also` has the parts that this leaves unchecked
 *     unordered   the same, for the views that a change of order leaves alone
 *     scale       of a sum: the size of its terms, against which its rounding counts
 *     viewed      the parts say what it is, so its type needs no check
 *     same_as     another variable that holds this very object
 *
 * Values come from a process that ran the code under test, so any member may be missing. */
#ifndef TN_CASES_RUN_VALUE_H
#define TN_CASES_RUN_VALUE_H

#include "oracle/compare.h"

/* Whether a literal gives all of it. */
bool tn_value_is_literal(const cJSON *value);
bool tn_value_has_numbers(const cJSON *value);
size_t tn_value_count(const cJSON *value); /* of its numbers or items */
/* False if it has none. The caller releases. */
bool tn_value_read_numbers(const cJSON *value, struct tn_array *out);
/* The item of `other` that stands where `value` has item `index`: by key in a dict. Or NULL. */
const cJSON *tn_value_counterpart(const cJSON *value, int index, const cJSON *other);
/* For literals: floats agree within the first one's tolerance, and all else exactly. */
bool tn_values_agree(const cJSON *a, const cJSON *b);

/* Appends a literal. Its floats have the digits that their precision gives. With `nested`, those
 * that may have been rounded stand in pytest.approx. */
void tn_value_put(struct tn_buf *out, const cJSON *value, bool nested);
/* Likewise, one of the numbers that were read from it. */
void tn_value_put_element(struct tn_buf *out, const cJSON *value, const struct tn_array *numbers,
                          size_t index);
/* For a value with `numbers`: the keyword arguments of its form, or of pytest.approx. The caller
 * frees. */
char *tn_value_tolerance_text(const cJSON *value);

#endif
