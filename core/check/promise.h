/* Finds the words that promise a law, or waive it, and their line in the source. */
#ifndef TN_CHECK_PROMISE_H
#define TN_CHECK_PROMISE_H

#include "target/facts.h"

#include <regex.h>

/* The line of the callable's docstring, else of its class's, on which a match starts; NULL if there
 * is none, or no pattern. Examples do not count. The caller frees. */
char *tn_docstring_match(const struct tn_callable *callable, const regex_t *pattern);

/* Pushes each sentence that says what a call does, gives or raises: not those about parameters,
 * nor examples and references. `detail` is the line on which it starts, and `line` is 0. */
void tn_docstring_sentences(const char *doc, struct tn_excerpts *out);

/* The first line of the callable, else of its class, that has those words; else its first line. */
int tn_promise_line(const char *source, const struct tn_callable *callable, const char *words);
/* The line that says what a parameter takes: its entry in the docstring, or its annotation. 0 if
 * nothing does. */
int tn_parameter_line(const char *source, const struct tn_callable *callable, const char *name);
/* That line of the source, trimmed. The caller frees. */
char *tn_source_quote(const char *source, int line);

#endif
