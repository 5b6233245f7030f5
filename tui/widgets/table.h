/* A table that can be sorted and filtered. It keeps no data: it asks its owner for the cells on
 * screen, so 100,000 rows cost little. A "row" is always the owner's index, whatever the order
 * shown. The workbench moves, sorts, filters and copies in the focused table by itself. */
#ifndef TN_WIDGETS_TABLE_H
#define TN_WIDGETS_TABLE_H

#include "base/vec.h"
#include "widgets/canvas.h"

#define TN_NO_ROW SIZE_MAX

struct tn_table_column {
    const char *title; /* NULL ends the list; if all are "", there is no heading */
    int width;         /* the least it needs */
    int grow;          /* its share of the spare width */
    bool right;        /* aligned to the right */
    int optional;      /* when short of room, columns go, the greatest first; 0 always stays */
};

struct tn_table {
    /* Set by the owner; the rest starts as zero. */
    const struct tn_table_column *columns;
    void *context;
    void (*cell)(void *context, size_t row, size_t column, struct tn_styled *out);
    /* Optional: a column's value for sorting. False means sort by text, numbers in it by value. */
    bool (*number)(void *context, size_t row, size_t column, double *out);
    bool (*keep)(void *context, size_t row); /* optional: false hides the row */
    const char *empty;                       /* shown when there are no rows */

    size_t count;
    TN_VEC(size_t) order; /* the rows shown, in order */
    size_t cursor;        /* in order */
    size_t top;
    size_t sorted_by; /* a column + 1, or 0 for the owner's order */
    bool descending;
    char *filter;
    struct tn_rect frame, body; /* as last drawn */
};

/* Call it whenever rows or their cells changed. The selection stays on its row. */
void tn_table_set_rows(struct tn_table *table, size_t count);
size_t tn_table_selected(const struct tn_table *table);   /* TN_NO_ROW when empty */
bool tn_table_select(struct tn_table *table, size_t row); /* false if it is not shown */
void tn_table_move(struct tn_table *table, long rows);

void tn_table_sort(struct tn_table *table, size_t sorted_by, bool descending);
/* Keeps the rows whose cells hold every word, and none of those written !word. Case counts only
 * in a word with a capital. NULL keeps all. */
void tn_table_filter(struct tn_table *table, const char *words);
void tn_table_row_text(const struct tn_table *table, size_t row, struct tn_buf *out); /* tabs */

/* Draws it as a framed pane, with its position and filter on the border. */
void tn_table_draw(struct tn_table *table, struct tn_canvas *canvas, struct tn_rect frame,
                   const char *title, bool focused);
/* Selects the row, or sorts by the heading, at a point. False if that is outside the pane. */
bool tn_table_click(struct tn_table *table, int x, int y);
void tn_table_release(struct tn_table *table);

#endif
