/* Fills slots and holes. */
#include "cases/generate/build.h"

#include "cases/generate/scope.h"
#include "cases/generate/stock.h"

enum { MAX_DEPTH = 5, MAX_STATEMENTS = 40 };

static struct tn_node *none(void)
{
    return tn_node_new(TN_NODE_NONE, "None");
}

struct tn_node *tn_build_variable_take(struct tn_builder *builder, const char *name,
                                       struct tn_node *value, const struct tn_type *type)
{
    if (value->kind == TN_NODE_NAME && tn_case_binding(builder->test, builder->at, value->text))
        return value;
    char *fresh = tn_case_fresh_name(builder->test, name, &builder->search->scope->symbols);
    tn_set_string(&value->keyword, NULL);
    tn_case_insert_take(builder->test, builder->at, TN_STATEMENT_ASSIGN, fresh, value);
    builder->test->statements.items[builder->at++].type = type;
    struct tn_node *reference = tn_node_new(TN_NODE_NAME, fresh);
    free(fresh);
    return reference;
}

static void fill_holes(struct tn_builder *builder, struct tn_node *node)
{
    if (node->kind != TN_NODE_HOLE) {
        TN_EACH (struct tn_node *, child, &node->children)
            fill_holes(builder, *child);
    } else if (node->text[0] == '?') {
        tn_node_become_take(
            node, tn_build_value(builder, tn_slot_named(builder->search, node->text + 1)));
    } else {
        const struct tn_kind *kind = tn_map_get(&builder->search->recipes.kinds, node->text);
        if (kind && kind->values.len && !node->slot) /* so that it can be drawn again */
            node->slot = tn_slot_of_kind(builder->search, node->text);
        tn_node_become_take(node, tn_build_kind(builder, node->text));
    }
}

void tn_build_fill(struct tn_search *search, struct tn_case *test)
{
    struct tn_builder builder = {search, test};
    for (; builder.at < test->statements.len; builder.at++)
        fill_holes(&builder, test->statements.items[builder.at].value);
}

struct tn_node *tn_build_snippet(struct tn_builder *builder, const struct tn_case *snippet)
{
    struct tn_case *copy = tn_case_copy(snippet);
    size_t last = copy->statements.len - 1;
    for (size_t i = 0; i < last; i++) {
        struct tn_statement *statement = &copy->statements.items[i];
        fill_holes(builder, statement->value);
        TN_EACH (char *, name, &statement->binds) {
            if (tn_case_binding(copy, i, *name))
                continue;
            char *fresh =
                tn_case_fresh_name(builder->test, *name, &builder->search->scope->symbols);
            while (!tn_equal(fresh, *name) && tn_case_binding(copy, last + 1, fresh)) {
                char *longer = tn_format("other_%s", fresh);
                free(fresh);
                fresh = tn_case_fresh_name(builder->test, longer, &builder->search->scope->symbols);
                free(longer);
            }
            tn_case_rename(copy, *name, fresh);
            free(fresh);
        }
        tn_case_insert_take(builder->test, builder->at, statement->kind, NULL,
                            tn_node_copy(statement->value));
        struct tn_statement *added = &builder->test->statements.items[builder->at++];
        added->type = statement->type;
        TN_EACH (char *, name, &statement->binds)
            tn_strvec_push(&added->binds, *name);
    }
    struct tn_node *value = tn_node_copy(copy->statements.items[last].value);
    tn_case_free(copy);
    tn_set_string(&value->keyword, NULL);
    value->slot = NULL;
    fill_holes(builder, value);
    return value;
}

struct tn_node *tn_build_constant(struct tn_builder *builder, const char *source)
{
    struct tn_node *literal = tn_node_literal(source);
    const struct tn_case *parsed =
        literal ? NULL : tn_map_get(&builder->search->scope->constants, source);
    if (parsed)
        return tn_build_snippet(builder, parsed);
    return literal ? literal : tn_node_new(TN_NODE_CODE, source);
}

