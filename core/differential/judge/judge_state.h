/* The state of judging one group, and the way that its parts call the libraries.
 *
 * A *point* is the inputs of one case; for an elementwise operation, one element of each argument.
 * A *result* is all that a call gave for a point, as one flat array: {0} when it gave nothing. */
#ifndef TN_DIFFERENTIAL_JUDGE_JUDGE_STATE_H
#define TN_DIFFERENTIAL_JUDGE_JUDGE_STATE_H

#include "base/map.h"
#include "base/rng.h"
#include "differential/group.h"
#include "differential/runner.h"
#include "oracle/verdict.h"

/* A call that crashed or hung. It owns its inputs and its message. */
struct tn_casualty {
    struct tn_api_call call;
    struct tn_inputs inputs;
    enum tn_answer_kind kind;
    char *message;
};

struct tn_judge_state {
    struct tn_runner *runner;
    struct tn_referee *referee;
    struct tn_host *host;
    struct tn_set used_forms; /* in any group; the judge releases it */

    const struct tn_group *group;
    const struct tn_operation *operation;
    TN_VEC(const struct tn_member *) members; /* those that can be called */
    uint64_t seed;
    double started;
    double seconds; /* 0 for a fixed amount of work */

    TN_VEC(struct tn_casualty) casualties; /* their calls are not made again */
    struct tn_set controls;                /* what standard.c has checked; `fits` runs beside it */
    TN_VEC(int) fits;
    TN_VEC(struct tn_exact *) references; /* answers that standard.c has lent out */
    TN_VEC(struct tn_adapter *) adapters; /* made on the way, and kept for those casualties */
    struct tn_strvec texts;               /* likewise */
    cJSON *findings;                      /* an object, by id */
};

void tn_judge_state_open(struct tn_judge_state *judging, const struct tn_group *group,
                         uint64_t seed);
void tn_judge_state_close(struct tn_judge_state *judging);

/* The operation as forms see it: on whole arrays, and with another call in place of a formula. It
 * borrows all that `operation` has. */
struct tn_operation tn_operation_for_forms(const struct tn_operation *operation);

/* Past its time, the judge leaves out what is optional; when overdue, it begins nothing new. */
bool tn_judge_state_late(const struct tn_judge_state *judging);
bool tn_judge_state_overdue(const struct tn_judge_state *judging);

/* The seconds that steps share out: the judge's, but enough to be of use. 0 when it has no clock.
 */
double tn_judge_state_allowance(const struct tn_judge_state *judging);

/* Whether the call is possible in that dtype, and has not crashed or hung. */
bool tn_judge_state_can_call(const struct tn_judge_state *judging, const struct tn_api_call *call,
                             enum tn_dtype dtype);
/* Keeps the first crash or hang of each API and mode, and ignores other answers. */
void tn_judge_state_note_casualty(struct tn_judge_state *judging, const struct tn_api_call *call,
                                  const struct tn_inputs *inputs, const struct tn_answer *answer);

/* Makes every call on every point; results[point * call_count + call] are the caller's to release.
 * Elementwise points travel in long arrays of one length, so that a library compiles only once. */
tn_rc tn_judge_state_run(struct tn_judge_state *judging, const struct tn_api_call *calls,
                         size_t call_count, const struct tn_inputs *points, size_t count,
                         struct tn_array *results, struct tn_err *err);
void tn_results_free(struct tn_array *results, size_t count);

/* The result in an answer: all of it when `length` is 0, else that for one element of the
 * `length` in each output. */
struct tn_array tn_result_of(const struct tn_answer *answer, size_t length, size_t element);
/* Elementwise inputs that repeat a point. The caller releases them. */
struct tn_inputs tn_point_repeat(const struct tn_operation *operation,
                                 const struct tn_inputs *point, size_t length);

#endif
