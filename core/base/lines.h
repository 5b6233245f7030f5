/* Splits a byte stream into lines, in time proportional to its length. */
#ifndef TN_BASE_LINES_H
#define TN_BASE_LINES_H

#include "base/err.h"
#include "base/text.h"

/* Start with {.max_line = N}. */
struct tn_lines {
    size_t max_line;
    struct tn_buf bytes;
    size_t start;   /* of the first line not yet taken */
    size_t scanned; /* no LF lies between start and here */
};

void tn_lines_feed(struct tn_lines *lines, const char *bytes, size_t len);
/* One read() from fd. Sets *ended at the end of input or on a broken descriptor. */
void tn_lines_read(struct tn_lines *lines, int fd, bool *ended);

bool tn_lines_ready(const struct tn_lines *lines);
/* Gives the next whole line without its LF, borrowed until the next feed or read; line->data is
 * NULL when there is none. TN_ELIMIT once a line is longer than max_line. */
tn_rc tn_lines_next(struct tn_lines *lines, struct tn_span *line, struct tn_err *err);

void tn_lines_release(struct tn_lines *lines);

#endif
