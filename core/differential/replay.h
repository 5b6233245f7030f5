/* Runs findings' scripts, each alone in a fresh, contained process. */
#ifndef TN_DIFFERENTIAL_REPLAY_H
#define TN_DIFFERENTIAL_REPLAY_H

#include "base/host.h"
#include "differential/library.h"

/* Fills `result` with the finding's `id` and `api`, what the script printed as `output`, and a
 * `status`: "live", "fixed", "missing" (its library is) or "error". The script is the file at
 * `repro` if there is one, and is otherwise made from the finding. It fails only when cancelled,
 * or when there is no sandbox. */
tn_rc tn_replay(const struct tn_config *config, const struct tn_libraries *libraries,
                const cJSON *finding, struct tn_host *host, cJSON *result, struct tn_err *err);

#endif
