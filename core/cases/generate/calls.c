/* Calls to the target, and the objects that they need. */
#include "cases/generate/build.h"

#include "cases/generate/scope.h"
#include "cases/generate/stock.h"

#include <ctype.h>

enum { MAX_INSTANCE_DEPTH = 4 };

static const struct tn_parameter *parameter_of(const struct tn_node *call, size_t index)
{
    const struct tn_slot *slot = call->children.items[index]->slot;
    return slot && slot->callable == call->callee ? slot->parameter : NULL;
}

struct tn_node *tn_call_argument(const struct tn_node *call, const struct tn_parameter *parameter)
{
    for (size_t i = 1; i < call->children.len; i++)
        if (parameter_of(call, i) == parameter)
            return call->children.items[i];
    return NULL;
}

struct tn_node *tn_call_set_take(struct tn_node *call, const struct tn_parameter *parameter,
                                 struct tn_node *value)
{
    bool many = parameter->kind == TN_PARAMETER_REST || parameter->kind == TN_PARAMETER_OPTIONS;
    struct tn_node *old = many ? NULL : tn_call_argument(call, parameter);
    if (old) {
        tn_node_become_take(old, value);
        return old;
    }
    bool named = parameter->kind == TN_PARAMETER_KEYWORD_ONLY ||
                 (parameter->kind == TN_PARAMETER_ORDINARY && parameter->fallback);
    size_t index = 1;
    for (; index < call->children.len && parameter_of(call, index) <= parameter; index++)
        named |= parameter->kind == TN_PARAMETER_ORDINARY && call->children.items[index]->keyword;
    if (parameter->kind != TN_PARAMETER_OPTIONS)
        tn_set_string(&value->keyword, named ? parameter->name : NULL);
    tn_node_insert_take(call, index, value);
    return value;
}

bool tn_call_add_option(struct tn_builder *builder, struct tn_node *call,
                        const struct tn_parameter *options)
{
    struct tn_search *search = builder->search;
    const struct tn_strvec *keys = &options->usage.keys;
    struct tn_node *name = tn_node_literal(keys->len ? TN_PICK(search, keys) : "'extra'");
    bool usable = name && name->kind == TN_NODE_STRING && tn_is_identifier(name->text) &&
                  !tn_callable_parameter(call->callee, name->text);
    for (size_t i = call->children.len; usable && i-- > 1;)
        if (tn_equal(call->children.items[i]->keyword, name->text))
            tn_node_remove(call, i);
    if (usable) {
        struct tn_node *value = tn_build_value(builder, tn_slot_named(search, name->text));
        tn_set_string(&value->keyword, name->text);
        tn_node_add_take(call, value);
    }
    tn_node_free(name);
    return usable;
}

/* Gives the call the arguments that it lacks, and each optional one by that chance. */
static void complete(struct tn_builder *builder, struct tn_node *call, double chance)
{
    static const size_t counts[] = {0, 1, 1, 1, 2, 2, 3};
    struct tn_search *search = builder->search;
    TN_EACH (struct tn_parameter, parameter, &call->callee->parameters) {
        if (tn_call_argument(call, parameter))
            continue;
        struct tn_slot *slot = tn_slot_of(search, call->callee, parameter);
        size_t count =
            tn_parameter_is_required(parameter) || slot->required || TN_CHANCE(search, chance);
        if (parameter->kind == TN_PARAMETER_OPTIONS) {
            if (count && parameter->usage.keys.len)
                tn_call_add_option(builder, call, parameter);
            continue;
        }
        if (parameter->kind == TN_PARAMETER_REST)
            count = TN_ONE_OF(search, counts);
        while (count-- > 0)
            tn_call_set_take(call, parameter, tn_build_value(builder, slot));
    }
}

