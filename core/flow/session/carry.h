/* Carries the developer's work over a step back, so that only tenon's is made again. The state
 * remembers the edits of the requirements and the plan, which are applied to each new one. */
#ifndef TN_FLOW_SESSION_CARRY_H
#define TN_FLOW_SESSION_CARRY_H

#include "flow/session/session.h"

/* Notes in the change how `edited`, a requirements.md, differs from the head's. */
tn_rc tn_carry_note_requirements(struct tn_session *session, const char *edited,
                                 struct tn_change *change, struct tn_err *err);
/* A new requirements.md, which ends under the heading for the developer's own, with those edits.
 * The caller frees. */
char *tn_carry_requirements(const cJSON *state, const char *text);

void tn_carry_note_moves(const cJSON *state, const cJSON *before, const cJSON *after,
                         struct tn_change *change);
void tn_carry_moves(const cJSON *state, cJSON *plan);
bool tn_carry_was_moved(const cJSON *state, const cJSON *plan_case); /* by the developer */

/* Puts in a change that is to follow `revision` what the developer has done since: the blocks that
 * they edited, pinned or have just approved, and what the stages from `redo` on can apply again.
 * `redo` is TN_STAGE_COUNT if no stage is done again. */
tn_rc tn_carry_back(struct tn_session *session, int64_t revision, enum tn_stage redo,
                    struct tn_change *change, struct tn_err *err);
/* Whether tn_carry_back leaves behind something that the developer did in that entry of the
 * history. */
bool tn_carry_loses(const cJSON *entry, enum tn_stage redo);

/* Each adds to `names` what the developer wrote and another revision lacks. The history cannot say
 * so, since the edits that were carried over an earlier step back lie on a superseded path. */
void tn_carry_name_requirements(const cJSON *state, const cJSON *other_state, cJSON *names);
tn_rc tn_carry_name_tests(struct tn_session *session, int64_t revision, cJSON *names,
                          struct tn_err *err);

#endif
