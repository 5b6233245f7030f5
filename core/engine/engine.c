#include "engine/engine.h"

#include "base/clock.h"
#include "base/map.h"
#include "engine/channel.h"
#include "exec/python/worker.h"
#include "flow/session/bugs.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct job {
    cJSON *message; /* the command that started it; NULL when no job runs */
    bool cancelled;
    bool paused;
    char *published_name;
    void *published;
};

struct tn_engine {
    const struct tn_engine_options *options;
    struct tn_channel channel;
    struct tn_host host; /* its fd is an epoll set of the socket and wake_fd */
    bool watching_output;
    bool broken; /* the front end sent something that is no message */
    int64_t sequence;
    struct tn_map databases; /* by workspace */
    struct tn_worker_pool *pool;
    struct job job;
    cJSON *next_job;
};

static int wake_fd = -1;
static volatile sig_atomic_t signalled;

static void wake(void)
{
    int saved = errno;
    eventfd_write(wake_fd, 1);
    errno = saved;
}

static void on_signal(int number)
{
    signalled = number;
    wake();
}

static bool is_closing(const struct tn_engine *engine)
{
    return signalled || engine->broken || engine->channel.input_ended ||
           engine->channel.output_ended;
}

static void watch_socket(struct tn_engine *engine)
{
    bool unsent = engine->channel.output.len > 0;
    if (unsent != engine->watching_output) {
        struct epoll_event interest = {.events = EPOLLIN | (unsent ? EPOLLOUT : 0)};
        epoll_ctl(engine->host.fd, EPOLL_CTL_MOD, engine->channel.fd, &interest);
        engine->watching_output = unsent;
    }
}

static bool send_take(struct tn_engine *engine, const char *type, cJSON *fields)
{
    tn_json_set_int(fields, "seq", engine->sequence + 1);
    tn_json_set_str(fields, "type", type);
    bool fits = tn_channel_send(&engine->channel, fields);
    engine->sequence += fits;
    cJSON_Delete(fields);
    /* A slow reader costs memory, up to this much, before it holds up the job. */
    if (engine->channel.output.len > TN_MESSAGE_MAX_BYTES) {
        tn_channel_drain(&engine->channel, TN_MESSAGE_MAX_BYTES);
        wake();
    }
    watch_socket(engine);
    return fits;
}

static void emit_take(void *self, const char *type, cJSON *fields)
{
    send_take(self, type, fields ? fields : cJSON_CreateObject());
}

static cJSON *naming(const cJSON *message)
{
    cJSON *fields = cJSON_CreateObject();
    tn_json_set_int(fields, "id", tn_json_int(message, "id", 0));
    tn_json_set_str(fields, "command", tn_json_str(message, "command", ""));
    return fields;
}

static void reply_take(struct tn_engine *engine, const cJSON *message, tn_rc rc, cJSON *result,
                       const struct tn_err *err)
{
    cJSON *reply = naming(message);
    tn_json_set_bool(reply, "ok", rc == TN_OK);
    tn_json_set_take(reply, "result", result ? result : cJSON_CreateObject());
    if (rc != TN_OK) {
        cJSON *error = tn_json_set_object(reply, "error");
        tn_json_set_str(error, "kind", tn_rc_name(rc));
        tn_json_set_str(error, "text", err->text);
        tn_json_set_str(error, "hint", err->hint);
        if (*err->environment)
            tn_json_set_str(error, "environment", err->environment);
    }
    if (!send_take(engine, "reply", reply)) {
        struct tn_err large;
        tn_fail(&large, TN_ELIMIT, "the answer is larger than %d MiB", TN_MESSAGE_MAX_BYTES >> 20);
        tn_err_hint(&large, "ask for less at a time");
        reply_take(engine, message, TN_ELIMIT, NULL, &large);
    }
}

static void announce_job(struct tn_engine *engine, const char *state)
{
    cJSON *fields = naming(engine->job.message);
    tn_json_set_str(fields, "state", state);
    emit_take(engine, "job", fields);
}

