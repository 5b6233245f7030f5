/* Random changes to a case. */
#include "cases/generate/build.h"

#include "base/utf8.h"
#include "cases/model/oddity.h"
#include "cases/model/sort.h"
#include "cases/run/agenda.h"

enum { MAX_GROWN_STATEMENTS = 9, MAX_TEXT = 300 };

static void collect(struct tn_node *node, struct tn_node *parent, size_t statement,
                    struct tn_sites *out)
{
    TN_PUSH(out, (struct tn_site){node, parent, statement});
    for (size_t i = 0; i < node->children.len; i++)
        if (i > 0 || !tn_node_is_call(node) || node->children.items[0]->kind != TN_NODE_NAME)
            collect(node->children.items[i], node, statement, out);
}

void tn_sites_collect(const struct tn_case *test, struct tn_sites *out)
{
    for (size_t i = 0; i < test->statements.len; i++)
        collect(test->statements.items[i].value, NULL, i, out);
}

/* One of the nodes that pass, later statements first; it moves the builder there. */
static bool choose_site(struct tn_builder *builder, bool (*passes)(const struct tn_site *),
                        struct tn_site *out)
{
    struct tn_sites sites = {0};
    double total = 0;
    tn_sites_collect(builder->test, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        double weight =
            passes(site) ? 1 + (site->statement + 1 == builder->test->statements.len) : 0;
        total += weight;
        if (weight > 0 && TN_CHANCE(builder->search, weight / total))
            *out = *site;
    }
    TN_VEC_RELEASE(&sites);
    if (total > 0)
        builder->at = out->statement;
    return total > 0;
}

static bool fills_slot(const struct tn_site *site)
{
    return site->node->slot && site->parent;
}

static bool is_known_call(const struct tn_site *site)
{
    return site->node->callee && site->node->callee->parameters.len;
}

static bool is_plain_value(const struct tn_site *site)
{
    enum tn_node_kind kind = site->node->kind;
    return (kind >= TN_NODE_INT && kind <= TN_NODE_STRING && kind != TN_NODE_NONE) ||
           (kind >= TN_NODE_LIST && kind <= TN_NODE_DICT) || kind == TN_NODE_ARRAY;
}

static bool is_optional(const struct tn_site *site)
{
    const struct tn_parameter *parameter = site->node->slot ? site->node->slot->parameter : NULL;
    if (!site->parent || !tn_node_is_call(site->parent) ||
        (parameter && site->node->slot->required))
        return false;
    return parameter ? (parameter->fallback && site->node->keyword) ||
                           parameter->kind == TN_PARAMETER_REST
                     : site->node->keyword != NULL;
}

static bool is_construction(const struct tn_site *site)
{
    const struct tn_callable *callee = site->node->callee;
    return callee && callee->kind == TN_CALLABLE_CLASS && callee->bases.len;
}

static bool regenerate(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, fills_slot, &site))
        return false;
    tn_node_become_take(site.node, tn_build_value(builder, site.node->slot));
    return true;
}

static bool add_argument(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, is_known_call, &site))
        return false;
    const struct tn_callable *callee = site.node->callee;
    const struct tn_parameter *parameter = &TN_PICK(builder->search, &callee->parameters);
    for (int attempt = 0; attempt < 3 && tn_call_argument(site.node, parameter); attempt++)
        parameter = &TN_PICK(builder->search, &callee->parameters);
    if (parameter->kind == TN_PARAMETER_OPTIONS)
        return tn_call_add_option(builder, site.node, parameter);
    tn_call_set_take(site.node, parameter,
                     tn_build_value(builder, tn_slot_of(builder->search, callee, parameter)));
    return true;
}

static bool drop_argument(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, is_optional, &site))
        return false;
    for (size_t i = 1; i < site.parent->children.len; i++)
        if (site.parent->children.items[i] == site.node)
            tn_node_remove(site.parent, i);
    return true;
}

static void tweak_string(struct tn_builder *builder, struct tn_node *node)
{
    struct tn_search *search = builder->search;
    struct tn_node *other = tn_build_kind(builder, TN_CHANCE(search, 0.3) ? "text" : "str");
    size_t len = strlen(node->text);
    size_t cut =
        TN_CHANCE(search, 0.5) ? len : tn_utf8_clip(node->text, len, TN_BELOW(search, len + 1));
    size_t resume =
        cut + tn_utf8_clip(node->text + cut, len - cut, TN_BELOW(search, 2) * TN_BELOW(search, 6));
    const char *put = other->kind != TN_NODE_STRING || TN_CHANCE(search, 0.2) ? "" : other->text;
    char *text = TN_CHANCE(search, 0.25) ? tn_strdup(put)
                 : TN_CHANCE(search, 0.1)
                     ? tn_format("%s\n%s", node->text, node->text + (cut == len ? 0 : cut))
                     : tn_format("%.*s%s%s", (int)cut, node->text, put, node->text + resume);
    if (strlen(text) <= MAX_TEXT)
        tn_set_string(&node->text, text);
    free(text);
    tn_node_free(other);
}

