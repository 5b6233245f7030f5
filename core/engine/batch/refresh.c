/* Brings a stored batch up to date: with where its project is now, and with what has changed. */
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/batch/batch.h"
#include "flow/session/regressions.h"
#include "store/batches.h"
#include "target/fingerprint.h"

#include <sys/stat.h>

enum { PAGE_ROWS = 100 };

static bool was_written_since(const char *path, double time)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    double written = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    return written > time && written <= tn_wall_time();
}

char *tn_batch_fingerprint(const struct tn_config *config, const cJSON *stored,
                           const cJSON *summary, double begun)
{
    struct tn_target *target = NULL;
    struct tn_target_options options = {tn_config_project_root(config), "-"};
    struct tn_strvec files = {0};
    struct tn_err unresolved;
    if (tn_target_resolve(tn_json_str(stored, "target", ""), &options, config, NULL, &target,
                          &unresolved) == TN_OK)
        tn_target_list_sources(target, &files);
    if (tn_json_str(summary, "source_file", NULL))
        tn_strvec_push_unique(&files, tn_json_str(summary, "source_file", ""));
    bool steady = true;
    TN_EACH (char *, file, &files)
        steady &= !was_written_since(*file, begun);
    if (tn_json_str(summary, "test_file", NULL))
        tn_strvec_push(&files, tn_json_str(summary, "test_file", ""));
    char *digest = tn_files_fingerprint(&files);
    char *fingerprint =
        steady ? tn_format("%.16s-%g", digest, tn_config_double(config, "run.fail_under")) : NULL;
    free(digest);
    tn_strvec_release(&files);
    tn_target_free(target);
    return fingerprint;
}

tn_rc tn_batch_find_move(const struct tn_batch_job *job, const cJSON *earlier,
                         struct tn_relocation *move, struct tn_err *err)
{
    const cJSON *options = tn_json_get(earlier, "options");
    const char *folder = tn_json_str(options, "folder", "/");
    cJSON *rows;
    TN_TRY(tn_store_batch_targets(job->db, tn_json_int(earlier, "id", 0), 0, 1, &rows, err));
    const cJSON *first = tn_json_first(rows);
    const char *target = tn_json_str(first, "target", "");
    char *spec = tn_strndup(target, strcspn(target, ":"));
    char *source = tn_path_join(folder, spec), *workspace = tn_path_join(folder, ".tenon");
    struct tn_former_place former = {
        tn_json_str(tn_json_get(options, "settings"), "project.root", NULL),
        tn_json_str(options, "workspace", workspace),
        tn_json_str(tn_json_get(first, "summary"), "source_file", source)};
    *move = tn_relocation_find(&former, tn_db_workspace(job->db),
                               tn_config_project_root(job->request->config));
    free(workspace);
    free(source);
    free(spec);
    cJSON_Delete(rows);
    return TN_OK;
}

static bool is_stale(const struct tn_batch_job *job, const cJSON *stored)
{
    const cJSON *summary = tn_json_get(stored, "summary");
    if (!cJSON_IsObject(summary) || tn_json_bool(stored, "on_cluster", false))
        return false;
    /* A target that never ran, or killed its runner, is tried again once the batch has finished. */
    if (tn_json_str(summary, "error", NULL) && !cJSON_IsString(tn_json_get(summary, "fingerprint")))
        return false;
    TN_JSON_EACH (change, tn_json_get(summary, "changes"))
        if (tn_json_bool(job->options, "accept_changes", false) && tn_regression_is_kept(change) &&
            !tn_json_bool(change, "yours", false))
            return true;
    char *now = tn_batch_fingerprint(job->config, stored, summary, tn_wall_time());
    bool stale = !now || !tn_equal(now, tn_json_str(summary, "fingerprint", NULL));
    free(now);
    return stale;
}

tn_rc tn_batch_move_targets(struct tn_batch_job *job, const struct tn_relocation *move,
                            struct tn_err *err)
{
    cJSON *rows;
    TN_TRY(tn_store_batch_targets(job->db, job->id, 0, move->from ? -1 : 0, &rows, err));
    tn_relocation_apply(move, rows);
    tn_rc rc = TN_OK;
    for (const cJSON *row = tn_json_first(rows); row && rc == TN_OK; row = row->next)
        rc = tn_store_batch_target_move(job->db, job->id, row, err);
    cJSON_Delete(rows);
    return rc;
}

tn_rc tn_batch_requeue_stale(struct tn_batch_job *job, struct tn_err *err)
{
    size_t count = 0;
    tn_rc rc = TN_OK;
    for (size_t from = 0; rc == TN_OK && from < job->total; from += PAGE_ROWS) {
        cJSON *page = NULL;
        TN_TRY(tn_host_checkin(job->request->host, err));
        rc = tn_store_batch_targets(job->db, job->id, (int64_t)from, PAGE_ROWS, &page, err);
        for (const cJSON *row = tn_json_first(page); row && rc == TN_OK; row = row->next) {
            if (!is_stale(job, row))
                continue;
            rc = tn_store_batch_requeue(job->db, job->id, tn_json_int(row, "position", 0), err);
            count++;
        }
        cJSON_Delete(page);
    }
    job->settled -= count;
    if (count)
        tn_host_inform(job->request->host, "running %zu changed target%s again", count,
                       tn_plural(count));
    return rc;
}
