#include "cli/print.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

static const double LOGGED_PROGRESS_INTERVAL = 10;
static const double SECONDS_BEFORE_ESTIMATE = 2;

/* stderr is one line for the whole process, and so is this. */
static struct {
    bool on_screen;
    char task[128];
    double started;
    double done_at_start;
    double logged;
} progress;

static char *sanitized_take(char *text)
{
    struct tn_buf safe = {0};
    tn_sanitize(&safe, text, strlen(text));
    free(text);
    return tn_buf_detach(&safe);
}

static bool is_screen(int fd)
{
    const char *term = getenv("TERM");
    return isatty(fd) && !tn_is_empty(term) && !tn_equal(term, "dumb");
}

/* The bytes of text that fit in `limit` cells; *cells is how many they take. */
static size_t fit(const char *text, size_t limit, size_t *cells)
{
    size_t len = strlen(text), used = 0;
    for (*cells = 0; used < len;) {
        uint32_t character;
        size_t step = tn_utf8_decode(text + used, len - used, &character);
        int width = wcwidth((wchar_t)character);
        size_t taken = width < 0 ? 1 : (size_t)width;
        if (*cells + taken > limit)
            break;
        *cells += taken;
        used += step;
    }
    return used;
}

void tn_print_progress_end(void)
{
    if (progress.on_screen)
        fputs("\r\033[K", stderr);
    progress.on_screen = false;
}

void tn_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sanitized_take(tn_vformat(format, arguments));
    va_end(arguments);
    tn_print_progress_end();
    fputs(text, stdout);
    free(text);
}

void tn_print_status(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sanitized_take(tn_vformat(format, arguments));
    va_end(arguments);
    tn_print_progress_end();
    fflush(stdout);
    fprintf(stderr, "%s\n", text);
    free(text);
}

void tn_print_json(const cJSON *value)
{
    char *text = tn_json_text(value);
    tn_print_file(text);
    putchar('\n');
    free(text);
}

void tn_print_file(const char *text)
{
    if (isatty(STDOUT_FILENO))
        tn_print("%s", text);
    else
        fputs(text, stdout);
}

int tn_print_error(const struct tn_err *err)
{
    tn_print_status("tenon: %s", err->text);
    if (*err->hint)
        tn_print_status("  %s", err->hint);
    return tn_rc_exit_code(err->rc);
}

int tn_print_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    tn_print_status("tenon: %s", text);
    free(text);
    return TN_EXIT_USAGE;
}

static char *progress_line(const cJSON *event)
{
    double done = tn_json_double(event, "done", 0), total = tn_json_double(event, "total", 0);
    double elapsed = tn_now() - progress.started, gained = done - progress.done_at_start;
    struct tn_buf line = {0};
    tn_buf_puts(&line, progress.task);
    if (total > 0)
        tn_buf_printf(&line, " %3.0f%%", 100 * TN_MIN(done / total, 1));
    if (done < total && gained > 0 && elapsed >= SECONDS_BEFORE_ESTIMATE) {
        tn_buf_puts(&line, ", about ");
        tn_put_duration(&line, (total - done) * elapsed / gained);
        tn_buf_puts(&line, " left");
    }
    const char *detail = tn_json_str(event, "detail", "");
    if (*detail)
        tn_buf_printf(&line, "  %.*s", (int)strcspn(detail, "\n\t"), detail);
    return sanitized_take(tn_buf_detach(&line));
}

void tn_print_progress(const cJSON *event)
{
    const char *task = tn_json_str(event, "task", "");
    double done = tn_json_double(event, "done", 0);
    if (strncmp(task, progress.task, sizeof(progress.task) - 1) != 0 ||
        done < progress.done_at_start) {
        snprintf(progress.task, sizeof(progress.task), "%s", task);
        progress.started = progress.logged = tn_now();
        progress.done_at_start = done;
    }
    char *line = progress_line(event);
    if (is_screen(STDERR_FILENO)) {
        struct winsize size = {0};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        size_t cells;
        int len = (int)fit(line, (size.ws_col ? size.ws_col : 80) - 1U, &cells);
        fprintf(stderr, "\r%.*s\033[K", len, line);
        progress.on_screen = true;
    } else if (tn_now() - progress.logged >= LOGGED_PROGRESS_INTERVAL) {
        fprintf(stderr, "%s\n", line);
        progress.logged = tn_now();
    }
    free(line);
}

bool tn_have_terminal(void)
{
    return isatty(STDIN_FILENO) && is_screen(STDOUT_FILENO);
}

void tn_columns_add(struct tn_columns *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cell = sanitized_take(tn_vformat(format, arguments));
    va_end(arguments);
    for (char *c = cell; (c = strpbrk(c, "\n\t"));)
        *c = ' ';
    tn_strvec_push_take(&table->cells, cell);
}

void tn_columns_print(struct tn_columns *table)
{
    size_t *widths = tn_alloc(table->columns, sizeof(*widths));
    size_t cells;
    for (size_t i = 0; i < table->cells.len; i++) {
        fit(table->cells.items[i], SIZE_MAX, &cells);
        widths[i % table->columns] = TN_MAX(widths[i % table->columns], cells);
    }
    tn_print_progress_end();
    size_t padding = 0;
    for (size_t i = 0; i < table->cells.len; i++) {
        const char *cell = table->cells.items[i];
        if (*cell) {
            printf("%*s%s", (int)padding, "", cell);
            padding = 0;
        }
        fit(cell, SIZE_MAX, &cells);
        padding += widths[i % table->columns] - cells + 2;
        if ((i + 1) % table->columns == 0 || i + 1 == table->cells.len) {
            putchar('\n');
            padding = 0;
        }
    }
    free(widths);
    tn_strvec_release(&table->cells);
}
