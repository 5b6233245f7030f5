#include "differential/fuzz/versions.h"

#include "base/text.h"
#include "findings/source.h"
#include "store/groups.h"

#define OLD "-old"

static tn_rc add_old_entry(struct tn_diff_context *diff, const char *name, const char *old,
                           const char *python, struct tn_err *err)
{
    cJSON *entries = cJSON_CreateObject(), *entry = tn_json_set_object(entries, old);
    tn_json_set_str(entry, "like", name);
    tn_json_set_str(entry, "python", python);
    char *text = tn_json_text(entries);
    struct tn_yaml *document;
    tn_rc rc = tn_yaml_parse(old, text, strlen(text), &document, err);
    if (rc == TN_OK)
        rc = tn_libraries_add_take(&diff->libraries, document, err);
    free(text);
    cJSON_Delete(entries);
    return rc;
}

tn_rc tn_versions_start(struct tn_diff_context *diff, const char *name, const char *python,
                        struct tn_err *err)
{
    struct tn_library *library = tn_libraries_find(&diff->libraries, name);
    if (!library)
        return tn_libraries_unknown(&diff->libraries, name, err);
    char *old_name = tn_format("%s" OLD, library->name);
    tn_rc rc = add_old_entry(diff, library->name, old_name, python, err);
    struct tn_library *both[] = {library, tn_libraries_find(&diff->libraries, old_name)};
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(both); i++) {
        tn_host_progress(diff->host, "importing", (double)i, 2, both[i]->name);
        rc = tn_runner_start(diff->runner, both[i], err);
        TN_PUSH(&diff->started, both[i]);
    }
    tn_host_progress(diff->host, "importing", 2, 2, NULL);
    free(old_name);
    return rc;
}

/* "right", "differs", or NULL if the other version gave nothing there. */
static const char *twin_ruling(const cJSON *finding)
{
    TN_JSON_EACH (output, tn_json_get(finding, "outputs")) {
        if (tn_equal(tn_json_str(output, "api", ""), tn_json_str(finding, "api", NULL)) &&
            !tn_equal(tn_json_str(output, "library", ""), tn_json_str(finding, "library", NULL)))
            return tn_json_str(output, "ruling", NULL);
    }
    return NULL;
}

static void sort_finding(const cJSON *finding, cJSON *summary)
{
    static const char *const kept[] = {"id",    "api",   "mode", "verdict",  "cause", "severity",
                                       "dtype", "input", "got",  "expected", "repro"};
    bool old = tn_ends_with(tn_json_str(finding, "library", ""), OLD);
    bool bug = tn_finding_is_bug(finding);
    if (!tn_equal(twin_ruling(finding), "right") ||
        !(bug || tn_equal(tn_json_str(finding, "cause", NULL), "unproven")))
        return;
    cJSON *row = tn_json_push_object(tn_json_get(summary, !bug  ? "changed"
                                                          : old ? "mended"
                                                                : "regressions"));
    for (size_t i = 0; i < TN_COUNT(kept); i++)
        tn_json_set_copy(row, kept[i], tn_json_get(finding, kept[i]));
}

static void note_lost(const struct tn_group *group, cJSON *lost)
{
    TN_EACH (const struct tn_member, old, &group->members) {
        if (!old->ran || !tn_ends_with(old->adapter.library->name, OLD))
            continue;
        TN_EACH (const struct tn_member, now, &group->members) {
            if (now->status != TN_GROUP_ERROR || !tn_equal(now->adapter.api, old->adapter.api))
                continue;
            cJSON *row = tn_json_push_object(lost);
            tn_json_set_str(row, "api", now->adapter.api);
            tn_json_set_str(row, "got", now->reason);
        }
    }
}

tn_rc tn_versions_sort_out(const struct tn_campaign *campaign, const struct tn_groups *groups,
                           cJSON *summary, struct tn_err *err)
{
    static const char *const lists[] = {"regressions", "mended", "changed", "lost"};
    for (size_t i = 0; i < TN_COUNT(lists); i++)
        tn_json_set_array(summary, lists[i]);
    TN_EACH (struct tn_group *const, group, &groups->all)
        note_lost(*group, tn_json_get(summary, "lost"));
    struct tn_finding_source source = {campaign->diff->db};
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < campaign->groups.len; i++) {
        cJSON *result = NULL;
        rc = tn_store_result_get(source.db, campaign->id, campaign->groups.items[i]->key, &result,
                                 err);
        for (const cJSON *brief = tn_json_first(tn_json_get(result, "findings"));
             brief && rc == TN_OK; brief = brief->next) {
            cJSON *finding = NULL;
            rc = tn_finding_source_get(&source, tn_json_str(brief, "id", ""), &finding, err);
            if (rc == TN_OK)
                sort_finding(finding, summary);
            cJSON_Delete(finding);
        }
        cJSON_Delete(result);
    }
    return rc;
}
