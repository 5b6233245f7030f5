#include "llm/excerpt.h"

#include "base/text.h"
#include "base/utf8.h"
#include "base/vec.h"

#include <ctype.h>

enum {
    STATEMENT_BYTES = 400,
    FRAME_BYTES = 100,
    MESSAGE_BYTES = 240,
    VALUE_BYTES = 110,
    MAX_VALUE_LINES = 4,
};

struct frame {
    struct tn_span place; /* "file.py:12", less its folders; empty until known */
    struct tn_span code;  /* may be several lines */
};

/* The last exception of a failure. */
struct failure {
    TN_VEC(struct frame) frames;
    TN_VEC(struct tn_span) errors;
    struct tn_span first_statement; /* of the first exception, in case it never left the test */
    bool listed;                    /* in the long format, where code comes before its place */
};

void tn_excerpt_head(struct tn_buf *out, const char *text, size_t max_bytes)
{
    static const char NOTICE[] = "[… the rest is left out]\n";
    size_t len = strlen(text);
    if (len <= max_bytes) {
        tn_buf_add(out, text, len);
        return;
    }
    len = tn_utf8_clip(text, len, max_bytes - TN_MIN(max_bytes, sizeof(NOTICE)));
    const char *line_end = memrchr(text, '\n', len);
    if (line_end && (size_t)(line_end - text) > len / 2)
        len = (size_t)(line_end - text);
    tn_buf_add(out, text, len);
    tn_buf_printf(out, "%s%s", len ? "\n" : "", NOTICE);
}

static bool span_starts(struct tn_span span, const char *prefix)
{
    return span.len >= strlen(prefix) && !memcmp(span.data, prefix, strlen(prefix));
}

static struct tn_span span_from(struct tn_span span, size_t start)
{
    while (start < span.len && span.data[start] == ' ')
        start++;
    return (struct tn_span){span.data + start, span.len - start};
}

static const char *span_find(struct tn_span span, const char *text)
{
    return span.len ? memmem(span.data, span.len, text, strlen(text)) : NULL;
}

/* Reads `dir/file.py:12: …` or `File "dir/file.py", line 12, …`; empty for another line. */
static struct tn_span place_of(struct tn_span line)
{
    bool native = span_starts(span_from(line, 0), "File \"");
    const char *mark = span_find(line, native ? "\", line " : ".py:");
    if (!mark || (!native && (strchr(" \t>", line.data[0]) || span_starts(line, "E "))))
        return (struct tn_span){0};
    const char *digits = mark + strlen(native ? "\", line " : ".py:");
    const char *end = digits;
    while (end < line.data + line.len && isdigit((unsigned char)*end))
        end++;
    const char *start = mark;
    while (start > line.data && start[-1] != '/' && start[-1] != '"')
        start--;
    return end > digits ? (struct tn_span){start, (size_t)(end - start)} : (struct tn_span){0};
}

/* A statement goes on while a bracket is open. */
static struct tn_span whole_statement(struct tn_span line, const char *cursor)
{
    struct tn_span statement = line;
    int depth = 0;
    do {
        for (size_t i = 0; i < line.len; i++)
            depth += !!strchr("([{", line.data[i]) - !!strchr(")]}", line.data[i]);
        statement.len = (size_t)(line.data + line.len - statement.data);
    } while (depth > 0 && statement.len < STATEMENT_BYTES * 4 && tn_next_line(&cursor, &line) &&
             span_starts(line, "    "));
    return statement;
}

static bool starts_next_exception(struct tn_span line)
{
    return span_starts(line, "During handling of the above") ||
           span_starts(line, "The above exception was the direct");
}

static void read_line(struct failure *failure, struct tn_span line, const char *cursor)
{
    struct frame *last = failure->frames.len ? &failure->frames.items[failure->frames.len - 1] : 0;
    struct tn_span place = place_of(line);
    if (span_starts(line, "E ")) {
        if (span_from(line, 1).len)
            TN_PUSH(&failure->errors, span_from(line, 1));
    } else if (failure->errors.len && !failure->listed) { /* the rest of a message */
        if (span_from(line, 0).len)
            TN_PUSH(&failure->errors, span_from(line, 0));
    } else if (span_starts(line, "> ")) {
        failure->listed = true;
        TN_PUSH(&failure->frames,
                (struct frame){.code = whole_statement(span_from(line, 1), cursor)});
    } else if (place.len && last && !last->place.len) {
        last->place = place;
    } else if (place.len) {
        TN_PUSH(&failure->frames, (struct frame){.place = place});
    } else if (last && !last->code.len && span_starts(line, "  ")) {
        last->code = whole_statement(span_from(line, 0), cursor);
    } else if (last && !failure->listed && line.len && line.data[0] != ' ') {
        TN_PUSH(&failure->errors, line);
    }
}

