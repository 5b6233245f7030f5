/* Turns the body of a 200 response, streamed or whole, into a reply. */
#ifndef TN_LLM_DECODER_H
#define TN_LLM_DECODER_H

#include "llm/endpoint.h"
#include "llm/message.h"
#include "llm/sse.h"

enum {
    TN_REPLY_MAX_BYTES = 4 << 20,    /* text, reasoning and tool calls together */
    TN_STREAM_MAX_BYTES = 256 << 20, /* with the framing round each token */
    TN_REPLY_MAX_PARTS = 128,
};

typedef void tn_text_fn(void *context, bool is_reasoning, const char *text);

/* A tool call or a content block, while its pieces arrive. */
struct tn_reply_part {
    int64_t index;
    cJSON *head;        /* what is known of it besides */
    struct tn_buf body; /* arguments, or thinking */
};

/* Start with {.dialect = d}, and on_text if wanted. It must not move once fed. */
struct tn_decoder {
    enum tn_dialect dialect;
    tn_text_fn *on_text;
    void *context;

    struct tn_reply reply;
    bool finished;   /* the service said why it stopped */
    char *refusal;   /* the body of an error under status 200, or NULL */
    size_t advances; /* grows with each event that is more than a keep-alive */

    enum { TN_BODY_UNKNOWN, TN_BODY_EVENTS, TN_BODY_WHOLE } framing;
    struct tn_sse sse;
    struct tn_buf whole;
    TN_VEC(struct tn_reply_part) parts;
    int64_t cache_written;
    int64_t cache_read;
    size_t received;
    size_t kept;
    bool too_many_parts;
};

/* TN_ELIMIT past the limits above. */
tn_rc tn_decoder_feed(struct tn_decoder *decoder, const char *bytes, size_t len,
                      struct tn_err *err);
/* Call it once, at the end of the body. The reply is complete if `finished` and no `refusal`. */
void tn_decoder_finish(struct tn_decoder *decoder);
void tn_decoder_release(struct tn_decoder *decoder);

/* For the dialects. Text may be NULL. tn_decoder_add_part gives NULL past the limit. */
void tn_decoder_add_text(struct tn_decoder *decoder, bool is_reasoning, const char *text);
void tn_decoder_extend(struct tn_decoder *decoder, struct tn_reply_part *part, const char *text);
struct tn_reply_part *tn_decoder_part(struct tn_decoder *decoder, int64_t index); /* the latest */
struct tn_reply_part *tn_decoder_add_part(struct tn_decoder *decoder, int64_t index);
void tn_decoder_add_call(struct tn_decoder *decoder, const struct tn_reply_part *part);
/* Keeps a copy for the next request, and gives that; NULL past the limit. */
cJSON *tn_decoder_add_thinking(struct tn_decoder *decoder, const cJSON *block);
void tn_decoder_stop_early(struct tn_decoder *decoder, const char *reason);
int64_t tn_decoder_count(const cJSON *usage, const char *key, int64_t fallback);

#endif
