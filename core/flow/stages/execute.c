/* Stage 5: runs the suite, tries mutants, and records results.json. */
#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "flow/session/regressions.h"
#include "flow/session/snapshot.h"
#include "flow/session/view.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"

enum { MUTANTS_PER_SECOND = 25, MAX_MESSAGE_BYTES = 300 };

char *tn_failure_line(const struct tn_test_record *record)
{
    if (record->effects.len && tn_test_outcome_is_good(record->outcome))
        return tn_format("it tried to reach outside its folder: %s", record->effects.items[0]);
    const char *message = tn_skip_space(record->message);
    int len = (int)tn_utf8_clip(message, strcspn(message, "\n"), MAX_MESSAGE_BYTES);
    if (!*record->error_type || tn_starts_with(message, record->error_type))
        return len ? tn_strndup(message, (size_t)len)
                   : tn_strdup(tn_test_outcome_name(record->outcome));
    return tn_format("%s%s%.*s", record->error_type, len ? ": " : "", len, message);
}

static void on_start(void *listener, const char *name)
{
    (void)name;
    tn_flow_announce_log(listener);
}

static void on_record(void *listener, const struct tn_test_record *record)
{
    struct tn_flow *flow = listener;
    cJSON *stored = tn_record_json(record, NULL);
    tn_host_emit_take(&flow->host, "test_result", tn_view_test(stored));
    cJSON_Delete(stored);
}

struct tn_run_options tn_flow_run_options(struct tn_flow *flow, bool watched)
{
    struct tn_run_options options = {.timeout = tn_config_double(flow->config, "run.timeout")};
    if (watched) {
        options.listener = flow;
        options.on_start = on_start;
        options.on_record = on_record;
        options.on_output = tn_flow_log;
    }
    return options;
}

/* A mutant whose killer has gone or changed its mind must be tried again. */
static void revive_mutants(struct tn_mutants *mutants, const struct tn_results *results)
{
    TN_EACH (struct tn_mutant, mutant, mutants) {
        const struct tn_test_record *killer =
            mutant->killed_by ? tn_results_find(results, mutant->killed_by) : NULL;
        if (mutant->killed_by && (!killer || killer->outcome != TN_TEST_PASSED)) {
            mutant->state = TN_MUTANT_UNTRIED;
            tn_set_string(&mutant->killed_by, NULL);
        }
    }
}

tn_rc tn_flow_list_mutants(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->mutants.len)
        return TN_OK;
    tn_rc rc = tn_mutants_list(flow->subject, &flow->mutants, err);
    tn_flow_recall_killers(flow);
    return tn_flow_tolerate(flow, "listing mutants", rc, err);
}

static struct tn_mutation_options mutation_budget(const struct tn_flow *flow, double seconds)
{
    if (!tn_config_int(flow->config, "run.max_calls"))
        return (struct tn_mutation_options){.seconds = seconds};
    return (struct tn_mutation_options){.max_mutants =
                                            (size_t)TN_MAX(seconds * MUTANTS_PER_SECOND, 1)};
}

tn_rc tn_flow_mutate(struct tn_flow *flow, const char *text, const struct tn_results *results,
                     double share, struct tn_err *err)
{
    double seconds = share * tn_config_double(flow->config, "run.mutation_seconds");
    revive_mutants(&flow->mutants, results);
    if (seconds <= 0 || !results->passed || tn_flow_integrates(flow) ||
        tn_regressions_of_tenons(tn_flow_state(flow, "changes")))
        return TN_OK;
    TN_TRY(tn_flow_list_mutants(flow, err));
    revive_mutants(&flow->mutants, results);
    TN_TRY(tn_subject_prepare_cold(flow->subject, err));
    flow->mutants_tried = true;
    struct tn_mutation_options options = mutation_budget(flow, seconds);
    struct tn_map spare = {0};
    tn_flow_list_spare_tests(flow, results, &spare);
    options.spare = &spare;
    tn_rc rc = tn_mutants_test(flow->subject, text, results, &options, &flow->mutants, err);
    tn_map_release(&spare, NULL);
    /* Only a reviewer asks what a test alone is good for. */
    if (rc == TN_OK && tn_session_stops_at(flow->session, TN_CHECKPOINT_CHANGES)) {
        options = mutation_budget(flow, seconds / 2);
        options.sole_killers = true;
        rc = tn_mutants_test(flow->subject, text, results, &options, &flow->mutants, err);
    } else {
        TN_EACH (struct tn_mutant, mutant, &flow->mutants)
            mutant->alone = false, mutant->rivals = 0;
    }
    return tn_flow_tolerate(flow, "mutation testing", rc, err);
}

