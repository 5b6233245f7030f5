/* Mining, matching and fuzzing (docs/protocol.md). */
#include "base/text.h"
#include "differential/fuzz/chain_groups.h"
#include "differential/fuzz/cluster.h"
#include "differential/fuzz/versions.h"
#include "differential/match/match.h"
#include "differential/match/mine.h"
#include "differential/match/pair.h"
#include "engine/request.h"
#include "store/groups.h"

typedef tn_rc diff_work(struct tn_diff_context *diff, const struct tn_request *request,
                        cJSON *result, struct tn_err *err);

static tn_rc in_context(struct tn_request *request, diff_work *work, cJSON *result,
                        struct tn_err *err)
{
    struct tn_db *db;
    TN_TRY(tn_request_db(request, &db, err));
    struct tn_diff_context diff;
    tn_rc rc = tn_diff_context_open(&diff, request->config, request->host, db, err);
    if (rc == TN_OK)
        rc = work(&diff, request, result, err);
    tn_diff_context_close(&diff);
    return rc;
}

static tn_rc mine(struct tn_diff_context *diff, const struct tn_request *request, cJSON *result,
                  struct tn_err *err)
{
    const cJSON *args = request->args;
    const char *only = tn_json_str(args, "only", NULL);
    TN_TRY(tn_match_options_check(&(struct tn_match_options){.only = only}, err));
    TN_TRY(tn_diff_context_start(diff, tn_json_str(args, "libs", NULL), err));
    struct tn_apis apis = {0};
    tn_rc rc = tn_mine(diff, &apis, result, err);
    if (rc == TN_OK && only)
        rc = tn_apis_select(&apis, only, tn_json_set_array(result, "apis"), err);
    tn_apis_release(&apis);
    return rc;
}

static tn_rc start_and_match(struct tn_diff_context *diff, const cJSON *args,
                             struct tn_groups *groups, cJSON *summary, struct tn_err *err)
{
    struct tn_match_options options = {tn_json_str(args, "strategy", NULL),
                                       tn_json_str(args, "only", NULL)};
    TN_TRY(tn_match_options_check(&options, err));
    const char *old = tn_json_str(args, "old_python", NULL);
    TN_TRY(old ? tn_versions_start(diff, tn_json_str(args, "library", ""), old, err)
               : tn_diff_context_start(diff, tn_json_str(args, "libs", NULL), err));
    return tn_match(diff, &options, groups, summary, err);
}

static tn_rc match(struct tn_diff_context *diff, const struct tn_request *request, cJSON *result,
                   struct tn_err *err)
{
    const cJSON *args = request->args;
    struct tn_groups groups = {0};
    tn_rc rc = start_and_match(diff, args, &groups, result, err);
    int64_t most = tn_json_int(args, "details", 20);
    cJSON *details = tn_json_set_object(result, "details");
    for (int status = TN_GROUP_DIFF; status < TN_GROUP_STATUS_COUNT; status++) {
        cJSON *list = tn_json_set_array(details, tn_group_status_name(status));
        TN_EACH (struct tn_group *, group, &groups.all) {
            if ((int)(*group)->status != status || cJSON_GetArraySize(list) >= most)
                continue;
            cJSON *entry = tn_json_push_object(list);
            tn_json_set_str(entry, "key", (*group)->key);
            tn_json_set_str(entry, "reason", (*group)->reason);
        }
    }
    tn_groups_release(&groups);
    return rc;
}

