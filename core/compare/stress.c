#include "compare/stress.h"

#include "cases/generate/build.h"

#include <math.h>

enum { MOST_WRITTEN_OUT = 40, MOST_SIZE = 20000, MOST_TEXT = 300 };
#define CHANCE(probability) TN_CHANCE(stress->search, probability)
#define BELOW(bound) TN_BELOW(stress->search, bound)
#define ONE_OF(array) TN_ONE_OF(stress->search, array)

/* One of the edit's literals of that kind, or NULL. */
static struct tn_node *draw_literal(const struct tn_stress *stress, enum tn_node_kind kind)
{
    for (int attempt = 0; attempt < 8 && stress->literals->len; attempt++) {
        struct tn_node *node = tn_node_literal(TN_PICK(stress->search, stress->literals));
        if (node && (node->kind == kind || (kind == TN_NODE_FLOAT && node->kind == TN_NODE_INT)))
            return node;
        tn_node_free(node);
    }
    return NULL;
}

static double draw_number(const struct tn_stress *stress, enum tn_node_kind kind, double otherwise)
{
    struct tn_node *literal = draw_literal(stress, kind);
    double value = literal ? strtod(literal->text, NULL) : otherwise;
    tn_node_free(literal);
    return fabs(value) < 1e18 ? value : otherwise;
}

/* At or just past a number in the code, or a usual size of a block. */
static int draw_size(const struct tn_stress *stress)
{
    int size = CHANCE(0.3) ? (int)BELOW(10) : 4 << BELOW(CHANCE(0.6) ? 6 : 11);
    double named = CHANCE(0.5) ? draw_number(stress, TN_NODE_INT, 0) : 0;
    size = named > 2 && named <= MOST_SIZE ? (int)named : size;
    size *= size <= 2048 && CHANCE(0.2) ? 2 + (int)BELOW(2) : 1;
    static const int steps[] = {-1, 0, 0, 1, 1, 1, 3};
    size += ONE_OF(steps);
    return TN_MAX(size, 0);
}

static void stress_int(const struct tn_stress *stress, struct tn_node *node, bool may_be_huge)
{
    static const int64_t far[] = {
        255, 256, 1000, 65536, 1000000, INT32_MAX, (INT64_C(1) << 53) + 1};
    int64_t value = CHANCE(0.4)   ? (int64_t)draw_number(stress, TN_NODE_INT, 0) + (int)BELOW(3) - 1
                    : CHANCE(0.5) ? (int64_t)BELOW(CHANCE(0.5) ? 14 : 130)
                    : !may_be_huge || CHANCE(0.8) ? draw_size(stress)
                    : CHANCE(0.5)                 ? ONE_OF(far)
                                  : (int64_t)(tn_rng_next(&stress->search->rng) >> (2 + BELOW(40)));
    tn_node_become_take(node, tn_node_int(CHANCE(0.15) ? -value : value));
}

static void stress_float(const struct tn_stress *stress, struct tn_node *node)
{
    static const double factors[] = {1, 1, 1, 1, 0.5, 2, 0.999, 1.001};
    static const double scales[] = {1e-12, 1e-8, 1e-4, 1e-2, 100, 1e4, 1e8, 1e12};
    double drawn = round(tn_rng_normal(&stress->search->rng) * 2000) / 1000;
    double value = CHANCE(0.3)   ? draw_number(stress, TN_NODE_FLOAT, 0) * ONE_OF(factors)
                   : CHANCE(0.3) ? (double)BELOW(12) / 2
                   : CHANCE(0.5) ? drawn
                   : CHANCE(0.4) ? (double)BELOW(1000) / 1000
                                 : ONE_OF(scales) * (1 + (double)BELOW(9));
    tn_node_become_take(node, tn_node_float(CHANCE(0.2) && value != 0 ? -value : value));
}

static void stress_string(const struct tn_stress *stress, struct tn_node *node)
{
    static const char *const pieces[] = {" ", "  ", "\t", "\n", "\r\n", "A", "Zb", "é",  "ß",
                                         "İ", "字", "0",  "42", "-",    "_", ".",  ",",  "/",
                                         "'", "\"", "\\", "%",  "(",    ")", "=",  "-1", "1.5"};
    struct tn_node *literal = CHANCE(0.6) ? draw_literal(stress, TN_NODE_STRING) : NULL;
    const char *piece = literal ? literal->text : CHANCE(0.15) ? node->text : ONE_OF(pieces);
    size_t len = strlen(node->text), at = CHANCE(0.6) ? len * BELOW(2) : BELOW(len + 1);
    while ((node->text[at] & 0xc0) == 0x80)
        at--;
    /* One of its characters beside it tells a set of characters from a suffix. */
    const char *one = piece + BELOW(strlen(piece));
    int extra = literal && *one > 0 && CHANCE(0.4);
    bool front = CHANCE(0.5);
    char *text = tn_format("%.*s%.*s%s%.*s%s", (int)at, node->text, extra && front, one, piece,
                           extra && !front, one, node->text + at);
    if (strlen(text) <= MOST_TEXT)
        tn_set_string(&node->text, text);
    free(text);
    tn_node_free(literal);
}

