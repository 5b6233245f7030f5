#include "compare/answer.h"

#include "base/quote.h"
#include "findings/source.h"
#include "suite/text/outside_guard.h"
#include "target/layout.h"
#include "write/trial.h"

enum { PATIENCE = 1500, LONG_PATIENCE = 12000, HANG_SECONDS = 10 };

bool tn_row_fails(const cJSON *row)
{
    return tn_finding_is_bug(row) && !tn_json_bool(row, "accepted", false);
}

/* Who names a budget would rather have it used. */
struct tn_seeking tn_seeking_for(const struct tn_config *config)
{
    int64_t calls = tn_config_int(config, "run.max_calls");
    bool named = calls || tn_config_source(config, "compare.seconds") != TN_CONFIG_DEFAULT;
    return (struct tn_seeking){.seconds = tn_config_double(config, "compare.seconds"),
                               .max_calls = calls,
                               .patience = named ? LONG_PATIENCE : PATIENCE};
}

static struct tn_finding finding_about(const struct tn_topic *topic, const char *verdict)
{
    return (struct tn_finding){"change", topic->api,
                               topic->reference ? TN_LAW_OF_REWRITES : TN_LAW_OF_REVISIONS,
                               topic->cause, verdict};
}

static void set_lines(cJSON *row, const struct tn_inquiry *inquiry)
{
    size_t reached = 0, total = inquiry ? tn_inquiry_lines(inquiry, &reached) : 0;
    cJSON *counts = tn_json_set_object(row, "changed_lines");
    tn_json_set_int(counts, "reached", (int64_t)reached);
    tn_json_set_int(counts, "total", (int64_t)total);
    cJSON *unreached = tn_json_set_array(row, "unreached");
    TN_VEC(struct tn_shown_line) shown = {0};
    for (size_t i = 0; inquiry && i < inquiry->lines.len; i++) {
        const struct tn_awaited_line *line = &inquiry->lines.items[i];
        const struct tn_changed_line *change = line->change;
        if (line->counts && !line->reached) {
            char *place = tn_format("%s:%d%s", change->file->name, change->line,
                                    change->side == TN_OLD ? " (old)" : "");
            tn_json_push_str(unreached, place);
            free(place);
        }
        /* A change is shown beside the lines that its case ran. */
        const cJSON *record = inquiry->judgement.records[change->side];
        if (line->counts && (!tn_json_get(record, "lines") || tn_change_ran(change, record)))
            TN_PUSH(&shown, (struct tn_shown_line){change, line->reached});
    }
    for (size_t i = 0, none = !shown.len; none && inquiry && i < inquiry->lines.len; i++)
        TN_PUSH(&shown, (struct tn_shown_line){inquiry->lines.items[i].change,
                                               inquiry->lines.items[i].reached});
    tn_edit_push_hunks(shown.items, shown.len, tn_json_set_array(row, "hunks"));
    TN_VEC_RELEASE(&shown);
}

static cJSON *new_row(const struct tn_topic *topic, const char *verdict,
                      const struct tn_inquiry *inquiry)
{
    static const char *const unset[] = {"input", "old", "new", "repro"};
    struct tn_finding finding = finding_about(topic, "changed");
    cJSON *row = cJSON_CreateObject(), *record = tn_finding_record(&finding, topic->target);
    tn_json_set_copy(row, "id", tn_json_get(record, "id"));
    cJSON_Delete(record);
    tn_json_set_str(row, "api", topic->api);
    tn_json_set_str(row, "verdict", verdict);
    tn_json_set_int(row, "cases", inquiry ? inquiry->cases : 0);
    set_lines(row, inquiry);
    for (size_t i = 0; i < TN_COUNT(unset); i++)
        tn_json_set_str(row, unset[i], NULL);
    tn_json_set_str(row, "file", topic->file);
    tn_json_set_int(row, "line", topic->line);
    if (topic->reference)
        tn_json_set_str(row, "reference", topic->reference);
    return row;
}

static void push_row_take(const struct tn_comparison *comparison, cJSON *row)
{
    cJSON *event = cJSON_CreateObject();
    tn_json_set_copy(event, "row", row);
    tn_host_emit_take(comparison->host, "compare.row", event);
    cJSON_AddItemToArray(comparison->rows, row);
}

void tn_answer_plainly(const struct tn_comparison *comparison, const struct tn_topic *topic,
                       const char *verdict, const struct tn_inquiry *lines, const char *note)
{
    cJSON *row = new_row(topic, verdict, lines);
    if (note)
        tn_json_set_str(row, "note", note);
    push_row_take(comparison, row);
}

