#include "exec/sandbox/sandbox.h"

#include "base/clock.h"
#include "base/text.h"
#include "exec/follow.h"
#include "exec/sandbox/bubblewrap.h"
#include "exec/sandbox/landlock.h"
#include "exec/sandbox/mask.h"
#include "exec/sandbox/seccomp.h"
#include "exec/sandbox/watchdog.h"

#include <sys/wait.h>

static const double PROBE_SECONDS = 30;

static const char *const LEVEL_NAMES[] = {
    [TN_CONTAIN_NONE] = "none",
    [TN_CONTAIN_LANDLOCK] = "landlock",
    [TN_CONTAIN_BUBBLEWRAP] = "bubblewrap",
};

const char *tn_containment_name(enum tn_containment level)
{
    return LEVEL_NAMES[level];
}

struct contained_run {
    const struct tn_sandbox_spec *spec;
    struct tn_sandbox_folders folders;
    double next_check;
    /* Output goes through the mask on its way to the caller. */
    const struct tn_program *asked;
    struct tn_mask mask;
    struct tn_buf held;
    struct tn_buf tail;
};

static void take_output(void *context, const char *bytes, size_t len)
{
    struct contained_run *run = context;
    tn_output_keep_tail(&run->tail, bytes, len);
    if (run->asked->on_output)
        run->asked->on_output(run->asked->context, bytes, len);
}

static void pass_output(void *context, const char *bytes, size_t len)
{
    struct contained_run *run = context;
    tn_mask_stream(&run->mask, &run->held, bytes, len, take_output, run);
}

static tn_rc start_contained(void *context, const struct tn_program *program,
                             const int fds[TN_LAUNCH_FDS], struct tn_reaper *reaper,
                             struct tn_err *err)
{
    struct contained_run *run = context;
    char *folder;
    TN_TRY(tn_sandbox_folders_add(&run->folders, &folder, err));
    struct tn_program placed = *program;
    placed.cwd = program->cwd ? program->cwd : folder;
    tn_rc rc = tn_sandbox_launch(&run->folders, run->spec, &placed, fds, reaper, err);
    free(folder);
    return rc;
}

static tn_rc check_limits(void *context, pid_t reaper, uint64_t output_bytes, struct tn_err *err)
{
    struct contained_run *run = context;
    const struct tn_limits *limits = &run->spec->limits;
    enum tn_end end = TN_END_RETURNED;
    bool of_total = false;
    if (limits->output_bytes && output_bytes > limits->output_bytes) {
        end = TN_END_OUTPUT;
    } else if (tn_now() >= run->next_check) {
        struct tn_watchdog watchdog = {0};
        /* With no start time, the reaper itself is not counted. */
        end = tn_watchdog_check(&watchdog, &run->folders, limits, &(struct tn_proc){reaper}, NULL);
        of_total = end == TN_END_RETURNED && tn_watchdog_passes_total(&watchdog);
        run->next_check = tn_now() + tn_watchdog_rest(&watchdog);
    }
    if (end == TN_END_RETURNED && !of_total)
        return TN_OK;
    char what[128];
    tn_limit_describe(limits, end, of_total, what, sizeof(what));
    return tn_fail(err, TN_ELIMIT, "%s %s", run->asked->argv[0], what);
}

static tn_rc follow_masked(struct contained_run *run, struct tn_host *host,
                           struct tn_exit_status *status, struct tn_err *err)
{
    struct tn_buf printed = {0};
    struct tn_program program = *run->asked;
    program.stdout_to = program.stdout_to ? &printed : NULL;
    program.on_output = pass_output;
    program.context = run;
    tn_mask_init(&run->mask, &run->spec->masked);
    tn_rc rc = tn_program_follow(&program, &(struct tn_starter){start_contained, check_limits, run},
                                 host, status, err);
    pass_output(run, "", 0);
    tn_buf_release(&status->output);
    status->output = run->tail;
    if (program.stdout_to)
        tn_mask_put(&run->mask, run->asked->stdout_to, printed.data, printed.len);
    tn_buf_release(&printed);
    tn_buf_release(&run->held);
    tn_mask_release(&run->mask);
    return rc;
}

