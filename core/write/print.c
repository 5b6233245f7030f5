#include "write/print.h"

#include "base/quote.h"
#include "cases/generate/scope.h"
#include "cases/model/grade.h"
#include "suite/text/pieces.h"

/* Adds to the contexts of the coming `with`. */
static void add_expectation(struct tn_buf *contexts, const char *function, const char *class,
                            const char *match, bool match_is_code)
{
    if (!match && tn_is_broad_class(class))
        match = ".*"; /* and not "^$", since a message that is empty today may gain words */
    tn_buf_printf(contexts, "%spytest.%s(%s%s", contexts->len ? ", " : "", function, class,
                  match ? ", match=" : "");
    if (match && match_is_code)
        tn_buf_puts(contexts, match);
    else if (match)
        tn_quote_python(contexts, match);
    tn_buf_putc(contexts, ')');
}

/* Contexts that follow each other share one `with`. */
static void open_contexts(struct tn_buf *out, struct tn_buf *contexts, size_t *depth)
{
    if (!contexts->len)
        return;
    char *line = tn_format("with %s:", contexts->data);
    tn_put_wrapped(out, line, (*depth)++);
    tn_buf_release(contexts);
    free(line);
}

/* What a row of parameters replaces; {0} for a test without rows. */
struct columns {
    struct tn_strvec names;
    const struct tn_case *test;
    const struct tn_strvec *read_later; /* variables that code after the case needs; or NULL */
    const char *message;                /* the column of the patterns, or NULL */
    bool expected[TN_MAX_ROW_CHECKS];
};

static const char *expected_name(const struct columns *columns, size_t index)
{
    return index && columns->expected[0] ? "also_expected" : "expected";
}

/* Outside its brackets and strings. */
static bool has_operator(const char *code)
{
    struct tn_strvec parts = {0};
    tn_split_code(code, ' ', &parts);
    bool has = parts.len > 1 || strchr("-~", *code);
    tn_strvec_release(&parts);
    return has;
}

/* `assert f(x) == 1` reads better than a variable that is used once. Gives the check's left side
 * with the call in it, or NULL. The caller frees. */
static char *inlined(const struct tn_trial *trial, const struct tn_statement *last,
                     const char *expected)
{
    if (trial->checks.len != 1 || trial->warns || last->kind != TN_STATEMENT_ASSIGN)
        return NULL;
    struct tn_check check = trial->checks.items[0];
    const char *name = last->binds.items[0];
    const char *use = tn_find_word(check.left, name);
    if (!use || tn_find_word(use + 1, name) || tn_find_word(check.right, name) ||
        strpbrk(check.left, "'\""))
        return NULL;
    char *call = tn_node_text(last->value);
    bool infix = has_operator(call) && !tn_equal(check.relation, "true");
    bool bare = !tn_equal(check.left, name) && use > check.left && use[-1] == '(' &&
                use[strlen(name)] == ')';
    struct tn_buf line = {0};
    check.left = tn_format(infix && !bare ? "%.*s(%s)%s" : "%.*s%s%s", (int)(use - check.left),
                           check.left, call, use + strlen(name));
    tn_check_put(&line, &check, expected);
    bool fits = (4 + line.len <= TN_LINE_WIDTH || last->value->kind == TN_NODE_NAME) &&
                (tn_equal(trial->checks.items[0].left, name) || infix || !has_operator(call));
    TN_EACH (struct tn_statement, statement, &trial->test->statements)
        fits = fits && statement->kind != TN_STATEMENT_ENTER;
    tn_buf_release(&line);
    free(call);
    if (!fits)
        free(check.left);
    return fits ? check.left : NULL;
}

