/* The last check before delivery: the suite backwards and shuffled on the warm worker, then cold
 * under other hash seeds. Where commands.run_test is set, it takes the place of the cold runs. */
#ifndef TN_SUITE_RUN_STABILITY_H
#define TN_SUITE_RUN_STABILITY_H

#include "suite/run/runner.h"

struct tn_stability {
    /* The tests that were not good in some run, each once. */
    TN_VEC(struct tn_flaky {
        char *name;
        char block[TN_BLOCK_ID_SIZE];
        char *reason;                 /* "fails when shuffled: assert 3 == 2" */
        struct tn_test_record record; /* of that run, less its coverage */
    }) flaky;
    struct tn_results cold; /* in the file's order: the figures to report */
    char *command_failure;  /* how commands.run_test failed, with its last output; or NULL */
};

/* `base` gives the timeout and the listener, which hears the cold run in the file's order alone.
 * With commands.run_test, out->cold is a warm run. Where each test `is_repeated`, having held in
 * other surroundings when it was written, one run backwards on another date stands for the other
 * orders and seeds, unless something fails.
 * Fills out, which must be empty; release it whatever is returned. */
tn_rc tn_stability_check(struct tn_subject *subject, const char *text,
                         const struct tn_run_options *base, bool is_repeated,
                         struct tn_stability *out, struct tn_err *err);
void tn_stability_release(struct tn_stability *stability);

#endif
