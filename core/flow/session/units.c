#include "flow/session/units.h"

#include "base/text.h"
#include "suite/text/pieces.h"

void tn_units_list(const char *body, struct tn_strvec *units)
{
    struct tn_strvec tests = {0};
    tn_pieces_tests(body ? body : "", &tests);
    TN_EACH (char *, test, &tests) {
        size_t before = units->len;
        tn_pieces_rows(body, *test, units);
        if (units->len == before)
            tn_strvec_push(units, *test);
    }
    tn_strvec_release(&tests);
}

char *tn_unit_code(const char *body, const char *unit)
{
    return !body               ? NULL
           : strchr(unit, '[') ? tn_pieces_row_as_test(body, unit)
                               : tn_pieces_text(body, unit);
}

char *tn_unit_whole_code(const struct tn_draft *draft, const char *id, const char *unit)
{
    const char *header = tn_draft_body(draft, TN_HEADER);
    char *code = tn_unit_code(tn_draft_body(draft, id), unit);
    char *whole = code ? tn_pieces_inline_fixtures(header ? header : "", code) : NULL;
    free(code);
    return whole;
}

char *tn_unit_removed(const char *body, const char *unit)
{
    return !body               ? NULL
           : strchr(unit, '[') ? tn_pieces_remove_row(body, unit)
                               : tn_pieces_remove(body, unit);
}

const char *tn_unit_block(const struct tn_draft *draft, const char *unit)
{
    const char *id = *unit ? tn_draft_block_of(draft, unit) : NULL;
    return id && (!strchr(unit, '[') || tn_pieces_row_line(tn_draft_body(draft, id), unit)) ? id
                                                                                            : NULL;
}

const char *tn_unit_review(const struct tn_draft *draft, const char *id, const char *unit)
{
    const cJSON *entry = tn_json_get(draft->entries, id);
    const char *review = tn_json_str(entry, "review", "none");
    if (tn_equal(review, "none") || tn_equal(review, "rejected"))
        return "none";
    char *old = tn_unit_code(tn_json_str(entry, "old", NULL), unit);
    char *new = tn_unit_code(tn_draft_body(draft, id), unit);
    bool changed = !tn_equal(old, new);
    free(old);
    free(new);
    return !changed                                              ? "none"
           : tn_names_have(tn_json_get(entry, "approved"), unit) ? "approved"
                                                                 : review;
}

static void approve_block_if_done(struct tn_draft *draft, const char *id)
{
    struct tn_strvec units = {0};
    bool open = false;
    tn_units_list(tn_draft_body(draft, id), &units);
    TN_EACH (char *, unit, &units)
        open = open || tn_equal(tn_unit_review(draft, id, *unit), "proposed");
    if (!open && tn_draft_is_proposed(draft, id))
        tn_draft_approve(draft, id);
    tn_strvec_release(&units);
}

void tn_unit_approve(struct tn_draft *draft, const char *id, const char *unit)
{
    cJSON *entry = tn_draft_entry(draft, id);
    if (!tn_draft_is_proposed(draft, id))
        return;
    if (!tn_json_get(entry, "approved"))
        tn_json_set_array(entry, "approved");
    tn_names_add(tn_json_get(entry, "approved"), unit);
    approve_block_if_done(draft, id);
}

void tn_units_reopen(struct tn_draft *draft, const char *id)
{
    struct tn_strvec units = {0};
    cJSON *entry = tn_draft_entry(draft, id), *approved = cJSON_CreateArray();
    tn_units_list(tn_json_get(entry, "review") ? tn_draft_body(draft, id) : NULL, &units);
    bool any = tn_json_get(entry, "approved") || !tn_draft_is_proposed(draft, id);
    TN_EACH (char *, unit, &units)
        if (any && tn_equal(tn_unit_review(draft, id, *unit), "approved"))
            tn_names_add(approved, *unit);
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "approved");
    if (approved->child)
        tn_json_set_copy(entry, "approved", approved);
    cJSON_Delete(approved);
    tn_strvec_release(&units);
}

