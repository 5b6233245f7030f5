/* Making a batch, or taking up an earlier one. */
#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/batch/batch.h"
#include "engine/batch/targets.h"
#include "store/batches.h"
#include "target/target.h"

#include <unistd.h>

/* The runners of a tenon that was killed need a moment to save and leave. */
static const double LOCK_SECONDS = 20;

tn_rc tn_batch_lock(const struct tn_db *db, int64_t id, enum tn_lock_kind kind, double seconds,
                    struct tn_host *host, int *fd, struct tn_err *err)
{
    char *path = tn_format("%s/batches/%jd.lock", tn_db_workspace(db), (intmax_t)id);
    tn_rc rc = tn_lock_take(path, kind, seconds, host, fd, err);
    free(path);
    if (rc != TN_ETIMEOUT)
        return rc;
    tn_fail(err, TN_EINPUT, "batch %jd is running in another tenon", (intmax_t)id);
    return tn_err_hint(err, "wait for it, or stop it and give this command again");
}

/* Flags that say where and how a batch runs this time, and are not kept with it. */
static bool is_passing_flag(const char *key)
{
    return tn_equal(key, "sandbox.level") || tn_equal(key, "api.api_key") ||
           tn_equal(key, "run.mode") || tn_equal(key, "workspace") ||
           tn_starts_with(key, "slurm.") || tn_starts_with(key, "ui.") ||
           tn_starts_with(key, "batch.");
}

/* The options of an earlier batch (or NULL), under those of this request. */
static cJSON *options_of(const struct tn_request *request, const cJSON *earlier)
{
    static const char *const kept[] = {"extend", "more", "junit", "cobertura"};
    cJSON *options = earlier ? cJSON_Duplicate(earlier, true) : cJSON_CreateObject();
    if (!earlier) {
        char *here = tn_path_absolute(".");
        tn_json_set_str(options, "folder", here);
        tn_json_set_str(tn_json_set_object(options, "settings"), "project.root",
                        tn_config_project_root(request->config));
        free(here);
    }
    tn_json_set_str(options, "workspace", tn_config_workspace(request->config));
    for (size_t i = 0; i < TN_COUNT(kept); i++)
        if (tn_json_get(request->args, kept[i]))
            tn_json_set_copy(options, kept[i], tn_json_get(request->args, kept[i]));
    /* Never inherited, or a resumed batch would accept changes that were made since. */
    tn_json_set_bool(options, "accept_changes",
                     tn_json_bool(request->args, "accept_changes", false));
    TN_JSON_EACH (flag, request->settings)
        if (!is_passing_flag(flag->string))
            tn_json_set_copy(tn_json_get(options, "settings"), flag->string, flag);
    return options;
}

static tn_rc test_file_template(const struct tn_request *request, char **template,
                                struct tn_err *err)
{
    const char *out = tn_json_str(request->args, "out", NULL);
    if (out && (tn_equal(out, "-") || tn_ends_with(out, ".py") || strchr(out, '{'))) {
        tn_fail(err, TN_EINPUT, "a batch writes a file for each target, so --out cannot be %s",
                out);
        return tn_err_hint(err, "give --out a folder, or set project.test_file_template");
    }
    *template = out ? tn_path_join(out, "test_{target_slug}.py")
                    : tn_strdup(tn_config_str(request->config, "project.test_file_template"));
    return TN_OK;
}

