/* A person makes one good object, and tries each method on it. So of the set-ups that a class's
 * trials and examples have, the one that serves most of them replaces the others. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/model/oddity.h"
#include "write/enrich.h"
#include "write/naming.h"
#include "write/writer.h"

enum { MOST_FOUND = 4, MOST_STATEMENTS = 5, MOST_WEIGHT = 130, MOST_JUDGES = 14 };
enum { MOST_FILLED = 4, FILLING_ATTEMPTS = 12 };
enum { LEAST_SHARERS = 3, MANY_PARAMETERS = 3, MOST_ITEMS = 100 };

#define WORTH_OF_A_VALUE 0.2

/* The fixtures of pytest itself, the names that a test has other uses for, and one that says
 * nothing. */
#define UNFIT_NAMES                                                                          \
    "request cache capsys caplog monkeypatch tmpdir recwarn pytestconfig instance isolated " \
    "result expected values printed"

struct set_up {
    struct tn_case *test; /* its first statement makes the object */
    double promise;       /* before it is tried */
    double trust;         /* that its arguments agree with each other */
    double score;
    size_t sharers;
};

struct family {
    const struct tn_type *type;
    struct tn_trials members; /* borrowed */
    TN_VEC(struct set_up) set_ups;
};

/* The caller frees. */
static char *name_for(const struct tn_search *search, const struct tn_type *type)
{
    struct tn_buf whole = {0};
    char *word = tn_variable_for(type->names.items[0]);
    bool is_taken = tn_find_word(UNFIT_NAMES, word);
    for (size_t i = 0; i < search->writer->set_ups.len; i++) {
        const struct tn_case *other = search->writer->set_ups.entries[i].value;
        is_taken |= tn_equal(other->statements.items[0].binds.items[0], word);
    }
    tn_put_words(&whole, type->names.items[0]);
    const char *wanted = is_taken || tn_map_has(&search->scope->symbols, word) ? whole.data : word;
    wanted = wanted ? wanted : word;
    char *name = tn_find_word(UNFIT_NAMES, wanted) || tn_is_builtin(wanted)
                     ? tn_format("the_%s", wanted)
                     : tn_case_fresh_name(&(struct tn_case){0}, wanted, &search->scope->symbols);
    tn_buf_release(&whole);
    free(word);
    return name;
}

/* Every test would be slow, and its result too long to read. */
static bool is_huge(const struct tn_case *set_up)
{
    struct tn_nodes nodes = {0};
    bool huge = false;
    tn_case_collect(set_up, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        const struct tn_nodes *parts = &(*node)->children;
        huge |= (*node)->kind == TN_NODE_CALL && tn_equal(parts->items[0]->text, "range") &&
                strtod(parts->items[parts->len - 1]->text, NULL) > MOST_ITEMS;
    }
    TN_VEC_RELEASE(&nodes);
    return huge;
}

/* The statements up to `count` that make the object what it is; NULL unless the first makes it, and
 * the others only change it. */
static struct tn_case *cut_out(const struct tn_case *test, size_t count, const char *variable)
{
    struct tn_case *set_up =
        tn_case_slice(test, count, &(struct tn_node){TN_NODE_NAME, (char *)variable}, false);
    tn_case_truncate(set_up, set_up->statements.len - 1);
    bool fits = set_up->statements.len && set_up->statements.len <= MOST_STATEMENTS &&
                tn_strvec_has(&set_up->statements.items[0].binds, variable) &&
                tn_case_weight(set_up) <= MOST_WEIGHT && !tn_case_oddities(set_up) &&
                !tn_case_is_private(set_up) && !is_huge(set_up);
    TN_EACH (struct tn_statement, statement, &set_up->statements) {
        bool is_first = statement == set_up->statements.items;
        fits &= is_first ? statement->kind == TN_STATEMENT_ASSIGN
                         : (statement->kind == TN_STATEMENT_PLAIN && !statement->binds.len) ||
                               (statement->value->kind == TN_NODE_METHOD &&
                                (!statement->type || tn_type_is(statement->type, "NoneType")));
        statement->example = statement->place = 0;
    }
    if (!fits)
        tn_case_free(set_up);
    return fits ? set_up : NULL;
}

