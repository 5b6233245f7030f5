/* The session screen's parts. It shows one page at a time: one for each stage, and a few more.
 * A page holds what it last asked the engine for, and asks again when the session has moved. */
#ifndef TN_VIEWS_SESSION_VIEW_H
#define TN_VIEWS_SESSION_VIEW_H

#include "base/text.h"
#include "screen.h"
#include "views/facts.h"

/* The first seven are the stages, in order. */
enum tn_page_id {
    TN_PAGE_UNDERSTAND,
    TN_PAGE_REQUIREMENTS,
    TN_PAGE_PLAN,
    TN_PAGE_BLOCKS,
    TN_PAGE_TESTS,
    TN_PAGE_ANALYSIS,
    TN_PAGE_REPORT,
    TN_PAGE_SUITE,
    TN_PAGE_COVERAGE,
    TN_PAGE_HISTORY,
    TN_PAGE_MODEL,
    TN_PAGE_CHANGES,
    TN_PAGE_UNITS,
    TN_PAGE_SAVE,
    TN_PAGE_COUNT,
    TN_STAGE_PAGES = TN_PAGE_SUITE
};

struct tn_stage_words {
    const char *name; /* the engine's */
    const char *title;
    const char *brief;
};
extern const struct tn_stage_words tn_stage_words[TN_STAGE_PAGES];

/* Every page's own struct begins with one. */
struct tn_page {
    const struct tn_page_ops *ops;
    struct tn_session_view *view;
    struct tn_screen *screen;
    enum tn_page_id id;
    unsigned generation; /* the view's, when it last loaded */
    int64_t revision;    /* of what it shows */
};

/* As in struct tn_screen_ops; from `sync` on they are optional. */
struct tn_page_ops {
    size_t size;
    void (*init)(void *page);
    void (*release)(void *page);
    size_t (*panes)(void *page, struct tn_pane *panes);
    void (*draw)(void *page, struct tn_canvas *canvas, struct tn_rect area);
    void (*load)(void *page);
    void (*sync)(void *page);
    bool (*act)(void *page, enum tn_action action);
    const char *(*why_not)(void *page, enum tn_action action);
    void (*event)(void *page, const char *type, const cJSON *event);
    bool (*work)(void *page);
    bool can_edit; /* its `act` takes TN_ACT_EDIT */
};

extern const struct tn_page_ops tn_document_page, tn_plan_page, tn_blocks_page, tn_tests_page,
    tn_coverage_page, tn_history_page, tn_model_page, tn_changes_page, tn_units_page;

struct tn_session_view {
    struct tn_screen *screen;
    cJSON *snapshot; /* NULL until the engine has named the session */
    double snapshot_time;
    unsigned generation; /* counts the changes that pages must load */
    char *wanted;        /* the target, until there is a snapshot */
    bool started_job;
    bool ours;      /* the engine's present job is this session */
    bool following; /* the page changes with the stage */
    /* A checkpoint can be answered only once its page is loaded and earlier keys are dropped. */
    bool checkpoint_ready;
    struct tn_page *pages[TN_PAGE_COUNT];
    struct tn_page *page;
    struct tn_rect tabs[TN_STAGE_PAGES];
    struct tn_draft {
        cJSON *subject; /* the arguments of session.edit, less the text */
        char *file_name, *text;
        int line;
    } draft;
    cJSON *pending; /* the arguments of a command that waits for a note or a confirmation */
};

/* session.c */

void tn_view_show(struct tn_session_view *view, enum tn_page_id id); /* and stops following */
const cJSON *tn_view_checkpoint(const struct tn_session_view *view); /* or NULL */
const cJSON *tn_view_stage(const struct tn_session_view *view, enum tn_page_id id);
enum tn_page_id tn_view_current_page(const struct tn_session_view *view);
bool tn_view_shows_checkpoint(const struct tn_session_view *view);
/* What an empty page says. */
const char *tn_page_excuse(const struct tn_page *page, enum tn_page_id stage);
/* Sends a command about this session. args may be NULL. */
void tn_view_send_take(struct tn_session_view *view, const char *command, cJSON *args,
                       tn_reply_fn *on_reply, void *context);
/* Asks for a stage's artifact, and puts its text in *slot, which the page owns. */
void tn_page_load_text(struct tn_page *page, enum tn_page_id stage, char **slot);

/* units.c: shows that page, at the first test of a block that is still to be reviewed. */
void tn_view_show_units(struct tn_session_view *view, const char *block);

/* header.c */

void tn_view_title(void *self, struct tn_styled *left, struct tn_styled *right);
void tn_view_status(void *self, struct tn_styled *out);
/* Each takes its rows off *area. */
void tn_view_draw_stages(struct tn_session_view *view, struct tn_canvas *canvas,
                         struct tn_rect *area);
void tn_view_draw_gauges(const struct tn_session_view *view, struct tn_canvas *canvas,
                         struct tn_rect *area);
void tn_view_draw_trend(const struct tn_session_view *view, struct tn_canvas *canvas,
                        struct tn_rect frame);

/* steer.c */

bool tn_view_steer(struct tn_session_view *view, enum tn_action action);
const char *tn_view_why_not_steer(const struct tn_session_view *view, enum tn_action action);
/* Sends a command that changes the session, and resumes the run if that leaves work. */
void tn_view_change_take(struct tn_session_view *view, const char *command, cJSON *args);
void tn_view_resume_if_due(void *view, struct tn_engine_reply *reply); /* its second half */
/* {key: value, "revision": what the page shows} */
cJSON *tn_page_subject(const struct tn_page *page, const char *key, const char *value);
void tn_view_reject_take(struct tn_session_view *view, const char *what, cJSON *subject);
void tn_view_go_back_take(struct tn_session_view *view, cJSON *destination);
/* Both replace an artifact or a block: the first by way of the editor. Text that is refused is
 * kept, and offered for editing again. */
void tn_view_edit_take(struct tn_session_view *view, cJSON *subject, const char *file_name,
                       const char *text, int line);
void tn_view_replace_take(struct tn_session_view *view, cJSON *subject, const char *file_name,
                          const char *text);
void tn_view_release_steering(struct tn_session_view *view);

#endif
