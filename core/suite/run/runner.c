#include "suite/run/runner.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/yaml.h"
#include "exec/resources.h"
#include "suite/text/deliver.h"

#include <signal.h>
#include <stdio.h>

enum {
    DEFAULT_TEST_SECONDS = 30,
    COLD_COLLECTION_SECONDS = 300,
    MAX_LOG_BYTES = 8 << 20,
    OUTPUT_TAIL_BYTES = 2000,
};

struct run {
    struct tn_subject *subject;
    const struct tn_run_options *options;
    struct tn_results *results;
    const struct tn_codemap *map;
    struct tn_blocks blocks;
    bool existing; /* the project's own tests, of which only those that pass count */
    cJSON *request;
    struct tn_worker *worker;
    size_t at_once; /* runs, which share the memory */
    cJSON *in_hand; /* {name, line} of the test that has started and has no record yet */
    bool collected; /* by the process in hand */
    bool announced;
    double started;
    size_t waiting; /* tests that the process in hand has yet to report */
};

static double test_seconds(const struct run *run)
{
    return run->options->timeout > 0 ? run->options->timeout : DEFAULT_TEST_SECONDS;
}

static void add_record(struct run *run, const cJSON *json)
{
    struct tn_test_record record;
    tn_record_read(&record, run->map, json);
    const struct tn_block *block = tn_blocks_at_line(&run->blocks, record.line);
    snprintf(record.block, sizeof record.block, "%s", block ? block->id : "");
    if (run->existing && record.outcome != TN_TEST_PASSED)
        tn_coverage_release(&record.coverage);
    tn_json_push_str(tn_json_get(run->request, "done"), record.name);
    if (run->options->on_record)
        run->options->on_record(run->options->listener, &record);
    tn_results_add_take(run->results, &record);
    run->waiting -= run->waiting > 0;
    cJSON_Delete(run->in_hand);
    run->in_hand = NULL;
}

static void on_message(void *context, const cJSON *message)
{
    struct run *run = context;
    const struct tn_run_options *options = run->options;
    const cJSON *start = tn_json_get(message, "start");
    if (tn_json_get(message, "record")) {
        add_record(run, tn_json_get(message, "record"));
    } else if (start) {
        cJSON_Delete(run->in_hand);
        run->in_hand = cJSON_Duplicate(start, true);
        if (options->on_start)
            options->on_start(options->listener, tn_json_str(start, "name", ""));
    } else if (tn_json_get(message, "collected")) {
        run->waiting = (size_t)tn_json_int(message, "collected", 0);
        tn_coverage_read(&run->results->coverage, run->map, tn_json_get(message, "coverage"));
        if (!run->announced && options->on_collected)
            options->on_collected(options->listener, run->waiting);
        run->collected = run->announced = true;
        tn_worker_set_timeout(run->worker, test_seconds(run));
    }
}

static void on_output(void *context, const char *bytes, size_t len)
{
    struct run *run = context;
    if (run->results->log.len < MAX_LOG_BYTES)
        tn_buf_add(&run->results->log, bytes, len);
    if (run->options->on_output)
        run->options->on_output(run->options->listener, bytes, len);
}

/* The innermost line of a file in the interpreter's dump of its stack. */
static int line_in_dump(const char *dump, const char *file)
{
    if (!dump || !file)
        return 0;
    char *mark = tn_format("%s\", line ", strrchr(file, '/'));
    const char *at = strstr(dump, mark);
    int line = at ? (int)strtol(at + strlen(mark), NULL, 10) : 0;
    free(mark);
    return line;
}

/* The dump down to where pytest's own frames begin. */
static char *frames_in_dump(const char *dump)
{
    struct tn_buf frames = {0};
    struct tn_span line;
    while (dump && frames.len < OUTPUT_TAIL_BYTES && tn_next_line(&dump, &line)) {
        if (memmem(line.data, line.len, "/_pytest/", 9))
            break;
        if (tn_starts_with(line.data, "  File "))
            tn_buf_printf(&frames, "%.*s\n", (int)line.len - 2, line.data + 2);
    }
    return tn_buf_detach(&frames);
}

