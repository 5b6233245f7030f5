/* The cases that are worth varying, and the new ones that are made from them. */
#include "compare/seeker.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "compare/stress.h"

enum { MOST_PARENTS = 64, MOST_STATEMENTS = 16 };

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

void tn_keep_parent(struct tn_seeker *seeker, struct tn_inquiry *inquiry, struct tn_job *job,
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

/* A goal on or just before one of its changed lines in the search's own file, or NULL. */
static const struct tn_goal *goal_near(const struct tn_seeker *seeker,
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

struct tn_case *tn_vary_parent(struct tn_seeker *seeker, struct tn_inquiry *inquiry)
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
bool tn_is_worth_running(struct tn_seeker *seeker, const struct tn_case *test)
{
    struct tn_buf text = {0};
    bool shows_names = false;
    TN_EACH (const struct tn_statement, statement, &test->statements) {
        size_t start = text.len;
        tn_statement_put(&text, statement, true, false);
        shows_names |= !statement->value->callee &&
                       tn_has_any_word(text.data + start,
                                       "state_dict load_state_dict named_parameters repr backward");
    }
    bool uninitialised =
        strstr(tn_buf_str(&text), "ndarray(") || strstr(tn_buf_str(&text), "Tensor(");
    bool names_its_folder = strstr(tn_buf_str(&text), "abspath("); /* each side has its own */
    bool is_new = tn_set_add(&seeker->tried, tn_hash_text(tn_buf_str(&text)));
    tn_buf_release(&text);
    return is_new && !shows_names && !uninitialised && !names_its_folder &&
           !tn_case_is_unfit_to_run(seeker->search, test) &&
           !(seeker->search->spec.no_private && tn_case_is_private(test));
}
