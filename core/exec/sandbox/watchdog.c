#include "exec/sandbox/watchdog.h"

#include "base/text.h"
#include "exec/resources.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const double SHORTEST_REST = 0.1;
static const double LONGEST_REST = 0.5;
static const double REST_PER_SECOND_OF_WORK = 50;

/* Even an empty file costs an inode, and time to walk past. */
enum { BLOCK_BYTES = 512, LEAST_FILE_BYTES = 4096, MAX_DEPTH = 200 };

struct walk {
    uint64_t bytes;
    uint64_t stop_at;
    double remove_since; /* 0 to remove nothing */
};

static bool made_since(const struct statx *info, double wall_time)
{
    struct statx_timestamp made = info->stx_mask & STATX_BTIME ? info->stx_btime : info->stx_ctime;
    return (double)made.tv_sec + made.tv_nsec / 1e9 >= wall_time;
}

static void walk_folder(struct walk *walk, int parent, const char *name, int depth)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; walk->bytes <= walk->stop_at && (entry = readdir(folder));) {
        struct statx info;
        if (tn_equal(entry->d_name, ".") || tn_equal(entry->d_name, "..") ||
            statx(fd, entry->d_name, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &info))
            continue;
        walk->bytes += TN_MAX(info.stx_blocks * BLOCK_BYTES, (uint64_t)LEAST_FILE_BYTES);
        bool is_folder = S_ISDIR(info.stx_mode);
        if (is_folder && depth < MAX_DEPTH)
            walk_folder(walk, fd, entry->d_name, depth + 1);
        if (walk->remove_since > 0 && made_since(&info, walk->remove_since))
            unlinkat(fd, entry->d_name, is_folder ? AT_REMOVEDIR : 0);
    }
    closedir(folder);
}

void tn_sandbox_folders_sweep(const struct tn_sandbox_folders *folders, double root_began,
                              double request_began)
{
    struct walk shared = {.stop_at = UINT64_MAX, .remove_since = root_began};
    walk_folder(&shared, AT_FDCWD, folders->tmp, 0); /* what is older there is a mount point */
    char *home = tn_format("%s/home", folders->scratch);
    walk_folder(&shared, AT_FDCWD, home, 0);
    free(home);
    walk_folder(&(struct walk){.stop_at = UINT64_MAX, .remove_since = request_began}, AT_FDCWD,
                folders->scratch, 0);
}

/* Files that a process holds open after their names have gone. */
static uint64_t nameless_bytes(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof(path), "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    uint64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat info;
        if (fstatat(dirfd(folder), entry->d_name, &info, 0) == 0 && S_ISREG(info.st_mode) &&
            info.st_nlink == 0)
            bytes += (uint64_t)info.st_blocks * BLOCK_BYTES;
    }
    closedir(folder);
    return bytes;
}

static bool passes_disk(const struct tn_sandbox_folders *folders, const tn_procs *family,
                        uint64_t limit)
{
    struct walk walk = {.stop_at = limit};
    TN_EACH (const struct tn_proc, proc, family)
        walk.bytes += nameless_bytes(proc->pid);
    walk_folder(&walk, AT_FDCWD, folders->scratch, 0);
    walk_folder(&walk, AT_FDCWD, folders->tmp, 0);
    return walk.bytes > limit;
}

/* Forks share pages. Counting each page once is slow, so it is done only when it matters. */
static uint64_t bytes_counted_once(const tn_procs *family)
{
    uint64_t bytes = 0;
    TN_EACH (const struct tn_proc, proc, family) {
        char text[2048];
        const char *share = tn_proc_file(text, sizeof(text), "/proc/%d/smaps_rollup", proc->pid)
                                ? strstr(text, "\nPss:")
                                : NULL;
        if (share)
            bytes += strtoull(share + strlen("\nPss:"), NULL, 10) << 10;
        else if (tn_proc_running(proc))
            bytes += proc->resident_bytes;
    }
    return bytes;
}

