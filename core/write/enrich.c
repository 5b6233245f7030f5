#include "write/enrich.h"

#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/generate/stock.h"
#include "cases/model/oddity.h"
#include "cases/model/sort.h"

#define FILLING_WORDS "__setitem__ add append insert push put set extend update register feed"
#define SHAPE_WORDS "shape size sizes dims axes axis dim stride padding dilation indices"

static bool is_digits(const struct tn_node *node)
{
    return node->kind == TN_NODE_STRING && *node->text &&
           !node->text[strspn(node->text, "0123456789")];
}

/* Its items are in order, which hides many a mistake. */
static bool is_range(const struct tn_node *node)
{
    return node->kind == TN_NODE_CALL && tn_equal(node->children.items[0]->text, "range");
}

static bool is_data(const struct tn_node *node)
{
    const struct tn_slot *slot = node->slot;
    if (!slot || !slot->parameter || slot->parameter->fallback)
        return false;
    const char *word = strrchr(slot->name, '_') ? strrchr(slot->name, '_') + 1 : slot->name;
    if (node->kind == TN_NODE_ARRAY)
        return tn_array_value_count(&node->array) < TN_RICH_LENGTH;
    return ((node->kind == TN_NODE_LIST || is_range(node)) && !tn_find_word(SHAPE_WORDS, word)) ||
           is_digits(node) || (node->kind == TN_NODE_STRING && tn_slot_is_for_numbers(slot));
}

/* The last statement, or the one that makes what that only consumes. */
static size_t last_call(const struct tn_case *test)
{
    size_t last = test->statements.len - 1;
    return last - (last && !test->statements.items[last].value->callee &&
                   tn_callable_is_lazy(test->statements.items[last - 1].value->callee));
}

const struct tn_statement *tn_case_receiver(const struct tn_case *test)
{
    for (size_t i = test->statements.len; i-- > 0;) {
        const struct tn_node *call = test->statements.items[i].value;
        if (!call->callee)
            continue;
        const struct tn_statement *object =
            call->kind == TN_NODE_METHOD ? tn_case_binding(test, i, call->children.items[0]->text)
                                         : NULL;
        return object && object->kind == TN_STATEMENT_ASSIGN && object->type &&
                       object->type->methods.len
                   ? object
                   : NULL;
    }
    return NULL;
}

/* The same, where the case ends with that call and there is something else to do to the object. */
static const struct tn_statement *object_to_fill(const struct tn_case *test)
{
    const struct tn_statement *object = tn_case_receiver(test);
    return object && object->type->methods.len > 1 &&
                   test->statements.items[last_call(test)].value->callee
               ? object
               : NULL;
}

static struct tn_node *pick_data(struct tn_search *search, const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    struct tn_node *chosen = NULL;
    size_t count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if (is_data(*node) && (!search || TN_BELOW(search, ++count) == 0))
            chosen = *node;
    TN_VEC_RELEASE(&nodes);
    return chosen;
}

bool tn_can_enrich(const struct tn_case *test)
{
    return pick_data(NULL, test) || tn_case_blanks(test) || object_to_fill(test) ||
           tn_case_oddities(test);
}

/* Other small numbers and words in the same form. A pair of numbers rises. */
static void redraw(struct tn_search *search, struct tn_node *node)
{
    static const double floats[] = {0.25, 0.5, 0.75, 1.5, 2.0, 2.5, 3.25, 4.0, 5.5, 6.0, 7.5, 9.0};
    static const char *const bytes[] = {"b\"pear\"", "b\"fig\"", "b\"1f\"", "b\"110\""};
    if (node->kind == TN_NODE_INT)
        tn_node_become_take(node, tn_node_int(2 + (int64_t)TN_BELOW(search, 11)));
    else if (node->kind == TN_NODE_FLOAT)
        tn_node_become_take(node, tn_node_float(TN_ONE_OF(search, floats)));
    else if (node->kind == TN_NODE_STRING && (!*node->text || tn_is_identifier(node->text)))
        tn_set_string(&node->text, tn_plain_word(TN_BELOW(search, 60)));
    else if (tn_is_blank_text(node))
        tn_node_become_take(node, tn_node_new(TN_NODE_CODE, TN_ONE_OF(search, bytes)));
    for (size_t i = tn_node_is_call(node); i < node->children.len; i++)
        redraw(search, node->children.items[i]);
    struct tn_node **pair = node->children.items;
    if (tn_node_is_sequence(node) && node->children.len == 2 && tn_node_is_number(pair[0]) &&
        pair[0]->kind == pair[1]->kind) {
        double end = strtod(pair[0]->text, NULL) + 1 + (double)TN_BELOW(search, 4);
        tn_node_become_take(pair[1], pair[0]->kind == TN_NODE_INT ? tn_node_int((int64_t)end)
                                                                  : tn_node_float(end));
    }
}

