/* Stage 7 and delivery: cuts the suite down to what passes reliably, reports, and saves. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/report/report.h"
#include "flow/session/plan.h"
#include "flow/session/snapshot.h"
#include "flow/stages/flow.h"
#include "suite/run/stability.h"
#include "suite/text/deliver.h"
#include "suite/text/pieces.h"

enum { MAX_PRUNINGS = 12, MAX_STABILITY_CHECKS = 8 };

struct finishing {
    struct tn_flow *flow;
    struct tn_draft work;
    cJSON *plan;
    struct tn_results results;
    struct tn_delivery delivery;
    char *obstacle; /* why nothing can be delivered; or NULL */
};

static tn_rc prepare_delivery(const struct tn_flow *flow, const struct tn_draft *work,
                              struct tn_delivery *out, struct tn_err *err)
{
    char *suite = tn_blocks_text(&work->blocks);
    tn_delivery_release(out);
    *out = (struct tn_delivery){0};
    if (flow->target->to_stdout) {
        out->text = suite;
        return TN_OK;
    }
    struct tn_strvec by_user = {0};
    TN_EACH (const struct tn_block, block, &work->blocks) {
        if (tn_work_is_protected(work, flow->session->state, block->id))
            tn_strvec_push(&by_user, block->id);
    }
    tn_rc rc = tn_delivery_prepare(flow->target, suite, &by_user, out, err);
    tn_strvec_release(&by_user);
    free(suite);
    return rc;
}

static tn_rc run_warm(struct finishing *finishing, struct tn_err *err)
{
    struct tn_flow *flow = finishing->flow;
    struct tn_run_options options = tn_flow_run_options(flow, false);
    char *text = tn_blocks_text(&finishing->work.blocks);
    tn_results_release(&finishing->results);
    finishing->results = (struct tn_results){0};
    tn_rc rc = tn_work_count_tests(&finishing->work)
                   ? tn_suite_run(flow->subject, text, &options, &finishing->results, err)
                   : TN_OK;
    free(text);
    return rc;
}

/* The search gets one try at weakening a test; after that, or without it, the test goes. */
static bool leave_out(struct finishing *finishing, const char *test, const char *block,
                      const char *reason, bool gently)
{
    struct tn_draft *work = &finishing->work;
    char *id = tn_strdup(*test ? tn_work_block_of(work, test) : NULL);
    if (!id && !finishing->delivery.kept.len && tn_block_case_number(block))
        id = tn_strdup(block);
    if (id && (!gently || tn_work_is_protected(work, finishing->flow->session->state, id) ||
               !tn_flow_weaken(finishing->flow, test, NULL)))
        tn_work_set_aside(work, id, test, reason);
    bool found = id != NULL;
    free(id);
    return found;
}

static tn_rc prune_failures(struct finishing *finishing, struct tn_err *err)
{
    for (int pass = 0; pass < MAX_PRUNINGS && !finishing->obstacle; pass++) {
        bool clean = true;
        TN_EACH (const struct tn_test_record, record, &finishing->results.records) {
            if (tn_record_is_good(record))
                continue;
            char *reason = tn_failure_line(record);
            if (!leave_out(finishing, record->name, record->block, reason, pass == 0) &&
                !finishing->obstacle && !*record->name)
                finishing->obstacle = tn_format("the test file does not load: %s", reason);
            free(reason);
            clean = false;
        }
        if (clean)
            break;
        tn_flow_harvest(finishing->flow, &finishing->work, finishing->plan);
        TN_TRY(run_warm(finishing, err));
    }
    return TN_OK;
}

/* Sets *settled once the suite needs no further check, be it good or beyond help. */
static tn_rc check_stability(struct finishing *finishing, bool gently, bool *settled,
                             struct tn_err *err)
{
    struct tn_flow *flow = finishing->flow;
    struct tn_run_options options = tn_flow_run_options(flow, true);
    struct tn_stability stability = {0};
    TN_TRY(tn_flow_guard_tests(flow, &finishing->work, err));
    tn_work_trim_header(&finishing->work, flow->session->state);
    TN_TRY(prepare_delivery(flow, &finishing->work, &finishing->delivery, err));
    tn_host_emit_take(&flow->host, "tests_started", NULL);
    tn_rc rc =
        tn_stability_check(flow->subject, finishing->delivery.text, &options, &stability, err);
    bool pruned = false;
    for (size_t i = 0; rc == TN_OK && i < stability.flaky.len; i++) {
        const struct tn_flaky *flaky = &stability.flaky.items[i];
        pruned |= leave_out(finishing, flaky->name, flaky->block, flaky->reason, gently);
    }
    if (rc == TN_OK && !pruned && stability.flaky.len) {
        const struct tn_flaky *flaky = &stability.flaky.items[0];
        finishing->obstacle = tn_format(
            "%s%s %s", *flaky->name ? flaky->name : "the test file",
            finishing->delivery.kept.len ? ", with the edits kept from the earlier file," : "",
            flaky->reason);
    } else if (rc == TN_OK && !pruned && stability.command_failure) {
        finishing->obstacle = tn_strdup(stability.command_failure);
    }
    tn_results_release(&finishing->results);
    finishing->results = stability.cold;
    stability.cold = (struct tn_results){0};
    tn_stability_release(&stability);
    if (pruned)
        tn_flow_harvest(flow, &finishing->work, finishing->plan);
    *settled = !pruned;
    return rc;
}

