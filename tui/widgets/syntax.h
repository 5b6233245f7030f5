/* Text made easier to read. Each appends to out, and accepts any text, or NULL. */
#ifndef TN_WIDGETS_SYNTAX_H
#define TN_WIDGETS_SYNTAX_H

#include "base/json.h"
#include "widgets/styled.h"

void tn_styled_python(struct tn_styled *out, const char *source);
/* Headings, bullets, emphasis and code. Each line of the source gives one line, and the columns of
 * a table line up. */
void tn_styled_markdown(struct tn_styled *out, const char *source);
/* What pytest prints, tracebacks included. */
void tn_styled_test_output(struct tn_styled *out, const char *text);
/* JSON as an indented outline, without its punctuation and its empty members. */
void tn_styled_outline(struct tn_styled *out, const cJSON *value);
/* By a format's name: "python", "markdown", "json"; any other is plain text. */
void tn_styled_format(struct tn_styled *out, const char *format, const char *text);

#endif