static void tweak_array(struct tn_builder *builder, struct tn_array_value *array)
{
    struct tn_search *search = builder->search;
    switch (TN_BELOW(search, 6)) {
    case 0:
    case 1:
        tn_array_value_set_rank(array, array->rank + (TN_CHANCE(search, 0.55) ? 1 : -1),
                                builder->test->size);
        break;
    case 2:
        if (array->rank)
            array->shape[TN_BELOW(search, (size_t)array->rank)] =
                TN_CHANCE(search, 0.1) ? 0 : 1 + (int)TN_BELOW(search, 4);
        break;
    case 3:
        array->dtype = TN_CHANCE(search, 0.5) ? TN_DTYPE_OF_INTEGERS + (int)TN_BELOW(search, 2)
                                              : (int)TN_BELOW(search, TN_INPUT_DTYPES);
        break;
    case 4:
        array->fill = TN_BELOW(search, TN_FILL_COUNT);
        array->salt++;
        break;
    default:
        tn_array_value_set_rank(array, (int)TN_BELOW(search, 6), builder->test->size);
    }
}

static void tweak_container(struct tn_builder *builder, struct tn_node *node)
{
    struct tn_search *search = builder->search;
    size_t width = node->kind == TN_NODE_DICT ? 2 : 1;
    size_t count = node->children.len / width;
    size_t index = width * TN_BELOW(search, count);
    if (count && TN_CHANCE(search, 0.35)) {
        for (size_t i = 0; i < width; i++)
            tn_node_remove(node, index);
    } else if (width == 2) {
        struct tn_builder keyed = *builder;
        keyed.slot = node->slot;
        tn_dict_put_take(builder, node, tn_build_kind(&keyed, "key"));
    } else if (TN_CHANCE(search, 0.2)) {
        node->kind = node->kind == TN_NODE_LIST ? TN_NODE_TUPLE : TN_NODE_LIST;
    } else {
        struct tn_node *item = count ? tn_node_copy(node->children.items[index])
                                     : tn_build_value(builder, tn_slot_named(search, "item"));
        if (TN_CHANCE(search, 0.5))
            tn_tweak(builder, item);
        tn_node_insert_take(node, TN_BELOW(search, count + 1), item);
    }
}

void tn_tweak(struct tn_builder *builder, struct tn_node *node)
{
    struct tn_search *search = builder->search;
    double number = strtod(node->text, NULL);
    bool stepped = TN_CHANCE(search, 0.5) && number > -1e9 && number < 1e9;
    if (node->kind == TN_NODE_INT)
        tn_node_become_take(
            node, stepped ? tn_node_int((int64_t)number + (TN_CHANCE(search, 0.5) ? 1 : -1))
                          : tn_build_scalar(builder, "int"));
    else if (node->kind == TN_NODE_FLOAT)
        tn_node_become_take(node, stepped
                                      ? tn_node_float(number * (TN_CHANCE(search, 0.5) ? -1 : 2))
                                      : tn_build_scalar(builder, "float"));
    else if (node->kind == TN_NODE_BOOL)
        tn_set_string(&node->text, node->text[0] == 'T' ? "False" : "True");
    else if (node->kind == TN_NODE_STRING)
        tweak_string(builder, node);
    else if (node->kind == TN_NODE_ARRAY)
        tweak_array(builder, &node->array);
    else if (node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_DICT)
        tweak_container(builder, node);
}

static bool tweak_value(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, is_plain_value, &site))
        return false;
    tn_tweak(builder, site.node);
    return true;
}

/* Arrays that must agree stay in agreement when they change together. */
static bool tweak_all_arrays(struct tn_builder *builder)
{
    struct tn_nodes nodes = {0};
    struct tn_rng start = builder->search->rng;
    size_t count = 0;
    tn_case_collect(builder->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if ((*node)->kind == TN_NODE_ARRAY) {
            builder->search->rng = start;
            tweak_array(builder, &(*node)->array);
            builder->test->rank = (*node)->array.rank;
            count++;
        }
    TN_VEC_RELEASE(&nodes);
    return count > 0;
}

static bool wrap_or_unwrap(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, fills_slot, &site))
        return false;
    struct tn_node *node = site.node;
    bool unwrap =
        tn_node_is_sequence(node) && node->children.len && TN_CHANCE(builder->search, 0.7);
    struct tn_node *inner = tn_node_copy(unwrap ? node->children.items[0] : node);
    tn_set_string(&inner->keyword, NULL);
    inner->slot = NULL;
    if (!unwrap) {
        struct tn_node *list =
            tn_node_new(TN_CHANCE(builder->search, 0.6) ? TN_NODE_LIST : TN_NODE_TUPLE, NULL);
        if (TN_CHANCE(builder->search, 0.6))
            tn_node_add_take(list, tn_node_copy(inner));
        inner = tn_node_add_take(list, inner);
    }
    tn_node_become_take(node, inner);
    return true;
}

