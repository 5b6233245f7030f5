/* Stage 6: ties each failure to a block and an action, in analysis_plan.json and analysis.md. */
#include "base/markdown.h"
#include "base/text.h"
#include "flow/report/gaps.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "llm/excerpt.h"
#include "suite/text/statements.h"

struct analysis {
    struct tn_flow *flow;
    struct tn_draft draft;
    struct tn_results results;
    const char *suite;
    cJSON *stored; /* results.json */
    cJSON *plan;
    cJSON *failures;
    cJSON *deferred;
};

static const char *usual_action(const struct tn_test_record *record)
{
    if (tn_equal(record->error_type, "ImportError") ||
        tn_equal(record->error_type, "ModuleNotFoundError"))
        return "fix_dependency";
    return tn_equal(record->error_type, "AssertionError") ? "adjust_assertion" : "rewrite_block";
}

static const char *block_of(const struct analysis *analysis, const struct tn_test_record *record)
{
    if (*record->block)
        return record->block;
    const struct tn_block *block = tn_blocks_at_line(
        &analysis->draft.blocks, record->failed_line ? record->failed_line : record->line);
    return block ? block->id : "";
}

static void defer(struct analysis *analysis, const char *test, const char *id, const char *reason)
{
    cJSON *item = tn_json_push_object(analysis->deferred);
    tn_json_set_str(item, "test", test);
    tn_json_set_str(item, "block_id", id);
    tn_json_set_str(item, "reason", reason);
}

static void add_failure(struct analysis *analysis, const struct tn_test_record *record,
                        const char *id)
{
    cJSON *failure = tn_json_push_object(analysis->failures);
    char *message = tn_failure_line(record);
    char *statement = tn_logical_line_at(analysis->suite, record->failed_line);
    bool models = tn_equal(tn_draft_author(&analysis->draft, id), "model");
    /* A test is mended once; a model that works alone gets another turn for another error. */
    const char *signature = models && !tn_flow_searches(analysis->flow) ? message : "failed";
    const cJSON *known = tn_draft_test(&analysis->draft, id, record->name);
    bool again = tn_equal(tn_json_str(known, "last_error", NULL), signature);
    bool escapes = record->effects.len > 0;
    tn_json_set_str(failure, "test", record->name);
    tn_json_set_str(failure, "block_id", id);
    tn_json_set_str(failure, "error_type", *record->error_type ? record->error_type : "SideEffect");
    tn_json_set_str(failure, "action", again ? "rewrite_block" : usual_action(record));
    tn_json_set_str(failure, "cause", "test");
    tn_json_set_str(failure, "note",
                    again     ? "the same failure twice: the test is set aside"
                    : escapes ? "a delivered test must keep to its own folder"
                              : "the test does not hold");
    tn_json_set_str(failure, "message", message);
    tn_json_set_str(failure, "statement", statement);
    tn_json_set_str(failure, "signature", signature);
    tn_json_set_bool(failure, "hang", record->outcome == TN_TEST_HUNG);
    tn_json_set_bool(failure, "crash", record->outcome == TN_TEST_CRASHED);
    tn_json_set_bool(failure, "set_aside", again || (escapes && !models));
    if (models)
        tn_json_set_strf(failure, "log", "%s\n%s\n%s", record->traceback,
                         escapes ? message : record->message, record->output);
    free(statement);
    free(message);
}

