#include "config/config.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "config/files.h"
#include "config/trust.h"

#include <sys/stat.h>

struct tn_config {
    struct tn_layer layers[TN_CONFIG_FLAG + 1];
    char *user_file;
    char *project_file;
    char *project_root;
    bool trusted;
};

static const struct tn_setting *find_secret(const struct tn_layer *layer)
{
    TN_EACH (const struct tn_setting, setting, &layer->settings)
        if (setting->key->guard == TN_KEY_SECRET)
            return setting;
    return NULL;
}

static tn_rc read_user_file(struct tn_config *config, struct tn_err *err)
{
    struct tn_layer *layer = &config->layers[TN_CONFIG_USER];
    TN_TRY(tn_config_check_alone(config->user_file, false, err));
    TN_TRY(tn_layer_read_file(layer, config->user_file, err));
    const struct tn_setting *secret = find_secret(layer);
    struct stat status;
    if (secret && stat(config->user_file, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO))) {
        tn_fail(err, TN_EINPUT, "%s holds %s, and other users have access to it", config->user_file,
                secret->name);
        return tn_err_hint(err, "run: chmod 600 %s", config->user_file);
    }
    return TN_OK;
}

static tn_rc read_project_file(struct tn_config *config, struct tn_err *err)
{
    struct tn_layer *layer = &config->layers[TN_CONFIG_PROJECT];
    TN_TRY(tn_config_check_alone(config->project_file, true, err));
    TN_TRY(tn_layer_read_file(layer, config->project_file, err));
    const struct tn_setting *secret = find_secret(layer);
    if (secret) {
        tn_fail(err, TN_EINPUT, "%s:%d: %s is not allowed in a project's file",
                config->project_file, secret->line, secret->name);
        return tn_err_hint(err, "remove it there, and run: tenon config set %s -", secret->name);
    }
    config->trusted = tn_trust_is_given(config->project_file, layer);
    return TN_OK;
}

static bool is_held_back(const struct tn_config *config, const struct tn_setting *setting)
{
    return !config->trusted && tn_trust_is_needed(config->project_file, setting);
}

static const struct tn_setting *look_up(const struct tn_config *config, const char *name,
                                        enum tn_config_source *source)
{
    for (*source = TN_CONFIG_FLAG;; (*source)--) {
        const struct tn_setting *setting = tn_layer_find(&config->layers[*source], name);
        if (setting && !(*source == TN_CONFIG_PROJECT && is_held_back(config, setting)))
            return setting;
        if (*source == TN_CONFIG_DEFAULT)
            break;
    }
    if (!tn_key_find(name))
        tn_bug(__FILE__, __LINE__, name);
    return NULL;
}

static tn_rc read_project(struct tn_config *config, const char *near, struct tn_err *err)
{
    const char *named = tn_config_str(config, "project.root");
    config->project_root = named ? tn_strdup(named) : tn_config_find_project(near);
    config->project_file = tn_config_project_file(config->project_root);
    TN_TRY(read_project_file(config, err));
    named = tn_config_str(config, "project.root");
    if (!named)
        return TN_OK;
    tn_set_string(&config->project_root, named);
    if (tn_fs_is_dir(named))
        return TN_OK;
    tn_fail(err, TN_EINPUT, "the project's root %s is not a folder", named);
    return tn_err_hint(err, "check --project-root, or the setting project.root");
}

tn_rc tn_config_load(const cJSON *flags, const char *near, struct tn_config **out,
                     struct tn_err *err)
{
    struct tn_config *config = TN_NEW(struct tn_config);
    config->user_file = tn_config_user_file();
    tn_layer_read_defaults(&config->layers[TN_CONFIG_DEFAULT]);
    tn_rc rc = tn_layer_read_flags(&config->layers[TN_CONFIG_FLAG], flags, err);
    if (rc == TN_OK)
        rc = tn_layer_read_environment(&config->layers[TN_CONFIG_ENVIRONMENT], err);
    if (rc == TN_OK)
        rc = read_user_file(config, err);
    if (rc == TN_OK)
        rc = read_project(config, near, err);
    if (rc == TN_OK)
        *out = config;
    else
        tn_config_free(config);
    return rc;
}

void tn_config_free(struct tn_config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < TN_COUNT(config->layers); i++)
        tn_layer_release(&config->layers[i]);
    free(config->user_file);
    free(config->project_file);
    free(config->project_root);
    free(config);
}

