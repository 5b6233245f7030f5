/* What the parts of the search have in common. A round goes: explore/ sends cases that generate/
 * builds and changes, and keeps the best for each goal; write/ picks the fewest that reach
 * everything, has shrink/ cut them down, gives them assertions and prints them. */
#ifndef TN_CASES_RUN_STATE_H
#define TN_CASES_RUN_STATE_H

#include "base/rng.h"
#include "cases/model/slots.h"
#include "cases/run/case_pool.h"
#include "cases/search.h"
#include "target/source.h"
#include "target/words.h"

struct tn_entry;

/* Sees each case that exploring has run, and may keep a reference to it. */
struct tn_case_observer {
    void *self;
    void (*see)(void *self, struct tn_entry *entry);
    /* Optional: writes tests of its own once a round has explored, in front of the others. */
    tn_rc (*add_tests)(void *self, const struct tn_search_round *round, struct tn_err *err);
};

struct tn_search {
    struct tn_search_spec spec;
    const struct tn_facts *facts;
    const struct tn_source *source;
    struct tn_value_recipes recipes;
    struct tn_rng rng;
    struct tn_worker *base; /* has the probes; the pool's forks are made from it */
    struct tn_case_pool case_pool;
    struct tn_search_stats stats;
    bool timed; /* this round's choices may depend on the clock */
    struct tn_case_observer observer;

    /* Each part owns its state, and shows it in the header of its name. */
    struct tn_agenda *agenda; /* run/: what is asked for */
    struct tn_runs *runs;     /* run/entry.h: what running cases has shown */
    struct tn_scope *scope;   /* generate/: the names that cases may use */
    struct tn_stock *stock;   /* generate/: what new cases are made from */
    struct tn_corpus *corpus; /* explore/: the best cases so far */
    struct tn_writer *writer; /* write/: the tests */
};

struct tn_budget {
    double deadline;   /* by tn_host_now; ignored when there is a limit on calls */
    int64_t last_call; /* or 0 */
    double patience;   /* as a round has it */
};

static inline bool tn_budget_spent(const struct tn_search *search, struct tn_budget budget)
{
    return budget.last_call ? search->stats.calls >= budget.last_call
                            : tn_host_now(search->spec.host) >= budget.deadline;
}

#define TN_CHANCE(search, probability) tn_rng_chance(&(search)->rng, (probability))
#define TN_BELOW(search, bound) tn_rng_below(&(search)->rng, (bound))
#define TN_PICK(search, vec) ((vec)->items[TN_BELOW(search, (vec)->len)])
#define TN_ONE_OF(search, array) ((array)[TN_BELOW(search, TN_COUNT(array))])

#endif
