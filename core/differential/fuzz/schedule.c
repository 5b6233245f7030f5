#include "differential/fuzz/schedule.h"

#include "base/hash.h"

enum {
    /* Both are three past a multiple of every vector width, so that loops end in their tails. */
    SHORT_LENGTH = 259,
    LONG_LENGTH = 16387,
    FIRST_VECTORS = 5,
    FIRST_CASES = 20,
    SHORT_ROUNDS = 4,
    MAX_CASES = 1024,
    MAX_ROUND_ELEMENTS = 1 << 17,
};

#define ROUND_SECONDS 0.02
#define CHEAP_CASE_SECONDS 0.001 /* then calling costs more than computing, so long vectors pay */

void tn_schedule_begin(struct tn_schedule *schedule, unsigned dtypes)
{
    /* In the order of their first rounds, for when time allows only a few. */
    static const enum tn_dtype order[] = {TN_FLOAT32,   TN_FLOAT64, TN_INT32,    TN_FLOAT16,
                                          TN_COMPLEX64, TN_INT64,   TN_BFLOAT16, TN_COMPLEX128,
                                          TN_INT8,      TN_UINT8,   TN_BOOL,     TN_UINT64,
                                          TN_INT16,     TN_UINT32,  TN_UINT16};
    bool elementwise = schedule->operation->form == TN_FORM_ELEMENTWISE;
    struct tn_track model = {.cases = elementwise ? FIRST_VECTORS : FIRST_CASES,
                             .length = SHORT_LENGTH};
    schedule->track_count = 0;
    for (size_t i = 0, found = 0; i < TN_COUNT(order); i++) {
        if (!(dtypes & schedule->operation->dtypes & TN_DTYPE_BIT(order[i])))
            continue;
        model.dtype = order[i];
        model.weight = ++found <= 2 ? 8 : 1;
        schedule->tracks[schedule->track_count++] = model;
        if (found == 1)
            schedule->tracks[schedule->track_count++] =
                (struct tn_track){true, order[i], elementwise ? 2 : 8, .cases = FIRST_CASES};
    }
}

static struct tn_track *furthest_behind(struct tn_schedule *schedule)
{
    struct tn_track *best = NULL;
    for (struct tn_track *track = schedule->tracks;
         track < schedule->tracks + schedule->track_count; track++)
        if (track->weight > 0 &&
            (!best || track->spent / track->weight < best->spent / best->weight))
            best = track;
    return best;
}

static void plan_round(const struct tn_schedule *schedule, struct tn_round *round,
                       struct tn_rng *rng)
{
    const struct tn_track *track = round->track;
    const struct tn_operation *operation = schedule->operation;
    if (track->varies) {
        const struct tn_track *other = &schedule->tracks[tn_rng_below(rng, schedule->track_count)];
        tn_input_plan_draw(&round->plan, operation, other->weight > 0 ? other->dtype : track->dtype,
                           schedule->edges, rng);
    } else if (operation->form == TN_FORM_ELEMENTWISE) {
        tn_input_plan_long(&round->plan, operation, track->dtype, track->length);
    } else {
        tn_input_plan_usual(&round->plan, operation, track->dtype);
    }
}

bool tn_schedule_next(struct tn_schedule *schedule, size_t limit, struct tn_round *round)
{
    struct tn_track *track = furthest_behind(schedule);
    if (!track)
        return false;
    uint64_t place = (uint64_t)(track - schedule->tracks) << 32 | track->rounds;
    /* 53 bits, so that it can be written as a JSON number. */
    *round = (struct tn_round){track, tn_hash_mix(schedule->seed, place) >> 11,
                               .count = TN_MIN(limit, track->cases)};
    struct tn_rng rng = {round->seed};
    plan_round(schedule, round, &rng);

    /* Landmarks are few and costly to draw, so very long vectors are all wide. */
    bool bulk = track->length == LONG_LENGTH && track->rounds % 16 != 0;
    enum tn_value_style styles[] = {TN_VALUES_ORDINARY, TN_VALUES_WIDE, TN_VALUES_LANDMARKS,
                                    TN_VALUES_WIDE, TN_VALUES_LANDMARKS};
    size_t style_count = TN_COUNT(styles);
    if (schedule->operation->exact)
        styles[2] = TN_VALUES_WHOLE;
    if (schedule->edges)
        styles[3] = TN_VALUES_EDGE;
    if (schedule->nonfinite)
        styles[4] = TN_VALUES_NONFINITE;
    round->cases = tn_resize(NULL, round->count, sizeof *round->cases);
    for (size_t i = 0, done = 0; i < style_count; i++) {
        size_t count = (round->count - done + style_count - i - 1) / (style_count - i);
        tn_inputs_draw_many(round->cases + done, count, &round->plan,
                            bulk ? TN_VALUES_WIDE : styles[i], &rng);
        done += count;
    }
    return true;
}

/* Rounds grow until the cost of asking is small beside the work. */
static void resize(struct tn_track *track, const struct tn_input_plan *plan, double seconds)
{
    size_t elements = TN_MAX(plan->shapes[0].count, 1);
    if (seconds > 4 * ROUND_SECONDS && track->rounds > 2 && !track->varies &&
        track->cases > FIRST_VECTORS)
        track->cases = TN_MAX(track->cases / 2, FIRST_VECTORS);
    if (track->varies)
        return;
    bool is_cheap = seconds < CHEAP_CASE_SECONDS * (double)track->cases;
    if (elements == SHORT_LENGTH && track->rounds >= SHORT_ROUNDS && is_cheap) {
        track->length = LONG_LENGTH;
        track->cases = FIRST_VECTORS;
    } else if (seconds <= ROUND_SECONDS / 2) {
        track->cases =
            TN_MIN(4 * track->cases,
                   TN_MIN(MAX_CASES, TN_MAX(MAX_ROUND_ELEMENTS / elements, FIRST_VECTORS)));
    }
}

void tn_schedule_done(struct tn_schedule *schedule, struct tn_round *round, double seconds,
                      bool anything_ran)
{
    struct tn_track *track = round->track;
    track->spent += schedule->timed ? seconds : (double)round->count;
    track->rounds++;
    if (!anything_ran && (!track->varies || track->rounds >= 8))
        track->weight = 0;
    if (schedule->timed)
        resize(track, &round->plan, seconds);
    for (size_t i = 0; i < round->count; i++)
        tn_inputs_release(&round->cases[i]);
    free(round->cases);
    *round = (struct tn_round){0};
}
