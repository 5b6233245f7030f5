/* Test code as pieces (imports, helpers, classes and tests), so that each test can be kept or
 * refused alone, together with just what it needs. worker/tenon_worker/replies.py finds them. */
#ifndef TN_FLOW_AGENT_DRAFT_H
#define TN_FLOW_AGENT_DRAFT_H

#include "suite/subject.h"

enum tn_piece_kind {
    TN_PIECE_IMPORT,
    TN_PIECE_GUESS, /* an import that the code lacks */
    TN_PIECE_DEFINITION,
    TN_PIECE_STATEMENT,
    TN_PIECE_CLASS, /* of tests, without them */
    TN_PIECE_TEST,
    TN_PIECE_BROKEN, /* did not compile */
};

struct tn_piece {
    enum tn_piece_kind kind;
    char *id; /* its name; "Class::test" for a method */
    char *text;
    char *error; /* why it cannot be used, or NULL */
    cJSON *facts;
    int generation; /* 0 for the block under repair, then a number for each reply */
    int first_line; /* in the last text that was printed; 0 if it is not there */
    int last_line;
};

/* {0} is an empty one. */
struct tn_draft {
    TN_VEC(struct tn_piece) pieces;
    struct tn_strvec known;    /* names that the header and the built-ins bind */
    struct tn_strvec reaching; /* those of them that lead to the code under test */
};

/* Fills an empty draft. A copy of a function of the target is left out, so that the tests get the
 * real one. TN_EINPUT if an import in the code hangs or takes the interpreter down. */
tn_rc tn_draft_read(struct tn_subject *subject, const char *header, const char *code,
                    int generation, struct tn_draft *out, struct tn_err *err);
void tn_draft_release(struct tn_draft *draft);

/* Fills an empty draft with base and, in place of what they redefine, the pieces of `changes`.
 * Tests that have an error are left out. */
void tn_draft_merge(struct tn_draft *out, const struct tn_draft *base,
                    const struct tn_draft *changes);
struct tn_piece *tn_draft_test(const struct tn_draft *draft, const char *id); /* or NULL */
void tn_draft_remove(struct tn_draft *draft, struct tn_piece *piece);
void tn_piece_rename(struct tn_piece *test, const char *name);

/* Sets needed[i] for the test and each piece that it needs. Gives why it cannot stand (a name
 * that nothing binds, a failing import, no use of the target), or NULL. The caller frees. */
char *tn_draft_trace(const struct tn_draft *draft, const struct tn_piece *test, const char *module,
                     bool *needed);

/* The tests with what they need; "" if there are none. Notes where each piece went.
 * The caller frees. */
char *tn_draft_print(struct tn_draft *draft);
/* A test's statements without its assertions, after its imports; or NULL. The caller frees. */
char *tn_draft_seed(const struct tn_draft *draft, const struct tn_piece *test);

#endif
