#include "write/enrich.h"

#include "base/hash.h"
#include "cases/model/oddity.h"

#include <math.h>

/* Beyond these, more only makes a test longer. */
enum { MOST_ITEMS = 6, MOST_OF_ARGUMENTS = 10, MOST_STEPS = 2, MOST_OF_RESULT = 3 };
enum {
    BASE = 150,
    BASE_OF_A_BLANK = 40,
    YES = 6, /* a predicate says no to almost anything */
    OPTION = 5,
    ODDITY = 12,
    BLANK = 7,
    ECHO = 10,
    GOAL = 2,
    STEP = 2,
    SHARED = 22,
    FURTHER_STEP = 8,
    LINE = 1
};

static bool is_blank(const cJSON *value)
{
    const cJSON *numbers = tn_json_get(tn_json_get(value, "numbers"), "value");
    const cJSON *items = tn_json_get(value, "items");
    const char *text = tn_json_str(value, "text", NULL);
    bool blank = numbers || items ||
                 (text && (!text[strspn(text, "0'[](){}, ")] || tn_equal(strchr(text, '('), "()")));
    TN_JSON_EACH (number, numbers)
        blank &= cJSON_IsString(number) && !isnormal(strtod(number->valuestring, NULL));
    TN_JSON_EACH (item, items)
        blank &= is_blank(item);
    return blank;
}

static const cJSON *result_of(const cJSON *record)
{
    return tn_json_first(tn_json_get(record, "after"));
}

bool tn_result_is_blank(const cJSON *record)
{
    const cJSON *result = result_of(record);
    if (!result || !tn_equal(tn_json_str(result, "text", NULL), "None"))
        return is_blank(result);
    bool changed = false;
    for (const cJSON *other = result->next; other; other = other->next)
        changed |=
            !cJSON_Compare(other, tn_json_get(tn_json_get(record, "before"), other->string), true);
    return !changed;
}

bool tn_result_is_opaque(const cJSON *record)
{
    const cJSON *result = result_of(record);
    return !tn_json_first(tn_json_get(result, "parts")) && !tn_json_get(result, "text") &&
           !tn_json_get(result, "items") && !tn_json_get(result, "numbers");
}

bool tn_result_is_unreadable(const cJSON *record)
{
    char *result = cJSON_PrintUnformatted(result_of(record));
    bool unreadable = result && tn_has_any_word(result, "nan inf checksum_of weighted_sum");
    free(result);
    return unreadable || cJSON_IsObject(tn_json_get(record, "warned"));
}

bool tn_results_are_equal(const cJSON *record, const cJSON *other)
{
    const cJSON *result = result_of(record);
    bool equal = cJSON_Compare(result, result_of(other), true);
    if (!tn_equal(tn_json_str(result, "text", NULL), "None"))
        return equal;
    for (const cJSON *value = result->next; value; value = value->next) {
        const cJSON *theirs = tn_json_get(tn_json_get(other, "after"), value->string);
        equal &= !theirs || cJSON_Compare(value, theirs, true);
    }
    return equal;
}

static void add_text(struct tn_set *set, const struct tn_node *node)
{
    char *text = tn_node_text(node);
    tn_set_add(set, tn_hash_text(text));
    free(text);
}

/* How many different items it has; of a text, only digits count. */
static int variety_of(const struct tn_node *node)
{
    if (node->kind == TN_NODE_ARRAY)
        return (int)TN_MIN((int64_t)tn_array_value_count(&node->array), TN_RICH_LENGTH);
    struct tn_set different = {0};
    for (size_t i = 0; tn_node_is_sequence(node) && i < node->children.len; i++)
        add_text(&different, node->children.items[i]);
    for (const char *at = node->text; node->kind == TN_NODE_STRING && *at >= '0' && *at <= '9';
         at++)
        tn_set_add(&different, (uint64_t)*at);
    bool nested = node->children.len && node->children.items[0]->children.len;
    int count = (int)TN_MIN(different.len, nested ? MOST_ITEMS / 2 + 1 : MOST_ITEMS);
    tn_set_release(&different);
    return count;
}

bool tn_is_result_of_a_change(const struct tn_type *type)
{
    return !type || type->plain || type->methods.len;
}

