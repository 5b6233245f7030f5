/* The processes behind workers: starting a root, forking, and ending them. */
#include "base/clock.h"
#include "base/embed.h"
#include "base/fs.h"
#include "base/path.h"
#include "exec/follow.h"
#include "exec/python/worker_state.h"
#include "exec/sandbox/bubblewrap.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const double START_SECONDS = 120;
static const double REAP_SECONDS = 30;
enum { ROOT_EXIT_MS = 2000 };

static tn_rc write_library_file(const struct tn_sandbox_folders *folders, const char *name,
                                const char *bytes, size_t len, struct tn_err *err)
{
    char *path = tn_path_join(folders->library, name);
    char *folder = tn_path_parent(path);
    tn_rc rc = tn_fs_make_dirs(folder, err);
    int fd = rc == TN_OK ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0400) : 0;
    if (rc == TN_OK && (fd < 0 || !tn_fs_write_all(fd, bytes, len)))
        rc = tn_fail_errno(err, TN_EIO, "cannot write %s", path);
    tn_close_fd(&fd);
    free(folder);
    free(path);
    return rc;
}

static tn_rc write_library(const struct tn_sandbox_folders *folders, struct tn_err *err)
{
    static const char prefix[] = "worker/";
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next(prefix, file));)
        TN_TRY(write_library_file(folders, file->name + strlen(prefix), file->data,
                                  tn_embedded_len(file), err));
    return TN_OK;
}

static void set_real_paths(cJSON *object, const char *key, const struct tn_strvec *paths)
{
    cJSON *list = tn_json_set_array(object, key);
    TN_EACH (char *const, path, paths) {
        char *real = tn_path_real(*path);
        if (!tn_equal(real, "/dev/null"))
            tn_json_push_str(list, real);
        free(real);
    }
}

/* For worker/tenon_worker/withheld.py. */
static tn_rc write_withheld(const struct tn_worker_site *site, struct tn_err *err)
{
    cJSON *withheld = cJSON_CreateObject();
    tn_json_set_strings(withheld, "variables", &site->spec.passed);
    set_real_paths(withheld, "hidden", &site->spec.hidden);
    set_real_paths(withheld, "shown", &site->spec.read_paths);
    tn_json_push_str(tn_json_get(withheld, "shown"), site->folders.base);
    char *text = tn_json_text(withheld);
    tn_rc rc = write_library_file(&site->folders, "withheld.json", text, strlen(text), err);
    free(text);
    cJSON_Delete(withheld);
    return rc;
}

