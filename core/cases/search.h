/* The built-in generator: a coverage-guided search for calls, and the tests written from them.
 * One search lives for a whole run, and keeps what it has learned from one epoch to the next:
 *
 *     tn_search_new(&spec, &search, err);
 *     tn_search_require(search, requirements, count, err);
 *     tn_search_explore(search, &round, err);           finds, minimises, confirms and writes
 *     while (tn_search_take_test(search, &found)) …
 *     tn_search_put_header(search, tests, &header);
 *
 * It hands each test over once, and from then on the suite's text is the only copy. Nothing is
 * stored: after a resume, make a new search and tell it what is covered. */
#ifndef TN_CASES_SEARCH_H
#define TN_CASES_SEARCH_H

#include "cases/suspicion.h"
#include "target/clause.h"

struct tn_config;
struct tn_search;
struct tn_trial;

/* Pointers are borrowed, and must outlive the search. */
struct tn_search_spec {
    const struct tn_target *target;
    struct tn_worker *worker; /* has imported the target; only its forks run cases */
    const struct tn_facts *facts;
    const char *source;   /* the target's text */
    struct tn_host *host; /* gets `progress` events with the task "search" */
    uint64_t seed;
    bool no_private;
    bool is_heavy;                  /* a new interpreter takes seconds to import the target */
    bool uses_hashes;               /* its source makes sets, or calls hash() */
    struct tn_strvec recipe_files;  /* the project's own, read after the built-in ones */
    const struct tn_config *config; /* for the referee */
};

/* TN_EINPUT, with file and line, for a bad recipe. Sets *out only on TN_OK. */
tn_rc tn_search_new(const struct tn_search_spec *spec, struct tn_search **out, struct tn_err *err);
void tn_search_free(struct tn_search *search);

struct tn_requirement {
    const char *id;     /* "R4" */
    const char *clause; /* as tn_clause_parse reads it */
};
/* Replaces the requirements. If they differ from the last ones, the tests written so far are
 * withdrawn, and the next round writes them anew. A clause just as it was mined guides the search;
 * any other binds it. TN_EINPUT, naming the id, for a bad clause; nothing changes then. */
tn_rc tn_search_require(struct tn_search *search, const struct tn_requirement *requirements,
                        size_t count, struct tn_err *err);

/* TN_EINPUT, with a suggestion, if the clause is no Python or names what does not exist. A module
 * that it uses becomes one of the names of the search's tests. */
tn_rc tn_search_vet(struct tn_search *search, const struct tn_clause *clause, struct tn_err *err);
/* Makes each value, a `def` or a `class`, the meaning of its key in clauses and tests, unless that
 * has one already. */
tn_rc tn_search_define(struct tn_search *search, const struct tn_map *definitions,
                       struct tn_err *err);
/* From now on no case that calls `callable` with the values in that test's text becomes a test. */
void tn_search_avoid(struct tn_search *search, const char *callable, const char *test);

/* What other tests cover already, so that no test is added for it. Arcs are coverage.py's. */
void tn_search_cover_line(struct tn_search *search, int line);
void tn_search_cover_arc(struct tn_search *search, int from, int to);
/* Adds Python statements that call the target, by its own names or through imports, as a starting
 * point for the next round. TN_EINPUT if they do not parse or call nothing of the target's. */
tn_rc tn_search_seed(struct tn_search *search, const char *source, struct tn_err *err);

struct tn_search_round {
    const struct tn_strvec *callables; /* by name; NULL for all that are in scope */
    double seconds;                    /* for everything but confirming the tests */
    int64_t max_calls; /* if not 0, replaces seconds: the same tests on any machine */
    int aim_line;      /* a line to reach before all else, or 0 */
    double patience; /* it ends after this many seconds in which nothing was gained; 0 for never */
};
/* Ends early once nothing is left to cover, or nothing new has come for long. */
tn_rc tn_search_explore(struct tn_search *search, const struct tn_search_round *round,
                        struct tn_err *err);

struct tn_search_stats {
    int64_t calls; /* in all rounds */
    double seconds;
    size_t crashes;
    size_t timeouts;
    size_t branches_reached; /* by the search's own count; report coverage.py's */
    size_t branches_total;
    bool exhausted; /* another round would hardly add anything */
};
struct tn_search_stats tn_search_stats(const struct tn_search *search);

