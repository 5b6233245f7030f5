/* The developer's edits: what is checked, and what each makes stale. */
#include "base/fs.h"
#include "base/text.h"
#include "flow/session/carry.h"
#include "flow/session/plan.h"
#include "flow/session/steer.h"
#include "flow/stages/flow.h"
#include "store/sessions.h"
#include "suite/run/guards.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"

/* An editor checks `text`, sets *line on a failure, and describes the change. */
typedef tn_rc editor(struct tn_session *session, const char *text, struct tn_change *change,
                     int *line, struct tn_err *err);

static tn_rc edit_doc(struct tn_session *session, const char *text, struct tn_change *change,
                      int *line, struct tn_err *err)
{
    (void)session, (void)line, (void)err;
    tn_change_put(change, TN_ARTIFACT_DOC, text);
    return TN_OK;
}

/* Everything from the plan on is made again, bar the blocks that are the developer's. */
static tn_rc restart_from_plan(struct tn_session *session, struct tn_change *change,
                               struct tn_err *err)
{
    static const char *const lasting[] = {"source_hash",    "callables",      "stages",
                                          "pinned",         "notes",          "notes_read",
                                          "round",          "import_hashes",  "changed_sources",
                                          "delivered_hash", "withdrawn",      "only_for_coverage",
                                          "recheck",        "changes",        "missing_names",
                                          "cases_moved",    TN_STATE_REJECTED};
    static const char *const stale[] = {
        TN_ARTIFACT_PLAN,      TN_ARTIFACT_PLAN_DIGEST, TN_ARTIFACT_RESULTS, TN_ARTIFACT_ANALYSIS,
        TN_ARTIFACT_DIAGNOSIS, TN_ARTIFACT_REPORT,      TN_ARTIFACT_PROPOSAL};
    TN_JSON_EACH (item, session->state) {
        bool lasts = tn_json_get(change->state, item->string) != NULL;
        for (size_t i = 0; i < TN_COUNT(lasting); i++)
            lasts |= tn_equal(item->string, lasting[i]);
        if (!lasts)
            tn_json_set_str(change->state, item->string, NULL);
    }
    for (size_t i = 0; i < TN_COUNT(stale); i++)
        tn_change_put(change, stale[i], NULL);
    tn_change_go(change, TN_STAGE_PLAN, TN_CHECKPOINT_NONE);

    struct tn_draft draft;
    struct tn_strvec stale_ids = {0};
    tn_rc rc = tn_draft_load(session, &draft, err);
    bool any = tn_draft_has_loose_text(&draft);
    TN_EACH (const struct tn_block, block, &draft.blocks)
        any |= tn_draft_is_protected(&draft, session->state, block->id);
    TN_JSON_EACH (entry, draft.entries) {
        bool frame = any && !tn_block_case_number(entry->string);
        if (!frame && !tn_draft_is_protected(&draft, session->state, entry->string))
            tn_strvec_push(&stale_ids, entry->string);
    }
    TN_EACH (char *, id, &stale_ids) {
        tn_blocks_remove(&draft.blocks, *id);
        cJSON_DeleteItemFromObjectCaseSensitive(draft.entries, *id);
    }
    tn_draft_settle(&draft);
    tn_draft_store(&draft, change);
    tn_strvec_release(&stale_ids);
    tn_draft_release(&draft);
    return rc;
}

static tn_rc edit_requirements(struct tn_session *session, const char *text,
                               struct tn_change *change, int *line, struct tn_err *err)
{
    struct tn_requirement_list list = {0};
    char *tidy = tn_requirements_tidy(text);
    const struct tn_facts *facts = session->flow ? session->flow->facts : NULL;
    tn_rc rc = tn_requirements_parse(tidy, facts, &list, line, err);
    if (rc == TN_OK && facts)
        rc = tn_flow_vet_requirements(session->flow, tidy, &list, line, err);
    if (rc == TN_OK)
        rc = tn_carry_note_requirements(session, tidy, change, err);
    tn_change_put_take(change, TN_ARTIFACT_REQUIREMENTS, tidy);
    tn_json_set_bool(change->state, "more_wanted", true);
    if (tn_session_waiting_at(session) == TN_CHECKPOINT_REQUIREMENTS)
        tn_json_set_strf(change->state, "prompt", "%zu requirement%s, edited", list.len,
                         tn_plural(list.len));
    else if (rc == TN_OK)
        rc = restart_from_plan(session, change, err);
    tn_requirements_release(&list);
    return rc;
}

