#include "flow/session/view.h"

#include "base/text.h"
#include "flow/session/history.h"
#include "flow/session/plan.h"
#include "flow/session/rejections.h"
#include "flow/session/snapshot.h"
#include "store/sessions.h"
#include "suite/run/results.h"
#include "suite/text/pieces.h"

tn_rc tn_view_snapshot(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    (void)args, (void)err;
    tn_session_snapshot(session, result);
    return TN_OK;
}

static const char *format_of(const char *name)
{
    return tn_ends_with(name, ".md") ? "markdown" : tn_ends_with(name, ".json") ? "json" : "python";
}

static void add_revisions(const struct tn_history *history, const char *name, cJSON *revisions)
{
    TN_JSON_EACH (row, history->rows) {
        int64_t number = tn_json_int(row, "revision", 0);
        if (tn_json_int(tn_json_get(row, "manifest"), name, 0) == number)
            cJSON_AddItemToArray(revisions, tn_history_entry(history, number));
    }
}

tn_rc tn_view_artifact(struct tn_session *session, const cJSON *args, cJSON *result,
                       struct tn_err *err)
{
    const char *name = tn_json_str(args, "name", NULL);
    int64_t revision = tn_json_int(args, "revision", session->head);
    if (!name) {
        enum tn_stage stage;
        TN_TRY(tn_stage_parse(tn_json_str(args, "stage", ""), &stage, err));
        name = tn_stage_artifact(stage);
    }
    const char *text = NULL;
    TN_TRY(tn_session_text_at(session, revision, name, &text, err));
    tn_json_set_str(result, "name", name);
    tn_json_set_int(result, "revision", revision);
    tn_json_set_str(result, "format", format_of(name));
    tn_json_set_str(result, "text", text);
    tn_json_set_bool(result, "editable", text && tn_artifact_is_editable(name));
    tn_json_set_strf(result, "path", "%s/%s", session->folder, name);
    struct tn_history history;
    tn_rc rc = tn_history_load(session, &history, err);
    add_revisions(&history, name, tn_json_set_array(result, "revisions"));
    tn_history_release(&history);
    return rc;
}

static tn_rc add_difference(struct tn_session *session, int64_t from, int64_t to, const char *name,
                            cJSON *changes, struct tn_err *err)
{
    const char *old = NULL, *new = NULL;
    TN_TRY(tn_session_text_at(session, from, name, &old, err));
    TN_TRY(tn_session_text_at(session, to, name, &new, err));
    if (tn_equal(old, new))
        return TN_OK;
    cJSON *change = tn_json_push_object(changes);
    tn_json_set_str(change, "name", name);
    tn_json_set_str(change, "format", format_of(name));
    tn_json_set_str(change, "old", old);
    tn_json_set_str(change, "new", new);
    return TN_OK;
}

tn_rc tn_view_compare(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    /* What people read, most telling first; the rest is shown when it is asked for by name. */
    static const char *const readable[] = {
        TN_ARTIFACT_SUITE,     TN_ARTIFACT_REQUIREMENTS, TN_ARTIFACT_PLAN_DIGEST, TN_ARTIFACT_DOC,
        TN_ARTIFACT_DIAGNOSIS, TN_ARTIFACT_REPORT,       TN_ARTIFACT_SOURCE};
    int64_t from = tn_json_int(args, "from", session->head);
    int64_t to = tn_json_int(args, "to", session->head);
    const char *name = tn_json_str(args, "name", NULL);
    cJSON *changes = tn_json_set_array(result, "changes");
    if (name)
        return add_difference(session, from, to, name, changes, err);
    for (size_t i = 0; i < TN_COUNT(readable); i++)
        TN_TRY(add_difference(session, from, to, readable[i], changes, err));
    return TN_OK;
}

tn_rc tn_view_history(struct tn_session *session, const cJSON *args, cJSON *result,
                      struct tn_err *err)
{
    (void)args;
    struct tn_history history;
    cJSON *entries = tn_json_set_array(result, "history");
    cJSON *events = NULL;
    tn_rc rc = tn_history_load(session, &history, err);
    for (size_t i = 0; i < history.by_number.len; i++)
        cJSON_AddItemToArray(entries, tn_history_entry(&history, (int64_t)i + 1));
    tn_history_release(&history);
    if (rc == TN_OK &&
        (rc = tn_store_session_events(session->db, session->id, &events, err)) == TN_OK)
        tn_json_set_take(result, "events", events);
    return rc;
}

static void copy_list(cJSON *to, const char *key, const cJSON *list)
{
    tn_json_set_take(to, key,
                     cJSON_IsArray(list) ? cJSON_Duplicate(list, true) : cJSON_CreateArray());
}

