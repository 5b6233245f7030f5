/* Line breaking, for those outside this folder. */
#ifndef TN_WRITE_WRAP_H
#define TN_WRITE_WRAP_H

#include "base/buf.h"

/* Appends Python text, with each line that is wider broken at its brackets or commas, if it can. */
void tn_put_within(struct tn_buf *out, const char *text, size_t width);

#endif
