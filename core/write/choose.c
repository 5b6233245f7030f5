/* Picks the cases that become tests: a greedy cover, tier by tier. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/model/oddity.h"
#include "cases/run/agenda.h"
#include "write/writer.h"

enum { MAX_TESTS_WITH_EXTRAS = 120, ENOUGH_EXAMPLES = 3 };

struct candidate {
    struct tn_entry *entry;
    const struct tn_callable *subject;
    double score; /* as last worked out; it can only fall */
    bool chosen;
};

struct chooser {
    struct tn_search *search;
    TN_VEC(struct candidate) candidates;
    TN_VEC(struct candidate *) chosen;
    int *reached; /* for each goal, by how many of the chosen */
};

static const struct tn_callable *subject_of(const struct tn_search *search,
                                            const struct tn_entry *entry)
{
    const struct tn_callable *subject = tn_case_subject(entry->test);
    for (size_t i = 0; !subject && i < entry->hits.len; i++)
        subject = search->source->goals.items[entry->hits.items[i]].callable;
    return subject;
}

static bool calls_skipped(const struct tn_search *search, const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    bool found = false;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        found |= (*node)->callee && search->agenda->skipped[(*node)->callee->index];
    TN_VEC_RELEASE(&nodes);
    return found;
}

static void nominate(struct chooser *chooser, struct tn_set *seen, struct tn_entry *entry)
{
    struct tn_search *search = chooser->search;
    if (!entry || entry->refused || entry->tier >= TN_TIER_UNFIT ||
        !tn_set_add(seen, (uintptr_t)entry))
        return;
    const struct tn_callable *subject = subject_of(search, entry);
    if (subject && search->agenda->wanted[subject->index] && !calls_skipped(search, entry->test))
        TN_PUSH(&chooser->candidates, (struct candidate){entry, subject});
}

static double score_of(const struct chooser *chooser, const struct tn_entry *entry, bool extras)
{
    double gain = 0;
    /* Only a line or a branch is worth an unusual argument. */
    extras = extras && !entry->grading.unusual && !tn_case_oddities(entry->test);
    TN_EACH (int, hit, &entry->hits) {
        const struct tn_goal *goal = &chooser->search->source->goals.items[*hit];
        if (!chooser->reached[*hit] && tn_goal_wanted(chooser->search, (size_t)*hit) &&
            (extras || tn_goal_is_counted(goal)))
            gain += tn_goal_is_branch(goal) ? 2 : 1;
    }
    return gain / (entry->weight + 20);
}

static void take(struct chooser *chooser, struct candidate *candidate)
{
    candidate->chosen = true;
    TN_PUSH(&chooser->chosen, candidate);
    TN_EACH (int, hit, &candidate->entry->hits)
        chooser->reached[*hit]++;
}

static void cover(struct chooser *chooser, enum tn_tier tier, bool extras)
{
    TN_EACH (struct candidate, candidate, &chooser->candidates)
        candidate->score = candidate->entry->tier == tier && !candidate->chosen
                               ? score_of(chooser, candidate->entry, extras)
                               : 0;
    while (!extras ||
           chooser->chosen.len + chooser->search->writer->tests.len < MAX_TESTS_WITH_EXTRAS) {
        struct candidate *best = NULL;
        TN_EACH (struct candidate, candidate, &chooser->candidates)
            if (candidate->score > (best ? best->score : 0))
                best = candidate;
        if (!best)
            return;
        double score = score_of(chooser, best->entry, extras);
        bool still_best = score >= best->score;
        best->score = still_best ? 0 : score;
        if (still_best)
            take(chooser, best);
    }
}

static void drop_redundant(struct chooser *chooser)
{
    for (size_t i = chooser->chosen.len; i-- > 0;) {
        struct candidate *candidate = chooser->chosen.items[i];
        bool needed = false;
        TN_EACH (int, hit, &candidate->entry->hits)
            needed |= chooser->reached[*hit] == 1 && tn_goal_wanted(chooser->search, (size_t)*hit);
        /* What a failing or private test reaches too is still worth a plain one. */
        if (needed || candidate->entry->tier == TN_TIER_PASSES)
            continue;
        TN_EACH (int, hit, &candidate->entry->hits)
            chooser->reached[*hit]--;
        candidate->chosen = false;
        TN_REMOVE(&chooser->chosen, i);
    }
}

/* A law checks no value, and a docstring's one example mostly takes the easiest input. */
static bool has_test(const struct chooser *chooser, const struct tn_callable *callable)
{
    TN_EACH (struct candidate *, candidate, &chooser->chosen)
        if ((*candidate)->subject == callable && !(*candidate)->entry->error)
            return true;
    size_t examples = 0;
    TN_EACH (struct tn_written *, each, &chooser->search->writer->tests) {
        const struct tn_written *written = *each;
        const struct tn_trial *first = written->rows.items[0];
        if (written->test.callable != callable || first->is_property)
            continue;
        if (!first->docstring)
            return true;
        examples += written->rows.len;
    }
    return examples >= (callable->parameters.len ? ENOUGH_EXAMPLES : 1);
}

/* A public function that others' tests run through still gets a test of its own. */
static void give_each_a_test(struct chooser *chooser)
{
    TN_EACH (struct candidate, candidate, &chooser->candidates) {
        const struct tn_callable *subject = candidate->subject;
        bool open = false;
        TN_EACH (int, hit, &candidate->entry->hits)
            open |= !chooser->search->agenda->covered_elsewhere[*hit];
        if (open && candidate->entry == chooser->search->stock->accepted[subject->index] &&
            candidate->entry->tier == TN_TIER_PASSES && !has_test(chooser, subject))
            take(chooser, candidate);
    }
}

