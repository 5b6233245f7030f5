/* Preloaded into tenon by tests/support/faults.py, to make the Nth call of one kind fail.
 *
 *     FAULT_KIND     write (to a file or a folder), spawn, or http
 *     FAULT_FIRST    the number of the first call that fails, from 1
 *     FAULT_LAST     and of the last
 *     FAULT_LOG      gets a line for each call of that kind: made or failed, its stack, its name
 *
 * The count is shared with tenon's forks. Programs that tenon starts are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { MAX_FRAMES = 64 };

static char kind[16];
static char log_path[4096];
static long first;
static long last;
static atomic_long *count;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

__attribute__((constructor)) static void start(void)
{
    snprintf(log_path, sizeof(log_path), "%s", setting("FAULT_LOG"));
    first = strtol(setting("FAULT_FIRST"), NULL, 10);
    last = strtol(setting("FAULT_LAST"), NULL, 10);
    count = mmap(NULL, sizeof(*count), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    snprintf(kind, sizeof(kind), "%s", setting("FAULT_KIND"));
    unsetenv("LD_PRELOAD");
}

/* Stands for the way through tenon's own code that led to the call. */
static unsigned long stack_hash(void)
{
    void *frames[MAX_FRAMES];
    unsigned long hash = 0;
    for (int i = backtrace(frames, MAX_FRAMES); i-- > 0;) {
        Dl_info owner;
        if (dladdr(frames[i], &owner) && !strstr(owner.dli_fname, ".so"))
            hash = hash * 1000003 + (unsigned long)((char *)frames[i] - (char *)owner.dli_fbase);
    }
    return hash;
}

static void note(const char *call, const char *subject, bool failed)
{
    char line[4200];
    int len = snprintf(line, sizeof(line), "%s %lx %s %.4096s\n", failed ? "failed" : "made",
                       stack_hash(), call, subject);
    long fd = syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    syscall(SYS_write, fd, line, len);
    syscall(SYS_close, fd);
}

static bool fails(const char *its_kind, int error, const char *call, const char *subject)
{
    if (strcmp(kind, its_kind) != 0 || !strncmp(subject, "/proc/", strlen("/proc/")))
        return false;
    long number = ++*count;
    bool failed = first <= number && number <= last;
    note(call, subject, failed);
    errno = error;
    return failed;
}

static bool disk_is_full(const char *call, const char *path)
{
    return fails("write", ENOSPC, call, path);
}

static bool file_fails(const char *call, int fd)
{
    struct stat status;
    if (fd <= STDERR_FILENO || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char link[32];
    char path[4096] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof(path) - 1) > 0 && disk_is_full(call, path);
}

static bool network_fails(const char *call, int fd)
{
    int domain = 0;
    socklen_t size = sizeof(domain);
    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size);
    return domain == AF_INET && fails("http", ECONNRESET, call, "");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

ssize_t write(int fd, const void *bytes, size_t len)
{
    return file_fails("write", fd) ? -1 : REAL(write)(fd, bytes, len);
}

ssize_t pwrite64(int fd, const void *bytes, size_t len, off64_t offset)
{
    return file_fails("write", fd) ? -1 : REAL(pwrite64)(fd, bytes, len, offset);
}

int fsync(int fd)
{
    return file_fails("sync", fd) ? -1 : REAL(fsync)(fd);
}

int fdatasync(int fd)
{
    return file_fails("sync", fd) ? -1 : REAL(fdatasync)(fd);
}

static int open_or_fail(const char *path, int flags, va_list arguments)
{
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    if (flags & O_CREAT && access(path, F_OK) != 0 && disk_is_full("create", path))
        return -1;
    return REAL(open64)(path, flags, mode);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_or_fail(path, flags, arguments);
    va_end(arguments);
    return fd;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && disk_is_full("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}

char *mkdtemp(char *pattern)
{
    return disk_is_full("mkdir", pattern) ? NULL : REAL(mkdtemp)(pattern);
}

int rename(const char *from, const char *to)
{
    return disk_is_full("rename", to) ? -1 : REAL(rename)(from, to);
}

pid_t fork(void)
{
    return fails("spawn", EAGAIN, "fork", "") ? -1 : REAL(fork)();
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const env[])
{
    if (fails("spawn", EAGAIN, "spawn", path))
        return EAGAIN;
    return REAL(posix_spawn)(pid, path, actions, attributes, argv, env);
}

int pipe2(int fds[2], int flags)
{
    return fails("spawn", EMFILE, "pipe", "") ? -1 : REAL(pipe2)(fds, flags);
}

int socketpair(int domain, int type, int protocol, int fds[2])
{
    return fails("spawn", EMFILE, "socketpair", "") ? -1
                                                    : REAL(socketpair)(domain, type, protocol, fds);
}

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    return network_fails("connect", fd) ? -1 : REAL(connect)(fd, address, size);
}

ssize_t send(int fd, const void *bytes, size_t len, int flags)
{
    return network_fails("send", fd) ? -1 : REAL(send)(fd, bytes, len, flags);
}

ssize_t recv(int fd, void *bytes, size_t len, int flags)
{
    return network_fails("receive", fd) ? -1 : REAL(recv)(fd, bytes, len, flags);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
