/* Just enough of Python's lexical rules to cut a text into its top-level statements, and to tell
 * an edit from a reformatting. */
#ifndef TN_SUITE_TEXT_STATEMENTS_H
#define TN_SUITE_TEXT_STATEMENTS_H

#include "base/text.h"
#include "base/vec.h"

/* A top-level statement, with the comments and decorators above it and the blank lines below. */
struct tn_text_statement {
    struct tn_span text;
    struct tn_span name; /* of the function or class that it defines; else empty */
};

struct tn_statements {
    struct tn_text_statement *items;
    size_t len;
    size_t cap;
};

/* The pieces borrow from text, and together they are the whole of it. */
struct tn_statements tn_statements_split(const char *text);

/* The same for two texts that differ only as a formatter would change them: in spacing, line
 * ends, the kind of quotes, parentheses and trailing commas. It is stored in delivered files, so
 * its values never change. */
uint32_t tn_fingerprint(const char *text, size_t len);

#endif