static void add_mutants(cJSON *json, const struct tn_mutants *mutants)
{
    static const char *const states[] = {[TN_MUTANT_UNTRIED] = "untried",
                                         [TN_MUTANT_UNREACHED] = "unreached",
                                         [TN_MUTANT_SURVIVED] = "survived",
                                         [TN_MUTANT_KILLED] = "killed"};
    cJSON *list = tn_json_set_array(json, "mutants");
    TN_EACH (const struct tn_mutant, mutant, mutants) {
        cJSON *item = tn_json_push_object(list);
        tn_json_set_int(item, "id", (int64_t)mutant->id);
        tn_json_set_int(item, "line", mutant->line);
        tn_json_set_str(item, "state", states[mutant->state]);
        if (mutant->killed_by)
            tn_json_set_str(item, "killed_by", mutant->killed_by);
        if (mutant->killed_by && mutant->alone)
            tn_json_set_bool(item, "alone", true);
        if (mutant->state == TN_MUTANT_SURVIVED) {
            tn_json_set_str(item, "kind", mutant->kind);
            tn_json_set_str(item, "before", mutant->before);
            tn_json_set_str(item, "after", mutant->after);
        }
    }
}

static cJSON *figures_of(const struct tn_flow *flow, const struct tn_results *results,
                         const struct tn_coverage *coverage)
{
    struct tn_totals totals =
        tn_coverage_totals_of(coverage, tn_subject_map(flow->subject), flow->target->focus);
    struct tn_mutation_score score = tn_mutants_score(&flow->mutants);
    cJSON *figures = cJSON_CreateObject();
    tn_json_set_int(figures, "epoch", tn_state_epoch(flow->session->state));
    tn_json_set_int(figures, "passed", (int64_t)results->passed);
    tn_json_set_int(figures, "failed", (int64_t)results->failed);
    tn_json_set_int(figures, "errors", (int64_t)results->errors);
    tn_json_set_int(figures, "skipped", (int64_t)results->skipped);
    tn_json_set_int(figures, "suspected_bugs", (int64_t)results->xfailed);
    tn_ratio_set(figures, "lines", "covered", totals.lines.covered, totals.lines.total);
    tn_ratio_set(figures, "branches", "covered", totals.branches.covered, totals.branches.total);
    tn_ratio_set(figures, "mutants", "killed", score.killed, score.total);
    tn_json_set_int(tn_json_get(figures, "mutants"), "untried", (int64_t)score.untried);
    tn_json_set_int(tn_json_get(figures, "mutants"), "unreached", (int64_t)score.unreached);
    return figures;
}

/* A test that tenon knows nothing of is the developer's, and so specified. */
static tn_rc count_kinds(struct tn_flow *flow, const struct tn_results *results, cJSON *figures,
                         struct tn_err *err)
{
    struct tn_draft draft = {0};
    int64_t recorded = 0, all = 0;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_BLOCKS, &draft.entries, err));
    TN_EACH (const struct tn_test_record, record, &results->records) {
        const cJSON *known = tn_draft_known(&draft, record->block, record->name);
        all += *record->name != '\0';
        recorded += *record->name && known && !tn_json_str(known, "specified_by", NULL);
    }
    tn_json_set_int(figures, "specified", all - recorded);
    tn_json_set_int(figures, "recorded", recorded);
    tn_draft_release(&draft);
    return TN_OK;
}

