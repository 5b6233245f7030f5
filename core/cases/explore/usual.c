/* Learns which sorts of value each parameter is meant for (cases/model/sort.h). */
#include "cases/explore/corpus.h"

#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/model/oddity.h"
#include "cases/model/sort.h"

#include <ctype.h>

enum { LEAST_DRAWS = 5, MERIT_OF_A_GOAL = 4, DRAWS_OF_AN_EXAMPLE = 25, MOST_SORTS = 40 };
#define CAPABLE 0.85        /* of the goals of the slot's best sort */
#define CAPABLE_BY_NAME 0.6 /* likewise, over the slots of its name in one class or module */
#define FREQUENT 0.2        /* of the draws of the most usual sort */

/* A type variable, like `Any`, leaves the choice open. */
static bool is_open(const struct tn_parameter *parameter)
{
    const char *annotation = parameter->annotation + strspn(parameter->annotation, "_");
    bool is_variable = strlen(annotation) <= 3;
    for (const char *at = annotation; *at; at++)
        is_variable &= isupper((unsigned char)*at) != 0;
    return is_variable || tn_equal(annotation, "Any") || tn_equal(annotation, "object") ||
           tn_equal(annotation, "Hashable");
}

static void add_reached(const struct tn_facts *facts, const struct tn_callable *callable,
                        struct tn_set *reached)
{
    if (callable && tn_set_add(reached, callable->index))
        TN_EACH (char *const, name, &callable->callees)
            add_reached(facts, tn_facts_find(facts, *name), reached);
}

/* An object's arguments show in all that is done with it; a call's, only in the code that it runs.
 */
static bool bears_on(struct tn_search *search, const struct tn_callable *callee,
                     const struct tn_goal *goal)
{
    if (!goal->callable || !tn_goal_is_counted(goal))
        return false;
    if (callee->kind == TN_CALLABLE_CLASS)
        return true;
    struct tn_set *reached = &search->corpus->reached[callee->index];
    if (!reached->len)
        add_reached(search->facts, callee, reached);
    return tn_set_has(reached, goal->callable->index);
}

static bool stands_alone(const struct tn_case *test, const struct tn_node *value)
{
    TN_EACH (const struct tn_statement, statement, &test->statements)
        TN_EACH (char *const, name, &statement->binds)
            if (tn_node_uses(value, *name))
                return false;
    return true;
}

static struct tn_sort_record *record_of(const struct tn_case *test, const struct tn_node *value)
{
    struct tn_slot *slot = value->slot;
    if (!slot || !slot->parameter || !is_open(slot->parameter))
        return NULL;
    char *sort = tn_sort_of(test, value);
    struct tn_sort_record *record = tn_map_get(&slot->sorts, sort);
    if (!record && *sort && slot->sorts.len < MOST_SORTS)
        tn_map_put(&slot->sorts, sort, record = TN_NEW(struct tn_sort_record));
    free(sort);
    return record;
}

static void note_argument(struct tn_search *search, const struct tn_entry *entry,
                          const struct tn_callable *callee, const struct tn_node *value)
{
    struct tn_sort_record *record = record_of(entry->test, value);
    if (!record)
        return;
    record->draws += value->arm != 0;
    const struct tn_statement *made =
        value->kind == TN_NODE_NAME
            ? tn_case_binding(entry->test, entry->test->statements.len, value->text)
            : NULL;
    value = made && made->kind == TN_STATEMENT_ASSIGN ? made->value : value;
    int merit = -tn_node_weight(value) - tn_case_weight(entry->test) / 8;
    TN_EACH (const int, hit, &entry->hits)
        if (bears_on(search, callee, &search->source->goals.items[*hit])) {
            tn_set_add(&record->goals, (uint64_t)*hit);
            merit += MERIT_OF_A_GOAL;
        }
    if ((!record->model || merit > record->merit) && stands_alone(entry->test, value) &&
        !tn_case_oddities(entry->test)) {
        tn_node_free(record->model);
        record->model = tn_node_copy(value);
        record->merit = merit;
        tn_set_string(&record->model->keyword, NULL);
    }
}

void tn_usual_note(struct tn_search *search, const struct tn_entry *entry)
{
    struct tn_nodes nodes = {0};
    if (entry->tier == TN_TIER_PASSES && !tn_json_get(entry->record, "strays"))
        tn_case_collect(entry->test, &nodes);
    TN_EACH (struct tn_node *, call, &nodes)
        for (size_t i = 1; (*call)->callee && i < (*call)->children.len; i++)
            note_argument(search, entry, (*call)->callee, (*call)->children.items[i]);
    TN_VEC_RELEASE(&nodes);
}

/* Of the slots of one name. */
struct sort_tally {
    size_t goals;
    bool is_shown; /* in a docstring's example */
};

static struct sort_tally *tally_of(struct tn_map *tallies, const struct tn_slot *slot,
                                   const char *sort)
{
    const struct tn_callable *owner = slot->callable->owner;
    char *key = tn_format("%s %s %s", owner ? owner->name : "", slot->name, sort);
    struct sort_tally *tally = tn_map_get(tallies, key);
    if (!tally)
        tn_map_put(tallies, key, tally = TN_NEW(struct sort_tally));
    free(key);
    return tally;
}

