/* Runs findings' scripts, each alone in a fresh, contained process.
 *
 * Each call fills `result` with the finding's `id` and `api`, what the script printed as `output`,
 * and a `status`: "live", "fixed", "missing" (something that it needs is) or "error". The script is
 * the file at `repro` if there is one, and is otherwise made from the finding. A replay fails only
 * when cancelled, or when there is no sandbox. */
#ifndef TN_FINDINGS_REPLAY_H
#define TN_FINDINGS_REPLAY_H

#include "base/json.h"
#include "exec/sandbox/sandbox.h"

struct tn_db;
struct tn_target;

/* The project to replay a law or a change in: that of the settings if it is a copy of the one where
 * it was found, and else that one. Borrowed. */
const char *tn_replay_project(const struct tn_config *config, const cJSON *finding);
/* A law or a change, in the project and with the interpreter of the settings. */
tn_rc tn_replay(const struct tn_config *config, const cJSON *finding, struct tn_host *host,
                cJSON *result, struct tn_err *err);
/* In that sandbox, to which it adds the script. `project` is NULL for a library's finding. */
tn_rc tn_replay_contained(struct tn_sandbox_spec *spec, const cJSON *finding, const char *project,
                          struct tn_host *host, cJSON *result, struct tn_err *err);
/* What an earlier run found in a module, and this one has not `found`, may have been mended:
 * replays each in a copy of that sandbox, and stores how it went. */
tn_rc tn_replay_earlier(struct tn_db *db, const struct tn_target *target,
                        const struct tn_sandbox_spec *spec, const struct tn_strvec *found,
                        struct tn_host *host, struct tn_err *err);
/* The result when there is no interpreter. */
void tn_replay_set_missing(const cJSON *finding, const struct tn_err *why, cJSON *result);

#endif
