#include "compare/seek.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/run/agenda.h"
#include "cases/run/value.h"
#include "cases/shrink/shrink.h"
#include "compare/stress.h"
#include "write/round.h"

enum {
    MOST_PARENTS = 64,
    MOST_DOUBTS = 8,
    MANY_DOUBTS = 200,
    MOST_REFUTED = 4, /* differences that a last look takes back, after which it gives up */
    UNSURE_ATTEMPTS = 400,
    STUBBORNNESS = 8,    /* times the patience, while a changed line has not been reached */
    CLOSE_LOOK_COST = 8, /* in attempts */
    FIRST_BATCH = 4,
    STEADY_BATCH = 32,
    MOST_BATCH = 128,
    EXPLORING_CALLS = 400,
    SHRINKING_CALLS = 150,
    MOST_STATEMENTS = 16,
};
#define BATCH_SECONDS 0.08
#define EXPLORING_SECONDS 0.2
#define SHRINKING_SECONDS 1.0

struct seeker {
    const struct tn_seeking *seeking;
    struct tn_sides *sides;
    struct tn_search *search;
    struct tn_budget budget;
    struct tn_cases queue;
    struct tn_set tried;
    bool met_slow_case;
    size_t batch_size;
};

#define EACH_INQUIRY(it, seeker)                                  \
    for (struct tn_inquiry * (it) = (seeker)->seeking->inquiries; \
         (it) < (seeker)->seeking->inquiries + (seeker)->seeking->count; (it)++)

void tn_inquiry_release(struct tn_inquiry *inquiry)
{
    TN_EACH (struct tn_parent, parent, &inquiry->parents)
        tn_entry_assign(&parent->entry, NULL);
    TN_VEC_RELEASE(&inquiry->parents);
    TN_VEC_RELEASE(&inquiry->lines);
    tn_strvec_release(&inquiry->literals);
    tn_case_free(inquiry->witness);
    tn_case_free(inquiry->unsteady);
    tn_judgement_release(&inquiry->judgement);
    free(inquiry->last_error);
    tn_cases_release(&inquiry->doubts);
    tn_set_release(&inquiry->novelties);
}

size_t tn_inquiry_lines(const struct tn_inquiry *inquiry, size_t *reached)
{
    size_t total = 0;
    *reached = 0;
    TN_EACH (const struct tn_awaited_line, line, &inquiry->lines) {
        total += line->counts;
        *reached += line->counts && line->reached;
    }
    return total;
}

static bool has_reached_all(const struct tn_inquiry *inquiry)
{
    size_t reached;
    return tn_inquiry_lines(inquiry, &reached) == reached && inquiry->cases > 0;
}

/* The inquiries about the callables that a case calls, in the order of the calls. */
struct asked {
    TN_VEC(struct tn_inquiry *) all;
    struct tn_inquiry *last; /* of the sure ones, if there are any; it answers for the case */
};

static struct asked asked_by(const struct seeker *seeker, const struct tn_case *test, size_t count)
{
    struct asked asked = {0};
    for (size_t i = 0; i < TN_MIN(count, test->statements.len); i++) {
        struct tn_nodes nodes = {0};
        tn_node_collect(test->statements.items[i].value, &nodes);
        for (size_t j = nodes.len; j-- > 0;)
            EACH_INQUIRY (inquiry, seeker) {
                if (inquiry->callable != nodes.items[j]->callee)
                    continue;
                TN_PUSH(&asked.all, inquiry);
                if (inquiry->sure || !asked.last || !asked.last->sure)
                    asked.last = inquiry;
            }
        TN_VEC_RELEASE(&nodes);
    }
    return asked;
}

/* The open inquiry that a difference answers, or NULL. One that is answered already accounts for
 * all that follows its call; a constructor, only for the object. */
static struct tn_inquiry *blamed(const struct seeker *seeker, const struct tn_case *test,
                                 const struct tn_judgement *judgement)
{
    struct asked asked = asked_by(seeker, test, judgement->statements);
    const struct tn_strvec *binds = &tn_case_last(test)->binds;
    const char *seen = judgement->difference.seen;
    bool in_result = !seen || tn_strvec_has(binds, seen);
    struct tn_inquiry *inquiry = asked.last && !asked.last->witness ? asked.last : NULL;
    TN_EACH (struct tn_inquiry *, each, &asked.all)
        if ((*each)->witness && ((*each)->callable->kind != TN_CALLABLE_CLASS || !in_result))
            inquiry = NULL;
    TN_VEC_RELEASE(&asked.all);
    return inquiry;
}

