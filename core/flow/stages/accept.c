/* Where the developer says that a change is intended, the test's calls are recorded again. */
#include "base/text.h"
#include "flow/session/regressions.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

static bool is_due(const cJSON *regression)
{
    return !tn_regression_is_kept(regression) && !tn_json_bool(regression, "recorded", false);
}

static bool is_of(const cJSON *regression, const char *function)
{
    const char *rest = tn_after_prefix(tn_json_str(regression, "test", ""), function);
    return rest && (!*rest || *rest == '[');
}

/* One test function, and what is to become of it. */
struct outdated {
    char *name;
    char *id;
    char *rest; /* its text without the accepted rows; "" once nothing is left */
    struct tn_strvec calls;
    bool some_row_is_kept;
};

static void take_row(struct outdated *test, cJSON *regression)
{
    char *rest = tn_pieces_remove_row(test->rest, tn_json_str(regression, "test", ""));
    if (!rest && test->some_row_is_kept) {
        tn_json_set_str(regression, "verdict", "bug");
        tn_json_set_bool(regression, "yours", true);
        return;
    }
    free(test->rest);
    test->rest = rest ? rest : tn_strdup("");
    tn_json_strings(tn_json_get(regression, "calls"), &test->calls);
    tn_json_set_bool(regression, "recorded", true);
}

/* A test that is replaced by one of its own kind keeps its name. */
static void put_successors(struct tn_flow *flow, struct tn_draft *work, struct outdated *test,
                           bool raised)
{
    struct tn_found_test found;
    bool name_is_free = !*test->rest && !strchr(test->name, ':');
    while (flow->search && tn_search_take_test(flow->search, &found)) {
        bool inherits = name_is_free && found.about->raises == raised && !found.about->suspicion;
        char *name = inherits ? tn_strdup(test->name) : tn_work_free_name(work, found.about->name);
        char *text = tn_flow_register_test(flow, work, test->id, name, &found);
        char *both = tn_pieces_append(test->rest, text);
        name_is_free &= !inherits;
        free(test->rest);
        test->rest = both;
        free(text);
        free(name);
        tn_found_test_release(&found);
    }
}

static tn_rc record_again(struct tn_flow *flow, struct tn_draft *work, struct outdated *test,
                          struct tn_err *err)
{
    cJSON *list = tn_flow_list(flow, "changes");
    bool raised = strstr(test->rest, "pytest.raises(");
    const char *source = tn_json_str(tn_work_known(work, test->id, test->name), "specified_by", "");
    /* These say what is right, so the search takes them anew from where they came. */
    bool derived = tn_equal(source, "docstring") || tn_equal(source, "oracle");
    TN_JSON_EACH (each, list)
        test->some_row_is_kept |= is_of(each, test->name) && tn_regression_is_kept(each);
    TN_JSON_EACH (each, list)
        if (is_of(each, test->name) && is_due(each))
            take_row(test, each);
    if (!*test->rest)
        cJSON_DeleteItemFromObjectCaseSensitive(tn_json_get(tn_work_entry(work, test->id), "tests"),
                                                test->name);
    if (test->calls.len && !derived) {
        TN_TRY(tn_flow_start_search(flow, err));
        TN_TRY(tn_flow_tolerate(flow, "recording a change",
                                tn_search_record(flow->search, &test->calls, err), err));
    }
    if (strchr(test->name, ':')) {
        put_successors(flow, work, test, raised);
        char *less = tn_pieces_remove(tn_work_body(work, test->id), test->name);
        tn_work_revise_take(work, test->id, tn_pieces_append(less, test->rest));
        free(less);
        return TN_OK;
    }
    put_successors(flow, work, test, raised);
    const char *body = tn_work_body(work, test->id);
    tn_work_revise_take(work, test->id,
                        *test->rest ? tn_pieces_replace(body, test->name, test->rest)
                                    : tn_pieces_remove(body, test->name));
    return TN_OK;
}

static tn_rc accept_test(struct tn_flow *flow, struct tn_draft *work, cJSON *regression,
                         struct tn_err *err)
{
    struct outdated test = {.name = tn_test_function_name(tn_json_str(regression, "test", ""))};
    test.id = tn_strdup(tn_work_block_of(work, test.name));
    tn_rc rc = TN_OK;
    if (test.id && tn_work_is_tenons(work, test.id, test.name)) {
        test.rest = tn_pieces_text(tn_work_body(work, test.id), test.name);
        rc = record_again(flow, work, &test, err);
    } else {
        tn_json_set_bool(regression, "recorded", true); /* the developer has seen to it */
    }
    free(test.name);
    free(test.id);
    free(test.rest);
    tn_strvec_release(&test.calls);
    return rc;
}

static void drop_missing_imports(struct tn_flow *flow, struct tn_draft *work)
{
    struct tn_buf code = {0};
    tn_work_put_code(work, &code);
    TN_JSON_EACH (name, tn_flow_state(flow, "missing_names"))
        if (tn_work_body(work, TN_HEADER))
            tn_work_revise_take(work, TN_HEADER,
                                tn_pieces_trim_imports(tn_work_body(work, TN_HEADER),
                                                       tn_buf_str(&code), name->valuestring));
    tn_buf_release(&code);
}

tn_rc tn_flow_accept_changes(struct tn_flow *flow, struct tn_draft *work, struct tn_err *err)
{
    bool any = false;
    TN_JSON_EACH (each, tn_flow_list(flow, "changes")) {
        if (!is_due(each))
            continue;
        any = true;
        if (*tn_json_str(each, "test", "")) {
            TN_TRY(accept_test(flow, work, each, err));
            continue;
        }
        tn_json_set_bool(each, "recorded", true);
        while (!tn_json_first(tn_flow_state(flow, "missing_names")) && work->blocks.len)
            tn_work_propose(work, work->blocks.items[0].id, NULL, "search");
    }
    if (!any)
        return TN_OK;
    drop_missing_imports(flow, work);
    tn_flow_update_header(flow, work);
    tn_flow_search_anew(flow);
    return TN_OK;
}
