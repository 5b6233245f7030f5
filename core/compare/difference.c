#include "compare/difference.h"

#include "cases/run/value.h"
#include "compare/rounding.h"
#include "target/words.h"

enum { MOST_SHOWN = 110 };

struct descent {
    struct tn_rounding rounding;
    bool mixed; /* the inputs have equal numbers of different types, so either may come out */
    struct tn_difference *out;
    struct tn_tolerance tolerance; /* that the check must allow */
    char *leaf_check;
    struct tn_buf path;
};

static const char *type_of(const cJSON *value)
{
    return tn_json_str(value, "type", NULL);
}

static char *literal_of(const cJSON *value)
{
    struct tn_buf text = {0};
    tn_value_put(&text, value, false);
    return tn_buf_detach(&text);
}

static char *check_take(const struct descent *descent, const char *where, char *literal)
{
    char *check =
        descent->tolerance.relative > 0 || strpbrk(literal, "[({")
            ? tn_format("assert agrees(%s, %s, rel=%.0e, margin=%.1e)\n", where, literal,
                        descent->tolerance.relative > 0 ? descent->tolerance.relative : 1e-6,
                        descent->tolerance.absolute)
            : tn_format("assert %s == %s\n", where, literal);
    free(literal);
    return check;
}

static bool found_take(struct descent *descent, char *where, char *old, char *new, char *check)
{
    struct tn_difference *out = descent->out;
    free(out->where);
    free(out->old);
    free(out->new);
    free(out->check);
    out->where = where;
    out->old = old;
    out->new = new;
    out->check = check;
    return true;
}

static bool has_floats(const cJSON *value)
{
    TN_JSON_EACH (item, tn_json_get(value, "items"))
        if (has_floats(item))
            return true;
    return tn_json_get(value, "numbers") != NULL;
}

/* What tells two values apart without a look at what they hold. */
static bool look_alike(const cJSON *a, const cJSON *b)
{
    return a && b && tn_equal(type_of(a), type_of(b)) &&
           tn_texts_agree(tn_json_str(a, "text", NULL), tn_json_str(b, "text", NULL)) &&
           tn_value_count(a) == tn_value_count(b);
}

static bool have_same_keys(const cJSON *a, const cJSON *b)
{
    for (int i = 0; i < cJSON_GetArraySize(tn_json_get(a, "keys")); i++)
        if (!tn_value_counterpart(a, i, b))
            return false;
    return true;
}

static bool is_like(const cJSON *a, const cJSON *b)
{
    return look_alike(a, b) && have_same_keys(a, b);
}

/* For a difference that is not one of degree. */
static bool is_excused(struct descent *descent, const struct tn_records_of *values)
{
    const cJSON *old = values->at[TN_RUN_OLD], *wide = values->at[TN_RUN_WIDE];
    for (size_t i = 0; i < values->repeats; i++)
        if (!is_like(old, values->at[TN_RUN_AGAIN + i]))
            return descent->out->unsteady = true;
    /* Rounding decides it, and not only at this very point. */
    bool moves = false, persists = false, agrees_nearby = false;
    for (const cJSON *const *pair = values->at + TN_RUN_NUDGED; pair < values->at + TN_RUN_AGAIN;
         pair += 2) {
        moves |= pair[0] && !is_like(old, pair[0]);
        persists |= pair[0] && pair[1] && !is_like(pair[0], pair[1]);
        agrees_nearby |= is_like(pair[0], pair[1]);
    }
    bool wraps = tn_equal(type_of(old), type_of(wide)) && tn_equal(type_of(old), "int") &&
                 !is_like(old, wide);
    descent->out->old_overflows = wraps && descent->rounding.narrow;
    if (wraps)
        return descent->rounding.is_reference || !is_like(values->at[TN_RUN_NEW], wide);
    if (descent->rounding.narrow && strstr(descent->path.data, ".dtype"))
        return true; /* which float a small integer becomes is a library's whim */
    return moves && persists && agrees_nearby;
}

static bool is_number(const cJSON *value)
{
    return type_of(value) && tn_has_any_word(type_of(value), "bool int float");
}

static double number_of(const cJSON *value)
{
    char *text = literal_of(value);
    double number = *text == 'T' ? 1 : strtod(text, NULL);
    free(text);
    return number;
}

static bool types_differ(const struct descent *descent, const cJSON *old, const cJSON *new)
{
    if (descent->mixed && is_number(old) && is_number(new))
        return number_of(old) != number_of(new) && !tn_equal(type_of(old), type_of(new));
    if (type_of(old) && type_of(new))
        return !tn_equal(type_of(old), type_of(new));
    /* A function, or an object of a private class, could stand for much; but not for None. */
    return (tn_json_get(old, "class") && tn_json_get(new, "text")) ||
           (tn_json_get(new, "class") && tn_json_get(old, "text"));
}

