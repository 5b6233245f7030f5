#include "differential/runner.h"

#include "base/text.h"
#include "differential/library_worker.h"

#include <malloc.h>
#include <signal.h>

enum {
    MAX_DEATHS = 3, /* crashes in one batch, after which the rest of it is not run */
    ASK_SECONDS = 300,
    SLOW_MODE_FACTOR = 6, /* on the timeout, for modes that compile or trace */
    COMPILER_FACTOR = 18, /* for a form that starts a C++ compiler */
};

struct tn_runner {
    const struct tn_config *config;
    struct tn_host *host;
    TN_VEC(struct tn_library_worker *) library_workers;
};

void tn_inputs_copy(struct tn_inputs *to, const struct tn_inputs *from)
{
    *to = (struct tn_inputs){0};
    for (size_t i = 0; i < TN_MAX_ARGUMENTS; i++)
        if (from->arrays[i].data)
            tn_array_copy(&to->arrays[i], &from->arrays[i]);
}

void tn_inputs_release(struct tn_inputs *inputs)
{
    for (size_t i = 0; i < TN_MAX_ARGUMENTS; i++)
        if (inputs->arrays[i].data)
            tn_array_release(&inputs->arrays[i]);
}

void tn_answer_release(struct tn_answer *answer)
{
    for (size_t i = 0; i < answer->output_count; i++)
        tn_array_release(&answer->outputs[i]);
    free(answer->outputs);
    free(answer->message);
    *answer = (struct tn_answer){0};
}

/* Each batch frees megabytes that the next one needs, and glibc would fault them in anew. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

struct tn_runner *tn_runner_new(const struct tn_config *config, struct tn_host *host)
{
    struct tn_runner *runner = TN_NEW(struct tn_runner);
    keep_freed_memory();
    runner->config = config;
    runner->host = host;
    return runner;
}

void tn_runner_free(struct tn_runner *runner)
{
    if (!runner)
        return;
    TN_EACH (struct tn_library_worker *, worker, &runner->library_workers)
        tn_library_worker_free(*worker);
    TN_VEC_RELEASE(&runner->library_workers);
    free(runner);
}

static struct tn_library_worker *find_worker(const struct tn_runner *runner,
                                             const struct tn_library *library)
{
    TN_EACH (struct tn_library_worker *, worker, &runner->library_workers)
        if ((*worker)->library == library)
            return *worker;
    return NULL;
}

static tn_rc start_workers(struct tn_runner *runner, const struct tn_library *const *libraries,
                           size_t count, struct tn_err *failures, struct tn_err *err)
{
    struct tn_library_worker **library_workers =
        tn_alloc(count, sizeof(struct tn_library_worker *));
    struct tn_worker **parents = tn_alloc(count, sizeof(struct tn_worker *));
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        failures[i].rc = TN_OK;
        if (find_worker(runner, libraries[i]))
            continue;
        library_workers[i] = TN_NEW(struct tn_library_worker);
        library_workers[i]->library = libraries[i];
        failures[i].rc =
            tn_library_worker_begin(library_workers[i], runner->config, runner->host, &failures[i]);
        parents[i] = failures[i].rc == TN_OK ? library_workers[i]->parent : NULL;
        rc = tn_host_checkin(runner->host, err);
    }
    for (size_t index = 0; rc == TN_OK && index != SIZE_MAX;) {
        struct tn_outcome outcome = {0};
        rc = tn_worker_wait(parents, count, -1, &index, &outcome, err);
        if (rc == TN_OK && index != SIZE_MAX)
            tn_library_worker_finish(library_workers[index], &outcome, &failures[index]);
        tn_outcome_release(&outcome);
    }
    for (size_t i = 0; i < count; i++) {
        if (library_workers[i] && library_workers[i]->version)
            TN_PUSH(&runner->library_workers, library_workers[i]);
        else
            tn_library_worker_free(library_workers[i]);
    }
    free(parents);
    free(library_workers);
    return rc;
}

static tn_rc need_worker(struct tn_runner *runner, const struct tn_library *library,
                         struct tn_library_worker **out, struct tn_err *err)
{
    if (!find_worker(runner, library)) {
        struct tn_err failure = {0};
        TN_TRY(start_workers(runner, &library, 1, &failure, err));
        if (failure.rc != TN_OK) {
            *err = failure;
            return failure.rc;
        }
    }
    *out = find_worker(runner, library);
    return TN_OK;
}

static void identify(struct tn_library *library, const struct tn_library_worker *worker)
{
    tn_set_string(&library->version, worker->version);
    library->source = worker->source;
}

tn_rc tn_runner_start_all(struct tn_runner *runner, struct tn_library *const *libraries,
                          size_t count, struct tn_err *failures, struct tn_err *err)
{
    TN_TRY(
        start_workers(runner, (const struct tn_library *const *)libraries, count, failures, err));
    for (size_t i = 0; i < count; i++)
        if (failures[i].rc == TN_OK)
            identify(libraries[i], find_worker(runner, libraries[i]));
    return TN_OK;
}

tn_rc tn_runner_start(struct tn_runner *runner, struct tn_library *library, struct tn_err *err)
{
    struct tn_library_worker *worker;
    TN_TRY(need_worker(runner, library, &worker, err));
    identify(library, worker);
    return TN_OK;
}

void tn_runner_stop(struct tn_runner *runner, const struct tn_library *library)
{
    for (size_t i = 0; i < runner->library_workers.len; i++) {
        if (runner->library_workers.items[i]->library == library) {
            tn_library_worker_free(runner->library_workers.items[i]);
            TN_REMOVE(&runner->library_workers, i);
        }
    }
}

const char *tn_runner_python(const struct tn_runner *runner, const struct tn_library *library)
{
    const struct tn_library_worker *worker = find_worker(runner, library);
    return worker ? worker->python : NULL;
}

tn_rc tn_runner_ask(struct tn_runner *runner, const struct tn_library *library,
                    const cJSON *request, cJSON **result, struct tn_err *err)
{
    struct tn_library_worker *worker;
    TN_TRY(need_worker(runner, library, &worker, err));
    return tn_worker_ask(worker->fork, request, ASK_SECONDS, result, err);
}

/* One library's way through its batches. */
struct queue {
    struct tn_library_worker *worker;
    struct tn_batch *batch; /* in hand; NULL when all are done */
    size_t next;            /* the first of its cases that has no answer */
    size_t sent;            /* how many the worker has, from there on */
    size_t deaths;
};