static void note_examples(const struct tn_search *search, struct tn_map *tallies)
{
    TN_EACH (const struct tn_example, example, &search->scope->examples) {
        struct tn_nodes nodes = {0};
        tn_case_collect(example->test, &nodes);
        TN_EACH (struct tn_node *, node, &nodes) {
            if (!(*node)->slot || !(*node)->slot->parameter)
                continue;
            char *sort = tn_sort_of(example->test, *node);
            tally_of(tallies, (*node)->slot, sort)->is_shown = true;
            free(sort);
        }
        TN_VEC_RELEASE(&nodes);
    }
}

static bool is_default_sort(const struct tn_slot *slot, const char *sort)
{
    const char *fallback = slot->parameter->fallback;
    struct tn_node *value = fallback ? tn_node_literal(fallback) : NULL;
    char *own = value ? tn_sort_of(&(struct tn_case){0}, value) : NULL;
    bool same = tn_equal(own, sort);
    tn_node_free(value);
    free(own);
    return same;
}

/* How often it was drawn, which is what the evidence made of it; but among sorts that all work, a
 * reader wants the plainest. 0 for one that does not work. */
static double weight_of(struct tn_map *tallies, const struct tn_slot *slot, size_t index,
                        size_t most_goals, size_t most_by_name)
{
    const char *sort = slot->sorts.entries[index].key;
    const struct tn_sort_record *record = slot->sorts.entries[index].value;
    const struct sort_tally *tally = tally_of(tallies, slot, sort);
    if ((double)record->goals.len < CAPABLE * (double)most_goals ||
        (double)tally->goals < CAPABLE_BY_NAME * (double)most_by_name || tn_equal(sort, "none"))
        return 0;
    double draws = record->draws + 0.5;
    draws += DRAWS_OF_AN_EXAMPLE * (tally->is_shown + is_default_sort(slot, sort));
    bool is_idle_slice = tn_equal(sort, "slice") && !slot->parameter->usage.attributes.len;
    bool is_flat = !tn_starts_with(sort, "[[") && !tn_has_any_word(sort, "dict record");
    return draws * (!tn_sort_is_plain(sort) ? (is_idle_slice ? 0.1 : 1) : is_flat ? 8 : 2);
}

static void judge(struct tn_map *tallies, struct tn_slot *slot)
{
    size_t most_goals = 0, most_by_name = 0;
    int draws = 0;
    for (size_t i = 0; i < slot->sorts.len; i++) {
        const struct tn_sort_record *record = slot->sorts.entries[i].value;
        most_goals = TN_MAX(most_goals, record->goals.len);
        draws += record->draws;
    }
    for (size_t i = 0; i < slot->sorts.len; i++) {
        const struct tn_sort_record *record = slot->sorts.entries[i].value;
        if ((double)record->goals.len >= CAPABLE * (double)most_goals)
            most_by_name =
                TN_MAX(most_by_name, tally_of(tallies, slot, slot->sorts.entries[i].key)->goals);
    }
    double weights[MOST_SORTS], most = 0;
    slot->usual = NULL;
    for (size_t i = 0; draws >= LEAST_DRAWS && i < slot->sorts.len; i++) {
        weights[i] = weight_of(tallies, slot, i, most_goals, most_by_name);
        slot->usual = weights[i] > most ? slot->sorts.entries[i].value : slot->usual;
        most = TN_MAX(most, weights[i]);
    }
    struct tn_set reached = {0};
    for (size_t i = 0; slot->usual && i < slot->sorts.len; i++) {
        const char *sort = slot->sorts.entries[i].key;
        struct tn_sort_record *record = slot->sorts.entries[i].value;
        bool is_usual = weights[i] >= FREQUENT * most || tally_of(tallies, slot, sort)->is_shown ||
                        is_default_sort(slot, sort);
        record->standing = is_usual ? TN_SORT_USUAL : TN_SORT_ODD;
        for (size_t j = 0; is_usual && j < record->goals.len; j++)
            tn_set_add(&reached, record->goals.items[j]);
    }
    for (size_t i = 0; slot->usual && i < slot->sorts.len; i++) {
        struct tn_sort_record *record = slot->sorts.entries[i].value;
        for (size_t j = 0; j < record->goals.len; j++)
            if (!tn_set_has(&reached, record->goals.items[j]))
                record->standing = TN_SORT_NEEDED;
    }
    tn_set_release(&reached);
}

void tn_usual_judge(struct tn_search *search)
{
    const struct tn_map *slots = &search->stock->slots;
    struct tn_map tallies = {0};
    note_examples(search, &tallies);
    for (size_t i = 0; i < slots->len; i++) {
        const struct tn_slot *slot = slots->entries[i].value;
        for (size_t j = 0; j < slot->sorts.len; j++) {
            const struct tn_sort_record *record = slot->sorts.entries[j].value;
            tally_of(&tallies, slot, slot->sorts.entries[j].key)->goals += record->goals.len;
        }
    }
    for (size_t i = 0; i < slots->len; i++)
        judge(&tallies, slots->entries[i].value);
    tn_map_release(&tallies, free);
    for (size_t i = 0; i < search->source->goals.len; i++) {
        tn_entry_weigh(search->corpus->progress[i].best);
        tn_entry_weigh(search->corpus->progress[i].recent);
    }
    for (size_t i = 0; i < search->facts->callables.len; i++)
        tn_entry_weigh(search->stock->accepted[i]);
}
