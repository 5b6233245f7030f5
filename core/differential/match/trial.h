/* Runs every way of calling every API of a candidate on the same ordinary inputs, and finds the
 * answer that most libraries can be brought to give. */
#ifndef TN_DIFFERENTIAL_MATCH_TRIAL_H
#define TN_DIFFERENTIAL_MATCH_TRIAL_H

#include "differential/match/adapt.h"
#include "differential/runner.h"

/* The last case repeats the first, which exposes random functions. */
enum { TN_TRIAL_CASES = 4 };

struct tn_attempt {
    const struct tn_adapter *way; /* borrowed from the adaptation */
    size_t api;                   /* its index among them */
    struct tn_answer answers[TN_TRIAL_CASES];
};

struct tn_match_trial {
    enum tn_dtype dtype;
    struct tn_inputs cases[TN_TRIAL_CASES];
    TN_VEC(struct tn_attempt) attempts;
    const struct tn_attempt *reference; /* NULL when nothing gave a value */
    size_t support;                     /* the libraries that agree with it, its own included */
    size_t libraries_run;
};

/* With `first_ways` each API is called in one way only. Release the trial whatever this returns. */
tn_rc tn_match_trial_run(struct tn_match_trial *trial, struct tn_runner *runner,
                         const struct tn_operation *operation, enum tn_dtype dtype,
                         const struct tn_adaptation *adaptations, size_t count, bool first_ways,
                         struct tn_err *err);
void tn_match_trial_release(struct tn_match_trial *trial);

bool tn_attempt_ran(const struct tn_attempt *attempt);
bool tn_attempt_is_random(const struct tn_attempt *attempt);
/* The first case on which it departs from the reference, or TN_TRIAL_CASES. Where it returns
 * several arrays and the reference one, *field is set to the one that was compared; else to -1. */
size_t tn_match_trial_departure(const struct tn_match_trial *trial,
                                const struct tn_attempt *attempt, int *field);

#endif