/* An object that recipes can act on gets a variable, so that later statements can. */
static struct tn_node *produce(struct tn_builder *builder, const struct tn_producer *producer)
{
    if (!producer->snippet)
        return none();
    struct tn_node *value = tn_build_snippet(builder, producer->snippet);
    const struct tn_type *type = producer->type;
    bool stateful = tn_node_is_call(value) && type && type->actions.len > 3;
    if (stateful && builder->depth <= 2 && builder->slot && builder->slot->parameter)
        return tn_build_variable_take(builder, builder->slot->name, value, type);
    return value;
}

static struct tn_node *make_of_kind(struct tn_builder *builder, const struct tn_kind *kind)
{
    struct tn_search *search = builder->search;
    bool varied = kind->values.len && builder->depth <= 3 && TN_CHANCE(search, 0.15);
    if (kind->maker && !varied)
        return tn_build_array(builder, kind->maker);
    if (!kind->values.len || builder->depth > MAX_DEPTH)
        return none();
    /* Recipes list the usual values first. */
    size_t index = TN_BELOW(search, kind->values.len);
    index = TN_CHANCE(search, 0.5) ? TN_BELOW(search, index + 1) : index;
    return produce(builder, kind->values.items[index]);
}

static struct tn_node *make_special_array(struct tn_builder *builder, const char *name)
{
    struct tn_search *search = builder->search;
    if (!search->recipes.array)
        return tn_build_array(builder, NULL);
    struct tn_node *node = tn_build_array(builder, search->recipes.array->maker);
    bool documented = builder->slot && builder->slot->limits.dtypes.len;
    if (tn_equal(name, "mask")) {
        node->array.dtype = tn_input_dtype("bool");
    } else if (tn_equal(name, "indices")) {
        if (!documented || !strstr(tn_input_dtypes[node->array.dtype], "int"))
            node->array.dtype = TN_DTYPE_OF_INTEGERS + TN_CHANCE(search, 0.2);
        if (TN_CHANCE(search, 0.6) && !(builder->slot && builder->slot->limits.rank.given))
            tn_array_value_set_rank(&node->array, 1, builder->test->size);
        node->array.fill = TN_FILL_UNIT + TN_BELOW(search, 4);
    }
    return node;
}

struct tn_node *tn_build_kind(struct tn_builder *builder, const char *name)
{
    struct tn_search *search = builder->search;
    const struct tn_map *kinds = &search->recipes.kinds;
    const struct tn_kind *kind = tn_map_get(kinds, name);
    if (tn_equal(name, "self"))
        return tn_node_new(TN_NODE_NAME, builder->self ? builder->self : "None");
    if (tn_equal(name, "instance"))
        return tn_build_instance(builder, NULL);
    if (tn_has_any_word(name, "array indices mask"))
        return make_special_array(builder, name);
    if (tn_equal(name, "any") && TN_CHANCE(search, 0.4))
        kind = kinds->entries[TN_BELOW(search, kinds->len)].value;
    bool listed = kind && kind->values.len && TN_CHANCE(search, 0.15);
    struct tn_node *node = listed ? NULL : tn_build_scalar(builder, kind ? kind->name : name);
    builder->depth++;
    node = node ? node : kind ? make_of_kind(builder, kind) : none();
    builder->depth--;
    return node;
}

static size_t choose_length(struct tn_builder *builder, const struct tn_slot *slot)
{
    static const size_t usual[] = {2, 2, 2, 1, 1, 3, 3, 0, 4};
    struct tn_interval length = slot->limits.length;
    double first = slot->limits.shapes.len ? strtod(slot->limits.shapes.items[0] + 1, NULL) : 0;
    if (!length.given && first > 0)
        length = (struct tn_interval){true, first, first};
    size_t count = TN_ONE_OF(builder->search, usual);
    if (length.given && (slot->required || TN_CHANCE(builder->search, 0.8)))
        count = (size_t)TN_MAX(length.low, TN_MIN(length.high, (double)count));
    return TN_MIN(count, 256);
}

