/* Drives a session from its head to the end. */
#include "base/clock.h"
#include "base/output.h"
#include "base/text.h"
#include "flow/report/report.h"
#include "flow/session/regressions.h"
#include "flow/session/snapshot.h"
#include "flow/session/steer.h"
#include "flow/stages/flow.h"
#include "flow/stages/opening.h"
#include "store/sessions.h"
#include "suite/text/unmarked.h"

static tn_rc (*const stages[TN_STAGE_COUNT])(struct tn_flow *, struct tn_err *) = {
    tn_flow_understand, tn_flow_require, tn_flow_plan,   tn_flow_generate,
    tn_flow_execute,    tn_flow_analyze, tn_flow_report,
};

void tn_flow_options_read(struct tn_flow_options *options, const cJSON *args)
{
    options->target = tn_json_str(args, "target", NULL);
    options->session = tn_json_str(args, "session", NULL);
    options->resume = tn_json_bool(args, "resume", false);
    options->extend = tn_json_bool(args, "extend", false);
    options->integration = tn_json_bool(args, "integration", false);
    options->more = tn_json_bool(args, "more", false);
    options->accept_changes = tn_json_bool(args, "accept_changes", false);
    options->out = tn_json_str(args, "out", NULL);
    options->junit = tn_json_str(args, "junit", NULL);
    options->cobertura = tn_json_str(args, "cobertura", NULL);
    options->replay = tn_json_str(args, "replay", NULL);
}

static void record_stage(struct tn_flow *flow, enum tn_stage stage, double seconds)
{
    const cJSON *before = tn_flow_state(flow, "stages");
    cJSON *records = before ? cJSON_Duplicate(before, true) : cJSON_CreateObject();
    seconds += tn_json_double(tn_json_get(before, tn_stage_name(stage)), "seconds", 0);
    cJSON *record = tn_json_set_object(records, tn_stage_name(stage));
    tn_json_set_double(record, "seconds", seconds);
    tn_json_set_str(record, "summary", flow->step.reason);
    tn_json_set_take(tn_change_state(&flow->step), "stages", records);
}

static tn_rc do_stage(struct tn_flow *flow, enum tn_stage stage, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    double began =
        stage == TN_STAGE_UNDERSTAND && session->head == 1 ? 0 : tn_session_seconds(session);
    TN_TRY(stages[stage](flow, err));
    record_stage(flow, stage, tn_session_seconds(session) - began);
    return tn_flow_supervise(flow, stage, err);
}

static tn_rc take_step(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    int64_t head = session->head;
    TN_TRY(tn_flow_notice_source(flow, err));
    TN_TRY(tn_flow_notice_file(flow, err));
    if (session->head != head)
        return TN_OK;
    enum tn_stage stage = tn_state_stage(session->state);
    flow->step =
        (struct tn_change){.stage = TN_MIN(stage, TN_STAGE_REPORT), .author = "supervisor"};
    bool retries = tn_json_first(tn_flow_state(flow, TN_STATE_RETRIES)) != NULL;
    tn_rc rc = retries                         ? tn_flow_retry(flow, err)
               : tn_flow_flag(flow, "recheck") ? tn_flow_recheck(flow, err)
               : stage < TN_STAGE_COUNT        ? do_stage(flow, stage, err)
                                               : tn_flow_deliver(flow, err);
    /* These leave out what differs in a new interpreter, which would have read the new code. */
    if (retries || stage == TN_STAGE_GENERATE || stage == TN_STAGE_REPORT)
        session->disturbed |= tn_flow_source_is_stale(flow);
    tn_flow_announce_log(flow);
    if (rc == TN_OK && !session->disturbed) {
        tn_json_set_str(tn_change_state(&flow->step), "model_off", flow->model_off);
        rc = tn_session_commit(session, &flow->step, err);
        if (rc == TN_OK && stage == TN_STAGE_REPORT)
            rc = tn_flow_store_findings(flow, err);
    }
    tn_change_release(&flow->step);
    return rc;
}

