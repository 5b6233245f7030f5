/* Text with a style for each byte. {0} is an empty one. Whatever is added is sanitised and has
 * its tabs expanded, so any text may be passed. It may hold many lines. */
#ifndef TN_WIDGETS_STYLED_H
#define TN_WIDGETS_STYLED_H

#include "base/buf.h"
#include "widgets/role.h"

struct tn_styled {
    struct tn_buf text;
    tn_style *styles; /* one for each byte of text */
    size_t styles_cap;
};

void tn_styled_add(struct tn_styled *out, tn_style style, const char *bytes, size_t len);
void tn_styled_puts(struct tn_styled *out, tn_style style, const char *text); /* text may be NULL */
void tn_styled_printf(struct tn_styled *out, tn_style style, const char *format, ...)
    TN_PRINTF(3, 4);
void tn_styled_repeat(struct tn_styled *out, tn_style style, const char *text, int times);
/* The end of a name or a path, after … if it is wider than that. */
void tn_styled_tail(struct tn_styled *out, tn_style style, const char *text, int width);
/* Appends bytes [start, end) of another, or all of it. */
void tn_styled_slice(struct tn_styled *out, const struct tn_styled *from, size_t start, size_t end);
void tn_styled_append(struct tn_styled *out, const struct tn_styled *from);

/* Adds spaces until the last line is that many cells wide. */
void tn_styled_pad(struct tn_styled *out, int width);
/* Adds a line of a detail pane: a dim label padded to `width`, then the value. */
void tn_styled_field(struct tn_styled *out, const char *label, int width, tn_style style,
                     const char *value);
/* Ends the last line, unless it is empty. */
void tn_styled_end_line(struct tn_styled *out);

/* Lays a role over bytes [start, end). */
void tn_styled_layer(struct tn_styled *text, size_t start, size_t end, enum tn_role layer);

/* Where the line that holds byte `start` ends: at its LF, or at the end of the text. */
size_t tn_styled_line_end(const struct tn_styled *text, size_t start);

int tn_styled_width(const struct tn_styled *line); /* in cells */
void tn_styled_clear(struct tn_styled *text);      /* keeps the memory */
void tn_styled_release(struct tn_styled *text);

int tn_char_width(uint32_t character); /* 0, 1 or 2 cells */
int tn_text_width(const char *bytes, size_t len);

#endif
