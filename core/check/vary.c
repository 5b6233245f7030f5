/* Coverage is content with square arrays and the same few numbers. Laws are not: axes must differ
 * for a mix-up to show, and faults sit at boundaries. */
#include "check/checker.h"

#include "cases/generate/build.h"

#include <math.h>

static void resize_axis(struct tn_search *search, const struct tn_sites *sites,
                        const struct tn_array_value *like)
{
    static const int sizes[] = {1, 2, 3, 3, 4, 5, 5, 6, 7, 8};
    int size = TN_ONE_OF(search, sizes);
    int axis = (int)TN_BELOW(search, (size_t)like->rank);
    int old = like->shape[axis];
    int from_end = TN_CHANCE(search, 0.5) ? like->rank - axis : 0;
    bool numbers_too = TN_CHANCE(search, 0.3);
    TN_EACH (struct tn_site, site, sites) {
        struct tn_array_value *array = &site->node->array;
        int at = from_end ? array->rank - from_end : axis;
        if (site->node->kind == TN_NODE_ARRAY && at >= 0 && at < array->rank &&
            array->shape[at] == old)
            array->shape[at] = size;
        else if (numbers_too && site->node->kind == TN_NODE_INT &&
                 strtol(site->node->text, NULL, 10) == old)
            tn_node_become_take(site->node, tn_node_int(size));
    }
}

static void vary_array(struct tn_search *search, const struct tn_sites *sites,
                       struct tn_array_value *array)
{
    static const enum tn_fill fills[] = {TN_FILL_SIGNED, TN_FILL_SIGNED, TN_FILL_UNIT,
                                         TN_FILL_UNIT,   TN_FILL_RISING, TN_FILL_FALLING,
                                         TN_FILL_ZEROS,  TN_FILL_ONES};
    if (array->rank && TN_CHANCE(search, 0.55)) {
        resize_axis(search, sites, array);
    } else if (TN_CHANCE(search, 0.3)) {
        int old = array->rank, rank = (int)TN_BELOW(search, 5);
        TN_EACH (struct tn_site, site, sites)
            if (site->node->kind == TN_NODE_ARRAY && site->node->array.rank == old)
                tn_array_value_set_rank(&site->node->array, rank, 2);
    } else {
        array->fill = TN_ONE_OF(search, fills);
        array->salt = (unsigned)TN_BELOW(search, 11);
    }
}

static void vary_number(struct tn_search *search, struct tn_node *node)
{
    static const double wholes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, -1, -3};
    static const double reals[] = {0, 0, 1, -1, 0.3, 0.7, 0.999, 1e-3, 2, 3, 5, -4.5, 7.25, 30};
    const struct tn_interval *range = node->slot ? &node->slot->limits.range : NULL;
    bool whole = node->kind == TN_NODE_INT;
    double value = whole ? TN_ONE_OF(search, wholes) : TN_ONE_OF(search, reals);
    if (range && range->given && TN_CHANCE(search, 0.4)) {
        double end = TN_CHANCE(search, 0.5) ? range->low : range->high;
        value = fabs(end) < 1e6 ? end : value;
    }
    tn_node_become_take(node, whole ? tn_node_int((int64_t)value) : tn_node_float(value));
}

/* A vector with one number left, or a list with one item more. */
static void vary_sequence(struct tn_search *search, struct tn_node *node)
{
    size_t kept = TN_BELOW(search, node->children.len);
    if (node->children.items[kept]->kind != TN_NODE_FLOAT || TN_CHANCE(search, 0.5)) {
        tn_node_add_take(node, tn_node_copy(node->children.items[kept]));
        return;
    }
    for (size_t i = 0; i < node->children.len; i++)
        if (i != kept && node->children.items[i]->kind == TN_NODE_FLOAT)
            tn_node_become_take(node->children.items[i], tn_node_float(0));
}

static bool can_vary(const struct tn_node *node)
{
    return node->kind == TN_NODE_ARRAY || node->kind == TN_NODE_INT ||
           node->kind == TN_NODE_FLOAT || (node->kind == TN_NODE_LIST && node->children.len);
}

static void vary_one(struct tn_search *search, struct tn_case *test)
{
    struct tn_sites sites = {0};
    struct tn_node *chosen = NULL;
    size_t count = 0;
    tn_sites_collect(test, &sites);
    TN_EACH (struct tn_site, site, &sites)
        if (can_vary(site->node) && TN_BELOW(search, ++count) == 0)
            chosen = site->node;
    if (chosen && chosen->kind == TN_NODE_ARRAY)
        vary_array(search, &sites, &chosen->array);
    else if (chosen && chosen->kind == TN_NODE_LIST)
        vary_sequence(search, chosen);
    else if (chosen)
        vary_number(search, chosen);
    TN_VEC_RELEASE(&sites);
}