static void collect_failures(struct analysis *analysis)
{
    const struct tn_flow *flow = analysis->flow;
    size_t limit = (size_t)tn_config_int(flow->config, "run.block_limit");
    struct tn_strvec blocks = {0};
    TN_EACH (const struct tn_test_record, record, &analysis->results.records) {
        if (tn_record_is_good(record))
            continue;
        const char *id = block_of(analysis, record);
        if (tn_flow_is_kept(&analysis->draft, record->name))
            defer(analysis, record->name, id, "it is kept: it is the developer's, or once passed");
        else if (!tn_block_case_number(id))
            defer(analysis, record->name, id, "it fails outside every case");
        else if (tn_draft_is_protected(&analysis->draft, flow->session->state, id))
            defer(analysis, record->name, id, "its block is pinned or the developer's");
        else if (tn_json_bool(tn_draft_entry(&analysis->draft, id), "rejected", false) &&
                 !tn_equal(tn_draft_author(&analysis->draft, id), "model"))
            defer(analysis, record->name, id, "the developer rejected its repair");
        else if (!tn_strvec_has(&blocks, id) && blocks.len >= limit)
            defer(analysis, record->name, id, "block_limit is reached for this epoch");
        else {
            tn_strvec_push_unique(&blocks, id);
            add_failure(analysis, record, id);
        }
    }
    tn_strvec_release(&blocks);
}

static tn_rc diagnose(struct analysis *analysis, struct tn_err *err)
{
    struct tn_flow *flow = analysis->flow;
    cJSON *asked = cJSON_CreateArray();
    for (cJSON *failure = tn_json_first(analysis->failures), *next; failure; failure = next) {
        next = failure->next;
        if (!tn_json_get(failure, "log") || tn_json_bool(failure, "set_aside", false))
            continue;
        tn_json_set_str(failure, "code",
                        tn_draft_body(&analysis->draft, tn_json_str(failure, "block_id", "")));
        cJSON_AddItemToArray(asked, cJSON_DetachItemViaPointer(analysis->failures, failure));
    }
    struct tn_agent_brief brief;
    tn_rc rc = TN_OK;
    if (asked->child && (rc = tn_flow_model_begin(flow, &analysis->draft, &brief, err)) == TN_OK)
        rc = tn_flow_model_end(flow, tn_agent_analyze(flow->agent, &brief, asked, err), err);
    while (asked->child) {
        cJSON *failure = cJSON_DetachItemFromArray(asked, 0);
        cJSON_DeleteItemFromObjectCaseSensitive(failure, "code");
        cJSON_AddItemToArray(analysis->failures, failure);
    }
    cJSON_Delete(asked);
    return rc;
}

static bool model_has_open_case(const struct analysis *analysis, const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(analysis->plan)) {
        if (!tn_equal(tn_json_str(each, "callable", NULL), callable))
            continue;
        if (tn_plan_set_of(analysis->plan, tn_case_id(each)) == TN_SET_DROPPED ||
            tn_json_bool(each, "for_gap", false) ||
            (tn_case_is_models(each) &&
             !tn_names_have(tn_flow_state(analysis->flow, "done"), tn_case_id(each))))
            return true;
    }
    return false;
}

static cJSON *add_models_case(struct analysis *analysis, const char *callable, const char *goal)
{
    return tn_plan_add(analysis->plan, tn_blocks_next_case(&analysis->draft.blocks),
                       callable ? callable : "module", callable, goal, "model");
}

static void adopt_requirements(const cJSON *plan, const char *callable, cJSON *ids)
{
    TN_JSON_EACH (each, tn_plan_cases(plan))
        if (tn_equal(tn_json_str(each, "callable", NULL), callable))
            TN_JSON_EACH (id, tn_json_get(each, "requirements"))
                if (cJSON_IsString(id))
                    tn_names_add(ids, id->valuestring);
}

