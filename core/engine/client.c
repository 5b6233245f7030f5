#include "engine/client.h"

#include "engine/channel.h"
#include "engine/engine.h"
#include "exec/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct tn_client {
    struct tn_channel channel;
    pid_t engine;
    int64_t last_id;
};

/* In its own group, so that the terminal's signals reach the front end alone. */
static _Noreturn void become_engine(int fd, const cJSON *settings, const char *near)
{
    setpgid(0, 0);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    /* An engine may start others, which must not hold its sockets and locks open. */
    fd = dup2(fd, STDERR_FILENO + 1);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    tn_close_fds_from(fd + 1);
    tn_engine_serve(fd, &(struct tn_engine_options){settings, near, tn_command_find});
    exit(EXIT_SUCCESS);
}

tn_rc tn_client_start(const cJSON *settings, const char *near, struct tn_client **out,
                      struct tn_err *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return tn_fail_errno(err, TN_EENV, "cannot start the engine");
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_engine(ends[1], settings, near);
    }
    tn_rc rc = pid < 0 ? tn_fail_errno(err, TN_EENV, "cannot start the engine") : TN_OK;
    close(ends[1]);
    if (rc != TN_OK) {
        close(ends[0]);
        return rc;
    }
    *out = TN_NEW(struct tn_client);
    (*out)->engine = pid;
    tn_channel_init(&(*out)->channel, ends[0]);
    return TN_OK;
}

void tn_client_kill(struct tn_client *client)
{
    kill(client->engine, SIGKILL);
}

void tn_client_free(struct tn_client *client)
{
    if (!client)
        return;
    tn_channel_release(&client->channel);
    while (waitpid(client->engine, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(client);
}

int64_t tn_client_send_take(struct tn_client *client, const char *command, cJSON *args)
{
    cJSON *message = cJSON_CreateObject();
    tn_json_set_int(message, "id", ++client->last_id);
    tn_json_set_str(message, "command", command);
    tn_json_set_take(message, "args", args ? args : cJSON_CreateObject());
    if (!tn_channel_send(&client->channel, message)) {
        /* The engine refuses this, so the command still gets its one reply. */
        tn_json_set_strf(message, "command", "%s with over %d MiB of arguments", command,
                         TN_MESSAGE_MAX_BYTES >> 20);
        tn_json_set_object(message, "args");
        tn_channel_send(&client->channel, message);
    }
    tn_channel_drain(&client->channel, 0);
    cJSON_Delete(message);
    return client->last_id;
}

int tn_client_fd(const struct tn_client *client)
{
    return client->channel.fd;
}

tn_rc tn_client_next(struct tn_client *client, cJSON **event, struct tn_err *err)
{
    TN_TRY(tn_channel_next(&client->channel, event, err));
    if (*event || !client->channel.input_ended)
        return TN_OK;
    tn_fail(err, TN_EIO, "the engine stopped unexpectedly");
    return tn_err_hint(err, "what it had finished is saved; `tenon resume` continues a run");
}

bool tn_client_pending(const struct tn_client *client)
{
    return tn_lines_ready(&client->channel.input);
}

tn_rc tn_client_reply_outcome(const cJSON *reply, struct tn_err *err)
{
    if (tn_json_bool(reply, "ok", false))
        return TN_OK;
    const cJSON *error = tn_json_get(reply, "error");
    tn_fail(err, tn_rc_from_name(tn_json_str(error, "kind", "")), "%s",
            tn_json_str(error, "text", ""));
    tn_err_offer_environment(err, tn_json_str(error, "environment", ""));
    return tn_err_hint(err, "%s", tn_json_str(error, "hint", ""));
}
