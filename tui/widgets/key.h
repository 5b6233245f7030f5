/* A key press is a character's code point, or one of these. Ctrl-A is 1, as terminals send it. */
#ifndef TN_WIDGETS_KEY_H
#define TN_WIDGETS_KEY_H

#include "base/buf.h"

#define TN_CTRL(letter) ((letter)&0x1F)

enum {
    TN_PRESS_NONE = 0,
    TN_PRESS_TAB = '\t',
    TN_PRESS_ENTER = '\r',
    TN_PRESS_ESCAPE = 0x1B,
    TN_PRESS_BACKSPACE = 0x7F,
    TN_PRESS_UP = 0x110000,
    TN_PRESS_DOWN,
    TN_PRESS_LEFT,
    TN_PRESS_RIGHT,
    TN_PRESS_HOME,
    TN_PRESS_END,
    TN_PRESS_PAGE_UP,
    TN_PRESS_PAGE_DOWN,
    TN_PRESS_INSERT,
    TN_PRESS_DELETE,
    TN_PRESS_BACK_TAB,
    TN_PRESS_F1,
    TN_PRESS_F12 = TN_PRESS_F1 + 11,
};

/* Reads "a", "Enter", "ctrl-d", "C-d", "^D", "F5"… TN_PRESS_NONE if it names no key. */
uint32_t tn_press_parse(const char *name);
void tn_press_put_name(struct tn_buf *out, uint32_t key);
bool tn_press_is_text(uint32_t key);

#endif
