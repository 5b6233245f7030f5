/* Server-sent events, from bytes that may split anywhere. */
#ifndef TN_LLM_SSE_H
#define TN_LLM_SSE_H

#include "base/buf.h"
#include "base/err.h"

enum { TN_SSE_MAX_EVENT_BYTES = 8 << 20 };

/* Start with {.on_event = f, .context = c}. */
struct tn_sse {
    /* name is "" for an event without one. Both strings are borrowed. */
    void (*on_event)(void *context, const char *name, const char *data);
    void *context;
    struct tn_buf line;
    struct tn_buf name;
    struct tn_buf data;
    bool has_data;
    bool after_cr;
    bool past_first_line;
};

/* TN_ELIMIT once one event is longer than TN_SSE_MAX_EVENT_BYTES. */
tn_rc tn_sse_feed(struct tn_sse *sse, const char *bytes, size_t len, struct tn_err *err);
/* Delivers a last event that no blank line followed. */
void tn_sse_finish(struct tn_sse *sse);
void tn_sse_release(struct tn_sse *sse);

#endif