static tn_rc make_reliable(struct finishing *finishing, struct tn_err *err)
{
    TN_TRY(prune_failures(finishing, err));
    bool settled = false;
    for (int check = 0; !settled && !finishing->obstacle; check++) {
        if (!tn_work_count_tests(&finishing->work))
            return run_warm(finishing, err);
        if (check == MAX_STABILITY_CHECKS)
            finishing->obstacle = tn_strdup("the suite gives other results on every run");
        else
            TN_TRY(check_stability(finishing, check == 0, &settled, err));
    }
    return TN_OK;
}

/* The search's failures are its own business; a model's or the developer's are theirs to know. */
static bool lost_wanted_tests(const struct tn_draft *work)
{
    TN_JSON_EACH (entry, work->entries) {
        if (tn_json_first(tn_json_get(entry, "set_aside")) &&
            !tn_equal(tn_work_author(work, entry->string), "search"))
            return true;
    }
    return false;
}

static void set_text_hash(cJSON *state, const char *key, const char *text)
{
    char hex[TN_SHA256_HEX];
    tn_sha256_hex(text, strlen(text), hex);
    tn_json_set_str(state, key, hex);
}

static void give_verdict(struct finishing *finishing)
{
    struct tn_flow *flow = finishing->flow;
    const struct tn_results *results = &finishing->results;
    const char *path = finishing->delivery.path;
    cJSON *state = tn_change_state(&flow->step);
    bool empty = !tn_work_count_tests(&finishing->work);
    bool extends = tn_json_bool(flow->session->options, "extend", false) &&
                   tn_figures_percent(tn_flow_state(flow, "figures")) > 0;
    if (!finishing->obstacle && (empty ? !extends : !tn_results_green(results)))
        finishing->obstacle = tn_strdup(tn_flow_number(flow, "callables") > 0
                                            ? "no test that passes was found"
                                            : "the target defines no function or class to test");
    tn_json_set_str(state, "obstacle", finishing->obstacle);
    tn_json_set_str(state, "verdict",
                    finishing->obstacle                   ? "failed"
                    : lost_wanted_tests(&finishing->work) ? "partially_passed"
                                                          : "passed");
    tn_json_set_str(state, "offer", NULL);
    tn_json_set_str(state, "beside", finishing->delivery.beside_reason);
    if (finishing->obstacle || empty) {
        tn_change_explain(&flow->step, "%s",
                          finishing->obstacle ? finishing->obstacle
                                              : "nothing to add to the project's own tests");
        return;
    }
    size_t count = results->records.len;
    tn_json_set_strf(state, "offer", "%s %zu test%s%s%s", path ? "save" : "print", count,
                     tn_plural(count), path ? " to " : "",
                     path ? tn_path_relative(path, flow->target->project_root) : "");
    tn_json_set_str(state, "test_file", path);
    set_text_hash(state, "checked", finishing->delivery.text);
    tn_change_explain(&flow->step, "%zu test%s, %.0f%% covered, %zu suspected bug%s", count,
                      tn_plural(count),
                      tn_percent_shown(tn_figures_percent(tn_flow_state(flow, "figures"))),
                      results->xfailed, tn_plural(results->xfailed));
}

