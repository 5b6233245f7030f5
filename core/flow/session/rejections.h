/* The tests that the developer has rejected. The state lists each unit with its text and the last
 * revision that had it (docs/formats.md), so that it stays in sight, can be restored, and is not
 * written again. Going back carries the list along. */
#ifndef TN_FLOW_SESSION_REJECTIONS_H
#define TN_FLOW_SESSION_REJECTIONS_H

#include "flow/session/units.h"

#define TN_STATE_REJECTED "rejected_tests"

/* Lists in the change units of the head's block `id`, and leaves the draft as it is. */
tn_rc tn_rejections_note(struct tn_session *session, const struct tn_draft *draft, const char *id,
                         const struct tn_strvec *units, struct tn_change *change,
                         struct tn_err *err);
/* Puts the unit of an entry of `list` back into the draft, and deletes the entry. */
tn_rc tn_rejection_restore(struct tn_session *session, struct tn_draft *draft, cJSON *list,
                           cJSON *entry, struct tn_err *err);
/* Takes out of the draft what the list has; false if there was nothing. */
bool tn_rejections_apply(const cJSON *list, struct tn_draft *draft);
bool tn_rejection_is_present(const struct tn_draft *draft, const cJSON *entry);

/* Results are borrowed, or NULL. With a revision of 0, the latest of that name. */
cJSON *tn_rejection_find(const cJSON *list, const char *unit, int64_t revision);
const cJSON *tn_rejection_reaching(const cJSON *list, int line, int to); /* 0: the line itself */
bool tn_rejections_have(const cJSON *list, uint32_t fingerprint);        /* of a whole test */

#endif