/* Beside a search, one case takes all that it has left, since each case costs a request. */
static void plan_for_the_rest(struct analysis *analysis)
{
    cJSON *missed = NULL, *added = NULL;
    TN_JSON_EACH (each, tn_plan_cases(analysis->plan))
        if (tn_json_bool(each, "for_gap", false))
            return;
    TN_JSON_EACH (gap, tn_json_get(analysis->stored, "uncovered")) {
        const char *callable = tn_json_str(gap, "callable", NULL);
        if (!callable || tn_flow_is_declined(&analysis->draft, analysis->plan, callable) ||
            tn_starts_with(tn_json_str(gap, "reason", ""), "you rejected"))
            continue;
        if (!missed) {
            added = add_models_case(analysis, NULL, "reach what the other tests miss");
            tn_json_set_bool(added, "for_gap", true);
            missed = tn_json_set_array(added, "lines");
        }
        adopt_requirements(analysis->plan, callable, tn_json_get(added, "requirements"));
        int arc[] = {(int)tn_json_int(gap, "line", 0), (int)tn_json_int(gap, "to", 0)};
        cJSON_AddItemToArray(missed,
                             arc[1] ? cJSON_CreateIntArray(arc, 2) : cJSON_CreateNumber(arc[0]));
    }
}

/* Gives the model cases for what is not covered, and one for each line that the developer asked
 * for and the search did not reach. */
static void plan_for_gaps(struct analysis *analysis)
{
    struct tn_flow *flow = analysis->flow;
    const cJSON *aims = tn_flow_state(flow, "aims");
    int searched = tn_flow_searches(flow) ? (int)tn_flow_number(flow, "aims_searched")
                                          : cJSON_GetArraySize(aims);
    bool measured = !analysis->results.collection_failed;
    if (measured && tn_flow_searches(flow) && tn_flow_flag(flow, "searched"))
        plan_for_the_rest(analysis);
    TN_JSON_EACH (gap, tn_json_get(analysis->stored, "uncovered")) {
        const char *callable = tn_json_str(gap, "callable", NULL);
        int line = (int)tn_json_int(gap, "line", 0);
        for (int i = (int)tn_flow_number(flow, "aims_asked"); i < searched; i++) {
            if (cJSON_GetArrayItem(aims, i)->valueint != line)
                continue;
            cJSON *added = add_models_case(analysis, callable, "reach the line that was asked for");
            tn_json_push_int(tn_json_set_array(added, "lines"), line);
            tn_plan_move(analysis->plan, tn_case_id(added), TN_SET_SMOKE);
            tn_json_set_int(tn_change_state(&flow->step), "aims_asked", i + 1);
            tn_json_set_bool(tn_change_state(&flow->step), "requested", true);
        }
        if (callable && measured && !tn_flow_searches(flow) &&
            !model_has_open_case(analysis, callable))
            tn_json_set_bool(add_models_case(analysis, callable, "reach what the other tests miss"),
                             "for_gap", true);
    }
    tn_json_set_int(tn_change_state(&flow->step), "aims_asked", searched);
    tn_plan_store(analysis->plan, &flow->step);
}

static void put_list(struct tn_buf *out, const char *title, const cJSON *items, const char *detail)
{
    if (tn_json_first(items))
        tn_buf_printf(out, "\n## %s\n\n", title);
    TN_JSON_EACH (item, items) {
        const char *test = tn_json_str(item, "test", "");
        tn_buf_printf(out, "- %s ", tn_json_str(item, "block_id", ""));
        tn_markdown_code(out, *test ? test : "(collection)");
        if (tn_json_get(item, "action")) {
            tn_buf_puts(out, ": ");
            tn_markdown_code(out, tn_json_str(item, "message", ""));
            tn_buf_printf(out, "; %s", tn_json_str(item, "action", ""));
        }
        tn_buf_puts(out, ": ");
        tn_markdown_line(out, tn_json_str(item, detail, ""));
        tn_buf_putc(out, '\n');
    }
}

/* The repair in the next epoch needs the statement and the values. */
static void shorten_log(cJSON *failure)
{
    struct tn_buf excerpt = {0};
    if (!tn_json_get(failure, "log"))
        return;
    tn_excerpt_failure(&excerpt, tn_json_str(failure, "log", ""));
    tn_json_set_str(failure, "excerpt", tn_buf_str(&excerpt));
    cJSON_DeleteItemFromObjectCaseSensitive(failure, "log");
    tn_buf_release(&excerpt);
}

