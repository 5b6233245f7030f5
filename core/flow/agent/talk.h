/* One conversation with the model: a prompt, its tool calls, and a reply that passes a check. */
#ifndef TN_FLOW_AGENT_TALK_H
#define TN_FLOW_AGENT_TALK_H

#include "flow/agent/agent.h"
#include "llm/ledger.h"
#include "llm/prompt.h"

struct tn_agent {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_subject *subject; /* NULL in a chat that has no target */
    struct tn_ledger *ledger;
    size_t prompt_bytes; /* shrinks when the service finds a prompt too long */
};

struct tn_talk {
    const char *stage;
    const char *prompt; /* its name; NULL for the stage's */
    const char *topic;  /* tells apart the talks of one round, such as a block's id; or NULL */
    struct tn_prompt_values values;
    bool tools;
    bool wants_json;
    bool takes_cut_reply; /* the start of an answer is better than none */
    /* Takes what it can from a whole reply. To ask again, it appends what is wrong to complaint. */
    tn_rc (*check)(void *context, const char *reply, struct tn_buf *complaint, struct tn_err *err);
    void *context;
};

/* Adds the values that every prompt has, talks, and releases talk->values. TN_OK also when no
 * reply passed the check. */
tn_rc tn_talk(struct tn_agent *agent, const struct tn_agent_brief *brief, struct tn_talk *talk,
              struct tn_err *err);

/* Sets the value `source`: the target, or of a long one what its focus needs. */
void tn_talk_show_source(const struct tn_agent *agent, struct tn_talk *talk);

/* For checks: the reply as an object with that key, or NULL and a complaint. The caller frees. */
cJSON *tn_talk_read_json(const char *reply, const char *key, struct tn_buf *complaint);
/* Sets the key to a model's words, on one line of bounded length. */
void tn_talk_set_line(cJSON *object, const char *key, const char *text);
/* A check whose context is a `char **`, which gets any reply that is not empty. */
tn_rc tn_talk_take_prose(void *context, const char *reply, struct tn_buf *complaint,
                         struct tn_err *err);

#endif
