/* Passes the guards that changing cases at random does not. The nearest case is run with traced
 * numbers, texts, lengths and shapes; Z3 turns its decisions round, in tenon's own environment; and
 * each answer is run like any other case. The Python side is worker/tenon_worker/solver/. */
#ifndef TN_CASES_EXPLORE_GUARDS_H
#define TN_CASES_EXPLORE_GUARDS_H

#include "cases/run/entry.h"

struct tn_solver; /* its processes start when they are first needed */

struct tn_solver *tn_solver_new(void);
void tn_solver_free(struct tn_solver *solver);

/* Whether an open goal has yet to have its turns. */
bool tn_guards_are_waiting(const struct tn_search *search);
/* Gives some of them a turn, and marks the branches that it proves dead. The search's own forks
 * must be idle. Without Z3 it warns once, and no guard waits any more. */
tn_rc tn_guards_solve(struct tn_search *search, struct tn_budget budget, struct tn_err *err);

#endif
