/* The table of settings, which drives loading, `tenon config`, and the manual. */
#ifndef TN_CONFIG_KEYS_H
#define TN_CONFIG_KEYS_H

#include "base/err.h"

enum tn_key_type {
    TN_KEY_TEXT,
    TN_KEY_PATH,    /* made absolute against the file that set it, or the working folder */
    TN_KEY_PROGRAM, /* a path, or a name to look for on PATH */
    TN_KEY_INT,
    TN_KEY_NUMBER,
    TN_KEY_BOOL,
    TN_KEY_CHOICE,
    TN_KEY_LIST, /* a YAML list, or words between commas */
};

enum tn_key_guard {
    TN_KEY_OPEN,
    TN_KEY_CONFINED, /* a path that is guarded only when it leads out of the project */
    TN_KEY_GUARDED,  /* runs a command, weakens the sandbox or directs a secret */
    TN_KEY_SECRET,   /* never in a project's file; masked when listed */
};

/* What a text, or each item of a list, must look like. */
enum tn_key_form { TN_FORM_ANY, TN_FORM_PATH, TN_FORM_TEMPLATE, TN_FORM_VARIABLE };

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
    enum tn_key_form form;
};

extern const struct tn_key tn_keys[]; /* ends with a NULL name */

/* Names match whatever their letter case, and '-' matches '_'. NULL when there is none. */
const struct tn_key *tn_key_find(const char *name);
/* The usual spelling of a name that belongs to key. The caller frees. */
char *tn_key_spell(const struct tn_key *key, const char *name);
bool tn_key_is_family(const struct tn_key *key);
/* Whether some key's name goes on from this one, as "api.model" does from "api". */
bool tn_key_is_section(const char *name);
/* Fails with TN_EINPUT, suggesting the key that was probably meant. */
tn_rc tn_key_unknown(const char *name, struct tn_err *err);
/* Checks a typed value and gives its usual spelling. A relative path starts from `folder`, or
 * stays as typed when that is NULL. The caller frees *out, which is set only on TN_OK. */
tn_rc tn_key_check(const struct tn_key *key, const char *value, const char *folder, char **out,
                   struct tn_err *err);
/* The same for the form of one value or item: curly quotes go, and a path's \ becomes /. */
tn_rc tn_key_check_form(const struct tn_key *key, const char *value, char **out,
                        struct tn_err *err);

#endif
