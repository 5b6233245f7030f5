/* Scrolls text, with find, wrap and follow. {0} is an empty one. It touches only the lines on
 * screen. The workbench scrolls, finds and copies in the focused pager by itself. */
#ifndef TN_WIDGETS_PAGER_H
#define TN_WIDGETS_PAGER_H

#include "base/vec.h"
#include "widgets/canvas.h"

/* Lines that the pager does not hold, such as those of a file. */
struct tn_pager_source {
    void *context;
    size_t (*count)(void *context);
    void (*line)(void *context, size_t index, struct tn_styled *out);
};

/* A search goes on between frames, so that a long text never holds up the keys. */
struct tn_pager_find {
    char *needle;
    TN_VEC(size_t) lines; /* those that match, ascending */
    size_t scanned;
    size_t current; /* the line last jumped to */
    bool landed;    /* whether `current` is set */
    int pending;    /* the direction of a jump that waits for the scan, or 0 */
};

struct tn_pager {
    /* The owner may set these at any time. */
    bool wrap;
    bool code;         /* wrapped rows are marked, since their indentation could mislead */
    bool follow;       /* stays at the end as lines come; scrolling up ends it */
    bool live;         /* going to the end turns `follow` on again */
    int gutter;        /* cells that start each line and never scroll or wrap */
    bool has_cursor;   /* a line is selected */
    const char *empty; /* shown when there is no text */
    struct tn_pager_source source; /* if set, used instead of the pager's own text */

    struct tn_styled text;
    TN_VEC(size_t) starts; /* of each line of text */
    size_t top;            /* the first line on screen */
    int top_row;           /* and how many of its wrapped rows are above the screen */
    size_t bottom;         /* the last line on screen, as last drawn */
    size_t cursor;
    size_t reveal; /* a line + 1 that the next draw brings into view, or 0 */
    int column;
    struct tn_pager_find find;
    struct tn_rect frame, body; /* as last drawn */
};

/* Replaces the text and leaves *text empty. The position stays; tn_pager_go(pager, 0) resets it. */
void tn_pager_set_take(struct tn_pager *pager, struct tn_styled *text);
void tn_pager_append(struct tn_pager *pager, tn_style style, const char *text);
size_t tn_pager_count(const struct tn_pager *pager);
void tn_pager_line(const struct tn_pager *pager, size_t index, struct tn_styled *out); /* appends */
/* The rows that the text needs at that width, up to `most`: for a pane that fits its text. */
int tn_pager_rows(const struct tn_pager *pager, int width, int most);

void tn_pager_move(struct tn_pager *pager, long rows);
void tn_pager_go(struct tn_pager *pager, size_t line); /* from 0; brings it into view */
void tn_pager_end(struct tn_pager *pager);

/* Case counts only if the needle has a capital. NULL ends the search. */
void tn_pager_find(struct tn_pager *pager, const char *needle);
void tn_pager_find_next(struct tn_pager *pager, int direction);
bool tn_pager_work(struct tn_pager *pager); /* searches a little; false if there was no need */

/* Draws it as a framed pane, with its position and match count on the border. */
void tn_pager_draw(struct tn_pager *pager, struct tn_canvas *canvas, struct tn_rect frame,
                   const char *title, bool focused);
/* Moves the cursor to a point. False if that is outside the pane. */
bool tn_pager_click(struct tn_pager *pager, int x, int y);
void tn_pager_release(struct tn_pager *pager);

#endif
