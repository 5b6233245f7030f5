/* Running a batch on Slurm. Each task is `tenon batch` on a few targets, and prints their rows. */
#include "base/fs.h"
#include "base/text.h"
#include "engine/batch/batch.h"
#include "exec/slurm/slurm.h"
#include "llm/endpoint.h"
#include "store/batches.h"

enum { MAX_RESULT_BYTES = 16 << 20 };

struct cluster {
    struct tn_batch_job *job;
    TN_VEC(const cJSON *) targets; /* stored rows */
    size_t per_task;
};

static tn_rc settle_from(struct cluster *cluster, const cJSON *target, const cJSON *row,
                         const struct tn_slurm_result *result, struct tn_err *err)
{
    if (!tn_equal(tn_json_str(target, "state", NULL), "waiting"))
        return TN_OK; /* merged before this tenon attached */
    struct tn_batch_job *job = cluster->job;
    bool is_settled = cJSON_IsNumber(tn_json_get(row, "exit_code"));
    cJSON *summary = is_settled ? cJSON_Duplicate(row, true) : cJSON_CreateObject();
    if (!is_settled) {
        struct tn_err why;
        tn_fail(&why, TN_EENV, "its Slurm task gave no result; see %s", result->log);
        tn_err_hint(&why, "the nodes must reach tenon, the project and the workspace by the same "
                          "paths; a time or memory limit goes in slurm.options");
        tn_batch_set_error(summary, &why);
    }
    int64_t position = tn_json_int(target, "position", 0);
    tn_rc rc = tn_store_batch_settle(job->db, job->id, position, summary, err);
    cJSON_Delete(summary);
    return rc == TN_OK ? tn_batch_announce_settled(job, position, err) : rc;
}

static tn_rc merge(void *context, const struct tn_slurm_result *result, struct tn_err *err)
{
    struct cluster *cluster = context;
    struct tn_buf text = {0};
    cJSON *printed = NULL;
    struct tn_err ignored;
    if (result->path && tn_fs_read(result->path, MAX_RESULT_BYTES, &text, &ignored) == TN_OK)
        tn_json_parse(tn_buf_str(&text), text.len, &printed, &ignored);
    size_t first = result->task * cluster->per_task;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < cluster->per_task && first + i < cluster->targets.len;
         i++)
        rc = settle_from(cluster, cluster->targets.items[first + i],
                         cJSON_GetArrayItem(tn_json_get(printed, "targets"), (int)i), result, err);
    cJSON_Delete(printed);
    tn_buf_release(&text);
    return rc;
}

static void write_task(const struct cluster *cluster, size_t first, const cJSON *settings,
                       struct tn_strvec *arguments)
{
    cJSON *plan = cJSON_Duplicate(cluster->job->options, true);
    cJSON_DeleteItemFromObjectCaseSensitive(plan, "settings");
    cJSON_DeleteItemFromObjectCaseSensitive(plan, "workspace");
    cJSON *targets = tn_json_set_array(plan, "targets");
    cJSON *test_files = tn_json_set_array(plan, "test_files");
    for (size_t i = first; i < first + cluster->per_task && i < cluster->targets.len; i++) {
        tn_json_push_str(targets, tn_json_str(cluster->targets.items[i], "target", ""));
        tn_json_push_str(test_files, tn_json_str(cluster->targets.items[i], "test_file", ""));
    }
    tn_strvec_push(arguments, "batch-task");
    tn_strvec_push_take(arguments, tn_json_text(plan));
    tn_slurm_push_settings(settings, arguments);
    cJSON_Delete(plan);
}

/* A job could read the key from the user's settings file, so it is not left to choose. */
static tn_rc keep_model_home(const struct tn_batch_job *job, cJSON *settings, struct tn_err *err)
{
    const char *generator = tn_config_str(job->config, "run.generator");
    if (tn_config_bool(job->config, "slurm.use_model") || tn_equal(generator, "search"))
        return TN_OK;
    if (!tn_equal(generator, "auto")) {
        tn_fail(err, TN_EINPUT, "the generator '%s' would send your key to the cluster", generator);
        return tn_err_hint(err, "allow that with --set slurm.use_model=true");
    }
    if (tn_endpoint_configured(job->config))
        tn_host_inform(job->request->host, "the jobs use no model, unless slurm.use_model is set");
    tn_json_set_str(settings, "run.generator", "search");
    return TN_OK;
}

tn_rc tn_batch_run_on_slurm(struct tn_batch_job *job, const cJSON *settings, size_t at_once,
                            struct tn_err *err)
{
    struct cluster cluster = {job,
                              .per_task = tn_config_int(job->config, "slurm.targets_per_task")};
    cJSON *flags = cJSON_Duplicate(settings, true);
    cJSON *rows = NULL;
    tn_rc rc = keep_model_home(job, flags, err);
    if (rc == TN_OK)
        rc = tn_store_batch_send_to_cluster(job->db, job->id, &rows, err);
    TN_JSON_EACH (row, rows)
        TN_PUSH(&cluster.targets, row);

    size_t count = (cluster.targets.len + cluster.per_task - 1) / cluster.per_task;
    struct tn_strvec *tasks = tn_alloc(count, sizeof(*tasks));
    for (size_t i = 0; i < count; i++)
        write_task(&cluster, i * cluster.per_task, flags, &tasks[i]);
    struct tn_slurm_array array = {"batch", tasks, count, at_once, merge, &cluster};
    if (rc == TN_OK)
        rc = tn_slurm_run(job->config, &array, job->request->host, err);

    for (size_t i = 0; i < count; i++)
        tn_strvec_release(&tasks[i]);
    free(tasks);
    TN_VEC_RELEASE(&cluster.targets);
    cJSON_Delete(rows);
    cJSON_Delete(flags);
    return rc;
}