char *tn_variable_for(const char *class_name)
{
    const char *start = class_name + strspn(class_name, "_");
    /* The last word of the name says what it is: "BatchNorm2d" gives "norm". A builtin's is no use.
     */
    for (const char *at = start; *at; at++)
        if (isupper((unsigned char)at[0]) && islower((unsigned char)at[1]) && at[2] &&
            islower((unsigned char)at[2]) && !tn_starts_with(at, "Base") &&
            !tn_find_word("Set List Dict Map Range Type Tuple", at))
            start = at;
    size_t len = 0;
    while (isalpha((unsigned char)start[len]) && (len < 2 || !isupper((unsigned char)start[len]) ||
                                                  isupper((unsigned char)start[len - 1])))
        len++;
    char *word = tn_lower(tn_strndup(start, len));
    if (!len || tn_is_builtin(word) || tn_has_any_word(word, "property class"))
        tn_set_string(&word, "instance");
    return word;
}

static const struct tn_callable *choose_class(struct tn_search *search, const char *type)
{
    const struct tn_callable *chosen = NULL;
    double total = 0;
    for (size_t i = 0; i < search->facts->callables.len + search->facts->foreign.len; i++) {
        const struct tn_callable *callable = tn_facts_at(search->facts, i);
        if (callable->kind != TN_CALLABLE_CLASS || (type && !tn_strvec_has(&callable->bases, type)))
            continue;
        double weight =
            (callable->is_private ? 0.2 : 1) * (callable->is_abstract                        ? 0.3
                                                : tn_equal(tn_callable_leaf(callable), type) ? 3
                                                                                             : 1);
        total += weight;
        if (TN_CHANCE(search, weight / total))
            chosen = callable;
    }
    return chosen;
}

static struct tn_node *find_instance(struct tn_builder *builder, const char *type, bool scarce)
{
    struct tn_search *search = builder->search;
    for (size_t i = builder->at; i-- > 0;) {
        const struct tn_statement *statement = &builder->test->statements.items[i];
        if (tn_type_is(statement->type, type) && TN_CHANCE(search, 0.4))
            return tn_node_new(TN_NODE_NAME, statement->binds.items[0]);
    }
    const struct tn_map *instances = &search->source->instances;
    if (instances->len && TN_CHANCE(search, 0.15)) {
        const struct tn_map_entry *entry = &instances->entries[TN_BELOW(search, instances->len)];
        const struct tn_callable *class = tn_facts_find(search->facts, entry->value);
        const char *spelling = tn_map_get(&search->scope->spellings, entry->key);
        if (class && spelling && tn_strvec_has(&class->bases, type))
            return tn_node_new(TN_NODE_NAME, spelling);
    }
    const struct tn_producer *chosen = NULL;
    size_t count = 0;
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        if (tn_type_is((*producer)->type, type) && TN_BELOW(search, ++count) == 0)
            chosen = *producer;
    const struct tn_case *pooled = tn_pool_draw(search, type);
    if (chosen && TN_CHANCE(search, pooled ? 0.35 : 0.8))
        return tn_build_snippet(builder, chosen->snippet);
    return pooled && (scarce || TN_CHANCE(search, 0.7)) ? tn_build_snippet(builder, pooled) : NULL;
}

struct tn_node *tn_build_instance(struct tn_builder *builder, const char *type)
{
    struct tn_search *search = builder->search;
    const struct tn_callable *class = choose_class(search, type);
    bool scarce = !class || builder->depth >= MAX_INSTANCE_DEPTH;
    type = type ? type : class ? tn_callable_leaf(class) : "";
    if (class && class->values.len)
        return tn_build_constant(builder, TN_PICK(search, &class->values));
    struct tn_node *node = find_instance(builder, type, scarce);
    if (node || scarce)
        return node ? node : tn_node_new(TN_NODE_NONE, "None");
    builder->depth++;
    node = tn_build_call(builder, class, NULL);
    builder->depth--;
    return node;
}

static const char *method_name(const struct tn_search *search, const struct tn_callable *method)
{
    const char *leaf = tn_callable_leaf(method);
    TN_EACH (char *, base, &method->owner->bases)
        if (tn_equal(tn_map_get(&search->recipes.through_call, *base), leaf))
            return "__call__";
    return leaf;
}

