#include "exec/process.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/follow.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_INTERVAL_MS = 50, MESSAGE_LINES = 6, MESSAGE_BYTES = 700 };

void tn_output_keep_tail(struct tn_buf *tail, const char *bytes, size_t len)
{
    size_t kept = TN_MIN(len, (size_t)TN_OUTPUT_TAIL_BYTES);
    tn_buf_add(tail, bytes + len - kept, kept);
    if (tail->len > TN_OUTPUT_TAIL_BYTES)
        tn_buf_consume(tail, tail->len - TN_OUTPUT_TAIL_BYTES);
}

char *tn_output_last_lines(const struct tn_buf *output)
{
    const char *text = tn_buf_str(output);
    size_t end = output->len;
    while (end > 0 && (unsigned char)text[end - 1] <= ' ')
        end--;
    size_t start = end;
    for (int lines = 0; start > 0 && end - start < MESSAGE_BYTES; start--)
        if (text[start - 1] == '\n' && ++lines == MESSAGE_LINES)
            break;
    return tn_strndup(text + start, end - start);
}

void tn_variables_set(struct tn_strvec *variables, const char *assignment)
{
    size_t name_len = strcspn(assignment, "=") + 1;
    for (size_t i = 0; i < variables->len; i++)
        if (strncmp(variables->items[i], assignment, name_len) == 0) {
            tn_set_string(&variables->items[i], assignment);
            return;
        }
    tn_strvec_push(variables, assignment);
}

bool tn_variable_is_key(const char *assignment)
{
    char *name = tn_strndup(assignment, strcspn(assignment, "="));
    bool is_key = tn_ends_with(name, "API_KEY") || tn_ends_with(name, "AUTH_TOKEN");
    free(name);
    return is_key;
}

void tn_exit_status_release(struct tn_exit_status *status)
{
    tn_buf_release(&status->output);
}

struct following {
    const struct tn_program *program;
    struct tn_exit_status *status;
    int pipes[2]; /* stdout when it is kept apart, and the rest; 0 once closed */
    uint64_t bytes;
};

/* Reads once from each pipe, and returns whether there was anything. */
static bool read_output(struct following *following)
{
    const struct tn_program *program = following->program;
    bool any = false;
    for (int i = 0; i < 2; i++) {
        char chunk[1 << 16];
        ssize_t got = following->pipes[i] ? read(following->pipes[i], chunk, sizeof(chunk)) : 0;
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            tn_close_fd(&following->pipes[i]);
        if (got <= 0)
            continue;
        any = true;
        following->bytes += (uint64_t)got;
        if (i == 0) {
            tn_buf_add(program->stdout_to, chunk, (size_t)got);
            continue;
        }
        tn_output_keep_tail(&following->status->output, chunk, (size_t)got);
        if (program->on_output)
            program->on_output(program->context, chunk, (size_t)got);
    }
    return any;
}

static tn_rc wait_for_end(struct following *following, const struct tn_starter *starter,
                          const struct tn_reaper *reaper, struct tn_host *host, struct tn_err *err)
{
    const struct tn_program *program = following->program;
    double deadline = tn_host_now(host) + program->timeout;
    for (;;) {
        struct pollfd fds[] = {
            {reaper->fd, POLLIN},
            {following->pipes[0] ? following->pipes[0] : -1, POLLIN},
            {following->pipes[1] ? following->pipes[1] : -1, POLLIN},
        };
        TN_TRY(tn_host_poll(host, fds, TN_COUNT(fds), CHECK_INTERVAL_MS, err));
        bool had_output = read_output(following);
        if (program->stdout_to && program->stdout_to->len > TN_MAX_STDOUT_BYTES)
            return tn_fail(err, TN_ELIMIT, "%s printed more than %d MiB", program->argv[0],
                           TN_MAX_STDOUT_BYTES >> 20);
        if (fds[0].revents && !had_output)
            return TN_OK;
        if (starter->check)
            TN_TRY(starter->check(starter->context, reaper->pid, following->bytes, err));
        if (program->timeout > 0 && !fds[0].revents && tn_host_now(host) > deadline)
            return tn_fail(err, TN_ETIMEOUT, "%s ran past %g s", program->argv[0],
                           program->timeout);
    }
}

tn_rc tn_program_follow(const struct tn_program *program, const struct tn_starter *starter,
                        struct tn_host *host, struct tn_exit_status *status, struct tn_err *err)
{
    *status = (struct tn_exit_status){.code = -1};
    int apart[2] = {0};
    int rest[2] = {0};
    struct tn_reaper reaper = {0};
    tn_rc rc = tn_output_pipe(rest, err);
    if (rc == TN_OK && program->stdout_to)
        rc = tn_output_pipe(apart, err);
    if (rc == TN_OK) {
        int fds[TN_LAUNCH_FDS] = {0, program->stdout_to ? apart[1] : rest[1], rest[1]};
        rc = starter->start(starter->context, program, fds, &reaper, err);
    }
    tn_close_fd(&apart[1]);
    tn_close_fd(&rest[1]);

    struct following following = {program, status, {apart[0], rest[0]}};
    if (rc == TN_OK) {
        rc = wait_for_end(&following, starter, &reaper, host, err);
        int wait_status = tn_reaper_stop(&reaper);
        read_output(&following);
        if (WIFSIGNALED(wait_status))
            status->signal = WTERMSIG(wait_status);
        else
            status->code = WEXITSTATUS(wait_status);
    }
    tn_close_fd(&following.pipes[0]);
    tn_close_fd(&following.pipes[1]);
    return rc;
}

static tn_rc start_plainly(void *context, const struct tn_program *program,
                           const int fds[TN_LAUNCH_FDS], struct tn_reaper *reaper,
                           struct tn_err *err)
{
    (void)context;
    const char *name = program->argv[0];
    char *path = strchr(name, '/') ? tn_strdup(name) : tn_path_find_program(name);
    if (!path)
        return tn_fail(err, TN_EENV, "cannot find the program %s on PATH", name);

    struct tn_strvec variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!tn_variable_is_key(*variable))
            tn_strvec_push(&variables, *variable);
    for (size_t i = 0; program->env && i < program->env->len; i++)
        tn_variables_set(&variables, program->env->items[i]);

    struct tn_launch launch = {path, program->argv, variables.items, program->cwd};
    memcpy(launch.fds, fds, sizeof(launch.fds));
    tn_rc rc = tn_reaper_start(&launch, reaper, err);
    tn_strvec_release(&variables);
    free(path);
    return rc;
}

tn_rc tn_program_run(const struct tn_program *program, struct tn_host *host,
                     struct tn_exit_status *status, struct tn_err *err)
{
    return tn_program_follow(program, &(struct tn_starter){start_plainly}, host, status, err);
}

tn_rc tn_program_check(const struct tn_program *program, struct tn_host *host, struct tn_err *err)
{
    struct tn_exit_status status;
    tn_rc rc = tn_program_run(program, host, &status, err);
    if (rc == TN_OK && status.code != 0) {
        char *said = tn_output_last_lines(&status.output);
        rc = tn_fail(err, TN_EENV, "%s ended with %s %d%s%s", tn_path_name(program->argv[0]),
                     status.signal ? "signal" : "status",
                     status.signal ? status.signal : status.code, *said ? ":\n" : "", said);
        free(said);
    }
    tn_exit_status_release(&status);
    return rc;
}