/* Dropped cases lose their blocks, bar the developer's; a case that comes back, or is promoted, is
 * written anew if it has none. */
static tn_rc apply_plan(struct tn_session *session, const cJSON *plan, struct tn_change *change,
                        struct tn_err *err)
{
    struct tn_draft draft;
    cJSON *before = NULL;
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK)
        rc = tn_session_json(session, TN_ARTIFACT_PLAN, &before, err);
    bool removed = false, added = false;
    TN_JSON_EACH (each, tn_plan_cases(before)) {
        const char *id = tn_case_id(each);
        if (tn_plan_set_of(plan, id) == TN_SET_DROPPED &&
            tn_plan_set_of(before, id) != TN_SET_DROPPED &&
            !tn_json_bool(tn_json_get(draft.entries, id), "edited", false))
            removed |= tn_blocks_remove(&draft.blocks, id);
    }
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        const char *id = tn_case_id(each);
        if (tn_plan_set_of(plan, id) >= tn_plan_set_of(before, id) || tn_draft_body(&draft, id))
            continue;
        tn_names_remove(tn_change_list(change, session->state, "done"), id);
        cJSON_DeleteItemFromObjectCaseSensitive(draft.entries, id);
        tn_json_set_bool(change->state, "more_wanted", true);
        added = true;
    }
    TN_JSON_EACH (each, tn_plan_cases(before)) {
        if (tn_plan_set_of(plan, tn_case_id(each)) == TN_SET_DROPPED &&
            !tn_draft_body(&draft, tn_case_id(each)))
            cJSON_DeleteItemFromObjectCaseSensitive(draft.entries, tn_case_id(each));
    }
    if (tn_json_get(session->manifest, TN_ARTIFACT_BLOCKS))
        tn_draft_store(&draft, change);
    tn_carry_note_moves(session->state, before, plan, change);
    tn_plan_store(plan, change);
    /* The search takes what it has handed over for covered. */
    if (added && session->flow && session->flow->worker_is_free)
        tn_flow_forget_search(session->flow);
    if (removed)
        tn_steer_retest(session, change);
    if (added && tn_state_stage(session->state) >= TN_STAGE_REPORT)
        tn_steer_reopen(session, change);
    if (tn_session_waiting_at(session) == TN_CHECKPOINT_PLAN) {
        char *summary = tn_plan_summary(plan);
        tn_json_set_str(change->state, "prompt", summary);
        free(summary);
    }
    tn_draft_release(&draft);
    cJSON_Delete(before);
    return rc;
}

static tn_rc edit_plan(struct tn_session *session, const char *text, struct tn_change *change,
                       int *line, struct tn_err *err)
{
    cJSON *plan = NULL;
    TN_TRY(tn_plan_parse(text, &plan, line, err));
    tn_rc rc = apply_plan(session, plan, change, err);
    cJSON_Delete(plan);
    return rc;
}

/* Only a worker can tell, and it is free only at a checkpoint; otherwise the next run will. */
static tn_rc check_syntax(struct tn_session *session, const struct tn_draft *draft, int *line,
                          struct tn_err *err)
{
    struct tn_flow *flow = session->flow;
    if (!tn_flow_borrow_worker(flow))
        return TN_OK;
    struct tn_violations violations = {0};
    char *text = tn_blocks_text(&draft->blocks);
    tn_rc rc = tn_guards_check(flow->subject, text, NULL, &violations, err);
    tn_flow_return_worker(flow);
    TN_EACH (const struct tn_violation, violation, &violations) {
        if (rc == TN_OK && violation->guard == TN_GUARD_SYNTAX) {
            *line = violation->line;
            rc = tn_fail(err, TN_EINPUT, "%s", violation->reason);
        }
    }
    tn_violations_release(&violations);
    free(text);
    return rc;
}

