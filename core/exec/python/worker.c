/* Requests to workers: sending, following and judging them. */
#include "base/clock.h"
#include "exec/follow.h"
#include "exec/python/worker_state.h"
#include "exec/resources.h"
#include "exec/trace.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The Python side answers this with a traceback, and dies. */
enum { TRACEBACK_SIGNAL = SIGPWR, TRACEBACK_MS = 500, PIPE_READS = 16 };

static const double FIRST_CHECK_SECONDS = 0.1;
static const double NEGLECT_SECONDS = 1;

void tn_outcome_release(struct tn_outcome *outcome)
{
    cJSON_Delete(outcome->result);
    outcome->result = NULL;
    tn_buf_release(&outcome->output);
}

bool tn_worker_is_waiting(const struct tn_worker *worker)
{
    return worker && worker->pending.active && !worker->pending.ended;
}

static bool output_passed_limit(const struct tn_worker *worker)
{
    uint64_t limit = worker->site->spec.limits.output_bytes;
    return limit && worker->pending.output_bytes > limit;
}

static void take_output(void *context, const char *bytes, size_t len)
{
    struct tn_pending *pending = context;
    tn_output_keep_tail(&pending->outcome.output, bytes, len);
    if (pending->call.on_output)
        pending->call.on_output(pending->call.context, bytes, len);
}

/* A len of 0 passes on what the mask still holds. */
static void pass_output(struct tn_worker *worker, const char *bytes, size_t len)
{
    struct tn_pending *pending = &worker->pending;
    tn_mask_stream(&worker->site->mask, &pending->held_output, bytes, len, take_output, pending);
}

/* Reads what is in the output pipe, up to a bound, since a writer may keep pace. */
static void read_output(struct tn_worker *worker)
{
    struct tn_pending *pending = &worker->pending;
    for (int i = 0; i < PIPE_READS && worker->output; i++) {
        char chunk[1 << 16];
        ssize_t got = read(worker->output, chunk, sizeof(chunk));
        if (got == 0)
            tn_close_fd(&worker->output);
        if (got <= 0)
            return;
        if (!pending->active)
            continue;
        pending->output_bytes += (uint64_t)got;
        pass_output(worker, chunk, (size_t)got);
    }
}

static void settle(struct tn_worker *worker, enum tn_end end, const char *format, ...)
    TN_PRINTF(3, 4);
static void settle(struct tn_worker *worker, enum tn_end end, const char *format, ...)
{
    struct tn_outcome *outcome = &worker->pending.outcome;
    worker->pending.ended = true;
    outcome->end = end;
    outcome->seconds = tn_host_now(worker->host) - worker->pending.began;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->what, sizeof(outcome->what), format, arguments);
    va_end(arguments);
}

static void settle_by_limit(struct tn_worker *worker, enum tn_end end, bool of_total)
{
    char what[128];
    tn_limit_describe(&worker->site->spec.limits, end, of_total, what, sizeof(what));
    settle(worker, end, "%s", what);
}

static void settle_by_status(struct tn_worker *worker, int status)
{
    struct tn_outcome *outcome = &worker->pending.outcome;
    if (WIFSIGNALED(status)) {
        outcome->signal = WTERMSIG(status);
        const char *name = sigabbrev_np(outcome->signal);
        settle(worker, TN_END_CRASHED, "crashed with SIG%s", name ? name : "RT");
    } else {
        outcome->status = WEXITSTATUS(status);
        settle(worker, TN_END_EXITED, "exited with status %d", outcome->status);
    }
}

void tn_worker_note_killed(struct tn_worker *worker)
{
    if (tn_worker_is_waiting(worker))
        settle_by_status(worker, SIGKILL);
}

static void end_by_death(struct tn_worker *worker)
{
    read_output(worker);
    int status = tn_worker_stop(worker);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && tn_resources_killed_one())
        settle_by_limit(worker, TN_END_MEMORY, true);
    else
        settle_by_status(worker, status);
}

void tn_worker_end_by_limit(struct tn_worker *worker, enum tn_end end, bool of_total)
{
    if (tn_worker_is_waiting(worker))
        settle_by_limit(worker, end, of_total);
    /* A swarm goes first, or it would starve the parent that has to collect this worker. If it
     * outgrows the killing, the whole sandbox goes, which a namespace does in one step. */
    if (end == TN_END_PROCESSES && !tn_proc_kill_below(worker->proc.pid, NULL, NULL))
        tn_reaper_stop(&worker->site->reaper);
    tn_worker_stop(worker);
    if (end == TN_END_DISK)
        tn_sandbox_folders_sweep(&worker->site->folders, worker->site->root_began,
                                 worker->pending.began_wall);
}

