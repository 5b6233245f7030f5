#include "action.h"

#include <stddef.h>

const struct tn_action_info tn_actions[TN_ACTION_COUNT] = {
#define TN_SCOPE(name, title)
#define TN_ACTION(id, scope, name, keys, label, help) {scope, name, keys, label, help},
#include "actions.def"
#undef TN_SCOPE
#undef TN_ACTION
};

const struct tn_scope_info tn_scopes[] = {
#define TN_SCOPE(name, title) {name, title},
#define TN_ACTION(id, scope, name, keys, label, help)
#include "actions.def"
#undef TN_SCOPE
#undef TN_ACTION
    {NULL, NULL},
};
