#include "target/git.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/process.h"

enum { GIT_SECONDS = 120, FILES_A_COMMAND = 500 };

static struct tn_strvec command(const char *name)
{
    struct tn_strvec argv = {0};
    /* A repository's settings can name a file monitor, which git would run. */
    tn_strvec_push_all(&argv, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", name,
                       NULL);
    return argv;
}

static tn_rc run_take(struct tn_strvec *argv, const char *folder, struct tn_host *host,
                      struct tn_buf *out, struct tn_err *err)
{
    struct tn_program program = {argv->items, folder, .timeout = GIT_SECONDS, .stdout_to = out};
    tn_rc rc = tn_program_check(&program, host, err);
    tn_strvec_release(argv);
    return rc;
}

static tn_rc parse_revision(const char *folder, const char *option, const char *operand,
                            struct tn_host *host, char **out, struct tn_err *err)
{
    struct tn_strvec argv = command("rev-parse");
    struct tn_buf line = {0};
    tn_strvec_push_all(&argv, option, operand, NULL);
    tn_rc rc = run_take(&argv, folder, host, &line, err);
    tn_buf_truncate(&line, line.len - (line.len > 0));
    *out = tn_buf_detach(&line);
    return rc;
}

static tn_rc find_commit(struct tn_git_changes *changes, const char *folder, const char *revision,
                         struct tn_host *host, struct tn_err *err)
{
    tn_rc rc = parse_revision(folder, "--show-toplevel", NULL, host, &changes->top, err);
    if (rc == TN_EENV && strstr(err->text, "not a git repository"))
        return tn_fail(err, TN_EINPUT, "%s is not in a git repository", folder);
    TN_TRY(rc);
    char *wanted = tn_format("%s^{commit}", revision);
    rc = *revision == '-' ? TN_EENV
                          : parse_revision(folder, "--verify", wanted, host, &changes->commit, err);
    free(wanted);
    if (rc != TN_EENV)
        return rc;
    tn_fail(err, TN_EINPUT, "the repository has no revision '%s'", revision);
    return tn_err_hint(err,
                       "name a commit, a branch or a tag; a shallow clone may have to fetch it");
}

/* Each entry is ":MODE MODE BLOB BLOB STATUS", then a name. */
static tn_rc list_tracked(struct tn_git_changes *changes, struct tn_host *host, struct tn_err *err)
{
    struct tn_strvec argv = command("diff-index");
    struct tn_buf list = {0};
    tn_strvec_push_all(&argv, "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules",
                       changes->commit, "--", NULL);
    tn_rc rc = run_take(&argv, changes->top, host, &list, err);
    for (size_t at = 0; rc == TN_OK && at + 1 < list.len;) {
        struct tn_strvec fields = {0};
        tn_strvec_split(&fields, list.data + at, ": ");
        const char *name = list.data + TN_MIN(at + strlen(list.data + at) + 1, list.len);
        at = (size_t)(name - list.data) + strlen(name) + 1;
        bool added = fields.len == 5 && tn_equal(fields.items[0], "000000");
        if (added || (fields.len == 5 && tn_starts_with(fields.items[0], "100")))
            TN_PUSH(
                &changes->files,
                (struct tn_git_change){tn_strdup(name), added ? NULL : tn_strdup(fields.items[2])});
        tn_strvec_release(&fields);
    }
    tn_buf_release(&list);
    return rc;
}

static void forget(struct tn_git_changes *changes, size_t index)
{
    free(changes->files.items[index].name);
    free(changes->files.items[index].old_blob);
    TN_REMOVE(&changes->files, index);
}

/* The index is not refreshed, so a file that was only touched or copied is listed too. */
static tn_rc forget_unchanged(struct tn_git_changes *changes, size_t from, size_t to,
                              struct tn_host *host, struct tn_err *err)
{
    struct tn_strvec argv = command("hash-object");
    struct tn_buf blobs = {0};
    struct tn_span blob;
    TN_VEC(size_t) asked = {0};
    tn_strvec_push(&argv, "--");
    for (size_t i = to; i-- > from;) {
        char *path = tn_path_join(changes->top, changes->files.items[i].name);
        if (changes->files.items[i].old_blob && tn_fs_is_file(path)) {
            tn_strvec_push(&argv, changes->files.items[i].name);
            TN_PUSH(&asked, i);
        }
        free(path);
    }
    tn_rc rc = run_take(&argv, changes->top, host, &blobs, err);
    const char *cursor = tn_buf_str(&blobs);
    for (size_t i = 0; rc == TN_OK && i < asked.len && tn_next_line(&cursor, &blob); i++)
        if (strncmp(changes->files.items[asked.items[i]].old_blob, blob.data, blob.len) == 0)
            forget(changes, asked.items[i]);
    TN_VEC_RELEASE(&asked);
    tn_buf_release(&blobs);
    return rc;
}

static tn_rc list_untracked(struct tn_git_changes *changes, const struct tn_strvec *tracked,
                            struct tn_host *host, struct tn_err *err)
{
    struct tn_strvec argv = command("ls-files");
    struct tn_buf list = {0};
    tn_strvec_push_all(&argv, "-z", "--others", "--exclude-standard", NULL);
    tn_rc rc = run_take(&argv, changes->top, host, &list, err);
    for (size_t at = 0; rc == TN_OK && at < list.len; at += strlen(list.data + at) + 1)
        if (!tn_strvec_has(tracked, list.data + at))
            TN_PUSH(&changes->files, (struct tn_git_change){tn_strdup(list.data + at), NULL, true});
    tn_buf_release(&list);
    return rc;
}

tn_rc tn_git_changes_read(struct tn_git_changes *out, const char *folder, const char *revision,
                          struct tn_host *host, struct tn_err *err)
{
    *out = (struct tn_git_changes){0};
    TN_TRY(find_commit(out, folder, revision, host, err));
    TN_TRY(list_tracked(out, host, err));
    struct tn_strvec tracked = {0};
    TN_EACH (struct tn_git_change, file, &out->files)
        tn_strvec_push(&tracked, file->name);
    tn_rc rc = TN_OK;
    for (size_t to = out->files.len; rc == TN_OK && to > 0; to -= TN_MIN(to, FILES_A_COMMAND))
        rc = forget_unchanged(out, to - TN_MIN(to, FILES_A_COMMAND), to, host, err);
    rc = rc == TN_OK ? list_untracked(out, &tracked, host, err) : rc;
    tn_strvec_release(&tracked);
    return rc;
}

void tn_git_changes_release(struct tn_git_changes *changes)
{
    while (changes->files.len)
        forget(changes, changes->files.len - 1);
    TN_VEC_RELEASE(&changes->files);
    free(changes->top);
    free(changes->commit);
    *changes = (struct tn_git_changes){0};
}

tn_rc tn_git_read_blob(const struct tn_git_changes *changes, const char *blob, struct tn_host *host,
                       struct tn_buf *out, struct tn_err *err)
{
    struct tn_strvec argv = command("cat-file");
    tn_strvec_push_all(&argv, "blob", blob, NULL);
    return run_take(&argv, changes->top, host, out, err);
}