static void lengthen(struct tn_search *search, struct tn_node *node)
{
    if (is_digits(node) && !tn_slot_is_for_numbers(node->slot)) {
        tn_node_become_take(node, tn_node_new(TN_NODE_STRING, "000000"));
        for (char *at = node->text; *at; at++)
            *at = (char)('1' + TN_BELOW(search, 9));
        return;
    }
    struct tn_node *list = tn_node_new(TN_NODE_LIST, NULL);
    struct tn_node *like = node->children.len && !is_range(node)
                               ? tn_node_copy(TN_PICK(search, &node->children))
                               : tn_node_int(0);
    if (like->kind == TN_NODE_CODE || like->kind == TN_NODE_NAME || like->kind == TN_NODE_FORM ||
        like->kind == TN_NODE_NONE || like->kind == TN_NODE_BOOL) /* no other can be drawn */
        tn_node_become_take(like, tn_node_int(0));
    size_t count = tn_node_is_number(like) ? 5 + TN_BELOW(search, 3) : 3 + TN_BELOW(search, 2);
    while (list->children.len < count) {
        tn_node_add_take(list, tn_node_copy(like));
        redraw(search, list->children.items[list->children.len - 1]);
    }
    tn_node_free(like);
    tn_node_become_take(node, list);
}

/* All arrays of that shape become longer vectors, or get rows; a scalar may take a size that the
 * case names. */
static void enlarge(struct tn_search *search, const struct tn_sites *sites,
                    struct tn_array_value like)
{
    struct tn_array_value larger = like;
    int named = 3;
    TN_EACH (struct tn_site, site, sites)
        if (site->node->kind == TN_NODE_INT && TN_CHANCE(search, 0.7))
            named = (int)TN_MAX(1, TN_MIN(strtol(site->node->text, NULL, 10), 8));
    if (!like.rank)
        tn_array_value_set_rank(&larger, 1, named);
    if (larger.rank == 1 && TN_CHANCE(search, 0.5))
        tn_array_value_set_rank(&larger, 2, larger.shape[0] == 2 ? 3 : 2);
    else
        larger.shape[TN_BELOW(search, (size_t)larger.rank)] = larger.rank == 1 ? TN_RICH_LENGTH : 3;
    TN_EACH (struct tn_site, site, sites) {
        struct tn_array_value *array = &site->node->array;
        if (site->node->kind != TN_NODE_ARRAY || array->rank != like.rank ||
            memcmp(array->shape, like.shape, (size_t)like.rank * sizeof *like.shape) != 0)
            continue;
        array->rank = larger.rank;
        memcpy(array->shape, larger.shape, sizeof larger.shape);
    }
}

/* Does one thing to the object a few times, with other values each time. */
static void add_history(struct tn_search *search, struct tn_case *test)
{
    const struct tn_statement *object = object_to_fill(test);
    const struct tn_callable *method = TN_PICK(search, &object->type->methods);
    TN_EACH (const struct tn_callable *const, each, &object->type->methods) {
        const char *leaf = tn_callable_leaf(*each);
        char *verb = tn_strndup(leaf, *leaf == '_' ? strlen(leaf) : strcspn(leaf, "_"));
        if (tn_find_word(FILLING_WORDS, verb) && TN_CHANCE(search, 0.6))
            method = *each;
        free(verb);
    }
    for (size_t i = 0; i < last_call(test); i++) {
        const struct tn_node *done = test->statements.items[i].value;
        if (done->kind == TN_NODE_METHOD && done->callee && TN_CHANCE(search, 0.7))
            method = done->callee;
    }
    char *self = tn_strdup(object->binds.items[0]);
    struct tn_builder builder = {search, test, last_call(test), method};
    bool changes =
        !method->is_private && tn_is_result_of_a_change(search->stock->returns[method->index]);
    struct tn_node *call = !changes ? NULL : tn_build_call(&builder, method, self);
    for (size_t left = method->parameters.len ? 1 + TN_BELOW(search, 2) : 1; call && left--;) {
        struct tn_node *again = tn_node_copy(call);
        redraw(search, again);
        tn_build_statement_take(&builder, again);
    }
    tn_node_free(call);
    free(self);
}

