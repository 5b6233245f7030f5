/* The one shrinker: it makes cases smaller for as long as a predicate holds of them and
 * their grade gets no worse. */
#ifndef TN_CASES_SHRINK_SHRINK_H
#define TN_CASES_SHRINK_SHRINK_H

#include "cases/run/entry.h"

enum tn_shrink_depth {
    TN_SHRINK_TIDY,    /* for a test: values stay varied enough to tell a wrong result */
    TN_SHRINK_MINIMAL, /* for a fault: sizes and numbers go as near to nothing as they can */
    TN_SHRINK_EXAMPLE, /* for a docstring's: only statements that show or make something go */
    TN_SHRINK_TELLING, /* after a tidy one: trivial values become ones that a mistake would show in
                        */
};

/* A smaller case that has just run. */
struct tn_shrink_attempt {
    size_t index;               /* of the case that it came from */
    const struct tn_job *job;   /* for how it ended; its case and record have gone to `run` */
    const struct tn_entry *run; /* NULL if it crashed or was given up */
    bool holds;
};

struct tn_shrink_predicate {
    void *context;
    enum tn_shrink_depth depth;
    /* Adds one job, which runs a copy of the case. NULL for a plain run. */
    void (*add)(void *context, size_t index, const struct tn_case *test,
                struct tn_case_batch *batch);
    /* Clears `holds` in the attempts that it does not accept, and may run more cases to decide.
     * Attempts on one case are side by side, and the first that still holds takes its place. */
    tn_rc (*judge)(void *context, struct tn_shrink_attempt *attempts, size_t count,
                   struct tn_err *err);
};

/* Shrinks the cases in place, side by side; a NULL among them is passed over. It ends when no step
 * helps, or with the budget, though the first few rounds are always made. */
tn_rc tn_shrink_cases(struct tn_search *search, struct tn_case *const *cases, size_t count,
                      const struct tn_shrink_predicate *predicate, struct tn_budget budget,
                      struct tn_err *err);

/* steps.c: the first smaller case from *step on, which is left just past it; NULL if there is none.
 * The caller frees. No chain of such cases is endless. */
struct tn_case *tn_case_smaller(const struct tn_case *test, enum tn_shrink_depth depth,
                                size_t *step);

#endif
