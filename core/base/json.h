/* cJSON without its traps: strict parsing, case-sensitive keys, getters that accept NULL, and
 * a printer whose numbers read back exactly. Trees are freed with cJSON_Delete. */
#ifndef TN_BASE_JSON_H
#define TN_BASE_JSON_H

#include "base/buf.h"
#include "base/err.h"
#include "base/vec.h"

#include <cjson/cJSON.h>

/* Fails with TN_EINPUT and the line on anything but one whole value. Sets *out only on TN_OK. */
tn_rc tn_json_parse(const char *text, size_t len, cJSON **out, struct tn_err *err);

/* Strict JSON: broken UTF-8 is repaired, and a non-finite number becomes "inf", "-inf" or "nan".
 * NULL prints as null. The pretty form ends with a newline; the others are one line, without. */
void tn_json_put(struct tn_buf *out, const cJSON *value);
void tn_json_put_pretty(struct tn_buf *out, const cJSON *value);
char *tn_json_text(const cJSON *value); /* the caller frees */

/* Each gives the fallback when object is NULL, or the key is missing or of another type.
 * Results are borrowed from the tree. tn_json_bool also reads a number, as SQLite stores one. */
cJSON *tn_json_get(const cJSON *object, const char *key);
const char *tn_json_str(const cJSON *object, const char *key, const char *fallback);
int64_t tn_json_int(const cJSON *object, const char *key, int64_t fallback);
double tn_json_double(const cJSON *object, const char *key, double fallback);
bool tn_json_bool(const cJSON *object, const char *key, bool fallback);
void tn_json_strings(const cJSON *array, struct tn_strvec *out); /* pushes copies */

/* Each replaces the key if it is there. A NULL string or value becomes null.
 * Integers are exact up to 2^53: send seeds and hashes as strings. */
void tn_json_set_take(cJSON *object, const char *key, cJSON *value);
void tn_json_set_copy(cJSON *object, const char *key, const cJSON *value);
void tn_json_set_str(cJSON *object, const char *key, const char *value);
void tn_json_set_strf(cJSON *object, const char *key, const char *format, ...) TN_PRINTF(3, 4);
void tn_json_set_int(cJSON *object, const char *key, int64_t value);
void tn_json_set_double(cJSON *object, const char *key, double value);
void tn_json_set_bool(cJSON *object, const char *key, bool value);
void tn_json_set_strings(cJSON *object, const char *key, const struct tn_strvec *values);
/* These return the new, empty child, which the parent owns. */
cJSON *tn_json_set_object(cJSON *object, const char *key);
cJSON *tn_json_set_array(cJSON *object, const char *key);
cJSON *tn_json_push_object(cJSON *array);
void tn_json_push_str(cJSON *array, const char *value);
void tn_json_push_int(cJSON *array, int64_t value);

/* TN_JSON_EACH(item, array_or_object): the container may be NULL. */
#define TN_JSON_EACH(item, container) \
    for (cJSON * (item) = tn_json_first(container); (item); (item) = (item)->next)
cJSON *tn_json_first(const cJSON *container);

#endif
