/* The ways to make an input tell more. Zeros, ones, repeats, sorted or short lists and square
 * arrays give the right result under many a wrong algorithm. Each way puts a value that is none of
 * these in the place of one that is, so no chain of them is endless. */
#include "cases/shrink/steps.h"

#include "cases/model/grade.h"
#include "cases/model/oddity.h"
#include "cases/model/slots.h"
#include "target/words.h"

#include <ctype.h>
#include <math.h>

enum { TELLING_NUMBERS = 5, TELLING_ITEMS = 3, TELLING_TEXT = 3 };

#define READABLE "example"
#define SIGN_WORDS "sep separator delimiter char fill prefix suffix pad token quote op operator"

static const double integers[] = {4, 2, 7, 3, 9, 5, 8, 6, 11};
static const double floats[] = {2.5, 0.75, 4.0, 1.5, 3.25, 0.4, 6.5, 1.2, 5.0};

static double number_of(const struct tn_node *node)
{
    return strtod(node->text, NULL);
}

static struct tn_node *number_like(enum tn_node_kind kind, double value)
{
    return kind == TN_NODE_INT ? tn_node_int((int64_t)value) : tn_node_float(value);
}

static bool is_used(const struct tn_sites *all, double value)
{
    TN_EACH (const struct tn_site, site, all)
        if (tn_node_is_number(site->node) && number_of(site->node) == value)
            return true;
    return false;
}

static const struct tn_parameter *parameter_of(const struct tn_site *site)
{
    for (size_t i = 1; site->parent && site->parent->callee && i < site->parent->children.len; i++)
        if (site->parent->children.items[i] == site->node)
            return tn_call_parameter(site->parent, i);
    return NULL;
}

/* Whether its parameter's name has one of these endings. */
static bool is_named(const struct tn_site *site, const char *endings)
{
    const char *name = site->node->slot ? site->node->slot->name : "";
    return *name && tn_find_word(endings, strrchr(name, '_') ? strrchr(name, '_') + 1 : name);
}

static bool repeats_an_earlier(const struct tn_node *parent, const struct tn_node *node)
{
    char *text = tn_node_text(node);
    bool repeats = false;
    for (size_t i = 0; !repeats && parent->children.items[i] != node; i++) {
        char *earlier = tn_node_text(parent->children.items[i]);
        repeats = tn_equal(text, earlier);
        free(earlier);
    }
    free(text);
    return repeats;
}

/* An option at 0 or 1 was chosen for a reason; a negative or an extreme one seldom was. */
static bool vary_number(const struct tn_step *step)
{
    struct tn_node *node = step->site.node;
    const struct tn_parameter *parameter = parameter_of(&step->site);
    double value = number_of(node);
    if (!parameter || step->way > 2 || is_named(&step->site, "axis dim index idx i seed"))
        return false;
    bool odd = value < 0 || value > 1e4 || (value < 1e-3 && value > 0 && !parameter->fallback);
    bool plain = value == 0 || value == 1 || repeats_an_earlier(step->site.parent, node);
    if (!odd && (!plain || parameter->fallback))
        return false;
    size_t skipped = 0;
    for (size_t i = 0; i < TN_COUNT(integers); i++) {
        double other = node->kind == TN_NODE_INT ? integers[i] : floats[i];
        if (!is_used(step->all, other) && skipped++ == step->way) {
            tn_node_become_take(node, number_like(node->kind, other));
            return true;
        }
    }
    return false;
}

/* Arithmetic takes True for 1, but nobody passes it so. */
static bool vary_bool(const struct tn_step *step)
{
    const struct tn_parameter *parameter = parameter_of(&step->site);
    if (step->way || !parameter || parameter->fallback ||
        !is_named(&step->site, "value x y n a b p number amount count size data begin end start "
                               "stop point index offset"))
        return false;
    tn_node_become_take(step->site.node, tn_node_int(1));
    return true;
}

/* A required text of which the code expects nothing in particular. */
static bool is_free_text(const struct tn_site *site)
{
    const struct tn_parameter *parameter = parameter_of(site);
    return parameter && !parameter->fallback && !parameter->usage.constants.len &&
           !is_named(site, SIGN_WORDS);
}

bool tn_step_make_readable(const struct tn_step *step)
{
    const char *text = step->site.node->text;
    struct tn_span word;
    int open = 0;
    for (const char *at = text; *at; at++)
        open += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    bool is_junk = open || (tn_is_identifier(text) && (!text[1] || *text == '_')) ||
                   !tn_next_word(&text, &word);
    if (!is_junk || !is_free_text(&step->site))
        return false;
    tn_set_string(&step->site.node->text, READABLE);
    return true;
}

