/* What is said to a model and what it says back, in a form that belongs to no provider. */
#ifndef TN_LLM_MESSAGE_H
#define TN_LLM_MESSAGE_H

#include "base/json.h"

enum tn_reply_end {
    TN_REPLY_WHOLE,
    TN_REPLY_CUT,      /* by the output cap: never run its code */
    TN_REPLY_REFUSED,  /* by the model or a filter */
    TN_REPLY_TOO_LONG, /* the prompt did not fit, so there is no reply */
};
const char *tn_reply_end_name(enum tn_reply_end end);

struct tn_tool_call {
    char *id;
    char *name;
    char *arguments; /* meant to be a JSON object, but unchecked */
};

struct tn_usage {
    int64_t input;
    int64_t output;
    bool estimated; /* the service did not say */
};

/* {0} is an empty one. */
struct tn_reply {
    enum tn_reply_end end;
    struct tn_buf text;
    struct tn_buf reasoning;
    TN_VEC(struct tn_tool_call) calls;
    cJSON *thinking; /* signed blocks, which hold only after the very same turns; or NULL */
    struct tn_usage usage;
};
void tn_reply_release(struct tn_reply *reply);

/* As a message: {role: "assistant", text, end, reasoning, thinking, calls: [{id, name,
 * arguments}]}. Reading fills an empty reply, bar its usage. The caller frees the JSON. */
cJSON *tn_reply_json(const struct tn_reply *reply);
void tn_reply_read(struct tn_reply *reply, const cJSON *message);

/* These append to an array of messages: {role: "user", text} and {role: "tool", id, name, text}. */
void tn_messages_add_user(cJSON *messages, const char *text);
void tn_messages_add_result(cJSON *messages, const struct tn_tool_call *call, const char *text);

/* One request. All members are borrowed. */
struct tn_question {
    const char *system;
    const cJSON *messages;
    const cJSON *tools; /* [{name, description, parameters: a JSON schema}]; or NULL */
    bool wants_json;
};
cJSON *tn_question_json(const struct tn_question *question); /* tools by name; the caller frees */

/* Without a tokenizer: code runs to about this many bytes a token. */
enum { TN_BYTES_PER_TOKEN = 3 };
int64_t tn_tokens_in(size_t bytes);
size_t tn_question_bytes(const struct tn_question *question);

#endif
