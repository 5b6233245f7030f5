#include "editor.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 16 << 20, NOT_FOUND = 127 };

static const char *editor_command(void)
{
    const char *command = getenv("VISUAL");
    if (tn_is_empty(command))
        command = getenv("EDITOR");
    return tn_is_empty(command) ? "vi" : command;
}

/* To any other editor, +LINE would be the name of a second file. */
static bool takes_line_number(const char *command)
{
    static const char *const editors[] = {"vi",    "vim",         "nvim", "gvim", "nano", "emacs",
                                          "micro", "emacsclient", "kak",  "joe",  "mg",   "hx"};
    char *program = tn_strndup(command, strcspn(command, " "));
    bool known = false;
    for (size_t i = 0; i < TN_COUNT(editors); i++)
        known = known || tn_equal(tn_path_name(program), editors[i]);
    free(program);
    return known;
}

static tn_rc spawn(struct tn_editor *editor, int line, struct tn_err *err)
{
    const char *command = editor_command();
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, "sh", "-c", NULL);
    tn_strvec_pushf(&argv, "%s \"$@\"", command);
    tn_strvec_push(&argv, "tenon");
    if (line > 0 && takes_line_number(command))
        tn_strvec_pushf(&argv, "+%d", line);
    tn_strvec_push(&argv, editor->path);
    posix_spawnattr_t attributes;
    sigset_t every_signal;
    sigfillset(&every_signal);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &every_signal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    errno = posix_spawn(&editor->pid, "/bin/sh", NULL, &attributes, argv.items, environ);
    tn_rc rc = errno ? tn_fail_errno(err, TN_EENV, "cannot start the editor") : TN_OK;
    posix_spawnattr_destroy(&attributes);
    tn_strvec_release(&argv);
    return rc;
}

static void discard(struct tn_editor *editor)
{
    struct tn_err ignored; /* a scratch file that stays behind does no harm */
    if (editor->folder)
        tn_fs_remove_tree(editor->folder, &ignored);
    tn_editor_release(editor);
}

tn_rc tn_editor_start(struct tn_editor *editor, const char *file_name, const char *text, int line,
                      struct tn_err *err)
{
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-edit-", &editor->folder, err));
    editor->path = tn_path_join(editor->folder, tn_path_name(file_name));
    tn_rc rc = tn_fs_write_text(editor->path, text, err);
    if (rc == TN_OK)
        rc = spawn(editor, line, err);
    if (rc != TN_OK)
        discard(editor);
    return rc;
}

bool tn_editor_finish(struct tn_editor *editor, char **text, struct tn_err *err)
{
    int status = 0;
    if (waitpid(editor->pid, &status, WNOHANG) == 0)
        return false;
    *text = NULL;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND) {
        tn_fail(err, TN_EENV, "the editor '%s' was not found", editor_command());
        tn_err_hint(err, "set $VISUAL or $EDITOR");
        discard(editor);
        return true;
    }
    if (status != 0)
        tn_fail(err, TN_EINPUT, "the editor failed or gave up, so nothing was changed");
    else if (tn_fs_read_text(editor->path, MAX_FILE_BYTES, text, err) == TN_OK)
        discard(editor);
    if (editor->path)
        tn_err_hint(err, "your text is in %s", editor->path);
    tn_editor_release(editor);
    return true;
}

void tn_editor_release(struct tn_editor *editor)
{
    free(editor->folder);
    free(editor->path);
    *editor = (struct tn_editor){0};
}
