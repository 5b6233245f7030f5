#include "exec/sandbox/bubblewrap.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void push_mount(const struct tn_view_rule *rule, struct tn_strvec *argv)
{
    static const char *const binds[] = {
        [TN_ACCESS_READ] = "--ro-bind",
        [TN_ACCESS_WRITE] = "--bind",
        [TN_ACCESS_DEVICE] = "--dev-bind",
    };
    if (rule->access != TN_ACCESS_HIDE)
        tn_strvec_push_all(argv, binds[rule->access], rule->path, rule->path, NULL);
    else if (rule->is_folder)
        tn_strvec_push_all(argv, "--tmpfs", rule->path, NULL);
    else
        tn_strvec_push_all(argv, "--dev-bind", "/dev/null", rule->path, NULL);
}

/* Leaves only the folders of the sandbox's own processes writable. */
static tn_rc close_kernel_files(struct tn_strvec *argv, struct tn_err *err)
{
    struct tn_strvec names = {0};
    tn_rc rc = tn_fs_list("/proc", &names, err);
    TN_EACH (char *const, name, &names) {
        char *path = tn_path_join("/proc", *name);
        struct stat status;
        if (!isdigit((unsigned char)**name) && lstat(path, &status) == 0 &&
            !S_ISLNK(status.st_mode) &&
            (S_ISDIR(status.st_mode) || (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))))
            tn_strvec_push_all(argv, "--ro-bind-try", path, path, NULL);
        free(path);
    }
    tn_strvec_release(&names);
    return rc;
}

tn_rc tn_bubblewrap_argv(const struct tn_fs_view *view, const char *private_tmp, const char *cwd,
                         int filter_fd, struct tn_strvec *argv, struct tn_err *err)
{
    char *program = tn_path_find_program("bwrap");
    if (!program)
        return tn_fail(err, TN_EENV, "bwrap is not on PATH");
    tn_strvec_push_take(argv, program);
    tn_strvec_push_all(argv, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop",
                       "ALL", NULL);
    if (filter_fd) {
        tn_strvec_push(argv, "--seccomp");
        tn_strvec_pushf(argv, "%d", filter_fd);
    }

    /* Mounts apply in order, and a project in the root folder must not cover the private ones. */
    size_t first = 0;
    if (view->rules.len > 0 && tn_equal(view->rules.items[0].path, "/"))
        push_mount(&view->rules.items[first++], argv);
    tn_strvec_push_all(argv, "--proc", "/proc", "--dev", "/dev", "--bind", private_tmp, "/dev/shm",
                       "--bind", private_tmp, "/tmp", NULL);
    for (size_t i = first; i < view->rules.len; i++)
        push_mount(&view->rules.items[i], argv);
    TN_EACH (const struct tn_view_link, link, &view->links)
        if (!tn_equal(link->path, "/tmp") && !tn_path_inside(link->path, "/proc"))
            tn_strvec_push_all(argv, "--symlink", link->target, link->path, NULL);

    /* The rest lives in memory, where nothing would count what is written. */
    TN_EACH (const struct tn_view_rule, rule, &view->rules)
        if (rule->access == TN_ACCESS_HIDE && rule->is_folder)
            tn_strvec_push_all(argv, "--remount-ro", rule->path, NULL);
    if (view->names_threads)
        TN_TRY(close_kernel_files(argv, err));
    else
        tn_strvec_push_all(argv, "--remount-ro", "/proc", NULL);
    tn_strvec_push_all(argv, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd, "--",
                       NULL);
    return TN_OK;
}

int tn_bubblewrap_status(int wait_status)
{
    int signal = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) - 128 : 0;
    return signal > 0 && signal <= SIGSYS ? W_EXITCODE(0, signal) : wait_status;
}
