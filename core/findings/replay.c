#include "findings/replay.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "findings/script.h"
#include "findings/source.h"

enum { MAX_SCRIPT_BYTES = 16 << 20, MAX_VERSION_BYTES = 100 };
#define TIMEOUT_SECONDS 300.0

static const char *status_of(const struct tn_exit_status *status, const char *output)
{
    if (status->code == TN_SCRIPT_MISSING)
        return "missing";
    /* A script that fails to start exits with 1 too. */
    if (status->code == TN_SCRIPT_LIVE && strstr(output, "status: DIFF"))
        return "live";
    return status->code == TN_SCRIPT_GONE && strstr(output, "status: PASS") ? "fixed" : "error";
}

/* "Python 3.12.1, Linux x86_64, numpy 2.5.4", from what a script prints. The caller frees. */
static char *versions_in(const char *output, const char *library)
{
    const char *const keys[][2] = {
        {"python: ", "Python"}, {"platform: ", ""}, {"version: ", library}, {"library: ", ""}};
    struct tn_strvec parts = {0};
    for (struct tn_span line; tn_next_line(&output, &line);)
        for (size_t i = 0; i < TN_COUNT(keys); i++)
            if (keys[i][1] && tn_starts_with(line.data, keys[i][0]) && line.len < MAX_VERSION_BYTES)
                tn_strvec_pushf(&parts, "%s%s%.*s", keys[i][1], *keys[i][1] ? " " : "",
                                (int)(line.len - strlen(keys[i][0])),
                                line.data + strlen(keys[i][0]));
    char *text = parts.len ? tn_strvec_join(&parts, ", ") : NULL;
    tn_strvec_release(&parts);
    return text;
}

static tn_rc run_script(struct tn_sandbox_spec *spec, const char *path, const char *project,
                        struct tn_host *host, cJSON *result, struct tn_err *err)
{
    char *import_paths = tn_strvec_join(&spec->import_paths, ":");
    tn_strvec_pushf(&spec->env, "PYTHONPATH=%s", import_paths);
    free(import_paths);
    tn_strvec_push(&spec->read_paths, path);
    struct tn_buf output = {0};
    struct tn_exit_status status = {0};
    char *const argv[] = {spec->python, (char *)path, (char *)project, NULL};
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

static void name_result(const cJSON *finding, cJSON *result)
{
    tn_json_set_copy(result, "id", tn_json_get(finding, "id"));
    tn_json_set_copy(result, "api", tn_json_get(finding, "api"));
}

void tn_replay_set_missing(const cJSON *finding, const struct tn_err *why, cJSON *result)
{
    name_result(finding, result);
    tn_json_set_str(result, "status", "missing");
    tn_json_set_strf(result, "output", "%s\n%s\n", why->text, why->hint);
}

/* A copy is run, so that the sandbox need see neither the workspace nor the export. */
tn_rc tn_replay_contained(struct tn_sandbox_spec *spec, const cJSON *finding, const char *project,
                          struct tn_host *host, cJSON *result, struct tn_err *err)
{
    name_result(finding, result);
    char *folder = NULL;
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-replay-", &folder, err));
    char *path = tn_path_join(folder, "repro.py");
    const char *saved = tn_json_str(finding, "repro", "");
    struct tn_buf script = {0};
    tn_rc rc = TN_OK;
    if (tn_fs_is_file(saved))
        rc = tn_fs_read(saved, MAX_SCRIPT_BYTES, &script, err);
    else
        tn_script_put(&script, finding);
    if (rc == TN_OK)
        rc = tn_fs_write_text(path, tn_buf_str(&script), err);
    if (rc == TN_OK)
        rc = run_script(spec, path, project, host, result, err);
    char *versions =
        versions_in(tn_json_str(result, "output", ""), tn_json_str(finding, "library", NULL));
    tn_json_set_str(result, "replayed_with", versions);
    free(versions);
    tn_fs_remove_tree(folder, &(struct tn_err){0});
    tn_buf_release(&script);
    free(path);
    free(folder);
    return rc;
}

const char *tn_replay_project(const struct tn_config *config, const cJSON *finding)
{
    const char *root = tn_config_project_root(config);
    const char *found_in = tn_json_str(finding, "project", root);
    char *source = tn_path_join(root, tn_json_str(finding, "source_file", "."));
    bool here = tn_fs_exists(source) && !tn_path_inside(found_in, root);
    free(source);
    return here || !tn_fs_is_dir(found_in) ? root : found_in;
}

/* What was found on a GPU is replayed on one. */
static bool uses_gpu(const struct tn_config *config, const cJSON *finding,
                     const struct tn_strvec *imports)
{
    char *path =
        tn_path_join(tn_config_project_root(config), tn_json_str(finding, "source_file", "."));
    struct tn_buf source = {0};
    tn_fs_read(path, MAX_SCRIPT_BYTES, &source, &(struct tn_err){0});
    bool uses = tn_sandbox_code_uses_gpu(imports, tn_buf_str(&source));
    tn_buf_release(&source);
    free(path);
    return uses;
}

tn_rc tn_replay(const struct tn_config *config, const cJSON *finding, struct tn_host *host,
                cJSON *result, struct tn_err *err)
{
    struct tn_strvec imports = {0};
    char *python = NULL;
    tn_json_strings(tn_json_get(finding, "imports"), &imports);
    tn_rc rc = tn_env_choose(config, &imports, &python, err);
    bool on_gpu = uses_gpu(config, finding, &imports);
    tn_strvec_release(&imports);
    if (rc != TN_OK) {
        tn_replay_set_missing(finding, err, result);
        return TN_OK;
    }
    struct tn_sandbox_spec spec;
    rc = tn_sandbox_spec_init(&spec, config, python, err);
    rc = rc == TN_OK ? tn_lend(&spec, "pytest", host, err) : rc;
    if (rc == TN_OK && on_gpu)
        tn_sandbox_spec_open_gpu(&spec, config);
    if (rc == TN_OK)
        rc = tn_replay_contained(&spec, finding, tn_config_project_root(config), host, result, err);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}

tn_rc tn_replay_earlier(struct tn_db *db, const struct tn_target *target,
                        const struct tn_sandbox_spec *spec, const struct tn_strvec *found,
                        struct tn_host *host, struct tn_err *err)
{
    struct tn_finding_filter filter = {.kind = "law", .text = target->module, .undismissed = true};
    cJSON *earlier = NULL;
    TN_TRY(tn_finding_source_select(&(struct tn_finding_source){db}, &filter, &earlier, err));
    tn_rc rc = TN_OK;
    for (const cJSON *it = earlier->child; it && rc == TN_OK; it = it->next) {
        const char *id = tn_json_str(it, "id", "");
        const char *own = tn_after_prefix(tn_json_str(it, "api", ""), target->module);
        if (!own || *own != '.' || tn_strvec_has(found, id) ||
            tn_equal(tn_json_str(it, "replay", NULL), "fixed"))
            continue;
        struct tn_sandbox_spec copy;
        cJSON *outcome = cJSON_CreateObject();
        tn_sandbox_spec_copy(&copy, spec);
        rc = tn_replay_contained(&copy, it, target->project_root, host, outcome, err);
        if (rc == TN_OK)
            rc = tn_store_finding_replayed(db, id, outcome, err);
        tn_sandbox_spec_release(&copy);
        cJSON_Delete(outcome);
    }
    cJSON_Delete(earlier);
    return rc;
}
