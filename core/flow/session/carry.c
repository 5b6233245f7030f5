#include "flow/session/carry.h"

#include "base/hash.h"
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/session/rejections.h"
#include "flow/session/requirements.h"
#include "suite/text/pieces.h"
#include "target/words.h"

#define ADDED "requirements_added"
#define REMOVED "requirements_removed"
#define MOVES "cases_moved"
#define DEFINITIONS "definitions"

/* A requirement is known by its callable and its text, since ids are given anew. */
static char *key_of(const struct tn_requirement_entry *entry)
{
    return tn_format("%s\n%s", entry->callable ? entry->callable : "", entry->text);
}

/* Each text has been checked, or is tenon's own. */
static void read_requirements(const char *text, struct tn_requirement_list *out)
{
    struct tn_err ignored;
    int line = 0;
    tn_requirements_parse(text ? text : "", NULL, out, &line, &ignored);
}

static void list_keys(const char *text, struct tn_strvec *keys)
{
    struct tn_requirement_list list = {0};
    read_requirements(text, &list);
    TN_EACH (const struct tn_requirement_entry, entry, &list)
        tn_strvec_push_take(keys, key_of(entry));
    tn_requirements_release(&list);
}

/* What only `these` has cancels its entry in `opposite`, or else enters `noted`. */
static void note_surplus(const struct tn_strvec *these, const struct tn_strvec *others,
                         cJSON *noted, cJSON *opposite)
{
    TN_EACH (char *const, key, these) {
        if (tn_strvec_has(others, *key))
            continue;
        if (tn_names_have(opposite, *key))
            tn_names_remove(opposite, *key);
        else
            tn_names_add(noted, *key);
    }
}

/* Those that the developer has changed, and those that their requirements name. */
static void note_definitions(const cJSON *state, const char *present, const char *text,
                             const cJSON *added, struct tn_change *change)
{
    struct tn_map all = {0}, earlier = {0};
    struct tn_buf used = {0};
    cJSON *kept = tn_json_set_array(tn_change_state(change), DEFINITIONS);
    tn_requirements_definitions(text, &all);
    tn_requirements_definitions(present, &earlier);
    for (size_t i = 0; i < all.len; i++) {
        const struct tn_map_entry *each = &all.entries[i];
        if (!tn_equal(tn_map_get(&earlier, each->key), each->value) ||
            tn_names_have(tn_json_get(state, DEFINITIONS), each->value))
            tn_buf_printf(&used, "%s\n", each->key);
    }
    TN_JSON_EACH (key, added)
        tn_buf_printf(&used, "%s\n", key->valuestring);
    for (size_t before = SIZE_MAX; before != used.len;) {
        before = used.len;
        for (size_t i = 0; i < all.len; i++) {
            const char *code = all.entries[i].value;
            if (tn_find_word(tn_buf_str(&used), all.entries[i].key) && !tn_names_have(kept, code)) {
                tn_names_add(kept, code);
                tn_buf_printf(&used, "%s\n", code);
            }
        }
    }
    tn_buf_release(&used);
    tn_map_release(&earlier, free);
    tn_map_release(&all, free);
}

tn_rc tn_carry_note_requirements(struct tn_session *session, const char *edited,
                                 struct tn_change *change, struct tn_err *err)
{
    const char *present = NULL;
    struct tn_strvec before = {0}, after = {0};
    TN_TRY(tn_session_text(session, TN_ARTIFACT_REQUIREMENTS, &present, err));
    list_keys(present, &before);
    list_keys(edited, &after);
    cJSON *added = tn_change_list(change, session->state, ADDED);
    cJSON *removed = tn_change_list(change, session->state, REMOVED);
    note_surplus(&after, &before, added, removed);
    note_surplus(&before, &after, removed, added);
    note_definitions(session->state, present, edited, added, change);
    tn_strvec_release(&before);
    tn_strvec_release(&after);
    return TN_OK;
}

static void put_remaining(struct tn_buf *out, const char *text, const cJSON *removed)
{
    struct tn_requirement_list list = {0};
    struct tn_set lines = {0};
    read_requirements(text, &list);
    TN_EACH (const struct tn_requirement_entry, entry, &list) {
        char *key = key_of(entry);
        if (tn_names_have(removed, key))
            tn_set_add(&lines, (uint64_t)entry->line);
        free(key);
    }
    struct tn_span line;
    for (uint64_t number = 1; tn_next_line(&text, &line); number++)
        if (!tn_set_has(&lines, number))
            tn_buf_printf(out, "%.*s\n", TN_SPAN(line));
    tn_set_release(&lines);
    tn_requirements_release(&list);
}