static bool copy_sibling(struct tn_builder *builder)
{
    struct tn_site site;
    if (!choose_site(builder, fills_slot, &site) || site.parent->children.len < 3)
        return false;
    size_t from = 1 + TN_BELOW(builder->search, site.parent->children.len - 1);
    tn_node_become_take(site.node, tn_node_copy(site.parent->children.items[from]));
    return true;
}

static bool act(struct tn_builder *builder)
{
    struct tn_search *search = builder->search;
    size_t count = builder->test->statements.len;
    size_t index = TN_BELOW(search, count);
    const struct tn_statement *statement = &builder->test->statements.items[index];
    if (count >= MAX_GROWN_STATEMENTS || !statement->binds.len)
        return false;
    builder->at = TN_CHANCE(search, 0.5) ? count : index + 1 + TN_BELOW(search, count - index);
    return tn_build_action(builder, statement->binds.items[0], statement->type);
}

/* Hands what one call made, or changed, to another. */
static bool chain(struct tn_builder *builder)
{
    struct tn_search *search = builder->search;
    struct tn_case *test = builder->test;
    const struct tn_callable *callable = builder->near;
    if (!callable || TN_CHANCE(search, 0.5))
        callable = TN_PICK(search, &search->facts->callables);
    if (test->statements.len >= MAX_GROWN_STATEMENTS || !search->agenda->wanted[callable->index])
        return false;
    const struct tn_statement *giver = &TN_PICK(search, &test->statements);
    struct tn_node *given =
        giver->binds.len ? tn_node_new(TN_NODE_NAME, giver->binds.items[0]) : NULL;
    builder->at = test->statements.len - TN_CHANCE(search, 0.3);
    struct tn_node *call = tn_build_call(builder, callable, NULL);
    if (given && call->children.len > 1)
        tn_node_become_take(
            call->children
                .items[TN_CHANCE(search, 0.7) ? 1 : 1 + TN_BELOW(search, call->children.len - 1)],
            given);
    else
        tn_node_free(given);
    tn_build_statement_take(builder, call);
    return true;
}

static bool repeat(struct tn_builder *builder)
{
    struct tn_case *test = builder->test;
    size_t index = TN_CHANCE(builder->search, 0.6)
                       ? test->statements.len - 1
                       : TN_BELOW(builder->search, test->statements.len);
    if (test->statements.len >= MAX_GROWN_STATEMENTS ||
        test->statements.items[index].kind != TN_STATEMENT_ASSIGN)
        return false;
    builder->at = index + 1;
    tn_build_statement_take(builder, tn_node_copy(test->statements.items[index].value));
    return true;
}

static bool change_mode(struct tn_builder *builder)
{
    struct tn_case *test = builder->test;
    if (test->statements.len > 1 && test->statements.items[0].kind == TN_STATEMENT_ENTER) {
        tn_case_remove(test, 0);
        return true;
    }
    builder->at = TN_CHANCE(builder->search, 0.7) ? 0 : test->statements.len - 1;
    return tn_build_mode(builder);
}

static bool change_class(struct tn_builder *builder)
{
    struct tn_search *search = builder->search;
    struct tn_site site;
    if (!choose_site(builder, is_construction, &site))
        return false;
    const struct tn_callable *sibling = NULL;
    const char *base = TN_PICK(search, &site.node->callee->bases);
    size_t count = 0;
    TN_EACH (struct tn_callable *, each, &search->facts->callables)
        if (*each != site.node->callee && tn_strvec_has(&(*each)->bases, base) &&
            TN_BELOW(search, ++count) == 0)
            sibling = *each;
    if (sibling)
        tn_call_redirect(builder, site.node, sibling);
    return sibling != NULL;
}

static bool drop_statement(struct tn_builder *builder)
{
    size_t index = TN_BELOW(builder->search, builder->test->statements.len);
    return tn_case_remove_unused(builder->test, index);
}

