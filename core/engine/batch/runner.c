/* A runner: takes a batch's targets one after another, with one pool of warm workers. */
#include "base/clock.h"
#include "base/path.h"
#include "engine/batch/batch.h"
#include "exec/python/worker.h"
#include "exec/resources.h"
#include "flow/session/session.h"
#include "flow/stages/run.h"
#include "store/batches.h"
#include "store/sessions.h"

#include <unistd.h>

struct runner {
    struct tn_request *request;
    struct tn_db *db;
    struct tn_worker_pool *pool;
    int64_t batch;
    int number;
    int64_t position; /* of the target in hand */
};

/* If this is lost, the target only starts afresh when the batch is resumed. */
static void note_session(void *context, struct tn_session *session)
{
    const struct runner *runner = context;
    struct tn_err ignored;
    if (session)
        tn_store_batch_set_session(runner->db, runner->batch, runner->position, session->id,
                                   &ignored);
}

static void tell(const struct runner *runner, const char *type, const char *target)
{
    cJSON *event = cJSON_CreateObject();
    tn_json_set_int(event, "position", runner->position);
    tn_json_set_str(event, "target", target);
    tn_host_emit_take(runner->request->host, type, event);
}

/* For a batch, --junit and --cobertura name folders. The caller frees; NULL if it was not given. */
static char *report_path(const cJSON *options, const char *format, const char *test_file)
{
    const char *folder = tn_json_str(options, format, NULL);
    if (!folder || !test_file)
        return NULL;
    char *stem = tn_path_stem(test_file);
    char *path = tn_format("%s/%s.%s.xml", folder, stem, format);
    free(stem);
    return path;
}

static tn_rc run_target(struct runner *runner, const cJSON *row, cJSON *summary, struct tn_err *err)
{
    struct tn_request *request = runner->request;
    const cJSON *options = tn_json_get(request->args, "options");
    const char *test_file = tn_json_str(row, "test_file", NULL);
    cJSON *session;
    TN_TRY(tn_store_session(runner->db, tn_json_str(row, "session", ""), &session, err));
    char *junit = report_path(options, "junit", test_file);
    char *cobertura = report_path(options, "cobertura", test_file);
    struct tn_flow_options flow = {
        .target = session ? NULL : tn_json_str(row, "target", ""),
        .session = tn_json_str(session, "id", NULL),
        .extend = tn_json_bool(options, "extend", false),
        .more = tn_json_bool(options, "more", false),
        .accept_changes = tn_json_bool(options, "accept_changes", false),
        .out = test_file,
        .junit = junit,
        .cobertura = cobertura,
        .settings = request->settings,
        .pool = runner->pool,
        .publish = note_session,
        .context = runner,
    };
    *err = (struct tn_err){0};
    tn_rc rc = tn_flow_run(request->config, runner->db, request->host, &flow, summary, err);
    free(cobertura);
    free(junit);
    cJSON_Delete(session);
    return rc;
}

static tn_rc settle_target(struct runner *runner, const cJSON *row, struct tn_err *err)
{
    runner->position = tn_json_int(row, "position", 0);
    tell(runner, "target_begun", tn_json_str(row, "target", ""));
    cJSON *summary = cJSON_CreateObject();
    double begun = tn_wall_time();
    tn_rc rc = run_target(runner, row, summary, err);
    if (rc != TN_OK && rc != TN_ECANCEL) {
        tn_batch_set_error(summary, err);
        tn_json_set_str(summary, "test_file", NULL);
    }
    char *fingerprint = tn_batch_fingerprint(runner->request->config, row, summary, begun);
    tn_json_set_str(summary, "fingerprint", fingerprint);
    free(fingerprint);
    if (rc != TN_ECANCEL)
        rc = tn_store_batch_settle(runner->db, runner->batch, runner->position, summary, err);
    if (rc == TN_OK)
        tell(runner, "target_settled", tn_json_str(row, "target", ""));
    cJSON_Delete(summary);
    return rc;
}

/* All runners but the first give way when memory runs short, and free their warm workers. */
static bool should_retire(const struct runner *runner)
{
    uint64_t needed = (uint64_t)tn_config_int(runner->request->config, "batch.memory_mb") << 20;
    return !tn_json_bool(runner->request->args, "stays", true) &&
           tn_machine_free_memory() < needed / 2;
}

static tn_rc work(struct runner *runner, struct tn_err *err)
{
    for (;;) {
        TN_TRY(tn_host_checkin(runner->request->host, err));
        if (should_retire(runner)) {
            tn_host_warn(runner->request->host,
                         "memory is short, so one job fewer runs from now on");
            return TN_OK;
        }
        cJSON *row;
        TN_TRY(tn_store_batch_claim(runner->db, runner->batch, runner->number, &row, err));
        if (!row)
            return TN_OK;
        tn_rc rc = settle_target(runner, row, err);
        cJSON_Delete(row);
        TN_TRY(rc);
    }
}

tn_rc tn_batch_work(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)result;
    struct runner runner = {
        .request = request,
        .batch = tn_json_int(request->args, "batch", 0),
        .number = (int)tn_json_int(request->args, "runner", 0),
    };
    tn_resources_take_part((size_t)runner.number, (size_t)tn_json_int(request->args, "runners", 0));
    int lock;
    TN_TRY(tn_request_db(request, &runner.db, err));
    TN_TRY(tn_batch_lock(runner.db, runner.batch, TN_LOCK_SHARED, -1, request->host, &lock, err));
    runner.pool = tn_worker_pool_new();
    tn_rc rc = work(&runner, err);
    tn_worker_pool_free(runner.pool);
    close(lock);
    return rc;
}
