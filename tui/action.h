/* The one table behind keys, help, the key bar, the palette and the manual: actions.def. */
#ifndef TN_ACTION_H
#define TN_ACTION_H

enum tn_action {
#define TN_SCOPE(name, title)
#define TN_ACTION(id, scope, name, keys, label, help) TN_ACT_##id,
#include "actions.def"
#undef TN_SCOPE
#undef TN_ACTION
    TN_ACTION_COUNT
};

struct tn_action_info {
    const char *scope; /* where it applies */
    const char *name;  /* in the palette and in keys.yaml */
    const char *keys;  /* the defaults, between spaces; may be "" */
    const char *label; /* on the key bar, or NULL to stay off it */
    const char *help;
};

struct tn_scope_info {
    const char *name;
    const char *title;
};

extern const struct tn_action_info tn_actions[TN_ACTION_COUNT];
extern const struct tn_scope_info tn_scopes[]; /* in the manual's order; ends with a NULL name */

#endif
