/* Fuzzes one group, and has the judge conclude from what it saw. */
#ifndef TN_DIFFERENTIAL_FUZZ_FUZZ_H
#define TN_DIFFERENTIAL_FUZZ_FUZZ_H

#include "differential/diff_context.h"
#include "differential/judge/judge.h"

struct tn_fuzz_options {
    double seconds; /* for the group, the judge's part included */
    size_t cases;   /* not 0: in place of that */
    uint64_t seed;
    bool edges;
    bool nonfinite;
    bool compilers;    /* real ones, which take seconds a function */
    bool stop_on_diff; /* the group ends at its first DIFF */
    bool compare_only; /* there is no judge, and so there are no findings */
};

/* From a command's arguments, which are named like the flags; TN_EINPUT for a bad one. */
tn_rc tn_fuzz_options_read(struct tn_fuzz_options *options, const cJSON *args, struct tn_err *err);
/* The arguments that read back as these options. The caller frees. */
cJSON *tn_fuzz_options_to_json(const struct tn_fuzz_options *options);

/* Whether it has two libraries that ran, or one and the referee or its own forms, or an API that
 * crashed. */
bool tn_group_can_be_fuzzed(const struct tn_group *group);

/* Sets *result, only on TN_OK, to the group's line of --jsonl (docs/formats.md) with its whole
 * `findings`. It touches no database. The caller frees. */
tn_rc tn_fuzz_group(struct tn_diff_context *diff, struct tn_judge *judge,
                    const struct tn_group *group, const struct tn_fuzz_options *options,
                    cJSON **result, struct tn_err *err);

#endif
