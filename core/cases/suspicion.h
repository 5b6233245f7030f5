/* A broken check: what was promised, and what happened in its place. */
#ifndef TN_CASES_SUSPICION_H
#define TN_CASES_SUSPICION_H

/* Owns its strings, but for `law` and `verdict`, which are constants. Once a test holds it, only
 * `subject` may be NULL. */
struct tn_suspicion {
    const char *law;     /* "docstring-example", "requirement", "exact-value", "no-crash", … */
    const char *verdict; /* "defect" for a promise, "question" for a custom, or "crash" */
    char *promised_by;   /* "stats.py:7", "R4", "mathematics"; "" for a question of custom */
    char *reason;        /* one line, for an xfail: "the docstring shows 8, and it gives 6" */
    char *input;         /* the statements that lead to it, joined by "; " */
    char *got;
    char *expected;
    char *subject; /* the member at fault, or NULL for the callable of its test */
    char *imports; /* Python: the imports and helpers that `body` needs */
    char *body;    /* Python: statements that raise, or crash, while the fault is there */
};

/* Copies `promised_by`, `got` and `expected`. Free the result with tn_suspicion_free. */
struct tn_suspicion *tn_suspicion_new_take(const char *law, const char *verdict,
                                           const char *promised_by, const char *got,
                                           const char *expected, char *reason_take);
void tn_suspicion_free(struct tn_suspicion *suspicion); /* or NULL */

/* The part of a reason that goes into a finding's id, or NULL. Each example, requirement and error
 * is a promise of its own. Other laws are broken by whatever input the search happens upon, so that
 * must stay out of the id. Borrowed. */
const char *tn_suspicion_cause(const char *law, const char *reason);

#endif
