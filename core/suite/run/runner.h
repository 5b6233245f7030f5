/* Runs a suite's text under pytest, in the sandbox, as if it lay at the target's test file, with
 * the project's own pytest settings less their gates (--cov-fail-under, -x). A test that crashes,
 * exits or hangs gets a record that says so, and the rest still run. */
#ifndef TN_SUITE_RUN_RUNNER_H
#define TN_SUITE_RUN_RUNNER_H

#include "suite/run/results.h"
#include "suite/run/subject.h"

/* {0} runs every test, in order, in a fork of the warm worker. */
struct tn_run_options {
    double timeout;               /* seconds a test; 0 for 30 */
    const struct tn_strvec *only; /* test names (with or without "[…]") or block ids; or NULL */
    uint32_t shuffle;             /* a seed for the order; 0 keeps the file's */
    bool reverse;
    bool cold;          /* in a new interpreter, measured from before the import */
    uint32_t hash_seed; /* PYTHONHASHSEED of a cold run */
    int64_t later_by;   /* seconds by which the calendar is put forward */
    bool unmeasured;    /* no coverage, which about halves the time of a cold run */

    void *listener; /* the callbacks may be NULL; their arguments are borrowed */
    void (*on_collected)(void *listener, size_t count);
    void (*on_start)(void *listener, const char *name);
    void (*on_record)(void *listener, const struct tn_test_record *record);
    void (*on_output)(void *listener, const char *bytes, size_t len); /* not sanitised */
};

/* Failing tests, and a file that does not compile, are results and not errors.
 * Fills out, which must be empty; release it whatever is returned. */
tn_rc tn_suite_run(struct tn_subject *subject, const char *text,
                   const struct tn_run_options *options, struct tn_results *out,
                   struct tn_err *err);

/* The same once for each of `count` options and results, side by side where there is room. */
tn_rc tn_suite_run_each(struct tn_subject *subject, const char *text,
                        const struct tn_run_options *options, struct tn_results *out, size_t count,
                        struct tn_err *err);

/* For --extend: the project's own tests, as plain `pytest` finds them, less the target's test
 * file. out->coverage is what those that pass reach. */
tn_rc tn_suite_run_existing(struct tn_subject *subject, const struct tn_run_options *options,
                            struct tn_results *out, struct tn_err *err);

#endif
