/* cJSON's own printer rounds doubles, writes large integers with an exponent, and passes broken
 * UTF-8 and terminal controls through; this one does none of that. */
#include "base/json.h"

#include "base/quote.h"
#include "base/utf8.h"

#include <math.h>

enum { ONE_LINE = -1 };

static void put_escaped(struct tn_buf *out, uint32_t c)
{
    if (c == '"' || c == '\\')
        tn_buf_printf(out, "\\%c", (char)c);
    else if (c == '\n')
        tn_buf_puts(out, "\\n");
    else if (c == '\t')
        tn_buf_puts(out, "\\t");
    else if (tn_utf8_is_control(c))
        tn_buf_printf(out, "\\u%04x", c);
    else
        tn_utf8_encode(out, c);
}

static void put_string(struct tn_buf *out, const char *text)
{
    tn_buf_putc(out, '"');
    while (text && *text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            text++;
        tn_buf_add(out, plain, (size_t)(text - plain));
        if (*text) {
            uint32_t c;
            text += tn_utf8_decode(text, strnlen(text, 4), &c);
            put_escaped(out, c);
        }
    }
    tn_buf_putc(out, '"');
}

static void put_number(struct tn_buf *out, double value)
{
    if (fabs(value) <= 0x1p53 && value == floor(value)) {
        tn_buf_printf(out, "%lld", (long long)value);
        return;
    }
    const char *quote = isfinite(value) ? "" : "\"";
    tn_buf_puts(out, quote);
    tn_put_double(out, value);
    tn_buf_puts(out, quote);
}

static void put_break(struct tn_buf *out, int depth)
{
    if (depth != ONE_LINE) {
        tn_buf_putc(out, '\n');
        tn_buf_repeat(out, "  ", (size_t)depth);
    }
}

static void put_value(struct tn_buf *out, const cJSON *value, int depth);

static void put_container(struct tn_buf *out, const cJSON *container, int depth)
{
    bool is_object = cJSON_IsObject(container);
    int inner = depth == ONE_LINE ? ONE_LINE : depth + 1;
    tn_buf_putc(out, is_object ? '{' : '[');
    TN_JSON_EACH (item, container) {
        put_break(out, inner);
        if (is_object) {
            put_string(out, item->string);
            tn_buf_puts(out, depth == ONE_LINE ? ":" : ": ");
        }
        put_value(out, item, inner);
        if (item->next)
            tn_buf_putc(out, ',');
        else
            put_break(out, depth);
    }
    tn_buf_putc(out, is_object ? '}' : ']');
}

static void put_value(struct tn_buf *out, const cJSON *value, int depth)
{
    if (cJSON_IsString(value))
        put_string(out, value->valuestring);
    else if (cJSON_IsNumber(value))
        put_number(out, value->valuedouble);
    else if (cJSON_IsBool(value))
        tn_buf_puts(out, cJSON_IsTrue(value) ? "true" : "false");
    else if (cJSON_IsObject(value) || cJSON_IsArray(value))
        put_container(out, value, depth);
    else if (cJSON_IsRaw(value))
        tn_buf_puts(out, value->valuestring);
    else
        tn_buf_puts(out, "null");
}

void tn_json_put(struct tn_buf *out, const cJSON *value)
{
    put_value(out, value, ONE_LINE);
}

void tn_json_put_pretty(struct tn_buf *out, const cJSON *value)
{
    put_value(out, value, 0);
    tn_buf_putc(out, '\n');
}

char *tn_json_text(const cJSON *value)
{
    struct tn_buf out = {0};
    tn_json_put(&out, value);
    return tn_buf_detach(&out);
}
