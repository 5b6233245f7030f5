#include "exec/cgroup.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/proctree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { CPU_PERIOD_MICROSECONDS = 100000 };

static const char GROUP_PREFIX[] = "tenon-";

static bool lists(const char *list, const char *word)
{
    struct tn_strvec words = {0};
    tn_strvec_split(&words, list, ", \n");
    bool found = tn_strvec_has(&words, word);
    tn_strvec_release(&words);
    return found;
}

/* Pushes our group and those above it: for a controller of version 1, or with "" of version 2. */
static void push_groups(const char *root, const char *controller, struct tn_strvec *out)
{
    char text[4096];
    if (!tn_proc_file(text, sizeof(text), "%s/proc/self/cgroup", root))
        return;
    for (char *rest = text, *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controller ? !lists(controllers, controller) : *controllers != '\0'))
            continue;
        for (char *end = path + strlen(path) - tn_equal(path, "/"); end; end = strrchr(path, '/')) {
            *end = '\0';
            tn_strvec_pushf(out, "%s/sys/fs/cgroup%s%s%s", root, *controller ? "/" : "", controller,
                            path);
        }
    }
}

/* The number after a label in a file; 0 for none, and for "max" or -1. */
static uint64_t number_in(const char *group, const char *file, const char *label)
{
    char text[8192] = "\n";
    const char *at =
        tn_proc_file(text + 1, sizeof(text) - 1, "%s/%s", group, file) ? strstr(text, label) : NULL;
    long long number = at ? strtoll(at + strlen(label), NULL, 10) : 0;
    return (uint64_t)TN_MAX(number, 0);
}

static size_t within_quota(size_t cores, uint64_t quota, uint64_t period)
{
    return quota && period ? TN_MIN(cores, (size_t)((quota + period - 1) / period)) : cores;
}

size_t tn_cgroup_cores(const char *root, size_t machine_cores)
{
    struct tn_strvec groups = {0};
    push_groups(root, "", &groups);
    push_groups(root, "cpu", &groups);
    size_t cores = machine_cores;
    TN_EACH (char *const, group, &groups) {
        cores = within_quota(cores, number_in(*group, "cpu.max", ""),
                             number_in(*group, "cpu.max", " "));
        cores = within_quota(cores, number_in(*group, "cpu.cfs_quota_us", ""),
                             number_in(*group, "cpu.cfs_period_us", ""));
    }
    tn_strvec_release(&groups);
    return cores;
}

/* The pages of files do not count as used, since the kernel gives them back. */
uint64_t tn_cgroup_free_memory(const char *root, uint64_t machine_free_bytes)
{
    static const char *const limits[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    static const char *const uses[] = {"\nanon ", "\nshmem ", "\ntotal_rss "};
    struct tn_strvec groups = {0};
    push_groups(root, "", &groups);
    push_groups(root, "memory", &groups);
    uint64_t room = machine_free_bytes;
    TN_EACH (char *const, group, &groups) {
        uint64_t used = 0;
        for (size_t i = 0; i < TN_COUNT(uses); i++)
            used += number_in(*group, "memory.stat", uses[i]);
        for (size_t i = 0; i < TN_COUNT(limits); i++) {
            uint64_t limit = number_in(*group, limits[i], "");
            if (limit)
                room = TN_MIN(room, limit - TN_MIN(limit, used));
        }
    }
    tn_strvec_release(&groups);
    return room;
}

/* root owns every group, so for root, owning one is no sign that it was delegated. */
static bool is_delegated(const char *folder)
{
    char controllers[256];
    struct stat info;
    return stat(folder, &info) == 0 && info.st_uid == geteuid() &&
           (info.st_uid != 0 || getxattr(folder, "user.delegate", NULL, 0) > 0) &&
           tn_proc_file(controllers, sizeof(controllers), "%s/cgroup.subtree_control", folder) &&
           lists(controllers, "memory");
}

/* A tenon that was killed has left its group. The kernel removes only an empty one. */
static void remove_abandoned(const char *folder)
{
    struct tn_strvec names = {0};
    struct tn_err unreadable;
    tn_fs_list(folder, &names, &unreadable);
    TN_EACH (char *const, name, &names) {
        const char *owner = tn_after_prefix(*name, GROUP_PREFIX);
        int64_t pid;
        char *path = tn_path_join(folder, *name);
        if (owner && tn_parse_int(owner, &pid) && !tn_proc_read((pid_t)pid, &(struct tn_proc){0}))
            rmdir(path);
        free(path);
    }
    tn_strvec_release(&names);
}

/* A group that holds processes can have no limited groups inside it, so ours gets a neighbour. */
char *tn_cgroup_make(const char *root)
{
    struct tn_strvec groups = {0};
    push_groups(root, "", &groups);
    char *group = NULL;
    if (groups.len > 1 && is_delegated(groups.items[1])) {
        remove_abandoned(groups.items[1]);
        group = tn_format("%s/%s%d", groups.items[1], GROUP_PREFIX, getpid());
        if (mkdir(group, 0755) != 0 && errno != EEXIST)
            tn_set_string(&group, NULL);
    }
    tn_strvec_release(&groups);
    return group;
}

static bool put(const char *group, const char *file, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", group, file);
    int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = tn_fs_write_all(fd, text, strlen(text));
    close(fd);
    return written;
}

bool tn_cgroup_limit(const char *group, size_t cores, uint64_t memory_bytes)
{
    char text[64];
    snprintf(text, sizeof(text), "%zu %d", cores * CPU_PERIOD_MICROSECONDS,
             CPU_PERIOD_MICROSECONDS);
    put(group, "cpu.max", text);
    put(group, "memory.swap.max", "0");
    snprintf(text, sizeof(text), "%ju", (uintmax_t)memory_bytes);
    return put(group, "memory.max", text);
}

bool tn_cgroup_join(const char *group)
{
    return put(group, "cgroup.procs", "0");
}

uint64_t tn_cgroup_kills(const char *group)
{
    return number_in(group, "memory.events", "\noom_kill ");
}