static void extend_trend(struct tn_flow *flow, const cJSON *figures)
{
    cJSON *trend = tn_flow_list(flow, "trend");
    int last = cJSON_GetArraySize(trend) - 1;
    if (last >= 0 && tn_state_epoch(cJSON_GetArrayItem(trend, last)) == tn_state_epoch(figures))
        cJSON_DeleteItemFromArray(trend, last);
    cJSON_AddItemToArray(trend, cJSON_Duplicate(figures, true));
}

tn_rc tn_flow_record_results(struct tn_flow *flow, const struct tn_results *results,
                             struct tn_err *err)
{
    const struct tn_codemap *map = tn_subject_map(flow->subject);
    cJSON *existing = NULL, *earlier = NULL;
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_EXISTING, &existing, err));
    tn_rc rc = tn_flow_json(flow, TN_ARTIFACT_RESULTS, &earlier, err);
    struct tn_coverage coverage = {0};
    tn_coverage_merge(&coverage, &results->coverage);
    tn_coverage_read(&coverage, map, existing);

    cJSON *json = tn_results_json(results, map);
    tn_json_set_take(json, "coverage", tn_coverage_json(&coverage, map));
    add_mutants(json, &flow->mutants);
    if (rc == TN_OK)
        rc = tn_flow_list_gaps(flow, &coverage, tn_json_get(earlier, "uncovered"), json, err);
    cJSON *figures = figures_of(flow, results, &coverage);
    if (rc == TN_OK && tn_flow_integrates(flow))
        rc = tn_flow_measure_calls(flow, json, figures, err);
    tn_change_put(&flow->step, TN_ARTIFACT_PROPOSAL, NULL);
    tn_change_put_json(&flow->step, TN_ARTIFACT_RESULTS, json);
    extend_trend(flow, figures);
    rc = rc == TN_OK ? count_kinds(flow, results, figures, err) : rc;
    tn_json_set_take(tn_change_state(&flow->step), "figures", figures);

    tn_coverage_release(&coverage);
    cJSON_Delete(json);
    cJSON_Delete(earlier);
    cJSON_Delete(existing);
    return rc;
}

/* Mutants wait for the search to finish, and are tried again only for a suite that has changed. */
static tn_rc mutate_if_due(struct tn_flow *flow, const char *text, const struct tn_results *results,
                           struct tn_err *err)
{
    static const double FIRST_SHARE = 0.7, LATER_SHARE = 0.3;
    bool complete = tn_flow_searches(flow) ? tn_flow_flag(flow, "searched") : true;
    bool changed = tn_flow_number(flow, "proposed") > 0 || !flow->mutants_tried;
    double share = flow->mutants_tried ? LATER_SHARE : FIRST_SHARE;
    return tn_flow_mutate(flow, text, results, complete && changed ? share : 0, err);
}

static tn_rc measure(struct tn_flow *flow, struct tn_draft *draft, bool with_last_pass,
                     struct tn_results *results, struct tn_err *err)
{
    struct tn_run_options options = tn_flow_run_options(flow, false);
    char *text = tn_flow_loadable_text(flow, &draft->blocks);
    flow->is_reviewed = true;
    tn_rc rc = tn_suite_run(flow->subject, text, &options, results, err);
    rc = rc == TN_OK ? mutate_if_due(flow, text, results, err) : rc;
    rc = rc == TN_OK && with_last_pass ? tn_flow_last_pass(flow, draft, results, err) : rc;
    char *trimmed = tn_flow_loadable_text(flow, &draft->blocks);
    if (rc == TN_OK && !tn_equal(text, trimmed)) {
        tn_results_release(results);
        *results = (struct tn_results){0};
        rc = tn_suite_run(flow->subject, trimmed, &options, results, err);
    }
    free(trimmed);
    free(text);
    return rc;
}