/* `assert a not in b` for `assert (a in b) is False`, and so on. False if it is no such check. */
static bool put_as_relation(struct tn_buf *out, const struct tn_check *check)
{
    static const char *const opposites[][2] = {{"in", "not in"}, {"==", "!="}, {"!=", NULL},
                                               {"<", NULL},      {"<=", NULL}, {">", NULL},
                                               {">=", NULL}};
    size_t len = strlen(check->left);
    if (check->form || !tn_equal(check->relation, "is") || *check->left != '(' ||
        check->left[len - 1] != ')' ||
        !(tn_equal(check->right, "True") || tn_equal(check->right, "False")))
        return false;
    struct tn_strvec parts = {0};
    char *inner = tn_strndup(check->left + 1, len - 2);
    bool is_enclosed = true; /* unlike `(a == b).all()` */
    for (int open = 0, i = 0; inner[i]; i++)
        is_enclosed &= (open += (inner[i] == '(') - (inner[i] == ')')) >= 0;
    tn_split_code(inner, ' ', &parts);
    for (size_t i = 0; is_enclosed && parts.len == 3 && i < TN_COUNT(opposites); i++)
        if (tn_equal(parts.items[1], opposites[i][0]) &&
            opposites[i][tn_equal(check->right, "False")])
            tn_buf_printf(out, "assert %s %s %s", parts.items[0],
                          opposites[i][tn_equal(check->right, "False")], parts.items[2]);
    free(inner);
    tn_strvec_release(&parts);
    return out->len > 0;
}

static void put_checks(struct tn_buf *out, const struct tn_trial *trial,
                       const struct columns *columns, const char *only_left, size_t depth)
{
    struct tn_buf line = {0};
    size_t readings = 0; /* each one takes what was printed away */
    TN_EACH (const struct tn_check, check, &trial->checks)
        readings += strstr(check->left, TN_PRINTED) != NULL;
    if (readings > 1)
        tn_put_indented(out, "printed = " TN_PRINTED, depth);
    for (size_t i = 0; i < trial->checks.len; i++) {
        struct tn_check check = trial->checks.items[i];
        const char *column =
            i < TN_MAX_ROW_CHECKS && columns->expected[i] ? expected_name(columns, i) : NULL;
        check.left = tn_replace(only_left ? only_left : check.left, TN_PRINTED,
                                readings > 1 ? "printed" : TN_PRINTED);
        tn_buf_clear(&line);
        if (column || !only_left || !put_as_relation(&line, &check))
            tn_check_put(&line, &check, column);
        if (check.form && !column && 4 * depth + line.len > TN_LINE_WIDTH) {
            const char *name = columns->expected[0] || columns->expected[1] ? "values" : "expected";
            char *binding = tn_format("%s = %s", name, check.right);
            tn_put_wrapped(out, binding, depth);
            free(binding);
            tn_buf_clear(&line);
            tn_check_put(&line, &check, name);
        }
        tn_put_wrapped(out, line.data, depth);
        free(check.left);
    }
    tn_buf_release(&line);
}

static void put_body(struct tn_buf *out, const struct tn_trial *trial,
                     const struct columns *columns, size_t depth)
{
    const struct tn_case *test = columns->test ? columns->test : trial->test;
    const struct tn_statement *last = tn_case_last(test);
    char *one_liner = inlined(trial, last, columns->expected[0] ? expected_name(columns, 0) : NULL);
    /* A property such as a gradient's makes the call itself. */
    bool implied = trial->is_property && last->binds.len &&
                   !tn_checks_mention(&trial->checks, last->binds.items[0]);
    struct tn_buf line = {0};
    struct tn_buf contexts = {0};
    size_t inner = depth;
    for (size_t i = 0; i < test->statements.len - (one_liner || implied); i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        const char *name = statement->binds.len ? statement->binds.items[0] : "";
        if (statement == last && trial->raises)
            add_expectation(&contexts, "raises", trial->raises,
                            columns->message ? columns->message : trial->match,
                            columns->message != NULL);
        else if (statement == last && trial->warns)
            add_expectation(&contexts, "warns", trial->warns, trial->warning, false);
        bool named = (columns->read_later && tn_strvec_has(columns->read_later, name)) ||
                     tn_case_used_after(test, i, name) || tn_checks_mention(&trial->checks, name);
        tn_buf_clear(&line);
        if (!named && statement->kind == TN_STATEMENT_ASSIGN && tn_looks_useless(statement->value))
            tn_buf_puts(&line, "_ = ");
        tn_statement_put(&line, statement, named, false);
        if (statement->kind == TN_STATEMENT_ENTER) {
            const char *item = tn_after_prefix(line.data, "with ");
            tn_buf_printf(&contexts, "%s%.*s", contexts.len ? ", " : "", (int)strlen(item) - 1,
                          item);
        } else {
            open_contexts(out, &contexts, &inner);
            tn_put_wrapped(out, line.data, inner);
        }
    }
    open_contexts(out, &contexts, &inner);
    if (last->kind == TN_STATEMENT_ENTER)
        tn_put_indented(out, "pass", inner);
    if (trial->checks.len && test->statements.len + trial->checks.len > 5)
        tn_buf_putc(out, '\n');
    put_checks(out, trial, columns, one_liner, depth);
    free(one_liner);
    tn_buf_release(&line);
}