static const char *death_type(const struct tn_outcome *outcome)
{
    static const char *const SIGNALS[] = {
        [SIGSEGV] = "SIGSEGV", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGILL] = "SIGILL",   [SIGKILL] = "SIGKILL", [SIGTERM] = "SIGTERM",
    };
    size_t signal = (size_t)outcome->signal;
    switch (outcome->end) {
    case TN_END_CRASHED:
        return signal < TN_COUNT(SIGNALS) && SIGNALS[signal] ? SIGNALS[signal] : "Signal";
    case TN_END_TIMEOUT:
        return "Timeout";
    case TN_END_RETURNED:
    case TN_END_EXITED:
        return "Exit";
    case TN_END_RAISED:
    case TN_END_PROTOCOL:
        return "Error";
    default:
        return "Limit";
    }
}

/* Only a message's first line is shown, and pytest's own first line is a heading. */
static void set_complaint(cJSON *record, const char *output)
{
    const char *usage = strstr(output, ": error: ");
    const char *cause = usage ? usage + strlen(": error: ") : NULL;
    const char *conftest = strstr(output, "while loading conftest");
    for (const char *at = conftest; at && (at = strstr(at, "\nE   ")); at++)
        cause = tn_skip_space(at + strlen("\nE"));
    for (const char *at = output; (at = strstr(at, "INTERNALERROR> ")); at++)
        cause = at + strlen("INTERNALERROR> ");
    if (!cause) {
        tn_json_set_strf(record, "message", "pytest could not run the file: %s", output);
        return;
    }
    bool lacks = tn_starts_with(cause, "ModuleNotFoundError") ||
                 tn_starts_with(cause, "unrecognized arguments");
    tn_json_set_strf(record, "message", "pytest stops at the project's %s: %.*s%s\n%s",
                     conftest ? "conftest.py" : "set-up", (int)strcspn(cause, "\n"), cause,
                     lacks ? "; install its test dependencies" : "", output);
}

/* Gives the test in hand, or else the collection, the record that its process could not send. */
static void record_death(struct run *run, const struct tn_outcome *outcome)
{
    const struct tn_target *target = tn_subject_target(run->subject);
    const char *output = tn_buf_str(&outcome->output);
    const char *dump = strstr(output, "most recent call first");
    bool hung = outcome->end == TN_END_TIMEOUT;
    bool returned = outcome->end == TN_END_RETURNED;
    cJSON *record = run->in_hand ? cJSON_Duplicate(run->in_hand, true) : cJSON_CreateObject();
    int failed_line = line_in_dump(dump, target->test_file);
    char *frames = frames_in_dump(dump);
    struct tn_buf tail = {0};
    size_t skipped = outcome->output.len - TN_MIN(outcome->output.len, OUTPUT_TAIL_BYTES);
    if (!dump)
        tn_utf8_repair(&tail, output + skipped, outcome->output.len - skipped);

    tn_json_set_str(record, "outcome", hung ? "hung" : run->in_hand ? "crashed" : "error");
    tn_json_set_str(record, "error_type", death_type(outcome));
    if (run->in_hand)
        tn_json_set_strf(record, "message", "the test %s",
                         returned ? "stopped pytest itself" : outcome->what);
    else if (returned)
        set_complaint(record, tn_buf_str(&tail));
    else
        tn_json_set_strf(record, "message", "collecting the tests %s", outcome->what);
    if (!run->in_hand)
        tn_json_set_int(record, "line", failed_line);
    tn_json_set_int(record, "failed_line", failed_line);
    tn_json_set_int(record, "target_line", line_in_dump(dump, target->source_file));
    tn_json_set_double(record, "seconds", hung ? test_seconds(run) : 0);
    tn_json_set_str(record, "traceback", frames);
    tn_json_set_str(record, "output", tn_buf_str(&tail));
    add_record(run, record);
    tn_buf_release(&tail);
    free(frames);
    cJSON_Delete(record);
}

