#include "cases/run/agenda.h"

struct tn_agenda *tn_agenda_new(const struct tn_facts *facts)
{
    struct tn_agenda *agenda = TN_NEW(struct tn_agenda);
    size_t callables = facts->callables.len + facts->foreign.len;
    agenda->wanted = tn_alloc(callables, sizeof(bool));
    agenda->skipped = tn_alloc(callables, sizeof(bool));
    agenda->covered = tn_alloc(facts->source->goals.len, sizeof(bool));
    agenda->covered_elsewhere = tn_alloc(facts->source->goals.len, sizeof(bool));
    return agenda;
}

void tn_agenda_free(struct tn_agenda *agenda)
{
    tn_bindings_release(agenda);
    tn_strvec_release(&agenda->avoided);
    free(agenda->wanted);
    free(agenda->skipped);
    free(agenda->covered);
    free(agenda->covered_elsewhere);
    free(agenda);
}

void tn_bindings_release(struct tn_agenda *agenda)
{
    TN_EACH (struct tn_binding, binding, &agenda->requirements) {
        free(binding->id);
        free(binding->text);
        tn_clause_release(&binding->clause);
    }
    TN_VEC_RELEASE(&agenda->requirements);
}

bool tn_binding_holds_for(const struct tn_binding *binding, const struct tn_callable *callable)
{
    return callable && (binding->clause.scope ? tn_equal(binding->clause.scope, callable->name)
                                              : !callable->is_private);
}

static void want(struct tn_search *search, const struct tn_callable *callable)
{
    struct tn_agenda *agenda = search->agenda;
    if (agenda->wanted[callable->index] || agenda->skipped[callable->index] || !callable->in_scope)
        return;
    agenda->wanted[callable->index] = true;
    TN_EACH (char *, name, &callable->callees) {
        const struct tn_callable *callee = tn_facts_find(search->facts, *name);
        if (callee && callee->is_private)
            want(search, callee);
    }
}

/* Private callables come with the public ones that use them, or once most are asked for. */
void tn_agenda_choose(struct tn_search *search, const struct tn_strvec *names)
{
    size_t public = 0;
    TN_EACH (struct tn_callable *, each, &search->facts->callables) {
        search->agenda->wanted[(*each)->index] = false;
        public += !(*each)->is_private && (*each)->in_scope;
    }
    TN_EACH (struct tn_callable *, each, &search->facts->callables)
        if (!names || tn_strvec_has(names, (*each)->name) ||
            ((*each)->is_private && 4 * names->len >= 3 * public))
            want(search, *each);
}

bool tn_goal_wanted(const struct tn_search *search, size_t goal)
{
    const struct tn_callable *callable = search->source->goals.items[goal].callable;
    return callable && !search->agenda->covered[goal] && search->agenda->wanted[callable->index];
}

size_t tn_goal_at(const struct tn_source *source, int from, int to)
{
    for (size_t i = 0; i < source->goals.len; i++) {
        const struct tn_goal *goal = &source->goals.items[i];
        if (goal->line != from || (to ? !tn_goal_is_branch(goal) : goal->kind > TN_GOAL_EXCEPT))
            continue;
        if (!to || goal->to == to || goal->to == 0)
            return i;
    }
    return SIZE_MAX;
}

void tn_search_cover_arc(struct tn_search *search, int from, int to)
{
    size_t goal = tn_goal_at(search->source, from, to);
    if (goal == SIZE_MAX || search->agenda->covered[goal])
        return;
    /* The parts of a condition that others' tests evaluate get no tests of their own. */
    for (size_t i = goal;
         i < search->source->goals.len && search->source->goals.items[i].line == from; i++)
        if (i == goal || !tn_goal_is_counted(&search->source->goals.items[i]))
            search->agenda->covered[i] = search->agenda->covered_elsewhere[i] = true;
}

void tn_search_cover_line(struct tn_search *search, int line)
{
    tn_search_cover_arc(search, line, 0);
}

void tn_agenda_uncover(struct tn_search *search)
{
    for (size_t i = 0; i < search->source->goals.len; i++)
        search->agenda->covered[i] = search->agenda->covered_elsewhere[i] = false;
}
