/* Running venv, pip, uv and conda on folders of tenon's own. They are not contained, so they are
 * never given a project's interpreter or folder. */
#ifndef TN_EXEC_PYTHON_INSTALLER_H
#define TN_EXEC_PYTHON_INSTALLER_H

#include "base/host.h"
#include "base/vec.h"

/* Announces the step of making `name`, and shows the program's latest line as progress. TN_EENV
 * with its last lines if it fails. Releases argv. */
tn_rc tn_installer_run(const char *name, const char *step, struct tn_strvec *argv,
                       struct tn_host *host, struct tn_err *err);

/* Each pushes a command that installs the packages which follow it. `unasked` is for what tenon
 * fetches by itself, where a missing network must not hold up a run. */
void tn_installer_push_pip(struct tn_strvec *argv, const char *python, bool unasked);
void tn_installer_push_uv(struct tn_strvec *argv, const char *uv, const char *python);

/* Waits until no other tenon is making `name`. On TN_OK the caller closes *lock. */
tn_rc tn_installer_lock(const char *name, struct tn_host *host, int *lock, struct tn_err *err);

#endif
