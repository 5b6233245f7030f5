/* A growing byte string. {0} is an empty one. Once anything was added, data is NUL-terminated.
 * It has no ceiling of its own: whoever reads outside input checks len against a stated limit. */
#ifndef TN_BASE_BUF_H
#define TN_BASE_BUF_H

#include "base/mem.h"

struct tn_buf {
    char *data;
    size_t len;
    size_t cap;
};

void tn_buf_add(struct tn_buf *buf, const void *bytes, size_t len);
void tn_buf_puts(struct tn_buf *buf, const char *text);
void tn_buf_putc(struct tn_buf *buf, char c);
void tn_buf_repeat(struct tn_buf *buf, const char *text, size_t times);
void tn_buf_printf(struct tn_buf *buf, const char *format, ...) TN_PRINTF(2, 3);
void tn_buf_vprintf(struct tn_buf *buf, const char *format, va_list arguments) TN_PRINTF(2, 0);

/* Makes room for `extra` more bytes and returns where they go; tn_buf_commit counts them in. */
char *tn_buf_reserve(struct tn_buf *buf, size_t extra);
void tn_buf_commit(struct tn_buf *buf, size_t added);

void tn_buf_truncate(struct tn_buf *buf, size_t len); /* keeps the first len bytes */
void tn_buf_consume(struct tn_buf *buf, size_t len);  /* drops the first len bytes */
void tn_buf_clear(struct tn_buf *buf);                /* empties it and keeps the memory */

const char *tn_buf_str(const struct tn_buf *buf); /* borrowed; never NULL */
char *tn_buf_detach(struct tn_buf *buf);          /* the caller frees; never NULL; buf is {0} */
void tn_buf_release(struct tn_buf *buf);

#endif
