/* One end of the socket between the engine and a front end: JSON lines, and never a wait. */
#ifndef TN_ENGINE_CHANNEL_H
#define TN_ENGINE_CHANNEL_H

#include "base/json.h"
#include "base/lines.h"

enum { TN_PROTOCOL_VERSION = 1, TN_MESSAGE_MAX_BYTES = 64 << 20 };

struct tn_channel {
    int fd;
    struct tn_lines input;
    struct tn_buf output; /* not yet sent */
    bool input_ended;
    bool output_ended;
};

void tn_channel_init(struct tn_channel *channel, int fd); /* takes fd */
void tn_channel_release(struct tn_channel *channel);

/* Queues the message and sends what the socket takes. False if it is past the size limit. */
bool tn_channel_send(struct tn_channel *channel, const cJSON *message);
void tn_channel_flush(struct tn_channel *channel);
/* Waits until at most `backlog` bytes are unsent. It reads meanwhile, so that two ends that
 * both wait cannot block each other. */
void tn_channel_drain(struct tn_channel *channel, size_t backlog);

/* *message is the next whole one, which the caller frees, or NULL. */
tn_rc tn_channel_next(struct tn_channel *channel, cJSON **message, struct tn_err *err);

#endif