static void show_first_test(cJSON *shown, const char *body)
{
    struct tn_strvec names = {0};
    tn_pieces_tests(body ? body : "", &names);
    char *test = names.len ? tn_pieces_text(body, names.items[0]) : NULL;
    if (test) {
        tn_json_set_str(shown, "example", test);
        tn_json_set_str(shown, "example_from", "its first test");
    }
    free(test);
    tn_strvec_release(&names);
}

tn_rc tn_view_plan(struct tn_session *session, const cJSON *args, cJSON *result, struct tn_err *err)
{
    static const char *const fields[] = {"block_id", "name",    "callable",    "priority",
                                         "goal",     "example", "example_from"};
    (void)args;
    cJSON *plan = NULL;
    TN_TRY(tn_session_json(session, TN_ARTIFACT_PLAN, &plan, err));
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    tn_json_set_int(result, "revision", session->head);
    cJSON *cases = tn_json_set_array(result, "cases");
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        const char *id = tn_case_id(each);
        cJSON *shown = tn_json_push_object(cases);
        for (size_t i = 0; i < TN_COUNT(fields); i++)
            tn_json_set_str(shown, fields[i], tn_json_str(each, fields[i], ""));
        tn_json_set_copy(shown, "domain", tn_json_get(each, "domain"));
        tn_json_set_copy(shown, "laws", tn_json_get(each, "laws"));
        show_first_test(shown, tn_draft_body(&draft, id));
        copy_list(shown, "requirements", tn_json_get(each, "requirements"));
        tn_json_set_str(shown, "set", tn_case_set_name(tn_plan_set_of(plan, id)));
        tn_json_set_bool(shown, "done", tn_names_have(tn_json_get(session->state, "done"), id));
    }
    tn_draft_release(&draft);
    cJSON_Delete(plan);
    return rc;
}

cJSON *tn_view_test(const cJSON *record)
{
    static const char *const fields[] = {"name",    "block",     "seconds",
                                         "message", "traceback", "output"};
    const char *outcome = tn_json_str(record, "outcome", "");
    const cJSON *effect = tn_json_first(tn_json_get(record, "effects"));
    cJSON *test = cJSON_CreateObject();
    tn_json_set_str(test, "id", tn_json_str(record, "name", ""));
    for (size_t i = 0; i < TN_COUNT(fields); i++)
        tn_json_set_copy(test, fields[i], tn_json_get(record, fields[i]));
    if (tn_equal(outcome, tn_test_outcome_name(TN_TEST_HUNG))) {
        outcome = "timeout";
    } else if (tn_equal(outcome, tn_test_outcome_name(TN_TEST_XPASSED))) {
        outcome = "failed";
    } else if (cJSON_IsString(effect) && tn_equal(outcome, "passed")) {
        outcome = "failed";
        tn_json_set_strf(test, "message", "it tried to reach outside its folder: %s",
                         effect->valuestring);
    }
    tn_json_set_str(test, "outcome", outcome);
    return test;
}

tn_rc tn_view_tests(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    (void)args;
    cJSON *results = NULL;
    TN_TRY(tn_session_json(session, TN_ARTIFACT_RESULTS, &results, err));
    cJSON *tests = tn_json_set_array(result, "tests");
    TN_JSON_EACH (record, tn_json_get(results, "records"))
        cJSON_AddItemToArray(tests, tn_view_test(record));
    cJSON_Delete(results);
    return TN_OK;
}

static const char *status_of(const cJSON *results, const char *id)
{
    const char *status = "untested";
    TN_JSON_EACH (record, tn_json_get(results, "records")) {
        const char *outcome = tn_json_str(record, "outcome", "");
        if (!tn_equal(tn_json_str(record, "block", NULL), id))
            continue;
        if (tn_equal(outcome, "xfailed"))
            status = "suspected_bug";
        else if (!tn_equal(outcome, "passed") && !tn_equal(outcome, "skipped"))
            return "failed";
        else if (tn_equal(status, "untested"))
            status = "passed";
    }
    return status;
}

/* Under review, only the tests that the change adds count towards its branches and mutants. */
static void add_why(cJSON *block, const cJSON *entry, const char *old, const char *text,
                    const cJSON *results)
{
    struct tn_strvec names = {0};
    int64_t branches = 0, specified = 0, mutants = 0;
    cJSON *why = tn_json_set_object(block, "why");
    cJSON *requirements = tn_json_set_array(why, "requirements");
    tn_pieces_tests(text ? text : "", &names);
    for (size_t i = 0; i < names.len; i++) {
        const cJSON *known = tn_json_get(tn_json_get(entry, "tests"), names.items[i]);
        if (!old || tn_equal(old, text) || !tn_pieces_has_test(old, names.items[i]))
            branches += tn_json_int(known, "branches", 0);
        specified += !known || tn_json_str(known, "specified_by", NULL);
        TN_JSON_EACH (id, tn_json_get(known, "requirements"))
            tn_names_add(requirements, cJSON_GetStringValue(id));
    }
    TN_JSON_EACH (mutant, tn_json_get(results, "mutants")) {
        char *killer = tn_test_function_name(tn_json_str(mutant, "killed_by", ""));
        mutants += tn_strvec_has(&names, killer) &&
                   (!old || tn_equal(old, text) || !tn_pieces_has_test(old, killer));
        free(killer);
    }
    tn_json_set_int(block, "tests", (int64_t)names.len);
    tn_json_set_str(why, "failure", tn_json_str(entry, "failure", NULL));
    tn_json_set_str(why, "note",
                    tn_json_get(entry, "failure") ? tn_json_str(entry, "note", NULL) : NULL);
    tn_json_set_int(why, "branches", branches);
    tn_json_set_int(why, "mutants", mutants);
    tn_json_set_int(why, "specified", specified);
    tn_json_set_int(why, "recorded", (int64_t)names.len - specified);
    tn_strvec_release(&names);
}

