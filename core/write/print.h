/* Prints trials as Python. */
#ifndef TN_WRITE_PRINT_H
#define TN_WRITE_PRINT_H

#include "write/trial.h"

enum { TN_MAX_ROW_CHECKS = 2 }; /* of a trial that is a row of parameters */

#define TN_PRINTED "capsys.readouterr().out"

/* Appends its statements and assertions, unindented. */
void tn_trial_put_body(struct tn_buf *out, const struct tn_trial *trial);
/* Fills in the input, the body and the imports of its suspicion, which owns them. */
void tn_describe_suspicion(const struct tn_search *search, const struct tn_trial *trial);
/* Replaces the test's text. */
void tn_written_render(const struct tn_search *search, struct tn_written *written);

/* docstring_session.c: the examples of a docstring follow each other in one test, as they do there.
 * Gives the statements that lead from the example before to that one, and pushes the variables that
 * later ones read. The caller frees. */
struct tn_case *tn_session_part(const struct tn_trials *rows, size_t index,
                                struct tn_strvec *read_later);
/* False if one of the examples would find another's value under a name that it reads. */
bool tn_session_is_sound(const struct tn_trials *rows);

/* An argument that may differ between the rows of a test. Both are borrowed. */
struct tn_row_cell {
    struct tn_node *node;
    const char *parameter;
};
struct tn_row_cells {
    struct tn_row_cell *items;
    size_t len;
    size_t cap;
};
/* Pushes the literals that the case passes to the target; if it `raises`, the arrays too. */
void tn_case_list_cells(const struct tn_case *test, bool raises, struct tn_row_cells *out);

#endif
