#include "base/json.h"

#include "base/text.h"

#include <math.h>

tn_rc tn_json_parse(const char *text, size_t len, cJSON **out, struct tn_err *err)
{
    const char *end = text;
    cJSON *value = len ? cJSON_ParseWithLengthOpts(text, len, &end, false) : NULL;
    while (value && end < text + len && *end && strchr(" \t\r\n", *end))
        end++;
    if (value && end == text + len) {
        *out = value;
        return TN_OK;
    }
    size_t line = 1;
    for (const char *c = text; c < end; c++)
        line += *c == '\n';
    tn_fail(err, TN_EINPUT, "line %zu: %s", line,
            value ? "text after the end of the JSON value" : "not valid JSON");
    cJSON_Delete(value);
    return TN_EINPUT;
}

cJSON *tn_json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

cJSON *tn_json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

const char *tn_json_str(const cJSON *object, const char *key, const char *fallback)
{
    const cJSON *value = tn_json_get(object, key);
    return cJSON_IsString(value) ? value->valuestring : fallback;
}

double tn_json_double(const cJSON *object, const char *key, double fallback)
{
    const cJSON *value = tn_json_get(object, key);
    return cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

int64_t tn_json_int(const cJSON *object, const char *key, int64_t fallback)
{
    double value = tn_json_double(object, key, NAN);
    return fabs(value) < 0x1p63 ? (int64_t)value : fallback;
}

bool tn_json_bool(const cJSON *object, const char *key, bool fallback)
{
    const cJSON *value = tn_json_get(object, key);
    if (cJSON_IsNumber(value))
        return value->valuedouble != 0;
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : fallback;
}

void tn_json_strings(const cJSON *array, struct tn_strvec *out)
{
    TN_JSON_EACH (item, array)
        if (cJSON_IsString(item))
            tn_strvec_push(out, item->valuestring);
}

static cJSON *new_string(const char *value)
{
    return value ? cJSON_CreateString(value) : cJSON_CreateNull();
}

void tn_json_set_take(cJSON *object, const char *key, cJSON *value)
{
    TN_ASSERT(cJSON_IsObject(object));
    if (!value)
        value = cJSON_CreateNull();
    if (tn_json_get(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

void tn_json_set_copy(cJSON *object, const char *key, const cJSON *value)
{
    tn_json_set_take(object, key, cJSON_Duplicate(value, true));
}

void tn_json_set_str(cJSON *object, const char *key, const char *value)
{
    tn_json_set_take(object, key, new_string(value));
}

void tn_json_set_strf(cJSON *object, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value = tn_vformat(format, arguments);
    va_end(arguments);
    tn_json_set_str(object, key, value);
    free(value);
}

void tn_json_set_int(cJSON *object, const char *key, int64_t value)
{
    tn_json_set_double(object, key, (double)value);
}

void tn_json_set_double(cJSON *object, const char *key, double value)
{
    tn_json_set_take(object, key, cJSON_CreateNumber(value));
}

void tn_json_set_bool(cJSON *object, const char *key, bool value)
{
    tn_json_set_take(object, key, cJSON_CreateBool(value));
}

void tn_json_set_strings(cJSON *object, const char *key, const struct tn_strvec *values)
{
    cJSON *array = tn_json_set_array(object, key);
    for (size_t i = 0; i < values->len; i++)
        tn_json_push_str(array, values->items[i]);
}

cJSON *tn_json_set_object(cJSON *object, const char *key)
{
    cJSON *child = cJSON_CreateObject();
    tn_json_set_take(object, key, child);
    return child;
}

cJSON *tn_json_set_array(cJSON *object, const char *key)
{
    cJSON *child = cJSON_CreateArray();
    tn_json_set_take(object, key, child);
    return child;
}

cJSON *tn_json_push_object(cJSON *array)
{
    cJSON *child = cJSON_CreateObject();
    cJSON_AddItemToArray(array, child);
    return child;
}

void tn_json_push_str(cJSON *array, const char *value)
{
    cJSON_AddItemToArray(array, new_string(value));
}

void tn_json_push_int(cJSON *array, int64_t value)
{
    cJSON_AddItemToArray(array, cJSON_CreateNumber((double)value));
}