static bool needs_receiver(const struct tn_callable *callable)
{
    return callable->owner && callable->kind != TN_CALLABLE_CLASS &&
           callable->kind != TN_CALLABLE_STATIC;
}

/* The caller frees. */
static char *variable_for_instance(const struct tn_builder *builder,
                                   const struct tn_callable *class)
{
    char *name = tn_variable_for(tn_callable_leaf(class));
    const struct tn_map *symbols = &builder->search->scope->symbols;
    for (size_t i = 1; tn_map_has(symbols, name) && i < class->bases.len; i++) {
        free(name);
        name = tn_variable_for(class->bases.items[i]);
    }
    if (tn_map_has(symbols, name))
        tn_set_string(&name, "instance");
    return name;
}

static struct tn_node *make_receiver(struct tn_builder *builder, const struct tn_callable *owner)
{
    struct tn_node *instance = tn_build_instance(builder, tn_callable_leaf(owner));
    bool is_class = instance->callee && instance->callee->kind == TN_CALLABLE_CLASS;
    char *name = variable_for_instance(builder, is_class ? instance->callee : owner);
    struct tn_node *receiver = tn_build_variable_take(builder, name, instance, NULL);
    free(name);
    return receiver;
}

struct tn_node *tn_build_call(struct tn_builder *builder, const struct tn_callable *callable,
                              const char *receiver)
{
    static const double chances[] = {0, 0, 0.15, 0.15, 0.3, 0.6};
    struct tn_search *search = builder->search;
    struct tn_node *call;
    if (needs_receiver(callable) || (receiver && callable->kind == TN_CALLABLE_STATIC)) {
        call = tn_node_new(TN_NODE_METHOD, method_name(search, callable));
        tn_node_add_take(call, receiver ? tn_node_new(TN_NODE_NAME, receiver)
                                        : make_receiver(builder, callable->owner));
    } else {
        call = tn_node_new(TN_NODE_CALL, NULL);
        tn_node_add_take(call,
                         tn_node_new(TN_NODE_NAME, search->scope->callables[callable->index]));
    }
    call->callee = callable;
    complete(builder, call, builder->depth > 1 ? 0.05 : TN_ONE_OF(search, chances));
    return call;
}

void tn_call_redirect(struct tn_builder *builder, struct tn_node *call,
                      const struct tn_callable *callable)
{
    struct tn_node *old = tn_node_copy(call);
    while (call->children.len > 1)
        tn_node_remove(call, call->children.len - 1);
    call->callee = callable;
    tn_set_string(&call->text,
                  needs_receiver(callable) ? method_name(builder->search, callable) : "");
    if (!needs_receiver(callable))
        tn_node_become_take(
            call->children.items[0],
            tn_node_new(TN_NODE_NAME, builder->search->scope->callables[callable->index]));
    else if (old->kind != TN_NODE_METHOD ||
             TN_CHANCE(builder->search, old->callee->owner == callable->owner ? 0.1 : 0.8))
        tn_node_become_take(call->children.items[0], make_receiver(builder, callable->owner));
    call->kind = needs_receiver(callable) ? TN_NODE_METHOD : TN_NODE_CALL;
    for (size_t i = 1; i < old->children.len; i++) {
        const struct tn_parameter *was = parameter_of(old, i);
        const struct tn_parameter *now = was ? tn_callable_parameter(callable, was->name) : NULL;
        if (!now && i <= callable->parameters.len && !old->children.items[i]->keyword &&
            tn_parameter_is_required(&callable->parameters.items[i - 1]) &&
            TN_CHANCE(builder->search, 0.6))
            now = &callable->parameters.items[i - 1];
        if (!now || now->kind == TN_PARAMETER_OPTIONS)
            continue;
        struct tn_node *value = tn_node_copy(old->children.items[i]);
        value->slot = tn_slot_of(builder->search, callable, now);
        tn_call_set_take(call, now, value);
    }
    /* A helper often asks for what its caller leaves to a default. */
    TN_EACH (struct tn_parameter, parameter, &callable->parameters) {
        const struct tn_parameter *was = tn_callable_parameter(old->callee, parameter->name);
        if (!was || !was->fallback || !tn_parameter_is_required(parameter) ||
            tn_call_argument(call, parameter))
            continue;
        struct tn_node *value = tn_build_constant(builder, was->fallback);
        value->slot = tn_slot_of(builder->search, callable, parameter);
        tn_call_set_take(call, parameter, value);
    }
    complete(builder, call, 0);
    for (size_t i = 1; i < call->children.len; i++)
        if (parameter_of(call, i) && tn_parameter_is_required(parameter_of(call, i)) &&
            parameter_of(call, i)->kind == TN_PARAMETER_ORDINARY)
            tn_set_string(&call->children.items[i]->keyword, NULL);
    tn_node_free(old);
}

