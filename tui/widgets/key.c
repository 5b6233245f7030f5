#include "widgets/key.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

/* A key's first name is the one shown. */
static const struct {
    const char *name;
    uint32_t key;
} named_keys[] = {
    {"Space", ' '},
    {"Tab", TN_PRESS_TAB},
    {"Enter", TN_PRESS_ENTER},
    {"Return", TN_PRESS_ENTER},
    {"Esc", TN_PRESS_ESCAPE},
    {"Escape", TN_PRESS_ESCAPE},
    {"Backspace", TN_PRESS_BACKSPACE},
    {"Up", TN_PRESS_UP},
    {"Down", TN_PRESS_DOWN},
    {"Left", TN_PRESS_LEFT},
    {"Right", TN_PRESS_RIGHT},
    {"Home", TN_PRESS_HOME},
    {"End", TN_PRESS_END},
    {"PgUp", TN_PRESS_PAGE_UP},
    {"PageUp", TN_PRESS_PAGE_UP},
    {"PgDn", TN_PRESS_PAGE_DOWN},
    {"PageDown", TN_PRESS_PAGE_DOWN},
    {"Insert", TN_PRESS_INSERT},
    {"Delete", TN_PRESS_DELETE},
    {"Del", TN_PRESS_DELETE},
    {"Shift-Tab", TN_PRESS_BACK_TAB},
    {"Shift+Tab", TN_PRESS_BACK_TAB},
};

bool tn_press_is_text(uint32_t key)
{
    return key >= ' ' && key < TN_PRESS_UP && !tn_utf8_is_control(key);
}

static uint32_t parse_control(const char *name)
{
    static const char *const prefixes[] = {"ctrl-", "ctrl+", "control-", "c-", "^"};
    for (size_t i = 0; i < TN_COUNT(prefixes); i++) {
        size_t len = strlen(prefixes[i]);
        if (strncasecmp(name, prefixes[i], len) == 0 && isalpha((unsigned char)name[len]) &&
            name[len + 1] == '\0')
            return TN_CTRL((uint32_t)name[len]);
    }
    return TN_PRESS_NONE;
}

uint32_t tn_press_parse(const char *name)
{
    size_t len = strlen(name);
    uint32_t character;
    if (len > 0 && tn_utf8_decode(name, len, &character) == len)
        return tn_press_is_text(character) ? character : TN_PRESS_NONE;
    for (size_t i = 0; i < TN_COUNT(named_keys); i++)
        if (tn_equal_fold(name, named_keys[i].name))
            return named_keys[i].key;
    int64_t number;
    if ((*name == 'F' || *name == 'f') && tn_parse_int(name + 1, &number) && number >= 1 &&
        number <= TN_PRESS_F12 - TN_PRESS_F1 + 1)
        return TN_PRESS_F1 + (uint32_t)number - 1;
    return parse_control(name);
}

void tn_press_put_name(struct tn_buf *out, uint32_t key)
{
    for (size_t i = 0; i < TN_COUNT(named_keys); i++)
        if (named_keys[i].key == key) {
            tn_buf_puts(out, named_keys[i].name);
            return;
        }
    if (key >= TN_PRESS_F1)
        tn_buf_printf(out, "F%u", key - TN_PRESS_F1 + 1);
    else if (key < ' ')
        tn_buf_printf(out, "Ctrl-%c", (char)(key + '@'));
    else
        tn_utf8_encode(out, key);
}
