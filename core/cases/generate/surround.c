/* Changes for conditions that no single argument decides: whether two are the same object, what
 * the environment holds, and what an earlier call left in a global. */
#include "cases/generate/build.h"

#include "cases/run/agenda.h"

enum { SHORTEST_VARIABLE = 4, MAX_STATEMENTS = 12 };

static bool share_argument(struct tn_builder *builder, const char *condition)
{
    if (!strstr(condition, " is ") || tn_has_any_word(condition, "None True False"))
        return false;
    builder->at = builder->test->statements.len - 1;
    struct tn_node *call = tn_case_last(builder->test)->value;
    bool all_alike = TN_CHANCE(builder->search, 0.5);
    struct tn_node *first = NULL;
    enum tn_node_kind kind = TN_NODE_NAME;
    bool shared = false;
    for (size_t i = 1; call->callee && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        bool named = argument->slot && tn_slot_named_in(argument->slot, condition);
        if (!first && named) {
            struct tn_node *value = tn_node_copy(argument);
            kind = value->kind;
            value->slot = NULL;
            tn_node_become_take(argument,
                                tn_build_variable_take(builder, argument->slot->name, value, NULL));
            first = argument;
        } else if (first &&
                   (named || (all_alike && !argument->keyword && argument->kind == kind))) {
            tn_node_become_take(argument, tn_node_new(TN_NODE_NAME, first->text));
            shared = true;
        }
    }
    return shared;
}

static bool looks_like_variable(const struct tn_node *literal)
{
    size_t len = literal && literal->kind == TN_NODE_STRING ? strlen(literal->text) : 0;
    return len >= SHORTEST_VARIABLE &&
           strspn(literal->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == len &&
           tn_is_identifier(literal->text);
}

static bool set_variable(struct tn_builder *builder, const struct tn_goal *goal)
{
    struct tn_search *search = builder->search;
    bool asked = tn_has_any_word(goal->text, "getenv environ");
    if (!tn_strvec_has(&search->facts->libraries, "os") || !TN_CHANCE(search, asked ? 1 : 0.15))
        return false;
    const struct tn_strvec *literals =
        TN_CHANCE(search, 0.7) ? &goal->callable->literals : &search->source->literals;
    struct tn_node *name = NULL;
    size_t seen = 0;
    TN_EACH (char *, source, literals) {
        struct tn_node *literal = tn_node_literal(*source);
        bool chosen = looks_like_variable(literal) && TN_BELOW(search, ++seen) == 0;
        tn_node_free(chosen ? name : literal);
        name = chosen ? literal : name;
    }
    if (!name)
        return false;
    builder->at = 0;
    struct tn_node *patch =
        tn_node_new(TN_NODE_FORM, "mock.patch.dict(os.environ, {" TN_MARK ": " TN_MARK "})");
    tn_node_add_take(tn_node_add_take(patch, name), tn_build_scalar(builder, "str"));
    tn_build_statement_take(builder, patch);
    builder->test->statements.items[0].kind = TN_STATEMENT_ENTER;
    return true;
}

static bool call_something_first(struct tn_builder *builder, const char *condition)
{
    struct tn_search *search = builder->search;
    const struct tn_map *rebound = &search->source->rebound;
    bool global = false;
    for (size_t i = 0; i < rebound->len; i++)
        global |= tn_find_word(condition, rebound->entries[i].key) != NULL;
    const struct tn_callable *callable = TN_PICK(search, &search->facts->callables);
    if (!global || !search->agenda->wanted[callable->index])
        return false;
    builder->at = builder->test->statements.len - 1;
    tn_build_statement_take(builder, tn_build_call(builder, callable, NULL));
    return true;
}

bool tn_solve_surroundings(struct tn_builder *builder, const struct tn_goal *goal)
{
    return builder->test->statements.len < MAX_STATEMENTS &&
           (share_argument(builder, goal->text) || call_something_first(builder, goal->text) ||
            set_variable(builder, goal));
}
