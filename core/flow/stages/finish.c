/* Stage 7: cuts the new tests down to those that pass reliably, and reports. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/report/report.h"
#include "flow/session/regressions.h"
#include "flow/session/snapshot.h"
#include "flow/stages/flow.h"
#include "suite/run/stability.h"
#include "suite/text/statements.h"
#include "target/words.h"

enum { MAX_PRUNINGS = 12, MAX_STABILITY_CHECKS = 8, GENTLE_PASSES = 3 };

struct finishing {
    struct tn_flow *flow;
    struct tn_draft draft;
    struct tn_results results;
    struct tn_delivery file;
    char *text;     /* the draft, as it was last run */
    char *obstacle; /* why nothing can be delivered; or NULL */
};

static size_t count_kept_failures(const struct finishing *finishing)
{
    return tn_regressions_kept(tn_flow_state(finishing->flow, "changes"));
}

static void print_draft(struct finishing *finishing)
{
    free(finishing->text);
    const struct tn_blocks *blocks = &finishing->draft.blocks;
    finishing->text = tn_normalize_lines(count_kept_failures(finishing)
                                             ? tn_flow_loadable_text(finishing->flow, blocks)
                                             : tn_blocks_text(blocks));
}

static tn_rc run_warm(struct finishing *finishing, struct tn_err *err)
{
    struct tn_flow *flow = finishing->flow;
    struct tn_run_options options = tn_flow_run_options(flow, false);
    print_draft(finishing);
    tn_results_release(&finishing->results);
    finishing->results = (struct tn_results){0};
    if (!tn_draft_count_tests(&finishing->draft))
        return TN_OK;
    return tn_suite_run(flow->subject, finishing->text, &options, &finishing->results, err);
}

/* A test of the search's is first relieved of what failed; after that, or else, the test goes. */
static bool leave_out(struct finishing *finishing, const struct tn_test_record *record,
                      const char *reason, bool gently)
{
    struct tn_draft *draft = &finishing->draft;
    char *id = tn_strdup(*record->name ? tn_draft_block_of(draft, record->name) : NULL);
    if (!id && tn_block_case_number(record->block) &&
        !tn_json_bool(tn_draft_entry(draft, record->block), "kept", false))
        id = tn_strdup(record->block);
    char *assertion = tn_logical_line_at(finishing->text, record->failed_line);
    if (id && (!gently || tn_draft_is_protected(draft, finishing->flow->session->state, id) ||
               !tn_draft_weaken(draft, id, record->name, assertion)))
        tn_draft_set_aside(draft, id, record->name, reason);
    bool found = id != NULL;
    free(assertion);
    free(id);
    return found;
}

/* A file that does not load is the kept tests' failure only if it failed before any was added. */
static bool stays(const struct finishing *finishing, const struct tn_test_record *record)
{
    return *record->name ? tn_flow_is_kept(&finishing->draft, record->name)
                         : count_kept_failures(finishing) > 0;
}

static tn_rc prune_failures(struct finishing *finishing, struct tn_err *err)
{
    for (int pass = 0; pass < MAX_PRUNINGS && !finishing->obstacle; pass++) {
        bool clean = true;
        tn_flow_list_kept_failures(finishing->flow, &finishing->draft, &finishing->results);
        TN_EACH (const struct tn_test_record, record, &finishing->results.records) {
            if (tn_record_is_good(record) || stays(finishing, record))
                continue;
            char *reason = tn_failure_line(record);
            if (!leave_out(finishing, record, reason, pass < GENTLE_PASSES) &&
                !finishing->obstacle && !*record->name)
                finishing->obstacle = tn_format("the test file does not load: %s", reason);
            free(reason);
            clean = false;
        }
        if (clean)
            break;
        TN_TRY(run_warm(finishing, err));
    }
    return TN_OK;
}

static void keep_unsteady(struct finishing *finishing, const struct tn_flaky *flaky)
{
    const struct tn_test_record *warm = tn_results_find(&finishing->results, flaky->name);
    if (!*flaky->name || (warm && !tn_record_is_good(warm)))
        return;
    cJSON *regression = tn_flow_note_regression(finishing->flow, &finishing->draft, &flaky->record);
    tn_json_set_bool(regression, "unsteady", true);
    tn_json_set_str(regression, "new", flaky->reason);
}

/* Whether each test is the search's own, and so has been repeated in other surroundings. Laws have
 * not met other hash seeds. */