static bool found_type(struct descent *descent, const cJSON *old, const cJSON *new)
{
    char *where = tn_format("type(%s).__name__", descent->path.data);
    char *was = tn_format("'%s'", tn_json_str(old, "class", tn_json_str(old, "type", "")));
    descent->leaf_check = tn_format("assert %s == %s\n", where, was);
    return found_take(descent, where, was,
                      tn_format("'%s'", tn_json_str(new, "class", tn_json_str(new, "type", ""))),
                      tn_strdup(descent->leaf_check));
}

static char *outline_of(const cJSON *value)
{
    struct tn_strvec keys = {0};
    if (!tn_json_get(value, "keys"))
        return tn_json_get(value, "text") ? literal_of(value)
                                          : tn_format("%zu", tn_value_count(value));
    tn_json_strings(tn_json_get(value, "keys"), &keys);
    char *joined = tn_strvec_join(&keys, ", ");
    char *text = keys.len ? tn_format("{%s}", joined) : tn_strdup("set()");
    free(joined);
    tn_strvec_release(&keys);
    return text;
}

static bool found_outline(struct descent *descent, const cJSON *old, const cJSON *new)
{
    const char *function = tn_json_get(old, "keys") ? "set" : tn_json_get(old, "text") ? "" : "len";
    char *where = tn_format(*function ? "%s(%s)" : "%s%s", function, descent->path.data);
    char *was = outline_of(old);
    return found_take(descent, where, was, outline_of(new),
                      tn_format("assert %s == %s\n", where, was));
}

static bool numbers_differ(struct descent *descent, const struct tn_records_of *values)
{
    struct tn_gap gap = {0};
    bool differ = tn_rounding_exceeded(&descent->rounding, values, &gap);
    descent->out->unsteady |= gap.unsteady;
    if (!differ)
        return false;
    bool many = tn_has_any_word(tn_json_str(values->at[TN_RUN_OLD], "type", ""), "list tuple");
    char *where = tn_format(many ? "%s[%zu]" : "%s", descent->path.data, gap.index);
    descent->tolerance = gap.tolerance;
    descent->out->accuracy = gap.accuracy;
    descent->out->old_overflows = gap.old_overflows;
    return found_take(descent, where, gap.old, gap.new,
                      check_take(descent, where, tn_strdup(gap.old)));
}

static bool differ(struct descent *descent, const struct tn_records_of *values);

static bool differ_at_take(struct descent *descent, const struct tn_records_of *values, char *path)
{
    struct tn_buf outer = descent->path;
    descent->path = (struct tn_buf){0};
    tn_buf_puts(&descent->path, path);
    bool found = differ(descent, values);
    tn_buf_release(&descent->path);
    descent->path = outer;
    free(path);
    return found;
}

static bool items_differ(struct descent *descent, const struct tn_records_of *values)
{
    const cJSON *old = values->at[TN_RUN_OLD], *key = tn_json_first(tn_json_get(old, "keys"));
    bool found = false;
    for (int i = 0, count = cJSON_GetArraySize(tn_json_get(old, "items")); !found && i < count;
         i++) {
        struct tn_records_of items = {.repeats = values->repeats};
        for (size_t run = 0; run < TN_RUNS; run++)
            items.at[run] = values->at[run] ? tn_value_counterpart(old, i, values->at[run]) : NULL;
        found = items.at[TN_RUN_NEW] &&
                differ_at_take(descent, &items,
                               cJSON_IsString(key)
                                   ? tn_format("%s[%s]", descent->path.data, key->valuestring)
                                   : tn_format("%s[%d]", descent->path.data, i));
        key = key ? key->next : NULL;
    }
    return found;
}

static bool found_missing(struct descent *descent, const struct tn_records_of *values,
                          char *where_take)
{
    for (size_t i = 0; i < values->repeats; i++)
        if (!values->at[TN_RUN_AGAIN + i]) {
            free(where_take);
            return false;
        }
    const cJSON *old = values->at[TN_RUN_OLD];
    bool gradient = tn_starts_with(where_take, "gradients(");
    char *check = gradient ? tn_format("assert %.*s.requires_grad\n",
                                       (int)strcspn(where_take + strlen("gradients("), ","),
                                       where_take + strlen("gradients("))
                           : tn_format("%s\n", where_take);
    return found_take(descent, where_take,
                      tn_value_is_literal(old) ? literal_of(old) : tn_strdup("..."),
                      tn_strdup("nothing"), check);
}

