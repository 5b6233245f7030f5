/* What a session shows. Each function is the query of that name in docs/protocol.md, and changes
 * nothing. */
#ifndef TN_FLOW_SESSION_VIEW_H
#define TN_FLOW_SESSION_VIEW_H

#include "flow/session/steer.h"

tn_session_command tn_view_snapshot, tn_view_artifact, tn_view_compare, tn_view_history;
tn_session_command tn_view_plan, tn_view_blocks, tn_view_tests, tn_view_source;
tn_session_command tn_view_units, tn_view_test_text, tn_view_requirements;

/* Fills empty blocks with the draft's, and an empty one for each that is rejected or set aside. */
void tn_view_list_blocks(const struct tn_session *session, const struct tn_draft *draft,
                         struct tn_blocks *out);
/* Sets `requirements` in `out`, from the text of requirements.md or NULL. */
tn_rc tn_view_trace_requirements(const char *text, const struct tn_draft *draft, const cJSON *state,
                                 cJSON *out, struct tn_err *err);

/* A stored record of a test, as front ends see it. The caller frees. */
cJSON *tn_view_test(const cJSON *record);

/* Sets `lines` and `functions` in `out`, from the artifacts of those names; any may be NULL. */
void tn_view_annotate(const char *source, const cJSON *codemap, const cJSON *results, cJSON *out);

#endif
