/* Makes a case ready to be observed, and takes back what its checks turn out not to need. */
#include "write/trial.h"

#include "cases/run/agenda.h"

enum { INLINE_WIDTH = 84 };

static struct tn_node *call_of(const char *function, struct tn_node *argument_take)
{
    struct tn_node *call = tn_node_new(TN_NODE_CALL, NULL);
    return tn_node_add_take(tn_node_add_take(call, tn_node_new(TN_NODE_NAME, function)),
                            argument_take);
}

/* An iterator or a coroutine has done nothing yet. */
static void consume_result(struct tn_case *test)
{
    struct tn_statement *last = tn_case_last(test);
    if (last->kind != TN_STATEMENT_ASSIGN || !last->type || last->type->methods.len ||
        last->example)
        return;
    if (tn_type_is(last->type, "coroutine")) {
        last->value = call_of("asyncio.run", last->value);
    } else if (tn_type_is(last->type, "+returns")) {
        last->value = call_of("yielded_and_returned", last->value);
    } else if (tn_type_is(last->type, "+iterator") && !tn_type_is(last->type, "+context")) {
        last->value = call_of("itertools.islice", last->value);
        last->value = call_of("list", tn_node_add_take(last->value, tn_node_int(TN_ITEMS_TAKEN)));
    } else {
        return;
    }
    last->type = NULL;
}

static bool may_change(const struct tn_node *node)
{
    return node->kind >= TN_NODE_LIST && node->kind != TN_NODE_TUPLE && node->kind != TN_NODE_FORM;
}

static bool is_expected_of(const struct tn_search *search, const char *name)
{
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements)
        if (binding->clause.kind == TN_CLAUSE_EXPECT && tn_find_word(binding->clause.text, name))
            return true;
    return false;
}

/* Gives an argument of the builder's statement a variable in front of that. */
static void hoist(struct tn_builder *builder, struct tn_node *argument)
{
    struct tn_node *value = tn_node_copy(argument);
    value->slot = NULL;
    tn_node_become_take(argument,
                        tn_build_variable_take(builder, argument->slot->name, value, NULL));
}

static bool has_a_name(const struct tn_node *argument)
{
    return argument->slot && tn_is_identifier(argument->slot->name);
}

static void hoist_arguments(struct tn_search *search, struct tn_case *test)
{
    struct tn_builder builder = {search, test, test->statements.len - 1};
    struct tn_node *call = tn_case_last(test)->value;
    for (size_t i = 1; tn_node_is_call(call) && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        if (has_a_name(argument) &&
            (may_change(argument) || is_expected_of(search, argument->slot->name)))
            hoist(&builder, argument);
    }
}

/* A call that gives nothing may change what an earlier one was given: `backward` a gradient, a
 * method the list that its object was made of. */
static void hoist_earlier_arguments(struct tn_search *search, struct tn_case *test)
{
    const struct tn_statement *last = tn_case_last(test);
    if (last->example || !tn_type_is(last->type, "NoneType"))
        return;
    for (size_t at = test->statements.len - 1; at-- > test->shared;) {
        const struct tn_statement *earlier = &test->statements.items[at];
        struct tn_node *call = earlier->value;
        if (earlier->kind != TN_STATEMENT_ASSIGN || !call->callee ||
            !tn_node_uses(tn_case_last(test)->value, earlier->binds.items[0]))
            continue;
        struct tn_builder builder = {search, test, at};
        for (size_t i = 1; i < call->children.len; i++)
            if (has_a_name(call->children.items[i]) && may_change(call->children.items[i]) &&
                !call->children.items[i]->callee)
                hoist(&builder, call->children.items[i]);
        return;
    }
}

/* The helper that gives such an object a known state, or NULL. */
static const char *fixer_of(const struct tn_type *type)
{
    return type && type->names.len
               ? tn_after_prefix(type->names.items[type->names.len - 1], "fixed-by:")
               : NULL;
}

static const char *last_part(const char *dotted)
{
    return strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted;
}

/* A value that has not run has no type of its own, but a recipe that makes the same call has. */
static const char *fixer_by_recipe(const struct tn_search *search, const struct tn_node *value)
{
    TN_EACH (struct tn_producer *const, recipe, &search->recipes.all) {
        const struct tn_node *made = fixer_of((*recipe)->type) && (*recipe)->snippet
                                         ? tn_case_last((*recipe)->snippet)->value
                                         : NULL;
        bool is_own = value->callee && value->callee->line; /* a namesake */
        if (made && !is_own && made->kind == TN_NODE_CALL && value->kind == TN_NODE_CALL &&
            tn_equal(last_part(made->children.items[0]->text),
                     last_part(value->children.items[0]->text)))
            return fixer_of((*recipe)->type);
    }
    return NULL;
}

static void fix_random_arguments(const struct tn_search *search, struct tn_node *call)
{
    for (size_t i = 1; call->callee && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        fix_random_arguments(search, argument);
        const char *helper = fixer_by_recipe(search, argument);
        if (!helper)
            continue;
        struct tn_node *inner = tn_node_copy(argument);
        tn_set_string(&inner->keyword, NULL);
        inner->slot = NULL;
        tn_node_become_take(argument, call_of(helper, inner));
    }
}

