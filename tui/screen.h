/* What a screen is, and all that it may ask of the workbench.
 *
 * The workbench draws the title row, the status line (notices, errors, and progress with an
 * estimate) and the key bar; a screen draws what is between. It also does the following, so a
 * screen handles only its own actions: Tab, zoom, clicks, moving, find, filter, sort, wrap, copy,
 * help, the palette, pause, cancel and quit. Everything is drawn again after each key or event.
 *
 * To add a screen: define its ops, name them in views/screens.def, and give it a scope of the same
 * name in actions.def. views/compare.c is an example. */
#ifndef TN_SCREEN_H
#define TN_SCREEN_H

#include "action.h"
#include "base/json.h"
#include "config/config.h"
#include "widgets/pager.h"
#include "widgets/table.h"

struct tn_screen; /* the workbench's handle on one open screen */

/* A part of the screen that can have the focus: a table or a pager. */
struct tn_pane {
    struct tn_table *table;
    struct tn_pager *pager;
    const char *scope; /* more actions for this pane, or NULL */
};

enum {
    TN_MAX_PANES = 6,
    TN_TITLE_MARGINS = 9, /* the cells of the title row that a screen cannot use */
};

/* `self` is what open returned. Only name, open, close, panes and draw are required. */
struct tn_screen_ops {
    const char *name;
    /* args is an object, borrowed for the call. When the command line starts a job on this
     * screen, args are that job's, with its name under "job"; the workbench starts it. */
    void *(*open)(struct tn_screen *screen, const cJSON *args);
    void (*close)(void *self);
    /* Lists the panes in Tab's order and returns their number. */
    size_t (*panes)(void *self, struct tn_pane panes[TN_MAX_PANES]);
    /* Runs before each draw: the place to notice a new selection and load its detail. */
    void (*sync)(void *self);
    void (*draw)(void *self, struct tn_canvas *canvas, struct tn_rect area);
    void (*title)(void *self, struct tn_styled *left, struct tn_styled *right);
    /* For the status line, when there is no message or progress to show. */
    void (*status)(void *self, struct tn_styled *out);
    /* Does a millisecond or so of a long task between frames. False if there was none. */
    bool (*work)(void *self);
    /* Sees every action first. False leaves it to the workbench, or to the key's next meaning. */
    bool (*act)(void *self, enum tn_action action);
    /* NULL if the action can be used now; else the reason, which is shown in its place. */
    const char *(*why_not)(void *self, enum tn_action action);
    /* Sees every event, also while covered by another screen. That includes a job's `reply`. */
    void (*event)(void *self, const char *type, const cJSON *event);
    void (*uncovered)(void *self);           /* the screen above it was closed */
    bool (*click)(void *self, int x, int y); /* for what is not a pane; true if it was dealt with */
};

/* Panes */

bool tn_screen_focused(const struct tn_screen *screen, const void *table_or_pager);
void tn_screen_focus(struct tn_screen *screen, const void *table_or_pager);
/* What Esc does first: clears a search, ends a zoom, or focuses the first pane. False if none. */
bool tn_screen_back_out(struct tn_screen *screen);
/* Each draws a pane with the focus shown, or across the whole screen when zoomed. A pane that
 * does not fit need not be drawn until it has the focus. */
void tn_screen_draw_table(struct tn_screen *screen, struct tn_table *table, struct tn_rect frame,
                          const char *title);
void tn_screen_draw_pager(struct tn_screen *screen, struct tn_pager *pager, struct tn_rect frame,
                          const char *title);
struct tn_rect tn_screen_area(const struct tn_screen *screen); /* as `draw` last got it */
/* The frame that a pane would be drawn in, for text that is laid out to its width. */
struct tn_rect tn_screen_frame(const struct tn_screen *screen, const void *table_or_pager,
                               struct tn_rect frame);

/* The engine. No callback is made once the screen that asked has closed. */