static void change_at_random(struct tn_builder *builder)
{
    static const struct {
        bool (*apply)(struct tn_builder *);
        size_t share;
    } changes[] = {
        {regenerate, 24},    {add_argument, 18}, {tweak_value, 18}, {act, 14},
        {drop_argument, 4},  {chain, 4},         {change_mode, 4},  {tweak_all_arrays, 4},
        {wrap_or_unwrap, 3}, {copy_sibling, 2},  {repeat, 2},       {change_class, 2},
        {drop_statement, 1},
    };
    for (int attempt = 0; attempt < 8; attempt++) {
        size_t left = TN_BELOW(builder->search, 100);
        size_t i = 0;
        for (; left >= changes[i].share; i++)
            left -= changes[i].share;
        if (changes[i].apply(builder))
            return;
    }
}

/* Draws anew one of the arguments that the parent's run found outside their domains. */
static bool mend_strays(struct tn_builder *builder, const cJSON *record)
{
    struct tn_sites sites = {0};
    struct tn_site chosen = {0};
    size_t seen = 0, index = 0;
    tn_sites_collect(builder->test, &sites);
    TN_EACH (struct tn_site, site, &sites)
        for (size_t i = 1; i < site->node->children.len; i++)
            if (tn_argument_strays(site->node, i, record) &&
                TN_BELOW(builder->search, ++seen) == 0) {
                chosen = *site;
                index = i;
            }
    TN_VEC_RELEASE(&sites);
    if (!seen)
        return false;
    struct tn_node *call = chosen.node, *argument = call->children.items[index];
    struct tn_slot *slot =
        tn_slot_of(builder->search, call->callee, tn_call_parameter(call, index));
    builder->at = chosen.statement;
    if (argument->keyword && slot->parameter->fallback && !slot->required &&
        TN_CHANCE(builder->search, 0.3))
        tn_node_remove(call, index);
    else
        tn_node_become_take(argument, tn_build_value(builder, slot));
    return true;
}

/* Gives each odd or empty argument a value of the usual sort, or draws it anew. */
static bool mend_poor_arguments(struct tn_builder *builder)
{
    bool changed = false;
    for (builder->at = 0; builder->at < builder->test->statements.len; builder->at++) {
        struct tn_node *call = builder->test->statements.items[builder->at].value;
        for (size_t i = 1; i < call->children.len; i++) {
            struct tn_slot *slot = call->children.items[i]->slot;
            if (!slot || !tn_argument_is_poor(builder->test, call, i))
                continue;
            bool as_usual = slot->usual && slot->usual->model && TN_CHANCE(builder->search, 0.6);
            struct tn_node *value =
                as_usual ? tn_node_copy(slot->usual->model) : tn_build_value(builder, slot);
            if (as_usual && TN_CHANCE(builder->search, 0.5))
                tn_tweak(builder, value);
            tn_node_become_take(call->children.items[i], value);
            changed = true;
        }
    }
    return changed;
}

struct tn_case *tn_case_mended(struct tn_search *search, const struct tn_entry *parent)
{
    struct tn_case *test = tn_case_copy(parent->test);
    mend_poor_arguments(&(struct tn_builder){search, test, .near = tn_case_subject(test)});
    tn_case_prune(test);
    return test;
}

struct tn_case *tn_mutate(struct tn_search *search, const struct tn_entry *parent,
                          const struct tn_goal *goal)
{
    struct tn_case *test = tn_case_copy(parent->test);
    struct tn_builder builder = {search, test,
                                 .near = goal ? goal->callable : tn_case_subject(test)};
    bool solved = tn_json_get(parent->record, "strays") && TN_CHANCE(search, 0.5) &&
                  mend_strays(&builder, parent->record);
    bool is_reached = goal && tn_entry_reaches(parent, (int)(goal - search->source->goals.items));
    if (!solved && parent->has_poor_argument && TN_CHANCE(search, is_reached ? 0.7 : 0.15))
        solved = mend_poor_arguments(&builder);
    if (!solved && parent->error && TN_CHANCE(search, goal && *goal->text ? 0.3 : 0.6))
        solved = tn_solve_error(&builder, parent->error);
    if (!solved && goal && goal->callable && TN_CHANCE(search, 0.25))
        solved = tn_solve_surroundings(&builder, goal);
    if (!solved && goal && TN_CHANCE(search, 0.3))
        solved = tn_solve_comparison(&builder, parent, goal);
    if (!solved && goal && TN_CHANCE(search, 0.55))
        solved = tn_solve_condition(&builder, goal->text);
    while (!solved || TN_CHANCE(search, 0.25)) {
        change_at_random(&builder);
        solved = true;
    }
    tn_case_prune(test);
    return test;
}
