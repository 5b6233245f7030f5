/* Where the developer says that a change is intended, the test's calls are recorded again. */
#include "base/text.h"
#include "flow/session/regressions.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

static bool is_of(const cJSON *regression, const char *function)
{
    const char *rest = tn_after_prefix(tn_json_str(regression, "test", ""), function);
    return rest && (!*rest || *rest == '[');
}

/* One test function, and what is to become of it. */
struct outdated {
    char *name;
    char *id;
    char *rest; /* its text as it is to be; "" if nothing is left of it */
    bool raised;
    bool is_derived; /* it says what is right, so the search takes it anew from where it came */
    bool some_row_is_kept;
    bool is_recorded_whole; /* as it must be when its rows have no ids */
};

static void forget(struct tn_draft *draft, const struct outdated *test)
{
    cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(tn_draft_entry(draft, test->id), "tests"),
                                            test->name);
}

/* A test that is replaced by one of its own kind keeps its name. */
static void put_successor(struct tn_flow *flow, struct tn_draft *draft, struct outdated *test,
                          const struct tn_found_test *found)
{
    bool inherits = !*test->rest && !strchr(test->name, ':') &&
                    found->about->raises == test->raised && !found->about->suspicion;
    char *name = inherits ? tn_strdup(test->name) : tn_draft_free_name(draft, found->about->name);
    if (inherits)
        forget(draft, test);
    char *text = tn_flow_register_test(flow, draft, test->id, name, found);
    if (inherits)
        tn_set_string(&test->rest, text);
    else
        tn_draft_revise_take(draft, test->id,
                             tn_pieces_append(tn_draft_body(draft, test->id), text));
    free(text);
    free(name);
}

static tn_rc record_again(struct tn_flow *flow, struct tn_draft *draft, struct outdated *test,
                          cJSON *regression, struct tn_err *err)
{
    const char *row = tn_json_str(regression, "test", "");
    char *less = tn_pieces_remove_row(test->rest, row);
    if (!less && test->some_row_is_kept) {
        tn_json_set_str(regression, "verdict", "bug");
        tn_json_set_bool(regression, "yours", true);
        return TN_OK;
    }
    tn_json_set_bool(regression, "recorded", true);
    if (test->is_recorded_whole) {
        free(less);
        return TN_OK;
    }
    test->is_recorded_whole = !less;
    char *before = test->rest;
    test->rest = less ? less : tn_strdup("");
    struct tn_strvec calls = {0};
    tn_json_strings(tn_json_get(regression, "calls"), &calls);
    tn_rc rc = TN_OK;
    if (calls.len && !test->is_derived && (rc = tn_flow_start_search(flow, err)) == TN_OK)
        rc = tn_flow_tolerate(flow, "recording a change",
                              tn_search_record(flow->search, &calls, err), err);
    struct tn_found_test found;
    size_t count = 0;
    for (; rc == TN_OK && flow->search && tn_search_take_test(flow->search, &found); count++) {
        char *updated = count ? NULL : tn_pieces_update_row(before, row, found.text);
        if (updated)
            tn_set_string(&test->rest, updated);
        else
            put_successor(flow, draft, test, &found);
        free(updated);
        tn_found_test_release(&found);
    }
    tn_json_set_bool(regression, "removed", !count && !test->is_derived);
    tn_strvec_release(&calls);
    free(before);
    return rc;
}

static void put_in_place(struct tn_draft *draft, const struct outdated *test)
{
    const char *body = tn_draft_body(draft, test->id);
    char *changed = *test->rest ? tn_pieces_replace(body, test->name, test->rest)
                                : tn_pieces_remove(body, test->name);
    if (*test->rest)
        tn_json_set_int(tn_draft_test(draft, test->id, test->name), "fingerprint",
                        tn_test_fingerprint(changed, test->name));
    else
        forget(draft, test);
    tn_draft_revise_take(draft, test->id, changed);
}