static uint64_t hash_of(const struct tn_case *test)
{
    return tn_case_hash_start(test, test->statements.len);
}

/* An author's own example is sound, and so is what a function of theirs makes. The arguments of a
 * constructor that takes many have met by chance. */
static double trust_in(const struct tn_case *set_up, bool is_authors)
{
    const struct tn_callable *maker = set_up->statements.items[0].value->callee;
    size_t required = 0;
    for (size_t i = 0; maker && i < maker->parameters.len; i++)
        required += tn_parameter_is_required(&maker->parameters.items[i]);
    double trust = is_authors ? 1.5 : required >= MANY_PARAMETERS ? 0.6 : 1;
    trust *= 1 + WORTH_OF_A_VALUE * tn_case_values(set_up, set_up->statements.len);
    return trust * (tn_case_blanks(set_up) && set_up->statements.len == 1 ? 0.5 : 1) /
           (1 + tn_case_weight(set_up) / 300.0);
}

/* One that the search has set by chance may contradict the rest, as `is_sorted=True` does. */
static void drop_options(struct tn_node *call)
{
    /* Where the first is left out, as in `Duration(hours=2)`, the options are all that it holds. */
    if (!call->callee || !call->callee->parameters.len ||
        !tn_call_argument(call, call->callee->parameters.items))
        return;
    for (size_t i = call->children.len; i-- > 1;) {
        const struct tn_node *argument = call->children.items[i];
        const struct tn_parameter *parameter = tn_call_parameter(call, i);
        if (parameter && parameter->fallback && parameter != call->callee->parameters.items &&
            argument->keyword && !(argument->slot && argument->slot->required))
            tn_node_remove(call, i);
    }
}

static void offer(struct family *family, const char *name, const struct tn_case *test, size_t count,
                  const char *variable, double promise, bool is_authors)
{
    struct tn_case *set_up = cut_out(test, count, variable);
    if (!set_up)
        return;
    tn_case_rename(set_up, variable, name);
    if (!is_authors)
        drop_options(set_up->statements.items[0].value);
    double trust = trust_in(set_up, is_authors);
    TN_EACH (struct set_up, known, &family->set_ups)
        if (hash_of(known->test) == hash_of(set_up)) {
            known->promise += promise * trust / 8;
            tn_case_free(set_up);
            return;
        }
    TN_PUSH(&family->set_ups, (struct set_up){set_up, promise * trust, trust});
}

static void offer_objects(struct family *family, const char *name, const struct tn_entry *run,
                          bool is_authors)
{
    const struct tn_case *test = run ? run->test : NULL;
    for (size_t i = 0; test && run->tier == TN_TIER_PASSES && i < test->statements.len; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        if (statement->type == family->type && statement->kind == TN_STATEMENT_ASSIGN &&
            !tn_json_get(run->record, "strays"))
            offer(family, name, test, TN_MAX(test->statements.len - 1, i + 1),
                  statement->binds.items[0], 20 + (double)TN_MIN(run->hits.len, 40), is_authors);
    }
}

/* Whether a step in front of the last is known to give a value, which a set-up would throw away. */
static bool asks_something(const struct tn_search *search, const struct tn_case *test)
{
    for (size_t i = 0; i + 1 < test->statements.len; i++) {
        const struct tn_node *call = test->statements.items[i].value;
        if (call->kind == TN_NODE_METHOD && call->callee &&
            search->stock->gives_values[call->callee->index])
            return true;
    }
    return false;
}

/* The search keeps the shortest cases, so most of its objects are nearly empty. */
static void offer_filled(struct tn_search *search, struct family *family, const char *name)
{
    size_t most = family->set_ups.len + MOST_FILLED;
    for (int i = 0; i < FILLING_ATTEMPTS && family->set_ups.len < most; i++) {
        struct tn_case *test = tn_case_copy(TN_PICK(search, &family->members)->test);
        int weight = tn_case_weight(test);
        for (int left = 3; left-- > 0 && tn_fill_receiver(search, test);)
            left *= tn_case_values(test, test->statements.len - 1) < TN_TELLING_VALUES;
        if (tn_case_weight(test) > weight && tn_case_receiver(test) &&
            !asks_something(search, test) && !tn_case_is_unfit_to_run(search, test))
            offer(family, name, test, test->statements.len - 1,
                  tn_case_receiver(test)->binds.items[0], 0, false);
        tn_case_free(test);
    }
}