tn_rc tn_sandbox_run(const struct tn_sandbox_spec *spec, const struct tn_program *program,
                     struct tn_host *host, struct tn_exit_status *status, struct tn_err *err)
{
    *status = (struct tn_exit_status){.code = -1};
    struct contained_run run = {spec, .next_check = tn_now() + 0.1, .asked = program};
    tn_rc rc = tn_sandbox_folders_open(&run.folders, err);
    if (rc == TN_OK)
        rc = follow_masked(&run, host, status, err);
    tn_sandbox_folders_close(&run.folders);
    if (spec->level == TN_CONTAIN_BUBBLEWRAP && status->code > 0) {
        int wait_status = tn_bubblewrap_status(W_EXITCODE(status->code, 0));
        if (WIFSIGNALED(wait_status)) {
            status->signal = WTERMSIG(wait_status);
            status->code = -1;
        }
    }
    return rc;
}

tn_rc tn_containment_probe(enum tn_containment level, struct tn_err *err)
{
    if (level == TN_CONTAIN_LANDLOCK && tn_landlock_abi() == 0)
        return tn_fail(err, TN_EENV, "this kernel has no Landlock");
    if (level == TN_CONTAIN_LANDLOCK && !tn_seccomp_available())
        return tn_fail(err, TN_EENV, "system calls cannot be filtered on this machine");

    struct tn_sandbox_spec spec = {.level = level};
    struct tn_program program = {(char *[]){"/bin/sh", "-c", ":", NULL}, .timeout = PROBE_SECONDS};
    struct tn_exit_status status;
    tn_rc rc = tn_sandbox_run(&spec, &program, NULL, &status, err);
    if (rc == TN_OK && status.code != 0) {
        char *said = tn_output_last_lines(&status.output);
        rc = tn_fail(err, TN_EENV, "%s", *said ? said : "a trial run failed");
        free(said);
    }
    tn_exit_status_release(&status);
    return rc;
}

/* A level that has worked once is not tried again. */
static bool works(enum tn_containment level, struct tn_err *why)
{
    static bool known_to_work[TN_COUNT(LEVEL_NAMES)];
    if (!known_to_work[level])
        known_to_work[level] = tn_containment_probe(level, why) == TN_OK;
    return known_to_work[level];
}

tn_rc tn_containment_choose(const struct tn_config *config, enum tn_containment *out,
                            struct tn_err *err)
{
    const char *wanted = tn_config_str(config, "sandbox.level");
    if (tn_equal(wanted, LEVEL_NAMES[TN_CONTAIN_NONE])) {
        *out = TN_CONTAIN_NONE;
        return TN_OK;
    }
    struct tn_buf reasons = {0};
    tn_rc rc = TN_EENV;
    for (int level = TN_CONTAIN_BUBBLEWRAP; rc != TN_OK && level > TN_CONTAIN_NONE; level--) {
        if (!tn_equal(wanted, "auto") && !tn_equal(wanted, LEVEL_NAMES[level]))
            continue;
        struct tn_err why;
        if (works(level, &why)) {
            *out = level;
            rc = TN_OK;
        } else if (why.exhausted) { /* no reason to settle for a weaker level */
            tn_buf_release(&reasons);
            *err = why;
            return err->rc;
        } else {
            tn_buf_printf(&reasons, "%s%s: %s", reasons.len ? "; " : "", LEVEL_NAMES[level],
                          why.text);
        }
    }
    if (rc != TN_OK) {
        tn_fail(err, rc, "there is no sandbox to run the code in (%s)", tn_buf_str(&reasons));
        tn_err_hint(err, "install bubblewrap, or pass --no-sandbox to let the code under test run "
                         "with all your rights");
    }
    tn_buf_release(&reasons);
    return rc;
}
