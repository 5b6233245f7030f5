/* Changes that a condition, a comparison or an error message points to. */
#include "cases/generate/build.h"

#include <ctype.h>
#include <math.h>

/* A choice among things that come one at a time, each as likely as the others. */
static bool takes_turn(struct tn_search *search, size_t *seen)
{
    return TN_BELOW(search, ++*seen) == 0;
}

/* What a name stands for, so that a change reaches the value and not the variable. */
static struct tn_node *resolve(struct tn_builder *builder, struct tn_node *node)
{
    const struct tn_statement *statement =
        node->kind == TN_NODE_NAME ? tn_case_binding(builder->test, builder->at, node->text) : NULL;
    if (!statement || statement->kind != TN_STATEMENT_ASSIGN)
        return node;
    builder->at = (size_t)(statement - builder->test->statements.items);
    return statement->value;
}

/* A value of a class that an isinstance check in the condition names, or NULL. */
static struct tn_node *make_checked_type(struct tn_builder *builder, const struct tn_slot *slot,
                                         const char *condition)
{
    const char *chosen = NULL;
    size_t seen = 0;
    for (size_t i = 0; slot->usage && i < slot->usage->types.len; i++)
        if (strstr(condition, slot->usage->types.items[i]) && takes_turn(builder->search, &seen))
            chosen = slot->usage->types.items[i];
    if (!chosen)
        return NULL;
    struct tn_slot *typed = tn_slot_typed(builder->search, slot, chosen);
    return typed->arms.len ? tn_build_value(builder, typed) : NULL;
}

static void change_argument(struct tn_builder *builder, struct tn_node *call,
                            const struct tn_parameter *parameter, const char *text)
{
    struct tn_search *search = builder->search;
    struct tn_slot *slot = tn_slot_of(search, call->callee, parameter);
    struct tn_node *old = tn_call_argument(call, parameter);
    if (parameter->kind == TN_PARAMETER_OPTIONS) {
        tn_call_add_option(builder, call, parameter);
        return;
    }
    struct tn_node *value = TN_CHANCE(search, 0.5) ? make_checked_type(builder, slot, text) : NULL;
    if (!value && old && TN_CHANCE(search, 0.4)) {
        const struct tn_statement *bound = tn_case_binding(builder->test, builder->at, old->text);
        if (bound && TN_CHANCE(search, 0.6) && tn_build_action(builder, old->text, bound->type))
            return;
        struct tn_nodes inside = {0};
        tn_node_collect(resolve(builder, old), &inside);
        tn_tweak(builder, TN_CHANCE(search, 0.6) ? inside.items[0] : TN_PICK(search, &inside));
        TN_VEC_RELEASE(&inside);
        return;
    }
    if (!value && tn_find_word(text, "None") && TN_CHANCE(search, 0.3))
        value = tn_node_new(TN_NODE_NONE, "None");
    if (!value && TN_CHANCE(search, 0.12))
        value = tn_build_value(builder, tn_slot_named(search, "anything"));
    value = value ? value : tn_build_value(builder, slot);
    value->arm = value->slot == slot ? value->arm : 0;
    value->slot = slot;
    tn_call_set_take(call, parameter, value);
}

bool tn_solve_condition(struct tn_builder *builder, const char *condition)
{
    struct tn_search *search = builder->search;
    struct tn_sites sites = {0};
    struct tn_site chosen = {0};
    const struct tn_parameter *named = NULL;
    size_t seen = 0;
    tn_sites_collect(builder->test, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        const struct tn_callable *callee = site->node->callee;
        for (size_t i = 0; callee && i < callee->parameters.len; i++)
            if (tn_slot_named_in(tn_slot_of(search, callee, &callee->parameters.items[i]),
                                 condition) &&
                takes_turn(search, &seen)) {
                chosen = *site;
                named = &callee->parameters.items[i];
            }
    }
    TN_VEC_RELEASE(&sites);
    if (named) {
        builder->at = chosen.statement;
        change_argument(builder, chosen.node, named, condition);
    }
    return named != NULL;
}

