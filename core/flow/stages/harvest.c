/* The suite's text is the one place where a test is stored. The search is lost with the process,
 * and thrown away when what it built on changes; so its tests enter the suite one by one, beside
 * whatever is there, and it is not asked about them again. */
#include "base/path.h"
#include "base/text.h"
#include "check/suite.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "target/words.h"

void tn_flow_forget_search(struct tn_flow *flow)
{
    tn_law_tests_free(flow->law_tests);
    flow->law_tests = NULL;
    if (flow->search)
        tn_search_free(flow->search);
    flow->search = NULL;
    tn_requirements_release(&flow->bound);
    tn_strvec_release(&flow->found);
}

void tn_flow_search_anew(struct tn_flow *flow)
{
    static const char *const stale[] = {"up_to_date",   "completed",     "searched",
                                        "search_spent", "survivors_due", "survivors_tried"};
    for (size_t i = 0; i < TN_COUNT(stale); i++)
        tn_json_set_str(tn_change_state(&flow->step), stale[i], NULL);
    tn_json_set_bool(flow->step.state, "search_anew", true);
}

tn_rc tn_flow_start_search(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->search)
        return TN_OK;
    tn_rc rc =
        tn_flow_new_search(flow, (uint64_t)tn_flow_number(flow, "round"), &flow->search, err);
    const char *text = NULL;
    struct tn_stated_list stated = {0};
    if (rc == TN_OK && (rc = tn_flow_text(flow, TN_ARTIFACT_REQUIREMENTS, &text, err)) == TN_OK)
        tn_requirements_state(text, &flow->bound, &stated);
    bool any = tn_config_bool(flow->config, "run.laws");
    TN_EACH (const struct tn_stated, each, &stated.clauses)
        any |= each->is_models || tn_clause_is_law(&each->clause);
    if (rc == TN_OK && any)
        rc = tn_law_tests_new(flow->search, flow->subject, &stated, &flow->law_tests, err);
    tn_stated_list_release(&stated);
    return rc;
}

static bool is_closed(const struct tn_draft *draft, const char *id)
{
    return tn_json_bool(tn_json_get(draft->entries, id), "rejected", false);
}

bool tn_flow_is_declined(const struct tn_draft *draft, const cJSON *plan, const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(plan))
        if (tn_equal(tn_json_str(each, "callable", NULL), callable) &&
            (tn_plan_set_of(plan, tn_case_id(each)) == TN_SET_DROPPED ||
             is_closed(draft, tn_case_id(each))))
            return true;
    return false;
}

/* The case whose block takes new tests of a callable; NULL if the developer wants none. */
static const cJSON *home_of(struct tn_flow *flow, const struct tn_draft *draft, cJSON *plan,
                            const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        const char *id = tn_case_id(each);
        if (tn_case_is_models(each) || !tn_equal(tn_json_str(each, "callable", NULL), callable))
            continue;
        if (tn_plan_set_of(plan, id) == TN_SET_DROPPED || is_closed(draft, id))
            return NULL;
        if (!tn_draft_is_protected(draft, flow->session->state, id))
            return each;
    }
    cJSON *added = tn_plan_add(plan, tn_blocks_next_case(&draft->blocks), callable, callable,
                               "what the other cases leave", "search");
    tn_names_add(tn_flow_list(flow, "done"), tn_case_id(added));
    return added;
}

