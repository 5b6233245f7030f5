/* Puts text into another language so that it stays text. Each appends to out. */
#ifndef TN_BASE_QUOTE_H
#define TN_BASE_QUOTE_H

#include "base/buf.h"

void tn_quote_shell(struct tn_buf *out, const char *text);  /* one word for sh */
void tn_quote_python(struct tn_buf *out, const char *text); /* a str literal, quotes included */
/* The rest of a Python comment line: line breaks and control characters become spaces. */
void tn_quote_comment(struct tn_buf *out, const char *text);
void tn_quote_markup(struct tn_buf *out, const char *text); /* HTML or XML text or attribute */
void tn_quote_csv(struct tn_buf *out, const char *text);    /* one field; never a formula */

/* The shortest decimal that reads back as the same double, as Python's repr writes it:
 * 0.1, 2.0, 1e+22, inf, nan. */
void tn_put_double(struct tn_buf *out, double value);

#endif
