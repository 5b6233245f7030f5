/* Puts into a test file's header the guard that keeps its tests inside tmp_path: the class of
 * data/guard.py, an autouse fixture, and for a target whose import needs it a guarded import. */
#ifndef TN_SUITE_TEXT_OUTSIDE_GUARD_H
#define TN_SUITE_TEXT_OUTSIDE_GUARD_H

#include "target/reach.h"

/* Pushes the import statements that the guard needs. */
void tn_outside_guard_imports(const struct tn_reach *reach, struct tn_strvec *statements);

/* `header` with what it lacks of the guard, and with the guarded import in front of any other of
 * the project's. `reason` goes into a comment. The caller frees. */
char *tn_outside_guard_add(const char *header, const struct tn_target *target,
                           const struct tn_reach *reach, const char *reason);

#endif