static void end_by_timeout(struct tn_worker *worker)
{
    settle(worker, TN_END_TIMEOUT, "ran past %g s", worker->pending.call.timeout);
    read_output(worker);
    tn_proc_signal(&worker->proc, TRACEBACK_SIGNAL);
    poll(&(struct pollfd){worker->channel, POLLRDHUP}, 1, TRACEBACK_MS);
    read_output(worker);
    tn_worker_stop(worker);
}

static void end_by_protocol(struct tn_worker *worker, const char *cause)
{
    settle(worker, TN_END_PROTOCOL, "broke its channel: %s", cause);
    tn_worker_stop(worker);
}

void tn_worker_set_timeout(struct tn_worker *worker, double seconds)
{
    worker->pending.call.timeout = seconds;
    worker->pending.deadline = seconds > 0 ? tn_host_now(worker->host) + seconds : INFINITY;
}

static void take_message(struct tn_worker *worker, cJSON *message)
{
    struct tn_pending *pending = &worker->pending;
    cJSON *body = cJSON_IsObject(message) ? message->child : NULL;
    const char *kind = body ? body->string : "";
    if (tn_equal(kind, "record")) {
        if (pending->call.renew) {
            tn_worker_set_timeout(worker, pending->call.timeout);
            pending->output_bytes = 0;
        }
        if (pending->call.on_record)
            pending->call.on_record(pending->call.context, body);
    } else if (tn_equal(kind, "returned")) {
        pending->outcome.result = cJSON_DetachItemViaPointer(message, body);
        settle(worker, TN_END_RETURNED, "returned");
    } else if (tn_equal(kind, "raised")) {
        pending->outcome.result = cJSON_DetachItemViaPointer(message, body);
        const char *text = tn_json_str(body, "message", "");
        settle(worker, TN_END_RAISED, "%s%s%s", tn_json_str(body, "type", "?"), *text ? ": " : "",
               text);
    } else {
        end_by_protocol(worker, "an unknown message");
    }
}

/* Output is read after the channel and handed over before its messages, so that what was printed
 * before a record comes before it. */
static void read_channel(struct tn_worker *worker)
{
    bool closed = false;
    tn_lines_read(&worker->lines, worker->channel, &closed);
    read_output(worker);
    while (tn_worker_is_waiting(worker)) {
        struct tn_span line;
        struct tn_err why;
        cJSON *message = NULL;
        if (tn_lines_next(&worker->lines, &line, &why) != TN_OK ||
            (line.data && tn_json_parse(line.data, line.len, &message, &why) != TN_OK))
            end_by_protocol(worker, why.text);
        if (!message)
            break;
        pass_output(worker, "", 0);
        tn_mask_json(&worker->site->mask, message);
        take_message(worker, message);
        cJSON_Delete(message);
    }
    if (closed && tn_worker_is_waiting(worker))
        end_by_death(worker);
}

/* A failure to write means that the process is gone, which reading finds out. */
static void write_request(struct tn_worker *worker, const int *fds)
{
    struct tn_pending *pending = &worker->pending;
    ssize_t sent = tn_send_with_fds(worker->channel, pending->unsent.data + pending->sent,
                                    pending->unsent.len - pending->sent, fds, fds ? 2 : 0);
    if (sent >= 0)
        pending->sent += (size_t)sent;
    else if (errno != EAGAIN && errno != EINTR)
        pending->sent = pending->unsent.len;
}

static void begin(struct tn_worker *worker, const struct tn_call *call, const int *fds)
{
    read_output(worker); /* what came between requests belongs to none */
    struct tn_pending *pending = &worker->pending;
    double now = tn_host_now(worker->host);
    *pending = (struct tn_pending){
        .active = true,
        .for_a_fork = fds || tn_equal(tn_json_str(call->request, "op", NULL), "forks.finish"),
        .call = *call,
        .began = now,
        .last_attended = now,
        .began_wall = tn_wall_time(),
    };
    tn_worker_set_timeout(worker, call->timeout);
    if (worker->next_check == 0)
        worker->next_check = tn_now() + FIRST_CHECK_SECONDS;
    tn_json_put(&pending->unsent, call->request);
    tn_trace_request(worker->host, pending->unsent.data);
    tn_buf_putc(&pending->unsent, '\n');
    write_request(worker, fds);
}

