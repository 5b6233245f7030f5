/* Keeps the search's cases that laws can be tried on: every new path, and ever fewer of an old one.
 */
#include "check/checker.h"

#include "base/hash.h"

enum { MAX_SAMPLES = 400, ALWAYS_KEPT = 12, MAX_WEIGHT = 600 };

const struct tn_statement *tn_case_maker(const struct tn_case *test)
{
    const struct tn_node *call = tn_case_last(test)->value;
    const struct tn_node *receiver = call->kind == TN_NODE_METHOD ? call->children.items[0] : NULL;
    const struct tn_statement *maker =
        receiver && receiver->kind == TN_NODE_NAME
            ? tn_case_binding(test, test->statements.len - 1, receiver->text)
            : NULL;
    const struct tn_callable *class = maker ? maker->value->callee : NULL;
    return class && class->kind == TN_CALLABLE_CLASS ? maker : NULL;
}

/* A mode changes what holds, and a stand-in for an abstract class keeps no promise. */
static bool is_plain(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    bool plain = tn_case_last(test)->kind == TN_STATEMENT_ASSIGN;
    const struct tn_callable *last = tn_case_last(test)->value->callee;
    TN_EACH (struct tn_statement, statement, &test->statements)
        plain &= statement->kind != TN_STATEMENT_ENTER;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        const struct tn_callable *callee = (*node)->callee;
        plain &= !callee || (!callee->is_abstract && (!callee->is_private || callee == last));
        plain &= !(*node)->keyword || (*node)->keyword[0] != '*';
    }
    TN_VEC_RELEASE(&nodes);
    return plain && last && tn_node_is_call(tn_case_last(test)->value);
}

bool tn_claim_fits(const struct tn_claim *claim, const struct tn_case *test)
{
    if (!is_plain(test))
        return false;
    const struct tn_statement *maker = tn_case_maker(test);
    if (claim->law->on & TN_ON_USE && claim->callable->kind == TN_CALLABLE_CLASS)
        return maker && maker->value->callee == claim->callable;
    return tn_case_last(test)->value->callee == claim->callable;
}

struct tn_law_samples *tn_claim_samples(const struct tn_checker *checker,
                                        const struct tn_claim *claim)
{
    struct tn_law_subject *subject = &checker->subjects[claim->callable->index];
    if (claim->law->on & TN_ON_ERROR)
        return &subject->raising;
    bool used = claim->law->on & TN_ON_USE && claim->callable->kind == TN_CALLABLE_CLASS;
    return used ? &subject->uses : &subject->calls;
}

/* The goals that it reached, and the types and options that it passed. */
static uint64_t path_of(const struct tn_entry *entry)
{
    uint64_t hash = tn_hash_text(tn_json_str(entry->error, "type", ""));
    TN_EACH (const int, hit, &entry->hits)
        hash += tn_hash_mix(1, (uint64_t)*hit);
    TN_EACH (struct tn_node *, child, &tn_case_last(entry->test)->value->children) {
        const struct tn_node *node = *child;
        bool floats = node->kind == TN_NODE_ARRAY && node->array.dtype < TN_DTYPE_OF_INTEGERS;
        hash = tn_hash_mix(hash, node->kind * 32U + floats * 16U + (unsigned)node->array.rank);
    }
    return hash;
}

static void keep(struct tn_search *search, struct tn_law_samples *samples, struct tn_entry *entry)
{
    uint64_t path = path_of(entry);
    if (tn_set_add(&samples->paths, path))
        TN_PUSH(&samples->taken, 0);
    int *taken = &samples->taken.items[tn_set_index(&samples->paths, path)];
    if (samples->all.len >= (*taken ? MAX_SAMPLES : 2 * MAX_SAMPLES) ||
        (*taken > ALWAYS_KEPT && !TN_CHANCE(search, (double)ALWAYS_KEPT / *taken)))
        return;
    struct tn_buf text = {0};
    tn_case_put(&text, entry->test, false);
    if (tn_set_add(&samples->seen, tn_hash_text(text.data))) {
        struct tn_law_sample sample = {NULL, (*taken)++ + (entry->grading.grade != TN_GRADE_VALID)};
        tn_entry_assign(&sample.entry, entry);
        TN_PUSH(&samples->all, sample);
    }
    tn_buf_release(&text);
}

void tn_samples_offer(void *context, struct tn_entry *entry)
{
    struct tn_checker *checker = context;
    size_t own = checker->search->facts->callables.len;
    if (entry->grading.outside || entry->grading.unusual || entry->weight > MAX_WEIGHT ||
        tn_json_bool(entry->record, "spoiled", false) || !is_plain(entry->test))
        return;
    const struct tn_callable *callee = tn_case_last(entry->test)->value->callee;
    const struct tn_statement *maker = tn_case_maker(entry->test);
    if (callee->index >= own)
        return;
    struct tn_law_subject *subject = &checker->subjects[callee->index];
    if (entry->error) {
        const struct tn_law *law = tn_laws_find(checker->laws, "no-internal-error");
        if (tn_json_bool(entry->error, "through", false) &&
            tn_strvec_has(&law->errors, tn_json_str(entry->error, "type", "")))
            keep(checker->search, &subject->raising, entry);
        return;
    }
    subject->cases++;
    keep(checker->search, &subject->calls, entry);
    if (!maker || maker->value->callee->index >= own)
        return;
    struct tn_law_subject *class = &checker->subjects[maker->value->callee->index];
    class->cases++;
    keep(checker->search, &class->uses, entry);
}

size_t tn_samples_next(const struct tn_law_samples *samples, const struct tn_set *tried)
{
    size_t best = SIZE_MAX;
    int least = 0;
    for (size_t i = 0; tried->len < samples->all.len && i < samples->all.len; i++) {
        const struct tn_law_sample *sample = &samples->all.items[i];
        int rank = 200 * sample->rank + sample->entry->weight;
        if ((best == SIZE_MAX || rank < least) && !tn_set_has(tried, i + 1)) {
            best = i;
            least = rank;
        }
    }
    return best;
}

void tn_samples_release(struct tn_law_samples *samples)
{
    TN_EACH (struct tn_law_sample, sample, &samples->all)
        tn_entry_assign(&sample->entry, NULL);
    TN_VEC_RELEASE(&samples->all);
    TN_VEC_RELEASE(&samples->taken);
    tn_set_release(&samples->seen);
    tn_set_release(&samples->paths);
}
