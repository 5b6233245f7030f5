/* Numbers, strings and arrays. */
#include "cases/generate/build.h"

#include "cases/generate/stock.h"

#include <math.h>

enum { MAX_LISTED_NUMBERS = 256 };

/* The limits to keep to, or NULL. Mined ones are broken now and then, to reach the guards. */
static const struct tn_clause *limits_of(struct tn_builder *builder)
{
    const struct tn_slot *slot = builder->slot;
    return slot && (slot->required || TN_CHANCE(builder->search, 0.9)) ? &slot->limits : NULL;
}

static double within(struct tn_search *search, struct tn_interval interval, double value,
                     bool whole)
{
    bool above = interval.low_open ? value > interval.low : value >= interval.low;
    bool below = interval.high_open ? value < interval.high : value <= interval.high;
    if (!interval.given || (above && below))
        return value;
    double low = isfinite(interval.low) ? interval.low : interval.high - 4;
    double high = isfinite(interval.high) ? interval.high : low + 4;
    size_t step = interval.low_open + TN_BELOW(search, 5 - interval.low_open - interval.high_open);
    value = low + (high - low) * (double)step / 4;
    return whole ? fmax(-1e15, fmin(1e15, fmax(ceil(low), floor(value)))) : value;
}

struct tn_node *tn_build_literal(struct tn_builder *builder, enum tn_node_kind kind)
{
    struct tn_search *search = builder->search;
    const struct tn_callable *near = builder->near;
    for (int attempt = 0; attempt < 6; attempt++) {
        const struct tn_callable *from = near;
        while (from && from->callees.len && TN_CHANCE(search, 0.3))
            from = tn_facts_find(search->facts, TN_PICK(search, &from->callees));
        const struct tn_strvec *pool = from && attempt < 4 && TN_CHANCE(search, 0.85)
                                           ? &from->literals
                                           : &search->source->literals;
        if (!pool->len)
            continue;
        const char *source = TN_PICK(search, pool);
        bool quoted = strchr("'\"", source[0]) != NULL;
        if (quoted != (kind == TN_NODE_STRING))
            continue;
        struct tn_node *node = tn_build_constant(builder, source);
        if (node->kind == kind)
            return node;
        tn_node_free(node);
    }
    return NULL;
}

static struct tn_node *make_int(struct tn_builder *builder)
{
    static const int usual[] = {1, 1, 1, 2, 2, 0, 0, 3, 3, -1, 4, 5, 10, -2, 7, 100};
    struct tn_search *search = builder->search;
    const struct tn_clause *limits = limits_of(builder);
    struct tn_node *found = TN_CHANCE(search, 0.15) ? tn_build_literal(builder, TN_NODE_INT) : NULL;
    double value = found                     ? strtod(found->text, NULL)
                   : TN_CHANCE(search, 0.25) ? builder->test->size
                                             : TN_ONE_OF(search, usual);
    tn_node_free(found);
    return tn_node_int((int64_t)(limits ? within(search, limits->range, value, true) : value));
}

static struct tn_node *make_float(struct tn_builder *builder)
{
    static const double usual[] = {0.5, 0.5, 1.5, 2.0, 0.25, 1.0, 0.0, -1.5, 0.1, 2.5, 10.0, -0.5};
    struct tn_search *search = builder->search;
    const struct tn_clause *limits = limits_of(builder);
    struct tn_node *found =
        TN_CHANCE(search, 0.1) ? tn_build_literal(builder, TN_NODE_FLOAT) : NULL;
    double value = found ? strtod(found->text, NULL) : TN_ONE_OF(search, usual);
    tn_node_free(found);
    return tn_node_float(limits ? within(search, limits->range, value, false) : value);
}

static struct tn_node *make_word(struct tn_builder *builder)
{
    static const char *const usual[] = {"a", "abc", "hello", "b",          "name",
                                        "x", "1",   "",      "Hello World"};
    struct tn_search *search = builder->search;
    struct tn_node *found =
        TN_CHANCE(search, 0.5) ? tn_build_literal(builder, TN_NODE_STRING) : NULL;
    if (found)
        return found;
    bool heard = search->stock->heard.len && TN_CHANCE(search, 0.25);
    return tn_node_new(TN_NODE_STRING,
                       heard ? TN_PICK(search, &search->stock->heard) : TN_ONE_OF(search, usual));
}

