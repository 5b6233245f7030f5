/* Text made easier to read. Each appends to out, and accepts any text, or NULL. */
#ifndef TN_WIDGETS_SYNTAX_H
#define TN_WIDGETS_SYNTAX_H

#include "widgets/styled.h"

void tn_styled_python(struct tn_styled *out, const char *source);
/* Headings, bullets, emphasis and code. Each line of the source gives one line. */
void tn_styled_markdown(struct tn_styled *out, const char *source);
/* What pytest prints, tracebacks included. */
void tn_styled_test_output(struct tn_styled *out, const char *text);

#endif
