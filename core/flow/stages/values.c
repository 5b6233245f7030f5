/* The developer says that a recorded value is right, or what the right one is. */
#include "base/quote.h"
#include "base/utf8.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

enum { MAX_QUOTED_BYTES = 120 };

static void replace_take(char **text, char *changed)
{
    if (!changed)
        return;
    free(*text);
    *text = changed;
}

/* From now on tenon neither weakens it nor leaves it out unasked. */
static cJSON *make_developers(struct tn_draft *draft, const char *id, const char *test)
{
    cJSON *known = tn_draft_test(draft, id, test);
    cJSON_DeleteItemFromObjectCaseSensitive(known, "specified");
    tn_json_set_bool(known, "kept", true);
    tn_json_set_bool(tn_draft_entry(draft, id), "edited", true);
    return known;
}

static bool all_confirmed(const char *body, const struct tn_strvec *rows)
{
    TN_EACH (char *const, row, rows)
        if (!tn_pieces_row_has_comment(body, *row, TN_CONFIRMED))
            return false;
    return true;
}

tn_rc tn_flow_confirm_value(struct tn_draft *draft, const char *id, const char *unit,
                            struct tn_err *err)
{
    const char *present = tn_draft_body(draft, id);
    bool is_row = strchr(unit, '[') != NULL;
    char *body = is_row ? tn_pieces_comment_row(present, unit, TN_CONFIRMED) : tn_strdup(present);
    if (!body) {
        tn_fail(err, TN_EINPUT, "%s shares its line with another row", unit);
        return tn_err_hint(err, "edit the test");
    }
    struct tn_strvec rows = {0};
    cJSON *known = make_developers(draft, id, unit);
    tn_pieces_rows(body, unit, &rows);
    if (!is_row || all_confirmed(body, &rows)) {
        TN_EACH (char *, row, &rows)
            replace_take(&body, tn_pieces_comment_row(body, *row, ""));
        char *test = tn_pieces_text(body, unit), *plain = tn_replace(test, TN_RECORDED "\n", "\n");
        replace_take(&body, tn_pieces_replace(body, unit, plain));
        tn_json_set_str(known, "specified_by", "developer");
        free(plain);
        free(test);
    }
    tn_units_amend_take(draft, id, body);
    tn_unit_approve(draft, id, unit);
    tn_strvec_release(&rows);
    return TN_OK;
}

static char *without_assertion(const char *text, const char *test, struct tn_span assertion)
{
    char *statement = tn_strndup(assertion.data, assertion.len);
    char *rest = tn_pieces_remove_assertion(text, test, statement);
    free(statement);
    return rest;
}

static void put_clipped(struct tn_buf *out, struct tn_span code)
{
    char *line = tn_code_on_one_line(code);
    size_t len = tn_utf8_clip(line, strlen(line), MAX_QUOTED_BYTES);
    tn_buf_printf(out, "%.*s%s", (int)len, line, line[len] ? "..." : "");
    free(line);
}

struct value_correction {
    char *code; /* of the unit; the expectations borrow from it */
    struct tn_expectations all;
    const struct tn_expectation *wrong;
    const char *value;
    const char *callable; /* or NULL */
    struct tn_buf reason;
};

/* A test of the right value alone: what else was recorded may be as wrong. The caller frees. */
static char *failing_test(const struct value_correction *fix, const char *function,
                          const char *name)
{
    struct tn_span old = fix->wrong->value;
    char *test = tn_splice(fix->code, old.data, old.data + old.len, fix->value);
    TN_EACH (const struct tn_expectation, other, &fix->all)
        if (other != fix->wrong)
            replace_take(&test, without_assertion(test, function, other->assertion));
    replace_take(&test, tn_replace(test, TN_RECORDED "\n", "\n"));
    struct tn_buf mark = {0};
    if (fix->callable)
        tn_buf_printf(&mark, "# defect: %s breaks the law expected-value\n", fix->callable);
    tn_buf_puts(&mark,
                "@pytest.mark.xfail(\n    strict=True,\n    raises=AssertionError,\n    reason=");
    tn_quote_python(&mark, fix->reason.data);
    tn_buf_puts(&mark, ",\n)");
    replace_take(&test, tn_pieces_decorate(test, function, mark.data));
    replace_take(&test, tn_pieces_rename(test, function, name));
    tn_buf_release(&mark);
    return test;
}