static bool is_searchs_alone(const struct finishing *finishing)
{
    const struct tn_draft *draft = &finishing->draft;
    bool has_laws = false;
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        if (tn_block_case_number(block->id) &&
            !tn_equal(tn_draft_author(draft, block->id), "search"))
            return false;
        TN_JSON_EACH (test, tn_json_get(tn_draft_entry(draft, block->id), "tests"))
            has_laws |= tn_has_any_word(tn_json_str(test, "specified_by", ""),
                                        "property requirement model");
    }
    return !has_laws || !tn_subject_uses_hashes(finishing->flow->subject);
}

/* Sets *settled once the suite needs no further check, be it good or beyond help. */
static tn_rc check_stability(struct finishing *finishing, bool gently, bool *settled,
                             struct tn_err *err)
{
    struct tn_flow *flow = finishing->flow;
    struct tn_run_options options = tn_flow_run_options(flow, true);
    struct tn_stability stability = {0};
    TN_TRY(tn_flow_guard_tests(flow, &finishing->draft, err));
    if (!tn_flow_file_holds(&finishing->file, &finishing->draft))
        tn_draft_trim_header(&finishing->draft, flow->session->state);
    TN_TRY(tn_flow_restyle(flow, &finishing->file, &finishing->draft, err));
    print_draft(finishing);
    tn_host_emit_take(&flow->host, "tests_started", NULL);
    tn_rc rc = tn_stability_check(flow->subject, finishing->text, &options,
                                  is_searchs_alone(finishing), &stability, err);
    const struct tn_flaky *stuck = NULL;
    bool pruned = false;
    for (size_t i = 0; rc == TN_OK && i < stability.flaky.len; i++) {
        const struct tn_flaky *flaky = &stability.flaky.items[i];
        if (stays(finishing, &flaky->record))
            keep_unsteady(finishing, flaky);
        else if (leave_out(finishing, &flaky->record, flaky->reason, gently))
            pruned = true;
        else
            stuck = stuck ? stuck : flaky;
    }
    if (!pruned && stuck)
        finishing->obstacle =
            tn_format("%s %s", *stuck->name ? stuck->name : "the test file", stuck->reason);
    else if (rc == TN_OK && !pruned && !count_kept_failures(finishing))
        finishing->obstacle = tn_strdup(stability.command_failure);
    tn_results_release(&finishing->results);
    finishing->results = stability.cold;
    stability.cold = (struct tn_results){0};
    tn_stability_release(&stability);
    *settled = !pruned;
    return rc;
}

/* A file that was found reliable, and is to stay as it is, is shuffled only where an edit reaches.
 */
static tn_rc check_touched_tests(struct finishing *finishing, bool *settled, struct tn_err *err)
{
    struct tn_flow *flow = finishing->flow;
    struct tn_run_options options = tn_flow_run_options(flow, false);
    struct tn_strvec touched = {0};
    struct tn_results results = {0};
    tn_rc rc = TN_OK;
    *settled = tn_flow_file_holds(&finishing->file, &finishing->draft) &&
               flow->last_run == tn_hash_text(finishing->text) &&
               tn_is_empty(tn_config_str(flow->config, "commands.run_test")) &&
               tn_flow_list_touched_tests(flow, &finishing->draft, &finishing->results, &touched);
    if (*settled && touched.len) {
        options.only = &touched;
        options.unmeasured = true;
        options.shuffle = 1;
        options.cold = !tn_subject_is_heavy(flow->subject);
        options.hash_seed = TN_COLD_HASH_SEED;
        rc = tn_suite_run(flow->subject, finishing->text, &options, &results, err);
        *settled = tn_results_green(&results);
    }
    tn_results_release(&results);
    tn_strvec_release(&touched);
    return rc;
}

static tn_rc make_reliable(struct finishing *finishing, struct tn_err *err)
{
    TN_TRY(prune_failures(finishing, err));
    if (!finishing->obstacle && !finishing->flow->is_reviewed) {
        TN_TRY(tn_flow_last_pass(finishing->flow, &finishing->draft, &finishing->results, err));
        tn_draft_settle(&finishing->draft); /* every mutant has kept its killer */
    }
    /* A file that fails and is not to be written needs no further check. */
    bool settled =
        count_kept_failures(finishing) && tn_flow_file_holds(&finishing->file, &finishing->draft);
    if (!settled && !finishing->obstacle)
        TN_TRY(check_touched_tests(finishing, &settled, err));
    for (int check = 0; !settled && !finishing->obstacle; check++) {
        if (!tn_draft_count_tests(&finishing->draft))
            return run_warm(finishing, err);
        if (check == MAX_STABILITY_CHECKS)
            finishing->obstacle = tn_strdup("the suite gives other results on every run");
        else
            TN_TRY(check_stability(finishing, check < GENTLE_PASSES, &settled, err));
    }
    return TN_OK;
}