void tn_build_statement_take(struct tn_builder *builder, struct tn_node *value)
{
    bool is_method = value->kind == TN_NODE_METHOD && value->callee;
    enum tn_statement_kind kind = TN_STATEMENT_ASSIGN;
    if (is_method && tn_has_any_word(value->text, "__enter__ __exit__")) {
        kind = TN_STATEMENT_ENTER;
        tn_node_become_take(value, tn_node_copy(value->children.items[0]));
    } else if (is_method && (value->callee->kind == TN_CALLABLE_SETTER ||
                             tn_has_any_word(value->text, "__setitem__ __delitem__"))) {
        kind = TN_STATEMENT_PLAIN;
    }
    bool makes = value->callee && value->callee->kind == TN_CALLABLE_CLASS;
    char *wanted = makes ? variable_for_instance(builder, value->callee) : tn_strdup("result");
    char *name = tn_case_fresh_name(builder->test, wanted, &builder->search->scope->symbols);
    tn_case_insert_take(builder->test, builder->at++, kind,
                        kind == TN_STATEMENT_PLAIN ? NULL : name, value);
    free(name);
    free(wanted);
}

static void follow_recipe(struct tn_builder *builder, const struct tn_case *snippet)
{
    enum tn_statement_kind kind = tn_case_last(snippet)->kind;
    tn_build_statement_take(builder, tn_build_snippet(builder, snippet));
    struct tn_statement *added = &builder->test->statements.items[builder->at - 1];
    added->kind = kind;
    if (kind == TN_STATEMENT_PLAIN)
        tn_strvec_release(&added->binds);
}

bool tn_build_mode(struct tn_builder *builder)
{
    const struct tn_producers *modes = &builder->search->recipes.modes;
    size_t index = TN_BELOW(builder->search, modes->len);
    if (modes->len)
        follow_recipe(builder, modes->items[TN_BELOW(builder->search, index + 1)]->snippet);
    return modes->len > 0;
}

bool tn_build_action(struct tn_builder *builder, const char *variable, const struct tn_type *type)
{
    struct tn_search *search = builder->search;
    if (!type || !(type->methods.len || type->actions.len))
        return false;
    char *self = tn_strdup(variable);
    builder->self = self;
    if (type->methods.len && (!type->actions.len || TN_CHANCE(search, 0.6))) {
        const struct tn_callable *method = TN_PICK(search, &type->methods);
        for (int attempt = 0; attempt < 3 && method->is_private; attempt++)
            method = TN_PICK(search, &type->methods);
        tn_build_statement_take(builder, tn_build_call(builder, method, self));
    } else {
        follow_recipe(builder, TN_PICK(search, &type->actions)->snippet);
    }
    builder->self = NULL;
    free(self);
    return true;
}

static size_t names_in_common(const struct tn_callable *a, const struct tn_callable *b)
{
    size_t count = 0;
    TN_EACH (struct tn_parameter, parameter, &a->parameters)
        count += tn_callable_parameter(b, parameter->name) != NULL;
    return count;
}

