#include "base/utf8.h"

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t tn_utf8_decode(const char *bytes, size_t len, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)bytes[0];
    *character = lead < 0x80 ? lead : TN_UTF8_REPLACEMENT;
    if (lead < 0xC2 || lead > 0xF4)
        return 1;

    size_t width = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    uint32_t value = lead & (0x7FU >> width);
    for (size_t i = 1; i < width; i++) {
        if (i >= len || !is_continuation(bytes[i]))
            return 1;
        value = value << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    if (value < smallest[width] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 1;
    *character = value;
    return width;
}

void tn_utf8_encode(struct tn_buf *out, uint32_t character)
{
    static const unsigned leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (character > 0x10FFFF || (character >= 0xD800 && character <= 0xDFFF))
        character = TN_UTF8_REPLACEMENT;
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    tn_buf_putc(out, (char)(leads[more] | character >> (6 * more)));
    while (more--)
        tn_buf_putc(out, (char)(0x80 | (character >> (6 * more) & 0x3F)));
}

bool tn_utf8_valid(const char *bytes, size_t len)
{
    for (size_t at = 0, width; at < len; at += width) {
        uint32_t character;
        width = tn_utf8_decode(bytes + at, len - at, &character);
        if (character == TN_UTF8_REPLACEMENT && width == 1)
            return false;
    }
    return true;
}

size_t tn_utf8_clip(const char *bytes, size_t len, size_t max)
{
    if (len <= max)
        return len;
    for (int step = 0; step < 3 && max && is_continuation(bytes[max]); step++)
        max--;
    return max;
}

/* Copies the leading printable ASCII, which is nearly all text, in one piece. */
static size_t copy_plain(struct tn_buf *out, const char *bytes, size_t len)
{
    size_t plain = 0;
    while (plain < len && bytes[plain] >= ' ' && bytes[plain] <= '~')
        plain++;
    tn_buf_add(out, bytes, plain);
    return plain;
}

void tn_utf8_repair(struct tn_buf *out, const char *bytes, size_t len)
{
    size_t at = copy_plain(out, bytes, len);
    while (at < len) {
        uint32_t character;
        at += tn_utf8_decode(bytes + at, len - at, &character);
        tn_utf8_encode(out, character ? character : TN_UTF8_REPLACEMENT);
        at += copy_plain(out, bytes + at, len - at);
    }
}

bool tn_utf8_is_control(uint32_t c)
{
    bool control = c < ' ' || (c >= 0x7F && c <= 0x9F);
    bool direction_mark = c == 0x061C || c == 0x200E || c == 0x200F;
    bool separator_or_override = c >= 0x2028 && c <= 0x202E;
    bool isolate = c >= 0x2066 && c <= 0x2069;
    return control || direction_mark || separator_or_override || isolate;
}

void tn_sanitize(struct tn_buf *out, const char *bytes, size_t len)
{
    size_t at = copy_plain(out, bytes, len);
    while (at < len) {
        uint32_t c;
        at += tn_utf8_decode(bytes + at, len - at, &c);
        if (c == '\r' && at < len && bytes[at] == '\n')
            continue;
        if (c == '\n' || c == '\t' || !tn_utf8_is_control(c))
            tn_utf8_encode(out, c);
        else if (c < 0x80)
            tn_buf_printf(out, "^%c", (char)(c ^ 0x40));
        else
            tn_buf_printf(out, "<U+%04X>", c);
        at += copy_plain(out, bytes + at, len - at);
    }
}
