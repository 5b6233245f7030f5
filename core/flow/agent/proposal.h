/* Test code as fragments (imports, helpers, classes and tests), so that each test can be kept or
 * refused alone, together with just what it needs. worker/tenon_worker/replies.py finds them. */
#ifndef TN_FLOW_AGENT_PROPOSAL_H
#define TN_FLOW_AGENT_PROPOSAL_H

#include "suite/run/subject.h"

enum tn_fragment_kind {
    TN_FRAGMENT_IMPORT,
    TN_FRAGMENT_GUESS, /* an import that the code lacks */
    TN_FRAGMENT_DEFINITION,
    TN_FRAGMENT_STATEMENT,
    TN_FRAGMENT_CLASS, /* of tests, without them */
    TN_FRAGMENT_TEST,
    TN_FRAGMENT_BROKEN, /* did not compile */
};

struct tn_fragment {
    enum tn_fragment_kind kind;
    char *id; /* its name; "Class::test" for a method */
    char *text;
    char *error; /* why it cannot be used, or NULL */
    cJSON *facts;
    int generation; /* 0 for the block under repair, then a number for each reply */
    int first_line; /* in the last text that was printed; 0 if it is not there */
    int last_line;
};

/* {0} is an empty one. */
struct tn_proposal {
    TN_VEC(struct tn_fragment) fragments;
    struct tn_strvec known;    /* names that the header and the built-ins bind */
    struct tn_strvec reaching; /* those of them that lead to the code under test */
};

/* Fills an empty proposal. A copy of a function of the target is left out, so that the tests get
 * the real one. TN_EINPUT if an import in the code hangs or takes the interpreter down. */
tn_rc tn_proposal_read(struct tn_subject *subject, const char *header, const char *code,
                       int generation, struct tn_proposal *out, struct tn_err *err);
void tn_proposal_release(struct tn_proposal *proposal);

/* Fills an empty proposal with base and, in place of what they redefine, the fragments of
 * `changes`. Tests that have an error are left out. */
void tn_proposal_merge(struct tn_proposal *out, const struct tn_proposal *base,
                       const struct tn_proposal *changes);
struct tn_fragment *tn_proposal_test(const struct tn_proposal *proposal,
                                     const char *id); /* or NULL */
void tn_proposal_remove(struct tn_proposal *proposal, struct tn_fragment *fragment);

/* Sets needed[i] for the test and each fragment that it needs. Gives why it cannot stand (a name
 * that nothing binds, a failing import, no use of the target), or NULL. The caller frees. */
char *tn_proposal_trace(const struct tn_proposal *proposal, const struct tn_fragment *test,
                        const char *module, bool *needed);

/* The tests with what they need; "" if there are none. Notes where each fragment went. Imports are
 * pushed to for_header instead, unless that is NULL. The caller frees. */
char *tn_proposal_print(struct tn_proposal *proposal, struct tn_strvec *for_header);
/* A test's statements without its assertions, after its imports; or NULL. The caller frees. */
char *tn_proposal_seed(const struct tn_proposal *proposal, const struct tn_fragment *test);

#endif
