/* Runs the tests that were written for earlier code, and lists those that now fail. */
#include "base/hash.h"
#include "base/text.h"
#include "flow/session/regressions.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

enum { MAX_MISSING_NAMES = 200 };

static bool has_kept_block(const struct tn_draft *draft)
{
    TN_JSON_EACH (entry, draft->entries)
        if (tn_json_bool(entry, "kept", false))
            return true;
    return false;
}

bool tn_flow_is_kept(const struct tn_draft *draft, const char *test)
{
    const char *id = *test ? tn_draft_block_of(draft, test) : NULL;
    if (id)
        return tn_json_bool(tn_draft_known(draft, id, test), "kept", false) ||
               !tn_draft_is_tenons(draft, id, test);
    /* One that no block defines is the user's, unless it has just been taken out. */
    char *suite = tn_blocks_text(&draft->blocks);
    char *name = tn_strndup(test, strcspn(test, ":["));
    bool kept = (has_kept_block(draft) || tn_draft_has_loose_text(draft)) &&
                (!*test || tn_mentions(suite, name));
    free(name);
    free(suite);
    return kept;
}

static bool has_users_text(const struct tn_draft *draft)
{
    bool found = tn_draft_has_loose_text(draft);
    TN_EACH (const struct tn_block, block, &draft->blocks)
        found |= tn_equal(tn_draft_author(draft, block->id), "developer");
    return found;
}

static void describe(cJSON *regression, const struct tn_test_record *record, const char *otherwise)
{
    static const char *const keys[] = {"checked", "old", "new", "calls"};
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        tn_json_set_copy(regression, keys[i], tn_json_get(record->change, keys[i]));
    tn_json_set_bool(regression, "ends_run",
                     record->outcome == TN_TEST_CRASHED || record->outcome == TN_TEST_HUNG);
    bool expected_to_fail = record->outcome == TN_TEST_XPASSED;
    if (!tn_json_str(regression, "old", NULL))
        tn_json_set_str(regression, "old",
                        expected_to_fail ? "fails, and is marked as a suspected bug"
                        : *record->name  ? "passes"
                                         : "the file loads");
    if (expected_to_fail || !tn_json_str(regression, "new", NULL))
        tn_json_set_str(regression, "new", expected_to_fail ? "passes" : otherwise);
}

cJSON *tn_flow_note_regression(struct tn_flow *flow, const struct tn_draft *draft,
                               const struct tn_test_record *record)
{
    cJSON *list = tn_flow_list(flow, "changes");
    cJSON *regression = NULL;
    bool was_recorded = false;
    TN_JSON_EACH (each, list) {
        if (!tn_equal(tn_json_str(each, "test", NULL), record->name))
            continue;
        was_recorded |= tn_json_bool(each, "recorded", false);
        regression = tn_json_bool(each, "recorded", false) ? regression : each;
    }
    regression = regression ? regression : tn_json_push_object(list);
    const char *id = *record->name ? tn_draft_block_of(draft, record->name) : NULL;
    char *line = tn_failure_line(record);
    tn_json_set_str(regression, "test", record->name);
    tn_json_set_str(regression, "block", id);
    tn_json_set_bool(regression, "yours",
                     id ? !tn_draft_is_tenons(draft, id, record->name) : has_users_text(draft));
    describe(regression, record, line);
    free(line);
    /* What fails the final check just after it was recorded would do so every time. */
    if (was_recorded && flow->step.stage == TN_STAGE_REPORT)
        tn_json_set_str(regression, "calls", NULL);
    if (id) {
        char *code = tn_pieces_text(tn_draft_body(draft, id), record->name);
        tn_json_set_str(regression, "code", code);
        free(code);
        tn_json_set_bool(tn_draft_entry(draft, id), "kept", true);
        tn_json_set_bool(tn_draft_test(draft, id, record->name), "kept", true);
    }
    return regression;
}

static bool is_listed(const struct tn_flow *flow, const char *test)
{
    TN_JSON_EACH (each, tn_flow_state(flow, "changes"))
        if (tn_regression_is_kept(each) && tn_equal(tn_json_str(each, "test", NULL), test))
            return true;
    return false;
}

void tn_flow_list_kept_failures(struct tn_flow *flow, const struct tn_draft *draft,
                                const struct tn_results *results)
{
    TN_EACH (const struct tn_test_record, record, &results->records)
        if (*record->name && !tn_record_is_good(record) && tn_flow_is_kept(draft, record->name) &&
            !is_listed(flow, record->name))
            tn_flow_note_regression(flow, draft, record);
}

