#include "base/typed.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

static const struct {
    uint32_t first, last;
    char plain;
} lookalikes[] = {
    {0x09, 0x09, ' '},     {0xA0, 0xA0, ' '},     {0x2000, 0x200B, ' '},  {0x202F, 0x202F, ' '},
    {0x3000, 0x3000, ' '}, {0xFEFF, 0xFEFF, ' '}, {0x2018, 0x201B, '\''}, {0xB4, 0xB4, '\''},
    {0x201C, 0x201F, '"'}, {0xAB, 0xAB, '"'},     {0xBB, 0xBB, '"'},      {0x2010, 0x2015, '-'},
    {0x2212, 0x2212, '-'},
};

static uint32_t first_character(const char *text, size_t *len)
{
    uint32_t c = 0;
    *len = *text ? tn_utf8_decode(text, strnlen(text, 4), &c) : 0;
    return c;
}

char tn_typed_char(const char *text, size_t *len)
{
    uint32_t c = first_character(text, len);
    for (size_t i = 0; i < TN_COUNT(lookalikes); i++)
        if (c >= lookalikes[i].first && c <= lookalikes[i].last)
            return lookalikes[i].plain;
    return *text;
}

const char *tn_typed_skip_space(const char *text)
{
    size_t len;
    while (tn_typed_char(text, &len) == ' ')
        text += len;
    return text;
}

/* Dashes, dots, arrows, shapes, dingbats, and the symbol font's characters that Word pastes. */
static bool is_bullet_sign(uint32_t c)
{
    return c == 0xB7 || (c >= 0x2010 && c <= 0x2015) || (c >= 0x2022 && c <= 0x2023) ||
           c == 0x2043 || (c >= 0x2190 && c <= 0x21FF) || c == 0x2212 || c == 0x2219 ||
           (c >= 0x25A0 && c <= 0x27BF) || c == 0x30FB || (c >= 0xF000 && c <= 0xF0FF);
}

static size_t ascii_bullet_length(const char *text)
{
    if (*text && strchr("-*+", *text))
        return strspn(text, *text == '-' ? "-" : "*+");
    const char *label = text + (*text == '(');
    size_t len = islower((unsigned char)*label) ? 1 : strspn(label, "0123456789");
    return len && label[len] && strchr(".)", label[len]) ? (size_t)(label - text) + len + 1 : 0;
}

const char *tn_typed_after_bullet(const char *text)
{
    size_t len;
    text = tn_typed_skip_space(text);
    if (!is_bullet_sign(first_character(text, &len))) {
        len = ascii_bullet_length(text);
        if (!len || tn_typed_skip_space(text + len) == text + len)
            return NULL;
    }
    text = tn_typed_skip_space(text + len);
    bool boxed = text[0] == '[' && text[1] && strchr(" xX", text[1]) && text[2] == ']';
    return boxed ? tn_typed_skip_space(text + 3) : text;
}

static bool is_curly_quote(const char *text, size_t *len)
{
    char plain = tn_typed_char(text, len);
    return *len > 1 && (plain == '"' || plain == '\'');
}

char *tn_typed_bare(const char *text)
{
    const char *start = tn_typed_skip_space(text), *last = start, *end = start;
    size_t len, opening;
    for (const char *at = start; *at; at += len) {
        if (tn_typed_char(at, &len) != ' ') {
            last = at;
            end = at + len;
        }
    }
    if (last > start && is_curly_quote(start, &opening) && is_curly_quote(last, &len))
        return tn_strndup(start + opening, (size_t)(last - start) - opening);
    return tn_strndup(start, (size_t)(end - start));
}
