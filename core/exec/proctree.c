#include "exec/proctree.h"

#include "base/clock.h"
#include "base/map.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* A process in uninterruptible sleep may outlast any wait. */
static const double KILL_PATIENCE = 10;
enum { STOP_ROUNDS = 8 };

bool tn_proc_file(char *text, size_t size, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof(path), format, arguments);
    va_end(arguments);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t got = read(fd, text, size - 1);
    close(fd);
    text[TN_MAX(got, 0)] = '\0';
    return got > 0;
}

bool tn_proc_read(pid_t pid, struct tn_proc *out)
{
    enum { STATE = 3, PARENT = 4, THREADS = 20, STARTED = 22, RESIDENT = 24 }; /* see proc(5) */
    char text[1024];
    char *at = tn_proc_file(text, sizeof(text), "/proc/%d/stat", pid) ? strrchr(text, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    char state = at[2];
    at += 3;
    uint64_t fields[RESIDENT + 1] = {0};
    for (int i = STATE + 1; i <= RESIDENT; i++)
        fields[i] = strtoull(at, &at, 10);
    *out = (struct tn_proc){
        .pid = pid,
        .parent = (pid_t)fields[PARENT],
        .started = fields[STARTED],
        .resident_bytes = fields[RESIDENT] * (uint64_t)sysconf(_SC_PAGESIZE),
        .stopped = state == 'T' || state == 't',
        .ended = (state == 'Z' || state == 'X') && fields[THREADS] <= 1,
    };
    return true;
}

bool tn_proc_running(const struct tn_proc *proc)
{
    struct tn_proc now;
    return tn_proc_read(proc->pid, &now) && now.started == proc->started && !now.ended;
}

void tn_proc_signal(const struct tn_proc *proc, int signal)
{
    if (proc->pid > 1 && tn_proc_running(proc))
        kill(proc->pid, signal);
}

static pid_t newest_pid(void)
{
    char text[128];
    const char *last =
        tn_proc_file(text, sizeof(text), "/proc/loadavg") ? strrchr(text, ' ') : NULL;
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

void tn_procs_read(pid_t since, tn_procs *all)
{
    if (since > 0 && newest_pid() < since)
        since = 0; /* the numbers have wrapped round */
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct tn_proc proc;
        if (pid > 0 && pid >= since && tn_proc_read(pid, &proc))
            TN_PUSH(all, proc);
    }
    closedir(folder);
}

static bool is_listed(const tn_procs *procs, pid_t pid)
{
    for (size_t i = 0; procs && i < procs->len; i++)
        if (procs->items[i].pid == pid)
            return true;
    return false;
}

void tn_procs_below(const tn_procs *all, pid_t top, const tn_procs *spared, tn_procs *out)
{
    struct tn_set family = {0};
    tn_set_add(&family, (uint64_t)top);
    for (size_t known = 0; known < family.len;) {
        known = family.len;
        TN_EACH (const struct tn_proc, proc, all)
            if (tn_set_has(&family, (uint64_t)proc->parent) && !is_listed(spared, proc->pid) &&
                tn_set_add(&family, (uint64_t)proc->pid))
                TN_PUSH(out, *proc);
    }
    tn_set_release(&family);
}

/* Returns whether any process still needed the signal. */
static bool signal_round(pid_t top, const struct tn_proc *since, const tn_procs *spared, int signal)
{
    tn_procs all = {0};
    tn_procs below = {0};
    tn_procs_read(since ? since->pid : 0, &all);
    tn_procs_below(&all, top, spared, &below);
    bool found = false;
    /* The youngest are the ones that fork. */
    for (size_t i = below.len; i-- > 0;) {
        const struct tn_proc *proc = &below.items[i];
        if (proc->ended || (signal == SIGSTOP && proc->stopped) ||
            (since && proc->started < since->started))
            continue;
        if (getpgid(proc->pid) == proc->pid) /* a group gets it at once, however fast it grows */
            kill(-proc->pid, signal);
        kill(proc->pid, signal);
        found = true;
    }
    TN_VEC_RELEASE(&below);
    TN_VEC_RELEASE(&all);
    return found;
}

/* A killed process leaves room for another, and a stopped one does not. So where killing does not
 * end it at once, all are stopped first. */
bool tn_proc_kill_below(pid_t top, const struct tn_proc *since, const tn_procs *spared)
{
    if (top <= 1) /* every process of the machine is below those */
        return false;
    double deadline = tn_now() + KILL_PATIENCE;
    while (signal_round(top, since, spared, SIGKILL)) {
        if (tn_now() > deadline)
            return false;
        usleep(1000);
        for (int round = 0; round < STOP_ROUNDS && signal_round(top, since, spared, SIGSTOP);
             round++)
            continue;
    }
    return true;
}
