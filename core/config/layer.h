/* The checked settings from one source, in the order given. {0} is an empty layer. */
#ifndef TN_CONFIG_LAYER_H
#define TN_CONFIG_LAYER_H

#include "base/json.h"
#include "config/keys.h"

struct tn_setting {
    const struct tn_key *key;
    char *name;
    char *text;             /* for a list, its items between commas */
    struct tn_strvec items; /* of a list */
    int line;               /* in its file, or 0 */
};

struct tn_layer {
    TN_VEC(struct tn_setting) settings;
};

/* Each adds to the layer, which the caller releases whatever they return. An empty value is no
 * setting. Relative paths start from the file's folder, or from the working folder. */
tn_rc tn_layer_parse(struct tn_layer *layer, const char *path, const char *text,
                     struct tn_err *err);
tn_rc tn_layer_read_file(struct tn_layer *layer, const char *path, struct tn_err *err);
tn_rc tn_layer_read_flags(struct tn_layer *layer, const cJSON *flags, struct tn_err *err);
tn_rc tn_layer_read_environment(struct tn_layer *layer, struct tn_err *err);
void tn_layer_read_defaults(struct tn_layer *layer);

const struct tn_setting *tn_layer_find(const struct tn_layer *layer, const char *name);
void tn_layer_release(struct tn_layer *layer);

#endif