/* Gives each target a test file that no other has. One that cannot be resolved gets its error. */
static tn_rc add_targets(struct tn_batch_job *job, const struct tn_strvec *targets,
                         const char *template, struct tn_err *err)
{
    const cJSON *placed = tn_json_get(job->request->args, "test_files");
    struct tn_strvec taken = {0};
    struct tn_target_options options = {
        .project_root = tn_config_project_root(job->request->config),
        .test_file_template = template,
        .taken = &taken,
    };
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < targets->len; i++) {
        struct tn_target *target = NULL;
        struct tn_err why;
        options.out = cJSON_GetStringValue(cJSON_GetArrayItem(placed, (int)i));
        if (tn_target_resolve(targets->items[i], &options, job->request->config, job->request->host,
                              &target, &why) == TN_OK)
            tn_strvec_push(&taken, target->test_file);
        rc = tn_store_batch_target_add(job->db, job->id, (int64_t)i, targets->items[i],
                                       target ? target->test_file : NULL, err);
        if (rc == TN_OK && !target) {
            cJSON *summary = cJSON_CreateObject();
            tn_batch_set_error(summary, &why);
            rc = tn_store_batch_settle(job->db, job->id, (int64_t)i, summary, err);
            cJSON_Delete(summary);
        }
        tn_target_free(target);
    }
    tn_strvec_release(&taken);
    return rc;
}

static tn_rc create(struct tn_batch_job *job, const char *key, const struct tn_strvec *targets,
                    const char *template, struct tn_err *err)
{
    job->options = options_of(job->request, NULL);
    TN_TRY(tn_db_begin(job->db, err));
    tn_rc rc = tn_store_batch_add(job->db, key, job->options, &job->id, err);
    if (rc == TN_OK)
        rc = add_targets(job, targets, template, err);
    TN_TRY(tn_db_end(job->db, rc, err));
    return tn_batch_lock(job->db, job->id, TN_LOCK_SHARED, LOCK_SECONDS, job->request->host,
                         &job->lock, err);
}

/* The batch by that id or key, with its paths where the project is now. */
static tn_rc find_earlier(struct tn_batch_job *job, int64_t id, const char *key, cJSON **earlier,
                          struct tn_relocation *move, struct tn_err *err)
{
    TN_TRY(tn_store_batch(job->db, id, key, earlier, err));
    if (*earlier)
        TN_TRY(tn_batch_find_move(job, *earlier, move, err));
    tn_relocation_apply(move, *earlier);
    return TN_OK;
}

static tn_rc take_up(struct tn_batch_job *job, const cJSON *earlier,
                     const struct tn_relocation *move, struct tn_err *err)
{
    struct tn_host *host = job->request->host;
    job->id = tn_json_int(earlier, "id", 0);
    job->options = options_of(job->request, tn_json_get(earlier, "options"));
    job->resumed = true;
    TN_TRY(tn_batch_lock(job->db, job->id, TN_LOCK_EXCLUSIVE, LOCK_SECONDS, host, &job->lock, err));
    TN_TRY(tn_db_begin(job->db, err));
    tn_rc rc = tn_batch_move_targets(job, move, err);
    if (rc == TN_OK)
        rc = tn_store_batch_reopen(job->db, job->id, job->options, err);
    TN_TRY(tn_db_end(job->db, rc, err));
    tn_lock_share(job->lock);
    tn_host_inform(host, "going on with batch %jd%s%s; --restart would begin it anew",
                   (intmax_t)job->id, move->to ? " in " : "", move->to ? move->to : "");
    return TN_OK;
}

/* Paths count from the working folder, so that a project that has moved keeps its key. */
static void hash_targets(const struct tn_strvec *targets, const char *template,
                         char key[TN_SHA256_HEX])
{
    struct tn_buf text = {0};
    char *here = tn_path_absolute(".");
    tn_buf_printf(&text, "%s\n", template ? tn_path_relative(template, here) : "");
    TN_EACH (char *const, target, targets)
        tn_buf_printf(&text, "%s%c", tn_path_relative(*target, here), '\0');
    tn_sha256_hex(text.data, text.len, key);
    tn_buf_release(&text);
    free(here);
}

/* The same command again, in the same folder, goes on with its batch, if that was cut short. */
static bool should_go_on(const struct tn_request *request, const cJSON *earlier)
{
    if (!earlier || tn_json_bool(request->args, "restart", false))
        return false;
    cJSON *options = options_of(request, NULL), *former = tn_json_get(earlier, "options");
    bool is_same = cJSON_Compare(options, former, true);
    bool is_here = tn_equal(tn_json_str(options, "folder", ""), tn_json_str(former, "folder", ""));
    cJSON_Delete(options);
    if (tn_json_bool(request->args, "resume", false))
        return is_here;
    return is_same && !tn_json_bool(earlier, "finished", false);
}