/* Settings are read afresh for each command, so that an edit to them needs no restart. */
static void handle(struct tn_engine *engine, const struct tn_command *command, const cJSON *message)
{
    cJSON *no_args = cJSON_CreateObject();
    const cJSON *args = tn_json_get(message, "args");
    if (!cJSON_IsObject(args))
        args = no_args;
    cJSON *settings = cJSON_CreateObject();
    TN_JSON_EACH (flag, engine->options->settings)
        tn_json_set_copy(settings, flag->string, flag);
    TN_JSON_EACH (flag, tn_json_get(args, "settings"))
        if (flag->string)
            tn_json_set_copy(settings, flag->string, flag);

    struct tn_err err = {0};
    struct tn_config *config = NULL;
    cJSON *result = cJSON_CreateObject();
    const char *near = tn_json_str(args, "near", engine->options->near);
    tn_rc rc = tn_config_load(settings, near, &config, &err);
    if (rc == TN_OK) {
        struct tn_host *host = command->kind == TN_COMMAND_JOB ? &engine->host : NULL;
        struct tn_request request = {engine, host, args, settings, config};
        rc = command->handle(&request, result, &err);
    }
    reply_take(engine, message, rc, result, &err);
    tn_config_free(config);
    cJSON_Delete(settings);
    cJSON_Delete(no_args);
}

/* Returns false if the command is not one of the engine's own. */
static bool steer_job(struct tn_engine *engine, const char *name)
{
    struct job *job = &engine->job;
    if (tn_equal(name, "cancel")) {
        job->cancelled = job->message != NULL;
    } else if (tn_equal(name, "pause") || tn_equal(name, "continue")) {
        job->paused = job->message && tn_equal(name, "pause");
    } else {
        return false;
    }
    return true;
}

static void dispatch_take(struct tn_engine *engine, cJSON *message)
{
    const char *name = tn_json_str(message, "command", "");
    const struct tn_command *command = engine->options->find_command(name);
    bool busy = engine->next_job || (engine->job.message && !engine->job.cancelled);
    struct tn_err err;
    if (steer_job(engine, name)) {
        reply_take(engine, message, TN_OK, NULL, NULL);
    } else if (!command) {
        tn_fail(&err, TN_EINPUT, "the engine has no command '%s'", name);
        reply_take(engine, message, err.rc, NULL, &err);
    } else if (command->kind == TN_COMMAND_QUERY) {
        handle(engine, command, message);
    } else if (busy) {
        tn_fail(&err, TN_EINPUT, "another job is running");
        tn_err_hint(&err, "wait for it, or cancel it");
        reply_take(engine, message, err.rc, NULL, &err);
    } else {
        engine->next_job = message;
        return;
    }
    cJSON_Delete(message);
}

/* Handles what has arrived. It stops at a job that can start: what follows is meant for that job.
 * Returns whether there was a command. */
static bool take_commands(struct tn_engine *engine)
{
    struct epoll_event ready;
    bool any = false;
    if (epoll_wait(engine->host.fd, &ready, 1, 0) <= 0)
        return false;
    eventfd_t count;
    eventfd_read(wake_fd, &count);
    tn_channel_flush(&engine->channel);
    watch_socket(engine);
    while (!engine->broken && (engine->job.message || !engine->next_job)) {
        cJSON *message = NULL;
        struct tn_err err;
        engine->broken = tn_channel_next(&engine->channel, &message, &err) != TN_OK;
        if (!message)
            break;
        dispatch_take(engine, message);
        any = true;
    }
    return any;
}

static void wait_for_commands(struct tn_engine *engine)
{
    struct pollfd attention = {.fd = engine->host.fd, .events = POLLIN};
    poll(&attention, 1, -1);
}

static bool should_stop(const struct tn_engine *engine)
{
    return engine->job.cancelled || is_closing(engine);
}

