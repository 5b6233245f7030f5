/* Lets tests and benchmarks use core/suite with suites of their own: drive_suite TARGET
 * [KEY=VALUE...].
 *
 * It loads the target and describes it on one line. Then each line of input is a step,
 * {"do": …, "text": SUITE, …}, and gets one line of output. */
#include "base/text.h"
#include "suite/run/guards.h"
#include "suite/run/mutation.h"
#include "suite/run/stability.h"

#include <signal.h>
#include <stdio.h>

static void reply_take(cJSON *reply, tn_rc rc, const struct tn_err *err)
{
    if (rc != TN_OK)
        tn_json_set_strf(reply, "error", "%s\n%s", err->text, err->hint);
    char *text = tn_json_text(reply);
    puts(text);
    fflush(stdout);
    free(text);
    cJSON_Delete(reply);
}

static void describe_target(const struct tn_subject *subject, cJSON *reply)
{
    const struct tn_target *target = tn_subject_target(subject);
    struct tn_buf imports = {0};
    tn_target_put_imports(&imports, target, NULL, NULL, "target");
    tn_json_set_str(reply, "imports", tn_buf_str(&imports));
    tn_buf_release(&imports);
    tn_json_set_str(reply, "module", target->module);
    tn_json_set_str(reply, "focus", target->focus);
    tn_json_set_str(reply, "source_file", target->source_file);
    tn_json_set_str(reply, "test_file", target->test_file);
    tn_json_set_take(reply, "map", tn_codemap_json(tn_subject_map(subject)));
}

static void describe_results(const struct tn_subject *subject, const struct tn_results *results,
                             cJSON *reply)
{
    tn_json_set_take(reply, "results", tn_results_json(results, tn_subject_map(subject)));
    tn_json_set_bool(reply, "green", tn_results_green(results));
    tn_json_set_str(reply, "log", tn_buf_str(&results->log));
}

static tn_rc mutate(struct tn_subject *subject, const char *text, const struct tn_results *results,
                    const cJSON *step, cJSON *reply, struct tn_err *err)
{
    struct tn_mutants mutants = {0};
    struct tn_mutation_options options = {.max_mutants = (size_t)tn_json_int(step, "limit", 0)};
    tn_rc rc = tn_mutants_list(subject, &mutants, err);
    if (rc == TN_OK)
        rc = tn_mutants_test(subject, text, results, &options, &mutants, err);
    tn_json_set_take(reply, "mutants", tn_mutants_json(&mutants));
    tn_mutants_release(&mutants);
    return rc;
}

static void ignore_output(void *listener, const char *bytes, size_t len)
{
    (void)listener;
    (void)bytes;
    (void)len;
}

static tn_rc run(struct tn_subject *subject, const cJSON *step, cJSON *reply, struct tn_err *err)
{
    const char *text = tn_json_str(step, "text", NULL);
    struct tn_strvec only = {0};
    tn_json_strings(tn_json_get(step, "only"), &only);
    struct tn_run_options options = {
        .timeout = tn_json_double(step, "timeout", 0),
        .only = only.len ? &only : NULL,
        .cold = tn_json_bool(step, "cold", false),
        .on_output = tn_json_bool(step, "watched", false) ? ignore_output : NULL,
    };
    struct tn_results results = {0};
    tn_rc rc = text ? tn_suite_run(subject, text, &options, &results, err)
                    : tn_suite_run_existing(subject, &options, &results, err);
    describe_results(subject, &results, reply);
    if (rc == TN_OK && tn_equal(tn_json_str(step, "do", ""), "mutate"))
        rc = mutate(subject, text, &results, step, reply, err);
    tn_results_release(&results);
    tn_strvec_release(&only);
    return rc;
}

static tn_rc guard(struct tn_subject *subject, const cJSON *step, cJSON *reply, struct tn_err *err)
{
    struct tn_violations violations = {0};
    tn_rc rc = tn_guards_check(subject, tn_json_str(step, "text", ""),
                               tn_json_str(step, "previous", NULL), &violations, err);
    cJSON *list = tn_json_set_array(reply, "violations");
    TN_EACH (const struct tn_violation, violation, &violations) {
        cJSON *item = tn_json_push_object(list);
        tn_json_set_str(item, "guard", tn_guard_name(violation->guard));
        tn_json_set_str(item, "test", violation->test);
        tn_json_set_str(item, "block", violation->block);
        tn_json_set_str(item, "reason", violation->reason);
    }
    tn_violations_release(&violations);
    return rc;
}

static tn_rc check_stability(struct tn_subject *subject, const cJSON *step, cJSON *reply,
                             struct tn_err *err)
{
    struct tn_stability stability = {0};
    tn_rc rc =
        tn_stability_check(subject, tn_json_str(step, "text", ""), &(struct tn_run_options){0},
                           tn_json_bool(step, "repeated", false), &stability, err);
    describe_results(subject, &stability.cold, reply);
    tn_json_set_str(reply, "command_failure", stability.command_failure);
    cJSON *reasons = tn_json_set_object(reply, "flaky");
    TN_EACH (const struct tn_flaky, flaky, &stability.flaky)
        tn_json_set_str(reasons, flaky->name, flaky->reason);
    tn_stability_release(&stability);
    return rc;
}

static void serve(struct tn_subject *subject)
{
    char *line = NULL;
    size_t size = 0;
    for (ssize_t len; (len = getline(&line, &size, stdin)) > 0;) {
        cJSON *reply = cJSON_CreateObject();
        cJSON *step = NULL;
        struct tn_err err;
        tn_rc rc = tn_json_parse(line, (size_t)len, &step, &err);
        const char *verb = tn_json_str(step, "do", "run");
        if (rc == TN_OK && tn_equal(verb, "guards"))
            rc = guard(subject, step, reply, &err);
        else if (rc == TN_OK && tn_equal(verb, "stability"))
            rc = check_stability(subject, step, reply, &err);
        else if (rc == TN_OK)
            rc = run(subject, step, reply, &err);
        reply_take(reply, rc, &err);
        cJSON_Delete(step);
    }
    free(line);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    cJSON *flags = cJSON_CreateObject();
    for (int i = 2; i < argc; i++) {
        char *value = argv[i];
        const char *key = strsep(&value, "=");
        tn_json_set_str(flags, key, value);
    }
    const char *spec = argc > 1 ? argv[1] : "";
    struct tn_config *config = NULL;
    struct tn_target *target = NULL;
    struct tn_subject *subject = NULL;
    struct tn_err err;
    tn_rc rc = tn_config_load(flags, NULL, &config, &err);
    if (rc == TN_OK) {
        struct tn_target_options options = {.project_root = tn_config_project_root(config)};
        rc = tn_target_resolve(spec, &options, config, NULL, &target, &err);
    }
    if (rc == TN_OK)
        rc = tn_subject_new(target, config, NULL, NULL, &subject, &err);
    if (rc == TN_OK)
        rc = tn_subject_load(subject, &err);
    cJSON *reply = cJSON_CreateObject();
    if (rc == TN_OK)
        describe_target(subject, reply);
    reply_take(reply, rc, &err);
    if (rc == TN_OK)
        serve(subject);
    tn_subject_free(subject);
    tn_target_free(target);
    tn_config_free(config);
    cJSON_Delete(flags);
    return tn_rc_exit_code(rc);
}
