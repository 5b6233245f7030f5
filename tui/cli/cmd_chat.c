/* `tenon chat`. A run waits at its checkpoints inside one engine, so talk and queries go through
 * a second one. While the run waits, lines are read from within the run's listener. */
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"
#include "engine/client.h"

#include <stdio.h>
#include <unistd.h>

enum { MAX_HISTORY_BYTES = 12000 };

struct chat {
    struct tn_cli *runner;
    struct tn_cli talker;
    cJSON *state; /* chat, session, target, model */
    struct tn_strvec history;
    int turn;
    bool waiting; /* a run of ours is at a checkpoint */
    bool steered; /* it was told to go on */
    bool over;
    bool line_open;
    int code; /* of the last thing that failed */
};

static void read_lines(struct chat *chat);

static const char *session_of(const struct chat *chat)
{
    return tn_json_str(chat->state, "session", NULL);
}

static cJSON *session_args(const struct chat *chat)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "session", session_of(chat));
    return args;
}

/* The result, which the caller frees; NULL after a failure, which was shown. */
static cJSON *call_take(struct chat *chat, struct tn_cli *cli, const char *command, cJSON *args,
                        tn_cli_listener *listener)
{
    cJSON *result;
    tn_json_set_str(tn_json_set_object(args, "settings"), "api.model",
                    tn_json_str(chat->state, "model", ""));
    if (!tn_json_str(chat->state, "model", NULL))
        cJSON_DeleteItemFromObjectCaseSensitive(args, "settings");
    cJSON_Delete(cli->args);
    cli->args = args;
    int code = tn_cli_call(cli, command, listener, chat, &result);
    if (code == TN_EXIT_DONE)
        return result;
    if (code != TN_EXIT_INTERRUPTED)
        chat->code = code;
    cJSON_Delete(result);
    return NULL;
}

static void refuse(struct chat *chat, const char *why)
{
    tn_print_status("%s", why);
    chat->code = TN_EXIT_USAGE;
}

/* The caller frees; NULL if there is no session. */
static cJSON *snapshot_of(struct chat *chat)
{
    if (session_of(chat))
        return call_take(chat, &chat->talker, "session.get", session_args(chat), NULL);
    refuse(chat, "there is no run yet; start one with /run");
    return NULL;
}

static void end_line(struct chat *chat)
{
    if (chat->line_open)
        tn_print("\n");
    fflush(stdout);
    chat->line_open = false;
}

static bool hear_model(struct tn_cli *cli, const cJSON *event, void *context)
{
    struct chat *chat = context;
    const char *kind = tn_json_str(event, "kind", "");
    const char *text = tn_json_str(event, "text", "");
    if (tn_equal(tn_json_str(event, "type", ""), "notice"))
        end_line(chat);
    if (!tn_equal(tn_json_str(event, "type", ""), "model_text") || cli->json)
        return false;
    if (tn_equal(kind, "text")) {
        tn_print("%s", text);
        chat->line_open = !tn_ends_with(text, "\n");
    } else if (!tn_equal(kind, "reasoning")) {
        end_line(chat);
    }
    if (tn_equal(kind, "tool"))
        tn_print_status("[%.100s]", text);
    return true;
}

static char *recent_history(const struct chat *chat)
{
    size_t first = chat->history.len;
    for (size_t bytes = 0; first; first--) {
        bytes += strlen(chat->history.items[first - 1]);
        if (bytes > MAX_HISTORY_BYTES && first < chat->history.len)
            break;
    }
    struct tn_buf text = {0};
    for (size_t i = first; i < chat->history.len; i++)
        tn_buf_puts(&text, chat->history.items[i]);
    return tn_buf_detach(&text);
}

static void say(struct chat *chat, const char *message)
{
    cJSON *args = cJSON_Duplicate(chat->state, true);
    char *history = recent_history(chat);
    tn_json_set_str(args, "history", history);
    tn_json_set_str(args, "message", message);
    tn_json_set_int(args, "turn", ++chat->turn);
    cJSON *result = call_take(chat, &chat->talker, "chat.say", args, hear_model);
    const char *answer = tn_json_str(result, "answer", NULL);
    end_line(chat);
    if (answer)
        tn_strvec_pushf(&chat->history, "Developer: %s\nYou: %s\n", message, answer);
    else if (result)
        chat->code = TN_EXIT_ENVIRONMENT;
    if (result && chat->talker.json)
        tn_print_json(result);
    cJSON_Delete(result);
    free(history);
}

static void print_ratio(const cJSON *snapshot, const char *key)
{
    const cJSON *ratio = tn_json_get(snapshot, key);
    tn_print(", %lld/%lld %s", (long long)tn_json_int(ratio, "covered", 0),
             (long long)tn_json_int(ratio, "total", 0), key);
}

