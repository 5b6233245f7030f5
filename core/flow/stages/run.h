/* Runs one target through the seven stages, to the end. */
#ifndef TN_FLOW_STAGES_RUN_H
#define TN_FLOW_STAGES_RUN_H

#include "base/host.h"
#include "config/config.h"
#include "store/db.h"

struct tn_session;
struct tn_worker_pool;

/* All members are borrowed for the length of the run. */
struct tn_flow_options {
    const char *target;  /* as typed; NULL continues `session` */
    const char *session; /* an id or the start of one; NULL for the latest that can go on */
    bool resume;         /* with a target: continue its latest run, if it has one */
    bool interactive;    /* wait at checkpoints */
    bool extend;         /* add only what the project's own tests miss */
    bool integration;    /* scenarios across the modules of a package */
    bool more;           /* search even if the delivered suite is for this very code */
    bool accept_changes; /* record again each test of tenon's that now fails */
    const char *out;     /* the test file; NULL for the default; "-" to only return the text */
    const char *junit;   /* or NULL */
    const char *cobertura;
    const char *replay;    /* a session whose model exchanges answer for the service; or NULL */
    const cJSON *settings; /* the flags behind the config, kept for when the run is resumed */
    struct tn_worker_pool *pool; /* warm workers that outlive the run, or NULL */

    /* If set, it is given the live session once there is one, and NULL when that is over. */
    void (*publish)(void *context, struct tn_session *session);
    void *context;
};

/* Sets the members that the arguments of the commands `run` and `resume` give; borrows from args.
 */
void tn_flow_options_read(struct tn_flow_options *options, const cJSON *args);

/* Fills the object `result` with the summary of `tenon run --json` and with "exit_code", also
 * after a failure or a cancel, if a session was begun. A run that ends with no passing suite is
 * TN_OK: see "status". Events (docs/protocol.md) go to host, which may be NULL. */
tn_rc tn_flow_run(const struct tn_config *config, struct tn_db *db, struct tn_host *host,
                  const struct tn_flow_options *options, cJSON *result, struct tn_err *err);

#endif
