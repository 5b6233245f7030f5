/* Gathers a report's data from the artifacts. */
#include "flow/report/report.h"

#include "base/path.h"
#include "base/text.h"
#include "flow/agent/agent.h"
#include "flow/session/history.h"
#include "flow/session/rejections.h"
#include "flow/session/snapshot.h"
#include "flow/session/view.h"
#include "suite/run/coverage.h"
#include "suite/text/pieces.h"

struct sources {
    struct tn_session *session;
    const struct tn_change *step; /* or NULL */
    cJSON *state;
    cJSON *results;
    cJSON *blocks;
    cJSON *codemap;
    cJSON *existing;
};

static tn_rc text_of(const struct sources *from, const char *name, const char **text,
                     struct tn_err *err)
{
    const cJSON *changed = from->step ? tn_json_get(from->step->artifacts, name) : NULL;
    *text = cJSON_GetStringValue(changed);
    return changed ? TN_OK : tn_session_text(from->session, name, text, err);
}

static tn_rc json_of(const struct sources *from, const char *name, cJSON **value,
                     struct tn_err *err)
{
    const char *text = NULL;
    TN_TRY(text_of(from, name, &text, err));
    return text ? tn_json_parse(text, strlen(text), value, err) : TN_OK;
}

static tn_rc load(struct sources *from, struct tn_err *err)
{
    from->state = cJSON_Duplicate(from->session->state, true);
    TN_JSON_EACH (item, from->step ? from->step->state : NULL) {
        if (cJSON_IsNull(item))
            cJSON_DeleteItemFromObjectCaseSensitive(from->state, item->string);
        else
            tn_json_set_copy(from->state, item->string, item);
    }
    if (from->step)
        tn_json_set_str(from->state, "status", tn_json_str(from->state, "verdict", "failed"));
    TN_TRY(json_of(from, TN_ARTIFACT_RESULTS, &from->results, err));
    TN_TRY(json_of(from, TN_ARTIFACT_BLOCKS, &from->blocks, err));
    TN_TRY(json_of(from, TN_ARTIFACT_CODEMAP, &from->codemap, err));
    return json_of(from, TN_ARTIFACT_EXISTING, &from->existing, err);
}

static void release(struct sources *from)
{
    cJSON_Delete(from->state);
    cJSON_Delete(from->results);
    cJSON_Delete(from->blocks);
    cJSON_Delete(from->codemap);
    cJSON_Delete(from->existing);
}

static void copy_list(cJSON *to, const char *key, const cJSON *list)
{
    tn_json_set_take(to, key,
                     cJSON_IsArray(list) ? cJSON_Duplicate(list, true) : cJSON_CreateArray());
}

/* Blocks may be renumbered on delivery, so a test is looked for by its name. */
static const cJSON *known_of(const struct sources *from, const cJSON *record, const cJSON **block)
{
    char *name = tn_test_function_name(tn_json_str(record, "name", ""));
    *block = tn_json_get(from->blocks, tn_json_str(record, "block", ""));
    const cJSON *known = tn_json_get(tn_json_get(*block, "tests"), name);
    for (const cJSON *other = tn_json_first(from->blocks); other && !known; other = other->next) {
        if ((known = tn_json_get(tn_json_get(other, "tests"), name)))
            *block = other;
    }
    free(name);
    return known;
}