/* A recorded value checks no promise: it would be recorded as readily if it were wrong. */
static bool checks_promise(const struct tn_found_test *found, const char *promise)
{
    const struct tn_test *test = found->about;
    const char *raises = strstr(found->text, "pytest.raises(");
    if (tn_has_any_word(promise, "Raises raises Raise raise raised")) {
        raises = raises ? strchr(raises, '(') + 1 : "";
        char *class = tn_strndup(raises, strcspn(raises, ",)"));
        bool named = *class && tn_find_word(promise, class);
        free(class);
        return named;
    }
    if (tn_starts_with(promise, TN_EXAMPLE_HOLDS))
        return tn_equal(test->specified_by, "docstring");
    bool has_true_value =
        tn_equal(test->specified_by, "docstring") || tn_equal(test->specified_by, "oracle");
    char *opening = tn_strndup(promise, strcspn(promise, " :"));
    bool tells_result = tn_has_any_word(opening, "Return Returns Yield Yields Compute Computes "
                                                 "Calculate Calculates Convert Converts Get Gets");
    free(opening);
    return has_true_value && !test->raises && tells_result && !strstr(promise, "That is the law");
}

/* The search hears only clauses, so it cannot name the mined requirements that have none. */
static bool checks_prose(const struct tn_found_test *found,
                         const struct tn_requirement_entry *entry)
{
    const struct tn_test *test = found->about;
    if (entry->clauses.len || !tn_equal(entry->callable, test->callable->name))
        return false;
    if (strstr(entry->text, "(docstring, line "))
        return checks_promise(found, entry->text);
    return !test->raises && strstr(entry->text, "(annotation, line ");
}

static void describe(const struct tn_flow *flow, const struct tn_draft *draft, const char *id,
                     const char *name, const struct tn_found_test *found)
{
    const struct tn_test *test = found->about;
    cJSON *known = tn_draft_test(draft, id, name);
    tn_json_set_str(known, "specified_by", test->specified_by);
    tn_json_set_strings(known, "requirements", &test->requirements);
    TN_EACH (const struct tn_requirement_entry, entry, &flow->bound)
        if (checks_prose(found, entry))
            tn_names_add(tn_json_get(known, "requirements"), entry->id);
    tn_json_set_int(known, "branches", test->branches_added);
    if (test->is_private)
        tn_json_set_bool(known, "private", true);
    if (test->suspicion) {
        tn_json_set_str(known, "suspected_bug", test->suspicion->reason);
        tn_json_set_strf(known, "repro", "%s\n\n%s", test->suspicion->imports,
                         test->suspicion->body);
        cJSON *finding = tn_json_set_object(known, "finding");
        tn_json_set_str(finding, "promised_by", test->suspicion->promised_by);
        tn_json_set_str(finding, "input", test->suspicion->input);
        tn_json_set_str(finding, "got", test->suspicion->got);
        tn_json_set_str(finding, "expected", test->suspicion->expected);
    }
}

char *tn_flow_register_test(struct tn_flow *flow, struct tn_draft *draft, const char *id,
                            const char *name, const struct tn_found_test *found)
{
    char *text = tn_pieces_rename(found->text, found->about->name, name);
    describe(flow, draft, id, name, found);
    cJSON *known = tn_draft_test(draft, id, name);
    tn_json_set_int(known, "fingerprint", tn_test_fingerprint(text, name));
    cJSON *specified = tn_json_set_array(known, "specified");
    TN_EACH (char *const, assertion, &found->specified)
        tn_json_push_int(specified, tn_fingerprint_of_code(*assertion));
    tn_strvec_push_unique(&flow->found, name);
    return text;
}

bool tn_flow_was_refused(const struct tn_flow *flow, uint32_t fingerprint)
{
    TN_JSON_EACH (each, tn_flow_state(flow, "withdrawn"))
        if (each->valuedouble == fingerprint)
            return true;
    return tn_rejections_have(tn_flow_state(flow, TN_STATE_REJECTED), fingerprint);
}

bool tn_flow_wants_test(const struct tn_flow *flow, const struct tn_draft *draft,
                        const struct tn_found_test *found)
{
    const struct tn_test *test = found->about;
    if (tn_flow_was_refused(flow, tn_test_fingerprint(found->text, test->name)))
        return false;
    /* A bug that the search happens upon again, by another input, has its test already. */
    if (test->suspicion && !tn_equal(test->specified_by, "docstring") && !test->requirements.len &&
        tn_draft_block_of(draft, test->name) && tn_flow_is_kept(draft, test->name))
        return false;
    /* An earlier release wrote the same checks in other words. */
    if (tn_flow_flag(flow, "only_for_coverage") && !test->lines_added && !test->branches_added &&
        !test->suspicion && (!test->specified_by || tn_draft_block_of(draft, test->name)))
        return false;
    return !tn_draft_repeats(draft, found->text, test->name);
}

