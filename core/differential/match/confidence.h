/* How sure the matcher is that an API does a group's operation. docs/differential.md has the
 * weights. */
#ifndef TN_DIFFERENTIAL_MATCH_CONFIDENCE_H
#define TN_DIFFERENTIAL_MATCH_CONFIDENCE_H

#include "differential/group.h"
#include "differential/match/adapt.h"
#include "differential/match/candidates.h"

/* Each part is from 0 to 1. */
struct tn_evidence {
    double name, family, roles, arity, words;
    double behaviour; /* 1 once it has agreed with another library */
};

struct tn_evidence tn_evidence_for(const struct tn_candidate *candidate,
                                   const struct tn_operation *operation, const struct tn_api *api,
                                   const struct tn_adaptation *adaptation);
double tn_evidence_score(const struct tn_evidence *evidence);

/* Sets the group's confidence and grounds from the evidence for each of its members. */
void tn_group_weigh(struct tn_group *group, const struct tn_evidence *evidence);

#endif