static int most_promising_first(const void *left, const void *right)
{
    const struct set_up *a = left, *b = right;
    return a->promise != b->promise
               ? (a->promise < b->promise) - (a->promise > b->promise)
               : (hash_of(a->test) > hash_of(b->test)) - (hash_of(a->test) < hash_of(b->test));
}

static void list_set_ups(struct tn_search *search, struct family *family)
{
    const struct tn_case *known =
        tn_map_get(&search->writer->set_ups, family->type->names.items[0]);
    if (known) {
        TN_PUSH(&family->set_ups,
                (struct set_up){tn_case_copy(known), .trust = 1, .sharers = LEAST_SHARERS});
        return;
    }
    char *name = name_for(search, family->type);
    TN_EACH (struct tn_written *, written, &search->writer->tests)
        TN_EACH (struct tn_trial *, trial, &(*written)->rows)
            if ((*trial)->docstring)
                offer_objects(family, name, (*trial)->run, true);
    TN_EACH (struct tn_trial *, trial, &family->members) {
        const struct tn_case *test = (*trial)->test;
        if (!(*trial)->origin->error)
            offer(family, name, test, test->statements.len - 1,
                  tn_case_receiver(test)->binds.items[0],
                  20 + (double)TN_MIN((*trial)->origin->hits.len, 40), false);
    }
    struct tn_set seen = {0};
    for (size_t i = 0; i < search->source->goals.len; i++)
        if (tn_set_add(&seen, (uintptr_t)search->corpus->progress[i].best))
            offer_objects(family, name, search->corpus->progress[i].best, false);
    tn_set_release(&seen);
    TN_SORT(&family->set_ups, most_promising_first);
    while (family->set_ups.len > MOST_FOUND)
        tn_case_free(family->set_ups.items[--family->set_ups.len].test);
    offer_filled(search, family, name);
    free(name);
}

/* The case with the set-up in the place of its object, and of what was done to that unless it
 * `keeps_history`. NULL where that gives nothing new. */
static struct tn_case *substituted(const struct tn_case *test, const struct tn_case *set_up,
                                   bool keeps_history)
{
    const char *name = set_up->statements.items[0].binds.items[0];
    size_t made = (size_t)(tn_case_receiver(test) - test->statements.items), dropped = 0;
    struct tn_case *rest = tn_case_copy(test), *joined = tn_case_copy(set_up);
    char *variable = tn_strdup(tn_case_receiver(test)->binds.items[0]);
    for (size_t i = rest->statements.len - 1; i-- > made + 1;) {
        const struct tn_node *value = rest->statements.items[i].value;
        bool is_history =
            value->kind == TN_NODE_METHOD && tn_equal(value->children.items[0]->text, variable);
        dropped += is_history && (keeps_history || tn_case_remove_unused(rest, i));
    }
    tn_case_remove(rest, made);
    for (size_t i = 0; i < rest->statements.len; i++) /* frees the set-up's names */
        TN_EACH (char *, bound, &rest->statements.items[i].binds)
            if (tn_case_binding(set_up, set_up->statements.len, *bound)) {
                char *fresh = tn_format("other_%s", *bound);
                tn_case_rename(rest, *bound, fresh);
                free(fresh);
            }
    tn_case_rename(rest, variable, name);
    TN_EACH (struct tn_statement, statement, &rest->statements)
        TN_PUSH(&joined->statements, *statement);
    rest->statements.len = 0;
    tn_case_prune(joined);
    tn_case_mark_shared(joined, set_up->statements.len);
    tn_case_free(rest);
    free(variable);
    if ((keeps_history && !dropped) || joined->statements.len <= set_up->statements.len) {
        tn_case_free(joined);
        return NULL;
    }
    return joined;
}

/* Runs the cases that may take the place of `count` members, which are spread over all. Each runs
 * twice, since a set-up may make a result random. */