static tn_rc start_process(struct run *run, struct tn_err *err)
{
    if (!run->options->cold) {
        run->worker = tn_worker_fork(tn_subject_worker(run->subject));
        tn_worker_side_by_side(run->worker, run->at_once > 1 ? run->at_once : 0);
        return TN_OK;
    }
    return tn_subject_start_cold(run->subject, run->options->hash_seed, &run->worker, err);
}

/* Sends the tests that are left to a new process, which runs them until one takes it down. */
static tn_rc send_rest(struct run *run, struct tn_err *err)
{
    TN_TRY(start_process(run, err));
    bool imports = run->options->cold || run->existing;
    struct tn_call call = {
        .request = run->request,
        .timeout = imports ? COLD_COLLECTION_SECONDS : TN_MAX(2 * test_seconds(run), 20),
        .renew = true,
        .on_record = on_message,
        .on_output = on_output,
        .context = run,
    };
    run->collected = false;
    return tn_worker_send(run->worker, &call, err);
}

/* Returns whether tests are left. */
static bool end_process(struct run *run, const struct tn_outcome *outcome)
{
    bool more = run->in_hand && run->waiting > 1;
    bool unexplained = (!run->collected || run->waiting > 0) && !run->results->collection_failed;
    if (run->in_hand || unexplained)
        record_death(run, outcome);
    tn_worker_free(run->worker);
    run->worker = NULL;
    run->results->seconds = tn_now() - run->started;
    return more;
}

static void select_tests(struct run *run)
{
    if (!run->options->only) {
        tn_json_set_take(run->request, "only", NULL);
        return;
    }
    cJSON *only = tn_json_set_object(run->request, "only");
    tn_json_set_strings(only, "names", run->options->only);
    cJSON *spans = tn_json_set_array(only, "lines");
    TN_EACH (char *const, name, run->options->only) {
        const struct tn_block *block = tn_blocks_find(&run->blocks, *name);
        if (!block)
            continue;
        int first = tn_blocks_body_line(&run->blocks, block->id);
        int span[] = {first, first};
        for (const char *at = block->body; *at; at++)
            span[1] += *at == '\n';
        cJSON_AddItemToArray(spans, cJSON_CreateIntArray(span, 2));
    }
}

static tn_rc begin(struct run *run, struct tn_err *err)
{
    const struct tn_run_options *options = run->options;
    struct tn_yaml *probes = NULL;
    TN_TRY(tn_yaml_load_embedded("data/global_state.yaml", &probes, err));
    tn_json_set_take(run->request, "global_state",
                     run->existing ? cJSON_CreateArray() : tn_yaml_to_json(probes));
    tn_yaml_free(probes);
    tn_json_set_bool(run->request, "cold", options->cold);
    tn_json_set_bool(run->request, "echo", options->on_output != NULL);
    tn_json_set_bool(run->request, "measure", !options->unmeasured);
    tn_json_set_int(run->request, "shuffle", options->shuffle);
    tn_json_set_bool(run->request, "reverse", options->reverse);
    tn_json_set_int(run->request, "later_by", options->later_by);
    tn_json_set_array(run->request, "done");
    select_tests(run);

    run->map = tn_subject_map(run->subject);
    if (!options->cold || !tn_subject_cold_sees_import(run->subject))
        tn_coverage_merge(&run->results->coverage, tn_subject_import_coverage(run->subject));
    run->started = tn_now();
    return send_rest(run, err);
}

