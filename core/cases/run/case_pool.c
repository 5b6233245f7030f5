#include "cases/run/case_pool.h"

#include "base/clock.h"
#include "exec/resources.h"

/* Processor seconds after which the worker gives a case up; the other limit is for native code. */
#define CASE_SECONDS 0.5
#define PATIENT_SECONDS 4.0
#define GRACE_SECONDS 4.0
#define START_SECONDS 25.0
#define IMPORT_SECONDS 120.0

static const char RUN_OP[] = "search.cases.run";

struct tn_job *tn_case_batch_add_take(struct tn_case_batch *batch, struct tn_case *test,
                                      bool careful, size_t tag)
{
    struct tn_buf text = {0};
    cJSON *request = cJSON_CreateObject();
    tn_case_put(&text, test, careful);
    tn_json_set_str(request, "text", text.data);
    tn_buf_release(&text);
    cJSON *binds = tn_json_set_array(request, "binds");
    TN_EACH (struct tn_statement, statement, &test->statements)
        TN_EACH (char *, name, &statement->binds)
            tn_json_push_str(binds, *name);
    if (careful)
        tn_json_set_bool(request, "careful", true);
    TN_PUSH(&batch->jobs, (struct tn_job){test, request, .tag = tag});
    return &batch->jobs.items[batch->jobs.len - 1];
}

void tn_case_batch_release(struct tn_case_batch *batch)
{
    TN_EACH (struct tn_job, job, &batch->jobs) {
        tn_case_free(job->test);
        cJSON_Delete(job->request);
        cJSON_Delete(job->record);
        free(job->what);
    }
    TN_VEC_RELEASE(&batch->jobs);
    batch->done = 0;
}

void tn_case_pool_init(struct tn_case_pool *pool, struct tn_worker *parent, size_t count)
{
    size_t room = tn_resources_side_by_side();
    *pool = (struct tn_case_pool){parent, .count = TN_MIN(count ? count : room, TN_MAX_CASE_FORKS)};
    pool->at_once = TN_MIN(pool->count, room);
    for (size_t i = 0; i < pool->count; i++) {
        pool->workers[i] = tn_worker_fork(parent);
        tn_worker_side_by_side(pool->workers[i], pool->at_once);
    }
}

void tn_case_pool_release(struct tn_case_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        tn_worker_free(pool->workers[i]);
    tn_map_release(&pool->imported, NULL);
    *pool = (struct tn_case_pool){0};
}

void tn_case_pool_reset(struct tn_case_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++) {
        tn_worker_drop(pool->workers[i]);
        pool->running[i] = NULL;
    }
}

static void take_record(void *context, const cJSON *record)
{
    struct tn_case_batch *batch = context;
    if (batch->done < batch->jobs.len)
        batch->jobs.items[batch->done++].record = cJSON_Duplicate(record, true);
}

static tn_rc send_batch(struct tn_case_pool *pool, size_t fork, struct tn_case_batch *batch,
                        struct tn_err *err)
{
    double seconds = TN_MAX(batch->seconds, batch->patient ? PATIENT_SECONDS : CASE_SECONDS);
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", RUN_OP);
    tn_json_set_double(request, "seconds", seconds);
    if (batch->mutant)
        tn_json_set_copy(request, "mutant", batch->mutant);
    cJSON *cases = tn_json_set_array(request, "cases");
    for (size_t i = batch->done; i < batch->jobs.len; i++)
        cJSON_AddItemReferenceToArray(cases, batch->jobs.items[i].request);
    struct tn_call call = {request,
                           TN_MAX(batch->patient * START_SECONDS, 3 * seconds + GRACE_SECONDS),
                           .renew = true, .on_record = take_record, .context = batch};
    tn_rc rc = tn_worker_send(pool->workers[fork], &call, err);
    pool->running[fork] = rc == TN_OK ? batch : NULL;
    cJSON_Delete(request);
    return rc;
}

static bool has_room(const struct tn_case_pool *pool)
{
    size_t busy = 0;
    for (size_t i = 0; i < pool->count; i++)
        busy += tn_worker_busy(pool->workers[i]);
    return busy < pool->at_once;
}

tn_rc tn_case_pool_start(struct tn_case_pool *pool, size_t fork, struct tn_case_batch *batch,
                         struct tn_err *err)
{
    if (has_room(pool))
        return send_batch(pool, fork, batch, err);
    /* The fork is made now, so that what it inherits does not depend on how long it must wait. */
    TN_TRY(tn_worker_ensure(pool->workers[fork], RUN_OP, err));
    pool->running[fork] = batch;
    return TN_OK;
}

/* Sends the batches that wait their turn, from `first` on. With `now`, that one goes in any case.
 */
static tn_rc send_waiting(struct tn_case_pool *pool, size_t first, bool now, struct tn_err *err)
{
    for (size_t step = 0; step < pool->count; step++) {
        size_t fork = (first + step) % pool->count;
        if (pool->running[fork] && !tn_worker_busy(pool->workers[fork]) &&
            (has_room(pool) || (now && step == 0)))
            TN_TRY(send_batch(pool, fork, pool->running[fork], err));
    }
    return TN_OK;
}

