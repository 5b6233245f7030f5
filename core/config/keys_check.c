/* Looks names up in the table of settings, and checks values against it. */
#include "config/keys.h"

#include "base/path.h"
#include "base/text.h"
#include "base/typed.h"
#include "base/yaml.h"

#include <ctype.h>

static int folded(char c)
{
    return c == '-' ? '_' : tolower((unsigned char)c);
}

static bool same_start(const char *a, const char *b, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (!a[i] || folded(a[i]) != folded(b[i]))
            return false;
    return true;
}

bool tn_key_is_family(const struct tn_key *key)
{
    return tn_ends_with(key->name, ".*");
}

const struct tn_key *tn_key_find(const char *name)
{
    const struct tn_key *family = NULL;
    for (const struct tn_key *key = tn_keys; key->name; key++) {
        size_t stem = strlen(key->name) - 1;
        if (!tn_key_is_family(key) && tn_yaml_key_equal(key->name, name))
            return key;
        if (tn_key_is_family(key) && same_start(name, key->name, stem) && name[stem])
            family = key;
    }
    return family;
}

char *tn_key_spell(const struct tn_key *key, const char *name)
{
    if (!tn_key_is_family(key))
        return tn_strdup(key->name);
    int stem = (int)strlen(key->name) - 1;
    return tn_lower(tn_format("%.*s%s", stem, key->name, name + stem));
}

bool tn_key_is_section(const char *name)
{
    size_t len = strlen(name);
    for (const struct tn_key *key = tn_keys; key->name; key++)
        if (same_start(key->name, name, len) && key->name[len] == '.')
            return true;
    return false;
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* A near spelling, else the right word in the wrong section. */
static const char *probably_meant(const char *name)
{
    struct tn_suggestion suggestion = {.typed = name};
    const char *misplaced = NULL;
    for (const struct tn_key *key = tn_keys; key->name; key++) {
        tn_suggestion_offer(&suggestion, key->name);
        if (!misplaced && tn_yaml_key_equal(last_part(key->name), last_part(name)))
            misplaced = key->name;
    }
    return suggestion.best ? suggestion.best : misplaced;
}

tn_rc tn_key_unknown(const char *name, struct tn_err *err)
{
    const char *meant = probably_meant(name);
    tn_fail(err, TN_EINPUT, "there is no setting '%s'", name);
    if (meant)
        return tn_err_hint(err, "did you mean '%s'?", meant);
    return tn_err_hint(err, "`tenon config list` shows them all");
}

static tn_rc check_number(const struct tn_key *key, const char *value, char **out,
                          struct tn_err *err)
{
    int64_t whole = 0;
    double number = 0;
    bool is_int = key->type == TN_KEY_INT;
    bool parsed = is_int ? tn_parse_int(value, &whole) : tn_parse_double(value, &number);
    if (is_int)
        number = (double)whole;
    if (parsed && number >= key->min && (key->max == 0 || number <= key->max)) {
        *out = is_int ? tn_format("%lld", (long long)whole) : tn_trim(tn_strdup(value));
        return TN_OK;
    }
    const char *kind = is_int ? "a whole number" : "a number";
    if (key->max == 0)
        return tn_fail(err, TN_EINPUT, "%s must be %s, %.10g or more, not '%s'", key->name, kind,
                       key->min, value);
    return tn_fail(err, TN_EINPUT, "%s must be %s from %.10g to %.10g, not '%s'", key->name, kind,
                   key->min, key->max, value);
}

static tn_rc check_choice(const struct tn_key *key, const char *value, char **out,
                          struct tn_err *err)
{
    struct tn_strvec choices = {0};
    tn_strvec_split(&choices, key->choices, "|");
    struct tn_suggestion suggestion = {.typed = value};
    const char *chosen = NULL;
    TN_EACH (char *, choice, &choices) {
        tn_suggestion_offer(&suggestion, *choice);
        if (tn_yaml_key_equal(*choice, value))
            chosen = *choice;
    }
    tn_rc rc = TN_OK;
    if (chosen) {
        *out = tn_strdup(chosen);
    } else {
        rc = tn_fail(err, TN_EINPUT, "%s must be one of %s, not '%s'", key->name, key->choices,
                     value);
        if (suggestion.best)
            tn_err_hint(err, "did you mean '%s'?", suggestion.best);
    }
    tn_strvec_release(&choices);
    return rc;
}

static char *resolve_path(const struct tn_key *key, const char *value, const char *folder)
{
    if (!folder || !*value)
        return tn_strdup(value);
    if (key->type == TN_KEY_PROGRAM && !strchr(value, '/')) {
        char *found = tn_path_find_program(value);
        if (found)
            return found;
    }
    char *joined = tn_starts_with(value, "~/") ? tn_strdup(value) : tn_path_join(folder, value);
    char *absolute = tn_path_absolute(joined);
    free(joined);
    return absolute;
}

tn_rc tn_key_check(const struct tn_key *key, const char *value, const char *folder, char **out,
                   struct tn_err *err)
{
    bool truth = false;
    char *plain;
    switch (key->type) {
    case TN_KEY_INT:
    case TN_KEY_NUMBER:
        return check_number(key, value, out, err);
    case TN_KEY_CHOICE:
        return check_choice(key, value, out, err);
    case TN_KEY_BOOL:
        if (!tn_parse_bool(value, &truth))
            return tn_fail(err, TN_EINPUT, "%s must be true or false, not '%s'", key->name, value);
        *out = tn_strdup(truth ? "true" : "false");
        return TN_OK;
    case TN_KEY_PATH:
    case TN_KEY_PROGRAM:
        TN_TRY(tn_key_check_form(key, value, &plain, err));
        *out = resolve_path(key, plain, folder);
        free(plain);
        return TN_OK;
    case TN_KEY_LIST:
        *out = tn_typed_bare(value);
        return TN_OK;
    default:
        return tn_key_check_form(key, value, out, err);
    }
}
