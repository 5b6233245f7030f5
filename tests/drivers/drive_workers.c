/* Lets the end-to-end tests use exec/python/worker.h directly: drive_workers PYTHON [KEY=VALUE...].
 *
 * Each line of input is a step, {"do": …, "worker": NAME, "source": PYTHON, …}, and gets one line
 * of output. "root" is there from the start; a step that names another worker forks it from
 * "parent" (the root by default). */
#include "base/json.h"
#include "base/map.h"
#include "base/text.h"
#include "exec/python/worker.h"

#include <signal.h>
#include <stdio.h>

struct driver {
    struct tn_sandbox_spec spec;
    struct tn_worker_pool *pool;
    struct tn_map by_name;
    TN_VEC(struct tn_worker *) workers; /* in the order of by_name */
    cJSON *reply;
};

static void add_worker(struct driver *driver, const char *name, struct tn_worker *worker)
{
    tn_map_put(&driver->by_name, name, worker);
    TN_PUSH(&driver->workers, worker);
}

static struct tn_worker *worker_of(struct driver *driver, const cJSON *step)
{
    const char *name = tn_json_str(step, "worker", "root");
    if (!tn_map_has(&driver->by_name, name))
        add_worker(
            driver, name,
            tn_worker_fork(tn_map_get(&driver->by_name, tn_json_str(step, "parent", "root"))));
    return tn_map_get(&driver->by_name, name);
}

static void keep_record(void *context, const cJSON *record)
{
    const struct driver *driver = context;
    cJSON_AddItemToArray(tn_json_get(driver->reply, "records"), cJSON_Duplicate(record, true));
}

static void report(cJSON *reply, const struct tn_outcome *outcome)
{
    tn_json_set_str(reply, "end", tn_end_name(outcome->end));
    tn_json_set_str(reply, "what", outcome->what);
    tn_json_set_copy(reply, "result", tn_json_get(outcome->result, "result"));
    tn_json_set_str(reply, "output", tn_buf_str(&outcome->output));
    tn_json_set_double(reply, "seconds", outcome->seconds);
}

static tn_rc take_from_pool(struct driver *driver, const cJSON *step, struct tn_err *err)
{
    struct tn_strvec modules = {0};
    tn_json_strings(tn_json_get(step, "modules"), &modules);
    struct tn_worker *worker;
    tn_rc rc = tn_worker_pool_get(driver->pool, &driver->spec, &modules, NULL, &worker, err);
    if (rc == TN_OK)
        add_worker(driver, tn_json_str(step, "worker", ""), worker);
    tn_strvec_release(&modules);
    return rc;
}

static tn_rc run_cold(struct driver *driver, const cJSON *step, struct tn_err *err)
{
    char *argv[] = {"python", "-c", (char *)tn_json_str(step, "source", ""), NULL};
    struct tn_program program = {argv, .timeout = tn_json_double(step, "timeout", 120)};
    struct tn_exit_status status;
    tn_rc rc = tn_sandbox_run(&driver->spec, &program, NULL, &status, err);
    tn_json_set_int(driver->reply, "code", status.code);
    tn_json_set_int(driver->reply, "signal", status.signal);
    tn_json_set_str(driver->reply, "output", tn_buf_str(&status.output));
    tn_exit_status_release(&status);
    return rc;
}

static tn_rc take_step(struct driver *driver, cJSON *step, struct tn_err *err)
{
    const char *verb = tn_json_str(step, "do", "call");
    if (tn_equal(verb, "pool"))
        return take_from_pool(driver, step, err);
    if (tn_equal(verb, "cold"))
        return run_cold(driver, step, err);

    struct tn_worker *worker = worker_of(driver, step);
    tn_json_set_str(driver->reply, "scratch", tn_worker_scratch(worker));
    if (tn_json_get(step, "side_by_side"))
        tn_worker_side_by_side(worker, (size_t)tn_json_int(step, "side_by_side", 0));
    if (!tn_json_get(step, "op"))
        tn_json_set_str(step, "op", "snippet.run");
    struct tn_call call = {step, tn_json_double(step, "timeout", 120),
                           tn_json_bool(step, "renew", false), keep_record, .context = driver};
    if (tn_equal(verb, "prepare"))
        return tn_worker_prepare(worker, step, call.timeout, NULL, err);
    if (tn_equal(verb, "send"))
        return tn_worker_send(worker, &call, err);

    struct tn_outcome outcome;
    size_t index = SIZE_MAX;
    tn_rc rc;
    if (tn_equal(verb, "wait"))
        rc = tn_worker_wait(driver->workers.items, driver->workers.len, -1, &index, &outcome, err);
    else if (tn_equal(verb, "forked"))
        rc = tn_worker_call_forked(worker, &call, &outcome, err);
    else
        rc = tn_worker_call(worker, &call, &outcome, err);
    if (index != SIZE_MAX)
        tn_json_set_str(driver->reply, "worker", driver->by_name.entries[index].key);
    report(driver->reply, &outcome);
    tn_outcome_release(&outcome);
    return rc;
}

static void serve(struct driver *driver)
{
    char *line = NULL;
    size_t size = 0;
    for (ssize_t len; (len = getline(&line, &size, stdin)) > 0;) {
        driver->reply = cJSON_CreateObject();
        tn_json_set_array(driver->reply, "records");
        cJSON *step = NULL;
        struct tn_err err;
        if (tn_json_parse(line, (size_t)len, &step, &err) != TN_OK ||
            take_step(driver, step, &err) != TN_OK)
            tn_json_set_str(driver->reply, "error", err.text);
        char *text = tn_json_text(driver->reply);
        puts(text);
        fflush(stdout);
        free(text);
        cJSON_Delete(step);
        cJSON_Delete(driver->reply);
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
    struct driver driver = {.pool = tn_worker_pool_new()};
    struct tn_config *config = NULL;
    struct tn_worker *root = NULL;
    struct tn_err err = {.text = "usage: drive_workers PYTHON [KEY=VALUE...]"};
    if (argc > 1 && tn_config_load(flags, NULL, &config, &err) == TN_OK &&
        tn_sandbox_spec_init(&driver.spec, config, argv[1], &err) == TN_OK) {
        tn_strvec_push(&driver.spec.import_paths, tn_config_project_root(config));
        if (tn_json_get(flags, "sandbox.gpu"))
            tn_sandbox_spec_open_gpu(&driver.spec, config);
        tn_worker_start(&driver.spec, NULL, &root, &err);
    }
    if (root) {
        add_worker(&driver, "root", root);
        serve(&driver);
    } else {
        fprintf(stderr, "%s\n%s\n", err.text, err.hint);
    }
    while (driver.workers.len > 0)
        tn_worker_free(driver.workers.items[--driver.workers.len]);
    TN_VEC_RELEASE(&driver.workers);
    tn_map_release(&driver.by_name, NULL);
    tn_worker_pool_free(driver.pool);
    tn_sandbox_spec_release(&driver.spec);
    tn_config_free(config);
    cJSON_Delete(flags);
    return root ? 0 : 1;
}
