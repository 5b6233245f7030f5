/* Makes a group of a candidate, by running its APIs on ordinary inputs. */
#ifndef TN_DIFFERENTIAL_MATCH_VALIDATE_H
#define TN_DIFFERENTIAL_MATCH_VALIDATE_H

#include "differential/diff_context.h"
#include "differential/match/candidates.h"

struct tn_strategy {
    const char *name;
    bool splits_by_arity; /* APIs with different numbers of required parameters are kept apart */
    bool needs_roles;     /* one whose parameters do not answer to the operation's is left out */
    bool adapts; /* several ways to call each are tried, and one that fails is no ERROR of the group
                  */
    bool joins_agreeing; /* one that disagrees stays only if it is well matched */
};

extern const struct tn_strategy tn_strategies[]; /* the default first; ends with a NULL name */

/* Sets *out, which the caller frees, only on TN_OK. */
tn_rc tn_validate(struct tn_diff_context *diff, const struct tn_candidate *candidate,
                  const struct tn_strategy *strategy, struct tn_group **out, struct tn_err *err);

/* Changes whenever that group would: with a version, an adapter or the operation. */
uint64_t tn_validation_digest(const struct tn_diff_context *diff,
                              const struct tn_candidate *candidate,
                              const struct tn_strategy *strategy);

#endif
