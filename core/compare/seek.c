#include "compare/seeker.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/generate/scope.h"
#include "cases/run/agenda.h"
#include "write/round.h"

enum {
    MOST_DOUBTS = 8,
    MANY_DOUBTS = 200,
    MOST_REFUTED = 4, /* differences that a last look takes back, after which it gives up */
    UNSURE_ATTEMPTS = 400,
    STUBBORNNESS = 8, /* times the patience, while a changed line has not been reached */
    FIRST_BATCH = 4,
    STEADY_BATCH = 32,
    MOST_BATCH = 128,
    EXPLORING_CALLS = 400,
};
#define BATCH_SECONDS 0.08
#define EXPLORING_SECONDS 0.2

static bool has_reached_all(const struct tn_inquiry *inquiry)
{
    size_t reached;
    return tn_inquiry_lines(inquiry, &reached) == reached && inquiry->cases > 0;
}

/* Gives whether the case is unlike those before it. A new line is a gain. */
static bool note_novelty(struct tn_inquiry *inquiry, const cJSON *const records[TN_SIDES])
{
    uint64_t path = tn_hash_text(tn_json_str(tn_json_get(records[TN_OLD], "inputs"), "kinds", ""));
    for (int side = 0; side < TN_SIDES; side++)
        TN_JSON_EACH (line, tn_json_get(records[side], "lines")) {
            uint64_t id = 2 * (uint64_t)line->valuedouble + (uint64_t)side;
            path = tn_hash_mix(path, id);
            if (tn_set_add(&inquiry->novelties, id))
                inquiry->last_gain = inquiry->attempts;
        }
    return tn_set_add(&inquiry->novelties, path);
}

static void note_error(struct tn_inquiry *inquiry, const struct tn_job *old,
                       const struct tn_job *new)
{
    const struct tn_job *job = tn_json_get(old->record, "seen") ? new : old;
    const cJSON *error = tn_json_get(job->record, "error");
    const char *message = tn_json_str(error, "message", "");
    if (inquiry->cases || !error || (inquiry->last_error && job == old))
        return;
    free(inquiry->last_error);
    inquiry->last_error = tn_format("%s: %.*s", tn_json_str(error, "type", ""),
                                    (int)TN_MIN(strcspn(message, "\n"), 100), message);
}

static void note_doubt(struct tn_seeker *seeker, struct tn_inquiry *inquiry,
                       const struct tn_case *test, size_t statements)
{
    struct tn_case *copy = tn_case_copy(test);
    tn_case_truncate(copy, statements);
    size_t place = TN_BELOW(seeker->search, (size_t)++inquiry->doubted);
    if (inquiry->doubts.len < MOST_DOUBTS) {
        TN_PUSH(&inquiry->doubts, copy);
    } else if (place < MOST_DOUBTS) {
        tn_case_free(inquiry->doubts.items[place]);
        inquiry->doubts.items[place] = copy;
    } else {
        tn_case_free(copy);
    }
}

static tn_rc absorb(struct tn_seeker *seeker, struct tn_job *old, struct tn_job *new,
                    struct tn_err *err)
{
    struct tn_judgement judgement;
    tn_judge_quickly(seeker->sides, old, new, false, &judgement);
    const cJSON *const records[TN_SIDES] = {old->record, new->record};
    seeker->met_slow_case |=
        !old->record || tn_equal(tn_json_str(old->record, "abandoned", ""), "slow");
    struct tn_asked asked = tn_asked_by(seeker, old->test, judgement.statements);
    struct tn_inquiry *inquiry = asked.last, *suspect = NULL;
    struct tn_case *differing = NULL;
    bool valid = judgement.likeness == TN_ALIKE || judgement.likeness == TN_DIFFERENT, aims = false;
    TN_EACH (struct tn_inquiry *, each, &asked.all)
        aims |= valid && ((*each)->sure || *each == inquiry) && tn_mark_lines(*each, records);
    if (judgement.likeness == TN_DIFFERENT &&
        (suspect = tn_blamed(seeker, old->test, &judgement))) {
        differing = tn_case_copy(old->test);
        tn_case_truncate(differing, judgement.statements);
    }
    if (inquiry && !inquiry->settled) {
        inquiry->cases += valid;
        note_error(inquiry, old, new);
        if (judgement.likeness == TN_DOUBTFUL)
            note_doubt(seeker, inquiry, old->test, judgement.statements);
        bool returned = tn_json_get(old->record, "seen") && tn_json_get(new->record, "seen");
        bool novel = valid && !judgement.grading.outside && note_novelty(inquiry, records);
        bool quick = !seeker->search->timed || tn_json_double(new->record, "seconds", 1) < 0.02;
        int handicap = (returned ? 0
                        : valid  ? 3
                                 : 6) +
                       (aims || !inquiry->lines.len ? 0 : 2) + 4 * judgement.grading.outside;
        if (inquiry->parents.len < 2 ||
            (quick && (novel || TN_CHANCE(seeker->search, returned ? 0.15 : 0.01))))
            tn_keep_parent(seeker, inquiry, seeker->sides->searched == TN_OLD ? old : new,
                           handicap);
    }
    TN_VEC_RELEASE(&asked.all);
    tn_judgement_release(&judgement);
    if (differing && !suspect->settled)
        return tn_pursue_take(seeker, suspect, differing, false, err);
    tn_case_free(differing);
    return TN_OK;
}