static void show_status(struct chat *chat, const char *unused)
{
    (void)unused;
    cJSON *snapshot = snapshot_of(chat);
    const cJSON *checkpoint = tn_json_get(snapshot, "checkpoint");
    const char *status = tn_json_str(snapshot, "status", "");
    if (snapshot && chat->talker.json) {
        tn_print_json(snapshot);
    } else if (snapshot) {
        tn_print("%s %s: %s, epoch %lld", session_of(chat), tn_json_str(snapshot, "target", ""),
                 cJSON_IsObject(checkpoint) ? "waiting" : status,
                 (long long)tn_json_int(snapshot, "epoch", 0));
        tn_print(", %lld passed, %lld failed", (long long)tn_json_int(snapshot, "passed", 0),
                 (long long)tn_json_int(snapshot, "failed", 0));
        print_ratio(snapshot, "lines");
        print_ratio(snapshot, "branches");
        tn_print(", %lld tokens\n", (long long)tn_json_int(snapshot, "tokens", 0));
        if (cJSON_IsObject(checkpoint))
            tn_print("%s: %s. /show, /next or /retry TEXT\n", tn_json_str(checkpoint, "stage", ""),
                     tn_json_str(checkpoint, "prompt", ""));
        else if (tn_ends_with(status, "passed"))
            tn_print("tests: %s\n", tn_json_str(snapshot, "test_file", ""));
    }
    cJSON_Delete(snapshot);
}

static bool hear_run(struct tn_cli *cli, const cJSON *event, void *context)
{
    struct chat *chat = context;
    const char *type = tn_json_str(event, "type", "");
    struct tn_err err;
    bool refused = tn_equal(type, "reply") && tn_client_reply_outcome(event, &err) != TN_OK;
    if (tn_equal(type, "session"))
        tn_json_set_copy(chat->state, "session", tn_json_get(event, "session"));
    if (tn_equal(type, "decision"))
        tn_print_status("%s: %s", tn_json_str(event, "stage", "run"),
                        tn_json_str(event, "reason", ""));
    if (refused)
        chat->code = tn_print_error(&err);
    else if (tn_equal(type, "checkpoint"))
        show_status(chat, NULL);
    else
        return false;
    tn_print_progress_end();
    chat->waiting = true;
    read_lines(chat);
    chat->waiting = chat->steered = false;
    if (chat->over)
        tn_client_send_take(cli->client, "cancel", NULL);
    return true;
}

static void drive_take(struct chat *chat, const char *job, cJSON *args)
{
    tn_json_set_str(args, "mode", "interactive");
    cJSON *result = call_take(chat, chat->runner, job, args, hear_run);
    if (result)
        show_status(chat, NULL);
    cJSON_Delete(result);
}

static void start_run(struct chat *chat, const char *typed)
{
    const char *target = *typed ? typed : tn_json_str(chat->state, "target", NULL);
    if (chat->waiting || !target) {
        refuse(chat, chat->waiting ? "a run is waiting; finish it with /next, or /quit"
                                   : "name what to test: /run TARGET");
        return;
    }
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "target", target);
    tn_json_set_copy(chat->state, "target", tn_json_get(args, "target"));
    drive_take(chat, "run", args);
}

static void steer_take(struct chat *chat, const char *command, cJSON *args)
{
    if (chat->waiting) {
        tn_client_send_take(chat->runner->client, command, args);
        chat->steered = true;
        return;
    }
    cJSON *result = call_take(chat, chat->runner, command, args, NULL);
    if (result)
        drive_take(chat, "resume", session_args(chat));
    cJSON_Delete(result);
}

/* Gives NULL if there is no session. Sets *at_checkpoint. */
static cJSON *steering_args(struct chat *chat, bool *at_checkpoint)
{
    cJSON *snapshot = snapshot_of(chat);
    cJSON *args = snapshot ? session_args(chat) : NULL;
    *at_checkpoint = cJSON_IsObject(tn_json_get(snapshot, "checkpoint"));
    if (*at_checkpoint)
        tn_json_set_copy(args, "revision", tn_json_get(snapshot, "revision"));
    cJSON_Delete(snapshot);
    return args;
}

static void go_on(struct chat *chat, const char *unused)
{
    (void)unused;
    bool at_checkpoint;
    cJSON *args = steering_args(chat, &at_checkpoint);
    if (at_checkpoint)
        steer_take(chat, "session.approve", args);
    else if (args)
        drive_take(chat, "resume", args);
}

static void retry(struct chat *chat, const char *note)
{
    bool at_checkpoint;
    cJSON *args = steering_args(chat, &at_checkpoint);
    if (!args)
        return;
    tn_json_set_str(args, "note", *note ? note : NULL);
    if (!at_checkpoint)
        tn_json_set_str(args, "stage", "generate");
    steer_take(chat, at_checkpoint ? "session.reject" : "session.back", args);
}

static void go_to(struct chat *chat, const char *stage)
{
    if (!*stage || !session_of(chat)) {
        refuse(chat, *stage ? "there is no run yet; start one with /run"
                            : "name the stage, as in /goto plan");
        return;
    }
    cJSON *args = session_args(chat);
    tn_json_set_str(args, "stage", stage);
    steer_take(chat, "session.back", args);
}

