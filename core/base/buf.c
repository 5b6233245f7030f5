#include "base/buf.h"

#include <stdio.h>
#include <string.h>

char *tn_buf_reserve(struct tn_buf *buf, size_t extra)
{
    TN_ASSERT(extra < SIZE_MAX / 4 - buf->len);
    size_t needed = buf->len + extra + 1;
    if (needed > buf->cap) {
        buf->cap = TN_MAX(needed, buf->cap * 2 + 32);
        buf->data = tn_resize(buf->data, buf->cap, 1);
        buf->data[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void tn_buf_commit(struct tn_buf *buf, size_t added)
{
    TN_ASSERT(buf->len + added < buf->cap);
    buf->len += added;
    buf->data[buf->len] = '\0';
}

void tn_buf_add(struct tn_buf *buf, const void *bytes, size_t len)
{
    char *room = tn_buf_reserve(buf, len);
    if (len)
        memcpy(room, bytes, len);
    tn_buf_commit(buf, len);
}

void tn_buf_puts(struct tn_buf *buf, const char *text)
{
    tn_buf_add(buf, text, strlen(text));
}

void tn_buf_putc(struct tn_buf *buf, char c)
{
    *tn_buf_reserve(buf, 1) = c;
    tn_buf_commit(buf, 1);
}

void tn_buf_repeat(struct tn_buf *buf, const char *text, size_t times)
{
    while (times--)
        tn_buf_puts(buf, text);
}

void tn_buf_vprintf(struct tn_buf *buf, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = tn_buf_reserve(buf, 64);
    size_t room_size = buf->cap - buf->len;
    int len = vsnprintf(room, room_size, format, arguments);
    TN_ASSERT(len >= 0);
    if ((size_t)len >= room_size)
        (void)vsnprintf(tn_buf_reserve(buf, (size_t)len), (size_t)len + 1, format, again);
    va_end(again);
    tn_buf_commit(buf, (size_t)len);
}

void tn_buf_printf(struct tn_buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tn_buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void tn_buf_truncate(struct tn_buf *buf, size_t len)
{
    if (len < buf->len) {
        buf->len = len;
        buf->data[len] = '\0';
    }
}

void tn_buf_consume(struct tn_buf *buf, size_t len)
{
    len = TN_MIN(len, buf->len);
    if (len) {
        memmove(buf->data, buf->data + len, buf->len - len);
        tn_buf_truncate(buf, buf->len - len);
    }
}

void tn_buf_clear(struct tn_buf *buf)
{
    tn_buf_truncate(buf, 0);
}

const char *tn_buf_str(const struct tn_buf *buf)
{
    return buf->data ? buf->data : "";
}

char *tn_buf_detach(struct tn_buf *buf)
{
    char *text = buf->data ? buf->data : tn_strdup("");
    *buf = (struct tn_buf){0};
    return text;
}

void tn_buf_release(struct tn_buf *buf)
{
    free(buf->data);
    *buf = (struct tn_buf){0};
}
