/* Cuts Python text into whole statements. It follows brackets, strings and indentation and parses
 * nothing; whatever is made of the pieces is judged by running it. Pointers borrow from the text,
 * which ends with a NUL. */
#ifndef TN_SUITE_TEXT_STATEMENTS_H
#define TN_SUITE_TEXT_STATEMENTS_H

#include "base/text.h"
#include "base/vec.h"

/* A statement with its decorators, the comments just above it, and its body. */
struct tn_text_statement {
    const char *start;
    const char *head; /* the first word of the statement itself */
    const char *body; /* the line after the statement's own */
    const char *end;  /* past its last line that is not blank */
};

struct tn_statements {
    struct tn_text_statement *items;
    size_t len;
    size_t cap;
};

/* Pushes the statements that stand at the indentation of the first. With a NULL end, all of it. */
void tn_statements_split(const char *text, const char *end, struct tn_statements *out);
/* The name that a `def` or a `class` defines, as `keyword` asks; else empty. */
struct tn_span tn_statement_name(const struct tn_text_statement *piece, const char *keyword);
/* The logical line that holds line `number` (from 1), unindented; or NULL. The caller frees. */
char *tn_logical_line_at(const char *text, int number);

const char *tn_skip_python_string(const char *at); /* from a quote, past the closing quotes */
const char *tn_skip_logical_line(const char *at);  /* from its start, past its line end */
/* To the first of `stops` that stands outside strings, comments and brackets; or to the end. */
const char *tn_skip_to(const char *at, const char *stops);
bool tn_is_name_byte(char c);
bool tn_starts_with_word(const char *text, const char *word);
bool tn_mentions(const char *text, const char *name); /* as a whole word */
bool tn_spans_equal(struct tn_span a, struct tn_span b);
/* `text` with `middle` in place of what lies between two pointers into it. The caller frees. */
char *tn_splice(const char *text, const char *from, const char *to, const char *middle);

#endif
