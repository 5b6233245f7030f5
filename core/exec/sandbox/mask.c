#include "exec/sandbox/mask.h"

#include "base/hash.h"
#include "base/text.h"
#include "config/passed.h"

/* pytest leaves about a dozen characters at each end of a long string. */
enum { PIECE_BYTES = 10, LONGEST_PIECE = 31, SHORTEST_ENCODED = 6, MAX_HELD_BYTES = 1 << 16 };

static void add_pieces(struct tn_strvec *pieces, const char *text, size_t width)
{
    size_t len = strlen(text);
    width = TN_MIN(width, len);
    for (size_t i = 0; i + width <= len; i++)
        tn_strvec_push_take(pieces, tn_strndup(text + i, width));
}

/* As a string literal spells it. */
static void add_escaped(struct tn_strvec *pieces, const char *value, const char *escaped)
{
    struct tn_buf text = {0};
    for (const char *c = value; *c; c++) {
        if (*c == '\n' || strchr(escaped, *c))
            tn_buf_putc(&text, '\\');
        tn_buf_putc(&text, *c == '\n' ? 'n' : *c);
    }
    add_pieces(pieces, text.data, PIECE_BYTES);
    tn_buf_release(&text);
}

/* The digits that the value alone decides, when `before` bytes precede it. */
static void add_encoded(struct tn_strvec *pieces, const char *value, const char *digits,
                        size_t digit_bits, size_t before)
{
    struct tn_buf text = {0};
    size_t first = (digit_bits - 8 * before % digit_bits) % digit_bits;
    size_t bits = 8 * strlen(value);
    for (size_t at = first; at + digit_bits <= bits; at += digit_bits) {
        size_t digit = 0;
        for (size_t bit = at; bit < at + digit_bits; bit++)
            digit = 2 * digit + (((unsigned char)value[bit / 8] >> (7 - bit % 8)) & 1);
        tn_buf_putc(&text, digits[digit]);
    }
    if (text.len >= SHORTEST_ENCODED)
        add_pieces(pieces, text.data, 8 * (size_t)PIECE_BYTES / digit_bits);
    tn_buf_release(&text);
}

void tn_mask_pieces_add(struct tn_strvec *pieces, const char *assignment)
{
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (!tn_passed_is_secret(assignment))
        return;
    const char *value = strchr(assignment, '=') + 1;
    struct tn_strvec lines = {0};
    tn_strvec_split(&lines, value, "\r\n");
    TN_EACH (char *const, line, &lines) /* a path shares short pieces with every other path */
        if (strlen(*line) >= TN_SHORTEST_SECRET)
            add_pieces(pieces, *line, **line == '/' ? LONGEST_PIECE : PIECE_BYTES);
    tn_strvec_release(&lines);
    if (strpbrk(value, "\\'\"\n")) {
        add_escaped(pieces, value, "\\");
        add_escaped(pieces, value, "\\'");
        add_escaped(pieces, value, "\\\"");
    }
    for (size_t before = 0; before < 3; before++)
        add_encoded(pieces, value, base64, 6, before);
    add_encoded(pieces, value, "0123456789abcdef", 4, 0);
}

void tn_mask_pieces_spare(struct tn_strvec *pieces, const char *text)
{
    struct tn_strvec kept = {0};
    TN_EACH (char *const, piece, pieces)
        if (!strstr(text, *piece))
            tn_strvec_push(&kept, *piece);
    tn_strvec_release(pieces);
    *pieces = kept;
}

void tn_mask_init(struct tn_mask *mask, const struct tn_strvec *pieces)
{
    *mask = (struct tn_mask){0};
    TN_EACH (char *const, piece, pieces) {
        tn_set_add(&mask->hashes, tn_hash_bytes(*piece, strlen(*piece)));
        mask->lengths |= UINT32_C(1) << strlen(*piece);
    }
}

void tn_mask_release(struct tn_mask *mask)
{
    tn_set_release(&mask->hashes);
    mask->lengths = 0;
}

static size_t piece_at(const struct tn_mask *mask, const char *bytes, size_t len)
{
    for (size_t width = TN_MIN(len, (size_t)LONGEST_PIECE); width >= TN_SHORTEST_SECRET; width--)
        if (mask->lengths >> width & 1 && tn_set_has(&mask->hashes, tn_hash_bytes(bytes, width)))
            return width;
    return 0;
}

void tn_mask_put(const struct tn_mask *mask, struct tn_buf *out, const char *bytes, size_t len)
{
    size_t masked_to = 0;
    for (size_t i = 0; i < len; i++) {
        size_t width = piece_at(mask, bytes + i, len - i);
        if (width && i >= masked_to)
            tn_buf_puts(out, TN_MASK_TEXT);
        masked_to = TN_MAX(masked_to, i + width);
        if (i >= masked_to)
            tn_buf_putc(out, bytes[i]);
    }
}

void tn_mask_json(const struct tn_mask *mask, cJSON *tree)
{
    if (!mask->lengths)
        return;
    if (cJSON_IsString(tree)) {
        struct tn_buf masked = {0};
        tn_mask_put(mask, &masked, tree->valuestring, strlen(tree->valuestring));
        cJSON_SetValuestring(tree, tn_buf_str(&masked));
        tn_buf_release(&masked);
    }
    TN_JSON_EACH (item, tree)
        tn_mask_json(mask, item);
}

void tn_mask_stream(const struct tn_mask *mask, struct tn_buf *held, const char *bytes, size_t len,
                    tn_output_fn *pass_on, void *context)
{
    if (!mask->lengths) {
        if (len > 0)
            pass_on(context, bytes, len);
        return;
    }
    tn_buf_add(held, bytes, len);
    const char *text = tn_buf_str(held);
    const char *line_end = memrchr(text, '\n', held->len);
    size_t ready = line_end ? (size_t)(line_end - text) + 1 : 0;
    if (len == 0 || held->len - ready > MAX_HELD_BYTES)
        ready = held->len;
    if (ready == 0)
        return;
    struct tn_buf masked = {0};
    tn_mask_put(mask, &masked, text, ready);
    tn_buf_consume(held, ready);
    pass_on(context, masked.data, masked.len);
    tn_buf_release(&masked);
}