static tn_rc wait_for_developer(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    tn_session_set_turn(session, "developer");
    tn_host_emit_take(&flow->host, "checkpoint", tn_session_checkpoint(session));
    enum tn_checkpoint waiting = tn_session_waiting_at(session);
    int64_t shown = session->head;
    tn_rc rc = TN_OK;
    while (rc == TN_OK && session->head == shown && tn_session_waiting_at(session) == waiting) {
        rc = tn_flow_rerun(flow, err);
        if (rc != TN_OK || session->head != shown || tn_session_waiting_at(session) != waiting)
            break;
        tn_host_emit_take(&flow->host, "idle", NULL);
        flow->worker_is_free = true;
        rc = tn_host_poll(&flow->host, NULL, 0, -1, err);
        flow->worker_is_free = false;
    }
    tn_session_set_turn(session, "tenon");
    return rc;
}

static tn_rc accept_if_asked(struct tn_flow *flow, struct tn_err *err)
{
    if (!flow->options->accept_changes ||
        !tn_regressions_kept(tn_json_get(flow->session->state, "changes")))
        return TN_OK;
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "verdict", "intended");
    tn_rc rc = tn_steer_decide(flow->session, args, NULL, err);
    flow->session->disturbed = false;
    cJSON_Delete(args);
    return rc;
}

static bool has_work(const struct tn_session *session)
{
    return !tn_state_finished(session->state) ||
           tn_json_first(tn_json_get(session->options, "rerun"));
}

static tn_rc drive(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    while (has_work(session)) {
        tn_rc rc = tn_host_checkin(&flow->host, err);
        if (rc == TN_OK)
            rc = tn_flow_rerun(flow, err);
        if (rc == TN_OK && tn_session_waiting_at(session))
            rc = wait_for_developer(flow, err);
        else if (rc == TN_OK && !tn_state_finished(session->state))
            rc = take_step(flow, err);
        if (session->disturbed && !flow->cancelled) {
            session->disturbed = false;
            tn_flow_forget_search(flow);
        } else if (rc != TN_OK) {
            return rc;
        }
        TN_TRY(accept_if_asked(flow, err));
    }
    return TN_OK;
}

static void announce_take(void *context, const char *type, cJSON *fields)
{
    tn_host_emit_take(context, type, fields);
}

static tn_rc run_session(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    const struct tn_flow_options *options = flow->options;
    session->flow = flow;
    session->announce_take = announce_take;
    session->context = &flow->host;
    tn_session_set_turn(session, "tenon");
    tn_session_announce(session);
    tn_rc rc = accept_if_asked(flow, err);
    bool outdated = tn_state_finished(session->state) && tn_session_source_changed(session);
    if (rc == TN_OK && (outdated || has_work(session) || tn_steer_has_edited_files(session)))
        rc = tn_flow_take_up(flow, err);
    if (rc == TN_OK && outdated)
        rc = tn_flow_notice_source(flow, err);
    if (rc == TN_OK && options->publish)
        options->publish(options->context, session);
    if (rc == TN_OK)
        rc = drive(flow, err);
    if (options->publish)
        options->publish(options->context, NULL);

    /* The first failure is the one to report; the head is stored whatever happens here. */
    struct tn_err later;
    session->flow = NULL;
    tn_session_set_turn(session, NULL);
    if (rc != TN_OK)
        tn_store_session_event_add(session->db, session->id, "interrupted", err->text, &later);
    tn_rc saved = tn_session_save(session, rc == TN_OK ? err : &later);
    tn_session_announce(session);
    return rc == TN_OK ? saved : rc;
}

