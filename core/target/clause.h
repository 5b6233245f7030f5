/* Requirement clauses: the backticked part of a requirement, which binds the generator.
 *
 *     module.weight: rank 2..5, dtype float32|float64      limits on an argument
 *     eps: range 0.0..1.0      n: range 1..      mode: choices "sum"|"mean"
 *     x: shape 2x3             key: length 16    bias: type Tensor|None
 *     x: shape (B, *, 3)|(..., 4)                rate: range 0<..<1
 *     example: spectral_norm(nn.Linear(2, 3))              a call that must be tested
 *     example: clip(7, 0, 5) == 5          example: clip(1, 5, 0) raises ValueError
 *     reference: statistics.median                         must give the same
 *     expect: result is module                             must hold after every call
 *     raises: ValueError                                   is raised on purpose
 *     skip: SpectralNormStateDictHook                      is not tested
 *
 * A clause may begin with "in NAME, " to hold for that callable alone. */
#ifndef TN_TARGET_CLAUSE_H
#define TN_TARGET_CLAUSE_H

#include "target/facts.h"

enum { TN_CLAUSE_MAX_BYTES = 8192 };

enum tn_clause_kind {
    TN_CLAUSE_LIMIT,
    TN_CLAUSE_EXAMPLE,
    TN_CLAUSE_EXPECT,
    TN_CLAUSE_RAISES,
    TN_CLAUSE_SKIP,
    TN_CLAUSE_REFERENCE,
};

/* An end that is not given is infinite. */
struct tn_interval {
    bool given;
    double low;
    double high;
    bool low_open; /* that end itself is left out */
    bool high_open;
};

struct tn_clause {
    enum tn_clause_kind kind;
    char *scope; /* a callable's name, or NULL for every one that the clause fits */
    char *text;  /* a limit's subject, or what follows the colon in the other kinds */
    char *value; /* what an example must give, which `text` then leaves out; or NULL */
    char *error; /* likewise, the class that it must raise */
    struct tn_interval rank;
    struct tn_interval range;
    struct tn_interval length;
    /* Any of them. An axis is a size, a name that stands for the same size throughout a call, "*"
     * for any size, or "..." for any number of axes, which may have a name too: "B...". */
    struct tn_strvec shapes;
    struct tn_strvec dtypes;
    struct tn_strvec choices; /* Python literals */
    struct tn_strvec types;
};

/* Whether backticked text is meant as a clause ("name: …"), and not as code quoted in prose. */
bool tn_clause_intended(const char *text);
/* TN_EINPUT with a hint for a mistake. Sets *out only on TN_OK; release it then. */
tn_rc tn_clause_parse(const char *text, struct tn_clause *out, struct tn_err *err);
/* Whether only laws try it (check/stated.h), so that the search is not bound to it. */
bool tn_clause_is_law(const struct tn_clause *clause);
/* Appends text that parses to an equal clause. */
void tn_clause_put(struct tn_buf *out, const struct tn_clause *clause);
/* Fails with TN_EINPUT and a suggestion if the clause names what the target does not have. */
tn_rc tn_clause_check(const struct tn_clause *clause, const struct tn_facts *facts,
                      struct tn_err *err);
/* Copies into `limits` each limit of `other` that it has none of, and narrows those that it has. */
void tn_clause_adopt(struct tn_clause *limits, const struct tn_clause *other);
void tn_clause_release(struct tn_clause *clause);
/* Pushes the axes of one of a clause's shapes. */
void tn_shape_axes(const char *shape, struct tn_strvec *out);
bool tn_axis_is_several(const char *axis);

/* What one source says of a parameter. Its domain is all that they say. */
struct tn_domain_part {
    struct tn_clause limits;
    char *origin; /* "annotation", "docstring", "guard", "default", "call site in FILE" or "use" */
    int line;
    bool firm; /* a value outside is invalid; otherwise it is only unusual */
};

#define TN_EXAMPLE_HOLDS "The example in its docstring holds."

/* A requirement that was mined from the source or learned from running it. */
struct tn_constraint {
    char *callable;
    char *prose;        /* one sentence, without backticks */
    char *clause;       /* with its scope; NULL when there is only prose */
    int line;           /* in the target's source */
    const char *origin; /* a domain part's, or "error message"; borrowed */
};
struct tn_constraints {
    struct tn_constraint *items;
    size_t len;
    size_t cap;
};

/* Pushes those of the public callables in scope, grouped by callable in the source's order. */
void tn_constraints_mine(const struct tn_facts *facts, struct tn_constraints *out);
void tn_constraints_release(struct tn_constraints *constraints);

#endif