/* Away from a checkpoint the next run tells, and the test is the developer's to settle. */
static tn_rc check_fails(struct tn_flow *flow, const struct tn_draft *draft, const char *name,
                         struct tn_err *err)
{
    if (!tn_flow_borrow_worker(flow))
        return TN_OK;
    struct tn_strvec only = {0};
    struct tn_results results = {0};
    struct tn_run_options options = tn_flow_run_options(flow, false);
    char *text = tn_blocks_text(&draft->blocks);
    tn_strvec_push(&only, name);
    options.only = &only;
    tn_rc rc = tn_suite_run(flow->subject, text, &options, &results, err);
    tn_flow_return_worker(flow);
    const struct tn_test_record *record = results.records.len ? results.records.items : NULL;
    if (rc == TN_OK && record && record->outcome == TN_TEST_XPASSED) {
        tn_fail(err, TN_EINPUT, "the code gives that value already");
        rc = tn_err_hint(err, "if it is right, confirm it");
    } else if (rc == TN_OK && record && !tn_test_outcome_is_good(record->outcome)) {
        char *line = tn_failure_line(record);
        rc = tn_fail(err, TN_EINPUT, "the test cannot use that value: %s", line);
        free(line);
    }
    tn_results_release(&results);
    tn_strvec_release(&only);
    free(text);
    return rc;
}

static char *name_for(const struct tn_draft *draft, const char *unit, bool function_stays)
{
    char *wanted = tn_test_function_name(unit);
    if (!function_stays)
        return wanted;
    const char *row = strchr(unit, '[');
    replace_take(&wanted, tn_format("%s_%.*s", wanted, row ? (int)strlen(row) - 2 : 5,
                                    row ? row + 1 : "value"));
    for (char *at = wanted; *at; at++)
        *at = tn_is_name_byte(*at) ? *at : '_';
    replace_take(&wanted, tn_draft_free_name(draft, wanted));
    return wanted;
}

static tn_rc put_correction(struct tn_session *session, struct tn_draft *draft, const char *id,
                            const char *unit, const struct value_correction *fix,
                            struct tn_err *err)
{
    const char *body = tn_draft_body(draft, id);
    char *rest = strchr(unit, '[') ? NULL : without_assertion(body, unit, fix->wrong->assertion);
    rest = rest ? rest : tn_unit_removed(body, unit);
    char *function = tn_test_function_name(unit);
    char *name = name_for(draft, unit, tn_pieces_has_test(rest, function));
    char *test = failing_test(fix, function, name);
    cJSON *known = make_developers(draft, id, name);
    tn_json_set_str(known, "specified_by", "developer");
    tn_json_set_str(known, "suspected_bug", fix->reason.data);
    tn_units_amend_take(draft, id,
                        tn_equal(name, function) ? tn_pieces_replace(body, function, test)
                                                 : tn_pieces_append(rest, test));
    tn_unit_approve(draft, id, name);
    tn_units_need(draft, "import pytest\n");
    tn_rc rc = check_fails(session->flow, draft, name, err);
    free(test);
    free(name);
    free(function);
    free(rest);
    return rc;
}

tn_rc tn_flow_correct_value(struct tn_session *session, struct tn_draft *draft, const char *id,
                            const char *unit, size_t index, const char *value, struct tn_err *err)
{
    cJSON *codemap = NULL;
    TN_TRY(tn_session_json(session, TN_ARTIFACT_CODEMAP, &codemap, err));
    char *typed = tn_trim(tn_strdup(value));
    struct value_correction fix = {tn_unit_whole_code(draft, id, unit), .value = typed};
    tn_unit_recorded_values(draft, id, unit, fix.code, &fix.all);
    tn_rc rc = TN_OK;
    if (index >= fix.all.len) {
        tn_fail(err, TN_EINPUT, "%s has no such value", unit);
        rc = tn_err_hint(err, "edit the test");
    } else if (!*typed || strpbrk(typed, "\r\n") || *tn_skip_to(typed, ",;)]}")) {
        tn_fail(err, TN_EINPUT, "that is not one value");
        rc = tn_err_hint(err, "type a Python expression, with a tuple in brackets");
    } else {
        fix.wrong = &fix.all.items[index];
        fix.callable = tn_unit_guess_callable(codemap, fix.code);
        tn_buf_puts(&fix.reason, TN_CORRECTED);
        put_clipped(&fix.reason, (struct tn_span){typed, strlen(typed)});
        tn_buf_puts(&fix.reason, ", and it gives ");
        put_clipped(&fix.reason, fix.wrong->value);
        rc = put_correction(session, draft, id, unit, &fix, err);
    }
    tn_buf_release(&fix.reason);
    TN_VEC_RELEASE(&fix.all);
    free(fix.code);
    free(typed);
    cJSON_Delete(codemap);
    return rc;
}