/* A callable's deliberate errors stay last. */
static char *with_test(const struct tn_flow *flow, const char *body, const char *text, bool raises)
{
    struct tn_strvec names = {0};
    char *joined = NULL;
    tn_pieces_tests(body, &names);
    for (size_t i = 0; !raises && !joined && i < names.len; i++) {
        char *other = tn_pieces_text(body, names.items[i]);
        if (other && strstr(other, "pytest.raises(") &&
            tn_strvec_has(&flow->found, names.items[i])) {
            char *both = tn_pieces_append(text, other);
            joined = tn_pieces_replace(body, names.items[i], both);
            free(both);
        }
        free(other);
    }
    tn_strvec_release(&names);
    return joined ? joined : tn_pieces_append(body, text);
}

void tn_flow_place_test(struct tn_flow *flow, struct tn_draft *draft, cJSON *plan,
                        const struct tn_found_test *found)
{
    const cJSON *home = home_of(flow, draft, plan, found->about->callable->name);
    if (!home)
        return;
    const char *id = tn_case_id(home);
    const char *body = tn_draft_body(draft, id);
    char *name = tn_draft_free_name(draft, found->about->name);
    cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(tn_draft_entry(draft, id), "tests"), name);
    tn_units_reopen(draft, id);
    char *text = tn_flow_register_test(flow, draft, id, name, found);
    tn_draft_propose_take(draft, id, with_test(flow, body ? body : "", text, found->about->raises),
                          "search");
    tn_json_set_str(tn_draft_entry(draft, id), "name", found->about->callable->name);
    free(text);
    free(name);
}

bool tn_flow_owns_header(const struct tn_flow *flow, const struct tn_draft *draft)
{
    size_t own = 0;
    TN_EACH (char *const, name, &flow->found)
        own += tn_draft_block_of(draft, *name) != NULL;
    bool foreign = own != tn_draft_count_tests(draft) || tn_draft_has_loose_text(draft);
    TN_JSON_EACH (entry, draft->entries)
        foreign |= tn_equal(tn_draft_author(draft, entry->string), "developer") ||
                   tn_names_have(tn_flow_state(flow, "pinned"), entry->string) ||
                   is_closed(draft, entry->string);
    return !foreign;
}

/* The header may lose what is no longer needed only while it is the search's own. */
void tn_flow_update_header(struct tn_flow *flow, struct tn_draft *draft)
{
    struct tn_buf code = {0}, header = {0};
    TN_EACH (char *const, name, &flow->found) {
        const char *id = tn_draft_block_of(draft, *name);
        char *text = id ? tn_pieces_text(tn_draft_body(draft, id), *name) : NULL;
        tn_buf_puts(&code, text ? text : "");
        free(text);
    }
    bool own = code.len > 0;
    if (own)
        tn_search_put_header(flow->search, code.data, &header);
    if (tn_flow_owns_header(flow, draft))
        tn_draft_propose(draft, TN_HEADER, header.data, "search");
    else if (own)
        tn_draft_need(draft, header.data);
    tn_buf_release(&header);
    tn_buf_release(&code);
}

void tn_flow_harvest(struct tn_flow *flow, struct tn_draft *draft, cJSON *plan)
{
    struct tn_found_test found;
    while (tn_search_take_test(flow->search, &found)) {
        if (tn_flow_wants_test(flow, draft, &found))
            tn_flow_place_test(flow, draft, plan, &found);
        tn_found_test_release(&found);
    }
    tn_flow_update_header(flow, draft);
}
