/* The ways to make a case smaller: fewer statements, then fewer options and items, then simpler
 * sizes, arrays, strings and numbers. */
#include "cases/shrink/shrink.h"

#include "cases/model/slots.h"
#include "cases/shrink/steps.h"

#include <limits.h>
#include <math.h>

enum {
    WAYS = 12,         /* for each node; what a way means depends on the node's kind */
    AUTHORS_TEXTS = 4, /* further ways, for a text */
    PIECES = 16,       /* likewise */
    TIDY_SIZE = 4,
    TIDY_INT = 10,
    TIDY_ITEMS = 2,
    TIDY_TEXT = 12,
};

static bool is_optional(const struct tn_node *argument, bool last)
{
    const struct tn_slot *slot = argument->slot;
    const struct tn_parameter *parameter = slot ? slot->parameter : NULL;
    if (slot && slot->required)
        return false;
    if (!parameter)
        return argument->keyword != NULL;
    return parameter->kind == TN_PARAMETER_REST || parameter->kind == TN_PARAMETER_OPTIONS ||
           (parameter->fallback && (argument->keyword || last));
}

static bool remove_child(const struct tn_step *step)
{
    struct tn_node *parent = step->site.parent;
    size_t count = parent->children.len;
    size_t index = 0;
    while (parent->children.items[index] != step->site.node)
        index++;
    if (parent->kind == TN_NODE_DICT && index % 2 == 0)
        tn_node_remove(parent, index);
    else if (tn_node_is_call(parent)
                 ? index == 0 || !is_optional(step->site.node, index + 1 == count)
                 : !tn_node_is_sequence(parent) || (!step->minimal && count <= TIDY_ITEMS))
        return false;
    tn_node_remove(parent, index);
    return true;
}

/* Sizes that are equal mostly have to stay so: all axes and integers of that size change. */
static bool resize_everywhere(const struct tn_sites *all, int from, int to)
{
    TN_EACH (struct tn_site, site, all) {
        struct tn_node *node = site->node;
        int64_t value;
        for (int axis = 0; node->kind == TN_NODE_ARRAY && axis < node->array.rank; axis++)
            if (node->array.shape[axis] == from)
                node->array.shape[axis] = to;
        if (node->kind == TN_NODE_INT && tn_parse_int(node->text, &value) && value == from)
            tn_node_become_take(node, tn_node_int(to));
    }
    return true;
}

/* Ways 0 to 5 are about the longest axis: to the least size, to half and to one less; first along
 * with all of that size, then alone. */
static bool shorten_axis(const struct tn_step *step, size_t way)
{
    struct tn_array_value *array = &step->site.node->array;
    int least = step->minimal ? 1 : TIDY_SIZE;
    int *longest = array->shape;
    for (int axis = 1; axis < array->rank; axis++)
        longest = array->shape[axis] > *longest ? &array->shape[axis] : longest;
    int size = way % 3 == 0 ? least : way % 3 == 1 ? *longest / 2 : *longest - 1;
    if (!array->rank || way >= 6 || size < least || size >= *longest)
        return false;
    if (way < 3)
        return resize_everywhere(step->all, *longest, size);
    *longest = size;
    return true;
}

static bool simplify_array(const struct tn_step *step)
{
    struct tn_array_value *array = &step->site.node->array;
    struct tn_array_value old = *array;
    if (step->way == 1 && array->rank > 1)
        tn_array_value_set_rank(array, array->rank - 1, 0);
    if (step->way == 2 && array->fill != TN_FILL_SIGNED && array->fill != TN_FILL_UNIT)
        array->fill = TN_FILL_SIGNED;
    if (step->way == 3 && array->dtype > 1)
        array->dtype = TN_DTYPE_OF_FLOATS;
    if (step->way > 3)
        return shorten_axis(step, step->way - 4);
    return old.rank != array->rank || old.fill != array->fill || old.dtype != array->dtype;
}