char *tn_carry_requirements(const cJSON *state, const char *text)
{
    struct tn_buf out = {0};
    put_remaining(&out, text, tn_json_get(state, REMOVED));
    int number = tn_requirements_next_number(text);
    /* Those of no callable come first, before any heading names one. */
    for (int named = 0; named <= 1; named++)
        TN_JSON_EACH (key, tn_json_get(state, ADDED)) {
            int len = (int)strcspn(key->valuestring, "\n");
            if ((len > 0) != named)
                continue;
            if (named)
                tn_buf_printf(&out, "%s### `%.*s`\n\n", tn_ends_with(out.data, "\n\n") ? "" : "\n",
                              len, key->valuestring);
            tn_buf_printf(&out, "- R%d %s\n", number++, key->valuestring + len + 1);
        }
    TN_JSON_EACH (code, tn_json_get(state, DEFINITIONS))
        tn_buf_printf(&out, "\n```python\n%s\n```\n", code->valuestring);
    return tn_buf_detach(&out);
}

void tn_carry_note_moves(const cJSON *state, const cJSON *before, const cJSON *after,
                         struct tn_change *change)
{
    cJSON *moves = tn_change_list(change, state, MOVES);
    TN_JSON_EACH (each, tn_plan_cases(before)) {
        enum tn_case_set set = tn_plan_set_of(after, tn_case_id(each));
        if (set == tn_plan_set_of(before, tn_case_id(each)))
            continue;
        cJSON *move = tn_json_push_object(moves);
        tn_json_set_copy(move, "name", tn_json_get(each, "name"));
        tn_json_set_int(move, "set", set);
    }
}

void tn_carry_moves(const cJSON *state, cJSON *plan)
{
    TN_JSON_EACH (move, tn_json_get(state, MOVES))
        TN_JSON_EACH (each, tn_plan_cases(plan))
            if (tn_equal(tn_json_str(each, "name", ""), tn_json_str(move, "name", NULL)))
                tn_plan_move(plan, tn_case_id(each), (enum tn_case_set)tn_json_int(move, "set", 0));
}

bool tn_carry_was_moved(const cJSON *state, const cJSON *plan_case)
{
    TN_JSON_EACH (move, tn_json_get(state, MOVES))
        if (tn_equal(tn_json_str(plan_case, "name", ""), tn_json_str(move, "name", NULL)))
            return true;
    return false;
}

/* Leaves of a proposal the tests that were approved one by one. */
static void keep_approved(struct tn_draft *draft, const char *id)
{
    struct tn_strvec units = {0};
    tn_units_list(tn_draft_body(draft, id), &units);
    TN_EACH (char *, unit, &units)
        if (tn_equal(tn_unit_review(draft, id, *unit), "proposed"))
            tn_units_amend_take(draft, id, tn_unit_removed(tn_draft_body(draft, id), *unit));
    tn_strvec_release(&units);
}

static void list_developers(const struct tn_session *session, struct tn_draft *draft, cJSON *pinned,
                            struct tn_strvec *ids)
{
    bool reviewing = tn_session_waiting_at(session) == TN_CHECKPOINT_BLOCKS;
    TN_JSON_EACH (entry, draft->entries) {
        bool edited = tn_json_bool(entry, "edited", false);
        if (reviewing && tn_json_first(tn_json_get(entry, "approved")))
            keep_approved(draft, entry->string);
        if (reviewing && !edited && tn_draft_body(draft, entry->string) &&
            tn_block_case_number(entry->string) &&
            tn_equal(tn_json_str(entry, "review", NULL), "approved"))
            tn_names_add(pinned, entry->string);
        if (edited || tn_names_have(pinned, entry->string))
            tn_strvec_push(ids, entry->string);
    }
}

/* Takes `draft` back to `earlier`, but for the blocks in `ids`, the header and the loose text. */
static void revert_others(struct tn_draft *draft, const struct tn_draft *earlier,
                          const struct tn_strvec *ids)
{
    struct tn_strvec all = {0};
    TN_JSON_EACH (entry, draft->entries)
        tn_strvec_push(&all, entry->string);
    TN_JSON_EACH (entry, earlier->entries)
        tn_strvec_push_unique(&all, entry->string);
    tn_draft_settle(draft);
    TN_EACH (char *, id, &all) {
        if (tn_strvec_has(ids, *id) || tn_equal(*id, TN_HEADER))
            continue;
        if (tn_draft_body(earlier, *id))
            tn_blocks_set(&draft->blocks, *id, tn_draft_body(earlier, *id));
        else
            tn_blocks_remove(&draft->blocks, *id);
        cJSON_DeleteItemFromObjectCaseSensitive(draft->entries, *id);
        if (tn_json_get(earlier->entries, *id))
            tn_json_set_copy(draft->entries, *id, tn_json_get(earlier->entries, *id));
    }
    if (tn_draft_body(earlier, TN_HEADER))
        tn_draft_need(draft, tn_draft_body(earlier, TN_HEADER));
    tn_strvec_release(&all);
}

