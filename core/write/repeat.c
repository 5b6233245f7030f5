#include "write/repeat.h"

#include "exec/resources.h"
#include "target/target.h"

/* The order of a set of two is the same under every second seed, so a few are needed. */
enum { USUAL_FORKS = 2, FORKS = 6, INTERPRETERS = 6, HEAVY_INTERPRETERS = 2, FEW_CASES = 200 };

struct tn_repeater {
    struct tn_worker *interpreters[INTERPRETERS];
    bool unusable[INTERPRETERS]; /* the target cannot be imported in those surroundings */
    bool has_started;
    bool is_heavy;
    bool uses_hashes;
    bool passes_variables;
    bool is_users; /* the target is in a project, and may read its surroundings at import */
};

struct tn_repeater *tn_repeater_new(struct tn_worker *base, const struct tn_search_spec *spec)
{
    struct tn_repeater *repeater = TN_NEW(struct tn_repeater);
    for (int i = 0; i < INTERPRETERS; i++)
        repeater->interpreters[i] = tn_worker_fork_varied(base, i + 1);
    repeater->is_heavy = spec->is_heavy;
    repeater->uses_hashes = spec->uses_hashes;
    repeater->passes_variables = tn_sandbox_passes_variables(spec->config);
    repeater->is_users = spec->target->paths.len > 0;
    return repeater;
}

tn_rc tn_repeater_start_early(struct tn_repeater *repeater, struct tn_err *err)
{
    bool is_needed = !repeater->is_heavy || repeater->is_users || repeater->passes_variables;
    if (repeater->has_started || !is_needed || tn_resources_side_by_side() < 2)
        return TN_OK;
    repeater->has_started = true;
    tn_rc rc = tn_worker_start_early(repeater->interpreters[0], err);
    return rc == TN_ECANCEL ? rc : TN_OK; /* its first use tries again */
}

void tn_repeater_free(struct tn_repeater *repeater)
{
    for (size_t i = 0; repeater && i < INTERPRETERS; i++)
        tn_worker_free(repeater->interpreters[i]);
    free(repeater);
}

void tn_repetition_release(struct tn_repetition *repetition)
{
    TN_EACH (cJSON *, record, &repetition->records)
        cJSON_Delete(*record);
    TN_VEC_RELEASE(&repetition->records);
}

static void add_job(struct tn_case_batch *batch, const struct tn_repetition *repetition, size_t tag,
                    size_t variation)
{
    cJSON *request =
        tn_case_batch_add_take(batch, tn_case_copy(repetition->test), true, tag)->request;
    TN_JSON_EACH (field, repetition->request)
        tn_json_set_copy(request, field->string, field);
    tn_json_set_int(request, "variation", (int64_t)variation);
    batch->patient = true;
}

static void collect(struct tn_case_batch *batch, struct tn_repetition *repetitions)
{
    TN_EACH (struct tn_job, job, &batch->jobs) {
        TN_PUSH(&repetitions[job->tag].records, job->record);
        job->record = NULL;
    }
    tn_case_batch_release(batch);
}

static tn_rc repeat_in_forks(struct tn_case_pool *pool, struct tn_repetition *repetitions,
                             size_t count, struct tn_err *err)
{
    struct tn_case_batch batches[FORKS] = {0};
    for (size_t fork = 0; fork < FORKS; fork++)
        for (size_t place = 0; place < count; place++) {
            size_t i = fork % 2 ? count - 1 - place : place;
            const struct tn_repetition *each = &repetitions[i];
            bool varies = tn_json_bool(each->first, "clock", false) ||
                          tn_json_bool(each->first, "chance", false);
            if (!each->test || (fork >= USUAL_FORKS && !varies))
                continue;
            add_job(&batches[fork], each, i, fork + 1);
            /* Twice in a row shows what happens only the first time. */
            if (fork == 0 && (count < FEW_CASES || tn_json_get(each->first, "warned")))
                add_job(&batches[fork], each, i, fork + 1);
        }
    tn_rc rc = tn_case_pool_run_each(pool, batches, FORKS, true, err);
    for (size_t fork = 0; fork < FORKS; fork++)
        collect(&batches[fork], repetitions);
    tn_case_pool_reset(pool);
    return rc;
}

/* A fork has its parent's hash seed, addresses, and whatever the import computed. Where a new
 * interpreter costs seconds, fewer are started. */
static bool needs_interpreter(const struct tn_repeater *repeater, const cJSON *first, size_t index)
{
    bool hashes = tn_json_bool(first, "hashes", false);
    if (repeater->is_heavy)
        return index < HEAVY_INTERPRETERS &&
               (hashes || repeater->passes_variables || (index == 0 && repeater->is_users));
    return index == 0 || (index == 1 && repeater->passes_variables) || hashes ||
           repeater->uses_hashes;
}

static tn_rc repeat_in_interpreter(struct tn_repeater *repeater, size_t index,
                                   struct tn_repetition *repetitions, size_t count,
                                   struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < count && !repeater->unusable[index]; i++)
        if (repetitions[i].test && needs_interpreter(repeater, repetitions[i].first, index))
            add_job(&batch, &repetitions[i], i, index + 1);
    if (!batch.jobs.len)
        return TN_OK;
    struct tn_case_pool pool;
    tn_case_pool_init(&pool, repeater->interpreters[index], 1);
    tn_rc rc = tn_case_pool_run(&pool, &batch, err);
    tn_case_pool_release(&pool);
    repeater->unusable[index] = rc == TN_EWORKER || rc == TN_ETIMEOUT;
    if (rc == TN_OK)
        collect(&batch, repetitions);
    tn_case_batch_release(&batch);
    return repeater->unusable[index] ? TN_OK : rc;
}

tn_rc tn_repeat(struct tn_repeater *repeater, struct tn_case_pool *pool,
                struct tn_repetition *repetitions, size_t count, struct tn_err *err)
{
    TN_TRY(repeat_in_forks(pool, repetitions, count, err));
    for (size_t i = 0; i < INTERPRETERS; i++)
        TN_TRY(repeat_in_interpreter(repeater, i, repetitions, count, err));
    return TN_OK;
}