/* Where the object is its own argument, makes a second one. */
static bool add_second_object(struct tn_search *search, struct tn_case *test)
{
    const struct tn_statement *object = object_to_fill(test);
    struct tn_node *call = tn_case_last(test)->value;
    for (size_t i = 1; object && i < call->children.len; i++) {
        if (call->children.items[i]->kind != TN_NODE_NAME ||
            !tn_equal(call->children.items[i]->text, object->binds.items[0]))
            continue;
        struct tn_builder builder = {search, test, test->statements.len - 1};
        struct tn_node *second = tn_node_copy(object->value);
        redraw(search, second);
        tn_node_become_take(call->children.items[i],
                            tn_build_variable_take(&builder, "other", second, object->type));
        return true;
    }
    return false;
}

/* A value for the first parameter, or two for `*args`. */
static void give_an_argument(struct tn_builder *builder, struct tn_node *bare)
{
    const struct tn_parameter *first = bare->callee->parameters.items;
    struct tn_slot *slot = tn_slot_of(builder->search, bare->callee, first);
    for (int left = first->kind == TN_PARAMETER_REST ? 2 : 1; left--;)
        tn_call_set_take(bare, first, tn_build_value(builder, slot));
    if (TN_CHANCE(builder->search, 0.5))
        redraw(builder->search, bare);
}

static void give_items(struct tn_builder *builder, struct tn_node *empty)
{
    for (int attempt = 0; attempt < 6 && tn_is_empty_argument(empty); attempt++)
        tn_node_become_take(empty, tn_build_value(builder, empty->slot));
}

/* Inner nodes come first, since redrawing a call replaces those below it. */
static void fill_blanks(struct tn_search *search, struct tn_case *test)
{
    for (struct tn_builder builder = {search, test}; builder.at < test->statements.len;
         builder.at++) {
        struct tn_nodes nodes = {0};
        tn_node_collect(test->statements.items[builder.at].value, &nodes);
        for (size_t i = nodes.len; i-- > 0;)
            if (tn_is_bare_call(nodes.items[i]))
                give_an_argument(&builder, nodes.items[i]);
            else if (tn_is_empty_argument(nodes.items[i]))
                give_items(&builder, nodes.items[i]);
            else if (nodes.items[i]->slot && tn_is_blank_text(nodes.items[i]))
                redraw(search, nodes.items[i]);
        TN_VEC_RELEASE(&nodes);
    }
}

bool tn_fill_receiver(struct tn_search *search, struct tn_case *test)
{
    if (!object_to_fill(test))
        return false;
    if (tn_case_blanks(test) && TN_CHANCE(search, 0.3))
        fill_blanks(search, test);
    else
        add_history(search, test);
    struct tn_node *data = pick_data(search, test);
    if (data && data->kind != TN_NODE_ARRAY && TN_CHANCE(search, 0.5))
        lengthen(search, data);
    return true;
}

/* The call, made on an object that the search has got far with in another method; or NULL. */
static struct tn_case *borrow_object(struct tn_search *search, const struct tn_case *test)
{
    const struct tn_callable *method = test->statements.items[last_call(test)].value->callee;
    const struct tn_entry *chosen = NULL;
    double total = 0;
    for (size_t i = 0; method && !tn_callable_is_lazy(method) && i < search->source->goals.len;
         i++) {
        const struct tn_entry *entry = search->corpus->progress[i].best;
        const struct tn_statement *object =
            entry && entry->tier == TN_TIER_PASSES ? object_to_fill(entry->test) : NULL;
        bool has_it = false;
        for (size_t j = 0; object && j < object->type->methods.len; j++)
            has_it |= object->type->methods.items[j] == method;
        double weight = has_it ? (double)(entry->hits.len * entry->hits.len) : 0;
        if (weight > 0 && tn_rng_unit(&search->rng) * (total += weight) <= weight)
            chosen = entry;
    }
    if (!chosen)
        return NULL;
    struct tn_case *borrowed = tn_case_copy(chosen->test);
    char *self = tn_strdup(object_to_fill(borrowed)->binds.items[0]);
    size_t last = last_call(borrowed);
    const struct tn_statement *done = &borrowed->statements.items[last];
    bool changes = done->kind == TN_STATEMENT_PLAIN || tn_type_is(done->type, "NoneType");
    tn_case_truncate(borrowed, last + changes);
    struct tn_builder builder = {search, borrowed, borrowed->statements.len, method};
    tn_build_statement_take(&builder, tn_build_call(&builder, method, self));
    free(self);
    return borrowed;
}

/* Copies a value to a call's argument, and perhaps those after it to the next ones, as the two ends
 * of an interval. Gives their number. */