static void add_tests(const struct sources *from, cJSON *data)
{
    cJSON *bugs = tn_json_set_array(data, "bugs");
    cJSON *tests = tn_json_set_array(data, "tests");
    TN_JSON_EACH (record, tn_json_get(from->results, "records")) {
        const cJSON *block = NULL, *known = known_of(from, record, &block);
        cJSON *test = tn_view_test(record);
        cJSON_DeleteItemFromObjectCaseSensitive(test, "id");
        tn_json_set_str(test, "error_type", tn_json_str(record, "error_type", ""));
        tn_json_set_str(test, "specified_by",
                        known ? tn_json_str(known, "specified_by", NULL) : "developer");
        tn_json_set_bool(test, "private", tn_json_bool(known, "private", false));
        copy_list(test, "requirements", tn_json_get(known, "requirements"));
        cJSON_AddItemToArray(tests, test);
        if (!tn_equal(tn_json_str(test, "outcome", NULL), "xfailed"))
            continue;
        const char *reason =
            tn_json_str(known, "suspected_bug", tn_json_str(record, "message", ""));
        const char *bare = tn_after_prefix(reason, "suspected bug: ");
        cJSON *bug = tn_json_push_object(bugs);
        tn_json_set_str(bug, "test", tn_json_str(record, "name", ""));
        tn_json_set_str(bug, "callable", tn_json_str(block, "name", ""));
        tn_json_set_str(bug, "reason", bare ? bare : reason);
        tn_json_set_str(bug, "evidence", tn_json_str(known, "evidence", NULL));
        tn_json_set_str(bug, "observed", tn_json_str(known, "observed", NULL));
        tn_json_set_str(bug, "repro", tn_json_str(known, "repro", NULL));
    }
}

static tn_rc add_requirements(const struct sources *from, cJSON *data, struct tn_err *err)
{
    const char *text = NULL, *suite = NULL;
    struct tn_draft draft = {.entries = from->blocks};
    TN_TRY(text_of(from, TN_ARTIFACT_REQUIREMENTS, &text, err));
    TN_TRY(text_of(from, TN_ARTIFACT_SUITE, &suite, err));
    TN_TRY(tn_blocks_parse(suite ? suite : "", &draft.blocks, err));
    tn_rc rc = tn_view_trace_requirements(text, &draft, from->state, data, err);
    tn_blocks_release(&draft.blocks);
    return rc;
}

static void add_outcome(cJSON *list, const cJSON *block, const char *test, const char *reason)
{
    cJSON *item = tn_json_push_object(list);
    tn_json_set_str(item, "block", block->string);
    tn_json_set_str(item, "test", test);
    tn_json_set_str(item, "reason", reason);
}

static void add_repairs(const struct sources *from, cJSON *data)
{
    cJSON *repaired = tn_json_set_array(data, "repaired");
    cJSON *set_aside = tn_json_set_array(data, "set_aside");
    cJSON *refused = tn_json_set_array(data, "refused");
    cJSON *rejected = tn_json_set_array(data, "rejected");
    TN_JSON_EACH (each, tn_json_get(from->state, TN_STATE_REJECTED))
        tn_json_push_str(rejected, tn_json_str(each, "test", ""));
    TN_JSON_EACH (block, from->blocks) {
        const cJSON *aside = tn_json_get(block, "set_aside");
        TN_JSON_EACH (item, aside)
            add_outcome(set_aside, block, item->string, cJSON_GetStringValue(item));
        TN_JSON_EACH (known, tn_json_get(block, "tests")) {
            if (tn_json_str(known, "last_error", NULL) && *known->string &&
                !tn_json_get(aside, known->string) && !tn_json_get(known, "suspected_bug"))
                add_outcome(repaired, block, known->string, tn_json_str(known, "observed", ""));
        }
        TN_JSON_EACH (item, tn_json_get(block, "refused"))
            add_outcome(refused, block, "", cJSON_GetStringValue(item));
        if (tn_json_get(block, "rolled_back")) {
            char *reason =
                tn_format("a repair was rolled back: %s", tn_json_str(block, "rolled_back", ""));
            add_outcome(refused, block, "", reason);
            free(reason);
        }
    }
}

static void add_mutants(const struct sources *from, cJSON *data)
{
    int64_t untried = 0;
    cJSON *survivors = tn_json_set_array(data, "survivors");
    TN_JSON_EACH (mutant, tn_json_get(from->results, "mutants")) {
        untried += tn_equal(tn_json_str(mutant, "state", NULL), "untried");
        if (tn_equal(tn_json_str(mutant, "state", NULL), "survived"))
            cJSON_AddItemToArray(survivors, cJSON_Duplicate(mutant, true));
    }
    tn_json_set_int(data, "mutants_untried", untried);
    tn_json_set_int(tn_json_get(data, "mutants"), "untried", untried);
}

