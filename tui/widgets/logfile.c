#include "widgets/logfile.h"

#include "base/text.h"
#include "base/utf8.h"
#include "widgets/syntax.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_LINES = 64,
    MAX_LINE = 4096, /* a longer one goes on in the next */
    BYTES_PER_STEP = 1 << 20,
};

void tn_logfile_release(struct tn_logfile *log)
{
    if (log->is_open)
        close(log->fd);
    free(log->path);
    TN_VEC_RELEASE(&log->pages);
    tn_buf_release(&log->page);
    *log = (struct tn_logfile){0};
}

static bool was_replaced(const struct tn_logfile *log)
{
    struct stat held;
    struct stat named;
    return log->is_open && fstat(log->fd, &held) == 0 && stat(log->path, &named) == 0 &&
           (held.st_ino != named.st_ino || held.st_size < log->size);
}

void tn_logfile_watch(struct tn_logfile *log, const char *path)
{
    if (!tn_equal(path, log->path) || was_replaced(log)) {
        char *copy = tn_strdup(path);
        tn_logfile_release(log);
        log->path = copy;
    }
    if (log->path && !log->is_open) {
        log->fd = open(log->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        log->is_open = log->fd >= 0;
    }
    log->behind = log->is_open;
}

/* The length of the first line with its end, or 0 if more of it may come. */
static size_t whole_line(const char *bytes, size_t len)
{
    const char *line_feed = memchr(bytes, '\n', TN_MIN(len, MAX_LINE + 1));
    if (line_feed)
        return (size_t)(line_feed - bytes) + 1;
    return len > MAX_LINE ? TN_MAX(1, tn_utf8_clip(bytes, len, MAX_LINE)) : 0;
}

static void read_at(struct tn_logfile *log, off_t offset, size_t len)
{
    tn_buf_clear(&log->page);
    ssize_t got = pread(log->fd, tn_buf_reserve(&log->page, len), len, offset);
    tn_buf_commit(&log->page, got > 0 ? (size_t)got : 0);
    log->page_number = 0;
}

bool tn_logfile_work(struct tn_logfile *log)
{
    if (!log->behind)
        return false;
    if (log->pages.len == 0)
        TN_PUSH(&log->pages, 0);
    read_at(log, log->indexed, BYTES_PER_STEP);
    log->behind = log->page.len == BYTES_PER_STEP;
    log->size = log->indexed + (off_t)log->page.len;
    for (size_t at = 0, len; (len = whole_line(log->page.data + at, log->page.len - at));
         at += len) {
        log->indexed += (off_t)len;
        if (++log->lines % PAGE_LINES == 0)
            TN_PUSH(&log->pages, log->indexed);
    }
    return true;
}

static size_t count_lines(void *context)
{
    const struct tn_logfile *log = context;
    return log->lines + (log->size > log->indexed);
}

static size_t line_length(const struct tn_logfile *log)
{
    size_t left = log->page.len - log->page_offset;
    size_t len = whole_line(log->page.data + log->page_offset, left);
    return len ? len : left;
}

static void get_line(void *context, size_t index, struct tn_styled *out)
{
    struct tn_logfile *log = context;
    size_t number = index / PAGE_LINES;
    bool loaded = log->page_number == number + 1;
    if (!loaded) {
        off_t start = log->pages.items[number];
        off_t end = number + 1 < log->pages.len ? log->pages.items[number + 1] : log->size;
        read_at(log, start, (size_t)(end - start));
        log->page_number = number + 1;
    }
    if (!loaded || log->page_line > index % PAGE_LINES)
        log->page_line = log->page_offset = 0;
    for (; log->page_line < index % PAGE_LINES; log->page_line++)
        log->page_offset += line_length(log);

    const char *bytes = log->page.data + log->page_offset;
    size_t len = line_length(log);
    while (len > 0 && (bytes[len - 1] == '\n' || bytes[len - 1] == '\r'))
        len--;
    struct tn_buf line = {0};
    tn_utf8_repair(&line, bytes, len);
    tn_styled_test_output(out, line.data);
    tn_buf_release(&line);
}

struct tn_pager_source tn_logfile_source(struct tn_logfile *log)
{
    return (struct tn_pager_source){log, count_lines, get_line};
}
