/* The values that a test expects, as they stand in its text. */
#ifndef TN_SUITE_TEXT_EXPECTATIONS_H
#define TN_SUITE_TEXT_EXPECTATIONS_H

#include "base/text.h"
#include "base/vec.h"

/* Each span borrows from the test. */
struct tn_expectation {
    struct tn_span assertion;
    struct tn_span checked;
    struct tn_span value; /* within any pytest.approx, or where its variable is given it */
};

struct tn_expectations {
    struct tn_expectation *items;
    size_t len;
    size_t cap;
};

/* Pushes one for each `assert A == B`, `assert A is B` and `…assert_…(A, B)` of a test without
 * rows. */
void tn_expectations_read(const char *test, struct tn_expectations *out);
/* Whether two tests do the same up to these expectations of theirs, and then want other values. */
bool tn_expectations_conflict(const char *test, const struct tn_expectation *expectation,
                              const char *other_test, const struct tn_expectation *other);
char *tn_code_on_one_line(struct tn_span code); /* the caller frees */

#endif