/* Numbers that compare as its characters do. */
static bool text_to_numbers(struct tn_node *node)
{
    struct tn_node *list = tn_node_new(TN_NODE_LIST, NULL);
    for (const char *at = node->text; *at; at++) {
        int64_t rank = 1;
        for (const char *other = node->text; *other; other++)
            rank += *other < *at && strchr(node->text, *other) == other;
        tn_node_add_take(list, tn_node_int(rank));
    }
    tn_node_become_take(node, list);
    return true;
}

/* A sign or two from the code's own literals get words around them: "@" becomes "Pear@fig". */
static bool add_words(const struct tn_step *step)
{
    static const char *const sides[][2] = {{"Pear", "fig"}, {"Pear", ""}, {"", "Fig"}};
    const struct tn_parameter *parameter = parameter_of(&step->site);
    char *text = step->site.node->text;
    bool signs = *text && strlen(text) <= TELLING_TEXT;
    for (const char *at = text; *at; at++)
        signs &= ispunct((unsigned char)*at) != 0;
    if (!signs || step->way >= TN_COUNT(sides) || !parameter || parameter->fallback ||
        is_named(&step->site, SIGN_WORDS))
        return false;
    step->site.node->text = tn_format("%s%s%s", sides[step->way][0], text, sides[step->way][1]);
    free(text);
    return true;
}

/* Of a function's first argument, which is mostly what it works on. */
static bool vary_text(const struct tn_step *step)
{
    static const char *const texts[] = {"Hello, wide world", "hello"};
    const char *text = step->site.node->text;
    if (tn_slot_is_for_numbers(step->site.node->slot))
        return step->way == 0 && text_to_numbers(step->site.node);
    if (add_words(step))
        return true;
    if (!is_free_text(&step->site) || step->way >= TN_COUNT(texts) ||
        step->site.parent->callee->kind == TN_CALLABLE_CLASS ||
        step->site.parent->children.items[1] != step->site.node ||
        is_named(&step->site, "name key id label path file filename") ||
        !(tn_equal(text, READABLE) || (strlen(text) < TELLING_TEXT && tn_is_identifier(text))))
        return false;
    tn_set_string(&step->site.node->text, texts[step->way]);
    return true;
}

