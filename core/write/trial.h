/* From the corpus to tests. A trial is a case on its way to becoming one. */
#ifndef TN_WRITE_TRIAL_H
#define TN_WRITE_TRIAL_H

#include "cases/generate/build.h"
#include "target/style.h"
#include "write/check.h"

enum { TN_ITEMS_TAKEN = 8 }; /* of an iterator */
enum { TN_MAX_CRASHES = 3 }; /* that a suite reports */
enum { TN_LINE_WIDTH = TN_USUAL_LINE_WIDTH };

struct tn_trial {
    struct tn_case *test;
    struct tn_entry *origin; /* in the corpus, or NULL */
    struct tn_entry *run;    /* of the case as it is written; NULL until it is confirmed */
    const struct tn_callable *subject;
    TN_VEC(int) goals;           /* what it is for, and must keep reaching */
    TN_VEC(int) hits;            /* all that it reached when it was observed */
    TN_VEC(const cJSON *) kills; /* the requests of the mutants that it must tell apart; borrowed */
    struct tn_strvec vital;      /* expressions that it must assert on */
    struct tn_checks checks;
    struct tn_strvec requirements;
    char *raises;  /* the class, as the test names it; or NULL */
    char *error;   /* the class that it does raise, by its own name; or NULL */
    int raised_at; /* the line of the target that raised it, or 0 */
    char *match;
    char *message; /* its first line */
    char *warns;
    char *warning;                  /* a part of the message */
    char *topic;                    /* for the test's name, when it does not come from its goals */
    struct tn_suspicion *suspicion; /* of its broken check, or NULL */
    const char *specified_by;
    const char *stated_by; /* of an example that held: who said what it gives; else NULL */
    const struct tn_excerpts *docstring;    /* the examples of which it is one, or NULL */
    const struct tn_callable *withheld_for; /* whose suspected bug keeps its values unrecorded */
    uint64_t changes_state;                 /* a bit for each row of the search's shared state */
    int richness;                           /* that it must keep (write/enrich.h), or 0 */
    int lines_added;                        /* over the trials that were written before it */
    int branches_added;
    bool is_example;
    bool is_property;     /* it checks one law, and records nothing */
    bool doubts_its_path; /* even as a question, it puts results that come its way in doubt */
    bool changes_nothing; /* and its checks say so */
    bool crashes;
    bool uses_files;
    bool litters; /* it leaves files in the temporary folder */
    bool dropped;
};

struct tn_trials {
    struct tn_trial **items;
    size_t len;
    size_t cap;
};

/* A set-up that several tests share. The writer owns it. */
struct tn_fixture {
    char *name;
    char *statements;
    char *definition;
};

/* A test function, with one trial for each row of parameters. */
struct tn_written {
    struct tn_test test;
    struct tn_trials rows;
    struct tn_strvec ids; /* of the rows */
    int place;            /* among its callable's tests; less comes first */
    const struct tn_fixture
        *fixture; /* that stands for the first statements of each row; or NULL */
    bool in_turn; /* they follow each other in one body, and have no ids */
};

/* trial.c */
struct tn_trial *tn_trial_add_take(struct tn_trials *trials, struct tn_case *test,
                                   const struct tn_callable *subject);
void tn_trial_free(struct tn_trial *trial);
void tn_trials_release(struct tn_trials *trials);
/* The target's `raise` statement that ends it, or NULL. */
const struct tn_goal *tn_trial_raise(const struct tn_source *source, const struct tn_trial *trial);
/* Whether it is the one that shows what its subject is for. */
bool tn_trial_is_typical(const struct tn_source *source, const struct tn_trial *trial);
/* Has a job's record tell the values of the case's last variables. */
void tn_ask_for_values(cJSON *request, const struct tn_case *test);
/* Adds a job that is asked so, and tells of an iterator what it yields. */
void tn_observe_later(struct tn_case_batch *batch, const struct tn_case *test, size_t tag);

/* polish.c: names the variables, consumes a lazy result, and gives a variable to each argument that
 * the last call might change. */
void tn_case_polish(struct tn_search *search, struct tn_case *test);
/* The same, but an object with a random state keeps it. */
void tn_case_polish_as_drawn(struct tn_search *search, struct tn_case *test);
/* Takes those variables away again where no check needs them. */
void tn_trial_tidy(struct tn_trial *trial);
void tn_case_name_variables(struct tn_search *search, struct tn_case *test); /* variables.c */
/* annotate.c: gives a variable a type where a type checker would take it for another. */
void tn_case_annotate(struct tn_search *search, struct tn_case *test);

/* choose.c: the fewest cases, the most public first, that reach the wanted goals. */
void tn_choose_examples(struct tn_search *search, struct tn_trials *out);
void tn_choose_cases(struct tn_search *search, struct tn_trials *out);
/* separate.c: where an earlier call is there only for its own goals, gives it a trial of its own.
 */