static bool is_literal(const struct tn_node *node)
{
    TN_EACH (struct tn_node *, child, &node->children)
        if (!is_literal(*child))
            return false;
    return (node->kind >= TN_NODE_INT && node->kind <= TN_NODE_STRING) ||
           (node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_DICT);
}

void tn_case_list_cells(const struct tn_case *test, bool raises, struct tn_row_cells *out)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, call, &nodes)
        for (size_t i = 1; (*call)->callee && i < (*call)->children.len; i++) {
            const struct tn_parameter *parameter = tn_call_parameter(*call, i);
            struct tn_node *argument = (*call)->children.items[i];
            if (parameter && (is_literal(argument) || (raises && argument->kind == TN_NODE_ARRAY)))
                TN_PUSH(out, (struct tn_row_cell){argument, parameter->name});
        }
    TN_VEC_RELEASE(&nodes);
}

/* The caller frees. */
static char *column_name(const struct tn_search *search, const struct tn_case *test,
                         const struct columns *columns, const char *parameter)
{
    static const char *const forms[] = {"", "given_", "other_", "third_"};
    parameter = parameter[strspn(parameter, "_")] ? parameter : "argument";
    for (size_t i = tn_has_any_word(parameter, "request message expected");; i++) {
        char *wanted = i < TN_COUNT(forms) ? tn_format("%s%s", forms[i], parameter)
                                           : tn_format("%s_%zu", parameter, i);
        char *name = tn_case_fresh_name(test, wanted, &search->scope->symbols);
        bool is_free = tn_equal(name, wanted) && !tn_strvec_has(&columns->names, name);
        free(wanted);
        if (is_free)
            return name;
        free(name);
    }
}

/* Adds a column unless all its cells are the same. */
static bool add_column(struct columns *columns, struct tn_buf *rows, struct tn_strvec *cells,
                       const char *name)
{
    bool varies = false;
    TN_EACH (char *, cell, cells)
        varies |= !tn_equal(*cell, cells->items[0]);
    for (size_t i = 0; varies && i < cells->len; i++)
        tn_buf_printf(&rows[i], "%s, ", cells->items[i]);
    if (varies)
        tn_strvec_push(&columns->names, name);
    tn_strvec_release(cells);
    return varies;
}

