/* What lies over a screen and takes the keys: a question, a prompt, a picker, or text to read. */
#ifndef TN_OVERLAY_H
#define TN_OVERLAY_H

#include "screen.h"
#include "widgets/input.h"

enum tn_overlay_kind {
    TN_OVERLAY_TEXT,
    TN_OVERLAY_CONFIRM,
    TN_OVERLAY_PROMPT,
    TN_OVERLAY_PICKER,
    TN_OVERLAY_SEARCH, /* finds or filters in a pane while it is typed, on the status line */
};

struct tn_overlay {
    enum tn_overlay_kind kind;
    struct tn_screen *owner; /* it goes when that screen does; NULL for the workbench's own */
    char *title;
    char *verb;
    struct tn_pager body;
    struct tn_input input;
    struct tn_choices choices;
    TN_VEC(struct tn_ranked {
        size_t choice; /* SIZE_MAX for the typed text itself */
        int score;
    }) ranked;
    struct tn_table list;
    struct tn_table_column columns[3];
    struct tn_pane searched;
    size_t search_origin;

    void *context;
    tn_text_fn *on_text;
    tn_confirm_fn *on_yes;
};

struct tn_app;

/* Adds one on top, and returns it to be filled in. body may be NULL. */
struct tn_overlay *tn_overlay_push(struct tn_app *app, enum tn_overlay_kind kind, const char *title,
                                   const struct tn_styled *body);
struct tn_overlay *tn_overlay_push_picker_take(struct tn_app *app, const char *title,
                                               struct tn_choices *choices);
struct tn_overlay *tn_overlay_top(const struct tn_app *app); /* or NULL */
void tn_overlay_free(struct tn_overlay *overlay);

/* These act on the top one. */
void tn_overlay_press(struct tn_app *app, uint32_t key);
void tn_overlay_paste(struct tn_app *app, const char *text);
void tn_overlay_put_keys(const struct tn_app *app, struct tn_styled *bar);

void tn_overlay_draw(struct tn_overlay *overlay, struct tn_canvas *canvas, struct tn_rect area,
                     struct tn_rect status_line);

#endif
