#include "views/home_start.h"

#include "base/text.h"
#include "views/facts.h"

static void start(const struct tn_job_starter *starter, const char *python)
{
    bool runs = tn_equal(starter->job, "run");
    cJSON *args = cJSON_CreateObject();
    if (runs)
        tn_json_set_str(args, "target", starter->target);
    else
        tn_json_push_str(
            tn_json_set_array(args, tn_equal(starter->job, "check") ? "sources" : "targets"),
            starter->target);
    if (python)
        tn_json_set_str(tn_json_set_object(args, "settings"), "python", python);
    tn_screen_start_take(starter->screen, runs ? "session" : starter->job, starter->job, args);
}

void tn_job_starter_start(struct tn_job_starter *starter, const char *job, const char *target)
{
    starter->job = job;
    tn_set_string(&starter->target, target);
    start(starter, NULL);
}

static void on_picked(void *context, const char *target)
{
    struct tn_job_starter *starter = context;
    tn_job_starter_start(starter, starter->job, target);
}

static void on_targets(void *context, struct tn_engine_reply *reply)
{
    struct tn_job_starter *starter = context;
    struct tn_choices choices = {.free_text = true};
    TN_JSON_EACH (target, tn_json_get(reply->result, "targets"))
        tn_choices_add(&choices, tn_json_str(target, "target", ""), NULL,
                       tn_json_str(target, "kind", NULL));
    tn_screen_pick_take(starter->screen,
                        tn_equal(starter->job, "run")
                            ? "Write tests for: pick one, or type any importable name"
                            : "Find bugs in: pick one, or type a folder or an importable name",
                        &choices, on_picked, starter);
}

void tn_job_starter_pick(struct tn_job_starter *starter, const char *job)
{
    starter->job = job;
    tn_screen_send_take(starter->screen, "project.targets", NULL, on_targets, starter);
}

static void on_made(void *context, struct tn_engine_reply *reply)
{
    const cJSON *made = tn_json_first(tn_json_get(reply->result, "environments"));
    if (reply->ok && made)
        start(context, tn_json_str(made, "python", NULL));
}

static void make_environment(void *context)
{
    struct tn_job_starter *starter = context;
    cJSON *args = cJSON_CreateObject();
    tn_json_push_str(tn_json_set_array(args, "names"), starter->environment);
    tn_screen_close_above(starter->screen);
    tn_screen_send_take(starter->screen, "env.create", args, on_made, starter);
}

void tn_job_starter_see_reply(struct tn_job_starter *starter, const cJSON *event)
{
    const cJSON *error = tn_json_get(event, "error");
    if (!starter->target || !tn_field_is(event, "command", starter->job) ||
        !tn_json_str(error, "environment", NULL))
        return;
    tn_set_string(&starter->environment, tn_json_str(error, "environment", NULL));
    struct tn_styled body = {0};
    tn_styled_printf(&body, TN_ROLE_BAD, "%s\n\n", tn_json_str(error, "text", ""));
    tn_styled_printf(&body, TN_ROLE_TEXT,
                     "tenon can make an environment of its own, '%s', and %s %s there. That may "
                     "download for some minutes. Nothing is installed into yours.",
                     starter->environment, tn_equal(starter->job, "run") ? "test" : starter->job,
                     starter->target);
    tn_screen_confirm(starter->screen, "Make the environment?", &body, "make it", make_environment,
                      starter);
    tn_styled_release(&body);
}

void tn_job_starter_release(struct tn_job_starter *starter)
{
    free(starter->target);
    free(starter->environment);
}
