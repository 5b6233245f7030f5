/* Where a model is, how it is spoken to, and which key may go there. Nothing here connects. */
#ifndef TN_LLM_ENDPOINT_H
#define TN_LLM_ENDPOINT_H

#include "config/config.h"

enum tn_dialect { TN_DIALECT_OPENAI, TN_DIALECT_ANTHROPIC, TN_DIALECT_RESPONSES };

/* What sets one service apart from the others. */
struct tn_service {
    const char *name; /* as in api.provider */
    enum tn_dialect dialect;
    const char *base_url;     /* or NULL when the user must give one */
    const char *host;         /* known by this host; a leading dot means any below it */
    const char *key_variable; /* read only for https://host */
    const char *key_header;   /* with what precedes the key */
    const char *cap_field;
    bool returns_reasoning; /* wants its reasoning back after a tool call */
    int prompt_tokens;      /* what fits its default context, if that is small */
};

struct tn_endpoint {
    const struct tn_service *service;
    enum tn_dialect dialect; /* the service's, or Responses */
    char *url;               /* to post to */
    char *shown;             /* for messages: without a password or a query */
    char *model;
    char *key;              /* or NULL */
    const char *key_source; /* the setting or variable that it came from */
    bool loopback;
};

bool tn_endpoint_configured(const struct tn_config *config); /* whether a model is named */
/* TN_EINPUT for a missing or bad setting. Release *out whatever is returned. */
tn_rc tn_endpoint_init(struct tn_endpoint *out, const struct tn_config *config, struct tn_err *err);
void tn_endpoint_release(struct tn_endpoint *endpoint);
/* Moves between Chat Completions and Responses, at the same host. */
void tn_endpoint_switch(struct tn_endpoint *endpoint, enum tn_dialect dialect);

/* A copy of text with the key blanked out. The caller frees. */
char *tn_endpoint_redact(const struct tn_endpoint *endpoint, const char *text);

#endif
