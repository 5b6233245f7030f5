/* Running a batch on this machine: starting runners, and passing on what they say. */
#include "base/text.h"
#include "engine/batch/batch.h"
#include "engine/client.h"
#include "exec/resources.h"
#include "store/batches.h"

struct slot {
    struct tn_client *client; /* NULL once its runner has finished */
    char *target;             /* in hand, or NULL */
    int64_t position;
    char *session;
};

struct crew {
    struct tn_batch_job *job;
    const cJSON *settings;
    struct slot *slots;
    size_t size;
};

static tn_rc start_runner(struct crew *crew, size_t number, struct tn_err *err)
{
    struct slot *slot = &crew->slots[number];
    TN_TRY(tn_client_start(crew->settings, NULL, &slot->client, err));
    cJSON *args = cJSON_CreateObject();
    tn_json_set_int(args, "batch", crew->job->id);
    tn_json_set_int(args, "runner", (int64_t)number);
    tn_json_set_int(args, "runners", (int64_t)crew->size);
    tn_json_set_bool(args, "stays", number == 0);
    tn_json_set_copy(args, "options", crew->job->options);
    tn_client_send_take(slot->client, "batch.work", args);
    return TN_OK;
}

static void clear_slot(struct slot *slot)
{
    tn_client_free(slot->client);
    free(slot->target);
    free(slot->session);
    *slot = (struct slot){0};
}

static void show_progress(const struct crew *crew)
{
    struct tn_buf running = {0};
    for (size_t i = 0; i < crew->size; i++)
        if (crew->slots[i].target)
            tn_buf_printf(&running, "%s%s", running.len ? ", " : "", crew->slots[i].target);
    tn_host_progress(crew->job->request->host, "targets", (double)crew->job->settled,
                     (double)crew->job->total, running.data);
    tn_buf_release(&running);
}

/* `snapshot` is the session's, or NULL before there is one. */
static void show_running(const struct crew *crew, const struct slot *slot, const cJSON *snapshot)
{
    cJSON *stored = cJSON_CreateObject();
    tn_json_set_int(stored, "position", slot->position);
    tn_json_set_str(stored, "target", slot->target);
    tn_json_set_str(stored, "session", slot->session);
    tn_json_set_copy(stored, "summary", snapshot);
    cJSON *event = cJSON_CreateObject();
    cJSON *row = tn_json_set_object(event, "row");
    tn_batch_row_from_stored(stored, row);
    tn_json_set_str(row, "status", "running");
    tn_json_set_str(row, "stage", tn_json_str(snapshot, "stage", "import"));
    tn_host_emit_take(crew->job->request->host, "batch_target", event);
    cJSON_Delete(stored);
}

static void pass_on(const struct crew *crew, const struct slot *slot, const char *type,
                    const cJSON *event)
{
    static const char *const of_a_session[] = {"session",     "decision", "tests_started",
                                               "test_result", "output",   "model_text",
                                               "case_found"};
    struct tn_host *host = crew->job->request->host;
    if (tn_equal(type, "notice") && tn_equal(tn_json_str(event, "level", NULL), "warning"))
        tn_host_warn(host, "%s%s%s", slot->target ? slot->target : "", slot->target ? ": " : "",
                     tn_json_str(event, "text", ""));
    for (size_t i = 0; slot->session && i < TN_COUNT(of_a_session); i++)
        if (tn_equal(type, of_a_session[i]) && tn_equal(slot->session, crew->job->watched))
            tn_host_emit_take(host, type, cJSON_Duplicate(event, true));
}

static tn_rc take_event(struct crew *crew, struct slot *slot, const cJSON *event,
                        struct tn_err *err)
{
    const char *type = tn_json_str(event, "type", "");
    if (tn_equal(type, "reply")) {
        clear_slot(slot);
        return tn_client_reply_outcome(event, err);
    }
    if (tn_equal(type, "target_begun")) {
        tn_set_string(&slot->target, tn_json_str(event, "target", ""));
        tn_set_string(&slot->session, NULL);
        slot->position = tn_json_int(event, "position", 0);
        show_running(crew, slot, NULL);
        show_progress(crew);
    } else if (tn_equal(type, "session")) {
        tn_set_string(&slot->session, tn_json_str(event, "session", NULL));
        show_running(crew, slot, event);
    } else if (tn_equal(type, "target_settled")) {
        tn_set_string(&slot->target, NULL);
        return tn_batch_announce_settled(crew->job, slot->position, err);
    }
    pass_on(crew, slot, type, event);
    return TN_OK;
}