static bool is_promised_sorted(const struct tn_site *site)
{
    const struct tn_slot *slot = site->node->slot;
    const char *doc = slot && slot->callable ? slot->callable->doc : NULL;
    return is_named(site, "edges bins knots times breaks grid xs xp") ||
           (slot && strstr(slot->name, "sorted")) ||
           (doc && tn_has_any_word(doc, "ascending increasing monotonic monotonically")) ||
           (slot && slot->parameter && slot->parameter->doc &&
            strstr(slot->parameter->doc, "sorted"));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Longer and in no order; as long and in no order; as long and rising; as long and below 1. */
static bool vary_numbers(const struct tn_step *step, enum tn_node_kind kind)
{
    struct tn_node *list = step->site.node;
    size_t len = list->children.len;
    bool sorted = is_promised_sorted(&step->site), repeats = false, rises = true;
    for (size_t i = 0; i < len; i++) {
        const struct tn_node *item = list->children.items[i];
        repeats |= repeats_an_earlier(list, item) || number_of(item) == 0;
        rises &= i == 0 || number_of(list->children.items[i - 1]) < number_of(item);
    }
    /* A pair among others is mostly an interval, which has to rise. */
    if (step->site.parent && tn_node_is_sequence(step->site.parent)) {
        repeats |= (len == 2 && !rises) || repeats_an_earlier(step->site.parent, list);
        sorted |= len == 2;
    }
    bool grows = !(step->site.parent && tn_node_is_sequence(step->site.parent)) &&
                 list->kind == TN_NODE_LIST && len + 1 < TELLING_NUMBERS;
    if (len > TN_COUNT(floats) || (step->way == 3 && !len) ||
        !(step->way == 0 ? grows : repeats || (step->way == 1 && rises && len > 2 && !sorted)))
        return false;
    size_t count = step->way == 0 ? TELLING_NUMBERS : len;
    double values[TN_COUNT(floats)];
    size_t start = 0; /* so that two lists of a case differ */
    while (step->all->items[start].node != list)
        start++;
    for (size_t i = 0; i < count; i++) {
        size_t at = (start + i) % TN_COUNT(floats);
        values[i] = step->way == 3        ? integers[at] / 20
                    : kind == TN_NODE_INT ? integers[at]
                                          : floats[at];
    }
    size_t below = 0;
    for (size_t i = 0; i < count; i++)
        below += values[i] < values[count / 2];
    if (count > 2 && below == count / 2) { /* the middle one would be in its sorted place */
        double first = values[0];
        values[0] = values[count / 2];
        values[count / 2] = first;
    }
    if (sorted || step->way == 2)
        qsort(values, count, sizeof *values, by_value);
    bool same = count == len;
    for (size_t i = 0; same && i < count; i++)
        same = values[i] == number_of(list->children.items[i]);
    if (same)
        return false;
    while (list->children.len)
        tn_node_remove(list, 0);
    for (size_t i = 0; i < count; i++)
        tn_node_add_take(list, number_like(step->way == 3 ? TN_NODE_FLOAT : kind, values[i]));
    return true;
}

/* Numbers move together, so that a pair in order stays so. False for what is no literal. */
static bool shift(struct tn_node *node, size_t place)
{
    static const int offsets[TELLING_ITEMS] = {0, 6, 1};
    if (tn_node_is_number(node))
        tn_node_become_take(node, number_like(node->kind, number_of(node) + offsets[place]));
    else if (node->kind == TN_NODE_STRING)
        tn_set_string(&node->text, tn_plain_word(place));
    else if (!tn_node_is_sequence(node) || !node->children.len)
        return false;
    TN_EACH (struct tn_node *, child, &node->children)
        if (!shift(*child, place))
            return false;
    return true;
}

static bool add_item(struct tn_node *list)
{
    size_t len = list->children.len;
    struct tn_node *item =
        len ? tn_node_copy(list->children.items[0]) : tn_node_new(TN_NODE_STRING, "");
    if (len < TELLING_ITEMS && shift(item, len))
        return tn_node_add_take(list, item);
    tn_node_free(item);
    return false;
}

static bool vary_sequence(const struct tn_step *step)
{
    struct tn_node *list = step->site.node;
    const struct tn_node *parent = step->site.parent;
    size_t numbers = 0;
    bool whole = true;
    TN_EACH (struct tn_node *, item, &list->children) {
        numbers += tn_node_is_number(*item);
        whole &= (*item)->kind == TN_NODE_INT;
    }
    if ((parent && !parent->callee && parent->kind != TN_NODE_LIST) ||
        is_named(&step->site, "shape size sizes dims axes axis dim "
                              "stride padding dilation indices"))
        return false;
    if (step->way > 3)
        return step->way == 4 && list->kind == TN_NODE_LIST && !numbers && add_item(list);
    return numbers == list->children.len && vary_numbers(step, whole ? TN_NODE_INT : TN_NODE_FLOAT);
}

static bool has_size(const struct tn_array_value *array, int size, int but)
{
    for (int axis = 0; axis < array->rank; axis++)
        if (axis != but && array->shape[axis] == size)
            return true;
    return false;
}

/* The library's usual floats; then an axis gets a size of its own, the last one first. */
static bool vary_array(const struct tn_step *step)
{
    struct tn_array_value *array = &step->site.node->array;
    if (step->way == 0) {
        int usual = tn_starts_with(tn_yaml_str(array->maker, "implied", ""), "float64");
        bool changes = array->maker && array->dtype == !usual;
        array->dtype = changes ? usual : array->dtype;
        return changes;
    }
    int axis = array->rank - (int)step->way;
    int size = array->rank == 1 ? TELLING_ITEMS : 2;
    if (axis < 0 || (array->shape[axis] >= size && !has_size(array, array->shape[axis], axis)))
        return false;
    while (has_size(array, size, axis))
        size++;
    array->shape[axis] = size;
    return true;
}

bool tn_step_make_telling(const struct tn_step *step)
{
    const struct tn_node *node = step->site.node;
    if (tn_node_is_number(node))
        return vary_number(step);
    if (node->kind == TN_NODE_BOOL)
        return vary_bool(step);
    if (node->kind == TN_NODE_STRING)
        return vary_text(step);
    if (node->kind == TN_NODE_ARRAY)
        return vary_array(step);
    return (node->kind == TN_NODE_LIST || node->kind == TN_NODE_TUPLE) && vary_sequence(step);
}
