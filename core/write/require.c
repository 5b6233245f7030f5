/* Binds the search to the requirements' clauses. */
#include "write/trial.h"

#include "cases/explore/corpus.h"
#include "cases/generate/domains.h"
#include "cases/generate/scope.h"
#include "cases/run/agenda.h"
#include "write/writer.h"

static void mark_skipped(struct tn_search *search)
{
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        bool skipped = tn_reach_refusal(&search->facts->reach, (*each)->name) != NULL;
        TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
            const char *rest = tn_after_prefix((*each)->name, binding->clause.text);
            skipped |= binding->clause.kind == TN_CLAUSE_SKIP && rest && (!*rest || *rest == '.');
        }
        search->agenda->skipped[(*each)->index] = skipped;
    }
}

static bool is_unchanged(const struct tn_search *search, const struct tn_requirement *requirements,
                         size_t count)
{
    for (size_t i = 0; i < count && count == search->agenda->requirements.len; i++)
        if (!tn_equal(search->agenda->requirements.items[i].id, requirements[i].id) ||
            !tn_equal(search->agenda->requirements.items[i].text, requirements[i].clause))
            return false;
    return search->agenda->has_requirements && count == search->agenda->requirements.len;
}

static void withdraw(struct tn_search *search)
{
    TN_EACH (struct tn_written *, written, &search->writer->tests)
        tn_written_free(*written);
    search->writer->tests.len = 0;
    tn_set_release(&search->writer->bodies);
    tn_corpus_restart(search);
    for (size_t i = 0; i < search->facts->callables.len; i++)
        search->writer->examined[i] = false;
    for (size_t i = search->scope->examples.len; i-- > 0;) {
        struct tn_example *example = &search->scope->examples.items[i];
        example->written = !tn_case_last(example->test)->example;
        if (example->requirement) {
            tn_case_free(example->test);
            free(example->requirement);
            TN_REMOVE(&search->scope->examples, i);
        }
    }
}

static tn_rc read_example(struct tn_search *search, const struct tn_binding *binding,
                          struct tn_example *out, struct tn_err *err)
{
    TN_TRY(tn_scope_parse(search, binding->clause.text, &out->test, err));
    tn_build_fill(search, out->test);
    out->requirement = tn_strdup(binding->id);
    out->callable = tn_case_subject(out->test);
    if (!out->callable)
        out->callable = tn_facts_find(search->facts, binding->clause.scope);
    return out->callable ? TN_OK : tn_search_vet(search, &binding->clause, err);
}

/* Two `raise` statements of one class give the same clause, so each is matched only once. */
static void find_origin(struct tn_binding *binding, const struct tn_constraints *mined)
{
    TN_EACH (struct tn_constraint, constraint, mined) {
        if (!tn_equal(constraint->clause, binding->text) || binding->line)
            continue;
        binding->mined = true;
        binding->line = constraint->line;
        constraint->line = 0;
    }
}

tn_rc tn_search_require(struct tn_search *search, const struct tn_requirement *requirements,
                        size_t count, struct tn_err *err)
{
    if (is_unchanged(search, requirements, count))
        return TN_OK;
    struct tn_agenda next = {0};
    TN_VEC(struct tn_example) examples = {0};
    struct tn_constraints mined = {0};
    tn_rc rc = TN_OK;
    tn_constraints_mine(search->facts, &mined);
    for (size_t i = 0; i < count && rc == TN_OK; i++) {
        struct tn_binding binding = {tn_strdup(requirements[i].id),
                                     tn_strdup(requirements[i].clause)};
        rc = tn_clause_parse(binding.text, &binding.clause, err);
        rc = rc == TN_OK ? tn_clause_check(&binding.clause, search->facts, err) : rc;
        find_origin(&binding, &mined);
        if (rc == TN_OK && binding.clause.kind == TN_CLAUSE_EXAMPLE) {
            TN_PUSH(&examples, (struct tn_example){0});
            rc = read_example(search, &binding, &examples.items[examples.len - 1], err);
        }
        if (rc != TN_OK)
            tn_err_wrap(err, "%s", binding.id);
        TN_PUSH(&next.requirements, binding);
    }
    struct tn_strvec deleted = {0};
    TN_EACH (struct tn_constraint, constraint, &mined)
        if (constraint->clause && constraint->line)
            tn_strvec_push(&deleted, constraint->clause);
    tn_constraints_release(&mined);
    if (rc == TN_OK) {
        withdraw(search);
        tn_bindings_release(search->agenda);
        search->agenda->requirements = next.requirements;
        search->agenda->has_requirements = true;
        mark_skipped(search);
        rc = tn_domains_apply(search, &deleted, err);
    } else {
        tn_bindings_release(&next);
    }
    TN_EACH (struct tn_example, example, &examples) {
        if (rc == TN_OK) {
            TN_PUSH(&search->scope->examples, *example);
        } else {
            tn_case_free(example->test);
            free(example->requirement);
        }
    }
    TN_VEC_RELEASE(&examples);
    tn_strvec_release(&deleted);
    return rc;
}