/* Gives the worker its ends of a channel and an output pipe, and `far` the others. */
static tn_rc open_ends(struct tn_worker *worker, int far[2], struct tn_err *err)
{
    int channel[2];
    int output[2] = {0};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return tn_fail_errno(err, TN_EENV, "cannot make a channel for a worker");
    fcntl(channel[0], F_SETFL, O_NONBLOCK);
    setsockopt(channel[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    tn_rc rc = tn_output_pipe(output, err);
    worker->channel = channel[0];
    worker->output = output[0];
    worker->lines = (struct tn_lines){.max_line = TN_WORKER_MAX_MESSAGE_BYTES};
    far[0] = channel[1];
    far[1] = output[1];
    return rc == TN_OK ? tn_sandbox_folders_add(&worker->site->folders, &worker->folder, err) : rc;
}

/* A new process sends one byte. The kernel says whose it is, in our own numbering of processes.
 * Gives 0 while there is none, and -1 if there never will be. */
static pid_t read_greeting(int channel)
{
    struct ucred sender = {0};
    int received = tn_receive_attached(channel, SCM_CREDENTIALS, &sender, sizeof(sender));
    return received > 0 && sender.pid > 0 ? sender.pid : -abs(received);
}

static tn_rc await_greeting(struct tn_worker *worker, struct tn_err *err)
{
    double deadline = tn_host_now(worker->host) + START_SECONDS;
    struct tn_buf said = {0};
    tn_rc rc = TN_OK;
    pid_t pid = 0;
    while (rc == TN_OK && pid == 0 && tn_host_now(worker->host) < deadline) {
        struct pollfd fds[] = {{worker->channel, POLLIN}, {worker->output, POLLIN}};
        rc = tn_host_poll(worker->host, fds, TN_COUNT(fds), 1000, err);
        pid = read_greeting(worker->channel);
        char chunk[1 << 16];
        ssize_t got = read(worker->output, chunk, sizeof(chunk));
        if (got > 0)
            tn_output_keep_tail(&said, chunk, (size_t)got);
    }
    if (rc == TN_OK && (pid <= 0 || !tn_proc_read(pid, &worker->proc))) {
        struct tn_buf masked = {0};
        tn_mask_put(&worker->site->mask, &masked, said.data, said.len);
        char *lines = tn_output_last_lines(&masked);
        tn_buf_release(&masked);
        rc = tn_fail(err, TN_EENV, "%s did not start as a Python interpreter%s%s",
                     worker->site->spec.python, *lines ? ":\n" : "", lines);
        tn_err_hint(err, "name Python 3.9 or later with --python; if it needs files outside its "
                         "own folder, list them in sandbox.read");
        free(lines);
    }
    tn_buf_release(&said);
    return rc;
}

static tn_rc launch_root(struct tn_worker *worker, const int far[2], struct tn_err *err)
{
    struct tn_worker_site *site = worker->site;
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, site->spec.python, "-u", NULL);
    tn_strvec_pushf(&argv, "%s/start_worker.py", site->folders.library);
    tn_strvec_push(&argv, worker->folder);
    for (size_t i = 0; i < site->spec.import_paths.len; i++)
        tn_strvec_push(&argv, site->spec.import_paths.items[i]);
    int fds[TN_LAUNCH_FDS] = {0, far[1], far[1], far[0]};
    tn_rc rc = tn_sandbox_launch(&site->folders, &site->spec, &(struct tn_program){argv.items}, fds,
                                 &site->reaper, err);
    tn_strvec_release(&argv);
    return rc;
}

/* Sets *fresh if the parent started a new interpreter in place of a copy of itself. */
static tn_rc ask_for_fork(struct tn_worker *worker, const int far[2], const char *op, bool *fresh,
                          struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "forks.start");
    tn_json_set_str(request, "folder", worker->folder);
    tn_json_set_str(request, "first_op", op);
    tn_json_set_bool(request, "fresh", worker->parent->avoid_fork || worker->variation);
    tn_json_set_int(request, "variation", worker->variation);
    cJSON *result = NULL;
    tn_rc rc =
        tn_worker_exchange(worker->parent, worker->host, request, far, START_SECONDS, &result, err);
    worker->inner_pid = tn_json_int(result, "pid", 0);
    *fresh = tn_json_bool(result, "fresh", false);
    cJSON_Delete(result);
    cJSON_Delete(request);
    return rc;
}

/* Runs the prepared requests of `source` in the worker; first those of its ancestors, if asked. */
static tn_rc replay(struct tn_worker *worker, const struct tn_worker *source, bool with_ancestors,
                    struct tn_err *err)
{
    if (with_ancestors && source->parent)
        TN_TRY(replay(worker, source->parent, true, err));
    TN_EACH (const struct tn_prepared, prepared, &source->prepared)
        TN_TRY(tn_worker_exchange(worker, worker->host, prepared->request, NULL, prepared->timeout,
                                  NULL, err));
    return TN_OK;
}

static tn_rc ensure_parent(struct tn_worker *worker, struct tn_err *err)
{
    struct tn_worker *parent = worker->parent;
    if (parent->pending.active)
        return tn_fail(err, TN_EWORKER, "a busy worker cannot be forked");
    struct tn_host *own = parent->host;
    parent->host = worker->host;
    tn_rc rc = tn_worker_ensure(parent, NULL, err);
    parent->host = own;
    return rc;
}