static void add_limits(const struct sources *from, cJSON *data)
{
    cJSON *limits = tn_json_set_array(data, "limits");
    const char *model_off = tn_json_str(from->state, "model_off", NULL);
    size_t recorded = 0, all = 0;
    TN_JSON_EACH (test, tn_json_get(data, "tests")) {
        all++;
        recorded += !tn_json_str(test, "specified_by", NULL);
    }
    struct tn_strvec lines = {0};
    if (recorded)
        tn_strvec_pushf(&lines,
                        "%zu of %zu tests are recorded: they pin what the code does today, right "
                        "or wrong.",
                        recorded, all);
    if (from->existing)
        tn_strvec_pushf(&lines, "Coverage includes the project's own tests, which reach %.0f%%.",
                        tn_percent_shown(tn_json_double(from->existing, "percent", 0)));
    TN_JSON_EACH (name, tn_json_get(from->state, "changed_sources"))
        tn_strvec_pushf(&lines, "%s changed after the run began. The figures are for the new code.",
                        name->valuestring);
    if (tn_json_int(data, "failing_kept", 0) && !tn_json_get(from->state, "completed"))
        tn_strvec_push(&lines, "No test is added while an earlier one fails.");
    else if (!tn_json_get(from->state, "completed") &&
             tn_json_bool(from->state, "up_to_date", false))
        tn_strvec_push(&lines, "The code is as it was when the suite was written, so no test was "
                               "added; --more searches again.");
    if (model_off)
        tn_strvec_pushf(&lines, "The run finished without the model: %s", model_off);
    if (tn_json_str(from->state, "beside", NULL))
        tn_strvec_push(&lines, tn_json_str(from->state, "beside", ""));
    if (tn_equal(tn_json_str(from->session->options, "containment", NULL), "none"))
        tn_strvec_push(&lines, "The code ran without a sandbox.");
    for (size_t i = 0; i < lines.len; i++)
        tn_json_push_str(limits, lines.items[i]);
    tn_strvec_release(&lines);
}

static tn_rc add_decisions(const struct sources *from, cJSON *data, struct tn_err *err)
{
    struct tn_history history;
    tn_rc rc = tn_history_load(from->session, &history, err);
    cJSON *decisions = tn_json_set_array(data, "decisions");
    for (int64_t at = 1; rc == TN_OK && at <= history.head; at++) {
        if (tn_history_leads_to(&history, at, history.head))
            cJSON_AddItemToArray(decisions, tn_history_entry(&history, at));
    }
    tn_history_release(&history);
    return rc;
}

static void add_overview(const struct sources *from, cJSON *data)
{
    static const char *const options[] = {"generator", "model", "containment", "project_root"};
    struct tn_session ahead = *from->session;
    ahead.state = from->state;
    tn_session_summary(&ahead, data);
    for (size_t i = 0; i < TN_COUNT(options); i++)
        tn_json_set_str(data, options[i], tn_json_str(ahead.options, options[i], NULL));
    tn_json_set_str(data, "obstacle", tn_json_str(from->state, "obstacle", NULL));
    tn_json_set_str(data, "summary", tn_json_str(from->state, "summary", NULL));
    tn_json_set_int(data, "search_calls", tn_json_int(from->state, "search_calls", 0));
    copy_list(data, "trend", tn_json_get(from->state, "trend"));
    copy_list(data, "learned", tn_json_get(from->state, "learned"));
    copy_list(data, "abandoned", tn_json_get(from->state, "abandoned"));
    if (tn_json_get(from->results, "module_calls"))
        copy_list(data, "module_calls", tn_json_get(from->results, "module_calls"));
    copy_list(data, "uncovered", tn_json_get(from->results, "uncovered"));
}

