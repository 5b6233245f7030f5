#include "keymap.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "widgets/key.h"

#include <stdio.h>

static bool is_bound(const struct tn_binding *binding, uint32_t key)
{
    for (size_t i = 0; i < binding->count; i++)
        if (binding->keys[i] == key)
            return true;
    return false;
}

/* Binds the keys between spaces. On failure err has no place in a file yet. */
static tn_rc bind_keys(struct tn_keymap *keymap, enum tn_action action, const char *names,
                       struct tn_err *err)
{
    struct tn_binding binding = {0};
    struct tn_strvec words = {0};
    tn_strvec_split(&words, names, " ");
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < words.len; i++) {
        size_t len = strlen(words.items[i]);
        if (len > 1 && words.items[i][len - 1] == ',')
            words.items[i][len - 1] = '\0';
        uint32_t key = tn_press_parse(words.items[i]);
        if (key == TN_PRESS_NONE)
            rc = tn_fail(err, TN_EINPUT, "'%s' is not a key", words.items[i]);
        else if (binding.count == TN_MAX_KEYS_PER_ACTION)
            rc = tn_fail(err, TN_EINPUT, "an action can have %d keys", TN_MAX_KEYS_PER_ACTION);
        else if (!is_bound(&binding, key))
            binding.keys[binding.count++] = key;
    }
    struct tn_buf hint = {0};
    if (binding.count > 0)
        tn_press_put_name(&hint, binding.keys[0]);
    else
        tn_buf_printf(&hint, ":%s", tn_actions[action].name);
    snprintf(binding.hint, sizeof binding.hint, "%s", hint.data);
    keymap->of[action] = binding;
    tn_buf_release(&hint);
    tn_strvec_release(&words);
    return rc;
}

void tn_keymap_init(struct tn_keymap *keymap)
{
    struct tn_err err;
    for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++) {
        tn_rc rc = bind_keys(keymap, action, tn_actions[action].keys, &err);
        TN_ASSERT(rc == TN_OK);
    }
}

enum tn_action tn_keymap_find(const struct tn_keymap *keymap, const char *scope, uint32_t key)
{
    enum tn_action action = 0;
    while (action < TN_ACTION_COUNT &&
           !(is_bound(&keymap->of[action], key) && tn_equal(tn_actions[action].scope, scope)))
        action++;
    return action;
}

void tn_keymap_put_keys(const struct tn_keymap *keymap, enum tn_action action, struct tn_buf *out)
{
    for (size_t i = 0; i < keymap->of[action].count; i++) {
        tn_buf_puts(out, i > 0 ? " " : "");
        tn_press_put_name(out, keymap->of[action].keys[i]);
    }
}

/* *action is set only on TN_OK. */
static tn_rc find_action(const struct tn_yaml *scope, const struct tn_yaml *entry,
                         enum tn_action *action, struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = entry->key};
    const char *other_scope = NULL;
    for (enum tn_action at = 0; at < TN_ACTION_COUNT; at++) {
        bool in_scope = tn_yaml_key_equal(tn_actions[at].scope, scope->key);
        bool named = tn_yaml_key_equal(tn_actions[at].name, entry->key);
        if (in_scope && named) {
            *action = at;
            return TN_OK;
        }
        if (in_scope)
            tn_suggestion_offer(&suggestion, tn_actions[at].name);
        else if (named)
            other_scope = tn_actions[at].scope;
    }
    tn_yaml_fail(entry, err, "'%s' has no action '%s'", scope->key, entry->key);
    if (other_scope)
        return tn_err_hint(err, "it belongs under '%s:'", other_scope);
    if (suggestion.best)
        return tn_err_hint(err, "did you mean '%s'?", suggestion.best);
    return tn_err_hint(err, "`man tenon` lists the actions");
}

static tn_rc apply_entry(struct tn_keymap *keymap, const struct tn_yaml *scope,
                         const struct tn_yaml *entry, enum tn_action action, struct tn_err *err)
{
    struct tn_strvec keys = {0};
    tn_rc rc = tn_yaml_strings(scope, entry->key, &keys, err);
    char *names = tn_strvec_join(&keys, " ");
    struct tn_err cause;
    if (rc == TN_OK &&
        bind_keys(keymap, action, tn_equal_fold(names, "none") ? "" : names, &cause) != TN_OK) {
        tn_yaml_fail(entry, err, "%s", cause.text);
        rc = tn_err_hint(err, "write a character, Ctrl-X, F1, Enter, Space, Tab, Up, PgDn or none");
    }
    free(names);
    tn_strvec_release(&keys);
    return rc;
}

static tn_rc check_clash(const struct tn_keymap *keymap, enum tn_action action,
                         const struct tn_yaml *entry, struct tn_err *err)
{
    const struct tn_binding *binding = &keymap->of[action];
    for (enum tn_action other = 0; other < TN_ACTION_COUNT; other++) {
        if (other == action || !tn_equal(tn_actions[other].scope, tn_actions[action].scope))
            continue;
        for (size_t i = 0; i < binding->count; i++)
            if (is_bound(&keymap->of[other], binding->keys[i])) {
                struct tn_buf name = {0};
                tn_press_put_name(&name, binding->keys[i]);
                tn_yaml_fail(entry, err, "the key %s is bound to both '%s' and '%s'", name.data,
                             tn_actions[action].name, tn_actions[other].name);
                tn_buf_release(&name);
                return tn_err_hint(err, "give '%s' another key, or write '%s: none'",
                                   tn_actions[other].name, tn_actions[other].name);
            }
    }
    return TN_OK;
}

static tn_rc check_scopes(const struct tn_yaml *root, struct tn_err *err)
{
    struct tn_strvec names = {0};
    for (const struct tn_scope_info *scope = tn_scopes; scope->name; scope++)
        tn_strvec_push(&names, scope->name);
    tn_rc rc = tn_yaml_check_keys(root, (const char *const *)names.items, err);
    tn_strvec_release(&names);
    return rc;
}

tn_rc tn_keymap_apply(struct tn_keymap *keymap, const struct tn_yaml *root, struct tn_err *err)
{
    const struct tn_yaml *entries[TN_ACTION_COUNT] = {0};
    TN_TRY(check_scopes(root, err));
    TN_YAML_EACH (scope, root) {
        TN_TRY(tn_yaml_expect(scope, TN_YAML_MAP, err));
        TN_YAML_EACH (entry, scope) {
            enum tn_action action = 0;
            TN_TRY(find_action(scope, entry, &action, err));
            TN_TRY(apply_entry(keymap, scope, entry, action, err));
            entries[action] = entry;
        }
    }
    for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++)
        if (entries[action])
            TN_TRY(check_clash(keymap, action, entries[action], err));
    return TN_OK;
}

tn_rc tn_keymap_load(struct tn_keymap *keymap, struct tn_err *err)
{
    static const char *const names[] = {"keys.yaml", "keys.yml"};
    tn_keymap_init(keymap);
    char *folder = tn_path_user_config();
    struct tn_yaml *root = NULL;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && !root && i < TN_COUNT(names); i++) {
        char *path = tn_path_join(folder, names[i]);
        if (tn_fs_exists(path))
            rc = tn_yaml_load(path, &root, err);
        free(path);
    }
    if (root)
        rc = tn_keymap_apply(keymap, root, err);
    tn_yaml_free(root);
    free(folder);
    return rc;
}
