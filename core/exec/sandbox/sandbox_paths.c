#include "exec/sandbox/sandbox_paths.h"

#include "base/path.h"
#include "exec/interpreter.h"
#include "exec/sandbox/hidden.h"
#include "exec/sandbox/mask.h"

#include <limits.h>

/* bwrap takes 9000 arguments, and a hidden folder needs four. */
enum { MAX_HIDDEN = 2000 };
/* A folder of sandbox.read may hold millions of files. */
enum { LENT_FOLDER_DEPTH = 2 };

void tn_sandbox_listed_folders(const char *name, struct tn_strvec *out)
{
    struct tn_strvec listed = {0};
    tn_strvec_split(&listed, getenv(name) ? getenv(name) : "", ":");
    for (size_t i = 0; i < listed.len; i++)
        tn_strvec_push_take(out, tn_path_absolute(listed.items[i]));
    tn_strvec_release(&listed);
}

/* A relative path in the setting starts from the project's root. */
static void push_setting_paths(const struct tn_config *config, const char *key,
                               struct tn_strvec *out)
{
    struct tn_strvec listed = {0};
    tn_config_list(config, key, &listed);
    for (size_t i = 0; i < listed.len; i++) {
        const char *item = listed.items[i];
        char *path =
            item[0] == '~' ? tn_strdup(item) : tn_path_join(tn_config_project_root(config), item);
        tn_strvec_push_take(out, tn_path_absolute(path));
        free(path);
    }
    tn_strvec_release(&listed);
}

/* Takes out of `secrets` what is wanted by its own name: an environment may be called .env. */
static void drop_wanted(struct tn_strvec *secrets, const struct tn_strvec *wanted)
{
    struct tn_strvec real_wanted = {0};
    struct tn_strvec kept = {0};
    TN_EACH (char *const, path, wanted)
        tn_strvec_push_take(&real_wanted, tn_path_real(*path));
    TN_EACH (char *const, secret, secrets) {
        char *real = tn_path_real(*secret);
        if (!tn_strvec_has(&real_wanted, real))
            tn_strvec_push(&kept, *secret);
        free(real);
    }
    tn_strvec_release(&real_wanted);
    tn_strvec_release(secrets);
    *secrets = kept;
}

static bool lies_in_hidden(const struct tn_map *hidden, const struct tn_strvec *shown,
                           const char *path)
{
    char *above = tn_strdup(path);
    bool found = false;
    for (char *slash; !found && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        if (tn_strvec_has(shown, above))
            break;
        found = tn_map_has(hidden, above);
    }
    free(above);
    return found;
}

/* Sorts them, and leaves out repeats and what a hidden folder holds. */
static void drop_covered(struct tn_strvec *hidden, const struct tn_strvec *shown)
{
    struct tn_map seen = {0};
    struct tn_strvec kept = {0};
    tn_strvec_sort(hidden);
    TN_EACH (char *const, path, hidden) {
        if (!tn_map_has(&seen, *path) && !lies_in_hidden(&seen, shown, *path))
            tn_strvec_push(&kept, *path);
        tn_map_put(&seen, *path, NULL);
    }
    tn_map_release(&seen, NULL);
    tn_strvec_release(hidden);
    *hidden = kept;
}

static void settle_hidden(struct tn_sandbox_spec *spec, const struct tn_config *config)
{
    tn_hidden_elsewhere(config, &spec->hidden);
    drop_wanted(&spec->hidden, &spec->read_paths);
    tn_hidden_by_setting(config, &spec->hidden);
    drop_covered(&spec->hidden, &spec->read_paths);
}

static bool is_in_dot_folder_or_outside(const char *path, const char *root)
{
    return !tn_path_inside(path, root) || strstr(path + strlen(root), "/.");
}

tn_rc tn_sandbox_paths_init(struct tn_sandbox_spec *spec, const struct tn_config *config,
                            struct tn_err *err)
{
    const char *root = tn_config_project_root(config);
    struct tn_strvec packages = {0};
    struct tn_strvec lent = {0};
    tn_interpreter_package_folders(spec->python, &packages);
    push_setting_paths(config, "sandbox.read", &lent);
    tn_strvec_push(&spec->read_paths, root);
    tn_interpreter_read_paths(spec->python, &spec->read_paths);
    tn_sandbox_listed_folders("LD_LIBRARY_PATH", &spec->read_paths);

    tn_hidden_below(root, INT_MAX, &spec->hidden);
    TN_EACH (char *const, folder, &packages) /* other projects, on PYTHONPATH or editable */
        if (is_in_dot_folder_or_outside(*folder, root) && !strstr(*folder, "-packages"))
            tn_hidden_below(*folder, INT_MAX, &spec->hidden);
    TN_EACH (char *const, path, &lent) {
        tn_strvec_push(&spec->read_paths, *path);
        tn_hidden_below(*path, LENT_FOLDER_DEPTH, &spec->hidden);
    }
    if (!tn_path_inside(root, tn_config_workspace(config)))
        tn_strvec_push_unique(&spec->hidden, tn_config_workspace(config));
    settle_hidden(spec, config);
    tn_strvec_release(&lent);
    tn_strvec_release(&packages);
    if (spec->level != TN_CONTAIN_BUBBLEWRAP || spec->hidden.len <= MAX_HIDDEN)
        return TN_OK;
    tn_fail(err, TN_ELIMIT, "%zu files are to be hidden, such as %s; the sandbox can hide %d",
            spec->hidden.len, spec->hidden.items[spec->hidden.len / 2], MAX_HIDDEN);
    return tn_err_hint(err, "name the folder that holds most of them in sandbox.hide");
}

void tn_sandbox_spec_show(struct tn_sandbox_spec *spec, const struct tn_config *config,
                          const char *path)
{
    if (tn_is_secret_file(config, path))
        return;
    tn_strvec_push(&spec->read_paths, path);
    tn_mask_pieces_spare(&spec->masked, path);
    tn_hidden_below(path, INT_MAX, &spec->hidden);
    settle_hidden(spec, config);
}
