/* Most laws have nothing to say of most callables. Finding that out with a run for each claim would
 * be the larger part of a short budget. */
#include "check/checker.h"

#include "cases/run/agenda.h"

enum { MOST_PATHS = 8 };

typedef TN_VEC(struct tn_claim *) claim_list;

/* The claims that share one list of samples. */
struct claim_group {
    const struct tn_law_samples *samples;
    claim_list claims;
};

static bool is_screened(const struct tn_checker *checker, const struct tn_claim *claim)
{
    return !claim->tries && !claim->waived && !claim->example && !claim->law->id &&
           !claim->law->is_own && !(claim->law->on & TN_ON_ERROR) &&
           checker->search->agenda->wanted[claim->callable->index];
}

static void add_job(struct tn_case_batch *batch, const struct claim_group *screening, size_t sample,
                    size_t tag)
{
    const struct tn_case *test = screening->samples->all.items[sample].entry->test;
    cJSON *request = tn_case_batch_add_take(batch, tn_case_copy(test), false, tag)->request;
    cJSON *screen = tn_json_set_object(request, "screen");
    tn_json_set_int(screen, "sample", (int64_t)sample);
    tn_scene_describe(screen, test);
    cJSON *claims = tn_json_set_array(screen, "claims");
    TN_EACH (struct tn_claim *const, claim, &screening->claims)
        tn_claim_describe(tn_json_push_object(claims), *claim);
}

/* The samples that a claim would be given first. */
static void add_jobs(struct tn_case_batch *batch, const struct claim_group *screening, size_t tag)
{
    struct tn_set shown = {0};
    size_t count = TN_MIN(screening->samples->paths.len + 1, MOST_PATHS);
    for (size_t sample;
         count-- > 0 && (sample = tn_samples_next(screening->samples, &shown)) != SIZE_MAX;) {
        tn_set_add(&shown, sample + 1);
        add_job(batch, screening, sample, tag);
    }
    TN_EACH (struct tn_claim *const, claim, &screening->claims)
        (*claim)->is_mute = shown.len > 0;
    tn_set_release(&shown);
}

static void absorb(const struct claim_group *screening, const struct tn_job *job)
{
    const cJSON *applies = tn_json_first(tn_json_get(job->record, "applies"));
    int64_t sample = tn_json_int(tn_json_get(job->request, "screen"), "sample", 0);
    TN_EACH (struct tn_claim *const, claim, &screening->claims) {
        if (cJSON_IsFalse(applies))
            tn_set_add(&(*claim)->tried, (uint64_t)sample + 1);
        else
            (*claim)->is_mute = false;
        applies = applies ? applies->next : NULL;
    }
}

tn_rc tn_checker_screen(struct tn_checker *checker, struct tn_budget budget, struct tn_err *err)
{
    TN_VEC(struct claim_group) screenings = {0};
    struct tn_set lists = {0};
    TN_EACH (struct tn_claim *, claim, &checker->claims) {
        const struct tn_law_samples *samples = tn_claim_samples(checker, *claim);
        if (!is_screened(checker, *claim))
            continue;
        if (tn_set_add(&lists, (uintptr_t)samples))
            TN_PUSH(&screenings, (struct claim_group){samples});
        TN_PUSH(&screenings.items[tn_set_index(&lists, (uintptr_t)samples)].claims, *claim);
    }
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < screenings.len; i++)
        add_jobs(&batch, &screenings.items[i], i);
    TN_EACH (struct tn_job, job, &batch.jobs)
        tn_limit_to_budget(checker->search, job->request, budget);
    tn_rc rc = tn_case_pool_run(&checker->search->case_pool, &batch, err);
    TN_EACH (const struct tn_job, job, &batch.jobs)
        absorb(&screenings.items[job->tag], job);
    TN_EACH (struct claim_group, screening, &screenings)
        TN_VEC_RELEASE(&screening->claims);
    TN_VEC_RELEASE(&screenings);
    tn_set_release(&lists);
    tn_case_batch_release(&batch);
    return rc;
}
