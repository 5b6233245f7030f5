/* Decides what the fuzzer sends next. A group's effort is shared among tracks: one for each dtype,
 * which keeps one shape so that nothing is compiled twice, and one that varies everything. */
#ifndef TN_DIFFERENTIAL_FUZZ_SCHEDULE_H
#define TN_DIFFERENTIAL_FUZZ_SCHEDULE_H

#include "differential/inputs.h"

enum { TN_MAX_TRACKS = TN_DTYPE_COUNT + 1 };

struct tn_track {
    bool varies; /* shapes, options, layout and dtype are drawn anew each round */
    enum tn_dtype dtype;
    double weight;
    double spent; /* seconds, or cases when those are counted */
    size_t rounds;
    size_t cases;  /* in its next round */
    size_t length; /* of an elementwise operation's vectors */
};

/* Start with the first five members set, then call tn_schedule_begin. It owns nothing. */
struct tn_schedule {
    const struct tn_operation *operation;
    uint64_t seed;
    bool timed; /* else nothing depends on the clock, and one seed always gives the same cases */
    bool edges, nonfinite;
    struct tn_track tracks[TN_MAX_TRACKS];
    size_t track_count;
};

/* The cases of one batch. */
struct tn_round {
    struct tn_track *track;
    uint64_t seed;
    struct tn_input_plan plan;
    struct tn_inputs *cases;
    size_t count;
};

/* `dtypes` is the set that the group's libraries hold. */
void tn_schedule_begin(struct tn_schedule *schedule, unsigned dtypes);
/* Draws `limit` cases at most, for the track that is furthest behind. False if none is left. */
bool tn_schedule_next(struct tn_schedule *schedule, size_t limit, struct tn_round *round);
/* Releases the round. A track on which nothing ran is closed. */
void tn_schedule_done(struct tn_schedule *schedule, struct tn_round *round, double seconds,
                      bool anything_ran);

#endif