static tn_rc publish_take(const struct tn_comparison *comparison, const struct tn_topic *topic,
                          struct tn_finding *finding, const char *regression_test, cJSON *row,
                          struct tn_err *err)
{
    static const char *const details[] = {"file", "line", "hunks", "reference", "note"};
    cJSON *detail = cJSON_CreateObject(), *stored = NULL;
    for (size_t i = 0; i < TN_COUNT(details); i++)
        if (tn_json_get(row, details[i]))
            tn_json_set_copy(detail, tn_equal(details[i], "note") ? "accuracy" : details[i],
                             tn_json_get(row, details[i]));
    tn_json_set_str(detail, "regression_test", regression_test);
    finding->detail = detail;
    tn_rc rc = tn_findings_add(comparison->db, finding, topic->target, &stored, err);
    tn_json_set_str(row, "input", finding->input);
    tn_json_set_str(row, "old", finding->expected);
    tn_json_set_str(row, "new", finding->got);
    tn_json_set_str(row, "claim", finding->claim);
    tn_json_set_copy(row, "repro", tn_json_get(stored, "repro"));
    tn_json_set_bool(row, "accepted",
                     tn_baseline_accepts(comparison->baseline, row) ||
                         tn_equal(tn_json_str(stored, "mark", NULL), "dismissed"));
    push_row_take(comparison, row);
    cJSON_Delete(stored);
    cJSON_Delete(detail);
    return rc;
}

static void put_test(struct tn_buf *out, const struct tn_topic *topic, const char *body)
{
    const char *dot = strrchr(topic->api, '.');
    char *name = tn_identifier_from(dot ? dot + 1 : topic->api);
    tn_buf_printf(out, "\n\ndef test_%s_%s():\n", tn_lower(name) + strspn(name, "_"),
                  topic->reference ? "equals_its_reference" : "behaves_as_before");
    tn_put_indented(out, body, 1);
    free(name);
}

tn_rc tn_answer_lost(const struct tn_comparison *comparison, const struct tn_topic *topic,
                     const char *module, const char *name, const char *error, struct tn_err *err)
{
    struct tn_buf body = {0}, code = {0}, test = {0};
    /* An ImportError would mean that the script lacks something. */
    tn_buf_puts(&body, "try:\n    module = importlib.import_module(");
    tn_quote_python(&body, module);
    tn_buf_printf(&body,
                  ")\nexcept ImportError as error:\n    raise AssertionError(error)\n"
                  "module.%s\n",
                  name);
    tn_buf_printf(&code, "import importlib\n\n%s", body.data);
    tn_buf_puts(&test, "import importlib\n");
    put_test(&test, topic, body.data);
    struct tn_finding finding = finding_about(topic, error ? "changed" : "removed");
    char *input = tn_format("from %s import %.*s", module, (int)strcspn(name, "."), name);
    finding.claim = error ? "its module no longer imports" : "it is gone";
    finding.input = strchr(name, '.') ? topic->api : input;
    finding.expected = "is there";
    finding.got = error ? error : "is not there";
    finding.code = code.data;
    tn_rc rc = publish_take(comparison, topic, &finding, test.data,
                            new_row(topic, finding.verdict, NULL), err);
    free(input);
    tn_buf_release(&test);
    tn_buf_release(&code);
    tn_buf_release(&body);
    return rc;
}

static void put_expected_error(struct tn_buf *out, const struct tn_case_text *statements,
                               const char *type)
{
    struct tn_buf lines = {0};
    const char *last = statements->text.data + statements->last;
    tn_buf_add(out, statements->text.data, statements->last);
    tn_put_indented(out, "try:", statements->depth);
    tn_put_indented(out, last, 1);
    tn_buf_printf(&lines, "except BaseException as error:\n    assert type(error).__name__ == ");
    tn_quote_python(&lines, type);
    tn_buf_puts(&lines, "\nelse:\n    raise AssertionError(\"it did not raise\")");
    tn_put_indented(out, lines.data, statements->depth);
    tn_buf_release(&lines);
}

/* The new side's statements, and a check that they do what the old side did. */
static void put_body(struct tn_buf *out, const struct tn_sides *sides,
                     const struct tn_inquiry *inquiry)
{
    const struct tn_judgement *judgement = &inquiry->judgement;
    const char *raised =
        tn_json_str(tn_json_get(judgement->records[TN_OLD], "error"), "type", NULL);
    struct tn_case_text statements;
    tn_case_text_init(&statements, sides, TN_NOW, inquiry->witness, (struct tn_manner){0}, true);
    TN_EACH (char *, statement, &sides->search->recipes.setup)
        if (!strstr(*statement, "seed(") || !tn_starts_with(*statement, "np.") ||
            strstr(statements.text.data, "np.") || tn_sides_mention(sides, ".random"))
            tn_put_indented(out, *statement, 0);
    if (judgement->hangs)
        tn_buf_printf(out, "faulthandler.dump_traceback_later(%d, exit=True)\n", HANG_SECONDS);
    if (raised) {
        put_expected_error(out, &statements, raised);
    } else if (tn_equal(judgement->difference.seen, "printed.getvalue()")) {
        tn_buf_puts(out, "with contextlib.redirect_stdout(io.StringIO()) as printed:\n");
        tn_put_indented(out, statements.text.data, 1);
    } else {
        tn_buf_puts(out, statements.text.data);
    }
    tn_buf_puts(out, judgement->hangs ? "faulthandler.cancel_dump_traceback_later()\n" : "");
    tn_buf_puts(out, judgement->difference.check ? judgement->difference.check : "");
    tn_case_text_release(&statements);
}