struct tn_engine_reply {
    bool ok;
    cJSON *result;     /* an object; the callback may detach what it wants to keep */
    const cJSON *args; /* as they were sent */
    struct tn_err err; /* unless ok */
    bool handled;      /* set it to keep a failure off the status line */
};
typedef void tn_reply_fn(void *context, struct tn_engine_reply *reply);

/* Sends a query or starts a job. args and on_reply may be NULL. */
void tn_screen_send_take(struct tn_screen *screen, const char *command, cJSON *args,
                         tn_reply_fn *on_reply, void *context);
const char *tn_screen_job(const struct tn_screen *screen); /* the running job's command, or NULL */
bool tn_screen_paused(const struct tn_screen *screen);
bool tn_screen_busy(const struct tn_screen *screen);    /* a job runs, and waits for nobody */
bool tn_screen_loading(const struct tn_screen *screen); /* a query of its own is unanswered */

/* Other screens */

void tn_screen_open_take(struct tn_screen *screen, const char *name, cJSON *args); /* or NULL */
/* Opens a screen and starts a job on it, as the command line does. */
void tn_screen_start_take(struct tn_screen *screen, const char *name, const char *job, cJSON *args);
bool tn_screen_exists(const char *name);
void tn_screen_close(struct tn_screen *screen); /* once the present call has returned */
void tn_screen_close_above(struct tn_screen *screen);

/* The user. Strings are copied, and no callback is made if the user backs out. */

typedef void tn_text_fn(void *context, const char *text);
typedef void tn_confirm_fn(void *context);

/* One line on the status line. style is TN_ROLE_TEXT, _GOOD, _WARNING or _BAD. */
void tn_screen_say(struct tn_screen *screen, tn_style style, const char *format, ...)
    TN_PRINTF(3, 4);
void tn_screen_prompt(struct tn_screen *screen, const char *title, const char *initial,
                      tn_text_fn *on_text, void *context);
/* Only `y` confirms. `verb` says what it does ("delete"); body may be NULL. */
void tn_screen_confirm(struct tn_screen *screen, const char *title, const struct tn_styled *body,
                       const char *verb, tn_confirm_fn *on_yes, void *context);
/* Text to read and dismiss. */
void tn_screen_show(struct tn_screen *screen, const char *title, const struct tn_styled *body);

/* A list that is narrowed by fuzzy typing. Add choices to {0}, then pass it on. */
struct tn_choice {
    char *value; /* what the callback gets */
    char *label;
    char *detail;
};
struct tn_choices {
    TN_VEC(struct tn_choice) list;
    bool free_text; /* what was typed may be chosen too */
};
/* label (else the value is shown) and detail may be NULL. */
void tn_choices_add(struct tn_choices *choices, const char *value, const char *label,
                    const char *detail);
void tn_choices_release(struct tn_choices *choices);
void tn_screen_pick_take(struct tn_screen *screen, const char *title, struct tn_choices *choices,
                         tn_text_fn *on_pick, void *context);

/* Opens text in the user's editor at a line (from 1; 0 for none), in a scratch file of that name.
 * Calls back with the new text if it was changed. */
void tn_screen_edit(struct tn_screen *screen, const char *file_name, const char *text, int line,
                    tn_text_fn *on_edited, void *context);
/* Saves text that would else be lost in a new file of the workspace. Returns its path, which the
 * caller frees, or says why it could not and returns NULL. */
char *tn_screen_keep(struct tn_screen *screen, const char *file_name, const char *text);
void tn_screen_copy(struct tn_screen *screen, const char *text); /* and says so */
/* Drops keys that were typed before now, so that they cannot answer what the user has not seen. */
void tn_screen_drop_typeahead(struct tn_screen *screen);

/* The first key bound to an action, for hints; ":name" if there is none. Borrowed. */
const char *tn_screen_key(const struct tn_screen *screen, enum tn_action action);
double tn_screen_time(const struct tn_screen *screen); /* wall time; fixed in tests */
double tn_screen_now(const struct tn_screen *screen);  /* as tn_now(); fixed in tests */
const struct tn_config *tn_screen_config(const struct tn_screen *screen);

#endif
