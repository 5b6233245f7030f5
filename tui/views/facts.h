/* The engine's words and figures, shown the same way on every screen. */
#ifndef TN_VIEWS_FACTS_H
#define TN_VIEWS_FACTS_H

#include "base/json.h"
#include "widgets/styled.h"

/* A JSON array that a table reads by row. {0} is an empty one. */
struct tn_rows {
    cJSON *array;
    TN_VEC(cJSON *) at;
};
/* Detaches the array under `key` from object; both may be missing. */
void tn_rows_take(struct tn_rows *rows, cJSON *object, const char *key);
void tn_rows_add(struct tn_rows *rows, const cJSON *row);         /* a copy */
const cJSON *tn_rows_get(const struct tn_rows *rows, size_t row); /* NULL past the end */
/* The first row whose `key` is that string, or SIZE_MAX. */
size_t tn_rows_find(const struct tn_rows *rows, const char *key, const char *value);
void tn_rows_release(struct tn_rows *rows);

/* Whether object has that string under `key`. */
bool tn_field_is(const cJSON *object, const char *key, const char *value);

/* A run's status, a test's outcome or a block's state: its mark alone, or with the word. */
void tn_put_state_mark(struct tn_styled *out, const char *state);
void tn_put_state(struct tn_styled *out, const char *state);

/* A ratio is {covered, total} or {killed, total}; it may be NULL. */
double tn_ratio_part(const cJSON *ratio);
double tn_ratio_total(const cJSON *ratio);
/* Untried mutants are counted at the cost of the bar. TN_MUTANTS_WIDTH always has room for them. */
enum { TN_MUTANTS_WIDTH = 17 };
void tn_put_ratio_bar(struct tn_styled *out, const cJSON *ratio, int width);
void tn_put_ratio_in_full(struct tn_styled *out, const cJSON *ratio, int bar_width);

/* "6 pass  1 fail", from a summary or a snapshot. */
void tn_put_test_counts(struct tn_styled *out, const cJSON *summary);
void tn_put_age(struct tn_styled *out, tn_style style, double seconds); /* "5 min ago" */
char *tn_join_strings(const cJSON *array);                              /* the caller frees */
/* Quotes, from the requirements' Markdown (or NULL), the bullet of each id in the array. */
void tn_put_requirements(struct tn_styled *out, const char *markdown, const cJSON *ids);

#endif
