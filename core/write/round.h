/* The steps of a search, for those who take them in another order than tn_search_explore. */
#ifndef TN_WRITE_ROUND_H
#define TN_WRITE_ROUND_H

#include "cases/run/state.h"

struct tn_subject;

/* As tn_search_new, for a loaded subject, with its host and the recipes of its settings. */
tn_rc tn_search_start(const struct tn_subject *subject, const struct tn_facts *facts, uint64_t seed,
                      bool no_private, struct tn_search **out, struct tn_err *err);

/* Chooses the round's callables, and gives that share of its budget, counted from now. */
struct tn_budget tn_round_start(struct tn_search *search, const struct tn_search_round *round,
                                double share);

#endif