static tn_rc write_report(struct tn_flow *flow, struct tn_err *err)
{
    char *text = NULL, *summary = NULL;
    tn_json_set_str(flow->step.state, "summary", NULL);
    TN_TRY(tn_report_ahead(flow->session, &flow->step, &text, err));
    struct tn_agent_brief brief;
    tn_rc rc = TN_OK;
    if (tn_flow_has_model(flow) && tn_flow_number(flow, "callables") > 0 &&
        (rc = tn_flow_model_begin(flow, NULL, &brief, err)) == TN_OK)
        rc = tn_flow_model_end(flow, tn_agent_summarize(flow->agent, &brief, text, &summary, err),
                               err);
    free(text);
    tn_json_set_str(flow->step.state, "summary", summary);
    tn_json_set_str(flow->step.state, "model_off", flow->model_off);
    free(summary);
    if (rc == TN_OK && (rc = tn_report_ahead(flow->session, &flow->step, &text, err)) == TN_OK)
        tn_change_put_take(&flow->step, TN_ARTIFACT_REPORT, text);
    return rc;
}

static tn_rc finish(struct finishing *finishing, struct tn_err *err)
{
    static const double RECOUNT_SHARE = 0.3;
    struct tn_flow *flow = finishing->flow;
    cJSON *stored = NULL;
    TN_TRY(tn_work_load(flow->session, &finishing->work, err));
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_PLAN, &finishing->plan, err));
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_RESULTS, &stored, err));
    tn_results_read(&finishing->results, tn_subject_map(flow->subject), stored);
    cJSON_Delete(stored);
    tn_work_settle(&finishing->work);
    tn_flow_harvest(flow, &finishing->work, finishing->plan);
    TN_TRY(make_reliable(finishing, err));

    double share = !flow->mutants_tried                       ? 1
                   : tn_work_count_proposed(&finishing->work) ? RECOUNT_SHARE
                                                              : 0;
    if (!finishing->obstacle && finishing->delivery.text)
        TN_TRY(tn_flow_mutate(flow, finishing->delivery.text, &finishing->results, share, err));
    tn_work_settle(&finishing->work);
    tn_work_store(&finishing->work, &flow->step);
    TN_TRY(tn_flow_record_results(flow, &finishing->results, err));
    give_verdict(finishing);
    return write_report(flow, err);
}

tn_rc tn_flow_report(struct tn_flow *flow, struct tn_err *err)
{
    struct finishing finishing = {.flow = flow};
    tn_rc rc = finish(&finishing, err);
    tn_work_release(&finishing.work);
    tn_results_release(&finishing.results);
    tn_delivery_release(&finishing.delivery);
    cJSON_Delete(finishing.plan);
    free(finishing.obstacle);
    return rc;
}

static tn_rc save(struct tn_flow *flow, const struct tn_delivery *delivery, struct tn_err *err)
{
    cJSON *state = tn_change_state(&flow->step);
    set_text_hash(state, "checked", delivery->text);
    if (delivery->kept.len && !tn_equal(delivery->existing, delivery->text) &&
        !cJSON_Compare(tn_json_get(state, "checked"), tn_json_get(flow->session->state, "checked"),
                       true)) {
        flow->step.action = "repeat";
        tn_change_go(&flow->step, TN_STAGE_REPORT, TN_CHECKPOINT_NONE);
        tn_change_explain(&flow->step, "%s was edited meanwhile, so it is checked again",
                          delivery->path);
        return TN_OK;
    }
    TN_TRY(tn_delivery_write(delivery, err));
    if (delivery->beside_reason)
        tn_flow_warn(flow, "%s", delivery->beside_reason);
    if (delivery->kept.len)
        tn_host_inform(&flow->host, "kept your edits to %zu block%s", delivery->kept.len,
                       tn_plural(delivery->kept.len));
    tn_json_set_str(state, "test_file", delivery->path);
    tn_change_explain(&flow->step, "saved %s",
                      tn_path_relative(delivery->path, flow->target->project_root));
    return TN_OK;
}

tn_rc tn_flow_deliver(struct tn_flow *flow, struct tn_err *err)
{
    const cJSON *state = flow->session->state;
    bool offered = tn_json_get(state, "offer") != NULL;
    flow->step.action = "finish";
    tn_change_go(&flow->step, TN_STAGE_COUNT, TN_CHECKPOINT_NONE);
    tn_json_set_str(flow->step.state, "status", tn_json_str(state, "verdict", "failed"));
    tn_change_explain(&flow->step, offered ? "printed the suite" : "no file was written");
    if (!offered || flow->target->to_stdout)
        return TN_OK;
    struct tn_draft work;
    struct tn_delivery delivery = {0};
    tn_rc rc = tn_work_load(flow->session, &work, err);
    if (rc == TN_OK)
        rc = prepare_delivery(flow, &work, &delivery, err);
    if (rc == TN_OK)
        rc = save(flow, &delivery, err);
    tn_delivery_release(&delivery);
    tn_work_release(&work);
    return rc;
}
