/* Runs a differential finding's script where its library is. */
#ifndef TN_DIFFERENTIAL_REPLAY_H
#define TN_DIFFERENTIAL_REPLAY_H

#include "base/host.h"
#include "differential/library.h"

/* As tn_replay (findings/replay.h). */
tn_rc tn_replay_in_library(const struct tn_config *config, const struct tn_libraries *libraries,
                           const cJSON *finding, struct tn_host *host, cJSON *result,
                           struct tn_err *err);

#endif