static size_t character_start(const char *text, size_t at)
{
    while (at > 0 && (text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

/* A usual word; each half; all but the last character; all but the first. */
static bool simplify_string(const struct tn_step *step)
{
    const char *old = step->site.node->text;
    size_t len = strlen(old);
    if (!step->minimal && step->way == 4)
        return tn_step_make_readable(step);
    if (len <= (step->minimal ? 0 : TIDY_TEXT) || step->way > (step->minimal ? 5 : 3))
        return false;
    size_t half = character_start(old, len / 2);
    size_t second = 1;
    while ((old[second] & 0xc0) == 0x80)
        second++;
    char *text = step->way == 1   ? tn_strdup("abc")
                 : step->way == 2 ? tn_strndup(old, half)
                 : step->way == 3 ? tn_strdup(old + half)
                 : step->way == 4 ? tn_strndup(old, character_start(old, len - 1))
                                  : tn_strdup(old + second);
    bool shorter = strlen(text) < len;
    if (shorter)
        tn_set_string(&step->site.node->text, text);
    free(text);
    return shorter;
}

/* 0; 1; the other sign; then ever smaller steps towards 0, which close in on a threshold. */
static int64_t smaller_int(int64_t value, size_t way)
{
    if (way <= 2)
        return (int64_t)way - 1;
    if (way == 3)
        return value < 0 ? -value : value;
    return way == WAYS - 1 ? value - (value > 0) + (value < 0) : value - value / (1 << (way - 3));
}

static bool simplify_int(const struct tn_step *step)
{
    int64_t value;
    if (!tn_parse_int(step->site.node->text, &value) || value == INT64_MIN)
        value = INT64_MAX;
    if (!step->minimal && (step->way > 2 || value <= TIDY_INT))
        return false;
    if (!step->minimal && step->way == 2)
        return value < INT_MAX && resize_everywhere(step->all, (int)value, TIDY_SIZE);
    int64_t smaller = step->minimal ? smaller_int(value, step->way) : TIDY_SIZE;
    if (llabs(smaller) >= llabs(value) && !(value < 0 && smaller == -value))
        return false;
    tn_node_become_take(step->site.node, tn_node_int(smaller));
    return true;
}

/* Simpler is shorter to write, and of those as short, nearer to 0. */
static bool simplify_float(const struct tn_step *step)
{
    struct tn_node *node = step->site.node;
    double value = strtod(node->text, NULL);
    const double simpler[] = {
        0, 1, -1, 0.5, trunc(value), round(value * 10) / 10, trunc(value / 2)};
    if (!step->minimal || step->way > TN_COUNT(simpler) || !isfinite(simpler[step->way - 1]))
        return false;
    struct tn_node *other = tn_node_float(simpler[step->way - 1] + 0.0); /* never -0.0 */
    size_t len = strlen(other->text);
    if (len < strlen(node->text) ||
        (len == strlen(node->text) && fabs(simpler[step->way - 1]) < fabs(value))) {
        tn_node_become_take(node, other);
        return true;
    }
    tn_node_free(other);
    return false;
}

/* A wrapper that makes no difference, such as a conversion. */
static bool unwrap(const struct tn_step *step)
{
    struct tn_node *node = step->site.node;
    size_t inner = node->kind == TN_NODE_CALL;
    bool form = step->minimal && node->kind == TN_NODE_FORM;
    if (step->way > 1 || !(form || tn_node_is_call(node)) || inner >= node->children.len)
        return false;
    const struct tn_node *wrapped = node->children.items[inner];
    if (node->callee ? wrapped->callee != node->callee : !step->site.parent)
        return false;
    if (!form && (wrapped->kind < TN_NODE_NAME || tn_node_is_sequence(wrapped)))
        return false;
    tn_node_become_take(node, tn_node_copy(wrapped));
    return true;
}

static bool simplify(const struct tn_step *step)
{
    if (step->way == 0)
        return step->site.parent && remove_child(step);
    if (step->way == 1 && !step->minimal && tn_step_make_ordinary(step))
        return true;
    if (step->way >= WAYS + AUTHORS_TEXTS)
        return tn_step_ungarble(step, step->way - WAYS - AUTHORS_TEXTS);
    if (step->way >= WAYS)
        return tn_step_take_authors_text(step, step->way - WAYS);
    switch (step->site.node->kind) {
    case TN_NODE_ARRAY:
        return simplify_array(step);
    case TN_NODE_STRING:
        return simplify_string(step);
    case TN_NODE_INT:
        return simplify_int(step);
    case TN_NODE_FLOAT:
        return simplify_float(step);
    default:
        return unwrap(step);
    }
}

/* Removes a statement that makes one object of another like it, and goes on with that one. */
static bool bypass(struct tn_case *test, size_t index)
{
    const struct tn_statement *statement = &test->statements.items[index];
    for (size_t i = index; statement->kind == TN_STATEMENT_ASSIGN && statement->type && i-- > 0;) {
        const struct tn_statement *source = &test->statements.items[i];
        if (source->kind != TN_STATEMENT_ASSIGN || source->type != statement->type ||
            !tn_node_uses(statement->value, source->binds.items[0]))
            continue;
        char *from = tn_strdup(statement->binds.items[0]), *to = tn_strdup(source->binds.items[0]);
        tn_case_remove(test, index);
        if (!tn_equal(from, to))
            tn_case_rename(test, from, to);
        free(from);
        free(to);
        return true;
    }
    return false;
}

/* A value that nothing uses may be there for what making it reaches. */
static bool has_idle_statement(const struct tn_case *test)
{
    struct tn_case *pruned = tn_case_copy(test);
    tn_case_prune(pruned);
    bool shorter = pruned->statements.len < test->statements.len;
    tn_case_free(pruned);
    return shorter;
}

/* An example keeps what its author does to set it up, and loses what they only show or make. */
static bool may_go(const struct tn_case *test, size_t index, enum tn_shrink_depth depth)
{
    const struct tn_statement *statement = &test->statements.items[index];
    if (depth != TN_SHRINK_EXAMPLE)
        return depth != TN_SHRINK_TELLING;
    return index + 1 < test->statements.len &&
           (statement->example ||
            (statement->kind == TN_STATEMENT_ASSIGN && statement->value->kind != TN_NODE_METHOD &&
             !tn_starts_with(statement->binds.items[0], "result")));
}

struct tn_case *tn_case_smaller(const struct tn_case *test, enum tn_shrink_depth depth,
                                size_t *step)
{
    size_t count = test->statements.len;
    struct tn_case *smaller = tn_case_copy(test);
    struct tn_sites sites = {0};
    bool found = false;
    tn_sites_collect(smaller, &sites);
    size_t shared = depth == TN_SHRINK_MINIMAL ? 0 : tn_case_shared(test);
    size_t ways = depth == TN_SHRINK_EXAMPLE
                      ? 0
                      : WAYS + (depth == TN_SHRINK_TIDY ? AUTHORS_TEXTS + PIECES : 0);
    size_t steps = count + ways * sites.len;
    for (; !found && *step < steps; ++*step) {
        if (*step < count) {
            size_t index = count - 1 - *step;
            found = count > 1 && index >= shared && may_go(smaller, index, depth) &&
                    (tn_case_remove_unused(smaller, index) ||
                     (depth != TN_SHRINK_EXAMPLE && bypass(smaller, index)));
            continue;
        }
        size_t at = *step - count;
        struct tn_step change = {sites.items[at % sites.len], &sites, at / sites.len,
                                 depth == TN_SHRINK_MINIMAL, smaller};
        if (change.site.statement < shared)
            continue;
        found = depth == TN_SHRINK_TELLING ? tn_step_make_telling(&change) : simplify(&change);
    }
    TN_VEC_RELEASE(&sites);
    if (found && shared &&
        !tn_case_used_after(smaller, shared - 1, smaller->statements.items[0].binds.items[0]))
        smaller->shared = 0;
    if (found && !has_idle_statement(test))
        tn_case_prune(smaller);
    if (!found)
        tn_case_free(smaller);
    return found ? smaller : NULL;
}
