/* Runs calls in the libraries' workers: one warm, contained process for each library, all side
 * by side. Arrays travel as raw bytes in shared memory. */
#ifndef TN_DIFFERENTIAL_RUNNER_H
#define TN_DIFFERENTIAL_RUNNER_H

#include "base/host.h"
#include "differential/call.h"

/* The arrays of one call, in the order of its operation's arguments. */
struct tn_inputs {
    struct tn_array arrays[TN_MAX_ARGUMENTS];
};

void tn_inputs_copy(struct tn_inputs *to, const struct tn_inputs *from);
void tn_inputs_release(struct tn_inputs *inputs);

enum tn_answer_kind {
    TN_ANSWER_NONE, /* not run: the call is not possible, or too many cases before it died */
    TN_ANSWER_VALUE,
    TN_ANSWER_RAISED, /* or it ran out of memory, or returned something that is no array */
    TN_ANSWER_CRASH,
    TN_ANSWER_HANG,
};

/* What a library made of one case. {0} holds nothing. */
struct tn_answer {
    enum tn_answer_kind kind;
    struct tn_array *outputs; /* tuples and lists of arrays are flattened */
    size_t output_count;
    char *message; /* "ValueError: …" or "killed by SIGSEGV"; NULL for a value */
};

void tn_answer_release(struct tn_answer *answer);

/* One call on many cases. Neighbours with the same shapes and dtypes cost least. */
struct tn_batch {
    struct tn_api_call call;
    const struct tn_inputs *cases;
    size_t count;
    struct tn_answer *answers; /* the caller's `count` empty ones, which it then releases */
    /* Not 0: no case is begun after this many seconds, and the rest are TN_ANSWER_NONE. */
    double patience;
    double seconds; /* set to the time that the library took */
};

struct tn_runner;

/* It borrows both. Workers start when they are first needed. */
struct tn_runner *tn_runner_new(const struct tn_config *config, struct tn_host *host);
void tn_runner_free(struct tn_runner *runner);

/* Starts the library's worker and sets its version. TN_EENV when no interpreter has it. */
tn_rc tn_runner_start(struct tn_runner *runner, struct tn_library *library, struct tn_err *err);
/* The same for several, side by side. failures[i].rc is TN_OK for each that started. The call
 * itself fails only when cancelled. */
tn_rc tn_runner_start_all(struct tn_runner *runner, struct tn_library *const *libraries,
                          size_t count, struct tn_err *failures, struct tn_err *err);
void tn_runner_stop(struct tn_runner *runner, const struct tn_library *library);
/* Has a library's worker handle a request that should simply return. The caller frees *result. */
tn_rc tn_runner_ask(struct tn_runner *runner, const struct tn_library *library,
                    const cJSON *request, cJSON **result, struct tn_err *err);
/* The interpreter of a started library, else NULL. Borrowed. */
const char *tn_runner_python(const struct tn_runner *runner, const struct tn_library *library);

/* Fills every answer. Batches of different libraries run at the same time. A crash or a hang is
 * the answer to its one case; this fails only when cancelled, or when a worker cannot start. */
tn_rc tn_runner_run(struct tn_runner *runner, struct tn_batch *batches, size_t count,
                    struct tn_err *err);
tn_rc tn_runner_call(struct tn_runner *runner, const struct tn_api_call *call,
                     const struct tn_inputs *inputs, struct tn_answer *answer, struct tn_err *err);

#endif
