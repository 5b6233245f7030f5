/* The query session.units: each test and row, with what it rests on and what it alone is good for.
 */
#include "base/hash.h"
#include "flow/session/rejections.h"
#include "flow/session/view.h"
#include "suite/text/pieces.h"

struct unit_sources {
    const struct tn_session *session;
    struct tn_draft draft;
    cJSON *results;
    struct tn_map records;      /* by unit: an array of references */
    struct tn_set seen, shared; /* lines and branches: by some unit, and by several */
    struct tn_set listed;       /* the rejections so far */
};

static uint64_t key_of(const cJSON *item)
{
    return cJSON_GetArraySize(item) == 2 ? tn_hash_mix((uint64_t)item->child->valueint + 1,
                                                       (uint64_t)item->child->next->valueint)
                                         : (uint64_t)item->valueint;
}

/* Rows without ids belong to their test. NULL if the suite has lost it. */
static cJSON *records_of(const struct unit_sources *from, const char *name)
{
    char *function = tn_test_function_name(name);
    cJSON *records = tn_map_get(&from->records, tn_map_has(&from->records, name) ? name : function);
    free(function);
    return records;
}

static void free_json(void *value)
{
    cJSON_Delete(value);
}

static void index_records(struct unit_sources *from)
{
    TN_EACH (const struct tn_block, block, &from->draft.blocks) {
        struct tn_strvec units = {0};
        tn_units_list(block->body, &units);
        TN_EACH (char *, unit, &units)
            cJSON_Delete(tn_map_put(&from->records, *unit, cJSON_CreateArray()));
        tn_strvec_release(&units);
    }
    TN_JSON_EACH (record, tn_json_get(from->results, "records"))
        cJSON_AddItemReferenceToArray(records_of(from, tn_json_str(record, "name", "")), record);
    for (size_t i = 0; i < from->records.len; i++) {
        struct tn_set own = {0};
        TN_JSON_EACH (record, from->records.entries[i].value)
            TN_JSON_EACH (kind, tn_json_get(record, "coverage"))
                TN_JSON_EACH (item, kind)
                    if (tn_set_add(&own, key_of(item)) && !tn_set_add(&from->seen, key_of(item)))
                        tn_set_add(&from->shared, key_of(item));
        tn_set_release(&own);
    }
}

static void add_measures(const struct unit_sources *from, const char *unit, cJSON *shown)
{
    const cJSON *records = records_of(from, unit);
    if (!tn_json_first(records))
        return;
    cJSON *alone = tn_json_set_object(shown, "alone");
    struct tn_set counted = {0};
    int64_t mutants = 0;
    TN_JSON_EACH (record, records) {
        cJSON *test = tn_view_test(record);
        if (tn_equal(tn_json_str(shown, "outcome", "passed"), "passed")) {
            tn_json_set_copy(shown, "outcome", tn_json_get(test, "outcome"));
            tn_json_set_copy(shown, "message", tn_json_get(test, "message"));
        }
        cJSON_Delete(test);
        TN_JSON_EACH (kind, tn_json_get(record, "coverage")) {
            if (!tn_json_get(alone, kind->string))
                tn_json_set_array(alone, kind->string);
            TN_JSON_EACH (item, kind)
                if (!tn_set_has(&from->shared, key_of(item)) && tn_set_add(&counted, key_of(item)))
                    cJSON_AddItemToArray(tn_json_get(alone, kind->string),
                                         cJSON_Duplicate(item, true));
        }
    }
    TN_JSON_EACH (mutant, tn_json_get(from->results, "mutants"))
        mutants += tn_json_bool(mutant, "alone", false) &&
                   records_of(from, tn_json_str(mutant, "killed_by", "")) == records;
    tn_json_set_int(alone, "mutants", mutants);
    tn_set_release(&counted);
}

static void add_values(const struct tn_draft *draft, const char *id, const char *unit,
                       const char *code, cJSON *values)
{
    struct tn_expectations all = {0};
    tn_unit_recorded_values(draft, id, unit, code, &all);
    TN_EACH (const struct tn_expectation, each, &all) {
        cJSON *shown = tn_json_push_object(values);
        char *checked = tn_code_on_one_line(each->checked),
             *value = tn_code_on_one_line(each->value);
        tn_json_set_str(shown, "checked", checked);
        tn_json_set_str(shown, "value", value);
        free(checked);
        free(value);
    }
    TN_VEC_RELEASE(&all);
}

