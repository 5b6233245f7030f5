/* Roots that stay warm from one target to the next. */
#include "exec/python/recipe.h"
#include "exec/python/worker_state.h"

static const double IMPORT_SECONDS = 600;

/* Each may hold a large library, so few are kept once nothing uses them: a target that needs
 * one has a root to work in, and two under other hash seeds to check its suite in. */
enum { MAX_IDLE_ROOTS = 4 };

struct warm_root {
    char *key;
    struct tn_worker *worker;
};

struct tn_worker_pool {
    TN_VEC(struct warm_root) roots; /* the one used last comes last */
};

struct tn_worker_pool *tn_worker_pool_new(void)
{
    return TN_NEW(struct tn_worker_pool);
}

static void remove_root(struct tn_worker_pool *pool, size_t index)
{
    tn_worker_free(pool->roots.items[index].worker);
    free(pool->roots.items[index].key);
    TN_REMOVE(&pool->roots, index);
}

void tn_worker_pool_free(struct tn_worker_pool *pool)
{
    if (!pool)
        return;
    while (pool->roots.len > 0)
        remove_root(pool, 0);
    TN_VEC_RELEASE(&pool->roots);
    free(pool);
}

static char *key_of(const struct tn_sandbox_spec *spec, const struct tn_strvec *modules)
{
    const struct tn_limits *limits = &spec->limits;
    cJSON *key = cJSON_CreateObject();
    tn_json_set_strf(key, "sandbox", "%d %d %ju %ju %ju %zu %s", spec->level, spec->devices,
                     (uintmax_t)limits->memory_bytes, (uintmax_t)limits->disk_bytes,
                     (uintmax_t)limits->output_bytes, limits->processes, spec->python);
    tn_json_set_strings(key, "import", &spec->import_paths);
    tn_json_set_strings(key, "read", &spec->read_paths);
    tn_json_set_strings(key, "write", &spec->write_paths);
    tn_json_set_strings(key, "hidden", &spec->hidden);
    tn_json_set_strings(key, "env", &spec->env);
    tn_json_set_strings(key, "masked", &spec->masked);
    tn_json_set_strings(key, "modules", modules);
    char *text = tn_json_text(key);
    cJSON_Delete(key);
    return text;
}

/* Frees the worker if it fails. */
static tn_rc warm(struct tn_worker *worker, const struct tn_strvec *modules, struct tn_err *err)
{
    if (modules->len == 0)
        return TN_OK;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "forks.warm");
    tn_json_set_strings(request, "modules", modules);
    tn_rc rc = tn_worker_prepare(worker, request, IMPORT_SECONDS, NULL, err);
    cJSON_Delete(request);
    /* An import that kills the process is left for the caller to meet, and to explain. */
    if (rc == TN_OK || rc == TN_EWORKER)
        return TN_OK;
    tn_worker_free(worker);
    return rc;
}

static tn_rc start_warm(const struct tn_sandbox_spec *spec, const struct tn_strvec *modules,
                        struct tn_host *host, struct tn_worker **out, struct tn_err *err)
{
    struct tn_worker *root;
    TN_TRY(tn_worker_start(spec, host, &root, err));
    TN_TRY(warm(root, modules, err));
    *out = root;
    return TN_OK;
}

static void make_room(struct tn_worker_pool *pool)
{
    size_t idle = 0;
    for (size_t i = pool->roots.len; i-- > 0;)
        if (pool->roots.items[i].worker->forks.len == 0 && ++idle >= MAX_IDLE_ROOTS)
            remove_root(pool, i);
}

static tn_rc find_root(struct tn_worker_pool *pool, const struct tn_sandbox_spec *spec,
                       const struct tn_strvec *modules, struct tn_host *host,
                       struct tn_worker **out, struct tn_err *err)
{
    struct warm_root root = {key_of(spec, modules)};
    for (size_t i = 0; !root.worker && i < pool->roots.len; i++)
        if (tn_equal(pool->roots.items[i].key, root.key)) {
            root.worker = pool->roots.items[i].worker;
            free(pool->roots.items[i].key);
            TN_REMOVE(&pool->roots, i);
        }
    if (!root.worker) {
        make_room(pool);
        tn_rc rc = start_warm(spec, modules, host, &root.worker, err);
        if (rc != TN_OK) {
            free(root.key);
            return rc;
        }
        root.worker->host = NULL; /* it outlives this one; its forks lend it theirs */
    }
    TN_PUSH(&pool->roots, root);
    *out = root.worker;
    return TN_OK;
}

/* Targets differ in their small imports, which would leave each with a root to itself. */
static bool belongs_in_root(const char *module)
{
    return tn_equal(module, "pytest") || tn_equal(module, "coverage") || tn_recipe_is_large(module);
}

tn_rc tn_worker_pool_get(struct tn_worker_pool *pool, const struct tn_sandbox_spec *spec,
                         const struct tn_strvec *modules, struct tn_host *host,
                         struct tn_worker **out, struct tn_err *err)
{
    if (!pool)
        return start_warm(spec, modules ? modules : &(struct tn_strvec){0}, host, out, err);

    struct tn_strvec shared = {0};
    struct tn_strvec own = {0};
    for (size_t i = 0; modules && i < modules->len; i++)
        tn_strvec_push(belongs_in_root(modules->items[i]) ? &shared : &own, modules->items[i]);
    struct tn_worker *root = NULL;
    tn_rc rc = find_root(pool, spec, &shared, host, &root, err);
    if (rc == TN_OK) {
        struct tn_worker *fork = tn_worker_fork(root);
        fork->host = host;
        if ((rc = warm(fork, &own, err)) == TN_OK)
            *out = fork;
    }
    tn_strvec_release(&own);
    tn_strvec_release(&shared);
    return rc;
}
