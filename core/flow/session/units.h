/* The units of a review: a test, or one row of a parametrised test. Each is named as pytest names
 * it. */
#ifndef TN_FLOW_SESSION_UNITS_H
#define TN_FLOW_SESSION_UNITS_H

#include "flow/session/draft.h"
#include "suite/text/expectations.h"

#define TN_RECORDED "  # recorded"         /* after a test's `def` */
#define TN_CONFIRMED "# confirmed"         /* after a row of a recorded test */
#define TN_CORRECTED "the right value is " /* how the reason of its xfail starts */

/* A body may be NULL. Texts are NULL if it has no such unit, and the caller frees them. */
void tn_units_list(const char *body, struct tn_strvec *units);
char *tn_unit_code(const char *body, const char *unit);    /* as a test without rows */
char *tn_unit_removed(const char *body, const char *unit); /* the body without it */
/* Its code, with the set-up of its fixtures in it. */
char *tn_unit_whole_code(const struct tn_draft *draft, const char *id, const char *unit);

const char *tn_unit_block(const struct tn_draft *draft, const char *unit); /* NULL if none */
/* "proposed", "approved" or "none". */
const char *tn_unit_review(const struct tn_draft *draft, const char *id, const char *unit);
/* Also approves its block, once that has nothing else to review. */
void tn_unit_approve(struct tn_draft *draft, const char *id, const char *unit);
/* Before a block gains a test: what is approved in it stays so, and only that. */
void tn_units_reopen(struct tn_draft *draft, const char *id);
/* "docstring", "developer", …; NULL if it records what the code does. */
const char *tn_unit_specified_by(const struct tn_draft *draft, const char *id, const char *unit);
/* Pushes the expectations in its code, which may be NULL, that hold what the code gave. A test that
 * checks a requirement may have some too. */
void tn_unit_recorded_values(const struct tn_draft *draft, const char *id, const char *unit,
                             const char *code, struct tn_expectations *out);
/* The function of codemap.json that a test is named after, else the last that it calls; or NULL. */
const char *tn_unit_guess_callable(const cJSON *codemap, const char *text);

/* A change that the developer made to one unit: it needs no review, and approves nothing else.
 * What was tenon's in the block stays so. */
void tn_units_amend_take(struct tn_draft *draft, const char *id, char *body);
void tn_units_need(struct tn_draft *draft, const char *statements); /* so too, for the header */

/* The latest run of the suite, be it a proposal's. The caller frees *results, which may be NULL. */
tn_rc tn_units_results(struct tn_session *session, cJSON **results, struct tn_err *err);

#endif
