#include "base/quote.h"

#include "base/text.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

static uint32_t next_character(const char **text)
{
    uint32_t character;
    *text += tn_utf8_decode(*text, strnlen(*text, 4), &character);
    return character;
}

void tn_quote_shell(struct tn_buf *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
    if (*text && !text[strspn(text, plain)]) {
        tn_buf_puts(out, text);
        return;
    }
    char *escaped = tn_replace(text, "'", "'\\''");
    tn_buf_printf(out, "'%s'", escaped);
    free(escaped);
}

void tn_quote_python(struct tn_buf *out, const char *text)
{
    char quote = strchr(text, '"') && !strchr(text, '\'') ? '\'' : '"';
    tn_buf_putc(out, quote);
    while (*text) {
        const char *start = text;
        uint32_t c = next_character(&text);
        if (c == TN_UTF8_REPLACEMENT && text == start + 1)
            tn_buf_printf(out, "\\udc%02x", (unsigned char)*start); /* as os.fsdecode gives it */
        else if (c == '\\' || c == (uint32_t)quote)
            tn_buf_printf(out, "\\%c", (char)c);
        else if (c == '\n')
            tn_buf_puts(out, "\\n");
        else if (c == '\r')
            tn_buf_puts(out, "\\r");
        else if (c == '\t')
            tn_buf_puts(out, "\\t");
        else if (tn_utf8_is_control(c))
            tn_buf_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            tn_utf8_encode(out, c);
    }
    tn_buf_putc(out, quote);
}

void tn_quote_comment(struct tn_buf *out, const char *text)
{
    while (*text) {
        uint32_t c = next_character(&text);
        tn_utf8_encode(out, tn_utf8_is_control(c) ? ' ' : c);
    }
}

void tn_quote_markup(struct tn_buf *out, const char *text)
{
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
    };
    struct tn_buf clean = {0};
    tn_sanitize(&clean, text, strlen(text));
    for (const char *at = tn_buf_str(&clean); *at;) {
        uint32_t c = next_character(&at);
        bool allowed_in_xml = c != 0xFFFE && c != 0xFFFF;
        if (c < TN_COUNT(entities) && entities[c])
            tn_buf_puts(out, entities[c]);
        else
            tn_utf8_encode(out, allowed_in_xml ? c : TN_UTF8_REPLACEMENT);
    }
    tn_buf_release(&clean);
}

void tn_quote_csv(struct tn_buf *out, const char *text)
{
    double number;
    bool formula = *text && strchr("=+-@\t\r", *text) && !tn_parse_double(text, &number);
    if (!formula && !strpbrk(text, ",\"\r\n")) {
        tn_buf_puts(out, text);
        return;
    }
    char *escaped = tn_replace(text, "\"", "\"\"");
    tn_buf_printf(out, "\"%s%s\"", formula ? "'" : "", escaped);
    free(escaped);
}

void tn_put_double(struct tn_buf *out, double value)
{
    if (!isfinite(value)) {
        tn_buf_puts(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    char scientific[32];
    int decimals = 0;
    for (;; decimals++) {
        (void)snprintf(scientific, sizeof(scientific), "%.*e", decimals, value);
        if (decimals == 16 || strtod(scientific, NULL) == value)
            break;
    }
    int exponent = (int)strtol(strchr(scientific, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        tn_buf_puts(out, scientific);
    else
        tn_buf_printf(out, "%.*f", TN_MAX(decimals - exponent, 1), value);
}
