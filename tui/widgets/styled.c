#include "widgets/styled.h"

#include "base/text.h"
#include "base/utf8.h"

#include <wchar.h>

enum { TAB_STOP = 4 };

int tn_char_width(uint32_t character)
{
    if (character < 0x300)
        return 1;
    int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int tn_text_width(const char *bytes, size_t len)
{
    int width = 0;
    for (size_t at = 0; at < len;) {
        uint32_t character;
        at += tn_utf8_decode(bytes + at, len - at, &character);
        width += tn_char_width(character);
    }
    return width;
}

/* Adds bytes that are known to be safe, and returns where their styles go. */
static tn_style *extend(struct tn_styled *out, const char *bytes, size_t len)
{
    size_t start = out->text.len;
    tn_buf_add(&out->text, bytes, len);
    if (out->styles_cap < out->text.cap) {
        out->styles_cap = out->text.cap;
        out->styles = tn_resize(out->styles, out->styles_cap, sizeof(tn_style));
    }
    return out->styles + start;
}

static void add_safe(struct tn_styled *out, tn_style style, const char *bytes, size_t len)
{
    if (len == 0)
        return;
    tn_style *styles = extend(out, bytes, len);
    for (size_t i = 0; i < len; i++)
        styles[i] = style;
}

static int last_line_width(const struct tn_styled *text)
{
    const char *all = tn_buf_str(&text->text);
    const char *line_feed = memrchr(all, '\n', text->text.len);
    const char *line = line_feed ? line_feed + 1 : all;
    return tn_text_width(line, text->text.len - (size_t)(line - all));
}

static bool is_plain(const char *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if ((bytes[i] < ' ' || bytes[i] > '~') && bytes[i] != '\n')
            return false;
    return true;
}

void tn_styled_add(struct tn_styled *out, tn_style style, const char *bytes, size_t len)
{
    if (is_plain(bytes, len)) {
        add_safe(out, style, bytes, len);
        return;
    }
    struct tn_buf safe = {0};
    tn_sanitize(&safe, bytes, len);
    int column = -1; /* measured when a tab first needs it */
    for (const char *at = tn_buf_str(&safe); *at;) {
        size_t run = strcspn(at, "\t");
        add_safe(out, style, at, run);
        if (at[run] == '\0')
            break;
        if (column < 0 || memchr(at, '\n', run))
            column = last_line_width(out);
        else
            column += tn_text_width(at, run);
        int spaces = TAB_STOP - column % TAB_STOP;
        add_safe(out, style, "    ", (size_t)spaces);
        column += spaces;
        at += run + 1;
    }
    tn_buf_release(&safe);
}

void tn_styled_puts(struct tn_styled *out, tn_style style, const char *text)
{
    if (text)
        tn_styled_add(out, style, text, strlen(text));
}

void tn_styled_printf(struct tn_styled *out, tn_style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    tn_styled_puts(out, style, text);
    free(text);
}

void tn_styled_repeat(struct tn_styled *out, tn_style style, const char *text, int times)
{
    for (int i = 0; i < times; i++)
        tn_styled_puts(out, style, text);
}

void tn_styled_tail(struct tn_styled *out, tn_style style, const char *text, int width)
{
    size_t len = strlen(text);
    int excess = tn_text_width(text, len) - width;
    size_t at = 0;
    if (excess > 0)
        tn_styled_puts(out, style, "…");
    for (int dropped = 0; excess > 0 && dropped <= excess && at < len;) {
        uint32_t character;
        at += tn_utf8_decode(text + at, len - at, &character);
        dropped += tn_char_width(character);
    }
    tn_styled_puts(out, style, text + at);
}

void tn_styled_slice(struct tn_styled *out, const struct tn_styled *from, size_t start, size_t end)
{
    end = TN_MIN(end, from->text.len);
    if (start < end)
        memcpy(extend(out, from->text.data + start, end - start), from->styles + start,
               (end - start) * sizeof(tn_style));
}

void tn_styled_append(struct tn_styled *out, const struct tn_styled *from)
{
    tn_styled_slice(out, from, 0, from->text.len);
}

void tn_styled_pad(struct tn_styled *out, int width)
{
    tn_styled_repeat(out, TN_ROLE_TEXT, " ", width - last_line_width(out));
}

void tn_styled_field(struct tn_styled *out, const char *label, int width, tn_style style,
                     const char *value)
{
    tn_styled_end_line(out);
    tn_styled_puts(out, TN_ROLE_DIM, label);
    tn_styled_repeat(out, TN_ROLE_DIM, " ", TN_MAX(1, width - last_line_width(out)));
    struct tn_span line;
    for (const char *cursor = value ? value : ""; tn_next_line(&cursor, &line);) {
        tn_styled_pad(out, width);
        tn_styled_add(out, style, line.data, line.len);
        add_safe(out, TN_ROLE_TEXT, "\n", 1);
    }
    tn_styled_end_line(out);
}

void tn_styled_end_line(struct tn_styled *out)
{
    if (out->text.len > 0 && out->text.data[out->text.len - 1] != '\n')
        add_safe(out, TN_ROLE_TEXT, "\n", 1);
}

void tn_styled_layer(struct tn_styled *text, size_t start, size_t end, enum tn_role layer)
{
    for (size_t i = start; i < end && i < text->text.len; i++)
        text->styles[i] = TN_STYLE(text->styles[i], layer);
}

size_t tn_styled_line_end(const struct tn_styled *text, size_t start)
{
    if (start >= text->text.len)
        return text->text.len;
    const char *line_feed = memchr(text->text.data + start, '\n', text->text.len - start);
    return line_feed ? (size_t)(line_feed - text->text.data) : text->text.len;
}

int tn_styled_width(const struct tn_styled *line)
{
    return tn_text_width(line->text.data, line->text.len);
}

void tn_styled_clear(struct tn_styled *text)
{
    tn_buf_clear(&text->text);
}

void tn_styled_release(struct tn_styled *text)
{
    tn_buf_release(&text->text);
    free(text->styles);
    *text = (struct tn_styled){0};
}