static void stress_leaves(const struct tn_stress *stress, struct tn_node *node)
{
    if (node->kind == TN_NODE_INT)
        tn_node_become_take(node, tn_node_int((int64_t)BELOW(30) - 5));
    else if (node->kind == TN_NODE_FLOAT)
        tn_node_become_take(node, tn_node_float((double)BELOW(200) / 10 - 5));
    else if (node->kind == TN_NODE_STRING && CHANCE(0.5))
        stress_string(stress, node);
    for (size_t i = 0; tn_node_is_sequence(node) && i < node->children.len; i++)
        stress_leaves(stress, node->children.items[i]);
}

static void resize_sequence(const struct tn_stress *stress, struct tn_node *node, int size,
                            bool vary)
{
    size_t had = node->kind == TN_NODE_STRING ? strlen(node->text) : node->children.len;
    if (!had || (node->kind == TN_NODE_SET && size > MOST_WRITTEN_OUT))
        return;
    if (node->kind != TN_NODE_STRING) {
        size_t written = size > MOST_WRITTEN_OUT ? TN_MAX(had, 7) : (size_t)size;
        while (node->children.len > written)
            tn_node_remove(node, node->children.len - 1);
        for (size_t i = had; i < written; i++) {
            tn_node_add_take(node, tn_node_copy(node->children.items[i % had]));
            if (vary)
                stress_leaves(stress, node->children.items[i]);
        }
    }
    if (node->kind == TN_NODE_STRING || size > MOST_WRITTEN_OUT) {
        tn_node_wrap_take(node, tn_format("(" TN_MARK " * %d)[:" TN_MARK "]", size));
        tn_node_add_take(node, tn_node_int(size));
    }
}

static void offset_floats(struct tn_node *node, double offset)
{
    if (node->kind == TN_NODE_FLOAT)
        tn_node_become_take(node, tn_node_float(strtod(node->text, NULL) + offset));
    for (size_t i = 0; tn_node_is_sequence(node) && i < node->children.len; i++)
        offset_floats(node->children.items[i], offset);
}

static void stress_sequence(const struct tn_stress *stress, const struct tn_sites *sites,
                            struct tn_node *node)
{
    static const double offsets[] = {1e3, -1e3, 1e9};
    size_t count = node->children.len, a = BELOW(count), b = BELOW(count), way = BELOW(8);
    struct tn_node **items = node->children.items;
    if (way < 3) { /* those of one length mostly have to stay so */
        int size = way == 0 ? draw_size(stress) : (int)BELOW(9);
        bool vary = CHANCE(0.8), all = CHANCE(0.6);
        struct tn_nodes chosen = {0};
        TN_EACH (const struct tn_site, site, sites)
            if (site->node == node ||
                (all && site->node->kind == node->kind && site->parent &&
                 tn_node_is_call(site->parent) && site->node->children.len == count))
                TN_PUSH(&chosen, site->node);
        for (size_t i = chosen.len; i-- > 0;) /* the inner ones first */
            resize_sequence(stress, chosen.items[i], size, vary);
        TN_VEC_RELEASE(&chosen);
    } else if (way == 3) {
        offset_floats(node, ONE_OF(offsets));
    } else if (way == 4 && a != b) {
        tn_node_become_take(items[a], tn_node_copy(items[b]));
    } else if (way == 5 && count) {
        struct tn_node *first = items[a];
        items[a] = items[b];
        items[b] = first;
    } else {
        stress_leaves(stress, node);
    }
}

/* Axes and integers of one size change together: all of them, or some, to tell them apart. */
static void resize_axes(const struct tn_stress *stress, const struct tn_sites *sites,
                        struct tn_array_value *chosen)
{
    if (!chosen->rank)
        return;
    size_t axis = BELOW((size_t)chosen->rank), way = BELOW(5);
    int from = chosen->shape[axis], to = draw_size(stress), from_end = chosen->rank - (int)axis;
    bool ints = CHANCE(0.5);
    TN_EACH (const struct tn_site, site, sites) {
        struct tn_array_value *array = &site->node->array, old = *array;
        for (int i = 0; site->node->kind == TN_NODE_ARRAY && i < array->rank; i++) {
            bool aligned = array->rank - i == from_end;
            if (array->shape[i] == from && (way == 0 || (way == 1   ? CHANCE(0.5)
                                                         : way == 2 ? i == (int)axis
                                                                    : aligned)))
                array->shape[i] = to;
        }
        if (tn_array_value_count(array) > TN_INPUT_MAX_ELEMENTS)
            *array = old;
        if (ints && to <= 130 && site->node->kind == TN_NODE_INT &&
            strtod(site->node->text, NULL) == from)
            tn_node_become_take(site->node, tn_node_int(to));
    }
}

