/* Text from the source, a test or a model, put into Markdown so that it stays text: on a terminal,
 * and on a page that renders links, images, tags and mentions. Each appends to out. */
#ifndef TN_BASE_MARKDOWN_H
#define TN_BASE_MARKDOWN_H

#include "base/buf.h"

/* On one line, outside a table. Its code spans stay; addresses and mentions become code too. */
void tn_markdown_line(struct tn_buf *out, const char *text);
/* For a file that people edit: one line with no tags or images, and otherwise as it was. */
void tn_markdown_editable_line(struct tn_buf *out, const char *text);
void tn_markdown_code(struct tn_buf *out, const char *text); /* a code span */
void tn_markdown_fenced(struct tn_buf *out, const char *language, const char *text);

#endif