static tn_rc fuzz(struct tn_diff_context *diff, const struct tn_request *request, cJSON *result,
                  struct tn_err *err)
{
    const cJSON *args = request->args;
    struct tn_campaign campaign;
    struct tn_groups groups = {0};
    cJSON *matched = cJSON_CreateObject();
    tn_rc rc = tn_campaign_init(&campaign, diff, args, err);
    if (rc == TN_OK)
        rc = start_and_match(diff, args, &groups, matched, err);
    static const char *const kept[] = {"strategy", "libraries", "missing"};
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(kept); i++)
        tn_json_set_copy(result, kept[i], tn_json_get(matched, kept[i]));
    cJSON_Delete(matched);
    if (rc == TN_OK)
        rc = tn_campaign_require_libraries(&campaign, err);
    if (rc == TN_OK && campaign.options.compilers && !campaign.options.compare_only)
        tn_chain_groups_add(diff, &groups, campaign.options.seed);
    if (rc == TN_OK)
        rc = tn_campaign_begin(&campaign, &groups, err);
    if (rc == TN_OK && tn_equal(tn_json_str(args, "on", NULL), "slurm"))
        rc = tn_campaign_run_on_slurm(&campaign, request->settings, err);
    else if (rc == TN_OK)
        rc = tn_campaign_run(&campaign, err);
    if (rc == TN_OK && tn_json_get(args, "old_python"))
        rc = tn_versions_sort_out(&campaign, &groups, result, err);
    rc = tn_campaign_end(&campaign, rc, result, err);
    tn_campaign_release(&campaign);
    tn_groups_release(&groups);
    return rc;
}

static tn_rc pair(struct tn_diff_context *diff, const struct tn_request *request, cJSON *result,
                  struct tn_err *err)
{
    const cJSON *args = request->args;
    struct tn_pair_options options = {
        {tn_json_str(args, "first", ""), tn_json_str(args, "second", "")},
        tn_json_str(args, "operation", NULL),
        tn_json_str(args, "like", NULL)};
    struct tn_campaign campaign;
    struct tn_group *group = NULL;
    tn_rc rc = tn_campaign_init(&campaign, diff, args, err);
    if (rc == TN_OK && (rc = tn_pair(diff, &options, &group, err)) == TN_OK) {
        tn_json_set_take(result, "group", tn_group_to_json(group));
        rc = tn_campaign_begin_alone(&campaign, group, err);
    }
    if (rc == TN_OK)
        rc = tn_campaign_run(&campaign, err);
    if (rc == TN_OK) {
        cJSON *line = NULL;
        rc = tn_store_result_get(diff->db, campaign.id, group->key, &line, err);
        tn_json_set_copy(result, "first_bad", tn_json_get(line, "first_bad"));
        tn_json_set_copy(result, "counts", tn_json_get(line, "counts"));
        cJSON_Delete(line);
    }
    rc = tn_campaign_end(&campaign, rc, result, err);
    tn_campaign_release(&campaign);
    tn_group_free(group);
    return rc;
}

static tn_rc handle_mine(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return in_context(request, mine, result, err);
}

static tn_rc handle_match(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return in_context(request, match, result, err);
}

static tn_rc handle_fuzz(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return in_context(request, fuzz, result, err);
}

static tn_rc handle_pair(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return in_context(request, pair, result, err);
}

static tn_rc handle_task(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    struct tn_diff_context diff;
    tn_rc rc = tn_diff_context_open(&diff, request->config, request->host, NULL, err);
    if (rc == TN_OK)
        rc = tn_cluster_task_run(&diff, tn_json_str(request->args, "file", ""),
                                 tn_json_set_array(result, "results"), err);
    tn_diff_context_close(&diff);
    return rc;
}

static tn_rc handle_groups(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    cJSON *groups = NULL;
    struct tn_db *db;
    if (tn_db_exists(tn_config_workspace(request->config))) {
        TN_TRY(tn_request_db(request, &db, err));
        TN_TRY(tn_store_groups_list(db, tn_json_str(request->args, "key", NULL), &groups, err));
    }
    tn_json_set_take(result, "groups", groups ? groups : cJSON_CreateArray());
    return tn_groups_filter(groups, tn_json_str(request->args, "only", NULL),
                            tn_json_str(request->args, "libs", NULL), err);
}

const struct tn_command tn_diff_commands[] = {
    {"diff.mine", TN_COMMAND_JOB, handle_mine},
    {"diff.match", TN_COMMAND_JOB, handle_match},
    {"diff.fuzz", TN_COMMAND_JOB, handle_fuzz},
    {"diff.pair", TN_COMMAND_JOB, handle_pair},
    {"diff.task", TN_COMMAND_JOB, handle_task},
    {"diff.groups", TN_COMMAND_QUERY, handle_groups},
    {NULL},
};
