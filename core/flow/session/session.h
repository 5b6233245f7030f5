/* A session: a tree of revisions in the store, and the one that it stands on. A revision has a
 * state (docs/formats.md) and a set of artifacts, which are mirrored as plain files.
 *
 * States and artifact texts that a session has lent stay valid until it is freed, because the
 * developer may steer it from inside any wait of the stage that borrowed them. */
#ifndef TN_FLOW_SESSION_SESSION_H
#define TN_FLOW_SESSION_SESSION_H

#include "base/map.h"
#include "flow/session/stage.h"
#include "store/db.h"

struct tn_flow;

/* A state's requests for other tests. They come before all else, even a checkpoint. */
#define TN_STATE_RETRIES "retries"

struct tn_session {
    struct tn_db *db;
    char *id;
    char *target;
    char *target_key;
    char *folder;
    int64_t head;
    cJSON *options; /* what going back does not undo; stored by the next commit or save */
    const cJSON *state;
    const cJSON *manifest;

    /* Gets the `decision` and `session` events, once what they tell is stored. May be NULL. */
    void (*announce_take)(void *context, const char *type, cJSON *fields);
    void *context;

    /* While this process runs it. */
    struct tn_flow *flow;
    const char *turn;
    double clock_started; /* 0 while the clock is stopped */
    bool disturbed;       /* the developer changed what the running stage works on */

    int lock;            /* a descriptor, or -1 */
    struct tn_map texts; /* by "name@revision" */
    cJSON *lent;         /* every state and manifest so far */
};

/* The next revision, as it differs from the head. Start with {0}, or name the members. */
struct tn_change {
    enum tn_stage stage;
    const char *author;
    const char *action;
    const char *note;
    char *reason;
    cJSON *state;     /* the keys to replace; null removes one */
    cJSON *artifacts; /* texts by name; null removes one */
};

cJSON *tn_change_state(struct tn_change *change); /* borrowed, to set keys in */
void tn_change_put(struct tn_change *change, const char *name, const char *text);
void tn_change_put_take(struct tn_change *change, const char *name, char *text);
void tn_change_put_json(struct tn_change *change, const char *name, const cJSON *value);
void tn_change_explain(struct tn_change *change, const char *format, ...) TN_PRINTF(2, 3);
/* Sets the stage to do next, and the checkpoint to pass first. */
void tn_change_go(struct tn_change *change, enum tn_stage next, enum tn_checkpoint checkpoint);
void tn_change_release(struct tn_change *change);

/* A new, locked session, which is stored by its first commit. */
tn_rc tn_session_create(struct tn_db *db, const char *target, const char *target_key,
                        struct tn_session **out, struct tn_err *err);
/* `id` may be the start of one, or NULL for the latest. TN_EINPUT if there is none or several. */
tn_rc tn_session_open(struct tn_db *db, const char *id, struct tn_session **out,
                      struct tn_err *err);
/* Takes the right to change it, and reads it again. TN_EINPUT if another tenon has it. */
tn_rc tn_session_lock(struct tn_session *session, struct tn_err *err);
bool tn_session_is_locked(const struct tn_db *db, const char *id);
/* Removes a locked session from the store, and its folder. */
tn_rc tn_session_remove(struct tn_session *session, struct tn_err *err);
/* Points its paths to where its project is now. Loading does so for a workspace that came along. */
void tn_session_follow_project(struct tn_session *session, const char *project_root);
void tn_session_free(struct tn_session *session);

/* These need the lock. Each is all or nothing in the store. */
tn_rc tn_session_commit(struct tn_session *session, const struct tn_change *change,
                        struct tn_err *err);
/* Moves to another revision, and then commits `change` on top of it unless that is NULL. */
tn_rc tn_session_stand_on(struct tn_session *session, int64_t revision,
                          const struct tn_change *change, struct tn_err *err);
tn_rc tn_session_save(struct tn_session *session, struct tn_err *err);
/* Writes the head's artifacts as plain files again. */
tn_rc tn_session_mirror(struct tn_session *session, struct tn_err *err);

/* *text is borrowed, and NULL when there is no such artifact. */
tn_rc tn_session_text(struct tn_session *session, const char *name, const char **text,
                      struct tn_err *err);
tn_rc tn_session_text_at(struct tn_session *session, int64_t revision, const char *name,
                         const char **text, struct tn_err *err);
/* The caller frees *value, which is NULL when there is no such artifact. */
tn_rc tn_session_json(struct tn_session *session, const char *name, cJSON **value,
                      struct tn_err *err);
char *tn_session_path(const struct tn_session *session, const char *name); /* the caller frees */

/* Of any revision's state. */
enum tn_stage tn_state_stage(const cJSON *state); /* the one to do next */
enum tn_checkpoint tn_state_checkpoint(const cJSON *state);
int tn_state_epoch(const cJSON *state);
bool tn_state_finished(const cJSON *state);

/* Whether the session's mode and stops make it wait there. */
bool tn_session_stops_at(const struct tn_session *session, enum tn_checkpoint checkpoint);
enum tn_checkpoint tn_session_waiting_at(const struct tn_session *session);

/* Whose turn it is: "tenon", "model", "developer", or NULL. Only the first two run the clock. */
void tn_session_set_turn(struct tn_session *session, const char *turn);
double tn_session_seconds(const struct tn_session *session);

/* For the arrays of names in states and artifacts. */
bool tn_names_have(const cJSON *names, const char *name);
void tn_names_add(cJSON *names, const char *name);
void tn_names_remove(cJSON *names, const char *name);
/* Puts a copy of the state's array, or an empty one, in the change, unless one is there. */
cJSON *tn_change_list(struct tn_change *change, const cJSON *state, const char *key);

#endif
