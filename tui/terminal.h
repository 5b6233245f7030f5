/* The only code that knows curses. There is one terminal, so its state is the module's. */
#ifndef TN_TERMINAL_H
#define TN_TERMINAL_H

#include "theme.h"
#include "widgets/canvas.h"

enum tn_input_kind {
    TN_INPUT_KEY,
    TN_INPUT_PASTE,
    TN_INPUT_CLICK,
    TN_INPUT_WHEEL,
    TN_INPUT_PROBE, /* a test asks to be told when all is drawn: see tests/e2e/terminal.py */
};

struct tn_terminal_input {
    enum tn_input_kind kind;
    uint32_t key;
    int x, y, rows;
    const char *text; /* of a paste; borrowed until the next read */
    bool until_idle;  /* the probe also waits for the engine */
};

/* After this the terminal is restored even if the program crashes. */
tn_rc tn_terminal_open(struct tn_err *err);
void tn_terminal_close(void);
/* Hand the terminal to the shell or an editor, and take it back. */
void tn_terminal_leave(void);
void tn_terminal_return(void);

bool tn_terminal_is_utf8(void);
bool tn_terminal_has_colour(void);
void tn_terminal_use_theme(const struct tn_theme *theme);
void tn_terminal_use_mouse(bool on);
void tn_terminal_measure(int *width, int *height); /* also takes in a new size */

bool tn_terminal_read(struct tn_terminal_input *input); /* false if nothing is waiting */
void tn_terminal_paint(const struct tn_canvas *canvas, bool from_scratch);
void tn_terminal_copy(const char *text);
void tn_terminal_answer_probe(void);

#endif
