/* Packages that tenon needs and a user's interpreter may lack (data/lent.yaml). They are fetched
 * once for each version of Python, and come last on a worker's path, so the user's own win. */
#ifndef TN_EXEC_PYTHON_LEND_H
#define TN_EXEC_PYTHON_LEND_H

#include "exec/sandbox/sandbox.h"

/* Lends the entry `name` to the spec's workers, if its interpreter needs it. A failure to fetch is
 * only a warning, as an interpreter may have packages that its files do not show. */
tn_rc tn_lend(struct tn_sandbox_spec *spec, const char *name, struct tn_host *host,
              struct tn_err *err);

#endif