static tn_rc try_set_up(struct tn_search *search, const struct family *family, size_t count,
                        const struct tn_case *set_up, struct tn_case_batch *batch,
                        struct tn_err *err)
{
    for (size_t i = 0; i < count; i++)
        for (int keeps_history = 0; keeps_history < 2; keeps_history++) {
            size_t member = i * family->members.len / count;
            struct tn_case *test =
                substituted(family->members.items[member]->test, set_up, keeps_history);
            for (int again = 0; test && again < 2; again++)
                tn_observe_later(batch, test, member);
            tn_case_free(test);
        }
    search->stats.calls += (int64_t)batch->jobs.len;
    return tn_case_pool_run(&search->case_pool, batch, err);
}

/* Counts the members that it serves; with `for_good`, gives it to them. */
static tn_rc weigh(struct tn_search *search, const struct family *family, struct set_up *set_up,
                   bool for_good, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    size_t count = for_good ? family->members.len : TN_MIN(family->members.len, MOST_JUDGES);
    tn_rc rc = try_set_up(search, family, count, set_up->test, &batch, err);
    for (size_t i = 0, served = SIZE_MAX; rc == TN_OK && i < batch.jobs.len; i += 2) {
        size_t member = batch.jobs.items[i].tag;
        struct tn_trial *trial = family->members.items[member];
        struct tn_entry *run = tn_entry_new_weighed(search, &batch.jobs.items[i]);
        if (member != served && tn_run_serves(search, trial, run) &&
            tn_case_subject(run->test) == trial->subject &&
            tn_grading_is_no_worse(run->grading, trial->origin->grading) &&
            (run->error || (!tn_result_is_unreadable(run->record) &&
                            tn_results_are_equal(run->record, batch.jobs.items[i + 1].record)))) {
            served = member;
            set_up->sharers++;
            set_up->score +=
                set_up->trust * (run->error || tn_result_is_blank(run->record) ? 1 : 3);
            if (for_good) {
                tn_case_free(trial->test);
                trial->test = tn_case_copy(run->test);
                tn_entry_assign(&trial->origin, run);
            }
        }
        tn_entry_assign(&run, NULL);
    }
    tn_case_batch_release(&batch);
    return rc;
}

static tn_rc share(struct tn_search *search, struct family *family, struct tn_err *err)
{
    const char *class = family->type->names.items[0];
    struct set_up *best = NULL;
    list_set_ups(search, family);
    TN_EACH (struct set_up, set_up, &family->set_ups) {
        if (!set_up->sharers)
            TN_TRY(weigh(search, family, set_up, false, err));
        if (set_up->sharers >= LEAST_SHARERS && (!best || set_up->score > best->score))
            best = set_up;
    }
    if (best && !tn_map_has(&search->writer->set_ups, class))
        tn_map_put(&search->writer->set_ups, class, tn_case_copy(best->test));
    return best ? weigh(search, family, best, true, err) : TN_OK;
}

tn_rc tn_share_objects(struct tn_search *search, struct tn_trials *trials, struct tn_err *err)
{
    TN_VEC(struct family) families = {0};
    struct tn_set types = {0};
    TN_EACH (struct tn_trial *, trial, trials) {
        const struct tn_statement *object =
            (*trial)->origin ? tn_case_receiver((*trial)->test) : NULL;
        if (object && tn_set_add(&types, (uintptr_t)object->type))
            TN_PUSH(&families, (struct family){object->type});
        if (object)
            TN_PUSH(&families.items[tn_set_index(&types, (uintptr_t)object->type)].members, *trial);
    }
    tn_rc rc = TN_OK;
    TN_EACH (struct family, family, &families) {
        if (rc == TN_OK && (family->members.len >= LEAST_SHARERS ||
                            tn_map_has(&search->writer->set_ups, family->type->names.items[0])))
            rc = share(search, family, err);
        TN_EACH (struct set_up, set_up, &family->set_ups)
            tn_case_free(set_up->test);
        TN_VEC_RELEASE(&family->set_ups);
        TN_VEC_RELEASE(&family->members);
    }
    TN_VEC_RELEASE(&families);
    tn_set_release(&types);
    return rc;
}
