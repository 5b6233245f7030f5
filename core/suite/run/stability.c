#include "suite/run/stability.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"
#include "base/utf8.h"
#include "exec/sandbox/template.h"

enum {
    /* Not a whole number of weeks, days, hours or minutes, and in another year. */
    CALENDAR_SHIFT = 402 * 86400 + 7 * 3600 + 11 * 60 + 13,
    MOST_TRIALS = 7,
    COMMAND_SECONDS = 1800,
    MAX_REASON_BYTES = 200,
    COMMAND_TAIL_BYTES = 2000,
};

static void note_flaky(struct tn_stability *stability, const struct tn_results *results,
                       const char *when)
{
    TN_EACH (const struct tn_test_record, record, &results->records) {
        bool known = false;
        TN_EACH (const struct tn_flaky, flaky, &stability->flaky)
            known = known || tn_equal(flaky->name, record->name);
        if (known || tn_record_is_good(record))
            continue;
        struct tn_flaky flaky = {.name = tn_strdup(record->name)};
        memcpy(flaky.block, record->block, sizeof flaky.block);
        const char *message = *record->message ? record->message : record->error_type;
        size_t len = tn_utf8_clip(message, strcspn(message, "\n"), MAX_REASON_BYTES);
        flaky.reason = record->effects.len ? tn_format("tries to %s", record->effects.items[0])
                                           : tn_format("fails %s: %.*s", when, (int)len, message);
        cJSON *json = tn_record_json(record, NULL);
        tn_record_read(&flaky.record, NULL, json);
        cJSON_Delete(json);
        TN_PUSH(&stability->flaky, flaky);
    }
}

/* The command needs a real file, and the project is not written to before delivery. The copy
 * lies in a scratch folder, and takes on the name of the file that it stands for. */
static tn_rc write_stand_in(const struct tn_target *target, const char *folder, const char *text,
                            char **path, struct tn_err *err)
{
    *path = tn_path_join(folder, tn_path_name(target->test_file));
    struct tn_buf place = {0};
    tn_buf_puts(&place, "Path(");
    tn_quote_python(&place, target->test_file);
    tn_buf_putc(&place, ')');
    char *moved = tn_replace(text, "Path(__file__)", place.data);
    struct tn_buf set_up = {0}; /* for the folders that pytest finds from the real file's place */
    TN_EACH (char *const, root, &target->paths) {
        if (!tn_target_pytest_adds(target, *root))
            continue;
        tn_buf_puts(&set_up, "__import__(\"sys\").path.insert(0, ");
        tn_quote_python(&set_up, *root);
        tn_buf_puts(&set_up, ")\n");
    }
    char *conftest = tn_path_join(folder, "conftest.py");
    tn_rc rc = tn_fs_write_text(*path, moved, err);
    if (rc == TN_OK && set_up.len)
        rc = tn_fs_write_text(conftest, set_up.data, err);
    free(conftest);
    tn_buf_release(&set_up);
    free(moved);
    tn_buf_release(&place);
    return rc;
}

static char *describe_failure(tn_rc rc, const struct tn_exit_status *status,
                              const struct tn_err *err)
{
    if (rc != TN_OK)
        return tn_format("commands.run_test did not finish: %s", err->text);
    if (status->code == 0)
        return NULL;
    struct tn_buf text = {0};
    size_t skipped = status->output.len - TN_MIN(status->output.len, COMMAND_TAIL_BYTES);
    if (status->signal)
        tn_buf_printf(&text, "commands.run_test was ended by signal %d\n", status->signal);
    else
        tn_buf_printf(&text, "commands.run_test exited with status %d\n", status->code);
    tn_utf8_repair(&text, tn_buf_str(&status->output) + skipped, status->output.len - skipped);
    return tn_buf_detach(&text);
}

static tn_rc run_command(struct tn_subject *subject, const char *text,
                         const struct tn_run_options *base, struct tn_stability *out,
                         struct tn_err *err)
{
    const struct tn_target *target = tn_subject_target(subject);
    char *folder = NULL;
    char *path = NULL;
    struct tn_strvec argv = {0};
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-suite-", &folder, err));
    tn_rc rc = write_stand_in(target, folder, text, &path, err);
    struct tn_template_values values = {target->spec, target->slug, target->project_root, path};
    if (rc == TN_OK)
        rc = tn_template_test_argv(tn_subject_config(subject), &values, &argv, err);
    if (rc == TN_OK) {
        struct tn_sandbox_spec spec;
        tn_sandbox_spec_copy(&spec, tn_subject_spec(subject));
        tn_strvec_push(&spec.read_paths, folder);
        struct tn_program program = {.argv = argv.items,
                                     .cwd = target->project_root,
                                     .timeout = COMMAND_SECONDS,
                                     .on_output = base->on_output,
                                     .context = base->listener};
        struct tn_exit_status status = {0};
        rc = tn_sandbox_run(&spec, &program, tn_subject_host(subject), &status, err);
        if (rc == TN_OK || rc == TN_ETIMEOUT || rc == TN_ELIMIT) {
            out->command_failure = describe_failure(rc, &status, err);
            rc = TN_OK;
        }
        tn_exit_status_release(&status);
        tn_sandbox_spec_release(&spec);
    }
    struct tn_err ignored;
    tn_fs_remove_tree(folder, &ignored);
    tn_strvec_release(&argv);
    free(path);
    free(folder);
    return rc;
}

