#include "exec/sandbox/sandbox_launch.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/cgroup.h"
#include "exec/follow.h"
#include "exec/proctree.h"
#include "exec/resources.h"
#include "exec/sandbox/bubblewrap.h"
#include "exec/sandbox/landlock.h"
#include "exec/sandbox/seccomp.h"
#include "exec/sandbox/syscall_proxy.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Carries the Landlock ruleset, or the seccomp program for bwrap. */
enum { CONFINING_FD = TN_LAUNCH_FDS - 1 };

static const char SYSTEM_PATH[] = "/usr/local/bin:/usr/bin:/bin";

tn_rc tn_sandbox_folders_open(struct tn_sandbox_folders *folders, struct tn_err *err)
{
    char *made;
    *folders = (struct tn_sandbox_folders){0};
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-", &made, err));
    folders->base = tn_path_real(made);
    folders->scratch = tn_path_join(folders->base, "scratch");
    folders->tmp = tn_path_join(folders->base, "tmp");
    folders->library = tn_path_join(folders->base, "library");
    free(made);
    return tn_fs_make_dirs(folders->scratch, err);
}

void tn_sandbox_folders_close(struct tn_sandbox_folders *folders)
{
    struct tn_err ignored;
    if (folders->base)
        tn_fs_remove_tree(folders->base, &ignored);
    free(folders->base);
    free(folders->scratch);
    free(folders->tmp);
    free(folders->library);
    *folders = (struct tn_sandbox_folders){0};
}

tn_rc tn_sandbox_folders_add(const struct tn_sandbox_folders *folders, char **out,
                             struct tn_err *err)
{
    chmod(folders->scratch, 0700); /* code under test may have locked it */
    return tn_fs_make_temp_dir(folders->scratch, "run-", out, err);
}

struct confinement {
    const struct tn_sandbox_spec *spec;
    tn_seccomp_filter filter;
    rlim_t tasks;
    struct tn_strvec writable;
};

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return;
    limit.rlim_cur = TN_MIN(limit.rlim_cur, value);
    limit.rlim_max = TN_MIN(limit.rlim_max, value);
    setrlimit(resource, &limit);
}

/* The kernel's limits are wide backstops: exec/sandbox/watchdog.h applies the stated ones. */
static void set_backstops(const struct confinement *confinement)
{
    const struct tn_limits *limits = &confinement->spec->limits;
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        tn_fs_write_all(fd, "1000", 4);
        close(fd);
    }
    const struct tn_resources *resources = tn_resources();
    if (resources->cgroup)
        tn_cgroup_join(resources->cgroup);
    lower_limit(RLIMIT_CORE, 0);
    if (limits->disk_bytes)
        lower_limit(RLIMIT_FSIZE, 2 * limits->disk_bytes);
    if (limits->processes)
        lower_limit(RLIMIT_NPROC, confinement->tasks);
    if (limits->memory_bytes && !confinement->spec->devices) /* drivers reserve without measure */
        lower_limit(RLIMIT_DATA,
                    TN_MIN(2 * limits->memory_bytes, resources->total_bytes) + ((rlim_t)4 << 30));
}

static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0;
}

static bool confine(const void *context, int *calls)
{
    const struct confinement *confinement = context;
    set_backstops(confinement);
    if (confinement->spec->level != TN_CONTAIN_LANDLOCK)
        return true;
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && drop_capabilities() &&
           tn_landlock_enter(CONFINING_FD) && close(CONFINING_FD) == 0 &&
           tn_seccomp_enter(&confinement->filter, calls);
}

static void serve(const void *context, int calls)
{
    tn_syscall_proxy_serve(calls, &((const struct confinement *)context)->writable);
}

/* The kernel counts all of the user's threads, so leave room for those that there are. */
static rlim_t task_ceiling(const struct tn_limits *limits)
{
    char text[128];
    const char *total =
        tn_proc_file(text, sizeof(text), "/proc/loadavg") ? strchr(text, '/') : NULL;
    if (!total)
        return RLIM_INFINITY;
    return strtoull(total + 1, NULL, 10) + 2 * limits->processes +
           128 * (rlim_t)sysconf(_SC_NPROCESSORS_ONLN) + 2048;
}

static void list_variables(const struct tn_sandbox_folders *folders,
                           const struct tn_sandbox_spec *spec, const struct tn_program *program,
                           struct tn_strvec *variables)
{
    char *bin = tn_path_parent(spec->python ? spec->python : "/usr/bin/python3");
    tn_strvec_pushf(variables, "PATH=%s:%s", bin, SYSTEM_PATH);
    tn_strvec_pushf(variables, "HOME=%s/home", folders->scratch);
    tn_strvec_pushf(variables, "TMPDIR=%s/tmp", folders->scratch);
    if (!spec->devices)
        tn_strvec_push_all(variables, "CUDA_VISIBLE_DEVICES=", "JAX_PLATFORMS=cpu", NULL);
    for (size_t i = 0; i < spec->env.len; i++)
        tn_variables_set(variables, spec->env.items[i]);
    for (size_t i = 0; program->env && i < program->env->len; i++)
        tn_variables_set(variables, program->env->items[i]);
    free(bin);
}

