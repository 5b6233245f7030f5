/* Holding workers to their limits: each to its own, and all together to the invocation's total. */
#include "exec/python/worker_state.h"
#include "exec/resources.h"

#include <sys/resource.h>
#include <unistd.h>

enum { LEAST_PART_BYTES = 32 << 20 };
/* The kernel counts the stacks of threads, which are hardly touched, and some libraries start
 * several for every core. */
enum { STACK_BYTES = 256 << 20, STACK_BYTES_A_CORE = 32 << 20 };

typedef TN_VEC(struct tn_worker *) worker_list;

static worker_list roots;

void tn_worker_watch(struct tn_worker *root)
{
    TN_PUSH(&roots, root);
}

void tn_worker_unwatch(const struct tn_worker *root)
{
    for (size_t i = 0; i < roots.len; i++)
        if (roots.items[i] == root)
            TN_REMOVE(&roots, i);
    if (roots.len == 0)
        TN_VEC_RELEASE(&roots);
}

void tn_worker_side_by_side(struct tn_worker *fork, size_t count)
{
    fork->side_by_side = count;
}

static void limit_growth(pid_t pid, uint64_t bytes)
{
    static const char label[] = "\nVmData:";
    char text[4096];
    const char *data =
        tn_proc_file(text, sizeof(text), "/proc/%d/status", pid) ? strstr(text, label) : NULL;
    struct rlimit limit;
    if (!data || prlimit(pid, RLIMIT_DATA, NULL, &limit) != 0)
        return;
    bytes += strtoull(data + strlen(label), NULL, 10) << 10;
    bytes += STACK_BYTES + STACK_BYTES_A_CORE * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    limit.rlim_cur = limit.rlim_max = TN_MIN(limit.rlim_cur, bytes);
    prlimit(pid, RLIMIT_DATA, &limit, NULL);
}

void tn_worker_allot_memory(struct tn_worker *fork)
{
    const struct tn_resources *resources = tn_resources();
    struct tn_proc parent;
    if (!resources->total_bytes || !tn_proc_read(fork->parent->proc.pid, &parent))
        return;
    uint64_t room = fork->side_by_side ? resources->memory_bytes : resources->total_bytes;
    uint64_t part = (room - TN_MIN(room, parent.resident_bytes)) / TN_MAX(fork->side_by_side, 1);
    part = TN_MAX(part, (uint64_t)LEAST_PART_BYTES);
    fork->allotted_bytes = parent.resident_bytes + part;
    if (!fork->site->spec.devices) /* drivers reserve without measure */
        limit_growth(fork->proc.pid, part);
}

/* Forks come before their parents. */
static void list_live(struct tn_worker *worker, worker_list *out)
{
    TN_EACH (struct tn_worker *, fork, &worker->forks)
        list_live(*fork, out);
    if (worker->proc.pid)
        TN_PUSH(out, worker);
}

static void check_own_limits(struct tn_worker *worker, struct tn_watchdog *watchdog)
{
    struct tn_limits limits = worker->site->spec.limits;
    bool part_binds = worker->allotted_bytes &&
                      (!limits.memory_bytes || worker->allotted_bytes < limits.memory_bytes);
    if (part_binds)
        limits.memory_bytes = worker->allotted_bytes;
    tn_procs forks = {0};
    tn_worker_list_forks(worker, &forks);
    enum tn_end end =
        tn_watchdog_check(watchdog, &worker->site->folders, &limits, &worker->proc, &forks);
    TN_VEC_RELEASE(&forks);
    if (end != TN_END_RETURNED)
        tn_worker_end_by_limit(worker, end, end == TN_END_MEMORY && part_binds);
}

/* Ending a parent would take its forks with it, which would seem to have crashed. */
static void end_largest(const worker_list *live, struct tn_watchdog *watchdog)
{
    struct tn_worker *largest = NULL;
    uint64_t most = 0;
    TN_EACH (struct tn_worker *const, each, live) {
        tn_procs forks = {0};
        tn_worker_list_forks(*each, &forks);
        bool may_go = forks.len == 0;
        uint64_t bytes = may_go ? tn_watchdog_memory(watchdog, &(*each)->proc) : 0;
        TN_VEC_RELEASE(&forks);
        if (bytes > most) {
            most = bytes;
            largest = *each;
        }
    }
    if (largest)
        tn_worker_end_by_limit(largest, TN_END_MEMORY, true);
}

double tn_workers_check_limits(void)
{
    /* Ending a fork is a request to its parent, whose wait comes back here. */
    static bool checking;
    struct tn_watchdog watchdog = {0};
    if (checking)
        return tn_watchdog_rest(&watchdog);
    checking = true;
    worker_list live = {0};
    TN_EACH (struct tn_worker *, root, &roots)
        list_live(*root, &live);
    /* Ending a fork kills what its parent has started since, such as a fork that is being made. */
    TN_EACH (struct tn_worker *, worker, &live)
        if ((*worker)->pending.for_a_fork)
            live.len = 0;
    bool ended_one = false;
    TN_EACH (struct tn_worker *, worker, &live) {
        if (!tn_worker_is_waiting(*worker))
            continue;
        check_own_limits(*worker, &watchdog);
        ended_one |= !(*worker)->proc.pid;
    }
    if (!ended_one && tn_watchdog_passes_total(&watchdog))
        end_largest(&live, &watchdog);
    TN_VEC_RELEASE(&live);
    checking = false;
    return tn_watchdog_rest(&watchdog);
}
