#include "differential/fuzz/campaign.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/output.h"
#include "base/text.h"
#include "findings/source.h"
#include "store/groups.h"

#include <inttypes.h>

static tn_rc check_jsonl(const char *path, struct tn_err *err)
{
    if (tn_equal(path, "-"))
        return tn_fail(err, TN_EINPUT, "--jsonl needs a file; --json prints the summary");
    return path && !tn_fs_exists(path) ? tn_output_write(path, "", 0, err)
                                       : tn_output_check(path, err);
}

tn_rc tn_campaign_init(struct tn_campaign *campaign, struct tn_diff_context *diff,
                       const cJSON *args, struct tn_err *err)
{
    *campaign = (struct tn_campaign){diff, args};
    TN_TRY(tn_fuzz_options_read(&campaign->options, args, err));
    int64_t index = tn_json_int(args, "shard_index", 0),
            count = tn_json_int(args, "shard_count", 1);
    if (count < 1 || index < 0 || index >= count) {
        tn_fail(err, TN_EINPUT, "there is no shard %" PRId64 " among %" PRId64, index, count);
        return tn_err_hint(err, "--shard-index counts from 0 and must be below --shard-count");
    }
    if (tn_json_int(args, "start_group", 1) < 1)
        return tn_fail(err, TN_EINPUT, "--start-group counts from 1");
    const char *baseline = tn_json_str(args, "baseline", NULL);
    if (baseline && campaign->options.compare_only)
        return tn_fail(err, TN_EINPUT, "--baseline needs findings, and --compare-only makes none");
    if (baseline)
        TN_TRY(tn_baseline_load(&campaign->baseline, baseline, err));
    return check_jsonl(tn_json_str(args, "jsonl", NULL), err);
}

void tn_campaign_release(struct tn_campaign *campaign)
{
    tn_baseline_release(&campaign->baseline);
    TN_VEC_RELEASE(&campaign->groups);
    free(campaign->done);
}

/* A gate that passes without a library that the user named has not looked at it. */
tn_rc tn_campaign_require_libraries(const struct tn_campaign *campaign, struct tn_err *err)
{
    TN_JSON_EACH (missing,
                  tn_json_get(campaign->args, "baseline") ? campaign->diff->missing : NULL) {
        char *key = tn_format("libraries.%s", missing->string);
        bool named =
            tn_json_get(campaign->args, "libs") || tn_config_str(campaign->diff->config, key);
        free(key);
        if (named) {
            tn_fail(err, TN_EENV, "%s cannot be held to the baseline: %s", missing->string,
                    missing->valuestring);
            return tn_err_hint(err, "install it, or leave it out of --libs");
        }
    }
    return TN_OK;
}

static void take_shard(struct tn_campaign *campaign, const struct tn_groups *groups)
{
    const cJSON *args = campaign->args;
    int64_t number = 0, most = tn_json_int(args, "max_groups", 0);
    TN_EACH (struct tn_group *const, group, &groups->all) {
        if (!tn_group_can_be_fuzzed(*group) || ++number < tn_json_int(args, "start_group", 1))
            continue;
        campaign->eligible++;
        if ((number - 1) % tn_json_int(args, "shard_count", 1) ==
                tn_json_int(args, "shard_index", 0) &&
            (most <= 0 || (int64_t)campaign->groups.len < most))
            TN_PUSH(&campaign->groups, *group);
    }
}

static uint64_t mix_json_take(uint64_t digest, cJSON *json)
{
    char *text = tn_json_text(json);
    digest = tn_hash_mix(digest, tn_hash_text(text));
    free(text);
    cJSON_Delete(json);
    return digest;
}

static char *stamp_of(const struct tn_campaign *campaign)
{
    uint64_t digest = mix_json_take(0, tn_fuzz_options_to_json(&campaign->options));
    TN_EACH (struct tn_library *const, library, &campaign->diff->started)
        digest = tn_hash_mix(digest, tn_hash_text((*library)->version) ^ (*library)->source);
    TN_EACH (const struct tn_group *const, group, &campaign->groups)
        digest = mix_json_take(digest, tn_group_to_json(*group));
    return tn_format("%016" PRIx64, digest);
}

