#include "differential/fuzz/cluster.h"

#include "base/fs.h"
#include "base/text.h"
#include "exec/slurm/slurm.h"

enum { MAX_FILE_BYTES = 64 << 20 };

/* Task `index` of `count` takes every count-th group, so that slow families are spread out. */
static tn_rc write_task(const struct tn_campaign *campaign, const char *path, size_t index,
                        size_t count, struct tn_err *err)
{
    cJSON *task = cJSON_CreateObject();
    tn_json_set_take(task, "options", tn_fuzz_options_to_json(&campaign->options));
    cJSON *versions = tn_json_set_object(task, "versions"),
          *groups = tn_json_set_array(task, "groups");
    for (size_t i = index; i < campaign->groups.len; i += count) {
        cJSON_AddItemToArray(groups, tn_group_to_json(campaign->groups.items[i]));
        TN_EACH (const struct tn_member, member, &campaign->groups.items[i]->members)
            tn_json_set_str(versions, member->adapter.library->name,
                            member->adapter.library->version);
    }
    char *text = tn_json_text(task);
    tn_rc rc = tn_fs_write_text(path, text, err);
    free(text);
    cJSON_Delete(task);
    return rc;
}

static tn_rc merge_lines(struct tn_campaign *campaign, const char *text, struct tn_err *err)
{
    struct tn_span line;
    while (tn_next_line(&text, &line)) {
        cJSON *result;
        TN_TRY(tn_json_parse(line.data, line.len, &result, err));
        tn_rc rc = tn_campaign_record(campaign, result, err);
        cJSON_Delete(result);
        TN_TRY(rc);
    }
    return TN_OK;
}

static tn_rc merge_task(void *context, const struct tn_slurm_result *task, struct tn_err *err)
{
    struct tn_campaign *campaign = context;
    if (task->code != 0)
        tn_host_warn(campaign->diff->host, "task %zu %s; its log is %s", task->task,
                     task->path ? "failed" : "was lost", task->log);
    if (!task->path)
        return TN_OK;
    struct tn_buf text = {0};
    tn_rc rc = tn_fs_read(task->path, MAX_FILE_BYTES, &text, err);
    if (rc == TN_OK && (rc = merge_lines(campaign, tn_buf_str(&text), err)) != TN_OK)
        tn_err_wrap(err, "cannot merge %s", task->path);
    tn_buf_release(&text);
    return rc;
}

tn_rc tn_campaign_run_on_slurm(struct tn_campaign *campaign, const cJSON *settings,
                               struct tn_err *err)
{
    struct tn_diff_context *diff = campaign->diff;
    if (campaign->done_count == campaign->groups.len)
        return TN_OK;
    size_t each = (size_t)tn_config_int(diff->config, "slurm.groups_per_task");
    size_t count = (campaign->groups.len + each - 1) / each;
    char *folder =
        tn_format("%s/campaigns/%lld", tn_config_workspace(diff->config), (long long)campaign->id);
    struct tn_strvec *tasks = tn_alloc(count, sizeof *tasks);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < count; i++) {
        tn_strvec_push_all(&tasks[i], "diff", "task", NULL);
        tn_strvec_pushf(&tasks[i], "%s/%zu-of-%zu.json", folder, i, count);
        rc = write_task(campaign, tasks[i].items[2], i, count, err);
        tn_slurm_push_settings(settings, &tasks[i]);
    }
    TN_EACH (struct tn_library *, library, &diff->started)
        tn_runner_stop(diff->runner, *library); /* the wait may be long, and on a shared machine */
    struct tn_slurm_array array = {"fuzz", tasks, count, .on_result = merge_task,
                                   .context = campaign};
    if (rc == TN_OK)
        rc = tn_slurm_run(diff->config, &array, diff->host, err);
    if (rc == TN_OK && campaign->done_count < campaign->groups.len) {
        tn_fail(err, TN_EENV, "%zu of %zu groups have no result, because their tasks failed",
                campaign->groups.len - campaign->done_count, campaign->groups.len);
        rc = tn_err_hint(err, "the same command continues, on the cluster or with --on local");
    }
    if (rc == TN_OK)
        rc = tn_fs_remove_tree(folder, err);
    for (size_t i = 0; i < count; i++)
        tn_strvec_release(&tasks[i]);
    free(tasks);
    free(folder);
    return rc;
}

/* With a library missing or of another version, a node's results would not be this campaign's. */
static tn_rc start_same_libraries(struct tn_diff_context *diff, const cJSON *versions,
                                  struct tn_err *err)
{
    struct tn_buf names = {0};
    TN_JSON_EACH (version, versions)
        tn_buf_printf(&names, "%s,", version->string);
    tn_rc rc = tn_diff_context_start(diff, tn_buf_str(&names), err);
    tn_buf_release(&names);
    TN_TRY(rc);
    TN_JSON_EACH (version, versions) {
        const char *here = tn_libraries_find(&diff->libraries, version->string)->version;
        if (!tn_equal(here, version->valuestring))
            return tn_fail(err, TN_EENV,
                           "%s is %s on this node, but was %s where the job was submitted",
                           version->string, here ? here : "missing",
                           tn_json_str(versions, version->string, "unknown"));
    }
    return TN_OK;
}

static tn_rc fuzz_groups(struct tn_diff_context *diff, const cJSON *task, cJSON *results,
                         struct tn_err *err)
{
    struct tn_fuzz_options options;
    TN_TRY(tn_fuzz_options_read(&options, tn_json_get(task, "options"), err));
    TN_TRY(start_same_libraries(diff, tn_json_get(task, "versions"), err));
    struct tn_judge *judge = tn_judge_new(diff->config, diff->runner, diff->host);
    tn_rc rc = TN_OK;
    for (const cJSON *json = tn_json_first(tn_json_get(task, "groups")); rc == TN_OK && json;
         json = json->next) {
        struct tn_group *group = tn_diff_context_read_group(diff, json);
        cJSON *result = NULL;
        if (group)
            rc = tn_fuzz_group(diff, judge, group, &options, &result, err);
        else
            rc = tn_fail(err, TN_EINPUT, "the operation of %s is not known here",
                         tn_json_str(json, "key", "a group"));
        cJSON_AddItemToArray(results, result);
        tn_group_free(group);
    }
    tn_judge_free(judge);
    return rc;
}

tn_rc tn_cluster_task_run(struct tn_diff_context *diff, const char *path, cJSON *results,
                          struct tn_err *err)
{
    struct tn_buf text = {0};
    cJSON *task = NULL;
    tn_rc rc = tn_fs_read(path, MAX_FILE_BYTES, &text, err);
    if (rc == TN_OK)
        rc = tn_json_parse(tn_buf_str(&text), text.len, &task, err);
    if (rc == TN_OK && !cJSON_IsObject(tn_json_get(task, "versions")))
        rc = tn_fail(err, TN_EINPUT, "%s is not the file of a task", path);
    if (rc == TN_OK)
        rc = fuzz_groups(diff, task, results, err);
    cJSON_Delete(task);
    tn_buf_release(&text);
    return rc;
}