static struct tn_node *make_sequence(struct tn_builder *builder, struct tn_slot *slot,
                                     const struct tn_arm *arm)
{
    struct tn_node *node = tn_node_new(arm->kind == TN_ARM_LIST  ? TN_NODE_LIST
                                       : arm->kind == TN_ARM_SET ? TN_NODE_SET
                                                                 : TN_NODE_TUPLE,
                                       NULL);
    if (arm->kind == TN_ARM_TUPLE) {
        for (size_t i = 0; i < TN_COUNT(arm->parts) && arm->parts[i]; i++)
            tn_node_add_take(node, tn_build_value(builder, arm->parts[i]));
        return node;
    }
    for (size_t count = choose_length(builder, slot); count > 0; count--) {
        /* Items are mostly alike. */
        struct tn_node *item = NULL;
        if (node->children.len && TN_CHANCE(builder->search, 0.8)) {
            item = tn_node_copy(node->children.items[0]);
            item->array.salt += (unsigned)node->children.len;
            const char *kind = item->kind == TN_NODE_INT      ? "int"
                               : item->kind == TN_NODE_FLOAT  ? "float"
                               : item->kind == TN_NODE_STRING ? "str"
                                                              : NULL;
            if (kind && TN_CHANCE(builder->search, 0.7))
                tn_node_become_take(item, tn_build_scalar(builder, kind));
        }
        tn_node_add_take(node, item ? item : tn_build_value(builder, arm->parts[0]));
    }
    if (arm->kind == TN_ARM_LIST && node->children.len &&
        node->children.items[0]->kind == TN_NODE_INT && TN_CHANCE(builder->search, 0.2))
        tn_node_become_take(node, tn_build_kind(builder, "counted"));
    return node;
}

static struct tn_node *make_dict(struct tn_builder *builder, struct tn_slot *slot,
                                 const struct tn_arm *arm)
{
    struct tn_node *node = tn_node_new(TN_NODE_DICT, NULL);
    const struct tn_strvec *keys = slot->usage ? &slot->usage->keys : NULL;
    if (keys && keys->len && TN_CHANCE(builder->search, 0.85)) {
        double share = keys->len <= 4 ? 0.8 : 2.0 / (double)keys->len;
        TN_EACH (char *, key, keys) {
            if (!TN_CHANCE(builder->search, share))
                continue;
            struct tn_node *name = tn_build_constant(builder, *key);
            bool named = tn_is_identifier(name->text) && TN_CHANCE(builder->search, 0.4);
            tn_node_add_take(node, name);
            tn_node_add_take(
                node, tn_build_value(builder, named ? tn_slot_named(builder->search, name->text)
                                                    : arm->parts[1]));
        }
        return node;
    }
    for (size_t count = TN_BELOW(builder->search, 3); count > 0; count--) {
        tn_node_add_take(node, tn_build_value(builder, arm->parts[0]));
        tn_node_add_take(node, tn_build_value(builder, arm->parts[1]));
    }
    return node;
}

static struct tn_node *make_namespace(struct tn_builder *builder, const struct tn_slot *slot)
{
    struct tn_node *node = tn_node_new(TN_NODE_CALL, NULL);
    tn_node_add_take(node, tn_node_new(TN_NODE_NAME, "SimpleNamespace"));
    for (size_t i = 0; i < slot->usage->attributes.len && i < 6; i++) {
        const char *name = slot->usage->attributes.items[i];
        if (!tn_is_identifier(name) || tn_starts_with(name, "__"))
            continue;
        struct tn_node *value = tn_build_value(builder, tn_slot_named(builder->search, name));
        tn_set_string(&value->keyword, name);
        tn_node_add_take(node, value);
    }
    return node;
}