static void store(struct analysis *analysis)
{
    struct tn_flow *flow = analysis->flow;
    const struct tn_results *results = &analysis->results;
    size_t bad = 0;
    TN_EACH (const struct tn_test_record, record, &results->records)
        bad += !tn_record_is_good(record);
    TN_JSON_EACH (failure, analysis->failures)
        shorten_log(failure);

    cJSON *json = cJSON_CreateObject();
    tn_json_set_str(json, "status",
                    tn_results_green(results) ? "success"
                    : results->passed         ? "partial"
                                              : "failed");
    tn_json_set_int(json, "passed", (int64_t)results->passed);
    tn_json_set_int(json, "failed", (int64_t)results->failed);
    tn_json_set_int(json, "errors", (int64_t)results->errors);
    tn_json_set_bool(json, "collection_errors", results->collection_failed);
    tn_json_set_int(json, "block_limit", tn_config_int(flow->config, "run.block_limit"));
    tn_json_set_copy(json, "failures", analysis->failures);
    tn_json_set_copy(json, "deferred", analysis->deferred);
    tn_json_set_copy(json, "uncovered", tn_json_get(analysis->stored, "uncovered"));
    tn_change_put_json(&flow->step, TN_ARTIFACT_ANALYSIS, json);
    cJSON_Delete(json);

    struct tn_buf out = {0};
    tn_buf_printf(&out, "# Analysis of epoch %d\n\n%zu passed, %zu failed, %zu errors.\n",
                  tn_state_epoch(flow->session->state), results->passed, results->failed,
                  results->errors);
    put_list(&out, "To repair", analysis->failures, "note");
    put_list(&out, "Left as they are", analysis->deferred, "reason");
    tn_markdown_gaps(&out, tn_json_get(analysis->stored, "uncovered"));
    tn_change_put_take(&flow->step, TN_ARTIFACT_DIAGNOSIS, tn_buf_detach(&out));

    size_t missed = 0;
    TN_JSON_EACH (gap, tn_json_get(analysis->stored, "uncovered"))
        missed += tn_json_get(gap, "to") != NULL;
    tn_change_explain(&flow->step, "%zu failure%s", bad, tn_plural(bad));
    if (!tn_flow_integrates(flow))
        tn_change_explain(&flow->step, "%s, %zu branch%s missed", flow->step.reason, missed,
                          missed == 1 ? "" : "es");
}

tn_rc tn_flow_analyze(struct tn_flow *flow, struct tn_err *err)
{
    struct analysis analysis = {
        .flow = flow, .failures = cJSON_CreateArray(), .deferred = cJSON_CreateArray()};
    tn_rc rc = tn_draft_load(flow->session, &analysis.draft, err);
    if (rc == TN_OK)
        rc = tn_flow_text(flow, TN_ARTIFACT_SUITE, &analysis.suite, err);
    if (rc == TN_OK)
        rc = tn_flow_json(flow, TN_ARTIFACT_RESULTS, &analysis.stored, err);
    if (rc == TN_OK)
        rc = tn_flow_json(flow, TN_ARTIFACT_PLAN, &analysis.plan, err);
    if (rc == TN_OK) {
        tn_results_read(&analysis.results, tn_subject_map(flow->subject), analysis.stored);
        collect_failures(&analysis);
    }
    if (rc == TN_OK && tn_flow_has_model(flow))
        rc = diagnose(&analysis, err);
    if (rc == TN_OK && tn_flow_has_model(flow))
        plan_for_gaps(&analysis);
    if (rc == TN_OK)
        store(&analysis);
    tn_draft_release(&analysis.draft);
    tn_results_release(&analysis.results);
    cJSON_Delete(analysis.stored);
    cJSON_Delete(analysis.plan);
    cJSON_Delete(analysis.failures);
    cJSON_Delete(analysis.deferred);
    return rc;
}