static tn_rc import_in_parent(struct tn_case_pool *pool, const cJSON *names, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "forks.warm");
    cJSON *modules = tn_json_set_array(request, "modules");
    TN_JSON_EACH (name, names)
        if (cJSON_IsString(name) && !tn_map_has(&pool->imported, name->valuestring)) {
            tn_map_put(&pool->imported, name->valuestring, NULL);
            tn_json_push_str(modules, name->valuestring);
        }
    tn_rc rc = TN_OK;
    if (modules->child) {
        struct tn_outcome outcome;
        rc =
            tn_worker_call(pool->parent, &(struct tn_call){request, IMPORT_SECONDS}, &outcome, err);
        if (rc == TN_OK && outcome.end == TN_END_RETURNED)
            tn_worker_remember(pool->parent, request, IMPORT_SECONDS);
        tn_outcome_release(&outcome);
    }
    cJSON_Delete(request);
    return rc;
}

static tn_rc retry_after_imports(struct tn_case_pool *pool, struct tn_case_batch *batch,
                                 struct tn_err *err)
{
    struct tn_job *job = &batch->jobs.items[batch->done - 1];
    const cJSON *names = tn_json_get(job->record, "imported");
    if (!names || job->retried)
        return TN_OK;
    TN_TRY(import_in_parent(pool, names, err));
    cJSON_Delete(job->record);
    job->record = NULL;
    job->retried = true;
    batch->done--;
    return TN_OK;
}

/* A crash leaves no grade, and is no fault if the input was invalid: the second run tells. */
static bool retry_if_valid(struct tn_case_batch *batch, const struct tn_outcome *outcome)
{
    cJSON *request = batch->jobs.items[batch->done].request;
    if (outcome->end != TN_END_CRASHED || batch->mutant || tn_json_get(request, "only_valid"))
        return false;
    tn_json_set_bool(request, "only_valid", true);
    return true;
}

static tn_rc finish_request(struct tn_case_pool *pool, size_t fork,
                            const struct tn_outcome *outcome, struct tn_err *err)
{
    struct tn_case_batch *batch = pool->running[fork];
    bool spoiled =
        batch->done && tn_json_bool(batch->jobs.items[batch->done - 1].record, "spoiled", false);
    if ((outcome->end != TN_END_RETURNED || !spoiled) && batch->done < batch->jobs.len &&
        !retry_if_valid(batch, outcome)) {
        struct tn_job *job = &batch->jobs.items[batch->done++];
        job->end = outcome->end;
        job->what = tn_strdup(outcome->what);
    }
    if (spoiled || outcome->end != TN_END_RETURNED)
        tn_worker_drop(pool->workers[fork]);
    pool->running[fork] = NULL;
    if (spoiled && outcome->end == TN_END_RETURNED)
        TN_TRY(retry_after_imports(pool, batch, err));
    return batch->done < batch->jobs.len ? send_batch(pool, fork, batch, err)
                                         : send_waiting(pool, fork, false, err);
}

tn_rc tn_case_pool_wait(struct tn_case_pool *pool, size_t *fork, double seconds, struct tn_err *err)
{
    bool any = *fork == SIZE_MAX;
    size_t first = any ? 0 : *fork;
    double deadline = tn_now() + seconds;
    do {
        struct tn_outcome outcome = {0};
        size_t index = SIZE_MAX;
        tn_rc rc = send_waiting(pool, first, !any, err);
        if (rc == TN_OK)
            rc = tn_worker_wait(pool->workers + first, any ? pool->count : 1,
                                seconds < 0 ? -1 : TN_MAX(0, deadline - tn_now()), &index, &outcome,
                                err);
        *fork = index == SIZE_MAX ? SIZE_MAX : first + index;
        if (rc == TN_OK && index != SIZE_MAX)
            rc = finish_request(pool, *fork, &outcome, err);
        tn_outcome_release(&outcome);
        if (rc != TN_OK) {
            tn_case_pool_reset(pool);
            return rc;
        }
    } while (*fork != SIZE_MAX && pool->running[*fork]);
    return TN_OK;
}

tn_rc tn_case_pool_run_each(struct tn_case_pool *pool, struct tn_case_batch *batches, size_t count,
                            bool fresh, struct tn_err *err)
{
    size_t next = 0;
    size_t done = 0;
    while (next < count || done != SIZE_MAX) {
        for (size_t fork = 0; fork < pool->count; fork++) {
            while (next < count && batches[next].jobs.len == 0)
                next++;
            if (next == count || pool->running[fork])
                continue;
            if (fresh)
                tn_worker_drop(pool->workers[fork]);
            if (tn_case_pool_start(pool, fork, &batches[next++], err) != TN_OK) {
                tn_case_pool_reset(pool);
                return err->rc;
            }
        }
        done = SIZE_MAX;
        TN_TRY(tn_case_pool_wait(pool, &done, -1, err));
    }
    return TN_OK;
}

tn_rc tn_case_pool_run(struct tn_case_pool *pool, struct tn_case_batch *batch, struct tn_err *err)
{
    struct tn_case_batch shares[TN_MAX_CASE_FORKS] = {0};
    size_t total = batch->jobs.len;
    for (size_t i = 0; i < pool->count && total; i++) {
        size_t from = total * i / pool->count;
        shares[i].jobs.items = batch->jobs.items + from;
        shares[i].jobs.len = total * (i + 1) / pool->count - from;
        shares[i].patient = batch->patient;
    }
    return tn_case_pool_run_each(pool, shares, pool->count, false, err);
}