void tn_flow_forget_mended(struct tn_flow *flow, const struct tn_results *results)
{
    cJSON *list = tn_flow_list(flow, "changes");
    for (cJSON *each = list->child, *next; each && !results->collection_failed; each = next) {
        const struct tn_test_record *record =
            tn_results_find(results, tn_json_str(each, "test", ""));
        bool cannot_load =
            !*tn_json_str(each, "test", "") && tn_json_first(tn_flow_state(flow, "missing_names"));
        next = each->next;
        if (!cannot_load && !tn_json_bool(each, "recorded", false) &&
            !tn_json_bool(each, "unsteady", false) && (!record || tn_record_is_good(record)))
            cJSON_Delete(cJSON_DetachItemViaPointer(list, each));
    }
}

/* The name that keeps the file from loading, or NULL. The caller frees. */
static char *missing_name(const struct tn_results *results)
{
    const struct tn_test_record *record = tn_results_find(results, "");
    const char *name = record ? tn_after_prefix(record->message, "cannot import name '") : NULL;
    return name ? tn_strndup(name, strcspn(name, "'")) : NULL;
}

char *tn_flow_loadable_text(const struct tn_flow *flow, const struct tn_blocks *blocks)
{
    struct tn_blocks copy = {0};
    tn_blocks_copy(&copy, blocks);
    TN_JSON_EACH (name, tn_flow_state(flow, "missing_names")) {
        const struct tn_block *header = tn_blocks_find(&copy, TN_HEADER);
        char *less = header ? tn_pieces_trim_imports(header->body, "", name->valuestring) : NULL;
        if (less)
            tn_blocks_set(&copy, TN_HEADER, less);
        free(less);
    }
    char *text = tn_blocks_text(&copy);
    tn_blocks_release(&copy);
    return text;
}

/* Runs the suite without the imports that fail, so that only the tests of those names do. The
 * caller frees *text, which is what was run. */
static tn_rc run_what_loads(struct tn_flow *flow, const struct tn_draft *draft, char **text,
                            struct tn_results *out, struct tn_err *err)
{
    struct tn_run_options options = tn_flow_run_options(flow, true);
    cJSON *missing = tn_json_set_array(tn_change_state(&flow->step), "missing_names");
    *text = tn_blocks_text(&draft->blocks);
    for (bool again = true; again;) {
        tn_results_release(out);
        tn_host_emit_take(&flow->host, "tests_started", NULL);
        TN_TRY(tn_suite_run(flow->subject, *text, &options, out, err));
        char *name = missing_name(out);
        if (!name || cJSON_GetArraySize(missing) == MAX_MISSING_NAMES) {
            free(name);
            break;
        }
        tn_json_push_str(missing, name);
        char *less = tn_flow_loadable_text(flow, &draft->blocks);
        again = !tn_equal(less, *text);
        if (!again)
            cJSON_DeleteItemFromArray(missing, cJSON_GetArraySize(missing) - 1);
        free(*text);
        *text = less;
        free(name);
    }
    return TN_OK;
}

static bool once_passed(const struct tn_draft *draft, const char *test)
{
    const char *id = *test ? tn_draft_block_of(draft, test) : NULL;
    return !id || tn_flow_is_kept(draft, test) ||
           tn_json_bool(tn_draft_known(draft, id, test), "passed_before", false);
}

/* That a suspected bug has gone needs no decision, unless the test is the user's. */
static bool note_mended(struct tn_flow *flow, const struct tn_draft *draft,
                        const struct tn_test_record *record)
{
    const char *id = tn_draft_block_of(draft, record->name);
    if (!id || strchr(record->name, '[') || !tn_draft_is_tenons(draft, id, record->name))
        return false;
    struct tn_test_record passing = *record;
    passing.outcome = TN_TEST_XPASSED;
    cJSON *change = tn_flow_note_regression(flow, draft, &passing);
    tn_json_set_str(change, "verdict", "intended");
    tn_json_set_bool(change, "mended", true);
    return true;
}

/* pytest never runs the test of a crash, so it cannot tell that the crash has gone. */
static tn_rc retry_crashes(struct tn_flow *flow, const struct tn_draft *draft, const char *text,
                           const struct tn_results *results, struct tn_err *err)
{
    static const char UNRUN[] = "run=False,";
    struct tn_strvec names = {0};
    TN_EACH (const struct tn_test_record, record, &results->records) {
        char *test = record->outcome == TN_TEST_XFAILED ? tn_pieces_text(text, record->name) : NULL;
        if (test && strstr(test, UNRUN))
            tn_strvec_push(&names, record->name);
        free(test);
    }
    struct tn_run_options options = tn_flow_run_options(flow, false);
    struct tn_results tried = {0};
    char *running = tn_replace(text, UNRUN, "run=True,");
    options.only = &names;
    tn_rc rc = names.len ? tn_suite_run(flow->subject, running, &options, &tried, err) : TN_OK;
    TN_EACH (const struct tn_test_record, record, &tried.records)
        if (*record->name && record->outcome != TN_TEST_CRASHED && record->outcome != TN_TEST_HUNG)
            note_mended(flow, draft, record);
    free(running);
    tn_results_release(&tried);
    tn_strvec_release(&names);
    return rc;
}

