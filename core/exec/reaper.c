#include "exec/reaper.h"

#include "base/fs.h"
#include "exec/proctree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The reaper's own descriptors follow the program's. */
enum { LIFELINE_FD = TN_LAUNCH_FDS, FAILURE_FD, REAPER_FDS };

/* Leaves open only the wanted descriptors, each under its index. */
static void arrange_fds(int wanted[REAPER_FDS])
{
    int null = open("/dev/null", O_RDWR);
    for (int i = 0; i < REAPER_FDS; i++)
        wanted[i] = fcntl(wanted[i] > 0 ? wanted[i] : null, F_DUPFD, REAPER_FDS);
    for (int i = 0; i < REAPER_FDS; i++)
        dup3(wanted[i], i, i < TN_LAUNCH_FDS ? 0 : O_CLOEXEC);
    tn_close_fds_from(REAPER_FDS);
}

static _Noreturn void report_failure(void)
{
    int cause = errno;
    tn_fs_write_all(FAILURE_FD, &cause, sizeof(cause));
    _exit(127);
}

static _Noreturn void become_program(const struct tn_launch *launch, int to_reaper)
{
    for (int i = STDERR_FILENO + 1; i < TN_LAUNCH_FDS; i++)
        if (launch->fds[i] <= 0)
            close(i);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int calls = 0;
    if ((!launch->cwd || chdir(launch->cwd) == 0) &&
        (!launch->confine || launch->confine(launch->context, &calls)) &&
        tn_send_with_fds(to_reaper, "", 1, &calls, calls > 0) == 1)
        execve(launch->path, launch->argv, launch->envp);
    report_failure();
}

/* Waits for the children that have ended, and returns whether any other is left. */
static bool reap(pid_t program, int *status, bool *ended)
{
    for (;;) {
        int any_status;
        pid_t pid = waitpid(-1, &any_status, WNOHANG);
        if (pid <= 0)
            return pid == 0;
        if (pid == program) {
            *status = any_status;
            *ended = true;
        }
    }
}

/* Returns the program's status once nothing is left of it. */
static int keep(const struct tn_launch *launch, pid_t program, int signals, int calls)
{
    int status = SIGKILL;
    bool ended = false;
    for (bool stop = false; !ended && !stop;) {
        struct pollfd fds[] = {{LIFELINE_FD, POLLIN}, {signals, POLLIN}, {calls, POLLIN}};
        poll(fds, TN_COUNT(fds), -1);
        if (fds[2].revents & POLLIN)
            launch->serve(launch->context, calls);
        else if (fds[2].revents)
            calls = -1;
        struct signalfd_siginfo info;
        stop =
            fds[0].revents || (read(signals, &info, sizeof(info)) > 0 && info.ssi_signo != SIGCHLD);
        reap(program, &status, &ended);
    }
    if (!ended)
        kill(-program, SIGKILL);
    for (int round = 0; round < 3 && reap(program, &status, &ended); round++)
        tn_proc_kill_below(getpid(), NULL, NULL);
    reap(program, &status, &ended);
    return status;
}

/* tenon holds the lifeline open until the reaper has gone, unless it dies first. */
static bool tenon_died(void)
{
    struct pollfd lifeline = {LIFELINE_FD, POLLIN};
    while (poll(&lifeline, 1, -1) < 0 && errno == EINTR)
        continue;
    return lifeline.revents & POLLHUP;
}

static _Noreturn void become_reaper(const struct tn_launch *launch, int lifeline, int failure)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_NAME, "tenon-reaper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    int wanted[REAPER_FDS] = {[LIFELINE_FD] = lifeline, [FAILURE_FD] = failure};
    memcpy(wanted, launch->fds, sizeof(launch->fds));
    arrange_fds(wanted);

    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    int handover[2];
    if (signals < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, handover) != 0)
        report_failure();
    pid_t program = fork();
    if (program < 0)
        report_failure();
    if (program == 0)
        become_program(launch, handover[1]);
    close(handover[1]);
    int calls = -1;
    tn_receive_attached(handover[0], SCM_RIGHTS, &calls, sizeof(calls));
    for (int i = 0; i < REAPER_FDS; i++)
        if (i != LIFELINE_FD)
            close(i);

    int status = keep(launch, program, signals, calls);
    send(LIFELINE_FD, &status, sizeof(status), MSG_NOSIGNAL);
    struct tn_err ignored;
    if (launch->litter && tenon_died())
        tn_fs_remove_tree(launch->litter, &ignored);
    _exit(0);
}

static bool read_int(int fd, int *out)
{
    ssize_t got;
    while ((got = read(fd, out, sizeof(*out))) < 0 && errno == EINTR)
        continue;
    return got == sizeof(*out);
}

tn_rc tn_reaper_start(const struct tn_launch *launch, struct tn_reaper *reaper, struct tn_err *err)
{
    int lifeline[2] = {0};
    int failure[2] = {0};
    pid_t pid = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) == 0 &&
        pipe2(failure, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0)
        become_reaper(launch, lifeline[1], failure[1]);
    int cause = errno;
    tn_close_fd(&lifeline[1]);
    tn_close_fd(&failure[1]);
    *reaper = (struct tn_reaper){TN_MAX(pid, 0), lifeline[0]};

    bool failed = pid < 0 || read_int(failure[0], &cause);
    tn_close_fd(&failure[0]);
    if (!failed)
        return TN_OK;
    tn_reaper_stop(reaper);
    errno = cause;
    return tn_fail_errno(err, TN_EENV, "cannot start %s", launch->path);
}

int tn_reaper_stop(struct tn_reaper *reaper)
{
    int status = SIGKILL;
    if (reaper->pid > 0) {
        shutdown(reaper->fd, SHUT_WR);
        kill(reaper->pid, SIGCONT);
        read_int(reaper->fd, &status);
        while (waitpid(reaper->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    tn_close_fd(&reaper->fd);
    reaper->pid = 0;
    return status;
}
