/* Checks that could fail on today's code: requirements and properties. */
#include "write/trial.h"

#include "cases/generate/scope.h"
#include "cases/run/agenda.h"
#include "write/writer.h"

static struct tn_check *add(struct tn_trial *trial, const char *left, const char *relation,
                            const char *right, const char *law)
{
    struct tn_check *check = tn_checks_add(&trial->checks, left, relation, right);
    check->specified_by = tn_equal(law, "requirement") ? law : "property";
    check->law = law;
    return check;
}

/* Appends code with each of the call's parameters, and `result`, as the test names them. */
static bool put_in_terms_of(struct tn_buf *out, const struct tn_scope *scope, const char *code,
                            const struct tn_statement *last)
{
    const struct tn_node *call = last->value;
    for (const char *at = code; *at;) {
        const char *start = at;
        struct tn_span word;
        if (!tn_is_word_char(*at)) {
            at = *at == '"' || *at == '\'' ? tn_skip_string(at) : at + 1;
            tn_buf_add(out, start, (size_t)(at - start));
            continue;
        }
        tn_next_word(&at, &word);
        char *name = tn_strndup(word.data, word.len);
        bool looked_up = (start == code || start[-1] != '.') && !(at[0] == '=' && at[1] != '=');
        const struct tn_parameter *parameter =
            looked_up ? tn_callable_parameter(call->callee, name) : NULL;
        const struct tn_node *argument = parameter ? tn_call_argument(call, parameter) : NULL;
        if (looked_up && tn_equal(name, "self") && call->kind == TN_NODE_METHOD)
            argument = call->children.items[0];
        if (argument)
            tn_node_put(out, argument, false);
        else if (parameter)
            tn_buf_puts(out, parameter->fallback ? parameter->fallback : name);
        else if (looked_up && tn_equal(name, "result"))
            tn_buf_puts(out, last->binds.items[0]);
        else if (looked_up && tn_map_has(&scope->spellings, name))
            tn_buf_puts(out, tn_map_get(&scope->spellings, name));
        else
            tn_buf_puts(out, name);
        free(name);
    }
    return out->len > 0;
}

static void specify_requirements(struct tn_search *search, struct tn_trial *trial,
                                 const struct tn_statement *last)
{
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
        struct tn_buf text = {0};
        if (binding->clause.kind == TN_CLAUSE_EXPECT &&
            tn_binding_holds_for(binding, trial->subject) &&
            put_in_terms_of(&text, search->scope, binding->clause.text, last))
            add(trial, text.data, "true", binding->id, "requirement");
        tn_buf_release(&text);
    }
}

static bool is_real_array(const struct tn_case *test, const struct tn_node *argument)
{
    const struct tn_statement *bound = tn_case_binding(test, test->statements.len, argument->text);
    const struct tn_node *value = bound && argument->kind == TN_NODE_NAME ? bound->value : argument;
    return value->kind == TN_NODE_ARRAY && value->array.dtype <= 1 && value->array.rank > 0 &&
           value->array.fill <= TN_FILL_UNIT && tn_array_value_count(&value->array) <= 32;
}

static char *call_with(const struct tn_node *call, const char *first)
{
    struct tn_node *copy = tn_node_copy(call);
    tn_node_become_take(copy->children.items[1], tn_node_new(TN_NODE_CODE, first));
    char *text = tn_node_text(copy);
    tn_node_free(copy);
    return text;
}

/* With `$call` for the call as a function of its first argument, which is `$self`. Where that
 * function is called at once, the call is written out. */
static char *fill_in(const char *form, const struct tn_node *call)
{
    static const char called[] = "($call)(";
    struct tn_buf text = {0};
    char *filled = tn_replace(form, "$self", call->children.items[1]->text);
    const char *at = filled;
    for (const char *found; (found = strstr(at, called));) {
        const char *start = found + strlen(called), *end = start;
        for (int depth = 1; *end && (depth += (*end == '(') - (*end == ')')) > 0;)
            end++;
        char *argument = tn_strndup(start, (size_t)(end - start));
        char *direct = call_with(call, argument);
        tn_buf_printf(&text, "%.*s%s", (int)(found - at), at, direct);
        free(direct);
        free(argument);
        at = end + (*end != '\0');
    }
    tn_buf_puts(&text, at);
    char *body = call_with(call, "v");
    char *function = call->children.len == 2 && call->kind == TN_NODE_CALL
                         ? tn_node_text(call->children.items[0])
                         : tn_format("lambda v: %s", body);
    char *whole = tn_replace(tn_buf_str(&text), "$call", function);
    free(function);
    free(body);
    free(filled);
    tn_buf_release(&text);
    return whole;
}