static bool is_runnable(const struct tn_batch *batch)
{
    return batch->count > 0 && tn_api_call_possible(&batch->call);
}

static void take_batch(struct queue *queue, struct tn_batch *from, const struct tn_batch *end)
{
    while (from < end &&
           !(is_runnable(from) && from->call.adapter->library == queue->worker->library))
        from++;
    *queue = (struct queue){.worker = queue->worker, .batch = from < end ? from : NULL};
}

static void answer_with(struct tn_answer *answer, enum tn_answer_kind kind, const char *message)
{
    *answer = (struct tn_answer){.kind = kind, .message = tn_strdup(message)};
}

/* A run against the clock waits less, once it knows how long the library takes to load its code.
 * Nothing is called a hang before it has also outlasted the whole timeout. */
static double timeout_for(const struct tn_runner *runner, const struct queue *queue)
{
    const struct tn_batch *batch = queue->batch;
    bool eager = batch->call.mode == TN_MODE_EAGER;
    double usual = tn_config_double(runner->config, "diff.timeout");
    if (batch->call.form)
        return usual * (batch->call.form->compiles ? COMPILER_FACTOR
                        : batch->patience > 0      ? 0.8
                                                   : 2);
    double whole = eager && queue->worker->base_memory > 0 ? usual : SLOW_MODE_FACTOR * usual;
    double first = queue->worker->first_seconds[batch->call.mode];
    if (batch->patience <= 0 || first == 0)
        return whole;
    return TN_MIN(whole, (eager ? 0.4 : 0.8) * usual + 2 * first);
}

/* Sends the cases from queue->next up to the next that has an answer, as far as they fit. */
static tn_rc send_cases(const struct tn_runner *runner, struct queue *queue, struct tn_err *err)
{
    struct tn_batch *batch = queue->batch;
    size_t count = 0;
    while (queue->next + count < batch->count && !batch->answers[queue->next + count].kind)
        count++;
    cJSON *request = cJSON_CreateObject();
    queue->sent = tn_shared_memory_put(queue->worker->exchange, batch->cases + queue->next, count,
                                       batch->call.adapter->operation->argument_count, request);
    struct tn_buf program = {0};
    tn_api_call_put_program(&program, &batch->call);
    tn_json_set_str(request, "op", "differential.calls.run");
    tn_json_set_str(request, "program", program.data);
    if (batch->patience > 0)
        tn_json_set_double(request, "patience", batch->patience - batch->seconds);
    struct tn_call call = {request, timeout_for(runner, queue), .renew = true};
    tn_rc rc = TN_OK;
    if (queue->sent > 0)
        rc = tn_worker_send(queue->worker->fork, &call, err);
    else
        answer_with(&batch->answers[queue->next], TN_ANSWER_RAISED,
                    "the inputs are too large to send");
    tn_buf_release(&program);
    cJSON_Delete(request);
    return rc;
}