/* An idle process has nothing to say, so anything on its channel means that it is lost. */
static bool is_ready(const struct tn_worker *worker)
{
    return worker->channel && poll(&(struct pollfd){worker->channel, POLLIN}, 1, 0) <= 0;
}

static tn_rc make_process(struct tn_worker *worker, const char *op, bool *fresh, struct tn_err *err)
{
    tn_worker_stop(worker);
    if (worker->parent)
        TN_TRY(ensure_parent(worker, err));

    int far[2] = {0};
    tn_rc rc = open_ends(worker, far, err);
    if (rc == TN_OK)
        rc = worker->parent ? ask_for_fork(worker, far, op, fresh, err)
                            : launch_root(worker, far, err);
    tn_close_fd(&far[0]);
    tn_close_fd(&far[1]);
    if (rc == TN_OK)
        rc = await_greeting(worker, err);
    if (!worker->parent)
        worker->site->root_began = tn_wall_time();
    return rc;
}

tn_rc tn_worker_start_early(struct tn_worker *varied, struct tn_err *err)
{
    bool fresh = false;
    tn_rc rc = make_process(varied, NULL, &fresh, err);
    if (rc != TN_OK)
        tn_worker_stop(varied);
    varied->is_unprepared = rc == TN_OK;
    return rc;
}

tn_rc tn_worker_ensure(struct tn_worker *worker, const char *op, struct tn_err *err)
{
    bool fresh = worker->is_unprepared;
    bool is_up = is_ready(worker);
    if (is_up && !fresh)
        return TN_OK;
    worker->is_unprepared = false;
    tn_rc rc = is_up ? TN_OK : make_process(worker, op, &fresh, err);
    if (rc == TN_OK)
        rc = replay(worker, worker, fresh, err);
    if (rc == TN_OK && worker->parent)
        tn_worker_allot_memory(worker);
    if (rc != TN_OK)
        tn_worker_stop(worker);
    return rc;
}

void tn_worker_list_forks(const struct tn_worker *worker, tn_procs *out)
{
    for (size_t i = 0; i < worker->forks.len; i++)
        if (worker->forks.items[i]->proc.pid)
            TN_PUSH(out, worker->forks.items[i]->proc);
}

/* Forgets a process that is dead or about to be, and those of its forks. */
static void forget_process(struct tn_worker *worker)
{
    for (size_t i = 0; i < worker->forks.len; i++) {
        tn_worker_note_killed(worker->forks.items[i]);
        forget_process(worker->forks.items[i]);
    }
    struct tn_err ignored;
    if (worker->folder)
        tn_fs_remove_tree(worker->folder, &ignored);
    tn_set_string(&worker->folder, NULL);
    tn_close_fd(&worker->channel);
    tn_close_fd(&worker->output);
    tn_lines_release(&worker->lines);
    worker->proc = (struct tn_proc){0};
    worker->inner_pid = 0;
}

static int stop_root(struct tn_worker *worker)
{
    struct tn_worker_site *site = worker->site;
    /* Killed first, bwrap could not pass on how the interpreter ended. */
    if (worker->proc.pid) {
        tn_proc_signal(&worker->proc, SIGKILL);
        poll(&(struct pollfd){site->reaper.fd, POLLIN}, 1, ROOT_EXIT_MS);
    }
    int status = tn_reaper_stop(&site->reaper);
    return site->spec.level == TN_CONTAIN_BUBBLEWRAP ? tn_bubblewrap_status(status) : status;
}