/* A mutant that the suite lets live. `request` is a worker request that puts it in place. */
struct tn_survivor {
    int line;
    const cJSON *request;
};
/* Looks for calls that tell each from the real code, and adds tests for them. Takes its budget
 * from `round`. *killed is the number told apart. */
tn_rc tn_search_kill(struct tn_search *search, const struct tn_survivor *survivors, size_t count,
                     const struct tn_search_round *round, size_t *killed, struct tn_err *err);

/* One test function, which may be parametrised. */
struct tn_test {
    char *name;
    char *text; /* decorators and all; ends with a newline; NULL once it is handed over */
    const struct tn_callable *callable;
    uint32_t fingerprint;          /* of that text */
    struct tn_strvec requirements; /* ids */
    int cases;                     /* rows of parameters, or 1 */
    int lines_added;               /* over the tests that were chosen before it */
    int branches_added;
    const char *specified_by; /* "docstring", "raise", "requirement", "property", "oracle",
                               * "model"; NULL when it records today's behaviour */
    const struct tn_suspicion *suspicion; /* of a test that is expected to fail; else NULL */
    bool is_private;
    bool raises;
};

struct tn_found_test {
    char *text;
    struct tn_strvec specified;  /* those of its assertions that do not come from the code */
    const struct tn_test *about; /* the search's */
};
/* Hands over the next test that has been written; false if there is none. */
bool tn_search_take_test(struct tn_search *search, struct tn_found_test *out);
void tn_found_test_release(struct tn_found_test *found);

/* What pytest runs as one test, of those that have been handed over. */
struct tn_test_row {
    const struct tn_test *test;
    struct tn_trial *trial;
    char *name;        /* "test_f", or "test_f[empty]" */
    bool is_optional;  /* no law, requirement or callable rests on it; only coverage or a mutant */
    int weight;        /* how much there is to read */
    TN_VEC(int) lines; /* that it was made for */
    bool may_change;   /* set by the caller, alike for all rows of a test */
    bool is_needless;  /* likewise, for an optional one that may change */
    bool has_spare_assertions; /* likewise: all that kill a mutant are known */
    struct tn_strvec killing;  /* likewise: those, as the suite has them */
    char *new_name;            /* after tn_search_rewrite; NULL if it has gone or was left alone */
};
struct tn_test_rows {
    struct tn_test_row *items;
    size_t len;
    size_t cap;
};
void tn_search_list_rows(const struct tn_search *search, struct tn_test_rows *out);
/* Of the rows that may change, drops the needless ones and their needless assertions, and orders,
 * joins and names the others as if they had been found at once. `with_fixtures` says that the
 * header is the search's to write, so that shared set-ups can move there. tn_search_take_test hands
 * them over again. Each row's `test` and `trial` are invalid afterwards. */
void tn_search_rewrite(struct tn_search *search, struct tn_test_rows *rows, bool with_fixtures);
void tn_test_rows_release(struct tn_test_rows *rows);

/* Writes a test of what each source does today, with its arguments as they are. A source is as for
 * tn_search_seed; one that does not parse, or of which no test can be made, is passed over. */
tn_rc tn_search_record(struct tn_search *search, const struct tn_strvec *sources,
                       struct tn_err *err);

/* Appends the imports, helpers and fixtures that the text of some of its tests needs,
 * the target's import among them. */
void tn_search_put_header(const struct tn_search *search, const char *tests, struct tn_buf *out);

/* Tells tn_search_explain that a test runs the line. It changes nothing else. */
void tn_search_note_reached(struct tn_search *search, int line);
/* Why no test takes a branch (or, with to = 0, runs a line): "needs CUDA", "guard not solved:
 * x.is_sparse", … The caller frees. */
char *tn_search_explain(const struct tn_search *search, int from, int to);
/* Pushes the constraints that error messages have taught so far. */
void tn_search_learned(const struct tn_search *search, struct tn_constraints *out);
/* Inputs that were given up. text: the call; detail: "ran past 2 s", "tried to open a socket", … */
const struct tn_excerpts *tn_search_abandoned(const struct tn_search *search);

#endif