/* Several words, for code that takes text apart. */
static struct tn_node *make_text(struct tn_builder *builder)
{
    static const char *const joints[] = {"",        "",   " ", " ", "\n",  "\n    ",
                                         ":\n    ", ": ", ".", ",", "\n\n"};
    struct tn_buf text = {0};
    for (size_t count = 2 + TN_BELOW(builder->search, 4); count > 0; count--) {
        struct tn_node *word = make_word(builder);
        tn_buf_puts(&text, word->text);
        tn_buf_puts(&text, count > 1 ? TN_ONE_OF(builder->search, joints) : "");
        tn_node_free(word);
    }
    struct tn_node *node = tn_node_new(TN_NODE_STRING, text.data);
    tn_buf_release(&text);
    return node;
}

static struct tn_node *make_str(struct tn_builder *builder)
{
    const struct tn_clause *limits = limits_of(builder);
    struct tn_node *node =
        TN_CHANCE(builder->search, 0.15) ? make_text(builder) : make_word(builder);
    size_t len = strlen(node->text);
    size_t wanted =
        limits ? (size_t)within(builder->search, limits->length, (double)len, true) : len;
    if (wanted != len && wanted <= 4096) {
        node->text = tn_resize(node->text, wanted + 1, 1);
        for (size_t i = 0; i < wanted; i++)
            node->text[i] = (char)('a' + i % 26);
        node->text[wanted] = '\0';
    }
    return node;
}

static struct tn_node *make_key(struct tn_builder *builder)
{
    const struct tn_parameter_usage *usage = builder->slot ? builder->slot->usage : NULL;
    struct tn_search *search = builder->search;
    if (usage && usage->keys.len && TN_CHANCE(search, 0.8))
        return tn_build_constant(builder, TN_PICK(search, &usage->keys));
    if (search->stock->heard.len && TN_CHANCE(search, 0.5))
        return tn_node_new(TN_NODE_STRING, TN_PICK(search, &search->stock->heard));
    return make_word(builder);
}

static struct tn_node *make_bool(struct tn_builder *builder)
{
    const struct tn_parameter *parameter = builder->slot ? builder->slot->parameter : NULL;
    bool truth = TN_CHANCE(builder->search, 0.5);
    if (parameter && parameter->fallback && !tn_equal(parameter->fallback, "None"))
        truth = !tn_equal(parameter->fallback, "True");
    return tn_node_new(TN_NODE_BOOL, truth ? "True" : "False");
}

static struct tn_node *make_size(struct tn_builder *builder)
{
    bool shared = TN_CHANCE(builder->search, 0.9);
    return tn_node_int(shared ? builder->test->size : 1 + (int)TN_BELOW(builder->search, 4));
}

/* A length that the code nearby mentions, such as that of a block or a record. */
static struct tn_node *make_count(struct tn_builder *builder)
{
    enum { ATTEMPTS = 6, LEAST = 3, MOST = 64 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct tn_node *found = tn_build_literal(builder, TN_NODE_INT);
        int64_t count;
        if (found && tn_parse_int(found->text, &count) && count >= LEAST && count <= MOST)
            return found;
        tn_node_free(found);
    }
    return make_size(builder);
}

static struct tn_node *make_shape(struct tn_builder *builder)
{
    struct tn_search *search = builder->search;
    struct tn_node *shape =
        tn_node_new(TN_CHANCE(search, 0.6) ? TN_NODE_LIST : TN_NODE_TUPLE, NULL);
    for (size_t rank = TN_CHANCE(search, 0.6) ? (size_t)builder->test->rank : TN_BELOW(search, 4);
         rank > 0; rank--)
        tn_node_add_take(shape, make_size(builder));
    return shape;
}

/* One small number for each axis, as strides and windows are. */
static struct tn_node *make_steps(struct tn_builder *builder)
{
    struct tn_search *search = builder->search;
    struct tn_node *steps = tn_node_new(TN_NODE_LIST, NULL);
    for (size_t rank = TN_CHANCE(search, 0.5) ? (size_t)builder->test->rank
                                              : 1 + TN_BELOW(search, 5);
         rank > 0; rank--)
        tn_node_add_take(steps, tn_node_int(1));
    return steps;
}

static const struct {
    const char *name;
    struct tn_node *(*make)(struct tn_builder *);
} makers[] = {
    {"int", make_int},     {"float", make_float}, {"str", make_str},     {"text", make_text},
    {"key", make_key},     {"bool", make_bool},   {"shape", make_shape}, {"size", make_size},
    {"steps", make_steps}, {"count", make_count},
};

