/* Refuses tests that prove nothing, or could do harm. Python's ast reports the facts; nothing is
 * run. */
#ifndef TN_SUITE_RUN_GUARDS_H
#define TN_SUITE_RUN_GUARDS_H

#include "suite/run/subject.h"
#include "suite/text/blocks.h"

enum tn_guard {
    TN_GUARD_SYNTAX,
    TN_GUARD_NO_ASSERTION,
    TN_GUARD_CONSTANT_ASSERTION,
    TN_GUARD_SWALLOWED_EXCEPTION,
    TN_GUARD_MOCKS_TARGET,
    TN_GUARD_IDLE_SKIP,
    TN_GUARD_REACHES_OUTSIDE,
    TN_GUARD_DROPPED_ASSERTION, /* these two judge a repair */
    TN_GUARD_LOOSENED_TOLERANCE,
};
const char *tn_guard_name(enum tn_guard guard); /* "no_assertion", … */

struct tn_violation {
    enum tn_guard guard;
    char *test;                   /* "test_add", "TestStack::test_pop"; "" outside a test */
    char block[TN_BLOCK_ID_SIZE]; /* "" outside any */
    int line;                     /* in the new text */
    char *reason;                 /* a sentence for the author: what is wrong, and what to do */
};

struct tn_violations {
    struct tn_violation *items;
    size_t len;
    size_t cap;
};

/* Judges a whole test file. `previous` is the file before a repair, or NULL; with it, the tests
 * that did not change are left alone. Pushes to out. */
tn_rc tn_guards_check(struct tn_subject *subject, const char *text, const char *previous,
                      struct tn_violations *out, struct tn_err *err);
void tn_violations_release(struct tn_violations *violations);

#endif
