/* Sorts APIs into sets that may do the same operation, by their names alone. */
#ifndef TN_DIFFERENTIAL_MATCH_CANDIDATES_H
#define TN_DIFFERENTIAL_MATCH_CANDIDATES_H

#include "base/map.h"
#include "differential/rules.h"

/* It borrows the APIs. */
struct tn_candidate {
    char *name;
    const char *family;
    const struct tn_operation *operation; /* NULL when the catalogue has none of that name */
    int arity;                            /* -1 unless sets are split by it */
    TN_VEC(const struct tn_api *) apis;
};

/* Fills `out`, from an id that lasts between runs to a struct tn_candidate. Release it with
 * tn_map_release(out, tn_candidate_free). */
void tn_candidates_gather(const struct tn_catalogue *catalogue, const struct tn_rules *rules,
                          const struct tn_apis *apis, bool split_by_arity, struct tn_map *out);
void tn_candidate_free(void *candidate);

/* The operation that an API's path, or one of its other paths, names; NULL when there is none. */
const struct tn_operation *tn_operation_named_by(const struct tn_catalogue *catalogue,
                                                 const struct tn_rules *rules,
                                                 const struct tn_api *api);
/* Whether there is anything to compare it with: a second library, or the referee. */
bool tn_candidate_is_testable(const struct tn_candidate *candidate);

#endif