static tn_rc gather(const struct sources *from, cJSON *data, struct tn_err *err)
{
    const char *source = NULL;
    cJSON *usage = NULL;
    add_overview(from, data);
    add_tests(from, data);
    add_repairs(from, data);
    add_mutants(from, data);
    add_limits(from, data);
    TN_TRY(add_requirements(from, data, err));
    TN_TRY(add_decisions(from, data, err));
    TN_TRY(tn_agent_usage(from->session->db, from->session->id, &usage, err));
    tn_json_set_take(data, "usage", usage);
    TN_TRY(text_of(from, TN_ARTIFACT_SOURCE, &source, err));
    tn_view_annotate(source, from->codemap, from->results, tn_json_set_object(data, "source"));
    return TN_OK;
}

static void put_cobertura(struct tn_buf *out, const struct sources *from)
{
    const char *file = tn_json_str(from->session->options, "source_file", "");
    const char *project = tn_json_str(from->session->options, "project_root", "/");
    char *root = tn_path_inside(file, project) ? tn_strdup(project) : tn_path_parent(file);
    struct tn_codemap map = {0};
    struct tn_coverage coverage = {0};
    tn_codemap_read(&map, from->codemap);
    tn_coverage_read(&coverage, &map, tn_json_get(from->results, "coverage"));
    tn_coverage_put_cobertura(out, &coverage, &map, root, tn_path_relative(file, root));
    tn_coverage_release(&coverage);
    tn_codemap_release(&map);
    free(root);
}

static tn_rc render(struct sources *from, const char *format, char **out, struct tn_err *err)
{
    struct tn_buf text = {0};
    cJSON *data = cJSON_CreateObject();
    tn_rc rc = load(from, err);
    if (rc == TN_OK && (rc = gather(from, data, err)) == TN_OK) {
        if (tn_equal(format, "md"))
            tn_report_put_markdown(&text, data);
        else if (tn_equal(format, "checkpoint"))
            tn_report_put_checkpoint(&text, data);
        else if (tn_equal(format, "html"))
            tn_report_put_html(&text, data);
        else if (tn_equal(format, "json"))
            tn_json_put_pretty(&text, data);
        else if (tn_equal(format, "junit"))
            tn_report_put_junit(&text, data);
        else if (tn_equal(format, "cobertura"))
            put_cobertura(&text, from);
        else
            rc = tn_fail(err, TN_EINPUT, "there is no report format '%s'", format);
    }
    if (rc == TN_OK)
        *out = tn_buf_detach(&text);
    cJSON_Delete(data);
    release(from);
    return rc;
}

tn_rc tn_report_render(struct tn_session *session, const char *format, char **out,
                       struct tn_err *err)
{
    return render(&(struct sources){.session = session}, format, out, err);
}

tn_rc tn_report_ahead(struct tn_session *session, const struct tn_change *step, char **out,
                      struct tn_err *err)
{
    return render(&(struct sources){.session = session, .step = step}, "md", out, err);
}

void tn_report_put_left_out(struct tn_buf *out, const cJSON *ratio)
{
    static const char *const keys[] = {"untried", "unreached"};
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        if (tn_json_int(ratio, keys[i], 0))
            tn_buf_printf(out, ", %lld %s", (long long)tn_json_int(ratio, keys[i], 0), keys[i]);
}

void tn_report_put_ratio(struct tn_buf *out, const cJSON *ratio)
{
    int64_t total = tn_json_int(ratio, "total", 0);
    if (total)
        tn_buf_printf(out, "%lld of %lld (%.0f%%)",
                      (long long)tn_json_int(ratio, "covered", tn_json_int(ratio, "killed", 0)),
                      (long long)total, tn_percent_shown(tn_ratio_percent(ratio)));
    else
        tn_buf_puts(out, "none");
    tn_report_put_left_out(out, ratio);
}