static void specify_properties(struct tn_search *search, struct tn_trial *trial,
                               const struct tn_statement *last)
{
    const struct tn_node *call = last->value;
    if (search->writer->has_property[trial->subject->index] || call->children.len < 2 ||
        call->children.items[1]->kind != TN_NODE_NAME ||
        !is_real_array(trial->test, call->children.items[1]))
        return;
    search->writer->has_property[trial->subject->index] = true;
    TN_EACH (const struct tn_yaml *, property, &search->recipes.properties) {
        char *check = fill_in(tn_yaml_str(*property, "check", ""), call);
        if (tn_type_is(last->type, tn_yaml_str(*property, "returns", "")))
            add(trial, check, "statement", "", tn_yaml_str(*property, "name", "recipe"))->given =
                fill_in(tn_yaml_str(*property, "given", ""), call);
        free(check);
    }
}

/* decode(encode(x)) == x, for two functions whose names say so. */
static void specify_round_trip(struct tn_search *search, struct tn_trial *trial,
                               const struct tn_statement *last)
{
    const struct tn_node *call = last->value;
    if (call->kind != TN_NODE_CALL || call->children.len < 2 ||
        call->children.items[1]->kind > TN_NODE_DICT)
        return;
    TN_EACH (const struct tn_yaml *, pair, &search->recipes.inverses) {
        char *name = tn_replace(trial->subject->name, (*pair)->key, (*pair)->text);
        const struct tn_callable *inverse = tn_facts_find(search->facts, name);
        free(name);
        if (!inverse || inverse == trial->subject || inverse->is_private)
            continue;
        struct tn_node *back = tn_node_copy(call);
        tn_set_string(&back->children.items[0]->text, search->scope->callables[inverse->index]);
        tn_node_become_take(back->children.items[1],
                            tn_node_new(TN_NODE_NAME, last->binds.items[0]));
        char *left = tn_node_text(back);
        char *right = tn_node_text(call->children.items[1]);
        bool inexact = call->children.items[1]->kind == TN_NODE_FLOAT;
        struct tn_check *check = add(trial, left, inexact ? "close" : "==", right, "round-trip");
        check->tolerance = tn_strdup("rel=1e-9");
        /* Coming back as another type, or rounded, is a design and no slip. */
        check->given = tn_format(
            "type(%s) is type(%s) and type(%s == %s) is bool and (%s or \".\" not in repr(%s))",
            left, right, left, right,
            inexact || call->children.items[1]->kind == TN_NODE_STRING ? "True" : "False", right);
        free(left);
        free(right);
        tn_node_free(back);
        return;
    }
}

static void note_requirements(const struct tn_search *search, struct tn_trial *trial)
{
    const struct tn_node *call = tn_case_last(trial->test)->value;
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
        const struct tn_clause *clause = &binding->clause;
        if (clause->kind == TN_CLAUSE_RAISES && binding->line) {
            const struct tn_goal *raise = tn_trial_raise(search->source, trial);
            if (raise && raise->line == binding->line)
                tn_strvec_push_unique(&trial->requirements, binding->id);
            continue;
        }
        if (!tn_binding_holds_for(binding, trial->subject))
            continue;
        bool tested = clause->kind == TN_CLAUSE_RAISES && trial->error &&
                      tn_find_word(clause->text, trial->error);
        for (size_t i = 1;
             clause->kind == TN_CLAUSE_LIMIT && call->callee && i < call->children.len; i++)
            tested |=
                call->children.items[i]->slot &&
                tn_find_word(clause->text, call->children.items[i]->slot->name) == clause->text;
        if (tested)
            tn_strvec_push_unique(&trial->requirements, binding->id);
    }
}

void tn_specify(struct tn_search *search, struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    if (trial->is_example && trial->requirements.len)
        trial->specified_by = trial->stated_by ? trial->stated_by : "requirement";
    note_requirements(search, trial);
    if (trial->raises || trial->suspicion || last->kind != TN_STATEMENT_ASSIGN)
        return;
    /* `example: area(2) == 4` */
    if (trial->is_example && trial->requirements.len && last->value->kind == TN_NODE_FORM &&
        tn_type_is(last->type, "bool"))
        add(trial, last->binds.items[0], "true", trial->requirements.items[0], "requirement");
    if (last->value->callee != trial->subject)
        return;
    specify_requirements(search, trial, last);
    specify_properties(search, trial, last);
    specify_round_trip(search, trial, last);
}