static struct tn_node *make_function(struct tn_builder *builder, const struct tn_arm *arm)
{
    char *form = tn_format("lambda%s: " TN_MARK, arm->text);
    struct tn_node *node = tn_node_new(TN_NODE_FORM, form);
    free(form);
    return tn_node_add_take(node, tn_build_value(builder, arm->parts[0]));
}

static struct tn_node *converted_take(const char *form, struct tn_node *container)
{
    return form ? tn_node_add_take(tn_node_new(TN_NODE_FORM, form), container) : container;
}

static struct tn_node *make_donated(struct tn_builder *builder, const struct tn_slot *slot)
{
    char *key = tn_format("=%s", slot->name);
    const struct tn_case *donated = tn_pool_draw(builder->search, key);
    free(key);
    return donated ? tn_build_snippet(builder, donated) : NULL;
}

static struct tn_node *make_reference(struct tn_builder *builder)
{
    if (!builder->at)
        return NULL;
    const struct tn_statement *statement =
        &builder->test->statements.items[TN_BELOW(builder->search, builder->at)];
    return statement->binds.len ? tn_node_new(TN_NODE_NAME, statement->binds.items[0]) : NULL;
}

/* NULL when the arm has nothing to give yet. */
static struct tn_node *pull(struct tn_builder *builder, struct tn_slot *slot, struct tn_arm arm)
{
    switch (arm.kind) {
    case TN_ARM_KIND:
        return tn_build_kind(builder, arm.text);
    case TN_ARM_PRODUCER:
        return produce(builder, arm.producer);
    case TN_ARM_CONSTANT:
        return tn_build_constant(builder, arm.text);
    case TN_ARM_INSTANCE:
        return tn_build_instance(builder, arm.text);
    case TN_ARM_DICT:
        return converted_take(arm.text, make_dict(builder, slot, &arm));
    case TN_ARM_FUNCTION:
        return make_function(builder, &arm);
    case TN_ARM_NAMESPACE:
        return make_namespace(builder, slot);
    case TN_ARM_DONATED:
        return make_donated(builder, slot);
    case TN_ARM_VARIABLE:
        return make_reference(builder);
    default:
        return converted_take(arm.text, make_sequence(builder, slot, &arm));
    }
}

static struct tn_node *make_required(struct tn_builder *builder, const struct tn_clause *required)
{
    struct tn_search *search = builder->search;
    if (strchr(required->text, '.') || TN_CHANCE(search, 0.3))
        return NULL;
    if (required->choices.len)
        return tn_build_constant(builder, TN_PICK(search, &required->choices));
    struct tn_slot *typed = required->types.len ? tn_slot_typed(search, builder->slot,
                                                                TN_PICK(search, &required->types))
                                                : NULL;
    if (typed && typed->arms.len) {
        tn_clause_release(&typed->limits);
        tn_clause_adopt(&typed->limits, &builder->slot->limits);
        return tn_build_value(builder, typed);
    }
    if (required->rank.given || required->shapes.len || required->dtypes.len)
        return tn_build_kind(builder, "array");
    return NULL;
}

struct tn_node *tn_build_value(struct tn_builder *builder, struct tn_slot *slot)
{
    struct tn_builder inner = *builder;
    inner.slot = slot;
    inner.near = slot->callable ? slot->callable : builder->near;
    inner.depth++;
    struct tn_node *node = slot->required ? make_required(&inner, slot->required) : NULL;
    size_t arm = 0;
    bool room = inner.depth <= MAX_DEPTH && builder->test->statements.len < MAX_STATEMENTS;
    for (int attempt = 0; !node && room && slot->arms.len && attempt < 4; attempt++) {
        arm = 1 + tn_slot_choose(builder->search, slot);
        node = pull(&inner, slot, slot->arms.items[arm - 1]);
    }
    builder->at = inner.at;
    node = node ? node : tn_node_int(1);
    node->slot = slot;
    node->arm = arm;
    return node;
}