/* Has as many going at once as there is room for. */
static tn_rc run_all(struct run *runs, size_t count, struct tn_err *err)
{
    struct tn_worker **workers = (struct tn_worker **)tn_alloc(count, sizeof(struct tn_worker *));
    size_t next = 0, going = 0;
    tn_rc rc = TN_OK;
    while (rc == TN_OK && (next < count || going)) {
        if (next < count && going < tn_resources_side_by_side()) {
            runs[next].at_once = TN_MIN(count, tn_resources_side_by_side());
            rc = begin(&runs[next++], err);
            going++;
            continue;
        }
        struct tn_outcome outcome;
        size_t index;
        for (size_t i = 0; i < count; i++)
            workers[i] = runs[i].worker;
        rc = tn_worker_wait(workers, count, -1, &index, &outcome, err);
        if (rc == TN_OK && end_process(&runs[index], &outcome))
            rc = send_rest(&runs[index], err);
        else
            going--;
        tn_outcome_release(&outcome);
    }
    for (size_t i = 0; i < count; i++)
        tn_worker_free(runs[i].worker);
    free((void *)workers);
    return rc;
}

static void release(struct run *run)
{
    tn_blocks_release(&run->blocks);
    cJSON_Delete(run->in_hand);
    cJSON_Delete(run->request);
}

/* Figures from tests that never touched the file would be figures for some other copy of it. */
static void require_hits(struct run *run)
{
    struct tn_count lines = tn_coverage_totals(&run->results->coverage, run->map).lines;
    if (lines.covered > 0 || lines.total == 0 || run->results->collection_failed)
        return;
    cJSON *record = cJSON_CreateObject();
    tn_json_set_str(record, "error_type", "ImportError");
    tn_json_set_strf(record, "message", "no line of %s ran: the tests do not import that file",
                     tn_subject_target(run->subject)->source_file);
    add_record(run, record);
    cJSON_Delete(record);
}

tn_rc tn_suite_run_each(struct tn_subject *subject, const char *text,
                        const struct tn_run_options *options, struct tn_results *out, size_t count,
                        struct tn_err *err)
{
    struct run *runs = tn_alloc(count, sizeof *runs);
    tn_rc rc = TN_OK;
    for (size_t i = 0; i < count && rc == TN_OK; i++) {
        runs[i] = (struct run){.subject = subject, .options = &options[i], .results = &out[i]};
        /* Broken markers only leave the records without blocks. */
        rc = tn_blocks_parse(text, &runs[i].blocks, err) == TN_ELIMIT ? TN_ELIMIT : TN_OK;
        runs[i].request = tn_subject_request(subject, "runner.run");
        tn_json_set_str(runs[i].request, "text", text);
    }
    rc = rc == TN_OK ? run_all(runs, count, err) : rc;
    for (size_t i = 0; i < count; i++) {
        if (rc == TN_OK && options[i].cold && !options[i].unmeasured)
            require_hits(&runs[i]);
        release(&runs[i]);
    }
    free(runs);
    return rc;
}

tn_rc tn_suite_run(struct tn_subject *subject, const char *text,
                   const struct tn_run_options *options, struct tn_results *out, struct tn_err *err)
{
    const struct tn_run_options defaults = {0};
    return tn_suite_run_each(subject, text, options ? options : &defaults, out, 1, err);
}

tn_rc tn_suite_run_existing(struct tn_subject *subject, const struct tn_run_options *options,
                            struct tn_results *out, struct tn_err *err)
{
    const struct tn_run_options defaults = {0};
    struct run run = {.subject = subject, .options = options ? options : &defaults, .results = out};
    run.existing = true;
    struct tn_delivery delivery = {0};
    TN_TRY(tn_delivery_find(tn_subject_target(subject), &delivery, err));
    run.request = tn_subject_request(subject, "runner.run");
    tn_json_set_str(run.request, "test_file", delivery.existing ? delivery.path : NULL);
    tn_delivery_release(&delivery);
    tn_rc rc = run_all(&run, 1, err);
    release(&run);
    return rc;
}