tn_rc tn_separate_calls(struct tn_search *search, struct tn_trials *trials, struct tn_err *err);
/* share.c: gives the trials of a class one set-up, wherever that serves as well as their own. */
tn_rc tn_share_objects(struct tn_search *search, struct tn_trials *trials, struct tn_err *err);
/* fixtures.c: turns the set-ups that enough of the tests from `first` on share into fixtures. */
void tn_find_fixtures(struct tn_search *search, size_t first);
void tn_fixture_free(struct tn_fixture *fixture);
/* typical.c: gives each callable a case that shows what it is for. */
tn_rc tn_improve_typical(struct tn_search *search, struct tn_trials *trials, struct tn_err *err);
/* effect.c: where the last call shows nothing, adds one that reads what it has done. */
tn_rc tn_show_effects(struct tn_search *search, struct tn_trials *trials, struct tn_err *err);
/* exact.c: finished trials for the wanted functions that are known operations. */
tn_rc tn_choose_exact(struct tn_search *search, struct tn_trials *out, struct tn_err *err);
/* predicates.c: whether a run does all that a trial with an origin is for. */
bool tn_run_serves(const struct tn_search *search, const struct tn_trial *trial,
                   const struct tn_entry *run);
/* Shrinks, and with `finally` goes on to make the values telling. */
tn_rc tn_shrink_trials(struct tn_search *search, struct tn_trials *trials, bool finally,
                       struct tn_budget budget, struct tn_err *err);
/* A case that crashed keeps the statement that did it, and what that needs. */
tn_rc tn_shrink_crashes(struct tn_search *search, struct tn_budget budget, struct tn_err *err);
tn_rc tn_shrink_examples(struct tn_search *search, const struct tn_trials *trials,
                         struct tn_budget budget, struct tn_err *err);
/* Adds a new trial for each of those with a broken check: the smallest that breaks it too. */
tn_rc tn_shrink_broken(struct tn_search *search, const struct tn_trials *trials,
                       struct tn_trials *smaller, struct tn_err *err);
/* confirm.c: gives the trials their checks, and drops those that cannot be tests. */
tn_rc tn_confirm(struct tn_search *search, struct tn_trials *trials, struct tn_err *err);
void tn_trial_drop(struct tn_trial *trial); /* and keeps its case from being chosen again */
/* ending.c: reads what the first run raised, warned of and touched; false if it is no test. */
bool tn_trial_read_ending(struct tn_search *search, struct tn_trial *trial,
                          const struct tn_entry *run);
/* example.c */
void tn_ask_about_example(cJSON *request, const struct tn_trial *trial);
bool tn_read_docstring_example(struct tn_search *search, struct tn_trial *trial,
                               const struct tn_entry *run);
/* Keeps the shrinker from statements that show nothing: what a later one shows may rest on them. */
void tn_example_keep_actions(struct tn_trial *trial);
void tn_trial_spare_print(struct tn_trial *trial); /* checks `str(x)` in place of `print(x)` */
bool tn_example_ends_alike(const cJSON *first, const cJSON *other); /* records of two runs */
void tn_suspect_required_example(struct tn_trial *trial, const struct tn_entry *run);
/* outcome.c: keeps the specified checks that held. A broken one makes the trial a suspected bug. */
void tn_trial_settle_checks(struct tn_trial *trial, const struct tn_records *runs);
/* record.c: adds the most telling checks of what is steady in the runs. */
void tn_trial_record(const struct tn_search *search, struct tn_trial *trial, bool is_typical,
                     const struct tn_records *runs);
void tn_trial_check_type_alone(struct tn_trial *trial);
/* subject.c: where an operator or an unknown receiver hides the method that is called last, makes
 * that the subject. */
void tn_trial_find_subject(const struct tn_search *search, struct tn_trial *trial);
/* prune.c */
bool tn_trial_is_hollow(const struct tn_trial *trial); /* it checks next to nothing */
void tn_prune_trials(const struct tn_search *search, struct tn_trials *trials);
/* contradiction.c */
void tn_withhold_contradictions(const struct tn_search *search, struct tn_trials *trials);
/* oracles.c: checks that do not come from the code under test. */
void tn_specify(struct tn_search *search, struct tn_trial *trial);

/* kill.c */
tn_rc tn_kill(struct tn_search *search, const struct tn_survivor *survivors, size_t count,
              struct tn_budget budget, struct tn_trials *out, size_t *killed, struct tn_err *err);
/* Shrinks the trials that tn_kill made. Each still tells all its mutants apart. */
tn_rc tn_shrink_killers(struct tn_search *search, const struct tn_trials *trials,
                        struct tn_budget budget, struct tn_err *err);

/* write.c: takes the trials that were not dropped, and leaves the list empty. */
void tn_write_tests(struct tn_search *search, struct tn_trials *trials);
/* Its second half, for trials that have been through it before. */
void tn_join_trials(struct tn_search *search, struct tn_trials *trials);
void tn_written_free(struct tn_written *written);
/* header.c: appends the imports and helpers that some code needs. */
void tn_put_preamble(struct tn_buf *out, const struct tn_search *search, const char *code);
/* lint.c */
bool tn_is_broad_class(const char *class); /* pytest's rules want a pattern with it; may be NULL */
/* Whether it is no call, so that it must be assigned to `_` to stand alone. */
bool tn_looks_useless(const struct tn_node *value);
/* Where a variable is compared with itself, gives it a second name. */
void tn_name_both_sides(const struct tn_search *search, struct tn_case *test);
/* Appends a function's body, with `_` for each name that is unpacked and not used again. */
void tn_put_with_unused_unnamed(struct tn_buf *out, const char *body);
/* wrap.c: appends a statement with its line end, in double quotes and within the width. */
void tn_put_wrapped(struct tn_buf *out, const char *statement, size_t depth);

#endif