static tn_rc export(struct tn_session *session, const char *format, struct tn_err *err)
{
    const char *path = tn_json_str(session->options, format, NULL);
    char *text = NULL;
    if (!path)
        return TN_OK;
    TN_TRY(tn_report_render(session, format, &text, err));
    tn_rc rc = tn_output_write(path, text, strlen(text), err);
    free(text);
    return rc;
}

static void explain_kept(const cJSON *changes, cJSON *result)
{
    size_t kept = tn_regressions_kept(changes);
    bool all_yours = true;
    TN_JSON_EACH (each, changes)
        all_yours &= !tn_regression_is_kept(each) || tn_json_bool(each, "yours", false);
    tn_json_set_strf(result, "unmet", "%zu test%s kept; mend the code, or %s", kept,
                     kept == 1 ? " now fails, and is" : "s now fail, and are",
                     all_yours ? "edit the test file: tenon does not rewrite what is yours"
                               : "run with --accept-changes if the change is intended");
}

static tn_rc conclude(struct tn_flow *flow, cJSON *result, struct tn_err *err)
{
    struct tn_session *session = flow->session;
    bool failed = tn_equal(tn_json_str(session->state, "status", NULL), "failed");
    double reached = tn_figures_percent(tn_json_get(session->state, "figures"));
    double wanted = tn_config_double(flow->config, "run.fail_under");
    size_t bugs = 0;
    TN_TRY(tn_flow_list_findings(flow, result, &bugs, err));
    const cJSON *changes = tn_json_get(session->state, "changes");
    if (tn_regressions_kept(changes))
        explain_kept(changes, result);
    else if (failed)
        tn_json_set_str(result, "unmet", tn_json_str(session->state, "obstacle", "no test passes"));
    else if (reached < wanted)
        tn_json_set_strf(result, "unmet", "coverage is %.2f%%, under the %g%% asked for", reached,
                         wanted);
    else if (bugs)
        tn_json_set_strf(result, "unmet", "%zu finding%s not in the baseline", bugs,
                         bugs == 1 ? " is" : "s are");
    tn_json_set_int(result, "exit_code",
                    tn_json_get(result, "unmet") ? TN_EXIT_UNMET : TN_EXIT_DONE);
    tn_json_set_strf(result, "report", "%s/%s", session->folder, TN_ARTIFACT_REPORT);
    if ((!failed || tn_json_get(session->state, "offer")) &&
        tn_equal(tn_json_str(session->options, "out", NULL), "-")) {
        struct tn_draft draft;
        tn_rc rc = tn_draft_load(session, &draft, err);
        char *suite = draft.blocks.len ? tn_unmarked_text(&draft.blocks) : NULL;
        tn_json_set_str(result, "suite", suite);
        free(suite);
        tn_draft_release(&draft);
        TN_TRY(rc);
    }
    TN_TRY(export(session, "junit", err));
    return export(session, "cobertura", err);
}

tn_rc tn_flow_run(const struct tn_config *config, struct tn_db *db, struct tn_host *host,
                  const struct tn_flow_options *options, cJSON *result, struct tn_err *err)
{
    struct tn_flow flow = {.options = options, .config = config, .log = -1};
    tn_flow_host_init(&flow, host);
    tn_rc rc = tn_flow_open(&flow, db, err);
    if (rc == TN_OK) {
        rc = run_session(&flow, err);
        tn_session_summary(flow.session, result);
    }
    if (rc == TN_OK)
        rc = conclude(&flow, result, err);
    if (rc != TN_OK)
        tn_json_set_int(result, "exit_code", tn_rc_exit_code(rc));
    if (rc != TN_OK && tn_json_get(result, "session") && !*err->hint &&
        !tn_state_finished(flow.session->state))
        tn_err_hint(err, "nothing is lost: `tenon resume %s` goes on from here", flow.session->id);
    tn_flow_release_tools(&flow);
    tn_baseline_release(&flow.baseline);
    tn_session_free(flow.session);
    if (flow.own_config)
        tn_config_free(flow.own_config);
    return rc;
}