/* How many ways a node has of being the number `seen`; with `way` > 0, makes that one `wanted`. */
static size_t renumber(struct tn_builder *builder, struct tn_node *node, double seen, double wanted,
                       size_t way)
{
    bool small = wanted >= 0 && wanted <= 256 && wanted == floor(wanted);
    size_t ways = 0;
    if (node->kind == TN_NODE_INT || node->kind == TN_NODE_FLOAT) {
        if (strtod(node->text, NULL) == seen && ++ways == way)
            tn_node_become_take(node, node->kind == TN_NODE_INT && wanted == floor(wanted)
                                          ? tn_node_int((int64_t)wanted)
                                          : tn_node_float(wanted));
    } else if (node->kind == TN_NODE_ARRAY && small) {
        struct tn_array_value *array = &node->array;
        if (array->rank == seen && wanted <= TN_INPUT_MAX_RANK && ++ways == way)
            tn_array_value_set_rank(array, (int)wanted, builder->test->size);
        for (int axis = 0; axis < array->rank; axis++)
            if (array->shape[axis] == seen && wanted <= 32 && ++ways == way)
                array->shape[axis] = (int)wanted;
    } else if (small && (tn_node_is_sequence(node) || node->kind == TN_NODE_STRING)) {
        size_t length = node->kind == TN_NODE_STRING ? strlen(node->text) : node->children.len;
        if ((double)length == seen && ++ways == way)
            tn_node_resize(node, (size_t)wanted);
    }
    return ways;
}

static bool replace_number(struct tn_builder *builder, double seen, double wanted)
{
    struct tn_nodes nodes = {0};
    struct tn_node *chosen = NULL;
    size_t count = 0;
    bool every_rank = TN_CHANCE(builder->search, 0.3);
    tn_case_collect(builder->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        if (every_rank && (*node)->kind == TN_NODE_ARRAY && (*node)->array.rank == seen)
            count += renumber(builder, *node, seen, wanted, 1);
        else if (renumber(builder, *node, seen, wanted, 0) && takes_turn(builder->search, &count))
            chosen = *node;
    }
    if (chosen)
        renumber(builder, chosen, seen, wanted,
                 1 + TN_BELOW(builder->search, renumber(builder, chosen, seen, wanted, 0)));
    TN_VEC_RELEASE(&nodes);
    return count > 0;
}

static bool choose_of_kind(struct tn_builder *builder, enum tn_node_kind kind, const char *holding,
                           struct tn_node **out)
{
    struct tn_sites sites = {0};
    size_t seen = 0;
    tn_sites_collect(builder->test, &sites);
    TN_EACH (struct tn_site, site, &sites)
        if (site->node->kind == kind && strcasestr(site->node->text, holding) &&
            takes_turn(builder->search, &seen)) {
            *out = site->node;
            builder->at = site->statement;
        }
    TN_VEC_RELEASE(&sites);
    return seen > 0;
}

static bool replace_string(struct tn_builder *builder, const char *seen, const char *wanted)
{
    struct tn_node *node;

    if (!choose_of_kind(builder, TN_NODE_STRING, seen, &node))
        return false;
    const char *at = strcasestr(node->text, seen);
    char *text =
        tn_format("%.*s%s%s", (int)(at - node->text), node->text, wanted, at + strlen(seen));
    tn_set_string(&node->text, text);
    free(text);
    return true;
}

void tn_dict_put_take(struct tn_builder *builder, struct tn_node *dict, struct tn_node *key)
{
    struct tn_search *search = builder->search;
    for (size_t i = 0; i + 1 < dict->children.len; i += 2)
        if (tn_equal(dict->children.items[i]->text, key->text)) {
            tn_node_remove(dict, i);
            tn_node_remove(dict, i);
            break;
        }
    struct tn_slot *slot = tn_slot_named(
        search, key->kind == TN_NODE_STRING && tn_is_identifier(key->text) ? key->text : "value");
    for (size_t i = 0; dict->slot && i < dict->slot->arms.len && TN_CHANCE(search, 0.9); i++)
        if (dict->slot->arms.items[i].kind == TN_ARM_DICT)
            slot = dict->slot->arms.items[i].parts[1];
    struct tn_node *value =
        TN_CHANCE(search, 0.15) ? tn_node_copy(dict) : tn_build_value(builder, slot);
    tn_set_string(&value->keyword, NULL);
    value->slot = value->slot == dict->slot ? slot : value->slot;
    tn_node_add_take(tn_node_add_take(dict, key), value);
}

static bool add_key(struct tn_builder *builder, const char *key)
{
    struct tn_node *dict;
    if (!choose_of_kind(builder, TN_NODE_DICT, "", &dict))
        return false;
    tn_dict_put_take(builder, dict, tn_node_new(TN_NODE_STRING, key));
    return true;
}

