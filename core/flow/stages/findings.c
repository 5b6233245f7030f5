/* A run's suspected bugs among the workspace's findings, and against its baseline. */
#include "base/text.h"
#include "findings/baseline.h"
#include "findings/replay.h"
#include "findings/source.h"
#include "flow/session/bugs.h"
#include "flow/stages/flow.h"

tn_rc tn_flow_store_findings(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_strvec ids = {0};
    tn_rc rc = tn_session_store_bugs(flow->session, flow->target, true, &ids, err);
    if (rc == TN_OK)
        rc = tn_replay_earlier(flow->session->db, flow->target, tn_subject_spec(flow->subject),
                               &ids, &flow->host, err);
    tn_strvec_release(&ids);
    return rc;
}

tn_rc tn_flow_load_baseline(struct tn_flow *flow, struct tn_err *err)
{
    const char *path = tn_config_str(flow->config, "run.baseline");
    return path ? tn_baseline_load(&flow->baseline, path, err) : TN_OK;
}

tn_rc tn_flow_list_findings(struct tn_flow *flow, cJSON *result, size_t *unaccepted,
                            struct tn_err *err)
{
    static const char *const keys[] = {"id",      "kind",        "api",   "law",
                                       "verdict", "promised_by", "claim", "input",
                                       "got",     "expected",    "repro", "mark"};
    bool has_baseline = tn_config_str(flow->config, "run.baseline") != NULL;
    cJSON *findings = tn_json_set_array(result, "findings");
    struct tn_strvec ids = {0};
    tn_rc rc = tn_session_store_bugs(flow->session, flow->target, false, &ids, err);
    for (size_t i = 0; i < ids.len && rc == TN_OK; i++) {
        cJSON *whole = NULL;
        rc = tn_finding_source_get(&(struct tn_finding_source){flow->session->db}, ids.items[i],
                                   &whole, err);
        cJSON *finding = tn_json_push_object(findings);
        for (size_t k = 0; k < TN_COUNT(keys); k++)
            tn_json_set_copy(finding, keys[k], tn_json_get(whole, keys[k]));
        bool accepted = tn_baseline_accepts(&flow->baseline, whole) ||
                        tn_equal(tn_json_str(whole, "mark", NULL), "dismissed");
        tn_json_set_bool(finding, "accepted", accepted);
        *unaccepted += has_baseline && !accepted && tn_finding_is_bug(whole);
        cJSON_Delete(whole);
    }
    tn_strvec_release(&ids);
    return rc;
}