static tn_rc renew(struct tn_flow *flow, struct tn_draft *draft, struct outdated *test,
                   struct tn_err *err)
{
    cJSON *list = tn_flow_list(flow, "changes");
    const char *source =
        tn_json_str(tn_draft_known(draft, test->id, test->name), "specified_by", "");
    test->rest = tn_pieces_text(tn_draft_body(draft, test->id), test->name);
    test->raised = strstr(test->rest, "pytest.raises(");
    test->is_derived =
        tn_equal(source, "docstring") || tn_equal(source, "oracle") || tn_flow_integrates(flow);
    TN_JSON_EACH (each, list)
        test->some_row_is_kept |= is_of(each, test->name) && tn_regression_is_kept(each);
    TN_JSON_EACH (each, list)
        if (is_of(each, test->name) && tn_regression_is_due(each))
            TN_TRY(record_again(flow, draft, test, each, err));
    put_in_place(draft, test);
    return TN_OK;
}

/* False if the test would check nothing as a plain one. */
static bool lift_mark(struct tn_draft *draft, struct outdated *test)
{
    static const char *const stale[] = {"suspected_bug", "repro", "finding"};
    for (size_t i = 0; i < TN_COUNT(stale); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(tn_draft_test(draft, test->id, test->name),
                                                stale[i]);
    test->rest = tn_pieces_without_xfail(tn_draft_body(draft, test->id), test->name);
    if (test->rest)
        put_in_place(draft, test);
    return test->rest != NULL;
}

static tn_rc accept_test(struct tn_flow *flow, struct tn_draft *draft, cJSON *regression,
                         struct tn_err *err)
{
    struct outdated test = {.name = tn_test_function_name(tn_json_str(regression, "test", ""))};
    test.id = tn_strdup(tn_draft_block_of(draft, test.name));
    tn_rc rc = TN_OK;
    /* If it is gone or no longer tenon's, the developer has seen to it. */
    if (!test.id || !tn_draft_is_tenons(draft, test.id, test.name) ||
        (tn_json_bool(regression, "mended", false) && lift_mark(draft, &test)))
        tn_json_set_bool(regression, "recorded", true);
    else
        rc = renew(flow, draft, &test, err);
    free(test.name);
    free(test.id);
    free(test.rest);
    return rc;
}

static void drop_missing_imports(struct tn_flow *flow, struct tn_draft *draft)
{
    struct tn_buf code = {0};
    tn_draft_put_code(draft, &code);
    TN_JSON_EACH (name,
                  tn_draft_body(draft, TN_HEADER) ? tn_flow_state(flow, "missing_names") : NULL) {
        char *less = tn_pieces_drop_fixtures(tn_draft_body(draft, TN_HEADER), tn_buf_str(&code),
                                             name->valuestring);
        tn_draft_revise_take(draft, TN_HEADER,
                             tn_pieces_trim_imports(less, tn_buf_str(&code), name->valuestring));
        free(less);
    }
    tn_buf_release(&code);
}

tn_rc tn_flow_accept_changes(struct tn_flow *flow, struct tn_draft *draft, struct tn_err *err)
{
    bool any = false;
    TN_JSON_EACH (each, tn_flow_list(flow, "changes")) {
        if (!tn_regression_is_due(each))
            continue;
        any = true;
        if (*tn_json_str(each, "test", "")) {
            TN_TRY(accept_test(flow, draft, each, err));
            continue;
        }
        tn_json_set_bool(each, "recorded", true);
        while (!tn_json_first(tn_flow_state(flow, "missing_names")) && draft->blocks.len)
            tn_draft_propose(draft, draft->blocks.items[0].id, NULL, "search");
    }
    if (!any)
        return TN_OK;
    drop_missing_imports(flow, draft);
    tn_flow_update_header(flow, draft);
    tn_flow_search_anew(flow);
    return TN_OK;
}