const char *tn_config_str(const struct tn_config *config, const char *key)
{
    enum tn_config_source source;
    const struct tn_setting *setting = look_up(config, key, &source);
    return setting ? setting->text : NULL;
}

int64_t tn_config_int(const struct tn_config *config, const char *key)
{
    const char *text = tn_config_str(config, key);
    int64_t value = 0;
    return text && tn_parse_int(text, &value) ? value : (int64_t)tn_config_double(config, key);
}

double tn_config_double(const struct tn_config *config, const char *key)
{
    const char *text = tn_config_str(config, key);
    double value = 0;
    return text && tn_parse_double(text, &value) ? value : 0;
}

bool tn_config_bool(const struct tn_config *config, const char *key)
{
    return tn_equal(tn_config_str(config, key), "true");
}

void tn_config_list(const struct tn_config *config, const char *key, struct tn_strvec *out)
{
    enum tn_config_source source;
    const struct tn_setting *setting = look_up(config, key, &source);
    for (size_t i = 0; setting && i < setting->items.len; i++)
        tn_strvec_push(out, setting->items.items[i]);
}

enum tn_config_source tn_config_source(const struct tn_config *config, const char *key)
{
    enum tn_config_source source;
    look_up(config, key, &source);
    return source;
}

const char *tn_config_source_name(enum tn_config_source source)
{
    static const char *const names[] = {"default", "user", "project", "environment", "flag"};
    return names[source];
}

void tn_config_family(const struct tn_config *config, const char *prefix, struct tn_strvec *out)
{
    size_t stem = strlen(prefix);
    while (stem > 0 && strchr(".*", prefix[stem - 1]))
        stem--;
    for (size_t i = 0; i < TN_COUNT(config->layers); i++)
        TN_EACH (const struct tn_setting, setting, &config->layers[i].settings)
            if (strncmp(setting->name, prefix, stem) == 0 && setting->name[stem] == '.' &&
                tn_config_str(config, setting->name))
                tn_strvec_push_unique(out, setting->name + stem + 1);
}

const char *tn_config_project_root(const struct tn_config *config)
{
    return config->project_root;
}

const char *tn_config_workspace(const struct tn_config *config)
{
    return tn_config_str(config, "workspace");
}

static void push_dotenv_files(const char *folder, struct tn_strvec *out)
{
    struct tn_strvec names = {0};
    struct tn_err unreadable;
    tn_fs_list(folder, &names, &unreadable);
    tn_strvec_push_unique(&names, ".env");
    TN_EACH (char *, name, &names) {
        char *path = tn_path_join(folder, *name);
        /* A folder of that name is a virtual environment. */
        bool secret =
            tn_equal(*name, ".env") || tn_equal(*name, ".envrc") || tn_starts_with(*name, ".env.");
        if (secret && !tn_fs_is_dir(path))
            tn_strvec_push_unique(out, path);
        free(path);
    }
    tn_strvec_release(&names);
}

void tn_config_secret_files(const struct tn_config *config, struct tn_strvec *out)
{
    tn_strvec_push(out, config->user_file);
    push_dotenv_files(config->project_root, out);
    char *settings_folder = tn_path_parent(config->project_file);
    push_dotenv_files(settings_folder, out);
    free(settings_folder);
}

void tn_config_held_back(const struct tn_config *config, struct tn_strvec *out)
{
    TN_EACH (const struct tn_setting, setting, &config->layers[TN_CONFIG_PROJECT].settings)
        if (is_held_back(config, setting))
            tn_strvec_pushf(out, "%s: %s", setting->name, setting->text);
}

tn_rc tn_config_require_trust(const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec names = {0};
    TN_EACH (const struct tn_setting, setting, &config->layers[TN_CONFIG_PROJECT].settings) {
        enum tn_config_source source = tn_config_source(config, setting->name);
        if (is_held_back(config, setting) && source < TN_CONFIG_PROJECT)
            tn_strvec_push(&names, setting->name);
    }
    if (names.len == 0)
        return TN_OK;
    char *list = tn_strvec_join(&names, ", ");
    char *folder = tn_path_parent(config->project_file);
    tn_fail(err, TN_EINPUT, "%s sets %s, and you have not trusted it", config->project_file, list);
    tn_err_hint(err, "read that file, then run `tenon config trust` in %s", folder);
    free(folder);
    free(list);
    tn_strvec_release(&names);
    return TN_EINPUT;
}

tn_rc tn_config_trust(const struct tn_config *config, struct tn_err *err)
{
    return tn_trust_give(config->project_file, &config->layers[TN_CONFIG_PROJECT], err);
}