static void add_unit(const struct unit_sources *from, const char *id, const char *unit,
                     cJSON *shown)
{
    const struct tn_draft *draft = &from->draft;
    const char *body = tn_draft_body(draft, id);
    const char *specified_by = tn_unit_specified_by(draft, id, unit);
    bool reviewing = tn_state_checkpoint(from->session->state) == TN_CHECKPOINT_BLOCKS;
    char *code = tn_unit_code(body, unit);
    tn_json_set_str(shown, "test", unit);
    tn_json_set_str(shown, "block", id);
    tn_json_set_str(shown, "review", reviewing ? tn_unit_review(draft, id, unit) : "none");
    tn_json_set_str(shown, "code", code);
    tn_json_set_str(shown, "specified_by", specified_by);
    tn_json_set_copy(shown, "requirements",
                     tn_json_get(tn_draft_known(draft, id, unit), "requirements"));
    add_values(draft, id, unit, code, tn_json_set_array(shown, "values"));
    add_measures(from, unit, shown);
    /* A value that has just been corrected has not been run yet. */
    const char *bug = tn_json_str(tn_draft_known(draft, id, unit), "suspected_bug", NULL);
    if (bug && tn_starts_with(bug, TN_CORRECTED) && code && strstr(code, TN_CORRECTED) &&
        tn_equal(tn_json_str(shown, "outcome", "passed"), "passed")) {
        tn_json_set_str(shown, "outcome", "xfailed");
        tn_json_set_str(shown, "message", bug);
    }
    free(code);
}

/* Those that stood below that unit, or with "" at the top; with NULL, all that are left. */
static void add_rejected(struct unit_sources *from, const char *id, const char *above, cJSON *units)
{
    static const char *const fields[] = {"test", "block", "code", "specified_by", "answer"};
    TN_JSON_EACH (entry, tn_json_get(from->session->state, TN_STATE_REJECTED)) {
        if (!tn_equal(tn_json_str(entry, "block", NULL), id) ||
            (above && !tn_equal(tn_json_str(entry, "below", NULL), above)) ||
            !tn_set_add(&from->listed, (uintptr_t)entry))
            continue;
        cJSON *shown = tn_json_push_object(units);
        for (size_t i = 0; i < TN_COUNT(fields); i++)
            tn_json_set_str(shown, fields[i], tn_json_str(entry, fields[i], NULL));
        tn_json_set_str(shown, "review", "rejected");
        tn_json_set_int(shown, "rejected_in", tn_json_int(entry, "revision", 0));
        add_rejected(from, id, tn_json_str(entry, "test", ""), units);
    }
}

tn_rc tn_view_units(struct tn_session *session, const cJSON *args, cJSON *result,
                    struct tn_err *err)
{
    (void)args;
    struct unit_sources from = {session};
    struct tn_blocks order = {0};
    tn_rc rc = tn_draft_load(session, &from.draft, err);
    if (rc == TN_OK)
        rc = tn_units_results(session, &from.results, err);
    index_records(&from);
    tn_view_list_blocks(session, &from.draft, &order);
    tn_json_set_int(result, "revision", session->head);
    cJSON *shown = tn_json_set_array(result, "units");
    TN_EACH (const struct tn_block, block, &order) {
        struct tn_strvec units = {0};
        tn_units_list(block->body, &units);
        add_rejected(&from, block->id, "", shown);
        TN_EACH (char *, unit, &units) {
            add_unit(&from, block->id, *unit, tn_json_push_object(shown));
            add_rejected(&from, block->id, *unit, shown);
        }
        add_rejected(&from, block->id, NULL, shown);
        tn_strvec_release(&units);
    }
    tn_blocks_release(&order);
    tn_map_release(&from.records, free_json);
    tn_set_release(&from.seen);
    tn_set_release(&from.shared);
    tn_set_release(&from.listed);
    tn_draft_release(&from.draft);
    cJSON_Delete(from.results);
    return rc;
}

tn_rc tn_view_test_text(struct tn_session *session, const cJSON *args, cJSON *result,
                        struct tn_err *err)
{
    const char *unit = tn_json_str(args, "test", "");
    struct tn_draft draft;
    tn_rc rc = tn_draft_load(session, &draft, err);
    const char *id = tn_unit_block(&draft, unit);
    if (rc == TN_OK && !id)
        rc = tn_fail(err, TN_EINPUT, "the suite has no test '%s'", unit);
    if (rc == TN_OK) {
        char *text = tn_pieces_text(tn_draft_body(&draft, id), unit);
        tn_json_set_str(result, "text", text);
        tn_json_set_int(result, "line", tn_pieces_row_line(text, unit));
        tn_json_set_int(result, "revision", session->head);
        free(text);
    }
    tn_draft_release(&draft);
    return rc;
}