static void read_failure(struct failure *failure, const char *log)
{
    struct tn_span line;
    while (tn_next_line(&log, &line)) {
        if (span_starts(line, "---") && span_find(line, " Captured "))
            return;
        if (!starts_next_exception(line)) {
            read_line(failure, line, log);
            continue;
        }
        if (failure->frames.len && !failure->first_statement.len)
            failure->first_statement = failure->frames.items[0].code;
        failure->frames.len = failure->errors.len = 0;
    }
}

/* On one line, and with the middle left out if need be: the end of a comparison matters too. */
static void put_squeezed(struct tn_buf *out, struct tn_span span, size_t max_bytes)
{
    struct tn_buf text = {0};
    for (size_t i = 0; i < span.len; i++) {
        if (span_starts((struct tn_span){span.data + i, span.len - i}, " at 0x")) {
            for (i += strlen(" at 0x"); i < span.len && isxdigit((unsigned char)span.data[i]);)
                i++;
            i--;
        } else if (!isspace((unsigned char)span.data[i])) {
            tn_buf_putc(&text, span.data[i]);
        } else if (text.len && text.data[text.len - 1] != ' ') {
            tn_buf_putc(&text, ' ');
        }
    }
    if (text.len <= max_bytes) {
        tn_buf_puts(out, tn_buf_str(&text));
    } else {
        size_t tail = tn_utf8_clip(text.data, text.len, text.len - max_bytes / 3 + 4);
        tn_buf_add(out, text.data, tn_utf8_clip(text.data, text.len, max_bytes * 2 / 3 - 4));
        tn_buf_printf(out, "…%s", text.data + tail);
    }
    tn_buf_release(&text);
}

static void put_frame(struct tn_buf *out, const struct frame *frame)
{
    char *place = tn_strndup(frame->place.len ? frame->place.data : "",
                             tn_utf8_clip(frame->place.data, frame->place.len, FRAME_BYTES / 2));
    char *short_place = tn_replace(place, "\", line ", ":");
    tn_buf_printf(out, "%s: ", short_place);
    put_squeezed(out, frame->code, FRAME_BYTES);
    tn_buf_putc(out, '\n');
    free(short_place);
    free(place);
}

/* pytest explains where each name in an assertion came from, down to the modules, and repeats the
 * two sides of a comparison. */
static bool is_noise(struct tn_span line)
{
    static const char *const starts[] = {"^", "? ", "...", "comparison failed", "Obtained: "};
    static const char *const parts[] = {"where <", "and   <", "= <built-in method", "Use -v"};
    for (size_t i = 0; i < TN_COUNT(starts); i++)
        if (span_starts(line, starts[i]))
            return true;
    for (size_t i = 0; i < TN_COUNT(parts); i++)
        if (span_find(line, parts[i]))
            return true;
    return span_starts(line, "Expected: ") && span_find(line, "±");
}

void tn_excerpt_failure(struct tn_buf *out, const char *log)
{
    struct failure failure = {0};
    read_failure(&failure, log);
    size_t count = failure.frames.len;
    if (!count && !failure.errors.len) {
        put_squeezed(out, (struct tn_span){log, strlen(log)}, STATEMENT_BYTES);
        tn_buf_putc(out, '\n');
    }
    struct tn_span statement = count ? failure.frames.items[0].code : failure.first_statement;
    if (statement.len) {
        tn_buf_puts(out, "> ");
        put_squeezed(out, statement, STATEMENT_BYTES);
        tn_buf_putc(out, '\n');
    }
    /* The first frame past the test is the target's; the last is where it went wrong. */
    if (count > 2)
        put_frame(out, &failure.frames.items[1]);
    if (count > 1)
        put_frame(out, &failure.frames.items[count - 1]);
    size_t shown = 0;
    TN_EACH (struct tn_span, line, &failure.errors) {
        if (shown > MAX_VALUE_LINES || span_starts(*line, "Full diff:"))
            break;
        if (is_noise(*line))
            continue;
        tn_buf_puts(out, "E ");
        put_squeezed(out, *line, shown++ ? VALUE_BYTES : MESSAGE_BYTES);
        tn_buf_putc(out, '\n');
    }
    TN_VEC_RELEASE(&failure.frames);
    TN_VEC_RELEASE(&failure.errors);
}
