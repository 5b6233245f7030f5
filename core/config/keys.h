/* The table of settings, which drives loading, `tenon config`, and the manual. */
#ifndef TN_CONFIG_KEYS_H
#define TN_CONFIG_KEYS_H

#include "base/err.h"

enum tn_key_type {
    TN_KEY_TEXT,
    TN_KEY_PATH, /* made absolute against the file that set it, or the working folder */
    TN_KEY_INT,
    TN_KEY_NUMBER,
    TN_KEY_BOOL,
    TN_KEY_CHOICE,
    TN_KEY_LIST, /* a YAML list, or words between commas */
};

enum tn_key_guard {
    TN_KEY_OPEN,
    TN_KEY_GUARDED, /* runs a command, weakens the sandbox or directs a secret */
    TN_KEY_SECRET,  /* never in a project's file; masked when listed */
};

struct tn_key {
    const char *name; /* "api.model"; a family ends in ".*" */
    enum tn_key_type type;
    const char *fallback; /* NULL for unset */
    const char *help;
    const char *variable; /* in the environment, or NULL */
    const char *choices;  /* "a|b|c" */
    double min;           /* for numbers; there is no upper bound when max is 0 */
    double max;
    enum tn_key_guard guard;
};

extern const struct tn_key tn_keys[]; /* ends with a NULL name */

const struct tn_key *tn_key_find(const char *name); /* NULL when there is none */
/* Fails with TN_EINPUT, suggesting the key that was probably meant. */
tn_rc tn_key_unknown(const char *name, struct tn_err *err);
/* Checks a typed value and gives its usual spelling. The caller frees *out. */
tn_rc tn_key_check(const struct tn_key *key, const char *value, char **out, struct tn_err *err);

#endif