static bool parts_differ(struct descent *descent, const struct tn_records_of *values)
{
    const cJSON *old = values->at[TN_RUN_OLD], *new = values->at[TN_RUN_NEW];
    bool has_all =
        type_of(old) && type_of(new) && !tn_json_get(tn_json_get(new, "parts"), "repr($self)");
    TN_JSON_EACH (part, tn_json_get(old, "parts")) {
        struct tn_records_of parts = {.repeats = values->repeats};
        for (size_t run = 0; run < TN_RUNS; run++)
            parts.at[run] = tn_json_get(tn_json_get(values->at[run], "parts"), part->string);
        const char *attribute = tn_after_prefix(part->string, "$self.");
        if (!parts.at[TN_RUN_NEW] && !(has_all && attribute && tn_is_identifier(attribute)))
            continue;
        char *path = tn_replace(part->string, "$self", descent->path.data);
        if (parts.at[TN_RUN_NEW] ? differ_at_take(descent, &parts, path)
                                 : found_missing(descent, &parts, path))
            return true;
    }
    return false;
}

/* A short value is shown whole, and not just where it differs. */
static void show_whole(struct descent *descent, const cJSON *old, const cJSON *new)
{
    if (!tn_value_is_literal(old) || !tn_value_is_literal(new) || descent->out->unsteady)
        return;
    char *was = literal_of(old), *is = literal_of(new);
    if (strlen(was) > MOST_SHOWN || strlen(is) > MOST_SHOWN || tn_equal(was, is)) {
        free(was);
        free(is);
        return;
    }
    char *check = has_floats(old) ? check_take(descent, descent->path.data, tn_strdup(was))
                                  : tn_format("assert %s == %s\n", descent->path.data, was);
    found_take(descent, tn_strdup(descent->path.data), was, is,
               tn_format("%s%s", check, descent->leaf_check ? descent->leaf_check : ""));
    free(check);
}

static bool has_content(const cJSON *value)
{
    return tn_json_get(value, "text") || tn_json_get(value, "items") || tn_value_has_numbers(value);
}

static bool differ(struct descent *descent, const struct tn_records_of *values)
{
    const cJSON *old = values->at[TN_RUN_OLD], *new = values->at[TN_RUN_NEW];
    bool found,
        comparable = has_content(old) && has_content(new) && tn_equal(type_of(old), type_of(new));
    if (types_differ(descent, old, new))
        found = !is_excused(descent, values) && found_type(descent, old, new);
    else if (comparable && !is_like(old, new))
        found = !is_excused(descent, values) && found_outline(descent, old, new);
    else if (comparable && tn_value_has_numbers(old) && tn_value_has_numbers(new))
        found = numbers_differ(descent, values);
    else
        found = (comparable && items_differ(descent, values)) || parts_differ(descent, values);
    if (found)
        show_whole(descent, old, new);
    return found;
}

static bool seen_differs(struct descent *descent, const struct tn_records_of *records,
                         const char *key)
{
    struct tn_records_of values = {.repeats = records->repeats};
    for (size_t run = 0; run < TN_RUNS; run++)
        values.at[run] = tn_json_get(tn_json_get(records->at[run], "seen"), key);
    descent->rounding.is_gradient = tn_starts_with(key, "gradients(");
    if (!values.at[TN_RUN_NEW])
        return descent->rounding.is_gradient && !descent->rounding.is_reference &&
               found_missing(descent, &values, tn_strdup(key));
    /* A copy in place of a view harms nobody. */
    if (tn_starts_with(key, "shares_memory(") &&
        tn_equal(tn_json_str(values.at[TN_RUN_OLD], "text", ""), "True"))
        return false;
    return differ_at_take(descent, &values, tn_strdup(key));
}

bool tn_difference_find(const struct tn_records_of *records, bool is_reference,
                        struct tn_difference *out)
{
    const cJSON *inputs = tn_json_get(records->at[TN_RUN_OLD], "inputs");
    struct descent descent = {tn_rounding_for(inputs, is_reference),
                              tn_json_bool(inputs, "mixed", false), out};
    *out = (struct tn_difference){0};
    TN_JSON_EACH (seen, tn_json_get(records->at[TN_RUN_OLD], "seen"))
        if (!out->seen && seen_differs(&descent, records, seen->string))
            out->seen = tn_strdup(seen->string);
    free(descent.leaf_check);
    return out->seen != NULL;
}

char *tn_describe_returned(const cJSON *value)
{
    char *text = tn_value_is_literal(value) ? literal_of(value) : NULL;
    if (text && strlen(text) <= MOST_SHOWN)
        return text;
    free(text);
    const char *type = tn_json_str(value, "class", type_of(value));
    return type ? tn_format("returns a value of type %s", type) : tn_strdup("returns");
}

void tn_difference_release(struct tn_difference *difference)
{
    free(difference->seen);
    free(difference->where);
    free(difference->old);
    free(difference->new);
    free(difference->check);
    free(difference->accuracy);
    *difference = (struct tn_difference){0};
}
