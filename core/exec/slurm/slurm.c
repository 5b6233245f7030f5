#include "exec/slurm/slurm.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "config/keys.h"
#include "exec/lock.h"
#include "exec/slurm/slurm_folder.h"
#include "exec/slurm/slurm_queue.h"

#include <unistd.h>

static const double FIRST_PAUSE_SECONDS = 0.25;
static const double PAUSE_GROWTH = 1.25;
static const double LOCK_SECONDS = 10;

enum {
    MAX_ATTEMPTS = 3,
    /* A network file system may show a result some time after its job has left the queue. */
    LOOKS_BEFORE_LOST = 3,
    MAX_QUEUE_FAILURES = 20,
    MAX_TASKS = 1 << 24,
};

struct task {
    int attempts;
    int looks_missing;
    bool merged;
};

struct waiter {
    const struct tn_config *config;
    const struct tn_slurm_array *array;
    struct tn_host *host;
    char *folder;
    char *cancelled_mark;
    struct task *tasks;
    size_t merged;
    bool any_failed;
    bool has_looked;
    int queue_failures;
};

static tn_rc merge(struct waiter *waiter, size_t task, int code, struct tn_err *err)
{
    char *path = code < 0 ? NULL : tn_format("%s/results/%zu.%d", waiter->folder, task, code);
    char *log = tn_format("%s/logs/%zu.log", waiter->folder, task);
    tn_rc rc = waiter->array->on_result(waiter->array->context,
                                        &(struct tn_slurm_result){task, code, path, log}, err);
    waiter->tasks[task].merged = true;
    waiter->merged++;
    waiter->any_failed |= code < 0 || code > TN_EXIT_UNMET;
    free(log);
    free(path);
    return rc;
}

static tn_rc merge_results(struct waiter *waiter, struct tn_err *err)
{
    size_t count = waiter->array->count;
    int *codes = tn_alloc(count, sizeof(*codes));
    tn_slurm_folder_results(waiter->folder, codes, count);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < count; i++)
        if (codes[i] >= 0 && !waiter->tasks[i].merged)
            rc = merge(waiter, i, codes[i], err);
    free(codes);
    return rc;
}

/* One array at a time waits in the queue, which keeps a large job within a cluster's limits. */
static tn_rc submit_missing(struct waiter *waiter, const struct tn_slurm_queue *queue,
                            struct tn_err *err)
{
    size_t at_once = waiter->array->at_once;
    size_t span = (size_t)tn_config_int(waiter->config, "slurm.array_size");
    bool has_room = queue->pending == 0 && (!at_once || queue->tasks.len < at_once);
    TN_VEC(size_t) due = {0};
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < waiter->array->count; i++) {
        struct task *task = &waiter->tasks[i];
        if (task->merged || tn_set_has(&queue->tasks, i)) {
            task->attempts = TN_MAX(task->attempts, 1);
            task->looks_missing = 0;
        } else if (task->attempts > 0 && ++task->looks_missing < LOOKS_BEFORE_LOST) {
            continue;
        } else if (task->attempts == MAX_ATTEMPTS) {
            rc = merge(waiter, i, -1, err);
        } else if (has_room && (due.len == 0 || i - due.items[0] < span)) {
            if (task->attempts++ > 0)
                tn_host_warn(waiter->host, "task %zu ended with no result; submitting it again", i);
            task->looks_missing = 0;
            TN_PUSH(&due, i);
        }
    }
    if (rc == TN_OK && due.len > 0)
        rc = tn_slurm_submit(waiter->config, waiter->folder, due.items, due.len,
                             at_once ? at_once - queue->tasks.len : 0, waiter->host, err);
    TN_VEC_RELEASE(&due);
    return rc;
}

/* The queue is read before the results, so that a task that ends between them is in one of them. */
static tn_rc look(struct waiter *waiter, struct tn_err *err)
{
    struct tn_slurm_queue queue = {0};
    tn_rc rc = tn_slurm_queue_read(waiter->folder, waiter->host, &queue, err);
    bool knows_queue = rc == TN_OK;
    waiter->queue_failures = knows_queue ? 0 : waiter->queue_failures + 1;
    if (rc != TN_ECANCEL && waiter->has_looked && waiter->queue_failures < MAX_QUEUE_FAILURES)
        rc = TN_OK; /* a busy controller does not always answer */
    if (!waiter->has_looked && queue.jobs.len > 0)
        tn_host_inform(waiter->host, "reattached to Slurm job %s", queue.jobs.items[0]);
    waiter->has_looked = true;

    if (rc == TN_OK)
        rc = merge_results(waiter, err);
    if (rc == TN_OK && tn_fs_exists(waiter->cancelled_mark))
        rc = tn_fail(err, TN_ECANCEL, "the Slurm jobs were cancelled");
    if (rc == TN_OK && knows_queue)
        rc = submit_missing(waiter, &queue, err);
    char *detail =
        tn_format("%zu running, %zu waiting", queue.tasks.len - queue.pending, queue.pending);
    tn_host_progress(waiter->host, "Slurm tasks", (double)waiter->merged,
                     (double)waiter->array->count, detail);
    free(detail);
    tn_slurm_queue_release(&queue);
    return rc;
}