static size_t copy_neighbours(struct tn_search *search, struct tn_node *call, size_t index,
                              struct tn_site from)
{
    const struct tn_nodes *siblings = &from.parent->children;
    size_t first = 0, count = 0, most = TN_CHANCE(search, 0.5) ? 1 : call->children.len - index;
    while (siblings->items[first] != from.node)
        first++;
    for (; count < most && first + count < siblings->len; count++)
        tn_node_become_take(call->children.items[index + count],
                            tn_node_copy(siblings->items[first + count]));
    return count;
}

/* Gives the last call a value that the object was given, so that it finds something. */
static bool reuse_values(struct tn_search *search, struct tn_case *test)
{
    size_t last = last_call(test);
    struct tn_node *call = test->statements.items[last].value;
    struct tn_sites sites = {0};
    bool changed = false;
    for (size_t i = 1; call->callee && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        struct tn_site chosen = {0};
        char *wanted = tn_sort_of(test, argument);
        bool is_usual = tn_argument_standing(test, argument) == TN_SORT_USUAL;
        size_t count = 0;
        sites.len = 0;
        tn_sites_collect(test, &sites);
        TN_EACH (struct tn_site, site, &sites) {
            char *sort =
                site->statement < last && site->parent ? tn_sort_of(test, site->node) : NULL;
            if (sort && (tn_equal(sort, wanted) || TN_CHANCE(search, is_usual ? 0.1 : 0.5)) &&
                TN_BELOW(search, ++count) == 0)
                chosen = *site;
            free(sort);
        }
        if (chosen.node && !argument->keyword && TN_CHANCE(search, i == 1 ? 0.9 : 0.5)) {
            i += copy_neighbours(search, call, i, chosen) - 1;
            changed = true;
        }
        free(wanted);
    }
    TN_VEC_RELEASE(&sites);
    return changed;
}

/* A new call of the same method, after the set-up that other tests have too. */
static void call_anew(struct tn_search *search, struct tn_case *test)
{
    const struct tn_callable *method = tn_case_last(test)->value->callee;
    tn_case_truncate(test, test->shared);
    struct tn_builder builder = {search, test, test->statements.len, method};
    char *self = tn_strdup(test->statements.items[0].binds.items[0]);
    tn_build_statement_take(&builder, tn_build_call(&builder, method, self));
    free(self);
}

struct tn_case *tn_enrich(struct tn_search *search, const struct tn_entry *parent)
{
    if (parent->has_poor_argument && TN_CHANCE(search, 0.25))
        return tn_case_mended(search, parent);
    if (!tn_can_enrich(parent->test) || TN_CHANCE(search, 0.15))
        return tn_mutate(search, parent, NULL);
    if (object_to_fill(parent->test) &&
        TN_CHANCE(search, tn_case_shared(parent->test) ? 0.7 : 0.3)) {
        struct tn_case *test = tn_case_copy(parent->test);
        bool anew = tn_case_shared(test) && tn_case_last(test)->value->callee &&
                    tn_case_last(test)->value->kind == TN_NODE_METHOD && TN_CHANCE(search, 0.5);
        if (anew)
            call_anew(search, test);
        if (((!anew || TN_CHANCE(search, 0.5)) && reuse_values(search, test)) || anew)
            return test;
        tn_case_free(test);
    }
    bool is_bare = object_to_fill(parent->test) &&
                   (tn_case_blanks(parent->test) || tn_result_is_blank(parent->record));
    struct tn_case *test =
        is_bare && TN_CHANCE(search, 0.5) ? borrow_object(search, parent->test) : NULL;
    if (test)
        return test;
    test = tn_case_copy(parent->test);
    struct tn_node *data = pick_data(search, test);
    if (add_second_object(search, test))
        return test;
    if (tn_case_blanks(test) && TN_CHANCE(search, data ? 0.5 : 0.7)) {
        fill_blanks(search, test);
        return test;
    }
    if (object_to_fill(test) && TN_CHANCE(search, data ? 0.4 : 0.8)) {
        add_history(search, test);
        return test;
    }
    struct tn_sites sites = {0};
    bool is_array = data && data->kind == TN_NODE_ARRAY;
    if (data && !is_array)
        lengthen(search, data);
    tn_sites_collect(test, &sites);
    if (is_array)
        enlarge(search, &sites, data->array);
    TN_EACH (struct tn_site, site, &sites) {
        struct tn_node *node = site->node;
        if (!tn_node_is_number(node) || !site->parent || !site->parent->callee ||
            TN_CHANCE(search, is_array ? 0.85 : 0.5))
            continue;
        if (node->kind == TN_NODE_INT && TN_CHANCE(search, 0.6))
            tn_node_become_take(node, tn_node_int(2 + (int64_t)TN_BELOW(search, 2)));
        else
            redraw(search, node);
    }
    TN_VEC_RELEASE(&sites);
    return test;
}
