#include "config/layer.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"

/* Another tool's names for a library's interpreter, which scripts for it already export. */
static const struct {
    const char *variable;
    const char *name;
} BORROWED_VARIABLES[] = {
    {"XAMT_PADDLE_PY", "libraries.paddle"},
    {"XAMT_MINDSPORE_PY", "libraries.mindspore"},
    {"XAMT_CHAINER_PY", "libraries.chainer"},
    {"XAMT_MXNET_PY", "libraries.mxnet"},
};

const struct tn_setting *tn_layer_find(const struct tn_layer *layer, const char *name)
{
    TN_EACH (const struct tn_setting, setting, &layer->settings)
        if (tn_equal_fold(setting->name, name))
            return setting;
    return NULL;
}

/* Of the setting that was added last. */
static tn_rc check_items(struct tn_layer *layer, struct tn_err *err)
{
    struct tn_setting *setting = &layer->settings.items[layer->settings.len - 1];
    TN_EACH (char *, item, &setting->items) {
        char *plain;
        TN_TRY(tn_key_check_form(setting->key, *item, &plain, err));
        free(*item);
        *item = plain;
    }
    return TN_OK;
}

static tn_rc add(struct tn_layer *layer, const char *name, const char *value, const char *folder,
                 struct tn_err *err)
{
    const struct tn_key *key = tn_key_find(name);
    if (!key)
        return tn_key_unknown(name, err);
    if (tn_is_empty(value))
        return TN_OK;
    struct tn_setting setting = {.key = key};
    TN_TRY(tn_key_check(key, value, folder, &setting.text, err));
    setting.name = tn_key_spell(key, name);
    if (key->type == TN_KEY_LIST)
        tn_strvec_split(&setting.items, setting.text, ",\n");
    TN_PUSH(&layer->settings, setting);
    return check_items(layer, err);
}

static tn_rc add_list(struct tn_layer *layer, const struct tn_key *key, const char *name,
                      const struct tn_yaml *node, struct tn_err *err)
{
    TN_YAML_EACH (item, node)
        if (item->kind != TN_YAML_SCALAR)
            return tn_fail(err, TN_EINPUT, "each item of %s must be one value", name);
    struct tn_setting setting = {.key = key, .name = tn_key_spell(key, name)};
    TN_YAML_EACH (item, node)
        tn_strvec_push(&setting.items, item->text);
    setting.text = tn_strvec_join(&setting.items, ",");
    TN_PUSH(&layer->settings, setting);
    return check_items(layer, err);
}

static tn_rc add_node(struct tn_layer *layer, const char *name, const struct tn_yaml *node,
                      const char *folder, struct tn_err *err)
{
    const struct tn_key *key = tn_key_find(name);
    if (!key)
        return tn_key_unknown(name, err);
    char *spelled = tn_key_spell(key, name);
    const struct tn_setting *earlier = tn_layer_find(layer, spelled);
    free(spelled);
    if (earlier) {
        tn_fail(err, TN_EINPUT, "%s was already set on line %d", earlier->name, earlier->line);
        return tn_err_hint(err, "keep one of the two");
    }
    if (node->kind == TN_YAML_LIST && key->type == TN_KEY_LIST)
        return add_list(layer, key, name, node, err);
    if (node->kind == TN_YAML_LIST || node->kind == TN_YAML_MAP) {
        tn_fail(err, TN_EINPUT, "%s takes one value", name);
        return tn_err_hint(err, "put a value that starts with { or [ in quotes");
    }
    return add(layer, name, node->kind == TN_YAML_SCALAR ? node->text : NULL, folder, err);
}

static tn_rc add_section(struct tn_layer *layer, const char *prefix, const struct tn_yaml *map,
                         const char *folder, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    TN_YAML_EACH (node, map) {
        char *name = tn_format("%s%s%s", prefix, *prefix ? "." : "", node->key);
        size_t before = layer->settings.len;
        bool is_key = tn_key_find(name) != NULL;
        if (!is_key && node->kind == TN_YAML_MAP && node->len > 0) {
            rc = add_section(layer, name, node, folder, err);
        } else if (!is_key && tn_key_is_section(name)) {
            if (node->kind != TN_YAML_NULL && node->kind != TN_YAML_MAP)
                rc = tn_yaml_fail(node, err, "%s must hold indented 'key: value' lines", name);
        } else if ((rc = add_node(layer, name, node, folder, err)) != TN_OK) {
            tn_err_wrap(err, "%s:%d", node->file, node->line);
        } else if (layer->settings.len > before) {
            layer->settings.items[before].line = node->line;
        }
        free(name);
        if (rc != TN_OK)
            break;
    }
    return rc;
}

tn_rc tn_layer_parse(struct tn_layer *layer, const char *path, const char *text, struct tn_err *err)
{
    struct tn_yaml *root = NULL;
    TN_TRY(tn_yaml_parse(path, text, strlen(text), &root, err));
    char *folder = tn_path_parent(path);
    tn_rc rc = tn_yaml_expect(root, TN_YAML_MAP, err);
    if (rc == TN_OK)
        rc = add_section(layer, "", root, folder, err);
    free(folder);
    tn_yaml_free(root);
    return rc;
}

tn_rc tn_layer_read_file(struct tn_layer *layer, const char *path, struct tn_err *err)
{
    if (!tn_fs_exists(path))
        return TN_OK;
    char *text = NULL;
    TN_TRY(tn_fs_read_text(path, TN_YAML_MAX_BYTES, &text, err));
    tn_rc rc = tn_layer_parse(layer, path, text, err);
    free(text);
    return rc;
}

tn_rc tn_layer_read_flags(struct tn_layer *layer, const cJSON *flags, struct tn_err *err)
{
    if (!cJSON_IsObject(flags))
        return TN_OK;
    TN_JSON_EACH (flag, flags) {
        if (cJSON_IsNull(flag))
            continue;
        char *value = cJSON_IsString(flag) ? tn_strdup(flag->valuestring) : tn_json_text(flag);
        tn_rc rc = add(layer, flag->string, value, ".", err);
        free(value);
        TN_TRY(rc);
    }
    return TN_OK;
}

static tn_rc add_variable(struct tn_layer *layer, const char *variable, const char *name,
                          struct tn_err *err)
{
    if (add(layer, name, getenv(variable), ".", err) != TN_OK)
        return tn_err_wrap(err, "$%s", variable);
    return TN_OK;
}

tn_rc tn_layer_read_environment(struct tn_layer *layer, struct tn_err *err)
{
    for (const struct tn_key *key = tn_keys; key->name; key++)
        if (key->variable)
            TN_TRY(add_variable(layer, key->variable, key->name, err));
    for (size_t i = 0; i < TN_COUNT(BORROWED_VARIABLES); i++)
        TN_TRY(
            add_variable(layer, BORROWED_VARIABLES[i].variable, BORROWED_VARIABLES[i].name, err));
    return TN_OK;
}

void tn_layer_read_defaults(struct tn_layer *layer)
{
    struct tn_err err;
    for (const struct tn_key *key = tn_keys; key->name; key++) {
        tn_rc rc = key->fallback ? add(layer, key->name, key->fallback, ".", &err) : TN_OK;
        TN_ASSERT(rc == TN_OK);
    }
}

void tn_layer_release(struct tn_layer *layer)
{
    TN_EACH (struct tn_setting, setting, &layer->settings) {
        free(setting->name);
        free(setting->text);
        tn_strvec_release(&setting->items);
    }
    TN_VEC_RELEASE(&layer->settings);
}
