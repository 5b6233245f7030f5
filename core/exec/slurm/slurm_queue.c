#include "exec/slurm/slurm_queue.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/follow.h"

#include <unistd.h>

static const double COMMAND_SECONDS = 300;

/* Releases argv. */
static tn_rc run(struct tn_strvec *argv, const struct tn_strvec *env, struct tn_buf *printed,
                 struct tn_host *host, struct tn_err *err)
{
    char *found = tn_path_find_program(argv->items[0]);
    struct tn_program program = {argv->items, NULL, env, COMMAND_SECONDS, printed};
    tn_rc rc = found ? tn_program_check(&program, host, err) : TN_EENV;
    if (!found) {
        tn_fail(err, rc, "Slurm's %s is not on PATH", argv->items[0]);
        tn_err_hint(err, "run this on a cluster's login node, or leave out --on slurm");
    }
    free(found);
    tn_strvec_release(argv);
    return rc;
}

/* A line is "JOB INDEX STATE OFFSET". The offset travels as the job's comment. */
void tn_slurm_queue_parse(const char *text, const char *cluster, struct tn_slurm_queue *queue)
{
    enum { JOB, INDEX, STATE, OFFSET, FIELDS };
    struct tn_span line;
    for (const char *cursor = text; tn_next_line(&cursor, &line);) {
        char *copy = tn_strndup(line.data, line.len);
        struct tn_strvec fields = {0};
        tn_strvec_split(&fields, copy, " ");
        int64_t index;
        int64_t offset;
        if (fields.len == FIELDS && tn_parse_int(fields.items[INDEX], &index) &&
            tn_parse_int(fields.items[OFFSET], &offset)) {
            tn_set_add(&queue->tasks, (uint64_t)offset + (uint64_t)index);
            queue->pending += tn_equal(fields.items[STATE], "PENDING");
            char *job =
                tn_format("%s%s%s", fields.items[JOB], cluster ? ";" : "", cluster ? cluster : "");
            tn_strvec_push_unique(&queue->jobs, job);
            free(job);
        }
        tn_strvec_release(&fields);
        free(copy);
    }
}

/* A NULL cluster is the local one. */
static void push_program(struct tn_strvec *argv, const char *name, const char *cluster)
{
    tn_strvec_push(argv, name);
    if (cluster)
        tn_strvec_pushf(argv, "--clusters=%s", cluster);
}

static tn_rc read_cluster(const char *folder, const char *cluster, struct tn_host *host,
                          struct tn_slurm_queue *queue, struct tn_err *err)
{
    struct tn_strvec argv = {0};
    push_program(&argv, "squeue", cluster);
    tn_strvec_push_all(&argv, "--noheader", "--all", "--array", "--format=%F %K %T %k", NULL);
    tn_strvec_pushf(&argv, "--user=%u", getuid());
    tn_strvec_pushf(&argv, "--name=%s", tn_path_name(folder));
    struct tn_buf printed = {0};
    tn_rc rc = run(&argv, NULL, &printed, host, err);
    tn_slurm_queue_parse(tn_buf_str(&printed), cluster, queue);
    tn_buf_release(&printed);
    return rc;
}

tn_rc tn_slurm_queue_read(const char *folder, struct tn_host *host, struct tn_slurm_queue *queue,
                          struct tn_err *err)
{
    char *path = tn_path_join(folder, "clusters");
    struct tn_strvec clusters = {0};
    tn_fs_list(path, &clusters, &(struct tn_err){0});
    tn_rc rc = clusters.len ? TN_OK : read_cluster(folder, NULL, host, queue, err);
    for (size_t i = 0; rc == TN_OK && i < clusters.len; i++)
        rc = read_cluster(folder, clusters.items[i], host, queue, err);
    tn_strvec_release(&clusters);
    free(path);
    return rc;
}

void tn_slurm_queue_release(struct tn_slurm_queue *queue)
{
    tn_set_release(&queue->tasks);
    tn_strvec_release(&queue->jobs);
    *queue = (struct tn_slurm_queue){0};
}

void tn_slurm_put_indices(struct tn_buf *out, const size_t *tasks, size_t count)
{
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && tasks[last + 1] == tasks[last] + 1)
            last++;
        tn_buf_printf(out, "%s%zu", first ? "," : "", tasks[first] - tasks[0]);
        if (last > first)
            tn_buf_printf(out, "-%zu", tasks[last] - tasks[0]);
    }
}