static void take_block(struct tn_draft *draft, const char *id, const char *body)
{
    tn_draft_propose(draft, id, body, "developer");
    cJSON *entry = tn_draft_entry(draft, id);
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "refused_text");
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "set_aside");
    tn_json_set_bool(entry, "rejected", body == NULL);
    tn_json_set_bool(entry, "edited", true);
    if (tn_json_get(entry, "review"))
        tn_json_set_str(entry, "review", "approved");
    TN_JSON_EACH (known, body ? tn_json_get(entry, "tests") : NULL)
        if (!tn_draft_is_tenons(draft, id, known->string))
            tn_json_set_str(known, "specified_by", "developer");
}

/* A formatter's work is not taken for the developer's. */
static bool same_but_for_layout(const char *a, const char *b)
{
    return a && b ? tn_fingerprint(a, strlen(a)) == tn_fingerprint(b, strlen(b)) : a == b;
}

static tn_rc edit_suite(struct tn_session *session, const char *text, struct tn_change *change,
                        int *line, struct tn_err *err)
{
    struct tn_blocks edited = {0};
    tn_rc rc = tn_blocks_parse(text, &edited, err);
    if (rc != TN_OK) {
        *line = tn_error_line(err);
        return rc;
    }
    if (!edited.len) {
        tn_blocks_release(&edited);
        tn_fail(err, TN_EINPUT, "the file has lost its BLOCK markers");
        return tn_err_hint(err, "keep each block between its START and END lines");
    }
    struct tn_draft draft;
    struct tn_strvec ids = {0};
    rc = tn_draft_load(session, &draft, err);
    TN_EACH (const struct tn_block, block, &draft.blocks)
        tn_strvec_push(&ids, block->id);
    TN_EACH (const struct tn_block, block, &edited)
        tn_strvec_push_unique(&ids, block->id);
    for (size_t i = 0; i < ids.len && rc == TN_OK; i++) {
        const struct tn_block *block = tn_blocks_find(&edited, ids.items[i]);
        const char *body = block ? block->body : NULL;
        if (!same_but_for_layout(body, tn_draft_body(&draft, ids.items[i])))
            take_block(&draft, ids.items[i], body);
    }
    tn_strvec_release(&ids);
    tn_blocks_release(&draft.blocks);
    draft.blocks = edited;
    if (rc == TN_OK && (rc = check_syntax(session, &draft, line, err)) == TN_OK) {
        tn_draft_store(&draft, change);
        tn_steer_retest(session, change);
    }
    tn_draft_release(&draft);
    return rc;
}

static int count_lines(const char *text, const char *end)
{
    int count = 0;
    for (; text < end; text++)
        count += *text == '\n';
    return count;
}

/* The block's other tests stay under review. Gives the number of its lines above the test. */
static int take_test(struct tn_draft *draft, const char *id, const char *test, const char *text)
{
    const char *body = tn_draft_body(draft, id);
    char *old = tn_pieces_text(body, test);
    char *ended = tn_format("%s%s", text, tn_ends_with(text, "\n") ? "" : "\n");
    char *changed = tn_pieces_replace(body, test, ended);
    int above = count_lines(body, strstr(body, old));
    bool was_proposed = tn_draft_is_proposed(draft, id);
    struct tn_strvec units = {0};
    take_block(draft, id, changed);
    if (was_proposed && tn_json_get(tn_draft_entry(draft, id), "review"))
        tn_json_set_str(tn_draft_entry(draft, id), "review", "proposed");
    tn_units_list(ended, &units);
    tn_strvec_push(&units, test);
    TN_EACH (char *, unit, &units)
        tn_unit_approve(draft, id, *unit);
    tn_strvec_release(&units);
    free(changed);
    free(ended);
    free(old);
    return above;
}