tn_rc tn_campaign_begin(struct tn_campaign *campaign, const struct tn_groups *groups,
                        struct tn_err *err)
{
    struct tn_diff_context *diff = campaign->diff;
    take_shard(campaign, groups);
    campaign->done = tn_alloc(campaign->groups.len, sizeof *campaign->done);
    char *stamp = stamp_of(campaign);
    tn_rc rc = tn_store_campaign_open(diff->db, stamp, tn_json_bool(campaign->args, "fresh", false),
                                      &campaign->id, err);
    free(stamp);
    for (size_t i = 0; rc == TN_OK && i < campaign->groups.len; i++) {
        cJSON *result = NULL;
        rc = tn_store_result_get(diff->db, campaign->id, campaign->groups.items[i]->key, &result,
                                 err);
        campaign->done[i] = result != NULL;
        campaign->done_count += campaign->done[i];
        cJSON_Delete(result);
    }
    if (campaign->done_count > 0)
        tn_host_inform(
            diff->host,
            "continuing an interrupted run: %zu of %zu groups are done (--fresh starts again)",
            campaign->done_count, campaign->groups.len);
    if (campaign->groups.len == 0)
        tn_host_warn(diff->host,
                     "no group is left to fuzz; `tenon diff groups` says why one did not run");
    return rc;
}

tn_rc tn_campaign_begin_alone(struct tn_campaign *campaign, const struct tn_group *group,
                              struct tn_err *err)
{
    TN_PUSH(&campaign->groups, group);
    campaign->done = TN_NEW(bool);
    return tn_store_campaign_open(campaign->diff->db, group->key, true, &campaign->id, err);
}

/* The findings have a table of their own; a result keeps what names them. */
static void shorten_findings(cJSON *result)
{
    static const char *const kept[] = {"id",   "library", "api",   "dtype",
                                       "mode", "verdict", "strict"};
    cJSON *briefs = cJSON_CreateArray();
    TN_JSON_EACH (finding, tn_json_get(result, "findings")) {
        cJSON *brief = tn_json_push_object(briefs);
        for (size_t i = 0; i < TN_COUNT(kept); i++)
            tn_json_set_copy(brief, kept[i], tn_json_get(finding, kept[i]));
        tn_json_set_bool(brief, "bug", tn_finding_is_bug(finding));
    }
    tn_json_set_take(result, "findings", briefs);
}

tn_rc tn_campaign_record(struct tn_campaign *campaign, cJSON *result, struct tn_err *err)
{
    struct tn_diff_context *diff = campaign->diff;
    const char *key = tn_json_str(result, "key_text", "");
    size_t index = 0;
    while (index < campaign->groups.len && !tn_equal(campaign->groups.items[index]->key, key))
        index++;
    if (index == campaign->groups.len)
        return tn_fail(err, TN_EIO, "a result is for '%s', which is no group of this run", key);
    if (campaign->done[index])
        return TN_OK;
    /* The result comes last, so that a group whose findings were not all saved is done again. */
    TN_TRY(tn_findings_save(diff->db, tn_json_get(result, "findings"), err));
    shorten_findings(result);
    TN_TRY(tn_store_result_put(diff->db, campaign->id, key, result, err));
    campaign->done[index] = true;
    campaign->done_count++;
    cJSON *event = cJSON_Duplicate(result, true);
    cJSON_DeleteItemFromObjectCaseSensitive(event, "first_bad");
    tn_json_set_int(event, "done", (int64_t)campaign->done_count);
    tn_json_set_int(event, "total", (int64_t)campaign->groups.len);
    tn_host_emit_take(diff->host, "group_fuzzed", event);
    return TN_OK;
}

tn_rc tn_campaign_run(struct tn_campaign *campaign, struct tn_err *err)
{
    struct tn_diff_context *diff = campaign->diff;
    struct tn_judge *judge = tn_judge_new(diff->config, diff->runner, diff->host);
    double total = (double)campaign->groups.len;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < campaign->groups.len; i++) {
        if (campaign->done[i])
            continue;
        const struct tn_group *group = campaign->groups.items[i];
        tn_host_progress(diff->host, "fuzzing", (double)campaign->done_count, total, group->key);
        cJSON *result = NULL;
        rc = tn_fuzz_group(diff, judge, group, &campaign->options, &result, err);
        if (rc == TN_OK)
            rc = tn_campaign_record(campaign, result, err);
        cJSON_Delete(result);
    }
    if (rc == TN_OK)
        tn_host_progress(diff->host, "fuzzing", total, total, NULL);
    tn_judge_free(judge);
    return rc;
}

static void add_to(cJSON *object, const char *key, double amount)
{
    tn_json_set_double(object, key, tn_json_double(object, key, 0) + amount);
}

static const char *const summed[] = {"iterations", "values",  "values_screened",
                                     "calls",      "seconds", "seconds_comparing"};

