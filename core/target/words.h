/* Looks through code, documentation and error messages for words. It parses nothing. */
#ifndef TN_TARGET_WORDS_H
#define TN_TARGET_WORDS_H

#include "base/text.h"
#include "base/vec.h"

bool tn_is_word_char(char c);
bool tn_is_identifier(const char *text);
/* Gives the next run of letters, digits and underscores, and moves past it. False at the end. */
bool tn_next_word(const char **cursor, struct tn_span *word);
bool tn_span_is(struct tn_span span, const char *text);
/* Where `word` stands whole in text, or NULL. */
const char *tn_find_word(const char *text, const char *word);
/* Whether any of the words between the spaces of `words` stands whole in text. */
bool tn_has_any_word(const char *text, const char *words);

/* Just past the Python string literal that starts at `quote`; the end of the text if it is open. */
const char *tn_skip_string(const char *quote);
/* Pushes the trimmed pieces between the separators that are outside brackets and strings. */
void tn_split_code(const char *text, char separator, struct tn_strvec *out);
/* The same for the items in the brackets at `open`, which reach to the end of the text. */
void tn_split_items(const char *open, struct tn_strvec *out);
/* Pushes, once each, the names that code looks up: not attributes, keywords of calls or text. */
void tn_names_in_code(const char *code, struct tn_strvec *out);

/* Whether code reads the name: not as an attribute, nor as a keyword, so `dim=axis` reads axis. */
bool tn_code_reads(const char *code, const char *name);
/* Replaces *code, which is the caller's, with a copy that has `value` wherever it read the name. */
void tn_substitute_name(char **code, const char *name, const char *value);

/* "/etc", "~" or "../x"; not a device such as "/cpu:0". */
bool tn_looks_like_outside_path(const char *text);

/* Each pushes what prose mentions, once. */
void tn_dtypes_in(const char *prose, struct tn_strvec *out); /* "float32", for `float` too */
void tn_quoted_in(const char *prose, struct tn_strvec *out); /* as Python literals */
/* The ranks that prose names ("3-D", "4D", "rank 2", "a matrix"), one bit each. */
unsigned tn_ranks_in(const char *prose);

#endif
