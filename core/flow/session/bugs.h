/* A session's suspected bugs, which are its xfail tests, as findings of the kind `law`.
 *
 * A finding's id comes from the test's text alone. So it is the same whether the test was written
 * just now or kept from the project's test file, in any workspace. */
#ifndef TN_FLOW_SESSION_BUGS_H
#define TN_FLOW_SESSION_BUGS_H

#include "flow/session/session.h"
#include "target/target.h"

#define TN_BROKEN_SCENARIO "this does not hold: " /* how the reason of its xfail starts */

/* Stores them, and pushes their ids. With `fresh`, the tests have just run, and what the session
 * knows of a bug replaces what is stored. The target need not be loaded. */
tn_rc tn_session_store_bugs(struct tn_session *session, const struct tn_target *target, bool fresh,
                            struct tn_strvec *ids, struct tn_err *err);

/* Does that for the sessions that were stored in format 1, once. */
tn_rc tn_sessions_adopt_bugs(struct tn_db *db, const struct tn_config *config, struct tn_err *err);

#endif
