#include "base/lines.h"

#include <errno.h>
#include <unistd.h>

void tn_lines_feed(struct tn_lines *lines, const char *bytes, size_t len)
{
    tn_buf_consume(&lines->bytes, lines->start);
    lines->scanned -= lines->start;
    lines->start = 0;
    tn_buf_add(&lines->bytes, bytes, len);
}

void tn_lines_read(struct tn_lines *lines, int fd, bool *ended)
{
    char chunk[1 << 16];
    ssize_t got = read(fd, chunk, sizeof(chunk));
    if (got > 0)
        tn_lines_feed(lines, chunk, (size_t)got);
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        *ended = true;
}

static const char *find_line_end(const struct tn_lines *lines)
{
    return memchr(tn_buf_str(&lines->bytes) + lines->scanned, '\n',
                  lines->bytes.len - lines->scanned);
}

bool tn_lines_ready(const struct tn_lines *lines)
{
    return find_line_end(lines) != NULL;
}

tn_rc tn_lines_next(struct tn_lines *lines, struct tn_span *line, struct tn_err *err)
{
    const char *end = find_line_end(lines);
    lines->scanned = end ? (size_t)(end - lines->bytes.data) : lines->bytes.len;
    size_t len = lines->scanned - lines->start;
    *line = (struct tn_span){0};
    if (len > lines->max_line)
        return tn_fail(err, TN_ELIMIT, "a message is longer than %zu bytes", lines->max_line);
    if (end) {
        *line = (struct tn_span){end - len, len};
        lines->start = ++lines->scanned;
    }
    return TN_OK;
}

void tn_lines_release(struct tn_lines *lines)
{
    tn_buf_release(&lines->bytes);
    lines->start = lines->scanned = 0;
}
