/* Which tests check each requirement, or why none does. */
#include "base/text.h"
#include "flow/session/requirements.h"
#include "flow/session/view.h"
#include "suite/text/pieces.h"

struct suite_trace {
    struct tn_map tests;        /* by a requirement's id: the array of their names */
    struct tn_strvec callables; /* that have a block */
    bool has_earlier_tests;
};

static void trace(const struct tn_draft *draft, struct suite_trace *out)
{
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        const cJSON *entry = tn_json_get(draft->entries, block->id);
        struct tn_strvec names = {0};
        tn_pieces_tests(block->body, &names);
        tn_strvec_push(&out->callables, tn_json_str(entry, "name", ""));
        out->has_earlier_tests |= names.len && tn_json_bool(entry, "delivered", false);
        TN_EACH (char *, name, &names)
            TN_JSON_EACH (id, tn_json_get(tn_draft_known(draft, block->id, *name), "requirements"))
                if (cJSON_IsString(id) && tn_map_has(&out->tests, id->valuestring))
                    tn_names_add(tn_map_get(&out->tests, id->valuestring), *name);
        tn_strvec_release(&names);
    }
}

static enum tn_clause_kind kind_of(const struct tn_requirement_entry *entry)
{
    struct tn_clause clause;
    if (tn_clause_parse(entry->clauses.items[0], &clause, &(struct tn_err){0}) != TN_OK)
        return TN_CLAUSE_LIMIT;
    enum tn_clause_kind kind = clause.kind;
    tn_clause_release(&clause);
    return kind;
}

/* NULL while it may yet get one, or needs none. The caller frees. */
static char *why_untested(const struct tn_requirement_entry *entry, const cJSON *state,
                          const struct suite_trace *suite)
{
    static const char *const by_kind[] = {
        [TN_CLAUSE_LIMIT] = "no test passes that argument",
        [TN_CLAUSE_EXAMPLE] = "its call failed, or gave nothing steady",
        [TN_CLAUSE_EXPECT] = "it could be evaluated after no call",
        [TN_CLAUSE_RAISES] = "no test expects that error",
        [TN_CLAUSE_REFERENCE] = "it was not tried",
    };
    const char *ignored = tn_json_str(tn_json_get(state, "ignored"), entry->id, NULL);
    const char *verdict = tn_json_str(tn_json_get(state, "verdicts"), entry->id, NULL);
    bool written = tn_state_stage(state) > TN_STAGE_GENERATE || tn_state_epoch(state) > 1;
    if (tn_json_get(state, "scenarios_of"))
        return written ? tn_strdup("no scenario was written for it") : NULL;
    if (ignored)
        return tn_format("it is ignored: %s", ignored);
    if (verdict && written)
        return tn_strdup(verdict);
    if (entry->from_model && entry->clauses.len && kind_of(entry) == TN_CLAUSE_LIMIT)
        return NULL;
    if (entry->from_model && (written || !entry->clauses.len))
        return tn_strdup("it is the model's, and only advises");
    if (!entry->clauses.len && (written || !strstr(entry->text, ", line ")))
        return tn_strdup("prose alone; add an expect: clause");
    if (!written)
        return NULL;
    if (kind_of(entry) == TN_CLAUSE_SKIP)
        return tn_strdup("it asks for none");
    if (suite->has_earlier_tests)
        return tn_strdup("none is new, and earlier tests are not traced");
    if (entry->callable && !tn_strvec_has(&suite->callables, entry->callable))
        return tn_format("%s has none", entry->callable);
    return tn_strdup(by_kind[kind_of(entry)]);
}

tn_rc tn_view_trace_requirements(const char *text, const struct tn_draft *draft, const cJSON *state,
                                 cJSON *out, struct tn_err *err)
{
    struct tn_requirement_list list = {0};
    struct suite_trace suite = {0};
    int line = 0;
    tn_rc rc = tn_requirements_parse(text, NULL, &list, &line, err);
    cJSON *requirements = tn_json_set_array(out, "requirements");
    TN_EACH (const struct tn_requirement_entry, entry, &list) {
        cJSON *shown = tn_json_push_object(requirements);
        tn_json_set_str(shown, "id", entry->id);
        tn_json_set_str(shown, "callable", entry->callable);
        tn_json_set_str(shown, "text", entry->text);
        tn_json_set_int(shown, "line", entry->line);
        tn_map_put(&suite.tests, entry->id, tn_json_set_array(shown, "tests"));
    }
    trace(draft, &suite);
    const struct tn_requirement_entry *entry = list.items;
    TN_JSON_EACH (shown, requirements) {
        char *why =
            tn_json_first(tn_json_get(shown, "tests")) ? NULL : why_untested(entry, state, &suite);
        tn_json_set_str(shown, "why_untested", why);
        free(why);
        entry++;
    }
    tn_map_release(&suite.tests, NULL);
    tn_strvec_release(&suite.callables);
    tn_requirements_release(&list);
    return rc;
}

tn_rc tn_view_requirements(struct tn_session *session, const cJSON *args, cJSON *result,
                           struct tn_err *err)
{
    const char *text = NULL;
    struct tn_draft draft;
    (void)args;
    TN_TRY(tn_session_text(session, TN_ARTIFACT_REQUIREMENTS, &text, err));
    tn_rc rc = tn_draft_load(session, &draft, err);
    if (rc == TN_OK)
        rc = tn_view_trace_requirements(text, &draft, session->state, result, err);
    tn_draft_release(&draft);
    return rc;
}
