/* One line that the user types, with the shell's editing keys. {0} is an empty one. */
#ifndef TN_WIDGETS_INPUT_H
#define TN_WIDGETS_INPUT_H

#include "widgets/canvas.h"

struct tn_input {
    struct tn_buf text;
    size_t cursor; /* a byte offset */
};

/* Line breaks and other control characters become spaces. text may be NULL. */
void tn_input_insert(struct tn_input *input, const char *text);
bool tn_input_press(struct tn_input *input, uint32_t key); /* false if it is no editing key */
/* Wraps over the rows of rect, scrolls to the cursor, and puts the canvas's cursor there. */
void tn_input_draw(const struct tn_input *input, struct tn_canvas *canvas, struct tn_rect rect);
void tn_input_release(struct tn_input *input);

#endif
