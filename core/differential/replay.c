#include "differential/replay.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "findings/script_numeric.h"
#include "differential/library_worker.h"

enum { MAX_SCRIPT_BYTES = 16 << 20 };
#define TIMEOUT_SECONDS 300.0

static const char *status_of(const struct tn_exit_status *status, const char *output)
{
    if (status->code == TN_REPRO_NO_LIBRARY)
        return "missing";
    /* A script that fails to start exits with 1 too. */
    if (status->code == TN_REPRO_LIVE && strstr(output, "status: DIFF"))
        return "live";
    return status->code == TN_REPRO_GONE && strstr(output, "status: PASS") ? "fixed" : "error";
}

static tn_rc run_script(struct tn_sandbox_spec *spec, const char *path, struct tn_host *host,
                        cJSON *result, struct tn_err *err)
{
    char *import_paths = tn_strvec_join(&spec->import_paths, ":");
    tn_strvec_pushf(&spec->env, "PYTHONPATH=%s", import_paths);
    free(import_paths);
    tn_strvec_push(&spec->read_paths, path);
    struct tn_buf output = {0};
    struct tn_exit_status status = {0};
    char *const argv[] = {spec->python, (char *)path, NULL};
    struct tn_program program = {argv, .timeout = TIMEOUT_SECONDS, .stdout_to = &output};
    tn_rc rc = tn_sandbox_run(spec, &program, host, &status, err);
    const char *outcome = rc == TN_OK ? status_of(&status, tn_buf_str(&output)) : "error";
    if (tn_equal(outcome, "error"))
        tn_buf_puts(&output, rc == TN_OK ? tn_buf_str(&status.output) : err->text);
    tn_json_set_str(result, "status", outcome);
    tn_json_set_str(result, "output", tn_buf_str(&output));
    tn_exit_status_release(&status);
    tn_buf_release(&output);
    return rc == TN_ECANCEL ? rc : TN_OK;
}

/* A copy is run, so that the sandbox need see neither the workspace nor the export. */
static tn_rc copy_and_run(struct tn_sandbox_spec *spec, const cJSON *finding, struct tn_host *host,
                          cJSON *result, struct tn_err *err)
{
    char *folder = NULL;
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-replay-", &folder, err));
    char *path = tn_path_join(folder, "repro.py");
    const char *saved = tn_json_str(finding, "repro", "");
    struct tn_buf script = {0};
    tn_rc rc = TN_OK;
    if (tn_fs_is_file(saved))
        rc = tn_fs_read(saved, MAX_SCRIPT_BYTES, &script, err);
    else
        tn_repro_put_script(&script, finding);
    if (rc == TN_OK)
        rc = tn_fs_write_text(path, tn_buf_str(&script), err);
    if (rc == TN_OK)
        rc = run_script(spec, path, host, result, err);
    tn_fs_remove_tree(folder, &(struct tn_err){0});
    tn_buf_release(&script);
    free(path);
    free(folder);
    return rc;
}

tn_rc tn_replay(const struct tn_config *config, const struct tn_libraries *libraries,
                const cJSON *finding, struct tn_host *host, cJSON *result, struct tn_err *err)
{
    struct tn_library unlisted = {.name = tn_json_str(finding, "library", ""),
                                  .module = tn_json_str(finding, "package", ""),
                                  .like = tn_json_str(finding, "like", NULL)};
    const struct tn_library *library = tn_libraries_find(libraries, unlisted.name);
    library = library ? library : &unlisted;
    tn_json_set_copy(result, "id", tn_json_get(finding, "id"));
    tn_json_set_copy(result, "api", tn_json_get(finding, "api"));
    char *python = NULL;
    if (tn_library_worker_find_python(config, library, &python, err) != TN_OK) {
        tn_json_set_str(result, "status", "missing");
        tn_json_set_strf(result, "output", "%s\n%s\n", err->text, err->hint);
        return TN_OK;
    }
    struct tn_sandbox_spec spec;
    tn_rc rc = tn_library_worker_spec_init(&spec, config, library, python, err);
    if (rc == TN_OK)
        rc = copy_and_run(&spec, finding, host, result, err);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}
