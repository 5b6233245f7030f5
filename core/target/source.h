/* The part of the facts that only the search needs. The Python side is search/probes.py. */
#ifndef TN_TARGET_SOURCE_H
#define TN_TARGET_SOURCE_H

#include "target/facts.h"

enum tn_goal_kind {
    TN_GOAL_LINE,
    TN_GOAL_RAISE,
    TN_GOAL_EXCEPT,
    TN_GOAL_TRUE, /* these four are coverage.py's branches */
    TN_GOAL_FALSE,
    TN_GOAL_LOOP,
    TN_GOAL_DONE,
    TN_GOAL_HOLDS, /* one operand of a condition */
    TN_GOAL_FAILS,
    TN_GOAL_COMPARE, /* reached when both sides are equal; its text is the operator */
};

/* Something in the target's functions that a test can reach. */
struct tn_goal {
    enum tn_goal_kind kind;
    int line;
    int before; /* the goal that leads to it, or -1 at the start of a function */
    int to;     /* the first line of the body that it enters, or 0 */
    char *text; /* the condition */
    const struct tn_callable *callable;
};

struct tn_source {
    TN_VEC(struct tn_goal) goals;
    struct tn_map names;      /* global -> the statement that imports it; "" if the target's */
    struct tn_map instances;  /* global -> the name of its class, one of the target's */
    struct tn_map rebound;    /* global that functions change -> "copy" for a container, or "" */
    struct tn_map attributes; /* "global.attribute" that functions change -> the same */
    struct tn_strvec literals;
    cJSON *for_grading;          /* from domains/mine.py, for domains/grade.py */
    struct tn_excerpts examples; /* of the module's docstring */
};

bool tn_goal_is_branch(const struct tn_goal *goal);
bool tn_goal_is_counted(const struct tn_goal *goal); /* by coverage.py: a line or a branch */

void tn_excerpts_push(struct tn_excerpts *excerpts, int line, const char *text, const char *detail);
void tn_excerpts_release(struct tn_excerpts *excerpts);

#endif
