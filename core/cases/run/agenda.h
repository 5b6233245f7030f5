/* What the search is asked for: requirements, this round's callables, and the open goals. */
#ifndef TN_CASES_RUN_AGENDA_H
#define TN_CASES_RUN_AGENDA_H

#include "cases/run/state.h"

struct tn_binding {
    char *id;
    char *text;
    struct tn_clause clause;
    bool mined;
    int line; /* in the source, of a mined one */
};

struct tn_agenda {
    TN_VEC(struct tn_binding) requirements;
    bool has_requirements;    /* they have been given, though there may be none */
    bool *wanted;             /* for each callable, by its index: in this round */
    bool *skipped;            /* by a requirement, or for what it can reach */
    bool *covered;            /* for each goal: by a test */
    bool *covered_elsewhere;  /* by one that this search did not write */
    struct tn_strvec avoided; /* a callable's name, a space, and a rejected test of it */
};

struct tn_agenda *tn_agenda_new(const struct tn_facts *facts);
void tn_agenda_free(struct tn_agenda *agenda);
void tn_bindings_release(struct tn_agenda *agenda);
bool tn_binding_holds_for(const struct tn_binding *binding, const struct tn_callable *callable);

/* Makes these callables the wanted ones, or with NULL all that are in scope. */
void tn_agenda_choose(struct tn_search *search, const struct tn_strvec *names);
/* Whether this round should write a test for the goal. */
bool tn_goal_wanted(const struct tn_search *search, size_t goal);
/* Forgets what the search's own tests covered, and what others' did. */
void tn_agenda_uncover(struct tn_search *search);
/* The goal for a branch as coverage.py has it, or with to = 0 for a line; or SIZE_MAX. */
size_t tn_goal_at(const struct tn_source *source, int from, int to);

/* avoid.c: whether a rejected test gives its subject every value that the case does. */
bool tn_case_is_avoided(const struct tn_search *search, const struct tn_case *test);

#endif