/* `part` is a block's id, or a test's name. */
static tn_rc edit_part(struct tn_session *session, const char *part, const char *text,
                       struct tn_change *change, int *line, struct tn_err *err)
{
    struct tn_draft draft;
    bool whole = tn_block_id_valid(part);
    tn_rc rc = tn_draft_load(session, &draft, err);
    char *id = tn_strdup(whole ? part : tn_draft_block_of(&draft, part));
    /* Blank lines at the top of a block are dropped on the way in. */
    int above = whole ? -count_lines(text, tn_skip_space(text)) : 0;
    if (rc == TN_OK && !id) {
        tn_fail(err, TN_EINPUT, "there is no block or test of that name");
        rc = tn_err_hint(err, "the ids of blocks are HEADER, CASE_01 and up, and FOOTER");
    }
    if (rc == TN_OK && whole)
        take_block(&draft, id, *tn_skip_space(text) ? text : NULL);
    else if (rc == TN_OK)
        above = take_test(&draft, id, part, text);
    if (rc == TN_OK)
        rc = check_syntax(session, &draft, line, err);
    if (*line)
        *line = TN_MAX(TN_MAX(*line - tn_blocks_body_line(&draft.blocks, id) + 1, 1) - above, 1);
    free(id);
    if (rc == TN_OK) {
        tn_draft_store(&draft, change);
        tn_steer_retest(session, change);
    }
    tn_draft_release(&draft);
    return rc;
}

/* In the order of the stages: an edit of one may remove those after it. */
static const struct {
    const char *name;
    editor *edit;
} editors[] = {
    {TN_ARTIFACT_DOC, edit_doc},
    {TN_ARTIFACT_REQUIREMENTS, edit_requirements},
    {TN_ARTIFACT_PLAN, edit_plan},
    {TN_ARTIFACT_SUITE, edit_suite},
};

static editor *editor_of(const char *name)
{
    for (size_t i = 0; i < TN_COUNT(editors); i++) {
        if (tn_equal(name, editors[i].name))
            return editors[i].edit;
    }
    return NULL;
}

bool tn_artifact_is_editable(const char *name)
{
    return editor_of(name) != NULL;
}

/* At a checkpoint nothing runs, but the search may have built on what is no longer there. */
static tn_rc commit_edit(struct tn_session *session, struct tn_change *change, struct tn_err *err)
{
    bool restarts =
        tn_json_get(change->state, "stage") && tn_state_stage(change->state) == TN_STAGE_PLAN;
    return tn_steer_commit(session, change, restarts || !tn_session_waiting_at(session), err);
}

/* `shown` is the name for messages. */
static tn_rc edit(struct tn_session *session, const char *name, const char *block,
                  const char *shown, const char *typed, int *line, struct tn_err *err)
{
    if (strlen(typed) > TN_MAX_ARTIFACT_BYTES)
        return tn_fail(err, TN_ELIMIT, "%s is over %d MiB", shown, TN_MAX_ARTIFACT_BYTES >> 20);
    const char *present = NULL;
    TN_TRY(tn_session_text(session, name, &present, err));
    if (!present)
        return tn_fail(err, TN_EINPUT, "there is no %s yet", name);
    char *text = tn_normalize_lines(tn_strdup(typed));
    struct tn_change change = tn_steer_begin(session, "edit");
    tn_change_explain(&change, "edited %s", block ? block : name);
    tn_rc rc = block ? edit_part(session, block, text, &change, line, err)
                     : editor_of(name)(session, text, &change, line, err);
    free(text);
    if (rc == TN_OK && !tn_equal(present, tn_json_str(change.artifacts, name, NULL)))
        return commit_edit(session, &change, err);
    tn_change_release(&change);
    if (rc == TN_EINPUT)
        return *line ? tn_err_wrap(err, "%s:%d", shown, *line) : tn_err_wrap(err, "%s", shown);
    return rc;
}

tn_rc tn_steer_edit(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    const char *test = tn_json_str(args, "test", NULL);
    const char *block = tn_json_str(args, "block", test);
    const char *name = block ? TN_ARTIFACT_SUITE : tn_json_str(args, "name", "");
    const char *text = tn_json_str(args, "text", NULL);
    if (!editor_of(name) || !text) {
        tn_fail(err, TN_EINPUT, text ? "'%s' cannot be edited" : "no text came for %s", name);
        return tn_err_hint(err, "edit %s, %s, %s or %s", TN_ARTIFACT_DOC, TN_ARTIFACT_REQUIREMENTS,
                           TN_ARTIFACT_PLAN, TN_ARTIFACT_SUITE);
    }
    TN_TRY(test ? tn_steer_check_unit(session, args, test, result, err)
                : tn_steer_check_fresh(session, args, name, block, result, err));
    int line = 0;
    tn_rc rc = edit(session, name, block, block ? block : name, text, &line, err);
    if (line)
        tn_json_set_int(result, "line", line);
    return rc;
}

