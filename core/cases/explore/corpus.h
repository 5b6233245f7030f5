/* The best cases so far, and the loop that looks for better ones. */
#ifndef TN_CASES_EXPLORE_CORPUS_H
#define TN_CASES_EXPLORE_CORPUS_H

#include "cases/run/entry.h"

struct tn_progress {
    struct tn_entry *best;
    struct tn_entry *recent;  /* another that reaches it: the search wanders from these */
    struct tn_entry *nearest; /* of a comparison */
    double distance;
    double effort;
    bool tested;  /* some test of the suite gets there */
    bool is_dead; /* it is proved that no valid call gets there */
    int solver_turns;
    size_t solved_from; /* the goal whose case the first of those turns traced */
    bool leads_on;      /* another goal follows it */
};

struct tn_corpus {
    struct tn_progress *progress;  /* for each goal */
    double *effort;                /* for each callable, by its index: spent on new calls of it */
    struct tn_set *reached;        /* likewise: the callables that it may run; empty until needed */
    struct tn_cases queue;         /* to run before anything new */
    struct tn_set failures;        /* hashes of the errors seen */
    struct tn_set tried;           /* hashes of the cases run */
    struct tn_set bulky;           /* 1 + the index of each class that was slow with large sizes */
    struct tn_constraints learned; /* from error messages */
    int64_t last_gain;             /* the count of calls at that time */
    struct tn_solver *solver;      /* guards.h */
    cJSON *remembered;             /* memory.h; NULL until it is read */
    bool is_solver_cheap;          /* little time has gone into it since it last gained something */
    bool handles_paths;            /* the target imports what works on files */
};

struct tn_corpus *tn_corpus_new(const struct tn_facts *facts);
void tn_corpus_free(struct tn_corpus *corpus, const struct tn_facts *facts);

/* A comparison can hand a case the value of a variable that the sandbox was given. */
bool tn_cases_may_hold_secrets(const struct tn_search *search);
/* Learns from a job, and keeps its case if that is the best for some goal. */
void tn_corpus_absorb(struct tn_search *search, struct tn_job *job);
enum tn_tier tn_corpus_tier(const struct tn_search *search, size_t goal);
/* Queues the best cases, and forgets everything that they reached. */
void tn_corpus_restart(struct tn_search *search);

/* explore.c */
tn_rc tn_explore(struct tn_search *search, struct tn_budget budget, int aim_line,
                 struct tn_err *err);
/* A case that gets as far as the goal's condition, or to the goal itself but fails later. */
const struct tn_entry *tn_corpus_parent_for(struct tn_search *search, size_t index);
/* Too large, or it names a path outside its folder. */
bool tn_case_is_unfit_to_run(const struct tn_search *search, const struct tn_case *test);

/* usual.c: counts what the sorts of an entry's arguments reach, and then tells the slots, and the
 * weights of the best cases, which sorts are usual. */
void tn_usual_note(struct tn_search *search, const struct tn_entry *entry);
void tn_usual_judge(struct tn_search *search);

/* downsize.c, which does nothing in a round where the clock may play no part */
/* As tn_entry_new. A slow job that gave a class large sizes makes that class bulky. */
struct tn_entry *tn_entry_new_weighed(struct tn_search *search, struct tn_job *job);
/* Nearly always makes the sizes tiny in a case that constructs a bulky class. */
void tn_case_downsize(struct tn_search *search, struct tn_case *test);

#endif