static void fill_columns(const struct tn_search *search, const struct tn_trials *trials,
                         struct tn_case *general, struct columns *columns, struct tn_buf *rows)
{
    struct tn_strvec cells = {0};
    struct tn_row_cells places = {0}, all = {0}; /* the latter row by row */
    tn_case_list_cells(general, trials->items[0]->raises, &places);
    TN_EACH (struct tn_trial *, trial, trials)
        tn_case_list_cells((*trial)->test, (*trial)->raises, &all);
    for (size_t i = 0; i < places.len; i++) {
        char *name = column_name(search, general, columns, places.items[i].parameter);
        for (size_t row = 0; row < trials->len; row++)
            tn_strvec_push_take(&cells, tn_node_text(all.items[row * places.len + i].node));
        if (add_column(columns, rows, &cells, name))
            tn_node_become_take(places.items[i].node, tn_node_new(TN_NODE_NAME, name));
        free(name);
    }
    TN_VEC_RELEASE(&places);
    TN_VEC_RELEASE(&all);
    for (size_t i = 0; i < trials->items[0]->checks.len; i++) {
        TN_EACH (struct tn_trial *, trial, trials)
            tn_strvec_push(&cells, (*trial)->checks.items[i].right);
        columns->expected[i] = add_column(columns, rows, &cells, expected_name(columns, i));
    }
    for (size_t i = 0; trials->items[0]->match && i < trials->len; i++)
        tn_strvec_push_take(
            &cells, tn_node_text(&(struct tn_node){TN_NODE_STRING, trials->items[i]->match}));
    const char *name = tn_case_binding(general, general->statements.len, "message")
                           ? "expected_message"
                           : "message";
    columns->message = add_column(columns, rows, &cells, name) ? name : NULL;
}

static void put_parameters(struct tn_buf *out, const struct tn_written *written,
                           const struct columns *columns, const struct tn_buf *rows)
{
    char *names = tn_strvec_join(&columns->names, "\", \"");
    bool several = columns->names.len > 1;
    tn_buf_printf(out, "@pytest.mark.parametrize(\n    %s\"%s\"%s,\n    [\n", several ? "(" : "",
                  names, several ? ")" : "");
    for (size_t i = 0; i < written->rows.len; i++) {
        char *row =
            tn_format("pytest.param(%sid=\"%s\"),", tn_buf_str(&rows[i]), written->ids.items[i]);
        tn_put_wrapped(out, row, 2);
        free(row);
    }
    tn_buf_puts(out, "    ],\n)\n");
    free(names);
}

static void put_marks(struct tn_buf *out, const struct tn_search *search,
                      const struct tn_trial *trial, const char *body)
{
    struct tn_buf line = {0};
    TN_EACH (const struct tn_yaml *, need, &search->recipes.needs) {
        const char *condition = tn_yaml_str(*need, "skip_unless", NULL);
        if (!condition || !tn_has_any_word(body, tn_yaml_str(*need, "uses", "")))
            continue;
        tn_buf_printf(&line, "@pytest.mark.skipif(not %s, reason=", condition);
        tn_quote_python(&line, tn_yaml_str(*need, "reason", ""));
        tn_buf_putc(&line, ')');
        tn_put_wrapped(out, line.data, 0);
        tn_buf_clear(&line);
    }
    if (trial->suspicion) {
        /* A later run reads this back (flow/session/bugs.c). */
        tn_buf_printf(out, "# %s: %s breaks the law %s\n", trial->suspicion->verdict,
                      trial->suspicion->subject ? trial->suspicion->subject : trial->subject->name,
                      trial->suspicion->law);
        /* Two calls that differ for no known cause may also agree. */
        bool by_chance = tn_equal(trial->suspicion->law, "repeatable") &&
                         tn_equal(trial->suspicion->verdict, "question");
        tn_buf_printf(&line, "@pytest.mark.xfail(%s, reason=",
                      trial->crashes ? "run=False"
                      : by_chance    ? "strict=False"
                                     : "strict=True");
        tn_quote_python(&line, trial->suspicion->reason);
        tn_buf_putc(&line, ')');
        tn_put_wrapped(out, line.data, 0);
    }
    tn_buf_release(&line);
}

void tn_trial_put_body(struct tn_buf *out, const struct tn_trial *trial)
{
    put_body(out, trial, &(struct columns){0}, 0);
}

