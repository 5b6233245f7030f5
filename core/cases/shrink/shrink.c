/* Goes in rounds, so that the attempts on all cases share one batch. */
#include "cases/shrink/shrink.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"

enum { TRIES_A_ROUND = 3 };
static const struct {
    int least, most;
} rounds_of[] = {[TN_SHRINK_TIDY] = {12, 60},
                 [TN_SHRINK_MINIMAL] = {30, 400},
                 [TN_SHRINK_EXAMPLE] = {12, 30},
                 [TN_SHRINK_TELLING] = {6, 12}};

struct cursor {
    size_t step;
    bool changed; /* in this pass through the steps, so that earlier ones may work now */
    struct tn_set tried;
    struct tn_grading grading; /* of the case as it stands; no smaller one may be worse */
};

struct shrinker {
    struct tn_search *search;
    struct tn_case *const *cases;
    const struct tn_shrink_predicate *predicate;
    struct cursor *cursors;
    struct tn_case_batch batch; /* a job's tag is its step */
    TN_VEC(struct tn_shrink_attempt) attempts;
};

static uint64_t hash_of(const struct tn_case *test)
{
    struct tn_buf text = {0};
    tn_case_put(&text, test, false);
    uint64_t hash = tn_hash_text(text.data);
    tn_buf_release(&text);
    return hash;
}

static void add_job(struct shrinker *shrinker, size_t index, const struct tn_case *test,
                    size_t step)
{
    const struct tn_shrink_predicate *predicate = shrinker->predicate;
    struct tn_case_batch *batch = &shrinker->batch;
    if (predicate->add)
        predicate->add(predicate->context, index, test, batch);
    else
        tn_case_batch_add_take(batch, tn_case_copy(test), false, 0);
    batch->jobs.items[batch->jobs.len - 1].tag = step;
    TN_PUSH(&shrinker->attempts, (struct tn_shrink_attempt){index});
}

/* A case that crashes or is given up has no grade to keep. */
static tn_rc grade_all(struct shrinker *shrinker, size_t count, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t i = 0; i < count; i++) {
        shrinker->cursors[i].grading = (struct tn_grading){TN_GRADE_UNKNOWN, .unusual = INT16_MAX};
        if (shrinker->cases[i])
            tn_case_batch_add_take(&batch, tn_case_copy(shrinker->cases[i]), false, i);
    }
    tn_rc rc = tn_case_pool_run(&shrinker->search->case_pool, &batch, err);
    TN_EACH (struct tn_job, job, &batch.jobs) {
        struct tn_entry *run = job->record ? tn_entry_new(shrinker->search, job) : NULL;
        if (run)
            shrinker->cursors[job->tag].grading = run->grading;
        tn_entry_assign(&run, NULL);
    }
    tn_case_batch_release(&batch);
    return rc;
}

static void propose(struct shrinker *shrinker, size_t index)
{
    struct cursor *cursor = &shrinker->cursors[index];
    for (int tries = 0; tries < TRIES_A_ROUND;) {
        struct tn_case *smaller =
            tn_case_smaller(shrinker->cases[index], shrinker->predicate->depth, &cursor->step);
        if (!smaller && (tries || !cursor->changed))
            return;
        if (!smaller) {
            cursor->step = 0;
            cursor->changed = false;
        } else if (tn_set_add(&cursor->tried, hash_of(smaller))) {
            add_job(shrinker, index, smaller, cursor->step - 1);
            tries++;
        }
        tn_case_free(smaller);
    }
}

/* The step is tried again, since the same node may go further, or another has its place. */
static void accept(struct shrinker *shrinker, const struct tn_shrink_attempt *attempt)
{
    struct tn_case *test = shrinker->cases[attempt->index];
    struct tn_case *smaller = tn_case_copy(attempt->run ? attempt->run->test : attempt->job->test);
    struct tn_case old = *test;
    *test = *smaller;
    *smaller = old;
    tn_case_free(smaller);
    struct cursor *cursor = &shrinker->cursors[attempt->index];
    cursor->step = attempt->job->tag;
    cursor->step -= cursor->step > 0 && cursor->step >= test->statements.len;
    cursor->changed = true;
    if (attempt->run)
        cursor->grading = attempt->run->grading;
}

static tn_rc run_round(struct shrinker *shrinker, struct tn_err *err)
{
    struct tn_search *search = shrinker->search;
    struct tn_shrink_attempt *attempts = shrinker->attempts.items;
    size_t count = shrinker->attempts.len;
    search->stats.calls += (int64_t)count;
    TN_TRY(tn_case_pool_run(&search->case_pool, &shrinker->batch, err));
    struct tn_entry **runs = tn_alloc(count, sizeof *runs);
    for (size_t i = 0; i < count; i++) {
        struct tn_job *job = &shrinker->batch.jobs.items[i];
        bool crashed = job->end == TN_END_CRASHED;
        runs[i] = crashed ? NULL : tn_entry_new_weighed(search, job);
        struct tn_grading grading = shrinker->cursors[attempts[i].index].grading;
        bool holds = crashed || (runs[i] && tn_grading_is_no_worse(runs[i]->grading, grading));
        attempts[i] = (struct tn_shrink_attempt){attempts[i].index, job, runs[i], holds};
    }
    tn_rc rc = shrinker->predicate->judge(shrinker->predicate->context, attempts, count, err);
    for (size_t i = 0, changed = SIZE_MAX; i < count; i++) {
        if (rc == TN_OK && attempts[i].holds && attempts[i].index != changed) {
            accept(shrinker, &attempts[i]);
            changed = attempts[i].index;
        }
        tn_entry_assign(&runs[i], NULL);
    }
    free(runs);
    return rc;
}

tn_rc tn_shrink_cases(struct tn_search *search, struct tn_case *const *cases, size_t count,
                      const struct tn_shrink_predicate *predicate, struct tn_budget budget,
                      struct tn_err *err)
{
    struct shrinker shrinker = {search, cases, predicate, tn_alloc(count, sizeof(struct cursor))};
    tn_rc rc = grade_all(&shrinker, count, err);
    bool more = true;
    for (int round = 0; rc == TN_OK && more && round < rounds_of[predicate->depth].most; round++) {
        if (round >= rounds_of[predicate->depth].least && tn_budget_spent(search, budget))
            break;
        for (size_t i = 0; i < count; i++)
            if (cases[i])
                propose(&shrinker, i);
        more = shrinker.attempts.len > 0;
        rc = more ? run_round(&shrinker, err) : TN_OK;
        tn_case_batch_release(&shrinker.batch);
        shrinker.attempts.len = 0;
    }
    for (size_t i = 0; i < count; i++)
        tn_set_release(&shrinker.cursors[i].tried);
    TN_VEC_RELEASE(&shrinker.attempts);
    free(shrinker.cursors);
    return rc;
}
