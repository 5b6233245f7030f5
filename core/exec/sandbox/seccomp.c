#include "exec/sandbox/seccomp.h"

#include "exec/sandbox/landlock.h"
#include "exec/sandbox/syscall_proxy.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#endif

bool tn_seccomp_enter(const tn_seccomp_filter *filter, int *listener)
{
    struct sock_fprog program = {(unsigned short)filter->len, filter->items};
    long fd =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    if (fd >= 0)
        *listener = (int)fd;
    return fd >= 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

#ifndef NATIVE_ARCH

bool tn_seccomp_available(void)
{
    return false;
}

void tn_seccomp_build(const struct tn_sandbox_spec *spec, tn_seccomp_filter *filter)
{
    (void)spec;
    (void)filter;
}

#else

/* Numbers that every processor shares. Calls after the last known one are answered as unknown. */
enum { IO_URING_SETUP = 425, CLONE3 = 435, OPENAT2 = 437, FCHMODAT2 = 452, LAST_KNOWN_CALL = 462 };

/* They reach beyond any sandbox: keys in the kernel, and a ring that this filter cannot see. */
static const int ALWAYS_REFUSED[] = {
    IO_URING_SETUP, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_bpf, SYS_perf_event_open,
};

/* What namespaces and read-only mounts would have stopped, and Landlock does not. */
static const int REFUSED_WITHOUT_NAMESPACES[] = {
    SYS_fchown,      SYS_fchownat,     SYS_setxattr,     SYS_lsetxattr,  SYS_fsetxattr, SYS_unshare,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, SYS_setns,      SYS_shmget,    SYS_shmat,
    SYS_shmctl,      SYS_semget,       SYS_semop,        SYS_semtimedop, SYS_semctl,    SYS_msgget,
    SYS_msgsnd,      SYS_msgrcv,       SYS_msgctl,       SYS_mq_open,    SYS_mq_unlink,
#ifdef __x86_64__
    SYS_chown,       SYS_lchown,       SYS_utime,        SYS_utimes,     SYS_futimesat,
#endif
};

bool tn_seccomp_available(void)
{
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) < 0 && errno == EFAULT;
}

static void put(tn_seccomp_filter *filter, int code, uint32_t value, int if_true, int if_false)
{
    TN_PUSH(filter,
            (struct sock_filter){(uint16_t)code, (uint8_t)if_true, (uint8_t)if_false, value});
}

static void load(tn_seccomp_filter *filter, size_t offset)
{
    put(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void fail_with(tn_seccomp_filter *filter, int error)
{
    put(filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (uint32_t)error, 0, 0);
}

/* Each rule expects the call's number to be loaded, and leaves it so. */
static void refuse(tn_seccomp_filter *filter, int call, int error)
{
    put(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)call, 0, 1);
    fail_with(filter, error);
}

/* Refuses the call by whether the masked low half of an argument equals a value. */
static void refuse_by_argument(tn_seccomp_filter *filter, int call, size_t argument, uint32_t mask,
                               uint32_t value, bool when_equal)
{
    put(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)call, 0, 5);
    load(filter, offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t));
    put(filter, BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
    put(filter, BPF_JMP | BPF_JEQ | BPF_K, value, !when_equal, when_equal);
    fail_with(filter, EPERM);
    load(filter, offsetof(struct seccomp_data, nr));
}

static void refuse_if(tn_seccomp_filter *filter, int call, size_t argument, uint32_t value)
{
    refuse_by_argument(filter, call, argument, UINT32_MAX, value, true);
}

/* A named socket answers even on a read-only mount, and a datagram needs no connection. CUDA does
 * not start without a Unix socket for sequenced packets: it listens on one, and looks for its MPS
 * daemon with another. So it may make those, and no socket ever meets another. */
static void confine_sockets(const struct tn_sandbox_spec *spec, tn_seccomp_filter *filter)
{
    enum { TYPE_MASK = 0xF };
    if (spec->devices) {
        refuse_by_argument(filter, SYS_socket, 0, UINT32_MAX, AF_UNIX, false);
        refuse_by_argument(filter, SYS_socket, 1, TYPE_MASK, SOCK_SEQPACKET, false);
        refuse(filter, SYS_connect, ENOENT);
        refuse(filter, SYS_accept, EPERM);
        refuse(filter, SYS_accept4, EPERM);
    } else if (spec->level == TN_CONTAIN_LANDLOCK) {
        refuse(filter, SYS_socket, EPERM);
    } else {
        refuse_if(filter, SYS_socket, 0, AF_UNIX);
        refuse_if(filter, SYS_socket, 0, AF_VSOCK);
    }
    refuse_by_argument(filter, SYS_socketpair, 1, TYPE_MASK & ~(SOCK_STREAM ^ SOCK_SEQPACKET),
                       SOCK_STREAM, false);
}

static void stand_in_for_namespaces(tn_seccomp_filter *filter)
{
    for (size_t i = 0; i < TN_COUNT(REFUSED_WITHOUT_NAMESPACES); i++)
        refuse(filter, REFUSED_WITHOUT_NAMESPACES[i], EPERM);
    for (const int *call = tn_syscall_proxy_calls; *call >= 0; call++) {
        put(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)*call, 0, 1);
        put(filter, BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF, 0, 0);
    }
    refuse(filter, FCHMODAT2, ENOSYS);
    refuse(filter, CLONE3, ENOSYS); /* its flags lie in memory; the C library falls back on clone */
    refuse_by_argument(filter, SYS_clone, 0, CLONE_NEWUSER, 0, false);
    refuse_by_argument(filter, SYS_prlimit64, 0, UINT32_MAX, 0, false);
    refuse_by_argument(filter, SYS_setpriority, 0, UINT32_MAX, 0, false);
    refuse_by_argument(filter, SYS_setpriority, 1, UINT32_MAX, 0, false);
    refuse_if(filter, SYS_ioctl, 1, FS_IOC_SETFLAGS);
    refuse_if(filter, SYS_ioctl, 1, FS_IOC_FSSETXATTR);
    refuse_if(filter, SYS_kill, 0, (uint32_t)-1);
    if (tn_landlock_abi() < TN_LANDLOCK_TRUNCATE_ABI) {
        enum { ACCESS_MODE = 03, TRUNCATING = 01000 }; /* O_RDONLY | O_TRUNC empties a file too */
        refuse(filter, SYS_truncate, EPERM);
        refuse(filter, OPENAT2, ENOSYS);
        refuse_by_argument(filter, SYS_openat, 2, ACCESS_MODE | TRUNCATING, TRUNCATING, true);
#ifdef SYS_open
        refuse_by_argument(filter, SYS_open, 1, ACCESS_MODE | TRUNCATING, TRUNCATING, true);
#endif
    }
}

void tn_seccomp_build(const struct tn_sandbox_spec *spec, tn_seccomp_filter *filter)
{
    load(filter, offsetof(struct seccomp_data, arch));
    put(filter, BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0);
    fail_with(filter, ENOSYS);
    load(filter, offsetof(struct seccomp_data, nr));
    put(filter, BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN_CALL, 0, 1);
    fail_with(filter, ENOSYS);

    for (size_t i = 0; i < TN_COUNT(ALWAYS_REFUSED); i++)
        refuse(filter, ALWAYS_REFUSED[i], EPERM);
    confine_sockets(spec, filter);
    if (spec->level == TN_CONTAIN_LANDLOCK)
        stand_in_for_namespaces(filter);
    put(filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
}

#endif