void tn_describe_suspicion(const struct tn_search *search, const struct tn_trial *trial)
{
    struct tn_buf text = {0};
    TN_EACH (struct tn_statement, statement, &trial->test->statements) {
        tn_buf_puts(&text, text.len ? "; " : "");
        tn_statement_put(&text, statement, statement != tn_case_last(trial->test), false);
    }
    if (!trial->suspicion->input)
        trial->suspicion->input = tn_strdup(tn_buf_str(&text));
    tn_buf_clear(&text);
    TN_EACH (char *, statement, &search->recipes.setup)
        tn_put_indented(&text, *statement, 0);
    size_t setup = text.len;
    tn_trial_put_body(&text, trial);
    if (strstr(text.data + setup, TN_PRINTED)) {
        char *body = tn_replace(text.data + setup, TN_PRINTED, "output.getvalue()");
        tn_buf_truncate(&text, setup);
        tn_buf_puts(&text, "with contextlib.redirect_stdout(io.StringIO()) as output:\n");
        tn_put_indented(&text, body, 1);
        free(body);
    }
    trial->suspicion->body = tn_buf_detach(&text);
    tn_put_preamble(&text, search, trial->suspicion->body);
    trial->suspicion->imports = tn_buf_detach(&text);
}

static void put_session(struct tn_buf *out, const struct tn_trials *rows)
{
    for (size_t i = 0; i < rows->len; i++) {
        struct tn_strvec read_later = {0};
        struct tn_case *part = tn_session_part(rows, i, &read_later);
        tn_buf_puts(out, i && part->statements.len > 1 ? "\n" : "");
        put_body(out, rows->items[i], &(struct columns){.test = part, &read_later}, 1);
        tn_strvec_release(&read_later);
        tn_case_free(part);
    }
}

void tn_written_render(const struct tn_search *search, struct tn_written *written)
{
    const struct tn_trial *first = written->rows.items[0];
    struct tn_buf *rows = tn_alloc(written->rows.len, sizeof *rows);
    struct tn_case *general = tn_case_copy(first->test);
    struct columns columns = {.test = general};
    struct tn_buf body = {0};
    struct tn_buf text = {0};
    if (written->rows.len > 1 && !written->in_turn)
        fill_columns(search, &written->rows, general, &columns, rows);
    for (size_t i = 0; written->fixture && i < first->test->shared; i++)
        tn_case_remove(general, 0);
    if (written->in_turn)
        put_session(&body, &written->rows);
    else
        put_body(&body, first, &columns, 1);
    char *code = tn_format("%s%s", written->fixture ? written->fixture->statements : "", body.data);
    put_marks(&text, search, first, code);
    free(code);
    if (columns.names.len)
        put_parameters(&text, written, &columns, rows);
    if (written->fixture)
        tn_strvec_push(&columns.names, written->fixture->name);
    if (strstr(body.data, "capsys.readouterr()"))
        tn_strvec_push(&columns.names, "capsys");
    char *parameters = tn_strvec_join(&columns.names, ", ");
    tn_buf_printf(&text, "def %s(%s):%s\n", written->test.name, parameters,
                  first->specified_by || first->withheld_for ? "" : "  # recorded");
    if (written->test.is_private)
        tn_buf_puts(&text, "    # Private: no public call was found that gets here.\n");
    if (first->withheld_for && !first->specified_by)
        tn_buf_printf(&text, "    # No value is recorded while %s has a suspected bug.\n",
                      first->withheld_for->name);
    tn_put_with_unused_unnamed(&text, body.data);
    free(written->test.text);
    written->test.text = tn_buf_detach(&text);
    written->test.fingerprint = tn_test_fingerprint(written->test.text, written->test.name);
    written->test.cases = written->in_turn ? 1 : (int)written->rows.len;
    for (size_t i = 0; i < written->rows.len; i++)
        tn_buf_release(&rows[i]);
    free(rows);
    free(parameters);
    tn_case_free(general);
    tn_strvec_release(&columns.names);
    tn_buf_release(&body);
}
