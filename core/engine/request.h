/* What a command's handler is given, and the tables that name the handlers.
 * Each area keeps its table in its own engine/commands_AREA.c, listed in engine/areas.def. */
#ifndef TN_ENGINE_REQUEST_H
#define TN_ENGINE_REQUEST_H

#include "base/host.h"
#include "config/config.h"
#include "store/db.h"

struct tn_engine;

/* Borrowed for the length of the call. */
struct tn_request {
    struct tn_engine *engine;
    struct tn_host *host;  /* NULL for a query, which may not wait */
    const cJSON *args;     /* an object */
    const cJSON *settings; /* the flags that config was loaded with: an object */
    const struct tn_config *config;
};

enum tn_command_kind {
    TN_COMMAND_QUERY, /* quick; answered even while a job runs, from inside one of its waits */
    TN_COMMAND_JOB,   /* long; one at a time; can be paused and cancelled */
};

struct tn_command {
    const char *name;
    enum tn_command_kind kind;
    /* Fills the object `result`, which is sent with the reply even after a failure. */
    tn_rc (*handle)(struct tn_request *request, cJSON *result, struct tn_err *err);
};

/* The workspace's database, opened on first use and owned by the engine. */
tn_rc tn_request_db(struct tn_request *request, struct tn_db **out, struct tn_err *err);

/* Workers that stay warm from one job to the next; owned by the engine. */
struct tn_worker_pool *tn_request_pool(struct tn_request *request);

/* A job publishes its state under a name, so that the queries that steer it can reach it; the
 * engine withdraws it when the job returns. tn_request_active gives NULL for another name. */
void tn_request_publish(struct tn_request *request, const char *name, void *state);
void *tn_request_active(const struct tn_request *request, const char *name);

/* Sends an event from a query. A job may use its host instead. */
void tn_request_emit_take(struct tn_request *request, const char *type, cJSON *fields);

const struct tn_command *tn_command_find(const char *name); /* NULL when there is none */

#endif