static int stop_fork(struct tn_worker *worker)
{
    struct tn_worker *parent = worker->parent;
    struct tn_proc proc = worker->proc;
    int64_t inner_pid = worker->inner_pid;
    worker->proc = (struct tn_proc){0};
    worker->inner_pid = 0;
    if (proc.pid && tn_proc_running(&proc)) {
        kill(-proc.pid, SIGKILL);
        kill(proc.pid, SIGKILL);
    }

    int status = SIGKILL;
    if (inner_pid && parent->channel && !parent->pending.active) {
        cJSON *request = cJSON_CreateObject();
        tn_json_set_str(request, "op", "forks.finish");
        tn_json_set_int(request, "pid", inner_pid);
        cJSON *result = NULL;
        struct tn_err ignored;
        tn_worker_exchange(parent, NULL, request, NULL, REAP_SECONDS, &result, &ignored);
        status = (int)tn_json_int(result, "status", SIGKILL);
        cJSON_Delete(result);
        cJSON_Delete(request);
    }
    if (proc.pid && parent->proc.pid) { /* what it started has fallen to its parent */
        tn_procs siblings = {0};
        tn_worker_list_forks(parent, &siblings);
        tn_proc_kill_below(parent->proc.pid, &proc, &siblings);
        TN_VEC_RELEASE(&siblings);
    }
    return status;
}

int tn_worker_stop(struct tn_worker *worker)
{
    int status = worker->parent ? stop_fork(worker) : stop_root(worker);
    forget_process(worker);
    return status;
}

tn_rc tn_worker_start(const struct tn_sandbox_spec *spec, struct tn_host *host,
                      struct tn_worker **out, struct tn_err *err)
{
    if (access(spec->python, X_OK) != 0) {
        tn_fail_errno(err, TN_EENV, "cannot run the interpreter %s", spec->python);
        return tn_err_hint(err, "name another with --python, or run `tenon env create python`");
    }
    struct tn_worker *worker = TN_NEW(struct tn_worker);
    tn_worker_watch(worker);
    worker->host = host;
    worker->site = TN_NEW(struct tn_worker_site);
    tn_sandbox_spec_copy(&worker->site->spec, spec);
    tn_mask_init(&worker->site->mask, &spec->masked);
    tn_rc rc = tn_sandbox_folders_open(&worker->site->folders, err);
    if (rc == TN_OK)
        rc = write_library(&worker->site->folders, err);
    if (rc == TN_OK)
        rc = write_withheld(worker->site, err);
    if (rc == TN_OK)
        rc = tn_worker_ensure(worker, NULL, err);
    if (rc == TN_OK)
        *out = worker;
    else
        tn_worker_free(worker);
    return rc;
}

struct tn_worker *tn_worker_fork(struct tn_worker *parent)
{
    struct tn_worker *worker = TN_NEW(struct tn_worker);
    worker->site = parent->site;
    worker->parent = parent;
    worker->host = parent->host;
    TN_PUSH(&parent->forks, worker);
    return worker;
}

struct tn_worker *tn_worker_fork_varied(struct tn_worker *parent, int variation)
{
    struct tn_worker *worker = tn_worker_fork(parent);
    worker->variation = variation;
    return worker;
}

void tn_worker_free(struct tn_worker *worker)
{
    if (!worker)
        return;
    TN_ASSERT(worker->forks.len == 0);
    tn_worker_drop(worker);
    struct tn_worker *parent = worker->parent;
    for (size_t i = 0; parent && i < parent->forks.len; i++)
        if (parent->forks.items[i] == worker)
            TN_REMOVE(&parent->forks, i);
    if (!parent) {
        tn_worker_unwatch(worker);
        tn_sandbox_folders_close(&worker->site->folders);
        tn_sandbox_spec_release(&worker->site->spec);
        tn_mask_release(&worker->site->mask);
        free(worker->site);
    }
    TN_EACH (struct tn_prepared, prepared, &worker->prepared)
        cJSON_Delete(prepared->request);
    TN_VEC_RELEASE(&worker->prepared);
    TN_VEC_RELEASE(&worker->forks);
    free(worker);
}

const char *tn_worker_scratch(const struct tn_worker *worker)
{
    return worker->site->folders.scratch;
}

void tn_worker_avoid_fork(struct tn_worker *parent)
{
    parent->avoid_fork = true;
}