static void clear_pending(struct tn_worker *worker)
{
    tn_outcome_release(&worker->pending.outcome);
    tn_buf_release(&worker->pending.unsent);
    tn_buf_release(&worker->pending.held_output);
    worker->pending = (struct tn_pending){0};
}

void tn_worker_drop(struct tn_worker *worker)
{
    clear_pending(worker);
    tn_worker_stop(worker);
}

static void attend(struct tn_worker *worker, const struct pollfd fds[2])
{
    struct tn_pending *pending = &worker->pending;
    double now = tn_host_now(worker->host);
    /* A process that stood at a full pipe while nobody read is not to blame for that time. */
    if (now - pending->last_attended > NEGLECT_SECONDS && (fds[0].revents || fds[1].revents))
        pending->deadline += now - pending->last_attended;

    if (fds[0].revents & POLLOUT)
        write_request(worker, NULL);
    if (fds[0].revents & ~POLLOUT)
        read_channel(worker);
    else if (fds[1].revents)
        read_output(worker);
    /* A fast writer gets far ahead of the records that renew its limit. */
    if (tn_worker_is_waiting(worker) && output_passed_limit(worker))
        read_channel(worker);
    if (tn_worker_is_waiting(worker) && output_passed_limit(worker))
        tn_worker_end_by_limit(worker, TN_END_OUTPUT, false);
    if (tn_worker_is_waiting(worker) && now > pending->deadline)
        end_by_timeout(worker);
    pending->last_attended = tn_host_now(worker->host);
}

/* Something that it started may hold the channel open after it. */
static bool has_died_unheard(const struct tn_worker *worker)
{
    return !tn_proc_running(&worker->proc) &&
           poll(&(struct pollfd){worker->channel, POLLIN}, 1, 0) == 0;
}

static void patrol(struct tn_worker *const *workers, size_t count)
{
    bool is_due = false;
    for (size_t i = 0; i < count; i++)
        is_due |= tn_worker_is_waiting(workers[i]) && tn_now() >= workers[i]->next_check;
    if (!is_due)
        return;
    for (size_t i = 0; i < count; i++)
        if (tn_worker_is_waiting(workers[i]) && has_died_unheard(workers[i]))
            end_by_death(workers[i]);
    double rest = tn_workers_check_limits();
    double next_check = tn_now() + rest;
    for (size_t i = 0; i < count; i++)
        if (workers[i])
            workers[i]->next_check = next_check;
}

/* Waits once, until `until` at the latest, and deals with what has come. */
static tn_rc serve(struct tn_worker *const *workers, size_t count, struct tn_host *host,
                   double until, struct tn_err *err)
{
    struct pollfd *fds = tn_alloc(2 * count, sizeof(*fds));
    for (size_t i = 0; i < count; i++) {
        const struct tn_worker *worker = workers[i];
        fds[2 * i].fd = fds[2 * i + 1].fd = -1;
        if (!tn_worker_is_waiting(worker))
            continue;
        bool has_unsent = worker->pending.sent < worker->pending.unsent.len;
        fds[2 * i] = (struct pollfd){worker->channel, has_unsent ? POLLIN | POLLOUT : POLLIN};
        fds[2 * i + 1] = (struct pollfd){worker->output ? worker->output : -1, POLLIN};
        until = fmin(until, worker->next_check);
        until = fmin(until, tn_now() + worker->pending.deadline - tn_host_now(host));
    }
    tn_rc rc = tn_host_poll(host, fds, 2 * count, tn_ms_until(until), err);
    for (size_t i = 0; rc == TN_OK && i < count; i++)
        if (tn_worker_is_waiting(workers[i]))
            attend(workers[i], &fds[2 * i]);
    if (rc == TN_OK)
        patrol(workers, count);
    free(fds);
    return rc;
}

