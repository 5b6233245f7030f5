/* A front end's side of the engine (docs/protocol.md). The engine is a child process in its own
 * process group; when the socket closes it cancels its job, saves and exits. */
#ifndef TN_ENGINE_CLIENT_H
#define TN_ENGINE_CLIENT_H

#include "base/json.h"

struct tn_client;

/* Forks the engine, so call it before curses starts. `settings` (the flags, or NULL) and `near`
 * (or NULL) are as for tn_config_load, and hold for every command. */
tn_rc tn_client_start(const cJSON *settings, const char *near, struct tn_client **out,
                      struct tn_err *err);
/* Closes the socket and waits for the engine to finish. */
void tn_client_free(struct tn_client *client);
/* Ends an engine that the user will not wait for. What it has committed stays. */
void tn_client_kill(struct tn_client *client);

/* Returns the id that the command's one `reply` event will carry. args is an object, or NULL;
 * an object under its key "settings" adds flags for this command alone, and "near" replaces
 * that path. */
int64_t tn_client_send_take(struct tn_client *client, const char *command, cJSON *args);

int tn_client_fd(const struct tn_client *client); /* poll it for POLLIN */
/* Never blocks: *event is NULL when no whole one has arrived. Events are buffered, so drain them,
 * or check tn_client_pending, before polling. TN_EIO once the engine is gone. The caller frees. */
tn_rc tn_client_next(struct tn_client *client, cJSON **event, struct tn_err *err);
bool tn_client_pending(const struct tn_client *client);

/* The outcome in a `reply` event; fills err on failure. */
tn_rc tn_client_reply_outcome(const cJSON *reply, struct tn_err *err);

#endif