/* The search's failures are its own business; a model's are for the developer to know. */
static bool lost_wanted_tests(const struct tn_draft *draft)
{
    TN_JSON_EACH (entry, draft->entries) {
        if (tn_json_first(tn_json_get(entry, "set_aside")) &&
            !tn_equal(tn_draft_author(draft, entry->string), "search"))
            return true;
    }
    return false;
}

static void give_verdict(struct finishing *finishing)
{
    struct tn_flow *flow = finishing->flow;
    const struct tn_results *results = &finishing->results;
    const char *path = finishing->file.path;
    cJSON *state = tn_change_state(&flow->step);
    bool empty = !tn_draft_count_tests(&finishing->draft);
    bool extends = tn_json_bool(flow->session->options, "extend", false) &&
                   tn_figures_percent(tn_flow_state(flow, "figures")) > 0;
    size_t failing = count_kept_failures(finishing);
    if (!finishing->obstacle && !failing && (empty ? !extends : !tn_results_green(results)))
        finishing->obstacle = tn_strdup("no test that passes was found");
    tn_json_set_str(state, "obstacle", finishing->obstacle);
    tn_json_set_str(state, "verdict",
                    finishing->obstacle || failing         ? "failed"
                    : lost_wanted_tests(&finishing->draft) ? "partially_passed"
                                                           : "passed");
    tn_json_set_str(state, "offer", NULL);
    tn_json_set_str(state, "beside", finishing->file.beside_reason);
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
    char *text = tn_flow_file_text(flow, &finishing->file, &finishing->draft);
    tn_json_set_bool(state, "file_stands", tn_equal(text, finishing->file.existing));
    free(text);
    tn_change_explain(&flow->step, "%zu test%s, %.0f%% covered, %zu suspected bug%s", count,
                      tn_plural(count),
                      tn_percent_shown(tn_figures_percent(tn_flow_state(flow, "figures"))),
                      results->xfailed, tn_plural(results->xfailed));
    if (failing)
        tn_change_explain(&flow->step, "%zu failing and kept; %s", failing, flow->step.reason);
}

static tn_rc write_report(struct tn_flow *flow, struct tn_err *err)
{
    char *text = NULL, *summary = NULL;
    tn_json_set_str(flow->step.state, "summary", NULL);
    TN_TRY(tn_report_ahead(flow->session, &flow->step, &text, err));
    struct tn_agent_brief brief;
    tn_rc rc = TN_OK;
    if (tn_flow_consults_model(flow) && tn_flow_number(flow, "callables") > 0 &&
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
    TN_TRY(tn_draft_load(flow->session, &finishing->draft, err));
    TN_TRY(tn_delivery_find(flow->target, &finishing->file, err));
    TN_TRY(tn_flow_json(flow, TN_ARTIFACT_RESULTS, &stored, err));
    tn_results_read(&finishing->results, tn_subject_map(flow->subject), stored);
    cJSON_Delete(stored);
    tn_draft_settle(&finishing->draft);
    tn_flow_forget_mended(flow, &finishing->results);
    finishing->text = tn_blocks_text(&finishing->draft.blocks);
    if (tn_flow_number(flow, "callables") == 0 && !count_kept_failures(finishing))
        finishing->obstacle = tn_strdup("the target defines no function or class to test");
    TN_TRY(make_reliable(finishing, err));

    double share = !flow->mutants_tried                         ? 1
                   : tn_draft_count_proposed(&finishing->draft) ? RECOUNT_SHARE
                                                                : 0;
    if (!finishing->obstacle)
        TN_TRY(tn_flow_mutate(flow, finishing->text, &finishing->results, share, err));
    tn_draft_settle(&finishing->draft);
    tn_draft_store(&finishing->draft, &flow->step);
    TN_TRY(tn_flow_record_results(flow, &finishing->results, err));
    give_verdict(finishing);
    return write_report(flow, err);
}

tn_rc tn_flow_report(struct tn_flow *flow, struct tn_err *err)
{
    struct finishing finishing = {.flow = flow};
    tn_rc rc = finish(&finishing, err);
    tn_draft_release(&finishing.draft);
    tn_results_release(&finishing.results);
    tn_delivery_release(&finishing.file);
    free(finishing.text);
    free(finishing.obstacle);
    return rc;
}
