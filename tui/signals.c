#include "signals.h"

#include "base/mem.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const int caught[] = {SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH, SIGCHLD};
static struct sigaction earlier[TN_COUNT(caught)];
static int pipe_ends[2] = {-1, -1};

static void note_signal(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t written = write(pipe_ends[1], &byte, 1);
    (void)written; /* a full pipe wakes the loop as well */
    errno = saved;
}

int tn_signals_catch(void)
{
    if (pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < TN_COUNT(caught); i++)
        sigaction(caught[i], &action, &earlier[i]);
    return pipe_ends[0];
}

int tn_signals_next(void)
{
    unsigned char byte;
    return read(pipe_ends[0], &byte, 1) == 1 ? byte : 0;
}

void tn_signals_release(void)
{
    if (pipe_ends[0] < 0)
        return;
    for (size_t i = 0; i < TN_COUNT(caught); i++)
        sigaction(caught[i], &earlier[i], NULL);
    close(pipe_ends[0]);
    close(pipe_ends[1]);
    pipe_ends[0] = pipe_ends[1] = -1;
}

void tn_signals_stop(bool whole_group)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    kill(whole_group ? 0 : getpid(), SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
