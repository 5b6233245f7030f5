/* The wire formats: how a question is written, and how a reply's JSON is read. */
#ifndef TN_LLM_DIALECT_H
#define TN_LLM_DIALECT_H

#include "llm/decoder.h"

/* What goes into a request besides the question. It starts from the settings, and changes for
 * good when the service refuses a parameter. Zero leaves a parameter out. */
struct tn_request_style {
    const char *model;
    const char *cap_field;
    int64_t cap;
    bool has_temperature;
    double temperature;
    const char *reasoning_effort;
    bool json_mode;
    bool asks_for_usage;
    bool returns_reasoning; /* as plain text */
    bool returns_thinking;  /* the blocks that the service has signed or encrypted */
};

static inline const cJSON *tn_thinking_to_send(const struct tn_request_style *style,
                                               const cJSON *message)
{
    return style->returns_thinking ? tn_json_get(message, "thinking") : NULL;
}

struct tn_dialect_ops {
    const char *extra_header; /* or NULL */
    /* The caller frees. */
    cJSON *(*write)(const struct tn_request_style *style, const struct tn_question *question);
    void (*read)(struct tn_decoder *decoder, const cJSON *event_or_body);
    void (*finish)(struct tn_decoder *decoder);
};

extern const struct tn_dialect_ops tn_openai_ops;
extern const struct tn_dialect_ops tn_anthropic_ops;
extern const struct tn_dialect_ops tn_responses_ops;

static inline const struct tn_dialect_ops *tn_dialect_ops(enum tn_dialect dialect)
{
    return dialect == TN_DIALECT_ANTHROPIC   ? &tn_anthropic_ops
           : dialect == TN_DIALECT_RESPONSES ? &tn_responses_ops
                                             : &tn_openai_ops;
}

#endif
