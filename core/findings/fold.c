#include "findings/fold.h"

#include "base/map.h"
#include "base/text.h"

/* A page is folded from at least this many of the most serious findings; the rest count as rows. */
enum { LEAST_READ = 3000 };

static bool is_minor(const cJSON *finding)
{
    const char *severity = tn_json_str(finding, "severity", NULL);
    return tn_finding_is_differential(finding) &&
           (tn_equal(severity, "low") || tn_equal(severity, "none"));
}

static char *root_cause(const cJSON *finding)
{
    if (!tn_finding_is_differential(finding))
        return tn_strdup(tn_json_str(finding, "id", ""));
    return tn_format("%s %s %s %s", tn_json_str(finding, "operation", ""),
                     tn_json_str(finding, "mode", ""), tn_json_str(finding, "verdict", ""),
                     tn_json_str(finding, "cause", ""));
}

tn_rc tn_findings_fold(const struct tn_finding_source *source,
                       const struct tn_finding_filter *filter, cJSON *result, struct tn_err *err)
{
    struct tn_finding_filter whole = *filter;
    size_t end = filter->limit ? filter->offset + filter->limit : SIZE_MAX;
    whole.offset = 0;
    whole.limit = filter->limit ? TN_MAX(end, LEAST_READ) : 0;
    cJSON *summaries = NULL;
    int64_t unread = 0, same_cause = 0, minor = 0;
    TN_TRY(tn_finding_source_list(source, &whole, &summaries, &unread, err));
    bool graver = false;
    TN_JSON_EACH (finding, summaries)
        graver |= !is_minor(finding);
    struct tn_map rows = {0};
    TN_JSON_EACH (finding, summaries) {
        char *key = root_cause(finding);
        cJSON *row = tn_map_get(&rows, key);
        if (!row && graver && is_minor(finding)) {
            minor++;
        } else if (row) {
            tn_json_set_int(row, "alike", tn_json_int(row, "alike", 1) + 1);
            same_cause++;
        } else {
            tn_map_put(&rows, key, finding);
        }
        unread--;
        free(key);
    }
    cJSON *page = tn_json_set_array(result, "findings");
    for (size_t i = filter->offset; i < TN_MIN(end, rows.len); i++)
        cJSON_AddItemToArray(page, cJSON_DetachItemViaPointer(summaries, rows.entries[i].value));
    tn_json_set_int(result, "total", (int64_t)rows.len + unread);
    tn_json_set_int(result, "same_cause", same_cause);
    tn_json_set_int(result, "minor", minor);
    tn_map_release(&rows, NULL);
    cJSON_Delete(summaries);
    return TN_OK;
}
