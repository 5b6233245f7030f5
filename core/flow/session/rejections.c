#include "flow/session/rejections.h"

#include "base/text.h"
#include "flow/session/plan.h"
#include "suite/text/pieces.h"

static const char *callable_of(const cJSON *plan, const struct tn_draft *draft, const char *id,
                               const cJSON *codemap, const char *code)
{
    if (!tn_json_bool(tn_json_get(draft->entries, id), "delivered", false))
        return tn_json_str(tn_plan_find(plan, id), "callable", NULL);
    return tn_unit_guess_callable(codemap, code);
}

tn_rc tn_rejections_note(struct tn_session *session, const struct tn_draft *draft, const char *id,
                         const struct tn_strvec *units, struct tn_change *change,
                         struct tn_err *err)
{
    cJSON *results = NULL, *plan = NULL, *codemap = NULL;
    const char *body = tn_draft_body(draft, id);
    tn_rc rc = tn_units_results(session, &results, err);
    if (rc == TN_OK && (rc = tn_session_json(session, TN_ARTIFACT_PLAN, &plan, err)) == TN_OK)
        rc = tn_session_json(session, TN_ARTIFACT_CODEMAP, &codemap, err);
    struct tn_strvec all = {0};
    tn_units_list(body, &all);
    TN_EACH (char *const, unit, units) {
        cJSON *entry =
            tn_json_push_object(tn_change_list(change, session->state, TN_STATE_REJECTED));
        /* A row goes back into its table. A test may come back when its fixture has gone. */
        char *whole = tn_unit_whole_code(draft, id, *unit);
        char *code = strchr(*unit, '[') ? tn_unit_code(body, *unit) : tn_strdup(whole);
        tn_json_set_str(entry, "whole_code", tn_equal(whole, code) ? NULL : whole);
        free(whole);
        tn_json_set_str(entry, "test", *unit);
        tn_json_set_str(entry, "block", id);
        for (size_t i = 0; i < all.len; i++)
            if (tn_equal(all.items[i], *unit))
                tn_json_set_str(entry, "below", i ? all.items[i - 1] : "");
        tn_json_set_str(entry, "callable", callable_of(plan, draft, id, codemap, code ? code : ""));
        tn_json_set_int(entry, "revision", session->head);
        tn_json_set_str(entry, "code", code);
        tn_json_set_int(entry, "fingerprint", tn_test_fingerprint(body, *unit));
        tn_json_set_str(entry, "specified_by", tn_unit_specified_by(draft, id, *unit));
        TN_JSON_EACH (record, tn_json_get(results, "records"))
            if (tn_equal(tn_json_str(record, "name", NULL), *unit))
                tn_json_set_copy(entry, "coverage", tn_json_get(record, "coverage"));
        free(code);
    }
    tn_strvec_release(&all);
    cJSON_Delete(results);
    cJSON_Delete(plan);
    cJSON_Delete(codemap);
    return rc;
}

/* The body with no other unit, but with its helpers. The caller frees. */
static char *with_only(const char *body, const char *unit)
{
    struct tn_strvec units = {0};
    char *rest = tn_strdup(body);
    tn_units_list(body, &units);
    TN_EACH (char *, other, &units) {
        char *less = tn_equal(*other, unit) ? NULL : tn_unit_removed(rest, *other);
        if (less)
            tn_set_string(&rest, less);
        free(less);
    }
    tn_strvec_release(&units);
    return rest;
}

/* NULL unless the unit is a method, and its class is still there. */
static char *with_method(const char *body, const char *unit, const char *method)
{
    struct tn_strvec tests = {0};
    const char *scope_end = strstr(unit, "::");
    char *joined = NULL;
    tn_pieces_tests(body, &tests);
    for (size_t i = tests.len; scope_end && !joined && i-- > 0;)
        if (strncmp(tests.items[i], unit, (size_t)(scope_end + 2 - unit)) == 0) {
            char *last = tn_pieces_text(body, tests.items[i]);
            char *both = tn_format("%s\n%s", last, method);
            joined = tn_pieces_replace(body, tests.items[i], both);
            free(both);
            free(last);
        }
    tn_strvec_release(&tests);
    return joined;
}

/* The block's new body. *name is the function's, and changes if another test has taken it. */
static char *with_unit(const struct tn_draft *draft, const char *id, const char *unit,
                       const char *before, char **name)
{
    const char *body = tn_draft_body(draft, id);
    char *left = tn_unit_removed(before, unit);
    bool untouched = tn_equal(left, body);
    free(left);
    char *joined = untouched ? tn_strdup(before)
                   : body    ? tn_pieces_add_row(body, unit, before)
                             : NULL;
    if (joined)
        return joined;
    char *only = with_only(before, unit);
    if (!strstr(unit, "::")) {
        char *free_name = tn_draft_free_name(draft, *name);
        char *renamed = tn_pieces_rename(only, *name, free_name);
        tn_set_string(&only, renamed);
        tn_set_string(name, free_name);
        free(renamed);
        free(free_name);
    }
    char *test = tn_pieces_text(only, *name);
    joined = body ? with_method(body, unit, test) : NULL;
    if (!joined)
        joined = tn_pieces_append(body ? body : "", body && !strstr(unit, "::") ? test : only);
    free(test);
    free(only);
    return joined;
}