static struct tn_inquiry *neediest(const struct tn_seeker *seeker)
{
    struct tn_inquiry *found = NULL;
    EACH_INQUIRY (inquiry, seeker)
        if (!inquiry->settled && (!found || inquiry->attempts < found->attempts))
            found = inquiry;
    return found;
}

static void fill_batches(struct tn_seeker *seeker, struct tn_case_batch batches[TN_SIDES])
{
    for (size_t attempt = 0;
         attempt < 4 * seeker->batch_size && batches[TN_OLD].jobs.len < seeker->batch_size;
         attempt++) {
        struct tn_inquiry *inquiry = neediest(seeker);
        inquiry->attempts += !seeker->queue.len;
        struct tn_case *test = seeker->queue.len ? seeker->queue.items[--seeker->queue.len]
                                                 : tn_vary_parent(seeker, inquiry);
        tn_case_downsize(seeker->search, test);
        bool wanted = tn_is_worth_running(seeker, test);
        for (int side = 0; wanted && side < TN_SIDES; side++)
            tn_sides_add(seeker->sides, side, &batches[side], test, (struct tn_manner){0});
        tn_case_free(test);
    }
}

static tn_rc run_batch(struct tn_seeker *seeker, struct tn_err *err)
{
    struct tn_search *search = seeker->search;
    struct tn_case_batch batches[TN_SIDES] = {0};
    double start = tn_host_now(search->spec.host);
    fill_batches(seeker, batches);
    size_t count = batches[TN_OLD].jobs.len;
    search->stats.calls += (int64_t)TN_MAX(count, 1);
    /* Long enough for one case that does not end to be known as such. */
    double seconds = seeker->sides->compiles ? TN_MAX(seeker->budget.deadline - start, 60) : 2;
    tn_rc rc = tn_sides_run(seeker->sides, batches, search->timed ? seconds : -1, err);
    bool fast = !search->timed || tn_host_now(search->spec.host) - start < BATCH_SECONDS;
    seeker->batch_size =
        TN_MAX(fast ? 2 * seeker->batch_size : 2 * seeker->batch_size / 3, FIRST_BATCH);
    seeker->batch_size = TN_MIN(seeker->batch_size, search->timed ? MOST_BATCH : STEADY_BATCH);
    seeker->met_slow_case |= batches[TN_OLD].done < count;
    count = TN_MIN(batches[TN_OLD].done, batches[TN_NOW].done);
    for (size_t i = 0; rc == TN_OK && i < count; i++)
        rc = absorb(seeker, &batches[TN_OLD].jobs.items[i], &batches[TN_NOW].jobs.items[i], err);
    tn_case_batch_release(&batches[TN_OLD]);
    tn_case_batch_release(&batches[TN_NOW]);
    return rc;
}

static tn_rc resolve_doubts(struct tn_seeker *seeker, struct tn_inquiry *inquiry,
                            struct tn_err *err)
{
    tn_rc rc = TN_OK;
    inquiry->doubted = 0;
    while (rc == TN_OK && inquiry->doubts.len && !inquiry->witness)
        rc = tn_pursue_take(seeker, inquiry, inquiry->doubts.items[--inquiry->doubts.len], true,
                            err);
    return rc;
}

static bool has_had_enough(const struct tn_seeker *seeker, const struct tn_inquiry *inquiry)
{
    size_t reached;
    int64_t stale = inquiry->attempts - inquiry->last_gain, patience = seeker->seeking->patience;
    if (!inquiry->sure && !tn_inquiry_lines(inquiry, &reached))
        return stale > TN_MAX(UNSURE_ATTEMPTS, patience / 4);
    return inquiry->refuted >= MOST_REFUTED ||
           stale > (has_reached_all(inquiry) ? patience : STUBBORNNESS * patience);
}

static tn_rc settle(struct tn_seeker *seeker, bool all, struct tn_err *err)
{
    EACH_INQUIRY (inquiry, seeker) {
        bool ends = all || has_had_enough(seeker, inquiry);
        if (!inquiry->settled && (ends || inquiry->doubted > MANY_DOUBTS))
            TN_TRY(resolve_doubts(seeker, inquiry, err));
        inquiry->settled |= ends;
    }
    return TN_OK;
}

