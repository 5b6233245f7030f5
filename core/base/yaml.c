#include "base/yaml.h"

#include "base/json.h"
#include "base/text.h"

const struct tn_yaml *const *tn_yaml_begin(const struct tn_yaml *container)
{
    static const struct tn_yaml *const none = NULL;
    return container && container->len ? (const struct tn_yaml *const *)container->items : &none;
}

static int key_letter(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A' + 'a';
    return c == '-' ? '_' : c;
}

bool tn_yaml_key_equal(const char *a, const char *b)
{
    for (; key_letter(*a) == key_letter(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

const struct tn_yaml *tn_yaml_get(const struct tn_yaml *map, const char *key)
{
    const struct tn_yaml *alike = NULL;
    TN_YAML_EACH (item, map && map->kind == TN_YAML_MAP ? map : NULL) {
        if (tn_equal(item->key, key))
            return item;
        if (!alike && tn_yaml_key_equal(item->key, key))
            alike = item;
    }
    return alike;
}

const char *tn_yaml_str(const struct tn_yaml *map, const char *key, const char *fallback)
{
    const struct tn_yaml *node = tn_yaml_get(map, key);
    return node && node->text ? node->text : fallback;
}

tn_rc tn_yaml_fail(const struct tn_yaml *node, struct tn_err *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = tn_vformat(format, arguments);
    va_end(arguments);
    tn_fail(err, TN_EINPUT, "%s:%d: %s", node->file, node->line, message);
    free(message);
    return TN_EINPUT;
}

static tn_rc wrong_type(const struct tn_yaml *node, const char *wanted, struct tn_err *err)
{
    struct tn_buf message = {0};
    if (node->key)
        tn_buf_printf(&message, "'%s' must be %s", node->key, wanted);
    else
        tn_buf_printf(&message, "expected %s here", wanted);
    if (node->text)
        tn_buf_printf(&message, ", not '%.60s'", node->text);
    tn_yaml_fail(node, err, "%s", message.data);
    tn_buf_release(&message);
    return TN_EINPUT;
}

static const struct tn_yaml *get_value(const struct tn_yaml *map, const char *key)
{
    const struct tn_yaml *node = tn_yaml_get(map, key);
    return node && node->kind != TN_YAML_NULL ? node : NULL;
}

tn_rc tn_yaml_bool(const struct tn_yaml *map, const char *key, bool *out, struct tn_err *err)
{
    const struct tn_yaml *node = get_value(map, key);
    return !node || tn_parse_bool(node->text, out) ? TN_OK : wrong_type(node, "true or false", err);
}

tn_rc tn_yaml_strings(const struct tn_yaml *map, const char *key, struct tn_strvec *out,
                      struct tn_err *err)
{
    const struct tn_yaml *node = get_value(map, key);
    if (node && node->kind == TN_YAML_MAP)
        return wrong_type(node, "a list", err);
    if (node && node->text)
        tn_strvec_push(out, node->text);
    TN_YAML_EACH (item, node) {
        TN_TRY(tn_yaml_expect(item, TN_YAML_SCALAR, err));
        tn_strvec_push(out, item->text);
    }
    return TN_OK;
}

tn_rc tn_yaml_expect(const struct tn_yaml *node, enum tn_yaml_kind kind, struct tn_err *err)
{
    static const char *const wanted[] = {
        [TN_YAML_NULL] = "nothing",
        [TN_YAML_SCALAR] = "a single value",
        [TN_YAML_LIST] = "a list",
        [TN_YAML_MAP] = "'key: value' lines",
    };
    bool is_empty = !node || node->kind == TN_YAML_NULL;
    if (!node || node->kind == kind || (is_empty && kind != TN_YAML_SCALAR))
        return TN_OK;
    return wrong_type(node, wanted[kind], err);
}

static tn_rc unknown_key(const struct tn_yaml *item, const char *const *allowed, struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = item->key};
    struct tn_buf all = {0};
    for (const char *const *key = allowed; *key; key++) {
        tn_suggestion_offer(&suggestion, *key);
        tn_buf_printf(&all, "%s%s", all.len ? ", " : "", *key);
    }
    tn_yaml_fail(item, err, "unknown key '%s'", item->key);
    if (suggestion.best)
        tn_err_hint(err, "did you mean '%s'?", suggestion.best);
    else
        tn_err_hint(err, "the keys here are: %s", tn_buf_str(&all));
    tn_buf_release(&all);
    return TN_EINPUT;
}

tn_rc tn_yaml_check_keys(const struct tn_yaml *map, const char *const *allowed, struct tn_err *err)
{
    TN_TRY(tn_yaml_expect(map, TN_YAML_MAP, err));
    TN_YAML_EACH (item, map) {
        const char *const *key = allowed;
        while (*key && !tn_yaml_key_equal(*key, item->key))
            key++;
        if (!*key)
            return unknown_key(item, allowed, err);
        const struct tn_yaml *used = tn_yaml_get(map, *key);
        if (used != item)
            return tn_yaml_fail(item, err, "'%s' is also set on line %d", item->key, used->line);
    }
    return TN_OK;
}

static cJSON *scalar_to_json(const struct tn_yaml *node)
{
    double number;
    if (node->quoted)
        return cJSON_CreateString(node->text);
    if (tn_equal(node->text, "true") || tn_equal(node->text, "false"))
        return cJSON_CreateBool(node->text[0] == 't');
    if (tn_parse_double(node->text, &number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(node->text);
}

cJSON *tn_yaml_to_json(const struct tn_yaml *node)
{
    if (!node || node->kind == TN_YAML_NULL)
        return cJSON_CreateNull();
    if (node->kind == TN_YAML_SCALAR)
        return scalar_to_json(node);
    cJSON *json = node->kind == TN_YAML_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    TN_YAML_EACH (item, node) {
        if (item->key)
            cJSON_AddItemToObject(json, item->key, tn_yaml_to_json(item));
        else
            cJSON_AddItemToArray(json, tn_yaml_to_json(item));
    }
    return json;
}