tn_rc tn_worker_wait(struct tn_worker *const *workers, size_t count, double seconds, size_t *index,
                     struct tn_outcome *outcome, struct tn_err *err)
{
    *outcome = (struct tn_outcome){0};
    *index = SIZE_MAX;
    double until = seconds < 0 ? INFINITY : tn_now() + seconds;
    for (bool served = false;; served = true) {
        const struct tn_worker *busy = NULL;
        for (size_t i = 0; i < count; i++) {
            struct tn_worker *worker = workers[i];
            if (tn_worker_is_waiting(worker)) {
                busy = worker;
            } else if (tn_worker_busy(worker)) {
                pass_output(worker, "", 0);
                *index = i;
                *outcome = worker->pending.outcome;
                worker->pending.outcome = (struct tn_outcome){0};
                clear_pending(worker);
                return TN_OK;
            }
        }
        if (!busy || (served && tn_now() >= until))
            return TN_OK;
        TN_TRY(serve(workers, count, busy->host, until, err));
    }
}

bool tn_worker_busy(const struct tn_worker *worker)
{
    return worker && worker->pending.active;
}

tn_rc tn_worker_send(struct tn_worker *worker, const struct tn_call *call, struct tn_err *err)
{
    TN_ASSERT(!worker->pending.active);
    TN_TRY(tn_worker_ensure(worker, tn_json_str(call->request, "op", NULL), err));
    begin(worker, call, NULL);
    return TN_OK;
}

static tn_rc finish(struct tn_worker *worker, struct tn_outcome *outcome, struct tn_err *err)
{
    size_t index;
    tn_rc rc = tn_worker_wait(&worker, 1, -1, &index, outcome, err);
    if (rc != TN_OK)
        tn_worker_drop(worker);
    return rc;
}

tn_rc tn_worker_call(struct tn_worker *worker, const struct tn_call *call,
                     struct tn_outcome *outcome, struct tn_err *err)
{
    *outcome = (struct tn_outcome){0};
    TN_TRY(tn_worker_send(worker, call, err));
    return finish(worker, outcome, err);
}

tn_rc tn_worker_call_forked(struct tn_worker *parent, const struct tn_call *call,
                            struct tn_outcome *outcome, struct tn_err *err)
{
    struct tn_worker *fork = tn_worker_fork(parent);
    tn_rc rc = tn_worker_call(fork, call, outcome, err);
    tn_worker_free(fork);
    return rc;
}

tn_rc tn_worker_exchange(struct tn_worker *worker, struct tn_host *host, const cJSON *request,
                         const int *fds, double timeout, cJSON **result, struct tn_err *err)
{
    struct tn_host *own = worker->host;
    worker->host = host;
    begin(worker, &(struct tn_call){request, timeout}, fds);
    struct tn_outcome outcome;
    tn_rc rc = finish(worker, &outcome, err);
    worker->host = own;

    if (rc == TN_OK && outcome.end != TN_END_RETURNED) {
        rc =
            tn_fail(err, outcome.end == TN_END_TIMEOUT ? TN_ETIMEOUT : TN_EWORKER,
                    "the Python worker %s%s (in %s)", outcome.end == TN_END_RAISED ? "raised " : "",
                    outcome.what, tn_json_str(request, "op", "?"));
    } else if (rc == TN_OK && result) {
        *result = outcome.result;
        outcome.result = NULL;
    }
    tn_outcome_release(&outcome);
    return rc;
}

tn_rc tn_worker_ask(struct tn_worker *worker, const cJSON *request, double timeout, cJSON **result,
                    struct tn_err *err)
{
    TN_ASSERT(!worker->pending.active);
    TN_TRY(tn_worker_ensure(worker, tn_json_str(request, "op", NULL), err));
    return tn_worker_exchange(worker, worker->host, request, NULL, timeout, result, err);
}

void tn_worker_remember(struct tn_worker *worker, const cJSON *request, double timeout)
{
    TN_PUSH(&worker->prepared, (struct tn_prepared){cJSON_Duplicate(request, true), timeout});
    TN_EACH (struct tn_worker *, fork, &worker->forks)
        /* It is kept for long, and would miss this request. */
        if ((*fork)->variation && !(*fork)->is_unprepared)
            tn_worker_drop(*fork);
}

tn_rc tn_worker_prepare(struct tn_worker *worker, const cJSON *request, double timeout,
                        cJSON **result, struct tn_err *err)
{
    TN_TRY(tn_worker_ask(worker, request, timeout, result, err));
    tn_worker_remember(worker, request, timeout);
    return TN_OK;
}