int tn_case_values(const struct tn_case *test, size_t count)
{
    struct tn_nodes nodes = {0};
    struct tn_set values = {0};
    for (size_t i = 0; i < count; i++)
        tn_node_collect(test->statements.items[i].value, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        int items = (*node)->kind == TN_NODE_ARRAY ? variety_of(*node) : 0;
        for (int i = 0; i < items; i++)
            tn_set_add(&values, (uint64_t)i + 1);
        if (tn_node_is_number(*node) || (*node)->kind == TN_NODE_STRING ||
            (*node)->kind == TN_NODE_CODE)
            add_text(&values, *node);
    }
    int found = (int)TN_MIN(values.len, TN_TELLING_VALUES);
    tn_set_release(&values);
    TN_VEC_RELEASE(&nodes);
    return found;
}

static int worth_of_arguments(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    struct tn_set steps = {0};
    int variety = 0, options = 0;
    size_t shared = tn_case_shared(test);
    for (size_t i = shared; i < test->statements.len; i++)
        tn_node_collect(test->statements.items[i].value, &nodes);
    TN_EACH (struct tn_node *, each, &nodes) {
        const struct tn_node *node = *each;
        const struct tn_parameter *parameter = node->slot ? node->slot->parameter : NULL;
        options += parameter && parameter->fallback;
        variety += parameter && !parameter->fallback ? variety_of(node) : 0;
    }
    for (size_t i = shared; i + 1 < test->statements.len; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        if (statement->value->kind == TN_NODE_METHOD && statement->value->callee &&
            tn_is_result_of_a_change(statement->type))
            add_text(&steps, statement->value);
    }
    int worth = TN_MIN(variety, MOST_OF_ARGUMENTS) - OPTION * options -
                ODDITY * tn_case_oddities(test) - BLANK * tn_case_blanks(test) -
                LINE * (int)((test->statements.len - shared) / 2);
    bool is_filled = tn_case_values(test, shared) == TN_TELLING_VALUES;
    worth += is_filled ? -FURTHER_STEP * (int)steps.len : STEP * (int)TN_MIN(steps.len, MOST_STEPS);
    worth += is_filled ? SHARED : shared ? SHARED / 2 : 0;
    tn_set_release(&steps);
    TN_VEC_RELEASE(&nodes);
    return worth;
}

static void add_leaves(struct tn_set *set, const cJSON *value)
{
    if (tn_json_str(value, "text", NULL))
        tn_set_add(set, tn_hash_text(tn_json_str(value, "text", NULL)));
    TN_JSON_EACH (number, tn_json_get(tn_json_get(value, "numbers"), "value"))
        tn_set_add(set, tn_hash_text(cJSON_IsString(number) ? number->valuestring : ""));
    TN_JSON_EACH (item, tn_json_get(value, "items"))
        add_leaves(set, item);
}

bool tn_result_is_echo(const struct tn_entry *run)
{
    const cJSON *result = result_of(run->record);
    const char *text = tn_json_str(result, "text", NULL);
    bool echo = false;
    for (const cJSON *other = result ? result->next : NULL; other; other = other->next)
        echo |= cJSON_Compare(result, other, true);
    TN_EACH (struct tn_node *, argument, &tn_case_last(run->test)->value->children) {
        char *written = tn_node_text(*argument);
        char *shown = tn_replace(written, "\"", "'");
        echo |= tn_equal(shown, text);
        free(shown);
        free(written);
    }
    return echo;
}

int tn_richness(const struct tn_source *source, const struct tn_entry *run,
                const struct tn_callable *subject)
{
    if (tn_result_is_blank(run->record))
        return TN_MAX(1, BASE_OF_A_BLANK + worth_of_arguments(run->test));
    struct tn_set leaves = {0};
    add_leaves(&leaves, result_of(run->record));
    int items = cJSON_GetArraySize(tn_json_get(result_of(run->record), "items"));
    int richness = BASE + TN_MIN(items, MOST_OF_RESULT) + worth_of_arguments(run->test) +
                   (int)TN_MIN(leaves.len, MOST_OF_RESULT) - ECHO * tn_result_is_echo(run) -
                   BLANK * run->has_poor_argument;
    richness += YES * tn_equal(tn_json_str(result_of(run->record), "text", NULL), "True");
    TN_EACH (const int, hit, &run->hits) {
        const struct tn_goal *goal = &source->goals.items[*hit];
        richness += GOAL * (goal->callable == subject && goal->kind != TN_GOAL_COMPARE);
    }
    tn_set_release(&leaves);
    return TN_MAX(richness, 1);
}