static void vary_array(const struct tn_stress *stress, struct tn_node *node,
                       const struct tn_array_value *array, size_t choice, bool layout)
{
    const char *dtype = tn_input_dtypes[array->dtype];
    const char *group = layout ? "layouts" : strstr(dtype, "int") ? "integers" : "floats";
    const struct tn_yaml *lists[] = {
        tn_yaml_get(stress->variants, group),
        tn_yaml_get(tn_yaml_get(stress->variants, array->maker->key), group)};
    size_t shared = lists[0] ? lists[0]->len : 0, count = shared + (lists[1] ? lists[1]->len : 0);
    if (!count || (!layout && !strstr(dtype, "int") && !strstr(dtype, "float")))
        return;
    choice %= count;
    const char *text =
        (choice < shared ? lists[0]->items[choice] : lists[1]->items[choice - shared])->text;
    char *typed = tn_replace(text, "$dtype", dtype);
    tn_node_wrap_take(node, tn_replace(typed, "$self", TN_MARK));
    free(typed);
}

/* The array below a few variants of it, or NULL. */
static struct tn_array_value *array_in(struct tn_node *node)
{
    for (int depth = 0; depth < 2 && node->kind == TN_NODE_FORM && node->children.len == 1; depth++)
        node = node->children.items[0];
    return node->kind == TN_NODE_ARRAY ? &node->array : NULL;
}

static bool is_outermost_array(const struct tn_site *site)
{
    return array_in(site->node) &&
           !(site->parent && site->parent->kind == TN_NODE_FORM && site->parent->children.len == 1);
}

static void stress_array(const struct tn_stress *stress, const struct tn_sites *sites,
                         struct tn_node *node)
{
    static const char *const dtypes[] = {"float32",  "float32", "float64", "float64", "float16",
                                         "bfloat16", "int64",   "int32",   "uint8"};
    struct tn_array_value *array = array_in(node);
    size_t way = BELOW(10), choice = BELOW(1 << 16);
    int was = array->dtype, dtype = tn_input_dtype(ONE_OF(dtypes));
    enum tn_fill fill = BELOW(TN_FILL_NOT_FINITE);
    bool all = CHANCE(0.5);
    if (way < 4) {
        resize_axes(stress, sites, array);
        return;
    }
    struct tn_nodes chosen = {0};
    TN_EACH (const struct tn_site, site, sites)
        if (site->node == node ||
            (all && is_outermost_array(site) && array_in(site->node)->dtype == was))
            TN_PUSH(&chosen, site->node);
    TN_EACH (struct tn_node *, each, &chosen) {
        if (way == 4)
            array_in(*each)->dtype = dtype;
        else if (way == 5)
            array_in(*each)->fill = fill;
        else
            vary_array(stress, *each, array_in(*each), choice, way == 6);
    }
    TN_VEC_RELEASE(&chosen);
}

static double weight_of(const struct tn_site *site)
{
    enum tn_node_kind kind = site->node->kind;
    if (array_in(site->node))
        return is_outermost_array(site) ? 6 : 0;
    if (tn_node_is_sequence(site->node))
        return 2;
    if (kind != TN_NODE_INT && kind != TN_NODE_FLOAT && kind != TN_NODE_STRING)
        return 0;
    return site->parent && tn_node_is_call(site->parent) ? 2 : 0.5;
}

void tn_stress_case(const struct tn_stress *stress, struct tn_case *test)
{
    struct tn_sites sites = {0};
    struct tn_node *node = NULL;
    double total = 0;
    tn_sites_collect(test, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        total += weight_of(site);
        node = weight_of(site) > 0 && CHANCE(weight_of(site) / total) ? site->node : node;
    }
    if (node && array_in(node))
        stress_array(stress, &sites, node);
    else if (node && tn_node_is_sequence(node))
        stress_sequence(stress, &sites, node);
    else if (node && node->kind == TN_NODE_INT)
        stress_int(stress, node, !stress->avoids_huge && node->slot);
    else if (node && node->kind == TN_NODE_FLOAT)
        stress_float(stress, node);
    else if (node && CHANCE(0.1))
        resize_sequence(stress, node, draw_size(stress), false);
    else if (node)
        stress_string(stress, node);
    TN_VEC_RELEASE(&sites);
}
