/* What a service said when it did not answer, and what to do about it. */
#ifndef TN_LLM_REFUSAL_H
#define TN_LLM_REFUSAL_H

#include "base/json.h"

enum tn_refusal_kind {
    TN_REFUSAL_PASSING,  /* try again */
    TN_REFUSAL_REQUEST,  /* the request is at fault: perhaps one parameter of it */
    TN_REFUSAL_TOO_LONG, /* the prompt does not fit */
    TN_REFUSAL_FILTERED, /* this prompt is not allowed; another may be */
    TN_REFUSAL_KEY,
    TN_REFUSAL_MONEY,
    TN_REFUSAL_ADDRESS, /* no such path or model, or a redirect */
};

struct tn_refusal {
    enum tn_refusal_kind kind;
    long status;
    char *message;   /* one line; never NULL */
    char *parameter; /* the one that the service blamed, or NULL */
};

/* `status` is 200 for an error inside a stream. `body` may be any shape of JSON, HTML or nothing.
 * `paced` says that the response had a Retry-After header. */
void tn_refusal_init(struct tn_refusal *refusal, long status, const char *body, bool paced);
void tn_refusal_release(struct tn_refusal *refusal);

/* Whether the service blamed that parameter, by name or in its message. */
bool tn_refusal_blames(const struct tn_refusal *refusal, const char *parameter);

/* Whether a chunk or a body that came with status 200 is an error all the same. */
bool tn_json_is_refusal(const cJSON *json);

#endif
