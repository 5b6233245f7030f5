/* A grid of cells in memory. Views draw here and a thin layer paints it on the terminal, so that
 * screens are tested without one. Drawing is clipped: any rectangle is safe, even an empty one.
 *
 * Views write Unicode, and an ASCII canvas substitutes it. Keep to the glyphs it knows:
 * ✓ ✗ ◆ ● ○ • · … → ← ↑ ↓ ▸ ▲ ▼ › × ≈ ± █ ░ ▁▂▃▄▅▆▇ and the light box-drawing lines. */
#ifndef TN_WIDGETS_CANVAS_H
#define TN_WIDGETS_CANVAS_H

#include "widgets/styled.h"

struct tn_rect {
    int x, y, width, height;
};

/* Each takes up to that many rows or columns off *from, and returns them. */
struct tn_rect tn_cut_top(struct tn_rect *from, int rows);
struct tn_rect tn_cut_bottom(struct tn_rect *from, int rows);
struct tn_rect tn_cut_left(struct tn_rect *from, int columns);
struct tn_rect tn_cut_right(struct tn_rect *from, int columns);
struct tn_rect tn_rect_inset(struct tn_rect rect, int columns, int rows);
bool tn_rect_has(struct tn_rect rect, int x, int y);

enum { TN_WIDE_COLUMNS = 120 }; /* from this width on, screens put more panes side by side */

struct tn_cell {
    uint32_t character; /* 0 in the right half of a wide one */
    uint32_t mark;      /* a combining character, or 0 */
    tn_style style;
};

struct tn_canvas {
    int width, height;
    struct tn_cell *cells; /* row by row */
    bool ascii;
    int cursor_x, cursor_y; /* where typing goes; cursor_x is -1 when nowhere */
};

/* Makes it blank at that size. Start from {0}. */
void tn_canvas_reset(struct tn_canvas *canvas, int width, int height);
void tn_canvas_release(struct tn_canvas *canvas);
void tn_canvas_dump(const struct tn_canvas *canvas, struct tn_buf *out); /* the text alone */

void tn_draw_char(struct tn_canvas *canvas, int x, int y, uint32_t character, tn_style style);
void tn_draw_fill(struct tn_canvas *canvas, struct tn_rect rect, uint32_t character,
                  tn_style style);
/* Makes what is there dim, as behind a dialog. */
void tn_draw_fade(struct tn_canvas *canvas, struct tn_rect rect);
/* Lays a role over what is there. */
void tn_draw_layer(struct tn_canvas *canvas, struct tn_rect rect, enum tn_role layer);

/* Each draws one line on the first row of rect, ends it with … if it is too long, and returns
 * the cells used. */
int tn_draw_styled(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *line);
int tn_draw_right(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *line);
int tn_draw_text(struct tn_canvas *canvas, struct tn_rect rect, tn_style style, const char *format,
                 ...) TN_PRINTF(4, 5);
/* Bytes [start, end) of text, less their first `skip` cells. */
int tn_draw_slice(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_styled *text,
                  size_t start, size_t end, int skip);

/* Clears rect, draws a pane's border with a title (or NULL), and returns the inside. */
struct tn_rect tn_draw_frame(struct tn_canvas *canvas, struct tn_rect rect, const char *title,
                             bool focused);
/* Puts a short note, such as a position, at the right of a frame's lower border. */
void tn_draw_footnote(struct tn_canvas *canvas, struct tn_rect frame, const char *note);
/* Shows on the right border which part of the rows is in view, unless all are. */
void tn_draw_scrollbar(struct tn_canvas *canvas, struct tn_rect frame, size_t first, size_t shown,
                       size_t total, bool focused);
/* Dim text in the middle of an empty pane: say why it is empty and what to do. */
void tn_draw_placeholder(struct tn_canvas *canvas, struct tn_rect rect, const char *text);

/* Where a line of text that starts at `start` breaks so as to fit `width` cells. Always advances.
 */
size_t tn_wrap_point(const char *text, size_t start, size_t end, int width);

#endif