static bool ran_within(const cJSON *record, size_t file, int first, int last)
{
    TN_JSON_EACH (line, tn_json_get(record, "lines"))
        if ((uint64_t)line->valuedouble >= tn_line_id(file, first) &&
            (uint64_t)line->valuedouble <= tn_line_id(file, last))
            return true;
    return false;
}

bool tn_change_ran(const struct tn_changed_line *change, const cJSON *record)
{
    return !change->runs || ran_within(record, change->file->index, change->line, change->last);
}

/* Gives whether it ran a changed line. */
static bool mark_lines(struct tn_inquiry *inquiry, const cJSON *const records[TN_SIDES])
{
    bool any = false;
    TN_EACH (struct tn_awaited_line, line, &inquiry->lines) {
        const struct tn_changed_line *change = line->change;
        const cJSON *record = records[change->side];
        bool ran = tn_change_ran(change, record);
        line->counts =
            line->counts || (change->body_line && ran_within(record, change->file->index,
                                                             change->body_line, change->body_last));
        line->reached |= ran;
        any |= ran && change->runs;
    }
    return any;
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

/* One hard thing in an otherwise ordinary case is what finds a difference, and what reads well. */
static int oddness_of(const struct tn_entry *entry)
{
    struct tn_nodes nodes = {0};
    const cJSON *inputs = tn_json_get(entry->record, "inputs");
    int oddness = 2 * entry->grading.unusual + tn_json_bool(inputs, "empty", false) +
                  TN_MAX(cJSON_GetArraySize(tn_json_get(inputs, "dtypes")) - 1, 0);
    tn_case_collect(entry->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        oddness += (*node)->kind == TN_NODE_FORM || (*node)->array.dtype > TN_DTYPE_OF_INTEGERS ||
                   ((*node)->kind == TN_NODE_ARRAY && (*node)->array.fill >= TN_FILL_ONES);
    TN_VEC_RELEASE(&nodes);
    return oddness;
}

/* The best of a few, or with `worst` the worst. */
static struct tn_parent *draw_parent(struct tn_search *search, struct tn_inquiry *inquiry,
                                     bool worst)
{
    struct tn_parent *best = &TN_PICK(search, &inquiry->parents);
    for (size_t more = TN_BELOW(search, 5); more > 0; more--) {
        struct tn_parent *other = &TN_PICK(search, &inquiry->parents);
        best = (other->oddness < best->oddness) != worst ? other : best;
    }
    return best;
}

static void keep_parent(struct seeker *seeker, struct tn_inquiry *inquiry, struct tn_job *job,
                        int handicap)
{
    cJSON_DeleteItemFromObjectCaseSensitive(job->record, "seen");
    struct tn_entry *entry = tn_entry_new(seeker->search, job);
    if (!entry)
        return;
    struct tn_parent parent = {entry, handicap + oddness_of(entry)};
    if (inquiry->parents.len < MOST_PARENTS) {
        TN_PUSH(&inquiry->parents, parent);
        return;
    }
    struct tn_parent *place = draw_parent(seeker->search, inquiry, true);
    bool better = parent.oddness <= place->oddness + 1;
    tn_entry_assign(better ? &place->entry : &parent.entry, NULL);
    *place = better ? parent : *place;
}

struct witness_shrinking {
    struct seeker *seeker;
    struct tn_grading grading;
    bool at_last;
};

static tn_rc still_differs(void *context, struct tn_shrink_attempt *attempts, size_t count,
                           struct tn_err *err)
{
    const struct witness_shrinking *shrinking = context;
    struct seeker *seeker = shrinking->seeker;
    bool found = false;
    for (struct tn_shrink_attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        struct tn_judgement judgement = {0};
        tn_rc rc = TN_OK;
        if (!found && attempt->run && !tn_budget_spent(seeker->search, seeker->budget))
            rc = tn_judge_closely(seeker->sides, attempt->run->test, shrinking->at_last, &judgement,
                                  err);
        attempt->holds = judgement.likeness == TN_DIFFERENT && !judgement.hangs &&
                         tn_grading_is_no_worse(judgement.grading, shrinking->grading) &&
                         blamed(seeker, attempt->run->test, &judgement);
        found |= attempt->holds;
        tn_judgement_release(&judgement);
        TN_TRY(rc);
    }
    return TN_OK;
}

static tn_rc shrink(struct seeker *seeker, struct tn_case *test, struct tn_grading grading,
                    bool at_last, struct tn_err *err)
{
    struct tn_search *search = seeker->search;
    struct seeker own = *seeker;
    own.budget = (struct tn_budget){tn_host_now(search->spec.host) + SHRINKING_SECONDS,
                                    search->timed ? 0 : search->stats.calls + SHRINKING_CALLS};
    struct witness_shrinking shrinking = {&own, grading, at_last};
    struct tn_shrink_predicate predicate = {&shrinking, TN_SHRINK_MINIMAL, NULL, still_differs};
    return tn_shrink_cases(search, &test, 1, &predicate, own.budget, err);
}

/* A number or a string that an earlier call gave reads better as itself. */
static struct tn_case *with_results_written_out(const struct tn_case *test, const cJSON *record)
{
    struct tn_case *copy = tn_case_copy(test);
    struct tn_sites sites = {0};
    tn_sites_collect(copy, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        const cJSON *value = tn_json_get(tn_json_get(record, "seen"), site->node->text);
        struct tn_buf text = {0};
        if (site->node->kind == TN_NODE_NAME && tn_value_is_literal(value))
            tn_value_put(&text, value, false);
        struct tn_node *literal = text.len ? tn_node_literal(text.data) : NULL;
        if (literal)
            tn_node_become_take(site->node, literal);
        tn_buf_release(&text);
    }
    TN_VEC_RELEASE(&sites);
    return copy;
}

/* Takes the other case in place of *test, if it differs too. */
static tn_rc prefer_take(struct seeker *seeker, struct tn_case **test, struct tn_case *other,
                         bool at_last, struct tn_err *err)
{
    struct tn_judgement judgement = {0};
    bool may = other->statements.len > 1;
    tn_rc rc = may ? tn_judge_closely(seeker->sides, other, at_last, &judgement, err) : TN_OK;
    bool better = judgement.likeness == TN_DIFFERENT && !judgement.hangs;
    tn_case_free(better ? *test : other);
    *test = better ? other : *test;
    tn_judgement_release(&judgement);
    return rc;
}

/* A difference that a new process does not show may come from what the call itself leaves behind,
 * as in a default argument. */
static tn_rc confirm(struct seeker *seeker, struct tn_case *test, bool at_last,
                     struct tn_judgement *out, struct tn_err *err)
{
    TN_TRY(tn_judge_finally(seeker->sides, test, at_last, out, err));
    if (out->likeness != TN_ALIKE || tn_case_last(test)->kind != TN_STATEMENT_ASSIGN)
        return TN_OK;
    struct tn_builder builder = {seeker->search, test, test->statements.len};
    tn_build_statement_take(&builder, tn_node_copy(tn_case_last(test)->value));
    tn_judgement_release(out);
    return tn_judge_finally(seeker->sides, test, at_last, out, err);
}

/* Whether a case calls nothing of the target's but that callable, or its class. */
static bool is_only_about(const struct tn_case *test, const struct tn_callable *callable)
{
    struct tn_nodes nodes = {0};
    bool only = true;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        const struct tn_callable *callee = (*node)->callee;
        only &= !callee || callee == callable || callee->kind != TN_CALLABLE_FUNCTION;
    }
    TN_VEC_RELEASE(&nodes);
    return only;
}

/* Of several edited methods, the one that shows a difference need not be the one that made it. */
static tn_rc shift_blame(struct seeker *seeker, const struct tn_case *test,
                         struct tn_inquiry **inquiry, struct tn_err *err)
{
    size_t count = 0;
    if (!(*inquiry)->callable->owner || test->statements.len < 3)
        return TN_OK;
    TN_TRY(tn_find_parting(seeker->sides, test, &count, err));
    struct asked asked = asked_by(seeker, test, count);
    if (asked.last && asked.last->callable->owner && !asked.last->witness &&
        asked.last->callable == test->statements.items[count - 1].value->callee)
        *inquiry = asked.last;
    TN_VEC_RELEASE(&asked.all);
    return TN_OK;
}

/* Follows up a case that seems to differ, to the end. */
static tn_rc pursue_take(struct seeker *seeker, struct tn_inquiry *inquiry, struct tn_case *test,
                         bool at_last, struct tn_err *err)
{
    struct tn_judgement judgement;
    tn_rc rc = tn_judge_closely(seeker->sides, test, at_last, &judgement, err);
    inquiry->attempts += CLOSE_LOOK_COST;
    if (rc == TN_OK && judgement.likeness == TN_DIFFERENT && !judgement.hangs) {
        struct tn_grading grading = judgement.grading;
        rc = prefer_take(seeker, &test, with_results_written_out(test, judgement.records[TN_OLD]),
                         at_last, err);
        tn_judgement_release(&judgement);
        rc = rc == TN_OK ? shrink(seeker, test, grading, at_last, err) : rc;
        rc = rc == TN_OK ? confirm(seeker, test, at_last, &judgement, err) : rc;
        inquiry->refuted += judgement.likeness != TN_DIFFERENT;
    }
    if (judgement.likeness == TN_UNSTEADY && !inquiry->unsteady &&
        is_only_about(test, inquiry->callable))
        inquiry->unsteady = tn_case_copy(test);
    inquiry = judgement.likeness == TN_DIFFERENT ? blamed(seeker, test, &judgement) : NULL;
    rc = rc == TN_OK && inquiry ? shift_blame(seeker, test, &inquiry, err) : rc;
    if (rc != TN_OK || !inquiry) {
        tn_judgement_release(&judgement);
        tn_case_free(test);
        return rc;
    }
    mark_lines(inquiry, (const cJSON *const *)judgement.records);
    inquiry->witness = test;
    inquiry->judgement = judgement;
    inquiry->cases += !inquiry->cases;
    inquiry->settled = true;
    return TN_OK;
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

static void note_doubt(struct seeker *seeker, struct tn_inquiry *inquiry,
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

static tn_rc absorb(struct seeker *seeker, struct tn_job *old, struct tn_job *new,
                    struct tn_err *err)
{
    struct tn_judgement judgement;
    tn_judge_quickly(seeker->sides, old, new, false, &judgement);
    const cJSON *const records[TN_SIDES] = {old->record, new->record};
    seeker->met_slow_case |=
        !old->record || tn_equal(tn_json_str(old->record, "abandoned", ""), "slow");
    struct asked asked = asked_by(seeker, old->test, judgement.statements);
    struct tn_inquiry *inquiry = asked.last, *suspect = NULL;
    struct tn_case *differing = NULL;
    bool valid = judgement.likeness == TN_ALIKE || judgement.likeness == TN_DIFFERENT, aims = false;
    TN_EACH (struct tn_inquiry *, each, &asked.all)
        aims |= valid && ((*each)->sure || *each == inquiry) && mark_lines(*each, records);
    if (judgement.likeness == TN_DIFFERENT && (suspect = blamed(seeker, old->test, &judgement))) {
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
            keep_parent(seeker, inquiry, seeker->sides->searched == TN_OLD ? old : new, handicap);
    }
    TN_VEC_RELEASE(&asked.all);
    tn_judgement_release(&judgement);
    if (differing && !suspect->settled)
        return pursue_take(seeker, suspect, differing, false, err);
    tn_case_free(differing);
    return TN_OK;
}

/* A goal on or just before one of its changed lines in the search's own file, or NULL. */
static const struct tn_goal *goal_near(const struct seeker *seeker,
                                       const struct tn_inquiry *inquiry)
{
    struct tn_search *search = seeker->search;
    const struct tn_goal *found = NULL;
    const struct tn_changed_line *change =
        inquiry->lines.len ? TN_PICK(search, &inquiry->lines).change : NULL;
    size_t count = 0;
    if (!change || change->file->index != seeker->seeking->file || change->side != TN_NOW)
        return NULL;
    TN_EACH (const struct tn_goal, goal, &search->source->goals)
        if (goal->line >= change->body_line && goal->line <= change->last && *goal->text &&
            (goal->line >= change->line || TN_CHANCE(search, 0.3)) &&
            TN_BELOW(search, ++count) == 0)
            found = goal;
    return found;
}

/* Calls on one object mostly meet through equal arguments, such as a key. */
static void share_arguments(struct tn_search *search, struct tn_case *test)
{
    struct tn_node *call = tn_case_last(test)->value;
    for (size_t i = 1; call->callee && i < call->children.len; i++) {
        struct tn_node *argument = call->children.items[i];
        const struct tn_node *chosen = NULL;
        size_t count = 0;
        TN_EACH (struct tn_statement, earlier, &test->statements)
            TN_EACH (struct tn_node *, other, &earlier->value->children)
                if (*other != argument && argument->slot && (*other)->slot &&
                    tn_equal((*other)->slot->name, argument->slot->name) &&
                    TN_BELOW(search, ++count) == 0)
                    chosen = *other;
        if (chosen && TN_CHANCE(search, 0.5))
            tn_node_become_take(argument, tn_node_copy(chosen));
    }
}

/* What a call has done to an object may show only in later ones. */
static bool add_later_calls(struct tn_search *search, struct tn_case *test)
{
    size_t index = TN_BELOW(search, test->statements.len), had = test->statements.len;
    for (size_t i = 0; i < had; i++) /* mostly one of the target's objects */
        if (test->statements.items[i].type && test->statements.items[i].type->methods.len &&
            TN_CHANCE(search, 0.7))
            index = i;
    const struct tn_type *type = test->statements.items[index].type;
    for (size_t count = type && type->methods.len ? 1 + TN_BELOW(search, 10) : 1; count > 0;
         count--) {
        struct tn_builder builder = {search, test, test->statements.len};
        const struct tn_strvec *binds = &test->statements.items[index].binds;
        if (test->statements.len >= MOST_STATEMENTS || !binds->len ||
            !tn_build_action(&builder, binds->items[0], type))
            break;
        share_arguments(search, test);
    }
    return test->statements.len > had;
}

static const struct tn_callable *itself_or_method(struct tn_search *search,
                                                  const struct tn_callable *callable)
{
    const struct tn_callable *chosen = callable;
    size_t count = 1;
    TN_EACH (struct tn_callable *, each, &search->facts->callables)
        if ((*each)->owner == callable && !(*each)->is_private && TN_BELOW(search, ++count) == 0)
            chosen = *each;
    return chosen;
}

static struct tn_case *make_case(struct seeker *seeker, struct tn_inquiry *inquiry)
{
    struct tn_search *search = seeker->search;
    struct tn_stress stress = {search, tn_yaml_get(seeker->sides->data, "variants"),
                               &inquiry->literals, inquiry->avoids_huge || seeker->met_slow_case};
    struct tn_case *test;
    bool changed = true;
    if (!inquiry->parents.len || TN_CHANCE(search, inquiry->cases ? 0.12 : 0.5)) {
        test = tn_build_case(search, itself_or_method(search, inquiry->callable));
    } else if (TN_CHANCE(search, 0.4)) {
        const struct tn_entry *parent = draw_parent(search, inquiry, false)->entry;
        test =
            tn_mutate(search, parent, TN_CHANCE(search, 0.5) ? goal_near(seeker, inquiry) : NULL);
    } else {
        const struct tn_entry *parent = draw_parent(search, inquiry, false)->entry;
        test = tn_case_copy(parent->test);
        changed = !parent->error && TN_CHANCE(search, 0.4) && add_later_calls(search, test);
    }
    while (!changed || TN_CHANCE(search, 0.35)) {
        tn_stress_case(&stress, test);
        changed = true;
    }
    if (inquiry->old_parameters && TN_CHANCE(search, 0.3))
        tn_call_as_before(search, test, inquiry->callable, inquiry->old_parameters);
    return test;
}

/* A module's keys and its picture hold the names of its private parts, and its gradients are seen
 * without a call of `backward`. */
static bool is_worth_running(struct seeker *seeker, const struct tn_case *test)
{
    struct tn_buf text = {0};
    bool shows_names = false;
    TN_EACH (const struct tn_statement, statement, &test->statements) {
        size_t start = text.len;
        tn_statement_put(&text, statement, true, false);
        shows_names |= !statement->value->callee &&
                       tn_has_any_word(text.data + start, "state_dict repr backward");
    }
    bool uninitialised =
        strstr(tn_buf_str(&text), "ndarray(") || strstr(tn_buf_str(&text), "Tensor(");
    bool is_new = tn_set_add(&seeker->tried, tn_hash_text(tn_buf_str(&text)));
    tn_buf_release(&text);
    return is_new && !shows_names && !uninitialised &&
           !tn_case_is_unfit_to_run(seeker->search, test) &&
           !(seeker->search->spec.no_private && tn_case_is_private(test));
}

static struct tn_inquiry *neediest(const struct seeker *seeker)
{
    struct tn_inquiry *found = NULL;
    EACH_INQUIRY (inquiry, seeker)
        if (!inquiry->settled && (!found || inquiry->attempts < found->attempts))
            found = inquiry;
    return found;
}

static void fill_batches(struct seeker *seeker, struct tn_case_batch batches[TN_SIDES])
{
    for (size_t attempt = 0;
         attempt < 4 * seeker->batch_size && batches[TN_OLD].jobs.len < seeker->batch_size;
         attempt++) {
        struct tn_inquiry *inquiry = neediest(seeker);
        inquiry->attempts += !seeker->queue.len;
        struct tn_case *test = seeker->queue.len ? seeker->queue.items[--seeker->queue.len]
                                                 : make_case(seeker, inquiry);
        tn_case_downsize(seeker->search, test);
        bool wanted = is_worth_running(seeker, test);
        for (int side = 0; wanted && side < TN_SIDES; side++)
            tn_sides_add(seeker->sides, side, &batches[side], test, (struct tn_manner){0});
        tn_case_free(test);
    }
}

static tn_rc run_batch(struct seeker *seeker, struct tn_err *err)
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

static tn_rc resolve_doubts(struct seeker *seeker, struct tn_inquiry *inquiry, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    inquiry->doubted = 0;
    while (rc == TN_OK && inquiry->doubts.len && !inquiry->witness)
        rc = pursue_take(seeker, inquiry, inquiry->doubts.items[--inquiry->doubts.len], true, err);
    return rc;
}

static bool has_had_enough(const struct seeker *seeker, const struct tn_inquiry *inquiry)
{
    size_t reached;
    int64_t stale = inquiry->attempts - inquiry->last_gain, patience = seeker->seeking->patience;
    if (!inquiry->sure && !tn_inquiry_lines(inquiry, &reached))
        return stale > TN_MAX(UNSURE_ATTEMPTS, patience / 4);
    return inquiry->refuted >= MOST_REFUTED ||
           stale > (has_reached_all(inquiry) ? patience : STUBBORNNESS * patience);
}

static tn_rc settle(struct seeker *seeker, bool all, struct tn_err *err)
{
    EACH_INQUIRY (inquiry, seeker) {
        bool ends = all || has_had_enough(seeker, inquiry);
        if (!inquiry->settled && (ends || inquiry->doubted > MANY_DOUBTS))
            TN_TRY(resolve_doubts(seeker, inquiry, err));
        inquiry->settled |= ends;
    }
    return TN_OK;
}

static int line_to_aim_at(const struct seeker *seeker)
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
static tn_rc explore(struct seeker *seeker, struct tn_err *err)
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

static bool needs_exploring(const struct seeker *seeker)
{
    EACH_INQUIRY (inquiry, seeker)
        if (!inquiry->settled && !has_reached_all(inquiry))
            return true;
    return false;
}

static void report_progress(const struct seeker *seeker)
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

tn_rc tn_seek(const struct tn_seeking *seeking, struct tn_err *err)
{
    struct tn_search *search = seeking->sides->search;
    struct tn_search_round round = {.seconds = seeking->seconds, .max_calls = seeking->max_calls};
    struct seeker seeker = {seeking, seeking->sides, search, tn_round_start(search, &round, 1),
                            .batch_size = FIRST_BATCH};
    tn_rc rc = TN_OK;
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
