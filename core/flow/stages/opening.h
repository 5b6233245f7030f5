/* Gets a run ready: chooses or begins its session, and settles what it was asked to do. */
#ifndef TN_FLOW_STAGES_OPENING_H
#define TN_FLOW_STAGES_OPENING_H

#include "flow/stages/flow.h"

/* Sets flow->session, locked and stored, and flow->target. A target that does not import begins
 * no session. */
tn_rc tn_flow_open(struct tn_flow *flow, struct tn_db *db, struct tn_err *err);
/* For a session with work left: imports the target if need be, and takes in what has changed
 * in its plain files since it stopped. */
tn_rc tn_flow_take_up(struct tn_flow *flow, struct tn_err *err);
bool tn_session_source_changed(const struct tn_session *session);

#endif