/* Looks along the sandbox's PATH, which list_variables put first. The caller frees. */
static char *find_program(const char *name, const struct tn_strvec *variables)
{
    struct tn_strvec folders = {0};
    if (!strchr(name, '/'))
        tn_strvec_split(&folders, variables->items[0] + strlen("PATH="), ":");
    char *found = NULL;
    for (size_t i = 0; !found && i < folders.len; i++) {
        found = tn_path_join(folders.items[i], name);
        if (access(found, X_OK) != 0)
            tn_set_string(&found, NULL);
    }
    tn_strvec_release(&folders);
    return found ? found : tn_strdup(name);
}

/* The last program may have left links where bwrap will make mount points. */
static tn_rc renew_folders(const struct tn_sandbox_folders *folders, struct tn_err *err)
{
    static const char *const names[] = {"home", "tmp"};
    chmod(folders->scratch, 0700);
    for (size_t i = 0; i < TN_COUNT(names); i++) {
        char *path = tn_path_join(folders->scratch, names[i]);
        mkdir(path, 0700);
        free(path);
    }
    TN_TRY(tn_fs_remove_tree(folders->tmp, err));
    return tn_fs_make_dirs(folders->tmp, err);
}

static tn_rc filter_file(const tn_seccomp_filter *filter, int *fd, struct tn_err *err)
{
    *fd = memfd_create("filter", MFD_CLOEXEC);
    if (*fd < 0 || !tn_fs_write_all(*fd, filter->items, filter->len * sizeof(*filter->items)) ||
        lseek(*fd, 0, SEEK_SET) != 0)
        return tn_fail_errno(err, TN_EENV, "cannot hand the system call filter to bwrap");
    return TN_OK;
}

/* Readies the level: gives its descriptor, and what it puts before the program's arguments. */
static tn_rc ready_level(const struct tn_sandbox_folders *folders, struct confinement *confinement,
                         const char *cwd, int *fd, struct tn_strvec *argv, struct tn_err *err)
{
    const struct tn_sandbox_spec *spec = confinement->spec;
    if (spec->level == TN_CONTAIN_NONE)
        return TN_OK;
    if (tn_seccomp_available())
        tn_seccomp_build(spec, &confinement->filter);

    struct tn_fs_view view = {0};
    tn_rc rc = tn_fs_view_add_spec(&view, spec, err);
    tn_fs_view_add(&view, folders->library, TN_ACCESS_READ);
    tn_fs_view_add(&view, folders->scratch, TN_ACCESS_WRITE);
    tn_fs_view_settle(&view);
    if (rc == TN_OK && spec->level == TN_CONTAIN_LANDLOCK) {
        rc = tn_landlock_ruleset(&view, fd, err);
        TN_EACH (const struct tn_view_rule, rule, &view.rules)
            if (rule->access == TN_ACCESS_WRITE)
                tn_strvec_push(&confinement->writable, rule->path);
    } else if (rc == TN_OK) {
        if (confinement->filter.len > 0)
            rc = filter_file(&confinement->filter, fd, err);
        if (rc == TN_OK)
            rc = tn_bubblewrap_argv(&view, folders->tmp, cwd, *fd ? CONFINING_FD : 0, argv, err);
    }
    tn_fs_view_release(&view);
    return rc;
}

tn_rc tn_sandbox_launch(const struct tn_sandbox_folders *folders,
                        const struct tn_sandbox_spec *spec, const struct tn_program *program,
                        const int fds[TN_LAUNCH_FDS], struct tn_reaper *reaper, struct tn_err *err)
{
    TN_TRY(renew_folders(folders, err));
    struct confinement confinement = {spec, .tasks = task_ceiling(&spec->limits)};
    struct tn_launch launch = {
        .cwd = program->cwd ? program->cwd : folders->scratch,
        .confine = confine,
        .serve = serve,
        .context = &confinement,
        .litter = folders->base,
    };
    memcpy(launch.fds, fds, CONFINING_FD * sizeof(*fds));

    struct tn_strvec argv = {0};
    struct tn_strvec variables = {0};
    list_variables(folders, spec, program, &variables);
    tn_rc rc =
        ready_level(folders, &confinement, launch.cwd, &launch.fds[CONFINING_FD], &argv, err);
    tn_strvec_push_take(&argv, find_program(program->argv[0], &variables));
    for (char *const *argument = program->argv + 1; *argument; argument++)
        tn_strvec_push(&argv, *argument);
    if (rc == TN_OK) {
        launch.path = argv.items[0];
        launch.argv = argv.items;
        launch.envp = variables.items;
        rc = tn_reaper_start(&launch, reaper, err);
    }
    tn_close_fd(&launch.fds[CONFINING_FD]);
    TN_VEC_RELEASE(&confinement.filter);
    tn_strvec_release(&confinement.writable);
    tn_strvec_release(&variables);
    tn_strvec_release(&argv);
    return rc;
}
