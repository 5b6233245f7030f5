/* What a call is held to: one of the operation's formulas, or else another call. */
#ifndef TN_DIFFERENTIAL_JUDGE_STANDARD_H
#define TN_DIFFERENTIAL_JUDGE_STANDARD_H

#include "differential/judge/judge_state.h"

/* It owns nothing. */
struct tn_standard {
    struct tn_judge_state *judging;
    struct tn_api_call call;
    const char *source;               /* "referee", "property" or "majority" */
    const struct tn_formula *formula; /* for the referee */
    struct tn_api_call reference;     /* for the others: it is made in its widest dtype */
    /* NULL when a breach is a defect; otherwise why it is not, as a sentence. */
    const char *doubt;
};

/* Chooses the formula that the API follows best on ordinary inputs that are shaped like `point`,
 * with the call's options. There is doubt if it follows none: it may mean something else. */
tn_rc tn_standard_by_formula(struct tn_judge_state *judging, const struct tn_api_call *call,
                             const struct tn_inputs *point, struct tn_standard *standard,
                             struct tn_err *err);

/* For a call in a form: what the form must agree with. */
struct tn_standard tn_standard_of_form(struct tn_judge_state *judging,
                                       const struct tn_api_call *call);

/* Both borrow the standard. */
struct tn_hearing tn_standard_hearing(struct tn_standard *standard, bool careful);
struct tn_referee_question tn_standard_question(const struct tn_standard *standard);

/* tn_rule, after which a defect is undecided if there is doubt, and a convention if it is the
 * value of another of the operation's formulas. */
tn_rc tn_standard_rule(struct tn_standard *standard, const struct tn_inputs *point,
                       const struct tn_array *result, bool careful, struct tn_ruling *ruling,
                       struct tn_err *err);

/* The right values at many points in one exchange, without care. With `seconds`, the referee may
 * leave all but the first `minimum` unknown. */
tn_rc tn_standard_ask(struct tn_standard *standard, const struct tn_inputs *points, size_t count,
                      double seconds, size_t minimum, const struct tn_exact **answers,
                      struct tn_err *err);

#endif