/* A list that is typed on one line is split at every comma, even that of --partition=a,b. */
static void push_options(const struct tn_config *config, struct tn_strvec *argv)
{
    struct tn_strvec words = {0};
    tn_config_list(config, "slurm.options", &words);
    TN_EACH (char *const, word, &words) {
        char **last = &argv->items[argv->len - 1];
        char *joined = tn_format("%s,%s", *last, *word);
        if (**word != '-' && argv->len > 1 && (**last != '-' || strchr(*last, '=')))
            tn_set_string(last, joined);
        else
            tn_strvec_push(argv, *word);
        free(joined);
    }
    tn_strvec_release(&words);
}

/* sbatch answers "JOB;CLUSTER" when an option or a variable has let it choose a cluster. */
static tn_rc note_cluster(const char *folder, const char *answer, struct tn_err *err)
{
    const char *cluster = strrchr(answer, ';');
    if (!cluster)
        return TN_OK;
    char *path =
        tn_format("%s/clusters/%.*s", folder, (int)strcspn(cluster + 1, "/\n"), cluster + 1);
    tn_rc rc = tn_fs_write_text(path, "", err);
    free(path);
    return rc;
}

tn_rc tn_slurm_submit(const struct tn_config *config, const char *folder, const size_t *tasks,
                      size_t count, size_t at_once, struct tn_host *host, struct tn_err *err)
{
    struct tn_buf indices = {0};
    tn_slurm_put_indices(&indices, tasks, count);
    if (at_once)
        tn_buf_printf(&indices, "%%%zu", at_once);
    char *literal_folder = tn_replace(folder, "%", "%%");

    /* The user's options come first, so that they cannot undo those that tenon depends on. */
    struct tn_strvec argv = {0};
    tn_strvec_push(&argv, "sbatch");
    push_options(config, &argv);
    tn_strvec_push_all(&argv, "--parsable", "--export=ALL", "--open-mode=append", NULL);
    tn_strvec_pushf(&argv, "--job-name=%s", tn_path_name(folder));
    tn_strvec_pushf(&argv, "--comment=%zu", tasks[0]);
    tn_strvec_pushf(&argv, "--array=%s", indices.data);
    tn_strvec_pushf(&argv, "--output=%s/logs/slurm-%%A_%%a.log", literal_folder);
    tn_strvec_pushf(&argv, "%s/task.sh", folder);
    tn_strvec_pushf(&argv, "%zu", tasks[0]);

    /* sbatch passes on its own environment, which has no key unless it is put back here. */
    struct tn_strvec keys = {0};
    for (char **variable = environ; *variable; variable++)
        if (tn_config_bool(config, "slurm.use_model") && tn_variable_is_key(*variable))
            tn_strvec_push(&keys, *variable);

    struct tn_buf printed = {0};
    tn_rc rc = run(&argv, &keys, &printed, host, err);
    const char *job = tn_buf_str(&printed);
    rc = rc == TN_OK ? note_cluster(folder, job, err) : rc;
    if (rc == TN_OK)
        tn_host_inform(host, "submitted %zu task%s as Slurm job %.*s", count, tn_plural(count),
                       (int)strcspn(job, ";\n"), job);
    else if (rc == TN_EENV && !*err->hint)
        tn_err_hint(err,
                    "a partition, an account or a time limit goes in the setting slurm.options");
    tn_buf_release(&printed);
    tn_strvec_release(&keys);
    free(literal_folder);
    tn_buf_release(&indices);
    return rc;
}

tn_rc tn_slurm_cancel_jobs(const struct tn_slurm_queue *queue, struct tn_host *host,
                           struct tn_err *err)
{
    TN_EACH (char *const, job, &queue->jobs) {
        const char *cluster = strchr(*job, ';');
        struct tn_strvec argv = {0};
        push_program(&argv, "scancel", cluster ? cluster + 1 : NULL);
        tn_strvec_push(&argv, "--quiet");
        tn_strvec_pushf(&argv, "%.*s", (int)strcspn(*job, ";"), *job);
        TN_TRY(run(&argv, NULL, NULL, host, err));
    }
    return TN_OK;
}