/* Gives the worker its next request, unless it has none left. */
static tn_rc advance(const struct tn_runner *runner, struct queue *queue,
                     const struct tn_batch *end, struct tn_err *err)
{
    queue->sent = 0;
    while (queue->batch && queue->sent == 0) {
        struct tn_batch *batch = queue->batch;
        while (queue->next < batch->count && batch->answers[queue->next].kind)
            queue->next++;
        bool late = batch->patience > 0 && batch->seconds >= batch->patience;
        if (queue->next == batch->count || queue->deaths >= MAX_DEATHS || late)
            take_batch(queue, batch + 1, end);
        else
            TN_TRY(send_cases(runner, queue, err));
    }
    return TN_OK;
}

/* The answers before the fatal case died with the worker, so those cases will be sent again. */
static void take_death(struct queue *queue, const struct tn_outcome *outcome)
{
    size_t index = tn_shared_memory_case_in_hand(queue->worker->exchange);
    enum tn_answer_kind kind = TN_ANSWER_RAISED;
    /* A kill from outside is the machine's doing, and an early death is not the API's. */
    bool crashed = outcome->end == TN_END_EXITED ||
                   (outcome->end == TN_END_CRASHED && outcome->signal != SIGKILL);
    if (index >= queue->sent)
        index = 0;
    else if (crashed)
        kind = TN_ANSWER_CRASH;
    else if (outcome->end == TN_END_TIMEOUT)
        kind = TN_ANSWER_HANG;
    answer_with(&queue->batch->answers[queue->next + index], kind, outcome->what);
    queue->deaths += outcome->end == TN_END_TIMEOUT ? MAX_DEATHS : 1;
    queue->worker->base_memory = 0;
}

static void take_outcome(struct queue *queue, const struct tn_outcome *outcome)
{
    struct tn_answer *answers = queue->batch->answers + queue->next;
    queue->batch->seconds += tn_json_double(outcome->result, "seconds", outcome->seconds);
    if (outcome->end == TN_END_RAISED) {
        for (size_t i = 0; i < queue->sent; i++)
            answer_with(&answers[i], TN_ANSWER_RAISED, outcome->what);
    } else if (outcome->end == TN_END_RETURNED) {
        if (tn_shared_memory_take(queue->worker->exchange, outcome->result, answers, queue->sent) ==
            0)
            answer_with(answers, TN_ANSWER_RAISED, "the result is too large to return");
        double *first = &queue->worker->first_seconds[queue->batch->call.mode];
        *first = *first > 0 || queue->batch->call.form ? *first : outcome->seconds;
        tn_library_worker_note_memory(queue->worker,
                                      tn_json_double(outcome->result, "resident", 1));
    } else {
        take_death(queue, outcome);
    }
}

tn_rc tn_runner_run(struct tn_runner *runner, struct tn_batch *batches, size_t count,
                    struct tn_err *err)
{
    for (size_t i = 0; i < count; i++) {
        struct tn_library_worker *worker;
        batches[i].seconds = 0;
        if (is_runnable(&batches[i]))
            TN_TRY(need_worker(runner, batches[i].call.adapter->library, &worker, err));
    }
    size_t library_workers = runner->library_workers.len;
    struct queue *queues = tn_alloc(library_workers, sizeof *queues);
    struct tn_worker **workers = tn_alloc(library_workers, sizeof(struct tn_worker *));
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && count > 0 && i < library_workers; i++) {
        queues[i].worker = runner->library_workers.items[i];
        take_batch(&queues[i], batches, batches + count);
        workers[i] = queues[i].batch ? queues[i].worker->fork : NULL;
        rc = advance(runner, &queues[i], batches + count, err);
    }
    for (size_t index = 0; rc == TN_OK && index != SIZE_MAX;) {
        struct tn_outcome outcome = {0};
        rc = tn_worker_wait(workers, library_workers, -1, &index, &outcome, err);
        if (rc == TN_OK && index != SIZE_MAX) {
            take_outcome(&queues[index], &outcome);
            rc = advance(runner, &queues[index], batches + count, err);
        }
        tn_outcome_release(&outcome);
    }
    for (size_t i = 0; rc != TN_OK && i < library_workers; i++)
        if (workers[i] && tn_worker_busy(workers[i]))
            tn_worker_drop(workers[i]);
    free(workers);
    free(queues);
    return rc;
}

tn_rc tn_runner_call(struct tn_runner *runner, const struct tn_api_call *call,
                     const struct tn_inputs *inputs, struct tn_answer *answer, struct tn_err *err)
{
    *answer = (struct tn_answer){0};
    struct tn_batch batch = {.call = *call, .cases = inputs, .count = 1, .answers = answer};
    return tn_runner_run(runner, &batch, 1, err);
}