static int line_to_aim_at(const struct tn_seeker *seeker)
{
    size_t count = 0;
    int found = 0;
    EACH_INQUIRY (inquiry, seeker)
        TN_EACH (struct tn_awaited_line, line, &inquiry->lines)
            if (!inquiry->settled && !line->reached && line->change->side == TN_NOW &&
                line->change->file->index == seeker->seeking->file &&
                TN_BELOW(seeker->search, ++count) == 0)
                found = line->change->last;
    return found;
}

/* The search has the probes, and so can solve conditions. Its best cases are then run on both. */
static tn_rc explore(struct tn_seeker *seeker, struct tn_err *err)
{
    struct tn_search *search = seeker->search;
    struct tn_strvec names = {0};
    TN_EACH (struct tn_callable *, each, &search->facts->callables)
        EACH_INQUIRY (inquiry, seeker)
            if (!inquiry->settled &&
                (inquiry->callable == *each || inquiry->callable == (*each)->owner))
                tn_strvec_push_unique(&names, (*each)->name);
    tn_agenda_choose(search, &names);
    tn_strvec_release(&names);
    struct tn_budget slice = {
        tn_host_now(search->spec.host) + EXPLORING_SECONDS,
        search->timed
            ? 0
            : search->stats.calls + TN_MIN(EXPLORING_CALLS, seeker->seeking->max_calls / 4 + 1)};
    TN_TRY(tn_explore(search, slice, line_to_aim_at(seeker), err));
    for (size_t i = search->source->goals.len; i-- > 0;) {
        const struct tn_progress *progress = &search->corpus->progress[i];
        const struct tn_entry *entries[] = {progress->recent, progress->nearest, progress->best};
        for (size_t j = 0; j < TN_COUNT(entries); j++)
            if (entries[j] &&
                tn_set_add(&seeker->tried, tn_hash_mix((uint64_t)entries[j]->weight, 3 * i + j)))
                TN_PUSH(&seeker->queue, tn_case_copy(entries[j]->test));
    }
    return TN_OK;
}

static bool needs_exploring(const struct tn_seeker *seeker)
{
    EACH_INQUIRY (inquiry, seeker)
        if (!inquiry->settled && !has_reached_all(inquiry))
            return true;
    return false;
}

static void report_progress(const struct tn_seeker *seeker)
{
    const struct tn_search *search = seeker->search;
    const struct tn_seeking *seeking = seeker->seeking;
    int64_t cases = 0;
    EACH_INQUIRY (inquiry, seeker)
        cases += inquiry->cases;
    char *detail = tn_format("%s: %lld cases", search->spec.target->module, (long long)cases);
    double total = search->timed ? seeking->seconds : (double)seeking->max_calls;
    double left = search->timed ? seeker->budget.deadline - tn_host_now(search->spec.host)
                                : (double)(seeker->budget.last_call - search->stats.calls);
    tn_host_progress(search->spec.host, "compare", total - TN_MAX(left, 0), total, detail);
    free(detail);
}

/* Exploring passes on only what covers more, and a proposed input need not. */
static void queue_proposed(struct tn_seeker *seeker)
{
    TN_EACH (struct tn_example, example, &seeker->search->scope->examples)
        if (example->written && !example->callable && !example->tried &&
            tn_case_subject(example->test) && !tn_case_last(example->test)->example) {
            tn_case_bind(seeker->search, example->test);
            TN_PUSH(&seeker->queue, tn_case_copy(example->test));
        }
}

tn_rc tn_seek(const struct tn_seeking *seeking, struct tn_err *err)
{
    struct tn_search *search = seeking->sides->search;
    struct tn_search_round round = {.seconds = seeking->seconds, .max_calls = seeking->max_calls};
    struct tn_seeker seeker = {seeking, seeking->sides, search, tn_round_start(search, &round, 1),
                               .batch_size = FIRST_BATCH};
    queue_proposed(&seeker);
    tn_rc rc = seeker.queue.len ? explore(&seeker, err) : TN_OK;
    for (size_t batches = 0, next = 0; rc == TN_OK && neediest(&seeker); batches++) {
        if (batches > 1 && tn_budget_spent(search, seeker.budget))
            break;
        if (batches >= next && !seeker.queue.len) {
            rc = explore(&seeker, err);
            next = batches + (needs_exploring(&seeker) ? 5 : 12);
        }
        rc = rc == TN_OK ? run_batch(&seeker, err) : rc;
        rc = rc == TN_OK ? settle(&seeker, false, err) : rc;
        report_progress(&seeker);
    }
    rc = rc == TN_OK ? settle(&seeker, true, err) : rc;
    tn_cases_release(&seeker.queue);
    tn_set_release(&seeker.tried);
    return rc;
}
