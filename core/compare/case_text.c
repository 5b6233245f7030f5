/* Writes a case as a side runs it (compare/sides.h). */
#include "compare/sides.h"

#include "cases/generate/scope.h"
#include "cases/run/entry.h"

struct writer {
    struct tn_case_text *out;
    const struct tn_sides *sides;
    struct tn_case *test; /* a copy; the arguments' variables are added at its end */
    struct tn_manner manner;
    bool for_people;
    bool graded;
    struct tn_buf line;
};

static void note_input(const struct writer *writer, struct tn_node *node, const char *key)
{
    if (!writer->for_people)
        tn_node_wrap_take(node, tn_format("_tenon_input(\"%s\", " TN_MARK ")", key));
}

/* Whether it calls the target, or works on what the statements before it made. */
static bool is_result(const struct tn_case *test, size_t index)
{
    struct tn_nodes nodes = {0};
    bool found = false;
    tn_node_collect(test->statements.items[index].value, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        found |= ((*node)->callee && (*node)->callee->line) ||
                 ((*node)->kind == TN_NODE_NAME && tn_case_binding(test, index, (*node)->text));
    TN_VEC_RELEASE(&nodes);
    return found;
}

static void respell(struct tn_case *test, const struct tn_map *names)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        for (size_t i = 0; (*node)->kind == TN_NODE_NAME && i < names->len; i++) {
            const char *rest = tn_after_prefix((*node)->text, names->entries[i].key);
            if (!rest || (*rest && *rest != '.'))
                continue;
            char *text = tn_format("%s%s", (char *)names->entries[i].value, rest);
            free((*node)->text);
            (*node)->text = text;
        }
    TN_VEC_RELEASE(&nodes);
}

static void give_weights(struct writer *writer, struct tn_node *node, bool makes_module)
{
    TN_EACH (struct tn_node *, child, &node->children)
        give_weights(writer, *child, false);
    if (!makes_module && !(node->callee && tn_strvec_has(&node->callee->bases, "Module")))
        return;
    bool by_order = writer->sides->weights_by_order != writer->manner.other_weights;
    tn_node_wrap_take(
        node, tn_format("same_weights(" TN_MARK ", by_name=%s)", by_order ? "False" : "True"));
    note_input(writer, node, "");
    writer->out->has_weights = true;
}

static void end_part(struct writer *writer)
{
    tn_buf_puts(&writer->line, writer->for_people ? "\n" : "; ");
}

static void put_seeds(struct writer *writer, size_t number)
{
    char *seed = tn_format("seed(%zu)", number);
    TN_EACH (char *, statement, &writer->sides->search->recipes.setup) {
        if (!strstr(*statement, "seed(0)") || strchr(*statement, '\n'))
            continue;
        char *other = tn_replace(*statement, "seed(0)", seed);
        tn_buf_puts(&writer->line, other);
        end_part(writer);
        free(other);
    }
    free(seed);
}

static void put_argument(struct writer *writer, const struct tn_node *call, size_t index)
{
    struct tn_node *argument = call->children.items[index];
    const struct tn_parameter *parameter = tn_call_parameter(call, index);
    const char *wanted = parameter ? parameter->name : "given";
    char *key = tn_format("%s:%s", call->callee ? call->callee->name : "", wanted);
    bool may_change = argument->kind >= TN_NODE_LIST;
    if (may_change)
        give_weights(writer, argument, false);
    if (argument->kind != TN_NODE_NAME)
        note_input(writer, argument, key);
    else if (!writer->for_people)
        tn_node_wrap_take(argument, tn_format("_tenon_passed(\"%s\", " TN_MARK ")", key));
    free(key);
    if (!may_change)
        return;
    char *name = tn_case_fresh_name(writer->test, wanted, &writer->sides->search->scope->symbols);
    tn_case_insert_take(writer->test, writer->test->statements.len, TN_STATEMENT_ASSIGN, name,
                        tn_node_copy(argument));
    tn_statement_put(&writer->line, tn_case_last(writer->test), true, writer->graded);
    end_part(writer);
    tn_node_become_take(argument, tn_node_new(TN_NODE_NAME, name));
    tn_strvec_push_take(&writer->out->inputs, name);
}

static bool draws_inputs(const struct tn_node *value)
{
    char *text = tn_node_text(value);
    bool draws = strstr(text, "rand") || tn_has_any_word(text, "nn input_for");
    free(text);
    return draws;
}

/* What must be done in front of a statement, on its line. Gives whether that is a result. */
static bool put_front(struct writer *writer, size_t index, bool after_result)
{
    struct tn_statement statement = writer->test->statements.items[index];
    struct tn_node *value = statement.value;
    bool result = is_result(writer->test, index);
    bool call =
        result && tn_node_is_call(value) &&
        (value->callee || tn_case_binding(writer->test, index, value->children.items[0]->text));
    if (statement.kind == TN_STATEMENT_ENTER || (statement.kind == TN_STATEMENT_PLAIN && !call))
        return result;
    if (after_result && draws_inputs(value))
        put_seeds(writer, index);
    for (size_t i = 1; call && i < value->children.len; i++)
        put_argument(writer, value, i);
    if (result && writer->manner.chance) {
        put_seeds(writer, 100 + (size_t)writer->manner.chance);
        if (writer->sides->marks_memory)
            tn_buf_printf(&writer->line, "mark_new_memory(%d); ", 77 + writer->manner.chance);
    }
    if (!result)
        note_input(writer, value, statement.binds.items[0]);
    return result;
}

void tn_case_text_init(struct tn_case_text *out, const struct tn_sides *sides,
                       enum tn_side_name side, const struct tn_case *test, struct tn_manner manner,
                       bool for_people)
{
    struct writer writer = {out,    sides,      tn_case_copy(test),
                            manner, for_people, !for_people && side == sides->searched};
    size_t count = test->statements.len;
    bool after_result = false;
    *out = (struct tn_case_text){0};
    respell(writer.test, &sides->of[side].names);
    for (size_t i = 0; i < count; i++) {
        bool result = put_front(&writer, i, after_result);
        struct tn_statement *statement = &writer.test->statements.items[i];
        const struct tn_callable *callee = statement->value->callee;
        bool made = i + 1 < count && tn_type_is(statement->type, "Module") && callee &&
                    (callee->kind == TN_CALLABLE_FUNCTION || callee->kind == TN_CALLABLE_STATIC);
        give_weights(&writer, statement->value, made && !after_result);
        after_result |= result;
        if (for_people && writer.line.len) {
            tn_buf_truncate(&writer.line, writer.line.len - 1);
            tn_put_indented(&out->text, writer.line.data, out->depth);
            tn_buf_clear(&writer.line);
        }
        tn_statement_put(&writer.line, statement, true, writer.graded);
        out->last = out->text.len;
        tn_put_indented(&out->text, writer.line.data, out->depth);
        tn_buf_clear(&writer.line);
        if (statement->kind == TN_STATEMENT_ENTER && i + 1 == count)
            tn_put_indented(&out->text, "pass", out->depth + 1);
        else
            out->depth += statement->kind == TN_STATEMENT_ENTER;
        if (statement->kind != TN_STATEMENT_PLAIN &&
            (result || statement->kind == TN_STATEMENT_ASSIGN))
            tn_strvec_push(result ? &out->results : &out->inputs, statement->binds.items[0]);
    }
    tn_buf_release(&writer.line);
    tn_case_free(writer.test);
}

void tn_case_text_release(struct tn_case_text *statements)
{
    tn_buf_release(&statements->text);
    tn_strvec_release(&statements->results);
    tn_strvec_release(&statements->inputs);
}