/* Gives the trial those of its goals that no other has taken; with `own`, only its subject's. */
static void claim_goals(struct chooser *chooser, struct tn_trial *trial, bool own)
{
    const struct tn_search *search = chooser->search;
    TN_EACH (int, hit, &trial->origin->hits) {
        if (own && search->source->goals.items[*hit].callable != trial->subject)
            continue;
        if (chooser->reached[*hit] && tn_goal_wanted(search, (size_t)*hit))
            TN_PUSH(&trial->goals, *hit);
        chooser->reached[*hit] = 0;
    }
}

/* A short call that runs much of its subject, with few options, likelier shows what that is for. */
static double typicality(const struct tn_source *source, const struct candidate *candidate)
{
    double lines = 0;
    TN_EACH (const int, hit, &candidate->entry->hits) {
        const struct tn_goal *goal = &source->goals.items[*hit];
        lines += goal->callable == candidate->subject && tn_goal_is_counted(goal);
    }
    struct tn_nodes nodes = {0};
    double options = 0;
    tn_case_collect(candidate->entry->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        options += (*node)->slot && (*node)->slot->parameter && (*node)->slot->parameter->fallback;
    TN_VEC_RELEASE(&nodes);
    return (lines + 1) / (candidate->entry->weight + 100) / (1 + options);
}

static int most_typical_first(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : (a > b) - (a < b);
}

/* A goal goes to a test of its own callable if one reaches it, so others can drop that call. */
static void make_trials(struct chooser *chooser, struct tn_trials *out)
{
    size_t first = out->len;
    TN_EACH (struct candidate *, each, &chooser->chosen)
        (*each)->score = typicality(chooser->search->source, *each);
    TN_SORT(&chooser->chosen, most_typical_first);
    TN_EACH (struct candidate *, each, &chooser->chosen) {
        struct tn_entry *entry = (*each)->entry;
        struct tn_trial *trial =
            tn_trial_add_take(out, tn_case_copy(entry->test), (*each)->subject);
        tn_entry_assign(&trial->origin, entry);
        tn_case_last(trial->test)->example = 0; /* it may stem from one */
    }
    for (size_t i = first; i < out->len; i++)
        if (out->items[i]->origin->tier == TN_TIER_PASSES)
            claim_goals(chooser, out->items[i], true);
    for (size_t i = first; i < out->len; i++)
        claim_goals(chooser, out->items[i], false);
    const struct tn_facts *facts = chooser->search->facts;
    size_t *passing = tn_alloc(facts->callables.len + facts->foreign.len, sizeof *passing);
    for (size_t i = first; i < out->len; i++)
        passing[out->items[i]->subject->index] += !out->items[i]->origin->error;
    for (size_t i = out->len; i-- > first;) {
        struct tn_trial *trial = out->items[i];
        size_t *count = &passing[trial->subject->index];
        if (!trial->goals.len && *count > !trial->origin->error) {
            *count -= !trial->origin->error;
            tn_trial_free(trial);
            TN_REMOVE(out, i);
        }
    }
    free(passing);
}

void tn_choose_cases(struct tn_search *search, struct tn_trials *out)
{
    size_t goals = search->source->goals.len;
    struct chooser chooser = {search, .reached = tn_alloc(goals, sizeof(int))};
    struct tn_set seen = {0};
    for (size_t i = 0; i < goals; i++)
        if (tn_goal_wanted(search, i)) {
            nominate(&chooser, &seen, search->corpus->progress[i].best);
            nominate(&chooser, &seen, search->corpus->progress[i].recent);
        }
    for (size_t i = 0; i < search->facts->callables.len; i++)
        nominate(&chooser, &seen, search->stock->accepted[i]);
    for (enum tn_tier tier = TN_TIER_PASSES; tier < TN_TIER_UNFIT; tier++)
        cover(&chooser, tier, false);
    drop_redundant(&chooser);
    give_each_a_test(&chooser);
    cover(&chooser, TN_TIER_PASSES, true);
    make_trials(&chooser, out);
    tn_set_release(&seen);
    TN_VEC_RELEASE(&chooser.candidates);
    TN_VEC_RELEASE(&chooser.chosen);
    free(chooser.reached);
}

void tn_choose_examples(struct tn_search *search, struct tn_trials *out)
{
    TN_EACH (struct tn_example, example, &search->scope->examples) {
        const struct tn_callable *subject = tn_case_subject(example->test);
        if (example->callable &&
            (!subject || (!example->requirement && !example->callable->is_private &&
                          search->agenda->wanted[example->callable->index])))
            subject = example->callable;
        if (example->written || !subject || !search->agenda->wanted[subject->index] ||
            calls_skipped(search, example->test))
            continue;
        example->written = true;
        struct tn_trial *trial = tn_trial_add_take(out, tn_case_copy(example->test), subject);
        trial->is_example = true;
        if (!example->requirement)
            trial->docstring =
                example->callable ? &example->callable->examples : &search->source->examples;
        trial->topic = tn_strdup(example->requirement ? "required_example" : "docstring_example");
        if (example->requirement)
            tn_strvec_push(&trial->requirements, example->requirement);
    }
    size_t crashes = 0;
    TN_EACH (struct tn_written *, written, &search->writer->tests)
        crashes += (*written)->rows.items[0]->crashes;
    for (; search->runs->crashes.len && crashes < TN_MAX_CRASHES; crashes++) {
        struct tn_case *test = search->runs->crashes.items[--search->runs->crashes.len];
        tn_trial_add_take(out, test, tn_case_subject(test))->crashes = true;
    }
}