static void add_block(const struct tn_session *session, const struct tn_draft *draft,
                      const char *id, const cJSON *results, cJSON *blocks)
{
    const cJSON *entry = tn_json_get(draft->entries, id);
    bool reviewing = tn_session_waiting_at(session) == TN_CHECKPOINT_BLOCKS;
    const char *review = reviewing ? tn_json_str(entry, "review", NULL) : NULL;
    const char *text = tn_draft_body(draft, id);
    const char *old = review ? tn_json_str(entry, "old", NULL) : text;
    bool set_aside = tn_json_first(tn_json_get(entry, "set_aside")) != NULL;
    if (tn_equal(review, "rejected"))
        text = tn_json_str(entry, "refused_text", NULL);
    struct tn_buf rejected_code = {0};
    const char *name = tn_json_str(entry, "name", "");
    int64_t rejected = 0;
    TN_JSON_EACH (each, tn_json_get(session->state, TN_STATE_REJECTED))
        if (tn_equal(tn_json_str(each, "block", NULL), id)) {
            tn_buf_printf(&rejected_code, "%s%s", rejected++ ? "\n\n" : "",
                          tn_json_str(each, "code", ""));
            name = *name ? name : tn_json_str(each, "callable", "");
        }
    bool gone = !text && !old && rejected;
    if (gone)
        text = old = rejected_code.data, review = NULL;
    if (!text && !old && !set_aside)
        return;
    bool untested = tn_json_get(entry, "review") &&
                    tn_state_stage(session->state) == TN_STAGE_EXECUTE &&
                    !tn_json_get(entry, "failure");
    cJSON *block = tn_json_push_object(blocks);
    tn_json_set_str(block, "id", id);
    tn_json_set_str(block, "name", name);
    tn_json_set_int(block, "rejected", rejected);
    tn_json_set_str(block, "old", old || review ? old : "");
    tn_json_set_str(block, "new", text ? text : "");
    tn_json_set_str(block, "change",
                    !review ? "none"
                    : !old  ? "new"
                    : !text ? "remove"
                            : "rewrite");
    tn_json_set_str(block, "review", review ? review : "none");
    tn_json_set_str(block, "status",
                    gone                 ? "rejected"
                    : !text && set_aside ? "set_aside"
                    : untested           ? "untested"
                                         : status_of(results, id));
    tn_json_set_bool(block, "pinned", tn_names_have(tn_json_get(session->state, "pinned"), id));
    tn_json_set_str(block, "author", tn_draft_author(draft, id));
    add_why(block, entry, old, gone ? NULL : text, results);
    tn_buf_release(&rejected_code);
}

static void add_missing(struct tn_blocks *blocks, const char *id)
{
    if (tn_block_id_valid(id) && !tn_blocks_find(blocks, id))
        tn_blocks_set(blocks, id, "");
}

void tn_view_list_blocks(const struct tn_session *session, const struct tn_draft *draft,
                         struct tn_blocks *out)
{
    tn_blocks_copy(out, &draft->blocks);
    TN_JSON_EACH (entry, draft->entries)
        add_missing(out, entry->string);
    TN_JSON_EACH (each, tn_json_get(session->state, TN_STATE_REJECTED))
        add_missing(out, tn_json_str(each, "block", ""));
}

tn_rc tn_view_blocks(struct tn_session *session, const cJSON *args, cJSON *result,
                     struct tn_err *err)
{
    (void)args;
    struct tn_draft draft;
    struct tn_blocks order = {0};
    cJSON *results = NULL;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK)
        rc = tn_units_results(session, &results, err);
    tn_view_list_blocks(session, &draft, &order);
    tn_json_set_int(result, "revision", session->head);
    cJSON *blocks = tn_json_set_array(result, "blocks");
    TN_EACH (const struct tn_block, block, &order)
        add_block(session, &draft, block->id, results, blocks);
    tn_blocks_release(&order);
    tn_draft_release(&draft);
    cJSON_Delete(results);
    return rc;
}