static tn_rc wait_for_all(struct waiter *waiter, struct tn_err *err)
{
    TN_TRY(tn_slurm_folder_fill(waiter->folder, waiter->array, err));
    unlink(waiter->cancelled_mark);
    double pause = FIRST_PAUSE_SECONDS;
    for (;;) {
        TN_TRY(look(waiter, err));
        if (waiter->merged == waiter->array->count)
            break;
        pause =
            TN_MIN(pause * PAUSE_GROWTH, tn_config_double(waiter->config, "slurm.poll_seconds"));
        TN_TRY(tn_host_sleep(waiter->host, pause, err));
    }
    tn_slurm_folder_clear(waiter->folder, waiter->any_failed);
    return TN_OK;
}

tn_rc tn_slurm_run(const struct tn_config *config, const struct tn_slurm_array *array,
                   struct tn_host *host, struct tn_err *err)
{
    if (array->count == 0)
        return TN_OK;
    struct waiter waiter = {config, array, host, tn_slurm_folder_for(config, array)};
    waiter.cancelled_mark = tn_path_join(waiter.folder, "cancelled");
    waiter.tasks = tn_alloc(array->count, sizeof(*waiter.tasks));
    char *lock_path = tn_path_join(waiter.folder, "lock");
    int lock;
    tn_rc rc = tn_lock_take(lock_path, TN_LOCK_EXCLUSIVE, LOCK_SECONDS, host, &lock, err);
    if (rc == TN_OK) {
        rc = wait_for_all(&waiter, err);
        close(lock);
    } else if (rc == TN_ETIMEOUT) {
        rc = tn_fail(err, TN_EINPUT, "another tenon is waiting for these Slurm jobs");
    }
    if (rc == TN_ECANCEL && !tn_fs_exists(waiter.cancelled_mark))
        tn_err_hint(err, "the jobs go on: the same command attaches to them again, and "
                         "`tenon slurm cancel` ends them");
    free(lock_path);
    free(waiter.tasks);
    free(waiter.cancelled_mark);
    free(waiter.folder);
    return rc;
}

void tn_slurm_push_settings(const cJSON *settings, struct tn_strvec *arguments)
{
    struct tn_strvec flags = {0};
    TN_JSON_EACH (flag, settings) {
        const struct tn_key *key = tn_key_find(flag->string);
        if (key && key->guard != TN_KEY_SECRET && cJSON_IsString(flag) &&
            !tn_equal(flag->string, "workspace") && !tn_starts_with(flag->string, "slurm."))
            tn_strvec_pushf(&flags, "%s=%s", flag->string, flag->valuestring);
    }
    tn_strvec_sort(&flags); /* the same flags in another order are the same work */
    for (size_t i = 0; i < flags.len; i++)
        tn_strvec_push_all(arguments, "--set", flags.items[i], NULL);
    tn_strvec_release(&flags);
}

static void describe_folder(const char *folder, cJSON *entry)
{
    char *path = tn_path_join(folder, "array.json");
    struct tn_buf text = {0};
    cJSON *description = NULL;
    struct tn_err ignored;
    if (tn_fs_read(path, 4096, &text, &ignored) == TN_OK)
        tn_json_parse(tn_buf_str(&text), text.len, &description, &ignored);
    size_t count = TN_MIN((size_t)tn_json_int(description, "tasks", 0), (size_t)MAX_TASKS);
    int *codes = tn_alloc(count, sizeof(*codes));
    tn_slurm_folder_results(folder, codes, count);
    int64_t finished = 0;
    for (size_t i = 0; i < count; i++)
        finished += codes[i] >= 0;
    tn_json_set_str(entry, "name", tn_json_str(description, "name", "?"));
    tn_json_set_str(entry, "folder", folder);
    tn_json_set_int(entry, "tasks", (int64_t)count);
    tn_json_set_int(entry, "finished", finished);
    free(codes);
    cJSON_Delete(description);
    tn_buf_release(&text);
    free(path);
}

tn_rc tn_slurm_list(const struct tn_config *config, struct tn_host *host, cJSON *arrays,
                    struct tn_err *err)
{
    struct tn_strvec folders = {0};
    tn_slurm_folders(config, &folders);
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < folders.len; i++) {
        struct tn_slurm_queue queue = {0};
        rc = tn_slurm_queue_read(folders.items[i], host, &queue, err);
        cJSON *entry = tn_json_push_object(arrays);
        describe_folder(folders.items[i], entry);
        tn_json_set_int(entry, "queued", (int64_t)queue.tasks.len);
        tn_json_set_strings(entry, "jobs", &queue.jobs);
        tn_slurm_queue_release(&queue);
    }
    tn_strvec_release(&folders);
    return rc;
}

tn_rc tn_slurm_cancel(const struct tn_config *config, struct tn_host *host, size_t *cancelled,
                      struct tn_err *err)
{
    struct tn_strvec folders = {0};
    tn_slurm_folders(config, &folders);
    *cancelled = 0;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < folders.len; i++) {
        char *mark = tn_path_join(folders.items[i], "cancelled");
        struct tn_slurm_queue queue = {0};
        rc = tn_fs_write_text(mark, "", err);
        if (rc == TN_OK)
            rc = tn_slurm_queue_read(folders.items[i], host, &queue, err);
        if (rc == TN_OK)
            rc = tn_slurm_cancel_jobs(&queue, host, err);
        *cancelled += queue.tasks.len;
        tn_slurm_queue_release(&queue);
        free(mark);
    }
    tn_strvec_release(&folders);
    return rc;
}