static tn_rc open_named(struct tn_batch_job *job, struct tn_err *err)
{
    struct tn_request *request = job->request;
    struct tn_strvec targets = {0};
    char *template = NULL;
    cJSON *earlier = NULL;
    struct tn_relocation move = {0};
    char key[TN_SHA256_HEX];
    tn_rc rc = test_file_template(request, &template, err);
    if (tn_json_get(request->args, "targets"))
        tn_json_strings(tn_json_get(request->args, "targets"), &targets);
    else if (rc == TN_OK)
        rc = tn_batch_gather(request->config, request->args, request->host, &targets, err);
    hash_targets(&targets, template, key);
    if (rc == TN_OK)
        rc = tn_request_db(request, &job->db, err);
    if (rc == TN_OK)
        rc = find_earlier(job, 0, key, &earlier, &move, err);
    if (rc == TN_OK)
        rc = should_go_on(request, earlier) ? take_up(job, earlier, &move, err)
                                            : create(job, key, &targets, template, err);
    cJSON_Delete(earlier);
    tn_relocation_release(&move);
    free(template);
    tn_strvec_release(&targets);
    return rc;
}

static tn_rc open_latest(struct tn_batch_job *job, struct tn_err *err)
{
    cJSON *earlier = NULL;
    struct tn_relocation move = {0};
    tn_rc rc = TN_OK;
    if (tn_db_exists(tn_config_workspace(job->request->config))) {
        TN_TRY(tn_request_db(job->request, &job->db, err));
        rc = find_earlier(job, tn_json_int(job->request->args, "batch", 0), NULL, &earlier, &move,
                          err);
    }
    if (rc == TN_OK && !earlier) {
        tn_fail(err, TN_EINPUT, "this workspace has no batch to resume");
        return tn_err_hint(err, "give a list of targets, a folder or a package");
    }
    if (rc == TN_OK)
        rc = take_up(job, earlier, &move, err);
    tn_relocation_release(&move);
    cJSON_Delete(earlier);
    return rc;
}

static tn_rc load_config(struct tn_batch_job *job, struct tn_err *err)
{
    cJSON *settings = tn_json_get(job->options, "settings");
    TN_JSON_EACH (flag, job->request->settings)
        tn_json_set_copy(settings, flag->string, flag);
    tn_json_set_str(settings, "workspace", tn_db_workspace(job->db));
    const char *folder = tn_json_str(job->options, "folder", "");
    if (chdir(folder) != 0)
        return tn_fail_errno(err, TN_EINPUT, "cannot enter %s, where the batch was begun", folder);
    TN_TRY(tn_config_load(settings, NULL, &job->config, err));
    return tn_config_require_trust(job->config, err);
}

tn_rc tn_batch_open(struct tn_batch_job *job, struct tn_request *request, struct tn_err *err)
{
    *job = (struct tn_batch_job){.request = request, .lock = -1};
    const cJSON *args = request->args;
    bool names_targets = tn_json_first(tn_json_get(args, "sources")) || tn_json_get(args, "list") ||
                         tn_json_get(args, "changed") || tn_json_get(args, "targets");
    TN_TRY(tn_config_require_trust(request->config, err));
    TN_TRY(names_targets ? open_named(job, err) : open_latest(job, err));
    TN_TRY(load_config(job, err));

    int64_t total;
    int64_t waiting;
    TN_TRY(tn_store_batch_count(job->db, job->id, NULL, &total, err));
    TN_TRY(tn_store_batch_count(job->db, job->id, "waiting", &waiting, err));
    job->total = (size_t)total;
    job->settled = (size_t)(total - waiting);
    return job->resumed ? tn_batch_requeue_stale(job, err) : TN_OK;
}

void tn_batch_close(struct tn_batch_job *job)
{
    if (job->lock >= 0)
        close(job->lock);
    tn_config_free(job->config);
    cJSON_Delete(job->options);
    free(job->watched);
}