tn_rc tn_steer_case(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    static const char *const actions[] = {"promote", "defer", "drop"};
    static const char *const done[] = {"promoted", "deferred", "dropped"};
    const char *id = tn_json_str(args, "block", "");
    const char *action = tn_json_str(args, "action", "");
    enum tn_case_set set = TN_SET_SMOKE;
    while (set <= TN_SET_DROPPED && !tn_equal(action, actions[set]))
        set++;
    if (set > TN_SET_DROPPED) {
        tn_fail(err, TN_EINPUT, "a case has no action '%s'", action);
        return tn_err_hint(err, "promote, defer or drop it");
    }
    const char *seen = NULL;
    cJSON *plan = NULL, *earlier = NULL;
    TN_TRY(tn_session_text_at(session, tn_json_int(args, "revision", session->head),
                              TN_ARTIFACT_PLAN, &seen, err));
    TN_TRY(tn_session_json(session, TN_ARTIFACT_PLAN, &plan, err));
    tn_rc rc = seen ? tn_json_parse(seen, strlen(seen), &earlier, err) : TN_OK;
    const cJSON *plan_case = tn_plan_find(plan, id);
    if (rc == TN_OK && !plan_case)
        rc = tn_fail(err, TN_EINPUT, "the plan has no case '%s'", id);
    /* Other cases may have moved since: only this one must be the one that was seen. */
    if (rc == TN_OK && !cJSON_Compare(plan_case, tn_plan_find(earlier, id), true))
        rc = tn_steer_check_fresh(session, args, TN_ARTIFACT_PLAN, NULL, result, err);
    if (rc == TN_OK && tn_plan_set_of(plan, tn_case_id(plan_case)) != set) {
        struct tn_change change = tn_steer_begin(session, actions[set]);
        tn_change_explain(&change, "%s %s", done[set], tn_case_id(plan_case));
        tn_plan_move(plan, tn_case_id(plan_case), set);
        if ((rc = apply_plan(session, plan, &change, err)) == TN_OK)
            rc = commit_edit(session, &change, err);
        tn_change_release(&change);
    }
    cJSON_Delete(plan);
    cJSON_Delete(earlier);
    return rc;
}

/* A file that holds any stored revision is one that a kill left behind, and no edit. */
static tn_rc read_if_edited(struct tn_session *session, const char *name, const char *path,
                            char **text, struct tn_err *err)
{
    bool known = true;
    if (!tn_json_get(session->manifest, name) || !tn_fs_is_file(path))
        return TN_OK;
    TN_TRY(tn_fs_read_text(path, TN_MAX_ARTIFACT_BYTES, text, err));
    tn_rc rc = tn_store_artifact_known(session->db, session->id, name, *text, &known, err);
    if (known)
        tn_set_string(text, NULL);
    return rc;
}

bool tn_steer_has_edited_files(struct tn_session *session)
{
    bool edited = false;
    for (size_t i = 0; i < TN_COUNT(editors) && !edited; i++) {
        char *path = tn_session_path(session, editors[i].name), *text = NULL;
        struct tn_err unreadable; /* taking it in will say why */
        edited =
            read_if_edited(session, editors[i].name, path, &text, &unreadable) != TN_OK || text;
        free(text);
        free(path);
    }
    return edited;
}

tn_rc tn_steer_take_edited_files(struct tn_session *session, struct tn_err *err)
{
    char *paths[TN_COUNT(editors)], *texts[TN_COUNT(editors)] = {0};
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < TN_COUNT(editors); i++) {
        paths[i] = tn_session_path(session, editors[i].name);
        if (rc == TN_OK)
            rc = read_if_edited(session, editors[i].name, paths[i], &texts[i], err);
    }
    /* The last first: what the developer made of the suite outlasts an edit of the requirements. */
    for (size_t i = TN_COUNT(editors); i-- > 0;) {
        int line = 0;
        if (rc == TN_OK && texts[i])
            rc = edit(session, editors[i].name, NULL, paths[i], texts[i], &line, err);
        free(paths[i]);
        free(texts[i]);
    }
    return rc;
}
