#include "cli/call.h"

#include "base/text.h"
#include "cli/print.h"
#include "engine/client.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interruptions;

static void on_signal(int number)
{
    (void)number;
    interruptions++;
}

static void show_event(const cJSON *event)
{
    const char *type = tn_json_str(event, "type", "");
    const char *text = tn_json_str(event, "text", "");
    if (tn_equal(type, "progress")) {
        tn_print_progress(event);
    } else if (tn_equal(type, "notice")) {
        bool warning = tn_equal(tn_json_str(event, "level", ""), "warning");
        tn_print_status("%s%s", warning ? "warning: " : "", text);
    }
}

/* Signals are held back between the check and the wait, so that none is missed. */
static void wait_for_engine(const struct tn_cli *cli, int interruptions_seen)
{
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < TN_COUNT(STOP_SIGNALS); i++)
        sigaddset(&held, STOP_SIGNALS[i]);
    fflush(stdout);
    sigprocmask(SIG_BLOCK, &held, &before);
    struct pollfd engine = {.fd = tn_client_fd(cli->client), .events = POLLIN};
    if (interruptions == interruptions_seen)
        ppoll(&engine, 1, NULL, &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static tn_rc await_reply(struct tn_cli *cli, int64_t id, tn_cli_listener *listener, void *context,
                         cJSON **reply, struct tn_err *err)
{
    for (int seen = 0;;) {
        if (interruptions > seen && seen++ == 0) {
            tn_print_status("stopping; Ctrl-C again stops at once");
            tn_client_send_take(cli->client, "cancel", NULL);
        } else if (seen > 1) {
            tn_client_kill(cli->client);
            return tn_fail(err, TN_ECANCEL, "interrupted");
        }
        cJSON *event = NULL;
        TN_TRY(tn_client_next(cli->client, &event, err));
        if (!event) {
            if (seen <= 1)
                wait_for_engine(cli, seen);
        } else if (tn_equal(tn_json_str(event, "type", ""), "reply") &&
                   tn_json_int(event, "id", 0) == id) {
            *reply = event;
            return tn_client_reply_outcome(event, err);
        } else if (!listener || !listener(cli, event, context)) {
            show_event(event);
        }
        cJSON_Delete(event);
    }
}

int tn_cli_call(struct tn_cli *cli, const char *command, tn_cli_listener *listener, void *context,
                cJSON **result)
{
    struct tn_err err;
    cJSON *reply = NULL;
    tn_rc rc = cli->client ? TN_OK : tn_client_start(cli->settings, cli->near, &cli->client, &err);
    if (rc == TN_OK) {
        struct sigaction catching = {.sa_handler = on_signal}, before[TN_COUNT(STOP_SIGNALS)];
        interruptions = 0;
        for (size_t i = 0; i < TN_COUNT(STOP_SIGNALS); i++) {
            sigaction(STOP_SIGNALS[i], NULL, &before[i]);
            if (STOP_SIGNALS[i] != SIGHUP || before[i].sa_handler != SIG_IGN) /* nohup */
                sigaction(STOP_SIGNALS[i], &catching, NULL);
        }
        int64_t id = tn_client_send_take(cli->client, command, cJSON_Duplicate(cli->args, true));
        rc = await_reply(cli, id, listener, context, &reply, &err);
        for (size_t i = 0; i < TN_COUNT(STOP_SIGNALS); i++)
            sigaction(STOP_SIGNALS[i], &before[i], NULL);
    }
    tn_print_progress_end();
    *result = cJSON_DetachItemFromObjectCaseSensitive(reply, "result");
    if (!*result)
        *result = cJSON_CreateObject();
    cJSON_Delete(reply);
    return rc == TN_OK ? TN_EXIT_DONE : tn_print_error(&err);
}

int tn_cli_call_and_show(struct tn_cli *cli, const char *command, void (*show)(const cJSON *result))
{
    cJSON *result = NULL;
    int code = tn_cli_call(cli, command, NULL, NULL, &result);
    if (code == TN_EXIT_DONE && cli->json)
        tn_print_json(result);
    else if (code == TN_EXIT_DONE)
        show(result);
    cJSON_Delete(result);
    return code;
}
