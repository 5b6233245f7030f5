/* Which keys run which action: the defaults of actions.def, less what the user's file changes. */
#ifndef TN_KEYMAP_H
#define TN_KEYMAP_H

#include "action.h"
#include "base/buf.h"
#include "base/yaml.h"

enum { TN_MAX_KEYS_PER_ACTION = 8 };

struct tn_keymap {
    struct tn_binding {
        uint32_t keys[TN_MAX_KEYS_PER_ACTION];
        size_t count;
        char hint[48]; /* the first key's name, or ":name" */
    } of[TN_ACTION_COUNT];
};

void tn_keymap_init(struct tn_keymap *keymap);
/* Applies {scope: {action: keys}}. Fails, with file and line, on an unknown name or on two
 * actions of one scope that share a key. */
tn_rc tn_keymap_apply(struct tn_keymap *keymap, const struct tn_yaml *root, struct tn_err *err);
/* The defaults, and keys.yaml in the user's settings folder if there is one. */
tn_rc tn_keymap_load(struct tn_keymap *keymap, struct tn_err *err);

/* TN_ACTION_COUNT if the key does nothing in that scope. */
enum tn_action tn_keymap_find(const struct tn_keymap *keymap, const char *scope, uint32_t key);
void tn_keymap_put_keys(const struct tn_keymap *keymap, enum tn_action action, struct tn_buf *out);

#endif
