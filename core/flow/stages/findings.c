/* A run's suspected bugs among the workspace's findings, and against its baseline. */
#include "base/text.h"
#include "findings/baseline.h"
#include "findings/replay.h"
#include "findings/source.h"
#include "flow/session/bugs.h"
#include "flow/stages/flow.h"

static tn_rc replay(struct tn_flow *flow, const cJSON *finding, struct tn_err *err)
{
    struct tn_sandbox_spec spec;
    cJSON *outcome = cJSON_CreateObject();
    tn_sandbox_spec_copy(&spec, tn_subject_spec(flow->subject));
    tn_rc rc =
        tn_replay_contained(&spec, finding, flow->target->project_root, &flow->host, outcome, err);
    if (rc == TN_OK)
        rc = tn_store_finding_replayed(flow->session->db, tn_json_str(finding, "id", ""),
                                       tn_json_str(outcome, "status", NULL), err);
    tn_sandbox_spec_release(&spec);
    cJSON_Delete(outcome);
    return rc;
}

/* What an earlier run found in this module, and this one did not, may have been mended. */
static tn_rc replay_earlier(struct tn_flow *flow, const struct tn_strvec *found, struct tn_err *err)
{
    const char *module = flow->target->module;
    struct tn_finding_filter filter = {.kind = "law", .text = module, .undismissed = true};
    cJSON *earlier = NULL;
    TN_TRY(tn_finding_source_select(&(struct tn_finding_source){flow->session->db}, &filter,
                                    &earlier, err));
    tn_rc rc = TN_OK;
    for (const cJSON *it = earlier->child; it && rc == TN_OK; it = it->next) {
        const char *own = tn_after_prefix(tn_json_str(it, "api", ""), module);
        if (own && *own == '.' && !tn_strvec_has(found, tn_json_str(it, "id", "")) &&
            !tn_equal(tn_json_str(it, "replay", NULL), "fixed"))
            rc = replay(flow, it, err);
    }
    cJSON_Delete(earlier);
    return rc;
}

tn_rc tn_flow_store_findings(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_strvec ids = {0};
    tn_rc rc = tn_session_store_bugs(flow->session, flow->target, true, &ids, err);
    if (rc == TN_OK)
        rc = replay_earlier(flow, &ids, err);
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