/* A runner that dies costs the target in hand. One that dies between targets would do so again. */
static tn_rc replace_runner(struct crew *crew, size_t number, struct tn_err *err)
{
    struct tn_batch_job *job = crew->job;
    clear_slot(&crew->slots[number]);
    cJSON *held;
    TN_TRY(tn_store_batch_held_by(job->db, job->id, (int)number, &held, err));
    tn_fail(err, TN_EWORKER, "a process of the batch was killed");
    tn_err_hint(err, "if memory ran out, lower --jobs; `tenon batch --resume` tries again");
    if (!held)
        return TN_EWORKER;
    int64_t position = tn_json_int(held, "position", 0);
    cJSON *summary = cJSON_CreateObject();
    tn_batch_set_error(summary, err);
    tn_rc rc = tn_store_batch_settle(job->db, job->id, position, summary, err);
    cJSON_Delete(summary);
    cJSON_Delete(held);
    TN_TRY(rc);
    TN_TRY(tn_batch_announce_settled(job, position, err));
    return start_runner(crew, number, err);
}

static tn_rc listen_to(struct crew *crew, size_t number, struct tn_err *err)
{
    struct slot *slot = &crew->slots[number];
    while (slot->client) {
        cJSON *event = NULL;
        if (tn_client_next(slot->client, &event, err) != TN_OK)
            return replace_runner(crew, number, err);
        if (!event)
            break;
        tn_rc rc = take_event(crew, slot, event, err);
        cJSON_Delete(event);
        TN_TRY(rc);
    }
    return TN_OK;
}

static tn_rc watch(struct crew *crew, struct pollfd *fds, struct tn_err *err)
{
    for (;;) {
        bool any = false;
        for (size_t i = 0; i < crew->size; i++) {
            TN_TRY(listen_to(crew, i, err));
            const struct tn_client *client = crew->slots[i].client;
            fds[i] = (struct pollfd){client ? tn_client_fd(client) : -1, POLLIN};
            any |= client != NULL;
        }
        if (!any)
            return TN_OK;
        TN_TRY(tn_host_poll(crew->job->request->host, fds, crew->size, -1, err));
    }
}

static size_t crew_size(const struct tn_batch_job *job, size_t asked)
{
    tn_resources_settle(job->config);
    size_t cores = tn_resources()->cores;
    size_t wanted = TN_MIN(asked ? asked : cores, job->total - job->settled);
    if (wanted > cores && tn_config_int(job->config, "sandbox.cores")) {
        tn_host_warn(job->request->host, "running %zu job%s, not %zu: sandbox.cores allows no more",
                     cores, tn_plural(cores), wanted);
        wanted = cores;
    }
    uint64_t each = (uint64_t)tn_config_int(job->config, "batch.memory_mb") << 20;
    uint64_t free_bytes = tn_resources()->total_bytes;
    size_t room = TN_MAX((size_t)(free_bytes / each), (size_t)1);
    if (room < wanted)
        tn_host_warn(
            job->request->host,
            "running %zu job%s, not %zu: there are %ju MB to share, and batch.memory_mb is %ju",
            room, tn_plural(room), wanted, (uintmax_t)(free_bytes >> 20), (uintmax_t)(each >> 20));
    return TN_MIN(wanted, room);
}

tn_rc tn_batch_run_locally(struct tn_batch_job *job, const cJSON *settings, size_t jobs,
                           struct tn_err *err)
{
    struct crew crew = {job, settings, .size = crew_size(job, jobs)};
    crew.slots = tn_alloc(crew.size, sizeof(*crew.slots));
    struct pollfd *fds = tn_alloc(crew.size, sizeof(*fds));
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < crew.size; i++)
        rc = start_runner(&crew, i, err);
    if (rc == TN_OK)
        rc = watch(&crew, fds, err);
    for (size_t i = 0; i < crew.size; i++)
        if (crew.slots[i].client)
            tn_client_send_take(crew.slots[i].client, "cancel", NULL);
    for (size_t i = 0; i < crew.size; i++)
        clear_slot(&crew.slots[i]);
    free(fds);
    free(crew.slots);
    return rc;
}
