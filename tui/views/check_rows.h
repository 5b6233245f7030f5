/* The table of a check: a row for each callable, and a column for each family of laws in use. */
#ifndef TN_VIEWS_CHECK_ROWS_H
#define TN_VIEWS_CHECK_ROWS_H

#include "views/facts.h"
#include "widgets/table.h"

enum { TN_MAX_LAW_FAMILIES = 12 };

/* {0} is an empty one, once it has been cleared. */
struct tn_check_rows {
    TN_VEC(cJSON *) at; /* callables, or a module that could not be checked; owned */
    struct tn_rows findings;
    struct tn_strvec families;
    struct tn_table_column columns[TN_MAX_LAW_FAMILIES + 3];
};

void tn_check_rows_clear(struct tn_check_rows *rows);
void tn_check_rows_release(struct tn_check_rows *rows);
/* Takes in a `check.module` event. With `qualified`, names start with their module's. */
void tn_check_rows_update(struct tn_check_rows *rows, const cJSON *module, bool qualified);
/* Adds a finding, or what has changed in it. NULL is passed over. */
void tn_check_rows_note(struct tn_check_rows *rows, const cJSON *finding);

/* These borrow, take NULL, and give NULL where there is none. */
const cJSON *tn_check_rows_get(const struct tn_check_rows *rows, size_t row);
const cJSON *tn_check_rows_finding(const struct tn_check_rows *rows, const cJSON *law);
const char *tn_check_row_trouble(const cJSON *row); /* why it was not checked */
size_t tn_check_row_worst(const cJSON *row);        /* the place of its most broken law */

void tn_check_rows_cell(void *context, size_t index, size_t column, struct tn_styled *out);
void tn_put_law_state(struct tn_styled *out, const struct tn_check_rows *rows, const cJSON *law);
void tn_put_check_verdicts(struct tn_styled *out, const struct tn_check_rows *rows);
void tn_put_check_totals(struct tn_styled *out, const struct tn_check_rows *rows);

#endif
