/* Turns the values of several runs into checks of what they have in common. */
#include "write/check.h"

#include "cases/run/value.h"
#include "target/words.h"

enum { MAX_RUNS = 24, MAX_LITERAL = 1100, MAX_ITEMS = 8 };

/* One place in the values of each run. */
struct values {
    const cJSON *in[MAX_RUNS];
    size_t count;
};

static struct values member(const struct values *of, const char *key)
{
    struct values inner = {.count = of->count};
    for (size_t i = 0; i < of->count; i++)
        inner.in[i] = tn_json_get(of->in[i], key);
    return inner;
}

static bool all_equal(const struct values *values, const char *key)
{
    for (size_t i = 0; i < values->count; i++)
        if (!cJSON_Compare(tn_json_get(values->in[0], key), tn_json_get(values->in[i], key), true))
            return false;
    return true;
}

static bool add_literal(struct tn_checks *checks, const char *left, const struct values *values)
{
    const cJSON *value = values->in[0];
    bool steady = tn_value_is_literal(value);
    for (size_t i = 1; steady && i < values->count; i++)
        steady = tn_values_agree(value, values->in[i]);
    if (!steady)
        return false;
    bool numbers = tn_json_get(value, "numbers") != NULL;
    struct tn_buf text = {0};
    tn_value_put(&text, value, !numbers);
    bool fits = numbers || text.len <= MAX_LITERAL || !tn_json_get(value, "items");
    bool constant =
        tn_has_any_word(tn_json_str(value, "type", ""), "NoneType bool NotImplementedType");
    if (fits) {
        const char *relation = constant ? "is" : "==";
        struct tn_check *check =
            tn_checks_add(checks, left, numbers ? "close" : relation, tn_buf_str(&text));
        check->tolerance = numbers ? tn_value_tolerance_text(value) : NULL;
        check->form = tn_strdup(tn_json_str(value, "form", NULL));
    }
    tn_buf_release(&text);
    return fits;
}

static void add_value(struct tn_checks *checks, const char *left, const struct values *values);

/* Gives whether it added any. Of a view that changed, the type tells nothing. */
static bool add_parts(struct tn_checks *checks, const char *left, const struct values *parts)
{
    size_t before = checks->len;
    TN_JSON_EACH (part, parts->in[0]) {
        const char *view = part->string ? part->string : "";
        char *expression = tn_replace(view, "$self", left);
        struct values values = member(parts, view);
        size_t first = checks->len;
        add_value(checks, expression, &values);
        if (checks->len == first + 1 && tn_check_is_about_type(&checks->items[first]) &&
            strpbrk(view, "(:"))
            tn_checks_remove(checks, first);
        free(expression);
    }
    return checks->len > before;
}

/* A list of floats is one array, so that of its elements only their count can be steady. */
static int length_of(const cJSON *value)
{
    const cJSON *items = tn_json_get(value, "items");
    const cJSON *length = tn_json_first(tn_json_get(tn_json_get(value, "numbers"), "shape"));
    return items ? cJSON_GetArraySize(items) : length ? length->valueint : -1;
}

static bool add_items(struct tn_checks *checks, const char *left, const struct values *values)
{
    const cJSON *value = values->in[0];
    const cJSON *keys = tn_json_get(value, "keys");
    int count = length_of(value);
    size_t before = checks->len;
    bool same_length = count >= 0;
    for (size_t i = 1; i < values->count; i++)
        same_length &= length_of(values->in[i]) == count;
    if (same_length) {
        char *length = tn_format("len(%s)", left);
        char *number = tn_format("%d", count);
        tn_checks_add(checks, length, "==", number);
        free(number);
        free(length);
    }
    for (int index = 0; (keys || same_length) && index < TN_MIN(count, MAX_ITEMS); index++) {
        const char *key = cJSON_GetStringValue(cJSON_GetArrayItem(keys, index));
        char *expression = key ? tn_format("%s[%s]", left, key) : tn_format("%s[%d]", left, index);
        struct values items = {.count = values->count};
        for (size_t i = 0; i < values->count; i++)
            items.in[i] = tn_value_counterpart(value, index, values->in[i]);
        add_value(checks, expression, &items);
        free(expression);
    }
    return checks->len > before;
}

static void add_type(struct tn_checks *checks, const char *left, const cJSON *value)
{
    const char *class = tn_json_str(value, "class", NULL);
    const char *name = tn_json_str(value, "type", "");
    if (class)
        tn_checks_add(checks, left, "isinstance", class);
    else if (tn_equal(name, "function"))
        tn_checks_add(checks, left, "callable", "");
    else if (tn_is_identifier(name))
        tn_checks_add(checks, left, "type", name);
}

static void add_value(struct tn_checks *checks, const char *left, const struct values *values)
{
    const cJSON *value = values->in[0];
    if (!all_equal(values, "type"))
        return;
    if (all_equal(values, "same_as"))
        tn_checks_add(checks, left, "is", tn_json_str(value, "same_as", "None"));
    if (add_literal(checks, left, values)) {
        struct values also = member(values, "also");
        add_parts(checks, left, &also);
        return;
    }
    struct values unordered = member(values, "unordered");
    TN_JSON_EACH (view, unordered.in[0]) {
        char *expression = tn_replace(view->string ? view->string : "", "$self", left);
        struct values sorted = member(&unordered, view->string);
        bool added = add_literal(checks, expression, &sorted);
        free(expression);
        if (added)
            return;
    }
    if (!tn_json_get(value, "form") && add_items(checks, left, values))
        return;
    bool viewed = tn_json_bool(value, "viewed", false);
    struct values parts = member(values, "parts");
    viewed |= !tn_json_get(value, "class"); /* a name alone adds little to its parts */
    if (!viewed)
        add_type(checks, left, value);
    if (!add_parts(checks, left, &parts) && viewed)
        add_type(checks, left, value);
}

void tn_checks_add_steady(struct tn_checks *checks, const cJSON *const *runs, size_t count,
                          const char *when)
{
    struct values variables = {.count = TN_MIN(count, MAX_RUNS)};
    for (size_t i = 0; i < variables.count; i++)
        variables.in[i] = tn_json_get(runs[i], when);
    TN_JSON_EACH (value, variables.in[0]) {
        struct values values = member(&variables, value->string);
        add_value(checks, value->string, &values);
    }
}
