/* Paths, templates and variables' names as people type them, on any system. */
#include "config/keys.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/typed.h"

#include <ctype.h>

static tn_rc check_path(const struct tn_key *key, char *path, struct tn_err *err)
{
    if (tn_fs_exists(path))
        return TN_OK;
    if (isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] && strchr("\\/", path[2])) {
        tn_fail(err, TN_EINPUT, "%s starts with a Windows drive: %s", key->name, path);
        return tn_err_hint(err, "give the path as this machine knows it");
    }
    for (char *at = path; *at; at++) {
        if (iscntrl((unsigned char)*at)) {
            tn_fail(err, TN_EINPUT, "%s holds a tab, a line break or the like", key->name);
            return tn_err_hint(err, "between double quotes, \\t and \\n are escapes: use /");
        }
        if (*at == '\\')
            *at = '/';
    }
    return TN_OK;
}

static size_t placeholder_length(const char *text)
{
    static const char *const names[] = {"{target}", "{target_slug}", "{project_root}"};
    for (size_t i = 0; i < TN_COUNT(names); i++)
        if (strncasecmp(text, names[i], strlen(names[i])) == 0)
            return strlen(names[i]);
    return 0;
}

static tn_rc check_template(const struct tn_key *key, const char *template, struct tn_err *err)
{
    size_t len;
    for (const char *at = template; *at; at += len) {
        if ((len = placeholder_length(at)))
            continue;
        char plain = tn_typed_char(at, &len);
        if (strchr("{}<>*\"`", plain) || (len > 1 && strchr("' ", plain)) ||
            tn_starts_with(at, "${") || tn_starts_with(at, "%s")) {
            tn_fail(err, TN_EINPUT, "%s would put %.*s into a file's name: %s", key->name, (int)len,
                    at, template);
            return tn_err_hint(err, "its placeholders are {target}, {target_slug} and "
                                    "{project_root}, as in tests/test_{target_slug}.py");
        }
    }
    if (tn_ends_with(template, ".py"))
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s must end with .py: %s", key->name, template);
    return tn_err_hint(err, "name a file, as in tests/test_{target_slug}.py");
}

static tn_rc check_variable(const struct tn_key *key, const char *item, struct tn_err *err)
{
    size_t len = strcspn(item, "=");
    bool valid = len > 0;
    for (size_t i = 0; i < len; i++)
        valid &= isalnum((unsigned char)item[i]) || strchr("_.-", item[i]);
    if (valid)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s: '%.*s' is not the name of a variable", key->name, (int)len, item);
    return tn_err_hint(err, "write NAME or NAME=value, with commas between them");
}

tn_rc tn_key_check_form(const struct tn_key *key, const char *value, char **out, struct tn_err *err)
{
    bool is_path = key->type == TN_KEY_PATH || key->type == TN_KEY_PROGRAM ||
                   key->form == TN_FORM_PATH || key->form == TN_FORM_TEMPLATE;
    char *bare = tn_typed_bare(value);
    tn_rc rc = is_path ? check_path(key, bare, err) : TN_OK;
    if (rc == TN_OK && key->form == TN_FORM_TEMPLATE)
        rc = check_template(key, bare, err);
    if (rc == TN_OK && key->form == TN_FORM_VARIABLE)
        rc = check_variable(key, bare, err);
    if (rc == TN_OK)
        *out = key->form == TN_FORM_TEMPLATE && tn_starts_with(bare, "~/") ? tn_path_absolute(bare)
                                                                           : tn_strdup(bare);
    free(bare);
    return rc;
}