tn_rc tn_flow_measure_proposal(struct tn_flow *flow, struct tn_draft *draft, bool with_last_pass,
                               struct tn_err *err)
{
    tn_change_put(&flow->step, TN_ARTIFACT_PROPOSAL, NULL);
    if (!tn_session_stops_at(flow->session, TN_CHECKPOINT_BLOCKS) ||
        !tn_draft_count_proposed(draft))
        return TN_OK;
    struct tn_results results = {0};
    tn_rc rc = measure(flow, draft, with_last_pass, &results, err);
    if (rc == TN_OK) {
        cJSON *json = tn_results_json(&results, tn_subject_map(flow->subject));
        add_mutants(json, &flow->mutants);
        tn_change_put_take(&flow->step, TN_ARTIFACT_PROPOSAL, tn_json_text(json));
        cJSON_Delete(json);
    }
    tn_results_release(&results);
    return rc;
}

/* A suite that has just run is not run again where nobody watches, nor while earlier tests fail:
 * one that hangs would cost its time limit again. */
static tn_rc run_unless_rechecked(struct tn_flow *flow, const char *text, struct tn_results *out,
                                  struct tn_err *err)
{
    cJSON *stored = NULL;
    bool unchanged = flow->last_run == tn_hash_text(text) &&
                     !tn_session_stops_at(flow->session, TN_CHECKPOINT_CHANGES);
    flow->last_run = tn_hash_text(text);
    if (unchanged || (tn_regressions_kept(tn_flow_state(flow, "changes")) &&
                      tn_flow_number(flow, "rechecked") == tn_fingerprint_of_code(text)))
        TN_TRY(tn_flow_json(flow, TN_ARTIFACT_RESULTS, &stored, err));
    tn_json_set_str(tn_change_state(&flow->step), "rechecked", NULL);
    if (stored) {
        tn_results_read(out, tn_subject_map(flow->subject), stored);
        cJSON_Delete(stored);
        return TN_OK;
    }
    struct tn_run_options options = tn_flow_run_options(flow, true);
    tn_host_emit_take(&flow->host, "tests_started", NULL);
    return tn_suite_run(flow->subject, text, &options, out, err);
}

tn_rc tn_flow_execute(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_draft draft;
    struct tn_results results = {0};
    tn_rc rc = tn_draft_load(flow->session, &draft, err);
    char *text = draft.blocks.len ? tn_flow_loadable_text(flow, &draft.blocks) : NULL;
    if (rc == TN_OK && text)
        rc = run_unless_rechecked(flow, text, &results, err);
    tn_flow_announce_log(flow);
    if (rc == TN_OK) {
        tn_flow_forget_mended(flow, &results);
        tn_flow_list_kept_failures(flow, &draft, &results);
    }
    if (rc == TN_OK)
        rc = mutate_if_due(flow, text, &results, err);
    if (rc == TN_OK)
        rc = tn_flow_record_results(flow, &results, err);
    if (rc == TN_OK)
        tn_change_explain(&flow->step, "%zu passed, %zu failed, %.0f%% covered", results.passed,
                          results.failed + results.errors,
                          tn_percent_shown(tn_figures_percent(tn_flow_state(flow, "figures"))));
    if (rc == TN_OK)
        rc = tn_flow_answer_aims(flow, err);
    tn_results_release(&results);
    tn_draft_release(&draft);
    free(text);
    return rc;
}

tn_rc tn_flow_rerun(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_strvec tests = {0};
    const char *text = NULL;
    tn_json_strings(tn_json_get(flow->session->options, "rerun"), &tests);
    cJSON_DeleteItemFromObjectCaseSensitive(flow->session->options, "rerun");
    tn_rc rc = tests.len ? tn_session_text(flow->session, TN_ARTIFACT_SUITE, &text, err) : TN_OK;
    if (rc == TN_OK && text) {
        struct tn_results results = {0};
        struct tn_run_options options = tn_flow_run_options(flow, true);
        options.only = &tests;
        rc = tn_suite_run(flow->subject, text, &options, &results, err);
        tn_flow_announce_log(flow);
        tn_results_release(&results);
    }
    tn_strvec_release(&tests);
    return rc;
}