const char *tn_unit_specified_by(const struct tn_draft *draft, const char *id, const char *unit)
{
    const cJSON *known = tn_draft_known(draft, id, unit);
    if (!known || !tn_draft_is_tenons(draft, id, unit) ||
        tn_pieces_row_has_comment(tn_draft_body(draft, id), unit, TN_CONFIRMED))
        return "developer";
    return tn_json_str(known, "specified_by", NULL);
}

void tn_unit_recorded_values(const struct tn_draft *draft, const char *id, const char *unit,
                             const char *code, struct tn_expectations *out)
{
    const char *specified_by = tn_unit_specified_by(draft, id, unit);
    const cJSON *known = tn_draft_known(draft, id, unit);
    bool in_part = tn_equal(specified_by, "requirement") && tn_json_get(known, "specified") &&
                   !tn_json_get(known, "suspected_bug");
    if (!code || strstr(unit, "::") || (specified_by && !in_part))
        return;
    tn_expectations_read(code, out);
    for (size_t i = out->len; i-- > 0;) {
        char *assertion = tn_strndup(out->items[i].assertion.data, out->items[i].assertion.len);
        if (tn_draft_is_specified(known, assertion))
            TN_REMOVE(out, i);
        free(assertion);
    }
}

static void keep_ownership(struct tn_draft *draft, const char *id, const char *body)
{
    struct tn_strvec tests = {0};
    tn_pieces_tests(body, &tests);
    TN_EACH (char *, test, &tests)
        if (tn_draft_body(draft, id) && tn_draft_known(draft, id, *test) &&
            tn_draft_is_tenons(draft, id, *test))
            tn_json_set_int(tn_draft_test(draft, id, *test), "fingerprint",
                            tn_test_fingerprint(body, *test));
    tn_strvec_release(&tests);
}

void tn_units_amend_take(struct tn_draft *draft, const char *id, char *body)
{
    char *name = tn_strdup(id); /* id may point into the blocks */
    cJSON *entry = tn_draft_entry(draft, name);
    bool was_proposed = tn_draft_is_proposed(draft, name);
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "refused_text");
    keep_ownership(draft, name, body);
    tn_draft_revise_take(draft, name, body);
    if (was_proposed)
        approve_block_if_done(draft, name);
    else if (tn_json_get(entry, "review"))
        tn_json_set_str(entry, "review", "approved");
    free(name);
}

void tn_units_need(struct tn_draft *draft, const char *statements)
{
    bool was_proposed = tn_draft_is_proposed(draft, TN_HEADER);
    tn_draft_need(draft, statements);
    if (!was_proposed && tn_draft_is_proposed(draft, TN_HEADER))
        tn_draft_approve(draft, TN_HEADER);
}

tn_rc tn_units_results(struct tn_session *session, cJSON **results, struct tn_err *err)
{
    bool proposed = tn_json_get(session->manifest, TN_ARTIFACT_PROPOSAL) != NULL;
    return tn_session_json(session, proposed ? TN_ARTIFACT_PROPOSAL : TN_ARTIFACT_RESULTS, results,
                           err);
}

const char *tn_unit_guess_callable(const cJSON *codemap, const char *text)
{
    const char *head = strstr(text, "def test");
    const char *name = head ? head + strlen("def ") : "";
    const char *best = NULL;
    size_t best_score = 0;
    TN_JSON_EACH (function, tn_json_get(codemap, "functions")) {
        const char *full = tn_json_str(function, "name", "");
        const char *own = strrchr(full, '.') ? strrchr(full, '.') + 1 : full;
        char *call = tn_format("%s(", own);
        char *words = tn_format("test_%s", full + strspn(full, "_"));
        for (char *dot = words; (dot = strchr(dot, '.'));)
            *dot = '_';
        size_t score = 0;
        for (const char *at = text; *at && (at = strstr(at + 1, call));)
            score = strchr(" .([{=-", at[-1]) ? (size_t)(at - text) : score;
        if (strncasecmp(name, words, strlen(words)) == 0)
            score = strlen(text) + strlen(words);
        if (score > best_score) {
            best = full;
            best_score = score;
        }
        free(words);
        free(call);
    }
    return best;
}
