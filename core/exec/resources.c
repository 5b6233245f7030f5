#include "exec/resources.h"

#include "exec/cgroup.h"
#include "exec/proctree.h"

#include <sched.h>
#include <unistd.h>

/* The rest is left for tenon itself and for the user's other programs. */
enum { MEMORY_PERCENT = 85 };
/* With less, no interpreter would start, and a total of 0 would be none. */
enum { LEAST_BYTES = 32 << 20 };

static struct tn_resources resources = {.cores = 1};
static bool is_part;

const struct tn_resources *tn_resources(void)
{
    return &resources;
}

uint64_t tn_machine_free_memory(void)
{
    static const char label[] = "MemAvailable:";
    char text[4096];
    const char *at = tn_proc_file(text, sizeof(text), "/proc/meminfo") ? strstr(text, label) : NULL;
    return tn_cgroup_free_memory("", at ? strtoull(at + strlen(label), NULL, 10) << 10
                                        : (uint64_t)sysconf(_SC_AVPHYS_PAGES) *
                                              (uint64_t)sysconf(_SC_PAGESIZE));
}

static size_t machine_cores(void)
{
    cpu_set_t allowed;
    return tn_cgroup_cores("", sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                                   ? (size_t)CPU_COUNT(&allowed)
                                   : (size_t)TN_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1));
}

static void remove_cgroup(void)
{
    if (resources.cgroup && resources.top == getpid())
        rmdir(resources.cgroup);
}

static uint64_t at_most(uint64_t available, uint64_t setting)
{
    return setting ? TN_MIN(available, setting) : available;
}

void tn_resources_settle(const struct tn_config *config)
{
    /* What our own workers hold is not free, so a later and smaller figure is no truer. */
    static uint64_t most_free;
    if (is_part)
        return;
    most_free = TN_MAX(most_free, tn_machine_free_memory());
    uint64_t usable = TN_MAX(most_free / 100 * MEMORY_PERCENT, (uint64_t)LEAST_BYTES);
    resources.cores = at_most(machine_cores(), (uint64_t)tn_config_int(config, "sandbox.cores"));
    resources.total_bytes =
        at_most(usable, (uint64_t)tn_config_int(config, "sandbox.total_memory_mb") << 20);
    resources.memory_bytes = resources.total_bytes;
    if (!resources.top) {
        resources.top = getpid();
        resources.cgroup = tn_cgroup_make("");
        atexit(remove_cgroup);
    }
    if (resources.cgroup &&
        !tn_cgroup_limit(resources.cgroup, resources.cores, resources.total_bytes)) {
        remove_cgroup();
        tn_set_string(&resources.cgroup, NULL);
    }
}

void tn_resources_take_part(size_t index, size_t count)
{
    if (is_part || count == 0)
        return;
    is_part = true;
    resources.cores = TN_MAX(resources.cores / count + (index < resources.cores % count), 1);
    resources.memory_bytes /= count;
}

bool tn_resources_killed_one(void)
{
    static uint64_t told;
    bool is_new = resources.cgroup && tn_cgroup_kills(resources.cgroup) > told;
    told += is_new;
    return is_new;
}

size_t tn_resources_side_by_side(void)
{
    enum { LEAST_BYTES_A_PROCESS = 512 << 20 };
    size_t room = (size_t)(resources.memory_bytes / LEAST_BYTES_A_PROCESS);
    return TN_MAX(TN_MIN(resources.cores, room), 1);
}