static void begin_summary(const struct tn_campaign *campaign, cJSON *summary)
{
    tn_json_set_take(summary, "options", tn_fuzz_options_to_json(&campaign->options));
    tn_json_set_int(summary, "groups", (int64_t)campaign->groups.len);
    tn_json_set_int(summary, "groups_done", (int64_t)campaign->done_count);
    for (size_t i = 0; i < TN_COUNT(summed); i++)
        tn_json_set_int(summary, summed[i], 0);
    cJSON *status = tn_json_set_object(summary, "status");
    for (int state = 0; state < TN_GROUP_STATUS_COUNT; state++)
        tn_json_set_int(status, tn_group_status_name(state), 0);
    tn_json_set_object(summary, "verdicts");
    tn_json_set_array(summary, "bad_groups");
    tn_json_set_array(summary, "bugs");
    if (tn_json_get(campaign->args, "baseline"))
        tn_json_set_array(summary, "new_bugs");
}

static void add_to_summary(const struct tn_campaign *campaign, const cJSON *result, cJSON *summary)
{
    for (size_t i = 0; i < TN_COUNT(summed); i++)
        add_to(summary, summed[i], tn_json_double(result, summed[i], 0));
    add_to(tn_json_get(summary, "status"), tn_json_str(result, "final_state", "SKIP"), 1);
    const cJSON *bad = tn_json_get(result, "first_bad");
    if (cJSON_IsObject(bad)) {
        cJSON *entry = tn_json_push_object(tn_json_get(summary, "bad_groups"));
        tn_json_set_copy(entry, "key", tn_json_get(result, "key_text"));
        tn_json_set_copy(entry, "state", tn_json_get(bad, "state"));
        tn_json_set_copy(entry, "seed", tn_json_get(bad, "seed"));
    }
    TN_JSON_EACH (finding, tn_json_get(result, "findings")) {
        add_to(tn_json_get(summary, "verdicts"), tn_json_str(finding, "verdict", "undecided"), 1);
        if (tn_finding_is_bug(finding))
            cJSON_AddItemToArray(tn_json_get(summary, "bugs"), cJSON_Duplicate(finding, true));
        if (tn_json_get(summary, "new_bugs") && tn_baseline_is_new(&campaign->baseline, finding))
            tn_json_push_str(tn_json_get(summary, "new_bugs"), tn_json_str(finding, "id", ""));
    }
}

/* A case that only one library answers is SKIP, and goes to the referee if there is one. */
static bool was_checked(const struct tn_group *group, const cJSON *result)
{
    return tn_json_int(result, "values", 0) > 0 || tn_json_first(tn_json_get(result, "findings")) ||
           (tn_operation_has_referee(group->operation) &&
            tn_json_int(tn_json_get(result, "counts"), "SKIP", 0) > 0);
}

static tn_rc report(const struct tn_campaign *campaign, cJSON *summary, bool *looked,
                    struct tn_err *err)
{
    const char *path = tn_json_str(campaign->args, "jsonl", NULL);
    struct tn_buf lines = {0};
    tn_rc rc = TN_OK;
    begin_summary(campaign, summary);
    for (size_t i = 0; rc == TN_OK && i < campaign->groups.len; i++) {
        cJSON *result = NULL;
        rc = tn_store_result_get(campaign->diff->db, campaign->id, campaign->groups.items[i]->key,
                                 &result, err);
        if (result)
            add_to_summary(campaign, result, summary);
        *looked |= was_checked(campaign->groups.items[i], result);
        if (result && path) {
            tn_json_put(&lines, result);
            tn_buf_putc(&lines, '\n');
        }
        cJSON_Delete(result);
    }
    if (rc == TN_OK && path)
        rc = tn_output_write(path, tn_buf_str(&lines), lines.len, err);
    tn_buf_release(&lines);
    return rc;
}

tn_rc tn_campaign_end(struct tn_campaign *campaign, tn_rc outcome, cJSON *summary,
                      struct tn_err *err)
{
    bool looked = false;
    if (outcome == TN_OK) {
        TN_TRY(report(campaign, summary, &looked, err));
        tn_json_set_int(summary, "exit_code",
                        tn_json_first(tn_json_get(summary, "new_bugs")) ? TN_EXIT_UNMET
                                                                        : TN_EXIT_DONE);
        TN_TRY(tn_store_campaign_finish(campaign->diff->db, campaign->id, err));
        /* One shard of several may be empty. */
        if (!tn_json_get(campaign->args, "baseline") || looked ||
            (campaign->groups.len == 0 && campaign->eligible > 0))
            return TN_OK;
        tn_json_set_int(summary, "exit_code", TN_EXIT_ENVIRONMENT);
        tn_fail(err, TN_EENV, "nothing was compared, so nothing was held to the baseline");
        return tn_err_hint(err, "`tenon diff groups` says why a group did not run");
    }
    struct tn_err lesser;
    if (campaign->id != 0)
        report(campaign, summary, &looked, &lesser);
    if (outcome == TN_ECANCEL)
        tn_err_hint(err, "the same command continues from here");
    return outcome;
}
