/* The workbench without a terminal: keys and events go in; a canvas, commands and requests come
 * out. workbench.c joins it to a terminal and an engine, and the screen tests to a script.
 * Screens see only screen.h. */
#ifndef TN_APP_H
#define TN_APP_H

#include "keymap.h"
#include "overlay.h"

struct tn_screen {
    struct tn_app *app;
    const struct tn_screen_ops *ops;
    void *self;
    const void *focus; /* a table or a pager; the first pane if it is none of the screen's */
    bool zoomed, closing;
    struct tn_rect area;
    char *zoomed_title;
};

struct tn_front_request {
    int64_t id;
    bool is_job;       /* the engine has begun it as one */
    bool began_screen; /* so it counts as a job even if it is refused */
    cJSON *args;
    struct tn_screen *screen; /* NULL if it is the workbench's own, or once that has closed */
    tn_reply_fn *on_reply;
    void *context;
};

/* What only the owner of the terminal can do. It clears each once it is done. */
struct tn_wishes {
    bool quit, suspend, repaint, drop_typeahead;
    char *clipboard;
    char *theme;
    struct tn_edit {
        char *file_name, *text; /* NULL when there is nothing to edit */
        int line;
        struct tn_screen *screen;
        tn_text_fn *on_edited;
        void *context;
    } edit; /* ended by tn_app_edited */
};

struct tn_front_job {
    char *command; /* NULL when none runs */
    bool paused, cancelling;
    bool waiting; /* for the user */
    cJSON *progress;
    double progress_began, progress_base; /* when the task was first seen, and how far it was */
};

enum { TN_MAX_SCOPES = 4 };

struct tn_app {
    /* Set by the owner, who also keeps the times current. */
    struct tn_keymap keymap;
    const struct tn_config *config;
    int64_t (*send_take)(void *engine, const char *command, cJSON *args);
    void *engine;
    double now, wall_time;
    bool mouse;

    struct tn_wishes wishes;
    TN_VEC(struct tn_screen *) screens;
    TN_VEC(struct tn_overlay *) overlays;
    TN_VEC(struct tn_front_request) requests;
    struct tn_front_job job;
    cJSON *last_job_reply;
    struct tn_styled message, messages;
    double message_time;
    TN_VEC(struct tn_button {
        struct tn_rect rect;
        enum tn_action action;
    }) buttons; /* the key bar, as last drawn */
};

/* app.c */

/* Opens a screen, and starts `job` with the same args unless it is NULL. */
void tn_app_open(struct tn_app *app, const char *screen, const char *job, const cJSON *args);
void tn_app_release(struct tn_app *app);
void tn_app_event(struct tn_app *app, const cJSON *event);
void tn_app_edited(struct tn_app *app, const char *text); /* NULL if the edit was given up */
bool tn_app_work(struct tn_app *app);                     /* false if there was nothing to do */

bool tn_app_loading(const struct tn_app *app); /* a query is unanswered */
bool tn_app_busy(const struct tn_app *app);    /* a job is getting on, so clocks must move */

struct tn_screen *tn_app_top(const struct tn_app *app);
/* Closes the screens that asked for it, and lets the top one catch up with its selection. */
void tn_app_settle(struct tn_app *app);
struct tn_front_request *tn_app_send_take(struct tn_app *app, const char *command, cJSON *args);
void tn_app_say(struct tn_app *app, tn_style style, const char *format, ...) TN_PRINTF(3, 4);
void tn_app_say_error(struct tn_app *app, const struct tn_err *err);

/* app_input.c */

void tn_app_press(struct tn_app *app, uint32_t key);
void tn_app_paste(struct tn_app *app, const char *text);
void tn_app_click(struct tn_app *app, int x, int y);
void tn_app_scroll(struct tn_app *app, int x, int y, int rows);
size_t tn_app_scopes(const struct tn_app *app, const char *scopes[TN_MAX_SCOPES]);
const char *tn_app_why_not(const struct tn_app *app, enum tn_action action);

/* app_pane.c */

struct tn_pane tn_screen_pane(const struct tn_screen *screen); /* the focused one */
bool tn_app_act_on_pane(struct tn_app *app, struct tn_pane pane, enum tn_action action);
bool tn_screen_act_on_panes(struct tn_screen *screen, enum tn_action action);
void tn_pane_move(struct tn_pane pane, long rows);
void tn_app_copy(struct tn_app *app, const char *text);
/* Writes a new file in a folder of the workspace. As tn_screen_keep. */
char *tn_app_keep(struct tn_app *app, const char *file_name, const char *text);

/* app_draw.c */

void tn_app_draw(struct tn_app *app, struct tn_canvas *canvas); /* on a blank canvas */
void tn_put_key_hint(struct tn_styled *bar, const char *key, const char *label);

#endif
