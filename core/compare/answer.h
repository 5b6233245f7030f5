/* From an inquiry to a row, and to a finding with its script. */
#ifndef TN_COMPARE_ANSWER_H
#define TN_COMPARE_ANSWER_H

#include "compare/compare.h"
#include "compare/seek.h"

/* What a row is about. All is borrowed. */
struct tn_topic {
    const char *api;
    const char *cause; /* stands for the edit, so that accepting it accepts no other */
    const char *file;  /* from the project's root; or NULL */
    int line;
    const struct tn_target *target;
    const char *reference; /* its name, or NULL */
    const char *imports;   /* that the new side's script needs beside the search's; or NULL */
};

/* Each pushes one row. */
tn_rc tn_answer_inquiry(const struct tn_comparison *comparison, const struct tn_topic *topic,
                        const struct tn_sides *sides, const struct tn_inquiry *inquiry,
                        struct tn_err *err);
/* For one that is no finding. `lines` may be NULL, as may `note`. */
void tn_answer_plainly(const struct tn_comparison *comparison, const struct tn_topic *topic,
                       const char *verdict, const struct tn_inquiry *lines, const char *note);
/* For a name that is gone, or with `error`, that no longer imports. `name` is within `module`. */
tn_rc tn_answer_lost(const struct tn_comparison *comparison, const struct tn_topic *topic,
                     const char *module, const char *name, const char *error, struct tn_err *err);

/* proposed.c: gives the search the inputs that a model proposes, if there is one. `other` shows it
 * the other version. tn_seek runs them on both sides. */
tn_rc tn_take_proposed_inputs(const struct tn_comparison *comparison, struct tn_subject *subject,
                              struct tn_search *search, const char *other, struct tn_err *err);

/* The budget of an inquiry that is asked of these settings. */
struct tn_seeking tn_seeking_for(const struct tn_config *config);

#endif
