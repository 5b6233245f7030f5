/* The engine's loop: commands in, numbered events out (docs/protocol.md). */
#ifndef TN_ENGINE_ENGINE_H
#define TN_ENGINE_ENGINE_H

#include "engine/request.h"

struct tn_engine_options {
    const cJSON *settings; /* as for tn_config_load; either may be NULL */
    const char *near;
    const struct tn_command *(*find_command)(const char *name);
};

/* Serves the socket, which it takes, until the other end closes it or SIGTERM, SIGINT or SIGHUP
 * arrives; a running job is cancelled first. It owns those signals, so give it a process. */
void tn_engine_serve(int fd, const struct tn_engine_options *options);

#endif
