/* Binds the search to the requirements' clauses. */
#include "write/trial.h"

#include "base/quote.h"
#include "cases/explore/corpus.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/run/agenda.h"
#include "write/writer.h"

#include <math.h>

static void put_interval(struct tn_buf *out, struct tn_interval interval, const char *measure)
{
    for (int high = 0; interval.given && high < 2; high++) {
        double end = high ? interval.high : interval.low;
        if (!isfinite(end))
            continue;
        tn_buf_printf(out, " and %s %s ",
                      tn_equal(measure, "value") ? (high ? "high(v)" : "low(v)") : measure,
                      high ? "<=" : ">=");
        tn_put_double(out, end);
    }
}

static void put_any_of(struct tn_buf *out, const struct tn_strvec *items, const char *test,
                       bool quoted)
{
    for (size_t i = 0; i < items->len; i++) {
        const char *leaf = strrchr(items->items[i], '.');
        tn_buf_printf(out, i ? " or %s" : " and (%s", test);
        if (quoted)
            tn_quote_python(out, leaf ? leaf + 1 : items->items[i]);
        else
            tn_buf_puts(out, items->items[i]);
        tn_buf_puts(out, i + 1 < items->len ? ")" : "))");
    }
}

/* Appends " and …" for each limit, in terms of the measures in search/limits.py. */
static void put_limits(struct tn_buf *out, const struct tn_clause *clause)
{
    const char *path = clause->text + strcspn(clause->text, ".");
    tn_buf_puts(out, " and (lambda v: True");
    put_interval(out, clause->rank, "len(shape(v))");
    put_interval(out, clause->range, "value");
    put_interval(out, clause->length, "len(v)");
    if (clause->shape.len)
        tn_buf_printf(out, " and len(shape(v)) == %zu", clause->shape.len);
    for (size_t i = 0; i < clause->shape.len; i++)
        if (clause->shape.items[i] >= 0)
            tn_buf_printf(out, " and shape(v)[%zu] == %d", i, (int)clause->shape.items[i]);
    put_any_of(out, &clause->dtypes, "has_dtype(v, ", true);
    put_any_of(out, &clause->types, "has_type(v, ", true);
    put_any_of(out, &clause->choices, "same(v, ", false);
    tn_buf_printf(out, ")(value%s)", path);
}

static void bind_parameter(struct tn_search *search, const struct tn_callable *callable,
                           const struct tn_parameter *parameter)
{
    struct tn_buf guard = {0};
    const struct tn_clause *required = NULL;
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
        const struct tn_clause *clause = &binding->clause;
        if (binding->mined || clause->kind != TN_CLAUSE_LIMIT ||
            (clause->scope && !tn_equal(clause->scope, callable->name)) ||
            tn_find_word(clause->text, parameter->name) != clause->text)
            continue;
        required = clause;
        put_limits(&guard, clause);
    }
    if (!required)
        return;
    struct tn_slot *slot = tn_slot_of(search, callable, parameter);
    struct tn_buf quoted = {0};
    char *test = tn_format("True%s", guard.data);
    tn_quote_python(&quoted, test);
    slot->required = required;
    slot->guard = tn_buf_detach(&quoted);
    free(test);
    tn_buf_release(&guard);
}

static void apply(struct tn_search *search)
{
    for (size_t i = 0; i < search->stock->slots.len; i++) {
        struct tn_slot *slot = search->stock->slots.entries[i].value;
        slot->required = NULL;
        tn_set_string(&slot->guard, NULL);
    }
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        bool skipped = false;
        TN_EACH (struct tn_binding, binding, &search->agenda->requirements) {
            const char *rest = tn_after_prefix((*each)->name, binding->clause.text);
            skipped |= binding->clause.kind == TN_CLAUSE_SKIP && rest && (!*rest || *rest == '.');
        }
        search->agenda->skipped[(*each)->index] = skipped;
        TN_EACH (struct tn_parameter, parameter, &(*each)->parameters)
            bind_parameter(search, *each, parameter);
    }
}

static bool is_unchanged(const struct tn_search *search, const struct tn_requirement *requirements,
                         size_t count)
{
    for (size_t i = 0; i < count && count == search->agenda->requirements.len; i++)
        if (!tn_equal(search->agenda->requirements.items[i].id, requirements[i].id) ||
            !tn_equal(search->agenda->requirements.items[i].text, requirements[i].clause))
            return false;
    return count == search->agenda->requirements.len;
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
        example->written = !tn_case_last(example->test)->output;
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
    if (out->callable)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "the example calls nothing that the target defines");
    return tn_err_hint(err, "call a function or a class by the name that it has in the module");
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
    tn_constraints_release(&mined);
    if (rc == TN_OK) {
        withdraw(search);
        tn_bindings_release(search->agenda);
        search->agenda->requirements = next.requirements;
        apply(search);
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
    return rc;
}