static tn_rc carry_blocks(struct tn_session *session, int64_t revision, struct tn_change *change,
                          struct tn_err *err)
{
    struct tn_draft draft, earlier = {0};
    struct tn_strvec ids = {0};
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK && (rc = tn_draft_load_at(session, revision, &earlier, err)) == TN_OK)
        list_developers(session, &draft, tn_change_list(change, session->state, "pinned"), &ids);
    bool differs = tn_draft_has_loose_text(&draft);
    TN_EACH (char *, id, &ids)
        differs |= !tn_equal(tn_draft_body(&draft, *id), tn_draft_body(&earlier, *id)) ||
                   !tn_draft_body(&draft, *id);
    struct tn_draft *carried = differs ? &draft : &earlier;
    if (rc == TN_OK && differs)
        revert_others(&draft, &earlier, &ids);
    const cJSON *rejected = tn_change_list(change, session->state, TN_STATE_REJECTED);
    if (rc == TN_OK && (tn_rejections_apply(rejected, carried) || differs))
        tn_draft_store(carried, change);
    tn_json_set_str(change->state, TN_STATE_RETRIES, NULL);
    tn_strvec_release(&ids);
    tn_draft_release(&earlier);
    tn_draft_release(&draft);
    return rc;
}

tn_rc tn_carry_back(struct tn_session *session, int64_t revision, enum tn_stage redo,
                    struct tn_change *change, struct tn_err *err)
{
    if (redo <= TN_STAGE_REQUIREMENTS) {
        tn_change_list(change, session->state, ADDED);
        tn_change_list(change, session->state, REMOVED);
        tn_change_list(change, session->state, DEFINITIONS);
    }
    if (redo <= TN_STAGE_PLAN)
        tn_change_list(change, session->state, MOVES);
    return carry_blocks(session, revision, change, err);
}

bool tn_carry_loses(const cJSON *entry, enum tn_stage redo)
{
    const char *action = tn_json_str(entry, "action", "");
    const cJSON *changed = tn_json_get(entry, "artifacts");
    if (!tn_equal(tn_json_str(entry, "author", NULL), "developer") ||
        tn_has_any_word(action, "approve back pin unpin exclude restore"))
        return false;
    if (tn_has_any_word(action, "promote defer drop"))
        return redo > TN_STAGE_PLAN;
    if (tn_names_have(changed, TN_ARTIFACT_REQUIREMENTS))
        return redo > TN_STAGE_REQUIREMENTS;
    return !tn_equal(action, "edit") || tn_names_have(changed, TN_ARTIFACT_PLAN) ||
           !tn_names_have(changed, TN_ARTIFACT_SUITE);
}

void tn_carry_name_requirements(const cJSON *state, const cJSON *other_state, cJSON *names)
{
    TN_JSON_EACH (key, tn_json_get(state, ADDED)) {
        if (tn_names_have(tn_json_get(other_state, ADDED), key->valuestring))
            continue;
        char *name = tn_format("the requirement %s", strchr(key->valuestring, '\n') + 1);
        tn_names_add(names, name);
        free(name);
    }
}

static bool has_same_test(const struct tn_draft *draft, const char *body, const char *test)
{
    const char *id = tn_draft_block_of(draft, test);
    return id &&
           tn_test_fingerprint(tn_draft_body(draft, id), test) == tn_test_fingerprint(body, test);
}

tn_rc tn_carry_name_tests(struct tn_session *session, int64_t revision, cJSON *names,
                          struct tn_err *err)
{
    struct tn_draft draft, other = {0};
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK)
        rc = tn_draft_load_at(session, revision, &other, err);
    TN_EACH (const struct tn_block, block, &draft.blocks) {
        struct tn_strvec tests = {0};
        if (tn_json_bool(tn_json_get(draft.entries, block->id), "edited", false))
            tn_pieces_tests(block->body, &tests);
        TN_EACH (char *, test, &tests)
            if (!tn_draft_is_tenons(&draft, block->id, *test) &&
                !has_same_test(&other, block->body, *test))
                tn_names_add(names, *test);
        tn_strvec_release(&tests);
    }
    tn_draft_release(&other);
    tn_draft_release(&draft);
    return rc;
}
