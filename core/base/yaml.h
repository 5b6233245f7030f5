/* YAML as people type it, read into a tree that remembers files and lines for messages.
 * Scalars stay text until a getter converts them. Keys match whatever their letter case, and
 * '-' matches '_'. Duplicate keys and a second document are refused; aliases are copied, within
 * the limits below. */
#ifndef TN_BASE_YAML_H
#define TN_BASE_YAML_H

#include "base/err.h"
#include "base/vec.h"

#include <cjson/cJSON.h>

enum {
    TN_YAML_MAX_BYTES = 4 << 20,
    TN_YAML_MAX_DEPTH = 64,
    TN_YAML_MAX_NODES = 500000, /* after aliases are expanded */
};

enum tn_yaml_kind { TN_YAML_NULL, TN_YAML_SCALAR, TN_YAML_LIST, TN_YAML_MAP };

struct tn_yaml {
    enum tn_yaml_kind kind;
    char *key;  /* as typed, when the parent is a map */
    char *text; /* of a scalar */
    bool quoted;
    int line; /* from 1 */
    const char *file;
    struct tn_yaml **items; /* of a list or a map */
    size_t len;
    size_t cap;
};

/* Each sets *out only on TN_OK; an empty text gives a TN_YAML_NULL node. `file` is for messages. */
tn_rc tn_yaml_parse(const char *file, const char *text, size_t len, struct tn_yaml **out,
                    struct tn_err *err);
tn_rc tn_yaml_load(const char *path, struct tn_yaml **out, struct tn_err *err);
tn_rc tn_yaml_load_embedded(const char *name, struct tn_yaml **out, struct tn_err *err);
void tn_yaml_free(struct tn_yaml *root);

/* Results are borrowed. map may be NULL or no map. */
const struct tn_yaml *tn_yaml_get(const struct tn_yaml *map, const char *key);
const char *tn_yaml_str(const struct tn_yaml *map, const char *key, const char *fallback);
/* These leave *out alone when the key is missing, and fail on a value of another type. */
tn_rc tn_yaml_bool(const struct tn_yaml *map, const char *key, bool *out, struct tn_err *err);
/* Pushes a copy of each item of a list, or of a lone scalar. */
tn_rc tn_yaml_strings(const struct tn_yaml *map, const char *key, struct tn_strvec *out,
                      struct tn_err *err);

/* Fails unless node is of that kind. An empty value passes for a list or a map. */
tn_rc tn_yaml_expect(const struct tn_yaml *node, enum tn_yaml_kind kind, struct tn_err *err);
/* Fails, with a suggestion, unless map is a map whose keys are all in the NULL-ended list. */
tn_rc tn_yaml_check_keys(const struct tn_yaml *map, const char *const *allowed, struct tn_err *err);
/* Fails with TN_EINPUT and "file:line: message". */
tn_rc tn_yaml_fail(const struct tn_yaml *node, struct tn_err *err, const char *format, ...)
    TN_PRINTF(3, 4);
bool tn_yaml_key_equal(const char *a, const char *b);

/* Plain true, false and numbers become JSON's; the caller frees. */
cJSON *tn_yaml_to_json(const struct tn_yaml *node);

/* TN_YAML_EACH(item, list_or_map): the container may be NULL. */
#define TN_YAML_EACH(item, container)                                                       \
    for (const struct tn_yaml *const *item##_at = tn_yaml_begin(container), *(item) = NULL; \
         ((item) = *item##_at) != NULL; item##_at++)
const struct tn_yaml *const *tn_yaml_begin(const struct tn_yaml *container); /* NULL-ended */

#endif