static void show_artifact(struct chat *chat, const char *stage)
{
    cJSON *snapshot = snapshot_of(chat);
    if (!snapshot)
        return;
    cJSON *args = session_args(chat);
    const char *current = tn_json_str(tn_json_get(snapshot, "checkpoint"), "stage", "report");
    tn_json_set_str(args, "stage", *stage ? stage : current);
    cJSON *result = call_take(chat, &chat->talker, "session.artifact", args, NULL);
    if (result && chat->talker.json)
        tn_print_json(result);
    else if (result)
        tn_print("%s", tn_json_str(result, "text", "That stage has made nothing yet.\n"));
    cJSON_Delete(result);
    cJSON_Delete(snapshot);
}

static void choose_model(struct chat *chat, const char *name)
{
    if (*name)
        tn_json_set_str(chat->state, "model", name);
    tn_print_status("model: %s%s", tn_json_str(chat->state, "model", "none"),
                    *name && chat->waiting ? "; the waiting run keeps its own" : "");
}

static void quit(struct chat *chat, const char *unused)
{
    (void)unused;
    chat->over = true;
}

static void show_help(struct chat *chat, const char *unused);

static const struct {
    const char *name;
    const char *operand;
    const char *help;
    void (*run)(struct chat *chat, const char *operand);
} COMMANDS[] = {
    {"/run", "[TARGET]", "start a run, which waits at each checkpoint", start_run},
    {"/next", "", "approve and go on", go_on},
    {"/regenerate", "", "do the stage again", retry},
    {"/retry", "TEXT", "do the stage again, with a note for the model", retry},
    {"/goto", "STAGE", "go back to a stage", go_to},
    {"/show", "[STAGE]", "print what a stage made", show_artifact},
    {"/status", "", "where the run stands", show_status},
    {"/model", "[NAME]", "show the model, or use another in this chat", choose_model},
    {"/help", "", "this list", show_help},
    {"/quit", "", "leave; a waiting run can be resumed", quit},
};

static void show_help(struct chat *chat, const char *unused)
{
    (void)chat;
    (void)unused;
    for (size_t i = 0; i < TN_COUNT(COMMANDS); i++)
        tn_print_status("%-11s %-9s %s", COMMANDS[i].name, COMMANDS[i].operand, COMMANDS[i].help);
    tn_print_status("Anything else goes to the model.");
}

static void obey(struct chat *chat, const char *line)
{
    char *word = tn_strndup(line, strcspn(line, " \t"));
    struct tn_suggestion suggestion = {.typed = word};
    size_t found = 0;
    for (; found < TN_COUNT(COMMANDS) && !tn_equal_fold(word, COMMANDS[found].name); found++)
        tn_suggestion_offer(&suggestion, COMMANDS[found].name);
    if (found < TN_COUNT(COMMANDS)) {
        COMMANDS[found].run(chat, tn_skip_space(line + strlen(word)));
    } else if (*word != '/' || strchr(word + 1, '/')) { /* a path is no command */
        say(chat, line);
    } else {
        char *why =
            tn_format("there is no %s; try %s", word, suggestion.best ? suggestion.best : "/help");
        refuse(chat, why);
        free(why);
    }
    free(word);
}

static void read_lines(struct chat *chat)
{
    char *line = NULL;
    size_t size = 0;
    while (!chat->over && !chat->steered) {
        fflush(stdout);
        if (isatty(STDIN_FILENO))
            fputs("> ", stderr);
        if (getline(&line, &size, stdin) < 0)
            chat->over = true;
        else if (*tn_trim(tn_normalize_lines(line)))
            obey(chat, line);
    }
    free(line);
}

static int run_chat(struct tn_cli *cli)
{
    struct chat chat = {.runner = cli, .talker = *cli};
    chat.talker.args = NULL;
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "about", cli->operands.len ? cli->operands.items[0] : NULL);
    chat.state = call_take(&chat, &chat.talker, "chat.open", args, NULL);
    if (chat.state) {
        tn_print_status("%s about %s; model: %s. /help lists the commands.",
                        tn_json_str(chat.state, "chat", ""),
                        tn_json_str(chat.state, "target", "this project"),
                        tn_json_str(chat.state, "model", "none, so only commands work"));
        read_lines(&chat);
    }
    /* A person has seen each failure and gone on; a script has not. */
    int code = chat.state && isatty(STDIN_FILENO) ? TN_EXIT_DONE : chat.code;
    tn_client_free(cli->client);
    cli->client = NULL;
    tn_client_free(chat.talker.client);
    cJSON_Delete(chat.talker.args);
    cJSON_Delete(chat.state);
    tn_strvec_release(&chat.history);
    return code;
}

static const struct tn_option CHAT_OPTIONS[] = {
    {"model", TN_OPTION_TEXT, "NAME", "the model to talk to", "api.model"},
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {NULL},
};

const struct tn_cli_command tn_chat_cli[] = {
    {.name = "chat",
     .operands = "[ID | TARGET]",
     .max_operands = 1,
     .summary = "talk to the model about a session or a target, and steer a run",
     .description = "Without an operand it is about the latest session, else the project. The "
                    "model has the same read-only tools as in a run. The commands are /run, /next, "
                    "/regenerate, /retry TEXT, /goto STAGE, /show, /status, /model and /quit.",
     .options = {CHAT_OPTIONS},
     .run = run_chat},
    {NULL},
};