static void explain(struct tn_flow *flow, const struct tn_results *results)
{
    size_t failing = tn_regressions_kept(tn_flow_state(flow, "changes"));
    size_t all = results->records.len;
    if (failing)
        tn_change_explain(&flow->step, "%zu of %zu earlier test%s now fail%s", failing,
                          TN_MAX(all, failing), tn_plural(all), failing == 1 ? "s" : "");
    else
        tn_change_explain(
            &flow->step, "%zu earlier test%s still pass%s%s", all, tn_plural(all),
            all == 1 ? "es" : "",
            tn_flow_adds_tests(flow)
                ? ""
                : "; the code is as it was, so none is added (--more searches again)");
}

static tn_rc recheck(struct tn_flow *flow, struct tn_draft *draft, struct tn_results *results,
                     struct tn_err *err)
{
    TN_TRY(tn_draft_load(flow->session, draft, err));
    char *text = NULL;
    tn_rc rc = run_what_loads(flow, draft, &text, results, err);
    tn_flow_forget_mended(flow, results);
    if (rc == TN_OK && !tn_flow_flag(flow, "up_to_date"))
        rc = retry_crashes(flow, draft, text, results, err);
    tn_json_set_int(flow->step.state, "rechecked", tn_fingerprint_of_code(text));
    bool stands = tn_results_green(results) && !tn_json_first(tn_flow_state(flow, "changes"));
    flow->last_run = text && stands ? tn_hash_text(text) : 0;
    free(text);
    TN_TRY(rc);
    const cJSON *missing = tn_json_first(tn_flow_state(flow, "missing_names"));
    TN_EACH (const struct tn_test_record, record, &results->records) {
        if (tn_record_is_good(record) || !once_passed(draft, record->name) ||
            (record->outcome == TN_TEST_XPASSED && note_mended(flow, draft, record)))
            continue;
        cJSON *regression = tn_flow_note_regression(flow, draft, record);
        for (const cJSON *name = missing; name; name = name->next)
            if (tn_equal(record->error_type, "NameError") &&
                tn_mentions(record->message, name->valuestring))
                tn_json_set_strf(regression, "new", "%s can no longer be imported",
                                 name->valuestring);
    }
    if (missing && !tn_regressions_kept(tn_flow_state(flow, "changes"))) {
        char *message = tn_format("cannot import name '%s'", missing->valuestring);
        struct tn_test_record record = {
            .name = "", .error_type = "ImportError", .message = message};
        tn_json_set_bool(tn_flow_note_regression(flow, draft, &record), "yours", false);
        free(message);
    }
    tn_draft_store(draft, &flow->step);
    explain(flow, results);
    return tn_flow_record_results(flow, results, err);
}

void tn_flow_ask_about_changes(struct tn_flow *flow, enum tn_stage next)
{
    size_t undecided = tn_regressions_undecided(tn_flow_state(flow, "changes"));
    tn_change_go(&flow->step, next, undecided ? TN_CHECKPOINT_CHANGES : TN_CHECKPOINT_NONE);
    tn_json_set_strf(flow->step.state, "prompt", "%zu test%s now fail%s", undecided,
                     tn_plural(undecided), undecided == 1 ? "s" : "");
}

tn_rc tn_flow_recheck(struct tn_flow *flow, struct tn_err *err)
{
    struct tn_draft draft = {0};
    struct tn_results results = {0};
    tn_rc rc = recheck(flow, &draft, &results, err);
    flow->step.stage = TN_STAGE_COUNT;
    flow->step.action = "proceed";
    tn_json_set_str(tn_change_state(&flow->step), "recheck", NULL);
    enum tn_stage next = tn_state_stage(flow->session->state);
    TN_JSON_EACH (each, tn_flow_state(flow, "changes"))
        next = tn_regression_is_due(each) ? TN_MIN(next, TN_STAGE_GENERATE) : next;
    tn_flow_ask_about_changes(flow, next);
    tn_results_release(&results);
    tn_draft_release(&draft);
    return rc;
}
