/* Cuts each chosen case down to what its goals need. */
#include "write/trial.h"

#include "cases/explore/corpus.h"

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 60, TRIES_A_ROUND = 3, WAYS = 4 };

static bool remove_child(const struct tn_site *site)
{
    struct tn_node *parent = site->parent;
    size_t index = 0;
    while (parent->children.items[index] != site->node)
        index++;
    const struct tn_slot *slot = site->node->slot;
    const struct tn_parameter *parameter = slot ? slot->parameter : NULL;
    bool last = index + 1 == parent->children.len;
    bool optional =
        site->node->keyword ||
        (parameter && (parameter->kind == TN_PARAMETER_REST || (parameter->fallback && last)));
    if (parent->kind == TN_NODE_DICT && index % 2 == 0)
        tn_node_remove(parent, index);
    else if (tn_node_is_call(parent) ? index == 0 || !optional || (slot && slot->guard)
                                     : !tn_node_is_sequence(parent) || parent->children.len <= 2)
        return false;
    tn_node_remove(parent, index);
    return true;
}

static bool simplify_array(struct tn_array_value *array, size_t way)
{
    struct tn_array_value old = *array;
    if (way == 1 && array->rank > 1)
        tn_array_value_set_rank(array, array->rank - 1, 0);
    if (way == 2 && array->fill != TN_FILL_SIGNED && array->fill != TN_FILL_UNIT)
        array->fill = TN_FILL_SIGNED;
    if (way == 3 && array->dtype > 1)
        array->dtype = TN_DTYPE_OF_FLOATS;
    return old.rank != array->rank || old.fill != array->fill || old.dtype != array->dtype;
}

static bool simplify_string(struct tn_node *node, size_t way)
{
    size_t len = strlen(node->text);
    if (len <= 12 || (node->text[len / 2] & 0x80))
        return false;
    char *text = way == 1   ? tn_strdup("abc")
                 : way == 2 ? tn_strndup(node->text, len / 2)
                            : tn_strdup(node->text + len / 2);
    tn_set_string(&node->text, text);
    free(text);
    return true;
}

static bool simplify(const struct tn_site *site, size_t way)
{
    struct tn_node *node = site->node;
    if (way == 0)
        return site->parent && remove_child(site);
    if (node->kind == TN_NODE_ARRAY)
        return simplify_array(&node->array, way);
    if (node->kind == TN_NODE_STRING)
        return simplify_string(node, way);
    if (way == 1 && node->kind == TN_NODE_INT && strtod(node->text, NULL) > 10) {
        tn_set_string(&node->text, "4");
        return true;
    }
    /* A wrapper that makes no difference, such as a conversion. */
    size_t inner = node->kind == TN_NODE_CALL;
    if (way > 1 || !site->parent || !tn_node_is_call(node) || node->callee ||
        inner >= node->children.len)
        return false;
    if (node->children.items[inner]->kind < TN_NODE_NAME ||
        tn_node_is_sequence(node->children.items[inner]))
        return false;
    tn_node_become_take(node, tn_node_copy(node->children.items[inner]));
    return true;
}

/* The next smaller case from step *next on, or NULL when there is none. */
static struct tn_case *next_smaller(const struct tn_case *test, size_t *next)
{
    size_t count = test->statements.len;
    struct tn_case *smaller = tn_case_copy(test);
    struct tn_sites sites = {0};
    bool found = false;
    tn_sites_collect(smaller, &sites);
    for (; !found && *next < count + WAYS * sites.len; ++*next) {
        size_t step = *next - count;
        found = *next < count ? count > 1 && tn_case_remove_unused(smaller, count - 1 - *next)
                              : simplify(&sites.items[step % sites.len], step / sites.len);
    }
    TN_VEC_RELEASE(&sites);
    if (found)
        tn_case_prune(smaller);
    else
        tn_case_free(smaller);
    return found ? smaller : NULL;
}

static bool serves(const struct tn_trial *trial, const struct tn_entry *run)
{
    if (!run || run->tier > trial->origin->tier || !run->error != !trial->origin->error ||
        (run->bulky && !trial->origin->bulky))
        return false;
    TN_EACH (int, goal, &trial->goals)
        if (!tn_entry_reaches(run, *goal))
            return false;
    const struct tn_callable *subject = tn_case_subject(run->test);
    return subject == trial->subject ||
           (trial->goals.len && subject && subject == tn_case_subject(trial->test));
}

