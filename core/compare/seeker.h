/* What the parts behind compare/seek.h share. */
#ifndef TN_COMPARE_SEEKER_H
#define TN_COMPARE_SEEKER_H

#include "compare/seek.h"

struct tn_seeker {
    const struct tn_seeking *seeking;
    struct tn_sides *sides;
    struct tn_search *search;
    struct tn_budget budget;
    struct tn_cases queue;
    struct tn_set tried;
    bool met_slow_case;
    size_t batch_size;
};

#define EACH_INQUIRY(it, seeker)                                  \
    for (struct tn_inquiry * (it) = (seeker)->seeking->inquiries; \
         (it) < (seeker)->seeking->inquiries + (seeker)->seeking->count; (it)++)

/* inquiry.c */
/* The inquiries about the callables that a case calls, in the order of the calls. */
struct tn_asked {
    TN_VEC(struct tn_inquiry *) all;
    struct tn_inquiry *last; /* of the sure ones, if there are any; it answers for the case */
};
struct tn_asked tn_asked_by(const struct tn_seeker *seeker, const struct tn_case *test,
                            size_t count);
/* The open inquiry that a difference answers, or NULL. One that is answered already accounts for
 * all that follows its call; a constructor, only for the object. */
struct tn_inquiry *tn_blamed(const struct tn_seeker *seeker, const struct tn_case *test,
                             const struct tn_judgement *judgement);
/* Gives whether it ran a changed line. */
bool tn_mark_lines(struct tn_inquiry *inquiry, const cJSON *const records[TN_SIDES]);

/* parents.c */
/* Takes the job's case and record. A handicap makes it less likely to be drawn. */
void tn_keep_parent(struct tn_seeker *seeker, struct tn_inquiry *inquiry, struct tn_job *job,
                    int handicap);
/* A new case, mostly from a parent. The caller frees. */
struct tn_case *tn_vary_parent(struct tn_seeker *seeker, struct tn_inquiry *inquiry);
/* False for one that was run before, or could only mislead. */
bool tn_is_worth_running(struct tn_seeker *seeker, const struct tn_case *test);

/* witness.c */
/* Follows up a case that seems to differ, to the end. */
tn_rc tn_pursue_take(struct tn_seeker *seeker, struct tn_inquiry *inquiry, struct tn_case *test,
                     bool at_last, struct tn_err *err);

#endif
