/* What the developer can do to a session, running or not. Each function is the command of that
 * name in docs/protocol.md: it reads `args`, may add to `result`, and needs the session's lock. */
#ifndef TN_FLOW_SESSION_STEER_H
#define TN_FLOW_SESSION_STEER_H

#include "flow/session/draft.h"

typedef tn_rc tn_session_command(struct tn_session *session, const cJSON *args, cJSON *result,
                                 struct tn_err *err);

/* steer.c */
tn_session_command tn_steer_approve, tn_steer_reject, tn_steer_pin, tn_steer_note;
tn_session_command tn_steer_options, tn_steer_cover, tn_steer_rerun;

/* edit.c */
tn_session_command tn_steer_edit, tn_steer_case;
bool tn_artifact_is_editable(const char *name);
bool tn_steer_has_edited_files(struct tn_session *session);
/* Takes in the editable artifacts whose plain files were changed by hand. */
tn_rc tn_steer_take_edited_files(struct tn_session *session, struct tn_err *err);

/* review.c */
tn_session_command tn_steer_review;

/* travel.c; the preview changes nothing and needs no lock. */
tn_session_command tn_steer_back, tn_steer_undo, tn_steer_forward, tn_steer_preview;

/* For those files. */

struct tn_change tn_steer_begin(const struct tn_session *session, const char *action);
/* Commits and releases the change. With `disturbs`, a stage that is running is abandoned. */
tn_rc tn_steer_commit(struct tn_session *session, struct tn_change *change, bool disturbs,
                      struct tn_err *err);
/* Stores the draft, and passes the checkpoint of the blocks once none is left to review. */
tn_rc tn_steer_commit_review(struct tn_session *session, const struct tn_draft *draft,
                             struct tn_change *change, struct tn_err *err);
/* Has the suite run again, unless that is still to come. */
void tn_steer_retest(const struct tn_session *session, struct tn_change *change);
/* Asks for other tests of a callable, or with NULL of any. Returns the request, to add to. */
cJSON *tn_steer_ask_again(const struct tn_session *session, const char *callable,
                          struct tn_change *change);
/* Leaves words for the model's next turn at that stage; TN_STAGE_COUNT is any. */
void tn_steer_leave_note(struct tn_change *change, const cJSON *state, enum tn_stage stage,
                         const char *text);
/* Makes the change open one more epoch, whatever the limit. */
void tn_steer_reopen(const struct tn_session *session, struct tn_change *change);
/* Refuses a command whose `revision` is out of date for that artifact, or that block of it. */
tn_rc tn_steer_check_fresh(struct tn_session *session, const cJSON *args, const char *artifact,
                           const char *block, cJSON *result, struct tn_err *err);
/* The same for one test or row. */
tn_rc tn_steer_check_unit(struct tn_session *session, const cJSON *args, const char *unit,
                          cJSON *result, struct tn_err *err);
tn_rc tn_steer_refuse_stale(const char *what, cJSON *result, struct tn_err *err);

#endif