static void put_back(struct tn_draft *draft, const struct tn_draft *earlier, const char *id,
                     const char *unit)
{
    char *name = tn_test_function_name(unit);
    char *body = with_unit(draft, id, unit, tn_draft_body(earlier, id), &name);
    bool tenons = tn_draft_is_tenons(earlier, id, unit);
    cJSON *entry = tn_draft_entry(draft, id);
    if (!tn_json_get(entry, "name"))
        tn_json_set_copy(entry, "name", tn_json_get(tn_draft_entry(earlier, id), "name"));
    if (!tenons)
        tn_json_set_str(entry, "author", "developer");
    if (tn_draft_known(earlier, id, unit)) {
        cJSON *known = tn_draft_test(draft, id, name);
        TN_JSON_EACH (field, tn_draft_known(earlier, id, unit))
            tn_json_set_copy(known, field->string, field);
        tn_json_set_int(known, "fingerprint", tenons ? tn_test_fingerprint(body, name) : 0);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "rejected");
    tn_json_set_bool(entry, "edited", true);
    if (tn_draft_body(earlier, TN_HEADER))
        tn_units_need(draft, tn_draft_body(earlier, TN_HEADER));
    tn_units_amend_take(draft, id, body);
    char *restored = tn_format("%s%s", name, unit + strcspn(unit, "["));
    tn_unit_approve(draft, id, restored);
    free(restored);
    free(name);
}

bool tn_rejection_is_present(const struct tn_draft *draft, const cJSON *entry)
{
    const char *unit = tn_json_str(entry, "test", "");
    const char *id = tn_unit_block(draft, unit);
    char *code = id ? tn_unit_whole_code(draft, id, unit) : NULL;
    bool present =
        code && tn_equal(code, tn_json_str(entry, "whole_code", tn_json_str(entry, "code", NULL)));
    free(code);
    return present;
}

tn_rc tn_rejection_restore(struct tn_session *session, struct tn_draft *draft, cJSON *list,
                           cJSON *entry, struct tn_err *err)
{
    struct tn_draft earlier;
    const char *id = tn_json_str(entry, "block", ""), *unit = tn_json_str(entry, "test", "");
    tn_rc rc = tn_draft_load_at(session, tn_json_int(entry, "revision", 0), &earlier, err);
    if (rc == TN_OK && !tn_equal(tn_unit_block(&earlier, unit), id))
        rc = tn_fail(err, TN_EINPUT, "the stored revision has lost %s", unit);
    if (rc == TN_OK && !tn_rejection_is_present(draft, entry))
        put_back(draft, &earlier, id, unit);
    if (rc == TN_OK)
        cJSON_Delete(cJSON_DetachItemViaPointer(list, entry));
    tn_draft_release(&earlier);
    return rc;
}

bool tn_rejections_apply(const cJSON *list, struct tn_draft *draft)
{
    bool any = false;
    TN_JSON_EACH (entry, list) {
        const char *unit = tn_json_str(entry, "test", "");
        const char *id = tn_rejection_is_present(draft, entry) ? tn_unit_block(draft, unit) : NULL;
        if (id)
            tn_units_amend_take(draft, id, tn_unit_removed(tn_draft_body(draft, id), unit));
        any |= id != NULL;
    }
    return any;
}

cJSON *tn_rejection_find(const cJSON *list, const char *unit, int64_t revision)
{
    cJSON *found = NULL;
    TN_JSON_EACH (entry, list)
        if (tn_equal(tn_json_str(entry, "test", NULL), unit) &&
            (!revision || tn_json_int(entry, "revision", 0) == revision))
            found = entry;
    return found;
}

const cJSON *tn_rejection_reaching(const cJSON *list, int line, int to)
{
    TN_JSON_EACH (entry, list)
        TN_JSON_EACH (item, tn_json_get(tn_json_get(entry, "coverage"), to ? "branches" : "lines"))
            if (to ? cJSON_GetArraySize(item) == 2 && item->child->valueint == line &&
                         item->child->next->valueint == to
                   : item->valueint == line)
                return entry;
    return NULL;
}

bool tn_rejections_have(const cJSON *list, uint32_t fingerprint)
{
    TN_JSON_EACH (entry, list)
        if (tn_json_int(entry, "fingerprint", 0) == fingerprint)
            return true;
    return false;
}