struct tn_node *tn_build_scalar(struct tn_builder *builder, const char *kind)
{
    for (size_t i = 0; i < TN_COUNT(makers); i++)
        if (tn_equal(makers[i].name, kind))
            return makers[i].make(builder);
    return NULL;
}

bool tn_is_built_in_kind(const char *kind)
{
    for (size_t i = 0; i < TN_COUNT(makers); i++)
        if (tn_equal(makers[i].name, kind))
            return true;
    return tn_has_any_word(kind, "self any instance array indices mask");
}

static int choose_dtype(struct tn_builder *builder, const struct tn_yaml *maker,
                        const struct tn_clause *limits)
{
    struct tn_search *search = builder->search;
    if (limits && limits->dtypes.len)
        return tn_input_dtype(TN_CHANCE(search, 0.7) ? limits->dtypes.items[0]
                                                     : TN_PICK(search, &limits->dtypes));
    if (TN_CHANCE(search, 0.85))
        return tn_starts_with(tn_yaml_str(maker, "implied", ""), "float64")
                   ? tn_input_dtype("float64")
                   : TN_DTYPE_OF_FLOATS;
    return TN_CHANCE(search, 0.6) ? TN_DTYPE_OF_INTEGERS + (int)TN_BELOW(search, 2)
                                  : (int)TN_BELOW(search, TN_INPUT_DTYPES);
}

/* Every named axis gets the case's size, so that arguments agree. */
static void set_shape(struct tn_builder *builder, struct tn_array_value *array, const char *shape)
{
    struct tn_strvec axes = {0};
    tn_shape_axes(shape, &axes);
    int spare = TN_MIN(array->rank, TN_INPUT_MAX_RANK) - (int)axes.len + 1;
    array->rank = 0;
    TN_EACH (char *, axis, &axes) {
        int64_t size;
        if (!tn_parse_int(*axis, &size))
            size = builder->test->size;
        for (int count = tn_axis_is_several(*axis) ? spare : 1; count > 0; count--)
            array->shape[array->rank++] = (int)size;
    }
    tn_strvec_release(&axes);
}

static struct tn_node *make_nested_list(struct tn_builder *builder,
                                        const struct tn_array_value *array, int axis)
{
    if (axis == array->rank)
        return make_float(builder);
    struct tn_node *list = tn_node_new(TN_NODE_LIST, NULL);
    for (int i = 0; i < array->shape[axis]; i++)
        tn_node_add_take(list, make_nested_list(builder, array, axis + 1));
    return list;
}

struct tn_node *tn_build_array(struct tn_builder *builder, const struct tn_yaml *maker)
{
    struct tn_search *search = builder->search;
    const struct tn_clause *limits = limits_of(builder);
    struct tn_array_value value = {maker};
    double rank = TN_CHANCE(search, 0.7) ? builder->test->rank : (int)TN_BELOW(search, 4);
    rank = limits ? within(search, limits->rank, rank, true) : rank;
    tn_array_value_set_rank(&value, (int)rank, builder->test->size);
    if (limits && limits->length.given && value.rank)
        value.shape[0] = (int)within(search, limits->length, value.shape[0], true);
    if (limits && limits->shapes.len)
        set_shape(builder, &value, TN_PICK(search, &limits->shapes));
    if (!maker)
        return limits && (limits->shapes.len || limits->rank.given) &&
                       tn_array_value_count(&value) <= MAX_LISTED_NUMBERS
                   ? make_nested_list(builder, &value, 0)
                   : make_shape(builder);
    struct tn_node *node = tn_node_new(TN_NODE_ARRAY, NULL);
    struct tn_array_value *array = &node->array;
    *array = value;
    array->dtype = choose_dtype(builder, maker, limits);
    bool whole = strstr(tn_input_dtypes[array->dtype], "int") != NULL;
    array->fill = TN_CHANCE(search, 0.65) ? (whole ? TN_FILL_UNIT : TN_FILL_SIGNED)
                                          : TN_BELOW(search, TN_FILL_NOT_FINITE);
    if (limits && limits->range.given)
        array->fill = TN_FILL_UNIT;
    array->salt = (unsigned)TN_BELOW(search, 4);
    return node;
}