/* A test that pins the order of a set of two passes under every second seed, so where there are
 * sets, more seeds are tried beside that of the last run: as many as the cost of a new interpreter
 * allows. */
static uint32_t count_hash_seeds(const struct tn_subject *subject)
{
    if (tn_subject_is_heavy(subject))
        return tn_subject_uses_hashes(subject) ? 1 : 0;
    return tn_subject_uses_hashes(subject) ? 5 : 1;
}

static const char *describe_trial(uint32_t trial, struct tn_run_options *options)
{
    options->unmeasured = true;
    options->reverse = trial == 0;
    options->shuffle = trial;
    if (trial == 0)
        return "in reverse order";
    if (trial == 1) {
        options->later_by = CALENDAR_SHIFT;
        return "when shuffled, on another date";
    }
    options->cold = true;
    options->hash_seed = trial;
    return "when shuffled, under another hash seed";
}

static tn_rc run_trials(struct tn_subject *subject, const char *text, double timeout,
                        uint32_t count, struct tn_stability *out, struct tn_err *err)
{
    struct tn_run_options options[MOST_TRIALS] = {0};
    struct tn_results results[MOST_TRIALS] = {0};
    const char *when[MOST_TRIALS] = {0};
    for (uint32_t trial = 0; trial < count; trial++) {
        options[trial].timeout = timeout;
        when[trial] = describe_trial(trial, &options[trial]);
    }
    tn_host_progress(tn_subject_host(subject), "stability", 1, 2, "in other orders");
    tn_rc rc = tn_suite_run_each(subject, text, options, results, count, err);
    for (uint32_t trial = 0; trial < count; trial++) {
        note_flaky(out, &results[trial], when[trial]);
        tn_results_release(&results[trial]);
    }
    return rc;
}

tn_rc tn_stability_check(struct tn_subject *subject, const char *text,
                         const struct tn_run_options *base, bool is_repeated,
                         struct tn_stability *out, struct tn_err *err)
{
    bool by_command = !tn_is_empty(tn_config_str(tn_subject_config(subject), "commands.run_test"));
    struct tn_run_options options[] = {
        *base,
        {.timeout = base->timeout, .reverse = true, .later_by = CALENDAR_SHIFT, .unmeasured = true},
    };
    struct tn_results results[TN_COUNT(options)] = {0};
    options[0].only = NULL;
    options[0].cold = !by_command;
    options[0].hash_seed = TN_COLD_HASH_SEED;
    tn_host_progress(tn_subject_host(subject), "stability", 0, 2, NULL);
    tn_rc rc = tn_suite_run_each(subject, text, options, results, 1 + is_repeated, err);
    bool is_in_doubt = !is_repeated;
    for (size_t i = 0; i < TN_COUNT(results); i++)
        TN_EACH (const struct tn_test_record, record, &results[i].records)
            is_in_doubt |= !tn_record_is_good(record);
    out->cold = results[0];
    if (rc == TN_OK && is_in_doubt)
        rc = run_trials(subject, text, base->timeout,
                        2 + (by_command ? 0 : count_hash_seeds(subject)), out, err);
    note_flaky(out, &results[1], "in reverse order, on another date");
    tn_results_release(&results[1]);
    TN_TRY(rc);
    note_flaky(out, &out->cold, by_command ? "when run again" : "in a new interpreter");
    tn_host_progress(tn_subject_host(subject), "stability", 2, 2, NULL);
    return by_command ? run_command(subject, text, base, out, err) : TN_OK;
}

void tn_stability_release(struct tn_stability *stability)
{
    TN_EACH (struct tn_flaky, flaky, &stability->flaky) {
        free(flaky->name);
        free(flaky->reason);
        tn_record_release(&flaky->record);
    }
    free(stability->flaky.items);
    tn_results_release(&stability->cold);
    free(stability->command_failure);
    *stability = (struct tn_stability){0};
}