/* An option that changes no branch is one that coverage has no reason to pass. */
static void set_option(struct tn_search *search, struct tn_case *test)
{
    size_t at = TN_BELOW(search, test->statements.len);
    struct tn_node *call = test->statements.items[at].value;
    if (!call->callee || !tn_node_is_call(call) || !call->callee->parameters.len)
        return;
    const struct tn_parameter *parameter =
        &call->callee->parameters.items[TN_BELOW(search, call->callee->parameters.len)];
    struct tn_builder builder = {search, test, at, call->callee};
    if (parameter->kind != TN_PARAMETER_REST && parameter->kind != TN_PARAMETER_OPTIONS)
        tn_call_set_take(call, parameter,
                         tn_build_value(&builder, tn_slot_of(search, call->callee, parameter)));
    tn_case_prune(test);
}

/* An object may go wrong only once it is full, or has wrapped around. */
static bool repeat_a_method(struct tn_search *search, struct tn_case *test)
{
    size_t chosen = SIZE_MAX, count = 0;
    for (size_t i = 0; i < test->statements.len; i++) {
        const struct tn_node *call = test->statements.items[i].value;
        if (call->kind == TN_NODE_METHOD && call->callee && call->children.len > 1 &&
            test->statements.items[i].kind == TN_STATEMENT_ASSIGN && TN_BELOW(search, ++count) == 0)
            chosen = i;
    }
    if (!count || test->statements.len > 4)
        return false;
    struct tn_builder builder = {search, test, chosen};
    for (size_t left = 3 + TN_BELOW(search, 6); left > 0; left--) {
        struct tn_node *again = tn_node_copy(test->statements.items[builder.at].value);
        struct tn_node *argument = again->children.items[1];
        if (argument->kind == TN_NODE_INT || argument->kind == TN_NODE_FLOAT)
            vary_number(search, argument);
        tn_build_statement_take(&builder, again);
    }
    return true;
}

struct tn_case *tn_vary(struct tn_search *search, const struct tn_entry *parent)
{
    if (TN_CHANCE(search, 0.15))
        return tn_mutate(search, parent, NULL);
    struct tn_case *test = tn_case_copy(parent->test);
    if (TN_CHANCE(search, 0.1) && repeat_a_method(search, test))
        return test;
    do {
        if (TN_CHANCE(search, 0.25))
            set_option(search, test);
        else
            vary_one(search, test);
    } while (TN_CHANCE(search, 0.4));
    return test;
}

static bool set_to_zeros(struct tn_case *test, bool arrays)
{
    struct tn_sites sites = {0};
    size_t count = 0;
    tn_sites_collect(test, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        struct tn_node *node = site->node;
        if (arrays && node->kind == TN_NODE_ARRAY && node->array.dtype < TN_DTYPE_OF_INTEGERS)
            node->array.fill = TN_FILL_ZEROS;
        else if (!arrays && node->kind == TN_NODE_FLOAT)
            tn_node_become_take(node, tn_node_float(0));
        else
            continue;
        count++;
    }
    TN_VEC_RELEASE(&sites);
    return count;
}

/* Defaults of 0 and 1 hide a wrong order of steps. */
static bool set_float_options(struct tn_search *search, struct tn_case *test)
{
    static const double values[] = {0.3, 0.7, 2, 2.5};
    size_t count = 0;
    TN_EACH (struct tn_statement, statement, &test->statements) {
        struct tn_node *call = statement->value;
        for (size_t i = 0;
             call->callee && tn_node_is_call(call) && i < call->callee->parameters.len; i++) {
            const struct tn_parameter *parameter = &call->callee->parameters.items[i];
            if (!parameter->fallback || parameter->kind == TN_PARAMETER_POSITIONAL_ONLY ||
                !(tn_equal(parameter->fallback, "0.0") || tn_equal(parameter->fallback, "1.0")))
                continue;
            struct tn_node *value = tn_node_float(TN_ONE_OF(search, values));
            value->slot = tn_slot_of(search, call->callee, parameter);
            tn_call_set_take(call, parameter, value);
            count++;
        }
    }
    return count;
}

struct tn_case *tn_vary_in_turn(struct tn_search *search, const struct tn_entry *parent, int turn)
{
    struct tn_case *test = tn_case_copy(parent->test);
    if (turn < 2                     ? set_to_zeros(test, turn == 0)
        : turn < TN_FIRST_REPETITION ? set_float_options(search, test)
                                     : repeat_a_method(search, test))
        return test;
    tn_case_free(test);
    return NULL;
}
