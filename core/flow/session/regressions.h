/* The tests that once passed and now fail, and the developer's own that fail. They stay in the
 * suite until the developer says otherwise. The state's "changes" has one for each test or row
 * (docs/formats.md). */
#ifndef TN_FLOW_SESSION_REGRESSIONS_H
#define TN_FLOW_SESSION_REGRESSIONS_H

#include "flow/session/steer.h"

bool tn_regression_is_kept(const cJSON *regression); /* undecided, or a bug */
bool tn_regression_is_due(const cJSON *regression);  /* intended, and still to be recorded */
size_t tn_regressions_kept(const cJSON *list);
/* Those kept that say that the code has changed: not the tests that the developer wrote. */
size_t tn_regressions_of_tenons(const cJSON *list);
size_t tn_regressions_undecided(const cJSON *list);
/* The list as users see it. The caller frees. */
cJSON *tn_regressions_shown(const cJSON *list);

/* The command session.decide. With no `test`, it takes every kept one that the verdict can apply
 * to, and changes nothing if there is none. */
tn_session_command tn_steer_decide;
/* Passes the checkpoint; what is undecided counts as a bug. */
tn_rc tn_regressions_keep_rest(struct tn_session *session, struct tn_err *err);

#endif
