#include "compare/revision.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <unistd.h>

/* An untracked file may be generated, and needed by the old code too. But a new package would hide
 * the module that it replaces. */
static bool is_shared(const struct tn_revision *revision, const struct tn_git_change *change)
{
    if (!change || !change->untracked)
        return !change;
    char *module = tn_replace(change->name, "/__init__.py", ".py");
    bool hides = !tn_equal(module, change->name) && tn_map_has(&revision->changes, module);
    free(module);
    return !hides;
}

static void note_folders(struct tn_map *folders, const char *name)
{
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        char *folder = tn_strndup(name, (size_t)(slash - name) + 1);
        tn_map_put(folders, folder, NULL);
        free(folder);
    }
}

/* `folder` is "" or ends with a slash. */
static tn_rc link_entries(const struct tn_revision *revision, const struct tn_map *folders,
                          const char *folder, struct tn_err *err)
{
    char *from = tn_format("%s/%s", revision->git.top, folder);
    char *to = tn_format("%s/%s", revision->tree, folder);
    struct tn_strvec names = {0};
    tn_rc rc = TN_OK;
    if (tn_fs_is_dir(from) && (rc = tn_fs_make_dirs(to, err)) == TN_OK)
        rc = tn_fs_list(from, &names, err);
    for (size_t i = 0; rc == TN_OK && i < names.len; i++) {
        const char *entry = names.items[i];
        char *name = tn_format("%s%s", folder, entry), *inner = tn_format("%s/", name);
        char *source = tn_format("%s%s", from, entry), *link = tn_format("%s%s", to, entry);
        bool wanted = is_shared(revision, tn_map_get(&revision->changes, name)) &&
                      !tn_fs_exists(link) && !tn_map_has(folders, inner) &&
                      !tn_equal(entry, "__pycache__") && !tn_equal(entry, ".git");
        if (wanted && symlink(source, link) != 0)
            rc = tn_fail_errno(err, TN_EIO, "cannot make %s", link);
        free(link);
        free(source);
        free(inner);
        free(name);
    }
    tn_strvec_release(&names);
    free(to);
    free(from);
    return rc;
}

static tn_rc write_old(const struct tn_revision *revision, const struct tn_git_change *change,
                       struct tn_host *host, struct tn_err *err)
{
    struct tn_buf content = {0};
    char *path = tn_path_join(revision->tree, change->name);
    tn_rc rc = tn_git_read_blob(&revision->git, change->old_blob, host, &content, err);
    if (rc == TN_OK)
        rc = tn_fs_write_atomic(path, tn_buf_str(&content), content.len, 0700, err);
    else if (rc != TN_ECANCEL)
        tn_err_wrap(err, "cannot read the old %s", change->name);
    free(path);
    tn_buf_release(&content);
    return rc;
}

/* Outside the project, the sandbox may see nothing but code. */
static bool matters(const struct tn_revision *revision, const char *root, const char *name)
{
    char *path = tn_path_join(revision->git.top, name);
    char *plain = tn_path_absolute(path); /* a commit can be made to hold ".." */
    bool inside = tn_path_inside(path, root) || tn_ends_with(name, ".py");
    inside &= tn_equal(path, plain);
    free(plain);
    free(path);
    return inside;
}

/* Links are made last, so that nothing is ever written through one. */
static tn_rc fill_tree(struct tn_revision *revision, const char *root, struct tn_host *host,
                       struct tn_err *err)
{
    struct tn_map folders = {0};
    tn_rc rc = TN_OK;
    tn_map_put(&folders, "", NULL);
    TN_EACH (struct tn_git_change, change, &revision->git.files) {
        if (rc != TN_OK || !matters(revision, root, change->name))
            continue;
        tn_map_put(&revision->changes, change->name, change);
        if (!is_shared(revision, change))
            note_folders(&folders, change->name);
        if (change->old_blob)
            rc = write_old(revision, change, host, err);
    }
    for (size_t i = 0; rc == TN_OK && i < folders.len; i++)
        rc = link_entries(revision, &folders, folders.entries[i].key, err);
    tn_map_release(&folders, NULL);
    return rc;
}

tn_rc tn_revision_open(struct tn_revision *revision, const char *project_root, const char *name,
                       struct tn_host *host, struct tn_err *err)
{
    char *made = NULL;
    *revision = (struct tn_revision){0};
    TN_TRY(tn_git_changes_read(&revision->git, project_root, name, host, err));
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-old-", &made, err));
    revision->tree = tn_path_real(made);
    char *root = tn_path_real(project_root);
    tn_rc rc = fill_tree(revision, root, host, err);
    free(root);
    free(made);
    return rc;
}

void tn_revision_release(struct tn_revision *revision)
{
    struct tn_err ignored;
    if (revision->tree)
        tn_fs_remove_tree(revision->tree, &ignored);
    free(revision->tree);
    tn_map_release(&revision->changes, NULL);
    tn_git_changes_release(&revision->git);
}

char *tn_revision_path(const struct tn_revision *revision, const char *path)
{
    char *real = tn_path_real(path);
    const char *top = revision->git.top;
    char *old = tn_path_inside(real, top) || tn_equal(real, top)
                    ? tn_format("%s%s", revision->tree, real + strlen(top))
                    : tn_strdup(path);
    free(real);
    return old;
}

const struct tn_git_change *tn_revision_change(const struct tn_revision *revision, const char *path)
{
    char *real = tn_path_real(path);
    const struct tn_git_change *change =
        tn_map_get(&revision->changes, tn_path_relative(real, revision->git.top));
    free(real);
    return change;
}