static bool passes_memory(const tn_procs *family, uint64_t limit)
{
    uint64_t bytes = 0;
    TN_EACH (const struct tn_proc, proc, family)
        bytes += proc->resident_bytes;
    return bytes > limit && (family->len == 1 || bytes_counted_once(family) > limit);
}

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void push_family(struct tn_watchdog *watchdog, const struct tn_proc *top,
                        const tn_procs *spared, tn_procs *out)
{
    if (watchdog->all.len == 0) {
        watchdog->began = cpu_seconds();
        tn_procs_read(0, &watchdog->all);
    }
    TN_EACH (const struct tn_proc, proc, &watchdog->all)
        if (proc->pid == top->pid && proc->started == top->started)
            TN_PUSH(out, *proc);
    tn_procs_below(&watchdog->all, top->pid, spared, out);
}

uint64_t tn_watchdog_memory(struct tn_watchdog *watchdog, const struct tn_proc *top)
{
    tn_procs family = {0};
    push_family(watchdog, top, NULL, &family);
    uint64_t bytes = bytes_counted_once(&family);
    TN_VEC_RELEASE(&family);
    return bytes;
}

static bool passes_below(struct tn_watchdog *watchdog, pid_t top, uint64_t limit)
{
    tn_procs family = {0};
    push_family(watchdog, &(struct tn_proc){top}, NULL, &family);
    bool passes = passes_memory(&family, limit);
    TN_VEC_RELEASE(&family);
    return passes;
}

bool tn_watchdog_passes_total(struct tn_watchdog *watchdog)
{
    const struct tn_resources *resources = tn_resources();
    return resources->total_bytes && passes_below(watchdog, getpid(), resources->memory_bytes) &&
           (resources->top == getpid() ||
            passes_below(watchdog, resources->top, resources->total_bytes));
}

enum tn_end tn_watchdog_check(struct tn_watchdog *watchdog,
                              const struct tn_sandbox_folders *folders,
                              const struct tn_limits *limits, const struct tn_proc *top,
                              const tn_procs *spared)
{
    tn_procs family = {0};
    push_family(watchdog, top, spared, &family);

    enum tn_end end = TN_END_RETURNED;
    if (limits->processes && family.len > limits->processes)
        end = TN_END_PROCESSES;
    else if (limits->memory_bytes && passes_memory(&family, limits->memory_bytes))
        end = TN_END_MEMORY;
    else if (limits->disk_bytes && passes_disk(folders, &family, limits->disk_bytes))
        end = TN_END_DISK;
    TN_VEC_RELEASE(&family);
    return end;
}

double tn_watchdog_rest(struct tn_watchdog *watchdog)
{
    double work = watchdog->all.len > 0 ? cpu_seconds() - watchdog->began : 0;
    TN_VEC_RELEASE(&watchdog->all);
    return TN_MIN(TN_MAX(work * REST_PER_SECOND_OF_WORK, SHORTEST_REST), LONGEST_REST);
}

void tn_limit_describe(const struct tn_limits *limits, enum tn_end end, bool of_total, char *text,
                       size_t size)
{
    if (of_total)
        snprintf(text, size,
                 "used more than its part of the %zu MB of memory that all workers share "
                 "(sandbox.total_memory_mb)",
                 (size_t)(tn_resources()->total_bytes >> 20));
    else if (end == TN_END_PROCESSES)
        snprintf(text, size, "started more than %zu processes (sandbox.processes)",
                 limits->processes);
    else if (end == TN_END_MEMORY)
        snprintf(text, size, "used more than %zu MB of memory (sandbox.memory_mb)",
                 (size_t)(limits->memory_bytes >> 20));
    else if (end == TN_END_DISK)
        snprintf(text, size, "wrote more than %zu MB to disk (sandbox.disk_mb)",
                 (size_t)(limits->disk_bytes >> 20));
    else
        snprintf(text, size, "printed more than %zu MB (sandbox.output_mb)",
                 (size_t)(limits->output_bytes >> 20));
}