/* `where` is the expression that will be shown beside it, or NULL. */
static char *input_of(const struct tn_case *test, const char *where)
{
    struct tn_buf text = {0}, line = {0};
    size_t depth = 0;
    for (size_t i = 0; i < test->statements.len; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        const char *name = statement->binds.len ? statement->binds.items[0] : "";
        bool named = *name && (tn_case_used_after(test, i, name) ||
                               (where && tn_find_word(where, name) &&
                                (i + 1 < test->statements.len ||
                                 (!tn_equal(where, name) && !tn_equal(name, "result")))));
        tn_buf_clear(&line);
        tn_statement_put(&line, statement, named, false);
        tn_put_indented(&text, line.data, depth);
        depth += statement->kind == TN_STATEMENT_ENTER;
    }
    tn_buf_release(&line);
    tn_buf_truncate(&text, text.len - 1);
    return tn_buf_detach(&text);
}

static const char *claim_of(const struct tn_inquiry *inquiry, bool *is_result)
{
    const struct tn_difference *difference = &inquiry->judgement.difference;
    const char *seen = difference->seen;
    const struct tn_strvec *binds = &tn_case_last(inquiry->witness)->binds;
    *is_result = !seen || tn_strvec_has(binds, difference->where);
    if (!seen)
        return inquiry->judgement.hangs ? "it does not return" : "it ends in another way";
    const struct tn_statement *made =
        tn_case_binding(inquiry->witness, inquiry->witness->statements.len, seen);
    return tn_strvec_has(binds, seen)               ? "it gives another result"
           : tn_starts_with(seen, "gradients(")     ? "its gradient differs"
           : tn_starts_with(seen, "shares_memory(") ? "its result shares memory with an argument"
           : tn_starts_with(seen, "printed.")       ? "it prints another text"
           : made && made->value->callee            ? "it leaves an object in another state"
                                                    : "it leaves an argument in another state";
}

static char *shown(const struct tn_inquiry *inquiry, const char *value, bool is_result)
{
    const char *where = inquiry->judgement.difference.where;
    if (is_result)
        return tn_strdup(value);
    return tn_equal(where, "printed.getvalue()") ? tn_format("prints %s", value)
                                                 : tn_format("%s == %s", where, value);
}

static tn_rc publish_change(const struct tn_comparison *comparison, const struct tn_topic *topic,
                            const struct tn_sides *sides, const struct tn_inquiry *inquiry,
                            struct tn_err *err)
{
    const struct tn_difference *difference = &inquiry->judgement.difference;
    const struct tn_reach *reach = &sides->search->facts->reach;
    struct tn_buf body = {0}, top = {0}, test = {0};
    bool is_result;
    put_body(&body, sides, inquiry);
    tn_buf_puts(&top, topic->imports ? topic->imports : "");
    tn_put_preamble(&top, sides->search, body.data);
    char *guarded = reach->reason ? tn_outside_guard_add(top.data, sides->search->spec.target,
                                                         reach, reach->reason)
                                  : NULL;
    tn_buf_puts(&test, guarded ? guarded : top.data);
    put_test(&test, topic, body.data);

    struct tn_finding finding = finding_about(topic, "changed");
    finding.claim = claim_of(inquiry, &is_result);
    char *code = tn_format("%s\n\n%s", top.data, body.data),
         *input = input_of(inquiry->witness, difference->where);
    char *old = shown(inquiry, difference->old, is_result);
    char *new = shown(inquiry, difference->new, is_result);
    finding.code = code;
    finding.input = input;
    finding.expected = old;
    finding.got = new;
    cJSON *row = new_row(topic, "changed", inquiry);
    if (difference->accuracy)
        tn_json_set_str(row, "note", difference->accuracy);
    tn_rc rc = publish_take(comparison, topic, &finding, test.data, row, err);
    free(new);
    free(old);
    free(input);
    free(code);
    free(guarded);
    tn_buf_release(&test);
    tn_buf_release(&top);
    tn_buf_release(&body);
    return rc;
}

tn_rc tn_answer_inquiry(const struct tn_comparison *comparison, const struct tn_topic *topic,
                        const struct tn_sides *sides, const struct tn_inquiry *inquiry,
                        struct tn_err *err)
{
    size_t reached, total = tn_inquiry_lines(inquiry, &reached);
    if (inquiry->witness)
        return publish_change(comparison, topic, sides, inquiry, err);
    if (!inquiry->sure && !total)
        return TN_OK;
    char *note = NULL;
    if (inquiry->unsteady) {
        char *input = input_of(inquiry->unsteady, NULL);
        note = tn_format("the old side does not repeat itself on\n%s", input);
        free(input);
    } else if (!inquiry->cases) {
        note = tn_format("no valid call was found%s%s", inquiry->last_error ? ": " : "",
                         inquiry->last_error ? inquiry->last_error : "");
    }
    tn_answer_plainly(comparison, topic,
                      inquiry->unsteady         ? "unstable"
                      : note || reached < total ? "unreached"
                                                : "same",
                      inquiry, note);
    free(note);
    return TN_OK;
}