/* Answers queries for as long as the job is paused. That time is not the job's. */
static void hold_job(struct tn_engine *engine)
{
    double start = tn_now();
    for (bool say_idle = true; engine->job.paused && !should_stop(engine);) {
        if (say_idle)
            emit_take(engine, "idle", NULL);
        wait_for_commands(engine);
        say_idle = take_commands(engine);
    }
    engine->host.paused_seconds += tn_now() - start;
}

static tn_rc attend(void *self, struct tn_err *err)
{
    struct tn_engine *engine = self;
    take_commands(engine);
    if (engine->job.paused && !should_stop(engine)) {
        announce_job(engine, "paused");
        hold_job(engine);
        announce_job(engine, "running");
    }
    if (!should_stop(engine))
        return TN_OK;
    wake(); /* so that later waits end at once too */
    return tn_fail(err, TN_ECANCEL, "interrupted");
}

static void run_next_job(struct tn_engine *engine)
{
    cJSON *message = engine->next_job;
    engine->next_job = NULL;
    engine->job = (struct job){.message = message};
    wake(); /* commands may have been read along with this one */
    announce_job(engine, "running");
    handle(engine, engine->options->find_command(tn_json_str(message, "command", "")), message);
    free(engine->job.published_name);
    engine->job = (struct job){0};
    cJSON_Delete(message);
}

static bool start_watching(struct tn_engine *engine)
{
    struct epoll_event interest = {.events = EPOLLIN};
    wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    engine->host.fd = epoll_create1(EPOLL_CLOEXEC);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    return epoll_ctl(engine->host.fd, EPOLL_CTL_ADD, wake_fd, &interest) == 0 &&
           epoll_ctl(engine->host.fd, EPOLL_CTL_ADD, engine->channel.fd, &interest) == 0;
}

static void close_database(void *db)
{
    tn_db_close(db);
}

void tn_engine_serve(int fd, const struct tn_engine_options *options)
{
    struct tn_engine engine = {.options = options};
    engine.host = (struct tn_host){.self = &engine, .attend = attend, .emit_take = emit_take};
    tn_channel_init(&engine.channel, fd);
    engine.broken = !start_watching(&engine);

    cJSON *hello = cJSON_CreateObject();
    tn_json_set_int(hello, "version", TN_PROTOCOL_VERSION);
    emit_take(&engine, "hello", hello);
    for (bool say_idle = true; !is_closing(&engine);) {
        say_idle |= take_commands(&engine);
        if (engine.next_job) {
            run_next_job(&engine);
        } else if (say_idle) {
            emit_take(&engine, "idle", NULL);
            say_idle = false;
        } else if (!is_closing(&engine)) {
            wait_for_commands(&engine);
        }
    }
    cJSON_Delete(engine.next_job);
    tn_worker_pool_free(engine.pool);
    tn_map_release(&engine.databases, close_database);
    tn_channel_release(&engine.channel);
    close(engine.host.fd);
    close(wake_fd);
}

tn_rc tn_request_db(struct tn_request *request, struct tn_db **out, struct tn_err *err)
{
    const char *workspace = tn_config_workspace(request->config);
    struct tn_db *db = tn_map_get(&request->engine->databases, workspace);
    if (!db) {
        TN_TRY(tn_db_open(workspace, &db, err));
        tn_map_put(&request->engine->databases, workspace, db);
        TN_TRY(tn_sessions_adopt_bugs(db, request->config, err));
    }
    *out = db;
    return TN_OK;
}

struct tn_worker_pool *tn_request_pool(struct tn_request *request)
{
    if (!request->engine->pool)
        request->engine->pool = tn_worker_pool_new();
    return request->engine->pool;
}

void tn_request_publish(struct tn_request *request, const char *name, void *state)
{
    tn_set_string(&request->engine->job.published_name, name);
    request->engine->job.published = state;
}

void *tn_request_active(const struct tn_request *request, const char *name)
{
    const struct job *job = &request->engine->job;
    return tn_equal(job->published_name, name) ? job->published : NULL;
}

void tn_request_emit_take(struct tn_request *request, const char *type, cJSON *fields)
{
    emit_take(request->engine, type, fields);
}
