#include "exec/sandbox/syscall_proxy.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MODE_BITS = 01777, PROC_PATH_BYTES = 64 }; /* never set-user-id */

const int tn_syscall_proxy_calls[] = {
#ifdef SYS_chmod
    SYS_chmod,
#endif
    SYS_fchmod, SYS_fchmodat, SYS_utimensat, -1,
};

/* Any of those calls, in the form of the most general. Addresses are the caller's. */
struct change {
    int from;       /* a descriptor, or AT_FDCWD */
    uint64_t path;  /* 0 for the descriptor's own file */
    uint64_t value; /* a mode, or the address of two times */
    bool follows_link;
};

static struct change read_change(const struct seccomp_data *call)
{
    const __u64 *args = call->args;
    if (call->nr == SYS_fchmod)
        return (struct change){(int)args[0], 0, args[1], true};
    if (call->nr == SYS_fchmodat)
        return (struct change){(int)args[0], args[1], args[2], true};
    if (call->nr == SYS_utimensat)
        return (struct change){(int)args[0], args[1], args[2], !(args[3] & AT_SYMLINK_NOFOLLOW)};
    return (struct change){AT_FDCWD, args[0], args[1], true};
}

static ssize_t read_memory(pid_t pid, uint64_t address, void *out, size_t size)
{
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof(path), "/proc/%d/mem", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? -1 : pread(fd, out, size, (off_t)address);
    if (fd >= 0)
        close(fd);
    return got;
}

/* Opens the file as the caller would find it. From here on only the descriptor is used, so nothing
 * that the caller does between the check and the change can redirect it. */
static int open_subject(pid_t pid, const struct change *change)
{
    char start[PROC_PATH_BYTES];
    if (change->from == AT_FDCWD)
        snprintf(start, sizeof(start), "/proc/%d/cwd", pid);
    else
        snprintf(start, sizeof(start), "/proc/%d/fd/%d", pid, change->from);
    int from = open(start, O_PATH | O_CLOEXEC);
    if (!change->path)
        return from;

    char path[PATH_MAX] = "";
    read_memory(pid, change->path, path, sizeof(path) - 1);
    int fd = openat(from, path, O_PATH | O_CLOEXEC | (change->follows_link ? 0 : O_NOFOLLOW));
    int cause = errno;
    if (from >= 0)
        close(from);
    errno = cause;
    return fd;
}

static bool is_writable(const char *handle, const struct tn_strvec *writable)
{
    char real[PATH_MAX] = "";
    if (readlink(handle, real, sizeof(real) - 1) <= 0)
        return false;
    for (size_t i = 0; i < writable->len; i++)
        if (tn_path_inside(real, writable->items[i]))
            return true;
    return false;
}

/* Returns 0 or an errno. */
static int make_change(const struct seccomp_notif *held, const struct tn_strvec *writable)
{
    pid_t pid = (pid_t)held->pid;
    struct change change = read_change(&held->data);
    int fd = open_subject(pid, &change);
    if (fd < 0)
        return errno;
    char handle[PROC_PATH_BYTES];
    snprintf(handle, sizeof(handle), "/proc/self/fd/%d", fd);

    struct timespec times[2];
    int error;
    if (!is_writable(handle, writable))
        error = EPERM;
    else if (held->data.nr != SYS_utimensat)
        error = chmod(handle, change.value & MODE_BITS) == 0 ? 0 : errno;
    else if (change.value && read_memory(pid, change.value, times, sizeof(times)) != sizeof(times))
        error = EFAULT;
    else
        error = utimensat(AT_FDCWD, handle, change.value ? times : NULL, 0) == 0 ? 0 : errno;
    close(fd);
    return error;
}

void tn_syscall_proxy_serve(int listener, const struct tn_strvec *writable)
{
    struct seccomp_notif held = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) != 0)
        return;
    struct seccomp_notif_resp answer = {.id = held.id, .error = -make_change(&held, writable)};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