/* A new object whose state is random gets a known one, unless making it is what is tested. */
static void fix_random_state(const struct tn_search *search, struct tn_case *test)
{
    for (size_t i = 0; !tn_case_last(test)->example && i < test->statements.len; i++)
        fix_random_arguments(search, test->statements.items[i].value);
    for (size_t i = 0; i + 1 < test->statements.len; i++) {
        struct tn_statement *statement = &test->statements.items[i];
        const struct tn_node *value = statement->value;
        const char *helper =
            statement->type ? fixer_of(statement->type) : fixer_by_recipe(search, value);
        bool is_new =
            value->callee ? value->callee->kind == TN_CALLABLE_CLASS : value->kind == TN_NODE_CALL;
        for (size_t j = 0; is_new && j < i; j++) /* it may wrap one that has a history */
            is_new = !test->statements.items[j].type ||
                     !tn_node_uses(value, test->statements.items[j].binds.items[0]) ||
                     value->callee;
        if (helper && is_new && statement->kind == TN_STATEMENT_ASSIGN &&
            !tn_equal(value->children.items[0]->text, helper) && !tn_case_last(test)->example)
            statement->value = call_of(helper, statement->value);
    }
}

void tn_case_polish(struct tn_search *search, struct tn_case *test)
{
    size_t shared = tn_case_shared(test);
    fix_random_state(search, test);
    tn_case_mark_shared(test, shared);
    tn_case_polish_as_drawn(search, test);
}

void tn_case_polish_as_drawn(struct tn_search *search, struct tn_case *test)
{
    test->shared = tn_case_shared(test);
    hoist_earlier_arguments(search, test);
    hoist_arguments(search, test);
    consume_result(test);
    tn_case_name_variables(search, test);
}

/* The one place that uses the variable, if that is in the last statement: as an argument, or
 * `anywhere`. */
static struct tn_node *sole_use(const struct tn_case *test, const char *name, bool anywhere)
{
    struct tn_sites sites = {0};
    struct tn_node *found = NULL;
    size_t uses = 0;
    TN_EACH (struct tn_statement, statement, &test->statements)
        uses += tn_node_uses(statement->value, name);
    tn_sites_collect(test, &sites);
    TN_EACH (struct tn_site, site, &sites)
        if (site->node->kind == TN_NODE_NAME && tn_node_uses(site->node, name)) {
            uses += found != NULL || !(anywhere || site->node->slot) ||
                    !tn_equal(site->node->text, name);
            found = site->statement + 1 == test->statements.len ? site->node : NULL;
        }
    TN_VEC_RELEASE(&sites);
    return uses == 1 ? found : NULL;
}

/* Undoes hoist_earlier_arguments for those that no check reads. */
static void tidy_earlier_arguments(struct tn_trial *trial)
{
    struct tn_case *test = trial->test;
    for (size_t i = test->statements.len - 1; !trial->docstring && i-- > test->shared + 1;) {
        const struct tn_statement *statement = &test->statements.items[i - 1];
        struct tn_node *call = test->statements.items[i].value, *use = NULL;
        if (statement->kind != TN_STATEMENT_ASSIGN || statement->value->callee || !call->callee)
            continue;
        const char *name = statement->binds.items[0];
        size_t uses = 0;
        TN_EACH (struct tn_node *, child, &call->children) {
            uses += tn_node_uses(*child, name);
            use = (*child)->slot && (*child)->kind == TN_NODE_NAME && tn_equal((*child)->text, name)
                      ? *child
                      : use;
        }
        if (use && uses == 1 && !tn_checks_mention(&trial->checks, name) &&
            !tn_case_used_after(test, i, name)) {
            tn_node_become_take(use, tn_node_copy(statement->value));
            tn_case_remove(test, i - 1);
        }
    }
}

void tn_trial_tidy(struct tn_trial *trial)
{
    struct tn_case *test = trial->test;
    tidy_earlier_arguments(trial);
    for (size_t i = test->statements.len - 1; i-- > 0;) {
        const struct tn_statement *statement = &test->statements.items[i];
        if (statement->kind != TN_STATEMENT_ASSIGN || i < test->shared ||
            (trial->docstring && statement->place))
            break;
        const char *name = statement->binds.items[0];
        char *value = tn_node_text(statement->value);
        char *call = tn_node_text(tn_case_last(test)->value);
        /* A call stays in front of what it might change. */
        bool plain = statement->value->kind == TN_NODE_ARRAY ||
                     (i + 2 == test->statements.len && !statement->value->callee &&
                      statement->value->kind != TN_NODE_METHOD);
        bool lazy = i + 2 == test->statements.len &&
                    tn_callable_is_lazy(statement->value->callee) &&
                    tn_case_last(test)->value->kind == TN_NODE_CALL;
        bool movable = lazy || !strchr(value, '(') || (plain && strlen(value) < 32);
        bool fits = strlen(value) + strlen(call) - strlen(name) + 16 <= INLINE_WIDTH;
        struct tn_node *use = movable && fits && !tn_checks_mention(&trial->checks, name)
                                  ? sole_use(test, name, lazy)
                                  : NULL;
        if (use) {
            tn_node_become_take(use, tn_node_copy(statement->value));
            tn_case_remove(test, i);
        }
        free(value);
        free(call);
    }
}
