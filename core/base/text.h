/* Small operations on C strings. Letter case is ASCII's, whatever the locale. */
#ifndef TN_BASE_TEXT_H
#define TN_BASE_TEXT_H

#include "base/buf.h"

#include <string.h>

bool tn_equal(const char *a, const char *b);      /* NULL equals only NULL */
bool tn_equal_fold(const char *a, const char *b); /* ignores case; NULL equals only NULL */
bool tn_is_empty(const char *text);               /* NULL or "" */
bool tn_starts_with(const char *text, const char *prefix);
bool tn_ends_with(const char *text, const char *suffix);
const char *tn_after_prefix(const char *text, const char *prefix); /* NULL if it is not there */
const char *tn_skip_space(const char *text);

char *tn_trim(char *text);  /* in place; returns text */
char *tn_lower(char *text); /* in place; returns text */
/* In place: drops a byte order mark and turns CRLF and CR into LF. Returns text. */
char *tn_normalize_lines(char *text);
char *tn_replace(const char *text, const char *from, const char *to); /* the caller frees */

/* A borrowed piece of a string; not NUL-terminated. Print it with "%.*s" and TN_SPAN(span). */
struct tn_span {
    const char *data;
    size_t len;
};
#define TN_SPAN(span) (int)(span).len, (span).data

/* Gives the line at *cursor without its LF or CRLF and moves past it. False at the end. */
bool tn_next_line(const char **cursor, struct tn_span *line);

/* The whole text must be the number, bar surrounding space. A double must be finite. */
bool tn_parse_int(const char *text, int64_t *out);
bool tn_parse_double(const char *text, double *out);
bool tn_parse_bool(const char *text, bool *out); /* true/yes/on/1 and false/no/off/0 */

const char *tn_plural(size_t count); /* "" or "s" */

/* Finds the word that a mistyped one probably meant: start with {.typed = word}, offer every
 * candidate, then read `best`, which borrows a candidate and is NULL when none is close. */
struct tn_suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};
void tn_suggestion_offer(struct tn_suggestion *suggestion, const char *candidate);

#endif
