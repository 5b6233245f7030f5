/* An assertion of a test, before it is text. */
#ifndef TN_WRITE_CHECK_H
#define TN_WRITE_CHECK_H

#include "base/json.h"

/* `assert LEFT RELATION RIGHT`. The relations are ==, is, in, close, isinstance, type (by
 * name), callable and true; with "statement", LEFT stands as it is. Owns its strings, but for the
 * two constants. */
struct tn_check {
    char *left;
    char *relation;
    char *right;
    char *tolerance; /* of "close": the keyword arguments of pytest.approx */
    char *form;      /* of an array: the statement to write instead (cases/run/value.h); or NULL */
    char *given;     /* of a property: what must be true for its failure to count; or NULL */
    const char *specified_by; /* NULL when it is recorded */
    const char *law;          /* that a specified one states */
};

struct tn_checks {
    struct tn_check *items;
    size_t len;
    size_t cap;
};

/* The records of the runs of one case. They are borrowed. */
struct tn_records {
    const cJSON **items;
    size_t len;
    size_t cap;
};

enum tn_check_outcome {
    TN_CHECK_HELD,
    TN_CHECK_BROKEN,
    TN_CHECK_INAPPLICABLE, /* it could not be evaluated, or what it takes as given was not so */
    TN_CHECK_UNSTABLE,     /* the runs disagree */
};

/* Copies its arguments. The result lasts until the list next changes. */
struct tn_check *tn_checks_add(struct tn_checks *checks, const char *left, const char *relation,
                               const char *right);
void tn_checks_add_copy(struct tn_checks *checks, const struct tn_check *check);
void tn_checks_remove(struct tn_checks *checks, size_t index);
void tn_checks_release(struct tn_checks *checks);
bool tn_checks_have(const struct tn_checks *checks, const struct tn_check *check);
bool tn_checks_mention(const struct tn_checks *checks, const char *name);
bool tn_check_is_about_type(const struct tn_check *check);
/* `right` replaces the check's own, unless it is NULL. */
void tn_check_put(struct tn_buf *out, const struct tn_check *check, const char *right);

/* steady.c: adds all that can be asserted of the variables under `when` ("before" or "after" the
 * last statement) and is the same in each of the runs, which are records of one case. */
void tn_checks_add_steady(struct tn_checks *checks, const cJSON *const *runs, size_t count,
                          const char *when);

/* outcome.c: has a job try the checks, and reads how the one at `index` ended. */
void tn_ask_for_outcomes(cJSON *request, const struct tn_checks *checks);
enum tn_check_outcome tn_check_outcome(const cJSON *const *runs, size_t count, size_t index);

#endif
