/* The domains in force: those that were mined, as the requirements have changed them. */
#ifndef TN_CASES_GENERATE_DOMAINS_H
#define TN_CASES_GENERATE_DOMAINS_H

#include "cases/run/state.h"

/* Gives each parameter's slot its limits, and the worker the domains to grade by. `deleted` holds
 * the mined clauses that the requirements no longer have, or is NULL. */
tn_rc tn_domains_apply(struct tn_search *search, const struct tn_strvec *deleted,
                       struct tn_err *err);
/* Pushes a clause of limits as the worker reads one, with its `parameter`. */
void tn_domains_push_limits(cJSON *parts, const struct tn_clause *limits);

#endif
