/* The workbench with a scripted engine and no terminal, on a fixed clock. Use it in a
 * scratch_test. JSON given here may use ' for ". */
#ifndef TN_TESTS_RIG_H
#define TN_TESTS_RIG_H

#include "app.h"
#include "support.h"

struct rig {
    struct tn_app app;
    struct tn_config *config;
    struct tn_canvas canvas;
    cJSON *answers; /* results by command */
    cJSON *sent;    /* every command so far */
    int answered;
    struct tn_buf text, args;
};

struct rig *rig_new(void); /* 80x24, with no screen open */
void rig_free(struct rig *rig);

/* Scripts the result of a query; one with an "error" member fails. The key is the command, or the
 * command, a space and its `stage`. Any other query gives {}. `run`, `resume` and the job given to
 * rig_open stay unanswered until rig_end_job. */
void rig_answer(struct rig *rig, const char *key, const char *result);
void rig_answer_from(struct rig *rig, const char *file); /* an object of them, in screens/ */

/* Each of these then answers queries and draws, until nothing is left to do. */
void rig_open(struct rig *rig, const char *screen, const char *job, const char *args);
void rig_end_job(struct rig *rig, const char *result);
void rig_event(struct rig *rig, const char *event);
void rig_keys(struct rig *rig, const char *names); /* between spaces: "j j Enter Ctrl-D" */
void rig_type(struct rig *rig, const char *text);
void rig_resize(struct rig *rig, int width, int height);
void rig_settle(struct rig *rig);

/* Both are borrowed until the next call of the same. */
const char *rig_screen(struct rig *rig);
const char *rig_sent(struct rig *rig, const char *command);     /* its last arguments, or "" */
tn_style rig_style_of(struct rig *rig, const char *ascii_text); /* where it is first on screen */
void rig_click_on(struct rig *rig, const char *ascii_text);

/* Compares the screen at 80x24 and at 160x48 with tests/unit/screens/NAME.txt, and draws it at
 * awkward sizes too. TENON_UPDATE_SCREENS=1 writes the file instead. */
#define assert_screen(rig, name) rig_assert_screen((rig), (name), __FILE__, __LINE__)
void rig_assert_screen(struct rig *rig, const char *name, const char *file, int line);

#endif
