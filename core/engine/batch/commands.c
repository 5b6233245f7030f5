/* Batches (engine/batch/batch.h). */
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/batch/batch.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "exec/sandbox/template.h"
#include "store/batches.h"

#include <math.h>
#include <unistd.h>

static const char *const SETUP_KEYS[] = {"commands.compile", "commands.install"};

/* Whether there is a set-up command, and none that speaks of a target. */
static bool setup_is_common(const struct tn_config *config, const struct tn_template_values *values)
{
    bool any = false;
    for (size_t i = 0; i < TN_COUNT(SETUP_KEYS); i++) {
        const char *template = tn_config_str(config, SETUP_KEYS[i]);
        char *script = NULL;
        struct tn_err ignored;
        if (template && tn_template_command(template, values, &script, &ignored) != TN_OK)
            return false;
        any |= !tn_is_empty(template);
        free(script);
    }
    return any;
}

/* Runs such commands once for the whole batch, and takes them out of its targets' settings. */
static tn_rc set_up(const struct tn_batch_job *job, cJSON *settings, struct tn_err *err)
{
    struct tn_template_values values = {.project_root = tn_config_project_root(job->config)};
    if (!setup_is_common(job->config, &values))
        return TN_OK;
    char *python;
    TN_TRY(tn_env_choose(job->config, NULL, &python, err));
    tn_rc rc =
        tn_template_run_setup(job->config, python, &values, NULL, NULL, job->request->host, err);
    free(python);
    tn_json_set_str(settings, SETUP_KEYS[0], " ");
    tn_json_set_str(settings, SETUP_KEYS[1], " ");
    return rc;
}

/* Compute nodes often have no network. */
static tn_rc fetch_for_nodes(const struct tn_batch_job *job, struct tn_err *err)
{
    struct tn_sandbox_spec spec = {0};
    tn_rc rc = tn_env_choose(job->config, NULL, &spec.python, err) == TN_OK
                   ? tn_lend(&spec, "pytest", job->request->host, err)
                   : TN_OK;
    tn_sandbox_spec_release(&spec);
    return rc;
}

static tn_rc settle_all(struct tn_batch_job *job, struct tn_err *err)
{
    const cJSON *args = job->request->args;
    size_t jobs = (size_t)TN_MAX(tn_json_int(args, "jobs", 0), 0);
    cJSON *settings = cJSON_Duplicate(tn_json_get(job->options, "settings"), true);
    tn_rc rc = set_up(job, settings, err);
    if (rc == TN_OK && tn_equal(tn_json_str(args, "on", NULL), "slurm")) {
        rc = fetch_for_nodes(job, err);
        rc = rc == TN_OK ? tn_batch_run_on_slurm(job, settings, jobs, err) : rc;
    } else if (rc == TN_OK) {
        enum tn_containment level; /* said once, rather than for each target */
        rc = tn_containment_choose(job->config, &level, err);
        if (rc == TN_OK)
            rc = tn_batch_run_locally(job, settings, jobs, err);
    }
    cJSON_Delete(settings);
    return rc;
}

static tn_rc finish(struct tn_batch_job *job, struct tn_err *err)
{
    if (job->settled < job->total)
        TN_TRY(settle_all(job, err));
    return tn_store_batch_finish(job->db, job->id, err);
}

static tn_rc run_open_batch(struct tn_batch_job *job, cJSON *result, struct tn_err *err)
{
    double began = tn_now();
    tn_request_publish(job->request, TN_BATCH_PUBLISHED, job);
    cJSON *event = cJSON_CreateObject();
    tn_json_set_int(event, "batch", job->id);
    tn_host_emit_take(job->request->host, "batch", event);

    tn_rc rc = finish(job, err);
    /* Results that came while nobody was attached may be of sources that have changed since. */
    if (rc == TN_OK && job->resumed &&
        tn_equal(tn_json_str(job->request->args, "on", NULL), "slurm") &&
        (rc = tn_batch_requeue_stale(job, err)) == TN_OK)
        rc = finish(job, err);
    if (rc == TN_ECANCEL && !*err->hint)
        tn_err_hint(err, "nothing is lost: `tenon batch --resume` goes on from here");
    struct tn_err later;
    tn_rc described = tn_batch_describe(job->db, job->id, result, rc == TN_OK ? err : &later);
    tn_json_set_double(result, "seconds", round((tn_now() - began) * 10) / 10);
    return rc == TN_OK ? described : rc;
}

static tn_rc run_batch(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    char *here = tn_path_absolute(".");
    struct tn_batch_job job;
    tn_rc rc = tn_batch_open(&job, request, err);
    if (rc == TN_OK)
        rc = run_open_batch(&job, result, err);
    tn_batch_close(&job);
    if (chdir(here) != 0 && rc == TN_OK)
        rc = tn_fail_errno(err, TN_EIO, "cannot return to %s", here);
    free(here);
    return rc;
}

static tn_rc get_batch(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    const struct tn_batch_job *running = tn_request_active(request, TN_BATCH_PUBLISHED);
    if (running)
        return tn_batch_describe(running->db, running->id, result, err);
    struct tn_db *db = NULL;
    cJSON *batch = NULL;
    if (tn_db_exists(tn_config_workspace(request->config))) {
        TN_TRY(tn_request_db(request, &db, err));
        TN_TRY(tn_store_batch(db, tn_json_int(request->args, "batch", 0), NULL, &batch, err));
    }
    tn_rc rc = batch ? tn_batch_describe(db, tn_json_int(batch, "id", 0), result, err)
                     : tn_fail(err, TN_EINPUT, "this workspace has no such batch");
    cJSON_Delete(batch);
    return rc;
}

static tn_rc watch_session(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)result;
    (void)err;
    struct tn_batch_job *running = tn_request_active(request, TN_BATCH_PUBLISHED);
    if (running)
        tn_set_string(&running->watched, tn_json_str(request->args, "session", NULL));
    return TN_OK;
}

const struct tn_command tn_batch_commands[] = {
    {"batch", TN_COMMAND_JOB, run_batch},
    {"batch.work", TN_COMMAND_JOB, tn_batch_work},
    {"batch.get", TN_COMMAND_QUERY, get_batch},
    {"batch.watch", TN_COMMAND_QUERY, watch_session},
    {NULL},
};