/* An accepted case of a callable that takes much the same arguments, or NULL. */
static const struct tn_case *choose_relative(struct tn_search *search, const struct tn_callable *to)
{
    const struct tn_case *chosen = NULL;
    double total = 0;
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        const struct tn_entry *accepted = search->stock->accepted[(*each)->index];
        if (!accepted || *each == to)
            continue;
        double alike = (double)names_in_common(*each, to) / (1 + (double)to->parameters.len);
        double weight =
            alike * alike * alike * alike * (tn_strvec_has(&(*each)->callees, to->name) ? 30 : 1);
        total += weight;
        if (weight > 0 && TN_CHANCE(search, weight / total))
            chosen = accepted->test;
    }
    return chosen;
}

struct tn_case *tn_build_case(struct tn_search *search, const struct tn_callable *callable)
{
    static const int sizes[] = {2, 2, 2, 2, 3, 3, 4};
    static const int ranks[] = {1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 0};
    const struct tn_case *relative =
        TN_CHANCE(search, 0.3) ? choose_relative(search, callable) : NULL;
    struct tn_case *test = relative ? tn_case_copy(relative) : tn_case_new();
    struct tn_builder builder = {search, test, .near = callable};
    struct tn_node *call;
    if (relative) {
        call = tn_node_copy(tn_case_last(test)->value);
        tn_case_truncate(test, test->statements.len - 1);
        builder.at = test->statements.len;
        tn_call_redirect(&builder, call, callable);
    } else {
        test->size = TN_ONE_OF(search, sizes);
        test->rank = TN_ONE_OF(search, ranks);
        if (TN_CHANCE(search, 0.12))
            tn_build_mode(&builder);
        call = tn_build_call(&builder, callable, NULL);
    }
    tn_build_statement_take(&builder, call);
    tn_case_prune(test);
    builder.at = test->statements.len;
    const struct tn_type *returns = search->stock->returns[callable->index];
    bool lazy = callable->is_async || callable->is_generator || tn_type_is(returns, "function");
    if (tn_case_last(test)->binds.len && TN_CHANCE(search, lazy ? 0.9 : 0.15))
        tn_build_action(&builder, tn_case_last(test)->binds.items[0], returns);
    return test;
}

static void bind_arguments(struct tn_search *search, struct tn_node *call)
{
    const struct tn_callable *callee = call->callee;
    size_t position = 0;
    for (size_t i = 1; i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        const struct tn_parameter *parameter = NULL;
        if (argument->keyword)
            parameter = tn_callable_parameter(callee, argument->keyword);
        else if (position < callee->parameters.len)
            parameter = &callee->parameters.items[position];
        position += parameter && !argument->keyword && parameter->kind != TN_PARAMETER_REST;
        if (parameter)
            argument->slot = tn_slot_of(search, callee, parameter);
    }
}

static bool bind_method(struct tn_search *search, struct tn_node *call, const struct tn_type *type)
{
    const char *name = call->kind == TN_NODE_CALL ? "__call__" : call->text;
    TN_EACH (const struct tn_callable *, method, &type->methods)
        if ((*method)->kind != TN_CALLABLE_PROPERTY &&
            tn_equal(method_name(search, *method), name)) {
            tn_set_string(&call->text, name);
            call->kind = TN_NODE_METHOD;
            call->callee = *method;
            return true;
        }
    return false;
}

bool tn_case_bind(struct tn_search *search, struct tn_case *test)
{
    bool anew = false;
    struct tn_sites sites = {0};
    tn_sites_collect(test, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        struct tn_node *call = site->node;
        if (!tn_node_is_call(call))
            continue;
        /* A change may have made the receiver one of a class that overrides the method. */
        const struct tn_type *type = tn_receiver_type(test, site->statement, call);
        if (type && (!call->callee ||
                     (call->kind == TN_NODE_METHOD && !tn_type_has_method(type, call->callee))))
            anew |= bind_method(search, call, type) && call->children.len > 1;
        if (call->callee && call->children.len > 1 && !parameter_of(call, 1))
            bind_arguments(search, call);
    }
    TN_VEC_RELEASE(&sites);
    return anew;
}