tn_rc tn_shrink_trials(struct tn_search *search, const struct tn_trials *trials,
                       struct tn_budget budget, struct tn_err *err)
{
    size_t *next = tn_alloc(trials->len, sizeof *next);
    tn_rc rc = TN_OK;
    bool more = true;
    for (int round = 0; rc == TN_OK && more && round < MOST_ROUNDS; round++) {
        if (round >= LEAST_ROUNDS && tn_budget_spent(search, budget))
            break;
        struct tn_case_batch batch = {0};
        for (size_t i = 0; i < trials->len; i++)
            for (int count = 0; count < TRIES_A_ROUND && trials->items[i]->origin; count++) {
                struct tn_case *smaller = next_smaller(trials->items[i]->test, &next[i]);
                if (smaller)
                    tn_case_batch_add_take(&batch, smaller, false, (next[i] - 1) * trials->len + i);
            }
        more = batch.jobs.len > 0;
        search->stats.calls += (int64_t)batch.jobs.len;
        rc = tn_case_pool_run(&search->lanes, &batch, err);
        size_t changed = SIZE_MAX;
        for (size_t j = 0; rc == TN_OK && j < batch.jobs.len; j++) {
            size_t i = batch.jobs.items[j].tag % trials->len;
            struct tn_entry *run =
                i == changed ? NULL : tn_entry_new_weighed(search, &batch.jobs.items[j]);
            if (serves(trials->items[i], run)) {
                tn_case_free(trials->items[i]->test);
                trials->items[i]->test = tn_case_copy(run->test);
                next[i] = batch.jobs.items[j].tag / trials->len;
                next[i] -= next[i] > 0 && next[i] >= run->test->statements.len;
                changed = i;
            }
            tn_entry_assign(&run, NULL);
        }
        tn_case_batch_release(&batch);
    }
    free(next);
    return rc;
}

static tn_rc cut_after_crash(struct tn_search *search, struct tn_case *test, struct tn_err *err)
{
    struct tn_case_batch batch = {0};
    for (size_t count = 1; count < test->statements.len; count++) {
        struct tn_case *start = tn_case_copy(test);
        tn_case_truncate(start, count);
        tn_case_batch_add_take(&batch, start, false, count);
    }
    tn_rc rc = tn_case_pool_run(&search->lanes, &batch, err);
    TN_EACH (struct tn_job, job, &batch.jobs)
        if (job->end == TN_END_CRASHED && tn_case_subject(job->test))
            tn_case_truncate(test, job->tag);
    tn_case_batch_release(&batch);
    return rc;
}

static tn_rc drop_bystanders(struct tn_search *search, struct tn_case *test, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    for (size_t i = test->statements.len - 1; rc == TN_OK && i-- > 0;) {
        struct tn_case_batch batch = {0};
        struct tn_case *shorter = tn_case_copy(test);
        if (tn_case_remove_unused(shorter, i) && tn_case_subject(shorter))
            tn_case_batch_add_take(&batch, shorter, false, 0);
        else
            tn_case_free(shorter);
        rc = tn_case_pool_run(&search->lanes, &batch, err);
        if (batch.jobs.len && batch.jobs.items[0].end == TN_END_CRASHED)
            tn_case_remove(test, i);
        tn_case_batch_release(&batch);
    }
    return rc;
}

tn_rc tn_shrink_crashes(struct tn_search *search, struct tn_err *err)
{
    while (search->runs->crashes.len > TN_MAX_CRASHES)
        tn_case_free(search->runs->crashes.items[--search->runs->crashes.len]);
    for (size_t i = search->runs->crashes.len; i-- > 0;) {
        struct tn_case *test = search->runs->crashes.items[i];
        bool *blamed = &search->runs->crashed[tn_case_subject(test)->index];
        TN_TRY(cut_after_crash(search, test, err));
        TN_TRY(drop_bystanders(search, test, err));
        bool *guilty = &search->runs->crashed[tn_case_subject(test)->index];
        if (guilty == blamed)
            continue;
        *blamed = false;
        if (*guilty) {
            tn_case_free(test);
            TN_REMOVE(&search->runs->crashes, i);
        }
        *guilty = true;
    }
    return TN_OK;
}
