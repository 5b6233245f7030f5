#include "support.h"

#include "base/fs.h"
#include "engine/channel.h"
#include "engine/engine.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FLOOD_EVENTS = 20000, PATIENCE_MS = 60000 };

static struct tn_channel channel;
static pid_t engine;

static tn_rc peek(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)err;
    tn_json_set_str(result, "active", tn_request_active(request, "forever"));
    tn_json_set_int(result, "epoch", tn_config_int(request->config, "run.epoch"));
    return TN_OK;
}

static tn_rc forever(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)result;
    tn_request_publish(request, "forever", "its state");
    tn_rc rc = tn_host_sleep(request->host, 3600, err);
    struct tn_err ignored;
    tn_fs_write_text("saved", tn_rc_name(tn_host_sleep(request->host, 3600, &ignored)), &ignored);
    return rc;
}

static tn_rc brief(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    TN_TRY(tn_host_checkin(request->host, err));
    tn_json_set_bool(result, "ran", true);
    return TN_OK;
}

static tn_rc flood(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)result;
    for (int i = 0; i < FLOOD_EVENTS; i++)
        tn_host_inform(request->host, "line %d", i);
    return tn_fs_write_text("flooded", "", err);
}

static const struct tn_command *find_command(const char *name)
{
    static const struct tn_command commands[] = {
        {"peek", TN_COMMAND_QUERY, peek},
        {"forever", TN_COMMAND_JOB, forever},
        {"brief", TN_COMMAND_JOB, brief},
        {"flood", TN_COMMAND_JOB, flood},
    };
    for (size_t i = 0; i < TN_COUNT(commands); i++)
        if (tn_equal(commands[i].name, name))
            return &commands[i];
    return NULL;
}

static void start_engine(void)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    engine = fork();
    if (engine == 0) {
        close(ends[0]);
        tn_engine_serve(ends[1], &(struct tn_engine_options){.find_command = find_command});
        _exit(0);
    }
    close(ends[1]);
    tn_channel_init(&channel, ends[0]);
}

static void stop_engine(void)
{
    int status = -1;
    tn_channel_release(&channel);
    assert_int_equal(waitpid(engine, &status, 0), engine);
    assert_int_equal(status, 0);
}

static void send_lines(const char *lines)
{
    char *json = tn_replace(lines, "'", "\"");
    assert_true(tn_fs_write_all(channel.fd, json, strlen(json)));
    free(json);
}

/* Skips to the next event of that type, and checks that its JSON holds `part`. */
static void expect(const char *type, const char *part)
{
    for (bool found = false; !found;) {
        cJSON *event = NULL;
        struct tn_err err;
        assert_ok(tn_channel_next(&channel, &event, &err), &err);
        assert_true(event || !channel.input_ended);
        if (!event)
            assert_int_equal(poll(&(struct pollfd){channel.fd, POLLIN, 0}, 1, PATIENCE_MS), 1);
        found = tn_equal(tn_json_str(event, "type", NULL), type);
        char *text = tn_json_text(event), *tight = tn_replace(text, "\": ", "\":");
        char *wanted = tn_replace(part, "'", "\"");
        if (found)
            assert_contains(tight, wanted);
        free(wanted);
        free(tight);
        free(text);
        cJSON_Delete(event);
    }
}

static void queries_are_answered_while_a_job_runs(void **state)
{
    (void)state;
    start_engine();
    expect("hello", "'version':1");
    send_lines(
        "{'id':1,'command':'forever'}\n"
        "{'id':2,'command':'peek','args':{'settings':{'run.epoch':'9'}}}\n"
        "{'id':3,'command':'peek'}\n{'id':4,'command':'brief'}\n{'id':5,'command':'nope'}\n");
    expect("reply", "'epoch':9");
    expect("reply", "'active':'its state'");
    expect("reply", "another job is running");
    expect("reply", "no command");
    send_lines("{'id':6,'command':'cancel'}\n");
    expect("reply", "'id':6");
    expect("reply", "'kind':'cancelled'");
    expect("idle", "");
    send_lines("{'id':7,'command':'peek'}\n");
    expect("reply", "'active':null");
    stop_engine();
}

static void a_job_may_follow_a_cancel_at_once(void **state)
{
    (void)state;
    start_engine();
    send_lines("{'id':1,'command':'forever'}\n{'id':2,'command':'cancel'}\n"
               "{'id':3,'command':'brief'}\n");
    expect("reply", "'id':2");
    expect("reply", "'id':1");
    expect("reply", "'ran':true");
    stop_engine();
}

static void a_paused_job_says_so_and_goes_on(void **state)
{
    (void)state;
    start_engine();
    send_lines("{'id':1,'command':'forever'}\n{'id':2,'command':'pause'}\n");
    expect("job", "running");
    expect("job", "paused");
    expect("idle", "");
    send_lines("{'id':3,'command':'continue'}\n");
    expect("job", "running");
    stop_engine();
}

static void a_job_gets_to_save_when_the_front_end_or_the_engine_is_ended(void **state)
{
    (void)state;
    for (int by_signal = 0; by_signal < 2; by_signal++) {
        unlink("saved");
        start_engine();
        send_lines("{'id':1,'command':'forever'}\n");
        expect("job", "running");
        if (by_signal) {
            kill(engine, SIGTERM);
            expect("reply", "cancelled");
        }
        stop_engine();
        assert_text_take(read_file("saved"), "cancelled");
    }
}

static void a_slow_reader_loses_no_event(void **state)
{
    (void)state;
    start_engine();
    send_lines("{'id':1,'command':'flood'}\n");
    for (int waited = 0; !tn_fs_exists("flooded"); waited++) {
        assert_true(waited < PATIENCE_MS);
        poll(NULL, 0, 1);
    }
    for (int i = 0; i < FLOOD_EVENTS; i++) {
        char *line = tn_format("'line %d'", i);
        expect("notice", line);
        free(line);
    }
    expect("reply", "'ok':true");
    stop_engine();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(queries_are_answered_while_a_job_runs),
        scratch_test(a_job_may_follow_a_cancel_at_once),
        scratch_test(a_paused_job_says_so_and_goes_on),
        scratch_test(a_job_gets_to_save_when_the_front_end_or_the_engine_is_ended),
        scratch_test(a_slow_reader_loses_no_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
