/* The comparison of one module's callables between two revisions. */
#ifndef TN_COMPARE_MODULE_H
#define TN_COMPARE_MODULE_H

#include "compare/answer.h"

/* All is borrowed. */
struct tn_module_task {
    const struct tn_comparison *comparison;
    const struct tn_edit *edit;
    struct tn_edit_file *file;
    TN_VEC(struct tn_use) asked;            /* `sure` here: the user named it */
    TN_VEC(struct tn_definition *) lacking; /* public names that its source no longer has */
    struct tn_seeking budget;
    bool is_late; /* the budget is spent, so nothing is run */
};

/* Pushes the rows. What keeps a module from being compared is told in them, and is no failure.
 * *ready is the time at which both sides were loaded. */
tn_rc tn_compare_module(const struct tn_module_task *task, double *ready, struct tn_err *err);

/* The row of a callable that the old revision lacks. */
void tn_answer_new(const struct tn_comparison *comparison, const struct tn_definition *definition);

/* A request that has a worker import a target, as tn_subject_load does. The caller frees. */
cJSON *tn_load_request(const struct tn_target *target, const char *op);

#endif