static bool set_dtype(struct tn_builder *builder, const char *prose)
{
    struct tn_strvec dtypes = {0};
    struct tn_nodes nodes = {0};
    struct tn_node *one = NULL;
    tn_dtypes_in(prose, &dtypes);
    bool found = dtypes.len && choose_of_kind(builder, TN_NODE_ARRAY, "", &one);
    bool all = TN_CHANCE(builder->search, 0.3);
    int dtype = found ? tn_input_dtype(TN_PICK(builder->search, &dtypes)) : 0;
    tn_case_collect(builder->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if (found && (all || *node == one))
            (*node)->array.dtype = dtype;
    TN_VEC_RELEASE(&nodes);
    tn_strvec_release(&dtypes);
    return found;
}

static const cJSON *any_item(struct tn_search *search, const cJSON *value)
{
    int count = cJSON_IsArray(value) ? cJSON_GetArraySize(value) : 0;
    return count ? cJSON_GetArrayItem(value, (int)TN_BELOW(search, (size_t)count)) : value;
}

/* Puts into the case, where one operand came from, the value of the other. */
static bool match_operands(struct tn_builder *builder, const char *relation, const cJSON *left,
                           const cJSON *right)
{
    static const double offsets[] = {0, 0, 1, -1};
    struct tn_search *search = builder->search;
    bool affix = tn_ends_with(relation, "swith");
    bool lookup = tn_has_any_word(relation, "get pop");
    const cJSON *key = lookup ? right : tn_find_word(relation, "in") ? left : NULL;
    if (cJSON_IsString(key) && TN_CHANCE(search, 0.6) && add_key(builder, key->valuestring))
        return true;
    bool swap = !affix && TN_CHANCE(search, 0.4);
    const cJSON *seen = any_item(search, swap ? right : left);
    const cJSON *wanted = any_item(search, swap ? left : right);
    if (cJSON_IsNumber(seen) && cJSON_IsNumber(wanted))
        return replace_number(builder, seen->valuedouble,
                              wanted->valuedouble + TN_ONE_OF(search, offsets));
    if (cJSON_IsObject(wanted))
        return set_dtype(builder, tn_json_str(wanted, "dtype", ""));
    if (!cJSON_IsString(seen) || !cJSON_IsString(wanted))
        return false;
    bool before = tn_equal(relation, "startswith");
    char *text = affix || (swap && key) ? tn_format("%s%s", (before ? wanted : seen)->valuestring,
                                                    (before ? seen : wanted)->valuestring)
                                        : tn_strdup(wanted->valuestring);
    bool replaced = replace_string(builder, seen->valuestring, text);
    free(text);
    return replaced;
}

bool tn_solve_comparison(struct tn_builder *builder, const struct tn_entry *parent,
                         const struct tn_goal *goal)
{
    const struct tn_source *source = builder->search->source;
    const cJSON *chosen = NULL;
    double total = 0;
    TN_JSON_EACH (row, tn_json_get(parent->record, "compared")) {
        if (cJSON_GetArraySize(row) != 3 || (size_t)row->child->valueint >= source->goals.len)
            continue;
        const struct tn_goal *comparison = &source->goals.items[row->child->valueint];
        double weight =
            comparison->before == goal->before ? 20 : comparison->callable == goal->callable;
        total += weight;
        if (weight > 0 && TN_CHANCE(builder->search, weight / total))
            chosen = row->child;
    }
    return chosen && match_operands(builder, source->goals.items[chosen->valueint].text,
                                    chosen->next, chosen->next->next);
}

static bool follow_numbers(struct tn_builder *builder, const char *message)
{
    double numbers[12];
    size_t count = 0;
    for (const char *at = message; *at && count < TN_COUNT(numbers); at++)
        if (isdigit((unsigned char)*at) && (at == message || !tn_is_word_char(at[-1])))
            numbers[count++] = TN_MIN(strtod(at, NULL), 1e6);
    if (!count)
        return false;
    double wanted = numbers[TN_BELOW(builder->search, count)];
    double seen = count > 1 && TN_CHANCE(builder->search, 0.8)
                      ? numbers[TN_BELOW(builder->search, count)]
                      : (double)TN_BELOW(builder->search, 5);
    return seen != wanted && replace_number(builder, seen, wanted);
}

static bool follow_ranks(struct tn_builder *builder, const char *message)
{
    unsigned ranks = tn_ranks_in(message);
    struct tn_node *array;
    if (!ranks || !choose_of_kind(builder, TN_NODE_ARRAY, "", &array))
        return false;
    int rank = (int)TN_BELOW(builder->search, 7);
    while (!(ranks & 1U << rank))
        rank = (rank + 1) % 7;
    if (TN_CHANCE(builder->search, 0.3))
        return replace_number(builder, array->array.rank, rank);
    tn_array_value_set_rank(&array->array, rank, builder->test->size);
    return true;
}

static bool follow_quotes(struct tn_builder *builder, const char *message, bool is_key)
{
    struct tn_strvec quoted = {0};
    struct tn_node *string;
    tn_quoted_in(message, &quoted);
    struct tn_node *word = quoted.len ? tn_node_literal(TN_PICK(builder->search, &quoted)) : NULL;
    bool done = word && is_key && add_key(builder, word->text);
    if (word && !done && choose_of_kind(builder, TN_NODE_STRING, "", &string)) {
        tn_set_string(&string->text, word->text);
        done = true;
    }
    tn_node_free(word);
    tn_strvec_release(&quoted);
    return done;
}

/* "'int' object has no attribute 'shape'": one of the ints should be something else. */
static bool follow_type_name(struct tn_builder *builder, const char *message)
{
    static const char *const names[] = {[TN_NODE_INT] = "int",
                                        [TN_NODE_FLOAT] = "float",
                                        [TN_NODE_BOOL] = "bool",
                                        [TN_NODE_STRING] = "str",
                                        [TN_NODE_NONE] = "NoneType None",
                                        [TN_NODE_LIST] = "list",
                                        [TN_NODE_TUPLE] = "tuple",
                                        [TN_NODE_DICT] = "dict",
                                        [TN_NODE_FORM] = "lambda function",
                                        [TN_NODE_ARRAY] = "Tensor EagerTensor ndarray"};
    struct tn_sites sites = {0};
    struct tn_site chosen = {0};
    size_t seen = 0;
    tn_sites_collect(builder->test, &sites);
    TN_EACH (struct tn_site, site, &sites)
        if (site->node->slot && names[site->node->kind] &&
            tn_has_any_word(message, names[site->node->kind]) && takes_turn(builder->search, &seen))
            chosen = *site;
    TN_VEC_RELEASE(&sites);
    if (seen) {
        builder->at = chosen.statement;
        tn_node_become_take(chosen.node, tn_build_value(builder, chosen.node->slot));
    }
    return seen > 0;
}

/* "Only for eval!": an action of that name is done to each object that the last call is given. */
static bool follow_action(struct tn_builder *builder, const char *message)
{
    const char *method = NULL;
    TN_EACH (struct tn_producer *const, action, &builder->search->recipes.actions) {
        const struct tn_case *snippet = (*action)->snippet;
        const struct tn_node *call = snippet ? tn_case_last(snippet)->value : NULL;
        if (call && call->kind == TN_NODE_METHOD && call->children.len == 1 &&
            tn_find_word(message, call->text))
            method = call->text;
    }
    struct tn_node *call = tn_case_last(builder->test)->value;
    bool any = false;
    for (size_t i = 1; method && call->callee && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        if (!argument->slot || !tn_is_identifier(argument->slot->name) ||
            (argument->kind != TN_NODE_NAME && argument->kind != TN_NODE_CALL))
            continue;
        struct tn_builder at = {builder->search, builder->test, builder->test->statements.len - 1};
        struct tn_node *value = tn_node_copy(argument);
        value->slot = NULL;
        tn_set_string(&value->keyword, NULL);
        struct tn_node *variable = tn_build_variable_take(&at, argument->slot->name, value, NULL);
        tn_build_statement_take(
            &at, tn_node_add_take(tn_node_new(TN_NODE_METHOD, method), tn_node_copy(variable)));
        tn_node_become_take(argument, variable);
        any = true;
    }
    return any;
}

bool tn_solve_error(struct tn_builder *builder, const cJSON *error)
{
    const char *message = tn_json_str(error, "message", "");
    if (TN_CHANCE(builder->search, 0.3) && follow_action(builder, message))
        return true;
    for (int attempt = 0; attempt < 6; attempt++) {
        size_t way = TN_BELOW(builder->search, 7);
        if (way == 0   ? tn_solve_condition(builder, message)
            : way == 1 ? set_dtype(builder, message)
            : way == 2 ? follow_ranks(builder, message)
            : way == 3 ? follow_type_name(builder, message)
            : way == 4 ? follow_quotes(builder, message,
                                       tn_equal(tn_json_str(error, "type", ""), "KeyError"))
                       : follow_numbers(builder, message))
            return true;
    }
    return false;
}
